//! The run being looked at: its scenario, its cursor and its branches.
//!
//! The scenario's text is the truth and the trace follows from it, so a step is added by writing a
//! line into the text. Slow changes are made to a copy, on a worker.

mod playback;
mod questions;
mod stepping;

use std::collections::BTreeSet;
use std::sync::Arc;

use super::scenario::{Scenario, ScenarioId};
use crate::model::{Model, Table, VariableId, references};
use crate::sim::explain::Moment;
use crate::sim::scenario::{self, Played};
use crate::sim::{Input, Machine, Trace, scenario_text};
use crate::spec::{EntryId, Spec, counted};
pub use playback::Playback;
pub use questions::{Explanation, Questions};

/// All that the simulator shows.
#[derive(Clone, Default)]
pub struct Simulation {
    pub scenario: Scenario,
    /// `None` until the specification has been able to run.
    pub trace: Option<Arc<Trace>>,
    /// The line of the scenario that the run was faulted at. An edit may let it go on from there.
    problem_line: Option<usize>,
    /// Whether the text has been typed into since it was run.
    pub is_retyped: bool,
    pub cursor: usize,
    /// Rises whenever the trace or any scenario changes.
    pub revision: u64,
    pub branches: Vec<Branch>,
    pub message: Option<Message>,
    pub questions: Questions,
    pub playback: Playback,
    /// The indices, as in `[2]`, of the member that a family's table is lit for.
    member: String,
    /// By name, so that they outlast edits.
    pub pins: BTreeSet<String>,
}

/// A scenario that has been set aside for another.
#[derive(Clone)]
pub struct Branch {
    /// How long its run was and how it ended.
    pub summary: String,
    pub scenario: Scenario,
}

/// What the simulator has to say about the last thing done.
#[derive(Clone)]
pub struct Message {
    pub text: String,
    pub is_problem: bool,
    /// A value that one step could not reach, but several might.
    pub out_of_reach: Option<String>,
}

impl Simulation {
    /// The trace, if it is a run of the document as it now stands.
    pub fn current(&self, spec: &Spec) -> Option<&Trace> {
        self.trace.as_deref().filter(|trace| trace.machine().spec.is_same_snapshot(spec))
    }

    pub fn last_step(&self) -> usize {
        self.trace.as_ref().map_or(0, |trace| trace.last())
    }

    /// Whether a step from the cursor only adds a line at the end, and so needs no second run.
    pub fn is_at_open_end(&self) -> bool {
        self.cursor == self.last_step()
            && !self.is_retyped
            && self.problem_line.is_none()
            && !self.would_fork(self.cursor)
    }

    /// Has tables lit for the member with the indices of this name, if it has any.
    pub fn look_at_member(&mut self, name: &str) {
        if let Some(start) = name.find('[').filter(|_| name.ends_with(']')) {
            self.member = name[start..].into();
        }
    }

