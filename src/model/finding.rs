//! The one type for everything that can be wrong with a specification.

use rustc_hash::FxHashMap;

use crate::spec::{Place, Span};
use crate::syntax::SyntaxError;

/// A problem, with where it is and how it can be shown.
#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub severity: Severity,
    /// The entry or variable that it is about.
    pub subject: String,
    /// If it is about a member of a family: all the members that have it, the subject first.
    pub members: Vec<String>,
    pub place: Place,
    pub problem: Problem,
    /// Other places that take part, such as the second of two overlapping cells.
    pub related: Vec<Place>,
    /// Values, in the author's names, for which it happens.
    pub example: Option<String>,
    /// For a gap or an overlap: a formula that holds exactly when it happens.
    pub case: Option<String>,
    /// For a fault: whether some scenario leads to it; `None` while that is undecided.
    pub reachable: Option<bool>,
    /// The text of a scenario that ends where it shows.
    pub scenario: Option<String>,
}

/// What is wrong within one piece of text.
#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    pub kind: Kind,
    /// `None` for the whole text.
    pub span: Option<Span>,
    pub message: String,
    pub hint: Option<String>,
    pub fix: Option<Fix>,
}

/// How much a finding matters, from the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Severity {
    Error,
    Warning,
    /// Probably not what the author meant, but well defined.
    Note,
}

/// What is wrong. The kinds up to `Cycle` keep a specification from running.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Kind {
    Limit,
    Syntax,
    Name,
    Duplicate,
    Type,
    Initial,
    Undefined,
    Cycle,
    Overlap,
    Gap,
    Range,
    RightOrphan,
    LeftOrphan,
    UnreachableMode,
    DeadCell,
    FrozenInput,
    TimeLock,
    Deadlock,
    NoFairFuture,
    OldValue,
    MissedEvent,
    PartlyGuarded,
    UnknownRequirement,
    UnusedAcceptance,
    UnboundWidget,
}

/// An edit that would mend a problem.
#[derive(Clone, Debug, PartialEq)]
pub enum Fix {
    /// Put this in place of the problem's span.
    Replace(String),
    /// Declare this name, or else use the similar one.
    Declare {
        name: String,
        similar: Option<String>,
    },
    AddTable,
    MakeObserver,
    AddRow {
        modes: Vec<String>,
    },
    AddOtherwise {
        row: usize,
    },
    /// Fill a gap with a new column, which has this condition in this row.
    AddColumn {
        row: usize,
        condition: String,
    },
    /// Settle an overlap by giving one of these cells priority. Each is a row and a column.
    LetWin {
        cells: Vec<(usize, usize)>,
    },
    SetTimeUnit,
    MoreTime,
}

impl Kind {
    pub const FAULTS: [Kind; 3] = [Kind::Overlap, Kind::Gap, Kind::Range];

    pub fn name(self) -> &'static str {
        match self {
            Kind::Limit => "limit",
            Kind::Syntax => "syntax",
            Kind::Name => "name",
            Kind::Duplicate => "duplicate",
            Kind::Type => "type",
            Kind::Initial => "initial",
            Kind::Undefined => "undefined",
            Kind::Cycle => "cycle",
            Kind::Overlap => "overlap",
            Kind::Gap => "gap",
            Kind::Range => "range",
            Kind::RightOrphan => "right-orphan",
            Kind::LeftOrphan => "left-orphan",
            Kind::UnreachableMode => "unreachable-mode",
            Kind::DeadCell => "dead-cell",
            Kind::FrozenInput => "frozen-input",
            Kind::TimeLock => "time-lock",
            Kind::Deadlock => "deadlock",
            Kind::NoFairFuture => "no-fair-future",
            Kind::OldValue => "old-value",
            Kind::MissedEvent => "missed-event",
            Kind::PartlyGuarded => "partly-guarded",
            Kind::UnknownRequirement => "unknown-requirement",
            Kind::UnusedAcceptance => "unused-acceptance",
            Kind::UnboundWidget => "unbound-widget",
        }
    }

    pub fn is_fault(self) -> bool {
        Kind::FAULTS.contains(&self)
    }

    /// Whether it takes a solver to find, rather than just reading.
    pub fn needs_search(self) -> bool {
        self.is_fault()
            || matches!(self, Kind::UnreachableMode | Kind::DeadCell | Kind::FrozenInput)
            || matches!(self, Kind::TimeLock | Kind::Deadlock | Kind::MissedEvent)
    }

    /// Whether, in an enabled entry, it keeps the specification from running.
    fn is_fatal(self) -> bool {
        self <= Kind::Cycle
    }
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Note => "note",
        }
    }
}

