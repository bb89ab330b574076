//! The frame: take in news from workers, draw every panel, then apply what they asked for.

use std::path::PathBuf;
use std::time::Duration;

use eframe::egui::{self, Context, Ui, ViewportCommand};

use super::command::{Command, DraftCommand, FileCommand, Next};

use super::pages::Page;
use super::recovery::Recovery;
use super::state::{State, View};
use super::system_fonts::SystemFonts;
use super::workbench::{Environment, Workbench};
use super::{dialogs, shell, theme};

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
        context.add_plugin(SystemFonts::default());
        let settings = creation.storage.and_then(|it| eframe::get_value(it, "settings"));
        let layout = creation.storage.and_then(|it| eframe::get_value(it, "workspaces"));
        let mut workbench = Workbench {
            context,
            state: State::new(settings.unwrap_or_default(), layout.unwrap_or_default()),
            shell: Default::default(),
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
            played_until: 0.0,
            is_starting: true,
            may_close: false,
            title: String::new(),
        };
        match environment.recovery_folder.map(Recovery::start) {
            Some(Ok((recovery, abandoned))) => {
                workbench.recovery = Some(recovery);
                workbench.state.abandoned = abandoned;
            }
            Some(Err(cause)) => workbench.report_recovery_failure(&cause),
            None => {}
        }
        workbench.state.layout.open(Page::Start);
        if let Some(file) = file {
            workbench.queue.push_back(FileCommand::LeaveNow(Next::File(file)).into());
        }
        if !workbench.state.abandoned.is_empty() {
            workbench.queue.push_back(Page::Start.into());
        }
        workbench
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
        let contents = &self.state.document.contents;
        let is_gone = |page: Page| page.entry().is_some_and(|id| contents.address(id).is_none());
        let instead = contents.first().map_or(Page::Overview, |block| Page::Table(block.id()));
        self.state.layout.close_where(is_gone, instead);
        self.state.layout.offer_table(instead);
        self.state.active_sheet.take_if(|it| it.entry().is_some_and(|id| spec.entry(id).is_none()));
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

        let mut view = View::new(&self.state, &mut self.queue);
        shell::take_shortcuts(&self.context, &mut view);
        match self.state.active_sheet {
            Some(id) => self.shell.grid(&self.state, id).take_keys(&self.context, &mut view, id),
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

    /// Whether a wait is too young to be shown.
    fn is_held(&self) -> bool {
        self.wait.as_ref().is_some_and(|wait| wait.grace_left().is_some())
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
        let mut view = View::new(&self.state, &mut self.queue);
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
        self.is_starting &= self.is_held();
        if !self.is_starting {
            self.shell.show(ui, &mut View::new(&self.state, &mut self.queue));
        }
        self.draw_dialog();
        self.apply_queue();
    }

    fn clear_color(&self, visuals: &egui::Visuals) -> [f32; 4] {
        visuals.panel_fill.to_normalized_gamma_f32()
    }

    fn raw_input_hook(&mut self, context: &Context, input: &mut egui::RawInput) {
        self.pacing.apply(context, input, self.is_held());
    }

    fn save(&mut self, storage: &mut dyn eframe::Storage) {
        // A table's page means nothing without its document.
        let mut layout = self.state.layout.clone();
        layout.close_where(|page| page.entry().is_some(), Page::Overview);
        eframe::set_value(storage, "workspaces", &layout);
        eframe::set_value(storage, "settings", &self.state.settings);
    }

    fn auto_save_interval(&self) -> Duration {
        STORE_INTERVAL
    }
}
