//! The commands that have a name: those in the menus and the palette, with their keys.

use eframe::egui::{Key, KeyboardShortcut, Modifiers, ThemePreference};

use super::pages::{Drawer, Page, Workspace};
use crate::exchange::Format;
use crate::spec::Section;

/// A command with a name, and perhaps a key.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    New,
    Open,
    OpenByPath,
    Save,
    SaveAs,
    Reload,
    Import,
    Export(Format),
    Quit,
    Undo,
    Redo,
    NewTable,
    DuplicateTable,
    MakeFamily,
    NewAssertion,
    Rename,
    QuickFix,
    Palette,
    Search,
    GoToDefinition,
    FindUses,
    NextProblem,
    Back,
    Forward,
    Inspector,
    Inspect,
    Split,
    ClosePage,
    Switch(Workspace),
    Show(Page),
    ShowDrawer(Drawer),
    Theme(ThemePreference),
    ZoomIn,
    ZoomOut,
    ResetZoom,
    Verify,
    ReplayViolation,
    Play,
    Restart,
    NextTimeout,
    FirstStep,
    LastStep,
    StepBack,
    StepForward,
    OpenScenario,
    SaveScenario,
    ExportTrace,
    Tour,
}

impl Action {
    /// Each menu, as groups of actions.
    pub fn menus() -> Vec<(&'static str, Vec<Vec<Action>>)> {
        use Action::*;
        let dictionaries = [Page::Overview]
            .into_iter()
            .chain(Section::dictionaries().map(Page::Dictionary))
            .map(Show)
            .collect();
        let themes = [ThemePreference::System, ThemePreference::Light, ThemePreference::Dark]
            .map(Theme)
            .into();
        let analyses = [
            Page::Invariants,
            Page::Bounds,
            Page::Tests,
            Page::Mutation,
            Page::Diff,
            Page::Conform,
        ]
        .map(Show)
        .into();
        vec![
            (
                "File",
                vec![
                    vec![New, Open, OpenByPath],
                    vec![Save, SaveAs, Reload],
                    vec![Import],
                    Format::ALL.map(Export).into(),
                    vec![Quit],
                ],
            ),
            (
                "Edit",
                vec![
                    vec![Undo, Redo],
                    vec![NewTable, DuplicateTable, MakeFamily, NewAssertion],
                    vec![Rename, QuickFix, Inspect],
                ],
            ),
            (
                "Go",
                vec![
                    vec![Palette, Search, GoToDefinition, FindUses, NextProblem],
                    vec![Back, Forward],
                    dictionaries,
                ],
            ),
            (
                "View",
                vec![
                    Workspace::ALL.map(Switch).into(),
                    vec![Show(Page::Graph), Show(Page::Report), Inspector, Split, ClosePage],
                    Drawer::ALL.map(ShowDrawer).into(),
                    themes,
                    vec![ZoomIn, ZoomOut, ResetZoom],
                ],
            ),
            (
                "Run",
                vec![
                    [Page::Simulator, Page::Panel, Page::Log, Page::Waveform, Page::Scenarios]
                        .map(Show)
                        .into(),
                    vec![Play, StepBack, StepForward, FirstStep, LastStep, NextTimeout, Restart],
                    vec![OpenScenario, SaveScenario, ExportTrace],
                    vec![Verify, ReplayViolation, Show(Page::Verify)],
                    analyses,
                ],
            ),
            ("Help", vec![vec![Show(Page::Reference), Show(Page::Start), Tour]]),
        ]
    }

    pub fn all() -> impl Iterator<Item = Action> {
        Action::menus().into_iter().flat_map(|(_, groups)| groups).flatten()
    }

    pub fn title(self) -> String {
        match self {
            Action::Export(format) => format!("Export: {}…", format.title()),
            Action::Switch(workspace) => format!("{} workspace", workspace.name()),
            Action::Theme(theme) => format!("{theme:?} theme"),
            _ => self.look().0.into(),
        }
    }

    pub fn shortcut(self) -> Option<KeyboardShortcut> {
        self.look().1
    }

