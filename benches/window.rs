//! Times the window's frames, from input to triangles, with the clicks and keys of the tests.
//! `docs/performance.md` gives the method.

mod plant;
#[expect(dead_code, reason = "the tests use the rest")]
#[path = "../tests/window/user.rs"]
mod user;

use std::path::{Path, PathBuf};
use std::time::Instant;
use std::{env, fs};

use eframe::egui::{Event, Modifiers, MouseWheelUnit, PointerButton, TouchPhase, vec2};
use scr::sim::{Machine, Repertoire, Trace, scenario};
use scr::spec::Spec;
use user::{User, click_at, keystroke, mouse_button};

const TRACE_STEPS: usize = 100_000;
/// A line of conveyor belts, each of which waits for the one before it.
const FAMILY: &str = r#"Spec(format: 2,
    types: [(name: "Belt", definition: "1..1000")],
    mode_classes: [(name: "mcBelt[b: Belt]", modes: ["Still", "Moving", "Jammed"], initial: "Still")],
    variables: [
        (name: "mRun[b: Belt]", kind: Monitored, type: "Boolean", initial: "false"),
        (name: "mJam[b: Belt]", kind: Monitored, type: "Boolean", initial: "false"),
        (name: "tFree[b: Belt]", kind: Term, type: "Boolean", value: "b = 1 OR mcBelt[b - 1] = Moving"),
        (name: "cDrive[b: Belt]", kind: Controlled, type: "Boolean", value: "mcBelt[b] = Moving"),
    ],
    tables: [ModeTable(defines: "mcBelt[b]", rows: [
        (from: ["Still"], event: "@T(mRun[b]) WHEN tFree[b]", to: "Moving"),
        (from: ["Moving"], event: "@F(mRun[b])", to: "Still"),
        (from: ["Still", "Moving"], event: "@T(mJam[b])", to: "Jammed"),
        (from: ["Jammed"], event: "@F(mJam[b])", to: "Still")])])"#;

fn main() {
    // `cargo test` leaves this out.
    if !env::args().any(|argument| argument == "--bench") {
        return;
    }
    let scratch = tempfile::tempdir().unwrap();
    let plant = |presses: usize| {
        let path = scratch.path().join(format!("plant_{presses}.ron"));
        fs::write(&path, plant::plant(presses, 1)).unwrap();
        path
    };
    long_trace(scratch.path());
    let columns = [
        working_on(&spec("control_panel_170"), "mcUnit80", "cLamp80", "mStart80"),
        working_on(&plant(170), "mcPress80", "cBeacon80", "mGo80"),
        working_on(&plant(1700), "mcPress80", "cBeacon80", "mGo80"),
    ];
    println!("\n| milliseconds | `control_panel_170` | `plant_170` | `plant_1700` | growth |");
    println!("|---|--:|--:|--:|--:|");
    for row in 0..columns[0].len() {
        let [panel, small, large] = columns.each_ref().map(|column| column[row].1);
        let name = columns[0][row].0;
        let growth = large / small;
        println!("| {name} | {panel:.1} | {small:.1} | {large:.1} | {growth:.1} |");
    }
}

fn spec(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("benches/specs/{name}.ron"))
}

fn milliseconds<T>(work: impl FnOnce() -> T) -> (f64, T) {
    let started = Instant::now();
    let result = work();
    (started.elapsed().as_secs_f64() * 1000.0, result)
}

fn frame(user: &mut User, events: Vec<Event>) -> f64 {
    let (drawing, ()) = milliseconds(|| user.frame(events));
    let shapes = user.window.output().shapes.clone();
    drawing + milliseconds(|| user.window.ctx.tessellate(shapes, 1.0)).0
}

