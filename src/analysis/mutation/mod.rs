//! Mutation analysis: plants small faults, to see whether the assertions or tests would notice.

mod functions;
mod judge;
mod operators;

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use indexmap::IndexMap;

pub use operators::Mutation;

use super::{Analyst, Memory, verify};
use crate::sim::Machine;
use crate::spec::{Section, Spec};
use crate::work::{lock, parallel_map};
use judge::Judge;

/// On its first try a mutant gets at least this part of the time that is left. Most need far less.
const MOST_FIRST_SHARES: usize = 20;
/// Some pairs that are drawn repeat, or change the same text twice.
const DRAWS_PER_PAIR: usize = 20;

/// What became of a mutant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Invalid,
    Inconsistent,
    Killed,
    Equivalent,
    Survived,
    Unknown,
}

impl Status {
    pub const ALL: [Status; 6] = [
        Self::Invalid,
        Self::Inconsistent,
        Self::Killed,
        Self::Equivalent,
        Self::Survived,
        Self::Unknown,
    ];

    pub fn name(self) -> &'static str {
        ["invalid", "inconsistent", "killed", "equivalent", "survived", "unknown"][self as usize]
    }
}

/// Which mutants to make, and what is to judge them.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// Plant two mutations in each mutant.
    pub pairs: bool,
    pub sample: Option<usize>,
    /// Judge only part `k` of `n`, with `k` from 1.
    pub shard: Option<(usize, usize)>,
    /// Names and texts of scenarios, which then take the place of the assertions.
    pub scenarios: Option<Vec<(String, String)>>,
}

/// A copy of the specification with one or two small faults planted.
#[derive(Clone, Debug)]
pub struct Mutant {
    /// From 1, and the same in every shard.
    pub number: usize,
    pub mutations: Vec<Mutation>,
    pub status: Status,
    /// The assertions or scenarios that were seen to catch it.
    pub killers: Vec<String>,
    /// Shows its fault, its violation or how it behaves differently.
    pub scenario: Option<String>,
    /// Why it is invalid, inconsistent or unknown, or how it behaves differently.
    pub reason: Option<String>,
}

/// The mutants of a specification, judged.
#[derive(Clone)]
pub struct Report {
    pub machine: Arc<Machine>,
    pub mutants: Vec<Mutant>,
    /// The assertions that the original does not violate, or the scenarios.
    pub judges: Vec<String>,
    /// The assertions that kill nothing, because the original violates them too.
    pub violated: Vec<String>,
}

impl Mutant {
    pub fn spec(&self, original: &Machine) -> Spec {
        let mut spec = original.spec.clone();
        for mutation in self.mutations.iter().rev() {
            let mut text = spec.text(mutation.place);
            text.replace_range(mutation.span.range(), &mutation.replacement);
            spec.set_text(mutation.place, &text);
        }
        let changed: Vec<_> = self.mutations.iter().filter_map(|it| it.place.entry()).collect();
        if changed.iter().any(|entry| entry.section == Section::Constants) {
            functions::keep_originals(original, &mut spec, &changed);
        }
        spec
    }

    pub fn operator(&self) -> String {
        self.mutations.iter().map(|mutation| mutation.operator).collect::<Vec<_>>().join("+")
    }

    pub fn describe(&self, original: &Machine) -> String {
        let one = |it: &Mutation| {
            let (name, before) = (&it.subject, original.spec.text(it.place));
            format!(
                "`{name}`, {}: `{}` becomes `{}`",
                it.place.part(),
                it.span.of(&before),
                it.replacement
            )
        };
        self.mutations.iter().map(one).collect::<Vec<_>>().join("; ")
    }
}

impl Report {
    /// For each table and function, how many of its mutants were killed, and how many could have been.
    pub fn scores(&self) -> IndexMap<&str, (usize, usize)> {
        let mut scores = IndexMap::<&str, (usize, usize)>::new();
        for mutant in &self.mutants {
            let score = scores.entry(&mutant.mutations[0].subject).or_default();
            score.0 += usize::from(mutant.status == Status::Killed);
            score.1 += usize::from(matches!(
                mutant.status,
                Status::Killed | Status::Survived | Status::Unknown
            ));
        }
        scores
    }

