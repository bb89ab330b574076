//! What the `variable` of a widget on the front panel stands for.

use super::{Finding, Kind, Model, Problem, Role, Term, Type, Variable, VariableId};
use crate::spec::{Field, Widget, WidgetKind};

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

/// A warning for each widget that cannot be bound.
pub fn findings(model: &Model) -> Vec<Finding> {
    let mut extended = model.clone();
    let mut findings = Vec::new();
    for (id, widget) in model.spec.widgets() {
        if let Err(cause) = bind(&mut extended, model.variables.len(), widget) {
            let message = format!("a widget of the front panel does nothing: {cause}");
            let problem = Problem::new(Kind::UnboundWidget, message);
            findings.push(problem.found(&widget.variable, id.field(Field::Variable)));
        }
    }
    findings
}

/// The run has values for the first `known` variables of the model.
pub fn bind(model: &mut Model, known: usize, widget: &Widget) -> Result<Binding, String> {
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
    if let Some(variable) = model.variable(text).map(|id| &model[id])
        && !suits(WidgetKind::Lamp, variable)
    {
        let example = variable.equation(variable.bounds().high);
        return Err(format!("a lamp needs a condition, such as `{example}`"));
    }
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

/// Whether a widget of the front panel can be bound to a variable.
pub fn suits(kind: WidgetKind, variable: &Variable) -> bool {
    let is_set = matches!(variable.role, Role::Monitored | Role::Parameter);
    let is_truth = matches!(variable.value_type, Type::Boolean | Type::Event);
    match kind {
        WidgetKind::Switch => {
            is_set && matches!(variable.value_type, Type::Boolean | Type::Enumeration(_))
        }
        WidgetKind::Button => variable.role == Role::Monitored && is_truth,
        WidgetKind::Slider => is_set && variable.value_type.is_number(),
        WidgetKind::Lamp => is_truth,
        WidgetKind::Gauge => variable.value_type.is_number(),
        WidgetKind::Text => true,
    }
}
