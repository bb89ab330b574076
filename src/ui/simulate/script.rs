//! The scenario as text, with the line of the cursor's step marked.

use eframe::egui::{self, Align2, Rect, Shape, Ui, pos2};

use crate::sim::scenario;
use crate::ui::command::SimulateCommand;
use crate::ui::kit::{advice, margin};
use crate::ui::state::View;
use crate::ui::theme::{self, Palette, size, space};

/// A scenario of more bytes than this is better edited in its file.
const LONGEST_EDITED: usize = 100_000;
const HINT: &str = "One input to a line";

/// Which line makes which step.
#[derive(Default)]
pub struct Script {
    /// Each line that takes steps, from 1, with the last of them. Empty while the text is retyped.
    lines: Vec<(usize, usize)>,
    lines_for: Option<u64>,
    followed: Option<usize>,
}

impl Script {
    pub fn show(&mut self, ui: &mut Ui, view: &mut View) {
        let simulation = &view.state.simulation;
        let text = &simulation.scenario.text;
        if text.len() > LONGEST_EDITED {
            return advice(
                ui,
                "This scenario is too long to edit here. Save it, and edit the file.",
            );
        }
        if self.lines_for.replace(simulation.revision) != Some(simulation.revision) {
            self.lines = match &simulation.trace {
                Some(trace) if !simulation.is_retyped => scenario::steps_by_line(text, trace),
                _ => Vec::new(),
            };
        }
        let area = egui::ScrollArea::vertical().id_salt("text").auto_shrink(false);
        area.show(ui, |ui| self.editor(ui, view));
    }

    fn editor(&mut self, ui: &mut Ui, view: &mut View) {
        let simulation = &view.state.simulation;
        let palette = Palette::of(ui);
        let highlight = ui.painter().add(Shape::Noop);
        let mut text = simulation.scenario.text.clone();
        let gutter = egui::Margin { left: size::STORY_MARGIN as i8, ..margin(space::S, space::XS) };
        // An id for each scenario, so that undo cannot bring one's text into another.
        let output = egui::TextEdit::multiline(&mut text)
            .id(egui::Id::new(simulation.scenario.id))
            .code_editor()
            .frame(egui::Frame::NONE.inner_margin(gutter))
            .hint_text(HINT)
            .desired_width(f32::INFINITY)
            .show(ui);
        let response = &output.response;
        ui.ctx().accesskit_node_builder(response.id, |node| node.set_label(HINT));
        if response.changed() {
            return view.send(SimulateCommand::Type(text));
        }

        let current = self.lines.iter().find(|(_, step)| *step >= simulation.cursor);
        let current = current.filter(|_| simulation.cursor > 0).map(|(line, _)| *line);
        let has_moved = std::mem::replace(&mut self.followed, current) != current;
        let click = response.interact_pointer_pos().filter(|_| response.clicked());
        let mut line = 1;
        let mut is_first_row = true;
        for row in &output.galley.rows {
            let rows = row.rect().translate(output.galley_pos.to_vec2()).y_range();
            let rect = Rect::from_x_y_ranges(response.rect.x_range(), rows);
            if is_first_row && current == Some(line) {
                ui.painter().set(highlight, Shape::rect_filled(rect, 0, palette.selection()));
                if has_moved {
                    ui.scroll_to_rect(rect, None);
                }
            }
            if ui.is_rect_visible(rect) {
                let so_far = &self.lines[..self.lines.partition_point(|(it, _)| *it <= line)];
                if let Some((_, step)) = so_far.last().filter(|it| is_first_row && it.0 == line) {
                    let corner = pos2(output.galley_pos.x - space::M, rect.center().y);
                    ui.painter().text(
                        corner,
                        Align2::RIGHT_CENTER,
                        step,
                        theme::small_font(),
                        palette.quiet,
                    );
                }
                if click.is_some_and(|it| rect.contains(it)) && !self.lines.is_empty() {
                    view.send(SimulateCommand::GoTo(so_far.last().map_or(0, |(_, step)| *step)));
                }
            }
            is_first_row = row.ends_with_newline;
            line += usize::from(row.ends_with_newline);
        }
    }
}
