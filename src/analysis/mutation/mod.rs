//! Mutation analysis: plants small faults, to see whether the assertions or tests would notice.

mod operators;

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use indexmap::IndexMap;

pub use operators::Mutation;

use super::compare::{self, Behaviour};
use super::verify::{self, goals_of};
use super::{Analyst, Memory};
use crate::engines::future::{self, Answer};
use crate::engines::{Outcome, Question, Replayer, parallel_map};
use crate::model::{Finding, Kind};
use crate::sim::{Machine, scenario};
use crate::spec::{Spec, StatementKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Invalid,
    Inconsistent,
    Killed,
    Equivalent,
    Survived,
    Unknown,
}

impl Status {
    pub const ALL: [Status; 6] = [
        Self::Invalid,
        Self::Inconsistent,
        Self::Killed,
        Self::Equivalent,
        Self::Survived,
        Self::Unknown,
    ];

    pub fn name(self) -> &'static str {
        ["invalid", "inconsistent", "killed", "equivalent", "survived", "unknown"][self as usize]
    }
}

#[derive(Clone, Debug, Default)]
pub struct Request {
    /// Plant two mutations in each mutant.
    pub pairs: bool,
    pub sample: Option<usize>,
    /// Judge only part `k` of `n`, with `k` from 1.
    pub shard: Option<(usize, usize)>,
    /// Names and texts of scenarios, which then take the place of the assertions.
    pub scenarios: Option<Vec<(String, String)>>,
}

#[derive(Clone, Debug)]
pub struct Mutant {
    /// From 1, and the same in every shard.
    pub number: usize,
    pub mutations: Vec<Mutation>,
    pub status: Status,
    /// The assertions or scenarios that were seen to catch it.
    pub killers: Vec<String>,
    /// Shows its fault, its violation or how it behaves differently.
    pub scenario: Option<String>,
    /// Why it is invalid, inconsistent or unknown.
    pub reason: Option<String>,
}

#[derive(Clone)]
pub struct Report {
    pub machine: Arc<Machine>,
    pub mutants: Vec<Mutant>,
    /// The assertions that the original does not violate, or the scenarios.
    pub judges: Vec<String>,
}

impl Mutant {
    pub fn spec(&self, original: &Spec) -> Spec {
        let mut spec = original.clone();
        for mutation in self.mutations.iter().rev() {
            let mut text = spec.text(mutation.place);
            text.replace_range(mutation.span.range(), &mutation.replacement);
            spec.set_text(mutation.place, &text);
        }
        spec
    }

    pub fn operator(&self) -> String {
        self.mutations.iter().map(|mutation| mutation.operator).collect::<Vec<_>>().join("+")
    }

    pub fn describe(&self, original: &Machine) -> String {
        let one = |it: &Mutation| {
            let (name, before) = (&original[it.subject].name, original.spec.text(it.place));
            format!(
                "`{name}`, {}: `{}` becomes `{}`",
                it.place.part(),
                it.span.of(&before),
                it.replacement
            )
        };
        self.mutations.iter().map(one).collect::<Vec<_>>().join("; ")
    }
}

impl Report {
    /// For each table, how many of its mutants were killed, and how many could have been.
    pub fn scores(&self) -> IndexMap<&str, (usize, usize)> {
        let mut scores = IndexMap::<&str, (usize, usize)>::new();
        for mutant in &self.mutants {
            let score = scores.entry(&self.machine[mutant.mutations[0].subject].name).or_default();
            score.0 += usize::from(mutant.status == Status::Killed);
            score.1 += usize::from(matches!(
                mutant.status,
                Status::Killed | Status::Survived | Status::Unknown
            ));
        }
        scores
    }

    pub fn kills(&self) -> impl Iterator<Item = (&str, usize)> {
        self.judges.iter().map(|judge| {
            (&**judge, self.mutants.iter().filter(|it| it.killers.contains(judge)).count())
        })
    }