    fn look(self) -> (&'static str, Option<KeyboardShortcut>) {
        let with = |modifiers: Modifiers| move |key| Some(KeyboardShortcut::new(modifiers, key));
        let plain = with(Modifiers::NONE);
        let command = with(Modifiers::COMMAND);
        let alt = with(Modifiers::ALT);
        match self {
            Action::New => ("New", command(Key::N)),
            Action::Open => ("Open…", command(Key::O)),
            Action::OpenByPath => ("Open by path…", command(Key::L)),
            Action::Save => ("Save", command(Key::S)),
            Action::SaveAs => ("Save as…", with(Modifiers::COMMAND | Modifiers::SHIFT)(Key::S)),
            Action::Reload => ("Reload from disk", None),
            Action::Import => ("Import workbook or CSV…", None),
            Action::Quit => ("Quit", command(Key::Q)),
            Action::Undo => ("Undo", command(Key::Z)),
            Action::Redo => ("Redo", command(Key::Y)),
            Action::NewTable => ("New table…", command(Key::T)),
            Action::NewAssertion => ("New assertion from a pattern…", None),
            Action::Rename => ("Rename…", command(Key::R)),
            Action::QuickFix => ("Quick fix…", command(Key::Period)),
            Action::Palette => ("Command palette…", command(Key::P)),
            Action::Search => ("Search the specification", command(Key::F)),
            Action::GoToDefinition => ("Go to definition", plain(Key::F12)),
            Action::FindUses => ("Find uses", with(Modifiers::SHIFT)(Key::F12)),
            Action::NextProblem => ("Next problem", plain(Key::F8)),
            Action::Back => ("Back", alt(Key::ArrowLeft)),
            Action::Forward => ("Forward", alt(Key::ArrowRight)),
            Action::DuplicateTable => ("Duplicate table", None),
            Action::MakeFamily => ("Turn numbered entries into a family", None),
            Action::Tour => ("Guided tour", None),
            Action::Inspector => ("Show or hide the inspector", command(Key::I)),
            Action::Inspect => ("Edit in the inspector", plain(Key::F4)),
            Action::Split => ("Two pages side by side", command(Key::B)),
            Action::ClosePage => ("Close one of two pages", command(Key::W)),
            Action::Switch(workspace) => (
                workspace.name(),
                alt([Key::Num1, Key::Num2, Key::Num3, Key::Num4][workspace as usize]),
            ),
            Action::Show(tab @ Page::Graph) => (tab.name(), command(Key::G)),
            Action::Show(tab @ Page::Simulator) => (tab.name(), plain(Key::F6)),
            Action::Show(tab @ Page::Reference) => (tab.name(), plain(Key::F1)),
            Action::Show(Page::Dictionary(section)) => (
                section.title(),
                Key::from_name(&(section as usize + 1).to_string()).and_then(command),
            ),
            Action::Show(tab) => (tab.name(), None),
            Action::ShowDrawer(drawer) => (drawer.name(), None),
            Action::ZoomIn => ("Zoom in", command(Key::Plus)),
            Action::ZoomOut => ("Zoom out", command(Key::Minus)),
            Action::ResetZoom => ("Actual size", command(Key::Num0)),
            Action::Verify => ("Verify every assertion", plain(Key::F5)),
            Action::ReplayViolation => {
                ("Replay the first violation", with(Modifiers::SHIFT)(Key::F5))
            }
            Action::Play => ("Play or pause", plain(Key::F7)),
            Action::Restart => ("Start again", None),
            Action::NextTimeout => ("To the next timeout", None),
            Action::FirstStep => ("To the first step", with(Modifiers::SHIFT)(Key::F9)),
            Action::LastStep => ("To the last step", with(Modifiers::SHIFT)(Key::F10)),
            Action::StepBack => ("Step back", plain(Key::F9)),
            Action::StepForward => ("Step forward", plain(Key::F10)),
            Action::OpenScenario => ("Open scenario or recorded run…", None),
            Action::SaveScenario => ("Save scenario…", None),
            Action::ExportTrace => ("Export trace as CSV…", None),
            Action::Export(_) | Action::Theme(_) => ("", None),
        }
    }
}
