//! The open document: its history, the cell being typed, and what the checks say of it.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use eframe::egui::Context;
use rustc_hash::FxHashMap;

use super::contents::Contents;
use super::jobs::Job;
use crate::analysis::accepted::Acceptances;
use crate::analysis::live::Surroundings;
use crate::analysis::{Analyst, Fingerprint, Memory, check, connections};
use crate::engines::Options;
use crate::model::{Finding, Kind, Severity, panel};
use crate::sim::Machine;
use crate::spec::{EntryId, History, Place, Section, Spec};
use crate::work::Control;

/// Up to this many variables, a document is read again at once; a larger one on a worker.
pub const READ_AT_ONCE: usize = 300;
/// What a keystroke's check may take. What it leaves undecided, the full check takes up.
const KEYSTROKE_TIME: Duration =
    Duration::from_millis(if cfg!(debug_assertions) { 500 } else { 12 });

/// The specification being edited, and its file.
pub struct Document {
    pub history: History<Option<Place>>,
    pub path: Option<PathBuf>,
    /// The file's text when it was last read or written, and what that text said.
    pub disk_text: Option<Arc<str>>,
    pub saved: Spec,
    /// The version whose names the scenario files beside it use.
    pub scenario_names: Spec,
    pub draft: Option<Draft>,
    pub contents: Arc<Contents>,
    /// May be a few edits behind.
    pub checked: Arc<Checked>,
    pub memory: Arc<Memory>,
    pub check: Option<Job<Checked>>,
    pub check_failure: Option<String>,
    latest: Version,
    /// Whether `saved` differs, as of `latest`.
    is_edited: bool,
    /// Its file has been deleted, so this may be the only copy.
    pub is_gone: bool,
}

/// Text being typed into a cell.
pub struct Draft {
    pub place: Place,
    pub text: String,
    /// Whether its row was added just to be typed into.
    pub is_in_new_row: bool,
    /// Those of its entry, were the text committed.
    pub findings: Vec<Finding>,
}

/// One revision, whose machine is made once, by whichever thread needs it first.
#[derive(Clone)]
pub struct Version {
    pub spec: Spec,
    pub revision: u64,
    machine: Arc<OnceLock<Arc<Machine>>>,
}

impl Version {
    fn new(spec: &Spec, revision: u64) -> Version {
        Version { spec: spec.clone(), revision, machine: Arc::default() }
    }

    pub fn machine(&self) -> &Arc<Machine> {
        self.machine.get_or_init(|| Machine::new(&self.spec))
    }

    pub fn runnable(&self) -> Result<&Arc<Machine>, String> {
        if !self.machine().can_run() {
            return Err("The specification has errors. Mend those under Problems first.".into());
        }
        Ok(self.machine())
    }
}

/// What the checks have found in one revision.
#[derive(Clone)]
pub struct Checked {
    pub revision: u64,
    pub surroundings: Arc<Surroundings>,
    /// The worst first.
    pub findings: Vec<Finding>,
    pub undecided: usize,
    pub can_run: bool,
    /// The requirements that nothing cites.
    pub untraced: Arc<[EntryId]>,
    /// For each assertion, a fingerprint of all that its verdict rests on.
    pub verdict_keys: Arc<FxHashMap<EntryId, Fingerprint>>,
    /// Positions among the findings.
    by_entry: FxHashMap<EntryId, Vec<usize>>,
    /// For each section, its worst severity and how many findings it has.
    pub by_section: [Option<(Severity, usize)>; Section::ALL.len()],
}

impl Checked {
    /// With the findings that reading alone gives. So that marks do not flicker, those that take a
    /// search are carried over from `earlier`, for the entries that have not changed.
    fn first(version: &Version, memory: &Memory, earlier: Option<&Checked>) -> Checked {
        let machine = version.machine();
        let is_standing = |finding: &&Finding| {
            let is_unchanged = |id| {
                earlier.is_some_and(|it| it.machine().spec.entry(id) == version.spec.entry(id))
            };
            finding.problem.kind.needs_search() && finding.place.entry().is_none_or(is_unchanged)
        };
        let carried = earlier.into_iter().flat_map(|earlier| &earlier.findings).filter(is_standing);
        let bare = Checked {
            revision: version.revision,
            surroundings: Arc::new(Surroundings::new(machine.clone())),
            findings: Vec::new(),
            undecided: 0,
            can_run: machine.can_run(),
            untraced: connections::untraced(&version.spec).into(),
            verdict_keys: Arc::new(memory.verdict_keys(machine)),
            by_entry: FxHashMap::default(),
            by_section: Default::default(),
        };
        let widgets = if bare.can_run { panel::findings(machine) } else { Vec::new() };
        let findings = machine.findings.iter().chain(carried).cloned().chain(widgets);
        bare.with(Acceptances::of(&version.spec).sift(findings).kept)
    }

    fn with(&self, mut findings: Vec<Finding>) -> Checked {
        findings.sort_by_key(|finding| finding.severity);
        let mut by_entry = FxHashMap::<_, Vec<_>>::default();
        let mut by_section = [None; Section::ALL.len()];
        for (index, finding) in findings.iter().enumerate() {
            let entries: indexmap::IndexSet<_> =
                finding.places().filter_map(Place::entry).collect();
            for entry in entries {
                by_entry.entry(entry).or_default().push(index);
            }
            if let Some(id) = finding.place.entry() {
                by_section[id.section as usize].get_or_insert((finding.severity, 0)).1 += 1;
            }
        }
        Checked { findings, by_entry, by_section, ..self.clone() }
    }

    pub fn machine(&self) -> &Arc<Machine> {
        &self.surroundings.machine
    }

    pub fn findings_in(&self, entry: EntryId) -> impl Iterator<Item = &Finding> {
        self.by_entry.get(&entry).into_iter().flatten().map(|index| &self.findings[*index])
    }
}

