//! Whether a cell reads as it shows. A reviewer approves what is on the screen, so whatever makes
//! the stored value differ from that is refused.

use std::rc::Rc;

use calamine::DataRef;
use rustc_hash::FxHashMap;
use ssfmt::{FormatOptions, NumberFormat};

use super::package::{
    Cell, CellFormat, CellKind, ConditionalFormat, Font, Restyling, RichText, SharedStrings, Styles,
};

/// A spreadsheet shows this many digits of a number. Any more are noise from binary fractions.
const SIGNIFICANT_DIGITS: usize = 15;

/// What is needed to judge the cells of one workbook.
pub struct Appearance {
    styles: Vec<Style>,
    /// For each shared string.
    effects: Vec<Option<Effect>>,
    /// For each restyling, whether it can change what a cell says.
    misleading: Vec<bool>,
    /// Whether the values stored beside formulas may be placeholders.
    is_calculation_pending: bool,
}

/// A font effect that changes what a text says.
#[derive(Clone, Copy)]
enum Effect {
    Struck,
    RaisedOrLowered,
}

struct Style {
    effect: Option<Effect>,
    display: Rc<Display>,
}

/// A number format.
struct Display {
    numbers: Numbers,
    /// Whether it hides a text or adds to it.
    alters_text: bool,
}

/// How a number is put on the screen.
enum Numbers {
    AsTheyAre,
    Formatted(NumberFormat),
    Unknown,
}

const GENERAL: Display = Display { numbers: Numbers::AsTheyAre, alters_text: false };

impl Appearance {
    pub fn new(styles: &Styles, strings: &SharedStrings, is_calculation_pending: bool) -> Self {
        let mut displays: FxHashMap<_, _> = styles
            .num_fmts
            .items
            .iter()
            .map(|it| (it.id, Rc::new(Display::of(&it.code))))
            .collect();
        let style = |format: &CellFormat| {
            let display = displays.entry(format.number_format).or_insert_with_key(|id| {
                let unknown = Display { numbers: Numbers::Unknown, alters_text: false };
                Rc::new(ssfmt::format_code_from_id(*id).map_or(unknown, Display::of))
            });
            let effect = styles.fonts.items.get(format.font).and_then(font_effect);
            Style { effect, display: display.clone() }
        };
        let is_misleading =
            |it: &Restyling| it.num_fmt.is_some() || font_effect(&it.font).is_some();
        Appearance {
            styles: styles.cell_xfs.items.iter().map(style).collect(),
            effects: strings.strings.iter().map(text_effect).collect(),
            misleading: styles.dxfs.items.iter().map(is_misleading).collect(),
            is_calculation_pending,
        }
    }

    /// The text that a cell stands for, or why it has none that can be trusted.
    pub fn text(&self, cell: &Cell, value: &DataRef) -> Result<String, String> {
        if self.lacks_result(cell) {
            return Err("this formula has no stored result; open the workbook in a spreadsheet, \
                        recalculate and save it, or type the text"
                .into());
        }
        let style = self.styles.get(cell.style as usize);
        let display = style.map_or(&GENERAL, |style| &style.display);
        let text = match value {
            DataRef::Empty => String::new(),
            DataRef::String(text) => display.text(text)?,
            DataRef::SharedString(text) => display.text(text)?,
            DataRef::Bool(truth) => truth.to_string(),
            DataRef::Int(number) => display.number(*number as f64)?,
            DataRef::Float(number) => display.number(*number)?,
            DataRef::Error(error) => {
                return Err(format!("this is the error {error}; type the text with a ' before it"));
            }
            DataRef::DateTime(_) | DataRef::DateTimeIso(_) | DataRef::DurationIso(_) => {
                return Err(
                    "this has become a date or a time; format it as text and type it again".into(),
                );
            }
        };
        if text.trim().is_empty() {
            return Ok(text);
        }
        match self.own_effect(cell).or(style.and_then(|style| style.effect)) {
            Some(Effect::Struck) => {
                Err("this has text that is struck through; delete it, or remove the line".into())
            }
            Some(Effect::RaisedOrLowered) => {
                Err("this has a superscript or a subscript; write it out in plain text".into())
            }
            None => Ok(text),
        }
    }

