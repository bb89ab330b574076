//! Changes to the document that take some thought: new tables, quick fixes and renaming by typing.

use super::command::{AnalyseCommand, Choice, Command};
use crate::analysis::accepted::VACUOUS;
use crate::analysis::{duplicate, mend};
use crate::exchange::workbook::any_mode;
use crate::model::references::{self, Name};
use crate::model::{Finding, Fix, Index, Model, Role, Variable, without_indices, without_types};
use crate::spec::{
    Body, Entry, EntryId, Field, Part, Place, Row, Section, Spec, Statement, StatementKind, Table,
    TableKind, VariableKind,
};
use crate::syntax;

/// A type with more values than this gets one empty column, not one for each.
const MOST_COLUMNS: usize = 8;

/// A new table gets a row for no more modes than this.
const MOST_ROWS: usize = 100;
/// Each retry of a check gets this many times as long.
pub const RETRY_FACTOR: u64 = 4;

/// The tables that a variable could start with: columns from its type, and rows from a mode class.
pub fn table_offers(model: &Model, name: &str) -> Vec<Choice> {
    let Some(variable) = model.first_named(name) else { return Vec::new() };
    let heading = |variable: &Variable| {
        variable.entry.map(|id| model.spec.text(id.name())).unwrap_or_default()
    };
    let defined = without_types(heading(variable).trim());
    let offer = |label: String, table: Table| {
        let entry = Entry::new(&defined, Body::Table(table));
        Choice::new(label, Command::edit(move |spec| Some(spec.push(entry.clone()).name())))
    };
    let rows = |modes: Vec<String>, width: usize| -> Vec<Row> {
        let row = |modes| Row { modes, cells: vec![String::new(); width], ..Row::default() };
        if modes.is_empty() {
            vec![row(Vec::new())]
        } else {
            modes.into_iter().take(MOST_ROWS).map(|mode| row(vec![mode])).collect()
        }
    };
    if variable.role == Role::ModeClass {
        return vec![offer(
            "Mode table".into(),
            Table { rows: rows(variable.value_type.choices(), 1), ..Table::new(TableKind::Mode) },
        )];
    }
    let choices =
        if variable.is_event() { vec!["true".into()] } else { variable.value_type.choices() };
    let values = Some(choices)
        .filter(|it| (1..=MOST_COLUMNS).contains(&it.len()))
        .unwrap_or_else(|| vec![String::new()]);
    let mut offers = Vec::new();
    let classes = model.spec.entries(Section::ModeClasses).filter_map(|(_, entry)| {
        let first = model.first_named(entry.bare_name())?;
        Some((class_for(model, first, name), first.value_type.choices()))
    });
    let kinds: &[_] = if variable.is_event() {
        &[TableKind::Event]
    } else {
        &[TableKind::Condition, TableKind::Event]
    };
    for class in [Default::default()].into_iter().chain(classes) {
        for &kind in kinds {
            let (mode_class, modes): (String, _) = class.clone();
            let label = if mode_class.is_empty() {
                kind.title().into()
            } else {
                format!("{}, by the modes of {mode_class}", kind.title())
            };
            offers.push(offer(
                label,
                Table {
                    mode_class,
                    rows: rows(modes, values.len()),
                    values: values.clone(),
                    ..Table::new(kind)
                },
            ));
        }
    }
    if variable.is_event() {
        return offers;
    }
    let always = Row { cells: vec!["true".into()], ..Row::default() };
    let plain = Table {
        values: vec![String::new()],
        rows: vec![always],
        ..Table::new(TableKind::Condition)
    };
    offers.insert(2, offer("Plain definition: one value, always".into(), plain));
    offers
}

/// How the table of `reader` names a mode class, given the class's first member: by the reader's
/// own indices where it has some of the same types, and otherwise as that member.
fn class_for(model: &Model, first: &Variable, reader: &str) -> String {
    let (Some(class), Some(reader)) = (model.family_of(&first.name), model.family_of(reader))
    else {
        return first.name.clone();
    };
    let own = |index: &Index| {
        let same = reader.indices.iter().filter(|own| own.over == index.over);
        same.min_by_key(|own| own.name != index.name).map(|own| &*own.name)
    };
    match class.indices.iter().map(own).collect::<Option<Vec<_>>>() {
        Some(indices) => format!("{}[{}]", class.name, indices.join(", ")),
        None => first.name.clone(),
    }
}