impl Finding {
    pub fn stops_running(&self) -> bool {
        self.severity == Severity::Error && self.problem.kind.is_fatal()
    }

    /// Whether it only says that a table could not be checked in time.
    pub fn is_for_want_of_time(&self) -> bool {
        self.problem.fix == Some(Fix::MoreTime)
    }

    /// The members that have it, or else its one subject.
    pub fn subjects(&self) -> &[String] {
        if self.members.is_empty() { std::slice::from_ref(&self.subject) } else { &self.members }
    }

    /// The members that have it, in words, unless it is about no family.
    pub fn member_list(&self) -> Option<String> {
        const MOST_LISTED: usize = 8;
        let listed = self.members[..self.members.len().min(MOST_LISTED)].join(", ");
        match self.members.len().saturating_sub(MOST_LISTED) {
            _ if listed.is_empty() => None,
            0 => Some(format!("for {listed}")),
            more => Some(format!("for {listed} and {more} more")),
        }
    }

    pub fn places(&self) -> impl Iterator<Item = Place> {
        [self.place].into_iter().chain(self.related.iter().copied())
    }
}

/// Makes one finding of those that differ only in the member that they are about.
pub fn merge_members(findings: impl IntoIterator<Item = Finding>) -> Vec<Finding> {
    let mut merged = Vec::<Finding>::new();
    let mut positions = FxHashMap::<_, usize>::default();
    for finding in findings {
        let Finding { severity, place, related, reachable, problem, members, .. } = &finding;
        let key = (*severity, *place, related.clone(), *reachable, problem.kind, problem.span);
        if members.is_empty() {
            merged.push(finding);
        } else if let Some(&position) = positions.get(&key) {
            let Finding { members: known, .. } = &mut merged[position];
            // One member's findings come together, so only the last can be a repeat.
            let last = known.last().cloned();
            known
                .extend(finding.members.into_iter().filter(|member| Some(member) != last.as_ref()));
        } else {
            positions.insert(key, merged.len());
            merged.push(finding);
        }
    }
    merged
}

impl Problem {
    pub fn new(kind: Kind, message: impl Into<String>) -> Problem {
        Problem { kind, span: None, message: message.into(), hint: None, fix: None }
    }

    pub fn at(self, span: Span) -> Problem {
        Problem { span: Some(span), ..self }
    }

    pub fn hint(self, hint: impl Into<String>) -> Problem {
        Problem { hint: Some(hint.into()), ..self }
    }

    pub fn fix(self, fix: Fix) -> Problem {
        Problem { fix: Some(fix), ..self }
    }

    pub fn found(self, subject: &str, place: Place) -> Finding {
        let severity = match self.kind {
            Kind::OldValue | Kind::MissedEvent | Kind::PartlyGuarded => Severity::Note,
            Kind::TimeLock => Severity::Error,
            kind if kind.is_fatal() => Severity::Error,
            _ => Severity::Warning,
        };
        Finding {
            severity,
            subject: subject.trim().into(),
            members: if subject.ends_with(']') { vec![subject.into()] } else { Vec::new() },
            place,
            problem: self,
            related: Vec::new(),
            example: None,
            case: None,
            reachable: None,
            scenario: None,
        }
    }
}

impl std::fmt::Display for Problem {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}", self.message)?;
        self.hint.iter().try_for_each(|hint| write!(f, "; {hint}"))
    }
}

impl From<SyntaxError> for Problem {
    fn from(error: SyntaxError) -> Problem {
        let kind = if error.over_limit { Kind::Limit } else { Kind::Syntax };
        Problem {
            hint: error.hint,
            fix: error.meant.map(Fix::Replace),
            ..Problem::new(kind, error.message).at(error.span)
        }
    }
}
