//! The front panel: a picture of the system's controls and displays. It never changes behaviour.
//!
//! Its widgets are the entries of [`super::Section::Panel`], and the rest is in the header.

/// What the widgets of the front panel stand on.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Panel {
    /// The path of a picture, relative to the file. Empty if there is none.
    pub picture: String,
    /// Width and height; `(0, 0)` if not given.
    pub size: (u32, u32),
}

/// A control or a display on the front panel.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Widget {
    pub kind: WidgetKind,
    /// A variable or a member of a family; for a lamp, any condition.
    pub variable: String,
    pub label: String,
    /// Its top left corner, from that of the panel.
    pub at: (i32, i32),
    /// Width and height; `(0, 0)` if not given.
    pub size: (u32, u32),
    pub colour: String,
}

/// How a widget looks, and whether it sets its variable or shows it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum WidgetKind {
    Switch,
    Button,
    Slider,
    Lamp,
    Gauge,
    #[default]
    Text,
}

impl WidgetKind {
    pub const ALL: [Self; 6] =
        [Self::Switch, Self::Button, Self::Slider, Self::Lamp, Self::Gauge, Self::Text];

    pub fn name(self) -> &'static str {
        match self {
            Self::Switch => "Switch",
            Self::Button => "Button",
            Self::Slider => "Slider",
            Self::Lamp => "Lamp",
            Self::Gauge => "Gauge",
            Self::Text => "Text",
        }
    }
}
