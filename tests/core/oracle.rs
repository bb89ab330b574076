//! What the state graph says of each kind of goal, and the comparison of an outcome with it.

use std::collections::HashSet;
use std::sync::Arc;

use petgraph::algo::tarjan_scc;
use petgraph::graph::DiGraph;
use scr::engines::{Goal, Invariant, Outcome};
use scr::model::{Evaluator, Op, Predicate, Role, VariableId};
use scr::sim::exhaustive::{Edge, StateGraph, explore_from, starts};
use scr::sim::{Input, Interpreter, Machine, Trace};
use scr::spec::StatementKind;

use crate::yardstick::MOST_STEPS;

type States = HashSet<usize>;

/// The state graph of a machine from some starts, labelled for some goals.
pub struct Oracle {
    machine: Arc<Machine>,
    /// What the graph calls its goals.
    predicates: Vec<Predicate>,
    fairness: Vec<Predicate>,
    pub graph: StateGraph,
}

impl Oracle {
    /// The `open` inputs start with any value. `None` if there are too many states.
    pub fn new(machine: &Arc<Machine>, open: &[VariableId], goals: &[Goal]) -> Option<Oracle> {
        let fairness = machine.assumptions.iter().filter(|it| it.kind == StatementKind::Fairness);
        let fairness: Vec<_> = fairness.map(|it| it.predicate).collect();
        let mut predicates = fairness.clone();
        for goal in goals {
            match *goal {
                Goal::Reach(predicate) | Goal::Trap(predicate) => predicates.push(predicate),
                Goal::Lasso { trigger, answer } => predicates.extend([trigger, answer]),
                Goal::Deadlock | Goal::TimeLock | Goal::Temporal(_) => {}
            }
        }
        let graph = explore_from(machine, &starts(machine, open), &predicates, MOST_STEPS)?;
        Some(Oracle { machine: machine.clone(), predicates, fairness, graph })
    }

    pub fn is_reachable(&self, goal: Goal) -> bool {
        !self.ends(goal).is_empty()
    }

    /// Panics unless a run shows its goal, and a proof is right with all its evidence.
    pub fn hold(&self, goal: Goal, outcome: &Outcome) {
        match outcome {
            Outcome::Reached { run, .. } => {
                assert!(
                    self.is_reachable(goal),
                    "a run to what cannot be reached: {goal:?}, {run:?}"
                );
                let start = self.graph.states.get_index_of(run.start_state());
                assert!(start.is_some_and(|it| it < self.graph.starts.len()), "no start: {run:?}");
                self.hold_trace(goal, &run.trace().unwrap());
            }
            Outcome::Unreachable(proof) => {
                assert!(!self.is_reachable(goal), "a false proof by {:?}: {goal:?}", proof.engine);
                if let Some(invariant) = &proof.invariant {
                    assert!(invariant.goals.contains(&goal.predicate().unwrap()));
                    self.hold_invariant(invariant, &mut HashSet::new());
                }
            }
            Outcome::Unknown { reason, .. } => {
                assert!(!reason.contains("internal error"), "{reason}")
            }
        }
    }

    pub fn hold_trace(&self, goal: Goal, trace: &Trace) {
        let mut evaluator = Evaluator::default();
        let mut last_met =
            |it| (0..=trace.last()).rfind(|step| trace.holds(&mut evaluator, it, *step));
        match goal {
            Goal::Reach(predicate) => assert_eq!(last_met(predicate), Some(trace.last())),
            Goal::Lasso { trigger, answer } => {
                self.hold_loop(trace);
                assert!(last_met(trigger) > last_met(answer));
                assert!(last_met(answer) <= trace.loop_start);
            }
            _ => assert!(
                self.ends(goal).contains(&self.last_state(trace)),
                "the run does not end where it should: {goal:?}, {:?}",
                trace.run()
            ),
        }
    }

