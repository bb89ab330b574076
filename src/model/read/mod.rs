//! Reads a document into a model, and reports what is wrong with it on the way.

mod constants;
mod definitions;
mod names;
mod requirements;
mod statements;
mod tables;
mod types;
mod variables;

use super::family::Member;
use super::typing::{self, Checker, Context, MOST_EXPANDED};
use super::{Model, Problem, merge_members};
use crate::spec::{Place, Spec};
use crate::syntax::{self, Expr, SyntaxError};

/// All of the model but its step program.
pub(super) fn read(spec: &Spec, is_partial: bool) -> Model {
    let mut model = Model { spec: spec.clone(), is_partial, ..Model::default() };
    // Enumerations come first, since a constant may be one of their values. Variables come last,
    // since constants may say how many there are.
    let headings = model.declare_names();
    let drafts = model.draft_types(&headings);
    model.read_constants_and_types(&headings, &drafts);
    model.read_variables(&headings, &drafts);
    model.read_tables();
    model.read_statements(&headings);
    model.check_dependencies();
    model.check_requirements();
    model.findings = merge_members(model.findings.drain(..)).into_iter().collect();
    model
}

/// A text of the document, parsed once for all the members that it stands for.
struct Source<T = Expr> {
    place: Place,
    text: String,
    parsed: Result<T, SyntaxError>,
}

impl<T> Source<T> {
    fn parsed_by(
        spec: &Spec,
        place: Place,
        parse: impl FnOnce(&str) -> Result<T, SyntaxError>,
    ) -> Self {
        let text = spec.text(place);
        Source { place, parsed: parse(&text), text }
    }
}

impl Source {
    fn new(spec: &Spec, place: Place) -> Source {
        Source::parsed_by(spec, place, syntax::parse)
    }
}

impl Model {
    /// Checks `source` as it reads for one member, and reports what is wrong with it.
    fn check<S, T>(
        &mut self,
        source: &Source<S>,
        member: &Member,
        context: Context,
        check: impl FnOnce(&mut Checker, &S) -> typing::Result<T>,
    ) -> Option<T> {
        match &source.parsed {
            Ok(parsed) => {
                self.check_text(source.place, &source.text, member, context, |it| check(it, parsed))
            }
            Err(error) => {
                if member.repeats > 0 {
                    self.report(source.place, Problem::from(error.clone()));
                }
                None
            }
        }
    }

    fn check_text<T>(
        &mut self,
        place: Place,
        text: &str,
        member: &Member,
        context: Context,
        check: impl FnOnce(&mut Checker) -> typing::Result<T>,
    ) -> Option<T> {
        if self.is_over_limit() {
            return None;
        }
        let mut checker = Checker::new(self, text, context).of_member(member);
        let result = check(&mut checker);
        self.expanded += checker.expanded;
        match result {
            Ok(checked) => Some(checked),
            Err(problem) => {
                let mut problem = *problem?;
                if problem.span == Some(Default::default()) {
                    problem = Problem { span: None, fix: None, ..problem };
                }
                self.report_for(&member.name, place, problem);
                None
            }
        }
    }

    /// Whether the formulas of the member at `position` among `count` are to be read.
    pub(super) fn reads_member(&self, position: usize, count: usize) -> bool {
        const AT_EACH_END: usize = 4;
        !self.is_partial || position < AT_EACH_END || position + AT_EACH_END >= count
    }

    /// Whether expanding has been given up, which has then been reported.
    fn is_over_limit(&self) -> bool {
        self.expanded > MOST_EXPANDED
    }
}
