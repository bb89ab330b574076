//! Goals on whole runs that one step, from any state, shows to be unreachable.
//!
//! There is no deadlock if every state allows one of a few moves that no deadline can forbid: one
//! unit of time or, without time, the smallest change of some input. There is no time-lock if one
//! unit is allowed wherever any amount is. There is no lasso if every trigger is answered at once,
//! and no trap if one such move, or a number's jump to an end of its range, always meets the predicate.

use super::prover::{Prover, obligations};
use super::schedule::credited;
use super::{Board, Engine, Goal, Outcome, Proof};
use crate::model::{Predicate, Rewrite, Term};
use crate::system::{Mover, Slicing, Split, Transitions};

/// More inputs than this seldom show what these have not.
const MOST_INPUTS_TRIED: usize = 64;
const MOST_CONFLICTS: u64 = 10_000;

pub(super) fn prove_in_one_step(board: &Board) {
    let engine = credited(board, Engine::Induction);
    let mut moves = None;
    for goal in board.open_goals() {
        if let Goal::Reach(_) | Goal::Temporal(_) = board.question.goals[goal] {
            continue;
        }
        let _stopwatch = board.stats.start(engine, &[goal], &board.control);
        let is_proved = match board.question.goals[goal] {
            Goal::Lasso { trigger, answer } => is_answered_at_once(board, trigger, answer),
            Goal::Trap(predicate) => is_one_move_away(board, predicate),
            goal => match moves.get_or_insert_with(|| Moves::new(board, &[])) {
                Some(moves) if goal == Goal::Deadlock => moves.is_one_allowed(board),
                Some(moves) => moves.is_unit_allowed_if_any(board),
                None => false,
            },
        };
        if is_proved {
            board.settle(goal, Outcome::Unreachable(Proof { engine, invariant: None }));
        }
    }
}

fn is_answered_at_once(board: &Board, trigger: Predicate, answer: Predicate) -> bool {
    let system = board.system().sliced([trigger.term, answer.term], Slicing::Loose);
    let mut transitions = Transitions::new(&system, &[trigger, answer]);
    let [trigger, answer] = [transitions.targets[0], transitions.targets[1]];
    let terms = &mut transitions.terms;
    let waits = match (trigger.state, answer.state) {
        (Some(trigger), Some(answer)) => terms.and_not(trigger, answer),
        // No step answers a trigger that holds at the start.
        (Some(trigger), None) => trigger,
        (None, _) => terms.and_not(trigger.step, answer.step),
    };
    let Some((prover, split)) =
        Prover::new(&mut transitions, &[waits], &board.options.thresholds, &board.control)
    else {
        return false;
    };
    let cases = obligations(&split, 1);
    let is_possible = |case, term| can_hold(board, &prover, &transitions, case, term);
    if trigger.state.is_some() {
        return !is_possible(None, waits);
    }
    !cases.iter().any(|(case, list)| list.iter().any(|(_, term)| is_possible(*case, *term)))
}

/// Whether, from any state, `predicate` holds or some input can meet it in one plain move.
fn is_one_move_away(board: &Board, predicate: Predicate) -> bool {
    let Some(mut moves) = Moves::new(board, &[predicate]) else { return false };
    let mut options = Vec::from_iter(moves.transitions.targets[0].state);
    for case in (0..moves.transitions.cases.len()).rev().take(MOST_INPUTS_TRIED) {
        let own = moves.transitions.cases[case];
        match (own.mover, own.value) {
            (Mover::Time, _) => options.push(moves.allows(case, Term::ONE)),
            (_, None) => options.push(moves.split.under(case, 0)),
            (_, Some(value)) => {
                let bounds = moves.transitions.terms.bounds(value);
                for end in [bounds.low, bounds.high] {
                    let end = moves.transitions.terms.constant(end);
                    options.push(moves.allows(case, end));
                }
            }
        }
    }
    moves.is_one_sure(board, options)
}

