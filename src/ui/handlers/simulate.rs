//! Steps the simulation, and runs it again after each edit.

use std::path::Path;
use std::sync::Arc;

use super::waiting::Failure;
use crate::analysis::search::{self, Destination, Route};
use crate::exchange::runs;
use crate::model::{Role, VariableId, references};
use crate::sim::{Input, Machine, Trace, scenario, scenario_text};
use crate::spec::{Conflict, Spec, file};
use crate::ui::command::{Choice, SimulateCommand};
use crate::ui::dialogs::Dialog;
use crate::ui::document::READ_AT_ONCE;
use crate::ui::jobs::{Job, Outbox, Task};
use crate::ui::pages::{Page, Workspace};
use crate::ui::scenario::{Scenario, ScenarioFile};
use crate::ui::simulation::{Branch, Explanation, Simulation};
use crate::ui::workbench::Workbench;

/// The time from one frame to the next while the run plays, in seconds.
const PLAY_INTERVAL: f32 = 1.0 / 30.0;
/// A run of up to this many steps is made again within the frame, so that nothing flickers.
const RERUN_AT_ONCE: usize = 200;

impl Workbench {
    pub(super) fn simulate(&mut self, command: SimulateCommand) {
        let is_current = self.state.simulation.current(self.state.document.spec()).is_some();
        let simulation = &mut self.state.simulation;
        match command {
            SimulateCommand::GoTo(step) => simulation.go_to(step),
            SimulateCommand::Play(false) => simulation.pause(),
            SimulateCommand::Play(true) => {
                self.played_until = self.context.input(|input| input.time);
                if is_current {
                    simulation.play();
                } else if self.state.document.checked.can_run {
                    self.change_run(|it, _| it.play());
                }
            }
            SimulateCommand::Speed(speed) => simulation.playback.speed = speed,
            SimulateCommand::LookAt(name) => simulation.look_at_member(&name),
            SimulateCommand::TogglePin(name) => {
                if !simulation.pins.remove(&name) {
                    simulation.pins.insert(name);
                }
            }
            SimulateCommand::Explain(explanation) => {
                simulation.questions.ask(explanation);
                self.show_answer();
            }
            SimulateCommand::Retrace { is_backwards } => {
                simulation.questions.retrace(is_backwards);
                self.show_answer();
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
            | SimulateCommand::Slide(..)
            | SimulateCommand::Start(..)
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
            SimulateCommand::Slide(id, value) => self.change_run(move |it, _| it.slide(id, value)),
            SimulateCommand::Start(id, value) => {
                self.change_run(move |it, _| it.set_start(id, value));
            }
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
            SimulateCommand::Restart => self.change_run(Simulation::restart),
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
                        simulation.questions.ask(None);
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

    /// Goes to the step that the question is about, and puts the table that answers it beside it.
    fn show_answer(&mut self) {
        let simulation = &mut self.state.simulation;
        let Some(question) = simulation.questions.current else { return };
        if question.step() != simulation.cursor {
            simulation.go_to(question.step());
        }
        let Some(trace) = simulation.trace.clone() else { return };
        self.open(Page::Simulator);
        let Some(subject) = subject_of(question, &trace) else { return };
        let variable = &trace.machine()[subject];
        self.state.simulation.look_at_member(&variable.name);
        let contents = &self.state.document.contents;
        let table = variable.table.as_ref().map(|table| table.entry);
        if let Some(id) = table.filter(|id| contents.address(*id).is_some()) {
            let page = Page::Table(contents.block_of(id).id());
            self.rearrange(|layout| layout.open(page));
            self.state.visits += 1;
        }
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
            workbench.rearrange(|layout| layout.workspace = Workspace::Simulate);
            workbench.show_answer();
        });
    }

    fn search_route(&mut self, destination: Destination) {
        self.state.simulation.pause();
        let copy = self.working_copy();
        let analyst = self.analyst();
        let work = move |outbox: &Outbox<Simulation>| {
            let (mut simulation, machine) = copy()?;
            let from = simulation.cursor;
            let trace = simulation.trace.as_ref().ok_or("There is no run to go on from.")?;
            let so_far = scenario::write_start(&machine, &trace.settings())
                + &scenario::write_moves(&machine, &trace.moves()[..from]);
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
        self.rearrange(|layout| layout.workspace = Workspace::Simulate);
    }

    pub(in crate::ui) fn follow_simulation(&mut self) {
        // A wait works on a copy, and a dialog may be about a scenario.
        if self.dialog.is_some() {
            self.played_until = self.context.input(|input| input.time);
        }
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
        if !simulation.playback.is_playing {
            return;
        }
        let now = self.context.input(|input| input.time);
        let seconds = now - std::mem::replace(&mut self.played_until, now);
        // Out of sight, or while it is being run again, the run holds still.
        if self.state.layout.workspace != Workspace::Simulate
            || !self.state.document.checked.can_run
        {
            return simulation.pause();
        }
        if simulation.current(self.state.document.spec()).is_some() {
            simulation.let_pass(seconds);
        }
        self.context.request_repaint_after_secs(PLAY_INTERVAL);
    }
}

/// The variable whose table best answers a question. Behind a violation that is usually a mode.
fn subject_of(question: Explanation, trace: &Trace) -> Option<VariableId> {
    let model = trace.machine();
    let (assertion, step) = match question {
        Explanation::Why(moment) | Explanation::WhyNot(moment) => return Some(moment.variable),
        Explanation::Violation { assertion, step } => (assertion, step),
    };
    let near = trace.near_causes(assertion, step);
    let defined = near.iter().map(|it| it.variable).filter(|id| model[*id].role.is_defined());
    defined.min_by_key(|id| model[*id].role != Role::ModeClass)
}

/// Takes a copy that a worker has changed, but keeps what may have been chosen here since.
fn take_over(simulation: &mut Simulation, mut copy: Simulation) {
    copy.pins = std::mem::take(&mut simulation.pins);
    copy.playback.speed = simulation.playback.speed;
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
