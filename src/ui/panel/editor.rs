//! Placing, moving, resizing and binding widgets. Each is one edit of the document, and so is undone.

use eframe::egui::{
    self, CursorIcon, Key, Modifiers, Pos2, Rect, Response, Sense, StrokeKind, Ui, Vec2, vec2,
};

use super::binding::Bindings;
use super::board::{Board, outline};
use crate::model::panel::needs;
use crate::spec::{Body, Entry, EntryId, Field, Place, Section, Spec, Widget, WidgetKind};
use crate::ui::command::{Command, FileCommand, Purpose};
use crate::ui::grid::Dress;
use crate::ui::kit::{self, advice, named};
use crate::ui::pages::SheetId;
use crate::ui::state::{State, View};
use crate::ui::theme::{Palette, icons, line, radius, size, space};
use crate::ui::{code, write};

const SMALLEST: Vec2 = Vec2::splat(2.0 * size::PANEL_GRID);
const FIELDS: [Field; 6] =
    [Field::Variable, Field::Label, Field::Colour, Field::Kind, Field::At, Field::Size];

/// What is selected, and what is being dragged.
#[derive(Default)]
pub struct Editor {
    pub is_open: bool,
    selected: Option<EntryId>,
    /// The selected widget's outline, until it is let go.
    dragged: Option<Rect>,
    /// The number of the last request to show a place.
    followed: u64,
}

impl Editor {
    /// Opens at a widget that an edit, an undo or a search has led to.
    pub fn follow(&mut self, state: &State) {
        if let Some(revealed) = state.revealed
            && std::mem::replace(&mut self.followed, revealed.number) != revealed.number
            && revealed.place.is_on_panel()
        {
            self.is_open = true;
            self.selected = revealed.place.entry();
        }
        self.selected.take_if(|id| state.document.spec().entry(*id).is_none());
    }

    pub fn outline(&self, id: EntryId, widget: &Widget) -> Rect {
        self.dragged.filter(|_| self.selected == Some(id)).unwrap_or_else(|| outline(widget))
    }

    /// The fields of the selected widget, or else of the panel.
    pub fn fields(
        &self,
        ui: &mut Ui,
        view: &mut View,
        document: &mut write::Pages,
        bindings: &Bindings,
    ) {
        let palette = Palette::of(ui);
        let spec = view.state.document.spec();
        let selected = self.selected.and_then(|id| Some((id, spec.entry(id)?.widget()?)));
        let Some((id, widget)) = selected else {
            ui.label(kit::heading("Front panel"));
            advice(
                ui,
                "Add a widget from the bar. Drag it to move it, and its corner to resize it.",
            );
            for field in Field::PANEL {
                form_line(ui, view, document, Place::Header(field), field);
            }
            let choose = kit::button(ui, icons::IMAGE, "Choose a picture…");
            return view.send_if(choose.clicked(), FileCommand::AskPath(Purpose::PanelPicture));
        };
        ui.label(kit::heading(widget.kind.name()));
        for field in FIELDS {
            form_line(ui, view, document, id.field(field), field);
        }
        ui.horizontal(|ui| actions(ui, view, id));
        let colour = widget.colour.trim();
        let (text, ink) = match bindings.of(id) {
            Err(problem) if !widget.variable.is_empty() => (problem.into(), palette.caution),
            _ if !colour.is_empty() && palette.named(colour).is_none() => {
                let names = Palette::NAMED.join(", ");
                (format!("a colour is {names}, or a code such as `#ff8000`"), palette.caution)
            }
            _ => (needs(widget.kind), palette.quiet),
        };
        ui.add(egui::Label::new(code::sentence(&text, ink)).wrap());
    }

