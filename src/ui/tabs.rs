//! The dockable tabs, and where a new one goes.

use eframe::egui::Rect;
use egui_dock::{DockState, NodeIndex};
use serde::{Deserialize, Serialize};

use super::theme::icons;
use crate::spec::{EntryId, Field, Part, Place, Section};

/// The share of the width that the document's tabs get beside the tools.
const DOCUMENT_SHARE: f32 = 0.61;

/// Which grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SheetId {
    Header,
    Dictionary(Section),
    Table(EntryId),
    /// What a table defines, its mode class, its description and its requirement ids.
    TableFields(EntryId),
}

impl SheetId {
    /// The main grid of a tab, if it has one.
    pub fn of(tab: Tab) -> Option<SheetId> {
        match tab {
            Tab::Overview => Some(SheetId::Header),
            Tab::Dictionary(section) => Some(SheetId::Dictionary(section)),
            Tab::Table(id) => Some(SheetId::Table(id)),
            _ => None,
        }
    }

    pub fn holding(place: Place) -> SheetId {
        match place {
            Place::Header(_) => SheetId::Header,
            Place::Entry(id, _) if id.section != Section::Tables => SheetId::Dictionary(id.section),
            Place::Entry(id, Part::Field(_)) => SheetId::TableFields(id),
            Place::Entry(id, _) => SheetId::Table(id),
        }
    }

    /// The grid to go to for a place. A table's name stands for the table as a whole.
    pub fn showing(place: Place) -> SheetId {
        match SheetId::holding(place) {
            SheetId::TableFields(id) if place.part() == Part::Field(Field::Name) => {
                SheetId::Table(id)
            }
            other => other,
        }
    }

    pub fn tab(self) -> Tab {
        match self {
            SheetId::Header => Tab::Overview,
            SheetId::Dictionary(section) => Tab::Dictionary(section),
            SheetId::Table(id) | SheetId::TableFields(id) => Tab::Table(id),
        }
    }
}

/// A page in the middle of the window.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Tab {
    Start,
    Overview,
    Dictionary(Section),
    Table(EntryId),
    /// The state diagram of the mode class with this table.
    Modes(EntryId),
    Graph,
    Reference,
    Simulator,
    Scenarios,
    Verify,
    Invariants,
    Tests,
    Mutation,
    Diff,
    Conform,
}

impl Tab {
    pub fn name(self) -> &'static str {
        self.look().1
    }

    pub fn icon(self) -> &'static str {
        self.look().0
    }

    pub fn entry(self) -> Option<EntryId> {
        if let Tab::Table(id) | Tab::Modes(id) = self { Some(id) } else { None }
    }

    /// Tools stand to the right, beside what they are used on.
    fn is_tool(self) -> bool {
        !matches!(
            self,
            Tab::Start
                | Tab::Overview
                | Tab::Dictionary(_)
                | Tab::Table(_)
                | Tab::Modes(_)
                | Tab::Graph
        )
    }

    fn look(self) -> (&'static str, &'static str) {
        let of_sections: [_; Section::ALL.len()] = [
            icons::HASH,
            icons::SHAPES,
            icons::CIRCLES_THREE,
            icons::LIST,
            icons::GLOBE_SIMPLE,
            icons::LIST_CHECKS,
            icons::TABLE,
            icons::CLIPBOARD_TEXT,
            icons::CHECK_SQUARE,
            icons::SLIDERS,
        ];
        match self {
            Tab::Start => (icons::HOUSE, "Start"),
            Tab::Overview => (icons::FILE_TEXT, "Specification"),
            Tab::Dictionary(section) => (of_sections[section as usize], section.title()),
            Tab::Table(_) => (icons::TABLE, "Table"),
            Tab::Modes(_) => (icons::FLOW_ARROW, "Mode diagram"),
            Tab::Graph => (icons::TREE_STRUCTURE, "Dependency graph"),
            Tab::Reference => (icons::BOOK_OPEN, "Language reference"),
            Tab::Simulator => (icons::PLAY, "Simulator"),
            Tab::Scenarios => (icons::FILES, "Scenarios"),
            Tab::Verify => (icons::SEAL_CHECK, "Verdicts"),
            Tab::Invariants => (icons::LIGHTBULB, "Mode invariants"),
            Tab::Tests => (icons::FLASK, "Test generation"),
            Tab::Mutation => (icons::BUG, "Mutation analysis"),
            Tab::Diff => (icons::GIT_DIFF, "Compare versions"),
            Tab::Conform => (icons::PLUGS_CONNECTED, "Conformance"),
        }
    }
}

/// What the panel at the bottom shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Bottom {
    Problems,
    Log,
    Waveform,
    Search,
}

impl Bottom {
    pub const ALL: [Bottom; 4] = [Bottom::Problems, Bottom::Log, Bottom::Waveform, Bottom::Search];

    pub fn name(self) -> &'static str {
        ["Problems", "Log", "Waveform", "Search"][self as usize]
    }
}

/// Brings a tab to the front, opening it among its own sort if need be.
pub fn open(dock: &mut DockState<Tab>, tab: Tab) {
    if dock.find_tab(&tab).is_none() {
        let focused = dock
            .find_active_focused()
            .map(|(_, tab)| *tab)
            .filter(|other| other.is_tool() == tab.is_tool());
        match focused
            .and_then(|it| dock.find_tab(&it))
            .or_else(|| dock.find_tab_from(|other| other.is_tool() == tab.is_tool()))
        {
            Some(path) => {
                if let Ok(leaf) = dock.leaf_mut(path.node_path()) {
                    leaf.append_tab(tab);
                }
            }
            None if dock.main_surface().num_tabs() == 0 => dock.push_to_first_leaf(tab),
            None if tab.is_tool() => {
                dock.main_surface_mut().split_right(NodeIndex::root(), DOCUMENT_SHARE, vec![tab]);
            }
            None => {
                dock.main_surface_mut().split_left(NodeIndex::root(), DOCUMENT_SHARE, vec![tab]);
            }
        }
    }
    if let Some(path) = dock.find_tab(&tab) {
        let _ = dock.set_active_tab(path);
        dock.set_focused_node_and_surface(path.node_path());
    }
}

/// One at a time, which leaves each pane showing a tab that is still there.
pub fn close(dock: &mut DockState<Tab>, is_unwanted: impl Fn(&Tab) -> bool) {
    while let Some(path) = dock.find_tab_from(&is_unwanted) {
        dock.remove_tab(path);
    }
}

/// Brings each pane's active tab into view when it, or the pane's width, differs from `seen`.
/// Otherwise the user is left to scroll the tabs. Says whether anything has moved.
pub fn scroll_to_active(
    dock: &mut DockState<Tab>,
    buttons: &[(Tab, Rect)],
    seen: &mut Vec<(Tab, f32)>,
) -> bool {
    let before = std::mem::take(seen);
    let mut has_moved = false;
    for (_, leaf) in dock.iter_leaves_mut() {
        let active = buttons.iter().find(|(tab, _)| leaf.tabs.get(leaf.active.0) == Some(tab));
        let Some((tab, button)) = active else { continue };
        seen.push((*tab, leaf.rect.width()));
        let shift = (leaf.rect.right() - button.right()).min(0.0)
            + (leaf.rect.left() - button.left()).max(0.0);
        if shift != 0.0 && !before.contains(&(*tab, leaf.rect.width())) {
            leaf.scroll += shift;
            has_moved = true;
        }
    }
    has_moved
}
