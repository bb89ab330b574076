//! All that panels can read. Only handlers change it.

use std::collections::VecDeque;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::command::{Alert, Command};
use super::document::Document;
use super::jobs::Job;
use super::layout::Layout;
use super::pages::SheetId;
use super::recovery::Abandoned;
use super::results::Results;
use super::simulation::Simulation;
use super::tour::Stage;
use crate::model::references::Name;
use crate::spec::{Place, Spec};

/// The range of every time limit that the user sets, in seconds: up to a day.
pub const TIME_LIMITS: std::ops::RangeInclusive<u64> = 1..=86_400;

/// The document, and all that is known about it.
pub struct State {
    pub document: Document,
    pub simulation: Simulation,
    pub results: Results,
    /// They go on when another document is opened.
    pub exports: Vec<RunningExport>,
    pub settings: Settings,
    pub layout: Layout,
    /// The grid that has the keys.
    pub active_sheet: Option<SheetId>,
    pub revealed: Option<Revealed>,
    /// Rises whenever a page is opened, so that one which is open already goes back to its place.
    pub visits: u64,
    /// The name whose uses the search panel lists, instead of text.
    pub uses_of: Option<Name>,
    /// The latest thing worth saying, in the status line.
    pub notice: Option<String>,
    pub alerts: Vec<Alert>,
    pub abandoned: Vec<Abandoned>,
    /// The built-in sample that the document started from.
    pub sample: Option<usize>,
    pub tour: Option<Stage>,
}

impl State {
    pub fn new(settings: Settings, layout: Layout) -> State {
        State {
            document: Document::new(Spec::default()),
            simulation: Simulation::default(),
            results: Results::default(),
            exports: Vec::new(),
            settings,
            layout,
            active_sheet: None,
            revealed: None,
            visits: 0,
            uses_of: None,
            notice: None,
            alerts: Vec::new(),
            abandoned: Vec::new(),
            sample: None,
            tour: None,
        }
    }

    /// In the specification or in any scenario.
    pub fn has_unsaved_work(&self) -> bool {
        self.document.has_unsaved_work() || self.simulation.unsaved_scenarios().next().is_some()
    }

    pub fn raise(&mut self, alert: Alert) {
        if !self.alerts.contains(&alert) {
            self.alerts.push(alert);
        }
    }

    pub fn clear_disk_alerts(&mut self) {
        self.alerts.retain(|alert| matches!(alert, Alert::Failure(_)));
    }
}

/// A place for a grid to move its cursor to.
#[derive(Clone, Copy)]
pub struct Revealed {
    pub sheet: SheetId,
    pub place: Place,
    /// Tells one request from the next.
    pub number: u64,
}

/// An export on its way to a file. Its job ends with what to say about it.
pub struct RunningExport {
    pub path: PathBuf,
    pub job: Option<Job<String>>,
}

/// What is remembered from one run of the program to the next.
#[derive(Clone, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub recent: Vec<PathBuf>,
    pub check_seconds: u64,
    pub export_seconds: u64,
    /// On opening and after each edit, for at most so many seconds.
    pub verifies_automatically: bool,
    pub verify_seconds: u64,
}

impl Default for Settings {
    fn default() -> Self {
        Settings {
            recent: Vec::new(),
            check_seconds: 10,
            export_seconds: 60,
            verifies_automatically: true,
            verify_seconds: 10,
        }
    }
}

/// What a panel is given.
pub struct View<'a> {
    pub state: &'a State,
    pub commands: &'a mut VecDeque<Command>,
    /// False while the page is drawn that stands beside the one with the keys.
    pub has_focus: bool,
}

impl<'a> View<'a> {
    pub fn new(state: &'a State, commands: &'a mut VecDeque<Command>) -> View<'a> {
        View { state, commands, has_focus: true }
    }

    /// Whether a grid of the page being drawn has the keys.
    pub fn is_active(&self, sheet: SheetId) -> bool {
        self.has_focus && self.state.active_sheet == Some(sheet)
    }

    pub fn send(&mut self, command: impl Into<Command>) {
        self.commands.push_back(command.into());
    }

    pub fn send_if(&mut self, is_wanted: bool, command: impl Into<Command>) {
        if is_wanted {
            self.send(command);
        }
    }
}
