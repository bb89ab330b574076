//! The language, coloured.

use eframe::egui::text::{LayoutJob, TextFormat};
use eframe::egui::{Align, Color32, Stroke};

use super::theme::{Palette, body_font, code_font};
use crate::model::Model;
use crate::sim::cells::Truth;
use crate::spec::Span;
use crate::syntax::{self, Keyword, TokenKind};

/// How a part of a formula is singled out.
#[derive(Clone, Copy)]
pub enum Mark {
    Underline(Color32),
    /// A part that was true is shaded. One that was false is struck through. An edge that had
    /// passed already is underlined, since its condition is not false.
    Truth(Truth),
}

/// More than this is shown without colours, which keeps a frame short.
const LONGEST_COLOURED: usize = 20_000;

pub fn prose(text: &str, colour: Color32) -> LayoutJob {
    LayoutJob::single_section(text.into(), TextFormat::simple(body_font(), colour))
}

/// A sentence in which backticks mark the author's own words, which are then set as code.
pub fn sentence(text: &str, colour: Color32) -> LayoutJob {
    let mut job = LayoutJob::default();
    let mut text = format!("{text}.");
    if let Some(first) = text.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    let fonts = [body_font(), code_font()].into_iter().cycle();
    for (piece, font) in text.split('`').zip(fonts) {
        job.append(
            piece,
            0.0,
            TextFormat { valign: Align::Center, ..TextFormat::simple(font, colour) },
        );
    }
    job
}

pub fn coloured(text: &str, model: &Model, palette: &Palette, marks: &[(Span, Mark)]) -> LayoutJob {
    let tokens = if text.len() <= LONGEST_COLOURED { syntax::tokens(text) } else { Vec::new() };
    let spans = tokens.iter().map(|token| token.span).chain(marks.iter().map(|(span, _)| *span));
    let mut cuts: Vec<_> = spans
        .flat_map(|span| [span.range().start, span.range().end])
        .chain([0, text.len()])
        .collect();
    cuts.retain(|cut| text.is_char_boundary(*cut));
    cuts.sort_unstable();
    cuts.dedup();
    let mut job = LayoutJob::default();
    job.append("", 0.0, TextFormat::simple(code_font(), palette.text));
    for piece in cuts.windows(2) {
        let covers = |span: Span| span.range().contains(&piece[0]);
        let token = tokens
            .get(tokens.partition_point(|token| token.span.range().end <= piece[0]))
            .filter(|token| covers(token.span));
        let colour = match token.map(|token| (token.kind, token.span.of(text))) {
            Some((TokenKind::Name, name)) => {
                model.first_named(name).map_or(palette.text, |it| palette.role(it.role))
            }
            Some((TokenKind::Operator(_), word)) if word.starts_with(char::is_alphabetic) => {
                palette.quiet
            }
            Some((TokenKind::Keyword(keyword), _))
                if !matches!(keyword, Keyword::True | Keyword::False) =>
            {
                palette.quiet
            }
            Some((TokenKind::Event(_) | TokenKind::Function(_), _))
            | Some((TokenKind::Quantifier(_) | TokenKind::Modality(_), _)) => palette.quiet,
            _ => palette.text,
        };
        let mut format =
            TextFormat { valign: Align::Center, ..TextFormat::simple(code_font(), colour) };
        for (_, mark) in marks.iter().filter(|(span, _)| covers(*span)) {
            match mark {
                Mark::Underline(colour) => format.underline = Stroke::new(1.5, *colour),
                Mark::Truth(Truth::Already) => format.underline = Stroke::new(1.5, palette.caution),
                Mark::Truth(Truth::True) => format.background = palette.good.gamma_multiply(0.2),
                Mark::Truth(Truth::False) => {
                    format.strikethrough = Stroke::new(1.0, palette.quiet.gamma_multiply(0.7))
                }
            }
        }
        job.append(&text[piece[0]..piece[1]], 0.0, format);
    }
    job
}
