//! The frame: take in news from workers, draw every panel, then apply what they asked for.

use std::path::PathBuf;

use eframe::egui::{self, Context, Ui};
use egui_dock::{DockArea, DockState};

use super::command::{Command, DraftCommand, FileCommand, Next};
use super::dialogs::Dialog;
use super::document::Document;
use super::grid::SheetId;
use super::handlers::{Disk, Journey};
use super::pacing::Pacing;
use super::panels::{Panels, Viewer};
use super::state::{State, View};
use super::tabs::{self, Tab};
use super::{menu, theme};
use crate::spec::Spec;

/// What the window may use of the desktop around it.
#[derive(Default)]
pub struct Environment {
    pub recovery_folder: Option<PathBuf>,
    pub has_file_dialogs: bool,
}

pub struct Workbench {
    pub(super) context: Context,
    pub(super) state: State,
    pub(super) dock: DockState<Tab>,
    pub(super) panels: Panels,
    pub(super) dialog: Option<Dialog>,
    pub(super) disk: Disk,
    pub(super) journey: Journey,
    pub(super) next_play_at: f64,
    pub(super) may_close: bool,
    pacing: Pacing,
    title: String,
    buttons_seen: Vec<(Tab, f32)>,
}

impl Workbench {
    pub fn new(
        creation: &eframe::CreationContext,
        environment: Environment,
        file: Option<PathBuf>,
    ) -> Workbench {
        let context = creation.egui_ctx.clone();
        theme::install(&context);
        let mut state = State {
            document: Document::new(Spec::default(), None, None),
            simulation: Default::default(),
            results: Default::default(),
            settings: creation
                .storage
                .and_then(|it| eframe::get_value(it, "settings"))
                .unwrap_or_default(),
            active_sheet: None,
            revealed: None,
            uses_of: None,
            notice: None,
            abandoned: Vec::new(),
            sample: None,
            has_dialog: false,
        };
        let dock = creation.storage.and_then(|it| eframe::get_value(it, "layout"));
        let mut workbench = Workbench {
            disk: Disk::new(&context, environment, &mut state),
            context,
            state,
            dock: dock.unwrap_or_else(|| DockState::new(Vec::new())),
            panels: Panels::default(),
            dialog: None,
            journey: Journey::default(),
            next_play_at: 0.0,
            may_close: false,
            pacing: Pacing::default(),
            title: String::new(),
            buttons_seen: Vec::new(),
        };
        tabs::open(&mut workbench.dock, Tab::Start);
        file.into_iter()
            .for_each(|file| workbench.apply(FileCommand::LeaveNow(Next::File(file)).into()));
        if !workbench.state.abandoned.is_empty() {
            tabs::open(&mut workbench.dock, Tab::Start);
        }
        workbench
    }

    pub fn spec(&self) -> &Spec {
        self.state.document.spec()
    }

    /// Whether any worker has yet to report.
    pub fn is_busy(&self) -> bool {
        let State { document, results, simulation, .. } = &self.state;
        document.check.is_some()
            || results.is_busy()
            || simulation.search.is_some()
            || simulation.rerun.is_some()
    }

    pub(super) fn is_showing(&self, tab: Tab) -> bool {
        self.dock.iter_leaves().any(|(_, leaf)| leaf.tabs.get(leaf.active.0) == Some(&tab))
    }

    fn catch_up(&mut self) {
        self.state.document.update(&self.context, self.state.settings.check_seconds);
        self.follow_analyses();
        self.follow_simulation();
        self.follow_disk();
        let spec = self.state.document.spec();
        tabs::close(&mut self.dock, |tab| tab.entry().is_some_and(|id| spec.entry(id).is_none()));
        let document = &self.state.document;
        let title = format!(
            "{}{} — SCR Workbench",
            document.title(),
            if document.has_unsaved_work() { " •" } else { "" }
        );
        if title != self.title {
            self.context.send_viewport_cmd(egui::ViewportCommand::Title(title.clone()));
            self.title = title;
        }
        self.state.has_dialog = self.dialog.is_some();
    }

