//! The bar of the guided tour. It moves on when the user has done what it asks, in whatever way.

use eframe::egui::{Align, Label, Layout, Ui};

use crate::spec::Section;
use crate::ui::actions::Action;
use crate::ui::code;
use crate::ui::command::Command;
use crate::ui::kit::{bold, icon_button, primary_button};
use crate::ui::pages::{Page, Workspace};
use crate::ui::state::{State, View};
use crate::ui::theme::{Palette, icons, size, space};
use crate::ui::tour::{self, Stage};
use crate::ui::verifier::Standing;

pub fn show(ui: &mut Ui, view: &mut View, stage: Stage) {
    let palette = Palette::of(ui);
    ui.horizontal(|ui| {
        ui.set_min_height(size::TOP_BAR);
        ui.spacing_mut().item_spacing.x = space::M;
        let count = format!("Tour, {} of {}", stage as usize + 1, Stage::ALL.len());
        ui.label(bold(count).color(palette.accent));
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            view.send_if(icon_button(ui, icons::X, "End the tour").clicked(), Command::Tour(None));
            if primary_button(ui, "", stage.button()).clicked() {
                help(view, stage);
            }
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                ui.add(Label::new(code::sentence(stage.text(), palette.text)).wrap());
            });
        });
    });
    if stage != Stage::Proved && standing(view.state) == Some(Standing::Proved) {
        view.send(Command::Tour(Some(Stage::Proved)));
    } else if is_done(view.state, stage) {
        view.send(Command::Tour(stage.next()));
    }
}

fn help(view: &mut View, stage: Stage) {
    let cell = tour::faulty_cell(view.state.document.spec());
    match stage {
        Stage::Read => view.send(Command::Tour(stage.next())),
        Stage::Verify => view.send(Action::Verify),
        Stage::Replay => view.send(Action::ReplayViolation),
        Stage::Understand => {
            view.send(Action::Switch(Workspace::Write));
            view.commands.extend(cell.map(Command::Reveal));
        }
        Stage::Mend => {
            view.commands.extend(cell.map(|cell| Command::set_text(cell, tour::MENDED.into())));
        }
        Stage::Proved => {
            view.send(Command::Tour(None));
            view.send(Page::Start);
        }
    }
}

fn is_done(state: &State, stage: Stage) -> bool {
    let workspace = state.layout.workspace;
    match stage {
        Stage::Read | Stage::Verify => {
            workspace == Workspace::Verify && standing(state) == Some(Standing::Violated)
        }
        Stage::Replay => {
            let run = state.simulation.current(state.document.spec());
            workspace == Workspace::Simulate && run.is_some_and(|run| run.first_failure().is_some())
        }
        Stage::Understand => workspace == Workspace::Write,
        Stage::Mend | Stage::Proved => false,
    }
}

/// That of the assertion.
fn standing(state: &State) -> Option<Standing> {
    let id = state.document.spec().id_at(Section::Assertions, 0)?;
    Some(state.results.verifier.standing(id, &state.document))
}
