//! Small random specifications in format 2, each of which can also be spelt out in format 1. Both
//! texts come from the same draws, and share no code with the product's own expansion.
//! It depends on no other test module, so that any test can include it by path.

#![allow(dead_code, reason = "not every program that includes this file needs all of it")]

use fastrand::Rng;
use scr::sim::Machine;
use scr::spec::Spec;

/// A specification that can run. One state or one step can break each of its assertions.
pub fn spec(seed: u64) -> Spec {
    Draft::write(runnable(seed), None)
}

/// The same system in format 1, with one start: `starts` gives each parameter and open input.
/// The member `x[1]` is `x_1` there, and an event is a Boolean that flips.
pub fn spelt_out(seed: u64, starts: &[(String, String)]) -> Spec {
    Draft::write(runnable(seed), Some(starts.into()))
}

fn runnable(seed: u64) -> u64 {
    let mut random = Rng::with_seed(seed);
    let mut drafts = std::iter::repeat_with(|| random.u64(..));
    drafts.find(|draft| Machine::new(&Draft::write(*draft, None)).can_run()).unwrap()
}

#[derive(Clone, Copy, PartialEq)]
enum Type {
    Boolean,
    Number,
    Mode,
    Event,
}

#[derive(Clone)]
struct Variable {
    name: String,
    value_type: Type,
    is_family: bool,
}

#[derive(Default)]
struct Draft {
    random: Rng,
    /// Set for format 1.
    starts: Option<Vec<(String, String)>>,
    is_timed: bool,
    has_parameter: bool,
    variables: Vec<Variable>,
    /// Only the first so many variables may be read, which rules out cycles.
    readable: usize,
    /// The indices in scope, as they are written: by name, or in format 1 by value.
    indices: Vec<String>,
    /// The text of each section so far.
    classes: String,
    declarations: String,
    tables: String,
    helpers: usize,
}

const MODES: [&str; 3] = ["A", "B", "C"];

impl Draft {
    fn write(seed: u64, starts: Option<Vec<(String, String)>>) -> Spec {
        let mut draft = Draft { random: Rng::with_seed(seed), starts, ..Draft::default() };
        let text = draft.text();
        scr::spec::read(&text).unwrap_or_else(|error| panic!("{error} in {text}")).0
    }

    fn is_old(&self) -> bool {
        self.starts.is_some()
    }

    fn either(&self, new: impl Into<String>, old: impl Into<String>) -> String {
        if self.is_old() { old.into() } else { new.into() }
    }

    fn below(&mut self, limit: usize) -> usize {
        self.random.u32(..limit as u32) as usize
    }

    fn chance(&mut self, percent: usize) -> bool {
        self.below(100) < percent
    }

    fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())].clone()
    }

    /// Writes something with one more index in scope: once or, in format 1, for each of its values.
    fn over_index<T>(&mut self, mut write: impl FnMut(&mut Draft, &str) -> T) -> Vec<T> {
        let name = format!("i{}", self.indices.len());
        let indices = if self.is_old() { vec!["1", "2"] } else { vec![&*name] };
        let (inner, outer) = (self.random.fork(), self.random.clone());
        let mut written = Vec::new();
        for index in indices {
            self.random = inner.clone();
            self.indices.push(index.into());
            written.push(write(self, index));
            self.indices.pop();
        }
        self.random = outer;
        written
    }

    /// Writes an entry, given its heading and its name in a table.
    fn entry(
        &mut self,
        name: &str,
        is_family: bool,
        mut write: impl FnMut(&mut Draft, &str, &str),
    ) {
        if !is_family {
            return write(self, name, name);
        }
        self.over_index(|draft, index| {
            let member = draft.member(name, index);
            write(draft, &draft.either(format!("{name}[{index}: Unit]"), &member), &member);
        });
    }

    fn member(&self, name: &str, index: &str) -> String {
        self.either(format!("{name}[{index}]"), format!("{name}_{index}"))
    }

    fn start_of(&self, name: &str, default: String) -> String {
        let mut starts = self.starts.iter().flatten();
        starts.find(|start| start.0 == name).map_or(default, |start| start.1.clone())
    }

    fn text(&mut self) -> String {
        (self.is_timed, self.has_parameter) = (self.chance(35), self.chance(40));
        let mut constants = self.either(
            r#"(name: "Weight[i: Unit]", value: "[2, 1]"), (name: "clamp(x, high)", value: "max(0, min(high, x))"),"#,
            r#"(name: "Weight_1", value: "2"), (name: "Weight_2", value: "1"),"#,
        );
        if self.has_parameter && self.is_old() {
            constants += &format!(r#"(name: "pK", value: "{}"),"#, self.start_of("pK", "1".into()));
        } else if self.has_parameter {
            self.declarations += r#"(name: "pK", kind: Parameter, type: "1..2", initial: "1"),"#;
        }
        for index in 0..5 {
            self.declare(index);
        }
        self.readable = self.variables.len();
        let mut statements = [String::new(), String::new()];
        if self.chance(40) {
            let formula = format!("{} OR {}", self.condition(0), self.condition(1));
            statements[0] += &format!(r#"(name: "N", formula: {formula:?}),"#);
        }
        for number in 0..4 {
            let is_family = self.chance(30);
            self.entry(&format!("A{number}"), is_family, |draft, heading, _| {
                statements[1] += &format!("(name: {heading:?}, {}),", draft.assertion());
            });
        }
        let [assumptions, assertions] = statements;
        let Draft { classes, declarations, tables, .. } = &*self;
        let time_unit = if self.is_timed { "s" } else { "" };
        format!(
            r#"Spec(format: 1, time_unit: {time_unit:?}, constants: [{constants}],
                types: [(name: "Unit", definition: "1..2")], mode_classes: [{classes}],
                variables: [{declarations}], assumptions: [{assumptions}],
                assertions: [{assertions}], tables: [{tables}])"#
        )
    }

    fn declare(&mut self, index: usize) {
        let value_type = match index {
            0 => self.pick(&[Type::Boolean, Type::Number]),
            1 => self.pick(&[Type::Event, Type::Event, Type::Boolean]),
            2 => self.pick(&[Type::Mode, Type::Mode, Type::Number, Type::Event]),
            _ => self.pick(&[Type::Boolean, Type::Number, Type::Event]),
        };
        let kind = match index {
            0 | 1 => "Monitored",
            3 => "Controlled",
            4 if self.chance(30) => {
                if self.is_old() {
                    "Term"
                } else {
                    "Observer"
                }
            }
            _ => self.pick(&["Term", "Controlled"]),
        };
        let variable =
            Variable { name: format!("v{index}"), value_type, is_family: self.chance(40) };
        self.readable = index;
        self.entry(&variable.name, variable.is_family, |draft, heading, own| {
            if value_type == Type::Mode {
                draft.classes +=
                    &format!(r#"(name: {heading:?}, modes: {MODES:?}, initial: "A"),"#);
                return draft.mode_table(own);
            }
            let fields = if index < 2 {
                draft.input(own, value_type)
            } else {
                draft.defined(own, value_type)
            };
            draft.declaration(heading, kind, value_type, &fields);
        });
        self.variables.push(variable);
    }

    fn declaration(&mut self, name: &str, kind: &str, value_type: Type, fields: &str) {
        let type_text = match value_type {
            Type::Number => "0..2",
            Type::Event if !self.is_old() => "Event",
            _ => "Boolean",
        };
        self.declarations +=
            &format!("(name: {name:?}, kind: {kind}, type: {type_text:?}, {fields}),");
    }

    fn input(&mut self, name: &str, value_type: Type) -> String {
        if value_type == Type::Event {
            return self.either("", r#"initial: "false""#);
        }
        let default = self.literal(value_type);
        let initial = format!("initial: {:?}", self.start_of(name, default));
        if self.chance(45) && !self.is_old() { initial + ", any_start: true" } else { initial }
    }

    /// Writes a variable's table, if it has one, and gives its other fields.
    fn defined(&mut self, name: &str, value_type: Type) -> String {
        let is_event = value_type == Type::Event;
        match self.below(3) {
            0 | 1 if is_event => {
                let event = self.event();
                if !self.is_old() {
                    return format!("value: {event:?}");
                }
                self.one_cell("EventTable", name, &format!("NOT {name}"), &event);
                r#"initial: "false""#.into()
            }
            _ if is_event => {
                let (event, value) = (self.event(), self.either("true", format!("NOT {name}")));
                self.one_cell("EventTable", name, &value, &event);
                self.either("", r#"initial: "false""#)
            }
            0 => {
                let value =
                    if self.chance(40) { self.last(value_type) } else { self.value(value_type) };
                if !self.is_old() {
                    return format!("value: {value:?}");
                }
                self.one_cell("ConditionTable", name, &value, "true");
                String::new()
            }
            1 => {
                self.table("ConditionTable", name, value_type);
                String::new()
            }
            _ => {
                self.table("EventTable", name, value_type);
                format!("initial: {:?}", self.literal(value_type))
            }
        }
    }

    fn one_cell(&mut self, kind: &str, name: &str, value: &str, cell: &str) {
        self.tables += &format!(
            "{kind}(defines: {name:?}, values: [{value:?}], rows: [(cells: [{cell:?}])]),"
        );
    }

    /// A term that only format 1 needs.
    fn helper(&mut self, value_type: Type, initial: &str) -> String {
        self.helpers += 1;
        let name = format!("h{}", self.helpers);
        self.declaration(&name, "Term", value_type, &format!("initial: {initial:?}"));
        name
    }

    fn last(&mut self, value_type: Type) -> String {
        let (event, mut value, first) =
            (self.event(), self.value(value_type), self.literal(value_type));
        if value_type == Type::Number {
            value = format!("max(0, min(2, {value}))");
        }
        if self.chance(50) {
            value = format!("({value})'");
        }
        if !self.is_old() {
            return format!("LAST({event}, {value}, {first})");
        }
        let name = self.helper(value_type, &first);
        self.one_cell("EventTable", &name, &value, &event);
        name
    }

    /// A cell of an ordered table, which in format 1 has to exclude those before it.
    fn in_turn(&self, cell: String, applies: String, earlier: &mut Option<Vec<String>>) -> String {
        let Some(earlier) = earlier.as_mut().filter(|_| self.is_old()) else { return cell };
        let excluded: String = earlier.iter().map(|other| format!(" AND NOT ({other})")).collect();
        earlier.push(applies);
        format!("({cell}){excluded}")
    }

    /// Writes a row once or, now and then, for each value of an index.
    fn rows(&mut self, mut write: impl FnMut(&mut Draft) -> String) -> String {
        if !self.chance(25) {
            return format!("({}),", write(self));
        }
        let row = |draft: &mut Draft, index: &str| {
            format!(
                "({}{}),",
                draft.either(format!(r#"each: "{index}: Unit", "#), ""),
                write(draft)
            )
        };
        self.over_index(row).concat()
    }

    fn mode_table(&mut self, name: &str) {
        let mut earlier = self.chance(60).then(Vec::new);
        let mut rows = String::new();
        for from in [0, 1, 2, self.below(3)] {
            rows += &self.rows(|draft| {
                let (to, event) = (MODES[(from + 1 + draft.below(2)) % 3], draft.event());
                let applies = format!("{name} = {} AND ({event})", MODES[from]);
                let event = draft.in_turn(event, applies, &mut earlier);
                format!("from: [{:?}], event: {event:?}, to: {to:?}", MODES[from])
            });
        }
        let is_ordered = earlier.is_some() && !self.is_old();
        self.tables +=
            &format!("ModeTable(defines: {name:?}, ordered: {is_ordered}, rows: [{rows}]),");
    }

    fn table(&mut self, kind: &str, name: &str, value_type: Type) {
        let mut earlier = self.chance(65).then(Vec::new);
        let values = [self.value(value_type), self.literal(value_type)];
        let rows = self.rows(|draft| {
            let cells = [0, 1].map(|column| {
                let cell = match kind {
                    "EventTable" => draft.event(),
                    _ if column == 1 && earlier.is_some() && draft.chance(70) => "true".into(),
                    _ => draft.condition(1),
                };
                draft.in_turn(cell.clone(), cell, &mut earlier)
            });
            format!("cells: {cells:?}")
        });
        let is_ordered = earlier.is_some() && !self.is_old();
        self.tables += &format!(
            "{kind}(defines: {name:?}, ordered: {is_ordered}, values: {values:?}, rows: [{rows}]),"
        );
    }

    fn assertion(&mut self) -> String {
        if self.is_timed && self.chance(30) {
            let (asks, answers) = (self.event(), self.event());
            if !self.is_old() {
                return format!(
                    r#"kind: Response, formula: "{asks} LEADS TO {answers} WITHIN 1 s""#
                );
            }
            let waits = self.helper(Type::Boolean, "false");
            self.one_cell(
                "EventTable",
                &waits,
                &format!("NOT ({answers})"),
                &format!("({asks}) OR ({answers})"),
            );
            return format!(r#"formula: "DURATION({waits}) <= 1""#);
        }
        let formula = match self.below(3) {
            0 => format!("NOT ({} AND {})", self.condition(0), self.condition(1)),
            1 => format!("{} => {}", self.condition(1), self.condition(1)),
            _ => format!("({}) => ({})'", self.event(), self.condition(1)),
        };
        format!("formula: {formula:?}")
    }

    fn literal(&mut self, value_type: Type) -> String {
        match value_type {
            Type::Number => self.below(3).to_string(),
            _ => self.random.bool().to_string(),
        }
    }

    fn value(&mut self, value_type: Type) -> String {
        if value_type == Type::Number { self.number(1) } else { self.condition(1) }
    }

    /// An index in scope, its neighbour, or a literal.
    fn index(&mut self) -> String {
        if self.indices.is_empty() || self.chance(15) {
            return self.pick(&["1", "2"]).into();
        }
        let index = self.pick(&self.indices.clone());
        match self.chance(25) {
            true => self.either(format!("3 - {index}"), if index == "1" { "2" } else { "1" }),
            false => index,
        }
    }

    /// A variable or a member of this type, if there is any.
    fn read(&mut self, value_type: Type) -> Option<String> {
        let mut candidates = self.variables[..self.readable].to_vec();
        candidates.retain(|variable| variable.value_type == value_type);
        if candidates.is_empty() {
            return None;
        }
        let Variable { name, is_family, .. } = self.pick(&candidates);
        if !is_family {
            return Some(name);
        } else if value_type != Type::Event && self.chance(15) {
            let choice = self.condition(0);
            let new = format!("{name}[IF {choice} THEN 1 ELSE 2]");
            return Some(self.either(new, format!("(IF {choice} THEN {name}_1 ELSE {name}_2)")));
        }
        let index = self.index();
        Some(self.member(&name, &index))
    }

    /// `old` is each part as format 1 has it, with `#` for the part itself.
    fn quantified(
        &mut self,
        word: &str,
        joint: &str,
        old: &str,
        write: fn(&mut Draft) -> String,
    ) -> String {
        let parts = self.over_index(|draft, index| {
            let part = write(draft);
            draft.either(format!("{word}({index}: Unit, {part})"), old.replace('#', &part))
        });
        format!("({})", parts.join(joint))
    }

    fn number(&mut self, depth: usize) -> String {
        match self.below(if depth == 0 { 5 } else { 9 }) {
            0 if self.has_parameter => "pK".into(),
            1 if !self.indices.is_empty() => format!("({})", self.index()),
            2 if self.chance(50) => {
                let index = self.index();
                self.member("Weight", &index)
            }
            5 | 6 => self.quantified("COUNT", " + ", "(IF # THEN 1 ELSE 0)", |it| it.condition(0)),
            7 => self.quantified("SUM", " + ", "#", |it| it.number(0)),
            8 => {
                let sum = format!("{} - {} + 1", self.number(0), self.number(0));
                self.either(format!("clamp({sum}, 2)"), format!("max(0, min(2, {sum}))"))
            }
            _ => self.read(Type::Number).unwrap_or("1".into()),
        }
    }

    fn condition(&mut self, depth: usize) -> String {
        let has = |wanted| self.variables[..self.readable].iter().any(|it| it.value_type == wanted);
        let (has_mode, has_boolean) = (has(Type::Mode), has(Type::Boolean));
        match self.below(if depth == 0 { 6 } else { 12 }) {
            0 | 1 if has_mode => {
                let class = self.read(Type::Mode).unwrap();
                let mode = self.pick(&MODES);
                match self.chance(30) {
                    true => self
                        .either(format!("{class} NOT IN {{{mode}}}"), format!("{class} != {mode}")),
                    false => format!("{class} = {mode}"),
                }
            }
            0..=3 if has_boolean => {
                format!("{}{}", self.pick(&["", "NOT "]), self.read(Type::Boolean).unwrap())
            }
            4 => {
                let number = self.number(0);
                self.either(format!("{number} IN 1..2"), format!("1 <= {number} <= 2"))
            }
            6 => self.quantified("ALL", " AND ", "(#)", |it| it.condition(0)),
            7 => self.quantified("ANY", " OR ", "(#)", |it| it.condition(0)),
            8 => {
                let (a, b) = (self.condition(0), self.condition(0));
                self.either(format!("({a} XOR {b})"), format!("(NOT ({a} <=> {b}))"))
            }
            9 | 10 => format!(
                "({} {} {})",
                self.condition(0),
                self.pick(&["AND", "OR"]),
                self.condition(0)
            ),
            _ => format!(
                "{} {} {}",
                self.number(depth),
                self.pick(&["=", "!=", "<", ">="]),
                self.number(0)
            ),
        }
    }

    fn event(&mut self) -> String {
        match self.below(8) {
            0 => self.quantified("ANY", " OR ", "#", Draft::edge),
            1 | 2 => format!("({} WHEN {})", self.edge(), self.condition(0)),
            _ => self.edge(),
        }
    }

    fn edge(&mut self) -> String {
        // Only tables have timeouts here, and all on one clock, which keeps the states few.
        if self.is_timed && self.readable < 5 && self.chance(25) {
            let Variable { name, is_family, .. } = self.variables[0].clone();
            let input = if is_family { self.member(&name, "1") } else { name };
            let bound = if self.has_parameter { "pK".into() } else { self.either("2000 ms", "2") };
            return format!("@T(SINCE(@C({input})) >= {bound})");
        }
        if self.chance(60)
            && let Some(name) = self.read(Type::Event)
        {
            return self.either(&name, format!("@C({name})"));
        }
        format!("{}({})", self.pick(&["@T", "@F", "@C"]), self.condition(0))
    }
}
