//! The state diagram of a mode class, in which its table can be edited too.

use std::rc::Rc;

use eframe::egui::{Align, Layout, Ui};

use super::{Grids, block};
use crate::analysis::search::Destination;
use crate::exchange::pictures::{self, Scene};
use crate::model::{Kind, Role, VariableId};
use crate::spec::{EntryId, Part, Row, Spec, counted};
use crate::ui::canvas::{Canvas, Dragging, Emphasis, Gesture, Look, Styling};
use crate::ui::command::{Command, SimulateCommand};
use crate::ui::grid::Dress;
use crate::ui::kit::{advice, icon_button};
use crate::ui::pages::{Page, SheetId};
use crate::ui::state::View;
use crate::ui::theme::{icons, size, space};
use crate::ui::{findings, widgets};

/// One mode class's diagram.
#[derive(Default)]
pub struct Diagram {
    canvas: Canvas,
    drawn_at: Option<u64>,
    /// How many rows the table had when the selected one was chosen.
    rows: usize,
}

impl Diagram {
    pub fn show(&mut self, ui: &mut Ui, view: &mut View, grids: &mut Grids, table: EntryId) {
        let document = &view.state.document;
        let model = document.machine();
        let block = document.contents.block_of(table);
        ui.horizontal(|ui| {
            block::name(ui, view, block);
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                block::table_or_diagram(ui, view, block, Page::Modes(table));
                if icon_button(ui, icons::EXPORT, "Save as SVG").clicked() {
                    view.send(Command::save_as(
                        "svg",
                        pictures::svg(&self.canvas.scene()).into_string(),
                    ));
                }
                if icon_button(ui, icons::CORNERS_OUT, "Fit").clicked() {
                    self.canvas.fit();
                }
            });
        });
        // Of a family, the first member stands for all.
        let Some(class) =
            model.with_role(Role::ModeClass).find(|id| model[*id].entry == block.declaration)
        else {
            return advice(ui, "This table does not define a mode class.");
        };
        if self.drawn_at.replace(document.checked.revision) != Some(document.checked.revision) {
            self.canvas.load(pictures::mode_diagram(model, class));
        }
        if self.canvas.scene().nodes.is_empty() {
            return advice(
                ui,
                "This class has no modes yet, or too many to draw. Its table shows them all.",
            );
        }
        let row = self.selected_row(view, table);
        ui.horizontal_top(|ui| {
            ui.set_min_height(size::CELL);
            match row {
                Some(row) => row_editor(ui, view, grids, table, row),
                None => advice(
                    ui,
                    "Drag from one mode to another to add a row. Click an event to edit it.",
                ),
            }
        });
        eframe::egui::Panel::bottom(ui.id().with("findings"))
            .show_separator_line(false)
            .frame(eframe::egui::Frame::NONE)
            .show(ui, |ui| {
                findings::first_of(ui, view, &document.findings_in(table), false);
            });
        ui.add_space(space::XS);
        let scene = self.canvas.scene();
        let rows = document.spec().table(table).map_or(0, |it| it.rows.len());
        match self.picture(ui, view, class, table, row) {
            Some(Gesture::Joined { from, to }) if scene.nodes[to].mode.is_some() => {
                add_row(view, grids, table, &scene, from, to);
                self.rows = rows + 1;
            }
            Some(Gesture::LabelClicked(line)) => {
                let row = scene.lines[line].label.as_ref().map(|label| label.rows[0]);
                view.send(Command::Focus(row.map(|row| event_field(table, row))));
                self.rows = rows;
            }
            Some(Gesture::Opened(_)) => view.send(Page::Table(table)),
            Some(_) => view.send(Command::Focus(None)),
            None => {}
        }
    }

    /// Once rows have come or gone it is another row, which the next key is not meant for.
    fn selected_row(&self, view: &mut View, table: EntryId) -> Option<usize> {
        let row = match view
            .state
            .active_sheet
            .filter(|it| view.has_focus && it.entry() == Some(table))?
        {
            SheetId::Field(place) => place.part().row()?,
            SheetId::Inspector(subject) => subject.row?,
            _ => return None,
        };
        if view.state.document.spec().table(table)?.rows.len() != self.rows {
            view.send(Command::Focus(None));
            return None;
        }
        Some(row)
    }

    fn picture(
        &mut self,
        ui: &mut Ui,
        view: &mut View,
        class: VariableId,
        table: EntryId,
        row: Option<usize>,
    ) -> Option<Gesture> {
        let state = view.state;
        let checked = &state.document.checked;
        let model = checked.machine();
        let scene = self.canvas.scene();
        let findings = model[class]
            .entry
            .into_iter()
            .chain([table])
            .flat_map(|entry| checked.findings_in(entry));
        let unreachable: Vec<_> = findings
            .filter(|it| it.problem.kind == Kind::UnreachableMode)
            .filter_map(|it| Some(it.problem.span?.of(&model.spec.text(it.place)).to_string()))
            .collect();
        let trace = state.simulation.current(&model.spec).filter(|trace| trace.last() > 0);
        let step = state.simulation.cursor;
        let members = model[class].entry.and_then(|id| model.spec.entry(id));
        let members = members.map_or_else(Vec::new, |it| model.variables_named(it.bare_name()));
        let last_change = trace
            .filter(|_| members.len() == 1)
            .and_then(|trace| trace.steps()[trace.last_change(class, step)?.0].change(class));
        let last = last_change.and_then(|change| {
            Some((change.old, model[class].table.as_ref()?.rules[change.rule? as usize].row))
        });
        let look = |index: usize| {
            let node = &scene.nodes[index];
            let is_here = |id: &&VariableId| {
                trace.is_some_and(|trace| node.mode == Some(trace.value(**id, step)))
            };
            let here: Vec<_> = members.iter().filter(is_here).collect();
            let is_lit = !here.is_empty();
            let caption = match here[..] {
                [] => node.remark.map(String::from),
                _ if members.len() == 1 => Some("current".into()),
                [only] => Some(model[*only].name.clone()),
                _ => Some(counted(here.len(), "member")),
            };
            Look {
                is_mode: true,
                is_lit,
                is_faded: node.mode.is_none(),
                warning: unreachable.contains(&node.name).then_some("unreachable"),
                caption,
                ..Look::default()
            }
        };
        let emphasis = |index: usize| {
            let line = &scene.lines[index];
            let has_row = |row| line.label.as_ref().is_some_and(|label| label.rows.contains(&row));
            let was_taken = last.is_some_and(|(old, row)| {
                has_row(row) && scene.nodes[line.from].mode.is_none_or(|it| it == old)
            });
            if row.map_or(was_taken, has_row) { Emphasis::Lit } else { Emphasis::Plain }
        };
        let styling =
            Styling { model, dragging: Dragging::Joins, look: &look, emphasis: &emphasis };
        self.canvas.show(ui, &styling, |ui, node| {
            let node = &scene.nodes[node];
            view.send_if(ui.button("Show the table").clicked(), Page::Table(table));
            if node.mode.is_some() && ui.button("Take me there").clicked() {
                view.send(SimulateCommand::TakeMeThere(Destination::Formula(format!(
                    "{} = {}",
                    model[class].name, node.name
                ))));
            }
        })
    }
}

