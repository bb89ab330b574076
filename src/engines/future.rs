//! Properties of whole runs: recovery, response and deadlock. No single step shows them, so they
//! are not goals; they are decided by fixpoints on decision diagrams.

use std::sync::Arc;

use oxidd::BooleanFunction;
use rustc_hash::FxHashMap;

use super::bdd::{Bdd, Edges, Failure, Symbolic};
use super::local::{self, Prover};
use super::replay::{Replayer, outside_inputs};
use super::{Control, Options, Question, Reduction};
use crate::model::{Bounds, Evaluator, Op, Predicate, Rewrite, Term};
use crate::sim::{Input, Machine, Move, Trace};
use crate::spec::StatementKind;
use crate::system::{Frame, LiftedMove, Mover, Slice, Slicing, System};

#[derive(Clone, Copy, Debug)]
pub enum Property {
    /// From every reachable state, a run leads to a state that meets the condition.
    Recoverable(Predicate),
    /// On every endless, fair run, whenever `trigger` holds, `answer` holds then or later.
    Response { trigger: Predicate, answer: Predicate },
    /// Every reachable state allows a step and, if there is time, a run on which time passes.
    NoDeadlock,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Answer {
    /// `vacuous` if no fair run meets a response's trigger.
    Holds {
        vacuous: bool,
    },
    /// The moves after the first `loop_start`, if that is given, repeat for ever.
    Fails {
        moves: Vec<Move>,
        loop_start: Option<usize>,
    },
    Unknown(String),
}

pub fn decide(
    machine: &Machine,
    property: Property,
    options: &Options,
    control: &Control,
) -> Answer {
    let (machine, time_passes) = machine.extended(|model| {
        let elapsed = model.terms.leaf(Op::Elapsed, Bounds::CLOCK);
        model.is_timed().then(|| Predicate::step(model.terms.less(Term::ZERO, elapsed)))
    });
    let fair = machine
        .assumptions
        .iter()
        .filter(|it| it.kind == StatementKind::Fairness)
        .map(|it| it.predicate);
    let any_step = Predicate::step(Term::TRUE);
    let (subject, fairness): (Vec<_>, Vec<_>) = match property {
        Property::Recoverable(condition) => (vec![condition], Vec::new()),
        Property::Response { trigger, answer } => {
            (vec![trigger, answer], fair.chain([time_passes.unwrap_or(any_step)]).collect())
        }
        Property::NoDeadlock => (Vec::new(), vec![time_passes.unwrap_or(any_step)]),
    };
    let goals = [&subject[..], &fairness].concat();
    let setting = local::setting(&Question::new(&machine, goals.clone()), options, control);
    let slicings = if options.uses(Reduction::Slicing) {
        &[Slicing::Faithful, Slicing::Exact][..]
    } else {
        &[Slicing::Off]
    };
    for &slicing in slicings {
        // That time passes is the same however finely it is cut.
        let roots =
            goals.iter().filter(|goal| slicing != Slicing::Faithful || Some(**goal) != time_passes);
        let mut slice = Slice::new(&machine, roots.map(|goal| goal.term), slicing);
        slice.has_time |= time_passes.is_some() && !fairness.is_empty();
        let system = System::new(&machine, &setting, &slice, &goals);
        let mut search = Search { machine: &machine, goals: &goals, slice, system, control };
        match search.run(property) {
            Ok(Some(answer)) => return answer,
            Ok(None) => {}
            Err(Failure) => {
                return Answer::Unknown(
                    control.reason().unwrap_or("bdd: ran out of memory").into(),
                );
            }
        }
    }
    Answer::Unknown(
        control
            .reason()
            .unwrap_or("bdd: found a run that does not replay within 2,000,000 steps")
            .into(),
    )
}

type Result<T> = std::result::Result<T, Failure>;

struct Search<'a> {
    machine: &'a Arc<Machine>,
    goals: &'a [Predicate],
    slice: Slice,
    system: System,
    control: &'a Control,
}

