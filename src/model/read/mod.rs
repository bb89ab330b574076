//! Reads a document into a model, and reports what is wrong with it on the way.

mod definitions;
mod dictionaries;
mod statements;
mod tables;

use super::Model;
use super::typing::{self, Checker, Context};
use crate::spec::{Place, Spec};

/// All of the model but its step program.
pub(super) fn read(spec: &Spec) -> Model {
    let mut model = Model { spec: spec.clone(), ..Model::default() };
    model.read_dictionaries();
    model.read_tables();
    model.read_statements();
    model.check_dependencies();
    model
}

impl Model {
    /// Checks the text at `place`, and reports what is wrong with it.
    fn check_at<T>(
        &mut self,
        place: Place,
        context: Context,
        check: impl FnOnce(&mut Checker) -> typing::Result<T>,
    ) -> Option<T> {
        let text = self.spec.text(place);
        match check(&mut Checker::new(self, &text, context)) {
            Ok(checked) => Some(checked),
            Err(problem) => {
                self.report(place, *problem?);
                None
            }
        }
    }
}
