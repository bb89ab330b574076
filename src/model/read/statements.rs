//! Reads the assumptions and assertions.

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::Source;
use super::names::Headings;
use crate::model::family::Members;
use crate::model::lower::Lowering;
use crate::model::tree::Tree;
use crate::model::typing::{self, Checker, Context, one_state};
use crate::model::{
    Conclusion, Kind, Model, Predicate, Problem, Severity, Shared, Statement, Term,
};
use crate::spec::{EntryId, Field, Section, Span, StatementKind};
use crate::syntax::{self, Expr, Operator, Response, SyntaxError};

/// A statement's formula, parsed.
enum Formula {
    Plain(Expr),
    Response(Box<Response>),
}

/// A statement's formula, checked.
struct Sides {
    /// The `p` and the `t` of `p LEADS TO q WITHIN t`.
    trigger: Option<Tree>,
    limit: Option<Tree>,
    main: Tree,
}

impl Model {
    pub(super) fn read_statements(&mut self, headings: &Headings) {
        self.assumptions = self.statements(Section::Assumptions, headings);
        self.assertions = self.statements(Section::Assertions, headings);
    }

    /// Makes warnings of the findings from `first` on, which are about a disabled entry.
    pub(super) fn soften_findings(&mut self, first: usize) {
        for finding in &mut self.findings[first..] {
            finding.severity = Severity::Warning;
        }
    }

    fn statements(&mut self, section: Section, headings: &Headings) -> Shared<Statement> {
        let spec = self.spec.clone();
        let mut statements = Shared::default();
        let mut names = FxHashMap::default();
        for (id, entry) in spec.entries(section) {
            let Some(source) = entry.statement() else { continue };
            let name = entry.bare_name();
            let (first_finding, expanded) = (self.findings.len(), self.expanded);
            // A disabled entry never takes a name from an enabled one.
            let earlier = names.get(name).copied();
            if source.enabled {
                names.entry(name).or_insert(id);
            }
            if self.is_good_name(name, id.name(), false) && earlier.is_some() {
                self.report_duplicate(id.name(), name, section.noun(), earlier.map(EntryId::name));
            }
            let members = self.checked_members(id, source.kind, headings).unwrap_or_default();
            if source.enabled {
                for (name, sides) in members {
                    statements.push(self.statement(id, name, source.kind, sides));
                }
            } else {
                self.soften_findings(first_finding);
                self.expanded = expanded;
            }
        }
        statements
    }

    /// The name and the formula of each member of a statement that has no error.
    fn checked_members(
        &mut self,
        id: EntryId,
        kind: StatementKind,
        headings: &Headings,
    ) -> Option<Vec<(String, Sides)>> {
        let family = self.family(id, headings.get(&id)?, Members::Statements)?;
        let source =
            Source::parsed_by(&self.spec, id.field(Field::Formula), |text| parse(text, kind));
        if source.text.trim().is_empty() {
            self.report(source.place, Problem::new(Kind::Syntax, "the formula is missing"));
            return None;
        }
        let context =
            if kind == StatementKind::Temporal { Context::Temporal } else { Context::Formula };
        let mut members = Vec::new();
        for position in 0..family.count() {
            if !self.reads_member(position, family.count()) {
                continue;
            }
            let member = family.member(position);
            let checked =
                self.check(&source, &member, context, |it, formula| sides(it, formula, kind));
            members.extend(checked.map(|sides| (family.member_name(position), sides)));
        }
        Some(members)
    }

    fn statement(
        &mut self,
        entry: EntryId,
        name: String,
        kind: StatementKind,
        sides: Sides,
    ) -> Statement {
        let mut statement = Statement {
            entry,
            name,
            kind,
            tree: sides.main.clone(),
            predicate: Predicate::state(Term::FALSE),
            while_waiting: None,
            trigger: None,
            negation: None,
            conclusions: Vec::new(),
        };
        let tree = &sides.main;
        if kind == StatementKind::Temporal {
            statement.negation = Some(self.negation_of(tree).into());
            statement.conclusions.extend(self.temporal_premise(tree));
            return statement;
        } else if entry.section == Section::Assumptions {
            return Statement { predicate: Lowering::new(self).predicate(tree), ..statement };
        }
        statement.trigger =
            sides.trigger.as_ref().map(|it| Lowering::of_assertion(self, it).predicate(it));
        let mut lowering = Lowering::of_assertion(self, tree);
        let predicate = lowering.predicate(tree);
        statement.predicate = predicate;
        if kind == StatementKind::Invariant {
            let mut parts = IndexMap::new();
            add_conclusions(&mut lowering, tree, Term::TRUE, tree.span, &mut parts);
            let conclusion = |(term, span)| Conclusion { span, premises: predicate.with(term) };
            statement.conclusions = parts.into_iter().map(conclusion).collect();
            if !predicate.two_state {
                let limits = lowering.limits_on_waiting(tree);
                // From a state that violates it already, there is nothing more to report.
                let claim = self.terms.implies(predicate.term, limits);
                statement.while_waiting = Some(claim).filter(|term| *term != Term::TRUE);
            }
        } else if let (Some(asking), Some(limit)) = (&sides.trigger, &sides.limit)
            && let Some(trigger) = statement.trigger.take()
        {
            let name = format!(
                "{} LEADS TO {}",
                asking.spell(&self.variables),
                tree.spell(&self.variables)
            );
            let limit = Lowering::new(self).term(limit);
            statement.predicate = self.answers_within(&name, trigger, predicate, limit);
            statement.conclusions = vec![Conclusion { span: asking.span, premises: trigger }];
        }
        statement
    }
}

fn parse(text: &str, kind: StatementKind) -> Result<Formula, SyntaxError> {
    match kind {
        StatementKind::Response => {
            return Ok(Formula::Response(syntax::parse_response(text)?.into()));
        }
        StatementKind::Temporal => syntax::parse_temporal(text),
        _ => syntax::parse(text),
    }
    .map(Formula::Plain)
    .map_err(|error| match syntax::parse_response(text) {
        Ok(_) => SyntaxError {
            message: "`LEADS TO` needs an assertion of the kind Response".into(),
            ..error
        },
        Err(_) => error,
    })
}

fn sides(checker: &mut Checker, formula: &Formula, kind: StatementKind) -> typing::Result<Sides> {
    let main = match (formula, kind) {
        (Formula::Response(response), _) => {
            let trigger = Some(checker.truth(&response.trigger)?);
            let main = checker.truth(&response.answer)?;
            let limit =
                response.limit.as_ref().map(|limit| checker.time_limit(limit)).transpose()?;
            return Ok(Sides { trigger, limit, main });
        }
        (Formula::Plain(expr), StatementKind::Temporal) => checker.temporal(expr)?,
        (Formula::Plain(expr), StatementKind::Recoverable) => {
            one_state(checker.truth(expr)?, "a condition to recover to")?
        }
        (Formula::Plain(expr), _) => checker.truth(expr)?,
    };
    Ok(Sides { trigger: None, limit: None, main })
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
