//! The top bar, and the keys of its menus.

use eframe::egui::{self, Align, Context, Key, Layout, Modifiers, RichText, Ui, UiBuilder};

use crate::ui::actions::Action;
use crate::ui::grid::editor_id;
use crate::ui::kit::{icon_button, large_segmented, named, primary_button};
use crate::ui::pages::Workspace;
use crate::ui::state::View;
use crate::ui::theme::{icons, size, space};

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
    // A key that is held through a slow frame repeats, and would pause what it has just started.
    let play = Action::Play.shortcut().map(|it| it.logical_key);
    let is_repeat = |event: &egui::Event| matches!(event, egui::Event::Key { key, repeat: true, .. } if Some(*key) == play);
    context.input_mut(|input| input.events.retain(|event| !is_repeat(event)));
    // A key matches with Shift held too, so those that need Shift come first.
    bound.sort_by_key(|(_, shortcut)| !shortcut.modifiers.shift);
    for (action, shortcut) in bound {
        view.send_if(context.input_mut(|input| input.consume_shortcut(&shortcut)), action);
    }
}

pub fn bar(ui: &mut Ui, view: &mut View) {
    let area = ui.max_rect();
    let row = |ui: &mut Ui, left: f32, layout| {
        ui.new_child(UiBuilder::new().max_rect(area.with_min_x(left)).layout(layout))
    };
    let from_left = Layout::left_to_right(Align::Center);
    let mut left = row(ui, area.left(), from_left);
    menus(&mut left, view);
    tools(&mut left, view);

    // The switch is centred by the width that it had in the last frame.
    let id = ui.id().with("switch width");
    let width = ui.data(|data| data.get_temp(id)).unwrap_or(size::FIELD);
    let start = f32::max(area.center().x - width / 2.0, left.min_rect().right() + space::S);
    let mut middle = row(ui, start.round(), from_left);
    let workspaces = Workspace::ALL.map(|it| (it, it.name()));
    if let Some(workspace) = large_segmented(&mut middle, view.state.layout.workspace, &workspaces)
    {
        view.send(Action::Switch(workspace));
    }
    ui.data_mut(|data| data.insert_temp(id, middle.min_rect().width()));

    let mut right =
        row(ui, middle.min_rect().right() + space::S, Layout::right_to_left(Align::Center));
    let verify = primary_button(&mut right, "", "Verify all");
    view.send_if(verify.on_hover_text(keys(ui, Action::Verify)).clicked(), Action::Verify);
    let find = egui::Button::new(RichText::new("Find anything").weak())
        .shortcut_text(keys(ui, Action::Palette))
        .truncate()
        .min_size([right.available_width().min(size::FIELD), 0.0].into());
    view.send_if(named(right.add(find), "Find anything").clicked(), Action::Palette);
}

fn keys(ui: &Ui, action: Action) -> String {
    action.shortcut().map(|it| ui.ctx().format_shortcut(&it)).unwrap_or_default()
}

fn menus(ui: &mut Ui, view: &mut View) {
    ui.spacing_mut().item_spacing.x = 0.0;
    ui.spacing_mut().button_padding.x = space::S;
    for (name, groups) in Action::menus() {
        let button = egui::Button::new(name).frame_when_inactive(false);
        egui::containers::menu::MenuButton::from_button(button).ui(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            for (index, group) in groups.into_iter().enumerate() {
                if index > 0 {
                    ui.separator();
                }
                for action in group {
                    let item = egui::Button::new(action.title()).shortcut_text(keys(ui, action));
                    view.send_if(named(ui.add(item), &action.title()).clicked(), action);
                }
            }
        });
    }
}

fn tools(ui: &mut Ui, view: &mut View) {
    let history = &view.state.document.history;
    ui.add_space(space::S);
    for (icon, action, is_enabled) in [
        (icons::CARET_LEFT, Action::Back, true),
        (icons::CARET_RIGHT, Action::Forward, true),
        (icons::ARROW_U_UP_LEFT, Action::Undo, history.can_undo()),
        (icons::ARROW_U_UP_RIGHT, Action::Redo, history.can_redo()),
        (icons::FLOPPY_DISK, Action::Save, true),
    ] {
        let tool = ui.add_enabled_ui(is_enabled, |ui| icon_button(ui, icon, &action.title()));
        view.send_if(tool.inner.clicked(), action);
    }
}
