//! All that panels can read. Only handlers change it.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::command::Command;
use super::document::Document;
use super::grid::SheetId;
use super::recovery::Abandoned;
use super::results::Results;
use super::simulation::Simulation;
use super::tabs::Bottom;
use crate::model::references::Name;
use crate::spec::Place;

pub struct State {
    pub document: Document,
    pub simulation: Simulation,
    pub results: Results,
    pub settings: Settings,
    /// The grid that has the keys.
    pub active_sheet: Option<SheetId>,
    /// A place for a grid to move its cursor to, and a number that tells one request from the next.
    pub revealed: Option<(Place, u64)>,
    /// The name whose uses the search panel lists, instead of text.
    pub uses_of: Option<Name>,
    /// The latest thing worth saying, in the status line.
    pub notice: Option<String>,
    pub abandoned: Vec<Abandoned>,
    /// The built-in sample that the document started from.
    pub sample: Option<usize>,
    pub has_dialog: bool,
}

/// What is remembered from one run of the program to the next.
#[derive(Clone, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub recent: Vec<PathBuf>,
    pub check_seconds: u64,
    pub verify_on_edit: bool,
    pub bottom: Bottom,
}

impl Default for Settings {
    fn default() -> Self {
        Settings {
            recent: Vec::new(),
            check_seconds: 10,
            verify_on_edit: false,
            bottom: Bottom::Problems,
        }
    }
}

/// What a panel is given.
pub struct View<'a> {
    pub state: &'a State,
    pub commands: &'a mut Vec<Command>,
}

impl View<'_> {
    pub fn send(&mut self, command: impl Into<Command>) {
        self.commands.push(command.into());
    }

    pub fn send_if(&mut self, is_wanted: bool, command: impl Into<Command>) {
        self.commands.extend(is_wanted.then(|| command.into()));
    }
}
