//! The consistency check: everything that is wrong or suspect, whatever the assertions say.

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::accepted::{self, Acceptances};
use super::progress::Stoppage;
use super::{Analyst, Undecided, missed_events};
use crate::engines::{Goal, Question};
use crate::model::{
    Finding, Kind, Model, Op, Predicate, Problem, Role, Severity, VariableId, merge_members, panel,
};
use crate::sim::{Input, Interpreter, Machine};
use crate::spec::{Field, Span};

/// What the consistency check found.
#[derive(Clone, Debug, Default)]
pub struct Report {
    /// Errors first.
    pub findings: Vec<Finding>,
    /// The warnings that the specification sets aside.
    pub accepted: Vec<Finding>,
    pub undecided: Vec<Undecided>,
}

/// Something that the author presumably expects to happen, and what to say if it never can.
pub(super) struct Expectation {
    pub goal: Predicate,
    pub variable: VariableId,
    kind: Kind,
    /// The mode, or the rule.
    index: usize,
}

/// `progress` is given the findings that need no search, before the search starts.
pub fn check(
    machine: &Arc<Machine>,
    analyst: &Analyst,
    progress: impl FnOnce(Vec<Finding>),
) -> Report {
    let (mut findings, undecided) = problems(machine, analyst, progress);
    if machine.can_run() {
        findings.extend(missed_events::notes(machine, analyst));
    }
    report(machine, findings, undecided)
}

/// Only the errors and warnings, which takes less time.
pub fn check_without_notes(machine: &Arc<Machine>, analyst: &Analyst) -> Report {
    let (findings, undecided) = problems(machine, analyst, |_| {});
    let mut report = report(machine, findings, undecided);
    report.findings.retain(|finding| finding.severity != Severity::Note);
    report
}

fn report(machine: &Machine, findings: Vec<Finding>, undecided: Vec<Undecided>) -> Report {
    let mut sifted = Acceptances::of(&machine.spec).sift(findings);
    let is_complete = machine.can_run() && undecided.is_empty();
    sifted.kept.extend(accepted::unused_by_check(machine, &sifted, is_complete));
    Report { findings: sorted(sifted.kept), accepted: sorted(sifted.accepted), undecided }
}

fn problems(
    machine: &Arc<Machine>,
    analyst: &Analyst,
    progress: impl FnOnce(Vec<Finding>),
) -> (Vec<Finding>, Vec<Undecided>) {
    if machine
        .findings
        .iter()
        .any(|finding| finding.stops_running() && finding.problem.kind == Kind::Limit)
    {
        return (machine.findings.to_vec(), Vec::new());
    }
    let mut screening = analyst.screen(machine, |_| true);
    let machine = analyst.itemize(machine, &mut screening);
    let suspects = &screening.suspects;
    let mut findings = machine.findings.to_vec();
    let early = findings
        .iter()
        .cloned()
        .chain(suspects.iter().map(|suspect| suspect.finding(&machine, None)));
    let early: Vec<_> = early.collect();
    if !machine.can_run() {
        return (early, Vec::new());
    }
    findings.extend(panel::findings(&machine));
    progress(sorted(Acceptances::of(&machine.spec).sift(early).kept));

    let inputs = doubtful_inputs(&machine, machine.with_role(Role::Monitored));
    let (machine, mut expectations) = machine.extended(|model| expectations(model, &inputs));
    let recall = analyst.recall(&machine);
    if let Some(recall) = &recall {
        expectations.retain(|expectation| !recall.is_reachable(expectation.goal));
    }
    let stoppages = Stoppage::of_any_run(&machine);
    let goals = suspects.iter().map(|it| it.goal).chain(expectations.iter().map(|it| it.goal));
    let goals = goals.map(Goal::Reach).chain(stoppages.iter().map(|it| it.goal()));
    let question = Question { shapes: screening.shapes, ..Question::new(&machine, goals) };
    let outcomes = analyst.solve(&question, |goal| goal < suspects.len(), |_, _| {});
    let (of_faults, rest) = outcomes.split_at(suspects.len());
    let (of_expectations, of_stoppages) = rest.split_at(expectations.len());

    let mut undecided = Vec::new();
    let faults = suspects.iter().zip(of_faults);
    let reached = faults.clone().filter(|(_, outcome)| outcome.run().is_some());
    let reached: FxHashSet<_> = reached.map(|(it, _)| (it.variable, it.kind)).collect();
    for (suspect, outcome) in faults {
        // Beside a reachable fault, the same table's others would only distract.
        if outcome.run().is_some() || !reached.contains(&(suspect.variable, suspect.kind)) {
            findings.push(suspect.finding(&machine, Some(outcome)));
            undecided.extend(Undecided::of(outcome, || suspect.question(&machine)));
        }
    }
    for (expectation, outcome) in expectations.iter().zip(of_expectations) {
        match (outcome.is_reachable(), &recall) {
            (Some(true), Some(recall)) => recall.keep_reachable(expectation.goal),
            (Some(false), _) => findings.push(expectation.finding(&machine)),
            _ => undecided.extend(Undecided::of(outcome, || expectation.question(&machine))),
        }
    }
    for (stoppage, outcome) in stoppages.into_iter().zip(of_stoppages) {
        findings.extend(outcome.run().and_then(|run| stoppage.finding(run)));
        undecided.extend(Undecided::of(outcome, || stoppage.question()));
    }
    undecided.dedup();
    (findings, undecided)
}