pub fn quick_fixes(finding: &Finding, check_seconds: u64) -> Vec<Choice> {
    let place = finding.place;
    let span = finding.problem.span;
    let replace = |replacement: String| {
        Choice::new(
            format!("Change to {replacement}"),
            Command::edit(move |spec| {
                let mut text = spec.text(place);
                let range = span.map_or(0..text.len(), |span| span.range());
                text.get(range.clone())?;
                text.replace_range(range, &replacement);
                spec.set_text(place, &text);
                Some(place)
            }),
        )
    };
    match finding.problem.fix.clone() {
        None => Vec::new(),
        Some(Fix::Replace(replacement)) => vec![replace(replacement)],
        Some(Fix::Declare { name, similar }) => {
            similar.map(replace).into_iter().chain(declarations(&name)).collect()
        }
        Some(Fix::AddTable) => {
            vec![Choice::new("Add its table…", Command::NewTable(finding.subject.clone()))]
        }
        Some(Fix::MakeObserver) => {
            let kind = place.entry().map(|entry| entry.field(Field::Kind));
            let choice = |kind| {
                Choice::new("Make it an observer", Command::set_text(kind, "Observer".into()))
            };
            kind.map(choice).into_iter().collect()
        }
        Some(Fix::MoreTime) => {
            vec![Choice::new(
                "Retry with more time",
                AnalyseCommand::Check(check_seconds * RETRY_FACTOR),
            )]
        }
        Some(Fix::SetTimeUnit) => ["ms", "s"]
            .map(|unit| {
                Choice::new(
                    format!("Count time in {unit}"),
                    Command::set_text(Place::Header(Field::TimeUnit), unit.into()),
                )
            })
            .into(),
        Some(Fix::AddRow { modes }) => in_table("Add the missing row", place, move |table| {
            table.rows.push(Row { modes: modes.clone(), ..table.blank_row() });
            Some(Part::Cell { row: table.rows.len() - 1, column: 0 })
        }),
        Some(Fix::LetWin { cells }) => {
            let offer = |&winner: &(usize, usize)| {
                let cells = cells.clone();
                let label = mend::let_win_label(winner, &cells);
                in_table(&label, place, move |table| mend::let_win(table, winner, &cells))
            };
            cells.iter().flat_map(offer).collect()
        }
        Some(Fix::AddColumn { row, condition }) => {
            let mut choices =
                in_table("Add OTHERWISE", place, move |table| add_otherwise(table, row));
            let add = move |table: &mut Table| mend::add_column(table, row, &condition);
            choices.extend(in_table("Add this as a column", place, add));
            choices
        }
        Some(Fix::AddOtherwise { row }) => {
            in_table("Add OTHERWISE", place, move |table| add_otherwise(table, row))
        }
    }
}

fn in_table(
    label: &str,
    place: Place,
    change: impl Fn(&mut Table) -> Option<Part> + 'static,
) -> Vec<Choice> {
    vec![Choice::new(
        label,
        Command::edit(move |spec| {
            Some(place.entry()?.at(change(spec.table_mut(place.entry()?)?)?))
        }),
    )]
}

/// In the row's first free cell, or else in a new column.
fn add_otherwise(table: &mut Table, row: usize) -> Option<Part> {
    table.rearrange_columns(|_| {});
    let is_free =
        |cell: &String| matches!(cell.trim().to_lowercase().as_str(), "" | "-" | "false" | "never");
    let free = table.rows.get(row)?.cells.iter().position(is_free);
    if free.is_none() {
        table.rearrange_columns(|line| line.push(String::new()));
    }
    let column = free.unwrap_or(table.values.len() - 1);
    *table.rows[row].cells.get_mut(column)? = "OTHERWISE".into();
    Some(if free.is_some() { Part::Cell { row, column } } else { Part::Value(column) })
}

fn declarations(name: &str) -> Vec<Choice> {
    let declare = |noun: &str, body: Body, next: Field| {
        let entry = Entry::new(name, body);
        let command = Command::edit(move |spec| Some(spec.push(entry.clone()).field(next)));
        Choice::new(format!("Declare as a {noun}"), command)
    };
    let variable = Body::variable;
    vec![
        declare("monitored variable", variable(VariableKind::Monitored), Field::Type),
        declare("term", variable(VariableKind::Term), Field::Type),
        declare("controlled variable", variable(VariableKind::Controlled), Field::Type),
        declare("constant", Body::Constant { value: String::new() }, Field::Value),
    ]
}

/// Stores typed text. Typing over a declared name renames it everywhere, if that is unambiguous.
pub fn store(spec: &mut Spec, place: Place, text: &str) {
    if let Some((old, new)) = retyped_name(spec, place, text) {
        let _ = references::rename(spec, &old, &new);
    }
    follow_heading(spec, place, text);
    let text = if is_every_mode(spec, place, text) { "" } else { text };
    spec.set_text(place, text);
}

