//! Small pieces that many panels use.

use eframe::egui::{
    self, Button, Color32, Label, Response, RichText, Sense, Ui, WidgetInfo, WidgetText, WidgetType,
};

use super::code;
use super::command::{AnalyseCommand, Command};
use super::edits::quick_fixes;
use super::jobs::{Job, Task};
use super::state::View;
use super::tabs::Tab;
use super::theme::{self, Palette, icons};
use crate::model::{Finding, Model, Variable};
use crate::spec::{Field, Part, Place, Spec};

pub const ROW_HEIGHT: f32 = 22.0;

/// Gives a widget the name by which a screen reader announces it.
pub fn named(response: Response, name: &str) -> Response {
    response.widget_info(|| WidgetInfo::labeled(WidgetType::Button, response.enabled(), name));
    response
}

pub fn button(ui: &mut Ui, icon: &str, text: &str) -> Response {
    named(ui.button(format!("{icon} {text}")), text)
}

pub fn primary_button(ui: &mut Ui, icon: &str, text: &str) -> Response {
    let palette = Palette::of(ui);
    named(
        ui.add(
            Button::new(RichText::new(format!("{icon} {text}")).color(palette.paper))
                .fill(palette.accent),
        ),
        text,
    )
}

pub fn icon_button(ui: &mut Ui, icon: &str, name: &str) -> Response {
    named(ui.add(Button::new(icon).frame_when_inactive(false)), name).on_hover_text(name)
}

/// Text that can be clicked, and looks like text until it is pointed at.
pub fn chip(ui: &mut Ui, text: impl Into<WidgetText>) -> Response {
    let response = ui
        .add(Label::new(text).sense(Sense::click()))
        .on_hover_cursor(egui::CursorIcon::PointingHand);
    if response.hovered() || response.has_focus() {
        ui.painter().hline(
            response.rect.x_range(),
            response.rect.bottom(),
            (1.0, Palette::of(ui).accent),
        );
    }
    response
}

pub fn bold(text: impl Into<String>) -> RichText {
    RichText::new(text).font(theme::bold_font(13.0))
}

/// Messages mark names with backticks, which are for a terminal.
pub fn status(icon: &str, text: &str, colour: Color32) -> RichText {
    RichText::new(format!("{icon} {}", text.replace('`', ""))).color(colour)
}

pub fn variable_name(ui: &Ui, variable: &Variable) -> RichText {
    status(theme::role_icon(variable.role), &variable.name, Palette::of(ui).role(variable.role))
        .monospace()
}

pub fn formula(ui: &Ui, text: &str, model: &Model) -> egui::text::LayoutJob {
    code::coloured(text, model, &Palette::of(ui), &[])
}

/// What an empty panel says: what it is for, and what to do next.
pub fn advice(ui: &mut Ui, text: &str) {
    ui.add(Label::new(RichText::new(text).weak()).wrap());
}

pub fn text_box(ui: &mut Ui, text: &mut String, hint: &str, width: f32) -> Response {
    hinted(ui, egui::TextEdit::singleline(text).desired_width(width), hint)
}

/// The hint is also what a screen reader calls the field.
pub fn hinted(ui: &mut Ui, field: egui::TextEdit, hint: &str) -> Response {
    let response = ui.add(field.hint_text(hint.to_string()));
    ui.ctx().accesskit_node_builder(response.id, |node| node.set_label(hint));
    response
}

pub fn was_entered(response: &Response) -> bool {
    response.lost_focus()
        && response
            .ctx
            .input_mut(|input| input.consume_key(egui::Modifiers::NONE, egui::Key::Enter))
}

pub fn place_title(spec: &Spec, place: Place) -> String {
    let Some(id) = place.entry() else { return format!("Specification, {}", place.part()) };
    let name = Some(spec.text(id.name()))
        .filter(|name| !name.trim().is_empty())
        .unwrap_or_else(|| format!("unnamed {}", id.section.noun()));
    if place.part() == Part::Field(Field::Name) {
        name
    } else {
        format!("{name}, {}", place.part())
    }
}

pub fn place_link(ui: &mut Ui, view: &mut View, place: Place) {
    let text =
        RichText::new(place_title(view.state.document.spec(), place)).color(Palette::of(ui).accent);
    view.send_if(chip(ui, text).clicked(), Command::Reveal(place));
}

/// A finding in full: what is wrong, an example, and what can be done about it.
pub fn finding(ui: &mut Ui, view: &mut View, finding: &Finding, shows_place: bool) {
    let palette = Palette::of(ui);
    let problem = &finding.problem;
    ui.horizontal_wrapped(|ui| {
        let kind = status(
            theme::severity_icon(finding.severity),
            problem.kind.name(),
            palette.severity(finding.severity),
        );
        view.send_if(chip(ui, kind).clicked(), Command::Reveal(finding.place));
        if shows_place {
            place_link(ui, view, finding.place);
        }
        ui.label(code::sentence(&problem.message, palette.text));
        if let Some(example) = &finding.example {
            ui.weak("For example:");
            ui.label(formula(ui, &format!("{example}."), view.state.document.machine()));
        }
        if finding.reachable == Some(false) {
            ui.weak("Only in states that cannot be reached.");
        } else if problem.kind.is_fault() && !view.state.document.checked.can_run {
            ui.weak("Whether it can be reached is checked once the errors are mended.");
        }
        let mut fixes = quick_fixes(finding, view.state.settings.check_seconds);
        if fixes.is_empty()
            && let Some(hint) = &problem.hint
        {
            ui.label(code::sentence(hint, palette.quiet));
        }
        if let Some(scenario) = &finding.scenario
            && button(ui, icons::PLAY, "Show me").clicked()
        {
            view.send(Command::replay(scenario));
        }
        let has_more = fixes.len() > 2;
        fixes.truncate(if has_more { 1 } else { 2 });
        for fix in fixes {
            view.send_if(button(ui, icons::WRENCH, &fix.label).clicked(), fix.command);
        }
        if has_more && ui.button("Other fixes…").clicked() {
            view.send(Command::QuickFix(finding.clone().into()));
        }
    });
}

