//! All that is around the pages: the bars, the outline and the drawer.
//!
//! Panels keep only how they are being looked at. They read the state, and send commands.

mod guide;
mod menu;
mod outline;
mod problems;
mod search;
mod status;

use eframe::egui::{self, Align, Rect, Ui, UiBuilder, Vec2};

use super::actions::Action;
use super::command::Command;
use super::grid::Grid;
use super::kit::{self, icon_button, segmented};
use super::layout::Side;
use super::pages::{Drawer, Page, SheetId, Workspace};
use super::state::{State, View};
use super::theme::{Palette, icons, line, size, space};
use super::{review, simulate, verify, write};
pub use menu::take_shortcuts;

/// How every panel is being looked at.
#[derive(Default)]
pub struct Shell {
    pub search: search::Search,
    outline: outline::Outline,
    /// For each side, so that one page can stand on both, scrolled to different places.
    write: [write::Pages; 2],
    simulate: simulate::Panels,
    verify: verify::Pages,
}

impl Shell {
    /// On the side that has the keys.
    pub fn grid(&mut self, state: &State, id: SheetId) -> &mut Grid {
        self.write[state.layout.desk().focus as usize].grid(id)
    }

    pub fn grids(&mut self) -> impl Iterator<Item = (SheetId, &mut Grid)> {
        self.write.iter_mut().flat_map(write::Pages::grids)
    }

    pub fn show(&mut self, ui: &mut Ui, view: &mut View) {
        let layout = &view.state.layout;
        let bar = kit::bar_frame(ui);
        egui::Panel::top("menu")
            .frame(bar)
            .exact_size(size::TOP_BAR)
            .show(ui, |ui| menu::bar(ui, view));
        if let Some(stage) = view.state.tour {
            let frame = kit::side_frame(ui).fill(Palette::of(ui).selection());
            egui::Panel::top("tour")
                .frame(frame.inner_margin(kit::margin(space::L, space::XS)))
                .show(ui, |ui| guide::show(ui, view, stage));
        }
        egui::Panel::bottom("status").frame(bar).show(ui, |ui| status::show(ui, view));
        if let Some(drawer) = layout.drawer {
            kit::drawer(ui, "drawer").show(ui, |ui| self.drawer(ui, view, drawer));
        }
        if layout.workspace == Workspace::Simulate {
            return self.simulate.show(ui, view, &mut self.write[Side::Left as usize]);
        }
        let is_blank = view.state.document.spec().all_entries().next().is_none();
        if is_blank && layout.page() == Page::Start {
            return self.desk(ui, view);
        }
        egui::Panel::left("outline")
            .frame(kit::side_frame(ui).inner_margin(space::S))
            .default_size(size::OUTLINE)
            .min_size(size::NARROWEST_PANEL)
            .show(ui, |ui| self.outline.show(ui, view));
        if layout.has_inspector() {
            egui::Panel::right("inspector")
                .frame(kit::side_frame(ui))
                .default_size(size::INSPECTOR)
                .min_size(size::INSPECTOR)
                .show(ui, |ui| {
                    self.write[layout.desk().focus as usize].show_inspector(ui, view);
                    ui.take_available_space();
                });
        }
        self.desk(ui, view);
    }

    fn desk(&mut self, ui: &mut Ui, view: &mut View) {
        let desk = *view.state.layout.desk();
        let Some(right) = desk.right else { return self.page(ui, view, Side::Left, desk.left) };
        let width = ui.available_width();
        egui::Panel::right("beside")
            .frame(egui::Frame::NONE)
            .default_size(width / 2.0)
            .size_range(width / 4.0..=width * 0.75)
            .show(ui, |ui| self.one_of_two(ui, view, Side::Right, right));
        self.one_of_two(ui, view, Side::Left, desk.left);
    }

    fn one_of_two(&mut self, ui: &mut Ui, view: &mut View, side: Side, page: Page) {
        let area = ui.available_rect_before_wrap();
        let has_focus = view.state.layout.desk().focus == side;
        let is_pressed = ui.rect_contains_pointer(area) && ui.input(|it| it.pointer.any_pressed());
        view.send_if(is_pressed && !has_focus, Command::FocusSide(side));
        self.page(
            ui,
            &mut View { has_focus, state: view.state, commands: view.commands },
            side,
            page,
        );
        if has_focus {
            let stroke = (line::STRONG, Palette::of(ui).accent);
            ui.painter().hline(area.x_range(), area.top() + line::HAIR, stroke);
        }
        let corner = area.right_top() + Vec2::new(-size::CONTROL - space::HAIR, space::XS);
        let corner = Rect::from_min_size(corner, Vec2::splat(size::CONTROL));
        let mut corner = ui.new_child(UiBuilder::new().id_salt(side).max_rect(corner));
        let close = icon_button(&mut corner, icons::X, &format!("Close {}", page.name()));
        view.send_if(close.clicked(), Command::CloseSide(side));
    }

    fn page(&mut self, ui: &mut Ui, view: &mut View, side: Side, page: Page) {
        ui.scope_builder(UiBuilder::new().id(egui::Id::new(side)), |ui| match page.home() {
            Workspace::Verify => self.verify.show(ui, view, page),
            Workspace::Review => review::show(ui, view, page, &mut self.write[side as usize]),
            _ => kit::page(ui, |ui| self.write[side as usize].show(ui, view, page)),
        });
    }

    fn drawer(&mut self, ui: &mut Ui, view: &mut View, shown: Drawer) {
        ui.horizontal(|ui| {
            if let Some(drawer) = segmented(ui, shown, &Drawer::ALL.map(|it| (it, it.name()))) {
                view.send(Action::ShowDrawer(drawer));
            }
            match shown {
                Drawer::Problems => problems::tools(ui, view),
                Drawer::Search => self.search.tools(ui, view),
            }
            ui.with_layout(egui::Layout::right_to_left(Align::Center), |ui| {
                let close = icon_button(ui, icons::X, "Close the drawer");
                view.send_if(close.clicked(), Command::CloseDrawer);
            });
        });
        ui.push_id(shown.name(), |ui| match shown {
            Drawer::Problems => problems::show(ui, view),
            Drawer::Search => self.search.show(ui, view),
        });
        ui.take_available_space();
    }
}
