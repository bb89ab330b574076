//! `scr import --into`: one dictionary or table from CSV, joined with a specification.

use scr::spec::{Field, Part, Section};

use crate::support::{Folder, Ran, everything, project_file};

const MODES: &str = "\
Mode table,mcRun
Old Mode,Event,New Mode
Idle,@T(mStart),Heating
Heating,@T(mTemp > Limit),Tripped
";

/// Merges a file into the heater, after `edit` has been at that, and gives `new.ron`.
fn merge_into(edit: impl Fn(String) -> String, name: &str, content: &str) -> (Folder, Ran) {
    let folder = Folder::new();
    folder.write("heater.ron", edit(project_file("tests/inputs/heater.ron"))).write(name, content);
    let ran = folder.scr(&format!("import {name} --into heater.ron --out new.ron"));
    assert_eq!(folder.path("new.ron").exists(), ran.status == Some(0), "{ran:?}");
    (folder, ran)
}

fn merge(name: &str, content: &str) -> (Folder, Ran) {
    merge_into(|text| text, name, content)
}

#[track_caller]
fn text((folder, ran): &(Folder, Ran), section: Section, name: &str, part: Part) -> String {
    assert_eq!(ran.status, Some(0), "{ran:?}");
    let spec = folder.spec("new.ron");
    spec.text(spec.find(section, name).unwrap().at(part))
}

#[test]
fn a_quote_that_would_swallow_rows_is_refused_at_its_line() {
    for later in ["Never hot", "\"Never hot\"", "a 5\" pipe"] {
        let rows =
            format!("Name,Formula,Description\n\nA1,cHeat,\"Only when asked\nA2,true,{later}\n");
        merge("assertions.csv", &rows).1.refuses(&["line 3", "quote"]);
    }
    let rows = "Name,Formula,Description\nA1,\"mDoor IN {On, Off}\" ,\"Say \"\"two\"\",\nlines\"\n";
    let description = Part::Field(Field::Description);
    let merged = merge("assertions.csv", rows);
    assert_eq!(text(&merged, Section::Assertions, "A1", description), "Say \"two\",\nlines");
}

#[test]
fn a_blank_mode_is_refused_and_any_means_every_mode() {
    let with_mode = |mode: &str| format!("{MODES}{mode},@T(mDoor = On),Idle\n");
    merge("t.csv", &with_mode("")).1.refuses(&["cell A5", "ambiguous", "repeat", "`any`"]);
    let table =
        "Condition table,cHeat\nMode class,mcRun\nModes,Cell 1\nIdle,true\n,false\nValue =,true";
    merge("t.csv", table).1.refuses(&["cell A5", "ambiguous"]);

    let all_blank = "Mode table,mcRun\nFrom,Event,To\n,@T(mStart),Heating";
    merge("t.csv", all_blank).1.refuses(&["cell A3", "ambiguous"]);
    let no_column = "Mode table,mcRun\nEvent,To\n@T(mStart),Heating";
    merge("t.csv", no_column).1.exits(0).prints("warning").prints("every mode");

    let modes = |merged| text(&merged, Section::Tables, "mcRun", Part::Row(2, Field::Modes));
    assert_eq!(modes(merge("t.csv", &with_mode("any"))), "");
    assert_eq!(modes(merge("t.csv", &with_mode("Any"))), "");
    let declare = |text: String| text.replace("\"Tripped\"]", "\"Tripped\", \"Any\"]");
    assert_eq!(modes(merge_into(declare, "t.csv", &with_mode("Any"))), "Any");
}

#[test]
fn an_entry_keeps_the_fields_that_the_file_has_no_column_for() {
    let fields = |rows: &str| {
        let merged = merge("variables.csv", rows);
        [Field::Type, Field::Initial, Field::Description, Field::Requirements]
            .map(|field| text(&merged, Section::Variables, "mTemp", Part::Field(field)))
    };
    assert_eq!(
        fields("Name,Kind,Type\nmTemp,Monitored,0..99"),
        ["0..99", "20.0", "Oven probe", "R-2"]
    );
    assert_eq!(fields("Name,Kind,Description\nmTemp,Monitored,"), ["Temp", "20.0", "", "R-2"]);
    assert_eq!(
        fields("Name,Kind,Description\nmTemp,Monitored"),
        ["Temp", "20.0", "Oven probe", "R-2"]
    );

    let disable =
        |text: String| text.replace("\"NotHot\",", "\"NotHot\", kind: Reachable, enabled: false,");
    let merged = merge_into(disable, "assertions.csv", "Name,Formula\nNotHot,cHeat\n");
    let kept = [Field::Kind, Field::Enabled, Field::Formula]
        .map(|field| text(&merged, Section::Assertions, "NotHot", Part::Field(field)));
    assert_eq!(kept, ["Reachable", "false", "cHeat"]);
}

#[test]
fn a_table_and_its_rows_keep_their_notes_and_comments() {
    let annotate = |text: String| {
        text.replace("defines: \"mcRun\",", "defines: \"mcRun\", description: \"Modes\",")
            .replace("to: \"Tripped\"),", "to: \"Tripped\", requirements: [\"R-9\"]), // Trips")
    };
    let rows = MODES.replace("Idle,@T(mStart),Heating\n", "");
    let (folder, ran) = merge_into(annotate, "t.csv", &rows);
    ran.exits(0);
    let saved = folder.read("new.ron");
    let row = r#"event: "@T(mTemp > Limit)", to: "Tripped", requirements: ["R-9"]), // Trips"#;
    assert!(saved.contains(row) && saved.contains("description: \"Modes\""), "{saved}");
}

