//! Steps the simulation, and runs it again after each edit.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use super::waiting::Failure;
use crate::analysis::search::{self, Destination, Route};
use crate::exchange::runs;
use crate::model::references;
use crate::sim::{Input, Machine, scenario, scenario_text};
use crate::spec::{Conflict, Spec, file};
use crate::ui::command::{Choice, SimulateCommand};
use crate::ui::dialogs::Dialog;
use crate::ui::document::READ_AT_ONCE;
use crate::ui::jobs::{Job, Outbox, Task};
use crate::ui::pages::Page;
use crate::ui::scenario::{Scenario, ScenarioFile};
use crate::ui::simulation::{Branch, Simulation};
use crate::ui::workbench::Workbench;

const PLAY_INTERVAL: Duration = Duration::from_millis(500);
/// A run of up to this many steps is made again within the frame, so that nothing flickers.
const RERUN_AT_ONCE: usize = 200;

impl Workbench {
    pub(super) fn simulate(&mut self, command: SimulateCommand) {
        let is_current = self.state.simulation.current(self.state.document.spec()).is_some();
        let simulation = &mut self.state.simulation;
        match command {
            SimulateCommand::GoTo(step) => simulation.cursor = step.min(simulation.last_step()),
            SimulateCommand::Play(is_playing) => self.play(is_playing),
            SimulateCommand::TogglePin(name) => {
                if !simulation.pins.remove(&name) {
                    simulation.pins.insert(name);
                }
            }
            SimulateCommand::Explain(explanation) => {
                simulation.explanation = explanation;
                self.open(Page::Simulator);
            }
            SimulateCommand::Type(text) => simulation.type_text(text),
            SimulateCommand::Close if simulation.scenario.has_unsaved_work() => {
                let text =
                    format!("{} has changes that are not saved.", simulation.scenario.title());
                let choices = vec![Choice::new("Discard changes", SimulateCommand::CloseNow)];
                self.dialog = Some(Dialog::ask("Unsaved changes", text, choices));
            }
            SimulateCommand::Close | SimulateCommand::CloseNow => simulation.close(),
            // These name variables by their ids, which only the trace on screen gives a meaning.
            SimulateCommand::Input(_)
            | SimulateCommand::Choose(..)
            | SimulateCommand::Expect(_)
                if !is_current =>
            {
                self.notify("The simulator has yet to catch up with the last edit.".into());
            }
            SimulateCommand::Input(input @ Input::Set(..)) if simulation.is_at_open_end() => {
                simulation.take_input(input);
            }
            SimulateCommand::Input(input) => self.change_run(move |it, _| it.take_input(input)),
            SimulateCommand::ToNextTimeout => self.change_run(|it, _| it.wait_for_timeout()),
            SimulateCommand::Choose(variable, value) => {
                self.change_run(move |it, _| it.choose(variable, value));
            }
            SimulateCommand::Expect(variable) => {
                self.change_run(move |it, machine| it.expect(machine, variable));
            }
            SimulateCommand::Random { seed, steps } => {
                self.change_run(move |it, _| it.take_random_steps(seed, steps, |_| false));
            }
            SimulateCommand::RunUntil { seed, breakpoints } => {
                self.change_run(move |it, machine| it.run_until(machine, seed, &breakpoints));
            }
            SimulateCommand::Restart => {
                self.change_run(|it, machine| it.show(machine, Scenario::default()));
            }
            SimulateCommand::SwitchBranch(id) => {
                self.change_run(move |it, machine| it.switch_to(machine, id));
            }
            SimulateCommand::RunText => self.show_run(|simulation, _| {
                simulation.go_to_first_failure();
                Ok(())
            }),
            SimulateCommand::Replay { text, to_failure } => {
                self.show_run(move |simulation, machine| {
                    simulation.show(machine, Scenario::of_run(text));
                    if to_failure {
                        simulation.go_to_first_failure();
                    }
                    Ok(())
                });
            }
            SimulateCommand::Demonstrate { text, caption } => {
                self.show_run(move |simulation, machine| {
                    simulation.show(machine, Scenario::of_run(text));
                    if let Some(caption) = caption
                        && simulation.message.is_none()
                    {
                        simulation.explanation = None;
                        simulation.say(caption);
                    }
                    Ok(())
                });
            }
            SimulateCommand::OpenFile(path) => {
                let names = self.state.document.scenario_names.clone();
                self.show_run(move |it, machine| open_file(it, machine, &path, &names));
            }
            SimulateCommand::TakeMeThere(destination) => self.search_route(destination),
        }
    }

