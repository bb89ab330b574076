//! Everything that a panel can ask for.

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use super::actions::Action;
use super::layout::Side;
use super::pages::{Page, SheetId};
use super::scenario::ScenarioId;
use super::simulation::Explanation;
use super::tour::Stage;
use crate::analysis::search::Destination;
use crate::analysis::testing::Criterion;
use crate::analysis::{mutation, verify};
use crate::engines::Engine;
use crate::exchange::{Format, conform, runs};
use crate::model::references::Name;
use crate::model::{Finding, VariableId};
use crate::sim::Input;
use crate::sim::scenario_text::Renamings;
use crate::spec::{EntryId, Place, Spec};

/// A change to the document. It may give a place to go to afterwards.
pub type Change = Rc<dyn Fn(&mut Spec) -> Option<Place>>;

/// Something that the user has asked for.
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
    /// Asks for the reason to set aside a finding of this kind, or a vacuous proof.
    Accept {
        kind: &'static str,
        subjects: Vec<String>,
    },
    NewTable(String),
    /// Of this entry and those that are named like it but for a number.
    MakeFamily(EntryId),
    /// Goes to a stage of the guided tour, or ends it.
    Tour(Option<Stage>),
    /// Opens whatever holds the place, with the cursor on it.
    Reveal(Place),
    /// As `Reveal`, in the inspector.
    Inspect(Place),
    Open(Page),
    OpenBeside(Page),
    /// Gives the keys to one of two pages.
    FocusSide(Side),
    CloseSide(Side),
    CloseDrawer,
    /// Sends the keys to a grid, or to none.
    Focus(Option<SheetId>),
    File(FileCommand),
    Simulate(SimulateCommand),
    Analyse(AnalyseCommand),
    Notify(String),
    Ask {
        title: &'static str,
        text: String,
        choices: Vec<Choice>,
    },
    Dismiss(Alert),
}

/// Something to pick from a list, or a button of a dialog.
#[derive(Clone)]
pub struct Choice {
    pub label: String,
    pub detail: String,
    pub command: Command,
}

impl Choice {
    pub fn new(label: impl Into<String>, command: impl Into<Command>) -> Choice {
        Choice { label: label.into(), detail: String::new(), command: command.into() }
    }
}

/// News that comes unasked. It stays above the status line, where it takes no keys.
#[derive(Clone, PartialEq)]
pub enum Alert {
    ChangedOnDisk,
    UnreadableOnDisk(String),
    Failure(String),
}

/// Typing into a cell.
#[derive(Clone)]
pub enum DraftCommand {
    Begin(Place, String),
    /// Makes room with the change, and begins at the place that it gives.
    BeginInNewRow(Change, String),
    Type(String),
    Commit,
    Cancel,
}

/// Opening, saving and exporting.
#[derive(Clone)]
pub enum FileCommand {
    /// Asks first if that would lose work.
    Leave(Next),
    /// Has been asked.
    LeaveNow(Next),
    /// Saves the specification and every scenario that has changes.
    Save(Then),
    RewriteScenarios {
        renamings: Renamings,
        paths: Vec<PathBuf>,
        then: Then,
    },
    KeepOldNames(Then),
    /// Makes a scenario a run with no file, and goes on saving the others.
    Detach(ScenarioId, Then),
    AskPath(Purpose),
    UsePath(Purpose, PathBuf),
    /// Takes the file as it now is on disk. Undo brings back what was there before.
    Reload,
    /// Forgets abandoned work.
    Discard(usize),
    StopExport(PathBuf),
    QuitDuringExport,
    /// Sets the time limit for exports, in seconds.
    LimitExports(u64),
}

/// What follows once everything is saved.
#[derive(Clone)]
pub enum Then {
    Stay,
    Leave(Next),
}

/// What takes the place of the open document.
#[derive(Clone)]
pub enum Next {
    Empty,
    File(PathBuf),
    Sample(usize),
    Tour,
    Imported(Spec),
    Abandoned(usize),
    Quit,
}

