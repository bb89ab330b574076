//! The fields and dictionaries of format 2, in the file, the workbook and the list of changes.

use scr::analysis::compare::changes;
use scr::exchange::workbook;
use scr::model::references::{self, Name, Space};
use scr::spec::{self, Field, Part, Place, Section, Spec, WidgetKind};

use crate::support::{Folder, cases, cases_of_format_2, everything, parse};

fn id(spec: &Spec, section: Section, index: usize) -> spec::EntryId {
    spec.id_at(section, index).unwrap()
}

#[test]
fn every_field_and_comment_is_saved_as_it_was_read() {
    let spec = parse(&everything());
    assert_eq!(spec::write(&spec), everything());
    assert_eq!(spec.header().panel.size, (640, 480));
    let (_, slider) = spec.widgets().next().unwrap();
    assert_eq!((slider.kind, slider.at, slider.size), (WidgetKind::Slider, (-10, 200), (120, 24)));
    for (name, text) in cases_of_format_2() {
        assert_eq!(parse(&spec::write(&parse(&text))), parse(&text), "{name}");
    }
}

#[test]
fn a_comment_anywhere_in_the_panel_is_kept() {
    let text = "Spec(format: 2, panel: (size: (1, 2), widgets: [(kind: Lamp, at: (3, 4))]))";
    for (at, _) in text.match_indices(['(', ')', '[', ']', ',', ':']) {
        for (at, comment) in [(at, "/* extra */"), (at + 1, "// extra\n")] {
            let text = format!("{}{comment}{}", &text[..at], &text[at..]);
            let saved = spec::write(&parse(&text));
            assert_eq!(saved.matches("extra").count(), 1, "{text}");
            assert!(saved.contains("size: (1, 2)") && saved.contains("at: (3, 4)"), "{text}");
            assert_eq!(spec::write(&parse(&saved)), saved, "{text}");
        }
    }
}

#[test]
fn a_save_writes_the_lowest_format_that_holds_the_document() {
    let saved_format = |written: u32, content: &str| {
        let saved = spec::write(&parse(&format!("Spec(format: {written}, {content})")));
        saved.lines().nth(1).unwrap().trim().to_string()
    };
    for new in [
        r#"requirements: [(name: "R")]"#,
        r#"accepted: [(subject: "x")]"#,
        r#"panel: (picture: "a.png")"#,
        "panel: (widgets: [(kind: Lamp)])",
        "panel: (widgets: [/* none yet */])",
        "accepted: [/* none yet */]",
        r#"constants: [(name: "f(x)")]"#,
        r#"types: [(section: "A")]"#,
        r#"mode_classes: [(name: "mc[p: T]")]"#,
        "variables: [(kind: Observer)]",
        "variables: [(kind: Parameter)]",
        r#"variables: [(kind: Term, value: "1")]"#,
        "variables: [(kind: Monitored, any_start: true)]",
        r#"variables: [(kind: Monitored, type: "Event")]"#,
        "assertions: [(kind: Temporal)]",
        "tables: [ModeTable(ordered: true)]",
        "tables: [ModeTable(ordered: false /* for now */)]",
        r#"tables: [EventTable(rows: [(each: "u: T")])]"#,
    ] {
        assert_eq!(saved_format(1, new), "format: 2,", "{new}");
    }
    for old in [
        "requirements: [], accepted: [], panel: ()",
        r#"variables: [(kind: Monitored, value: "", any_start: false)]"#,
        r#"types: [(name: "Event")], variables: [(kind: Monitored, type: "Event")]"#,
        "tables: [ModeTable(ordered: false, rows: [()])]",
    ] {
        assert_eq!(saved_format(2, old), "format: 1,", "{old}");
    }
    assert!(
        spec::write(&parse("Spec(format: 1, tables: [ModeTable(rows: [()])])"))
            .contains("(from: []),")
    );
    for (name, text) in cases() {
        assert_eq!(parse(&text).format(), 1, "{name}");
    }
}