    pub fn summary(&self) -> String {
        let counts = Status::ALL.map(|status| {
            format!(
                "{} {}",
                self.mutants.iter().filter(|it| it.status == status).count(),
                status.name()
            )
        });
        format!("{}: {}", crate::spec::counted(self.mutants.len(), "mutant"), counts.join(", "))
    }
}

/// An error says which scenario the original itself fails.
pub fn analyse(
    machine: &Arc<Machine>,
    request: &Request,
    analyst: &Analyst,
    progress: impl FnMut(usize, usize) + Send,
) -> Result<Report, String> {
    let mut mutants = choose(machine, request, analyst.options.seed);
    // Each mutant gets one core. What is learnt of one often settles the next.
    let mut each = Analyst { memory: Some(Arc::new(Memory::default())), ..analyst.clone() };
    let original = verify::verify(machine, &verify::Request::default(), &each.share(2), |_| {});
    each.options.threads = 1;
    let kept = original
        .verdicts
        .iter()
        .filter(|verdict| verdict.status != verify::Status::Violated)
        .map(|it| it.name.clone());
    let scenarios = request.scenarios.as_deref();
    if let Some((name, problem)) = scenarios
        .into_iter()
        .flatten()
        .find_map(|(name, text)| Some((name, failure(machine, text)?)))
    {
        return Err(format!("the specification itself fails {name}: {problem}"));
    }
    let undecided = original
        .verdicts
        .iter()
        .filter(|it| it.status == verify::Status::Unknown && scenarios.is_none());
    let undecided = undecided.map(|verdict| verdict.name.clone());
    let fault_name = |fault: &Finding| name_of_fault(fault.problem.kind, &fault.subject);
    let judge = Judge {
        machine,
        scenarios,
        judges: scenarios.map_or_else(
            || kept.collect(),
            |all| all.iter().map(|(name, _)| name.clone()).collect(),
        ),
        old_faults: original
            .faults
            .iter()
            .filter(|it| it.reachable.is_some())
            .map(fault_name)
            .collect(),
        doubts: undecided
            .chain(original.faults.iter().filter(|it| it.reachable.is_none()).map(fault_name))
            .collect(),
        may_overlap: original.faults.iter().any(|it| it.problem.kind == Kind::Overlap),
    };
    let (total, progress) = (mutants.len(), Mutex::new((0, progress)));
    // One hard mutant must not use up the time of all that follow. It gets what they leave.
    for is_first_try in [true, false] {
        let open: Vec<_> = mutants.iter().filter(|it| it.status == Status::Unknown).collect();
        let left = AtomicUsize::new(open.len());
        let judged = parallel_map(analyst.options.threads, &open, |&mutant| {
            let shares = left.fetch_sub(1, Ordering::Relaxed).div_ceil(analyst.options.threads);
            let shares = if is_first_try { shares.min(20) } else { shares };
            let fresh =
                Mutant { killers: Vec::new(), scenario: None, reason: None, ..mutant.clone() };
            let judged = judge.judge(fresh, &each.share(shares));
            let (done, progress) = &mut *progress.lock().unwrap_or_else(PoisonError::into_inner);
            *done += usize::from(judged.status != Status::Unknown);
            progress(*done, total);
            judged
        });
        let open = mutants.iter_mut().filter(|it| it.status == Status::Unknown);
        open.zip(judged).for_each(|(mutant, judged)| *mutant = judged);
    }
    Ok(Report { machine: machine.clone(), mutants, judges: judge.judges })
}

