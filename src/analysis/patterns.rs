//! Sentences with blanks, and the assertions that they stand for.

use crate::model::{Kind, Model, Problem};
use crate::spec::StatementKind::{self, Invariant, Reachable, Recoverable, Response};
use crate::syntax;

/// A sentence with blanks.
pub struct Pattern {
    pub title: &'static str,
    /// Each blank, with the words before it.
    pub blanks: &'static [(&'static str, Blank)],
    /// What the words leave open.
    pub remark: &'static str,
    pub kind: StatementKind,
    write: fn(&[Filling]) -> String,
}

/// What goes into a blank.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Blank {
    Condition,
    /// A condition here stands for its becoming true.
    Event,
    Either,
    Time,
}

/// What has been put into a blank. It displays so that it can stand beside any operator.
#[derive(Clone, Debug)]
pub struct Filling {
    text: String,
    is_event: bool,
    pub problem: Option<Problem>,
}

pub const PATTERNS: [Pattern; 15] = [
    Pattern {
        title: "Never",
        blanks: &[("It is never so that", Blank::Either)],
        remark: "",
        kind: Invariant,
        write: |it| format!("NOT {}", it[0]),
    },
    Pattern {
        title: "Always",
        blanks: &[("It is always so that", Blank::Either)],
        remark: "",
        kind: Invariant,
        write: |it| it[0].text.clone(),
    },
    Pattern {
        title: "Only when",
        blanks: &[("This holds", Blank::Either), ("only when", Blank::Either)],
        remark: "",
        kind: Invariant,
        write: |it| format!("{} => {}", it[0], it[1]),
    },
    Pattern {
        title: "Until",
        blanks: &[
            ("From when this happens", Blank::Event),
            ("this holds", Blank::Condition),
            ("until", Blank::Either),
        ],
        remark: "The end need never come. To demand that it does, add Responds.",
        kind: Invariant,
        write: until,
    },
    Pattern {
        title: "Not before",
        blanks: &[("This does not come about", Blank::Either), ("before this has", Blank::Event)],
        remark: "Both may come in the same step.",
        kind: Invariant,
        write: not_before,
    },
    Pattern {
        title: "Responds",
        blanks: &[("Whenever", Blank::Either), ("then sooner or later", Blank::Either)],
        remark: "",
        kind: Response,
        write: |it| format!("{} LEADS TO {}", it[0].text, it[1].text),
    },
    Pattern {
        title: "Can reach",
        blanks: &[("Some run reaches", Blank::Either)],
        remark: "",
        kind: Reachable,
        write: |it| it[0].text.clone(),
    },
    Pattern {
        title: "Can always return to",
        blanks: &[("From any state there is a way to", Blank::Condition)],
        remark: "",
        kind: Recoverable,
        write: |it| it[0].text.clone(),
    },
    Pattern {
        title: "Within",
        blanks: &[("Whenever", Blank::Either), ("then", Blank::Either), ("within", Blank::Time)],
        remark: "The answer is due even if what asked for it has ended.",
        kind: Response,
        write: |it| format!("{} LEADS TO {} WITHIN {}", it[0].text, it[1].text, it[2].text),
    },
    Pattern {
        title: "Within, while asked",
        blanks: &[
            ("While", Blank::Condition),
            ("it comes about that", Blank::Condition),
            ("within", Blank::Time),
        ],
        remark: "No answer is due once the first condition has ended.",
        kind: Invariant,
        write: |it| format!("DURATION({} AND NOT {}) <= {}", it[0], it[1], it[2].text),
    },
    Pattern {
        title: "For at least",
        blanks: &[("Once this holds", Blank::Condition), ("it lasts for at least", Blank::Time)],
        remark: "",
        kind: Invariant,
        write: |it| format!("@F({0}) => DURATION({0}) >= {1}", it[0].text, it[1].text),
    },
    Pattern {
        title: "For at most",
        blanks: &[("Once this holds", Blank::Condition), ("it lasts for at most", Blank::Time)],
        remark: "",
        kind: Invariant,
        write: |it| format!("DURATION({}) <= {}", it[0].text, it[1].text),
    },
    Pattern {
        title: "At least every",
        blanks: &[("This happens", Blank::Event), ("at least every", Blank::Time)],
        remark: "The first wait is counted from the start of the run.",
        kind: Invariant,
        write: |it| format!("SINCE({}) <= {}", it[0].text, it[1].text),
    },
    Pattern {
        title: "Never closer than",
        blanks: &[("Two of these", Blank::Event), ("are never closer than", Blank::Time)],
        remark: "The first may come at any time.",
        kind: Invariant,
        write: |it| {
            let (event, time) = (&it[0], &it[1].text);
            format!("{event} AND {} => SINCE({}) >= {time}", event.has_occurred(), event.text)
        },
    },
    Pattern {
        title: "Not before a delay",
        blanks: &[
            ("This does not happen", Blank::Event),
            ("before", Blank::Time),
            ("has passed since the latest", Blank::Event),
        ],
        remark: "Nor does it happen before the first of those.",
        kind: Invariant,
        write: |it| {
            let (effect, time, cause) = (&it[0], &it[1].text, &it[2]);
            let has_waited = format!("SINCE({}) >= {time}", cause.text);
            format!("{effect} => NOT {cause} AND {} AND {has_waited}", cause.has_occurred())
        },
    },
];

