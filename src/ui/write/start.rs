//! The first thing seen: ways to begin, and any work that a crash has left.

use eframe::egui::{self, Label, RichText, Sense, StrokeKind, Ui, UiBuilder, vec2};

use super::thumbnail::{self, Thumbnail};
use crate::samples::SAMPLES;
use crate::ui::actions::Action;
use crate::ui::command::{FileCommand, Next};
use crate::ui::jobs::{Job, Task};
use crate::ui::kit::{
    NavigationRow, advice, bold, button, caption, named, primary_button, status, title,
};
use crate::ui::state::View;
use crate::ui::theme::{Palette, icons, line, radius, size, space};

/// The start page.
#[derive(Default)]
pub struct Start {
    /// One for each sample.
    pictures: Task<Vec<Thumbnail>>,
}

impl Start {
    pub fn show(&mut self, ui: &mut Ui, view: &mut View) {
        let page = ui.available_rect_before_wrap();
        let spare = (page.width() - size::GALLERY).max(0.0);
        let column = UiBuilder::new().max_rect(page.shrink2(vec2((spare / 2.0).round(), 0.0)));
        ui.scope_builder(column, |ui| {
            ui.add_space(space::S);
            ui.label(title("SCR Workbench"));
            advice(
                ui,
                "Write requirements as tables, step through them, and prove what they guarantee.",
            );
            ui.add_space(space::XS);
            abandoned(ui, view);
            beginnings(ui, view);
            recent(ui, view);
            caption(ui, "Samples");
            self.samples(ui, view);
        });
    }

    fn samples(&mut self, ui: &mut Ui, view: &mut View) {
        self.pictures.poll();
        if self.pictures.job.is_none() && self.pictures.result.is_none() {
            let draw = |_: &_| Ok(SAMPLES.iter().map(|it| Thumbnail::of(it.text)).collect());
            self.pictures.job = Some(Job::start(ui.ctx(), None, draw));
        }
        ui.spacing_mut().item_spacing = egui::Vec2::splat(space::M);
        let room = ui.available_width() + space::M;
        let columns = ((room / (size::CARD + space::M)) as usize).max(1);
        let width = (room / columns as f32 - space::M).floor();
        for first in (0..SAMPLES.len()).step_by(columns) {
            ui.horizontal(|ui| {
                for index in first..SAMPLES.len().min(first + columns) {
                    self.card(ui, view, index, width);
                }
            });
        }
    }

    fn card(&self, ui: &mut Ui, view: &mut View, index: usize, width: f32) {
        let palette = Palette::of(ui);
        let sample = &SAMPLES[index];
        let height = size::THUMBNAIL + 3.0 * size::CONTROL;
        let (rect, response) = ui.allocate_exact_size(vec2(width, height), Sense::click());
        let response =
            named(response, sample.title).on_hover_cursor(egui::CursorIcon::PointingHand);
        view.send_if(response.clicked(), FileCommand::Leave(Next::Sample(index)));

        let (picture, words) = rect.split_top_bottom_at_y(rect.top() + size::THUMBNAIL);
        let corners = egui::CornerRadius { sw: 0, se: 0, ..radius::CARD.into() };
        ui.painter().rect_filled(picture, corners, palette.shade);
        if let Some(pictures) = self.pictures.value() {
            thumbnail::paint(ui, &pictures[index], picture.shrink(space::S));
        }
        let is_lit = response.hovered() || response.has_focus();
        let outline = if is_lit { palette.accent } else { palette.rule };
        ui.painter().rect_stroke(rect, radius::CARD, (line::HAIR, outline), StrokeKind::Inside);
        let words = UiBuilder::new().max_rect(words.shrink2(vec2(space::M, space::S)));
        let ui = &mut ui.new_child(words.layout(egui::Layout::top_down(egui::Align::Min)));
        ui.spacing_mut().item_spacing.y = space::HAIR;
        ui.add(Label::new(bold(sample.title)).truncate());
        let mut summary = crate::ui::code::prose(sample.summary, palette.quiet);
        summary.wrap.max_rows = 2;
        summary.wrap.max_width = ui.available_width();
        ui.label(ui.painter().layout_job(summary));
    }
}

fn abandoned(ui: &mut Ui, view: &mut View) {
    for (index, abandoned) in view.state.abandoned.iter().enumerate() {
        let title = &abandoned.copy.title;
        ui.horizontal_wrapped(|ui| {
            let text = format!("Unsaved work on {title} was left behind.");
            ui.label(status(icons::WARNING, &text, Palette::of(ui).caution));
            let recover = named(ui.button("Recover"), &format!("Recover {title}"));
            view.send_if(recover.clicked(), FileCommand::Leave(Next::Abandoned(index)));
            view.send_if(ui.button("Discard").clicked(), FileCommand::Discard(index));
        });
    }
}

fn beginnings(ui: &mut Ui, view: &mut View) {
    ui.horizontal_wrapped(|ui| {
        view.send_if(
            primary_button(ui, icons::FILE_PLUS, "New specification").clicked(),
            Action::New,
        );
        view.send_if(button(ui, icons::FOLDER_OPEN, "Open a file…").clicked(), Action::Open);
        view.send_if(button(ui, icons::SIGNPOST, "Take the tour").clicked(), Action::Tour);
        ui.weak("Two minutes, from a violation to its fix.");
    });
}

fn recent(ui: &mut Ui, view: &mut View) {
    let paths = &view.state.settings.recent;
    if paths.is_empty() {
        return;
    }
    caption(ui, "Recent");
    ui.scope(|ui| {
        ui.set_max_width(ui.available_width().min(size::READING));
        ui.spacing_mut().item_spacing.y = 0.0;
        for path in paths {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let row = NavigationRow {
                label: RichText::new(format!("{} {name}", icons::FILE_TEXT)).into(),
                remark: path.parent().unwrap_or(path).display().to_string().into(),
                ..NavigationRow::new(&path.display().to_string())
            };
            view.send_if(row.show(ui).clicked(), FileCommand::Leave(Next::File(path.clone())));
        }
    });
}
