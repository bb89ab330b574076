//! Wide arithmetic, in the interpreter and in gates, against Rust's own. The random
//! specifications keep to numbers of a few bits.

use fastrand::Rng;
use scr::circuit::{Blaster, Node, decode};
use scr::model::{Evaluator, Op};
use scr::sim::Machine;

const NAMES: [&str; 3] = ["x", "y", "z"];

/// An expression on whole numbers, with its value.
fn expression(random: &mut Rng, values: [i64; 3], depth: usize) -> (String, i128) {
    if depth == 0 {
        let (index, constant) = (random.usize(..4), wide_number(random));
        return match NAMES.get(index) {
            Some(name) => ((*name).into(), values[index].into()),
            None => (format!("({constant})"), constant.into()),
        };
    }
    let lower = random.usize(..depth);
    let ((a, left), (b, right)) =
        (expression(random, values, depth - 1), expression(random, values, lower));
    let (divisor, by) = match random.bool() {
        true => (format!("max({b}, 1)"), right.max(1)),
        false => (format!("min({b}, -1)"), right.min(-1)),
    };
    match random.u8(..10) {
        0 => (format!("({a} + {b})"), left + right),
        1 => (format!("({a} - {b})"), left - right),
        2 => (format!("({a} * {b})"), left.wrapping_mul(right)),
        3 => (format!("({a} / {divisor})"), left / by),
        4 => (format!("({a} MOD {divisor})"), left % by),
        5 => (format!("abs({a})"), left.abs()),
        6 => (format!("(-{a})"), -left),
        7 => (format!("round({a} * 0.25)"), left.signum() * ((left.abs() + 2) / 4)),
        8 => (format!("(IF {a} < {b} THEN {b} ELSE 3)"), if left < right { right } else { 3 }),
        _ => (format!("(IF {a} = {b} THEN -1 ELSE {a})"), if left == right { -1 } else { left }),
    }
}

/// Mostly beside a power of two, where a word is most likely to be a bit too narrow.
fn wide_number(random: &mut Rng) -> i64 {
    let power = 1 << random.u32(..20);
    let magnitude = if random.bool() { power } else { random.i64(0..=power) };
    (magnitude + random.i64(-1..=1)) * if random.bool() { 1 } else { -1 }
}

#[test]
fn terms_and_gates_agree_with_native_arithmetic() {
    let (mut random, mut compared) = (Rng::with_seed(3), 0);
    for _ in 0..1500 {
        let (mut values, mut variables) = ([0; 3], String::new());
        for (name, value) in NAMES.iter().zip(&mut values) {
            let mut ends = [(); 2].map(|()| wide_number(&mut random));
            ends.sort_unstable();
            let [low, high] = ends;
            *value = [low, high, random.i64(low..=high)][random.usize(..3)];
            variables += &format!(
                r#"(name: "{name}", kind: Monitored, type: "{low}..{high}", initial: "{value}"),"#
            );
        }
        let (text, expected) = expression(&mut random, values, 3);
        let spec = format!("Spec(format: 1, variables: [{variables}])");
        let machine = Machine::new(&scr::spec::read(&spec).unwrap().0);
        let (machine, goal) =
            machine.extended(|model| model.formula(&format!("{text} = {expected}")));
        let goal = match goal {
            Ok(goal) => goal.term,
            Err(problem) if problem.message.contains("2^62") => continue,
            Err(problem) => panic!("{text}: {problem}"),
        };
        let read = |op: Op| values[op.variable().unwrap().index()];
        assert!(Evaluator::default().holds(&machine.terms, goal, &read), "{text} in {spec}");

        let mut blaster = Blaster::default();
        let result = blaster.word(&machine.terms, goal);
        let mut is_set = vec![false; blaster.aig.nodes().len()];
        for (leaf, _) in &blaster.leaves {
            let value = read(machine.terms.op(*leaf));
            let bits = blaster.known(*leaf).unwrap().iter().enumerate();
            for (position, bit) in bits.filter(|(_, bit)| !bit.is_constant()) {
                is_set[bit.node()] = value >> position & 1 == 1;
            }
        }
        for (index, node) in blaster.aig.nodes().iter().enumerate() {
            if let Node::And(a, b) = *node {
                is_set[index] = [a, b].iter().all(|bit| is_set[bit.node()] != bit.is_negated());
            }
        }
        assert_eq!(
            decode(&result, |bit| is_set[bit.node()] != bit.is_negated()),
            1,
            "{text} in {spec}"
        );
        compared += 1;
    }
    assert!(compared >= 1000, "only {compared} were within the limit on numbers");
}
