//! Fonts, colours and icons. Each role has one colour and one icon everywhere.

use eframe::egui::{
    self, Color32, CornerRadius, FontData, FontFamily, FontId, Stroke, TextStyle, Theme, Ui, vec2,
};
pub use egui_phosphor::regular as icons;

use crate::model::{Role, Severity};

/// The colours of the light or the dark theme.
#[derive(Clone, Copy, PartialEq)]
pub struct Palette {
    is_dark: bool,
    pub text: Color32,
    pub quiet: Color32,
    pub accent: Color32,
    pub good: Color32,
    pub bad: Color32,
    pub caution: Color32,
    pub paper: Color32,
    pub shade: Color32,
    pub rule: Color32,
}

impl Palette {
    pub fn of(ui: &Ui) -> Palette {
        Palette::new(ui.visuals().dark_mode)
    }

    fn new(is_dark: bool) -> Palette {
        let pick = |light, dark| colour(if is_dark { dark } else { light });
        Palette {
            is_dark,
            text: pick(0x1f2328, 0xdfe3e8),
            quiet: pick(0x656d76, 0x919aa5),
            accent: pick(0x2563d9, 0x5b9bff),
            good: pick(0x1a7f37, 0x56d477),
            bad: pick(0xcf222e, 0xff7b72),
            caution: pick(0x946200, 0xe3b341),
            paper: pick(0xffffff, 0x16191e),
            shade: pick(0xf2f4f7, 0x1e2229),
            rule: pick(0xd5dae0, 0x353b45),
        }
    }

    pub fn role(&self, role: Role) -> Color32 {
        let (light, dark) = match role {
            Role::Monitored => (0x0b62b8, 0x6cb6ff),
            Role::ModeClass => (0x843ac4, 0xcfa2ff),
            Role::Term | Role::Clock => (0x0b766a, 0x4fd1bc),
            Role::Controlled => (0xa85200, 0xffb05c),
        };
        colour(if self.is_dark { dark } else { light })
    }

    pub fn severity(&self, severity: Severity) -> Color32 {
        [self.bad, self.caution, self.accent][severity as usize]
    }

    /// A background that hints at `colour` and leaves text readable.
    pub fn tint(&self, colour: Color32) -> Color32 {
        self.paper.lerp_to_gamma(colour, if self.is_dark { 0.17 } else { 0.13 })
    }
}

fn colour(rgb: u32) -> Color32 {
    let [_, red, green, blue] = rgb.to_be_bytes();
    Color32::from_rgb(red, green, blue)
}

pub fn dock_style(ui: &Ui) -> egui_dock::Style {
    let palette = Palette::of(ui);
    let mut style = egui_dock::Style::from_egui(ui.style());
    style.tab.tab_body.inner_margin = egui::Margin::same(8);
    style.tab.tab_body.corner_radius = CornerRadius::ZERO;
    style.tab_bar.bg_fill = palette.shade;
    style.tab_bar.corner_radius = CornerRadius::ZERO;
    style.tab_bar.show_scroll_bar_on_overflow = false;
    // Wide enough to part the two rows of tabs when both are full.
    style.separator.width = 4.0;
    style.separator.color_idle = palette.rule;
    style
}

pub fn role_icon(role: Role) -> &'static str {
    match role {
        Role::Monitored => icons::SIGN_IN,
        Role::ModeClass => icons::CIRCLES_THREE,
        Role::Term => icons::FUNCTION,
        Role::Controlled => icons::SIGN_OUT,
        Role::Clock => icons::TIMER,
    }
}

pub fn severity_icon(severity: Severity) -> &'static str {
    [icons::X_CIRCLE, icons::WARNING, icons::INFO][severity as usize]
}

pub fn code_font() -> FontId {
    FontId::monospace(12.5)
}

pub fn bold_font(size: f32) -> FontId {
    FontId::new(size, FontFamily::Name("bold".into()))
}

pub fn install(context: &egui::Context) {
    let mut fonts = egui::FontDefinitions::default();
    let faces = [
        ("sans", dejavu::sans_condensed::regular()),
        ("bold", dejavu::sans_condensed::bold()),
        ("mono", dejavu::sans_mono::regular()),
        ("icons", egui_phosphor::Variant::Regular.font_bytes()),
    ];
    fonts
        .font_data
        .extend(faces.map(|(name, bytes)| (name.into(), FontData::from_static(bytes).into())));
    let fallbacks = fonts.families[&FontFamily::Proportional].clone();
    for (family, first) in [
        (FontFamily::Proportional, "sans"),
        (FontFamily::Monospace, "mono"),
        (FontFamily::Name("bold".into()), "bold"),
    ] {
        fonts.families.insert(
            family,
            [first, "icons", "sans"]
                .map(String::from)
                .into_iter()
                .chain(fallbacks.clone())
                .collect(),
        );
    }
    context.set_fonts(fonts);
    for theme in [Theme::Light, Theme::Dark] {
        context.style_mut_of(theme, |style| restyle(style, Palette::new(theme == Theme::Dark)));
    }
}

fn restyle(style: &mut egui::Style, palette: Palette) {
    let sizes = [(TextStyle::Body, 13.5), (TextStyle::Button, 13.5), (TextStyle::Small, 11.5)];
    style
        .text_styles
        .extend(sizes.map(|(text_style, size)| (text_style, FontId::proportional(size))));
    style
        .text_styles
        .extend([(TextStyle::Heading, bold_font(16.0)), (TextStyle::Monospace, code_font())]);
    style.spacing.item_spacing = vec2(6.0, 5.0);
    style.spacing.button_padding = vec2(7.0, 3.0);
    style.spacing.interact_size.y = 22.0;
    style.spacing.scroll =
        egui::style::ScrollStyle { bar_width: 7.0, ..egui::style::ScrollStyle::solid() };
    style.interaction.selectable_labels = false;
    style.animation_time = 0.0;
    let visuals = &mut style.visuals;
    visuals.panel_fill = palette.shade;
    visuals.window_fill = palette.paper;
    visuals.extreme_bg_color = palette.paper;
    visuals.faint_bg_color = palette.shade;
    visuals.hyperlink_color = palette.accent;
    visuals.weak_text_color = Some(palette.quiet);
    visuals.error_fg_color = palette.bad;
    visuals.warn_fg_color = palette.caution;
    visuals.window_stroke = Stroke::new(1.0, palette.rule);
    visuals.selection.bg_fill = palette.paper.lerp_to_gamma(palette.accent, 0.25);
    visuals.selection.stroke = Stroke::new(1.0, palette.text);
    // A blinking cursor would wake the window twice a second.
    visuals.text_cursor.blink = false;
    let widgets = &mut visuals.widgets;
    let states = [
        (&mut widgets.inactive, 0.45),
        (&mut widgets.hovered, 0.9),
        (&mut widgets.active, 1.0),
        (&mut widgets.open, 0.7),
    ];
    for (state, strength) in states {
        state.weak_bg_fill = palette.shade.lerp_to_gamma(palette.rule, strength);
        state.bg_fill = palette.shade.lerp_to_gamma(palette.rule, f32::max(strength, 0.8));
        state.fg_stroke.color = palette.text;
        state.corner_radius = CornerRadius::same(4);
        state.expansion = 0.0;
        state.bg_stroke = Stroke::new(1.0, palette.rule);
    }
    widgets.active.bg_stroke = Stroke::new(1.0, palette.accent);
    widgets.noninteractive.fg_stroke.color = palette.text;
    widgets.noninteractive.bg_stroke.color = palette.rule;
}
