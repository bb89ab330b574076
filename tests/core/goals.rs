//! Every kind of goal through every engine, from one start and from many, against the state graph.

use std::collections::BTreeMap;
use std::sync::Arc;

use scr::analysis::verify::goals_of;
use scr::engines::{self, Engine, Goal, Options, Outcome, Question, Reduction};
use scr::model::{Kind, Role, VariableId};
use scr::sim::Machine;
use scr::spec::{Entry, Field, Section, Spec};
use scr::system::Start;
use scr::work::Control;

use crate::generator;
use crate::oracle::Oracle;
use crate::samples::for_each_seed;
use crate::yardstick::{analyst, analyst_as_if_large};

/// The monitor for a lasso squares the number of states.
const MOST_STATES_FOR_LASSOS: usize = 60;

/// A question, with the right answers.
struct Exam {
    question: Question,
    oracle: Oracle,
}

/// How often each engine gave each kind of answer.
#[derive(Debug, Default)]
struct Tally(BTreeMap<(Engine, Option<bool>), usize>);

impl Tally {
    fn of(&self, engine: Engine, is_reachable: Option<bool>) -> usize {
        self.0.get(&(engine, is_reachable)).copied().unwrap_or(0)
    }

    /// That each engine has often done all that it is able to, and has seldom given up.
    fn require_at_least(&self, least: usize) {
        for engine in Engine::METHODS {
            let reached = self.of(engine, Some(true));
            let proved = self.of(engine, Some(false));
            assert!(reached >= least && (proved >= least || !can_prove(engine)), "{self:?}");
            assert!(4 * self.of(engine, None) <= reached + proved, "{self:?}");
        }
    }
}

fn can_prove(engine: Engine) -> bool {
    !matches!(engine, Engine::Random | Engine::Bmc)
}

impl Exam {
    /// On the assertions, the faults and the ways to get stuck, as far as `is_wanted` picks them.
    fn new(spec: &Spec, open: &[VariableId], is_wanted: fn(&Goal) -> bool) -> Option<Exam> {
        let plain = Machine::new(spec);
        let (machine, mut goals) = plain.extended(|model| {
            plain.assertions.iter().flat_map(|it| goals_of(model, it)).collect::<Vec<_>>()
        });
        for (_, table) in machine.tables() {
            goals.extend(Kind::FAULTS.map(|kind| Goal::Reach(table.fault(kind))));
        }
        goals.extend([Goal::Deadlock, Goal::TimeLock]);
        goals.retain(is_wanted);
        let oracle = Oracle::new(&machine, open, &goals)?;
        let start = Arc::new(Start { values: machine.initial().to_vec(), open: open.to_vec() });
        let shapes = analyst(Engine::Auto, &[]).shapes(&plain);
        Some(Exam {
            question: Question { start, shapes, ..Question::new(&machine, goals) },
            oracle,
        })
    }

    /// There is no time limit, so an engine is not given a goal that it could never decide.
    fn set(&self, options: &Options, tally: &mut Tally) -> Vec<Outcome> {
        let engine = options.engine;
        let is_fair = |goal: &Goal| match goal {
            _ if matches!(engine, Engine::Auto | Engine::Bdd | Engine::Explicit) => true,
            Goal::Lasso { .. } if self.oracle.graph.states.len() > MOST_STATES_FOR_LASSOS => false,
            Goal::Reach(_) | Goal::Lasso { .. } => {
                can_prove(engine) || self.oracle.is_reachable(*goal)
            }
            _ => false,
        };
        let goals: Vec<_> = self.question.goals.iter().copied().filter(is_fair).collect();
        let question = self.question.with_goals(goals.clone());
        let outcomes = engines::decide(question, options, &Control::new(None));
        for (goal, outcome) in goals.into_iter().zip(&outcomes) {
            self.oracle.hold(goal, outcome);
            assert!(
                outcome.reason().is_none() || !engine.is_complete(),
                "undecided: {goal:?}, {outcome:?}"
            );
            *tally.0.entry((engine, outcome.is_reachable())).or_default() += 1;
        }
        outcomes
    }

    /// Each reduction is off for some seeds, and the thresholds are low for some.
    fn set_every_engine(&self, seed: u64, tally: &mut Tally) -> Vec<Outcome> {
        let without =
            Reduction::ALL.get(seed as usize / 2 % 9).map_or(&[][..], std::slice::from_ref);
        let analyst = if seed.is_multiple_of(5) { analyst_as_if_large } else { analyst };
        let engines = Engine::METHODS.into_iter().chain([Engine::Auto]);
        engines.flat_map(|engine| self.set(&analyst(engine, without).options, tally)).collect()
    }
}

fn about_one_step(seed: u64) -> Spec {
    if seed.is_multiple_of(2) { generator::spec(seed) } else { generator::spec_at_the_edges(seed) }
}

