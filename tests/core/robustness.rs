//! Whatever is typed, the answer is a result or a message that points into the text.

use std::panic::catch_unwind;

use scr::model::Kind;
use scr::sim::{Interpreter, scenario};

use crate::language::door;

const WORDS: &str = "Ajar n d Side Door Open In Limit time Inmode NEVER OTHERWISE true 0 1 0.5 1. \
    4611686018427387903 9223372036854775807 99999999999999999999 0.0000000000000000001 \
    @T( @F( @C( @ DURATION( SINCE( abs( min( round( ( ) { } , ' ’ + - * / MOD = != < >= => <=> \
    AND OR NOT WHEN WHILE IF THEN ELSE IN LEADS TO .. é ≤ \u{301} # +=";

fn word(random: &mut fastrand::Rng) -> &'static str {
    random.choice(WORDS.split_whitespace().collect::<Vec<_>>()).unwrap()
}

/// Mostly well formed, so that it gets past the parser, but with no regard for types.
fn expression(random: &mut fastrand::Rng, depth: usize) -> String {
    if depth == 0 || random.u8(..5) == 0 {
        return WORDS.split_whitespace().nth(random.usize(..21)).unwrap().into();
    }
    let [a, b] = [(); 2].map(|()| expression(random, depth - 1));
    let mut pick =
        |options: &'static str| random.choice(options.split(' ').collect::<Vec<_>>()).unwrap();
    match pick("infix infix infix call pair prime if noise") {
        "infix" => format!("({a} {} {b})", pick("+ - * / MOD = < >= AND OR => WHEN WHILE")),
        "call" => format!("{}({a})", pick("@T @F @C DURATION SINCE abs round - NOT")),
        "pair" => format!("{}({a}, {b})", pick("min max round")),
        "prime" => format!("({a})'"),
        "if" => format!("(IF Ajar THEN {a} ELSE {b})"),
        _ => format!("{a}{}{b}", word(random)),
    }
}

#[test]
fn no_formula_causes_a_panic() {
    let (mut random, mut accepted) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..4000 {
        let formula = match random.u8(..4) {
            0 => (0..random.usize(1..8)).map(|_| word(&mut random)).collect::<Vec<_>>().join(" "),
            1 => expression(&mut random, 3),
            _ => format!("{} <= {}", expression(&mut random, 2), expression(&mut random, 1)),
        };
        let machine = catch_unwind(|| {
            let machine = door(&formula);
            Interpreter::new(&machine);
            scenario::run(&machine, "n = 8\nAjar = true\ntime += 9\nd = 3");
            machine
        });
        let machine = machine.unwrap_or_else(|_| panic!("{formula}"));
        for finding in &machine.findings {
            let text = machine.spec.text(finding.place);
            assert!(
                finding.problem.span.is_none_or(|it| text.get(it.range()).is_some()),
                "{formula}"
            );
        }
        accepted += usize::from(machine.can_run());
    }
    assert!(accepted >= 50, "only {accepted} were accepted");
}

#[test]
fn no_scenario_causes_a_panic() {
    let (mut random, machine) = (fastrand::Rng::with_seed(2), door("true"));
    let starts = [
        "",
        "n = ",
        "d = -",
        "Ajar = ",
        "time += ",
        "time = ",
        "choose Side = ",
        "expect ",
        "loop ",
    ];
    for _ in 0..5000 {
        let mut line = || {
            let depth = random.usize(..5).saturating_sub(2);
            format!("{}{}\n", random.choice(starts).unwrap(), expression(&mut random, depth))
        };
        let text = format!("Ajar = true\ntime += 1\n{}{}", line(), line());
        let error = catch_unwind(|| scenario::run(&machine, &text).error);
        let error = error.unwrap_or_else(|_| panic!("{text}"));
        assert!(error.is_none_or(|it| (3..=4).contains(&it.line)), "{text}");
    }
}

#[test]
fn deep_nesting_is_refused_but_a_long_chain_is_not() {
    for (before, after) in
        [("(", ")"), ("NOT ", ""), ("Ajar => ", ""), ("IF Ajar THEN true ELSE ", "")]
    {
        let machine = door(&format!("{}Ajar{}", before.repeat(20_000), after.repeat(20_000)));
        assert!(machine.findings.iter().any(|it| it.problem.kind == Kind::Limit), "{before}");
    }
    assert!(door(&format!("{}Ajar", "n > 0 AND ".repeat(20_000))).can_run());
}
