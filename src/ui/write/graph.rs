//! Which variables depend on which.

use std::collections::BTreeSet;
use std::sync::Arc;

use eframe::egui::{self, Align, Layout, Ui};

use crate::analysis::extract::extract;
use crate::exchange::pictures::{self, Fold, Paths, Scene, SceneNode};
use crate::model::{Direction, Model, VariableId};
use crate::sim::Machine;
use crate::spec::{self, counted};
use crate::ui::canvas::{Canvas, Dragging, Emphasis, Gesture, Look, Styling};
use crate::ui::command::Command;
use crate::ui::document::READ_AT_ONCE;
use crate::ui::jobs::Job;
use crate::ui::kit::{advice, button, chip, icon_button, link, status, text_box, title};
use crate::ui::pages::Page;
use crate::ui::state::View;
use crate::ui::theme::{Palette, icons, size, space};

/// With more declarations than this, the sections are folded at first.
const MOST_UNFOLDED: usize = 60;
/// This many are named above the graph.
const MOST_CYCLES: usize = 3;
const MOST_ORPHANS: usize = 4;

/// The dependency graph, and the part of it that is shown.
#[derive(Default)]
pub struct Graph {
    canvas: Canvas,
    /// The one that the scene is of.
    machine: Option<Arc<Machine>>,
    layout: Option<Job<(Scene, Arc<Machine>)>>,
    /// The revision that was last laid out; `None` if the view has changed since.
    drawn_at: Option<u64>,
    wanted: pictures::View,
    /// The names of nodes, so that they outlast edits.
    selected: BTreeSet<String>,
    /// Those through the selected nodes; empty if there are none.
    paths: Paths,
    /// The names of the variables whose sources or users are all that is shown.
    part: Option<(Direction, Vec<String>)>,
    sought: String,
}

