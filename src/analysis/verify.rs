//! Decides the assertions, with all that a reader needs in order to trust each verdict.

use std::sync::Arc;

use super::Analyst;
use super::check::{Expectation, doubtful_inputs};
use crate::engines::future::{self, Answer, Property};
use crate::engines::{Engine, Outcome, Question};
use crate::model::{Finding, Model, Predicate, Role, Statement, Term, VariableId};
use crate::sim::{Machine, Move, scenario};
use crate::spec::{EntryId, StatementKind, counted};
use crate::system::{Slice, Slicing};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Proved,
    Violated,
    Unknown,
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Status::Proved => "proved",
            Status::Violated => "violated",
            Status::Unknown => "unknown",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Verdict {
    pub entry: EntryId,
    pub name: String,
    pub kind: StatementKind,
    pub status: Status,
    /// `None` while undecided.
    pub vacuous: Option<bool>,
    pub engine: Option<Engine>,
    /// Why it is unknown.
    pub reason: Option<String>,
    /// A step that breaks its induction, from a state that may be unreachable.
    pub example: Option<String>,
    /// A counterexample, or the run that proves a `Reachable` assertion.
    pub scenario: Option<String>,
    pub steps: usize,
    pub is_shortest: bool,
    /// The reachable faults in the tables that it rests on, and its inputs that can never change.
    pub caveats: Vec<Finding>,
    /// With a cross-check, what each engine said.
    pub opinions: Vec<(Engine, Status)>,
}

#[derive(Clone, Debug, Default)]
pub struct Verification {
    pub verdicts: Vec<Verdict>,
    /// Those that are reachable or undecided.
    pub faults: Vec<Finding>,
    /// The names of the assumptions in force.
    pub assumptions: Vec<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Request {
    /// All the enabled assertions, if empty.
    pub only: Vec<EntryId>,
    pub shortest: bool,
    pub cross_check: bool,
}

impl Verification {
    pub fn summary(&self) -> String {
        let count = |headline| {
            self.verdicts.iter().filter(|verdict| verdict.headline() == headline).count()
        };
        let counts = ["proved", "vacuous", "violated", "unknown"]
            .map(|headline| (count(headline), headline));
        let verdicts = counts
            .iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, headline)| format!("{count} {headline}"));
        let reachable = self.faults.iter().filter(|fault| fault.reachable.is_some()).count();
        let undecided = (reachable < self.faults.len())
            .then(|| counted(self.faults.len() - reachable, "undecided fault"));
        verdicts
            .chain([counted(reachable, "reachable fault")])
            .chain(undecided)
            .collect::<Vec<_>>()
            .join(", ")
    }
}