    fn take_input(&mut self, commands: &mut Vec<Command>) {
        let (is_closing, dropped) = self.context.input(|input| {
            (
                input.viewport().close_requested(),
                input.raw.dropped_files.first().map(|file| file.path().to_path_buf()),
            )
        });
        if is_closing && !self.may_close {
            self.context.send_viewport_cmd(egui::ViewportCommand::CancelClose);
            commands.push(FileCommand::Leave(Next::Quit).into());
        }
        commands.extend(dropped.map(super::handlers::command_for_file));
        if self.dialog.is_some() {
            return;
        }
        let is_shown = |id: &SheetId| {
            self.dock
                .iter_all_tabs()
                .any(|(_, tab)| SheetId::of(*tab) == Some(*id) && self.is_showing(*tab))
        };
        let sheet = self.state.active_sheet.filter(is_shown);
        let mut view = View { state: &self.state, commands };
        menu::take_shortcuts(&self.context, &mut view);
        match sheet {
            Some(id) => self.panels.grid(id).take_keys(&self.context, &mut view, id),
            None => view.send_if(self.state.document.draft.is_some(), DraftCommand::Commit),
        }
    }

    fn apply_all(&mut self, commands: &mut Vec<Command>) {
        if commands.is_empty() {
            return;
        }
        commands.drain(..).for_each(|command| self.apply(command));
        self.catch_up();
        self.context.request_repaint();
    }
}

impl eframe::App for Workbench {
    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        let mut commands = Vec::new();
        self.catch_up();
        self.take_input(&mut commands);
        self.apply_all(&mut commands);
        let mut view = View { state: &self.state, commands: &mut commands };
        egui::Panel::top("menu").show(ui, |ui| menu::bar(ui, &mut view));
        egui::Panel::bottom("status").show(ui, |ui| menu::status_line(ui, &mut view));
        egui::Panel::left("outline")
            .default_size(205.0)
            .show(ui, |ui| self.panels.outline.show(ui, &mut view));
        let bottom =
            egui::Panel::bottom("bottom").resizable(true).default_size(185.0).min_size(70.0);
        bottom.show(ui, |ui| self.panels.show_bottom(ui, &mut view));
        let mut style = egui_dock::Style::from_egui(ui.style());
        (style.tab.tab_body.inner_margin, style.tab_bar.bg_fill) =
            (egui::Margin::same(8), theme::Palette::of(ui).shade);
        style.tab.tab_body.corner_radius = egui::CornerRadius::ZERO;
        style.tab_bar.corner_radius = egui::CornerRadius::ZERO;
        style.tab_bar.show_scroll_bar_on_overflow = false;
        // Wide enough to part the two rows of tabs when both are full.
        (style.separator.width, style.separator.color_idle) = (4.0, theme::Palette::of(ui).rule);
        let dock = DockArea::new(&mut self.dock)
            .style(style)
            .show_leaf_collapse_buttons(false)
            .show_leaf_close_all_buttons(false);
        let mut viewer = Viewer { panels: &mut self.panels, view: &mut view, buttons: Vec::new() };
        dock.show_inside(ui, &mut viewer);
        if tabs::scroll_to_active(&mut self.dock, &viewer.buttons, &mut self.buttons_seen) {
            self.context.request_repaint();
        }
        self.dialog.take_if(|dialog| !dialog.show(&self.context, &mut view));
        if self.state.has_dialog != self.dialog.is_some() {
            self.context.request_repaint();
        }
        self.apply_all(&mut commands);
    }

    fn clear_color(&self, visuals: &egui::Visuals) -> [f32; 4] {
        visuals.panel_fill.to_normalized_gamma_f32()
    }

    fn raw_input_hook(&mut self, context: &Context, input: &mut egui::RawInput) {
        self.pacing.apply(context, input);
    }

    fn save(&mut self, storage: &mut dyn eframe::Storage) {
        // A table's tab means nothing without its document.
        let mut layout = self.dock.clone();
        tabs::close(&mut layout, |tab| tab.entry().is_some());
        eframe::set_value(storage, "layout", &layout);
        eframe::set_value(storage, "settings", &self.state.settings);
    }

    fn auto_save_interval(&self) -> std::time::Duration {
        std::time::Duration::from_secs(300)
    }
}
