//! Wide arithmetic, in the interpreter, in gates and in the solver for numbers, against Rust's own. The random
//! specifications keep to numbers of a few bits.

use fastrand::Rng;
use scr::circuit::{Blaster, Node, decode};
use scr::engines::local::{Possibility, possibilities};
use scr::engines::{Options, Question, Thresholds};
use scr::model::{Evaluator, Op};
use scr::sim::Machine;
use scr::work::Control;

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

#[test]
fn the_solver_for_numbers_finds_values_exactly_where_there_are_some() {
    let mut random = Rng::with_seed(4);
    let options = Options { thresholds: Thresholds::LOWEST, ..Options::single() };
    let mut counts = [0; 2];
    for _ in 0..400 {
        let ranges = [(); 3].map(|()| {
            let low = if random.bool() { wide_number(&mut random) } else { random.i64(-6..=1) };
            low..=low + random.i64(1..=6)
        });
        let mut variables = String::new();
        for (name, range) in NAMES.iter().zip(&ranges) {
            let (low, high) = (range.start(), range.end());
            variables += &format!(
                r#"(name: "{name}", kind: Monitored, type: "{low}..{high}", initial: "{low}"),"#
            );
        }
        let values = ranges.clone().map(|range| random.i64(range));
        let (text, value) = expression(&mut random, values, 3);
        let spec = format!("Spec(format: 1, variables: [{variables}])");
        let texts =
            ["=", "<", ">"].map(|it| format!("{text} {it} {value} + {}", random.i8(-1..=1)));
        let (machine, goals) = Machine::new(&scr::spec::read(&spec).unwrap().0).extended(|model| {
            texts.iter().map(|text| model.formula(text).ok()).collect::<Option<Vec<_>>>()
        });
        let Some(goals) = goals else { continue };
        let question = Question::new(&machine, goals.clone());
        let found =
            possibilities(&question, &options, &Control::new(None), |_| machine.ids().collect());
        for ((goal, found), text) in goals.iter().zip(found).zip(&texts) {
            let holds = |read: &dyn Fn(Op) -> i64| {
                Evaluator::default().holds(&machine.terms, goal.term, &read)
            };
            let [xs, ys, zs] = ranges.clone();
            let pairs = xs.flat_map(|x| ys.clone().map(move |y| [x, y]));
            let mut all = pairs.flat_map(|[x, y]| zs.clone().map(move |z| [x, y, z]));
            let is_possible = all.any(|values| holds(&|op| values[op.variable().unwrap().index()]));
            match found {
                Possibility::Possible(example) => {
                    assert!(holds(&|op| example.read(&machine, op)), "{text} in {spec}");
                }
                Possibility::Never => assert!(!is_possible, "{text} in {spec}"),
                Possibility::Undecided => panic!("undecided: {text} in {spec}"),
            }
            counts[usize::from(is_possible)] += 1;
        }
    }
    assert!(counts.iter().all(|count| *count >= 200), "{counts:?}");
}
