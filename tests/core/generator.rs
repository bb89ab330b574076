//! Small random specifications over the whole language. The same seed always gives the same one.
//! It depends on no other test module, so that any test or example can include it by path.

#![allow(dead_code, reason = "not every program that includes this file needs all of it")]

use fastrand::Rng;
use scr::sim::Machine;
use scr::spec::Spec;

/// A specification that can run. Its assertions are all invariants.
pub fn spec(seed: u64) -> Spec {
    first_that_runs(seed, Focus::default())
}

/// The same, with `Reachable`, `Recoverable` and `Response` assertions, and often with fairness.
pub fn spec_about_the_future(seed: u64) -> Spec {
    first_that_runs(seed, Focus { future: true, edges: false })
}

/// As [`spec`], with the forms that are easiest to get wrong: clocks against bounds that vary,
/// assumptions on the size of a step, limits on clocks, and numbers near 2^62.
pub fn spec_at_the_edges(seed: u64) -> Spec {
    first_that_runs(seed, Focus { future: false, edges: true })
}

/// Both of those at once.
pub fn spec_about_the_future_at_the_edges(seed: u64) -> Spec {
    first_that_runs(seed, Focus { future: true, edges: true })
}

/// Leaves just enough room below the limit on numbers to add a small one.
const HUGE: i64 = (1 << 62) - 40;

#[derive(Clone, Copy, Default)]
struct Focus {
    future: bool,
    edges: bool,
}

/// Only the product can tell whether a draft keeps within the limit on numbers and starts soundly.
fn first_that_runs(seed: u64, focus: Focus) -> Spec {
    let mut random = Rng::with_seed(seed);
    let is_timed = random.u8(..5) < if focus.edges { 4 } else { 2 };
    loop {
        let mut draft = Draft { random: random.fork(), focus, is_timed, ..Draft::default() };
        let text = draft.write();
        let (spec, _) = scr::spec::read(&text).expect("a draft is well-formed RON");
        if Machine::new(&spec).can_run() {
            return spec;
        }
    }
}

#[derive(Clone)]
enum Type {
    Boolean,
    Enumeration(Vec<String>),
    /// The ends are in units of the last place.
    Number {
        low: i64,
        high: i64,
        is_decimal: bool,
    },
}

#[derive(Clone)]
struct Variable {
    name: String,
    value_type: Type,
    is_mode_class: bool,
}

#[derive(Default)]
struct Draft {
    random: Rng,
    focus: Focus,
    is_timed: bool,
    variables: Vec<Variable>,
    inputs: usize,
    /// Only the first so many variables may have their new values read, which rules out cycles.
    readable: usize,
    /// Reused, because each further clock multiplies the number of states.
    clocks: Vec<String>,
}

fn spell(value: i64, is_decimal: bool) -> String {
    if is_decimal { format!("{:.1}", value as f64 / 10.0) } else { value.to_string() }
}

impl Type {
    fn definition(&self) -> String {
        match self {
            Type::Boolean => "Boolean".into(),
            Type::Enumeration(values) => format!("{{{}}}", values.join(", ")),
            Type::Number { low, high, is_decimal } => {
                format!("{}..{}", spell(*low, *is_decimal), spell(*high, *is_decimal))
            }
        }
    }
}

impl Draft {
    fn chance(&mut self, percent: u8) -> bool {
        self.random.u8(..100) < percent
    }

    /// Draws nothing for a draft that keeps away from the edges.
    fn edge_chance(&mut self, percent: u8) -> bool {
        self.focus.edges && self.chance(percent)
    }

    /// Draws 32 bits on every platform, so that a seed means the same everywhere.
    fn below(&mut self, limit: usize) -> usize {
        self.random.u32(..limit as u32) as usize
    }

    fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())].clone()
    }

    fn write(&mut self) -> String {
        self.inputs = 1 + self.below(3);
        let count = self.inputs + 1 + self.below(4);
        for index in 0..count {
            self.declare(index, index + 1 == count);
        }
        let mut assumptions = Vec::new();
        let [mut mode_classes, mut declarations, mut tables] = [(); 3].map(|()| String::new());
        for (index, variable) in self.variables.clone().into_iter().enumerate() {
            self.readable = index;
            let (name, mut initial) = (&variable.name, self.literal(&variable.value_type));
            if let (Type::Enumeration(modes), true) = (&variable.value_type, variable.is_mode_class)
            {
                mode_classes +=
                    &format!("(name: {name:?}, modes: {modes:?}, initial: {initial:?}),");
                tables += &self.mode_table(name, modes);
                continue;
            }
            if index < self.inputs {
                assumptions.extend(self.rate_limit(&variable));
            } else if self.chance(50) {
                tables += &self.event_table(&variable);
            } else {
                tables += &self.condition_table(&variable);
                initial.clear();
            }
            let kind = match &name[..1] {
                "m" => "Monitored",
                "t" => "Term",
                _ => "Controlled",
            };
            let definition = variable.value_type.definition();
            declarations += &format!(
                "(name: {name:?}, kind: {kind}, type: {definition:?}, initial: {initial:?}),"
            );
        }
        self.readable = count;
        if self.is_timed && self.edge_chance(15) {
            declarations += r#"(name: "tStep", kind: Term, type: "0..3", initial: "0"),"#;
            tables += r#"EventTable(defines: "tStep", values: ["min(time' - time, 3)"],
                rows: [(cells: ["@C(time)"])]),"#;
            assumptions.push(self.pick(&["tStep != 1", "tStep <= 2", "tStep' != 2"]).into());
        } else if self.is_timed && self.edge_chance(45) {
            assumptions.push(self.size_of_step());
        } else if self.is_timed && self.chance(60) {
            assumptions.push(format!("time' - time <= {}", self.pick(&[1, 1, 2, 3])));
        }
        while self.chance(30) {
            assumptions.push(self.assumption());
        }
        let mut assumptions: Vec<_> = assumptions.into_iter().map(|it| ("Invariant", it)).collect();
        let assertions = if self.focus.future {
            while self.chance(45) {
                assumptions.push(("Fairness", self.condition_or_event()));
            }
            let mut response = || {
                let (trigger, answer) = (self.condition_or_event(), self.condition_or_event());
                ("Response", format!("{trigger} LEADS TO {answer}"))
            };
            vec![
                response(),
                response(),
                ("Recoverable", self.condition(1)),
                ("Reachable", self.condition_or_event()),
            ]
        } else {
            (0..4).map(|_| ("Invariant", self.assertion())).collect()
        };
        let (assumptions, assertions) = (statements("N", assumptions), statements("A", assertions));
        let huge = if self.focus.edges {
            format!(r#"(name: "Huge", value: "{HUGE}")"#)
        } else {
            String::new()
        };
        let time_unit = if self.is_timed { "ms" } else { "" };
        format!(
            r#"Spec(format: 1, name: "Random", time_unit: {time_unit:?},
                constants: [(name: "Two", value: "One + 1"), (name: "One", value: "1"), {huge}],
                mode_classes: [{mode_classes}], variables: [{declarations}],
                assumptions: [{assumptions}], assertions: [{assertions}], tables: [{tables}])"#
        )
    }

    fn declare(&mut self, index: usize, is_last: bool) {
        let is_input = index < self.inputs;
        let is_mode_class = !is_input && !is_last && self.chance(45);
        let names =
            |names: &[&str]| Type::Enumeration(names.iter().map(|it| (*it).into()).collect());
        let value_type = match self.below(10) {
            _ if is_mode_class => {
                let modes = ["a", "b", "c", "d"][..2 + self.below(3)].iter();
                Type::Enumeration(modes.map(|letter| format!("M{index}{letter}")).collect())
            }
            _ if self.edge_chance(8) => {
                let low = self.pick(&[HUGE + 36, -HUGE - 39, HUGE]);
                Type::Number { low, high: low + 3, is_decimal: false }
            }
            _ if self.edge_chance(25) => Type::Number { low: 1, high: 4, is_decimal: false },
            // Wide enough for a rate limit to be worth waiving.
            0..=3 if index == 0 => {
                let low = self.pick(&[0, 0, -5]);
                let high = low + self.random.i64(11..=17);
                Type::Number { low, high, is_decimal: self.chance(25) }
            }
            0..=4 => Type::Boolean,
            5 => names(&["Off", "On"]),
            6 => names(&["In", "Out", "Off"]),
            _ => {
                let low = self.random.i64(-2..=1);
                let high = low + self.random.i64(1..=4);
                Type::Number { low, high, is_decimal: self.chance(20) }
            }
        };
        let prefix = match () {
            () if is_input => "m",
            () if is_mode_class => "mc",
            () if is_last || self.chance(50) => "c",
            () => "t",
        };
        self.variables.push(Variable {
            name: format!("{prefix}{index}"),
            value_type,
            is_mode_class,
        });
    }

    fn readable_variable(&mut self) -> Variable {
        let index = self.below(self.readable);
        self.variables[index].clone()
    }

    fn literal(&mut self, value_type: &Type) -> String {
        match value_type {
            Type::Boolean => self.random.bool().to_string(),
            Type::Enumeration(values) => self.pick(values),
            Type::Number { low, high, is_decimal } => {
                spell(self.random.i64(*low..=*high), *is_decimal)
            }
        }
    }

    fn number(&mut self, depth: usize, allows_decimals: bool) -> String {
        if depth == 0 {
            let fits = |it: &&Variable| matches!(it.value_type, Type::Number { is_decimal, .. } if allows_decimals || !is_decimal);
            let numbers = self.variables[..self.readable].iter().filter(fits);
            let numbers: Vec<_> = numbers.map(|it| it.name.clone()).collect();
            return match self.below(10) {
                0..=6 if !numbers.is_empty() => self.pick(&numbers),
                7 if allows_decimals => self.pick(&["0.5", "0.1", "(-0.3)"]).into(),
                _ => self.pick(&["0", "One", "Two", "3", "(-1)"]).into(),
            };
        }
        if self.edge_chance(20) {
            let a = self.number(0, false);
            return self.pick(&[
                format!("({a} + Huge - Huge)"),
                format!("({a} - Huge + Huge + Huge)"),
                format!("(Huge - ({a} + Huge) - Huge)"),
                format!("(({a} - Huge) + Huge + Huge - Huge - Huge + Huge)"),
                format!("((Huge - {a}) MOD 3)"),
                format!("max({a} - Huge, 1 - Huge)"),
            ]);
        }
        let form = self.below(11);
        let allows_decimals = allows_decimals && form > 2;
        let (a, b) = (self.number(depth - 1, allows_decimals), self.number(0, allows_decimals));
        match form {
            0 => format!("({a} {} {})", self.pick(&["/", "MOD"]), self.pick(&["2", "3", "(-2)"])),
            1 => format!("({a} {} max({b}, 1))", self.pick(&["/", "MOD"])),
            2 => format!("({a} * {b})"),
            3 | 4 => format!("({a} + {b})"),
            5 => format!("({a} - {b})"),
            6 => format!("{}({a})", self.pick(&["abs", "-"])),
            7 => format!("{}({a}, {b})", self.pick(&["min", "max"])),
            8 => {
                let places = u8::from(allows_decimals);
                format!("round({} * 1.5, {places})", self.number(0, true))
            }
            9 if self.is_timed => format!("min({}, 2)", self.clock()),
            _ => format!("(IF {} THEN {a} ELSE {b})", self.condition(0)),
        }
    }

    fn clock(&mut self) -> String {
        if self.clocks.len() < 2 && (self.clocks.is_empty() || self.chance(40)) {
            let variable = self.readable_variable();
            let clock = match self.below(8) {
                0 => "time".into(),
                1 => format!("SINCE(@C({}))", variable.name),
                2 => format!("SINCE(@T({}))", self.test_of(&variable)),
                _ => format!("DURATION({})", self.test_of(&variable)),
            };
            self.clocks.push(clock);
        }
        self.pick(&self.clocks.clone())
    }

    fn relation(&mut self) -> &'static str {
        self.pick(&["=", "!=", "<", "<=", ">", ">="])
    }

    fn test_of(&mut self, variable: &Variable) -> String {
        let (name, value) = (&variable.name, self.literal(&variable.value_type));
        match &variable.value_type {
            Type::Boolean => format!("{}{name}", self.pick(&["", "NOT "])),
            Type::Enumeration(values) if self.chance(20) => {
                format!("{name} IN {{{}}}", values[1..].join(", "))
            }
            Type::Enumeration(_) => format!("{name} {} {value}", self.pick(&["=", "=", "!="])),
            Type::Number { .. } if self.chance(10) => {
                format!("{value} <= {name} < {}", self.literal(&variable.value_type))
            }
            Type::Number { .. } => format!("{name} {} {value}", self.relation()),
        }
    }

    fn condition(&mut self, depth: usize) -> String {
        if depth > 0 && self.chance(60) {
            let operator = self.pick(&["AND", "AND", "AND", "OR", "OR", "=>", "<=>"]);
            return format!(
                "({} {operator} {})",
                self.condition(depth - 1),
                self.condition(depth - 1)
            );
        }
        let variable = self.readable_variable();
        match self.below(10) {
            0 | 1 if self.is_timed => {
                let bound = if self.chance(15) { self.number(0, false) } else { self.bound() };
                format!("{} {} {bound}", self.clock(), self.relation())
            }
            2 | 3 if matches!(variable.value_type, Type::Number { .. }) => {
                format!("{} {} {}", self.number(1, true), self.relation(), variable.name)
            }
            _ => self.test_of(&variable),
        }
    }

    fn bound(&mut self) -> String {
        if self.edge_chance(35) {
            return self.varying_bound();
        }
        self.pick(&["1", "Two", "3", "4"]).into()
    }

    /// It is never below 1, so that a timeout may use it.
    fn varying_bound(&mut self) -> String {
        let variable = self.readable_variable();
        match variable.value_type {
            Type::Number { low: 1, high: ..=5, is_decimal: false } => variable.name,
            _ => format!("(IF {} THEN 1 ELSE 4)", self.test_of(&variable)),
        }
    }

    fn size_of_step(&mut self) -> String {
        let size = self.pick(&["= 2", "= 2", ">= 2", "= 3", "!= 1", "!= 2"]);
        match self.below(10) {
            0 => "time' - time < 1".into(),
            1 => format!("time' - time {size}"),
            2 => format!("time' - time <= {}", self.varying_bound()),
            3 | 4 => format!("@C(time) AND {} => time' - time {size}", self.condition(0)),
            _ => format!("@C(time) => time' - time {size}"),
        }
    }

    /// An assertion about a clock that the step which ends a wait may also reset.
    fn limit_on_clock(&mut self) -> String {
        let clock = self.clock();
        let bound = self.bound();
        match self.below(6) {
            0 => format!("{clock} <= {bound}"),
            1 => format!("{} => {bound} >= {clock}", self.condition(0)),
            2 => format!("{} => {} AND {clock} <= {bound}", self.condition(0), self.condition(0)),
            3 => format!("{clock} {} {bound} OR {clock}' = 0", self.relation()),
            _ => format!("({}) => {clock} {} {bound}", self.event(), self.relation()),
        }
    }

    /// An expression on the old state, which may read any variable without making a cycle.
    fn in_old_state(&mut self, write: impl FnOnce(&mut Draft) -> String) -> String {
        let readable = std::mem::replace(&mut self.readable, self.variables.len());
        let is_timed = std::mem::take(&mut self.is_timed);
        let text = write(self);
        (self.readable, self.is_timed) = (readable, is_timed);
        text
    }

    fn event(&mut self) -> String {
        let edge = match self.below(20) {
            0..=3 if self.is_timed => {
                format!("@T({} {} {})", self.clock(), self.pick(&[">=", ">", "="]), self.bound())
            }
            4 if self.is_timed => "@C(time)".into(),
            5..=8 => format!("@C({})", self.readable_variable().name),
            _ => {
                let depth = usize::from(self.chance(30));
                format!("{}({})", self.pick(&["@T", "@F"]), self.condition(depth))
            }
        };
        if self.is_timed && self.edge_chance(15) {
            let clock = self.clock();
            let relation = self.relation();
            return match self.below(3) {
                0 => format!("{edge} WHEN {clock}' {relation} {}", self.varying_bound()),
                _ => format!("{edge} WHEN {clock} {relation} {}'", self.varying_bound()),
            };
        }
        match self.below(10) {
            0 | 1 => format!("{edge} WHEN {}", self.in_old_state(|draft| draft.condition(0))),
            2 => format!("{edge} WHILE {}", self.condition(0)),
            3 => format!("({edge}) OR ({})", self.event()),
            4 if self.chance(40) => format!("{edge} AND ({})'", self.condition(0)),
            _ => edge,
        }
    }

    fn condition_or_event(&mut self) -> String {
        if self.chance(60) { self.condition(1) } else { self.event() }
    }

    fn mode_table(&mut self, name: &str, modes: &[String]) -> String {
        let mut rows = String::new();
        for row in 0..modes.len() + self.below(3) {
            let from = &modes[row % modes.len()];
            let to = if self.chance(70) {
                modes[(row + 1) % modes.len()].clone()
            } else {
                self.pick(modes)
            };
            let event = if self.is_timed && self.clocks.len() < 2 && self.chance(20) {
                self.clocks.push(format!("DURATION({name} = {from})"));
                format!("@T(DURATION(Inmode) >= {})", self.bound())
            } else {
                self.event()
            };
            rows += &format!("(from: [{from:?}], event: {event:?}, to: {to:?}),");
        }
        format!("ModeTable(defines: {name:?}, rows: [{rows}]),")
    }

    /// A mode class, if the table is to have one, and the modes of each row.
    fn rows(&mut self) -> (String, Vec<Vec<String>>) {
        let class = self.variables[..self.readable].iter().rfind(|it| it.is_mode_class).cloned();
        match class {
            Some(Variable { name, value_type: Type::Enumeration(modes), .. })
                if self.chance(70) =>
            {
                let cut = 1 + self.below(modes.len() - 1);
                // Now and then a mode stands in both rows.
                let second = cut - usize::from(self.chance(10));
                (name, vec![modes[..cut].to_vec(), modes[second..].to_vec()])
            }
            _ => (String::new(), vec![Vec::new()]),
        }
    }

    fn value(&mut self, variable: &Variable) -> String {
        match variable.value_type {
            Type::Number { is_decimal, .. } if self.chance(35) => self.number(1, is_decimal),
            Type::Boolean if self.chance(20) => self.condition(0),
            _ => self.literal(&variable.value_type),
        }
    }

    /// Two values that differ, so that the table has something to decide.
    fn values(&mut self, variable: &Variable) -> Vec<String> {
        loop {
            let values = vec![self.value(variable), self.value(variable)];
            if values[0] != values[1] {
                return values;
            }
        }
    }

    fn event_table(&mut self, variable: &Variable) -> String {
        let (name, mut values) = (&variable.name, self.values(variable));
        match variable.value_type {
            Type::Number { is_decimal, .. } if self.chance(50) => {
                values[0] = format!("{name} + {}", spell(1, is_decimal));
            }
            _ if self.chance(20) => values[0] = format!("({})'", values[0]),
            _ => {}
        }
        self.table("EventTable", name, &values, |draft, has_modes| {
            let mut cell = || match draft.below(12) {
                0 | 1 if has_modes => draft.pick(&["@T(Inmode)", "@F(Inmode)"]).into(),
                2 if has_modes => format!("@T(Inmode) OR ({})", draft.event()),
                3 => "NEVER".into(),
                _ => draft.event(),
            };
            [cell(), cell()]
        })
    }

    fn condition_table(&mut self, variable: &Variable) -> String {
        let values = self.values(variable);
        self.table("ConditionTable", &variable.name, &values, |draft, _| {
            let first = draft.condition(1);
            let second = match draft.below(10) {
                0..=3 => "OTHERWISE".into(),
                4..=6 => format!("NOT ({first})"),
                _ => draft.condition(1),
            };
            [first, second]
        })
    }

    fn table(
        &mut self,
        kind: &str,
        name: &str,
        values: &[String],
        cells: impl Fn(&mut Draft, bool) -> [String; 2],
    ) -> String {
        let (class, rows) = self.rows();
        let row = |modes: &Vec<String>| {
            format!("(modes: {modes:?}, cells: {:?})", cells(self, !modes.is_empty()))
        };
        let rows = rows.iter().map(row).collect::<Vec<_>>().join(", ");
        format!(
            "{kind}(defines: {name:?}, mode_class: {class:?}, values: {values:?}, rows: [{rows}]),"
        )
    }

    fn rate_limit(&mut self, input: &Variable) -> Option<String> {
        let Type::Number { low, high, is_decimal } = input.value_type else { return None };
        let (name, most) = (&input.name, spell(self.pick(&[1, 1, 2]), is_decimal));
        let limit = match self.below(8) {
            0 => format!("{name} <= {name}' <= {name} + {most}"),
            1 => format!("{name}' - {name} <= {most}"),
            _ => format!("abs({name}' - {name}) <= {most}"),
        };
        let percent = if high - low > 5 { 90 } else { 25 };
        if self.chance(percent) { Some(limit) } else { None }
    }

    fn assumption(&mut self) -> String {
        let index = self.below(self.inputs);
        let input = self.variables[index].name.clone();
        match self.below(8) {
            0 if self.is_timed => format!("@C({input}) => {} >= {}", self.clock(), self.bound()),
            1 if self.is_timed => format!("{} <= {}", self.clock(), self.bound()),
            2 if self.is_timed => format!("@C(time) => {}", self.condition(1)),
            3 | 4 => format!("{} OR {}", self.condition(0), self.condition(1)),
            5 => format!("NOT ({})", self.event()),
            _ => format!("@C({input}) => {}", self.condition(1)),
        }
    }

    fn assertion(&mut self) -> String {
        if self.is_timed && self.edge_chance(50) {
            return self.limit_on_clock();
        }
        let (a, b, c) = (self.condition(0), self.condition(0), self.condition(1));
        match self.below(7) {
            0 | 1 => format!("NOT ({a} AND {b} AND {c})"),
            2 | 3 => format!("{a} AND {b} => {c}"),
            4 => format!("({}) => ({c})'", self.event()),
            5 => format!("{a} => ({a})' OR {c}"),
            _ if self.is_timed => format!("{a} AND {b} => time' - time <= {}", self.bound()),
            _ => format!("NOT ({})", self.event()),
        }
    }
}

fn statements(prefix: &str, formulas: Vec<(&str, String)>) -> String {
    let entry = |(index, (kind, formula)): (usize, (&str, String))| {
        let kind = if kind == "Invariant" { String::new() } else { format!("kind: {kind}, ") };
        format!("(name: \"{prefix}{index}\", {kind}formula: {formula:?}),")
    };
    formulas.into_iter().enumerate().map(entry).collect()
}
