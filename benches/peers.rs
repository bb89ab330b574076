//! Times `scr` beside other model checkers, as whole processes, and checks every verdict.
//! `docs/performance.md` gives the method.

mod families;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::sync::LazyLock;
use std::time::Instant;
use std::{env, fmt, fs};

use clap::Parser;
use scr::sim::Machine;
use scr::spec::StatementKind;
use serde_json::Value;

const ABC: &str = "berkeley-abc";

#[derive(Parser)]
struct Options {
    /// Only the specifications whose names contain one of these
    names: Vec<String>,
    /// Time `scr tests` and `scr mutate` instead of `scr verify`
    #[arg(long)]
    testing: bool,
    /// Seconds for one peer on one specification, predicate or mutant
    #[arg(long, default_value_t = 20.0)]
    limit: f64,
    /// Seconds for one run of `scr`
    #[arg(long, default_value_t = 60.0)]
    timeout: f64,
    /// How many predicates, and how many mutants, ABC is timed on
    #[arg(long, default_value_t = 20)]
    sample: usize,
    /// The seed for the generated families and the samples
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Passed by `cargo bench`; `cargo test` leaves it out, and then nothing runs
    #[arg(long)]
    bench: bool,
}

struct Case {
    name: String,
    spec: PathBuf,
    circuit: PathBuf,
    /// Each assertion's name, and whether it holds.
    verdicts: Vec<(String, bool)>,
    /// For each assertion.
    sorts: Vec<Sort>,
    /// Whether it is reported apart, since nothing was tuned on it.
    is_untuned: bool,
}

/// What it takes to decide an assertion.
#[derive(Clone, Copy, PartialEq)]
enum Sort {
    Invariant,
    Reachable,
    Liveness,
    Recoverable,
}

/// The times of one case. A peer that did not finish has none.
struct Row {
    case: Case,
    ours: f64,
    peers: Vec<Option<f64>>,
}

/// Decides every assertion, and says how many are violated. `None` if it did not finish, or cannot
/// take one of them.
type Peer = fn(&Bench, &Case, &mut Stopwatch) -> Option<usize>;

const PEERS: [(&str, Peer); 5] =
    [(ABC, abc), ("z3", z3), ("spin", spin), ("rIC3", ric3), ("NuSMV", nusmv)];

struct Bench {
    options: Options,
    scr: PathBuf,
    scratch: tempfile::TempDir,
}

/// Adds up the time of a peer's processes, and ends them at the limit.
struct Stopwatch<'a> {
    bench: &'a Bench,
    seconds: f64,
}

fn main() -> ExitCode {
    if !env::args().any(|argument| argument == "--bench") {
        return ExitCode::SUCCESS;
    }
    let scr = env::var_os("SCR").unwrap_or_else(|| env!("CARGO_BIN_EXE_scr").into());
    let bench = Bench {
        options: Options::parse(),
        scr: fs::canonicalize(scr).expect("the path of scr"),
        scratch: tempfile::tempdir().expect("a scratch folder"),
    };
    let problems = if bench.options.testing { bench.testing() } else { bench.verifying() };
    for problem in problems.iter() {
        eprintln!("error: {problem}");
    }
    ExitCode::from(u8::from(!problems.is_empty()))
}

impl Bench {
    fn verifying(&self) -> Vec<String> {
        let peers: Vec<_> = PEERS.into_iter().filter(|(name, _)| is_installed(name)).collect();
        let mut problems = Vec::new();
        let mut rows = Vec::new();
        for case in self.cases() {
            let (ours, answer) = self.best_of_three(&["verify", text(&case.spec)]);
            problems.extend(case.disagreements(&answer));
            let violated = case.verdicts.iter().filter(|(_, holds)| !holds).count();
            let mut times = Vec::new();
            for (name, peer) in &peers {
                let mut watch = Stopwatch { bench: self, seconds: 0.0 };
                let found = peer(self, &case, &mut watch);
                if found.is_some_and(|found| found != violated) {
                    problems.push(format!("{}: {name} finds {found:?} violations", case.name));
                }
                times.push(found.map(|_| watch.seconds));
            }
            let row = Row { case, ours, peers: times };
            eprintln!("{row}");
            rows.push(row);
        }
        let names: Vec<_> = peers.iter().map(|(name, _)| *name).collect();
        let (untuned, tuned): (Vec<_>, Vec<_>) = rows.iter().partition(|row| row.case.is_untuned);
        print_table("specification", &names, &tuned);
        print_table("untuned specification", &names, &untuned);
        problems
    }

