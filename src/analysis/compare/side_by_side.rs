//! Runs one scenario on two versions, each in its own steps. A difference counts only once it has
//! been seen here.

use std::sync::Arc;

use fastrand::Rng;

use super::product::{converted, same_type};
use crate::analysis::Analyst;
use crate::engines::{Shrinking, drop_chunks};
use crate::model::{Role, VariableId};
use crate::sim::{Input, Machine, Refusal, Repertoire, Run, Trace};

/// The steps that a search by random scenarios may take in all.
const PROBING_BUDGET: usize = 30_000;
const LINES_PER_PROBE: usize = 12;

/// Two versions that can be compared.
#[derive(Clone, Copy)]
pub struct Versions<'a> {
    pub old: &'a Arc<Machine>,
    pub new: &'a Arc<Machine>,
}

/// A scenario in the new version's variables, which either version may refuse.
#[derive(Clone, Default)]
pub struct Script {
    pub settings: Vec<(VariableId, i64)>,
    pub lines: Vec<Input>,
}

impl Script {
    pub fn with_lines(&self, lines: &[Input]) -> Script {
        Script { settings: self.settings.clone(), lines: lines.into() }
    }

    pub fn as_run(&self, new: &Arc<Machine>) -> Run {
        let mut run = Run::new(new, self.lines.iter().map(|line| (*line).into()).collect());
        run.start = Trace::with_settings(new, &self.settings).map_or_else(
            |_| {
                let mut refused = new.initial().to_vec();
                for &(id, value) in &self.settings {
                    refused[id.index()] = value;
                }
                Some(refused.into())
            },
            |trace| trace.run().start,
        );
        run
    }
}

/// A scenario whose last line tells the two apart.
pub struct Difference {
    pub script: Script,
    pub description: String,
}

/// The two, after the same lines.
pub struct SideBySide<'a> {
    versions: Versions<'a>,
    old: Trace,
    new: Trace,
    script: Script,
    /// Whether the last line was one that the old version does not see.
    old_stood_still: bool,
}

/// Why a scenario goes no further.
pub enum Stop {
    Differs(Difference),
    /// Neither allows the line.
    Refused,
}

