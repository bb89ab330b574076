//! Applies commands. Nothing else changes the state.

mod analyse;
mod disk;
mod editing;
mod exporting;
mod files;
mod navigation;
mod opening;
mod saving;
mod scenarios;
mod simulate;
mod waiting;

use eframe::egui::gui_zoom;

use super::actions::Action;
use super::command::{AnalyseCommand, Command, FileCommand, Next, Purpose, SimulateCommand, Then};
use super::dialogs::Dialog;
use super::edits::{self, quick_fixes, table_offers};

use super::pages::{Drawer, Page, Workspace};
use super::widgets::place_title;
use super::workbench::Workbench;
use crate::engines::Engine;

impl Workbench {
    pub(super) fn apply(&mut self, command: Command) {
        if !matches!(
            command,
            Command::Draft(_) | Command::Action(_) | Command::Notify(_) | Command::Dismiss(_)
        ) {
            self.commit_draft();
        }
        match command {
            Command::Action(action) => self.act(action),
            Command::Draft(command) => self.draft(command),
            Command::Edit(change) => self.edit(&change),
            Command::Delete(entries) => self.delete(entries),
            Command::Rename(name) => self.dialog = Some(Dialog::rename(name)),
            Command::FindUses(name) => {
                self.state.uses_of = name;
                self.state.layout.drawer = Some(Drawer::Search);
            }
            Command::QuickFix(finding) => {
                self.dialog = Some(Dialog::pick(
                    format!("Quick fix for {}", place_title(self.spec(), finding.place)),
                    quick_fixes(&finding, self.state.settings.check_seconds),
                ))
            }
            Command::Accept { kind, subjects } => {
                self.dialog = Some(Dialog::Accept { kind, subjects, reason: String::new() });
            }
            Command::NewTable(name) => {
                match table_offers(self.state.document.version().machine(), &name) {
                    offers if offers.len() == 1 => self.apply(offers[0].command.clone()),
                    offers => {
                        self.dialog = Some(Dialog::pick(format!("A table for {name}"), offers))
                    }
                }
            }
            Command::MakeFamily(id) => self.make_family(id),
            Command::Tour(stage) => self.state.tour = stage,
            Command::Reveal(place) => self.travel_to(place),
            Command::Inspect(place) => self.inspect(place),
            Command::Open(page) => self.open(page),
            Command::OpenBeside(page) => self.rearrange(|layout| layout.open_beside(page)),
            Command::FocusSide(side) => {
                self.state.layout.desk_mut().focus = side;
                self.state.active_sheet = None;
            }
            Command::CloseSide(side) => self.rearrange(|layout| layout.desk_mut().close(side)),
            Command::CloseDrawer => self.state.layout.drawer = None,
            Command::Focus(sheet) => self.focus(sheet),
            Command::File(command) => self.file(command),
            Command::Simulate(command) => self.simulate(command),
            Command::Analyse(command) => self.analyse(command),
            Command::Notify(text) => self.notify(text),
            Command::Ask { title, text, choices } => self.interrupt(title, text, choices),
            Command::Dismiss(alert) => self.state.alerts.retain(|other| *other != alert),
        }
    }

    fn notify(&mut self, text: String) {
        self.state.notice = Some(text);
    }