    fn testing(&self) -> Vec<String> {
        let mut problems = Vec::new();
        println!(
            "| specification | command | items | scr | ABC calls | timed | at the limit \
             | ABC, extrapolated | ratio |\n|---|---|{}",
            "--:|".repeat(7)
        );
        let names = ["safety_injection", "cruise_control", "access_control"];
        for name in names.into_iter().filter(|name| self.is_wanted(name)) {
            let path = specs().join(format!("{name}.ron"));
            for (command, list) in [("tests", "predicates"), ("mutate", "mutants")] {
                let out = format!("{name}_{command}");
                let (ours, answer) = self.best_of_three(&[command, text(&path), "--out", &out]);
                let Some(items) = answer[list].as_array() else {
                    problems.push(format!("{name}: `scr {command}` gave {answer}"));
                    continue;
                };
                if items.iter().any(|item| item["status"] == "unknown") {
                    problems.push(format!("{name}: some {list} are unknown"));
                }
                let (calls, mut questions, script) = if command == "tests" {
                    let questions = items.iter().map(|item| only_asking(&path, &item["formula"]));
                    (calls_for_a_suite(&answer), questions.collect::<Vec<_>>(), "pdr")
                } else {
                    let folder = self.scratch.path().join(&out);
                    let valid = items.iter().filter(|item| item["status"] != "invalid");
                    let questions: Vec<_> =
                        valid.map(|item| read(&folder.join(string(&item["file"])))).collect();
                    (questions.len(), questions, "pdr -a")
                };
                fastrand::Rng::with_seed(self.options.seed).shuffle(&mut questions);
                questions.truncate(self.options.sample);
                let times: Vec<_> = questions.iter().map(|it| self.time_abc(it, script)).collect();
                let cut_off = times.iter().filter(|it| **it >= self.options.limit).count();
                let theirs = times.iter().sum::<f64>() / times.len() as f64 * calls as f64;
                println!(
                    "| `{name}` | `{command}` | {} | {ours:.3} | {calls} | {} | {cut_off} \
                     | {theirs:.1} | {:.1} |",
                    items.len(),
                    times.len(),
                    theirs / ours
                );
            }
        }
        problems
    }

    fn cases(&self) -> Vec<Case> {
        let expected: Value =
            serde_json::from_str(&read(&specs().join("expected.json"))).expect("valid JSON");
        let mut cases = Vec::new();
        for (name, listed) in expected.as_object().expect("verdicts by specification") {
            if !self.is_wanted(name) {
                continue;
            }
            let assertions = listed["assertions"].as_object().expect("listed verdicts");
            let verdicts =
                assertions.iter().map(|(name, it)| (name.clone(), it["verdict"] == "proved"));
            let spec = specs().join(format!("{name}.ron"));
            cases.push(Case::new(name, spec, verdicts.collect()));
        }
        for family in families::all(self.options.seed) {
            if !self.is_wanted(&family.name) {
                continue;
            }
            let spec = self.write(&format!("{}.ron", family.name), &family.text);
            let case = Case::new(&family.name, spec, family.verdicts);
            self.export(&case.spec, "aiger", text(&case.circuit)).expect("a family exports");
            cases.push(Case { is_untuned: family.is_untuned, ..case });
        }
        cases
    }

    fn is_wanted(&self, name: &str) -> bool {
        let names = &self.options.names;
        names.is_empty() || names.iter().any(|part| name.contains(part))
    }

    fn write(&self, name: &str, contents: &str) -> PathBuf {
        let path = self.scratch.path().join(name);
        fs::write(&path, contents).expect("a writable scratch folder");
        path
    }

