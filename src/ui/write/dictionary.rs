//! A dictionary: its tools, its grid, and what the checks say of it.

use eframe::egui::{self, Align, Layout, Ui};

use crate::spec::{Place, Section};
use crate::ui::actions::Action;
use crate::ui::findings;
use crate::ui::grid::{Grid, Operation};
use crate::ui::kit::{self, advice, button, icon_button, text_box, title};
use crate::ui::pages::SheetId;
use crate::ui::state::View;
use crate::ui::theme::{icons, size, space};

pub fn show(ui: &mut Ui, view: &mut View, grid: &mut Grid, section: Section) {
    let id = SheetId::Dictionary(section);
    let sheet = grid.prepare(view, id);
    ui.horizontal(|ui| {
        ui.label(title(section.title()));
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            view.send_if(
                icon_button(ui, icons::SIDEBAR_SIMPLE, "Inspector").clicked(),
                Action::Inspector,
            );
            if section == Section::Assertions {
                view.send_if(
                    button(ui, icons::PLUS, "From a pattern…").clicked(),
                    Action::NewAssertion,
                );
            }
            let keys = ui.ctx().format_shortcut(&Operation::ADD_ROW.shortcut());
            if button(ui, icons::PLUS, "Row").on_hover_text(keys).clicked() {
                grid.operate(view, &sheet, Operation::ADD_ROW);
            }
            text_box(
                ui,
                &mut grid.filter,
                "Filter rows",
                size::SHORT_FIELD.min(ui.available_width()),
            );
        });
    });
    advice(ui, purpose(section));
    ui.add_space(space::XS);
    let cursor = grid.caret(view.state, id).and_then(|(place, _)| place.entry());
    egui::Panel::bottom(ui.id().with("findings"))
        .show_separator_line(false)
        .frame(egui::Frame::NONE.inner_margin(kit::margin(0.0, space::XS)))
        .show(ui, |ui| {
            // Those of the entry at the cursor come first.
            let document = &view.state.document;
            let cursor = cursor.filter(|id| id.section == section);
            let mut shown = cursor.map(|id| document.findings_in(id)).unwrap_or_default();
            let is_elsewhere = |place: Place| {
                place.entry().is_some_and(|id| id.section == section && Some(id) != cursor)
            };
            shown.extend(document.checked.findings.iter().filter(|it| is_elsewhere(it.place)));
            findings::first_of(ui, view, &shown, true);
        });
    grid.show(ui, view, &sheet);
}

fn purpose(section: Section) -> &'static str {
    match section {
        Section::Constants => "Named values and functions, such as Limit or clamp(x, low, high).",
        Section::Types => "Named ranges and lists of values, such as 0..100 or {Low, High}.",
        Section::ModeClasses => {
            "What the system remembers that it is doing. Each has a mode table."
        }
        Section::Variables => {
            "Monitored variables are inputs. Terms and controlled variables have a table or a value."
        }
        Section::Assumptions => {
            "What always holds of the environment. To rule something out, write NOT before it. Every proof rests on these."
        }
        Section::Assertions => {
            "What the tables must guarantee. Verify proves each, or shows how it fails."
        }
        Section::Requirements => {
            "What was asked for. Cite an id from any entry or row, and the inspector lists where it is met."
        }
        Section::Accepted => {
            "Warnings and vacuous proofs that have been set aside, each with its reason. Accept one from its details."
        }
        Section::Tables | Section::Panel => "",
    }
}
