//! Goals on whole runs, by fixpoints on decision diagrams.
//!
//! A trap is a reachable state outside those that can reach the predicate. A lasso is a path to a
//! step that asks and is not answered, into the states that start a fair run with no answer. Each
//! is looked for on a slice in which the same things can be reached from the same states, so a
//! proof there is a proof; what is found is replayed.

use oxidd::BooleanFunction;

use super::diagrams::{Bdd, Failure, Result};
use super::symbolic::{Edges, Symbolic};
use crate::engines::replay::{Lasso, Replayer, outside_inputs};
use crate::engines::task::{GaveUp, Level};
use crate::engines::{Board, Engine, Goal, Outcome, Proof, Reduction};
use crate::model::{Predicate, Term};
use crate::sim::Run;
use crate::system::{Mover, Path, Slicing, System, Transitions};
use crate::work::Control;

/// `None` if the goal needs a more faithful system than that of this level.
pub fn decide_whole_runs(
    board: &Board,
    goal: Goal,
    level: Level,
    control: &Control,
) -> std::result::Result<Option<Outcome>, GaveUp> {
    let whole = board.system();
    let slicing = match level {
        _ if !board.options.uses(Reduction::Slicing) => Slicing::Off,
        Level::Relaxed => Slicing::Assumptions,
        Level::Sliced => Slicing::Faithful,
        Level::Exact => Slicing::Exact,
    };
    let mut system = whole.sliced(goal.roots(&whole.fairness), slicing).with_time(whole);
    // That time passes is the same however finely it is cut, so it takes no part in the slicing.
    let progress = system.progress();
    let predicates = match goal {
        Goal::Lasso { trigger, answer } => {
            [&[trigger, answer, progress], &system.fairness[..]].concat()
        }
        Goal::Reach(predicate) | Goal::Trap(predicate) => vec![predicate],
        Goal::Deadlock | Goal::TimeLock => vec![progress],
    };
    let only_unit_waits = slicing == Slicing::Assumptions;
    let search = Search::new(board, system, &predicates, control);
    let answer = search.and_then(|search| match goal {
        Goal::Lasso { trigger, answer } => search.lasso(trigger, answer),
        Goal::TimeLock => search.time_lock(only_unit_waits),
        _ => search.trap(only_unit_waits),
    });
    Ok(match answer.map_err(|Failure| GaveUp("ran out of memory".into()))? {
        Answer::NoRun => Some(Outcome::Unreachable(Proof { engine: Engine::Bdd, invariant: None })),
        Answer::Found(run) => Some(Outcome::Reached { run, engine: Engine::Bdd }),
        Answer::Spurious => None,
    })
}

enum Answer {
    NoRun,
    Found(Run),
    Spurious,
}

struct Search<'a> {
    board: &'a Board,
    system: System,
    transitions: Transitions,
    symbolic: Symbolic,
    control: &'a Control,
    /// For each predicate: the steps that meet it, and the states that do.
    steps: Vec<Edges>,
    states: Vec<Bdd>,
    /// The states in which the facts hold.
    possible: Bdd,
    /// The steps that the assumptions allow, deadlines or not.
    assumed: Edges,
    /// The steps in which no more than one unit of time passes. No deadline can forbid those.
    short: Edges,
}

impl<'a> Search<'a> {
    fn new(
        board: &'a Board,
        system: System,
        predicates: &[Predicate],
        control: &'a Control,
    ) -> Result<Self> {
        let mut transitions = Transitions::new(&system, predicates);
        let Transitions { terms, targets, facts, constraints, cases, .. } = &mut transitions;
        let facts = terms.and(facts.iter().map(|fact| fact.term));
        let assumed =
            terms.and(constraints.iter().filter(|it| it.owner.is_none()).map(|it| it.term));
        let mut short = Term::TRUE;
        if let Some(case) = cases.iter().find(|case| case.mover == Mover::Time) {
            let is_unit = terms.is(case.value.unwrap_or(Term::ONE), 1);
            short = terms.implies(case.selected, is_unit);
        }
        let mut asked = vec![facts, assumed, short];
        let first_step = asked.len();
        asked.extend(targets.iter().map(|target| target.step));
        let first_state = asked.len();
        asked.extend(targets.iter().map(|target| target.state.unwrap_or(Term::FALSE)));
        let symbolic = Symbolic::new(&mut transitions, &asked, control)?;
        Ok(Search {
            steps: symbolic.goals[first_step..first_state].to_vec(),
            states: symbolic.conditions[first_state..].to_vec(),
            possible: symbolic.in_range.and(&symbolic.conditions[0])?,
            assumed: symbolic.goals[1].clone(),
            short: symbolic.goals[2].clone(),
            board,
            system,
            transitions,
            symbolic,
            control,
        })
    }