    fn scr(&self, arguments: &[&str]) -> (f64, std::process::Output) {
        let mut command = Command::new(&self.scr);
        command.args(arguments).args(["--json", "--timeout", &self.options.timeout.to_string()]);
        let start = Instant::now();
        let output = command.current_dir(self.scratch.path()).output().expect("scr starts");
        (start.elapsed().as_secs_f64(), output)
    }

    /// A run that reaches the time limit is not repeated.
    fn best_of_three(&self, arguments: &[&str]) -> (f64, Value) {
        let first = self.scr(arguments);
        let repeats = if first.0 < self.options.timeout { 2 } else { 0 };
        let (seconds, output) = (0..repeats)
            .map(|_| self.scr(arguments))
            .fold(first, |best, run| if run.0 < best.0 { run } else { best });
        let answer = serde_json::from_slice(&output.stdout);
        (seconds, answer.unwrap_or_else(|_| panic!("{}", String::from_utf8_lossy(&output.stderr))))
    }

    fn export(&self, spec: &Path, format: &str, out: &str) -> Option<()> {
        let (_, output) = self.scr(&["export", text(spec), "--to", format, "--out", out]);
        if output.status.success() { Some(()) } else { None }
    }

    /// The export is not timed.
    fn time_abc(&self, spec: &str, script: &str) -> f64 {
        self.export(&self.write("one.ron", spec), "aiger", "one.aig").expect("it exports");
        let mut watch = Stopwatch { bench: self, seconds: 0.0 };
        let finished = watch.run(ABC, &["-c", &format!("read one.aig; {script}")]).is_some();
        assert!(finished || watch.seconds >= self.options.limit, "{ABC} did not run");
        watch.seconds
    }
}

impl Case {
    /// Puts the verdicts in the order of the assertions, which is that of the circuit's outputs.
    fn new(name: &str, spec: PathBuf, given: Vec<(String, bool)>) -> Case {
        let machine = Machine::new(&scr::spec::file::open(&spec).expect("a specification").spec);
        let mut verdicts = Vec::new();
        let mut sorts = Vec::new();
        for assertion in &machine.assertions {
            let verdict = given.iter().find(|(name, _)| *name == assertion.name);
            verdicts.push(verdict.expect("each assertion has a verdict").clone());
            sorts.push(match assertion.kind {
                StatementKind::Reachable => Sort::Reachable,
                StatementKind::Recoverable => Sort::Recoverable,
                _ if assertion.is_invariant() => Sort::Invariant,
                _ => Sort::Liveness,
            });
        }
        assert_eq!(verdicts.len(), given.len(), "{name}: each verdict has an assertion");
        let circuit = spec.with_extension("aig");
        Case { name: name.into(), spec, circuit, verdicts, sorts, is_untuned: false }
    }

    fn count(&self, sort: Sort) -> usize {
        self.sorts.iter().filter(|it| **it == sort).count()
    }

    /// How many assertions are violated, given whether a run meets the goal of each. `None` if one
    /// speaks of whole runs, or is left open.
    fn violations(&self, mut is_met: impl FnMut(usize) -> Option<bool>) -> Option<usize> {
        if self.count(Sort::Liveness) + self.count(Sort::Recoverable) > 0 {
            return None;
        }
        let mut violations = 0;
        for (position, sort) in self.sorts.iter().enumerate() {
            violations += usize::from(is_met(position)? != (*sort == Sort::Reachable));
        }
        Some(violations)
    }

    fn disagreements(&self, answer: &Value) -> Vec<String> {
        let given = answer["assertions"].as_array().cloned().unwrap_or_default();
        let wrong = self.verdicts.iter().filter_map(|(name, holds)| {
            let found = given.iter().find(|it| it["name"] == **name).unwrap_or(&Value::Null);
            let verdict = &found["verdict"];
            let vacuous = &found["vacuous"];
            let is_right = if *holds {
                verdict == "proved" && vacuous == false
            } else {
                verdict == "violated"
            };
            (!is_right).then(|| format!("{}: {name} is {verdict} (vacuous: {vacuous})", self.name))
        });
        let has_faults = !answer["faults"].as_array().is_some_and(Vec::is_empty);
        wrong.chain(has_faults.then(|| format!("{}: a fault is reported", self.name))).collect()
    }
}

