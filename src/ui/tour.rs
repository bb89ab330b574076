//! The guided tour: its specification, and what it says at each stage.

use crate::spec::{Part, Place, Section, Spec};

pub const SPEC: &str = include_str!("../../assets/tour.ron");
/// What mends the cell that is at fault.
pub const MENDED: &str = "@T(Level >= 90)";

/// How far the tour has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Read,
    Verify,
    Replay,
    Understand,
    Mend,
    Proved,
}

impl Stage {
    pub const ALL: [Stage; 6] =
        [Stage::Read, Stage::Verify, Stage::Replay, Stage::Understand, Stage::Mend, Stage::Proved];

    pub fn next(self) -> Option<Stage> {
        Stage::ALL.get(self as usize + 1).copied()
    }

    /// Backticks mark code.
    pub fn text(self) -> &'static str {
        match self {
            Stage::Read => {
                "These two tables run a pump. The first changes the mode of `Tank` when an event \
                 occurs: `@T(c)` is the moment at which `c` becomes true. The second turns `Pump` \
                 on in the mode `Filling`"
            }
            Stage::Verify => {
                "The assertion `NeverOverfills` claims that the pump is off whenever `Level >= 90`. \
                 It is checked against every possible run. Open Verify, in the top bar, to see how \
                 it fares"
            }
            Stage::Replay => {
                "It is violated: there is a run in which the pump overfills the tank. Replay that \
                 run to watch it happen"
            }
            Stage::Understand => {
                "The level jumped past 90 without ever being 90. So `@T(Level = 90)` never \
                 occurred, and `Tank` stayed `Filling`. Go back to Write to mend that row"
            }
            Stage::Mend => {
                "Click the event in row 1 of `Tank`, type `@T(Level >= 90)` and press Enter. The \
                 assertion is then checked again"
            }
            Stage::Proved => {
                "Proved: no sequence of inputs, however long, overfills the tank. Change what you \
                 like here, or open a sample from the start page"
            }
        }
    }

    /// The button that does what the text asks for.
    pub fn button(self) -> &'static str {
        match self {
            Stage::Read => "Next",
            Stage::Verify => "Show the verdict",
            Stage::Replay => "Show the run",
            Stage::Understand => "Go to the row",
            Stage::Mend => "Mend it for me",
            Stage::Proved => "To the start page",
        }
    }
}

/// The cell with the mistake, unless it has been deleted.
pub fn faulty_cell(spec: &Spec) -> Option<Place> {
    Some(spec.id_at(Section::Tables, 0)?.at(Part::Cell { row: 0, column: 0 }))
}
