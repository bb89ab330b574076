//! Which variables depend on which.

use std::collections::BTreeSet;
use std::sync::Arc;

use eframe::egui::{self, Ui};

use crate::analysis::extract::extract;
use crate::exchange::pictures::{self, Scene, SceneNode};
use crate::model::{Direction, Model, VariableId};
use crate::sim::Machine;
use crate::spec;
use crate::ui::canvas::{Canvas, Look};
use crate::ui::command::Command;
use crate::ui::jobs::Job;
use crate::ui::kit::{advice, button, chip, status, text_box};
use crate::ui::state::View;
use crate::ui::theme::{Palette, icons};

/// With more variables than this, a worker lays the graph out.
const LAID_OUT_AT_ONCE: usize = 300;
/// This many are named above the graph.
const MOST_CYCLES: usize = 3;
const MOST_ORPHANS: usize = 6;

/// The dependency graph, and the part of it that is shown.
#[derive(Default)]
pub struct Graph {
    canvas: Canvas,
    scene: Arc<Scene>,
    /// The one that the scene is of.
    machine: Option<Arc<Machine>>,
    layout: Option<Job<(Scene, Arc<Machine>)>>,
    /// The revision that was last laid out; `None` if the view has changed since.
    drawn_at: Option<u64>,
    only_new: bool,
    /// By name, so that they outlast edits.
    selected: BTreeSet<String>,
    part: Option<(Direction, BTreeSet<String>)>,
    sought: String,
}

impl Graph {
    pub fn show(&mut self, ui: &mut Ui, view: &mut View) {
        let state = view.state;
        let palette = Palette::of(ui);
        let model = state.document.machine();
        let revision = state.document.checked.revision;
        ui.horizontal_wrapped(|ui| self.tools(ui, view, model));
        if self.drawn_at != Some(revision) {
            self.lay_out(ui.ctx(), model);
            self.drawn_at = Some(revision);
        }
        match Job::drain(&mut self.layout).pop() {
            Some(Ok((scene, machine))) => self.take(scene, machine),
            Some(Err(cause)) => view.send(Command::Notify(cause)),
            None => {}
        }
        let Some(model) = &self.machine.clone() else {
            return advice(ui, "Laying out the graph…");
        };
        for cycle in model.cycles.iter().take(MOST_CYCLES) {
            let names: Vec<_> =
                cycle.iter().chain(cycle.first()).map(|id| &*model[*id].name).collect();
            ui.add(
                egui::Label::new(status(
                    icons::X_CIRCLE,
                    &format!("Cycle: {}", names.join(" → ")),
                    palette.bad,
                ))
                .truncate(),
            );
        }
        ui.horizontal_wrapped(|ui| {
            ui.weak("Solid: reads the new value. Dashed: only the old one. Click to select, drag to move.");
            for node in self.scene.nodes.iter().filter(|node| node.remark.is_some()).take(MOST_ORPHANS) {
                if chip(
                    ui,
                    status(
                        icons::WARNING,
                        &format!("{} ({})", node.name, node.remark.unwrap_or_default()),
                        palette.caution,
                    ),
                )
                .clicked()
                {
                    self.canvas.centre_on(node);
                }
            }
        });
        if self.scene.nodes.is_empty() {
            return advice(
                ui,
                "Declare variables and give them tables, and their dependencies are drawn here.",
            );
        }
        let trace = state.simulation.current(&model.spec).filter(|trace| trace.last() > 0);
        let step = state.simulation.cursor;
        let selected = self.selected.clone();
        let nodes = &self.scene.nodes;
        let look = |node: &SceneNode| Look {
            is_selected: selected.contains(&node.name),
            is_lit: trace.is_some_and(|trace| trace.steps()[step].change(node.variable).is_some()),
            caption: trace
                .map(|trace| model[node.variable].spell(trace.value(node.variable, step))),
        };
        let is_lit = |line: &pictures::Line| {
            !selected.is_empty()
                && [Some(line.from), line.to]
                    .into_iter()
                    .flatten()
                    .any(|end| selected.contains(&nodes[end].name))
        };
        self.canvas.show(ui, &self.scene, look, is_lit, |node, response| {
            if response.clicked() && !self.selected.remove(&node.name) {
                self.selected.insert(node.name.clone());
            }
            if let Some(home) = model[node.variable].home() {
                view.send_if(response.double_clicked(), Command::Reveal(home));
            }
        });
    }

    /// Starts from the last layout unless the view has changed, so that nodes stay put on an edit.
    fn lay_out(&mut self, context: &egui::Context, machine: &Arc<Machine>) {
        let wanted = pictures::View { only_new: self.only_new, shown: self.shown(machine) };
        let earlier = self.drawn_at.map(|_| self.scene.clone());
        let machine = machine.clone();
        let is_small = machine.variables.len() <= LAID_OUT_AT_ONCE;
        let work = move || (pictures::dependencies(&machine, &wanted, earlier.as_deref()), machine);
        if is_small {
            let (scene, machine) = work();
            self.layout = None;
            self.take(scene, machine);
        } else {
            self.layout = Some(Job::start(context, None, move |_| Ok(work())));
        }
    }

    fn take(&mut self, scene: Scene, machine: Arc<Machine>) {
        self.canvas.load(&scene);
        self.scene = Arc::new(scene);
        self.machine = Some(machine);
    }

    fn shown(&self, model: &Model) -> Vec<bool> {
        match &self.part {
            Some((direction, names)) => {
                model.related(names.iter().filter_map(|name| model.variable(name)), *direction)
            }
            None => vec![true; model.variables.len()],
        }
    }

    fn tools(&mut self, ui: &mut Ui, view: &mut View, model: &Model) {
        if text_box(ui, &mut self.sought, "Find a variable", 120.0).changed() {
            let wanted = self.sought.to_lowercase();
            let found = self
                .scene
                .nodes
                .iter()
                .filter(|node| !wanted.is_empty() && node.name.to_lowercase().contains(&wanted))
                .min_by_key(|node| node.name.len());
            self.selected = found.iter().map(|node| node.name.clone()).collect();
            if let Some(node) = found {
                self.canvas.centre_on(node);
            }
        }
        let mut has_changed = ui.checkbox(&mut self.only_new, "New values only").changed();
        for (direction, label) in [
            (Direction::Sources, "What they depend on"),
            (Direction::Users, "What depends on them"),
        ] {
            if !self.selected.is_empty() && ui.button(label).clicked() {
                self.part = Some((direction, self.selected.clone()));
                has_changed = true;
            }
        }
        if self.part.is_some() && ui.button("Save this part…").clicked() {
            let shown = self.shown(model);
            view.send(Command::save_as(
                "ron",
                spec::write(&extract(
                    model,
                    model.declared().filter(|id: &VariableId| shown[id.index()]),
                )),
            ));
        }
        if self.part.is_some() && ui.button("Show all").clicked() {
            self.part = None;
            self.selected = BTreeSet::new();
            has_changed = true;
        }
        if button(ui, icons::CORNERS_OUT, "Fit").clicked() {
            self.canvas.fit();
        } else if has_changed {
            self.canvas.start_over();
        }
        if button(ui, icons::EXPORT, "SVG").clicked() {
            view.send(Command::save_as("svg", pictures::svg(&self.scene).into_string()));
        }
        if has_changed {
            self.drawn_at = None;
        }
    }
}
