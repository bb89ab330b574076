//! What the engines working on one question share: its goals' states, and what has been learnt.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock, mpsc};

use super::control::lock;
use super::{Control, Engine, Options, Outcome, Question, Reduction, local};
use crate::model::{Op, Predicate, Rewrite, Term, Terms, VariableId};
use crate::sim::Machine;
use crate::system::{Guarded, Setting, System, relax};

pub(super) struct Board {
    pub question: Question,
    pub options: Options,
    pub control: Control,
    is_open: Vec<AtomicBool>,
    is_proved: Vec<AtomicBool>,
    /// `None` once no engine has more to try.
    results: mpsc::Sender<Option<(usize, Outcome)>>,
    setting: OnceLock<Setting>,
    relaxed: OnceLock<Option<Arc<Machine>>>,
    invariants: Mutex<Invariants>,
    /// For each goal, why engines gave up on it, and a step that breaks its induction.
    excuses: Mutex<Vec<(Vec<String>, Option<String>)>>,
    failure: OnceLock<String>,
}

/// Terms over registers that hold in every reachable state, each with the registers it reads.
#[derive(Default)]
struct Invariants {
    terms: Terms,
    known: indexmap::IndexMap<Term, Vec<VariableId>>,
}

impl Board {
    pub fn new(
        question: Question,
        options: Options,
        control: Control,
        results: mpsc::Sender<Option<(usize, Outcome)>>,
    ) -> Board {
        let flags = |value| question.goals.iter().map(|_| AtomicBool::new(value)).collect();
        Board {
            is_open: flags(true),
            is_proved: flags(false),
            excuses: Mutex::new(vec![Default::default(); question.goals.len()]),
            question,
            options,
            control,
            results,
            setting: OnceLock::new(),
            relaxed: OnceLock::new(),
            invariants: Mutex::default(),
            failure: OnceLock::new(),
        }
    }

    pub fn is_open(&self, goal: usize) -> bool {
        self.is_open[goal].load(Ordering::Relaxed)
    }

    pub fn open_goals(&self) -> Vec<usize> {
        (0..self.is_open.len()).filter(|goal| self.is_open(*goal)).collect()
    }

    pub fn predicates(&self, goals: &[usize]) -> Vec<Predicate> {
        goals.iter().map(|goal| self.question.goals[*goal]).collect()
    }

    pub fn setting(&self) -> &Setting {
        self.setting.get_or_init(|| local::setting(&self.question, &self.options, &self.control))
    }

    pub fn relaxed(&self) -> Option<&Arc<Machine>> {
        let relax = || {
            let [ticks, regions] =
                [Reduction::Ticks, Reduction::Regions].map(|it| self.options.uses(it));
            relax::relaxed(&self.question.machine, &self.question.goals, ticks, regions)
        };
        self.relaxed.get_or_init(|| if self.options.shortest { None } else { relax() }).as_ref()
    }

    /// Says whether the goal was still open.
    pub fn settle(&self, goal: usize, outcome: Outcome) -> bool {
        let is_proof = matches!(outcome, Outcome::Unreachable { .. });
        let was_open = self.is_open[goal].swap(false, Ordering::SeqCst);
        if was_open {
            self.is_proved[goal].store(is_proof, Ordering::SeqCst);
            let _ = self.results.send(Some((goal, outcome)));
        } else {
            let was_proved = self.is_proved[goal].load(Ordering::SeqCst);
            assert!(
                is_proof || !was_proved,
                "one engine reached a goal that another proved unreachable"
            );
        }
        was_open
    }

    pub fn excuse(&self, goal: usize, engine: Engine, reason: &str) {
        lock(&self.excuses)[goal].0.push(format!("{}: {reason}", engine.name()));
    }

    pub fn give_example(&self, goal: usize, example: String) {
        lock(&self.excuses)[goal].1 = Some(example);
    }

    /// The outcome of a goal that was left open.
    pub fn unknown(&self, goal: usize, control: &Control) -> Outcome {
        let (mut reasons, example) = lock(&self.excuses)[goal].clone();
        reasons.splice(..0, self.failure.get().cloned().or(control.reason().map(String::from)));
        Outcome::Unknown { reason: reasons.join("; "), example }
    }

    /// Runs `work`, turning a panic into the end of the question.
    pub fn guard(&self, work: impl FnOnce(), is_last: bool) {
        let result = catch_unwind(AssertUnwindSafe(work));
        if let Err(panic) = &result {
            self.failure.get_or_init(|| super::control::panic_message(&**panic));
        }
        if is_last || result.is_err() {
            let _ = self.results.send(None);
        }
    }

    /// Shares terms of `system` that have been proved to hold in every reachable state.
    pub fn learn(&self, system: &System, invariants: impl IntoIterator<Item = Term>) {
        let Invariants { terms, known } = &mut *lock(&self.invariants);
        let mut rewrite = Rewrite::default();
        for invariant in invariants {
            let term = rewrite.apply(Some(&system.terms), terms, invariant, |_, _| None);
            known.entry(term).or_insert_with(|| terms.variables([term]));
        }
    }

    /// Adds to a system's facts what has been learnt about its registers.
    pub fn teach(&self, system: &mut System) {
        let invariants = lock(&self.invariants);
        let (mut rewrite, registers) = (Rewrite::default(), &system.registers);
        for (&term, variables) in &invariants.known {
            if variables.iter().all(|id| registers.contains_key(id)) {
                let register = |_: &mut Terms, op: Op| Some(registers[&op.variable()?].now);
                let term =
                    rewrite.apply(Some(&invariants.terms), &mut system.terms, term, register);
                system.facts.push(Guarded { term, owner: None });
            }
        }
    }
}
