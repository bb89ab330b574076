//! The samples can be written in the window, from an empty document.

use scr::spec::{Entry, Field, Part, Place, Section, Spec, Table, TableKind};

use crate::user::User;

#[test]
fn the_original_samples_are_written_by_typing_and_pasting() {
    for title in ["Autopilot mode control panel", "Weapon release interlock", "Pacemaker"] {
        let sample = User::with_sample(title).spec().clone();
        let mut user = User::start(None, None);
        user.press("Ctrl+N Ctrl+P").types("Overview\n").press("Down Down");
        user.types(&sample.text(Place::Header(Field::TimeUnit))).press("Enter");
        for (number, section) in Section::ALL[..6].iter().enumerate() {
            user.press(&format!("Ctrl+{}", number + 1)).paste(&dictionary(&sample, *section));
            assert_eq!(dictionary(user.spec(), *section), dictionary(&sample, *section));
        }
        let tables: Vec<_> = sample.entries(Section::Tables).map(|(_, entry)| entry).collect();
        for (index, entry) in tables.iter().enumerate() {
            user.settle().press("Ctrl+T");
            if index + 1 < tables.len() {
                user.types(&format!("{}\n", entry.name));
            }
            write_table(&mut user, entry);
        }
        user.settle();
        assert!(user.can_see("Tables are consistent") || user.can_see("No problems"), "{title}");
    }
}

fn dictionary(spec: &Spec, section: Section) -> String {
    let line = |entry: &Entry| {
        let fields = section.fields().iter().map(|field| entry.text(Part::Field(*field)));
        fields.collect::<Vec<_>>().join("\t") + "\n"
    };
    spec.entries(section).map(|(_, entry)| line(entry)).collect()
}

fn write_table(user: &mut User, entry: &Entry) {
    let wanted = entry.table().unwrap();
    let written = |user: &User| {
        let id = user.spec().find(Section::Tables, &entry.name).expect(&entry.name);
        user.spec().table(id).unwrap().clone()
    };
    if wanted.kind != TableKind::Mode {
        user.types(&format!("{} {}\n", wanted.kind.title(), wanted.mode_class));
    }
    while written(user).rows.len() > wanted.rows.len() {
        user.press("Ctrl+Home Ctrl+Backspace");
    }
    while written(user).rows.len() < wanted.rows.len() {
        user.press("Ctrl+Home Ctrl+Enter");
    }
    while written(user).values.len() > wanted.values.len() {
        user.press("Ctrl+Home Right Ctrl+Shift+Backspace");
    }
    user.press("Ctrl+Home").paste(&block(wanted));
    let found = written(user);
    assert_eq!((found.kind, block(&found)), (wanted.kind, block(wanted)));
    assert_eq!(found.mode_class, wanted.mode_class);
}

fn block(table: &Table) -> String {
    let has_modes = table.kind == TableKind::Mode || !table.mode_class.is_empty();
    let line = |modes: &[String], cells: &[String], to: &str| {
        let modes = if has_modes { modes.join(", ") + "\t" } else { String::new() };
        format!("{modes}{}\t{to}", cells.join("\t")).trim_end().to_string()
    };
    let any = ["any".to_string()];
    let rows = table
        .rows
        .iter()
        .map(|row| line(if row.modes.is_empty() { &any } else { &row.modes }, &row.cells, &row.to));
    let values = (!table.values.is_empty()).then(|| line(&[], &table.values, ""));
    rows.chain(values).collect::<Vec<_>>().join("\n")
}