impl Verdict {
    /// One word. A vacuous proof is never shown as a plain pass.
    pub fn headline(&self) -> &'static str {
        if self.status == Status::Proved && self.vacuous == Some(true) {
            "vacuous"
        } else {
            self.status.name()
        }
    }

    /// How it was found, or why it was not.
    pub fn detail(&self) -> String {
        let engine = self.engine.map(|engine| format!("by {}", engine.name()));
        let length = match (self.scenario.is_some(), self.steps) {
            (false, _) => None,
            (true, 0) => Some("in the initial state".into()),
            (true, steps) => Some(format!("in {}", counted(steps, "step"))),
        };
        [length, engine, self.reason.clone()].into_iter().flatten().collect::<Vec<_>>().join(", ")
    }

    /// What its scenario shows, where no single step violates it.
    pub fn caption(&self) -> Option<String> {
        let claim = match self.kind {
            StatementKind::Reachable => "is met by the last step",
            StatementKind::Recoverable => "is violated: from the last state, no run leads back",
            StatementKind::Response => {
                "is violated: the steps from the start of the loop repeat for ever, and the answer never comes"
            }
            _ => return None,
        };
        Some(format!("`{}` {claim}.", self.name))
    }

    /// What a reader should know before trusting it.
    pub fn remarks(&self) -> Vec<String> {
        let vacuity = match (self.status, self.vacuous, self.kind) {
            (Status::Proved, Some(true), StatementKind::Response) => {
                Some("proved, but vacuous: no endless, fair run meets what comes before `LEADS TO`")
            }
            (Status::Proved, Some(true), _) => {
                Some("proved, but vacuous: the case that it speaks of never arises")
            }
            (Status::Proved, None, _) => {
                Some("whether the case that it speaks of ever arises is undecided")
            }
            _ => None,
        };
        let example = self
            .example
            .as_ref()
            .map(|it| format!("induction fails on this step, which may be unreachable: {it}"));
        let caveats = self.caveats.iter().map(|finding| match finding.problem.kind.is_fault() {
            true => format!(
                "it rests on `{}`, which has a reachable {} fault",
                finding.subject,
                finding.problem.kind.name()
            ),
            false => format!("{}: {}", finding.problem.kind.name(), finding.problem),
        });
        vacuity.map(String::from).into_iter().chain(example).chain(caveats).collect()
    }

    /// Whether two engines contradict each other, which means that one of them has a bug.
    pub fn is_disputed(&self) -> bool {
        let said = |status| {
            self.status == status || self.opinions.iter().any(|opinion| opinion.1 == status)
        };
        said(Status::Proved) && said(Status::Violated)
    }

    fn open(assertion: &Statement) -> Verdict {
        Verdict {
            entry: assertion.entry,
            name: assertion.name.clone(),
            kind: assertion.kind,
            status: Status::Unknown,
            vacuous: None,
            engine: None,
            reason: None,
            example: None,
            scenario: None,
            steps: 0,
            is_shortest: false,
            caveats: Vec::new(),
            opinions: Vec::new(),
        }
    }

    fn status_of(&self, outcome: &Outcome) -> Status {
        match outcome.is_reachable() {
            None => Status::Unknown,
            Some(reached) if reached == (self.kind == StatementKind::Reachable) => Status::Proved,
            Some(_) => Status::Violated,
        }
    }

    fn take(&mut self, model: &Model, outcome: &Outcome) {
        self.status = self.status_of(outcome);
        (self.reason, self.example) = (None, None);
        match outcome {
            Outcome::Reached { moves, engine } => self.show(model, *engine, moves, None),
            Outcome::Unreachable { engine } => self.engine = Some(*engine),
            Outcome::Unknown { reason, example } => {
                (self.reason, self.example) = (Some(reason.clone()), example.clone())
            }
        }
    }

    fn show(&mut self, model: &Model, engine: Engine, moves: &[Move], loop_start: Option<usize>) {
        self.scenario = Some(scenario::write_loop(model, moves, loop_start));
        (self.engine, self.steps, self.vacuous) = (Some(engine), moves.len(), Some(false));
    }
}

/// What a goal is asked for.
#[derive(Clone, Copy)]
enum Purpose {
    /// These two give a position among the verdicts.
    Verdict(usize),
    Premise(usize),
    Fault,
    InputMoves,
}

