//! Workbooks and CSV: the round trip, and sheets as people leave them.

use rust_xlsxwriter::{ExcelDateTime, Format, Workbook, Worksheet};
use scr::exchange::workbook;
use scr::spec::{self, Spec};

use crate::support::{Folder, Ran, cases, optional_tool, parse, sample};

pub const VARIABLES: &str = "\
Name,Kind,Type,Initial
mLevel,Monitored,0..9,3
cPump,Controlled,Boolean,true
";

pub const TABLE: &str = "\
Condition table,cPump
Mode class,mcTank
Modes,Cell 1,Cell 2
Filling,mLevel < 5,mLevel >= 5
Filling,mLevel = 0,false
Value =,true,false
";

const TANK: &str = r#"Spec(format: 1,
    variables: [
        (name: "mLevel", kind: Monitored, type: "0..9", initial: "3"),
        (name: "cPump", kind: Controlled, type: "Boolean", initial: "true"),
    ],
    tables: [ConditionTable(defines: "cPump", mode_class: "mcTank", values: ["true", "false"], rows: [
        (modes: ["Filling"], cells: ["mLevel < 5", "mLevel >= 5"]),
        (modes: ["Filling"], cells: ["mLevel = 0", "false"]),
    ])],
)"#;

/// Imports two sheets, given as lines of cells between commas, after `touch` has been at them.
fn import(variables: &str, table: &str, touch: impl Fn(&mut [Worksheet])) -> (Folder, Ran) {
    let (folder, mut book) = (Folder::new(), Workbook::new());
    for (name, text) in [("Variables", variables), ("Pump", table)] {
        let sheet = book.add_worksheet().set_name(name).unwrap();
        for (line, row) in text.lines().zip(0..) {
            sheet.write_row(row, 0, line.split(',')).unwrap();
        }
    }
    touch(book.worksheets_mut());
    book.save(folder.path("book.xlsx")).unwrap();
    let ran = folder.scr("import book.xlsx --out spec.ron");
    (folder, ran)
}

#[track_caller]
fn gives_the_tank((folder, ran): (Folder, Ran)) {
    ran.exits(0);
    assert_eq!(folder.read("spec.ron"), spec::write(&parse(TANK)));
}

fn round_trip(spec: &Spec) -> Spec {
    let folder = Folder::new();
    folder.write("book.xlsx", workbook::write(spec).unwrap());
    workbook::import(&folder.path("book.xlsx")).unwrap().spec
}

#[test]
fn every_case_survives_the_round_trip() {
    for (name, text) in cases() {
        assert_eq!(spec::write(&round_trip(&parse(&text))), spec::write(&parse(&text)), "{name}");
    }
}

#[test]
fn half_written_and_awkward_text_survives_the_round_trip() {
    let spec = parse(
        r#"Spec(format: 1, name: "Name", description: "=SUM(A1)\n_x0041_ \u{1} <&>\ttab",
        constants: [(name: "Time unit", value: " 007 ", requirements: ["R1, R2", "R3"])],
        types: [(name: "Name", definition: "Definition", description: "<r>a & b</r>", unit: "<r><t>x</t></r>")],
        assumptions: [(name: "Fair", kind: Fairness, formula: "@T(m)", enabled: false)],
        tables: [
            EventTable(defines: "Name", values: ["1", "", "3"], rows: [(cells: ["a"]), (cells: ["a", "b", "c", "d"])]),
            EventTable(defines: "name", description: "Event"),
            ConditionTable(defines: "Specification", mode_class: "Mode", values: ["1", ""], rows: [(cells: ["", ""]), (cells: ["a", "b"])]),
            ModeTable(defines: "Variables", description: "Name", rows: [(), (from: ["Name"], event: "Event", to: "Value")]),
            ConditionTable(defines: "a_name_that_is_longer_than_a_sheet_allows"),
            ModeTable(),
        ])"#,
    );
    assert_eq!(spec::write(&round_trip(&spec)), spec::write(&spec));
}

#[test]
fn a_row_for_every_mode_survives_beside_a_mode_called_any() {
    for mode in ["Idle", "any", "Any"] {
        let spec = parse(&format!(
            r#"Spec(format: 1, mode_classes: [(name: "mc", modes: ["{mode}", "Other"])],
            tables: [ModeTable(defines: "mc", rows: [(from: ["{mode}"], event: "a"), (event: "b")])])"#
        ));
        assert_eq!(round_trip(&spec), spec, "{mode}");
    }
}

#[test]
fn a_blank_mode_under_the_exported_headings_is_refused() {
    let table = "Mode table,mc\nOld mode,Event,New mode,Description,Requirements\nA,x,B\n,y,A";
    import(VARIABLES, table, |_| {}).1.refuses(&["cell A4", "ambiguous"]);
}

#[test]
fn one_heading_may_be_merged_over_all_the_cells() {
    gives_the_tank(import(VARIABLES, TABLE, |sheets| {
        sheets[1].merge_range(2, 1, 2, 2, "Conditions", &Format::new()).unwrap();
    }));
}

#[test]
fn text_that_a_spreadsheet_would_run_is_marked() {
    for text in ["=2+2", " =2+2", "\u{a0}\n+2", "＝2", "\tx"] {
        assert_eq!(scr::exchange::delimited::as_text(text), format!("'{text}"));
    }
    assert_eq!(scr::exchange::delimited::as_text(" R-1"), " R-1");
}

