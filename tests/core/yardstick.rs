//! What exhaustive search says of a specification, and the comparison of `verify` with it.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use scr::analysis::Analyst;
use scr::analysis::verify::{self, Request, Status, Verification};
use scr::engines::{Engine, Options, Reduction, Thresholds};
use scr::model::{Kind, Predicate};
use scr::sim::exhaustive::{self, StateGraph};
use scr::sim::{Machine, Trace, scenario};
use scr::work::Control;

/// Random specifications that need more steps than this are passed over.
pub const MOST_STEPS: usize = 20_000;

pub struct Yardstick {
    pub machine: Arc<Machine>,
    pub goals: Vec<Predicate>,
    /// For each assertion, the positions of the goals that violate it, and of its premises.
    pub violations: Vec<Range<usize>>,
    premises: Vec<Range<usize>>,
    pub graph: StateGraph,
}

pub fn analyst(engine: Engine, without: &[Reduction]) -> Analyst {
    // A search that cannot prove would go on for ever; it may answer "unknown", so no test
    // depends on how far it gets.
    let patience = if engine.is_complete() { None } else { Some(Duration::from_millis(25)) };
    let options = Options { engine, without: without.to_vec(), ..Options::single() };
    Analyst { options, control: Control::new(patience), memory: None }
}

/// The same, on several threads and with the shortcuts that are meant for large systems.
pub fn analyst_as_if_large(engine: Engine, without: &[Reduction]) -> Analyst {
    let mut analyst = analyst(engine, without);
    analyst.options.threads = 3;
    analyst.options.thresholds = Thresholds::LOWEST;
    analyst
}

/// Runs a scenario, every line of which must be accepted.
pub fn replay(machine: &Arc<Machine>, text: &str) -> Result<Trace, String> {
    let run = scenario::run(machine, text);
    run.error.map_or(Ok(run.trace), |error| Err(format!("{}, in\n{text}", error.message)))
}

pub fn require(holds: bool, complaint: impl FnOnce() -> String) -> Result<(), String> {
    if holds { Ok(()) } else { Err(complaint()) }
}

impl Yardstick {
    /// `None` if the search needs more than `most_steps`. All assertions must be invariants.
    pub fn new(machine: &Arc<Machine>, most_steps: usize) -> Option<Yardstick> {
        let mut violations = Vec::new();
        let mut premises = Vec::new();
        let (extended, goals) = machine.extended(|model| {
            let mut goals = Vec::new();
            for assertion in &machine.assertions {
                let first = goals.len();
                goals.extend(assertion.claims().map(|it| it.with(model.terms.not(it.term))));
                violations.push(first..goals.len());
                let first = goals.len();
                goals.extend(assertion.conclusions.iter().map(|it| it.premises));
                premises.push(first..goals.len());
            }
            goals
        });
        let graph = exhaustive::explore(&extended, &goals, most_steps)?;
        Some(Yardstick { machine: extended, goals, violations, premises, graph })
    }

    pub fn shortest_violation(&self, assertion: usize) -> Option<usize> {
        self.graph.shortest[self.violations[assertion].clone()].iter().flatten().min().copied()
    }

    pub fn is_vacuous(&self, assertion: usize) -> bool {
        self.graph.shortest[self.premises[assertion].clone()].iter().all(Option::is_none)
    }

    pub fn faults(&self) -> BTreeSet<(Kind, String)> {
        self.graph.faults.iter().map(|(kind, id)| (*kind, self.machine[*id].name.clone())).collect()
    }

    /// Verifies with one engine, and says how the result differs from exhaustive search.
    pub fn hold(&self, engine: Engine, without: &[Reduction]) -> Result<Verification, String> {
        self.hold_with(&analyst(engine, without))
    }

    pub fn hold_with(&self, analyst: &Analyst) -> Result<Verification, String> {
        let found = verify::verify(&self.machine, &Request::default(), analyst, |_| {});
        self.compare(&found, analyst.options.engine.is_complete())
            .map_err(|complaint| format!("{complaint}, with {:?}", analyst.options))?;
        Ok(found)
    }

    pub fn compare(&self, found: &Verification, must_decide: bool) -> Result<(), String> {
        require(found.verdicts.len() == self.violations.len(), || "a verdict is missing".into())?;
        for (index, verdict) in found.verdicts.iter().enumerate() {
            let (shortest, is_vacuous) = (self.shortest_violation(index), self.is_vacuous(index));
            let is_right = match verdict.status {
                Status::Proved => shortest.is_none(),
                Status::Violated => {
                    let trace = replay(&self.machine, &verdict.scenario().unwrap_or("?".into()))?;
                    shortest.is_some_and(|it| {
                        it == trace.last() || it < trace.last() && !verdict.is_shortest
                    }) && trace.steps()[trace.last()].violations.contains(&index)
                }
                Status::Unknown => {
                    // An engine that panics is caught, and must not pass for one that ran out of time.
                    !must_decide && verdict.reason.as_ref().is_some_and(|it| !it.contains(FAILURE))
                }
            };
            require(
                is_right
                    && verdict
                        .vacuous
                        .map_or(!must_decide, |it| it == (is_vacuous && shortest.is_none())),
                || format!("expected shortest {shortest:?}, vacuous {is_vacuous}; got {verdict:?}"),
            )?;
        }
        let (expected, mut reported) = (self.faults(), BTreeSet::new());
        for finding in &found.faults {
            let fault = (finding.problem.kind, finding.subject.clone());
            let is_right = match &finding.scenario {
                Some(text) => {
                    let trace = replay(&self.machine, text)?;
                    let mut shown = trace.steps()[trace.last()].faults.iter();
                    expected.contains(&fault)
                        && shown.any(|it| {
                            it.kind == fault.0 && self.machine[it.variable].name == fault.1
                        })
                }
                None => !must_decide && finding.reachable.is_none(),
            };
            require(is_right, || format!("expected the faults {expected:?}; got {finding:?}"))?;
            reported.extend(finding.subjects().iter().map(|name| (fault.0, name.clone())));
        }
        require(expected.is_subset(&reported) && (!must_decide || expected == reported), || {
            format!("expected the faults {expected:?}; got {reported:?}")
        })
    }
}

const FAILURE: &str = "internal error";
