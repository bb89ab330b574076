//! The simulator's variables, filed by what they are, by section and by member.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::model::{Model, Role, VariableId};

/// What the variables of a group are, in the order in which groups are listed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Kind {
    PinnedInputs,
    Inputs,
    /// Parameters and open inputs, with the values that the run starts with.
    Starts,
    PinnedOutputs,
    Outputs,
    Modes,
    Terms,
}

/// Variables under one heading.
pub struct Group {
    pub kind: Kind,
    pub title: String,
    pub variables: Vec<VariableId>,
}

impl Kind {
    pub fn is_set_by_hand(self) -> bool {
        self <= Kind::Starts
    }

    fn title(self) -> &'static str {
        match self {
            Kind::PinnedInputs | Kind::PinnedOutputs => "Pinned",
            Kind::Inputs => "Inputs",
            Kind::Starts => "At the start",
            Kind::Outputs => "Outputs",
            Kind::Modes => "Modes",
            Kind::Terms => "Terms",
        }
    }
}

/// One variable's place. Families over the same indices in one section stand member by member.
struct Filing<'a> {
    id: VariableId,
    kind: Kind,
    section: &'a str,
    family: &'a str,
    /// As in `Pump`, and as in `2`. Both are empty for a plain variable.
    over: &'a str,
    member: &'a str,
}

/// Those whose name or section has `filter` in it, which is in lower case, and the pinned ones.
pub fn groups(model: &Model, filter: &str, pins: &BTreeSet<String>) -> Vec<Group> {
    let filings = filings(model, filter, pins);
    let mut families = FxHashMap::<_, FxHashSet<_>>::default();
    for it in filings.iter().filter(|it| !it.member.is_empty()) {
        families.entry((it.kind, it.section, it.over)).or_default().insert(it.family);
    }
    let mut filed = IndexMap::<_, Vec<_>, rustc_hash::FxBuildHasher>::default();
    for it in &filings {
        let is_by_member =
            families.get(&(it.kind, it.section, it.over)).is_some_and(|it| it.len() > 1);
        let member = if is_by_member { (it.over, it.member) } else { ("", "") };
        filed.entry((it.kind, it.section, member)).or_default().push(it.id);
    }
    let group = |((kind, section, (over, member)), variables): ((Kind, &str, (&str, &str)), _)| {
        let detail = match member {
            "" => section.replace('/', " › "),
            _ if crate::syntax::is_identifier(over) => format!("{over} {member}"),
            _ => format!("{section} [{member}]").trim_start().into(),
        };
        let title = if detail.is_empty() {
            kind.title().into()
        } else {
            format!("{} · {detail}", kind.title())
        };
        Group { kind, title, variables }
    };
    let mut groups: Vec<_> = filed.into_iter().map(group).collect();
    groups.sort_by_key(|group| group.kind);
    groups
}

fn filings<'a>(model: &'a Model, filter: &str, pins: &BTreeSet<String>) -> Vec<Filing<'a>> {
    let within = |name: &'a str, opening| {
        name.split_once(opening).map_or("", |(_, rest)| rest.trim_end_matches(']').trim())
    };
    let mut filings = Vec::new();
    for id in model.declared() {
        let variable = &model[id];
        let Some(entry) = variable.entry.and_then(|id| model.spec.entry(id)) else { continue };
        let section = entry.notes.section.trim();
        let is_pinned = pins.contains(&variable.name);
        let has_it = |text: &str| text.to_lowercase().contains(filter);
        if !(filter.is_empty() || is_pinned || has_it(&variable.name) || has_it(section)) {
            continue;
        }
        let plain = |kind| Filing { id, kind, section: "", family: "", over: "", member: "" };
        let filed = |kind| Filing {
            section,
            family: &entry.name,
            over: within(&entry.name, ':'),
            member: within(&variable.name, '['),
            ..plain(kind)
        };
        if variable.is_open {
            filings.push(plain(Kind::Starts));
        }
        filings.push(match variable.role {
            Role::Parameter => continue,
            Role::Monitored if is_pinned => plain(Kind::PinnedInputs),
            _ if is_pinned => plain(Kind::PinnedOutputs),
            Role::Monitored => filed(Kind::Inputs),
            Role::Controlled => filed(Kind::Outputs),
            Role::ModeClass => plain(Kind::Modes),
            _ => plain(Kind::Terms),
        });
    }
    filings
}
