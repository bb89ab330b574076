//! SMV, for NuSMV. With `mover = 0` nothing moves, which is no step but leaves no state stuck.

use std::fmt::Write;

use super::comment;
use super::printer::{Dialect, Printer};
use super::temporal::Spelling;
use crate::exchange::Export;
use crate::model::{Domain, Predicate, Role};
use crate::sim::Machine;
use crate::spec::StatementKind;

const SMV: Dialect = Dialect {
    name: "SMV",
    reserved: "process array of boolean integer real word word1 bool signed unsigned extend resize sizeof uwconst swconst case esac \
        mod next init union in xor xnor self count abs max min toint floor main typeof clock time sin cos tan exp ln pow sqrt pi \
        Integer Real Word mover elapsed moved stepped",
    reserved_starts: "",
    truths: ["FALSE", "TRUE"],
    operators: ["&", "|", "=", "mod"],
    branch: |condition, then, otherwise| format!("(({condition}) ? ({then}) : ({otherwise}))"),
    old: |name| name.into(),
    new: |name| format!("next({name})"),
};

const LTL: Spelling = Spelling {
    truths: ["FALSE", "TRUE"],
    connectives: ["&", "|"],
    always: "G",
    eventually: "F",
    next: |formula| format!("(X {formula})"),
};

pub fn smv(machine: &Machine) -> Result<Export, String> {
    let mut printer = Printer::new(machine, &SMV)?;
    let inputs: Vec<_> = machine.with_role(Role::Monitored).collect();
    let mut text = format!(
        "-- {}\n-- Written by SCR Workbench. Decimals count units of their last place.\n",
        comment(&machine.spec.header().name)
    );
    let _ = writeln!(text, "MODULE main\nIVAR\n  mover : 0..{};", inputs.len() + 1);
    let time = inputs.len() + 1;
    if machine.is_timed() {
        let _ = writeln!(
            text,
            "  elapsed : 0..{};\nTRANS (mover = {time}) <-> (elapsed > 0)",
            printer.caps.elapsed
        );
    } else {
        let _ = writeln!(text, "TRANS mover != {time}");
    }
    text.extend(
        printer
            .values
            .iter()
            .map(|((_, position), name)| format!("DEFINE {name} := {position};\n")),
    );
    let followers = printer.followers(false);
    for id in machine.order() {
        let (name, bounds) = (printer.name(id), printer.bounds(id));
        let kind = if machine[id].domain() == Domain::TRUTH {
            "boolean".into()
        } else {
            format!("{}..{}", bounds.low, bounds.high)
        };
        let _ = writeln!(text, "\nVAR {name} : {kind};");
        if !machine[id].is_open {
            let default = printer.constant(id, machine.initial()[id.index()]);
            let _ = writeln!(text, "INIT {name} = {}", followers.get(&id).unwrap_or(&default));
        }
        // An event's variable says whether it occurred in the last step.
        let at_rest = if machine[id].is_event() { "FALSE" } else { name };
        let outcomes = printer.outcomes(id);
        let options: String = outcomes
            .iter()
            .map(|(holds, result)| {
                format!("\n  | (mover != 0 & {holds} & next({name}) = {result})")
            })
            .collect();
        let none: String = outcomes.iter().map(|(holds, _)| format!(" & !{holds}")).collect();
        let _ = match (inputs.binary_search(&id), printer.clock(id)) {
            (Ok(index), _) => {
                writeln!(text, "TRANS (mover = {}) <-> (next({name}) != {at_rest})", index + 1)
            }
            (_, Some(value)) => writeln!(text, "TRANS next({name}) = {value}"),
            _ => writeln!(
                text,
                "TRANS ((mover = 0 | (TRUE{none})) & next({name}) = {at_rest}){options}"
            ),
        };
    }
    text.extend(
        printer
            .limits()
            .iter()
            .map(|(name, limit)| format!("\n-- {}\nTRANS mover = 0 | {limit}\n", comment(name))),
    );
    for limit in printer.start_limits() {
        let _ = writeln!(text, "INIT {}", printer.before(limit.term));
    }

    // A formula on a step is read through a variable that says whether the last step met it.
    let mut declarations = String::new();
    let mut declare = |name: &str, formula: String| {
        let _ = writeln!(
            declarations,
            "\nVAR {name} : boolean;\nINIT !{name}\nTRANS next({name}) <-> (mover != 0 & {formula})"
        );
    };
    let is_endless = machine.assertions.iter().any(|assertion| assertion.is_liveness());
    if is_endless {
        declare("moved", if machine.is_timed() { "elapsed > 0" } else { "TRUE" }.into());
    }
    if machine.assertions.iter().any(|assertion| assertion.negation.is_some()) {
        declare("stepped", "TRUE".into());
    }
    let mut met = |printer: &mut Printer, name: String, predicate: Predicate, negation: &str| {
        if !predicate.two_state {
            return format!("{negation}{}", printer.before(predicate.term));
        }
        let name = printer.identifier(&name);
        declare(&name, format!("{negation}{}", printer.on_step(predicate)));
        name
    };
    let fairness =
        machine.assumptions.iter().filter(|it| is_endless && it.kind == StatementKind::Fairness);
    let duties: String = fairness
        .map(|it| format!(" & (G F {})", met(&mut printer, it.name.clone(), it.predicate, "")))
        .collect();
    let mut properties = String::new();
    for assertion in &machine.assertions {
        let (name, predicate) = (printer.identifier(&assertion.name), assertion.predicate);
        if let Some(negation) = &assertion.negation {
            let atom = |predicate: Predicate, at_start: Predicate| {
                let is_met = met(&mut printer, format!("{name}_atom"), predicate, "");
                if !predicate.two_state {
                    return is_met;
                }
                format!("({is_met} | (!stepped & {}))", printer.before(at_start.term))
            };
            let broken = LTL.formula(&assertion.name, negation, atom)?;
            // Every position after the first is to be a step, or `X` could see a pause.
            let is_fair = format!("((X G stepped) & (G F moved){duties})");
            let _ = writeln!(properties, "LTLSPEC NAME {name} := {is_fair} -> !{broken};");
            continue;
        }
        let mut met = |suffix: &str, predicate, negation| {
            met(&mut printer, format!("{name}_{suffix}"), predicate, negation)
        };
        let (keyword, formula) = match (assertion.kind, assertion.trigger) {
            (StatementKind::Reachable, _) => {
                ("CTLSPEC", format!("EF {}", met("met", predicate, "")))
            }
            (StatementKind::Recoverable, _) => {
                ("CTLSPEC", format!("AG EF {}", met("met", predicate, "")))
            }
            (StatementKind::Response, Some(trigger)) => {
                let (asked, answered) = (met("asked", trigger, ""), met("answered", predicate, ""));
                ("LTLSPEC", format!("((G F moved){duties}) -> G ({asked} -> F {answered})"))
            }
            _ if predicate.two_state => {
                ("INVARSPEC", format!("!{}", met("broken", predicate, "!")))
            }
            _ => {
                let mut formula = met("", predicate, "");
                if let Some(term) = assertion.while_waiting {
                    formula += &format!(" & !{}", met("overdue", Predicate::step(term), "!"));
                }
                ("INVARSPEC", formula)
            }
        };
        let _ = writeln!(properties, "{keyword} NAME {name} := {formula};");
    }
    Ok(Export { bytes: format!("{text}{declarations}\n{properties}").into(), left_out: Vec::new() })
}
