//! The state diagram of a mode class.

use eframe::egui::Ui;

use crate::analysis::search::Destination;
use crate::exchange::pictures::{self, Line, Scene, SceneNode};
use crate::model::{Kind, Role};
use crate::spec::EntryId;
use crate::ui::canvas::{Canvas, Look};
use crate::ui::command::{Command, SimulateCommand};
use crate::ui::kit::{advice, button};
use crate::ui::state::View;
use crate::ui::theme::icons;

/// One mode class's diagram.
#[derive(Default)]
pub struct Diagram {
    canvas: Canvas,
    scene: Scene,
    drawn_at: Option<u64>,
}

impl Diagram {
    pub fn show(&mut self, ui: &mut Ui, view: &mut View, entry: EntryId) {
        let checked = &view.state.document.checked;
        let simulation = &view.state.simulation;
        let model = checked.machine();
        let Some((id, table)) =
            model.table_at(entry).filter(|(id, _)| model[*id].role == Role::ModeClass)
        else {
            return advice(ui, "This table does not define a mode class.");
        };
        if self.drawn_at.replace(checked.revision) != Some(checked.revision) {
            self.scene = pictures::mode_diagram(model, id);
            self.canvas.load(&self.scene);
        }
        let findings =
            model[id].entry.into_iter().chain([entry]).flat_map(|entry| checked.findings_in(entry));
        let unreachable: Vec<_> = findings
            .filter(|it| it.problem.kind == Kind::UnreachableMode)
            .filter_map(|it| Some(it.problem.span?.of(&model.spec.text(it.place)).to_string()))
            .collect();
        for node in &mut self.scene.nodes {
            node.remark = unreachable.contains(&node.name).then_some("unreachable");
        }
        ui.horizontal_wrapped(|ui| {
            if button(ui, icons::CORNERS_OUT, "Fit").clicked() {
                self.canvas.fit();
            }
            if button(ui, icons::EXPORT, "SVG").clicked() {
                view.send(Command::save_as("svg", pictures::svg(&self.scene).into_string()));
            }
            ui.weak("Numbers are rows of the table. Right-click a mode to go there.");
        });
        let trace = simulation.current(&model.spec);
        let step = simulation.cursor;
        let last_change =
            trace.and_then(|trace| trace.steps()[trace.last_change(id, step)?.0].change(id));
        let last = last_change
            .and_then(|change| Some((change.old, table.rules[change.rule? as usize].row)));
        let look = |node: &SceneNode| {
            let is_lit = trace.is_some_and(|trace| node.mode == Some(trace.value(id, step)));
            Look { is_lit, is_selected: false, caption: is_lit.then(|| "current".into()) }
        };
        let is_lit = |line: &Line| {
            last.is_some_and(|(from, row)| {
                self.scene.nodes[line.from].mode == Some(from) && line.rows.contains(&row)
            })
        };
        self.canvas.show(ui, &self.scene, look, is_lit, |node, response| {
            view.send_if(response.double_clicked(), Command::Reveal(entry.name()));
            response.context_menu(|ui| {
                let goal = Destination::Formula(format!("{} = {}", model[id].name, node.name));
                view.send_if(
                    ui.button("Take me there").clicked(),
                    SimulateCommand::TakeMeThere(goal),
                );
            });
        });
    }
}
