//! Reachability, recovery, response and deadlock, against the state graph.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use petgraph::algo::tarjan_scc;
use petgraph::graph::DiGraph;
use scr::analysis::verify::{self, Request};
use scr::engines::{self, Engine, Goal, Outcome, Question, Reduction};
use scr::model::{Evaluator, Predicate, Role};
use scr::sim::exhaustive::{Edge, StateGraph, explore};
use scr::sim::{Input, Machine, Trace};
use scr::spec::{Spec, StatementKind};

use crate::generator;
use crate::samples::for_each_seed;
use crate::yardstick::{MOST_STEPS, analyst, replay};

type States = HashSet<usize>;

/// The positions of the goals that the graph is searched with. Those of fairness follow.
const ANSWER: usize = 0;
const TRIGGER: usize = 1;

fn edges(graph: &StateGraph) -> impl Iterator<Item = (usize, &Edge)> {
    graph.edges.iter().enumerate().flat_map(|(from, all)| all.iter().map(move |it| (from, it)))
}

fn can_reach(graph: &StateGraph, mut targets: States, allowed: impl Fn(&Edge) -> bool) -> States {
    let mut sources = vec![Vec::new(); graph.edges.len()];
    edges(graph)
        .filter(|it| allowed(it.1))
        .for_each(|(from, edge)| sources[edge.target].push(from));
    let mut waiting: Vec<_> = targets.iter().copied().collect();
    while let Some(state) = waiting.pop() {
        waiting.extend(sources[state].iter().filter(|from| targets.insert(**from)));
    }
    targets
}

fn is_progress(machine: &Machine, input: Input) -> bool {
    !machine.is_timed() || matches!(input, Input::Wait(_))
}

/// The states that start an endless, fair run of allowed steps.
fn fair_states(machine: &Machine, graph: &StateGraph, allowed: impl Fn(&Edge) -> bool) -> States {
    let steps = || edges(graph).filter(|it| allowed(it.1));
    let links =
        DiGraph::<(), ()>::from_edges(steps().map(|(from, it)| (from as u32, it.target as u32)));
    let mut fair = States::new();
    for component in tarjan_scc(&links) {
        let states: States = component.iter().map(|node| node.index()).collect();
        let inside = states.iter().flat_map(|from| &graph.edges[*from]);
        let inside: Vec<_> =
            inside.filter(|it| allowed(it) && states.contains(&it.target)).collect();
        let recurs = |goal| inside.iter().any(|edge| edge.goals.contains(&goal));
        if inside.iter().any(|edge| is_progress(machine, edge.input))
            && (TRIGGER + 1..graph.shortest.len()).all(recurs)
        {
            fair.extend(states);
        }
    }
    can_reach(graph, fair, allowed)
}

/// The states in which a goal has just been met, and `also` holds of the step that met it.
fn meeting(graph: &StateGraph, goal: usize, also: impl Fn(&Edge) -> bool) -> States {
    let steps = edges(graph).filter(|(_, edge)| edge.goals.contains(&goal) && also(edge));
    steps.map(|(_, edge)| edge.target).collect()
}

fn at_start(graph: &StateGraph, goal: usize) -> bool {
    graph.shortest[goal] == Some(0)
}

fn last_state(graph: &StateGraph, trace: &Trace) -> usize {
    let (machine, mut state) = (trace.machine(), trace.state(trace.last()));
    let caps = machine.caps();
    for clock in machine.with_role(Role::Clock) {
        state[clock.index()] = state[clock.index()].min(caps.of(clock) + 1);
    }
    graph.states.get_index_of(&state).unwrap()
}

fn response_headline(machine: &Machine, graph: &StateGraph) -> &'static str {
    let unanswered = |edge: &Edge| !edge.goals.contains(&ANSWER);
    let (mut asked, mut waiting) =
        (meeting(graph, TRIGGER, |_| true), meeting(graph, TRIGGER, unanswered));
    asked.extend(at_start(graph, TRIGGER).then_some(0));
    waiting.extend((at_start(graph, TRIGGER) && !at_start(graph, ANSWER)).then_some(0));
    if !waiting.is_disjoint(&fair_states(machine, graph, unanswered)) {
        "violated"
    } else if asked.is_disjoint(&fair_states(machine, graph, |_| true)) {
        "vacuous"
    } else {
        "proved"
    }
}