    /// To be drawn before the widgets, so that they are on top of it.
    pub fn background(&mut self, ui: &Ui, view: &mut View, board: &Board) {
        let ground = ui.interact(board.rect, ui.id().with("ground"), Sense::CLICK);
        if named(ground, "Ground of the panel").clicked() {
            self.select(view, None);
        }
        let has_keys = view.state.active_sheet.is_none()
            && !ui.ctx().text_edit_focused()
            && ui.memory(|memory| memory.top_modal_layer().is_none());
        if let Some(id) = self.selected.filter(|_| has_keys) {
            take_keys(ui, view, board, id);
        }
    }

    /// To be drawn over the widget's face, whose clicks it takes.
    pub fn handle(
        &mut self,
        ui: &Ui,
        view: &mut View,
        board: &Board,
        id: EntryId,
        widget: &Widget,
    ) {
        let palette = Palette::of(ui);
        let rect = board.place(self.outline(id, widget));
        let title = if widget.label.is_empty() { &widget.variable } else { &widget.label };
        let name = format!("{} {title}", widget.kind.name());
        let body = ui.interact(rect, ui.id().with("move"), Sense::click_and_drag());
        let body = named(body.on_hover_cursor(CursorIcon::Move), &format!("Move {}", name.trim()));
        if body.clicked() || body.drag_started() || body.secondary_clicked() {
            self.select(view, Some(id));
        }
        body.context_menu(|ui| actions(ui, view, id));
        let is_selected = self.selected == Some(id);
        let stroke =
            if is_selected { (line::STRONG, palette.accent) } else { (line::HAIR, palette.edge()) };
        ui.painter().rect_stroke(rect, radius::CONTROL, stroke, StrokeKind::Outside);
        if !is_selected {
            return;
        }
        let grip = Rect::from_center_size(rect.max, Vec2::splat(space::M));
        ui.painter().rect_filled(grip.shrink(line::HAIR), radius::CONTROL / 2, palette.accent);
        let corner = ui.interact(grip, ui.id().with("resize"), Sense::DRAG);
        let corner = named(
            corner.on_hover_cursor(CursorIcon::ResizeNwSe),
            &format!("Resize {}", name.trim()),
        );
        if let Some(distance) = drag_of(&body, board) {
            self.dragged = Some(moved(outline(widget), distance, board));
        } else if let Some(distance) = drag_of(&corner, board) {
            self.dragged = Some(resized(outline(widget), distance, board));
        } else if let Some(outline) = self.dragged.take() {
            view.send(reshape(id, outline));
        }
    }

    fn select(&mut self, view: &mut View, id: Option<EntryId>) {
        self.selected = id;
        view.send(Command::Focus(None));
    }
}

/// A button for each kind of widget.
pub fn tools(ui: &mut Ui, view: &mut View) {
    for kind in WidgetKind::ALL {
        let add = ui.button(format!("{} {}", icons::PLUS, kind.name()));
        if named(add, &format!("Add a {}", kind.name().to_lowercase())).clicked() {
            view.send(Command::edit(move |spec| {
                add_widget(spec, Widget { kind, ..Widget::default() })
            }));
        }
    }
}

fn actions(ui: &mut Ui, view: &mut View, id: EntryId) {
    view.send_if(ui.button("Duplicate").clicked(), duplicate(id));
    let raise = Command::edit(move |spec| {
        spec.move_entry(id, spec.count(Section::Panel).saturating_sub(1));
        None
    });
    view.send_if(ui.button("To the front").clicked(), raise);
    view.send_if(ui.button("Delete").clicked(), Command::Delete(vec![id]));
}

fn form_line(
    ui: &mut Ui,
    view: &mut View,
    document: &mut write::Pages,
    place: Place,
    field: Field,
) {
    ui.horizontal(|ui| {
        let (_, caption) = ui.allocate_space(vec2(size::NUMBER_COLUMN, size::ROW));
        let font = crate::ui::theme::body_font();
        ui.painter().text(
            caption.left_center(),
            egui::Align2::LEFT_CENTER,
            field.title(),
            font,
            Palette::of(ui).quiet,
        );
        let grid = document.grid(SheetId::Field(place));
        let sheet = grid.prepare(view, SheetId::Field(place));
        grid.field(ui, view, &sheet, place, Dress::BOXED, &field.title().to_lowercase());
    });
}

