//! What the engines working on one question share: its systems, its goals' states, and lemmas.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, OnceLock, mpsc};

use super::evidence::Lemmas;
use super::stats::Stats;
use super::{Engine, Options, Outcome, Question, Reduction, local};
use crate::sim::Machine;
use crate::spec::counted;
use crate::system::{Relaxation, System};
use crate::work::{Control, lock, panic_message};

/// One question, while it is being worked on.
pub(super) struct Board {
    pub question: Question,
    pub options: Options,
    pub control: Control,
    pub lemmas: Mutex<Lemmas>,
    pub stats: Stats,
    /// For each goal that is settled, whether it was reached.
    settled: Vec<OnceLock<bool>>,
    /// `None` once no engine has more to try.
    results: mpsc::Sender<Option<(usize, Outcome)>>,
    system: OnceLock<System>,
    relaxed: OnceLock<Option<System>>,
    relaxed_machine: OnceLock<Arc<Machine>>,
    /// For each goal.
    setbacks: Mutex<Vec<Setbacks>>,
    /// Work on one goal alone, which is stopped when that is settled.
    attempts: Mutex<Vec<(usize, Control)>>,
    failure: OnceLock<String>,
    has_disagreement: OnceLock<()>,
}

/// What to say of a goal if it stays open.
#[derive(Clone, Default)]
struct Setbacks {
    /// Why each engine gave up.
    reasons: Vec<String>,
    /// A step that breaks its induction.
    example: Option<String>,
    /// No run of up to this many steps meets it.
    depth: usize,
}

impl Board {
    pub fn new(
        question: Question,
        options: Options,
        control: Control,
        results: mpsc::Sender<Option<(usize, Outcome)>>,
    ) -> Board {
        Board {
            settled: vec![OnceLock::new(); question.goals.len()],
            setbacks: Mutex::new(vec![Setbacks::default(); question.goals.len()]),
            question,
            options,
            control,
            results,
            lemmas: Mutex::default(),
            stats: Stats::default(),
            system: OnceLock::new(),
            relaxed: OnceLock::new(),
            relaxed_machine: OnceLock::new(),
            attempts: Mutex::default(),
            failure: OnceLock::new(),
            has_disagreement: OnceLock::new(),
        }
    }

    pub fn is_open(&self, goal: usize) -> bool {
        self.settled[goal].get().is_none()
    }

    pub fn open_goals(&self) -> Vec<usize> {
        (0..self.settled.len()).filter(|goal| self.is_open(*goal)).collect()
    }

    pub fn open_among(&self, goals: &[usize]) -> Vec<usize> {
        goals.iter().copied().filter(|goal| self.is_open(*goal)).collect()
    }

    /// The whole system, from which every task's is made.
    pub fn system(&self) -> &System {
        self.system.get_or_init(|| local::system(&self.question, &self.options, &self.control))
    }

    pub fn relaxed(&self) -> Option<&System> {
        let relax = || {
            if self.options.shortest {
                return None;
            }
            let relaxation = Relaxation {
                ticks: self.options.uses(Reduction::Ticks),
                regions: self.options.uses(Reduction::Regions),
            };
            let system = self.system();
            let goals =
                self.question.goals.iter().flat_map(|goal| goal.roots(&self.question.machine));
            system.relaxed(&goals.collect::<Vec<_>>(), relaxation)
        };
        self.relaxed.get_or_init(relax).as_ref()
    }

    /// The question's machine with the relaxed system's assumptions, on which plans can be shrunk.
    pub fn relaxed_machine(&self) -> Option<&Arc<Machine>> {
        let relaxed = self.relaxed()?;
        Some(self.relaxed_machine.get_or_init(|| {
            let (machine, ()) = self.question.machine.extended(|model| {
                model.terms.clone_from(&relaxed.terms);
                for requirement in relaxed.requirements().filter(|it| it.on_state.is_none()) {
                    model.assumptions[requirement.assumption].predicate.term = requirement.on_step;
                }
            });
            machine
        }))
    }

    /// Ends when `control` does, or as soon as the goal is settled.
    pub fn while_open(&self, goal: usize, control: &Control) -> Control {
        let own = control.child();
        lock(&self.attempts).push((goal, own.clone()));
        if !self.is_open(goal) {
            own.stop();
        }
        own
    }

    /// Says whether the goal was still open.
    pub fn settle(&self, goal: usize, outcome: Outcome) -> bool {
        let is_reached = outcome.run().is_some();
        if self.settled[goal].set(is_reached).is_ok() {
            for (_, control) in lock(&self.attempts).extract_if(.., |(own, _)| *own == goal) {
                control.stop();
            }
            // Nobody listens once the question has been answered.
            let _ = self.results.send(Some((goal, outcome)));
            return true;
        }
        if self.settled[goal].get() != Some(&is_reached) {
            self.has_disagreement.get_or_init(|| ());
            self.check_agreement();
        }
        false
    }

    /// Panics if a goal has been both reached and proved unreachable, in whichever order.
    pub fn check_agreement(&self) {
        assert!(
            self.has_disagreement.get().is_none(),
            "one engine reached a goal that another proved unreachable"
        );
    }

    pub fn note_giving_up(&self, goal: usize, engine: Engine, reason: &str) {
        lock(&self.setbacks)[goal].reasons.push(format!("{}: {reason}", engine.name()));
    }

    pub fn note_depth(&self, goal: usize, steps: usize) {
        let depth = &mut lock(&self.setbacks)[goal].depth;
        *depth = steps.max(*depth);
    }

    pub fn note_example(&self, goal: usize, example: String) {
        lock(&self.setbacks)[goal].example = Some(example);
    }

    /// The outcome of a goal that was left open.
    pub fn unknown(&self, goal: usize, control: &Control) -> Outcome {
        let Setbacks { reasons, example, depth } = lock(&self.setbacks)[goal].clone();
        let ending = self.failure.get().cloned().or(control.reason().map(String::from));
        let shown = (depth > 0)
            .then(|| format!("no scenario of up to {} shows it", counted(depth, "step")));
        let reasons: Vec<_> = ending.into_iter().chain(shown).chain(reasons).collect();
        Outcome::Unknown { reason: reasons.join("; "), example }
    }

    /// Runs `work`, turning a panic into the end of the question.
    pub fn catch_panic(&self, work: impl FnOnce()) {
        if let Err(panic) = catch_unwind(AssertUnwindSafe(work)) {
            self.failure.get_or_init(|| panic_message(&*panic));
            self.close();
        }
    }

    /// Says that no more goals will be settled.
    pub fn close(&self) {
        let _ = self.results.send(None);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engines::Proof;
    use crate::model::{Predicate, Term};
    use crate::sim::Run;

    #[test]
    fn a_proof_and_a_trace_of_one_goal_are_an_error_in_either_order() {
        let machine = Machine::new(&Default::default());
        let trace = Outcome::Reached { run: Run::new(&machine, Vec::new()), engine: Engine::Bmc };
        let proof = Outcome::Unreachable(Proof { engine: Engine::Pdr, invariant: None });
        for (first, second) in [(&trace, &proof), (&proof, &trace), (&proof, &proof)] {
            let question = Question::new(&machine, [Predicate::state(Term::TRUE)]);
            let board =
                Board::new(question, Options::single(), Control::new(None), mpsc::channel().0);
            assert!(board.settle(0, first.clone()));
            board.catch_panic(|| assert!(!board.settle(0, second.clone())));
            let is_loud = catch_unwind(AssertUnwindSafe(|| board.check_agreement())).is_err();
            assert_eq!(is_loud, first.is_reachable() != second.is_reachable());
        }
    }
}
