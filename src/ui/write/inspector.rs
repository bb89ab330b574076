//! Every field of the selection, what it reads, what uses it, and the verdicts that rest on it.

use eframe::egui::{self, Align, Layout, RichText, Ui, vec2};

use super::{Grids, scrolling};
use crate::analysis::connections::{Connections, citations};
use crate::model::Role;
use crate::spec::{EntryId, Field, Part, Place, Section, Spec};
use crate::ui::actions::Action;
use crate::ui::command::Command;
use crate::ui::contents::Block;
use crate::ui::document::READ_AT_ONCE;
use crate::ui::grid::Dress;
use crate::ui::jobs::Job;
use crate::ui::kit::{self, advice, bold, caption, chip, heading, icon_button, named, status};
use crate::ui::pages::{Page, SheetId, Subject};
use crate::ui::state::View;
use crate::ui::theme::{Palette, icons, size, space};
use crate::ui::widgets::{bounds_button, place_link, role_of, standing};

/// A longer list ends in a count of the rest.
const MOST_LISTED: usize = 24;

/// What is being inspected.
#[derive(Default)]
pub struct Inspector {
    /// It outlasts the selection, for as long as the page stays.
    subject: Option<(Page, Subject)>,
    connections: Connections,
    /// For a requirement, the places that cite it.
    citing: Vec<Place>,
    /// The block and the revision that those two are for.
    found_for: Option<(Block, u64)>,
    search: Option<Job<Connections>>,
}

impl Inspector {
    pub fn show(&mut self, ui: &mut Ui, view: &mut View, grids: &mut Grids) {
        let spec = view.state.document.spec();
        let subject = self.follow_selection(view, grids);
        ui.horizontal(|ui| {
            ui.label(heading(subject.map_or("Inspector".into(), |it| noun(spec, it.block))));
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                view.send_if(
                    icon_button(ui, icons::X, "Hide the inspector").clicked(),
                    Action::Inspector,
                );
            });
        });
        let Some(subject) = subject else {
            return advice(ui, "Select an entry or a row, and all its fields are edited here.");
        };
        self.find_connections(ui, view, subject.block);
        scrolling(ui, "inspector", |ui| {
            fields(ui, view, grids, subject);
            bounds(ui, view, subject.block);
            self.neighbours(ui, view, subject.block);
        });
    }

    fn follow_selection(&mut self, view: &View, grids: &mut Grids) -> Option<Subject> {
        let state = view.state;
        let contents = &state.document.contents;
        let page = state.layout.page();
        let selected = match state.active_sheet {
            Some(SheetId::Inspector(subject)) => {
                Some(Subject { block: contents.block_of(subject.block.id()), ..subject })
            }
            Some(id) => {
                grids.get(id).caret(state, id).and_then(|(place, _)| Subject::at(place, contents))
            }
            None => self.subject.filter(|(shown, _)| *shown == page).map(|(_, subject)| subject),
        };
        let whole = page.entry().map(|id| Subject { block: contents.block_of(id), row: None });
        let exists =
            |it: &Subject| it.block.entries().all(|id| state.document.spec().entry(id).is_some());
        let subject = selected.filter(exists).or(whole);
        self.subject = subject.map(|subject| (page, subject));
        subject
    }

    fn find_connections(&mut self, ui: &Ui, view: &View, block: Block) {
        if let Some(Ok(found)) = Job::drain(&mut self.search).pop() {
            self.connections = found;
        }
        let checked = &view.state.document.checked;
        let before = self.found_for.replace((block, checked.revision));
        if before == self.found_for {
            return;
        }
        let machine = checked.machine().clone();
        if block.id().section == Section::Requirements {
            let name = machine.spec.text(block.id().name());
            let citing = citations(&machine.spec).into_iter().filter(|(id, _)| *id == name.trim());
            self.citing = citing.map(|(_, place)| place).collect();
            return;
        }
        let own: Vec<_> = block.entries().collect();
        if machine.variables.len() <= READ_AT_ONCE {
            self.connections = Connections::of(&machine, &own);
            return;
        }
        if before.is_none_or(|(other, _)| other != block) {
            self.connections = Connections::default();
        }
        self.search =
            Some(Job::start(ui.ctx(), None, move |_| Ok(Connections::of(&machine, &own))));
    }

    fn neighbours(&self, ui: &mut Ui, view: &mut View, block: Block) {
        if block.id().section == Section::Requirements {
            caption(ui, "Cited by");
            if self.citing.is_empty() {
                advice(
                    ui,
                    "Nothing yet. Put this id among the requirements of a row, a table or an assertion.",
                );
            }
            for place in &self.citing {
                place_link(ui, view, *place);
            }
            return;
        }
        let Connections { reads, users, assertions } = &self.connections;
        for (title, entries) in [("Reads", reads), ("Used by", users)] {
            if !entries.is_empty() {
                caption(ui, title);
                ui.horizontal_wrapped(|ui| {
                    ui.spacing_mut().item_spacing = vec2(space::M, 0.0);
                    for id in entries.iter().take(MOST_LISTED) {
                        entry_link(ui, view, *id);
                    }
                    rest(ui, entries.len());
                });
            }
        }
        if !assertions.is_empty() {
            caption(ui, "Assertions that rest on it");
            ui.spacing_mut().item_spacing.y = 0.0;
            for id in assertions.iter().take(MOST_LISTED) {
                assertion(ui, view, *id);
            }
            rest(ui, assertions.len());
        }
    }
}

