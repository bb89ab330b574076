//! A counterexample, told in a few lines: each input, and what came of it that bears on the claim.

use std::ops::Range;

use eframe::egui::{self, RichText, Ui};
use indexmap::IndexSet;

use crate::model::{Influence, Role, Statement};
use crate::sim::explain::{Moment, Reading};
use crate::sim::{Change, Input, Run, Trace};
use crate::spec::{Place, StatementKind, counted};
use crate::ui::state::View;
use crate::ui::theme::{Palette, icons, size, space};
use crate::ui::time_unit::TimeUnit;
use crate::ui::widgets::{formula, place_link};
use crate::ui::{code, kit};

/// A longer story keeps this many lines of its beginning, and of its end.
const OPENING: usize = 3;
const ENDING: usize = 6;
/// A line names no more values than this.
const MOST_VALUES: usize = 4;
const MOST_CELLS: usize = 12;

/// What happens in a run, as far as one assertion is concerned.
pub struct Story {
    lines: Vec<Line>,
    /// The values that decide the assertion at the end.
    upshot: Option<String>,
    /// Those that gave a value on the way, the latest first.
    cells: IndexSet<Place>,
}

enum Line {
    Happening { when: String, input: String, effects: String },
    Omitted(usize),
    LoopStart,
}

impl Story {
    /// Takes the run again, so it is work for a worker.
    pub fn tell(run: &Run, assertion: &str) -> Result<Story, String> {
        let trace = run.trace().map_err(|refusal| refusal.describe(&run.machine))?;
        let model = trace.machine();
        let index = model.assertions.iter().position(|it| it.name == assertion);
        let index = index.ok_or("the run is about another assertion")?;
        let statement = &model.assertions[index];
        let cone = model.influence(statement.predicates().map(|predicate| predicate.term));
        let narrator = Narrator { trace: &trace, index, statement, cone };
        Ok(Story { lines: narrator.lines(), upshot: narrator.upshot(), cells: narrator.cells() })
    }

    pub fn show(&self, ui: &mut Ui, view: &View) {
        let palette = Palette::of(ui);
        let model = view.state.document.machine();
        ui.scope(|ui| {
            ui.spacing_mut().item_spacing.y = space::HAIR;
            for line in &self.lines {
                match line {
                    Line::Happening { when, input, effects } => {
                        ui.horizontal_top(|ui| {
                            let width = egui::vec2(size::STORY_MARGIN, 0.0);
                            ui.allocate_ui(width, |ui| {
                                ui.set_min_width(width.x);
                                ui.weak(when);
                            });
                            ui.vertical(|ui| {
                                ui.label(formula(ui, input, model));
                                if !effects.is_empty() {
                                    ui.weak(effects);
                                }
                            });
                        });
                    }
                    Line::Omitted(steps) => {
                        ui.weak(format!("… {} more …", counted(*steps, "step")));
                    }
                    Line::LoopStart => {
                        ui.label(kit::status(icons::REPEAT, "then, for ever:", palette.caution));
                    }
                }
                ui.separator();
            }
        });
        if let Some(upshot) = &self.upshot {
            ui.label(code::sentence(upshot, palette.text));
        }
    }

    pub fn show_cells(&self, ui: &mut Ui, view: &mut View) {
        if self.cells.is_empty() {
            return;
        }
        kit::caption(ui, "Rows involved");
        for cell in self.cells.iter().take(MOST_CELLS) {
            place_link(ui, view, *cell);
        }
        if self.cells.len() > MOST_CELLS {
            ui.label(RichText::new(format!("and {} more", self.cells.len() - MOST_CELLS)).weak());
        }
    }
}

struct Narrator<'a> {
    trace: &'a Trace,
    /// The assertion's position in the model.
    index: usize,
    statement: &'a Statement,
    /// All that the assertion depends on.
    cone: Influence,
}