/// When a declaration gains, loses or renames indices, the name of its table does too.
fn follow_heading(spec: &mut Spec, place: Place, text: &str) {
    let is_declaration = |id: &EntryId| {
        id.name() == place && matches!(id.section, Section::Variables | Section::ModeClasses)
    };
    let Some(entry) = place.entry().filter(is_declaration).and_then(|id| spec.entry(id)) else {
        return;
    };
    let name = entry.bare_name();
    let is_same = syntax::parse_heading(text).is_ok_and(|it| *it.name.text == *name);
    let table = spec.entries(Section::Tables).find(|(_, table)| table.bare_name() == name);
    if let Some((table, _)) = table
        && is_same
    {
        spec.set_text(table.name(), &without_types(text.trim()));
    }
}

/// Whether `text` at `place` says that a row applies in every mode. A mode's own name never does.
pub fn is_every_mode(spec: &Spec, place: Place, text: &str) -> bool {
    matches!(place.part(), Part::Row(_, Field::Modes)) && any_mode::is_meant_by(text.trim(), spec)
}

/// The one name that `text` changes among those that `place`, and no other entry, declares.
fn retyped_name(spec: &Spec, place: Place, text: &str) -> Option<(Name, String)> {
    let id = place.entry()?;
    let [before, after] = [&spec.text(place), text].map(|text| references::names_at(place, text));
    let mut changes = before.iter().zip(&after).filter(|(old, new)| old.0.text != new.0.text);
    let ((old, _), (new, _)) = changes.next()?;
    let is_declaration = references::declared_by(spec, id).contains(old)
        && matches!(
            place.part(),
            Part::Field(Field::Name | Field::Modes | Field::Type | Field::Definition)
        );
    let is_single =
        before.len() == after.len() && changes.next().is_none() && old.space == new.space;
    if !is_declaration || !is_single {
        return None;
    }
    let mut mentions = references::uses(spec, old)
        .into_iter()
        .filter_map(|found| found.place.entry())
        .filter(|other| *other != id);
    mentions
        .all(|other| !references::declared_by(spec, other).contains(old))
        .then(|| (old.clone(), new.text.clone()))
}

/// Where the names that these entries declare are still needed once the entries are gone.
pub fn remaining_uses(spec: &Spec, doomed: &[EntryId]) -> Vec<(String, Place)> {
    let mut rest = spec.clone();
    rest.remove(doomed);
    let mut names: rustc_hash::FxHashSet<_> =
        doomed.iter().flat_map(|id| references::declared_by(spec, *id)).collect();
    for (id, _) in rest.all_entries() {
        for name in references::declared_by(&rest, id) {
            names.remove(&name);
        }
    }
    let texts = rest.all_entries().flat_map(|(id, entry)| {
        entry.parts().into_iter().map(move |part| (id.at(part), entry.text(part)))
    });
    let used = |(place, text): (Place, String)| {
        references::names_at(place, &text)
            .into_iter()
            .find(|(name, _)| names.contains(name))
            .map(|(name, _)| (name.text, place))
    };
    texts.filter_map(used).collect()
}

pub fn add_assertion(name: String, kind: StatementKind, formula: String) -> Command {
    Command::edit(move |spec| Some(push_assertion(spec, &name, kind, &formula)))
}

/// With a number after the name if it is taken.
pub fn push_assertion(spec: &mut Spec, wanted: &str, kind: StatementKind, formula: &str) -> Place {
    let (stem, indices) = wanted.split_at(wanted.find('[').unwrap_or(wanted.len()));
    let mut names = [stem.into()].into_iter().chain((2..).map(|number| format!("{stem}{number}")));
    let is_free = |name: &String| {
        spec.entries(Section::Assertions).all(|(_, entry)| entry.bare_name() != name)
    };
    let name = names.find(is_free).expect("endless") + indices;
    let statement = Statement { kind, formula: formula.into(), enabled: true };
    spec.push(Entry::new(name, Body::Assertion(statement))).name()
}

pub fn duplicate(id: EntryId) -> Command {
    Command::edit(move |spec| Some(duplicate::duplicate(spec, id)?.name()))
}

/// Sets aside a finding, or a vacuous proof. All the members of a family are accepted by its name.
pub fn accept(model: &Model, kind: &'static str, subjects: &[String], reason: &str) -> Command {
    let family = subjects.first().map_or("", |first| without_indices(first));
    let members = if kind == VACUOUS {
        model.assertions.iter().filter(|it| without_indices(&it.name) == family).count()
    } else {
        model.variables_named(family).len()
    };
    let subjects = if members == subjects.len() { vec![family.into()] } else { subjects.to_vec() };
    let reason = reason.to_string();
    Command::edit(move |spec| {
        for subject in subjects.iter().cloned() {
            let body = Body::Accepted { kind: kind.into(), subject, reason: reason.clone() };
            spec.push(Entry::new("", body));
        }
        None
    })
}