fn assert_starves_fairly(trace: &Trace, goals: &[Predicate]) {
    assert!(trace.loop_closes());
    let (start, mut evaluator) = (trace.loop_start.unwrap(), Evaluator::default());
    let mut last_met =
        |goal| (0..=trace.last()).rfind(|step| trace.holds(&mut evaluator, goal, *step));
    assert!(goals[TRIGGER + 1..].iter().all(|duty| last_met(*duty) > Some(start)));
    assert!(last_met(goals[TRIGGER]) > last_met(goals[ANSWER]));
    assert!(last_met(goals[ANSWER]) <= Some(start));
    assert!(trace.moves()[start..].iter().any(|it| is_progress(trace.machine(), it.input)));
}

/// Gives each assertion's kind and outcome, or nothing if there are too many states.
fn hold_assertions(spec: &Spec, without: &[Reduction]) -> Vec<String> {
    let (machine, mut outcomes) = (Machine::new(spec), Vec::new());
    if explore(&machine, &[], MOST_STEPS).is_none() {
        return outcomes;
    }
    let found =
        verify::verify(&machine, &Request::default(), &analyst(Engine::Auto, without), |_| {});
    let fairness = machine.assumptions.iter().filter(|it| it.kind == StatementKind::Fairness);
    for (assertion, verdict) in machine.assertions.iter().zip(&found.verdicts) {
        let sides = [assertion.predicate, assertion.trigger.unwrap_or(assertion.predicate)];
        let goals: Vec<_> =
            sides.into_iter().chain(fairness.clone().map(|it| it.predicate)).collect();
        let graph = explore(&machine, &goals, MOST_STEPS).unwrap();
        let trace = verdict.scenario().map(|text| replay(&machine, &text).unwrap());
        let expected = match assertion.kind {
            StatementKind::Response => {
                trace.iter().for_each(|trace| assert_starves_fairly(trace, &goals));
                response_headline(&machine, &graph)
            }
            StatementKind::Recoverable => {
                let mut homes = meeting(&graph, ANSWER, |_| true);
                homes.extend(at_start(&graph, ANSWER).then_some(0));
                let safe = can_reach(&graph, homes, |_| true);
                assert!(
                    trace.is_none_or(|it| !safe.contains(&last_state(&graph, &it))),
                    "{verdict:?}"
                );
                if safe.len() == graph.states.len() { "proved" } else { "violated" }
            }
            _ if graph.shortest[ANSWER].is_some() => "proved",
            _ => "violated",
        };
        assert_eq!(verdict.headline(), expected, "{verdict:?}");
        outcomes.push(format!("{:?} {expected}", assertion.kind));
    }
    outcomes
}

/// Says whether there is a deadlock, unless there are too many states.
fn hold_deadlock(machine: &Arc<Machine>, without: &[Reduction]) -> Option<bool> {
    let graph = explore(machine, &[], MOST_STEPS)?;
    let moving = edges(&graph).filter(|it| is_progress(machine, it.1.input)).map(|it| it.0);
    let live = can_reach(&graph, moving.collect(), |_| true);
    let analyst = analyst(Engine::Auto, without);
    let question = Question::new(machine, [Goal::Deadlock]);
    match engines::decide(question, &analyst.options, &analyst.control).remove(0) {
        Outcome::Unreachable(_) => assert_eq!(live.len(), graph.states.len()),
        Outcome::Reached { run, .. } => {
            assert!(!live.contains(&last_state(&graph, &Trace::of(machine, &run.moves).unwrap())));
        }
        Outcome::Unknown { reason, .. } => panic!("{reason}"),
    }
    Some(live.len() < graph.states.len())
}

fn switched_off(seed: u64) -> &'static [Reduction] {
    if seed.is_multiple_of(4) { &[Reduction::Slicing] } else { &[] }
}

#[test]
fn assertions_about_the_future_agree_with_the_state_graph() {
    let mut counts = BTreeMap::<String, usize>::new();
    for_each_seed(0..120, generator::spec_about_the_future, |seed, spec| {
        for outcome in hold_assertions(spec, switched_off(seed)) {
            *counts.entry(outcome).or_default() += 1;
        }
    });
    println!("{counts:?}");
    assert!(counts.len() == 7 && counts.values().all(|count| *count >= 8), "{counts:?}");
}

#[test]
fn deadlocks_agree_with_the_state_graph() {
    let mut deadlocks = 0;
    for_each_seed(1000..1200, generator::spec, |seed, spec| {
        deadlocks +=
            usize::from(hold_deadlock(&Machine::new(spec), switched_off(seed)) == Some(true));
    });
    assert!(deadlocks >= 5, "only {deadlocks} deadlocks");
}