/// The assumptions, as they apply to each input.
struct Moves {
    transitions: Transitions,
    prover: Prover,
    /// Its first term is whether the assumptions allow the step, and it meets what is wanted.
    split: Split,
}

impl Moves {
    fn new(board: &Board, wanted: &[Predicate]) -> Option<Moves> {
        let whole = board.system();
        let system =
            whole.sliced(wanted.iter().map(|it| it.term), Slicing::Assumptions).with_time(whole);
        let mut transitions = Transitions::new(&system, wanted);
        let limits = transitions.constraints.iter().filter(|limit| limit.owner.is_none());
        let allowed = transitions.terms.and(
            limits.map(|limit| limit.term).chain(transitions.targets.iter().map(|it| it.step)),
        );
        let (prover, split) =
            Prover::new(&mut transitions, &[allowed], &board.options.thresholds, &board.control)?;
        Some(Moves { transitions, prover, split })
    }

    fn is_one_allowed(&mut self, board: &Board) -> bool {
        let mut options = Vec::new();
        match self.time_case() {
            Some(case) => options.push(self.allows(case, Term::ONE)),
            // An input that no assumption mentions comes last, and is the likeliest.
            None => {
                for case in (0..self.transitions.cases.len()).rev().take(MOST_INPUTS_TRIED) {
                    options.extend(self.smallest_changes(case));
                }
            }
        }
        self.is_one_sure(board, options)
    }

    fn is_one_sure(&mut self, board: &Board, options: Vec<Term>) -> bool {
        let terms = &mut self.transitions.terms;
        let any = terms.or(options);
        let none = terms.not(any);
        !can_hold(board, &self.prover, &self.transitions, None, none)
    }

    fn is_unit_allowed_if_any(&mut self, board: &Board) -> bool {
        let Some(case) = self.time_case() else { return true };
        let unit = self.allows(case, Term::ONE);
        let only_more = self.transitions.terms.and_not(self.split.under(case, 0), unit);
        !can_hold(board, &self.prover, &self.transitions, None, only_more)
    }

    /// Whether each of the smallest moves of an input is allowed.
    fn smallest_changes(&mut self, case: usize) -> Vec<Term> {
        let own = self.transitions.cases[case];
        let (Mover::Variable(id), Some(_)) = (own.mover, own.value) else {
            return vec![self.split.under(case, 0)];
        };
        let now = self.transitions.values[&id].now;
        let bounds = self.transitions.terms.bounds(now);
        let mut changes = Vec::new();
        for change in [1, -1] {
            let value = self.transitions.terms.plus(now, change);
            let fits = self.transitions.terms.within(value, bounds);
            let allowed = self.allows(case, value);
            changes.push(self.transitions.terms.and([fits, allowed]));
        }
        changes
    }

    /// Whether the assumptions allow a case with this value.
    fn allows(&mut self, case: usize, value: Term) -> Term {
        let mut rewrite = Rewrite::default();
        if let Some(free) = self.transitions.cases[case].value {
            let bounds = self.transitions.terms.bounds(free);
            rewrite.set(free, self.transitions.terms.clamped(value, bounds));
        }
        rewrite.apply(None, &mut self.transitions.terms, self.split.under(case, 0), |_, _| None)
    }

    fn time_case(&self) -> Option<usize> {
        self.transitions.cases.iter().position(|case| case.mover == Mover::Time)
    }
}

/// False only if it is proved that `term` holds in no state.
fn can_hold(
    board: &Board,
    prover: &Prover,
    transitions: &Transitions,
    case: Option<usize>,
    term: Term,
) -> bool {
    if term == Term::FALSE {
        return false;
    }
    prover.ask(transitions, case, &board.control, |query| {
        let bit = query.bit(term);
        query.formula.limit_conflicts(MOST_CONFLICTS);
        query.can_meet_any([bit]) != Some(false)
    })
}