impl Narrator<'_> {
    fn lines(&self) -> Vec<Line> {
        let model = self.trace.machine();
        let mut lines = Vec::new();
        let settings = self.trace.settings();
        if !settings.is_empty() {
            let input = listed(settings.iter().map(|(id, value)| model[*id].equation(*value)));
            lines.push(Line::Happening { when: "start".into(), input, effects: String::new() });
        }
        let passages = self.passages();
        let middle = OPENING..passages.len().saturating_sub(ENDING);
        for (index, steps) in passages.iter().enumerate() {
            if self.trace.loop_start == Some(steps.start - 1) {
                lines.push(Line::LoopStart);
            }
            if middle.len() < 2 || !middle.contains(&index) {
                lines.push(self.happening(steps.clone()));
            } else if let Some(Line::Omitted(count)) = lines.last_mut() {
                *count += steps.len();
            } else {
                lines.push(Line::Omitted(steps.len()));
            }
        }
        lines
    }

    /// The steps in groups: a number that is moved, or time that passes, until something happens.
    fn passages(&self) -> Vec<Range<usize>> {
        let model = self.trace.machine();
        let steps = self.trace.steps();
        let mut passages: Vec<Range<usize>> = Vec::new();
        for step in 1..steps.len() {
            let is_alike = match (steps[step - 1].input, steps[step].input) {
                (Some(Input::Wait(_)), Some(Input::Wait(_))) => true,
                (Some(Input::Set(a, _)), Some(Input::Set(b, _))) => {
                    a == b && model[a].value_type.is_number()
                }
                _ => false,
            };
            let goes_on = is_alike
                && self.trace.loop_start != Some(step - 1)
                && self.effects(step - 1).all(|it| model[it.variable].value_type.is_number());
            match passages.last_mut() {
                Some(passage) if goes_on => passage.end = step + 1,
                _ => passages.push(step..step + 1),
            }
        }
        passages
    }

    fn happening(&self, passage: Range<usize>) -> Line {
        let model = self.trace.machine();
        let steps = self.trace.steps();
        let last = passage.end - 1;
        let unit = TimeUnit::of(&model.spec);
        let input = match steps[last].input {
            Some(input @ Input::Set(..)) if passage.len() == 1 => input.spell(model),
            Some(input @ Input::Set(..)) => {
                format!("{}, in {} steps", input.spell(model), passage.len())
            }
            _ => format!("{} pass", unit.spell(steps[last].time - steps[passage.start - 1].time)),
        };
        let when = if steps[self.trace.last()].time > 0 {
            unit.spell(steps[last].time)
        } else {
            format!("step {last}")
        };
        let describe = |change: &Change| {
            Reading { old: Some(change.old), new: Some(change.new) }
                .describe(model, change.variable)
        };
        Line::Happening { when, input, effects: listed(self.effects(last).map(describe)) }
    }

    fn effects(&self, step: usize) -> impl Iterator<Item = &Change> {
        let model = self.trace.machine();
        self.trace.steps()[step].changes.iter().filter(move |change| {
            model[change.variable].role.is_defined() && self.cone.contains(change.variable)
        })
    }

    fn causes(&self) -> Vec<(Moment, String)> {
        let model = self.trace.machine();
        let mut causes = self.trace.why_violated(self.index, self.trace.last());
        causes.retain(|(cause, _)| model[cause.variable].role != Role::Latch);
        causes
    }

    fn upshot(&self) -> Option<String> {
        let words = match self.statement.kind {
            StatementKind::Response if self.trace.loop_start.is_none() => {
                let Some(due) = self.trace.due_time(self.index, self.trace.last()) else {
                    return Some("the time is up, and the answer has not come in it".into());
                };
                let due = TimeUnit::of(&self.trace.machine().spec).spell(due);
                return Some(format!("the time is up: the answer was due at {due}"));
            }
            StatementKind::Response => "the answer never comes",
            StatementKind::Temporal => "that endless run breaks the claim",
            StatementKind::Recoverable => "from here, no run leads back",
            _ => {
                let causes = listed(self.causes().into_iter().map(|(_, text)| format!("`{text}`")));
                let when = if self.trace.last() == 0 { "at the start" } else { "now" };
                return if causes.is_empty() { None } else { Some(format!("{when} {causes}")) };
            }
        };
        Some(words.into())
    }

    fn cells(&self) -> IndexSet<Place> {
        let model = self.trace.machine();
        let causes = self.causes().into_iter().take(MOST_CELLS);
        let mut cells: IndexSet<_> =
            causes.filter_map(|(it, _)| Some(self.trace.why(it).cell?.0)).collect();
        for change in (1..=self.trace.last()).rev().flat_map(|step| self.effects(step)) {
            if let Some((table, rule)) = model[change.variable].table.as_ref().zip(change.rule) {
                cells.insert(table.cell(rule as usize));
            }
        }
        cells
    }
}

fn listed(mut phrases: impl Iterator<Item = String>) -> String {
    let shown = phrases.by_ref().take(MOST_VALUES).collect::<Vec<_>>().join(", ");
    match phrases.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}
