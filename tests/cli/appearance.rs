//! A cell of a workbook is read as it shows, or refused.

use std::io::{Cursor, Write};

use rust_xlsxwriter::{
    ConditionalFormatFormula, Format, FormatScript, Formula, Workbook, Worksheet, XlsxError,
};
use scr::spec::{Field, Section};

use crate::support::{Folder, Ran};

fn import_input(name: &str) -> (Folder, Ran) {
    let folder = Folder::new();
    folder.copy(&format!("tests/inputs/{name}"));
    let ran = folder.scr(&format!("import {name} --out new.ron"));
    (folder, ran)
}

/// Imports a constant `Limit`, whose value is in cell B2, after `touch` has been at its sheet.
fn import(touch: impl Fn(&mut Worksheet) -> Result<&mut Worksheet, XlsxError>) -> (Folder, Ran) {
    let (folder, mut book) = (Folder::new(), Workbook::new());
    book.add_worksheet().set_name("Specification").unwrap();
    let sheet = book.add_worksheet().set_name("Constants").unwrap();
    sheet.write_row_matrix(0, 0, [["Name", "Value"], ["Limit", "80"]]).unwrap();
    touch(sheet).unwrap();
    book.save(folder.path("book.xlsx")).unwrap();
    let ran = folder.scr("import book.xlsx --out new.ron");
    (folder, ran)
}

#[track_caller]
fn limit((folder, ran): (Folder, Ran)) -> String {
    ran.exits(0);
    let spec = folder.spec("new.ron");
    spec.text(spec.find(Section::Constants, "Limit").unwrap().field(Field::Value))
}

fn number(value: f64, format: &str) -> (Folder, Ran) {
    import(|sheet| sheet.write_with_format(1, 1, value, &Format::new().set_num_format(format)))
}

#[test]
fn struck_raised_and_lowered_text_is_refused() {
    import_input("strike_part.xlsx").1.refuses(&["sheet mcRun, cell B8", "struck"]);
    import_input("superscript.xlsx").1.refuses(&["sheet Constants, cell B2", "superscript"]);
    let plain = Format::new();
    for (format, word) in [
        (Format::new().set_font_strikethrough(), "struck"),
        (Format::new().set_font_script(FormatScript::Subscript), "subscript"),
    ] {
        import(|sheet| sheet.write_with_format(1, 1, 80, &format)).1.refuses(&["B2", word]);
        let runs = [(&plain, "8"), (&format, "0")];
        import(|sheet| sheet.write_rich_string(1, 1, &runs)).1.refuses(&["B2", word]);
        assert_eq!(limit(import(|sheet| sheet.write_blank(2, 1, &format))), "80");
    }
    let bold = Format::new().set_bold();
    assert_eq!(
        limit(import(|it| it.write_rich_string(1, 1, &[(&plain, "8"), (&bold, "5")]))),
        "85"
    );
}

#[test]
fn a_formula_needs_a_stored_result() {
    import_input("formula_uncached_cell.xlsx").1.refuses(&["sheet mcRun, cell B8", "formula"]);
    // Programs that cannot work a formula out store a 0 beside it.
    import(|sheet| sheet.write_formula(1, 1, "=40*2")).1.refuses(&["B2", "formula"]);
    let formula = || Formula::new("=40*2").set_result("80");
    assert_eq!(limit(import(|sheet| sheet.write_formula(1, 1, formula()))), "80");
}

#[test]
fn a_number_is_read_as_it_shows() {
    assert_eq!(limit(import_input("floatnoise.xlsx")), "80.3");
    for (value, format, text) in [
        (0.1 + 0.2, "General", "0.3"),
        (2.5, "0.00", "2.50"),
        (-1200.0, "#,##0", "-1200"),
        (1500.0, "0.00E+00", "1500"),
        (0.5, "#.0", "0.5"),
    ] {
        assert_eq!(limit(number(value, format)), text, "{format}");
    }
    for (value, format, complaint) in [
        (0.5, "0%", "shows `50%` but holds 0.5"),
        (80.34, "0.0", "shows `80.3` but holds 80.34"),
        (5000.0, "0,", "shows `5` but holds 5000"),
        (5.0, "0 \"s\"", "shows `5 s`"),
        (5.0, ";;;", "but holds 5"),
        (1234567890123456789.0, "General", "15 digits"),
    ] {
        number(value, format).1.refuses(&["cell B2", complaint]);
    }
    let accounting = Format::new().set_num_format("_(* #,##0_);_(* (#,##0);_(* \"-\"_);_(@_)");
    assert_eq!(limit(import(|sheet| sheet.write_with_format(1, 1, "on", &accounting))), "on");
    assert_eq!(limit(import(|sheet| sheet.write_with_format(1, 1, 1200, &accounting))), "1200");
    for code in [";;;", "\"NOT \"@"] {
        let format = Format::new().set_num_format(code);
        import(|sheet| sheet.write_with_format(1, 1, "on", &format)).1.refuses(&["B2", "format"]);
    }
}

#[test]
fn a_conditional_format_that_may_strike_a_cell_is_named() {
    let with_rule = |format: Format| {
        let rule = ConditionalFormatFormula::new().set_rule("=$B2>1").set_format(format);
        import(|sheet| sheet.add_conditional_format(1, 0, 5, 1, &rule)).1.exits(0)
    };
    with_rule(Format::new().set_font_strikethrough())
        .prints("warning: sheet Constants, cells A2:B6");
    assert_eq!(with_rule(Format::new().set_bold()).output, "");
}

#[test]
fn what_is_hidden_is_refused() {
    import(|sheet| sheet.set_row_hidden(1)).1.refuses(&["cell A2", "row is hidden"]);
    import(|sheet| sheet.set_column_hidden(1)).1.refuses(&["cell B2", "column is hidden"]);
    import(|sheet| Ok(sheet.set_hidden(true))).1.refuses(&["sheet Constants is hidden"]);
    assert_eq!(limit(import(|sheet| sheet.set_row_hidden(5)?.set_column_hidden(2))), "80");
}

#[test]
fn a_merge_may_not_span_columns_or_hide_text() {
    import_input("across.xlsx").1.refuses(&["cell B5", "merged across"]);
    let plain = Format::new();
    import(|sheet| sheet.merge_range(2, 0, 2, 1, "Timing", &plain)).1.refuses(&["A3", "merged"]);
    import(|sheet| sheet.merge_range(1, 1, 2, 1, "80", &plain)?.write_row(2, 0, ["Max", "90"]))
        .1
        .refuses(&["cell B3", "hides"]);
    assert_eq!(limit(import(|sheet| sheet.merge_range(1, 1, 1, 3, "85", &plain))), "85");
}

#[test]
fn a_small_file_that_unfolds_past_the_limit_is_refused() {
    import_input("merged_down.xlsx").1.refuses(&["limit of 64 MiB"]);
    let long = "x".repeat(32_000);
    import(|sheet| sheet.write_column(2, 0, vec![&*long; 2200])).1.refuses(&["limit of 64 MiB"]);

    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let quick = zip::write::SimpleFileOptions::default().compression_level(Some(1));
    archive.start_file("xl/sharedStrings.xml", quick).unwrap();
    archive.write_all(b"<sst><si><t>").unwrap();
    archive.write_all(&vec![b'x'; 65 << 20]).unwrap();
    let folder = Folder::new();
    folder.write("book.xlsx", archive.finish().unwrap().into_inner());
    folder.scr("import book.xlsx --out new.ron").refuses(&["limit of 64 MiB"]);
}
