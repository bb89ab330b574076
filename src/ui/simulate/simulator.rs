//! Moving through a run, and making it longer.

use eframe::egui::{self, Ui};

use super::values::Values;
use super::why;
use crate::analysis::search::Destination;
use crate::sim::{Input, Trace};
use crate::ui::actions::Action;
use crate::ui::command::{Command, SimulateCommand};
use crate::ui::kit::{advice, button, icon_button, status, text_box, was_entered};
use crate::ui::pages::Page;
use crate::ui::simulation::Branch;
use crate::ui::state::View;
use crate::ui::theme::{Palette, icons};
use crate::ui::widgets::{place_link, run_or_stop};

/// Older branches are listed only if they hold unsaved work.
const MOST_BRANCHES: usize = 20;
const MOST_OVERLAPS: usize = 3;

/// The simulator's own controls.
pub struct Simulator {
    values: Values,
    condition: String,
    breakpoints: Vec<String>,
    wait: i64,
    seed: u64,
    random_steps: usize,
}

impl Default for Simulator {
    fn default() -> Self {
        Simulator {
            values: Values::default(),
            condition: String::new(),
            breakpoints: Vec::new(),
            wait: 1,
            seed: 1,
            random_steps: 20,
        }
    }
}

impl Simulator {
    pub fn show(&mut self, ui: &mut Ui, view: &mut View) {
        let state = view.state;
        let palette = Palette::of(ui);
        if !state.document.checked.can_run {
            return advice(
                ui,
                "The specification has errors. Mend those under Problems, and the simulator starts by itself.",
            );
        }
        let Some(trace) = &state.simulation.trace else {
            return advice(ui, "Starting the simulator…");
        };
        transport(ui, view, trace);
        self.ways_on(ui, view, trace);
        if let Some(message) = &state.simulation.message {
            ui.label(if message.is_problem {
                status(icons::WARNING, &message.text, palette.bad)
            } else {
                status(icons::INFO, &message.text, palette.quiet)
            });
            if let Some(goal) = &message.out_of_reach {
                view.send_if(
                    ui.button("Get there in several steps").clicked(),
                    SimulateCommand::TakeMeThere(Destination::Formula(goal.clone())),
                );
            }
        }
        overlaps(ui, view, trace);
        if let Some(explanation) = state.simulation.explanation {
            let height = ui.available_height() * 0.55;
            crate::ui::kit::card(ui).show(ui, |ui| {
                egui::ScrollArea::vertical()
                    .id_salt("why")
                    .max_height(height)
                    .auto_shrink([false, true])
                    .show(ui, |ui| why::show(ui, view, trace, explanation));
            });
        }
        self.values.show(ui, view, trace);
    }

    fn ways_on(&mut self, ui: &mut Ui, view: &mut View, trace: &Trace) {
        if trace.machine().is_timed() {
            ui.horizontal_wrapped(|ui| {
                let unit = trace.machine().spec.header().time_unit.trim();
                ui.label(format!(
                    "Time {} {unit}",
                    trace.steps()[view.state.simulation.cursor].time
                ));
                view.send_if(
                    ui.button("Advance by").clicked(),
                    SimulateCommand::Input(Input::Wait(self.wait)),
                );
                ui.add(egui::DragValue::new(&mut self.wait).range(1..=i64::MAX / 4));
                view.send_if(
                    ui.button("To the next timeout").clicked(),
                    SimulateCommand::ToNextTimeout,
                );
            });
        }
        ui.horizontal(|ui| {
            let field = text_box(
                ui,
                &mut self.condition,
                "A condition to reach",
                (ui.available_width() - 200.0).max(60.0),
            );
            if run_or_stop(
                ui,
                view,
                view.state.results.route.job.as_ref(),
                Page::Simulator,
                "Take me there",
            ) | was_entered(&field)
            {
                view.send(SimulateCommand::TakeMeThere(Destination::Formula(
                    self.condition.clone(),
                )));
            }
            let stays_open = egui::containers::menu::MenuConfig::new()
                .close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside);
            egui::containers::menu::MenuButton::new("More")
                .config(stays_open)
                .ui(ui, |ui| self.more(ui, view));
        });
    }

    fn more(&mut self, ui: &mut Ui, view: &mut View) {
        let condition = Some(self.condition.trim().to_string()).filter(|it| !it.is_empty());
        ui.horizontal(|ui| {
            view.send_if(
                button(ui, icons::SHUFFLE, "Random steps").clicked(),
                SimulateCommand::Random { seed: self.seed, steps: self.random_steps },
            );
            ui.add(egui::DragValue::new(&mut self.random_steps).range(1..=100_000));
            ui.add(egui::DragValue::new(&mut self.seed).prefix("seed "));
        });
        if ui.button("Run until the condition, a breakpoint or a failure").clicked() {
            view.send(SimulateCommand::RunUntil {
                seed: self.seed,
                breakpoints: self.breakpoints.iter().cloned().chain(condition.clone()).collect(),
            });
        }
        if ui
            .add_enabled(
                condition.is_some(),
                egui::Button::new("Keep the condition as a breakpoint"),
            )
            .clicked()
        {
            self.breakpoints.extend(condition);
        }
        self.breakpoints.retain(|text| {
            !button(ui, icons::X, text).on_hover_text("Remove this breakpoint").clicked()
        });
    }
}

