//! The widgets' bindings, kept from frame to frame.

use rustc_hash::FxHashMap;

use crate::model::panel::{Binding, bind};
use crate::model::{Evaluator, Model, Term};
use crate::sim::{Origin, Trace};
use crate::spec::EntryId;
use crate::ui::document::Document;
use crate::ui::simulation::Simulation;

/// Each widget's binding, or what is wrong with it.
#[derive(Default)]
pub struct Bindings {
    /// The run's own, with the terms of the lamps' conditions.
    pub model: Model,
    by_widget: FxHashMap<EntryId, Result<Binding, String>>,
    bound_for: Option<(u64, Origin)>,
}

impl Bindings {
    pub fn update(&mut self, document: &Document, trace: Option<&Trace>) {
        let machine = trace.map_or(document.machine(), Trace::machine);
        let key = (document.history.revision(), machine.origin());
        if self.bound_for.replace(key) == Some(key) {
            return;
        }
        self.model = Model::clone(machine);
        let known = machine.variables.len();
        let widgets = document.spec().widgets();
        self.by_widget =
            widgets.map(|(id, widget)| (id, bind(&mut self.model, known, widget))).collect();
    }

    pub fn of(&self, id: EntryId) -> Result<Binding, &str> {
        self.by_widget
            .get(&id)
            .map_or(Ok(Binding::Nothing), |it| it.as_ref().copied().map_err(String::as_str))
    }

    pub fn holds(&self, condition: Term, simulation: &Simulation, trace: &Trace) -> bool {
        let read = |op: crate::model::Op| op.variable().map_or(0, |id| simulation.value(trace, id));
        Evaluator::default().holds(&self.model.terms, condition, &read)
    }
}
