//! Starts and stops analyses.

use std::sync::Arc;
use std::time::{Duration, Instant};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::compare::{behaviour, changes};
use crate::analysis::testing::{self, Coverage};
use crate::analysis::{Analyst, Memory, bounds, invariants, mutation, verify};
use crate::engines::{Engine, Options};
use crate::exchange::conform;
use crate::sim::Machine;
use crate::ui::command::AnalyseCommand;
use crate::ui::jobs::{Job, Outbox, Task};
use crate::ui::pages::Page;
use crate::ui::results::{Bounded, Comparison, Painted};
use crate::ui::state::{State, TIME_LIMITS};
use crate::ui::verifier::{Attempt, Member, VerifierNews};
use crate::ui::workbench::Workbench;
use crate::work::Control;

impl Workbench {
    /// Makes an analyst that shares what this document's earlier analyses have learnt.
    pub(super) fn analyst(&self) -> impl Fn(&Control) -> Analyst + Send + use<> {
        let memory = self.state.document.memory.clone();
        move |control| Analyst {
            options: Options::default(),
            control: control.clone(),
            memory: Some(memory.clone()),
        }
    }

    pub(super) fn task<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Arc<Machine>, Analyst, &Outbox<T>) -> Result<T, String> + Send + 'static,
    ) -> Task<T> {
        let version = self.state.document.version();
        let analyst = self.analyst();
        let revision = version.revision;
        let job = Job::start(&self.context, None, move |outbox| {
            work(version.runnable()?, analyst(&outbox.control), outbox)
        });
        Task { job: Some(job), result: None, revision }
    }

    pub(super) fn analyse(&mut self, command: AnalyseCommand) {
        match command {
            AnalyseCommand::Verify(request, engine) => self.verify(request, engine, None),
            AnalyseCommand::Invariants => {
                self.state.results.invariants =
                    self.task(|machine, analyst, _| Ok(invariants::generate(machine, &analyst)))
            }
            AnalyseCommand::Bounds(expression) => self.find_bounds(expression),
            AnalyseCommand::Scenarios => {
                self.run_scenarios();
                self.state.results.painted = Some(Page::Scenarios);
            }
            AnalyseCommand::Tests(criteria) => {
                self.state.results.tests = self.task(move |machine, analyst, outbox| {
                    let suite = testing::generate(machine, &criteria, &analyst, |done, total| {
                        outbox.advance(done, total)
                    });
                    let mut cells = FxHashMap::default();
                    for (obligation, coverage) in &suite.obligations {
                        *cells.entry(obligation.place).or_default() |=
                            matches!(coverage, Coverage::Covered(_));
                    }
                    Ok(Painted { value: Arc::new(suite), cells })
                });
            }
            AnalyseCommand::Mutate(request) => {
                self.state.results.mutation = self.task(move |machine, analyst, outbox| {
                    mutation::analyse(machine, &request, &analyst, |done, total| {
                        outbox.advance(done, total)
                    })
                });
            }
            AnalyseCommand::Compare(other, old) => {
                self.state.results.diff = self.task(move |machine, analyst, outbox| {
                    outbox.send(Comparison {
                        other: other.clone(),
                        changes: changes(&old, &machine.spec),
                        behaviour: None,
                    });
                    Ok(Comparison {
                        other,
                        changes: changes(&old, &machine.spec),
                        behaviour: Some(behaviour(&Machine::new(&old), machine, &analyst)),
                    })
                });
            }
            AnalyseCommand::Conform(request) => {
                self.state.results.conform = self.task(move |machine, analyst, outbox| {
                    conform::conform(machine, &request, &analyst, |done, total| {
                        outbox.advance(done, total)
                    })
                });
            }
            AnalyseCommand::Check(seconds) => {
                self.state.settings.check_seconds = seconds.min(*TIME_LIMITS.end());
                self.state.document.start_check(&self.context, self.state.settings.check_seconds);
            }
            AnalyseCommand::Stop(tab) => self.state.results.stop(tab),
            AnalyseCommand::Paint(tab) => self.state.results.painted = tab,
            AnalyseCommand::Automate { is_automatic, seconds } => {
                self.state.settings.verifies_automatically = is_automatic;
                self.state.settings.verify_seconds = seconds;
            }
        }
    }

    fn find_bounds(&mut self, expression: String) {
        self.state.results.bounds_of = expression.clone();
        self.state.results.bounds = self.task(move |machine, analyst, _| {
            let extremes = bounds::extremes(machine, &expression, &analyst)
                .map_err(|refusal| format!("`{expression}` has no bounds: {refusal}"))?;
            let unit = match machine.variable(&expression) {
                _ if extremes.is_time => machine.spec.header().time_unit.trim().into(),
                Some(id) => machine[id].unit.clone(),
                None => String::new(),
            };
            Ok(Bounded { expression, unit, extremes })
        });
        self.open(Page::Bounds);
    }

    fn verify(&mut self, request: verify::Request, engine: Engine, limit_seconds: Option<u64>) {
        let memory = self.state.document.memory.clone();
        let only = request.only.clone();
        let Task { job, revision, .. } = self.task(move |machine, mut analyst, outbox| {
            analyst.options.engine = engine;
            if let Some(seconds) = limit_seconds {
                analyst.control = analyst.control.within(Duration::from_secs(seconds));
            }
            Ok(report_verdicts(machine, &request, &analyst, &memory, outbox))
        });
        let verifier = &mut self.state.results.verifier;
        if only.is_empty() || verifier.outcome(&self.state.document).is_none() {
            verifier.last = None;
        }
        verifier.job = job;
        verifier.attempt = Some(Attempt { revision, started: Instant::now(), limit_seconds, only });
    }

    pub(in crate::ui) fn follow_analyses(&mut self) {
        self.state.results.poll();
        let State { document, results, settings, .. } = &self.state;
        let revision = document.history.revision();
        if !document.checked.can_run || document.checked.revision != revision {
            return;
        }
        let is_verified =
            results.verifier.attempt.as_ref().is_some_and(|it| it.revision == revision);
        let are_scenarios_run =
            results.are_scenarios_listed && results.scenarios.revision == revision;
        if settings.verifies_automatically
            && !is_verified
            && !document.machine().assertions.is_empty()
        {
            self.verify(Default::default(), Engine::Auto, Some(settings.verify_seconds));
        }
        if !are_scenarios_run {
            self.run_scenarios();
        }
    }
}

fn report_verdicts(
    machine: &Arc<Machine>,
    request: &verify::Request,
    analyst: &Analyst,
    memory: &Memory,
    outbox: &Outbox<VerifierNews>,
) -> VerifierNews {
    let keys = memory.verdict_keys(machine);
    let mut members = FxHashMap::<_, usize>::default();
    for assertion in machine.assertions.iter() {
        if request.only.is_empty() || request.only.contains(&assertion.entry) {
            *members.entry(assertion.entry).or_default() += 1;
        }
    }
    let total = members.values().sum();
    let send = |verdict: &verify::Verdict, is_settled| {
        let member = Box::new(Member { verdict: verdict.clone(), is_settled });
        let key = keys[&verdict.entry];
        outbox.send(VerifierNews::Verdict { member, key, members: members[&verdict.entry] });
    };
    let mut decided = FxHashSet::default();
    let verification = verify::verify(machine, request, analyst, |verdict| {
        decided.insert((verdict.entry, verdict.name.clone()));
        outbox.advance(decided.len(), total);
        send(verdict, false);
    });
    for verdict in &verification.verdicts {
        send(verdict, true);
    }
    VerifierNews::Done(verification)
}
