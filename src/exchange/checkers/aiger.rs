//! Binary AIGER, with one output for each enabled assertion.

use std::io::Write;
use std::sync::Arc;

use super::comment;
use crate::analysis::Analyst;
use crate::analysis::verify::goals_of;
use crate::circuit::{Aig, Bit, Circuit, Node};
use crate::exchange::Export;
use crate::sim::Machine;
use crate::system::{Slicing, System, Transitions};

/// A latch of the file.
struct Stored {
    now: Bit,
    next: Bit,
    start: bool,
}

pub fn aiger(original: &Arc<Machine>, analyst: &Analyst) -> Export {
    let mut left_out = Vec::new();
    // For each goal, the position of the assertion whose output it sets.
    let mut owners = Vec::new();
    let mut goals = Vec::new();
    let (machine, ()) = original.extended(|model| {
        for (position, assertion) in original.assertions.iter().enumerate() {
            let own: Option<Vec<_>> =
                goals_of(model, assertion).into_iter().map(|goal| goal.predicate()).collect();
            match own {
                Some(own) if !own.is_empty() => {
                    owners.extend(own.iter().map(|_| position));
                    goals.extend(own);
                }
                _ => left_out.push(assertion.name.clone()),
            }
        }
    });
    let whole = System::new(&machine).with_shapes(&analyst.shapes(original));
    let mut system = whole.sliced(goals.iter().map(|goal| goal.term), Slicing::Exact);
    system.caps = Arc::new(system.program.caps(&system.terms, system.cone.iter().copied()));
    let transitions = Transitions::new(&system, &goals);
    let mut circuit = Circuit::new(&transitions);

    let mut inputs: Vec<_> = circuit.inputs().collect();
    let mut latches: Vec<_> = circuit
        .latches
        .iter()
        .map(|it| Stored { now: it.now, next: it.next, start: it.start })
        .collect();
    // AIGER has no steps that do not exist, so one latch remembers that every step so far did.
    let was_real = circuit.blaster.aig.input();
    let mut is_real = was_real;
    let mut is_loaded = Bit::TRUE;
    if circuit.latches.iter().any(|latch| latch.is_open) {
        // Nor has it open starts: a first frame loads them from inputs, and the second tests them.
        let aig = &mut circuit.blaster.aig;
        let is_tested = aig.input();
        is_loaded = aig.input();
        for (stored, latch) in latches.iter_mut().zip(&circuit.latches) {
            let mut first = latch.now;
            if latch.is_open {
                first = aig.input();
                inputs.push(first);
            }
            stored.next = aig.choose(is_loaded, latch.next, first);
        }
        latches.push(Stored { now: is_loaded, next: Bit::TRUE, start: false });
        latches.push(Stored { now: is_tested, next: is_loaded, start: false });
        let is_allowed = aig.or(is_tested, circuit.start);
        is_real = aig.all([is_loaded, was_real, is_allowed]);
    }
    let stays_real = circuit.blaster.aig.and(is_real, circuit.legal);
    let next = circuit.blaster.aig.or(stays_real, !is_loaded);
    latches.push(Stored { now: was_real, next, start: true });

    let mut outputs = vec![Bit::FALSE; original.assertions.len()];
    for (owner, target) in owners.into_iter().zip(&transitions.targets) {
        let is_met = circuit.bit(&transitions, target.state.unwrap_or(target.step));
        let aig = &mut circuit.blaster.aig;
        let counts = aig.and(if target.state.is_some() { is_real } else { stays_real }, is_met);
        outputs[owner] = aig.or(outputs[owner], counts);
    }
    let mut bytes = encode(circuit.aig(), &inputs, &latches, &outputs);
    for (index, assertion) in original.assertions.iter().enumerate() {
        let _ = writeln!(bytes, "o{index} {}", assertion.name);
    }
    if !left_out.is_empty() {
        let _ = writeln!(
            bytes,
            "c\nLeft out, with outputs that are always 0: {}",
            comment(&left_out.join(", "))
        );
    }
    Export { bytes, left_out }
}

fn encode(aig: &Aig, inputs: &[Bit], latches: &[Stored], outputs: &[Bit]) -> Vec<u8> {
    let nodes = aig.nodes();
    let is_used = aig.cone(latches.iter().map(|it| it.next).chain(outputs.iter().copied()));
    let gates = nodes.iter().enumerate().filter_map(|(index, node)| match node {
        Node::And(a, b) if is_used[index] => Some((index, [*a, *b])),
        _ => None,
    });
    let gates: Vec<_> = gates.collect();
    // Every latch starts at 0 in the file, so one that starts at 1 is stored inverted.
    let numbered = inputs
        .iter()
        .map(|it| (it.node(), false))
        .chain(latches.iter().map(|it| (it.now.node(), it.start)));
    let mut literals = vec![0; nodes.len()];
    for (position, (node, is_inverted)) in
        numbered.chain(gates.iter().map(|(node, _)| (*node, false))).enumerate()
    {
        literals[node] = 2 * (position + 1) + usize::from(is_inverted);
    }
    let literal = |bit: Bit| literals[bit.node()] ^ usize::from(bit.is_negated());
    let counts = [
        inputs.len() + latches.len() + gates.len(),
        inputs.len(),
        latches.len(),
        outputs.len(),
        gates.len(),
    ];
    let mut bytes =
        format!("aig {}\n", counts.map(|count| count.to_string()).join(" ")).into_bytes();
    for bit in latches.iter().map(|it| it.next.negated_if(it.start)).chain(outputs.iter().copied())
    {
        let _ = writeln!(bytes, "{}", literal(bit));
    }
    for (node, operands) in gates {
        let [a, b] = operands.map(literal);
        for mut delta in [literals[node] - a.max(b), a.abs_diff(b)] {
            while delta >= 0x80 {
                bytes.push(delta as u8 | 0x80);
                delta >>= 7;
            }
            bytes.push(delta as u8);
        }
    }
    bytes
}