/// The slowest frame that each input leads to, and the median of those.
fn slowest_frame(user: &mut User, inputs: impl IntoIterator<Item = Vec<Event>>) -> f64 {
    let times = inputs.into_iter().map(|events| {
        let mut slowest = frame(user, events);
        while !user.is_at_rest() {
            slowest = slowest.max(frame(user, Vec::new()));
        }
        slowest
    });
    let mut times: Vec<_> = times.collect();
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

fn working_on(path: &Path, modes: &str, lamp: &str, input: &str) -> Vec<(&'static str, f64)> {
    eprintln!("{}", path.display());
    let (opening, mut user) = milliseconds(|| {
        let mut user = User::at_first_frame(Some(path), Default::default());
        user.send([]);
        user
    });
    let checking = milliseconds(|| _ = user.settle()).0;
    let mut rows = vec![("open, to the first frame", opening), ("then the whole check", checking)];
    let user = &mut user;

    user.run_command(&format!("{modes} table")).press("F2").types(" OR @T(true)");
    rows.push(("a frame of a section", slowest_frame(user, vec![Vec::new(); 50])));
    rows.push(("a keystroke, with its findings", keystrokes(user)));
    let over = user.press("Escape").find(&format!("{modes}, row 1, column 1"));
    let wheel = Event::MouseWheel {
        unit: MouseWheelUnit::Point,
        delta: vec2(0.0, -300.0),
        phase: TouchPhase::Move,
        modifiers: Modifiers::NONE,
    };
    let scrolling = vec![vec![Event::PointerMoved(over), wheel]; 40];
    rows.push(("scrolling a section of every table", slowest_frame(user, scrolling)));
    user.press("Ctrl+4");
    rows.push((
        "paging through the variables",
        slowest_frame(user, vec![keystroke("PageDown"); 40]),
    ));

    rows.push(("verify", milliseconds(|| _ = user.press("F5").settle()).0));
    user.run_command(&format!("{lamp} table")).press("F2").types(" AND NOT false");
    rows.push(("committing a cell", slowest_frame(user, [keystroke("Enter")])));
    rows.push(("then the check again", milliseconds(|| _ = user.settle()).0));
    rows.push(("then verify again", milliseconds(|| _ = user.press("F5").settle()).0));
    user.run_command(&format!("{modes} table")).press("F2").types(" AND NOT false\n").settle();
    rows.push((
        "verify after editing a mode table",
        milliseconds(|| _ = user.press("F5").settle()).0,
    ));

    user.press("F6").click("Filter variables").types(input);
    let click = click_at(user.find(&format!("Set {input}")));
    rows.push(("a step in the simulator", slowest_frame(user, vec![click; 40])));
    user.sees("Step 40 of 40");

    rows.push((
        "laying out the graph",
        milliseconds(|| _ = user.press("Ctrl+G").waits_for("Solid")).0,
    ));
    let over = user.click("Fit").find("Find a variable") + vec2(300.0, 400.0);
    let zoom = |factor| vec![Event::PointerMoved(over), Event::Zoom(factor)];
    let zooming =
        [1.2; 30].into_iter().chain([1.0 / 1.2; 30]).map(|factor| frame(user, zoom(factor)));
    rows.push(("zooming the graph, at worst", zooming.fold(0.0, f64::max)));
    rows.push(("a keystroke in a family of 1,000", typing_in_a_family(user.spec())));
    rows
}

fn keystrokes(user: &mut User) -> f64 {
    let typing = [vec![Event::Text(" ".into())], keystroke("Backspace")];
    slowest_frame(user, typing.into_iter().cycle().take(40))
}

/// With the family added to the specification.
fn typing_in_a_family(spec: &Spec) -> f64 {
    let mut spec = spec.clone();
    for (_, entry) in scr::spec::read(FAMILY).unwrap().0.all_entries() {
        spec.push(entry.clone());
    }
    let file = tempfile::NamedTempFile::with_suffix(".ron").unwrap();
    fs::write(&file, scr::spec::write(&spec)).unwrap();
    let mut user = User::with_file(file.path());
    user.run_command("mcBelt table").press("F2").types(" OR @T(mJam[b])").sees("overlap");
    keystrokes(&mut user)
}

fn long_trace(scratch: &Path) {
    let spec = spec("control_panel_20");
    let path = scratch.join("long.scenario");
    let machine = Machine::new(&scr::spec::file::open(&spec).unwrap().spec);
    let mut trace = Trace::new(&machine);
    let repertoire = Repertoire::new(&machine);
    let mut random = fastrand::Rng::with_seed(1);
    while trace.last() < TRACE_STEPS && repertoire.attempt_random(trace.interpreter(), &mut random)
    {
        trace.record().unwrap();
    }
    fs::write(&path, scenario::write(&trace)).unwrap();
    drop(trace);

    let mut user = User::with_file(&spec);
    user.run_command("Open scenario").types(&path.display().to_string());
    let opening = milliseconds(|| _ = user.press("Enter").settle()).0;
    let end = user.sees(&format!(" of {TRACE_STEPS}")).find("Timeline of ");
    let pressed = mouse_button(end, PointerButton::Primary, true);
    user.send([Event::PointerMoved(end), pressed]);
    let drag = (1..60).map(|step| vec![Event::PointerMoved(end + vec2(step as f32 * 9.0, 0.0))]);
    println!("A trace of {TRACE_STEPS} steps on `control_panel_20`");
    println!(
        "- opens in {opening:.0} ms, and a frame of scrubbing takes {:.1} ms",
        slowest_frame(&mut user, drag)
    );
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    if let Some(peak) = status.lines().find_map(|line| line.strip_prefix("VmHWM:")) {
        println!("- the process has peaked at {}", peak.trim());
    }
}