fn choose(machine: &Machine, request: &Request, seed: u64) -> Vec<Mutant> {
    let (singles, mut random) = (operators::mutations(machine), fastrand::Rng::with_seed(seed));
    let wanted = request.sample.unwrap_or(singles.len());
    let mut chosen: Vec<Vec<usize>> = if request.pairs {
        let are_apart = |pair: &Vec<usize>| {
            let [a, b] = [&singles[pair[0]], &singles[pair[1]]];
            a.place != b.place || a.span.end <= b.span.start
        };
        let draws = (0..wanted.saturating_mul(20).min(singles.len().pow(2) * 20))
            .map(|_| [(); 2].map(|()| random.usize(..singles.len())));
        let mut pairs = indexmap::IndexSet::new();
        for pair in draws.map(|[a, b]| vec![a.min(b), a.max(b)]).filter(are_apart) {
            if pairs.len() == wanted {
                break;
            }
            pairs.insert(pair);
        }
        pairs.into_iter().collect()
    } else {
        random
            .choose_multiple(0..singles.len(), wanted.min(singles.len()))
            .into_iter()
            .map(|index| vec![index])
            .collect()
    };
    chosen.sort();
    let (shard, shards) = request.shard.unwrap_or((1, 1));
    let mutant = |(index, parts): (usize, Vec<usize>)| Mutant {
        number: index + 1,
        mutations: parts.into_iter().map(|part| singles[part].clone()).collect(),
        status: Status::Unknown,
        killers: Vec::new(),
        scenario: None,
        reason: None,
    };
    chosen.into_iter().enumerate().skip(shard - 1).step_by(shards).map(mutant).collect()
}

/// How a scenario fails as a test, if it does. Its violations of assertions do not count.
fn failure(machine: &Arc<Machine>, text: &str) -> Option<String> {
    let run = scenario::run(machine, text);
    run.trace
        .expectations
        .iter()
        .find(|it| !it.holds)
        .map(|it| it.describe())
        .or(run.error.map(|error| error.to_string()))
}

struct Judge<'a> {
    machine: &'a Arc<Machine>,
    scenarios: Option<&'a [(String, String)]>,
    judges: Vec<String>,
    old_faults: Vec<String>,
    /// The assertions and faults that are undecided for the original, so cannot convict a mutant.
    doubts: Vec<String>,
    may_overlap: bool,
}

fn name_of_fault(kind: Kind, table: &str) -> String {
    format!("{} in `{table}`", kind.name())
}