/// A button to start, or one to stop with the progress beside it. Says whether to start.
pub fn run_or_stop<T>(
    ui: &mut Ui,
    view: &mut View,
    job: Option<&Job<T>>,
    tab: Tab,
    label: &str,
) -> bool {
    let Some(job) = job else { return primary_button(ui, icons::PLAY, label).clicked() };
    view.send_if(
        button(ui, icons::STOP, if job.is_stopping() { "Stopping" } else { "Stop" }).clicked(),
        AnalyseCommand::Stop(tab),
    );
    match job.progress() {
        (_, 0) => ui.weak("Working…"),
        (done, total) => ui.add(
            egui::ProgressBar::new(done as f32 / total as f32)
                .text(format!("{done} of {total}"))
                .desired_width(110.0),
        ),
    };
    false
}

/// A task's result if it has one. Otherwise it shows the error, or `empty` if it has not been run.
pub fn outcome<'a, T>(ui: &mut Ui, view: &View, task: &'a Task<T>, empty: &str) -> Option<&'a T> {
    let palette = Palette::of(ui);
    match &task.result {
        None => advice(ui, empty),
        Some(Err(error)) => {
            ui.label(status(icons::X_CIRCLE, error, palette.bad));
        }
        Some(Ok(_)) if task.revision != view.state.document.history.revision() => {
            ui.label(status(
                icons::CLOCK_COUNTER_CLOCKWISE,
                "Stale: the specification has changed since.",
                palette.caution,
            ));
        }
        Some(Ok(_)) => {}
    }
    task.value()
}

/// A list of any length in columns, of which only the visible rows are drawn. The last column takes
/// the width that is left.
pub fn list(
    ui: &mut Ui,
    columns: &[(&str, f32)],
    rows: usize,
    mut cell: impl FnMut(&mut Ui, usize, usize),
) {
    let layout = egui::Layout::left_to_right(egui::Align::Center);
    let mut table = egui_extras::TableBuilder::new(ui)
        .id_salt(columns[0].0)
        .striped(true)
        .auto_shrink(false)
        .min_scrolled_height(0.0)
        .cell_layout(layout);
    for (index, (_, width)) in columns.iter().enumerate() {
        let column = if index + 1 == columns.len() {
            egui_extras::Column::remainder()
        } else {
            egui_extras::Column::initial(*width).resizable(true)
        };
        table = table.column(column.clip(true));
    }
    let table = table.header(ROW_HEIGHT, |mut header| {
        for (title, _) in columns {
            header.col(|ui| {
                ui.label(bold(*title));
            });
        }
    });
    table.body(|body| {
        body.rows(ROW_HEIGHT, rows, |mut row| {
            let index = row.index();
            for column in 0..columns.len() {
                row.col(|ui| cell(ui, index, column));
            }
        });
    });
}

/// Rows whose heights differ and are learnt as they are seen. Only the visible ones are drawn.
pub fn flowing_rows(ui: &mut Ui, count: usize, mut row: impl FnMut(&mut Ui, usize)) {
    let id = ui.id().with("row heights");
    let mut heights: Vec<f32> = ui.data_mut(|data| data.remove_temp(id)).unwrap_or_default();
    heights.resize(count, 2.0 * ROW_HEIGHT);
    egui::ScrollArea::vertical().auto_shrink(false).show_viewport(ui, |ui, viewport| {
        let mut index = 0;
        let mut top = 0.0;
        while index < count && top + heights[index] < viewport.top() {
            top += heights[index];
            index += 1;
        }
        ui.add_space(top);
        while index < count && top < viewport.bottom() {
            let before = ui.cursor().top();
            ui.push_id(index, |ui| row(ui, index));
            heights[index] = ui.cursor().top() - before;
            top += heights[index];
            index += 1;
        }
        ui.add_space(heights[index..].iter().sum());
    });
    ui.data_mut(|data| data.insert_temp(id, heights));
}

/// A dialog's buttons. Gives which was clicked. The last, which is added here, closes the dialog.
pub fn button_row<'a>(ui: &mut Ui, labels: impl IntoIterator<Item = &'a str>) -> Option<usize> {
    ui.add_space(6.0);
    let row = ui.horizontal(|ui| {
        let clicks: Vec<_> = labels.into_iter().map(|label| ui.button(label).clicked()).collect();
        if ui.button(if clicks.is_empty() { "Close" } else { "Cancel" }).clicked() {
            ui.close();
        }
        clicks.iter().position(|is_clicked| *is_clicked)
    });
    row.inner
}
