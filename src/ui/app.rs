//! The frame: take in news from workers, draw every panel, then apply what they asked for.

use std::path::PathBuf;
use std::time::Duration;

use eframe::egui::{self, Context, Ui, ViewportCommand};
use egui_dock::{DockArea, DockState};

use super::command::{Command, DraftCommand, FileCommand, Next};
use super::panels::Viewer;
use super::recovery::Recovery;
use super::state::{State, View};
use super::tabs::{self, Tab};
use super::workbench::{Environment, Workbench};
use super::{dialogs, menu, status, theme};

const OUTLINE_WIDTH: f32 = 205.0;
const BOTTOM_HEIGHT: f32 = 185.0;
const LEAST_BOTTOM_HEIGHT: f32 = 70.0;
/// How often the layout and the settings are stored. Each time wakes an idle window.
const STORE_INTERVAL: Duration = Duration::from_secs(300);

impl Workbench {
    pub fn new(
        creation: &eframe::CreationContext,
        environment: Environment,
        file: Option<PathBuf>,
    ) -> Workbench {
        let context = creation.egui_ctx.clone();
        theme::install(&context);
        let settings = creation.storage.and_then(|it| eframe::get_value(it, "settings"));
        let layout = creation.storage.and_then(|it| eframe::get_value(it, "layout"));
        let mut workbench = Workbench {
            context,
            state: State::new(settings.unwrap_or_default()),
            dock: layout.unwrap_or_else(|| DockState::new(Vec::new())),
            panels: Default::default(),
            dialog: None,
            wait: None,
            queue: Default::default(),
            desktop_requests: Vec::new(),
            pacing: Default::default(),
            file_dialog: environment.file_dialog,
            recovery: None,
            kept: Default::default(),
            watcher: None,
            journey: Default::default(),
            rerun: Default::default(),
            next_play_at: 0.0,
            may_close: false,
            title: String::new(),
            tabs_seen: Vec::new(),
        };
        match environment.recovery_folder.map(Recovery::start) {
            Some(Ok((recovery, abandoned))) => {
                workbench.recovery = Some(recovery);
                workbench.state.abandoned = abandoned;
            }
            Some(Err(cause)) => workbench.report_recovery_failure(&cause),
            None => {}
        }
        tabs::open(&mut workbench.dock, Tab::Start);
        if let Some(file) = file {
            workbench.queue.push_back(FileCommand::LeaveNow(Next::File(file)).into());
        }
        if !workbench.state.abandoned.is_empty() {
            workbench.queue.push_back(Tab::Start.into());
        }
        workbench
    }

    fn is_showing(&self, tab: Tab) -> bool {
        self.dock.iter_leaves().any(|(_, leaf)| leaf.tabs.get(leaf.active.0) == Some(&tab))
    }

    fn catch_up(&mut self) {
        self.follow_wait();
        self.follow_disk();
        self.state.document.update(&self.context, self.state.settings.check_seconds);
        self.follow_analyses();
        self.follow_exports();
        self.follow_renamings();
        self.follow_simulation();
        self.keep_unsaved_work();
        let spec = self.state.document.spec();
        tabs::close(&mut self.dock, |tab| tab.entry().is_some_and(|id| spec.entry(id).is_none()));
        let mark = if self.state.has_unsaved_work() { " •" } else { "" };
        let title = format!("{}{mark} — SCR Workbench", self.state.document.title());
        if title != self.title {
            self.context.send_viewport_cmd(ViewportCommand::Title(title.clone()));
            self.title = title;
        }
    }

    fn take_desktop_requests(&mut self) {
        if self.context.input(|input| input.viewport().close_requested()) && !self.may_close {
            self.context.send_viewport_cmd(ViewportCommand::CancelClose);
            self.cancel_wait();
            self.dialog = None;
            self.desktop_requests.push(FileCommand::Leave(Next::Quit).into());
        }
        let dropped = self
            .context
            .input(|input| input.raw.dropped_files.first().map(|file| file.path().to_path_buf()));
        if let Some(path) = dropped
            && !self.is_modal()
        {
            self.desktop_requests.push(Command::open_dropped(path));
        }
        if self.pacing.is_idle() {
            self.queue.extend(self.desktop_requests.drain(..));
        }
    }