fn rest(ui: &mut Ui, count: usize) {
    if count > MOST_LISTED {
        ui.weak(format!("and {} more", count - MOST_LISTED));
    }
}

fn noun(spec: &Spec, block: Block) -> String {
    let id = block.declaration.unwrap_or(block.id());
    if id.section == Section::Variables {
        let kind = spec.text(id.field(Field::Kind));
        return if matches!(&*kind, "Monitored" | "Controlled") {
            kind + " variable"
        } else {
            kind
        };
    }
    let mut noun = id.section.noun().to_string();
    noun[..1].make_ascii_uppercase();
    noun
}

fn fields(ui: &mut Ui, view: &mut View, grids: &mut Grids, subject: Subject) {
    let spec = view.state.document.spec();
    let id = match view.state.active_sheet {
        Some(active @ SheetId::Inspector(_)) => active,
        _ => SheetId::Inspector(subject),
    };
    let grid = grids.get(id);
    let sheet = grid.prepare(view, id);
    ui.spacing_mut().item_spacing.y = space::XS;
    let mut group = String::new();
    for &place in sheet.fields() {
        let (Part::Field(field) | Part::Row(_, field)) = place.part() else { continue };
        let own_group = match (place.part().row(), place.entry().and_then(|id| spec.table(id))) {
            (Some(row), _) => format!("Row {}", row + 1),
            (None, Some(table)) => table.kind.title().into(),
            (None, None) => String::new(),
        };
        if own_group != group {
            group = own_group;
            caption(ui, &group);
        }
        let label = match field {
            Field::Name if !group.is_empty() => "Defines",
            Field::Ordered => "If two hold",
            Field::AnyStart => "Starts with",
            Field::Each => "For each",
            _ => field.title(),
        };
        ui.horizontal_top(|ui| {
            ui.allocate_ui_with_layout(
                vec2(size::FORM_CAPTION, size::ROW),
                Layout::left_to_right(Align::Center),
                |ui| {
                    ui.set_min_width(size::FORM_CAPTION);
                    ui.weak(label);
                },
            );
            let name = format!("{group} {label}").trim().to_lowercase();
            grid.field(ui, view, &sheet, place, Dress::BOXED, &name);
        });
        if field == Field::Requirements {
            cited(ui, view, &spec.text(place));
        }
    }
}

/// Of a family it asks about the first member, whose index can be changed beside the answer.
fn bounds(ui: &mut Ui, view: &mut View, block: Block) {
    let model = view.state.document.machine();
    let entry =
        block.declaration.and_then(|id| model.spec.entry(id)).filter(|it| role_of(it).is_some());
    let Some(variable) = entry.and_then(|it| model.first_named(it.bare_name())) else { return };
    ui.add_space(space::S);
    if variable.value_type.is_number() {
        bounds_button(ui, view, variable, 0);
    } else if model.is_timed() && !variable.is_event() && variable.role != Role::Parameter {
        egui::Popup::menu(&ui.button("What is the longest?")).show(|ui| {
            for value in (0..=variable.bounds().high).take(MOST_LISTED) {
                bounds_button(ui, view, variable, value);
            }
        });
    }
}

/// What the requirements with these ids say.
fn cited(ui: &mut Ui, view: &mut View, ids: &str) {
    let spec = view.state.document.spec();
    for id in ids.split(',').filter_map(|name| spec.find(Section::Requirements, name.trim())) {
        kit::card(ui).show(ui, |ui| {
            ui.set_width(ui.available_width());
            view.send_if(
                chip(ui, bold(spec.text(id.name()))).clicked(),
                Command::Reveal(id.name()),
            );
            advice(ui, &spec.text(id.field(Field::Text)));
        });
    }
}

fn entry_link(ui: &mut Ui, view: &mut View, id: EntryId) {
    let document = &view.state.document;
    let block = document.contents.block_of(id);
    let Some(entry) = document.spec().entry(block.declaration.unwrap_or(id)) else { return };
    let palette = Palette::of(ui);
    let colour = role_of(entry).map_or(palette.text, |role| palette.role(role));
    ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
    let link = chip(ui, RichText::new(entry.bare_name()).monospace().color(colour));
    view.send_if(
        named(link, &format!("Visit {}", entry.bare_name())).clicked(),
        Command::Reveal(block.id().name()),
    );
}

fn assertion(ui: &mut Ui, view: &mut View, id: EntryId) {
    let palette = Palette::of(ui);
    let name = view.state.document.spec().text(id.name());
    let (icon, colour, word) = standing(view.state, &palette, id).unwrap_or((
        icons::CIRCLE_DASHED,
        palette.quiet,
        "no verdict",
    ));
    ui.horizontal(|ui| {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let verdict = named(chip(ui, status(icon, word, colour)), &format!("{name} is {word}"));
            view.send_if(verdict.clicked(), Page::Verify);
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Truncate);
                let link = named(chip(ui, &name), &format!("Visit {name}"));
                view.send_if(link.clicked(), Command::Reveal(id.field(Field::Formula)));
            });
        });
    });
}
