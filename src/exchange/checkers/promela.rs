//! Promela, for Spin. One atomic block is one step: it works out `n` from `s`, and keeps the result
//! only if the assumptions allow it.

use std::fmt::Write;

use super::comment;
use super::printer::{Dialect, Printer, RANGE};
use super::temporal::Spelling;
use crate::exchange::Export;
use crate::model::{Bounds, Domain, Model, Op, Predicate, Role, TemporalPart, Term, VariableId};
use crate::sim::Machine;
use crate::spec::StatementKind;

const PROMELA: Dialect = Dialect {
    name: "Promela",
    reserved: "active assert atomic bit bool break byte c_code c_decl c_expr c_state c_track chan d_step do else empty enabled eval \
        false fi for full get_priority goto hidden if in init inline int len local ltl mtype nempty never nfull notrace np_ od of \
        pc_value pid print printf printm priority proctype provided return run select set_priority short show skip timeout trace \
        true typedef unless unsigned xr xs D_proctype always eventually until weakuntil stronguntil implies equivalent release next \
        auto case char const continue default double enum extern float long register restrict signed sizeof static struct switch \
        union void volatile while asm typeof linux unix errno stdin stdout stderr rand srand uchar ushort uint ulong max min now \
        Index Offsetof Max Min G_int G_long Pinit Psystem Pclaim PanSource SpinVersion StackSize L_ctermid L_tmpnam wasnew cas pptr qptr q_sz \
        bfs_do_store onstack_now onstack_put onstack_zap getframe enter_critical leave_critical grab_state IfNotBlocked UnBlock \
        s n holds seen elapsed pick duty fair over system Values Checks Marks State end end_refused defined P_tmpdir",
    // Macros of the verifier that Spin writes, and of the C headers that it includes.
    reserved_starts: "Air0 Air1 Air2 Air3 Air4 Air5 Air6 Air7 Air8 Air9 minseq maxseq sa_ si_ sigev_ st_",
    truths: ["false", "true"],
    operators: ["&&", "||", "==", "%"],
    branch: |condition, then, otherwise| format!("({condition} -> {then} : {otherwise})"),
    old: |name| format!("s.{name}"),
    new: |name| format!("n.{name}"),
};

/// Spin is usually built without a next operator, and a refused step repeats a state. So
/// `seen.over` is set between any two positions of a run, and before the first.
const LTL: Spelling = Spelling {
    truths: ["false", "true"],
    connectives: ["&&", "||"],
    always: "[]",
    eventually: "<>",
    next: |formula| format!("((!seen.over) U (seen.over && {}))", once_over(formula)),
};

/// A bit that says what the last step met, for a formula of temporal logic to read.
struct Mark {
    name: String,
    predicate: Predicate,
    /// What it says before any step, unless it is false then.
    at_start: Option<Predicate>,
}

/// The `ltl` claims, and the marks that they read.
#[derive(Default)]
struct Claims {
    text: String,
    marks: Vec<Mark>,
    /// Whether one of them has a `NEXT`.
    counts_steps: bool,
}

