//! The list at the left: the pages, and the sections with their tables.

use std::sync::Arc;

use eframe::egui::{self, Align, Layout, Response, RichText, Ui, WidgetText};
use rustc_hash::FxHashSet;

use crate::model::Severity;
use crate::spec::{EntryId, Section};
use crate::ui::actions::Action;
use crate::ui::command::Command;
use crate::ui::contents::{Block, Contents};
use crate::ui::document::Document;
use crate::ui::kit::{NavigationRow, capitals, icon_button, status, text_box};
use crate::ui::pages::Page;
use crate::ui::state::View;
use crate::ui::theme::{self, Palette, icons, size, space};
use crate::ui::{simulate, widgets, write};

const DICTIONARIES: [Section; 5] = [
    Section::Variables,
    Section::ModeClasses,
    Section::Types,
    Section::Constants,
    Section::Assumptions,
];
/// With more tables than this there is a filter.
const MOST_UNFILTERED: usize = 15;

/// What is folded, and what is sought.
#[derive(Default)]
pub struct Outline {
    filter: String,
    are_dictionaries_folded: bool,
    /// By name.
    open_sections: FxHashSet<String>,
    /// The block that was last brought into view, and its section.
    followed: Option<(Block, String)>,
    lines: Vec<Line>,
    /// What `lines` were made from; `None` once they are out of date.
    listed: Option<Arc<Contents>>,
}

/// One line under the caption of the sections.
#[derive(Clone, Copy, PartialEq)]
enum Line {
    Chapter(usize),
    Block(Block),
}

impl Outline {
    pub fn show(&mut self, ui: &mut Ui, view: &mut View) {
        ui.spacing_mut().item_spacing.y = 0.0;
        egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            self.pages(ui, view);
            self.sections(ui, view);
            simulate::scenario_outline(ui, view);
        });
    }

    fn pages(&mut self, ui: &mut Ui, view: &mut View) {
        let document = &view.state.document;
        page_row(ui, view, Page::Overview, 0, WidgetText::default());
        let remark = match document.checked.untraced.len() {
            0 => dictionary_remark(ui, document, &[Section::Requirements]),
            count => {
                RichText::new(format!("{count} untraced")).color(Palette::of(ui).caution).into()
            }
        };
        page_row(ui, view, Page::Dictionary(Section::Requirements), 0, remark);
        let mut row = folder("Dictionaries", !self.are_dictionaries_folded);
        if self.are_dictionaries_folded {
            row.remark = dictionary_remark(ui, document, &DICTIONARIES);
        }
        self.are_dictionaries_folded ^= row.show(ui).clicked();
        if !self.are_dictionaries_folded {
            for section in DICTIONARIES {
                page_row(
                    ui,
                    view,
                    Page::Dictionary(section),
                    1,
                    dictionary_remark(ui, document, &[section]),
                );
            }
        }
        let remark = dictionary_remark(ui, document, &[Section::Assertions]);
        page_row(ui, view, Page::Dictionary(Section::Assertions), 0, remark);
        page_row(ui, view, Page::Graph, 0, WidgetText::default());
    }

    fn sections(&mut self, ui: &mut Ui, view: &mut View) {
        let document = &view.state.document;
        let contents = &document.contents;
        ui.add_space(space::M);
        ui.horizontal(|ui| {
            ui.add_space(space::S);
            ui.label(capitals(ui, if contents.has_sections() { "Sections" } else { "Tables" }));
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                view.send_if(icon_button(ui, icons::PLUS, "New table").clicked(), Action::NewTable);
                let has_filter = document.spec().count(Section::Tables) > MOST_UNFILTERED
                    || !self.filter.is_empty();
                if has_filter
                    && text_box(ui, &mut self.filter, "Find a table", ui.available_width())
                        .changed()
                {
                    self.listed = None;
                }
            });
        });
        ui.add_space(space::XS);
        let current = view.state.layout.page().entry().map(|id| contents.block_of(id));
        let section_of = |block: Block| {
            Some((block, contents.chapters[contents.address(block.id())?.chapter].name.clone()))
        };
        let has_moved =
            std::mem::replace(&mut self.followed, current.and_then(section_of)) != self.followed;
        if has_moved
            && let Some((_, section)) = &self.followed
            && self.open_sections.insert(section.clone())
        {
            self.listed = None;
        }
        if !self.listed.as_ref().is_some_and(|listed| Arc::ptr_eq(listed, contents)) {
            self.list(document);
        }

        let (_, all) =
            ui.allocate_space([ui.available_width(), self.lines.len() as f32 * size::ROW].into());
        let rect_of = |index: usize| {
            let top = all.top() + index as f32 * size::ROW;
            egui::Rect::from_x_y_ranges(all.x_range(), top..=top + size::ROW)
        };
        if has_moved
            && let Some(index) =
                self.lines.iter().position(|it| Some(*it) == current.map(Line::Block))
        {
            ui.scroll_to_rect(rect_of(index), None);
        }
        let index_at = |y: f32| ((y - all.top()) / size::ROW) as usize;
        let visible = ui.clip_rect();
        for index in index_at(visible.top())..self.lines.len().min(index_at(visible.bottom()) + 1) {
            let ui = &mut ui
                .new_child(egui::UiBuilder::new().id(ui.id().with(index)).max_rect(rect_of(index)));
            match self.lines[index] {
                Line::Chapter(chapter) => self.chapter_row(ui, view, chapter),
                Line::Block(block) => block_row(ui, view, block, current == Some(block)),
            }
        }
    }

    fn list(&mut self, document: &Document) {
        let contents = &document.contents;
        let wanted = self.filter.trim().to_lowercase();
        let is_wanted = |block: &&Block| {
            wanted.is_empty()
                || document.spec().text(block.id().name()).to_lowercase().contains(&wanted)
        };
        self.lines.clear();
        for (index, chapter) in contents.chapters.iter().enumerate() {
            let mut blocks = chapter.blocks.iter().filter(is_wanted).peekable();
            if contents.has_sections() && blocks.peek().is_some() {
                self.lines.push(Line::Chapter(index));
            }
            if !contents.has_sections()
                || !wanted.is_empty()
                || self.open_sections.contains(&chapter.name)
            {
                self.lines.extend(blocks.copied().map(Line::Block));
            }
        }
        self.listed = Some(contents.clone());
    }

    /// A click opens the section's page. On the section that is open already, it folds the list.
    fn chapter_row(&mut self, ui: &mut Ui, view: &mut View, index: usize) {
        let document = &view.state.document;
        let chapter = &document.contents.chapters[index];
        let is_open = self.open_sections.contains(&chapter.name);
        let mut row = folder(&chapter.title(), is_open);
        let entries = chapter.blocks.iter().flat_map(|block| block.entries());
        row.remark = findings_remark(ui, document, entries)
            .unwrap_or_else(|| chapter.blocks.len().to_string().into());
        if row.show(ui).clicked() {
            self.listed = None;
            if is_open {
                self.open_sections.remove(&chapter.name);
            } else {
                self.open_sections.insert(chapter.name.clone());
                view.send(Page::Table(chapter.blocks[0].id()));
            }
        }
    }
}

