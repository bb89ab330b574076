//! Decides the assertions, with all that a reader needs in order to trust each verdict.

mod inquiry;
mod verdict;

use std::sync::Arc;

pub use inquiry::goals_of;
pub use verdict::{Status, Verdict, Verification};

use super::Analyst;
use super::accepted::{self, Acceptances, VACUOUS};
use crate::engines::{Engine, Goal, Outcome, Question, TimeSpent};
use crate::model::{Finding, Statement, VariableId, merge_members};
use crate::sim::Machine;
use crate::spec::{EntryId, Section};
use crate::system::{Slicing, System};
use inquiry::{Inquiry, Purpose, rests_on};

/// What to verify, and how thoroughly.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// All the enabled assertions, if empty.
    pub only: Vec<EntryId>,
    /// Of those, only the members with these names; all, if empty.
    pub members: Vec<String>,
    pub shortest: bool,
    pub cross_check: bool,
}

impl Request {
    pub fn wants(&self, assertion: &Statement) -> bool {
        (self.only.is_empty() || self.only.contains(&assertion.entry))
            && (self.members.is_empty() || self.members.contains(&assertion.name))
    }
}

/// `progress` is told of each verdict as it is found, and again when more is known of it.
pub fn verify(
    machine: &Arc<Machine>,
    request: &Request,
    analyst: &Analyst,
    mut progress: impl FnMut(&Verdict),
) -> Verification {
    let assertions: Vec<_> = machine.assertions.iter().filter(|it| request.wants(it)).collect();
    let whole = System::new(machine);
    let basis = basis(&whole, &assertions);
    let screening = analyst.screen(machine, |id| request.only.is_empty() || basis.contains(id));
    let inquiry = Inquiry::new(machine, &assertions, &screening.suspects, &basis);
    let mut verifier = Verifier {
        question: Question {
            shapes: screening.shapes.clone(),
            ..Question::new(&inquiry.machine, [Goal::Deadlock; 0])
        },
        inquiry,
        time: Vec::new(),
    };

    let share = analyst.share(if request.cross_check { 1 + Engine::METHODS.len() } else { 1 });
    verifier.decide_all(&share, &mut progress);
    let mut verdicts: Vec<_> =
        (0..assertions.len()).map(|it| verifier.inquiry.verdict(it)).collect();
    if request.cross_check {
        verifier.cross_check(&mut verdicts, analyst);
    }
    if request.shortest {
        verifier.shorten(&mut verdicts, analyst);
    }
    verifier.report(verdicts, &whole, request)
}

/// The part of a system that some assertions rest on.
fn basis(whole: &System, assertions: &[&Statement]) -> System {
    let predicates = assertions.iter().flat_map(|assertion| assertion.predicates());
    whole.sliced(predicates.map(|predicate| predicate.term), Slicing::Loose)
}

struct Verifier<'a> {
    inquiry: Inquiry<'a>,
    /// Has no goals of its own.
    question: Question,
    /// The time of each search, with the number of its goal.
    time: Vec<(usize, TimeSpent)>,
}

