//! The menu bar and its keys.

use eframe::egui::{self, Align, Context, Key, Layout, Modifiers, Ui};

use super::actions::Action;
use super::grid::editor_id;
use super::state::View;
use super::tabs::Tab;
use super::theme::icons;
use super::widgets::{button, icon_button, named, primary_button};

pub fn take_shortcuts(context: &Context, view: &mut View) {
    // A search box or the like undoes its own text.
    let is_in_other_text =
        context.text_edit_focused() && !context.memory(|memory| memory.has_focus(editor_id()));
    let mut bound: Vec<_> =
        Action::all().filter_map(|action| Some((action, action.shortcut()?))).collect();
    bound.push((
        Action::Redo,
        egui::KeyboardShortcut::new(Modifiers::COMMAND | Modifiers::SHIFT, Key::Z),
    ));
    bound
        .retain(|(action, _)| !(is_in_other_text && matches!(action, Action::Undo | Action::Redo)));
    // A key matches with Shift held too, so those that need Shift come first.
    bound.sort_by_key(|(_, shortcut)| !shortcut.modifiers.shift);
    for (action, shortcut) in bound {
        view.send_if(context.input_mut(|input| input.consume_shortcut(&shortcut)), action);
    }
}

pub fn bar(ui: &mut Ui, view: &mut View) {
    egui::MenuBar::new().ui(ui, |ui| {
        for (name, groups) in Action::menus() {
            ui.menu_button(name, |ui| {
                for (index, group) in groups.into_iter().enumerate() {
                    if index > 0 {
                        ui.separator();
                    }
                    for action in group {
                        let keys = action
                            .shortcut()
                            .map(|it| ui.ctx().format_shortcut(&it))
                            .unwrap_or_default();
                        let item = ui.add(egui::Button::new(action.title()).shortcut_text(keys));
                        view.send_if(named(item, &action.title()).clicked(), action);
                    }
                }
            });
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            view.send_if(
                primary_button(ui, icons::SEAL_CHECK, "Verify").on_hover_text("F5").clicked(),
                Action::Verify,
            );
            view.send_if(
                button(ui, icons::PLAY, "Simulate").on_hover_text("F6").clicked(),
                Action::Show(Tab::Simulator),
            );
            view.send_if(
                button(ui, icons::TREE_STRUCTURE, "Graph").clicked(),
                Action::Show(Tab::Graph),
            );
            ui.separator();
            let history = &view.state.document.history;
            let tools = [
                (icons::ARROW_CLOCKWISE, Action::Redo, history.can_redo()),
                (icons::ARROW_COUNTER_CLOCKWISE, Action::Undo, history.can_undo()),
                (icons::FLOPPY_DISK, Action::Save, true),
            ];
            for (icon, action, is_enabled) in tools {
                view.send_if(
                    ui.add_enabled_ui(is_enabled, |ui| icon_button(ui, icon, &action.title()))
                        .inner
                        .clicked(),
                    action,
                );
            }
        });
    });
}