/// `progress` is told of each verdict as it is found, and again when more is known of it.
pub fn verify(
    machine: &Arc<Machine>,
    request: &Request,
    analyst: &Analyst,
    mut progress: impl FnMut(&Verdict),
) -> Verification {
    let is_wanted =
        |assertion: &&Statement| request.only.is_empty() || request.only.contains(&assertion.entry);
    let assertions: Vec<_> = machine.assertions.iter().filter(is_wanted).collect();
    let mut verdicts: Vec<_> =
        assertions.iter().map(|assertion| Verdict::open(assertion)).collect();
    let basis = |assertions: &[&Statement]| {
        let sides = assertions.iter().flat_map(|it| [Some(it.predicate), it.premise]).flatten();
        Slice::new(machine, sides.map(|side| side.term), Slicing::Loose)
    };
    let whole_basis = basis(&assertions);

    let screening =
        analyst.screen(machine, |id| request.only.is_empty() || whole_basis.contains(id));
    let inputs =
        whole_basis.variables.iter().copied().filter(|id| machine[*id].role == Role::Monitored);
    let inputs = doubtful_inputs(machine, inputs);

    let mut asked: Vec<_> =
        screening.suspects.iter().map(|suspect| (Purpose::Fault, suspect.goal)).collect();
    let (extended, moving) = machine.extended(|model| {
        let moving: Vec<_> = inputs.iter().map(|id| Expectation::input_moves(model, *id)).collect();
        asked.extend(moving.iter().map(|expectation| (Purpose::InputMoves, expectation.goal)));
        for (index, assertion) in assertions.iter().enumerate() {
            let (goal, premise) = goals_of(model, assertion);
            asked.extend(goal.map(|goal| (Purpose::Verdict(index), goal)));
            asked.extend(premise.map(|premise| (Purpose::Premise(index), premise)));
            verdicts[index].vacuous = premise.is_none().then_some(false);
        }
        moving
    });
    let question = Question {
        shapes: screening.shapes,
        ..Question::new(&extended, asked.iter().map(|it| it.1).collect())
    };
    let first_share =
        analyst.share(if request.cross_check { 1 + Engine::METHODS.len() } else { 1 });
    let is_shown = |goal: usize| matches!(asked[goal].0, Purpose::Verdict(_) | Purpose::Fault);
    let mut is_decided = vec![false; verdicts.len()];
    let outcomes = first_share.solve(&question, is_shown, |goal, outcome| {
        let index = match asked[goal].0 {
            Purpose::Verdict(index) => {
                verdicts[index].take(machine, outcome);
                is_decided[index] = true;
                index
            }
            Purpose::Premise(index) if verdicts[index].status != Status::Violated => {
                verdicts[index].vacuous = outcome.is_reachable().map(|reached| !reached);
                index
            }
            _ => return,
        };
        if is_decided[index] {
            progress(&verdicts[index]);
        }
    });
    for (verdict, assertion) in verdicts.iter_mut().zip(&assertions) {
        if decide_future(machine, assertion, verdict, analyst) {
            progress(verdict);
        }
    }

    let own_goals = asked.iter().filter_map(|(purpose, goal)| {
        if let Purpose::Verdict(index) = purpose { Some((*index, *goal)) } else { None }
    });
    let own_goals: Vec<_> = own_goals.collect();

    if request.cross_check {
        cross_check(&question, &own_goals, &mut verdicts, analyst);
    }
    if request.shortest {
        shorten(&question, &own_goals, &mut verdicts, analyst);
    }

    let faults = screening
        .suspects
        .iter()
        .zip(&outcomes)
        .filter(|(_, outcome)| outcome.is_reachable() != Some(false));
    let faults: Vec<_> = faults
        .map(|(suspect, outcome)| (suspect.variable, suspect.finding(&extended, Some(outcome))))
        .collect();
    let frozen = moving
        .iter()
        .zip(&outcomes[screening.suspects.len()..])
        .filter(|it| it.1.is_reachable() == Some(false));
    let frozen =
        frozen.map(|(expectation, _)| (expectation.variable, expectation.finding(machine)));
    let reachable = faults.iter().filter(|(_, fault)| fault.reachable == Some(true)).cloned();
    let caveats: Vec<(VariableId, Finding)> = reachable.chain(frozen).collect();
    for (verdict, assertion) in verdicts.iter_mut().zip(&assertions).filter(|_| !caveats.is_empty())
    {
        let basis = basis(&[assertion]);
        verdict.caveats = caveats
            .iter()
            .filter(|(id, _)| basis.contains(*id))
            .map(|(_, it)| it.clone())
            .collect();
    }
    Verification {
        verdicts,
        faults: faults.into_iter().map(|(_, finding)| finding).collect(),
        assumptions: machine.assumptions.iter().map(|assumption| assumption.name.clone()).collect(),
    }
}