    /// Panics unless a trace ends in a loop that closes and is fair.
    pub fn hold_loop(&self, trace: &Trace) {
        assert!(trace.loop_closes());
        let start = trace.loop_start.unwrap();
        let mut evaluator = Evaluator::default();
        for &condition in &self.fairness {
            assert!((start + 1..=trace.last()).any(|it| trace.holds(
                &mut evaluator,
                condition,
                it
            )));
        }
        assert!(trace.moves()[start..].iter().any(|it| self.is_progress(it.input)));
    }

    /// A random walk that ends in a fair loop: which `atoms` hold at each position, and the position
    /// that follows the last.
    pub fn random_fair_lasso(
        &self,
        random: &mut fastrand::Rng,
        atoms: &[Predicate],
    ) -> Option<(Vec<Vec<bool>>, usize)> {
        const LONGEST: usize = 30;
        let letter = |met: &[usize]| atoms.iter().map(|atom| self.meets(met, *atom)).collect();
        let (mut states, mut edges) = (vec![0], Vec::<&Edge>::new());
        while edges.len() < LONGEST {
            let edge = random.choice(&self.graph.edges[states[edges.len()]])?;
            edges.push(edge);
            let is_fair = |start: &usize| {
                let recurs = |it: &Predicate| {
                    edges[*start..].iter().any(|edge| self.meets(&edge.goals, *it))
                };
                edges[*start..].iter().any(|edge| self.is_progress(edge.input))
                    && self.fairness.iter().all(recurs)
            };
            if let Some(start) =
                (0..states.len()).filter(|it| states[*it] == edge.target).find(is_fair)
                && random.bool()
            {
                let steps = edges.iter().map(|edge| letter(&edge.goals));
                return Some((
                    [letter(&self.graph.starts[0])].into_iter().chain(steps).collect(),
                    start + 1,
                ));
            }
            states.push(edge.target);
        }
        None
    }

    fn hold_invariant(&self, invariant: &Arc<Invariant>, seen: &mut HashSet<*const Invariant>) {
        if !seen.insert(Arc::as_ptr(invariant)) {
            return;
        }
        let mut evaluator = Evaluator::default();
        let caps = self.machine.caps();
        for state in &self.graph.states {
            // The graph stops each clock just above its cap, and the invariant's may count further.
            let is_cut = |id| {
                state[VariableId::index(id)] > caps.of(id) && invariant.caps.of(id) > caps.of(id)
            };
            if self.machine.with_role(Role::Clock).any(is_cut) {
                continue;
            }
            let read = |op| match op {
                Op::Old(id) if self.machine[id].role == Role::Clock => {
                    state[id.index()].min(invariant.caps.of(id))
                }
                Op::Old(id) => state[id.index()],
                _ => panic!("an invariant reads {op:?}"),
            };
            evaluator.forget();
            let holds = |clause: &_| evaluator.holds(&invariant.terms, *clause, &read);
            assert!(invariant.clauses.iter().all(holds), "an invariant is false of {state:?}");
        }
        assert!(invariant.goals.iter().all(|it| !self.is_reachable(Goal::Reach(*it))));
        for lemma in &invariant.lemmas {
            self.hold_invariant(lemma, seen);
        }
    }

    /// The states in which a run has just reached a goal. A lasso has still to go round its loop.
    fn ends(&self, goal: Goal) -> States {
        let any = |_: &Edge| true;
        let outside = |states: States| &(0..self.graph.states.len()).collect::<States>() - &states;
        match goal {
            Goal::Reach(predicate) => self.having_met(|met| self.meets(met, predicate)),
            Goal::Trap(predicate) if predicate.two_state => {
                outside(self.can_reach(self.sources(|it| self.meets(&it.goals, predicate)), any))
            }
            Goal::Trap(predicate) => {
                outside(self.can_reach(self.ends(Goal::Reach(predicate)), any))
            }
            Goal::Deadlock => {
                outside(self.can_reach(self.sources(|it| self.is_progress(it.input)), any))
            }
            Goal::Temporal(_) => panic!("a temporal formula is held to lassos instead"),
            Goal::TimeLock => {
                let still = outside(self.sources(|it| matches!(it.input, Input::Wait(_))));
                self.held_by_deadlines_alone(still)
            }
            Goal::Lasso { trigger, answer } => {
                let waiting =
                    self.having_met(|met| self.meets(met, trigger) && !self.meets(met, answer));
                &waiting & &self.fair_states(|edge| !self.meets(&edge.goals, answer))
            }
        }
    }