pub fn promela(machine: &Machine) -> Result<Export, String> {
    let mut printer = Printer::new(machine, &PROMELA)?;
    let checked = machine
        .assertions
        .iter()
        .filter(|it| it.is_invariant() || it.kind == StatementKind::Reachable);
    let checks: Vec<_> =
        checked.map(|assertion| (printer.identifier(&assertion.name), assertion)).collect();
    let left_out = machine.assertions.iter().filter(|it| it.kind == StatementKind::Recoverable);
    let left_out: Vec<_> = left_out.map(|assertion| assertion.name.clone()).collect();
    let Claims { text: claims, marks, counts_steps } = Claims::new(&mut printer)?;

    let mut text = format!(
        "/* {}\n * Written by SCR Workbench. Decimals count units of their last place.\n",
        comment(&machine.spec.header().name)
    );
    text += " * Invariants: spin -run -DNOCLAIM -c0 -b -m1000000 FILE\n";
    text += " * A Response or Temporal assertion: spin -run -a -A -ltl NAME -b -m1000000 FILE\n";
    text += " * With -b, a search that is cut off at the depth -m counts as an error.\n";
    text +=
        " * With -DREACHABLE, a Reachable assertion is reported as violated exactly if it holds.\n";
    text.extend(
        (!left_out.is_empty()).then(|| format!(" * Left out: {}\n", comment(&left_out.join(", ")))),
    );
    text += " */\n\n";
    text += &state_vector(2 * machine.variables.len() + checks.len() + marks.len());
    text.extend(
        printer.values.iter().map(|((_, position), name)| format!("#define {name} {position}\n")),
    );
    let fields = machine.ids().map(|id| {
        format!(
            "{} {} = {}",
            storage(&printer, id),
            printer.name(id),
            machine.initial()[id.index()]
        )
    });
    text += &structure("Values", fields, "s, n");
    text += &structure("Checks", checks.iter().map(|(name, _)| format!("bool {name}")), "holds");
    let fields = marks.iter().map(|mark| format!("bool {}", mark.name));
    text += &structure(
        "Marks",
        fields.chain(["int duty", "bool fair", "bool over = true"].map(String::from)),
        "seen",
    );
    text += "int elapsed, pick;\n\nactive proctype system() {\n  atomic {\n    skip;\n";

    let check = |indent: &str, one_state_only: bool| -> String {
        let wanted = checks.iter().filter(|(_, it)| !one_state_only || !it.predicate.two_state);
        let lines = wanted.map(|(name, assertion)| {
            let is_reachable = assertion.kind == StatementKind::Reachable;
            let claims = assertion.claims().filter(|claim| !one_state_only || !claim.two_state);
            let claims: Vec<_> = claims.map(|claim| printer.on_step(claim)).collect();
            let formula = format!("{}{}", if is_reachable { "!" } else { "" }, claims.join(" && "));
            let line = format!(
                "{indent}holds.{name} = {formula}; assert(holds.{name}); holds.{name} = false;\n"
            );
            if is_reachable { format!("#ifdef REACHABLE\n{line}#endif\n") } else { line }
        });
        sequence(lines)
    };
    text += &start(&printer);
    text += &check("    ", true);
    text += &sequence(marks.iter().filter_map(|mark| {
        Some(format!("    seen.{} = {};\n", mark.name, printer.on_step(mark.at_start?)))
    }));
    text += "    seen.over = false\n  }\nend:\n  do\n";
    text += if counts_steps {
        "  :: atomic { !seen.over -> seen.over = true }\n  :: atomic {\n    seen.over;\n    if\n"
    } else {
        "  :: atomic {\n    if\n"
    };
    let mut limits = inputs(&printer, &mut text);
    text += "    fi;\n";
    text += &sequence(machine.order().filter_map(|id| update(&printer, id)));
    limits.extend(printer.limits());
    let limits: String = limits
        .iter()
        .map(|(name, limit)| format!("{limit} /* {} */ &&\n       ", comment(name)))
        .collect();
    let copy = |to: &str, from: &str| -> String {
        sequence(machine.ids().map(|id| match machine[id].is_event() {
            true => format!("      n.{} = false;\n", printer.name(id)),
            false => format!("      {to}.{0} = {from}.{0};\n", printer.name(id)),
        }))
    };
    let mut set_marks = String::new();
    if !claims.is_empty() {
        let values = marks.iter().map(|mark| {
            format!("      seen.{} = {};\n", mark.name, printer.on_step(mark.predicate))
        });
        set_marks = sequence(values.chain([fairness(&printer)])) + "      seen.over = false;\n";
    }
    let _ = write!(
        text,
        "    if\n    :: ({limits}true) ->\n{}{set_marks}{}      skip\n",
        check("      ", false),
        copy("s", "n")
    );
    let _ = write!(
        text,
        "    :: else ->\n      seen.fair = false;\n{}      skip\n    fi;\n    elapsed = 0\n  }}\n  od;\nend_refused:\n  false\n}}\n\n{claims}",
        copy("n", "s")
    );
    Ok(Export { bytes: text.into(), left_out })
}