impl Verifier<'_> {
    fn decide_all(&mut self, analyst: &Analyst, progress: &mut impl FnMut(&Verdict)) {
        let mut goals: Vec<_> = (0..self.inquiry.goals.len()).collect();
        // The engine that was asked for decides the assertions. Whether runs can go on is no
        // assertion, and few engines could tell.
        let automatic = analyst.with_options(|options| options.engine = Engine::Auto);
        if analyst.options.engine != Engine::Auto {
            let is_stoppage =
                |goal: &mut usize| matches!(self.inquiry.purposes[*goal], Purpose::Stoppage(_));
            let stoppages: Vec<_> = goals.extract_if(.., is_stoppage).collect();
            self.decide(&stoppages, &automatic.share(2), progress);
        }
        self.decide(&goals, analyst, progress);
        let triggers = self.inquiry.ask_for_fair_triggers();
        self.decide(&triggers, analyst, progress);
    }

    /// Ends as soon as no open goal could change what is reported.
    fn decide(&mut self, goals: &[usize], analyst: &Analyst, progress: &mut impl FnMut(&Verdict)) {
        let inquiry = &mut self.inquiry;
        let question = self.question.with_goals(goals.iter().map(|goal| inquiry.goals[*goal]));
        let is_shown = |goal: &usize| {
            matches!(inquiry.purposes[*goal], Purpose::Verdict(_) | Purpose::Fault(_))
        };
        let is_shown: Vec<_> = goals.iter().map(is_shown).collect();
        let analyst = analyst.child();
        let mut wanted = goals.to_vec();
        let report = |index: usize, outcome: &Outcome| {
            inquiry.outcomes[goals[index]] = Some(outcome.clone());
            if let Some(claim) = inquiry.claim_of(goals[index]) {
                let verdict = inquiry.verdict(claim);
                if verdict.status != Status::Unknown || verdict.reason.is_some() {
                    progress(&verdict);
                }
            }
            while wanted.pop_if(|goal| !inquiry.is_wanted(*goal)).is_some() {}
            if wanted.is_empty() {
                analyst.control.stop();
            }
        };
        let (_, time) = analyst.solve_timed(&question, |index| is_shown[index], report);
        self.time.extend(goals.iter().copied().zip(time));
    }

    /// The outcomes of the goals that decide each of some claims, by another search.
    fn decide_again(&mut self, claims: &[usize], analyst: &Analyst) -> Vec<Vec<Outcome>> {
        let deciding = |claim: &usize| &self.inquiry.claims[*claim].deciding;
        let goals: Vec<_> = claims.iter().flat_map(deciding).copied().collect();
        let question = self.question.with_goals(goals.iter().map(|goal| self.inquiry.goals[*goal]));
        let (outcomes, time) = analyst.solve_timed(&question, |_| true, |_, _| {});
        self.time.extend(goals.into_iter().zip(time));
        let mut outcomes = outcomes.into_iter();
        claims.iter().map(|claim| outcomes.by_ref().take(deciding(claim).len()).collect()).collect()
    }

    fn cross_check(&mut self, verdicts: &mut [Verdict], analyst: &Analyst) {
        let claims: Vec<_> = (0..verdicts.len()).collect();
        for (done, engine) in Engine::METHODS.into_iter().enumerate() {
            let alone = analyst.with_options(|options| options.engine = engine);
            let outcomes = self.decide_again(&claims, &alone.share(Engine::METHODS.len() - done));
            for ((claim, verdict), outcomes) in verdicts.iter_mut().enumerate().zip(outcomes) {
                let own =
                    Verdict::of(self.inquiry.claims[claim].assertion, outcomes.iter().map(Some));
                verdict.opinions.push((engine, own.status));
                // A run has been replayed, so it outweighs any proof.
                let is_better = own.run.is_some() && verdict.run.is_none()
                    || own.status != Status::Unknown && verdict.status == Status::Unknown;
                if is_better {
                    let mut opinions = std::mem::take(&mut verdict.opinions);
                    if verdict.status != Status::Unknown {
                        opinions.push((Engine::Auto, verdict.status));
                    }
                    *verdict =
                        Verdict { opinions, vacuous: own.vacuous.or(verdict.vacuous), ..own };
                }
            }
        }
    }

    fn shorten(&mut self, verdicts: &mut [Verdict], analyst: &Analyst) {
        let inquiry = &self.inquiry;
        let is_finite = |claim: &usize| {
            let mut goals = inquiry.claims[*claim].deciding.iter().map(|goal| inquiry.goals[*goal]);
            verdicts[*claim].run.is_some() && goals.all(|goal| goal.predicate().is_some())
        };
        let claims: Vec<_> = (0..verdicts.len()).filter(is_finite).collect();
        let breadth_first = analyst.with_options(|options| {
            options.engine = Engine::Auto;
            options.shortest = true;
        });
        for (&claim, outcomes) in claims.iter().zip(self.decide_again(&claims, &breadth_first)) {
            let runs = outcomes.iter().filter_map(Outcome::run).chain(&verdicts[claim].run);
            verdicts[claim].run = runs.min_by_key(|run| run.moves.len()).cloned();
            verdicts[claim].is_shortest = outcomes.iter().all(|it| it.is_reachable().is_some());
        }
    }

    fn report(self, mut verdicts: Vec<Verdict>, whole: &System, request: &Request) -> Verification {
        let (inquiry, machine) = (&self.inquiry, &self.inquiry.machine);
        let mut faults = Vec::new();
        let mut caveats = Vec::<(VariableId, Finding)>::new();
        for (purpose, outcome) in inquiry.purposes.iter().zip(&inquiry.outcomes) {
            let is_reached = outcome.as_ref().and_then(Outcome::is_reachable);
            match purpose {
                Purpose::Fault(suspect) if is_reached != Some(false) => {
                    let finding = suspect.finding(machine, outcome.as_ref());
                    if is_reached.is_some() {
                        caveats.push((suspect.variable, finding.clone()));
                    }
                    faults.push(finding);
                }
                Purpose::InputMoves(expectation) if is_reached == Some(false) => {
                    caveats.push((expectation.variable, expectation.finding(machine)));
                }
                _ => {}
            }
        }
        let stoppages = inquiry.stoppages();
        let acceptances = Acceptances::of(&machine.spec);
        for (verdict, claim) in verdicts.iter_mut().zip(&inquiry.claims) {
            if verdict.status == Status::Proved && verdict.vacuous == Some(true) {
                verdict.accepted = acceptances.reason(VACUOUS, &verdict.name);
            }
            if !caveats.is_empty() {
                let basis = basis(whole, &[claim.assertion]);
                let own = caveats.iter().filter(|(id, _)| basis.contains(*id));
                verdict.caveats.extend(own.map(|(_, finding)| finding.clone()));
            }
            if verdict.status == Status::Proved {
                let own = stoppages.iter().filter(|(it, _)| rests_on(claim.assertion, *it));
                verdict.caveats.extend(own.map(|(_, finding)| finding.clone()));
            }
        }
        let mut disabled = Vec::new();
        for (_, entry) in machine.spec.entries(Section::Assertions) {
            if request.only.is_empty() && entry.statement().is_some_and(|it| !it.enabled) {
                disabled.push(entry.name.trim().into());
            }
        }
        let substance: Vec<_> =
            verdicts.iter().map(|it| (&*it.name, it.vacuous == Some(false))).collect();
        let mut warnings = Vec::new();
        if request.members.is_empty() {
            warnings = accepted::unused_by_verify(&machine.spec, &substance);
        }
        Verification {
            verdicts,
            warnings,
            faults: merge_members(faults),
            findings: acceptances.sift(stoppages.into_iter().map(|(_, finding)| finding)).kept,
            undecided: inquiry.undecided(),
            assumptions: machine.assumptions.iter().map(|it| it.name.clone()).collect(),
            disabled,
            time: self.time_by_question(),
            terms: Arc::new(machine.terms.clone()),
        }
    }

    fn time_by_question(&self) -> Vec<(String, TimeSpent)> {
        let mut questions = indexmap::IndexMap::<String, TimeSpent>::new();
        for (goal, spent) in self.time.iter().filter(|(_, spent)| !spent.is_empty()) {
            let total = questions.entry(self.inquiry.question(*goal)).or_default();
            for (engine, time) in spent {
                *total.entry(*engine).or_default() += *time;
            }
        }
        questions.into_iter().collect()
    }
}
