//! Every size, space, radius and colour. Panels hold none of their own.

use eframe::egui::{Color32, Ui};

use crate::model::{Role, Severity};

/// Gaps and margins, on a grid of four points.
pub mod space {
    pub const HAIR: f32 = 2.0;
    pub const XS: f32 = 4.0;
    pub const S: f32 = 8.0;
    pub const M: f32 = 12.0;
    pub const L: f32 = 16.0;
    pub const XL: f32 = 28.0;
}

/// The type scale.
pub mod text_size {
    pub const SMALL: f32 = 11.0;
    pub const BODY: f32 = 13.0;
    pub const HEADING: f32 = 15.0;
    pub const TITLE: f32 = 21.0;
    pub const CODE: f32 = 12.5;
}

/// The widths of lines.
pub mod line {
    pub const HAIR: f32 = 1.0;
    pub const CURVE: f32 = 1.5;
    pub const STRONG: f32 = 2.0;
}

/// The rounding of corners.
pub mod radius {
    pub const CONTROL: u8 = 6;
    pub const CARD: u8 = 8;
}

/// Heights and widths.
pub mod size {
    pub const CONTROL: f32 = 24.0;
    pub const ROW: f32 = 26.0;
    /// The panel that tells of a selected result, and the least room in which it stands at the side.
    pub const DETAILS: f32 = 340.0;
    pub const PAGE_WITH_DETAILS: f32 = 900.0;
    /// Columns of results, by what they hold.
    pub const NUMBER_COLUMN: f32 = 64.0;
    pub const RESULT_COLUMN: f32 = 104.0;
    pub const WORD_COLUMN: f32 = 128.0;
    pub const NAME_COLUMN: f32 = 148.0;
    pub const PLACE_COLUMN: f32 = 210.0;
    /// For the times beside a counterexample.
    pub const STORY_MARGIN: f32 = 52.0;
    /// The simulator's columns of inputs and of outputs, and one line of them.
    pub const VALUES: f32 = 300.0;
    pub const VALUE_ROW: f32 = 30.0;
    pub const VALUE_FIELD: f32 = 56.0;
    pub const SWITCH: [f32; 2] = [32.0, 18.0];
    /// The thickness of a slider's track, and the radius of its knob and of a lamp.
    pub const TRACK: f32 = 5.0;
    pub const KNOB: f32 = 7.0;
    /// The names at the left of the timeline.
    pub const LANE_NAMES: f32 = 220.0;
    /// The least distance between two labels of its ruler.
    pub const TICK: f32 = 84.0;
    /// The front panel, unless its author gives it a size, and the grid that widgets snap to.
    pub const PANEL: [f32; 2] = [800.0, 400.0];
    pub const PANEL_GRID: f32 = 8.0;
    /// The line under a widget that holds its label.
    pub const PANEL_LABEL: f32 = 20.0;
    pub const TOP_BAR: f32 = 40.0;
    pub const SCROLL_BAR: f32 = 7.0;
    pub const OUTLINE: f32 = 236.0;
    pub const NARROWEST_PANEL: f32 = 160.0;
    pub const DRAWER: f32 = 200.0;
    pub const LOWEST_DRAWER: f32 = 72.0;
    pub const SHORT_FIELD: f32 = 140.0;
    pub const FIELD: f32 = 230.0;
    pub const DIALOG: f32 = 500.0;
    pub const WIDE_DIALOG: f32 = 720.0;
    /// The room above a dialog.
    pub const DIALOG_TOP: f32 = 72.0;
    /// A longer text in a dialog scrolls.
    pub const DIALOG_TEXT: f32 = 300.0;
    /// The least width of a sample's card, and the height of its picture.
    pub const CARD: f32 = 224.0;
    pub const THUMBNAIL: f32 = 132.0;
    /// The start page is no wider than this.
    pub const GALLERY: f32 = 1180.0;
    pub const INSPECTOR: f32 = 300.0;
    /// The column of captions beside the fields of a form.
    pub const FORM_CAPTION: f32 = 88.0;
    /// Prose is no wider than this, however wide the window.
    pub const READING: f32 = 820.0;
    /// The least height of a grid's row.
    pub const CELL: f32 = 31.0;
    /// A finding on one line.
    pub const FINDING: f32 = 30.0;
    /// The width of a character of code.
    pub const CHARACTER: f32 = 7.5;
}