impl Row {
    /// How many times as long the best peer takes.
    fn ratio(&self) -> Option<f64> {
        Some(self.peers.iter().flatten().copied().reduce(f64::min)? / self.ours)
    }
}

impl fmt::Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cells: String = self.peers.iter().map(|it| format!(" {} |", cell(*it, 2))).collect();
        write!(f, "| `{}` | {:.3} |{cells} {} |", self.case.name, self.ours, cell(self.ratio(), 1))
    }
}

impl Stopwatch<'_> {
    /// What the program printed, or `None` if it ran out of time or could not run.
    fn run(&mut self, program: &str, arguments: &[&str]) -> Option<String> {
        let left = Some(self.bench.options.limit - self.seconds).filter(|left| *left > 0.001)?;
        // `timeout` also ends the program's children, such as Spin's compiler and verifier.
        let mut command = Command::new("timeout");
        command.args(["-k", "1", &format!("{left:.3}"), program]).args(arguments);
        let start = Instant::now();
        let output = command.current_dir(self.bench.scratch.path()).output().expect("timeout runs");
        self.seconds += start.elapsed().as_secs_f64();
        let ended_itself = output.status.code().is_some_and(|code| code < 124);
        ended_itself.then(|| String::from_utf8_lossy(&output.stdout).into_owned())
    }
}

fn print_table(heading: &str, peers: &[&str], rows: &[&Row]) {
    if rows.is_empty() {
        return;
    }
    let names: String = peers.iter().map(|name| format!(" {name} |")).collect();
    println!("| {heading} | scr |{names} ratio |\n|---|{}", "--:|".repeat(peers.len() + 2));
    for row in rows {
        println!("{row}");
    }
    let ratios: Vec<_> = rows.iter().filter_map(|row| row.ratio()).collect();
    println!(
        "\nA peer finishes {} of {}. The geometric mean of the ratios is {}, and the worst is {}.\n",
        ratios.len(),
        rows.len(),
        cell(geometric_mean(&ratios), 1),
        cell(ratios.iter().copied().reduce(f64::min), 1)
    );
}

fn abc(_: &Bench, case: &Case, watch: &mut Stopwatch) -> Option<usize> {
    // One run answers for every output, and is not made if it could not be enough.
    case.violations(|_| Some(false))?;
    let log = watch.run(ABC, &["-c", &format!("read \"{}\"; pdr -a", text(&case.circuit))])?;
    if !log.contains("Undecided = 0.") {
        return None;
    }
    let lines = log.lines().filter(|line| line.contains("asserted in frame"));
    let met: BTreeSet<usize> =
        lines.filter_map(|line| line.split_whitespace().nth(1)?.parse().ok()).collect();
    case.violations(|output| Some(met.contains(&output)))
}

fn z3(bench: &Bench, case: &Case, watch: &mut Stopwatch) -> Option<usize> {
    case.violations(|position| {
        let only = ["--only", &case.verdicts[position].0];
        let export = ["export", text(&case.spec), "--to", "horn", "--out", "model.smt2"];
        assert!(bench.scr(&[&export[..], &only].concat()).1.status.success(), "it exports");
        let mut arguments = vec!["model.smt2"];
        if has_global_guidance() {
            arguments.push("fp.spacer.global=true");
        }
        match watch.run("z3", &arguments)?.trim() {
            "unsat" => Some(true),
            "sat" => Some(false),
            _ => None,
        }
    })
}

/// Older versions of Z3 refuse to run if they are given that option.
fn has_global_guidance() -> bool {
    static HAS_IT: LazyLock<bool> = LazyLock::new(|| {
        let options = Command::new("z3").arg("-pm:fp").output().expect("z3 runs").stdout;
        let has_it = String::from_utf8_lossy(&options).contains("spacer.global ");
        if !has_it {
            eprintln!("warning: this z3 has no fp.spacer.global, so a newer one may be faster");
        }
        has_it
    });
    *HAS_IT
}