/// What a path is wanted for.
#[derive(Clone)]
pub enum Purpose {
    Open,
    SaveSpec(Then),
    /// With `None`, only this scenario is saved.
    SaveScenario(ScenarioId, Option<Then>),
    Import,
    Export(Format),
    OpenScenario,
    ExportTrace,
    /// Writes these bytes, as a file with the given extension.
    Write {
        /// What to propose, in place of the specification's name.
        stem: Option<String>,
        extension: &'static str,
        bytes: Arc<[u8]>,
    },
    CompareWith,
    PanelPicture,
    WriteTests,
    ScoreScenarios(mutation::Request),
}

impl Purpose {
    /// That of the file to be written, if one is.
    pub fn extension(&self) -> Option<&'static str> {
        match self {
            Purpose::SaveSpec(_) => Some("ron"),
            Purpose::SaveScenario(..) => Some("scenario"),
            Purpose::ExportTrace => Some("csv"),
            Purpose::Export(format) => Some(format.extension()),
            Purpose::Write { extension, .. } => Some(extension),
            _ => None,
        }
    }

    pub fn wants_folder(&self) -> bool {
        matches!(self, Purpose::WriteTests | Purpose::ScoreScenarios(_))
    }

    /// The path with the usual extension, if it has none.
    pub fn complete(&self, path: &Path) -> PathBuf {
        match self.extension() {
            Some(extension) if path.extension().is_none() => path.with_extension(extension),
            _ => path.into(),
        }
    }
}

/// Running, and changing the scenario.
#[derive(Clone)]
pub enum SimulateCommand {
    Input(Input),
    /// Moves a number in as many steps as it takes.
    Slide(VariableId, i64),
    /// Gives a parameter or an open input another start.
    Start(VariableId, i64),
    ToNextTimeout,
    GoTo(usize),
    Restart,
    Play(bool),
    /// 1 is real time.
    Speed(f64),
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
    SwitchBranch(ScenarioId),
    /// Replaces the scenario's text, without running it.
    Type(String),
    RunText,
    /// Drops the scenario, after asking if that would lose work.
    Close,
    CloseNow,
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
    Explain(Option<Explanation>),
    /// Goes back to the last question, or forward again.
    Retrace {
        is_backwards: bool,
    },
    /// Has a family's table lit for the member with this name.
    LookAt(String),
    TakeMeThere(Destination),
    TogglePin(String),
}

/// Starting and stopping analyses.
#[derive(Clone)]
pub enum AnalyseCommand {
    Verify(verify::Request, Engine),
    Invariants,
    /// Finds the least and the most of an expression, on the page for that.
    Bounds(String),
    Scenarios,
    Tests(Vec<Criterion>),
    Mutate(mutation::Request),
    /// With another version, and what to call it.
    Compare(String, Spec),
    Conform(conform::Request),
    /// Checks again, with this many seconds.
    Check(u64),
    Stop(Page),
    Paint(Option<Page>),
    /// Sets whether verification starts by itself, and its time limit when it does.
    Automate {
        is_automatic: bool,
        seconds: u64,
    },
}

impl Command {
    pub fn edit(change: impl Fn(&mut Spec) -> Option<Place> + 'static) -> Command {
        Command::Edit(Rc::new(change))
    }

    pub fn replace_spec(changed: Spec) -> Command {
        Command::edit(move |spec| {
            *spec = changed.clone();
            None
        })
    }

    /// What to do with a file that is dropped on the window.
    pub fn open_dropped(path: PathBuf) -> Command {
        let purpose = if runs::has_extension(&path, "xlsx") {
            Purpose::Import
        } else if runs::has_extension(&path, "scenario") || runs::is_recording(&path) {
            Purpose::OpenScenario
        } else {
            Purpose::Open
        };
        FileCommand::UsePath(purpose, path).into()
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
        let text = verdict.scenario().unwrap_or_default();
        SimulateCommand::Demonstrate { text, caption: verdict.caption() }.into()
    }

    pub fn save_as(extension: &'static str, bytes: impl Into<Vec<u8>>) -> Command {
        FileCommand::AskPath(Purpose::Write { stem: None, extension, bytes: bytes.into().into() })
            .into()
    }

    pub fn keep_verdict(verdict: &verify::Verdict) -> Command {
        let bytes = verdict.scenario().unwrap_or_default().into_bytes().into();
        let stem = Some(verdict.name.clone());
        FileCommand::AskPath(Purpose::Write { stem, extension: "scenario", bytes }).into()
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
    Open(Page)
);