impl Graph {
    pub fn show(&mut self, ui: &mut Ui, view: &mut View) {
        let document = &view.state.document;
        let declarations = document.spec().count(spec::Section::Variables);
        if self.machine.is_none() && self.layout.is_none() && declarations > MOST_UNFOLDED {
            self.wanted.folded_sections = sections(document.spec());
        }
        ui.horizontal(|ui| {
            ui.label(title(Page::Graph.name()));
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| self.tools(ui, view));
        });
        if self.drawn_at != Some(document.checked.revision) {
            self.lay_out(ui.ctx(), document.machine());
            self.drawn_at = Some(document.checked.revision);
        }
        match Job::drain(&mut self.layout).pop() {
            Some(Ok((scene, machine))) => self.take(scene, machine),
            Some(Err(cause)) => view.send(Command::Notify(cause)),
            None => {}
        }
        let Some(machine) = self.machine.clone() else {
            return advice(ui, "Laying out the graph…");
        };
        if self.canvas.scene().nodes.is_empty() {
            return advice(
                ui,
                "Declare variables and give them tables, and their dependencies are drawn here.",
            );
        }
        ui.horizontal(|ui| self.selection_tools(ui, view, &machine));
        self.remarks(ui, &machine);
        self.picture(ui, view, &machine);
    }

    fn picture(&mut self, ui: &mut Ui, view: &mut View, model: &Model) {
        let simulation = &view.state.simulation;
        let trace = simulation.current(&model.spec).filter(|trace| trace.last() > 0);
        let step = simulation.cursor;
        let scene = self.canvas.scene();
        let look = |index: usize| {
            let node = &scene.nodes[index];
            let first = node.variables[0];
            Look {
                is_mode: false,
                is_selected: self.selected.contains(&node.name),
                is_lit: trace.is_some_and(|it| {
                    node.variables.iter().any(|id| it.steps()[step].change(*id).is_some())
                }),
                is_faded: self.paths.nodes.get(index) == Some(&false),
                warning: node.remark,
                caption: match node.fold {
                    Some(Fold::Section(_)) => Some(counted(node.variables.len(), "variable")),
                    Some(Fold::Family(_)) => Some(counted(node.variables.len(), "member")),
                    None => trace.map(|trace| model[first].spell(trace.value(first, step))),
                },
            }
        };
        let emphasis = |index: usize| match self.paths.lines.get(index) {
            Some(true) => Emphasis::Lit,
            Some(false) => Emphasis::Faded,
            None => Emphasis::Plain,
        };
        let styling =
            Styling { model, dragging: Dragging::Moves, look: &look, emphasis: &emphasis };
        let mut toggled = None;
        let gesture = self.canvas.show(ui, &styling, |ui, node| {
            toggled = node_menu(ui, view, model, &scene.nodes[node])
        });
        match gesture {
            Some(Gesture::Selected(node)) => {
                if !ui.input(|input| input.modifiers.command || input.modifiers.shift) {
                    self.selected.clear();
                }
                toggle(&mut self.selected, scene.nodes[node].name.clone());
                self.find_paths();
            }
            Some(Gesture::Cleared) => self.select(None),
            Some(Gesture::Opened(node)) => match &scene.nodes[node].fold {
                Some(fold) => toggled = Some(fold.clone()),
                None => view
                    .commands
                    .extend(model[scene.nodes[node].variables[0]].home().map(Command::Reveal)),
            },
            _ => {}
        }
        match toggled {
            Some(Fold::Section(name)) => toggle(&mut self.wanted.folded_sections, name),
            Some(Fold::Family(id)) => toggle(&mut self.wanted.open_families, id),
            None => return,
        }
        self.select(None);
        self.start_over(ui);
    }

    fn start_over(&mut self, ui: &Ui) {
        self.drawn_at = None;
        self.canvas.start_over();
        ui.ctx().request_repaint();
    }

    fn select(&mut self, node: Option<&SceneNode>) {
        self.selected = node.iter().map(|node| node.name.clone()).collect();
        self.find_paths();
    }

    fn find_paths(&mut self) {
        let scene = self.canvas.scene();
        let chosen: Vec<_> = (0..scene.nodes.len())
            .filter(|it| self.selected.contains(&scene.nodes[*it].name))
            .collect();
        self.paths =
            if chosen.is_empty() { Paths::default() } else { Paths::through(&scene, &chosen) };
    }

    /// Starts from the last layout unless the view has changed, so that nodes stay put on an edit.
    fn lay_out(&mut self, context: &egui::Context, machine: &Arc<Machine>) {
        let wanted = pictures::View { shown: self.shown(machine), ..self.wanted.clone() };
        let earlier = self.drawn_at.map(|_| self.canvas.scene());
        let machine = machine.clone();
        let is_small = machine.variables.len() <= READ_AT_ONCE;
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
        self.canvas.load(scene);
        self.machine = Some(machine);
        self.find_paths();
    }

    fn shown(&self, model: &Model) -> Vec<bool> {
        match &self.part {
            Some((direction, names)) => {
                model.related(names.iter().filter_map(|name| model.variable(name)), *direction)
            }
            None => vec![true; model.variables.len()],
        }
    }

    /// From right to left.
    fn tools(&mut self, ui: &mut Ui, view: &mut View) {
        let scene = self.canvas.scene();
        if icon_button(ui, icons::EXPORT, "Save as SVG").clicked() {
            view.send(Command::save_as("svg", pictures::svg(&scene).into_string()));
        }
        if icon_button(ui, icons::CORNERS_OUT, "Fit").clicked() {
            self.canvas.fit();
        }
        let mut has_changed = false;
        if view.state.document.contents.has_sections() {
            let is_folded = !self.wanted.folded_sections.is_empty();
            if button(ui, "", if is_folded { "Unfold sections" } else { "Fold sections" }).clicked()
            {
                self.wanted.folded_sections =
                    if is_folded { BTreeSet::new() } else { sections(view.state.document.spec()) };
                has_changed = true;
            }
        }
        if ui.checkbox(&mut self.wanted.only_new, "New values only").changed() || has_changed {
            self.start_over(ui);
        }
        if text_box(
            ui,
            &mut self.sought,
            "Find a variable",
            size::SHORT_FIELD.min(ui.available_width()),
        )
        .changed()
        {
            let wanted = self.sought.to_lowercase();
            let found = scene
                .nodes
                .iter()
                .filter(|node| !wanted.is_empty() && node.name.to_lowercase().contains(&wanted))
                .min_by_key(|node| node.name.len());
            self.select(found);
            if let Some(node) = found {
                self.canvas.centre_on(node);
            }
        }
    }

    fn selection_tools(&mut self, ui: &mut Ui, view: &mut View, model: &Model) {
        ui.spacing_mut().item_spacing.x = space::L;
        if self.selected.is_empty() && self.part.is_none() {
            let hint = "Solid: reads the new value. Dashed: only the old one. Click a variable to light its paths.";
            ui.add(egui::Label::new(egui::RichText::new(hint).weak()).truncate());
        }
        for (direction, label) in [
            (Direction::Sources, "What they depend on"),
            (Direction::Users, "What depends on them"),
        ] {
            if !self.selected.is_empty() && link(ui, label).clicked() {
                let scene = self.canvas.scene();
                let chosen = scene.nodes.iter().filter(|node| self.selected.contains(&node.name));
                let names =
                    chosen.flat_map(|node| &node.variables).map(|id| model[*id].name.clone());
                self.part = Some((direction, names.collect()));
                self.start_over(ui);
            }
        }
        if self.part.is_some() && link(ui, "Save this part…").clicked() {
            let shown = self.shown(model);
            let part = extract(model, model.declared().filter(|id: &VariableId| shown[id.index()]));
            view.send(Command::save_as("ron", spec::write(&part)));
        }
        if self.part.is_some() && link(ui, "Show all").clicked() {
            self.part = None;
            self.select(None);
            self.start_over(ui);
        }
    }

    fn remarks(&mut self, ui: &mut Ui, model: &Model) {
        let palette = Palette::of(ui);
        for cycle in model.cycles.iter().take(MOST_CYCLES) {
            let names: Vec<_> =
                cycle.iter().chain(cycle.first()).map(|id| &*model[*id].name).collect();
            let text = status(icons::X, &format!("Cycle: {}", names.join(" → ")), palette.bad);
            ui.add(egui::Label::new(text).truncate());
        }
        let scene = self.canvas.scene();
        let orphans: Vec<_> = scene
            .nodes
            .iter()
            .filter_map(|node| Some((node, node.remark?)))
            .take(MOST_ORPHANS)
            .collect();
        if orphans.is_empty() {
            return;
        }
        ui.horizontal_wrapped(|ui| {
            for (node, remark) in orphans {
                if chip(
                    ui,
                    status(icons::WARNING, &format!("{} ({remark})", node.name), palette.caution),
                )
                .clicked()
                {
                    self.canvas.centre_on(node);
                }
            }
        });
    }
}