    /// With `only_unit_waits`, the slice lacks other tables' deadlines. A way back by short steps
    /// is then a way back in the whole, but the lack of one shows nothing.
    fn trap(&self, only_unit_waits: bool) -> Result<Answer> {
        let symbolic = &self.symbolic;
        let allowed = if only_unit_waits { Some(&self.short) } else { None };
        let homes = match self.transitions.targets[0].state {
            Some(_) => self.states[0].clone(),
            None => symbolic
                .preimage(&symbolic.everything, Some(&self.first_steps(only_unit_waits)?))?,
        };
        let safe = symbolic.can_reach(&homes, &self.possible, allowed)?;
        self.way_to(&safe.imp_strict(&self.possible)?, only_unit_waits)
    }

    fn time_lock(&self, only_unit_waits: bool) -> Result<Answer> {
        let symbolic = &self.symbolic;
        let would_pass =
            symbolic.sources_if_unconstrained(&both(&self.steps[0], &self.assumed)?)?;
        let passes =
            symbolic.preimage(&symbolic.everything, Some(&self.first_steps(only_unit_waits)?))?;
        self.way_to(&passes.imp_strict(&would_pass)?, only_unit_waits)
    }

    /// The steps that meet the first predicate.
    fn first_steps(&self, only_unit_waits: bool) -> Result<Edges> {
        if only_unit_waits { both(&self.steps[0], &self.short) } else { Ok(self.steps[0].clone()) }
    }

    fn way_to(&self, stuck: &Bdd, may_be_free: bool) -> Result<Answer> {
        let symbolic = &self.symbolic;
        let Some((path, _)) = symbolic.route(&symbolic.start, stuck, &self.possible, None)? else {
            return Ok(Answer::NoRun);
        };
        if may_be_free && self.system.has_time {
            return Ok(Answer::Spurious);
        }
        let question = &self.board.question;
        let plan = self.transitions.lift(&path, &question.start.open);
        let outside = outside_inputs(&question.machine, &self.system);
        let run = Replayer::new(&question.machine, &question.start).take_whole(
            &plan,
            &outside,
            self.control,
        );
        Ok(run.map_or(Answer::Spurious, Answer::Found))
    }

    fn lasso(&self, trigger: Predicate, answer: Predicate) -> Result<Answer> {
        let symbolic = &self.symbolic;
        let start = &symbolic.start;
        let nothing = symbolic.everything.not()?;
        let (_, reachable) = symbolic.layers(start, &nothing, &symbolic.everything, None)?;
        let unanswered =
            self.steps[1].iter().map(|case| Ok(case.not()?)).collect::<Result<Edges>>()?;
        let fairness = self.steps[2..].iter().map(|condition| both(condition, &unanswered));
        let fairness = fairness.collect::<Result<Vec<_>>>()?;
        let starving = symbolic.fair_states(&reachable, &fairness, Some(&unanswered))?;

        let waits_at_start =
            self.states[1].imp_strict(&self.states[0])?.and(start)?.and(&starving)?;
        let (mut path, mut state);
        if waits_at_start.satisfiable() {
            state = symbolic.pick_state(&waits_at_start)?;
            path = Path { start: symbolic.values_of(&state), frames: Vec::new() };
        } else {
            let asks = both(&self.steps[0], &unanswered)?;
            let sources = symbolic.preimage(&starving, Some(&asks))?;
            let Some((route, source)) = symbolic.route(start, &sources, &reachable, None)? else {
                return Ok(Answer::NoRun);
            };
            let step = symbolic.pick_step(&source, Some(&asks), &starving)?;
            path = route;
            path.frames.push(step.frame);
            state = step.after;
        }
        // Meet each condition and try to get back. Failing that, the run has sunk nearer to a cycle.
        loop {
            let anchor = state.clone();
            let loop_start = path.frames.len();
            for condition in &fairness {
                let sources = symbolic.preimage(&starving, Some(condition))?;
                let (route, source) = symbolic
                    .route(&state, &sources, &starving, Some(&unanswered))?
                    .ok_or(Failure)?;
                let step = symbolic.pick_step(&source, Some(condition), &starving)?;
                path.frames.extend(route.frames.into_iter().chain([step.frame]));
                state = step.after;
            }
            if let Some((back, _)) =
                symbolic.route(&state, &anchor, &starving, Some(&unanswered))?
            {
                path.frames.extend(back.frames);
                let plan = self.transitions.lift(&path, &self.system.start.open);
                let lasso = Lasso { plan, loop_start, trigger, answer };
                let run = lasso.replay(&self.board.question, &self.system, self.control);
                return Ok(run.map_or(Answer::Spurious, Answer::Found));
            }
        }
    }
}

/// The steps that are among both.
fn both(first: &Edges, second: &Edges) -> Result<Edges> {
    first.iter().zip(second).map(|(a, b)| Ok(a.and(b)?)).collect()
}