fn transport(ui: &mut Ui, view: &mut View, trace: &Trace) {
    let simulation = &view.state.simulation;
    let (icon, name) =
        if simulation.is_playing { (icons::PAUSE, "Pause") } else { (icons::PLAY, "Play") };
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        let tools: [(_, _, Command); 6] = [
            (icons::ARROW_COUNTER_CLOCKWISE, "Start again", SimulateCommand::Restart.into()),
            (icons::CARET_LEFT, "Step back", Action::StepBack.into()),
            (icon, name, SimulateCommand::Play(!simulation.is_playing).into()),
            (icons::CARET_RIGHT, "Step forward", Action::StepForward.into()),
            (icons::FOLDER_OPEN, "Open scenario", Action::OpenScenario.into()),
            (icons::FLOPPY_DISK, "Save scenario", Action::SaveScenario.into()),
        ];
        for (icon, name, command) in tools {
            view.send_if(icon_button(ui, icon, name).clicked(), command);
        }
        let mut cursor = simulation.cursor;
        ui.spacing_mut().slider_width = (ui.available_width() - 125.0).max(30.0);
        view.send_if(
            ui.add(egui::Slider::new(&mut cursor, 0..=trace.last()).show_value(false)).changed(),
            SimulateCommand::GoTo(cursor),
        );
        ui.add_space(6.0);
        ui.label(format!("Step {} of {}", simulation.cursor, trace.last()));
    });
    if !simulation.branches.is_empty() {
        ui.menu_button(format!("Other branches ({})", simulation.branches.len()), |ui| {
            for (age, branch) in simulation.branches.iter().rev().enumerate() {
                let Branch { summary, scenario } = branch;
                let title = match (scenario.is_document(), scenario.has_unsaved_work()) {
                    (true, true) => format!("{} •, {summary}", scenario.title()),
                    (true, false) => format!("{}, {summary}", scenario.title()),
                    (false, _) => summary.clone(),
                };
                if (age < MOST_BRANCHES || scenario.has_unsaved_work())
                    && ui.button(title).clicked()
                {
                    view.send(SimulateCommand::SwitchBranch(scenario.id));
                }
            }
        });
    }
}

fn overlaps(ui: &mut Ui, view: &mut View, trace: &Trace) {
    let model = trace.machine();
    let cursor = view.state.simulation.cursor;
    if cursor == 0 {
        return;
    }
    for fault in trace.steps()[cursor].overlaps().take(MOST_OVERLAPS) {
        let variable = &model[fault.variable];
        ui.label(status(
            icons::GIT_FORK,
            &format!("The table of {} overlaps here.", variable.name),
            Palette::of(ui).caution,
        ));
        for (offer, cell) in fault.offers.iter().zip(fault.cells(model)) {
            ui.horizontal(|ui| {
                let choice = ui.selectable_label(
                    offer.result == fault.taken,
                    format!("Take {}", variable.spell(offer.result)),
                );
                view.send_if(
                    choice.clicked() && offer.result != fault.taken,
                    SimulateCommand::Choose(fault.variable, offer.result),
                );
                place_link(ui, view, cell);
            });
        }
    }
}