    fn held_by_deadlines_alone(&self, mut states: States) -> States {
        if !self.machine.is_timed() {
            return States::new();
        }
        let (without_deadlines, ()) = self.machine.extended(|model| {
            for id in self.machine.with_role(Role::Clock) {
                model.variables[id.index()].clock.as_mut().unwrap().deadlines.clear();
            }
        });
        let longest = self.machine.caps().elapsed + 1;
        let mut interpreter = Interpreter::new(&without_deadlines);
        states.retain(|state| {
            interpreter.jump_to(&self.graph.states[*state], 0);
            let mut can_wait = false;
            for amount in 1..=longest {
                interpreter.each_outcome(Input::Wait(amount), |_| can_wait = true);
            }
            can_wait
        });
        states
    }

    fn meets(&self, met: &[usize], predicate: Predicate) -> bool {
        met.iter().any(|goal| self.predicates[*goal] == predicate)
    }

    fn is_progress(&self, input: Input) -> bool {
        !self.machine.is_timed() || matches!(input, Input::Wait(_))
    }

    fn edges(&self) -> impl Iterator<Item = (usize, &Edge)> {
        let from_each = self.graph.edges.iter().enumerate();
        from_each.flat_map(|(from, edges)| edges.iter().map(move |edge| (from, edge)))
    }

    fn sources(&self, is_wanted: impl Fn(&Edge) -> bool) -> States {
        self.edges().filter(|(_, edge)| is_wanted(edge)).map(|(from, _)| from).collect()
    }

    /// The starts, and the ends of steps, that meet the right predicates.
    fn having_met(&self, is_wanted: impl Fn(&[usize]) -> bool) -> States {
        let steps = self.edges().map(|(_, edge)| (edge.target, &edge.goals));
        let all = self.graph.starts.iter().enumerate().chain(steps);
        all.filter(|(_, met)| is_wanted(met)).map(|(state, _)| state).collect()
    }

    fn can_reach(&self, mut targets: States, is_allowed: impl Fn(&Edge) -> bool) -> States {
        let mut sources = vec![Vec::new(); self.graph.edges.len()];
        for (from, edge) in self.edges().filter(|(_, edge)| is_allowed(edge)) {
            sources[edge.target].push(from);
        }
        let mut waiting: Vec<_> = targets.iter().copied().collect();
        while let Some(state) = waiting.pop() {
            waiting.extend(sources[state].iter().filter(|from| targets.insert(**from)));
        }
        targets
    }

    /// The states that start an endless, fair run of allowed steps.
    fn fair_states(&self, is_allowed: impl Fn(&Edge) -> bool) -> States {
        let steps = self.edges().filter(|(_, edge)| is_allowed(edge));
        let links =
            DiGraph::<(), ()>::from_edges(steps.map(|(from, it)| (from as u32, it.target as u32)));
        let mut fair = States::new();
        for component in tarjan_scc(&links) {
            let states: States = component.iter().map(|node| node.index()).collect();
            let inside = states.iter().flat_map(|from| &self.graph.edges[*from]);
            let inside: Vec<_> =
                inside.filter(|it| is_allowed(it) && states.contains(&it.target)).collect();
            let recurs = |it: &Predicate| inside.iter().any(|edge| self.meets(&edge.goals, *it));
            if inside.iter().any(|edge| self.is_progress(edge.input))
                && self.fairness.iter().all(recurs)
            {
                fair.extend(states);
            }
        }
        self.can_reach(fair, is_allowed)
    }

    fn last_state(&self, trace: &Trace) -> usize {
        let mut state = trace.state(trace.last());
        let caps = self.machine.caps();
        for clock in self.machine.with_role(Role::Clock) {
            state[clock.index()] = state[clock.index()].min(caps.of(clock) + 1);
        }
        self.graph.states.get_index_of(&state).unwrap()
    }
}