impl Claims {
    fn new(printer: &mut Printer) -> Result<Claims, String> {
        let mut claims = Claims::default();
        for assertion in printer.machine.assertions.iter().filter(|it| it.is_liveness()) {
            let mut mark = |suffix: &str, predicate, at_start| {
                let name = printer.identifier(&format!("{}_{suffix}", assertion.name));
                let field = format!("seen.{name}");
                claims.marks.push(Mark { name, predicate, at_start });
                field
            };
            let mut formula = String::new();
            if let Some(trigger) = assertion.trigger {
                let at_start = |side: Predicate| if side.two_state { None } else { Some(side) };
                let asked = mark("asked", trigger, at_start(trigger));
                let answered = mark("answered", assertion.predicate, at_start(assertion.predicate));
                formula = format!("([] ({asked} -> (<> {answered})))");
            } else if let Some(negation) = &assertion.negation {
                let atom = |predicate, at_start| mark("atom", predicate, Some(at_start));
                formula =
                    format!("(!{})", once_over(&LTL.formula(&assertion.name, negation, atom)?));
                claims.counts_steps |=
                    negation.parts.iter().any(|part| matches!(part, TemporalPart::Next(_)));
            }
            let name = printer.identifier(&assertion.name);
            let _ = writeln!(claims.text, "ltl {name} {{ ([] <> seen.fair) -> {formula} }}");
        }
        Ok(claims)
    }
}

/// That `formula` holds at the position that is about to begin.
fn once_over(formula: &str) -> String {
    format!("(seen.over U ((!seen.over) && {formula}))")
}

/// Picks one of the starts. A run whose pick the assumptions do not allow ends there.
fn start(printer: &Printer) -> String {
    let mut statements = Vec::new();
    let assign =
        |id, value: &str| format!("    n.{0} = {value}; s.{0} = n.{0};\n", printer.name(id));
    for id in printer.machine.open_variables() {
        let bounds = printer.bounds(id);
        let value = assign(id, &format!("pick + ({})", bounds.low));
        statements.push(format!("{}{value}    pick = 0;\n", pick(bounds.count())));
    }
    statements.extend(printer.followers(true).iter().map(|(id, value)| assign(*id, value)));
    for limit in printer.start_limits() {
        statements.push(format!(
            "    if :: {} :: else -> goto end_refused fi;\n",
            printer.on_step(limit)
        ));
    }
    sequence(statements.into_iter())
}

/// Adds to `pick` a number below `count`, bit by bit, which keeps Spin's stack short.
fn pick(count: u64) -> String {
    let sizes = (0..u64::BITS - (count - 1).leading_zeros()).rev().map(|bit| 1_u64 << bit);
    let choice = |size| {
        format!("       if :: skip :: pick < {} -> pick = pick + {size} fi;\n", count - size)
    };
    sizes.map(choice).collect()
}

/// Makes room for a state of this many fields, if Spin's verifier would not have enough.
fn state_vector(fields: usize) -> String {
    const DEFAULT_BYTES: usize = 1024;
    /// For the processes, the claim and the variables that every model has.
    const FIXED_BYTES: usize = 256;
    let bytes = FIXED_BYTES + fields * size_of::<i32>();
    if bytes < DEFAULT_BYTES {
        return String::new();
    }
    format!("c_decl {{\n\\#undef VECTORSZ\n\\#define VECTORSZ {bytes}\n}}\n\n")
}

/// The statement that gives a clock or a table's variable its new value.
fn update(printer: &Printer, id: VariableId) -> Option<String> {
    let name = printer.name(id);
    if let Some(value) = printer.clock(id) {
        return Some(format!("    n.{name} = {value};\n"));
    }
    let outcomes = printer.outcomes(id);
    let options: String = outcomes
        .iter()
        .map(|(holds, result)| format!("    :: {holds} -> n.{name} = {result}\n"))
        .collect();
    (!options.is_empty()).then(|| format!("    if\n{options}    :: else -> skip\n    fi;\n"))
}

/// Spin merges statements that follow each other, and gives up past 256 assignments. A choice
/// with one option ends such a run.
fn sequence(statements: impl Iterator<Item = String>) -> String {
    let statements: Vec<_> = statements.collect();
    statements.chunks(40).map(<[String]>::concat).collect::<Vec<_>>().join("      if :: true fi;\n")
}

/// Waits for each fairness assumption in turn, and sets `fair` on each full round. Spin takes time
/// exponential in their number to translate a formula that names them all.
fn fairness(printer: &Printer) -> String {
    let machine = printer.machine;
    let assumed = machine.assumptions.iter().filter(|it| it.kind == StatementKind::Fairness);
    let moves = if machine.is_timed() { "elapsed > 0" } else { "true" };
    let duties = assumed.map(|it| (comment(&it.name), printer.on_step(it.predicate)));
    let duties: Vec<_> = duties.chain([("the run goes on".into(), moves.into())]).collect();
    let mut text = String::new();
    for (turn, (name, is_met)) in duties.iter().enumerate() {
        let _ = writeln!(
            text,
            "      seen.duty = seen.duty + (seen.duty == {turn} && {is_met}); /* {name} */"
        );
    }
    let count = duties.len();
    format!("{text}      seen.fair = (seen.duty == {count}); seen.duty = seen.duty % {count};\n")
}