/// The colours of the light or the dark theme.
#[derive(Clone, Copy, PartialEq)]
pub struct Palette {
    is_dark: bool,
    pub text: Color32,
    pub quiet: Color32,
    pub accent: Color32,
    /// Text on the accent colour.
    pub on_accent: Color32,
    pub good: Color32,
    pub bad: Color32,
    pub caution: Color32,
    /// Behind pages and fields.
    pub paper: Color32,
    /// Behind bars, side panels and the headings of grids.
    pub shade: Color32,
    /// Hairlines, and the tracks of controls.
    pub rule: Color32,
}

impl Palette {
    pub fn of(ui: &Ui) -> Palette {
        Palette::new(ui.visuals().dark_mode)
    }

    pub(super) fn new(is_dark: bool) -> Palette {
        let pick = |light, dark| colour(if is_dark { dark } else { light });
        Palette {
            is_dark,
            text: pick(0x1c1e23, 0xe4e6eb),
            quiet: pick(0x686e7a, 0x9297a2),
            accent: pick(0x2d5fd7, 0x5b8cf7),
            on_accent: Color32::WHITE,
            good: pick(0x18803f, 0x5ccf85),
            bad: pick(0xc62f2f, 0xf77b7b),
            caution: pick(0x8f6200, 0xe3b341),
            paper: pick(0xffffff, 0x17181c),
            shade: pick(0xf6f6f7, 0x1e1f24),
            rule: pick(0xe1e2e6, 0x30323a),
        }
    }

    pub fn role(&self, role: Role) -> Color32 {
        let (light, dark) = match role {
            Role::Monitored | Role::Parameter => (0x1366c2, 0x72b3f7),
            Role::ModeClass => (0x7b3bc0, 0xc69df5),
            Role::Term | Role::Observer | Role::Clock | Role::Latch => (0x0b7a6b, 0x4fd1b5),
            Role::Controlled => (0xa85400, 0xf5ac5e),
        };
        colour(if self.is_dark { dark } else { light })
    }

    /// The colours that a widget of the front panel can name.
    pub const NAMED: [&str; 6] = ["red", "amber", "green", "blue", "purple", "grey"];

    /// One of [`Palette::NAMED`], or a colour such as `#ff8000`.
    pub fn named(&self, name: &str) -> Option<Color32> {
        let colours = [0xe5484d, 0xf0a020, 0x30a46c, 0x3e7bfa, 0x9a5cd0, 0x8b8f99].map(colour);
        let known = Palette::NAMED.iter().position(|it| it.eq_ignore_ascii_case(name));
        known.map(|index| colours[index]).or_else(|| Color32::from_hex(name).ok())
    }

    pub fn severity(&self, severity: Severity) -> Color32 {
        [self.bad, self.caution, self.accent][severity as usize]
    }

    /// A background that hints at `colour` and leaves text readable.
    pub fn tint(&self, colour: Color32) -> Color32 {
        self.paper.lerp_to_gamma(colour, if self.is_dark { 0.16 } else { 0.09 })
    }

    /// Behind the chosen line of a list.
    pub fn selection(&self) -> Color32 {
        self.paper.lerp_to_gamma(self.accent, if self.is_dark { 0.22 } else { 0.13 })
    }

    /// Behind whatever the pointer is on.
    pub fn hover(&self) -> Color32 {
        self.shade.lerp_to_gamma(self.rule, 0.5)
    }

    /// The outline of an unticked box and the like, which a hairline would leave too faint.
    pub fn edge(&self) -> Color32 {
        self.rule.lerp_to_gamma(self.quiet, 0.2)
    }
}

fn colour(rgb: u32) -> Color32 {
    let [_, red, green, blue] = rgb.to_be_bytes();
    Color32::from_rgb(red, green, blue)
}