fn folder(name: &str, is_open: bool) -> NavigationRow {
    let caret = if is_open { icons::CARET_DOWN } else { icons::CARET_RIGHT };
    NavigationRow { label: format!("{caret} {name}").into(), ..NavigationRow::new(name) }
}

fn page_row(ui: &mut Ui, view: &mut View, page: Page, depth: usize, remark: WidgetText) {
    let is_selected = view.state.layout.page() == page;
    let response =
        NavigationRow { depth, remark, is_selected, ..NavigationRow::new(page.name()) }.show(ui);
    open_on_click(view, &response, page);
    response.context_menu(|ui| {
        view.send_if(ui.button("Open beside").clicked(), Command::OpenBeside(page))
    });
}

fn block_row(ui: &mut Ui, view: &mut View, block: Block, is_selected: bool) {
    let document = &view.state.document;
    let Some(entry) = document.spec().entry(block.id()) else { return };
    let row = NavigationRow {
        label: widgets::block_name(ui, document.spec(), block, theme::body_font()).into(),
        remark: findings_remark(ui, document, block.entries()).unwrap_or_default(),
        depth: document.contents.has_sections().into(),
        is_selected,
        ..NavigationRow::new(entry.bare_name())
    };
    let response = row.show(ui);
    open_on_click(view, &response, Page::Table(block.id()));
    response.context_menu(|ui| write::block_menu(ui, view, block));
}

fn open_on_click(view: &mut View, response: &Response, page: Page) {
    if response.clicked() {
        let is_beside = response.ctx.input(|input| input.modifiers.command);
        view.send(if is_beside { Command::OpenBeside(page) } else { Command::Open(page) });
    }
}

fn badge(ui: &Ui, worst: Severity, count: usize) -> WidgetText {
    status(theme::severity_icon(worst), &count.to_string(), Palette::of(ui).severity(worst)).into()
}

fn findings_remark(
    ui: &Ui,
    document: &Document,
    entries: impl Iterator<Item = EntryId>,
) -> Option<WidgetText> {
    let severities: Vec<_> =
        entries.flat_map(|id| document.checked.findings_in(id)).map(|it| it.severity).collect();
    Some(badge(ui, *severities.iter().min()?, severities.len()))
}

/// Their findings, or else how many entries they have.
fn dictionary_remark(ui: &Ui, document: &Document, sections: &[Section]) -> WidgetText {
    let found = || sections.iter().filter_map(|it| document.checked.by_section[*it as usize]);
    match found().map(|(severity, _)| severity).min() {
        Some(worst) => badge(ui, worst, found().map(|(_, count)| count).sum()),
        None => {
            sections.iter().map(|it| document.spec().count(*it)).sum::<usize>().to_string().into()
        }
    }
}
