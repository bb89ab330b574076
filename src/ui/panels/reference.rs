//! The language on one page.

use eframe::egui::Ui;

use crate::ui::state::View;
use crate::ui::widgets::{bold, formula};

const PAGE: [(&str, &[(&str, &str)]); 6] = [
    (
        "Types",
        &[
            ("Boolean", "true or false"),
            ("{Low, High}", "one of these names"),
            ("0..2000", "a whole number, with both ends included"),
            ("0.0..9.5", "a number with as many decimal places as are written"),
        ],
    ),
    (
        "Conditions",
        &[
            ("NOT a   a AND b   a OR b   a => b", "from the tightest to the loosest"),
            ("=  !=  <  <=  >  >=  +  -  *", "compare and calculate"),
            ("x'", "the value after the step; in an event, a plain x is the value before it"),
            (
                "DURATION(c) >= 500",
                "c has held for that long without a break; the specification needs a time unit",
            ),
        ],
    ),
    (
        "Events",
        &[
            ("@T(c)", "c was false and becomes true"),
            ("@F(c)", "c was true and becomes false"),
            ("@C(x)", "x changes"),
            ("@T(c) WHEN d", "and d held before the step"),
            ("never", "a cell that cannot hold"),
        ],
    ),
    (
        "Tables",
        &[
            ("Mode table", "from these modes, on this event, to that mode"),
            (
                "Event table",
                "takes the column's value when the cell's event occurs, and otherwise keeps its own",
            ),
            (
                "Condition table",
                "always has the value of the column whose cell holds; exactly one must",
            ),
            ("OTHERWISE", "holds when no other cell of its row does"),
        ],
    ),
    (
        "Steps",
        &[
            (
                "One input",
                "one monitored variable changes, or time passes; then every table is worked out",
            ),
            ("Assumptions", "rule out the steps that the environment cannot take"),
        ],
    ),
    (
        "Assertions",
        &[
            (
                "Invariant",
                "holds in every reachable state or, with primes or events, on every step",
            ),
            ("Reachable", "some run gets there"),
            ("Recoverable", "from every reachable state, some run gets there"),
            ("p LEADS TO q", "a Response: on every endless fair run, q follows each p"),
        ],
    ),
];

pub fn show(ui: &mut Ui, view: &View) {
    for (title, lines) in PAGE {
        ui.label(bold(title));
        for (code, meaning) in lines {
            ui.horizontal_wrapped(|ui| {
                ui.label(formula(ui, code, view.state.document.machine()));
                ui.weak(*meaning);
            });
        }
        ui.add_space(8.0);
    }
}
