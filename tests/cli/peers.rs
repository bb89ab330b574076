//! Spin, ABC, Z3 and NuSMV, run on our exports, give the verdicts that `scr verify` gives.

use std::ops::Range;

use scr::sim::Machine;
use scr::spec::{self, Body, Entry, Section, Spec, Statement, StatementKind};

use crate::support::{Folder, case, optional_tool, parse, project_file, sample, tool};
use crate::{generator, generator_2};

const CASES: [&str; 13] = [
    "second_choice",
    "linked_assumption",
    "awkward_names",
    "deadlines",
    "timeouts",
    "arithmetic",
    "chooses_again",
    "constants",
    "faults",
    "inmode",
    "old_and_new",
    "unrelated_input",
    "cruise_modes",
];

/// `SCR_PEER_SEEDS=500` widens each comparison.
fn seeds(usual: u64) -> Range<u64> {
    0..std::env::var("SCR_PEER_SEEDS").map_or(usual, |count| count.parse().unwrap())
}

pub fn specifications(usual: u64) -> impl Iterator<Item = Spec> {
    let queue = parse(&project_file("tests/cases2/queue.ron"));
    let random = seeds(usual).map(generator::spec).chain(seeds(usual).map(generator_2::spec));
    CASES.into_iter().map(|name| parse(&case(name))).chain([queue]).chain(random)
}

/// A specification and its export, as `model`, with the kind and truth of each assertion.
struct Subject {
    folder: Folder,
    verdicts: Vec<(String, bool)>,
    names: Vec<String>,
}

impl Subject {
    fn new(spec: &Spec, format: &str) -> Subject {
        let folder = Folder::new();
        folder.write("spec.ron", spec::write(spec));
        folder.scr(&format!("export spec.ron --to {format} --out model")).exits(0);
        let report = folder.scr("verify spec.ron --json --threads 1").json();
        let machine = Machine::new(spec);
        let verdicts = report["assertions"].as_array().unwrap().iter().map(|assertion| {
            assert_ne!(assertion["verdict"], "unknown", "{}", spec::write(spec));
            // One step breaks a response that has a limit, so it is exported as an invariant.
            let is_bounded = machine
                .assertions
                .iter()
                .any(|it| assertion["name"] == it.name && it.is_invariant());
            let kind = if is_bounded { "Invariant" } else { assertion["kind"].as_str().unwrap() };
            (kind.into(), assertion["verdict"] == "proved")
        });
        let names = machine.assertions.iter().map(|it| it.name.clone()).collect();
        Subject { verdicts: verdicts.collect(), names, folder }
    }

    /// `holds` is given each wanted assertion's index among those wanted, and its kind.
    #[track_caller]
    fn compare(&self, kinds: &[&str], tally: &mut Tally, holds: impl Fn(usize, &str) -> bool) {
        let wanted = self.verdicts.iter().filter(|(kind, _)| kinds.contains(&&**kind));
        for (index, (kind, ours)) in wanted.enumerate() {
            let spec = self.folder.read("spec.ron");
            assert_eq!(holds(index, kind), *ours, "assertion {index} of {kinds:?} in:\n{spec}");
            tally.0[usize::from(*ours)] += 1;
        }
    }

    fn compare_claims_with_spin(&self, tally: &mut Tally) {
        self.compile_verifier(&[]);
        let model = self.folder.read("model");
        let names: Vec<_> =
            model.split("\nltl ").skip(1).filter_map(|rest| rest.split(' ').next()).collect();
        self.compare(&["Response", "Temporal"], tally, |index, _| {
            self.search(&["-a", "-A", "-N", names[index]]).contains("errors: 0")
        });
    }

    fn compile_verifier(&self, options: &[&str]) {
        self.folder.run("spin", ["-a", "model"]).exits(0);
        let fixed = ["-O0", "-w", "-o", "pan", "pan.c"];
        self.folder.run("cc", fixed.iter().chain(options).copied()).exits(0);
    }

    fn search(&self, options: &[&str]) -> String {
        let options = ["-m400000", "-w18", "-n"].iter().chain(options).copied();
        let log = self.folder.run(self.folder.path("pan").to_str().unwrap(), options).output;
        assert!(log.contains("errors: ") && !log.contains("depth too small"), "{log}");
        log
    }
}

/// How many verdicts were violations and proofs. Agreement on only one sort would show little.
#[derive(Default)]
struct Tally([usize; 2]);

impl Tally {
    fn expect_both(&self) {
        println!("agreed on {} violations and {} proofs", self.0[0], self.0[1]);
        assert!(self.0.iter().all(|count| *count >= 5), "{:?}", self.0);
    }
}

