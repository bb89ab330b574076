//! Tests a program against the specification.

use std::time::Duration;

use eframe::egui::{self, Ui};

use crate::exchange::conform::Request;
use crate::ui::command::{AnalyseCommand, Command, SimulateCommand};
use crate::ui::kit::{button, hinted, status, text_box};
use crate::ui::pages::Page;
use crate::ui::state::View;
use crate::ui::theme::{Palette, icons, size};
use crate::ui::widgets::{outcome, run_or_stop};

/// The program to test, and how.
pub struct Conform {
    program: String,
    arguments: String,
    random_runs: usize,
    reply_seconds: u64,
}

impl Default for Conform {
    fn default() -> Self {
        Conform {
            program: String::new(),
            arguments: String::new(),
            random_runs: 100,
            reply_seconds: 5,
        }
    }
}

impl Conform {
    pub fn show(&mut self, ui: &mut Ui, view: &mut View) {
        super::sheet(ui, view, Page::Conform, |ui, view| {
            ui.set_max_width(ui.available_width().min(size::READING));
            self.form(ui, view);
        });
    }

    fn form(&mut self, ui: &mut Ui, view: &mut View) {
        let task = &view.state.results.conform;
        let palette = Palette::of(ui);
        text_box(ui, &mut self.program, "Program", f32::INFINITY);
        let arguments = egui::TextEdit::multiline(&mut self.arguments).desired_rows(2);
        hinted(ui, arguments.desired_width(f32::INFINITY), "Arguments, one to a line");
        ui.horizontal_wrapped(|ui| {
            if ui
                .add_enabled_ui(!self.program.trim().is_empty(), |ui| {
                    run_or_stop(ui, view, task.job.as_ref(), Page::Conform, "Test the program")
                })
                .inner
            {
                let command = [self.program.trim()]
                    .into_iter()
                    .chain(self.arguments.lines())
                    .map(Into::into)
                    .collect();
                view.send(AnalyseCommand::Conform(Request {
                    command,
                    random_runs: self.random_runs,
                    reply_time: Duration::from_secs(self.reply_seconds),
                }));
            }
            ui.add(egui::DragValue::new(&mut self.random_runs).suffix(" random runs"));
            ui.add(
                egui::DragValue::new(&mut self.reply_seconds).range(1..=3600).suffix(" s to reply"),
            );
        });
        let Some(report) = outcome(
            ui,
            view,
            task,
            "Starts your program, and holds its outputs to the tables. It is sent lines such as\n\
             {\"reset\":true}\n{\"set\":\"mDoor\",\"value\":\"Open\"}\n{\"wait\":500}\n\
             and answers each with every controlled variable:\n{\"cLamp\":\"On\"}",
        ) else {
            return;
        };
        let Some(failure) = &report.failure else {
            let (icon, colour) = if report.is_complete {
                (icons::CHECK_CIRCLE, palette.good)
            } else {
                (icons::HOURGLASS, palette.caution)
            };
            ui.label(status(icon, &report.summary(), colour));
            return;
        };
        ui.label(status(icons::X_CIRCLE, &failure.message, palette.bad));
        view.send_if(
            button(ui, icons::PLAY, "Replay").clicked(),
            SimulateCommand::Replay { text: failure.scenario.clone(), to_failure: false },
        );
        view.send_if(
            button(ui, icons::FLOPPY_DISK, "Save as scenario").clicked(),
            Command::save_as("scenario", failure.scenario.clone()),
        );
    }
}