/// The goal that decides an assertion, if one does, and the goal without which it is vacuous.
pub(super) fn goals_of(
    model: &mut Model,
    assertion: &Statement,
) -> (Option<Predicate>, Option<Predicate>) {
    let predicate = assertion.predicate;
    match assertion.kind {
        StatementKind::Invariant => {
            let any_step = predicate.two_state.then_some(Predicate::step(Term::TRUE));
            (Some(predicate.with(model.terms.not(predicate.term))), assertion.premise.or(any_step))
        }
        StatementKind::Reachable => (Some(predicate), None),
        _ => (None, None),
    }
}

/// Says whether the assertion is of a kind that no goal decides.
fn decide_future(
    machine: &Machine,
    assertion: &Statement,
    verdict: &mut Verdict,
    analyst: &Analyst,
) -> bool {
    let Some(property) = property_of(assertion) else { return false };
    match future::decide(machine, property, &analyst.options, &analyst.control) {
        Answer::Holds { vacuous } => {
            (verdict.status, verdict.vacuous, verdict.engine) =
                (Status::Proved, Some(vacuous), Some(Engine::Bdd));
        }
        Answer::Fails { moves, loop_start } => {
            verdict.status = Status::Violated;
            verdict.show(machine, Engine::Bdd, &moves, loop_start);
        }
        Answer::Unknown(reason) => (verdict.reason, verdict.vacuous) = (Some(reason), None),
    }
    true
}

pub(super) fn property_of(assertion: &Statement) -> Option<Property> {
    match (assertion.kind, assertion.premise) {
        (StatementKind::Recoverable, _) => Some(Property::Recoverable(assertion.predicate)),
        (StatementKind::Response, Some(trigger)) => {
            Some(Property::Response { trigger, answer: assertion.predicate })
        }
        _ => None,
    }
}

fn cross_check(
    question: &Question,
    goals: &[(usize, Predicate)],
    verdicts: &mut [Verdict],
    analyst: &Analyst,
) {
    let question =
        Question { goals: goals.iter().map(|(_, goal)| *goal).collect(), ..question.clone() };
    for (done, engine) in Engine::METHODS.into_iter().enumerate() {
        let alone = analyst
            .with_options(|options| options.engine = engine)
            .share(Engine::METHODS.len() - done);
        for ((index, _), outcome) in goals.iter().zip(alone.solve(&question, |_| true, |_, _| {})) {
            let verdict = &mut verdicts[*index];
            verdict.opinions.push((engine, verdict.status_of(&outcome)));
            // A trace has been replayed, so it outweighs any proof.
            let is_better = match outcome.is_reachable() {
                Some(true) => verdict.scenario.is_none(),
                decided => decided.is_some() && verdict.status == Status::Unknown,
            };
            if is_better {
                verdict.opinions.extend(verdict.engine.map(|_| (Engine::Auto, verdict.status)));
                verdict.take(&question.machine, &outcome);
            }
        }
    }
}

fn shorten(
    question: &Question,
    goals: &[(usize, Predicate)],
    verdicts: &mut [Verdict],
    analyst: &Analyst,
) {
    let goals: Vec<_> =
        goals.iter().filter(|(index, _)| verdicts[*index].scenario.is_some()).collect();
    let question =
        Question { goals: goals.iter().map(|(_, goal)| *goal).collect(), ..question.clone() };
    let breadth_first =
        analyst.with_options(|options| (options.engine, options.shortest) = (Engine::Auto, true));
    for ((index, _), outcome) in
        goals.iter().zip(breadth_first.solve(&question, |_| false, |_, _| {}))
    {
        let verdict = &mut verdicts[*index];
        if let (Some(moves), Some(engine)) = (outcome.moves(), verdict.engine) {
            verdict.show(&question.machine, engine, moves, None);
            verdict.is_shortest = true;
        }
    }
}