/// Gives the fold that is to be opened or closed.
fn node_menu(ui: &mut Ui, view: &mut View, model: &Model, node: &SceneNode) -> Option<Fold> {
    let variable = &model[node.variables[0]];
    if let Some(home) = variable.home() {
        view.send_if(ui.button("Go to its definition").clicked(), Command::Reveal(home));
    }
    if node.fold.is_some() && ui.button("Unfold").clicked() {
        return node.fold.clone();
    }
    let entry = model.spec.entry(variable.entry?)?;
    let is_member = node.fold.is_none() && entry.name.trim() != entry.bare_name();
    if is_member && ui.button("Fold its family").clicked() {
        return variable.entry.map(Fold::Family);
    }
    let section = entry.notes.section.trim();
    let can_fold = !section.is_empty() && !matches!(node.fold, Some(Fold::Section(_)));
    (can_fold && ui.button("Fold its section").clicked()).then(|| Fold::Section(section.into()))
}

fn sections(spec: &spec::Spec) -> BTreeSet<String> {
    let names = spec.all_entries().map(|(_, entry)| entry.notes.section.trim());
    names.filter(|name| !name.is_empty()).map(String::from).collect()
}

fn toggle<T: Ord>(set: &mut BTreeSet<T>, item: T) {
    if !set.remove(&item) {
        set.insert(item);
    }
}
