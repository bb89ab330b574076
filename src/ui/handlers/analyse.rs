//! Starts and stops analyses.

use std::path::Path;
use std::sync::Arc;

use crate::analysis::compare::{behaviour, changes};
use crate::analysis::testing::{self, Coverage};
use crate::analysis::{Analyst, invariants, mutation, verify};
use crate::engines::{Engine, Options};
use crate::exchange::conform;
use crate::exchange::runs;
use crate::samples::SAMPLES;
use crate::sim::{Machine, scenario};
use crate::ui::command::AnalyseCommand;
use crate::ui::jobs::{Job, Outbox, Task};
use crate::ui::results::{Comparison, Painted, ScenarioResult, ScenarioSource, VerifierNews};
use crate::ui::state::TIME_LIMITS;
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

    fn task<T: Send + 'static>(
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
            AnalyseCommand::Verify(request, engine) => self.verify(request, engine),
            AnalyseCommand::Invariants => {
                self.state.results.invariants =
                    self.task(|machine, analyst, _| Ok(invariants::generate(machine, &analyst)))
            }
            AnalyseCommand::Scenarios => {
                let folder = self.state.document.folder().map(Path::to_path_buf);
                let tour = self.state.sample.map(|index| {
                    ("tour.scenario".to_string(), SAMPLES[index].scenario.to_string())
                });
                self.state.results.scenarios = self.task(move |machine, _, outbox| {
                    let texts = match &folder {
                        Some(folder) => {
                            runs::read_all(folder).map_err(|cause| cause.to_string())?
                        }
                        None => vec![tour.ok_or(
                            "Save the specification first: its scenarios are the files beside it.",
                        )?],
                    };
                    Ok(run_scenarios(machine, folder.as_deref(), texts, outbox))
                });
            }
            AnalyseCommand::Tests(criteria) => {
                self.state.results.tests = self.task(move |machine, analyst, outbox| {
                    let suite = testing::generate(machine, &criteria, &analyst, |done, total| {
                        outbox.advance(done, total)
                    });
                    let mut cells = rustc_hash::FxHashMap::default();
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
            AnalyseCommand::VerifyOnEdit(is_wanted) => {
                self.state.settings.verify_on_edit = is_wanted
            }
        }
    }

    fn verify(&mut self, request: verify::Request, engine: Engine) {
        let memory = self.state.document.memory.clone();
        let Task { job, revision, .. } = self.task(move |machine, mut analyst, outbox| {
            analyst.options.engine = engine;
            let keys = memory.verdict_keys(machine);
            let mut done = 0;
            let total =
                if request.only.is_empty() { machine.assertions.len() } else { request.only.len() };
            let send = |verdict: &verify::Verdict| {
                if let Some(key) = keys.get(&verdict.entry) {
                    outbox.send(VerifierNews::Verdict(verdict.clone().into(), *key));
                }
            };
            let verification = verify::verify(machine, &request, &analyst, |verdict| {
                done += 1;
                outbox.advance(done.min(total), total);
                send(verdict);
            });
            // Vacuity and caveats are settled after the verdict itself.
            for verdict in &verification.verdicts {
                send(verdict);
            }
            Ok(VerifierNews::Done(verification))
        });
        let verifier = &mut self.state.results.verifier;
        verifier.job = job;
        verifier.last = None;
        verifier.revision = Some(revision);
    }

    pub(in crate::ui) fn follow_analyses(&mut self) {
        self.state.results.poll();
        let checked = &self.state.document.checked;
        let revision = self.state.document.history.revision();
        let is_due = checked.can_run
            && checked.revision == revision
            && self.state.results.verifier.revision != Some(revision);
        if self.state.settings.verify_on_edit && is_due {
            self.verify(Default::default(), Engine::Auto);
        }
    }
}

fn run_scenarios<T>(
    machine: &Arc<Machine>,
    folder: Option<&Path>,
    texts: Vec<(String, String)>,
    outbox: &Outbox<T>,
) -> Painted<Vec<ScenarioResult>> {
    let all_cells = machine
        .tables()
        .flat_map(|(_, table)| (0..table.rules.len()).map(|rule| (table.cell(rule), false)));
    let mut painted = Painted { value: Vec::new(), cells: all_cells.collect() };
    let covered = testing::cells_covered(machine);
    let total = texts.len();
    for (name, text) in texts.into_iter().take_while(|_| !outbox.control.is_over()) {
        let run = scenario::run(machine, &text);
        painted.cells.extend(covered(&run.trace).into_iter().map(|cell| (cell, true)));
        let failure = run.trace.first_failure().map(|(_, what)| what);
        let source = match folder {
            Some(folder) => ScenarioSource::File(folder.join(&name)),
            None => ScenarioSource::Text(text),
        };
        painted.value.push(ScenarioResult {
            name,
            source,
            steps: run.trace.last(),
            problem: failure.or(run.error.map(|it| it.to_string())),
        });
        outbox.advance(painted.value.len(), total);
    }
    painted
}