impl<'a> Versions<'a> {
    pub fn run(self, script: &Script) -> Result<SideBySide<'a>, Stop> {
        let mut both = self.start(script.with_lines(&[]))?;
        both.compare_outputs()?;
        for &line in &script.lines {
            both.apply(line)?;
        }
        Ok(both)
    }

    fn start(self, script: Script) -> Result<SideBySide<'a>, Stop> {
        let for_old: Vec<_> =
            script.settings.iter().filter_map(|it| self.setting_for_old(*it)).collect();
        let by_old = Trace::with_settings(self.old, &for_old);
        let (when, cause) = match (by_old, Trace::with_settings(self.new, &script.settings)) {
            (Ok(old), Ok(new)) => {
                return Ok(SideBySide { versions: self, old, new, script, old_stood_still: false });
            }
            (Err(_), Err(_)) => return Err(Stop::Refused),
            (Err(cause), _) => ("without", cause.describe(self.old)),
            (_, Err(cause)) => {
                // As with a step, the new version may refuse what the old one does not see.
                let mut unseen = script.settings.clone();
                unseen.retain(|it| self.setting_for_old(*it).is_none());
                Trace::with_settings(self.new, &unseen).map_err(|_| Stop::Refused)?;
                ("with", cause.describe(self.new))
            }
        };
        let description = format!("{when} the change, this start is refused: {cause}");
        Err(Stop::Differs(Difference { script, description }))
    }

    /// Looks for a difference by random scenarios, most of which start with `hint`. This finds
    /// what no search step for step can: a wait that the two cut differently.
    pub fn probe(self, hint: &Script, analyst: &Analyst) -> Option<Difference> {
        let repertoire = Repertoire::new(self.new);
        let longest_wait = self.old.caps().elapsed.max(self.new.caps().elapsed);
        let mut random = Rng::with_seed(analyst.options.seed);
        let mut steps = 0;
        while steps < PROBING_BUDGET && !analyst.control.is_over() {
            let start = if random.u8(..4) == 0 { &Script::default() } else { hint };
            let probed = self.run(start).and_then(|mut both| {
                for _ in 0..LINES_PER_PROBE {
                    let line = both
                        .random_line(&repertoire, longest_wait, &mut random)
                        .ok_or(Stop::Refused)?;
                    let before = both.new.last();
                    let result = both.apply(line);
                    steps += both.new.last() - before;
                    result?;
                }
                Ok(())
            });
            if let Err(Stop::Differs(difference)) = probed {
                return Some(self.shrunk(difference, analyst));
            }
            steps += 1 + start.lines.len();
        }
        None
    }

    /// The same difference, or another, with only the `start` lines that it needs.
    pub fn with_fewer_settings(self, mut best: Difference, analyst: &Analyst) -> Difference {
        drop_chunks(best.script.settings.clone(), |settings| {
            match self.run(&Script { settings: settings.into(), ..best.script.clone() }) {
                _ if analyst.control.is_over() => Shrinking::Stop,
                Err(Stop::Differs(difference)) => {
                    best = difference;
                    Shrinking::Better(settings.into())
                }
                _ => Shrinking::NoBetter,
            }
        });
        best
    }

    fn shrunk(self, mut best: Difference, analyst: &Analyst) -> Difference {
        drop_chunks(best.script.lines.clone(), |lines| {
            match self.run(&best.script.with_lines(lines)) {
                _ if analyst.control.is_over() => Shrinking::Stop,
                Err(Stop::Differs(difference)) => {
                    best = difference;
                    Shrinking::Better(best.script.lines.clone())
                }
                _ => Shrinking::NoBetter,
            }
        });
        // The first deadline after which the last wait shows the difference is the telling one.
        if let Some((Input::Wait(amount), earlier)) = best.script.lines.split_last()
            && let Ok(both) = self.run(&best.script.with_lines(earlier))
        {
            let (start, mut shorter) = (both.new.steps()[both.new.last()].time, Vec::new());
            for mut trace in [both.old, both.new] {
                let first = trace.last() + 1;
                // A wait that is refused part of the way still shows where it was cut.
                let _ = trace.apply(&Input::Wait(*amount).into());
                shorter.extend(
                    trace.steps()[first..].iter().take(LINES_PER_PROBE).map(|it| it.time - start),
                );
            }
            shorter.sort_unstable();
            for amount in shorter {
                if let Err(Stop::Differs(difference)) =
                    self.run(&best.script.with_lines(&[earlier, &[Input::Wait(amount)]].concat()))
                {
                    return difference;
                }
            }
        }
        best
    }

    /// The old version's variable with the name and type of one of the new version's.
    fn counterpart(self, id: VariableId) -> Option<VariableId> {
        let other = self.old.variable(&self.new[id].name)?;
        if same_type(&self.old[other].value_type, &self.new[id].value_type) {
            Some(other)
        } else {
            None
        }
    }

    /// `None` for an input that the old version does not have.
    fn for_old(self, input: Input) -> Option<Input> {
        match input {
            Input::Wait(_) if self.old.is_timed() => Some(input),
            Input::Wait(_) => None,
            Input::Set(id, value) => {
                self.setting_for_old((id, value)).map(|(other, value)| Input::Set(other, value))
            }
        }
    }

    fn setting_for_old(self, (id, value): (VariableId, i64)) -> Option<(VariableId, i64)> {
        let other = self.counterpart(id).filter(|it| self.old[*it].role == self.new[id].role)?;
        Some((other, converted(value, &self.new[id].value_type, &self.old[other].value_type)))
    }

    /// A move of an input that starts at another value in each: to the one value, then the other.
    pub fn differing_starts(self) -> Vec<Input> {
        let mut moves = Vec::new();
        for id in self.new.with_role(Role::Monitored) {
            let own = Input::Set(id, self.new.initial()[id.index()]);
            if let Some(Input::Set(other, value)) = self.for_old(own)
                && value != self.old.initial()[other.index()]
            {
                let theirs = self.old.initial()[other.index()];
                let theirs =
                    converted(theirs, &self.old[other].value_type, &self.new[id].value_type);
                moves.extend([own, Input::Set(id, theirs)]);
            }
        }
        moves
    }
}

