//! What each widget's `variable` stands for.

use rustc_hash::FxHashMap;

use crate::model::{Evaluator, Model, Role, Term, VariableId};
use crate::sim::{Origin, Trace};
use crate::spec::{EntryId, Widget, WidgetKind};
use crate::ui::document::Document;
use crate::ui::simulation::Simulation;
use crate::ui::widgets::suits;

/// What a widget shows or sets.
#[derive(Clone, Copy)]
pub enum Binding {
    /// A text with only its label.
    Nothing,
    Variable(VariableId),
    /// A button that gives an input one value.
    Setting(VariableId, i64),
    Condition(Term),
}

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

/// The run has values for the first `known` variables of the model.
fn bind(model: &mut Model, known: usize, widget: &Widget) -> Result<Binding, String> {
    let text = widget.variable.trim();
    match (widget.kind, text.split_once('=')) {
        (WidgetKind::Text, _) if text.is_empty() => Ok(Binding::Nothing),
        _ if text.is_empty() => Err("it has no variable yet".into()),
        (WidgetKind::Lamp, _) => condition(model, known, text),
        (WidgetKind::Button, Some((name, value))) => {
            let id = variable(model, name)?;
            let value_type = model[id].value_type.clone();
            if model[id].role != Role::Monitored || model[id].is_event() {
                return Err(needs(widget.kind));
            }
            let value = model.constant(value.trim(), &value_type).map_err(|it| it.to_string())?;
            Ok(Binding::Setting(id, value))
        }
        (kind, _) => {
            let id = variable(model, text)?;
            if suits(kind, &model[id]) { Ok(Binding::Variable(id)) } else { Err(needs(kind)) }
        }
    }
}

fn variable(model: &Model, name: &str) -> Result<VariableId, String> {
    let name = name.trim();
    model.variable(name).filter(|id| model[*id].role.is_declared()).ok_or_else(|| {
        match model.variables_named(name).first() {
            Some(first) => {
                format!("`{name}` is a family; name a member, such as `{}`", model[*first].name)
            }
            None => format!("`{name}` is not a variable"),
        }
    })
}

fn condition(model: &mut Model, known: usize, text: &str) -> Result<Binding, String> {
    let predicate = model.expectation(text).map_err(|problem| problem.to_string())?;
    if predicate.two_state {
        return Err("a lamp shows a condition on one state, with no prime and no `@`".into());
    }
    if model.terms.variables([predicate.term]).iter().any(|id| id.index() >= known) {
        return Err("no table keeps this clock or `LAST`; give the condition to an observer".into());
    }
    Ok(Binding::Condition(predicate.term))
}

/// What a kind of widget can be bound to.
pub fn needs(kind: WidgetKind) -> String {
    let what = match kind {
        WidgetKind::Switch => "sets an input or a parameter that is Boolean or an enumeration",
        WidgetKind::Button => "sends an event, holds a Boolean input down, or sets `input = value`",
        WidgetKind::Slider => "sets an input or a parameter that is a number",
        WidgetKind::Lamp => "is lit by a Boolean, an event or any condition",
        WidgetKind::Gauge => "shows a number",
        WidgetKind::Text => "shows its label, and the value of any variable",
    };
    format!("a {} {what}", kind.name().to_lowercase())
}