fn until(fillings: &[Filling]) -> String {
    let [start, held, end] = [&fillings[0], &fillings[1], &fillings[2]];
    if end.is_event {
        format!("LAST({start} OR {end}, NOT {end}, false) => {held}")
    } else {
        format!("LAST({start} OR @T({}), NOT {end}', false) => {held}", end.text)
    }
}

fn not_before(fillings: &[Filling]) -> String {
    let [later, earlier] = [&fillings[0], &fillings[1]];
    if later.is_event {
        format!("{later} => {earlier} OR {}", earlier.has_occurred())
    } else {
        format!("{later} => {}", earlier.has_occurred())
    }
}

impl Pattern {
    pub fn is_timed(&self) -> bool {
        self.blanks.iter().any(|(_, blank)| *blank == Blank::Time)
    }

    /// Reads one text for each blank. They may use the indices that `name` has, as `Safe[p: Pump]`.
    pub fn fill(&self, model: &Model, name: &str, texts: &[impl AsRef<str>]) -> Vec<Filling> {
        let mut model = model.clone();
        let blanks = self.blanks.iter().zip(texts);
        blanks
            .map(|((_, blank), text)| blank.fill(&mut model, name, text.as_ref().trim()))
            .collect()
    }

    pub fn formula(&self, fillings: &[Filling]) -> String {
        (self.write)(fillings)
    }
}

impl Blank {
    fn fill(self, model: &mut Model, name: &str, text: &str) -> Filling {
        let mut filling = Filling { text: text.into(), is_event: false, problem: None };
        if text.is_empty() {
            filling.problem = Some(Problem::new(Kind::Syntax, "this has yet to be filled in"));
            return filling;
        }
        // By itself first, since the brackets around it below could pair with its own.
        if let Err(error) = syntax::parse(text) {
            filling.problem = Some(error.into());
            return filling;
        }
        let mut formula =
            if self == Blank::Time { format!("time <= ({text})") } else { text.into() };
        let indices = name.trim().strip_suffix(']').and_then(|name| name.split_once('['));
        for binder in indices.into_iter().flat_map(|(_, indices)| binders(indices)) {
            formula = format!("ANY({binder}, {formula})");
        }
        match model.formula(&formula) {
            Ok(predicate) => filling.is_event = predicate.two_state,
            Err(problem) => filling.problem = Some(*problem),
        }
        if self == Blank::Event && !filling.is_event {
            filling.text = format!("@T({text})");
            filling.is_event = true;
        } else if self == Blank::Condition && filling.is_event {
            let problem = Problem::new(Kind::Type, "this is an event, which has no length");
            filling.problem = Some(problem.hint("give a condition, such as `mcDoor = Open`"));
        }
        filling
    }
}

/// Splits `p: Pump, s: {Left, Right}` at the commas between its indices.
fn binders(indices: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    indices.split(move |character| {
        match character {
            '{' | '(' => depth += 1,
            '}' | ')' => depth -= 1,
            _ => {}
        }
        character == ',' && depth == 0
    })
}

impl Filling {
    fn has_occurred(&self) -> String {
        format!("LAST({}, true, false)", self.text)
    }
}

impl std::fmt::Display for Filling {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let is_one_word = syntax::is_identifier(&self.text) || self.text.is_empty();
        let is_one_event =
            syntax::parse(&self.text).is_ok_and(|expr| matches!(expr.form, syntax::Form::Event(_)));
        if is_one_word || is_one_event {
            write!(f, "{}", self.text)
        } else {
            write!(f, "({})", self.text)
        }
    }
}