fn event_field(table: EntryId, row: usize) -> SheetId {
    SheetId::Field(table.at(Part::Cell { row, column: 0 }))
}

fn row_editor(ui: &mut Ui, view: &mut View, grids: &mut Grids, table: EntryId, index: usize) {
    let document = &view.state.document;
    let Some(row) = document.spec().table(table).and_then(|it| it.rows.get(index)) else { return };
    let from = if row.modes.is_empty() { "any mode".into() } else { row.modes.join(", ") };
    ui.horizontal(|ui| {
        ui.weak(format!("Row {}", index + 1));
        ui.label(widgets::formula(ui, &format!("{from} → {}", row.to), document.machine()));
    });
    ui.with_layout(Layout::right_to_left(Align::Min), |ui| {
        if icon_button(ui, icons::TRASH, "Delete this row").clicked() {
            // First, so that what is being typed is stored in the row that it was meant for.
            view.send(Command::Focus(None));
            let doomed = document.spec().table(table).map_or(0, |it| it.rows.len());
            view.send(Command::edit(move |spec| {
                let rows = &mut spec.table_mut(table)?.rows;
                if rows.len() == doomed {
                    rows.remove(index);
                }
                None
            }));
        }
        let id = event_field(table, index);
        let grid = grids.get(id);
        let sheet = grid.prepare(view, id);
        ui.with_layout(Layout::left_to_right(Align::Min), |ui| {
            grid.field(ui, view, &sheet, sheet.fields()[0], Dress::BOXED, "the event")
        });
    });
}

/// After the others of its old mode. In an ordered table it comes last, so as to override nothing.
fn add_row(view: &mut View, grids: &mut Grids, id: EntryId, scene: &Scene, from: usize, to: usize) {
    let Some(table) = view.state.document.spec().table(id) else { return };
    let from = &scene.nodes[from];
    let modes: Vec<_> = from.mode.iter().map(|_| from.name.clone()).collect();
    let sibling = table.rows.iter().rposition(|row| row.modes == modes).filter(|_| !table.ordered);
    let index = sibling.map_or(table.rows.len(), |row| row + 1);
    let row = Row { modes, to: scene.nodes[to].name.clone(), ..table.blank_row() };
    let add = move |spec: &mut Spec| {
        let rows = &mut spec.table_mut(id)?.rows;
        rows.insert(index.min(rows.len()), row.clone());
        Some(id.at(Part::Cell { row: index, column: 0 }))
    };
    let field = event_field(id, index);
    view.send(Command::Focus(Some(field)));
    grids.get(field).begin_in_new_row(view, Rc::new(add));
}
