//! Spin, ABC and NuSMV, run on our exports, give the verdicts that `scr verify` gives.

#[path = "../core/generator.rs"]
mod generator;
#[path = "../core/generator_2.rs"]
mod generator_2;

use std::ops::Range;

use scr::sim::Machine;
use scr::spec::{self, Body, Entry, Section, Spec, Statement, StatementKind};

use crate::support::{Folder, case, optional_tool, parse, project_file, sample, tool};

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

fn specifications(usual: u64) -> impl Iterator<Item = Spec> {
    let queue = parse(&project_file("tests/cases2/queue.ron"));
    let random = seeds(usual).map(generator::spec).chain(seeds(usual).map(generator_2::spec));
    CASES.into_iter().map(|name| parse(&case(name))).chain([queue]).chain(random)
}

/// A specification and its export, as `model`, with the kind and truth of each assertion.
struct Subject {
    folder: Folder,
    verdicts: Vec<(String, bool)>,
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
        Subject { verdicts: verdicts.collect(), folder }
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

/// A random specification with responses in place of its own assertions. Every
/// other seed also gets fairness assumptions.
fn with_responses(seed: u64) -> Spec {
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
        let formula = format!("{} LEADS TO {}", side(), side());
        let body = Body::Assertion(statement(StatementKind::Response, formula));
        spec.push(Entry::new(format!("Response{index}"), body));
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
        subject.compile_verifier(&[]);
        let model = subject.folder.read("model");
        let names: Vec<_> =
            model.split("\nltl ").skip(1).filter_map(|rest| rest.split(' ').next()).collect();
        let has_fairness = subject.folder.read("spec.ron").contains("Fairness");
        subject.compare(&["Response"], &mut tallies[usize::from(has_fairness)], |index, _| {
            subject.search(&["-a", "-A", "-N", names[index]]).contains("errors: 0")
        });
    }
    tallies.iter().for_each(Tally::expect_both);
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
    for spec in specifications(20).chain(seeds(20).map(generator::spec_about_the_future)) {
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
        let kinds = ["Invariant", "Reachable", "Recoverable", "Response"];
        subject.compare(&kinds, &mut tally, |index, _| answers[index]);
    }
    tally.expect_both();
}