    fn take_keys(&mut self) {
        if self.is_modal() {
            return;
        }
        let sheet = self.state.active_sheet.filter(|sheet| self.is_showing(sheet.tab()));
        let mut view = View { state: &self.state, commands: &mut self.queue };
        menu::take_shortcuts(&self.context, &mut view);
        match sheet {
            Some(id) => self.panels.grid(id).take_keys(&self.context, &mut view, id),
            None => view.send_if(self.state.document.draft.is_some(), DraftCommand::Commit),
        }
    }

    /// Commands that follow one that has to wait stay in the queue until it is done.
    fn apply_queue(&mut self) {
        if self.queue.is_empty() || self.is_waiting() {
            return;
        }
        while !self.is_waiting()
            && let Some(command) = self.queue.pop_front()
        {
            self.apply(command);
        }
        self.catch_up();
        self.context.request_repaint();
    }

    fn draw_panels(&mut self, ui: &mut Ui) {
        let mut view = View { state: &self.state, commands: &mut self.queue };
        egui::Panel::top("menu").show(ui, |ui| menu::bar(ui, &mut view));
        egui::Panel::bottom("status").show(ui, |ui| status::show(ui, &mut view));
        egui::Panel::left("outline")
            .default_size(OUTLINE_WIDTH)
            .show(ui, |ui| self.panels.outline.show(ui, &mut view));
        egui::Panel::bottom("bottom")
            .resizable(true)
            .default_size(BOTTOM_HEIGHT)
            .min_size(LEAST_BOTTOM_HEIGHT)
            .show(ui, |ui| self.panels.show_bottom(ui, &mut view));
        let mut viewer = Viewer { panels: &mut self.panels, view: &mut view, buttons: Vec::new() };
        DockArea::new(&mut self.dock)
            .style(theme::dock_style(ui))
            .show_leaf_collapse_buttons(false)
            .show_leaf_close_all_buttons(false)
            .show_inside(ui, &mut viewer);
        if tabs::scroll_to_active(&mut self.dock, &viewer.buttons, &mut self.tabs_seen) {
            self.context.request_repaint();
        }
    }

    fn draw_dialog(&mut self) {
        if let Some(wait) = &self.wait {
            if let Some(time) = wait.grace_left() {
                self.context.request_repaint_after(time);
            } else if dialogs::show_wait(&self.context, &wait.title) {
                self.cancel_wait();
            }
            return;
        }
        let mut view = View { state: &self.state, commands: &mut self.queue };
        if let Some(dialog) = &mut self.dialog
            && !dialog.show(&self.context, &mut view)
        {
            self.dialog = None;
            self.pacing.lower_guard();
            self.context.request_repaint();
        }
    }
}

impl eframe::App for Workbench {
    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        self.catch_up();
        self.take_desktop_requests();
        self.take_keys();
        self.apply_queue();
        self.draw_panels(ui);
        self.draw_dialog();
        self.apply_queue();
    }

    fn clear_color(&self, visuals: &egui::Visuals) -> [f32; 4] {
        visuals.panel_fill.to_normalized_gamma_f32()
    }

    fn raw_input_hook(&mut self, context: &Context, input: &mut egui::RawInput) {
        let is_held = self.wait.as_ref().is_some_and(|wait| wait.grace_left().is_some());
        self.pacing.apply(context, input, is_held);
    }

    fn save(&mut self, storage: &mut dyn eframe::Storage) {
        // A table's tab means nothing without its document.
        let mut layout = self.dock.clone();
        tabs::close(&mut layout, |tab| tab.entry().is_some());
        eframe::set_value(storage, "layout", &layout);
        eframe::set_value(storage, "settings", &self.state.settings);
    }

    fn auto_save_interval(&self) -> Duration {
        STORE_INTERVAL
    }
}
