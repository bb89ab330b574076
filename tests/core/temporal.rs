//! Temporal formulas, against their plain meaning on lassos of the state graph.

use std::collections::BTreeMap;

use fastrand::Rng;
use scr::analysis::verify::{self, Request, Status};
use scr::engines::{Engine, Goal};
use scr::model::Evaluator;
use scr::sim::Machine;
use scr::spec::{Entry, Field, Section, Spec};

use crate::generator;
use crate::oracle::Oracle;
use crate::samples::for_each_seed;
use crate::yardstick::{analyst, analyst_as_if_large, replay};

const ATOMS: usize = 3;
const FORMULAS: usize = 4;
const LASSOS: usize = 60;

enum Formula {
    Atom(usize),
    Prefix(&'static str, Box<Formula>),
    Infix(&'static str, Box<[Formula; 2]>),
}

/// An endless word: for each position which atoms hold, and the position that follows the last.
struct Word {
    letters: Vec<Vec<bool>>,
    again: usize,
}

impl Formula {
    fn draw(random: &mut Rng, depth: usize) -> Formula {
        let prefixes = ["NOT", "ALWAYS", "ALWAYS", "EVENTUALLY", "EVENTUALLY", "NEXT"];
        let infixes = ["AND", "OR", "=>", "<=>", "XOR", "UNTIL", "UNLESS"];
        let below = |random: &mut Rng| Formula::draw(random, depth - 1);
        match random.u8(..8) {
            _ if depth == 0 => Formula::Atom(random.usize(..ATOMS)),
            0..4 => Formula::Prefix(random.choice(prefixes).unwrap(), below(random).into()),
            _ => Formula::Infix(
                random.choice(infixes).unwrap(),
                [below(random), below(random)].into(),
            ),
        }
    }

    fn text(&self, atoms: &[String]) -> String {
        match self {
            // An event that is joined to a condition would have that read in the old state.
            Formula::Atom(atom) => format!("(NOT NOT ({}))", atoms[*atom]),
            Formula::Prefix(word, operand) => format!("({word} {})", operand.text(atoms)),
            Formula::Infix(word, sides) => {
                format!("({} {word} {})", sides[0].text(atoms), sides[1].text(atoms))
            }
        }
    }

    fn holds(&self, word: &Word, at: usize) -> bool {
        let after =
            |at: &usize| Some(if at + 1 == word.letters.len() { word.again } else { at + 1 });
        let mut future = std::iter::successors(Some(at), after).take(word.letters.len());
        match self {
            Formula::Atom(atom) => word.letters[at][*atom],
            Formula::Prefix("NOT", operand) => !operand.holds(word, at),
            Formula::Prefix("NEXT", operand) => operand.holds(word, after(&at).unwrap()),
            Formula::Prefix("ALWAYS", operand) => future.all(|later| operand.holds(word, later)),
            Formula::Prefix(_, operand) => future.any(|later| operand.holds(word, later)),
            Formula::Infix(operator, sides) => {
                let values = |at| [sides[0].holds(word, at), sides[1].holds(word, at)];
                match (*operator, values(at)) {
                    ("AND", [a, b]) => a && b,
                    ("OR", [a, b]) => a || b,
                    ("=>", [a, b]) => !a || b,
                    ("<=>", [a, b]) => a == b,
                    ("XOR", [a, b]) => a != b,
                    _ => match future.map(values).find(|[a, b]| *b || !*a) {
                        Some([_, b]) => b,
                        None => *operator == "UNLESS",
                    },
                }
            }
        }
    }
}

/// Conditions and events on the variables of a specification.
fn atoms(machine: &Machine, random: &mut Rng) -> Vec<String> {
    let variables: Vec<_> = machine.declared().collect();
    let mut atom = || {
        let id = *random.choice(&variables).unwrap();
        let condition = machine[id].equation(machine.initial()[id.index()]);
        if random.u8(..3) == 0 && !machine[id].is_event() {
            format!("@F({condition})")
        } else {
            condition
        }
    };
    (0..ATOMS).map(|_| atom()).collect()
}

fn asserting(spec: &Spec, formulas: impl Iterator<Item = String>) -> Spec {
    let mut spec = spec.clone();
    for (id, _) in spec.clone().entries(Section::Assertions) {
        spec.remove(&[id]);
    }
    for (number, formula) in formulas.enumerate() {
        let id = spec.push(Entry::blank(Section::Assertions));
        spec.set_text(id.name(), &format!("Claim{number}"));
        spec.set_text(id.field(Field::Kind), "Temporal");
        spec.set_text(id.field(Field::Formula), &formula);
    }
    spec
}

#[test]
fn a_temporal_proof_holds_of_fair_lassos_and_a_counterexample_breaks_its_formula() {
    let mut counts = BTreeMap::<(Engine, &str), usize>::new();
    for_each_seed(3000..3030, generator::spec_about_the_future, |seed, spec| {
        let random = &mut Rng::with_seed(seed);
        let texts = atoms(&Machine::new(spec), random);
        let formulas: Vec<_> = (0..FORMULAS).map(|it| Formula::draw(random, 1 + it % 3)).collect();
        let plain = Machine::new(&asserting(spec, formulas.iter().map(|it| it.text(&texts))));
        assert!(plain.can_run(), "{:?}", plain.findings.to_vec());
        let (machine, atoms) = plain.extended(|model| {
            texts.iter().map(|text| model.formula(text).unwrap()).collect::<Vec<_>>()
        });
        let goals: Vec<_> = atoms.iter().copied().map(Goal::Reach).collect();
        let Some(oracle) = Oracle::new(&machine, &[], &goals) else { return };
        let lassos = (0..LASSOS).filter_map(|_| oracle.random_fair_lasso(random, &atoms));
        let words: Vec<_> = lassos.map(|(letters, again)| Word { letters, again }).collect();

        let analyst = if seed.is_multiple_of(3) { analyst_as_if_large } else { analyst };
        let mut first = None;
        for engine in [Engine::Auto, Engine::Bdd, Engine::Explicit] {
            let found = verify::verify(&plain, &Request::default(), &analyst(engine, &[]), |_| {});
            let statuses: Vec<_> = found.verdicts.iter().map(|verdict| verdict.status).collect();
            assert_eq!(first.get_or_insert(statuses.clone()), &statuses, "{engine:?}: {found:?}");
            for (formula, verdict) in formulas.iter().zip(&found.verdicts) {
                let text = formula.text(&texts);
                if let Some(scenario) = verdict.scenario() {
                    let trace = replay(&machine, &scenario).unwrap();
                    oracle.hold_loop(&trace);
                    let holds = |atom, step| trace.holds(&mut Evaluator::default(), atom, step);
                    let letter = |step| atoms.iter().map(|atom| holds(*atom, step)).collect();
                    let letters = (0..=trace.last()).map(letter).collect();
                    let word = Word { letters, again: trace.loop_start.unwrap() + 1 };
                    assert!(!formula.holds(&word, 0), "no counterexample to {text}:\n{scenario}");
                } else {
                    assert_eq!(verdict.status, Status::Proved, "{text}: {verdict:?}");
                    assert!(
                        words.iter().all(|word| formula.holds(word, 0)),
                        "a false proof: {text}"
                    );
                }
                *counts.entry((engine, verdict.status.name())).or_default() +=
                    usize::from(!words.is_empty());
            }
        }
    });
    assert!(counts.len() == 6 && counts.values().all(|count| *count >= 12), "{counts:?}");
}
