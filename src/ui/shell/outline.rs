//! The list of dictionaries and tables, each with its worst finding.

use eframe::egui::{self, RichText, Ui};

use crate::model::Severity;
use crate::spec::{EntryId, Section};
use crate::ui::actions::Action;
use crate::ui::code;
use crate::ui::command::Command;

use crate::ui::kit::{NavigationRow, capitals, icon_button, text_box};
use crate::ui::pages::Page;
use crate::ui::state::View;
use crate::ui::theme::size;
use crate::ui::theme::{self, Palette, icons};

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
        ui.spacing_mut().item_spacing.y = 0.0;
        row(ui, view, Page::Overview, Page::Overview.name(), None, None, "");
        for section in Section::dictionaries() {
            let tab = Page::Dictionary(section);
            let worst = document.checked.by_section[section as usize].map(|(severity, _)| severity);
            row(ui, view, tab, tab.name(), None, worst, &spec.count(section).to_string());
        }
        row(ui, view, Page::Graph, Page::Graph.name(), None, None, "");
        ui.add_space(theme::space::M);
        ui.horizontal(|ui| {
            ui.add_space(theme::space::S);
            ui.label(capitals(ui, "Tables"));
            view.send_if(icon_button(ui, icons::PLUS, "New table").clicked(), Action::NewTable);
            text_box(ui, &mut self.filter, "Find a table", ui.available_width());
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
            size::ROW,
            self.tables.len(),
            |ui, rows| {
                for id in &self.tables[rows] {
                    let name = spec.text(id.name());
                    let model = document.machine();
                    let role = model.variable(&name).map(|variable| model[variable].role);
                    let icon = Some(role.map_or((icons::TABLE, palette.quiet), |role| {
                        (theme::role_icon(role), palette.role(role))
                    }));
                    let worst =
                        document.checked.findings_in(*id).map(|finding| finding.severity).min();
                    row(ui, view, Page::Table(*id), &name, icon, worst, "");
                }
            },
        );
    }
}

fn row(
    ui: &mut Ui,
    view: &mut View,
    page: Page,
    name: &str,
    icon: Option<(&str, egui::Color32)>,
    worst: Option<Severity>,
    count: &str,
) -> egui::Response {
    let palette = Palette::of(ui);
    let mut row = NavigationRow::new(name);
    row.is_selected = view.state.layout.page() == page;
    row.remark = worst
        .map_or(RichText::new(count).weak(), |it| {
            RichText::new(theme::severity_icon(it)).color(palette.severity(it))
        })
        .into();
    if let Some((icon, colour)) = icon {
        let mut label = code::prose(&format!("{icon}  "), colour);
        label.append(name, 0.0, egui::TextFormat::simple(theme::body_font(), palette.text));
        row.label = label.into();
    }
    let response = row.show(ui);
    if response.clicked() {
        let is_beside = ui.input(|input| input.modifiers.command);
        view.send(if is_beside { Command::OpenBeside(page) } else { Command::Open(page) });
    }
    response.context_menu(|ui| {
        view.send_if(ui.button("Open beside").clicked(), Command::OpenBeside(page));
        if let Some(id) = page.entry() {
            view.send_if(ui.button("Delete table").clicked(), Command::Delete(vec![id]));
        }
    });
    response
}
