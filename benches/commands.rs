//! Times every command, as a whole process, on a small plant and on larger ones.

mod plant;

use std::process::Command;
use std::time::Instant;
use std::{env, fs};

const PRESSES: [usize; 3] = [17, 170, 1700];
const COMMANDS: [&str; 15] = [
    "fmt a.ron",
    "check a.ron",
    "verify a.ron",
    "simulate a.ron run.scenario",
    "invariants a.ron",
    "tests a.ron --out tests",
    "mutate a.ron --sample 20",
    "diff a.ron b.ron",
    "export a.ron --to html --out a.html",
    "export a.ron --to xlsx --out a.xlsx",
    "import a.xlsx --out c.ron",
    "export a.ron --to promela --out a.pml",
    "export a.ron --to smv --out a.smv",
    "export a.ron --to aiger --out a.aig",
    "export a.ron --to dot --out a.dot",
];

fn main() {
    // `cargo test` leaves this out.
    let (flags, wanted): (Vec<_>, Vec<_>) = env::args().skip(1).partition(|it| it == "--bench");
    if flags.is_empty() {
        return;
    }
    let folders = PRESSES.map(|presses| {
        let folder = tempfile::tempdir().unwrap();
        let text = plant::plant(presses, 1);
        let steps = (0..10_000)
            .map(|step| format!("mHeat{} = {}\n", step % presses, 21 + step / presses % 200));
        fs::write(folder.path().join("b.ron"), text.replace("@F(tWarmed3)", "@F(tHot3)")).unwrap();
        fs::write(folder.path().join("a.ron"), text).unwrap();
        fs::write(folder.path().join("run.scenario"), steps.collect::<String>()).unwrap();
        folder
    });
    let sizes: String = PRESSES.map(|presses| format!(" {} tables |", presses * 7)).concat();
    println!("| seconds |{sizes}\n|---|--:|--:|--:|");
    let is_wanted =
        |command: &&str| wanted.is_empty() || wanted.iter().any(|it| command.contains(it));
    for command in COMMANDS.into_iter().filter(is_wanted) {
        let cells = folders.each_ref().map(|folder| {
            let started = Instant::now();
            let mut scr = Command::new(env!("CARGO_BIN_EXE_scr"));
            let ran = scr.args(command.split(' ')).current_dir(folder.path()).output().unwrap();
            let remark = match ran.status.code() {
                Some(0 | 1) => "",
                Some(3) => ", some undecided",
                _ => panic!("scr {command}: {}", String::from_utf8_lossy(&ran.stderr)),
            };
            format!(" {:.2}{remark} |", started.elapsed().as_secs_f64())
        });
        println!("| `{command}` |{}", cells.concat());
    }
}