fn spin(bench: &Bench, case: &Case, watch: &mut Stopwatch) -> Option<usize> {
    if case.count(Sort::Recoverable) + case.count(Sort::Reachable) > 0 {
        return None;
    }
    bench.export(&case.spec, "promela", "model.pml")?;
    let mut search = |options: &[&str]| {
        let fixed = ["-DMEMLIM=1024", "-b", "-m1000000", "model.pml"];
        let log = watch.run("spin", &[&["-run"], options, &fixed].concat())?;
        let is_partial = ["too small", "depth limit", "MEMLIM"].iter().any(|it| log.contains(it));
        if log.contains("errors:") && !is_partial { Some(log) } else { None }
    };
    let mut violations = 0;
    if case.count(Sort::Invariant) > 0 {
        let log = search(&["-DNOCLAIM", "-c0"]).filter(|log| !log.contains("not completed"))?;
        let violated = log.split("assertion violated ").skip(1).map(|it| it.split(' ').next());
        violations += violated.collect::<BTreeSet<_>>().len();
    }
    for claim in read(&bench.scratch.path().join("model.pml")).split("\nltl ").skip(1) {
        let log = search(&["-a", "-A", "-ltl", claim.split(' ').next()?])?;
        if log.contains("acceptance cycle (at depth") {
            violations += 1;
        } else if !log.contains("errors: 0") || log.contains("not completed") {
            return None;
        }
    }
    Some(violations)
}

fn ric3(bench: &Bench, case: &Case, watch: &mut Stopwatch) -> Option<usize> {
    case.violations(|output| {
        let cone = format!("read \"{}\"; cone -s -O {output}; write cone.aig", text(&case.circuit));
        Stopwatch { bench, seconds: 0.0 }.run(ABC, &["-c", &cone])?;
        let log = watch.run("rIC3", &["-e", "ic3", "cone.aig"])?;
        log.split_whitespace().find_map(|word| match word {
            "SAT" => Some(true),
            "UNSAT" => Some(false),
            _ => None,
        })
    })
}

fn nusmv(bench: &Bench, case: &Case, watch: &mut Stopwatch) -> Option<usize> {
    bench.export(&case.spec, "smv", "model.smv")?;
    let log = watch.run("NuSMV", &["-dcx", "-coi", "-dynamic", "model.smv"])?;
    let [held, violated] = ["is true", "is false"].map(|it| log.matches(it).count());
    if held + violated == case.verdicts.len() { Some(violated) } else { None }
}

/// ABC is called once for each predicate that no earlier test covers. It is granted our own
/// suite's economy: one call for each test, and one for each infeasible predicate.
fn calls_for_a_suite(answer: &Value) -> usize {
    let list = |name: &str| answer[name].as_array().into_iter().flatten();
    list("tests").count() + list("predicates").filter(|it| it["status"] == "infeasible").count()
}

/// The specification with one assertion in place of its own: that `formula` never holds.
fn only_asking(path: &Path, formula: &Value) -> String {
    let spec = read(path);
    let goal = format!("NOT ({})", string(formula));
    let (before, rest) = spec.split_once("\n    assertions: [").expect("it has assertions");
    let (_, after) = rest.split_once("\n    ],").expect("its assertions end");
    format!("{before}\n    assertions: [(name: \"Goal\", formula: {goal:?})],{after}")
}

fn is_installed(program: &str) -> bool {
    let path = env::var_os("PATH").unwrap_or_default();
    env::split_paths(&path).any(|folder| folder.join(program).is_file())
}

fn geometric_mean(values: &[f64]) -> Option<f64> {
    let logarithms: f64 = values.iter().map(|value| value.ln()).sum();
    (!values.is_empty()).then(|| (logarithms / values.len() as f64).exp())
}

fn cell(value: Option<f64>, places: usize) -> String {
    value.map_or_else(|| "–".into(), |value| format!("{value:.places$}"))
}

fn specs() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/specs")
}

fn read(path: &Path) -> String {
    fs::read_to_string(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

fn text(path: &Path) -> &str {
    path.to_str().expect("a UTF-8 path")
}

fn string(value: &Value) -> &str {
    value.as_str().expect("a string")
}
