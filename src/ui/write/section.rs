//! A section as one scrolling page of its tables and definitions. Only the visible ones are drawn.

use eframe::egui::{Label, Rect, ScrollArea, Ui, UiBuilder, vec2};
use rustc_hash::FxHashMap;

use super::{Grids, block};
use crate::spec::EntryId;
use crate::ui::contents::{Chapter, Contents};
use crate::ui::kit::{chip, title};
use crate::ui::pages::{Page, SheetId};
use crate::ui::state::View;
use crate::ui::theme::space;

/// Where the page has been scrolled to, and what is known of its blocks' heights.
#[derive(Default)]
pub struct SectionPage {
    /// As last drawn, or else as estimated.
    heights: FxHashMap<EntryId, f32>,
    /// The block that the page was last opened at, and the visit on which it was.
    shown: Option<(EntryId, u64)>,
    /// The name of that block's section then, which an edit can change.
    section: String,
    /// A block that is chosen by a click in it is in view already, and must stay under the pointer.
    pressed: Option<EntryId>,
}

impl SectionPage {
    pub fn show(&mut self, ui: &mut Ui, view: &mut View, grids: &mut Grids, id: EntryId) {
        let state = view.state;
        let contents = &state.document.contents;
        let Some(address) = contents.address(id) else { return };
        let chapter = &contents.chapters[address.chapter];
        heading(ui, view, contents, chapter);

        let mut tops = vec![0.0];
        for block in &chapter.blocks {
            let estimate = || block::estimate(state.document.spec(), *block);
            tops.push(
                tops[tops.len() - 1] + *self.heights.entry(block.id()).or_insert_with(estimate),
            );
        }
        let mut area = ScrollArea::vertical().id_salt("section").auto_shrink(false);
        let has_moved = std::mem::replace(&mut self.section, chapter.name.clone()) != chapter.name;
        if self.must_jump(view, chapter.blocks[address.block].id()) || has_moved {
            area = area.vertical_scroll_offset(tops[address.block]);
        }
        // The block with the keys is drawn wherever it is, so that typing goes on.
        let active = state.active_sheet.and_then(SheetId::entry).filter(|_| view.has_focus);
        let active = active.map(|id| contents.block_of(id));
        // The outlines of fields, and the scroll bar, lie in the page's margins.
        let bounds = ui.available_rect_before_wrap();
        let wider = bounds.expand2(vec2(space::L, 0.0)).with_max_y(bounds.bottom() + space::L);
        area.show_viewport(&mut ui.new_child(UiBuilder::new().max_rect(wider)), |ui, viewport| {
            let origin = ui.max_rect().top();
            let mut top = 0.0;
            let mut last_height = 0.0;
            for (block, span) in chapter.blocks.iter().zip(tops.windows(2)) {
                let mut height = span[1] - span[0];
                if top + height > viewport.top() + 1.0 && top < viewport.bottom()
                    || Some(*block) == active
                {
                    let rect = Rect::from_x_y_ranges(
                        bounds.x_range(),
                        origin + top..=origin + top + height,
                    );
                    let mut child =
                        ui.new_child(UiBuilder::new().id(ui.id().with(block.id())).max_rect(rect));
                    if child.rect_contains_pointer(rect) && ui.input(|it| it.pointer.any_pressed())
                    {
                        self.pressed = Some(block.id());
                    }
                    block::show(&mut child, view, grids, *block);
                    height = child.min_rect().height().round();
                    if self.heights.insert(block.id(), height) != Some(height) {
                        ui.ctx().request_repaint();
                    }
                }
                top += height;
                last_height = height;
            }
            // Even the last block can stand at the top.
            ui.set_min_height(top + (viewport.height() - last_height).max(0.0));
        });
    }

    fn must_jump(&mut self, view: &View, id: EntryId) -> bool {
        let visits = view.state.visits;
        let Some((shown, visit)) = self.shown.replace((id, visits)) else { return true };
        if view.has_focus && visit != visits {
            return true;
        }
        shown != id && self.pressed.take() != Some(id)
    }
}

fn heading(ui: &mut Ui, view: &mut View, contents: &Contents, chapter: &Chapter) {
    let document = &view.state.document;
    let name = match document.spec().header().name.trim() {
        "" => document.title(),
        name => name.into(),
    };
    ui.horizontal(|ui| {
        if contents.has_sections() {
            view.send_if(chip(ui, title(name).weak()).clicked(), Page::Overview);
            ui.label(title("›").weak());
            ui.add(Label::new(title(chapter.title())).truncate());
        } else {
            ui.add(Label::new(title(name)).truncate());
        }
    });
    ui.add_space(space::S);
}