    pub fn kills(&self) -> impl Iterator<Item = (&str, usize)> {
        self.judges.iter().map(|judge| {
            (&**judge, self.mutants.iter().filter(|it| it.killers.contains(judge)).count())
        })
    }

    pub fn summary(&self) -> String {
        let counts = Status::ALL.map(|status| {
            format!(
                "{} {}",
                self.mutants.iter().filter(|it| it.status == status).count(),
                status.name()
            )
        });
        let aside = match &self.violated[..] {
            [] => String::new(),
            names => {
                format!("; not scored, since the original violates them: {}", names.join(", "))
            }
        };
        format!(
            "{}: {}{aside}",
            crate::spec::counted(self.mutants.len(), "mutant"),
            counts.join(", ")
        )
    }
}

/// An error says which scenario the original itself fails.
pub fn analyse(
    machine: &Arc<Machine>,
    request: &Request,
    analyst: &Analyst,
    progress: impl FnMut(usize, usize) + Send,
) -> Result<Report, String> {
    let mut mutants = choose(machine, request, analyst.options.seed);
    // Each mutant gets one core. What is learnt of one often settles the next.
    let mut each = Analyst { memory: Some(Arc::new(Memory::default())), ..analyst.clone() };
    let original = verify::verify(machine, &verify::Request::default(), &each.share(2), |_| {});
    each.options.threads = 1;
    let judge = Judge::new(machine, &original, request.scenarios.as_deref())?;
    let (total, progress) = (mutants.len(), Mutex::new((0, progress)));
    // One hard mutant must not use up the time of all that follow. It gets what they leave.
    for is_first_try in [true, false] {
        let open: Vec<_> = mutants.iter().filter(|it| it.status == Status::Unknown).collect();
        let left = AtomicUsize::new(open.len());
        let judged = parallel_map(analyst.options.threads, &open, |&mutant| {
            let shares = left.fetch_sub(1, Ordering::Relaxed).div_ceil(analyst.options.threads);
            let shares = if is_first_try { shares.min(MOST_FIRST_SHARES) } else { shares };
            let fresh =
                Mutant { killers: Vec::new(), scenario: None, reason: None, ..mutant.clone() };
            let judged = judge.judge(fresh, &each.share(shares));
            let (done, progress) = &mut *lock(&progress);
            *done += usize::from(judged.status != Status::Unknown);
            progress(*done, total);
            judged
        });
        let open = mutants.iter_mut().filter(|it| it.status == Status::Unknown);
        open.zip(judged).for_each(|(mutant, judged)| *mutant = judged);
    }
    Ok(Report { machine: machine.clone(), mutants, judges: judge.judges, violated: judge.violated })
}

fn choose(machine: &Machine, request: &Request, seed: u64) -> Vec<Mutant> {
    let (singles, mut random) = (operators::mutations(machine), fastrand::Rng::with_seed(seed));
    let wanted = request.sample.unwrap_or(singles.len());
    let mut chosen: Vec<Vec<usize>> = if request.pairs {
        let are_apart = |pair: &Vec<usize>| {
            let [a, b] = [&singles[pair[0]], &singles[pair[1]]];
            a.place != b.place || a.span.end <= b.span.start
        };
        let draws = (0..wanted.min(singles.len().pow(2)).saturating_mul(DRAWS_PER_PAIR))
            .map(|_| [(); 2].map(|()| random.usize(..singles.len())));
        let mut pairs = indexmap::IndexSet::new();
        for pair in draws.map(|[a, b]| vec![a.min(b), a.max(b)]).filter(are_apart) {
            if pairs.len() == wanted {
                break;
            }
            pairs.insert(pair);
        }
        pairs.into_iter().collect()
    } else {
        random
            .choose_multiple(0..singles.len(), wanted.min(singles.len()))
            .into_iter()
            .map(|index| vec![index])
            .collect()
    };
    chosen.sort();
    let (shard, shards) = request.shard.unwrap_or((1, 1));
    let mutant = |(index, parts): (usize, Vec<usize>)| Mutant {
        number: index + 1,
        mutations: parts.into_iter().map(|part| singles[part].clone()).collect(),
        status: Status::Unknown,
        killers: Vec::new(),
        scenario: None,
        reason: None,
    };
    chosen.into_iter().enumerate().skip(shard - 1).step_by(shards).map(mutant).collect()
}