pub(super) fn sorted(findings: Vec<Finding>) -> Vec<Finding> {
    let mut findings = merge_members(findings);
    findings.sort_by_key(|finding| (finding.severity, finding.place));
    findings
}

/// Those of `inputs` that cannot plainly move in the initial state.
pub(super) fn doubtful_inputs(
    machine: &Arc<Machine>,
    inputs: impl Iterator<Item = VariableId>,
) -> Vec<VariableId> {
    if machine.constraints().next().is_none() {
        return Vec::new();
    }
    let mut interpreter = Interpreter::new(machine);
    let is_doubtful = |id: &VariableId| {
        let mut steps =
            [1, -1].map(|step| Input::Set(*id, machine.initial()[id.index()] + step)).into_iter();
        machine[*id].bounds().count() > 1
            && steps.all(|input| interpreter.attempt(input, &[]).is_err())
    };
    inputs.filter(is_doubtful).collect()
}

fn expectations(model: &mut Model, inputs: &[VariableId]) -> Vec<Expectation> {
    let mut all: Vec<_> = inputs.iter().map(|id| Expectation::input_moves(model, *id)).collect();
    for variable in model.with_role(Role::ModeClass).collect::<Vec<_>>() {
        let current = model.old(variable);
        for mode in model[variable].bounds().values() {
            let goal = Predicate::state(model.terms.is(current, mode));
            all.push(Expectation {
                goal,
                variable,
                kind: Kind::UnreachableMode,
                index: mode as usize,
            });
        }
    }
    for variable in model.declared().collect::<Vec<_>>() {
        let Some(table) = model[variable].table.clone() else { continue };
        // A cell in a row with `each` stands for several rules, and is alive if any is.
        let mut cells = IndexMap::<_, Vec<usize>>::new();
        for rule in 0..table.rules.len() {
            cells.entry(table.cell(rule)).or_default().push(rule);
        }
        for rules in cells.into_values() {
            let goal =
                table.predicate(model.terms.or(rules.iter().map(|rule| table.rules[*rule].holds)));
            all.push(Expectation { goal, variable, kind: Kind::DeadCell, index: rules[0] });
        }
    }
    all
}

impl Expectation {
    pub fn input_moves(model: &mut Model, variable: VariableId) -> Expectation {
        Expectation {
            goal: Predicate::step(model.changes(variable)),
            variable,
            kind: Kind::FrozenInput,
            index: 0,
        }
    }

    pub fn question(&self, model: &Model) -> String {
        let variable = &model[self.variable];
        let name = &variable.name;
        match (self.kind, &variable.table) {
            (Kind::DeadCell, Some(table)) => {
                format!("whether {} of `{name}` can hold", table.cell(self.index).part())
            }
            (Kind::UnreachableMode, _) => {
                format!("whether `{name}` can enter `{}`", variable.spell(self.index as i64))
            }
            _ => format!("whether `{name}` can change"),
        }
    }

    pub fn finding(&self, model: &Model) -> Finding {
        let variable = &model[self.variable];
        let (name, entry) = (&variable.name, variable.entry.expect("a declared variable"));
        let reads = |term, wanted: &dyn Fn(Op) -> bool| {
            model.terms.cone([term]).iter().any(|it| wanted(model.terms.op(*it)))
        };
        let (problem, place) = match (self.kind, &variable.table) {
            (Kind::DeadCell, Some(table)) => {
                let problem = Problem::new(self.kind, "this cell can never hold");
                let is_new_clock = |op| matches!(op, Op::New(id) if model[id].clock.is_some());
                let hint = match reads(self.goal.term, &is_new_clock) {
                    true => {
                        "a clock is already 0 after the step that ends its condition; write a timeout, `@T(K >= k) WHEN d`"
                    }
                    false if table.is_ordered => {
                        "no scenario reaches it, or an earlier cell always wins; move it, correct it, or empty it"
                    }
                    false => "no scenario reaches it; correct it, or empty it",
                };
                (problem.hint(hint), table.cell(self.index))
            }
            (Kind::UnreachableMode, _) => {
                let (mode, place) = (variable.spell(self.index as i64), entry.field(Field::Modes));
                let text = model.spec.text(place);
                let span = crate::syntax::names(&text)
                    .find(|(found, _)| *found == mode)
                    .map_or(Span::default(), |it| it.1);
                (
                    Problem::new(self.kind, format!("`{name}` can never enter the mode `{mode}`"))
                        .at(span),
                    place,
                )
            }
            _ => {
                let problem =
                    Problem::new(self.kind, format!("the assumptions never let `{name}` change"));
                let mentions = |term| model.terms.variables([term]).contains(&self.variable);
                let mut own =
                    model.constraints().map(|it| it.predicate.term).filter(|term| mentions(*term));
                let hint = match own.any(|term| reads(term, &|op| op == Op::Elapsed)) {
                    true => format!(
                        "no time passes in the step in which an input changes; limit its rate with `SINCE(@C({name}))`"
                    ),
                    false => {
                        "assertions that rest on it may hold only because it stands still".into()
                    }
                };
                (problem.hint(hint), entry.name())
            }
        };
        problem.found(name, place)
    }
}