fn statement(kind: StatementKind, formula: String) -> Statement {
    Statement { kind, formula, enabled: true }
}

fn with_responses(seed: u64) -> Spec {
    with_liveness(seed, StatementKind::Response, |_, side| {
        format!("{} LEADS TO {}", side(), side())
    })
}

fn with_temporal_formulas(seed: u64) -> Spec {
    // Spin takes minutes to translate a deep formula, so these are shapes and not random trees.
    const SHAPES: [&str; 12] = [
        "NEXT #",
        "NEXT NEXT #",
        "# UNTIL #",
        "# UNLESS #",
        "ALWAYS EVENTUALLY #",
        "EVENTUALLY ALWAYS #",
        "ALWAYS (# => NEXT #)",
        "ALWAYS (# => # UNTIL #)",
        "EVENTUALLY (# AND NEXT #)",
        "# <=> EVENTUALLY #",
        "NOT (# UNTIL #)",
        "# OR ALWAYS #",
    ];
    with_liveness(seed, StatementKind::Temporal, |index, side| {
        let mut pieces = SHAPES[(seed as usize * 5 + index) % SHAPES.len()].split('#');
        let first = pieces.next().unwrap().to_string();
        pieces.fold(first, |text, piece| format!("{text}({}){piece}", side()))
    })
}

/// A random specification with five assertions of one kind in place of its own. `formula` is given
/// each one's index, and a source of conditions and events. Every other seed gets fairness assumptions.
fn with_liveness(
    seed: u64,
    kind: StatementKind,
    formula: impl Fn(usize, &mut dyn FnMut() -> String) -> String,
) -> Spec {
    let mut spec = if seed % 3 == 2 { generator_2::spec(seed) } else { generator::spec(seed) };
    let mut random = fastrand::Rng::with_seed(seed);
    let replaced: Vec<_> = spec.entries(Section::Assertions).map(|(id, _)| id).collect();
    spec.remove(&replaced);
    let machine = Machine::new(&spec);
    let variables: Vec<_> = machine.declared().filter(|id| !machine[*id].is_event()).collect();
    let mut side = || {
        let variable = &machine[variables[random.usize(..variables.len())]];
        let condition =
            variable.equation(random.i64(variable.bounds().low..=variable.bounds().high));
        match random.u8(..5) {
            0 => condition,
            1 | 2 => format!("NOT ({condition})"),
            3 => format!("@T({condition})"),
            _ => format!("@C({})", variable.name),
        }
    };
    for index in 0..seed % 2 * (1 + seed / 2 % 4) {
        let body = Body::Assumption(statement(StatementKind::Fairness, side()));
        spec.push(Entry::new(format!("Duty{index}"), body));
    }
    for index in 0..5 {
        let body = Body::Assertion(statement(kind, formula(index, &mut side)));
        spec.push(Entry::new(format!("Claim{index}"), body));
    }
    spec
}

fn has_spin(test: &str) -> bool {
    tool(&["spin"], test).and(tool(&["cc"], test)).is_some()
}

#[test]
fn abc_agrees_on_the_aiger_export() {
    let Some(abc) = tool(&["berkeley-abc", "abc"], "the comparison with ABC") else { return };
    let mut tally = Tally::default();
    let all = specifications(30).chain(seeds(10).map(generator::spec_about_the_future));
    for spec in
        all.chain(["access_control", "flash_block", "csma_sender"].map(|it| parse(&sample(it))))
    {
        let subject = Subject::new(&spec, "aiger");
        if subject.verdicts.is_empty() {
            continue;
        }
        let log = subject.folder.run(abc, ["-c", "read_aiger model; pdr -a"]).exits(0).output;
        assert!(log.contains("Undecided = 0"), "{log}");
        let met = log.lines().filter(|line| line.contains("asserted in frame"));
        let met: Vec<usize> =
            met.map(|it| it.split_whitespace().nth(1).unwrap().parse().unwrap()).collect();
        // Every enabled assertion has an output, though only these two kinds use theirs.
        let outputs = subject.verdicts.iter().enumerate();
        let kinds = ["Invariant", "Reachable"];
        let outputs: Vec<_> =
            outputs.filter(|(_, it)| kinds.contains(&&*it.0)).map(|it| it.0).collect();
        subject.compare(&kinds, &mut tally, |index, kind| {
            met.contains(&outputs[index]) == (kind == "Reachable")
        });
    }
    tally.expect_both();
}

