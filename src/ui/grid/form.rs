//! Draws the fields of a form, one by one, wherever the page wants them. They are the cells of a
//! grid with one column, so they are typed into, completed, checked and undone as cells are.

use eframe::egui::text::LayoutJob;
use eframe::egui::{Color32, CursorIcon, Rect, Sense, StrokeKind, Ui, Vec2, vec2};

use super::cell::{self, Activity, Content};
use super::paint::{self, PADDING};
use super::{Grid, Position, Sheet, keys, mouse};
use crate::spec::{Field, Part, Place};
use crate::ui::command::Command;
use crate::ui::state::View;
use crate::ui::theme::{self, Palette, line, radius, space, text_size};
use crate::ui::{code, kit, widgets};

/// How a text is set off from what is around it.
#[derive(Clone, Copy)]
pub struct Dress {
    pub(super) padding: Vec2,
    is_boxed: bool,
    is_title: bool,
    is_quiet: bool,
}

impl Dress {
    pub(super) const CELL: Dress =
        Dress { padding: PADDING, is_boxed: false, is_title: false, is_quiet: false };
    /// A field that looks like one.
    pub const BOXED: Dress =
        Dress { padding: vec2(space::S, space::XS + line::HAIR), is_boxed: true, ..Dress::CELL };
    /// Part of the page's text, until it is pointed at.
    pub const INLINE: Dress = Dress { padding: vec2(space::XS, space::XS), ..Dress::CELL };
    pub const REMARK: Dress = Dress { is_quiet: true, ..Dress::INLINE };
    pub const TITLE: Dress = Dress { is_title: true, ..Dress::INLINE };

    pub(super) fn apply(&self, mut job: LayoutJob) -> LayoutJob {
        if self.is_title {
            for section in &mut job.sections {
                section.format.font_id = theme::bold_font(text_size::TITLE);
            }
        }
        job
    }
}

impl Grid {
    /// Takes the width that is left. `name` is for a screen reader and, in a field that has no box
    /// and no text, for everyone.
    pub fn field(
        &mut self,
        ui: &mut Ui,
        view: &mut View,
        sheet: &Sheet,
        place: Place,
        dress: Dress,
        name: &str,
    ) {
        let Some(position) = sheet.position(place) else { return };
        let has_cursor = view.is_active(sheet.id) && self.cursor == position;
        let rect = if keys::is_switch(place) {
            switch(ui, view, sheet, place)
        } else {
            self.text_field(ui, view, sheet, position, dress, name)
        };
        if has_cursor {
            let stroke = (line::STRONG, Palette::of(ui).accent);
            ui.painter().rect_stroke(rect, radius::CONTROL, stroke, StrokeKind::Inside);
            self.cursor_tools(ui, view, sheet, position, rect, &dress);
            if std::mem::take(&mut self.must_scroll) {
                ui.scroll_to_rect(rect, None);
            }
        }
    }

    fn text_field(
        &mut self,
        ui: &mut Ui,
        view: &mut View,
        sheet: &Sheet,
        position: Position,
        dress: Dress,
        name: &str,
    ) -> Rect {
        let state = view.state;
        let palette = Palette::of(ui);
        let place = sheet.form[position.row];
        let is_typed = view.is_active(sheet.id)
            && state.document.draft.as_ref().is_some_and(|it| it.place == place);
        let Content { mut job, fill, badge } =
            Content::new(ui, state, sheet, position, &Activity::default());
        let text = job.text.clone();
        if text.is_empty() && !dress.is_boxed && !is_typed {
            job = code::prose(name, palette.quiet.gamma_multiply(0.6));
        } else if dress.is_quiet {
            job = code::prose(&text, palette.quiet);
        }
        let has_picks = dress.is_boxed && !is_typed && !cell::picks(state, place).is_empty();
        // Text that has no box lines up with the text around it.
        let outdent = if dress.is_boxed { 0.0 } else { dress.padding.x };
        let width = ui.available_width();
        let room = width + outdent - 2.0 * dress.padding.x - if has_picks { space::L } else { 0.0 };
        let galley = cell::galley(ui, dress.apply(job), room);
        let (_, rect) =
            ui.allocate_space(vec2(width, (galley.size().y + 2.0 * dress.padding.y).round()));
        let rect = rect.with_min_x(rect.left() - outdent);
        let id = ui.id().with((place, name));
        let is_outlined = dress.is_boxed || ui.rect_contains_pointer(rect);
        let plain = if dress.is_boxed { palette.paper } else { Color32::TRANSPARENT };
        let outline = if is_outlined { palette.rule } else { Color32::TRANSPARENT };
        ui.painter().rect(
            rect,
            radius::CONTROL,
            fill.unwrap_or(plain),
            (line::HAIR, outline),
            StrokeKind::Inside,
        );
        if is_typed {
            return rect;
        }
        ui.painter().galley(rect.min + dress.padding, galley.clone(), palette.text);

        let response = ui.interact(rect, id, Sense::CLICK).on_hover_cursor(CursorIcon::Text);
        let title = if dress.is_boxed {
            format!("Edit {name}")
        } else {
            widgets::place_title(&sheet.spec, place)
        };
        let shown = if dress.is_boxed { &text } else { galley.text() };
        let badge = badge.map(|badge| format!(" [{}]", badge.meaning)).unwrap_or_default();
        let response = kit::named(response, &format!("{title}: {shown}{badge}"));
        let byte = mouse::byte_under_pointer(&response, &galley, dress.padding);
        let pointed_at = byte.and_then(|byte| cell::name_at(state, place, byte));
        let is_picking =
            has_picks && paint::picker(ui, rect, id.with("picker"), &format!("Pick {name}"));
        let definition =
            pointed_at.as_ref().and_then(|it| state.document.machine().definition_of(it));
        if response.clicked() && ui.input(|input| input.modifiers.command) {
            view.commands.extend(definition.map(Command::Reveal));
        } else if response.clicked() || is_picking {
            view.send(Command::Focus(Some(sheet.id)));
            self.move_to(position, false);
            match byte {
                Some(byte) if !is_picking => self.begin_within(view, sheet, byte..byte),
                _ => self.begin(view, sheet, None, is_picking),
            }
        }
        if response.secondary_clicked() {
            self.menu_name.clone_from(&pointed_at);
        }
        if let Some(name) = &self.menu_name {
            response.context_menu(|ui| mouse::name_menu(ui, view, name));
        }
        mouse::tooltip(state, place, pointed_at, &response);
        rect
    }
}

fn switch(ui: &mut Ui, view: &mut View, sheet: &Sheet, place: Place) -> Rect {
    let [off, on] = match place.part() {
        Part::Field(Field::Ordered) => ["Report it", "First wins"],
        Part::Field(Field::AnyStart) => ["Initial value", "Any value"],
        _ => ["Ignored", "In force"],
    };
    let is_on = sheet.spec.text(place) == "true";
    let shown = ui.scope(|ui| kit::segmented(ui, is_on, &[(false, off), (true, on)]));
    view.send_if(shown.inner == Some(!is_on), keys::toggle(sheet, place));
    shown.response.rect
}
