//! The language on one page.

use eframe::egui::Ui;

use crate::ui::kit::bold;
use crate::ui::state::View;
use crate::ui::widgets::formula;

const PAGE: [(&str, &[(&str, &str)]); 7] = [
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
            ("NOT  AND  OR  =>  <=>", "from the tightest to the loosest"),
            ("=  !=  <  <=  >  >=", "compare; 0 < x <= 9 is a chain"),
            ("x IN {A, B}", "x is one of these"),
            ("+  -  *  /  MOD", "/ and MOD are for whole numbers"),
            (
                "abs(a)  min(a, b)  max(a, b)  round(a, places)",
                "nothing overflows or is rounded silently",
            ),
            ("IF c THEN a ELSE b", "a value that depends on a condition"),
            ("x'", "the value after the step; in an event, a plain x is the value before it"),
        ],
    ),
    (
        "Events",
        &[
            ("@T(c)", "c was false and becomes true"),
            ("@F(c)", "c was true and becomes false"),
            ("@C(x)", "x changes"),
            ("e WHEN d", "e occurs, and d held before the step"),
            ("e WHILE c", "e occurs, and c holds before and after"),
            ("@T(Inmode)", "the row's modes are entered"),
            ("NEVER", "a cell that cannot hold, as is an empty one"),
        ],
    ),
    (
        "Time, once the specification has a time unit",
        &[
            ("DURATION(c)", "how long c has held without a break"),
            ("SINCE(e)", "the time since e last occurred"),
            ("@T(DURATION(c) >= 500)", "a timeout; time stops there, so no reaction is late"),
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
            ("Fairness", "an assumption that its formula holds again and again"),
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
