//! What the specification is, and what needs attention.

use eframe::egui::{Align, Layout, RichText, Ui};

use crate::spec::{Field, Place, Section, counted};
use crate::ui::actions::Action;
use crate::ui::command::Command;
use crate::ui::findings::finding;
use crate::ui::grid::{Dress, Grid};
use crate::ui::kit::{self, NavigationRow, advice, caption, chip, link, status};
use crate::ui::pages::{Drawer, Page, SheetId};
use crate::ui::state::View;
use crate::ui::theme::{Palette, icons, size, space};
use crate::ui::widgets::standing;

/// More findings, assertions or sections than this are left to their own lists.
const MOST_LISTED: usize = 6;
const MOST_SECTIONS: usize = 40;

pub fn show(ui: &mut Ui, view: &mut View, grid: &mut Grid) {
    ui.set_max_width(ui.available_width().min(size::READING));
    let sheet = grid.prepare(view, SheetId::Header);
    let mut field = |ui: &mut Ui, field, dress, name| {
        grid.field(ui, view, &sheet, Place::Header(field), dress, name)
    };
    field(ui, Field::Name, Dress::TITLE, "Name this specification");
    field(ui, Field::Description, Dress::INLINE, "Say what it is for");
    ui.horizontal(|ui| {
        ui.weak("Time is counted in");
        ui.allocate_ui([size::FORM_CAPTION, size::ROW].into(), |ui| {
            field(ui, Field::TimeUnit, Dress::BOXED, "the time unit")
        });
        ui.weak("such as ms or s; leave it empty if time plays no part");
    });
    ui.add_space(space::S);
    counts(ui, view);
    caption(ui, "Needs attention");
    attention(ui, view);
    sections(ui, view);
}

fn counts(ui: &mut Ui, view: &mut View) {
    let document = &view.state.document;
    let first = document.contents.first().map(|block| Page::Table(block.id()));
    ui.columns_const(|columns: &mut [Ui; 5]| {
        let sections = [
            Section::Variables,
            Section::ModeClasses,
            Section::Tables,
            Section::Assertions,
            Section::Requirements,
        ];
        for (ui, section) in columns.iter_mut().zip(sections) {
            kit::card(ui).show(ui, |ui| {
                ui.with_layout(Layout::top_down(Align::Min), |ui| {
                    ui.set_width(ui.available_width());
                    ui.label(kit::title(document.spec().count(section).to_string()));
                    let page = if section == Section::Tables {
                        first
                    } else {
                        Some(Page::Dictionary(section))
                    };
                    let is_clicked = chip(ui, RichText::new(section.title()).weak()).clicked();
                    view.send_if(is_clicked, page.map_or(Action::NewTable.into(), Command::Open));
                });
            });
        }
    });
}

fn attention(ui: &mut Ui, view: &mut View) {
    let state = view.state;
    let palette = Palette::of(ui);
    let checked = &state.document.checked;
    let spec = state.document.spec();
    let start = ui.cursor().top();
    for (index, it) in checked.findings.iter().take(MOST_LISTED).enumerate() {
        ui.push_id(index, |ui| finding(ui, view, it, true));
    }
    if checked.findings.len() > MOST_LISTED {
        let all = format!("All {}", counted(checked.findings.len(), "problem"));
        view.send_if(link(ui, &all).clicked(), Action::ShowDrawer(Drawer::Problems));
    }
    let mut unverified = 0;
    let mut listed = 0;
    for (id, entry) in spec.entries(Section::Assertions) {
        match standing(state, &palette, id) {
            _ if entry.statement().is_some_and(|it| !it.enabled) => {}
            None => unverified += 1,
            Some((icon, colour, word)) if colour != palette.good && listed < MOST_LISTED => {
                listed += 1;
                let text = status(icon, &format!("{} is {word}", entry.name), colour);
                view.send_if(chip(ui, text).clicked(), Page::Verify);
            }
            Some(_) => {}
        }
    }
    let mut suggest =
        |text: String, command: Command| view.send_if(link(ui, &text).clicked(), command);
    if unverified > 0 {
        suggest(
            format!("{} yet to be verified", counted(unverified, "assertion")),
            Action::Verify.into(),
        );
    }
    if let Some(first) = checked.untraced.first() {
        suggest(
            format!("{} that nothing cites", counted(checked.untraced.len(), "requirement")),
            Command::Reveal(first.name()),
        );
    }
    if spec.count(Section::Variables) == 0 {
        suggest(
            "Begin by declaring the inputs and outputs".into(),
            Page::Dictionary(Section::Variables).into(),
        );
    } else if spec.count(Section::Assertions) == 0 {
        suggest("Say what must always hold".into(), Action::NewAssertion.into());
    }
    if ui.cursor().top() == start {
        if state.document.is_consistent() {
            ui.label(status(
                icons::CHECK,
                "Nothing: the tables are consistent, and every assertion is proved.",
                palette.good,
            ));
        } else {
            advice(ui, "The checks have yet to finish.");
        }
    }
}

fn sections(ui: &mut Ui, view: &mut View) {
    let contents = &view.state.document.contents;
    if !contents.has_sections() {
        return;
    }
    caption(ui, "Sections");
    ui.spacing_mut().item_spacing.y = 0.0;
    for chapter in contents.chapters.iter().take(MOST_SECTIONS) {
        let mut row = NavigationRow::new(&chapter.title());
        row.name = format!("Section {}", chapter.title());
        row.remark = counted(chapter.blocks.len(), "definition").into();
        view.send_if(row.show(ui).clicked(), Page::Table(chapter.blocks[0].id()));
    }
}
