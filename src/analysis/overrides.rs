//! Changes a constant, or pins a parameter, for one question.

use crate::model::{Family, Model, Role, Symbol, without_indices};
use crate::spec::{Body, Entry, EntryId, Field, Section, Spec, Statement, StatementKind};
use crate::syntax;

/// Gives `value` to the constant or parameter `name`, which may be a family or one member. A
/// parameter stays one, with an assumption that allows it no other value.
pub fn set(spec: &mut Spec, name: &str, value: &str) -> Result<(), String> {
    let (name, value) = (name.trim(), value.trim());
    let model = Model::new(spec);
    let bare = without_indices(name);
    let (id, field) = declaration(&model, bare)?;
    let before = spec.text(id.field(field));
    let family = model.scope.family(bare);
    let mut heading = spec.text(id.name());
    let text = if bare == name {
        value.into()
    } else {
        let indices =
            name[bare.len()..].trim().strip_prefix('[').and_then(|it| it.strip_suffix(']'));
        let member = family.zip(indices).and_then(|(family, it)| Some((family, family.find(it)?)));
        let (family, position) = member.ok_or(format!("`{bare}` has no member `{name}`"))?;
        syntax::parse(value).map_err(|error| error.message)?;
        heading = family.member_name(position);
        with_member(family, position, &before, value)
    };
    spec.set_text(id.field(field), &text);
    if field == Field::Initial {
        pin(spec, &heading, value);
    }
    let after = Model::new(spec);
    let mut errors = after.findings.iter().filter(|finding| finding.stops_running());
    match errors.find(|error| error.place == id.field(field)) {
        Some(error) => Err(error.problem.to_string()),
        None => Ok(()),
    }
}

/// The entry of a constant or a parameter, and the field that has its value.
fn declaration(model: &Model, name: &str) -> Result<(EntryId, Field), String> {
    match (model.scope.symbol(name), model.variables_named(name).first().map(|id| &model[*id])) {
        (None, _) => Err(model.unknown_name(name).to_string()),
        (_, Some(variable)) => match (variable.role, variable.entry) {
            (Role::Parameter, Some(id)) => Ok((id, Field::Initial)),
            (role, _) => Err(format!(
                "`{name}` is {}, and not a constant or a parameter",
                role.with_article()
            )),
        },
        (Some(Symbol::Constant(id) | Symbol::Family(id)), _)
            if id.section == Section::Constants =>
        {
            Ok((*id, Field::Value))
        }
        _ => Err(format!("`{name}` is not a constant or a parameter")),
    }
}

/// The text that gives every member of a family its value, with another for one of them.
fn with_member(family: &Family, position: usize, before: &str, value: &str) -> String {
    if let Some(item) = syntax::parse_list(before).ok().and_then(|it| it.into_iter().nth(position))
    {
        let mut list = before.to_string();
        list.replace_range(item.span.range(), value);
        return list;
    }
    let indices = family.indices.iter().zip(family.values(position));
    let tests: Vec<_> =
        indices.map(|(index, at)| format!("{} = {}", index.name, index.over.spell(at))).collect();
    format!("IF {} THEN {value} ELSE {before}", tests.join(" AND "))
}

/// `heading` is a name, a member, or a family with its indices.
fn pin(spec: &mut Spec, heading: &str, value: &str) {
    let is_family = heading.contains(':');
    let mut name = format!("Set_{}", if is_family { without_indices(heading) } else { heading });
    name = name.replace([']', ' '], "").replace(['[', ',', '-'], "_");
    while spec.entries(Section::Assumptions).any(|(_, entry)| entry.bare_name() == name) {
        name.push('_');
    }
    if is_family {
        name += &heading[heading.find('[').unwrap_or(0)..];
    }
    let formula = format!("{} = ({value})", crate::model::without_types(heading));
    let statement = Statement { kind: StatementKind::Invariant, formula, enabled: true };
    spec.push(Entry::new(name, Body::Assumption(statement)));
}