impl Search<'_> {
    /// `None` if it finds a run that does not replay.
    fn run(&mut self, property: Property) -> Result<Option<Answer>> {
        if matches!(property, Property::NoDeadlock) && self.can_always_move() {
            return Ok(Some(Answer::Holds { vacuous: false }));
        }
        let system = &mut self.system;
        let facts = system.terms.and(system.facts.iter().map(|fact| fact.term));
        let states = system.goals.iter().map(|goal| goal.state.unwrap_or(Term::FALSE));
        let terms: Vec<_> =
            system.goals.iter().map(|goal| goal.step).chain(states).chain([facts]).collect();
        let graph = Graph(Symbolic::new(system, &terms, self.control)?);
        let (edges, states) =
            (&graph.0.goals[..self.goals.len()], &graph.0.conditions[self.goals.len()..]);
        let possible = graph.0.in_range.and(&states[self.goals.len()])?;
        let safe = match property {
            Property::Response { .. } => return self.response(&graph, edges, states),
            Property::Recoverable(_) => graph.can_reach(&states[0], &possible, None)?,
            Property::NoDeadlock => graph.can_reach(
                &graph.0.preimage(&graph.0.everything, Some(&edges[0]))?,
                &possible,
                None,
            )?,
        };
        let stuck = safe.imp_strict(&possible)?;
        let Some((frames, _)) = graph.route(&graph.0.start, &stuck, &possible, None)? else {
            return Ok(Some(Answer::Holds { vacuous: false }));
        };
        let (mut moves, mut replayer) =
            (Vec::new(), Replayer::new(self.machine, self.machine.initial()));
        let is_whole = self.walk(&mut replayer, &self.system.lift(&frames), &mut moves)
            && moves.len() >= frames.len();
        Ok(is_whole.then_some(Answer::Fails { moves, loop_start: None }))
    }

    /// Whether one unit of time, or in an untimed specification some one input, is never refused.
    fn can_always_move(&mut self) -> bool {
        let limits = self
            .system
            .constraints
            .iter()
            .filter(|limit| limit.owner.is_none())
            .map(|limit| limit.term);
        let limits: Vec<_> = limits.collect();
        let allowed = self.system.terms.and(limits);
        let (prover, split) = Prover::new(&mut self.system, &[allowed]);
        let is_timed = self.machine.is_timed();
        (0..self.system.cases.len()).any(|index| {
            let case = self.system.cases[index];
            if is_timed != (case.mover == Mover::Time) || !is_timed && case.value.is_some() {
                return false;
            }
            let mut one_unit = Rewrite::default();
            case.value.into_iter().for_each(|amount| one_unit.set(amount, Term::TRUE));
            let allowed =
                one_unit.apply(None, &mut self.system.terms, split.under(index, 0), |_, _| None);
            let mut query = prover.query(&self.system, None, self.control);
            let refused = !query.bit(allowed);
            query.solver.limit_conflicts(10_000);
            query.can_meet_any([refused]) == Some(false)
        })
    }

    fn response(&self, graph: &Graph, edges: &[Edges], states: &[Bdd]) -> Result<Option<Answer>> {
        let symbolic = &graph.0;
        let (start, nothing) = (&symbolic.start, symbolic.everything.not()?);
        let reachable = graph.layers(start, &nothing, &symbolic.everything, None)?.1;
        let (trigger, fairness) = (&edges[0], &edges[2..]);
        let unanswered: Edges =
            edges[1].iter().map(|case| case.not()).collect::<std::result::Result<_, _>>()?;
        let while_unanswered = |edges: &Edges| {
            edges.iter().zip(&unanswered).map(|(a, b)| Ok(a.and(b)?)).collect::<Result<Edges>>()
        };
        let duties: Vec<_> = fairness.iter().map(while_unanswered).collect::<Result<_>>()?;
        let starving = graph.fair_states(&reachable, &duties, Some(&unanswered))?;

        let (mut frames, mut state) = (Vec::new(), start.clone());
        if !states[1].imp_strict(&states[0])?.and(start)?.and(&starving)?.satisfiable() {
            let asks = while_unanswered(trigger)?;
            let Some((route, source)) = graph.route(
                start,
                &symbolic.preimage(&starving, Some(&asks))?,
                &reachable,
                None,
            )?
            else {
                let fair = graph.fair_states(&reachable, fairness, None)?;
                let asked = symbolic
                    .preimage(&fair, Some(trigger))?
                    .and(&reachable)?
                    .or(&states[0].and(start)?.and(&fair)?)?;
                return Ok(Some(Answer::Holds { vacuous: !asked.satisfiable() }));
            };
            let (_, frame, after) = symbolic.pick_step(&source, Some(&asks), &starving)?;
            (frames, state) = ([route, vec![frame]].concat(), after);
        }
        // Meet each duty and try to get back. Failing that, the run has sunk nearer to a cycle.
        loop {
            let (anchor, loop_start) = (state.clone(), frames.len());
            for duty in &duties {
                let sources = symbolic.preimage(&starving, Some(duty))?;
                let (route, source) =
                    graph.route(&state, &sources, &starving, Some(&unanswered))?.ok_or(Failure)?;
                let (_, frame, after) = symbolic.pick_step(&source, Some(duty), &starving)?;
                frames.extend(route.into_iter().chain([frame]));
                state = after;
            }
            if let Some((back, _)) = graph.route(&state, &anchor, &starving, Some(&unanswered))? {
                frames.extend(back);
                return Ok(self.replay_loop(&frames, loop_start));
            }
        }
    }

    /// Repeats the loop until the variables outside the slice repeat too, and checks the result.
    fn replay_loop(&self, frames: &[Frame], loop_start: usize) -> Option<Answer> {
        let (machine, plan) = (self.machine, self.system.lift(frames));
        let (mut moves, mut replayer) = (Vec::new(), Replayer::new(machine, machine.initial()));
        let (caps, mut seen, mut part) =
            (machine.caps(machine.terms.all()), FxHashMap::default(), &plan[..loop_start]);
        let loop_start = loop {
            self.walk(&mut replayer, part, &mut moves).then_some(())?;
            let capped = |(id, value): (_, &i64)| {
                if machine[id].clock.is_some() { caps.of(id).min(*value) } else { *value }
            };
            let state: Vec<_> = machine.ids().zip(replayer.values()).map(capped).collect();
            (seen.len() * state.len() < 1 << 25).then_some(())?;
            match seen.insert(state, moves.len()) {
                Some(earlier) => break earlier,
                None => part = &plan[loop_start..],
            }
        };
        let (stem, cycle) = moves.split_at(loop_start);
        self.counterexample(&with_long_waits(stem), &with_long_waits(cycle))
            .or_else(|| self.counterexample(stem, cycle))
    }

    /// The run, if the interpreter finds that it closes, is fair and leaves a trigger unanswered.
    fn counterexample(&self, stem: &[Move], cycle: &[Move]) -> Option<Answer> {
        let mut trace = Trace::of(self.machine, stem).ok()?;
        let loop_start = trace.last();
        cycle.iter().try_for_each(|step| trace.apply(step)).ok()?;
        trace.loop_start = Some(loop_start);
        let mut evaluator = Evaluator::default();
        let mut last_met = |goal: &Predicate| {
            (0..=trace.last()).rfind(|step| trace.holds(&mut evaluator, *goal, *step))
        };
        let (asked, answered) = (last_met(&self.goals[0]), last_met(&self.goals[1]));
        let is_fair = self.goals[2..].iter().all(|duty| last_met(duty) > Some(loop_start));
        let is_starved = asked > answered && answered <= Some(loop_start);
        (trace.loop_closes() && is_fair && is_starved)
            .then(|| Answer::Fails { moves: trace.moves(), loop_start: Some(loop_start) })
    }

    fn walk(&self, replayer: &mut Replayer, plan: &[LiftedMove], moves: &mut Vec<Move>) -> bool {
        let outside = outside_inputs(self.machine, &self.slice);
        replayer.walk(plan, &outside, Predicate::step(Term::FALSE), self.control, moves).is_some()
    }
}

