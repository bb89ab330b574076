//! Constrained Horn clauses, for Z3's Spacer. They have a solution exactly if the assertions hold.

use std::fmt::Write;

use super::{Script, any, apply, comment, labelled, listed};
use crate::exchange::Export;
use crate::sim::Machine;
use crate::spec::StatementKind;

pub fn horn(machine: &Machine) -> Export {
    let script = Script::new(machine, &machine.terms);
    // One answer cannot say that some states are reached and that others are not.
    let asks_for_a_run =
        machine.assertions.len() == 1 && machine.assertions[0].kind == StatementKind::Reachable;
    let mut text = script.heading();
    text += if asks_for_a_run {
        "; The answer is unsat if the assertion is met by some run, and sat if by none.\n"
    } else {
        "; The answer is sat if every assertion below holds, and unsat if one is violated.\n"
    };
    text += "(set-logic HORN)\n";
    text += &script.vocabulary();
    let sorts: Vec<_> = script.state(0).iter().map(|it| it.sort).collect();
    let _ = writeln!(text, "(declare-fun reached ({}) Bool)", sorts.join(" "));

    let mut left_out = Vec::new();
    let mut on_states = Vec::new();
    let mut on_steps = Vec::new();
    for assertion in &machine.assertions {
        if !assertion.is_invariant() && !asks_for_a_run {
            let _ = writeln!(text, "; Left out: {}", comment(&assertion.name));
            left_out.push(assertion.name.clone());
            continue;
        }
        for claim in assertion.claims() {
            let formula = script.formula(&[claim.term]);
            let goal = if asks_for_a_run { formula } else { format!("(not {formula})") };
            let goals = if claim.two_state { &mut on_steps } else { &mut on_states };
            goals.push(labelled(&assertion.name, &goal));
        }
    }

    let in_state = listed(&[reached(&script, 0), script.typed()]);
    let on_step = listed(&[in_state.clone(), script.step()]);
    text += &clause(&script, "The start", 0, &script.start(), &reached(&script, 0));
    text += &clause(&script, "A step", 1, &on_step, &reached(&script, 1));
    for (last, premise, goals) in [(0, in_state, on_states), (1, on_step, on_steps)] {
        if !goals.is_empty() {
            let body = listed(&[premise, any(&goals)]);
            text += &clause(&script, "What no run is to meet", last, &body, "false");
        }
    }
    text += "(check-sat)\n";
    Export { bytes: text.into(), left_out }
}

fn reached(script: &Script, state: usize) -> String {
    let symbols: Vec<_> = script.state(state).into_iter().map(|it| it.symbol).collect();
    if symbols.is_empty() { "reached".into() } else { apply("reached", &symbols) }
}

/// That `body` implies `head`, whatever states 0 to `last` are.
fn clause(script: &Script, title: &str, last: usize, body: &str, head: &str) -> String {
    let symbols = script.symbols(last);
    let bound: Vec<_> = symbols.iter().map(|it| format!("({} {})", it.symbol, it.sort)).collect();
    let mut formula = format!("(=> {body}\n  {head})");
    if !bound.is_empty() {
        formula = format!("(forall ({})\n  {formula})", bound.join(" "));
    }
    format!("\n; {title}\n(assert {formula})\n")
}