fn about_the_future(seed: u64) -> Spec {
    if seed.is_multiple_of(2) {
        generator::spec_about_the_future(seed)
    } else {
        generator::spec_about_the_future_at_the_edges(seed)
    }
}

#[test]
fn every_engine_decides_goals_and_each_proof_has_true_evidence() {
    let mut tally = Tally::default();
    let mut with_clauses = BTreeMap::<Engine, usize>::new();
    for_each_seed(2000..2050, about_one_step, |seed, spec| {
        let Some(exam) = Exam::new(spec, &[], |goal| goal.predicate().is_some()) else { return };
        for outcome in exam.set_every_engine(seed, &mut tally) {
            if let Outcome::Unreachable(proof) = outcome
                && proof.invariant.is_some_and(|it| !it.clauses.is_empty())
            {
                *with_clauses.entry(proof.engine).or_default() += 1;
            }
        }
    });
    tally.require_at_least(50);
    assert_eq!(tally.of(Engine::Bmc, None), 0, "a bounded search misses no short run");
    assert!(
        with_clauses.len() == 5 && with_clauses.values().all(|it| *it >= 20),
        "{with_clauses:?}"
    );
}

#[test]
fn every_engine_decides_lassos() {
    let mut tally = Tally::default();
    for_each_seed(2100..2150, about_the_future, |seed, spec| {
        if let Some(exam) = Exam::new(spec, &[], |goal| matches!(goal, Goal::Lasso { .. })) {
            exam.set_every_engine(seed, &mut tally);
        }
    });
    tally.require_at_least(5);
}

#[test]
fn ranges_for_clocks_and_freed_tables_change_no_answer_on_whole_runs() {
    let mut tally = Tally::default();
    for_each_seed(2500..2600, about_the_future, |_, spec| {
        let Some(exam) = Exam::new(spec, &[], |goal| goal.predicate().is_none()) else { return };
        for engine in [Engine::Bdd, Engine::Explicit] {
            exam.set(&analyst_as_if_large(engine, &[]).options, &mut tally);
        }
    });
    assert!(tally.0.len() == 4 && tally.0.values().all(|count| *count >= 50), "{tally:?}");
}

#[test]
fn time_locks_and_deadlocks_agree_with_the_state_graph() {
    let mut locks = 0;
    let mut tally = Tally::default();
    for_each_seed(2200..2320, generator::spec_at_the_edges, |seed, spec| {
        let is_wanted = |goal: &Goal| matches!(goal, Goal::TimeLock | Goal::Deadlock);
        let Some(exam) = Exam::new(spec, &[], is_wanted) else { return };
        let without: &[_] = if seed.is_multiple_of(4) { &[Reduction::Slicing] } else { &[] };
        exam.set(&analyst(Engine::Auto, without).options, &mut tally);
        for engine in [Engine::Bdd, Engine::Explicit] {
            exam.set(&analyst_as_if_large(engine, without).options, &mut tally);
        }
        locks += usize::from(exam.oracle.is_reachable(Goal::TimeLock));
    });
    assert!(locks >= 10 && tally.of(Engine::Auto, Some(false)) >= 50, "{locks}, {tally:?}");
}

/// Some inputs, of which the first is often made never to change, as a parameter never does.
fn with_open_inputs(spec: &Spec, seed: u64) -> (Spec, Vec<VariableId>) {
    let mut random = fastrand::Rng::with_seed(seed);
    let machine = Machine::new(spec);
    let mut open: Vec<_> = machine.with_role(Role::Monitored).collect();
    random.shuffle(&mut open);
    open.truncate(1 + usize::from(random.bool()));
    let mut spec = spec.clone();
    if let Some(&first) = open.first()
        && random.u8(..3) > 0
    {
        let id = spec.push(Entry::blank(Section::Assumptions));
        spec.set_text(id.name(), "Fixed");
        spec.set_text(id.field(Field::Formula), &format!("NOT @C({})", machine[first].name));
    }
    open.sort_unstable();
    (spec, open)
}

#[test]
fn every_engine_and_reduction_covers_each_allowed_start() {
    let mut tally = Tally::default();
    let mut from_other_starts = 0;
    let either = |seed| if seed % 3 == 0 { about_the_future(seed) } else { about_one_step(seed) };
    for_each_seed(2400..2472, either, |seed, spec| {
        let (spec, open) = with_open_inputs(spec, seed);
        let Some(exam) = Exam::new(&spec, &open, |_| true) else { return };
        let outcomes = exam.set_every_engine(seed, &mut tally);
        let runs = outcomes.iter().filter_map(Outcome::run);
        from_other_starts +=
            runs.filter(|run| run.start.is_some() && !run.moves.is_empty()).count();
    });
    tally.require_at_least(50);
    assert!(from_other_starts >= 100, "only {from_other_starts} runs start elsewhere");
}
