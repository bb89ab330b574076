//! The bar above the simulator: moving through a run, and making it longer.

use eframe::egui::{self, Align, Layout, RichText, Ui, vec2};

use super::scenarios;
use crate::analysis::search::Destination;
use crate::sim::{Input, Trace};
use crate::ui::actions::Action;
use crate::ui::command::{AnalyseCommand, Command, SimulateCommand};
use crate::ui::kit::{self, button, icon_button, named, text_box, was_entered};
use crate::ui::pages::Page;
use crate::ui::state::View;
use crate::ui::theme::{icons, size, space};
use crate::ui::time_unit::TimeUnit;

const SPEEDS: [f64; 6] = [0.1, 0.5, 1.0, 10.0, 100.0, 1000.0];
const MOST_RANDOM_STEPS: usize = 100_000;

/// What has been typed into the bar.
pub struct Toolbar {
    condition: String,
    breakpoints: Vec<String>,
    /// `None` until it is changed.
    wait: Option<String>,
    seed: u64,
    random_steps: usize,
}

impl Default for Toolbar {
    fn default() -> Self {
        Toolbar {
            condition: String::new(),
            breakpoints: Vec::new(),
            wait: None,
            seed: 1,
            random_steps: 20,
        }
    }
}

impl Toolbar {
    pub fn show(&mut self, ui: &mut Ui, view: &mut View, trace: Option<&Trace>) {
        ui.horizontal_wrapped(|ui| {
            let shown = if view.state.layout.shows_panel { Page::Panel } else { Page::Simulator };
            let views = [(Page::Simulator, "Values"), (Page::Panel, "Panel")];
            if let Some(page) = kit::segmented(ui, shown, &views) {
                view.send(page);
            }
            scenarios::menu(ui, view);
            let Some(trace) = trace else { return };
            transport(ui, view);
            position(ui, view, trace);
            if trace.machine().is_timed() {
                self.time(ui, view, TimeUnit::of(&trace.machine().spec));
            }
            let room = ui.available_size_before_wrap().x.max(size::FIELD);
            let layout = Layout::right_to_left(Align::Center);
            ui.allocate_ui_with_layout(vec2(room, size::CONTROL), layout, |ui| {
                self.route(ui, view)
            });
        });
    }

    fn time(&mut self, ui: &mut Ui, view: &mut View, unit: TimeUnit) {
        let a_second = || unit.spell((unit.per_second() as i64).max(1));
        let mut text = self.wait.clone().unwrap_or_else(a_second);
        let is_clicked = ui.button("Wait").clicked();
        let field = text_box(ui, &mut text, "How long", size::VALUE_FIELD);
        if is_clicked || was_entered(&field) {
            view.send(match unit.read(&text) {
                Some(amount) => SimulateCommand::Input(Input::Wait(amount)).into(),
                None => {
                    Command::Notify(format!("{text} is no whole multiple of {}.", unit.spell(1)))
                }
            });
        }
        if field.changed() {
            self.wait = Some(text);
        }
        view.send_if(ui.button("To the next timeout").clicked(), Action::NextTimeout);
    }

    /// From right to left.
    fn route(&mut self, ui: &mut Ui, view: &mut View) {
        kit::settings_menu(ui, "More", |ui| self.more(ui, view));
        let is_clicked = if view.state.results.route.job.is_some() {
            let stop = icon_button(ui, icons::STOP, "Stop the search");
            view.send_if(stop.clicked(), AnalyseCommand::Stop(Page::Simulator));
            false
        } else {
            icon_button(ui, icons::ARROW_RIGHT, "Take me there").clicked()
        };
        let width = ui.available_width().min(size::VALUES);
        let field = text_box(ui, &mut self.condition, "Take me to…", width)
            .on_hover_text("Type a condition, and a way to it is found");
        if !is_clicked && !was_entered(&field) {
            return;
        }
        if self.condition.trim().is_empty() {
            return field.request_focus();
        }
        view.send(SimulateCommand::TakeMeThere(Destination::Formula(self.condition.clone())));
    }

    fn more(&mut self, ui: &mut Ui, view: &mut View) {
        let condition = Some(self.condition.trim().to_string()).filter(|it| !it.is_empty());
        ui.horizontal(|ui| {
            view.send_if(
                button(ui, icons::SHUFFLE, "Random steps").clicked(),
                SimulateCommand::Random { seed: self.seed, steps: self.random_steps },
            );
            ui.add(egui::DragValue::new(&mut self.random_steps).range(1..=MOST_RANDOM_STEPS));
            ui.add(egui::DragValue::new(&mut self.seed).prefix("seed "));
        });
        if ui.button("Run until the condition, a breakpoint or a failure").clicked() {
            view.send(SimulateCommand::RunUntil {
                seed: self.seed,
                breakpoints: self.breakpoints.iter().cloned().chain(condition.clone()).collect(),
            });
        }
        let keep = egui::Button::new("Keep the condition as a breakpoint");
        if ui.add_enabled(condition.is_some(), keep).clicked() {
            self.breakpoints.extend(condition);
        }
        self.breakpoints.retain(|text| {
            !button(ui, icons::X, text).on_hover_text("Remove this breakpoint").clicked()
        });
    }
}

fn transport(ui: &mut Ui, view: &mut View) {
    let playback = view.state.simulation.playback;
    let (icon, name) =
        if playback.is_playing { (icons::PAUSE, "Pause") } else { (icons::PLAY, "Play") };
    ui.spacing_mut().item_spacing.x = space::HAIR;
    for (icon, name, action) in [
        (icons::ARROW_COUNTER_CLOCKWISE, "Start again", Action::Restart),
        (icons::SKIP_BACK, "To the first step", Action::FirstStep),
        (icons::CARET_LEFT, "Step back", Action::StepBack),
        (icon, name, Action::Play),
        (icons::CARET_RIGHT, "Step forward", Action::StepForward),
    ] {
        view.send_if(icon_button(ui, icon, name).clicked(), action);
    }
    ui.spacing_mut().item_spacing.x = space::S;
    let speed = egui::Button::new(RichText::new(format!("{}×", playback.speed)).weak());
    let speed = named(ui.add(speed.frame_when_inactive(false)), "Speed");
    egui::Popup::menu(&speed.on_hover_text("How fast it plays")).show(|ui| {
        for speed in SPEEDS {
            let title = if speed == 1.0 { "Real time".into() } else { format!("{speed}×") };
            let choice = ui.selectable_label(speed == playback.speed, title);
            view.send_if(choice.clicked(), SimulateCommand::Speed(speed));
        }
    });
}

/// Each text has room for a few more digits, so that the buttons after it hold still.
fn position(ui: &mut Ui, view: &View, trace: &Trace) {
    let simulation = &view.state.simulation;
    let mut slot = |width, text: RichText, name: String| {
        let layout = Layout::left_to_right(Align::Center);
        ui.allocate_ui_with_layout(vec2(width, size::CONTROL), layout, |ui| {
            ui.set_min_width(width);
            named(ui.label(text), &name);
        });
    };
    if trace.machine().is_timed() {
        let time = TimeUnit::of(&trace.machine().spec).spell_in_full(simulation.time(trace));
        slot(size::NUMBER_COLUMN, kit::bold(&time), format!("Time {time}"));
    }
    let step = format!("Step {} of {}", simulation.cursor, trace.last());
    slot(size::WORD_COLUMN - space::L, RichText::new(&step).weak(), step);
}
