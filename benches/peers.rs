//! Times `scr` beside other model checkers, as whole processes, and checks every verdict.
//! `docs/performance.md` gives the method.

mod families;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::time::Instant;
use std::{env, fs};

use clap::Parser;
use serde_json::Value;

const ABC: &str = "berkeley-abc";

/// Seconds on the reference machine: ABC's `pdr -a`, and the best of all peers and methods.
const LISTED: [(&str, Option<f64>, Option<f64>); 14] = [
    ("safety_injection", Some(1.10), Some(0.51)),
    ("safety_injection_x100", None, None),
    ("cruise_control", None, Some(0.21)),
    ("access_control", Some(0.10), Some(0.10)),
    ("control_panel_20", Some(2.62), Some(2.62)),
    ("control_panel_170", Some(9.30), Some(9.30)),
    ("interlocking_20", None, Some(4.43)),
    ("interlocking_100", None, Some(16.11)),
    ("sequencer_4", Some(0.91), Some(0.39)),
    ("sequencer_16", None, None),
    ("elevator_10", Some(0.09), Some(0.09)),
    ("elevator_32", Some(0.97), Some(0.88)),
    ("voter_200", Some(17.59), Some(2.29)),
    ("voter_4000", Some(17.34), Some(3.41)),
];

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
}

/// Decides every assertion, and says how many are violated. `None` if it did not finish.
type Peer = fn(&Bench, &Case, &mut Stopwatch) -> Option<usize>;

const PEERS: [(&str, Peer); 4] = [(ABC, abc), ("spin", spin), ("rIC3", ric3), ("NuSMV", nusmv)];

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
        let mut scales = Vec::new();
        for case in self.cases() {
            eprintln!("{}", case.name);
            let (ours, answer) = self.best_of_three(&["verify", text(&case.spec)]);
            problems.extend(case.disagreements(&answer));
            let violated = case.verdicts.iter().filter(|(_, holds)| !holds).count();
            let (_, listed_abc, listed) =
                LISTED.into_iter().find(|row| row.0 == case.name).unwrap_or_default();
            let mut times = Vec::new();
            for (name, peer) in &peers {
                let mut watch = Stopwatch { bench: self, seconds: 0.0 };
                let found = peer(self, &case, &mut watch);
                if found.is_some_and(|found| found != violated) {
                    problems.push(format!("{}: {name} finds {found:?} violations", case.name));
                }
                times.push(found.map(|_| watch.seconds));
                if let (ABC, Some(_), Some(listed)) = (*name, found, listed_abc) {
                    scales.push(watch.seconds / listed);
                }
            }
            rows.push((case.name, ours, times, listed));
        }

        let scale = geometric_mean(&scales).unwrap_or(1.0);
        let names: String = peers.iter().map(|(name, _)| format!(" {name} |")).collect();
        println!("| specification | scr |{names} listed best, scaled | ratio |");
        println!("|---|{}", "--:|".repeat(peers.len() + 3));
        let mut listed_ratios = Vec::new();
        let mut other_ratios = Vec::new();
        for (name, ours, mut times, listed) in rows {
            times.push(listed.map(|seconds| seconds * scale));
            let ratio = times.iter().flatten().copied().reduce(f64::min).map(|best| best / ours);
            let cells: String = times.iter().map(|it| format!(" {} |", cell(*it, 2))).collect();
            println!("| `{name}` | {ours:.3} |{cells} {} |", cell(ratio, 1));
            if listed.is_some() { &mut listed_ratios } else { &mut other_ratios }.extend(ratio);
        }
        println!("\nListed times are scaled by {scale:.2}, from {} ABC runs.", scales.len());
        for (group, ratios) in [("listed", listed_ratios), ("other", other_ratios)] {
            let mean = cell(geometric_mean(&ratios), 1);
            println!("Geometric mean of the {} {group} ratios: {mean}", ratios.len());
        }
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
        let listed = LISTED.iter().filter(|row| self.is_wanted(row.0)).map(|(name, ..)| {
            let assertions = expected[name]["assertions"].as_object().expect("listed verdicts");
            let verdicts =
                assertions.iter().map(|(name, it)| (name.clone(), it["verdict"] == "proved"));
            Case {
                name: name.to_string(),
                spec: specs().join(format!("{name}.ron")),
                circuit: specs().join(format!("{name}.aig")),
                verdicts: verdicts.collect(),
            }
        });
        let generated = families::all(self.options.seed).into_iter();
        let generated = generated.filter(|it| self.is_wanted(&it.name)).map(|family| {
            let spec = self.write(&format!("{}.ron", family.name), &family.text);
            let circuit = spec.with_extension("aig");
            self.export(&spec, "aiger", text(&circuit)).expect("a family exports");
            Case { name: family.name, spec, circuit, verdicts: family.verdicts }
        });
        listed.chain(generated).collect()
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

fn abc(_: &Bench, case: &Case, watch: &mut Stopwatch) -> Option<usize> {
    let log = watch.run(ABC, &["-c", &format!("read \"{}\"; pdr -a", text(&case.circuit))])?;
    let count = |label| log.split_once(label)?.1.split('.').next()?.trim().parse::<usize>().ok();
    if count("Undecided =")? == 0 { count("Disproved =") } else { None }
}

fn spin(bench: &Bench, case: &Case, watch: &mut Stopwatch) -> Option<usize> {
    bench.export(&case.spec, "promela", "model.pml")?;
    let arguments = ["-run", "-DNOCLAIM", "-DMEMLIM=1024", "-c0", "-b", "-m1000000", "model.pml"];
    let log = watch.run("spin", &arguments)?;
    let is_partial =
        ["too small", "depth limit", "not completed", "MEMLIM"].iter().any(|it| log.contains(it));
    let violated = log.split("assertion violated ").skip(1).map(|it| it.split(' ').next());
    (log.contains("errors:") && !is_partial).then(|| violated.collect::<BTreeSet<_>>().len())
}

fn ric3(bench: &Bench, case: &Case, watch: &mut Stopwatch) -> Option<usize> {
    let violations = (0..case.verdicts.len()).map(|output| {
        let cone = format!("read \"{}\"; cone -s -O {output}; write cone.aig", text(&case.circuit));
        Stopwatch { bench, seconds: 0.0 }.run(ABC, &["-c", &cone])?;
        watch.run("rIC3", &["cone.aig"])?.split_whitespace().find_map(|word| match word {
            "SAT" | "unsafe" => Some(1),
            "UNSAT" | "safe" => Some(0),
            _ => None,
        })
    });
    violations.sum()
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