#[test]
fn a_bad_field_is_refused_with_its_cause() {
    for (content, cause) in [
        ("panel: []", "the panel is written"),
        ("panel: (size: (-1, 2))", "a width and a height in whole numbers"),
        ("panel: (size: (1, 2, 3))", "a width and a height in whole numbers"),
        ("panel: (size: 7)", "two whole numbers"),
        ("panel: (widgets: [(kind: Lamp, at: (1.5, 2))])", "a position in whole numbers"),
        ("panel: (widgets: [(kind: Knob)])", "Switch, Button"),
        (r#"panel: (widgets: [(variable: "m")])"#, "this widget has no `kind`"),
        (r#"accepted: [(name: "A")]"#, "kind, subject, reason"),
        (r#"tables: [ModeTable(ordered: "yes")]"#, "true, false"),
    ] {
        let error = spec::read(&format!("Spec(format: 2, {content})")).err().expect(content);
        assert!(error.message.contains(cause), "{content}: {error}");
    }
}

#[test]
fn each_new_field_is_found_in_the_file() {
    let text = everything();
    let (spec, source_map) = spec::read(&text).unwrap();
    for (place, wanted) in [
        (id(&spec, Section::Requirements, 1).field(Field::Parent), "PS-1\", description"),
        (id(&spec, Section::Variables, 2).field(Field::AnyStart), "true)"),
        (id(&spec, Section::Variables, 3).field(Field::Value), "mTemp[1] >= pTrip\")"),
        (id(&spec, Section::Tables, 0).field(Field::Ordered), "true, // Beside a switch"),
        (id(&spec, Section::Tables, 1).at(Part::Row(0, Field::Each)), "u: Pump\", cells"),
        (id(&spec, Section::Accepted, 1).field(Field::Subject), "Cools\", reason"),
        (id(&spec, Section::Panel, 0).field(Field::At), "(-10, 200)"),
        (Place::Header(Field::Size), "(640, 480)"),
    ] {
        let (line, column) = source_map.position(&text, place, 0);
        let found = &text.lines().nth(line - 1).unwrap()[column - 1..];
        assert!(found.starts_with(wanted), "{place:?}: {found}");
    }
}

#[test]
fn a_list_keeps_a_member_whole() {
    let mut spec = parse(&everything());
    let pump = id(&spec, Section::Types, 0);
    for (text, items) in [("x[1, 2], y; z", &["x[1, 2]", "y", "z"][..]), ("x[1, y", &["x[1", "y"])]
    {
        spec.set_text(pump.field(Field::Requirements), text);
        assert_eq!(spec.entry(pump).unwrap().notes.requirements, items);
    }
}

#[test]
fn renaming_reaches_widgets_and_accepted_findings_but_no_prose() {
    let mut spec = parse(&everything().replace("\"PS-2\"", "\"tLatest\""));
    for (old, new) in [("pTrip", "pLimit"), ("tLatest", "tNewest")] {
        references::rename(&mut spec, &Name { text: old.into(), space: Space::Values }, new)
            .unwrap();
    }
    assert_eq!(spec.widgets().nth(1).unwrap().1.variable, "mTemp[1] >= pLimit");
    assert_eq!(spec.text(id(&spec, Section::Accepted, 0).field(Field::Subject)), "tNewest");
    assert_eq!(spec.text(id(&spec, Section::Requirements, 2).name()), "tLatest");
}

#[test]
fn entries_without_names_keep_their_ids_when_the_file_is_read_again() {
    let mut spec = parse(&everything());
    let ids = [id(&spec, Section::Accepted, 1), id(&spec, Section::Panel, 1)];
    let mut newer = spec.clone();
    newer.remove(&[id(&spec, Section::Accepted, 0), id(&spec, Section::Panel, 0)]);
    spec.replace_keeping_ids(&parse(&spec::write(&newer)));
    assert_eq!([id(&spec, Section::Accepted, 0), id(&spec, Section::Panel, 0)], ids);
}

#[test]
fn changes_to_the_new_fields_are_listed() {
    let mut text = everything();
    for (before, after) in [
        ("(640, 480)", "(800, 480)"),
        ("twice(x)", "twice(y)"),
        (", any_start: true", ""),
        ("ordered: true", "ordered: false"),
        ("\"u: Pump\", cells", "\"u: 1..1\", cells"),
        ("is loud", "is heard"),
        ("\"vacuous\"", "\"left-orphan\""),
        ("Kept for the display.", "Spare."),
        ("(-10, 200)", "(0, 200)"),
    ] {
        text = text.replace(before, after);
    }
    let found = changes(&parse(&everything()), &parse(&text));
    assert_eq!(
        found.iter().map(|change| &change.text).collect::<Vec<_>>(),
        [
            "front panel, size: `(640, 480)` becomes `(800, 480)`",
            "constant twice(y), name: `twice(x)` becomes `twice(y)`",
            "monitored variable mTemp[p: Pump], any start: `true` becomes `false`",
            "table mcPump[p], ordered: `true` becomes `false`",
            "table tLatest, row 1, each: `u: Pump` becomes `u: 1..1`",
            "requirement PS-2, text: `The horn is loud.` becomes `The horn is heard.`",
            "accepted finding right-orphan tLatest, reason: `Kept for the display.` becomes `Spare.`",
            "accepted finding left-orphan Cools added",
            "accepted finding vacuous Cools removed",
            "widget Slider mTemp[2], at: `(-10, 200)` becomes `(0, 200)`",
        ]
    );
}

#[test]
fn everything_survives_the_workbook() {
    let folder = Folder::new();
    for (name, text) in cases_of_format_2() {
        let original = parse(&text);
        folder.write("book.xlsx", workbook::write(&original).unwrap());
        let mut imported = workbook::import(&folder.path("book.xlsx")).unwrap().spec;
        workbook::inherit_comments(&mut imported, &original);
        assert_eq!(spec::write(&imported), spec::write(&original), "{name}");
    }
}

#[test]
fn a_workbook_has_the_sheets_of_its_format() {
    use calamine::Reader;
    let sheets = |text: &str| {
        let bytes = workbook::write(&parse(text)).unwrap();
        calamine::Xlsx::new(std::io::Cursor::new(bytes)).unwrap().sheet_names()
    };
    assert_eq!(sheets("Spec(format: 1)").last().unwrap(), "Assertions");
    let new = ["Requirements", "Accepted findings", "Front panel", "mcPump", "tLatest"];
    assert_eq!(sheets(&everything())[7..], new);
}