fn structure(name: &str, fields: impl Iterator<Item = String>, variables: &str) -> String {
    let fields: Vec<_> = fields.collect();
    if fields.is_empty() {
        String::new()
    } else {
        format!("\ntypedef {name} {{\n  {}\n}}\n{name} {variables};\n", fields.join(";\n  "))
    }
}

fn storage(printer: &Printer, id: VariableId) -> &'static str {
    match printer.bounds(id) {
        _ if printer.machine[id].domain() == Domain::TRUTH => "bool",
        bounds if Bounds::new(0, 255).covers(bounds) => "byte",
        bounds if Bounds::new(-32_768, 32_767).covers(bounds) => "short",
        _ => "int",
    }
}

/// Writes one option for each input, and gives the condition that something has moved.
fn inputs(printer: &Printer, text: &mut String) -> Vec<(String, String)> {
    let (machine, mut moved) = (printer.machine, Vec::new());
    for id in machine.with_role(Role::Monitored).filter(|id| machine[*id].bounds().count() > 1) {
        let (name, bounds) = (printer.name(id), machine[id].bounds());
        moved.push(format!("n.{name} != s.{name}"));
        if machine[id].is_event() {
            let _ = writeln!(text, "    :: n.{name} = true");
            continue;
        } else if bounds.count() <= 16 {
            text.extend(bounds.values().map(|value| {
                format!("    :: s.{name} != {0} -> n.{name} = {0}\n", printer.constant(id, value))
            }));
            continue;
        }
        // A stride is added to the old value before the sum is tested, so that sum must fit too.
        let is_usable = |stride: &Bounds| {
            stride.count() < bounds.count()
                && RANGE.contains(bounds.low + stride.low)
                && RANGE.contains(bounds.high + stride.high.max(stride.high - stride.low))
        };
        let (first, count) = match stride(machine, id).filter(is_usable) {
            Some(stride) => (format!("s.{name} + ({})", stride.low), stride.count()),
            None => (format!("({})", bounds.low), bounds.count()),
        };
        let fits = format!("pick >= ({}) && pick <= ({})", bounds.low, bounds.high);
        let _ = writeln!(
            text,
            "    :: skip;\n{}       pick = pick + {first}; n.{name} = ({fits} -> pick : s.{name}); pick = 0",
            pick(count)
        );
    }
    if machine.is_timed() {
        let ticks = machine.program.longest_tick(&machine.terms).into_iter();
        let _ = writeln!(
            text,
            "    :: skip;\n{}       elapsed = pick + 1; pick = 0",
            pick(ticks.fold(printer.caps.elapsed, i64::min) as u64)
        );
        moved.push("elapsed > 0".into());
    }
    text.extend(moved.is_empty().then_some("    :: skip\n"));
    vec![(
        "one input moves".into(),
        format!("({})", if moved.is_empty() { "false".into() } else { moved.join(" || ") }),
    )]
}

/// The least and the most by which an assumption such as `abs(x' - x) <= 10` lets an input change.
fn stride(model: &Model, id: VariableId) -> Option<Bounds> {
    let terms = &model.terms;
    let is_change = |term: Term| match (terms.op(term), terms.operands(term)) {
        (Op::Add, &[new, old]) => {
            terms.op(new) == Op::New(id)
                && terms.op(old) == Op::Negate
                && terms.op(terms.operands(old)[0]) == Op::Old(id)
        }
        _ => false,
    };
    let ceiling = |term: Term| match (terms.op(term), terms.operands(term)) {
        (Op::AtMost, &[change, most]) if is_change(change) => terms.as_constant(most),
        _ => None,
    };
    model
        .constraints()
        .map(|it| it.predicate.term)
        .filter(|term| terms.op(*term) == Op::And)
        .find_map(|term| {
            let parts = terms.operands(term).iter().copied();
            let below = parts
                .clone()
                .filter(|part| terms.op(*part) == Op::Not)
                .find_map(|part| ceiling(terms.operands(part)[0]))?;
            Some(Bounds::new(below + 1, parts.clone().find_map(ceiling)?))
                .filter(|stride| stride.low <= stride.high)
        })
}
