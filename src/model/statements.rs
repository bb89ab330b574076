//! Assumptions and assertions.

use rustc_hash::FxHashMap;

use super::lower::{self, Context, Lowering};
use super::{Atom, Kind, Model, Predicate, Problem, Severity};
use crate::spec::{EntryId, Field, Section, StatementKind};
use crate::syntax::{self, Operator};

#[derive(Clone, Debug)]
pub struct Statement {
    pub entry: EntryId,
    pub name: String,
    pub kind: StatementKind,
    /// The formula; of `p LEADS TO q`, only `q`.
    pub predicate: Predicate,
    /// The `a` of `a => b`, read as the whole is; or the `p` of `p LEADS TO q`.
    pub premise: Option<Predicate>,
    pub atoms: Vec<Atom>,
}

impl Statement {
    pub fn is_invariant(&self) -> bool {
        self.kind == StatementKind::Invariant
    }
}

impl Model {
    pub(super) fn read_statements(&mut self) {
        self.assumptions = self.statements(Section::Assumptions);
        self.assertions = self.statements(Section::Assertions);
    }

    fn statements(&mut self, section: Section) -> Vec<Statement> {
        let spec = self.spec.clone();
        let (mut statements, mut names) = (Vec::new(), FxHashMap::default());
        for (id, entry) in spec.entries(section) {
            let Some(source) = entry.statement() else { continue };
            let (name, first_finding) = (entry.name.trim(), self.findings.len());
            // A disabled entry never takes a name from an enabled one.
            let earlier = names.get(name).copied();
            if source.enabled {
                names.entry(name).or_insert(id);
            }
            if self.is_good_name(name, id.name(), false) && earlier.is_some() {
                self.report_duplicate(id.name(), name, section.noun(), earlier.map(EntryId::name));
            }
            let lowered = self.lower_at(id.field(Field::Formula), Context::Formula, |lowering| {
                let (predicate, premise) = sides(lowering, source.kind)?;
                let atoms = std::mem::take(&mut lowering.atoms);
                Ok(Statement {
                    entry: id,
                    name: name.into(),
                    kind: source.kind,
                    predicate,
                    premise,
                    atoms,
                })
            });
            if source.enabled {
                statements.extend(lowered);
            } else {
                self.findings[first_finding..]
                    .iter_mut()
                    .for_each(|it| it.severity = Severity::Warning);
            }
        }
        statements
    }
}

fn sides(
    lowering: &mut Lowering,
    kind: StatementKind,
) -> lower::Result<(Predicate, Option<Predicate>)> {
    if lowering.text.trim().is_empty() {
        return Err(Problem::new(Kind::Syntax, "the formula is missing").into());
    }
    if kind == StatementKind::Response {
        let (trigger, answer) = syntax::parse_response(lowering.text).map_err(Problem::from)?;
        let trigger = lowering.predicate(&trigger)?;
        return Ok((lowering.predicate(&answer)?, Some(trigger)));
    }
    let tree = lowering.parse().map_err(|error| match syntax::parse_response(lowering.text) {
        Ok(_) => {
            Problem::new(Kind::Syntax, "`LEADS TO` needs an assertion of the kind Response").into()
        }
        Err(_) => error,
    })?;
    if kind == StatementKind::Recoverable {
        let term = lowering.one_state(&tree, "a condition to recover to", Lowering::truth)?;
        return Ok((Predicate::state(term), None));
    }
    let predicate = lowering.predicate(&tree)?;
    let tree = tree.without_brackets();
    if kind != StatementKind::Invariant || tree.operator() != Some(Operator::Implies) {
        return Ok((predicate, None));
    }
    let atoms = lowering.atoms.len();
    let premise = lowering.truth(&tree.operands[0])?;
    lowering.atoms.truncate(atoms);
    Ok((predicate, Some(predicate.with(premise))))
}