#[test]
fn spin_agrees_on_invariants_and_reachability() {
    if !has_spin("the comparison of invariants with Spin") {
        return;
    }
    let mut tally = Tally::default();
    let all = specifications(10).chain(seeds(3).map(generator::spec_about_the_future));
    for spec in all.chain([parse(&sample("safety_injection"))]) {
        let subject = Subject::new(&spec, "promela");
        let model = subject.folder.read("model");
        subject.folder.write("model", format!("#define REACHABLE\n{model}"));
        subject.compile_verifier(&["-DNOCLAIM", "-DSAFETY"]);
        let log = subject.search(&["-c0"]);
        let checks =
            model.split("typedef Checks {").nth(1).unwrap_or_default().split('}').next().unwrap();
        let names: Vec<_> =
            checks.split(';').map(|field| field.trim().trim_start_matches("bool ")).collect();
        subject.compare(&["Invariant", "Reachable"], &mut tally, |index, kind| {
            log.contains(&format!("assertion violated holds.{} ", names[index]))
                == (kind == "Reachable")
        });
    }
    tally.expect_both();
}

#[test]
fn spin_agrees_on_responses_with_and_without_fairness() {
    if !has_spin("the comparison of responses with Spin") {
        return;
    }
    let mut tallies = [Tally::default(), Tally::default()];
    for spec in seeds(15).map(with_responses).chain([parse(&sample("flash_block"))]) {
        let subject = Subject::new(&spec, "promela");
        let has_fairness = subject.folder.read("spec.ron").contains("Fairness");
        subject.compare_claims_with_spin(&mut tallies[usize::from(has_fairness)]);
    }
    tallies.iter().for_each(Tally::expect_both);
}

#[test]
fn spin_agrees_on_temporal_formulas() {
    if !has_spin("the comparison of temporal formulas with Spin") {
        return;
    }
    let mut tally = Tally::default();
    let written = parse(&project_file("tests/cases2/temporal.ron"));
    for spec in [written].into_iter().chain(seeds(8).map(with_temporal_formulas)) {
        Subject::new(&spec, "promela").compare_claims_with_spin(&mut tally);
    }
    tally.expect_both();
}

#[test]
fn z3_agrees_on_the_horn_export() {
    let Some(z3) = tool(&["z3"], "the comparison with Z3") else { return };
    let mut tally = Tally::default();
    let mut unanswered = 0;
    let all = specifications(10).chain(seeds(3).map(generator::spec_about_the_future));
    for spec in all.chain(["access_control", "oven_controller"].map(|it| parse(&sample(it)))) {
        let subject = Subject::new(&spec, "horn");
        for (name, (kind, holds)) in subject.names.iter().zip(&subject.verdicts) {
            if kind != "Invariant" && kind != "Reachable" {
                continue;
            }
            let export = ["export", "spec.ron", "--to", "horn", "--out", "model", "--only", name];
            subject.folder.run(env!("CARGO_BIN_EXE_scr"), export).exits(0);
            let answer = subject.folder.run(z3, ["-T:5", "model"]).output;
            let is_met = match answer.trim() {
                "unsat" => true,
                "sat" => false,
                // Spacer cannot always multiply or divide one variable by another.
                "unknown" | "timeout" => {
                    unanswered += 1;
                    continue;
                }
                _ => panic!("{answer}"),
            };
            assert_eq!(
                is_met == (kind == "Reachable"),
                *holds,
                "{name} in:\n{}",
                spec::write(&spec)
            );
            tally.0[usize::from(*holds)] += 1;
        }
    }
    tally.expect_both();
    assert!(5 * unanswered < tally.0[0] + tally.0[1], "Z3 left {unanswered} open");
}

#[test]
fn horn_clauses_truncate_as_c_does_and_ask_about_every_invariant_at_once() {
    let Some(z3) = tool(&["z3"], "the test of division in Horn clauses") else { return };
    let spec = r#"Spec(format: 2,
        variables: [(name: "div", kind: Monitored, type: "-9..9", initial: "0")],
        assertions: [
            (name: "Right", formula: "div = -7 => div / 2 = -3 AND div MOD 2 = -1 AND div / -2 = 3"),
            (name: "Rounds", formula: "div = -5 => round(div * 0.5) = -3"),
            (name: "Returns", kind: Recoverable, formula: "div = 0"),
            (name: "Floors", formula: "div = -7 => div / 2 = -4")])"#;
    let folder = Folder::new();
    folder.write("spec.ron", spec);
    folder.scr("export spec.ron --to horn --out model").exits(0).prints("`Returns`");
    assert_eq!(folder.run(z3, ["model"]).output.trim(), "unsat");
    folder.scr("export spec.ron --to horn --out model --only Right --only Rounds").exits(0);
    assert_eq!(folder.run(z3, ["model"]).output.trim(), "sat");
    folder.scr("export spec.ron --to horn --out model --only None").refuses(&["`None`"]);
    folder.scr("export spec.ron --to dot --out graph --only Right").refuses(&["`--only`"]);
}