#[test]
fn a_name_or_a_label_that_is_there_twice_is_refused() {
    let rows = "Name,Value\nMax,80\nLimit,90\nLimit ,70\n";
    merge("constants.csv", rows).1.refuses(&["cell A4", "`Limit` is there twice"]);
    let labels = MODES.replace("Old Mode", "Description,a\nDescription,b\nOld Mode");
    merge("t.csv", &labels).1.refuses(&["cell A3", "twice"]);

    let folder = Folder::new();
    folder.write("twice.ron", r#"Spec(format: 1, constants: [(name: "K"), (name: "K")])"#);
    folder
        .copy("tests/inputs/heater.ron")
        .scr("export twice.ron --to xlsx --out book.xlsx")
        .exits(0);
    folder.scr("import book.xlsx --into heater.ron --out new.ron").refuses(&["`K` is there twice"]);
}

#[test]
fn a_number_that_may_group_thousands_is_refused() {
    for rows in
        ["Name;Value\nLimit;1.200", "Name;Value\nLimit;-1,200", "Name,Value\nLimit,\"1,200\""]
    {
        merge("constants.csv", rows).1.refuses(&["cell B2", "ambiguous", "1200`"]);
    }
    for (rows, value) in [
        ("Name,Value\nLimit,1.200", "1.200"),
        ("Name;Value\nLimit;80,5", "80.5"),
        ("Name;Value\nLimit;0.200", "0.200"),
        ("Name;Value;Requirements\nLimit;(1.200);3.100", "(1.200)"),
    ] {
        let merged = merge("constants.csv", rows);
        assert_eq!(text(&merged, Section::Constants, "Limit", Part::Field(Field::Value)), value);
    }
}

#[test]
fn the_headings_of_the_papers_are_read() {
    let rows = MODES.replace("Old Mode,Event,New Mode", "Source Mode,Events,Destination Mode");
    assert_eq!(merge("t.csv", &rows).0.spec("new.ron"), merge("t.csv", MODES).0.spec("new.ron"));
    let merged =
        merge("t.csv", "Name,Class,Type,Initial Value,Comment\nmLid,Monitored,Switch,On,Top");
    assert_eq!(text(&merged, Section::Variables, "mLid", Part::Field(Field::Initial)), "On");
    let merged = merge(
        "t.csv",
        "Event table,cHeat\nMode,Events,Events\nany,@T(mStart),NEVER\ncHeat' =,true,false",
    );
    assert_eq!(text(&merged, Section::Tables, "cHeat", Part::Value(1)), "false");
}

#[test]
fn a_stray_cell_among_the_labels_is_not_dropped_in_silence() {
    let rows = MODES.replace("Old Mode", "Description,Heats until\n,the limit\nOld Mode");
    merge("t.csv", &rows).1.exits(0).prints("cell B3").prints("left out");
}

#[test]
fn a_merge_conflict_is_not_read_as_entries() {
    let rows = "Name,Value\n<<<<<<< HEAD\nLimit,80\n=======\nMax,90\n>>>>>>> theirs\n";
    merge("constants.csv", rows).1.refuses(&["line 2", "merge conflict"]);
}

fn merge_into_everything(content: &str) -> (Folder, Ran) {
    merge_into(|_| everything(), "sheet.csv", content)
}

#[test]
fn the_dictionaries_of_format_2_are_known_by_their_headings() {
    for (content, section, count, wanted) in [
        (
            "ID;Text\n1.200;Stop.\nPS-2;Heard.",
            Section::Requirements,
            4,
            r#"(name: "1.200", text: "Stop.")"#,
        ),
        (
            "Kind,Subject,Reason\nvacuous,Cools,Later",
            Section::Accepted,
            2,
            r#""Cools", reason: "Later""#,
        ),
        (
            "Kind;Variable;At\nslider;mTemp[2];5, 6",
            Section::Panel,
            3,
            "at: (5, 6), size: (120, 24)",
        ),
        ("Name,Value\nLimit,3", Section::Constants, 2, r#"(name: "Limit", value: "3")"#),
        (
            "Name,Kind,Any start\nmTemp[q: Pump],M,no",
            Section::Variables,
            5,
            r#""0..3", initial: "0"),"#,
        ),
    ] {
        let (folder, ran) = merge_into_everything(content);
        ran.exits(0);
        assert_eq!(folder.spec("new.ron").count(section), count, "{content}");
        assert!(folder.read("new.ron").contains(wanted), "{content}");
    }
}

#[test]
fn a_table_keeps_its_order_and_each_unless_the_file_gives_them() {
    let parts = [Part::Field(Field::Ordered), Part::Row(0, Field::Each)];
    let merged = |rest: &str| {
        let merged = merge_into_everything(&format!("Mode table,mcPump[p]\n{rest}"));
        parts.map(|part| text(&merged, Section::Tables, "mcPump[p]", part))
    };
    assert_eq!(merged("Old mode,Event,New mode\nOff,mStart[u],On"), ["true", "u: Pump"]);
    assert_eq!(
        merged("Ordered,no\nEach,Old mode,Event,New mode\n,Off,mStart[p],On"),
        ["false", ""]
    );
}

#[test]
fn a_bad_switch_or_position_is_refused_at_its_cell() {
    let table = "Mode table,mcPump[p]\nOrdered,maybe\nOld mode,Event,New mode\nOff,x,On";
    merge_into_everything(table).1.refuses(&["cell B2", "`maybe` is not one of true, false"]);
    merge_into_everything("Kind,Variable,At\nLamp,oHot,left").1.refuses(&["cell C2", "position"]);
    merge_into_everything("Kind,Variable,Label\n,oHot,Hot").1.refuses(&["widget has no kind"]);
}