impl Judge<'_> {
    fn judge(&self, mut mutant: Mutant, analyst: &Analyst) -> Mutant {
        if let Some(reason) = analyst.control.reason() {
            return Mutant { reason: Some(reason.into()), ..mutant };
        }
        let machine = Machine::new(&mutant.spec(&self.machine.spec));
        if let Some(error) = machine.findings.iter().find(|finding| finding.stops_running()) {
            return Mutant {
                status: Status::Invalid,
                reason: Some(error.problem.message.clone()),
                ..mutant
            };
        }
        for (name, text) in self
            .scenarios
            .into_iter()
            .flatten()
            .filter(|(_, text)| failure(&machine, text).is_some())
        {
            mutant.killers.push(name.clone());
            mutant.scenario.get_or_insert_with(|| text.clone());
        }
        if let Some(status) = self.search(&machine, &mut mutant, analyst) {
            mutant.killers.retain(|_| status == Status::Killed);
            let charges = || mutant.killers.iter().chain(&mutant.reason);
            if let Some(charge) =
                charges().next().filter(|_| charges().all(|it| self.doubts.contains(it)))
            {
                let reason =
                    Some(format!("only what is undecided for the original catches it: {charge}"));
                return Mutant { reason, killers: Vec::new(), scenario: None, ..mutant };
            }
            mutant.killers.retain(|killer| !self.doubts.contains(killer));
            return Mutant { status, ..mutant };
        }
        if self.may_overlap {
            return Mutant {
                reason: Some(
                    "the specification has an overlap, so its behaviour is not fixed".into(),
                ),
                ..mutant
            };
        }
        match compare::without_overlaps(self.machine, &machine, analyst) {
            Behaviour::Same => Mutant { status: Status::Equivalent, ..mutant },
            Behaviour::Different { scenario, .. } => {
                Mutant { status: Status::Survived, scenario: Some(scenario), ..mutant }
            }
            Behaviour::Undecided(reason) | Behaviour::Incomparable(reason) => {
                Mutant { reason: Some(reason), ..mutant }
            }
        }
    }

    /// Looks for a new fault and for violations. `None` if there is proved to be neither.
    fn search(
        &self,
        machine: &Arc<Machine>,
        mutant: &mut Mutant,
        analyst: &Analyst,
    ) -> Option<Status> {
        let mut screening = analyst.screen(machine, |_| true);
        screening.suspects.retain(|it| {
            !self.old_faults.contains(&name_of_fault(it.kind, &machine[it.variable].name))
        });
        let suspects = &screening.suspects;
        let kept = machine
            .assertions
            .iter()
            .filter(|it| self.scenarios.is_none() && self.judges.contains(&it.name));
        let (simple, temporal): (Vec<_>, Vec<_>) =
            kept.partition(|assertion| verify::property_of(assertion).is_none());
        let (extended, goals) = machine.extended(|model| {
            simple.iter().filter_map(|it| goals_of(model, it).0).collect::<Vec<_>>()
        });
        let goals = suspects.iter().map(|suspect| suspect.goal).chain(goals).collect();
        let question =
            Question { shapes: screening.shapes.clone(), ..Question::new(&extended, goals) };

        // It ends as soon as the status is certain, without proving what no longer matters.
        let until_certain = Analyst { control: analyst.control.child(), ..analyst.clone() };
        let kills = |goal: usize, outcome: &Outcome| {
            outcome.is_reachable() == Some(simple[goal].kind != StatementKind::Reachable)
        };
        let (mut faults_open, mut is_caught) = (suspects.len(), !mutant.killers.is_empty());
        let outcomes = until_certain.solve(
            &question,
            |_| false,
            |goal, outcome| {
                match goal.checked_sub(suspects.len()) {
                    Some(assertion) => is_caught |= kills(assertion, outcome),
                    None if outcome.moves().is_some() => (faults_open, is_caught) = (0, true),
                    None => faults_open = faults_open.saturating_sub(1),
                }
                if is_caught && faults_open == 0 {
                    until_certain.control.stop();
                }
            },
        );
        let text = |goal: usize| {
            let moves = outcomes[goal].moves()?.to_vec();
            let mut replayer = Replayer::new(&extended, &question.start);
            let moves = replayer.shrink(moves, question.goals[goal], &analyst.control);
            Some(scenario::write_moves(machine, &moves))
        };
        let (of_faults, of_assertions) = outcomes.split_at(suspects.len());
        if let Some(goal) = of_faults.iter().position(|outcome| outcome.moves().is_some()) {
            let reason = name_of_fault(suspects[goal].kind, &machine[suspects[goal].variable].name);
            (mutant.scenario, mutant.reason) = (text(goal), Some(reason));
            return Some(Status::Inconsistent);
        }
        let is_open =
            |outcomes: &[Outcome]| outcomes.iter().any(|outcome| outcome.is_reachable().is_none());
        let mut future_reason = None;
        for goal in (0..simple.len()).filter(|goal| kills(*goal, &of_assertions[*goal])) {
            mutant.killers.push(simple[goal].name.clone());
            mutant.scenario = mutant.scenario.take().or_else(|| text(suspects.len() + goal));
        }
        for (assertion, property) in
            temporal.iter().filter_map(|it| Some((it, verify::property_of(it)?)))
        {
            match mutant
                .killers
                .is_empty()
                .then(|| future::decide(machine, property, &analyst.options, &analyst.control))
            {
                Some(Answer::Fails { moves, loop_start }) => {
                    mutant.killers.push(assertion.name.clone());
                    mutant.scenario = Some(scenario::write_loop(machine, &moves, loop_start));
                }
                Some(Answer::Unknown(reason)) => future_reason = Some(reason),
                _ => {}
            }
        }
        let is_undecided = is_open(of_assertions) || future_reason.is_some();
        if is_open(of_faults) || is_undecided && mutant.killers.is_empty() {
            let reason = outcomes.iter().find_map(Outcome::reason).map(String::from);
            (mutant.scenario, mutant.reason) = (None, reason.or(future_reason));
            return Some(Status::Unknown);
        }
        (!mutant.killers.is_empty()).then_some(Status::Killed)
    }
}
