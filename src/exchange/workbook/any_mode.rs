//! The word for a row that applies in every mode. A blank would not do, since people also leave a
//! cell blank to repeat the one above.

use rustc_hash::FxHashSet;

use crate::spec::{Body, Section, Spec};

const ANY: &str = "any";
/// For a specification that has a mode called `any`.
const UNMISTAKABLY_ANY: &str = "(any)";

/// How to write it for `spec`.
pub fn spelling(spec: &Spec) -> &'static str {
    if declared_modes(spec).contains(ANY) { UNMISTAKABLY_ANY } else { ANY }
}

/// Whether `text` is the word, and not the name of a mode of `spec`.
pub fn is_meant_by(text: &str, spec: &Spec) -> bool {
    is_word(text) && !declared_modes(spec).contains(text)
}

/// Takes the word out of the rows of `imported`, unless it is the name of a mode there or in `base`.
pub fn resolve(imported: &mut Spec, base: &Spec) {
    let mut declared = declared_modes(imported);
    declared.extend(declared_modes(base));
    let tables: Vec<_> = imported.entries(Section::Tables).map(|(id, _)| id).collect();
    for id in tables {
        for row in imported.table_mut(id).into_iter().flat_map(|table| &mut table.rows) {
            if matches!(&row.modes[..], [only] if is_word(only) && !declared.contains(only)) {
                row.modes.clear();
            }
        }
    }
}

fn is_word(text: &str) -> bool {
    [ANY, UNMISTAKABLY_ANY].iter().any(|word| text.eq_ignore_ascii_case(word))
}

fn declared_modes(spec: &Spec) -> FxHashSet<String> {
    let mut declared = FxHashSet::default();
    for (_, entry) in spec.entries(Section::ModeClasses) {
        if let Body::ModeClass { modes, .. } = &entry.body {
            declared.extend(modes.iter().map(|mode| mode.trim().to_string()));
        }
    }
    declared
}