impl Document {
    /// With no file. Takes too long for a frame, unless the specification is small.
    pub fn new(spec: Spec) -> Document {
        let latest = Version::new(&spec, 0);
        let memory = Arc::<Memory>::default();
        Document {
            checked: Arc::new(Checked::first(&latest, &memory, None)),
            history: History::new(spec.clone()),
            contents: Arc::new(Contents::new(&spec)),
            path: None,
            disk_text: None,
            scenario_names: spec.clone(),
            saved: spec,
            draft: None,
            memory,
            check: None,
            check_failure: None,
            latest,
            is_edited: false,
            is_gone: false,
        }
    }

    pub fn spec(&self) -> &Spec {
        self.history.spec()
    }

    pub fn machine(&self) -> &Arc<Machine> {
        self.checked.machine()
    }

    pub fn version(&self) -> Version {
        if self.latest.revision == self.history.revision() {
            self.latest.clone()
        } else {
            Version::new(self.spec(), self.history.revision())
        }
    }

    pub fn title(&self) -> String {
        if let Some(name) = self.path.as_ref().and_then(|path| path.file_name()) {
            return name.to_string_lossy().into();
        }
        match self.spec().header().name.trim() {
            "" => "Untitled".into(),
            name => name.into(),
        }
    }

    pub fn has_unsaved_work(&self) -> bool {
        let is_edited = if self.latest.revision == self.history.revision() {
            self.is_edited
        } else {
            *self.spec() != self.saved
        };
        is_edited || self.is_gone || self.has_changed_draft()
    }

    pub fn has_changed_draft(&self) -> bool {
        self.draft.as_ref().is_some_and(|draft| draft.text != self.spec().text(draft.place))
    }

    /// Whether the checks have finished with all that is on screen, and found nothing.
    pub fn is_consistent(&self) -> bool {
        self.checked.revision == self.history.revision()
            && self.checked.findings.first().is_none_or(|worst| worst.severity == Severity::Note)
            && self.checked.undecided == 0
            && self.check.is_none()
            && self.check_failure.is_none()
            && !self.has_changed_draft()
    }

    pub fn folder(&self) -> Option<&Path> {
        self.path.as_deref()?.parent()
    }

    /// Whether anything that declares a name has been touched since `scenario_names`.
    pub fn may_have_new_names(&self) -> bool {
        let declaring =
            [Section::Constants, Section::Types, Section::ModeClasses, Section::Variables];
        !declaring.into_iter().all(|it| self.spec().shares_section(&self.scenario_names, it))
    }

    pub fn mark_saved(&mut self, spec: Spec, text: Option<Arc<str>>) {
        self.is_edited = *self.spec() != spec;
        self.saved = spec;
        self.disk_text = text;
        self.is_gone = false;
    }

    /// While a cell of the entry is being typed, these follow the text.
    pub fn findings_in(&self, entry: EntryId) -> Vec<&Finding> {
        match &self.draft {
            Some(draft)
                if draft.place.entry() == Some(entry)
                    && draft.text != self.spec().text(draft.place) =>
            {
                draft.findings.iter().collect()
            }
            _ => self.checked.findings_in(entry).collect(),
        }
    }

    pub fn type_text(&mut self, text: String) {
        let Some(draft) = &mut self.draft else { return };
        let analyst = Analyst {
            options: Options::single(),
            control: Control::new(Some(KEYSTROKE_TIME)),
            memory: None,
        };
        draft.findings =
            self.checked.surroundings.check(self.history.spec(), draft.place, &text, &analyst);
        draft.findings.retain(|finding| {
            finding.problem.kind != Kind::LeftOrphan && !finding.is_for_want_of_time()
        });
        draft.text = text;
    }

    pub fn update_contents(&mut self) {
        if !self.contents.fits(self.spec()) {
            self.contents = Arc::new(Contents::new(self.spec()));
        }
    }

    /// Starts checking if the document has changed, and takes in what the check has found.
    pub fn update(&mut self, context: &Context, seconds: u64) {
        if self.latest.revision != self.history.revision() {
            self.latest = self.version();
            self.update_contents();
            self.is_edited = *self.spec() != self.saved;
            if self.spec().count(Section::Variables) <= READ_AT_ONCE {
                self.checked =
                    Arc::new(Checked::first(&self.latest, &self.memory, Some(&self.checked)));
            }
            self.start_check(context, seconds);
        }
        for message in Job::drain(&mut self.check) {
            match message {
                Ok(checked) => self.checked = Arc::new(checked),
                Err(failure) => self.check_failure = Some(failure),
            }
        }
    }

    pub fn start_check(&mut self, context: &Context, seconds: u64) {
        let version = self.version();
        let memory = self.memory.clone();
        let mut first = self.checked.clone();
        self.check_failure = None;
        self.check = Some(Job::start(context, Some(Duration::from_secs(seconds)), move |outbox| {
            if first.revision != version.revision {
                first = Arc::new(Checked::first(&version, &memory, Some(&first)));
                outbox.send((*first).clone());
            }
            // One core, so that typing and verifying have the rest.
            let analyst = Analyst {
                options: Options::single(),
                control: outbox.control.clone(),
                memory: Some(memory),
            };
            let report = check::check(version.machine(), &analyst, |mut findings| {
                let known: rustc_hash::FxHashSet<_> =
                    first.findings.iter().map(|it| (it.place, it.problem.kind)).collect();
                findings.retain(|finding| !known.contains(&(finding.place, finding.problem.kind)));
                outbox.send(first.with([findings, first.findings.clone()].concat()));
            });
            Ok(Checked { undecided: report.undecided.len(), ..first.with(report.findings) })
        }));
    }
}
