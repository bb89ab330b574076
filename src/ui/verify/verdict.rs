//! One assertion's verdict in full: how it fails, or how far its proof can be trusted.

use eframe::egui::{self, Ui};

use super::story::Story;
use crate::analysis::accepted::VACUOUS;
use crate::analysis::verify::{Status, Verdict, Verification};
use crate::sim::{Origin, Run};
use crate::spec::{EntryId, Field};
use crate::ui::command::{AnalyseCommand, Command};
use crate::ui::jobs::{Job, Task};
use crate::ui::kit::{self, advice, caption, chip, named, status};
use crate::ui::state::View;
use crate::ui::theme::{Palette, icons, space};
use crate::ui::verifier::{Member, Members, Standing};
use crate::ui::widgets::{formula, standing_look};
use crate::ui::{code, findings};

/// Longer lists of remarks, and of assumptions, end in a count.
const MOST_LISTED: usize = 12;

/// Which member of a family is looked at, and its story.
#[derive(Default)]
pub struct Details {
    member: Option<String>,
    story: Task<Story>,
    /// The assertion's name, and the machine and length of its run.
    told_for: Option<(String, Origin, usize)>,
}

impl Details {
    /// `verify` is what decides this assertion alone.
    pub fn show(&mut self, ui: &mut Ui, view: &mut View, id: EntryId, verify: AnalyseCommand) {
        let document = &view.state.document;
        let verifier = &view.state.results.verifier;
        let Some(entry) = document.spec().entry(id) else { return };
        let standing = verifier.standing(id, document);
        let members = verifier.members(id).filter(|_| standing != Standing::Disabled);
        let member = members.map(|it| self.chosen(it));
        ui.label(kit::heading(member.map_or(&entry.name, |it| &it.verdict.name)));
        if !entry.notes.description.is_empty() {
            advice(ui, &entry.notes.description);
        }
        let place = id.field(Field::Formula);
        let claim = chip(ui, formula(ui, &document.spec().text(place), document.machine()));
        view.send_if(named(claim, "Edit the claim").clicked(), Command::Reveal(place));
        if let Some(members) = members.filter(|it| it.total > 1) {
            self.pick_member(ui, members);
        }
        for finding in document.checked.findings_in(id).take(MOST_LISTED) {
            findings::finding(ui, view, finding, false);
        }
        match member {
            Some(member) if !verifier.is_stale(id, document) => self.verdict(ui, view, member),
            Some(member) => {
                let word = member.standing().word();
                advice(ui, &format!("It was {word} before the last edits, which may change that."));
            }
            None if standing == Standing::Disabled => {
                advice(ui, "It is disabled, so nothing is claimed of it.");
                let enable = Command::set_text(id.field(Field::Enabled), "true".into());
                return view.send_if(ui.button("Enable it").clicked(), enable);
            }
            None => advice(ui, "It has no verdict yet."),
        }
        ui.add_space(space::S);
        let again = kit::button(ui, icons::ARROW_CLOCKWISE, "Verify this one");
        view.send_if(again.on_hover_text("With no time limit").clicked(), verify);
    }