/// Decision diagrams are as happy to tick a hundred times as to wait once. A reader is not.
fn with_long_waits(moves: &[Move]) -> Vec<Move> {
    let mut joined = moves.to_vec();
    joined.dedup_by(|next, kept| match (&mut kept.input, next.input) {
        (Input::Wait(so_far), Input::Wait(more)) if kept.choices.is_empty() => {
            *so_far += more;
            kept.choices = std::mem::take(&mut next.choices);
            true
        }
        _ => false,
    });
    joined
}

struct Graph(Symbolic);

impl Graph {
    /// The states of `within` from which a path inside it leads to `targets`.
    fn can_reach(&self, targets: &Bdd, within: &Bdd, edges: Option<&Edges>) -> Result<Bdd> {
        let mut all = targets.and(within)?;
        let mut fresh = all.clone();
        while fresh.satisfiable() && all != *within {
            fresh = all.imp_strict(&self.0.preimage(&fresh, edges)?)?.and(within)?;
            all = all.or(&fresh)?;
        }
        Ok(all)
    }

    /// The states of `within` that start an endless path on which every duty recurs.
    fn fair_states(&self, within: &Bdd, duties: &[Edges], edges: Option<&Edges>) -> Result<Bdd> {
        let mut states = within.clone();
        loop {
            let before = states.clone();
            for duty in duties {
                states = self.can_reach(&self.0.preimage(&states, Some(duty))?, &states, edges)?;
            }
            if states == before {
                return Ok(states);
            }
        }
    }

    /// Searches forwards until a layer meets `targets` or is empty. Also gives all the states seen.
    fn layers(
        &self,
        from: &Bdd,
        targets: &Bdd,
        within: &Bdd,
        edges: Option<&Edges>,
    ) -> Result<(Vec<Bdd>, Bdd)> {
        let (mut layers, mut seen) = (vec![from.clone()], from.clone());
        while let Some(last) = layers.last().filter(|last| last.satisfiable())
            && !last.and(targets)?.satisfiable()
        {
            let fresh = seen.imp_strict(&self.0.image(last, edges)?)?.and(within)?;
            seen = seen.or(&fresh)?;
            layers.push(fresh);
        }
        Ok((layers, seen))
    }

    /// A shortest path from one state into `targets`, and the state in which it ends.
    fn route(
        &self,
        from: &Bdd,
        targets: &Bdd,
        within: &Bdd,
        edges: Option<&Edges>,
    ) -> Result<Option<(Vec<Frame>, Bdd)>> {
        if !targets.and(within)?.satisfiable() {
            return Ok(None);
        }
        let (layers, _) = self.layers(from, targets, within, edges)?;
        let ends = layers[layers.len() - 1].and(targets)?;
        if !ends.satisfiable() {
            return Ok(None);
        }
        let end = self.0.pick_state(&ends)?;
        Ok(Some((self.0.path(&layers, end.clone(), edges)?, end)))
    }
}