    fn play(&mut self, is_playing: bool) {
        let simulation = &mut self.state.simulation;
        simulation.is_playing = is_playing;
        if is_playing && simulation.cursor == simulation.last_step() {
            simulation.cursor = 0;
        }
        self.next_play_at = self.context.input(|input| input.time) + PLAY_INTERVAL.as_secs_f64();
    }

    /// Work that gives a copy of the simulation, up to date with the document and its own text.
    fn working_copy(&self) -> impl FnOnce() -> Result<(Simulation, Arc<Machine>), String> + use<> {
        let version = self.state.document.version();
        let mut simulation = self.state.simulation.clone();
        move || {
            let machine = version.runnable()?;
            if simulation.is_retyped || simulation.current(&version.spec).is_none() {
                simulation.carry_over(machine);
            }
            Ok((simulation, machine.clone()))
        }
    }

    fn change_run(&mut self, change: impl FnOnce(&mut Simulation, &Arc<Machine>) + Send + 'static) {
        let copy = self.working_copy();
        let work = move || {
            let (mut simulation, machine) = copy()?;
            change(&mut simulation, &machine);
            Ok(simulation)
        };
        self.wait_for("Simulating", work, |workbench, it| workbench.state.simulation = it);
    }

    /// As `change_run`, and then brings the simulator to the front.
    fn show_run(
        &mut self,
        load: impl FnOnce(&mut Simulation, &Arc<Machine>) -> Result<(), Failure> + Send + 'static,
    ) {
        let copy = self.working_copy();
        let work = move || {
            let (mut simulation, machine) = copy()?;
            load(&mut simulation, &machine)?;
            Ok(simulation)
        };
        self.wait_for("Replaying", work, |workbench, simulation| {
            workbench.state.simulation = simulation;
            workbench.open(Page::Simulator);
        });
    }

    fn search_route(&mut self, destination: Destination) {
        let copy = self.working_copy();
        let analyst = self.analyst();
        let work = move |outbox: &Outbox<Simulation>| {
            let (mut simulation, machine) = copy()?;
            let from = simulation.cursor;
            let moves = simulation.trace.as_ref().map(|trace| trace.moves()).unwrap_or_default();
            let so_far = scenario::write_moves(&machine, &moves[..from]);
            match search::route(&machine, &so_far, &destination, &analyst(&outbox.control))? {
                Route::Found(run) => simulation.continue_with(&machine, from, &run.to_string()),
                Route::None => return Err("Proved: no scenario gets there from this state.".into()),
                Route::Unknown(reason) => return Err(format!("No way there was found: {reason}.")),
            }
            Ok(simulation)
        };
        let job = Some(Job::start(&self.context, None, work));
        self.state.results.route =
            Task { job, result: None, revision: self.state.simulation.revision };
        self.open(Page::Simulator);
    }

    pub(in crate::ui) fn follow_simulation(&mut self) {
        // A wait works on a copy, and a dialog may be about a scenario.
        if self.is_modal() {
            return;
        }
        self.follow_route();
        self.follow_edits();
        self.follow_playing();
    }