    fn chosen<'a>(&self, members: &'a Members) -> &'a Member {
        self.member.as_ref().and_then(|name| members.known.get(name)).unwrap_or(members.worst())
    }

    fn pick_member(&mut self, ui: &mut Ui, members: &Members) {
        let chosen = self.chosen(members);
        let title = |it: &Member| format!("{} is {}", it.verdict.name, it.standing().word());
        let list = egui::ComboBox::from_id_salt("member").selected_text(title(chosen));
        let list = list.show_ui(ui, |ui| {
            let mut sorted: Vec<_> = members.known.iter().collect();
            sorted.sort_by(|(a, _), (b, _)| kit::natural(a, b));
            for (name, member) in sorted {
                if ui.selectable_label(*name == chosen.verdict.name, title(member)).clicked() {
                    self.member = Some(name.clone());
                }
            }
        });
        named(list.response, "Member");
    }

    fn verdict(&mut self, ui: &mut Ui, view: &mut View, member: &Member) {
        let palette = Palette::of(ui);
        let verdict = &member.verdict;
        let standing = member.standing();
        let (icon, colour) = standing_look(standing, &palette);
        ui.label(status(icon, meaning(standing, verdict), colour));
        if let Some(reason) = &verdict.reason {
            ui.label(code::sentence(reason, palette.text));
        }
        if let Some(run) = &verdict.run {
            self.run(ui, view, verdict, run);
        }
        let remarks = if member.is_settled { verdict.remarks() } else { Vec::new() };
        sentences(ui, "Before you trust it", &remarks);
        if let Some(scenario) = verdict.caveats.iter().find_map(|it| it.scenario.as_ref()) {
            view.send_if(kit::link(ui, "Show me").clicked(), Command::replay(scenario));
        }
        if standing == Standing::Vacuous && kit::link(ui, "Accept, with a reason…").clicked() {
            view.send(Command::Accept { kind: VACUOUS, subjects: vec![verdict.name.clone()] });
        }
        sentences(ui, "Notes", &verdict.notes());
        let found = view.state.results.verifier.outcome(&view.state.document);
        let found = found.and_then(|it| it.as_ref().ok());
        if let Some(found) = found.filter(|it| !it.assumptions.is_empty()) {
            caption(ui, "Assumptions in force");
            let mut names =
                found.assumptions[..found.assumptions.len().min(MOST_LISTED)].join(", ");
            if found.assumptions.len() > MOST_LISTED {
                names += &format!(" and {} more", found.assumptions.len() - MOST_LISTED);
            }
            ui.label(names);
        }
        evidence(ui, verdict, found);
    }

    fn run(&mut self, ui: &mut Ui, view: &mut View, verdict: &Verdict, run: &Run) {
        let key = Some((verdict.name.clone(), run.machine.origin(), run.moves.len()));
        if self.told_for != key {
            // The same assertion's earlier story stays until the new one comes, so nothing jumps.
            if self.told_for.as_ref().is_none_or(|(name, ..)| *name != verdict.name) {
                self.story.result = None;
            }
            self.told_for = key;
            let (run, name) = (run.clone(), verdict.name.clone());
            self.story.job = Some(Job::start(ui.ctx(), None, move |_| Story::tell(&run, &name)));
        }
        self.story.poll();
        let is_failure = verdict.status == Status::Violated;
        caption(ui, if is_failure { "How it fails" } else { "How it is reached" });
        match &self.story.result {
            Some(Ok(story)) => story.show(ui, view),
            Some(Err(cause)) => advice(ui, cause),
            None => advice(ui, "Working…"),
        }
        ui.horizontal_wrapped(|ui| {
            if kit::primary_button(ui, icons::PLAY, "Replay").clicked() {
                view.send(Command::replay_verdict(verdict));
            }
            if ui.button("Keep as a scenario").clicked() {
                view.send(Command::keep_verdict(verdict));
            }
        });
        if let Some(story) = self.story.value() {
            story.show_cells(ui, view);
        }
    }
}

fn meaning(standing: Standing, verdict: &Verdict) -> &'static str {
    match standing {
        Standing::Disputed => "The engines contradict each other, which is a bug in this program",
        Standing::Violated if verdict.run.is_none() => "Violated: no run ever gets there",
        Standing::Violated => "Violated",
        Standing::Vacuous => "Proved, but it says nothing",
        Standing::Accepted => "Proved, and accepted although it says nothing",
        Standing::Doubtful => "Proved, with a doubt",
        Standing::Provisional => "Proved, but not yet checked for vacuity and faults",
        Standing::Proved if verdict.run.is_some() => "Proved: a run gets there",
        Standing::Proved => "Proved for every run",
        _ => "Neither proved nor violated",
    }
}

fn sentences(ui: &mut Ui, title: &str, sentences: &[String]) {
    if !sentences.is_empty() {
        caption(ui, title);
    }
    for sentence in sentences.iter().take(MOST_LISTED) {
        ui.label(code::sentence(sentence, Palette::of(ui).text));
    }
    if sentences.len() > MOST_LISTED {
        ui.weak(format!("and {} more", sentences.len() - MOST_LISTED));
    }
}

/// How the verdict was come by, for those who ask.
fn evidence(ui: &mut Ui, verdict: &Verdict, found: Option<&Verification>) {
    if verdict.engine.is_none() && verdict.opinions.is_empty() {
        return;
    }
    caption(ui, "Evidence").on_hover_text(format!("Decided {}", verdict.detail()));
    if verdict.is_shortest {
        ui.weak("No run is shorter.");
    } else if verdict.run.is_some() {
        ui.weak("The simulator has confirmed the run.");
    } else if verdict.status != Status::Unknown {
        ui.weak("The result covers every run, however long.");
    }
    if !verdict.proofs.is_empty() && verdict.proofs.iter().all(|it| it.invariant.is_some()) {
        ui.weak("The proof is an inductive invariant.");
    }
    for (engine, opinion) in &verdict.opinions {
        ui.weak(format!("{} says {}.", engine.name(), opinion.name()));
    }
    let quoted = format!("`{}`", verdict.name);
    let questions = found.into_iter().flat_map(|it| &it.time);
    let own =
        questions.filter(|(question, _)| *question == verdict.name || question.contains(&quoted));
    let time: std::time::Duration = own.flat_map(|(_, spent)| spent.values()).sum();
    if !time.is_zero() {
        ui.weak(format!("The engines spent {time:.1?} on it."));
    }
}
