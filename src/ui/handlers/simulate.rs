//! Steps the simulation, and runs it again after each edit.

use std::time::Duration;

use crate::analysis::search::{self, Route};
use crate::exchange::runs;
use crate::sim::scenario::{self, Run};
use crate::sim::{Input, Interpreter, Move};
use crate::ui::Workbench;
use crate::ui::command::SimulateCommand;
use crate::ui::jobs::Job;
use crate::ui::simulation::Rerun;
use crate::ui::tabs::Tab;

const PLAY_INTERVAL: Duration = Duration::from_millis(500);
/// A scenario up to this long is run again at once, and a longer one on a worker.
const RERUN_AT_ONCE: usize = 2_000;

impl Workbench {
    pub(super) fn simulate(&mut self, command: SimulateCommand) {
        let version = self.state.document.version();
        let machine = match version.runnable() {
            Ok(machine) => machine,
            Err(reason) => return self.state.notice = Some(reason),
        };
        let simulation = &mut self.state.simulation;
        if simulation.current(&version.spec).is_none() {
            simulation.show_again(Rerun::new(
                simulation.trace.as_ref(),
                machine,
                simulation.text(),
            ));
        }
        let (cursor, last) =
            (simulation.cursor, simulation.trace.as_ref().map_or(0, |trace| trace.last()));
        match command {
            SimulateCommand::Input(input) => {
                simulation.apply(cursor, &Move { input, choices: Vec::new() })
            }
            SimulateCommand::ToNextTimeout => {
                match simulation.at_step(cursor, Interpreter::time_to_deadline).flatten() {
                    Some(amount) => simulation
                        .apply(cursor, &Move { input: Input::Wait(amount), choices: Vec::new() }),
                    None => simulation.say("No timeout lies ahead.", false),
                }
            }
            SimulateCommand::GoTo(step) => simulation.cursor = step.min(last),
            SimulateCommand::Restart => simulation.show(scenario::run(machine, ""), None),
            SimulateCommand::Play(is_playing) => {
                (simulation.is_playing, simulation.cursor) =
                    (is_playing, if is_playing && cursor == last { 0 } else { cursor });
                self.next_play_at =
                    self.context.input(|input| input.time) + PLAY_INTERVAL.as_secs_f64();
            }
            SimulateCommand::Random { seed, steps } => simulation.wander(seed, steps, |_| false),
            SimulateCommand::RunUntil { seed, breakpoints } => {
                simulation.run_until(seed, &breakpoints)
            }
            SimulateCommand::Choose(variable, value) => {
                let Some(mut wanted) =
                    simulation.trace.as_ref().and_then(|trace| trace.steps()[cursor].as_move())
                else {
                    return;
                };
                // Later choices were made in a state that this one changes.
                wanted.choices.retain(|(other, _)| machine.rank(*other) < machine.rank(variable));
                wanted.choices.push((variable, value));
                simulation.apply(cursor - 1, &wanted);
            }
            SimulateCommand::SwitchBranch(index) => {
                let (_, text) = simulation.branches.remove(index);
                simulation.show(scenario::run(machine, &text), Some(text));
            }
            SimulateCommand::Replay { text, to_failure } => {
                self.show_run(scenario::run(machine, &text), Some(text), to_failure)
            }
            SimulateCommand::Demonstrate { text, caption } => {
                self.show_run(scenario::run(machine, &text), Some(text), false);
                let simulation = &mut self.state.simulation;
                if let Some(caption) = caption.filter(|_| simulation.message.is_none()) {
                    simulation.question = None;
                    simulation.say(caption.replace('`', ""), false);
                }
            }
            SimulateCommand::OpenFile(path) => match runs::open(machine, &path) {
                Ok(run) => self.show_run(
                    run,
                    crate::spec::file::read_text(&path).ok().filter(|_| !runs::is_recording(&path)),
                    true,
                ),
                Err(cause) => self.complain("The scenario cannot be opened", cause),
            },
            SimulateCommand::Expect(variable) => simulation.expect(variable),
            SimulateCommand::Ask(question) => {
                simulation.question = question;
                self.open(Tab::Simulator);
            }
            SimulateCommand::TakeMeThere(destination) => {
                let Some(trace) = &simulation.trace else { return };
                let (machine, so_far) =
                    (machine.clone(), scenario::write_moves(machine, &trace.moves()[..cursor]));
                let analyst = self.analyst();
                self.state.simulation.search =
                    Some(Job::start(&self.context, None, move |outbox| {
                        let route = search::route(
                            &machine,
                            &so_far,
                            &destination,
                            &analyst(&outbox.control),
                        )?;
                        Ok((so_far, route))
                    }));
                self.open(Tab::Simulator);
            }
            SimulateCommand::TogglePin(name) => {
                _ = simulation.pins.remove(&name) || simulation.pins.insert(name)
            }
        }
    }

    fn show_run(&mut self, run: Run, script: Option<String>, to_failure: bool) {
        let (failure, simulation) =
            (run.trace.first_failure().filter(|_| to_failure), &mut self.state.simulation);
        simulation.show(run, script);
        simulation.cursor = failure.map_or(simulation.cursor, |(step, _)| step);
        simulation.ask_about_failure();
        self.open(Tab::Simulator);
    }

    pub(in crate::ui) fn follow_simulation(&mut self) {
        for message in Job::drain(&mut self.state.simulation.search) {
            match message {
                Ok((so_far, Route::Found(text))) => self
                    .simulate(SimulateCommand::Replay { text: so_far + &text, to_failure: false }),
                Ok((_, Route::None)) => self
                    .state
                    .simulation
                    .say("Proved: no scenario gets there from this state.", true),
                Ok((_, Route::Unknown(reason))) => {
                    self.state.simulation.say(format!("No way there was found: {reason}."), true)
                }
                Err(error) => self.state.simulation.say(error, true),
            }
        }
        let (simulation, checked) = (&mut self.state.simulation, &self.state.document.checked);
        for message in Job::drain(&mut simulation.rerun) {
            match message {
                Ok(rerun) => simulation.show_again(rerun),
                Err(error) => {
                    (simulation.trace, simulation.script) = (None, None);
                    simulation.say(error, true);
                }
            }
        }
        let is_checked = checked.revision == self.state.document.history.revision();
        if is_checked
            && checked.can_run
            && simulation.rerun.is_none()
            && simulation.current(&checked.machine().spec).is_none()
        {
            let (machine, text, before) =
                (checked.machine().clone(), simulation.text(), simulation.trace.clone());
            let is_short = before.as_ref().is_none_or(|trace| trace.last() <= RERUN_AT_ONCE);
            let rerun = move || Rerun::new(before.as_ref(), &machine, text);
            if is_short {
                simulation.show_again(rerun());
            } else {
                simulation.rerun = Some(Job::start(&self.context, None, move |_| Ok(rerun())));
            }
        }
        if simulation.is_playing {
            let (now, last) = (
                self.context.input(|input| input.time),
                simulation.trace.as_ref().map_or(0, |trace| trace.last()),
            );
            if now >= self.next_play_at {
                (simulation.cursor, self.next_play_at) =
                    (last.min(simulation.cursor + 1), now + PLAY_INTERVAL.as_secs_f64());
            }
            simulation.is_playing = simulation.cursor < last;
            self.context.request_repaint_after_secs((self.next_play_at - now) as f32);
        }
    }
}
