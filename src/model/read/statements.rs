//! Reads the assumptions and assertions.

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use crate::model::lower::Lowering;
use crate::model::tree::Tree;
use crate::model::typing::{self, Checker, Context, one_state};
use crate::model::{Conclusion, Kind, Model, Problem, Severity, Shared, Statement, Term};
use crate::spec::{EntryId, Field, Section, Span, StatementKind};
use crate::syntax::{self, Operator};

/// A statement's formula, checked.
struct Sides {
    /// The `p` of `p LEADS TO q`.
    trigger: Option<Tree>,
    main: Tree,
}

impl Model {
    pub(super) fn read_statements(&mut self) {
        self.assumptions = self.statements(Section::Assumptions);
        self.assertions = self.statements(Section::Assertions);
    }

    fn statements(&mut self, section: Section) -> Shared<Statement> {
        let spec = self.spec.clone();
        let mut statements = Shared::default();
        let mut names = FxHashMap::default();
        for (id, entry) in spec.entries(section) {
            let Some(source) = entry.statement() else { continue };
            let name = entry.name.trim();
            let first_finding = self.findings.len();
            // A disabled entry never takes a name from an enabled one.
            let earlier = names.get(name).copied();
            if source.enabled {
                names.entry(name).or_insert(id);
            }
            if self.is_good_name(name, id.name(), false) && earlier.is_some() {
                self.report_duplicate(id.name(), name, section.noun(), earlier.map(EntryId::name));
            }
            let place = id.field(Field::Formula);
            let sides = self.check_at(place, Context::Formula, |it| sides(it, source.kind));
            if !source.enabled {
                for finding in &mut self.findings[first_finding..] {
                    finding.severity = Severity::Warning;
                }
            } else if let Some(sides) = sides {
                statements.push(self.statement(id, name, source.kind, sides));
            }
        }
        statements
    }

    fn statement(
        &mut self,
        entry: EntryId,
        name: &str,
        kind: StatementKind,
        sides: Sides,
    ) -> Statement {
        let Sides { trigger, main: tree } = sides;
        let is_assertion = entry.section == Section::Assertions;
        let trigger = trigger.map(|tree| Lowering::of_assertion(self, &tree).predicate(&tree));
        let mut lowering =
            if is_assertion { Lowering::of_assertion(self, &tree) } else { Lowering::new(self) };
        let predicate = lowering.predicate(&tree);
        let mut while_waiting = None;
        let mut parts = IndexMap::new();
        if is_assertion && kind == StatementKind::Invariant {
            add_conclusions(&mut lowering, &tree, Term::TRUE, tree.span, &mut parts);
            if !predicate.two_state {
                let limits = lowering.limits_on_waiting(&tree);
                // From a state that violates it already, there is nothing more to report.
                while_waiting = Some(self.terms.implies(predicate.term, limits));
            }
        }
        let conclusion = |(term, span)| Conclusion { span, premises: predicate.with(term) };
        Statement {
            entry,
            name: name.into(),
            kind,
            tree,
            predicate,
            while_waiting: while_waiting.filter(|term| *term != Term::TRUE),
            trigger,
            conclusions: parts.into_iter().map(conclusion).collect(),
        }
    }
}

fn sides(checker: &mut Checker, kind: StatementKind) -> typing::Result<Sides> {
    if checker.text.trim().is_empty() {
        return Err(Problem::new(Kind::Syntax, "the formula is missing").into());
    }
    if kind == StatementKind::Response {
        let (trigger, answer) = syntax::parse_response(checker.text).map_err(Problem::from)?;
        return Ok(Sides {
            trigger: Some(checker.truth(&trigger)?),
            main: checker.truth(&answer)?,
        });
    }
    let expr = checker.parse().map_err(|error| match syntax::parse_response(checker.text) {
        Ok(_) => {
            Problem::new(Kind::Syntax, "`LEADS TO` needs an assertion of the kind Response").into()
        }
        Err(_) => error,
    })?;
    let mut main = checker.truth(&expr)?;
    if kind == StatementKind::Recoverable {
        main = one_state(main, "a condition to recover to")?;
    }
    Ok(Sides { trigger: None, main })
}

/// Looks through `=>` and `AND`, and notes the first part that has each set of premises.
fn add_conclusions(
    lowering: &mut Lowering,
    tree: &Tree,
    premises: Term,
    span: Span,
    parts: &mut IndexMap<Term, Span>,
) {
    let tree = tree.without_brackets();
    match tree.operator() {
        Some(Operator::Implies) => {
            let premise = lowering.term(&tree.operands[0]);
            let premises = lowering.model.terms.and([premises, premise]);
            add_conclusions(lowering, &tree.operands[1], premises, tree.span, parts);
        }
        Some(Operator::And) => {
            for operand in &tree.operands {
                add_conclusions(lowering, operand, premises, span, parts);
            }
        }
        _ => {
            parts.entry(premises).or_insert(span);
        }
    }
}
