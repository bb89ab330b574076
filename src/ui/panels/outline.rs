//! The list of dictionaries and tables, each with its worst finding.

use eframe::egui::{self, RichText, Ui};

use crate::model::Severity;
use crate::spec::{EntryId, Section};
use crate::ui::actions::Action;
use crate::ui::command::Command;

use crate::ui::state::View;
use crate::ui::tabs::{SheetId, Tab};
use crate::ui::theme::{self, Palette, icons};
use crate::ui::widgets::{ROW_HEIGHT, bold, icon_button, named, text_box};

/// The list at the left of the window.
#[derive(Default)]
pub struct Outline {
    filter: String,
    /// The tables that pass the filter, and the filter and revision that they are for.
    tables: Vec<EntryId>,
    listed_for: Option<(String, u64)>,
}

impl Outline {
    pub fn show(&mut self, ui: &mut Ui, view: &mut View) {
        let document = &view.state.document;
        let palette = Palette::of(ui);
        let spec = document.spec();
        ui.spacing_mut().item_spacing.y = 1.0;
        ui.add_space(4.0);
        row(
            ui,
            view,
            Tab::Overview,
            Tab::Overview.name(),
            RichText::new(Tab::Overview.icon()),
            None,
            "",
        );
        for section in Section::dictionaries() {
            let tab = Tab::Dictionary(section);
            let worst = document.checked.by_section[section as usize].map(|(severity, _)| severity);
            row(
                ui,
                view,
                tab,
                tab.name(),
                RichText::new(tab.icon()),
                worst,
                &spec.count(section).to_string(),
            );
        }
        ui.add_space(8.0);
        ui.horizontal(|ui| {
            ui.label(bold("Tables"));
            view.send_if(icon_button(ui, icons::PLUS, "New table").clicked(), Action::NewTable);
            text_box(ui, &mut self.filter, "Find a table", ui.available_width() - 8.0);
        });
        let key = Some((self.filter.to_lowercase(), document.history.revision()));
        if key != self.listed_for
            && let Some((wanted, _)) = &key
        {
            self.tables = spec
                .entries(Section::Tables)
                .filter(|(_, it)| wanted.is_empty() || it.name.to_lowercase().contains(wanted))
                .map(|(id, _)| id)
                .collect();
        }
        self.listed_for = key;
        egui::ScrollArea::vertical().auto_shrink(false).show_rows(
            ui,
            ROW_HEIGHT,
            self.tables.len(),
            |ui, rows| {
                for id in &self.tables[rows] {
                    let name = spec.text(id.name());
                    let model = document.machine();
                    let role = model.variable(&name).map(|variable| model[variable].role);
                    let icon = role.map_or(RichText::new(icons::TABLE), |role| {
                        RichText::new(theme::role_icon(role)).color(palette.role(role))
                    });
                    let worst =
                        document.checked.findings_in(*id).map(|finding| finding.severity).min();
                    row(ui, view, Tab::Table(*id), &name, icon, worst, "").context_menu(|ui| {
                        view.send_if(
                            ui.button("Delete table").clicked(),
                            Command::Delete(vec![*id]),
                        );
                    });
                }
            },
        );
    }
}

fn row(
    ui: &mut Ui,
    view: &mut View,
    tab: Tab,
    name: &str,
    icon: RichText,
    worst: Option<Severity>,
    count: &str,
) -> egui::Response {
    let badge = worst.map_or(RichText::new(count).weak(), |it| {
        RichText::new(theme::severity_icon(it)).color(Palette::of(ui).severity(it))
    });
    let button = egui::Button::selectable(
        view.state.active_sheet.map(SheetId::tab) == Some(tab),
        (icon, name),
    )
    .right_text(badge);
    let response = named(
        ui.add(button.truncate().min_size([ui.available_width(), ROW_HEIGHT].into())),
        &format!("Open {name}"),
    );
    view.send_if(response.clicked(), tab);
    response
}
