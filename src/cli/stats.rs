//! `--stats`: where the time went, by engine and by question.

use std::cmp::Reverse;
use std::fmt::Write;
use std::time::Duration;

use serde_json::{Value, json};

use crate::engines::{Engine, TimeSpent};

/// The text lists the slowest questions only; `--json` has them all.
const MOST_ROWS: usize = 20;

pub fn json(time: &[(String, TimeSpent)]) -> Value {
    let seconds = |spent: &TimeSpent| -> Value {
        spent.iter().map(|(engine, time)| (engine.name(), time.as_secs_f64())).collect()
    };
    let goals =
        time.iter().map(|(question, spent)| json!({ "goal": question, "seconds": seconds(spent) }));
    json!({ "engines": seconds(&total(time)), "goals": goals.collect::<Value>() })
}

pub fn text(time: &[(String, TimeSpent)]) -> String {
    let mut text = String::from("\nseconds of work, by engine and goal:\n");
    text.extend(Engine::METHODS.map(|engine| format!("{:>10}", engine.name())));
    text.push('\n');
    let mut row = |spent: &TimeSpent, label: &str| {
        for engine in Engine::METHODS {
            let cell =
                spent.get(&engine).map_or("-".into(), |it| format!("{:.3}", it.as_secs_f64()));
            let _ = write!(text, "{cell:>10}");
        }
        let _ = writeln!(text, "  {label}");
    };
    let mut slowest: Vec<_> = time.iter().collect();
    slowest.sort_by_key(|(_, spent)| Reverse(spent.values().sum::<Duration>()));
    for (question, spent) in slowest.into_iter().take(MOST_ROWS) {
        row(spent, question);
    }
    row(&total(time), "in all");
    text
}

fn total(time: &[(String, TimeSpent)]) -> TimeSpent {
    let mut total = TimeSpent::new();
    for (engine, spent) in time.iter().flat_map(|(_, spent)| spent) {
        *total.entry(*engine).or_default() += *spent;
    }
    total
}
