//! The look: tokens, fonts and icons. Each role has one colour and one icon everywhere.

mod fonts;
mod tokens;

use eframe::egui::{self, Color32, Margin, Stroke, TextStyle, Theme, vec2};
pub use egui_phosphor::regular as icons;

use crate::model::{Role, Severity};
use crate::spec::VariableKind;
pub use fonts::{body_font, bold_font, code_font, medium_font, small_font};
pub use tokens::{Palette, line, radius, size, space, text_size};

pub fn role_icon(role: Role) -> &'static str {
    match role {
        Role::Monitored => icons::SIGN_IN,
        Role::ModeClass => icons::DIAMONDS_FOUR,
        Role::Term | Role::Latch => icons::FUNCTION,
        Role::Observer => icons::EYE,
        Role::Parameter => icons::SLIDERS_HORIZONTAL,
        Role::Controlled => icons::ARROW_LINE_RIGHT,
        Role::Clock => icons::TIMER,
    }
}

/// The role whose colour and icon a kind of variable takes.
pub fn role_of_kind(kind: VariableKind) -> Role {
    match kind {
        VariableKind::Monitored | VariableKind::Parameter => Role::Monitored,
        VariableKind::Term | VariableKind::Observer => Role::Term,
        VariableKind::Controlled => Role::Controlled,
    }
}

pub fn severity_icon(severity: Severity) -> &'static str {
    [icons::X, icons::WARNING, icons::INFO][severity as usize]
}

pub fn install(context: &egui::Context) {
    fonts::install(context);
    for theme in [Theme::Light, Theme::Dark] {
        context.style_mut_of(theme, |style| {
            set_sizes(style);
            set_colours(&mut style.visuals, Palette::new(theme == Theme::Dark));
        });
    }
}

fn set_sizes(style: &mut egui::Style) {
    style.text_styles.extend([
        (TextStyle::Body, body_font()),
        (TextStyle::Button, body_font()),
        (TextStyle::Small, small_font()),
        (TextStyle::Heading, bold_font(text_size::HEADING)),
        (TextStyle::Monospace, code_font()),
    ]);
    let spacing = &mut style.spacing;
    spacing.item_spacing = vec2(space::S, space::XS + space::HAIR);
    spacing.button_padding = vec2(space::S + space::HAIR, space::XS);
    spacing.interact_size.y = size::CONTROL;
    spacing.window_margin = Margin::from(space::L);
    spacing.scroll.bar_width = size::SCROLL_BAR;
    spacing.scroll.floating_allocated_width = 0.0;
    spacing.scroll.dormant_handle_opacity = 0.15;
    spacing.scroll.active_handle_opacity = 0.25;
    spacing.scroll.interact_handle_opacity = 0.5;
    spacing.scroll.active_background_opacity = 0.0;
    spacing.scroll.dormant_background_opacity = 0.0;
    style.interaction.selectable_labels = false;
    style.animation_time = 0.0;
}

fn set_colours(visuals: &mut egui::Visuals, palette: Palette) {
    visuals.panel_fill = palette.shade;
    visuals.window_fill = palette.paper;
    visuals.extreme_bg_color = palette.paper;
    visuals.faint_bg_color = palette.shade;
    visuals.hyperlink_color = palette.accent;
    visuals.weak_text_color = Some(palette.quiet);
    visuals.error_fg_color = palette.bad;
    visuals.warn_fg_color = palette.caution;
    visuals.window_stroke = Stroke::new(line::HAIR, palette.rule);
    visuals.window_corner_radius = radius::CARD.into();
    visuals.menu_corner_radius = radius::CARD.into();
    visuals.popup_shadow =
        egui::Shadow { offset: [0, 4], blur: 16, spread: 0, color: Color32::from_black_alpha(36) };
    visuals.selection.bg_fill = palette.paper.lerp_to_gamma(palette.accent, 0.25);
    visuals.selection.stroke = Stroke::new(line::HAIR, palette.text);
    visuals.slider_trailing_fill = true;
    // A blinking cursor would wake the window twice a second.
    visuals.text_cursor.blink = false;
    visuals.text_cursor.stroke.color = palette.accent;
    let widgets = &mut visuals.widgets;
    for (state, fill, outline) in [
        (&mut widgets.inactive, palette.paper, palette.edge()),
        (&mut widgets.hovered, palette.hover(), palette.edge()),
        (&mut widgets.active, palette.rule, palette.accent),
        (&mut widgets.open, palette.hover(), palette.edge()),
    ] {
        state.weak_bg_fill = fill;
        state.bg_fill = fill;
        state.fg_stroke.color = palette.text;
        state.corner_radius = radius::CONTROL.into();
        state.expansion = 0.0;
        state.bg_stroke = Stroke::new(line::HAIR, outline);
    }
    widgets.noninteractive.fg_stroke.color = palette.text;
    widgets.noninteractive.bg_stroke.color = palette.rule;
}
