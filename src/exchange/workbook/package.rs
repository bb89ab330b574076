//! The XML parts of an `.xlsx` file, as far as they bear on how cells look. `calamine` reads the
//! values, but not the fonts, number formats and hidden rows. The names are those of ECMA-376.

use std::io::{Cursor, Read};

use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use zip::ZipArchive;

use crate::spec::file::LARGEST_FILE;

/// The most that all parts may unpack to. Each alone has the limit of a file.
const LARGEST_UNPACKED: u64 = 4 * LARGEST_FILE;

/// The archive. Every part passes through here before `calamine`, which has no limits, reads it.
pub struct Package<'a> {
    archive: ZipArchive<Cursor<&'a [u8]>>,
    /// By name in lower case.
    parts: FxHashMap<String, usize>,
    unpacked: u64,
}

impl<'a> Package<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Package<'a>, String> {
        let archive = ZipArchive::new(Cursor::new(bytes)).map_err(
            |_| "it is not an .xlsx workbook; save it as one, without a password, or as .csv",
        )?;
        let mut parts = FxHashMap::default();
        for (index, name) in archive.file_names().enumerate() {
            parts.entry(name.to_ascii_lowercase()).or_insert(index);
        }
        Ok(Package { archive, parts, unpacked: 0 })
    }

    /// A part that is not there is empty.
    pub fn part<T: DeserializeOwned + Default>(&mut self, name: &str) -> Result<T, String> {
        let Some(&index) = self.parts.get(&name.to_ascii_lowercase()) else {
            return Ok(T::default());
        };
        let damaged =
            |cause: &dyn std::fmt::Display| format!("its part {name} is damaged: {cause}");
        let part = self.archive.by_index(index).map_err(|cause| damaged(&cause))?;
        let mut xml = Vec::new();
        part.take(LARGEST_FILE + 1).read_to_end(&mut xml).map_err(|cause| damaged(&cause))?;
        self.unpacked += xml.len() as u64;
        if xml.len() as u64 > LARGEST_FILE || self.unpacked > LARGEST_UNPACKED {
            return Err(
                "unpacked, it is over the limit of 64 MiB for a part or 256 MiB in all".into()
            );
        }
        quick_xml::de::from_reader(&xml[..]).map_err(|cause| damaged(&cause))
    }
}

/// `xl/workbook.xml`.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Workbook {
    pub sheets: List<SheetEntry>,
    pub calc_pr: Calculation,
}

/// The children of an element that are all of one kind.
#[derive(Default, Deserialize)]
pub struct List<T> {
    #[serde(default = "Vec::new", rename = "$value")]
    pub items: Vec<T>,
}

/// A sheet in the workbook's list.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct SheetEntry {
    #[serde(rename = "@name")]
    pub name: String,
    #[serde(rename = "@state")]
    pub state: Option<String>,
    #[serde(rename = "@id")]
    pub relationship: String,
}

/// How formulas are worked out.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Calculation {
    /// Set by programs that write formulas without working them out.
    #[serde(rename = "@fullCalcOnLoad")]
    pub is_pending: bool,
}

/// An item of `xl/_rels/workbook.xml.rels`.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Relationship {
    #[serde(rename = "@Id")]
    pub id: String,
    #[serde(rename = "@Target")]
    target: String,
}

impl Relationship {
    pub fn part_name(&self) -> String {
        format!("xl/{}", self.target.trim_start_matches('/').trim_start_matches("xl/"))
    }
}

/// `xl/styles.xml`.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Styles {
    pub num_fmts: List<NumberFormat>,
    pub fonts: List<Font>,
    pub cell_xfs: List<CellFormat>,
    pub dxfs: List<Restyling>,
}

/// What a conditional format changes.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Restyling {
    pub font: Font,
    pub num_fmt: Option<Present>,
}

/// A number format that is not built in.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct NumberFormat {
    #[serde(rename = "@numFmtId")]
    pub id: u32,
    #[serde(rename = "@formatCode")]
    pub code: String,
}

/// What a cell's style stands for.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct CellFormat {
    #[serde(rename = "@numFmtId")]
    pub number_format: u32,
    #[serde(rename = "@fontId")]
    pub font: usize,
}

/// The font of a cell, or of a run of text within one.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Font {
    pub strike: Option<Property>,
    pub vert_align: Option<Property>,
}

/// An element such as `<strike val="0"/>`.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Property {
    #[serde(rename = "@val")]
    pub value: String,
}

/// `xl/sharedStrings.xml`.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct SharedStrings {
    #[serde(rename = "si")]
    pub strings: Vec<RichText>,
}

/// A text whose runs may have fonts of their own.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct RichText {
    #[serde(rename = "r")]
    pub runs: Vec<Run>,
}

/// A stretch of text in one font.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Run {
    #[serde(rename = "rPr")]
    pub font: Font,
    #[serde(rename = "t")]
    pub text: String,
}

/// The part of one sheet.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Worksheet {
    pub cols: Vec<List<Columns>>,
    pub sheet_data: List<Row>,
    pub merge_cells: Option<Present>,
    pub conditional_formatting: Vec<ConditionalFormat>,
}

/// The rules that restyle some cells.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ConditionalFormat {
    #[serde(rename = "@sqref")]
    pub cells: String,
    #[serde(rename = "cfRule")]
    pub rules: Vec<Rule>,
}

/// One rule of a conditional format.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Rule {
    #[serde(rename = "@dxfId")]
    pub restyling: Option<usize>,
}

/// A range of columns, counted from 1.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Columns {
    #[serde(rename = "@min")]
    pub first: u32,
    #[serde(rename = "@max")]
    pub last: u32,
    #[serde(rename = "@hidden")]
    pub is_hidden: bool,
    #[serde(rename = "@width")]
    pub width: Option<f32>,
}

/// A row of a sheet.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Row {
    #[serde(rename = "@hidden")]
    pub is_hidden: bool,
    #[serde(rename = "@ht")]
    pub height: Option<f32>,
    #[serde(rename = "c")]
    pub cells: Vec<Cell>,
}

/// A cell of a row.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Cell {
    #[serde(rename = "@s")]
    pub style: u32,
    #[serde(rename = "@t")]
    pub kind: CellKind,
    #[serde(rename = "f")]
    pub formula: Option<Present>,
    #[serde(rename = "v")]
    pub value: Option<Box<str>>,
    #[serde(rename = "is")]
    pub inline: Option<Box<RichText>>,
}

/// What a cell's value is.
#[derive(Default, Deserialize, PartialEq)]
pub enum CellKind {
    /// An index into the shared strings.
    #[serde(rename = "s")]
    Shared,
    /// The text that a formula gave.
    #[serde(rename = "str")]
    Computed,
    #[default]
    #[serde(other)]
    Other,
}

/// An element of which only the presence matters.
#[derive(Deserialize)]
pub struct Present {}