/// The arrows move by one square of the grid, and with Shift they resize.
fn take_keys(ui: &Ui, view: &mut View, board: &Board, id: EntryId) {
    let Some(widget) = view.state.document.spec().entry(id).and_then(Entry::widget) else { return };
    let is_pressed = |modifiers, key| ui.input_mut(|input| input.consume_key(modifiers, key));
    for (key, direction) in [
        (Key::ArrowLeft, Vec2::LEFT),
        (Key::ArrowRight, Vec2::RIGHT),
        (Key::ArrowUp, Vec2::UP),
        (Key::ArrowDown, Vec2::DOWN),
    ] {
        let distance = direction * size::PANEL_GRID;
        if is_pressed(Modifiers::SHIFT, key) {
            view.send(reshape(id, resized(outline(widget), distance, board)));
        } else if is_pressed(Modifiers::NONE, key) {
            view.send(reshape(id, moved(outline(widget), distance, board)));
        }
    }
    view.send_if(is_pressed(Modifiers::NONE, Key::Delete), Command::Delete(vec![id]));
    view.send_if(is_pressed(Modifiers::COMMAND, Key::D), duplicate(id));
    view.send_if(is_pressed(Modifiers::NONE, Key::F2), Command::Reveal(id.field(Field::Variable)));
}

/// In the panel's own points.
fn drag_of(response: &Response, board: &Board) -> Option<Vec2> {
    Some(response.total_drag_delta()? / board.scale)
}

fn snapped(point: Pos2) -> Pos2 {
    (point / size::PANEL_GRID).round() * size::PANEL_GRID
}

fn moved(outline: Rect, distance: Vec2, board: &Board) -> Rect {
    let furthest = (board.size() - outline.size()).to_pos2();
    Rect::from_min_size(
        snapped(outline.min + distance).min(furthest).max(Pos2::ZERO),
        outline.size(),
    )
}

fn resized(outline: Rect, distance: Vec2, board: &Board) -> Rect {
    let corner = snapped(outline.max + distance).min(board.size().to_pos2());
    Rect::from_min_max(outline.min, corner.max(outline.min + SMALLEST))
}

fn reshape(id: EntryId, new: Rect) -> Command {
    Command::edit(move |spec| {
        let widget = spec.widget_mut(id)?;
        if outline(widget).size().round() != new.size().round() {
            widget.size = (new.width().round() as u32, new.height().round() as u32);
        }
        widget.at = (new.left().round() as i32, new.top().round() as i32);
        None
    })
}

fn duplicate(id: EntryId) -> Command {
    Command::edit(move |spec| add_widget(spec, spec.entry(id)?.widget()?.clone()))
}

/// At the first place that is free, row by row. Gives the field to type its variable into.
fn add_widget(spec: &mut Spec, mut widget: Widget) -> Option<Place> {
    let ground = match spec.header().panel.size {
        (0, _) | (_, 0) => size::PANEL.into(),
        (width, height) => vec2(width as f32, height as f32).min(Vec2::from(size::PANEL) * 4.0),
    };
    let gap = 2.0 * size::PANEL_GRID;
    let taken: Vec<_> = spec.widgets().map(|(_, it)| outline(it).expand(gap - 1.0)).collect();
    let size = outline(&widget).size();
    widget.size = (size.x as _, size.y as _);
    let along = |room: f32| (1..(room / gap) as i32).map(move |index| index * gap as i32);
    let mut places =
        along(ground.y - size.y).flat_map(|y| along(ground.x - size.x).map(move |x| (x, y)));
    let is_free = |&(x, y): &(i32, i32)| {
        let rect = Rect::from_min_size(Pos2::new(x as f32, y as f32), size);
        !taken.iter().any(|other| other.intersects(rect))
    };
    widget.at = places.find(is_free).unwrap_or_default();
    Some(spec.push(Entry::new("", Body::Widget(widget))).field(Field::Variable))
}
