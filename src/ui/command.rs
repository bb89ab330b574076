//! Everything that a panel can ask for.

use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use super::actions::Action;
use super::grid::SheetId;
use super::simulation::Question;
use super::tabs::Tab;
use crate::analysis::search::Destination;
use crate::analysis::testing::{Criterion, conform};
use crate::analysis::{mutation, verify};
use crate::engines::Engine;
use crate::exchange::Format;
use crate::model::references::Name;
use crate::model::{Finding, VariableId};
use crate::sim::Input;
use crate::spec::{EntryId, Place, Spec};

/// A change to the document. It may give a place to go to afterwards.
pub type Change = Rc<dyn Fn(&mut Spec) -> Option<Place>>;

#[derive(Clone)]
pub enum Command {
    Action(Action),
    Draft(DraftCommand),
    /// One undo step.
    Edit(Change),
    /// Deletes entries, after asking if they are in use.
    Delete(Vec<EntryId>),
    Rename(Name),
    /// With `None`, the search panel goes back to searching for text.
    FindUses(Option<Name>),
    QuickFix(Box<Finding>),
    NewTable(String),
    /// Opens whatever holds the place, with the cursor on it.
    Reveal(Place),
    Open(Tab),
    /// Sends the keys to a grid, or to none.
    Focus(Option<SheetId>),
    File(FileCommand),
    Simulate(SimulateCommand),
    Analyse(AnalyseCommand),
    Notify(String),
}

#[derive(Clone)]
pub enum DraftCommand {
    Begin(Place, String),
    /// Makes room with the change, and begins at the place that it gives.
    BeginInNewRow(Change, String),
    Type(String),
    Commit,
    Cancel,
}

#[derive(Clone)]
pub enum FileCommand {
    /// Asks first if that would lose work.
    Leave(Next),
    /// Has been asked.
    LeaveNow(Next),
    /// Saves, and then perhaps leaves.
    Save {
        overwrite: bool,
        then: Option<Next>,
    },
    AskPath(Purpose),
    UsePath(Purpose, PathBuf),
    /// Takes the file as it now is on disk. Undo brings back what was there before.
    Reload,
    /// Forgets abandoned work.
    Discard(usize),
}

/// What takes the place of the open document.
#[derive(Clone)]
pub enum Next {
    Empty,
    File(PathBuf),
    Sample(usize),
    Imported(Spec),
    Abandoned(usize),
    Quit,
}

/// What a path is wanted for.
#[derive(Clone)]
pub enum Purpose {
    Open,
    SaveAs(Option<Next>),
    Import,
    Export(Format),
    OpenScenario,
    /// Writes these bytes, as a file with the given extension.
    Write {
        extension: &'static str,
        bytes: Arc<[u8]>,
    },
    CompareWith,
    WriteTests,
    ScoreScenarios(mutation::Request),
}

#[derive(Clone)]
pub enum SimulateCommand {
    Input(Input),
    ToNextTimeout,
    GoTo(usize),
    Restart,
    Play(bool),
    Random {
        seed: u64,
        steps: usize,
    },
    /// Goes forward, past the end with random steps, until a breakpoint holds or something fails.
    RunUntil {
        seed: u64,
        breakpoints: Vec<String>,
    },
    Choose(VariableId, i64),
    SwitchBranch(usize),
    /// Runs a scenario's text and shows its end, or its first failure.
    Replay {
        text: String,
        to_failure: bool,
    },
    /// Runs a scenario, and says what it shows if no step of it makes that plain.
    Demonstrate {
        text: String,
        caption: Option<String>,
    },
    OpenFile(PathBuf),
    Expect(VariableId),
    Ask(Option<Question>),
    TakeMeThere(Destination),
    TogglePin(String),
}

#[derive(Clone)]
pub enum AnalyseCommand {
    Verify(verify::Request, Engine),
    Invariants,
    Scenarios,
    Tests(Vec<Criterion>),
    Mutate(mutation::Request),
    /// With another version, and what to call it.
    Compare(String, Spec),
    Conform(conform::Request),
    /// Checks again, with this many seconds.
    Check(u64),
    Stop(Tab),
    Paint(Option<Tab>),
    VerifyOnEdit(bool),
}

impl Command {
    pub fn edit(change: impl Fn(&mut Spec) -> Option<Place> + 'static) -> Command {
        Command::Edit(Rc::new(change))
    }

    pub fn set_text(place: Place, text: String) -> Command {
        Command::edit(move |spec| {
            spec.set_text(place, &text);
            None
        })
    }

    pub fn replay(scenario: &str) -> Command {
        SimulateCommand::Replay { text: scenario.into(), to_failure: false }.into()
    }

    pub fn replay_verdict(verdict: &verify::Verdict) -> Command {
        let text = verdict.scenario.clone().unwrap_or_default();
        SimulateCommand::Demonstrate { text, caption: verdict.caption() }.into()
    }

    pub fn save_as(extension: &'static str, bytes: impl Into<Vec<u8>>) -> Command {
        FileCommand::AskPath(Purpose::Write { extension, bytes: bytes.into().into() }).into()
    }
}

macro_rules! wraps {
    ($($variant:ident($inner:ty)),*) => {$(
        impl From<$inner> for Command {
            fn from(inner: $inner) -> Command {
                Command::$variant(inner)
            }
        }
    )*};
}

wraps!(
    Action(Action),
    Draft(DraftCommand),
    File(FileCommand),
    Simulate(SimulateCommand),
    Analyse(AnalyseCommand),
    Open(Tab)
);