#[test]
fn the_samples_survive_libreoffice() {
    let Some(office) = optional_tool(&["soffice"], "the round trip through LibreOffice") else {
        return;
    };
    let (folder, names) = (Folder::new(), ["safety_injection", "cruise_control", "access_control"]);
    let books = names.map(|name| format!("{name}.xlsx"));
    for (name, book) in names.iter().zip(&books) {
        folder.write(&format!("{name}.ron"), sample(name));
        folder.scr(&format!("export {name}.ron --to xlsx --out {book}")).exits(0);
    }
    // A profile of its own keeps it apart from any copy that the user has open.
    let profile = folder.path("profile").display().to_string().replace('\\', "/");
    let profile = format!("-env:UserInstallation=file:///{}", profile.trim_start_matches('/'));
    let options = [&profile, "--headless", "--convert-to", "xlsx", "--outdir", "saved"];
    folder.run(office, options.into_iter().chain(books.iter().map(|it| &**it))).exits(0);
    for name in names {
        folder.scr(&format!("import saved/{name}.xlsx --out back.ron --force")).exits(0);
        assert_eq!(folder.spec("back.ron"), round_trip(&parse(&sample(name))), "{name}");
    }
}

#[test]
fn a_title_may_stand_above_the_headings() {
    gives_the_tank(import(
        &format!("Tank: inputs and outputs\n\n{VARIABLES}"),
        &format!("Table 4\n{TABLE}"),
        |_| {},
    ));
}

#[test]
fn rows_and_columns_may_be_empty() {
    let spread = |text: &str| format!("\n,{}", text.replace('\n', "\n\n,"));
    gives_the_tank(import(&spread(VARIABLES), &spread(TABLE), |_| {}));
}

#[test]
fn columns_may_be_in_any_order_and_letter_case() {
    let variables =
        "INITIAL,type,NAME ,kind\n3,0..9,mLevel,monitored\ntrue,Boolean,cPump,CONTROLLED";
    let table = "CONDITION TABLE,cPump\nmode class,mcTank\ncell 1,cell 2,MODES\n\
                 mLevel < 5,mLevel >= 5,Filling\nmLevel = 0,false,Filling\ntrue,false,value =";
    gives_the_tank(import(variables, table, |_| {}));
}

#[test]
fn a_merged_mode_stands_in_each_of_its_rows() {
    gives_the_tank(import(VARIABLES, &TABLE.replace("Filling", ""), |sheets| {
        sheets[1].merge_range(3, 0, 4, 0, "Filling", &Format::new()).unwrap();
    }));
}

#[test]
fn numbers_and_truth_values_may_be_stored_as_such() {
    gives_the_tank(import(VARIABLES, TABLE, |sheets| {
        sheets[0].write(1, 3, 3.0).unwrap().write(2, 3, true).unwrap();
        sheets[1].write_row(5, 1, [true, false]).unwrap();
    }));
}

#[test]
fn what_cannot_be_placed_is_reported_by_sheet_and_cell() {
    let variables = VARIABLES.replace("Initial", "Initial,Owner").replace("Controlled", "Output");
    let (folder, ran) = import(&variables, TABLE, |sheets| {
        let date = Format::new().set_num_format("yyyy-mm-dd");
        sheets[0]
            .write_with_format(1, 3, ExcelDateTime::from_ymd(2024, 1, 2).unwrap(), &date)
            .unwrap();
        sheets[1].write(900_000, 16_000, "ask Kim").unwrap();
    });
    ran.refuses(&[
        "sheet Variables, cell E1: cannot place `Owner`",
        "sheet Variables, cell B3: `Output`",
        "sheet Variables, cell D2: this has become a date",
        "sheet Pump, cell WQK900001: cannot place `ask Kim`",
    ]);
    assert!(!folder.path("spec.ron").exists());
}

#[test]
fn a_wrong_file_leaves_the_specification_alone() {
    let folder = Folder::new();
    folder.write("spec.ron", TANK).write("book.xlsx", "no workbook").write("log.csv", "a,b\n1,2\n");
    folder.scr("import book.xlsx --out spec.ron").refuses(&["book.xlsx", "workbook"]);
    folder.scr("import log.csv --into spec.ron --out spec.ron").refuses(&["cell A1", "neither"]);
    folder
        .write("variables.csv", VARIABLES)
        .scr("import variables.csv --out spec.ron")
        .refuses(&["--into"]);
    assert_eq!(folder.read("spec.ron"), TANK);
}

#[test]
fn csv_files_with_commas_or_semicolons_are_merged_in() {
    for separator in [",", ", ", ";", "\t"] {
        let folder = Folder::new();
        folder
            .write("old.csv", VARIABLES.replace("0..9", "0..4"))
            .scr("import old.csv --out spec.ron")
            .exits(0);
        for text in [TABLE, VARIABLES] {
            folder.write("new.csv", text.replace(',', separator).replace('\n', "\r\n"));
            folder.scr("import new.csv --into spec.ron --out spec.ron").exits(0);
        }
        assert_eq!(folder.spec("spec.ron"), parse(TANK));
    }
}

#[test]
fn merging_a_workbook_takes_what_it_says_of_the_whole() {
    let folder = Folder::new();
    folder
        .write("book.xlsx", workbook::write(&parse("Spec(format: 1, time_unit: \"s\")")).unwrap());
    folder.write("spec.ron", "Spec(format: 1, name: \"Tank\")");
    folder.scr("import book.xlsx --into spec.ron --out spec.ron").exits(0);
    assert_eq!(folder.spec("spec.ron"), parse("Spec(format: 1, name: \"Tank\", time_unit: \"s\")"));
}