#[test]
fn spin_takes_many_variables_and_names_that_its_verifier_uses() {
    if !has_spin("the test of a large Promela model") {
        return;
    }
    let names = ["Pclaim", "Air3", "si_pid", "st_mtime", "fair", "errno"].map(String::from);
    let names = names.into_iter().chain((0..300).map(|number| format!("t{number}")));
    let variables = names.map(|name| {
        format!("(name: \"{name}\", kind: Monitored, type: \"0..0\", initial: \"0\"),")
    });
    let opening = format!("variables: [{}", variables.collect::<String>());
    let subject =
        Subject::new(&parse(&case("second_choice").replace("variables: [", &opening)), "promela");
    subject.compile_verifier(&["-DSAFETY"]);
    let log = subject.search(&["-c0"]);
    assert!(
        log.contains("violated holds.FailsShown") && !log.contains("violated holds.Holds"),
        "{log}"
    );
}

/// What Spin says when it checks the invariants of a counter as the manual tells users to.
fn spin_on_a_counter(limit: u32, more_variables: &str) -> String {
    let spec = format!(
        r#"Spec(format: 1,
        variables: [{more_variables} (name: "m", kind: Monitored, type: "Boolean", initial: "false"),
            (name: "c", kind: Controlled, type: "0..{limit}", initial: "0")],
        assertions: [(name: "Low", formula: "c < {limit}")],
        tables: [EventTable(defines: "c", values: ["min(c + 1, {limit})"], rows: [(cells: ["@C(m)"])])])"#
    );
    let folder = Folder::new();
    folder.write("spec.ron", spec).scr("export spec.ron --to promela --out model.pml").exits(0);
    let manual = project_file("docs/exchange.md");
    let command = manual.lines().find_map(|line| line.strip_prefix("spin ")).unwrap();
    folder.run("spin", command.split_whitespace().take_while(|word| *word != "#")).output
}

#[test]
fn the_manuals_spin_command_does_not_pass_a_search_that_was_cut_off() {
    if has_spin("the test of a deep Promela model") {
        let log = spin_on_a_counter(600_000, "");
        assert!(log.contains("depth limit reached") && !log.contains("errors: 0"), "{log}");
    }
}

#[test]
fn the_manuals_spin_command_takes_a_wide_state() {
    if has_spin("the test of a wide Promela model") {
        let variable = r#"(name: "t#", kind: Monitored, type: "99999..99999", initial: "99999"),"#;
        let variables: String = (0..300).map(|it| variable.replace('#', &it.to_string())).collect();
        let log = spin_on_a_counter(3, &variables);
        assert!(log.contains("assertion violated holds.Low"), "{log}");
    }
}

#[test]
fn an_input_with_more_values_than_32_bits_count_is_refused() {
    let spec = r#"Spec(format: 1,
        variables: [(name: "m", kind: Monitored, type: "-2000000000..2000000000", initial: "0")])"#;
    let folder = Folder::new();
    folder.write("wide.ron", spec).write("fits.ron", spec.replace("-2000000000", "0"));
    for format in ["promela", "smv"] {
        folder
            .scr(&format!("export wide.ron --to {format} --out {format}"))
            .refuses(&["`m`", "2^31"]);
        folder.scr(&format!("export fits.ron --to {format} --out {format}")).exits(0);
    }
}

#[test]
fn nusmv_agrees_on_every_kind_of_assertion() {
    let Some(nusmv) = optional_tool(&["NuSMV"], "the comparison with NuSMV") else { return };
    let mut tally = Tally::default();
    let all = specifications(20).chain(seeds(20).map(generator::spec_about_the_future));
    for spec in all.chain(seeds(8).map(with_temporal_formulas)) {
        let subject = Subject::new(&spec, "smv");
        // Asked one by one, since NuSMV otherwise answers in an order of its own.
        let model = subject.folder.read("model");
        let names = model.split("SPEC NAME ").skip(1).map(|rest| rest.split(' ').next().unwrap());
        let checks: String = names.map(|name| format!("check_property -P {name}\n")).collect();
        subject.folder.write("script", format!("go\n{checks}quit\n"));
        let log = subject.folder.run(nusmv, ["-dcx", "-source", "script", "model"]).exits(0).output;
        let answers =
            log.lines().filter_map(|line| line.rsplit_once(" is ")?.1.trim().parse().ok());
        let answers: Vec<bool> = answers.collect();
        assert_eq!(answers.len(), subject.verdicts.len(), "{log}");
        let kinds = ["Invariant", "Reachable", "Recoverable", "Response", "Temporal"];
        subject.compare(&kinds, &mut tally, |index, _| answers[index]);
    }
    tally.expect_both();
}