    fn follow_route(&mut self) {
        let route = &mut self.state.results.route;
        let simulation = &mut self.state.simulation;
        match Job::drain(&mut route.job).pop() {
            Some(Ok(found)) if route.revision == simulation.revision => {
                take_over(simulation, found)
            }
            Some(Ok(found)) => {
                let scenario = Scenario::of_run(found.scenario.text);
                simulation.branches.push(Branch { summary: "The way there".into(), scenario });
                simulation.say("The run has changed, so the way there is under Other branches.");
            }
            Some(Err(cause)) => simulation.warn(cause),
            None => {}
        }
    }

    fn follow_edits(&mut self) {
        let simulation = &mut self.state.simulation;
        let rerun = &mut self.rerun;
        match Job::drain(&mut rerun.task.job).pop() {
            Some(Ok(again)) if rerun.task.revision == simulation.revision => {
                take_over(simulation, again);
            }
            Some(Err(cause)) => simulation.warn(cause),
            Some(Ok(_)) | None => {}
        }
        let checked = &self.state.document.checked;
        let machine = checked.machine();
        // A run that has failed is not tried again until something changes.
        let is_tried = rerun.document_revision == Some(checked.revision)
            && rerun.task.revision == simulation.revision;
        let is_due = checked.revision == self.state.document.history.revision()
            && checked.can_run
            && simulation.current(&machine.spec).is_none();
        if !is_due || is_tried {
            return;
        }
        let is_short = simulation.scenario.text.is_empty()
            || !simulation.is_retyped
                && simulation.last_step() <= RERUN_AT_ONCE
                && simulation.scenario.text.lines().count() <= RERUN_AT_ONCE;
        if is_short && machine.variables.len() <= READ_AT_ONCE {
            return simulation.carry_over(machine);
        }
        let mut copy = simulation.clone();
        let machine = machine.clone();
        rerun.document_revision = Some(checked.revision);
        rerun.task.revision = simulation.revision;
        rerun.task.job = Some(Job::start(&self.context, None, move |_| {
            copy.carry_over(&machine);
            Ok(copy)
        }));
    }

    fn follow_playing(&mut self) {
        let simulation = &mut self.state.simulation;
        if !simulation.is_playing {
            return;
        }
        let now = self.context.input(|input| input.time);
        if now >= self.next_play_at {
            simulation.cursor = simulation.last_step().min(simulation.cursor + 1);
            self.next_play_at = now + PLAY_INTERVAL.as_secs_f64();
        }
        simulation.is_playing = simulation.cursor < simulation.last_step();
        self.context.request_repaint_after_secs((self.next_play_at - now) as f32);
    }
}

/// Takes a copy that a worker has changed, but keeps the pins, which may have been changed here.
fn take_over(simulation: &mut Simulation, mut copy: Simulation) {
    copy.pins = std::mem::take(&mut simulation.pins);
    *simulation = copy;
}

/// `names` is the version of the specification whose names the saved scenarios use.
fn open_file(
    simulation: &mut Simulation,
    machine: &Arc<Machine>,
    path: &Path,
    names: &Spec,
) -> Result<(), Failure> {
    let path = std::path::absolute(path)?;
    let edited = simulation.unsaved_scenarios().find(|it| it.path() == Some(&path)).map(|it| it.id);
    if let Some(id) = edited {
        simulation.switch_to(machine, id);
        simulation.say("This scenario is open already, with changes that are not saved.");
    } else if runs::is_recording(&path) {
        let replay = runs::replay(machine, &path)?;
        simulation.show_recording(replay.run);
        if let Some(reason) = replay.nothing_shown
            && simulation.message.is_none()
        {
            simulation.warn(format!("This recording shows nothing: {reason}."));
        }
    } else {
        let saved = file::read_text(&path)?;
        let text = scenario_text::renamed(&saved, &references::renamings(names, &machine.spec));
        let file = Some(ScenarioFile { path, text: saved });
        simulation.show(machine, Scenario { file, ..Scenario::of_run(text) });
        if let Some(conflict) = Conflict::find(&simulation.scenario.text) {
            simulation.warn(format!("Line {}: {conflict}.", conflict.line));
        }
    }
    simulation.go_to_first_failure();
    Ok(())
}
