//! The built-in fonts.

use eframe::egui::epaint::text::VariationCoords;
use eframe::egui::{Context, FontData, FontDefinitions, FontFamily, FontId};

use super::text_size;

const SANS: &[u8] = include_bytes!("../../../assets/fonts/Inter.ttf");
const MONO: &[u8] = include_bytes!("../../../assets/fonts/JetBrainsMono.ttf");

pub fn body_font() -> FontId {
    FontId::proportional(text_size::BODY)
}

pub fn small_font() -> FontId {
    FontId::proportional(text_size::SMALL)
}

pub fn code_font() -> FontId {
    FontId::monospace(text_size::CODE)
}

pub fn medium_font(size: f32) -> FontId {
    FontId::new(size, FontFamily::Name("medium".into()))
}

pub fn bold_font(size: f32) -> FontId {
    FontId::new(size, FontFamily::Name("bold".into()))
}

pub(super) fn install(context: &Context) {
    let weighing = |weight: f32| {
        let mut data = FontData::from_static(SANS);
        data.tweak.coords = VariationCoords::new([(b"wght", weight)]);
        data
    };
    let faces = [
        ("sans", FontData::from_static(SANS)),
        ("medium", weighing(500.0)),
        ("bold", weighing(600.0)),
        ("mono", FontData::from_static(MONO)),
        ("icons", FontData::from_static(egui_phosphor::Variant::Regular.font_bytes())),
        ("symbols", FontData::from_static(dejavu::sans::regular())),
    ];
    let mut fonts = FontDefinitions::default();
    fonts.font_data.extend(faces.map(|(name, data)| (name.into(), data.into())));
    let emoji = fonts.families[&FontFamily::Proportional].clone();
    for (family, first) in [
        (FontFamily::Proportional, "sans"),
        (FontFamily::Monospace, "mono"),
        (medium_font(text_size::BODY).family, "medium"),
        (bold_font(text_size::BODY).family, "bold"),
    ] {
        let own = [first, "icons", "symbols"].map(String::from);
        fonts.families.insert(family, own.into_iter().chain(emoji.clone()).collect());
    }
    context.set_fonts(fonts);
}