    fn act(&mut self, action: Action) {
        // Taken first, since committing loses the text cursor.
        let place = self.cursor_place();
        let name = self.name_at_cursor();
        self.commit_draft();
        let document = &self.state.document;
        let simulation = &self.state.simulation;
        let no_name = || Command::Notify("There is no name at the cursor.".into());
        let command = match action {
            Action::New => FileCommand::Leave(Next::Empty).into(),
            Action::Open => FileCommand::AskPath(Purpose::Open).into(),
            Action::OpenByPath => return self.ask_by_typing(Purpose::Open),
            Action::Save => FileCommand::Save(Then::Stay).into(),
            Action::SaveAs => FileCommand::AskPath(Purpose::SaveSpec(Then::Stay)).into(),
            Action::Reload => FileCommand::Reload.into(),
            Action::Import => FileCommand::AskPath(Purpose::Import).into(),
            Action::Export(format) => FileCommand::AskPath(Purpose::Export(format)).into(),
            Action::Quit => FileCommand::Leave(Next::Quit).into(),
            Action::Undo | Action::Redo => return self.undo(action == Action::Undo),
            Action::NewTable => return self.offer_tables(name),
            Action::NewAssertion => return self.dialog = Some(Dialog::Pattern(Default::default())),
            Action::Rename => name.map_or_else(no_name, Command::Rename),
            Action::QuickFix => {
                let here = document.checked.findings.iter().filter(|it| it.problem.fix.is_some());
                let here =
                    here.filter(|it| it.place.entry() == place.and_then(|place| place.entry()));
                let nearest = here.min_by_key(|it| Some(it.place) != place);
                nearest.map_or(Command::Notify("Nothing here has a quick fix.".into()), |it| {
                    Command::QuickFix(it.clone().into())
                })
            }
            Action::Palette => {
                return self.dialog = Some(Dialog::palette(&self.context, document.spec()));
            }
            Action::Search => {
                self.shell.search.wants_focus = true;
                self.state.active_sheet = None;
                Command::FindUses(None)
            }
            Action::GoToDefinition => name
                .and_then(|it| document.machine().definition_of(&it))
                .map_or_else(no_name, Command::Reveal),
            Action::FindUses => name.map_or_else(no_name, |name| Command::FindUses(Some(name))),
            Action::NextProblem => return self.go_to_next_problem(),
            Action::Back | Action::Forward => return self.retrace(action == Action::Back),
            Action::Inspector => return self.toggle_inspector(),
            Action::Inspect => match place.and_then(|place| place.entry()) {
                Some(id) => Command::Inspect(
                    document.contents.block_of(id).declaration.unwrap_or(id).name(),
                ),
                None => Command::Notify("Select something to inspect first.".into()),
            },
            Action::DuplicateTable => match self.state.layout.page().entry() {
                Some(id) => edits::duplicate(id),
                None => Command::Notify("Select a table to duplicate first.".into()),
            },
            Action::MakeFamily => match place.and_then(|place| place.entry()) {
                Some(id) => Command::MakeFamily(id),
                None => Command::Notify("Select one of the numbered entries first.".into()),
            },
            Action::Tour => FileCommand::Leave(Next::Tour).into(),
            Action::Split => Command::OpenBeside(self.state.layout.page()),
            Action::ClosePage => Command::CloseSide(self.state.layout.desk().focus),
            Action::Switch(workspace) => {
                return self.rearrange(|layout| layout.workspace = workspace);
            }
            Action::Show(tab) => tab.into(),
            Action::ShowDrawer(drawer) => return self.state.layout.drawer = Some(drawer),
            Action::Theme(theme) => return self.context.set_theme(theme),
            Action::ZoomIn => return gui_zoom::zoom_in(&self.context),
            Action::ZoomOut => return gui_zoom::zoom_out(&self.context),
            Action::ResetZoom => return self.context.set_zoom_factor(1.0),
            Action::Verify => {
                self.open(Page::Verify);
                AnalyseCommand::Verify(Default::default(), Engine::Auto).into()
            }
            Action::ReplayViolation => {
                match self.state.results.verifier.first_violation(document) {
                    Some(verdict) => Command::replay_verdict(verdict),
                    None => Command::Notify("There is no violation to replay.".into()),
                }
            }
            Action::Play => {
                let play = SimulateCommand::Play(!simulation.playback.is_playing);
                self.rearrange(|layout| layout.workspace = Workspace::Simulate);
                play.into()
            }
            Action::Restart => SimulateCommand::Restart.into(),
            Action::NextTimeout => SimulateCommand::ToNextTimeout.into(),
            Action::FirstStep => SimulateCommand::GoTo(0).into(),
            Action::LastStep => SimulateCommand::GoTo(usize::MAX).into(),
            Action::StepBack => SimulateCommand::GoTo(simulation.cursor.saturating_sub(1)).into(),
            Action::StepForward => SimulateCommand::GoTo(simulation.cursor + 1).into(),
            Action::OpenScenario => FileCommand::AskPath(Purpose::OpenScenario).into(),
            Action::SaveScenario if simulation.scenario.text.trim().is_empty() => {
                Command::Notify("The scenario is empty: take a step, or type one.".into())
            }
            Action::SaveScenario => {
                FileCommand::AskPath(Purpose::SaveScenario(simulation.scenario.id, None)).into()
            }
            Action::ExportTrace if simulation.trace.is_none() => {
                Command::Notify("There is no trace to export.".into())
            }
            Action::ExportTrace => FileCommand::AskPath(Purpose::ExportTrace).into(),
        };
        self.apply(command);
    }
}