impl SideBySide<'_> {
    /// The variables of the new version whose values are not the old one's, each with that one's.
    pub fn differences(&self) -> impl Iterator<Item = (VariableId, VariableId)> {
        let Versions { old, new } = self.versions;
        let pairs = new.declared().filter_map(|id| Some((id, self.versions.counterpart(id)?)));
        pairs.filter(|&(id, other)| {
            converted(self.old_value(other), &old[other].value_type, &new[id].value_type)
                != self.new.value(id, self.new.last())
        })
    }

    fn old_value(&self, id: VariableId) -> i64 {
        if self.old_stood_still && self.versions.old[id].is_event() {
            return 0;
        }
        self.old.value(id, self.old.last())
    }

    fn apply(&mut self, line: Input) -> Result<(), Stop> {
        self.script.lines.push(line);
        self.old_stood_still = self.versions.for_old(line).is_none();
        let by_new = self.new.apply(&line.into());
        let Some(for_old) = self.versions.for_old(line) else {
            by_new.map_err(|_| Stop::Refused)?;
            return self.compare_outputs();
        };
        let refusal = |when, refusal: Refusal, machine: &Machine| {
            format!("{when} the change, the last line is refused: {}", refusal.describe(machine))
        };
        match (self.old.apply(&for_old.into()), by_new) {
            (Ok(()), Ok(())) => self.compare_outputs(),
            // These are limits of the simulator, and no part of what a specification allows.
            (Err(Refusal::TooManySteps | Refusal::EndOfTime), _) => Err(Stop::Refused),
            (_, Err(Refusal::TooManySteps | Refusal::EndOfTime)) | (Err(_), Err(_)) => {
                Err(Stop::Refused)
            }
            (Err(cause), _) => Err(self.differs(refusal("without", cause, self.versions.old))),
            (_, Err(cause)) => Err(self.differs(refusal("with", cause, self.versions.new))),
        }
    }

    fn compare_outputs(&self) -> Result<(), Stop> {
        let Versions { old, new } = self.versions;
        let outputs = self.differences().filter(|(_, other)| old[*other].role == Role::Controlled);
        let described = outputs.map(|(id, other)| {
            if new[id].is_event() {
                let when = if self.old_value(other) == 0 { "with" } else { "without" };
                return format!(
                    "`{}` occurs in the last step only {when} the change",
                    new[id].name
                );
            }
            let was = old[other].spell(self.old_value(other));
            let is = new[id].spell(self.new.value(id, self.new.last()));
            format!("`{}` ends as {was} without the change, and as {is} with it", new[id].name)
        });
        let described: Vec<_> = described.collect();
        if described.is_empty() { Ok(()) } else { Err(self.differs(described.join("; "))) }
    }

    fn differs(&self, description: String) -> Stop {
        Stop::Differs(Difference { script: self.script.clone(), description })
    }

    /// A wait, often past several deadlines, or else a step that the new version allows.
    fn random_line(
        &mut self,
        repertoire: &Repertoire,
        longest_wait: i64,
        random: &mut Rng,
    ) -> Option<Input> {
        if self.versions.old.is_timed() && random.bool() {
            let deadlines =
                [&mut self.old, &mut self.new].map(|it| it.interpreter().time_to_deadline());
            let latest = deadlines.into_iter().flatten().max().unwrap_or(1);
            let amounts = [latest, latest + 1, random.i64(1..=longest_wait), longest_wait + 1];
            return Some(Input::Wait(amounts[random.usize(..amounts.len())]));
        }
        let interpreter = self.new.interpreter();
        if repertoire.attempt_random(interpreter, random) {
            interpreter.last_step().input
        } else {
            None
        }
    }
}