    /// What a table defines; of a family, the member that is being looked at.
    pub fn table_at<'a>(&self, model: &'a Model, id: EntryId) -> Option<(VariableId, &'a Table)> {
        let named =
            model.variable(&format!("{}{}", model.spec.entry(id)?.bare_name(), self.member));
        let member = named.and_then(|it| Some((it, model[it].table.as_deref()?)));
        member.filter(|(_, table)| table.entry == id).or_else(|| model.table_at(id))
    }

    pub fn go_to(&mut self, step: usize) {
        self.cursor = step.min(self.last_step());
        self.playback.stop();
        self.look_at_input();
    }

    /// The member whose input has just moved is the likeliest to be of interest.
    fn look_at_input(&mut self) {
        let Some(trace) = self.trace.clone() else { return };
        if let Some(Input::Set(id, _)) = trace.steps()[self.cursor].input {
            self.look_at_member(&trace.machine()[id].name);
        }
    }

    /// Begins a new scenario, which starts as this one does.
    pub fn restart(&mut self, machine: &Arc<Machine>) {
        let start = self.trace.as_ref().map(|it| scenario::write_start(machine, &it.settings()));
        let playback = self.playback;
        self.show(machine, Scenario::of_run(start.unwrap_or_default()));
        self.playback = playback;
        self.playback.rewind();
    }

    /// The one being shown, and then those set aside.
    pub fn scenarios(&self) -> impl Iterator<Item = &Scenario> {
        std::iter::once(&self.scenario).chain(self.branches.iter().map(|it| &it.scenario))
    }

    pub fn scenarios_mut(&mut self) -> impl Iterator<Item = &mut Scenario> {
        self.revision += 1;
        let set_aside = self.branches.iter_mut().map(|it| &mut it.scenario);
        std::iter::once(&mut self.scenario).chain(set_aside)
    }

    pub fn unsaved_scenarios(&self) -> impl Iterator<Item = &Scenario> {
        self.scenarios().filter(|scenario| scenario.has_unsaved_work())
    }

    pub fn say(&mut self, text: impl Into<String>) {
        self.message = Some(Message { text: text.into(), is_problem: false, out_of_reach: None });
    }

    pub fn warn(&mut self, text: impl Into<String>) {
        self.message = Some(Message { text: text.into(), is_problem: true, out_of_reach: None });
    }

    pub fn type_text(&mut self, text: String) {
        self.scenario.text = text;
        self.scenario.is_written = true;
        self.is_retyped = true;
        self.playback.stop();
        self.revision += 1;
    }

    /// Takes in scenarios from a recovery copy. The first is shown.
    pub fn restore(&mut self, scenarios: Vec<Scenario>) {
        let mut scenarios = scenarios.into_iter();
        let Some(first) = scenarios.next() else { return };
        self.scenario = first;
        self.is_retyped = true;
        self.branches
            .extend(scenarios.map(|it| Branch { summary: "recovered".into(), scenario: it }));
        self.revision += 1;
    }

    /// Shows another scenario at its end. The one that it replaces becomes a branch.
    pub fn show(&mut self, machine: &Arc<Machine>, scenario: Scenario) {
        self.set_aside();
        self.playback.stop();
        self.branches.retain(|Branch { scenario: other, .. }| {
            let is_same = other.path() == scenario.path()
                && (other.file.is_some() || other.text == scenario.text);
            other.has_unsaved_work() || !is_same
        });
        self.scenario = scenario;
        self.run_text(machine);
    }

    /// Shows a run that came from elsewhere than a scenario.
    pub fn show_recording(&mut self, run: Played) {
        self.set_aside();
        self.playback.stop();
        self.scenario = Scenario::of_run(scenario::write(&run.trace));
        self.cursor = run.trace.last();
        self.install(run);
        // That was a line of the recording.
        self.problem_line = None;
    }

    pub fn switch_to(&mut self, machine: &Arc<Machine>, id: ScenarioId) {
        if let Some(index) = self.branches.iter().position(|branch| branch.scenario.id == id) {
            let branch = self.branches.remove(index);
            self.show(machine, branch.scenario);
        }
    }

    /// Drops the scenario, unsaved or not.
    pub fn close(&mut self) {
        self.scenario = Scenario::default();
        self.trace = None;
        self.go_to(0);
        self.questions = Questions::default();
        self.revision += 1;
    }

    /// Runs the text as it stands, and goes to its end.
    pub fn run_text(&mut self, machine: &Arc<Machine>) {
        self.install(scenario::run(machine, &self.scenario.text));
        self.cursor = self.last_step();
        self.look_at_input();
        self.explain_failure();
    }

    pub fn go_to_first_failure(&mut self) {
        if let Some((step, _)) = self.trace.as_ref().and_then(|trace| trace.first_failure()) {
            self.cursor = step;
        }
        self.explain_failure();
    }

    /// Runs the scenario on a new version of the document, and goes to the first step that differs.
    pub fn carry_over(&mut self, machine: &Arc<Machine>) {
        let Some(before) = self.trace.clone() else { return self.run_text(machine) };
        let has_renamed = self.follow_renamings(&before.machine().spec, &machine.spec);
        if self.is_retyped {
            return self.run_text(machine);
        }
        if self.scenario.is_document() {
            // Even its choices in an overlap that is gone are the author's to remove.
            self.install(scenario::run(machine, &self.scenario.text));
        } else {
            let text = std::mem::take(&mut self.scenario.text);
            let (run, text) = scenario::carry_over(&machine.spec, machine, text);
            self.scenario.text = text;
            self.install(run);
        }
        if before.last() > 0 {
            let difference = self.trace.as_ref().and_then(|it| it.first_difference(&before));
            self.go_to(difference.unwrap_or(self.cursor));
            let subject = if has_renamed { "With the new names" } else { "After the edit" };
            let outcome = match difference {
                Some(step) => format!("first differs at step {step}"),
                None => "runs just as before".into(),
            };
            if self.message.is_none() {
                self.say(format!("{subject}, this scenario {outcome}."));
            }
        }
        self.cursor = self.cursor.min(self.last_step());
        self.explain_failure();
    }

    /// Says whether the scenario being shown has changed.
    fn follow_renamings(&mut self, old: &Spec, new: &Spec) -> bool {
        if self.pins.is_empty() && self.scenarios().all(|it| it.text.is_empty()) {
            return false;
        }
        let renamings = references::renamings(old, new);
        if renamings.is_empty() {
            return false;
        }
        let before = self.scenario.text.clone();
        for scenario in self.scenarios_mut() {
            scenario.text = scenario_text::renamed(&scenario.text, &renamings);
        }
        self.pins =
            self.pins.iter().map(|name| renamings.get(name).unwrap_or(name).clone()).collect();
        self.scenario.text != before
    }

    fn install(&mut self, Played { trace, error }: Played) {
        self.trace = Some(Arc::new(trace));
        self.problem_line = error.as_ref().map(|error| error.line);
        self.is_retyped = false;
        self.questions = Questions::default();
        self.message = None;
        self.revision += 1;
        if let Some(error) = error {
            self.warn(format!("The scenario stops at {error}."));
        }
    }

    /// If the step at the cursor went wrong, opens the explanation.
    fn explain_failure(&mut self) {
        let Some(trace) = &self.trace else { return };
        let step = self.cursor;
        let failed = trace.expectations.iter().filter(|it| it.step == step && !it.holds);
        let expected = failed.filter_map(|it| first_variable(trace.machine(), &it.text)).next();
        let question = match (expected, trace.steps()[step].violations.last()) {
            (Some(variable), _) => Some(Explanation::Why(Moment { variable, step })),
            (None, Some(&assertion)) => Some(Explanation::Violation { assertion, step }),
            (None, None) => None,
        };
        self.questions.ask(question);
    }

    /// Makes the scenario a branch, if there is anything in it to come back to.
    fn set_aside(&mut self) {
        let scenario = std::mem::take(&mut self.scenario);
        if self.last_step() == 0 && !scenario.has_unsaved_work() {
            return;
        }
        let summary = match &self.trace {
            Some(trace)
                if !self.is_retyped
                    && let Some(input) = trace.steps()[trace.last()].input =>
            {
                let steps = counted(trace.last(), "step");
                format!("{steps}, ending in {}", input.spell(trace.machine()))
            }
            _ => counted(scenario.text.lines().count(), "line"),
        };
        self.branches.retain(|it| it.scenario.is_document() || it.scenario.text != scenario.text);
        self.branches.push(Branch { summary, scenario });
    }
}

/// The first variable, or member, that a condition names.
fn first_variable(model: &Model, condition: &str) -> Option<VariableId> {
    crate::syntax::names(condition).find_map(|(name, span)| {
        let rest = &condition[span.range().start..];
        let member = rest.find(']').and_then(|end| model.variable(&rest[..=end]));
        member.or_else(|| model.variable(name))
    })
}
