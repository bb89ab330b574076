//! Takes the scripts that the built-in fonts lack from the system's, once they are first drawn.

use eframe::egui::epaint::text::{FontInsert, FontPriority, InsertFontFamily};
use eframe::egui::mutex::Mutex;
use eframe::egui::{Context, FontData, FullOutput, Plugin, Shape};
use rustc_hash::FxHashSet;
use skrifa::{FontRef, MetadataProvider};

use super::jobs::Job;

type NamedFont = (String, FontData);

/// Watches all the text that is drawn, wherever it comes from.
#[derive(Default)]
pub struct SystemFonts {
    seen: FxHashSet<char>,
    /// Those that have yet to be looked for.
    new: Vec<char>,
    /// Only locked because a plugin must be `Sync`.
    search: Mutex<Option<Job<Vec<NamedFont>>>>,
}

impl Plugin for SystemFonts {
    fn debug_name(&self) -> &'static str {
        "system fonts"
    }

    fn output_hook(&mut self, context: &Context, output: &mut FullOutput) {
        for clipped in &output.shapes {
            self.note(&clipped.shape);
        }
        let mut search = self.search.lock();
        let found = Job::drain(&mut search);
        if !found.is_empty() {
            for (name, data) in found.into_iter().flatten().flatten() {
                add(context, &name, data);
            }
            // They are there in the next frame, which is when to look for more.
            context.request_repaint();
        } else if search.is_none() && !self.new.is_empty() {
            let missing = lacking(context, std::mem::take(&mut self.new));
            if !missing.is_empty() {
                *search = Some(Job::start(context, None, move |_| Ok(find(missing))));
            }
        }
    }
}

impl SystemFonts {
    fn note(&mut self, shape: &Shape) {
        match shape {
            Shape::Vec(shapes) => {
                for shape in shapes {
                    self.note(shape);
                }
            }
            Shape::Text(text) if !text.galley.text().is_ascii() => {
                for character in text.galley.text().chars() {
                    if !character.is_ascii() && self.seen.insert(character) {
                        self.new.push(character);
                    }
                }
            }
            _ => {}
        }
    }
}

/// Those of the characters that no font in use has.
fn lacking(context: &Context, mut characters: Vec<char>) -> Vec<char> {
    context.fonts(|fonts| {
        for data in fonts.definitions().font_data.values() {
            characters.retain(|character| !has_outline(&data.font, data.index, *character));
        }
    });
    characters
}

fn add(context: &Context, name: &str, data: FontData) {
    let families = context.fonts(|fonts| fonts.families());
    let last = |family| InsertFontFamily { family, priority: FontPriority::Lowest };
    context.add_font(FontInsert::new(name, data, families.into_iter().map(last).collect()));
}

/// Fonts that hold as many of the characters as the system has.
fn find(mut missing: Vec<char>) -> Vec<NamedFont> {
    let mut system = fontdb::Database::new();
    system.load_system_fonts();
    let region = han_region();
    let mut faces: Vec<_> = system.faces().collect();
    // Upright, regular and without serifs, like the text around it.
    faces.sort_by_key(|face| {
        let name = &face.post_script_name;
        let is_regular =
            face.style == fontdb::Style::Normal && face.weight == fontdb::Weight::NORMAL;
        let is_plain = !name.contains("Serif") && !name.contains("Mono");
        (!is_regular, !is_plain, !name.contains(region), name)
    });
    let mut found = Vec::new();
    for face in faces {
        system.with_face_data(face.id, |bytes, index| {
            let count = missing.len();
            missing.retain(|character| !has_outline(bytes, index, *character));
            if missing.len() < count {
                let data = FontData { index, ..FontData::from_owned(bytes.into()) };
                found.push((face.post_script_name.clone(), data));
            }
        });
        if missing.is_empty() {
            break;
        }
    }
    found
}

/// Han characters are drawn differently from one region to another. This is how the name of a font
/// for the user's own is marked.
fn han_region() -> &'static str {
    let locale = std::env::var("LC_ALL").or_else(|_| std::env::var("LANG")).unwrap_or_default();
    let regions = [("ja", "CJKjp"), ("ko", "CJKkr"), ("zh_TW", "CJKtc"), ("zh_HK", "CJKhk")];
    let own = regions.into_iter().find(|(language, _)| locale.starts_with(language));
    own.map_or("CJKsc", |(_, region)| region)
}

/// A font of bitmaps cannot be drawn, whatever it maps.
fn has_outline(bytes: &[u8], index: u32, character: char) -> bool {
    let Ok(font) = FontRef::from_index(bytes, index) else { return false };
    font.charmap().map(character).is_some_and(|glyph| font.outline_glyphs().get(glyph).is_some())
}