    /// Whether a conditional format can change what a cell says. Only a spreadsheet can tell
    /// whether it does.
    pub fn may_mislead(&self, format: &ConditionalFormat) -> bool {
        let mut restylings = format.rules.iter().filter_map(|rule| rule.restyling);
        restylings.any(|index| self.misleading.get(index) == Some(&true))
    }

    fn lacks_result(&self, cell: &Cell) -> bool {
        if cell.formula.is_none() || cell.inline.is_some() {
            return false;
        }
        match cell.value.as_deref() {
            None => true,
            Some("") => self.is_calculation_pending || cell.kind != CellKind::Computed,
            Some("0") => self.is_calculation_pending,
            Some(_) => false,
        }
    }

    fn own_effect(&self, cell: &Cell) -> Option<Effect> {
        if cell.kind == CellKind::Shared {
            *self.effects.get(cell.value.as_deref()?.parse::<usize>().ok()?)?
        } else {
            text_effect(cell.inline.as_deref()?)
        }
    }
}

fn text_effect(text: &RichText) -> Option<Effect> {
    let mut visible = text.runs.iter().filter(|run| !run.text.trim().is_empty());
    visible.find_map(|run| font_effect(&run.font))
}

fn font_effect(font: &Font) -> Option<Effect> {
    if font.strike.as_ref().is_some_and(|it| !matches!(&*it.value, "0" | "false")) {
        Some(Effect::Struck)
    } else if font.vert_align.as_ref().is_some_and(|it| it.value.ends_with("script")) {
        Some(Effect::RaisedOrLowered)
    } else {
        None
    }
}

fn shows_text_as_it_is(section: &str) -> bool {
    const SAMPLE: &str = "text";
    let shown = NumberFormat::parse(&format!("0;0;0;{section}"))
        .map(|format| format.format_text(SAMPLE, &FormatOptions::default()));
    section.eq_ignore_ascii_case("general")
        || section.contains('@') && shown.is_ok_and(|shown| shown.trim() == SAMPLE)
}

impl Display {
    fn of(code: &str) -> Display {
        if code.is_empty() || code == "@" || code.eq_ignore_ascii_case("general") {
            return GENERAL;
        }
        // An empty section shows nothing, but the library takes it for `General`.
        let sections: Vec<_> =
            code.split(';').map(|it| if it.is_empty() { "\" \"" } else { it }).collect();
        // The fourth section is for text, or else one that has `@`, which stands for the text.
        let for_text = sections.get(3).or_else(|| sections.iter().find(|it| it.contains('@')));
        Display {
            numbers: NumberFormat::parse(&sections.join(";"))
                .map_or(Numbers::Unknown, Numbers::Formatted),
            alters_text: for_text.is_some_and(|section| !shows_text_as_it_is(section)),
        }
    }

    fn text(&self, text: &str) -> Result<String, String> {
        if self.alters_text && !text.trim().is_empty() {
            return Err("its number format hides this text or adds to it; format it as text".into());
        }
        Ok(text.into())
    }

    /// Keeps the decimal places that a format shows, since they give a number its precision.
    fn number(&self, number: f64) -> Result<String, String> {
        let rounded = format!("{number:.*e}", SIGNIFICANT_DIGITS - 1).parse().unwrap_or(number);
        if rounded.abs() >= 10_f64.powi(SIGNIFICANT_DIGITS as i32) {
            return Err(format!(
                "a spreadsheet keeps only {SIGNIFICANT_DIGITS} digits of a number; format this \
                 as text and type it again"
            ));
        }
        let shown = match &self.numbers {
            Numbers::AsTheyAre => return Ok(rounded.to_string()),
            Numbers::Formatted(format) => format.format(rounded, &FormatOptions::default()),
            Numbers::Unknown => {
                return Err(
                    "its number format is unknown; format it as text and type it again".into()
                );
            }
        };
        let digits = shown.trim().replace(',', "");
        if digits.parse() != Ok(rounded) {
            return Err(format!(
                "this shows `{}` but holds {rounded}; format it as text and type what is meant",
                shown.trim()
            ));
        }
        let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|it| it.is_ascii_digit());
        let is_plain = digits.trim_start_matches('-').split('.').all(is_digits);
        Ok(if is_plain { digits } else { rounded.to_string() })
    }
}
