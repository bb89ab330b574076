//! The decision diagram library, and gates as diagrams.

use std::sync::Mutex;
use std::time::Duration;

use oxidd::bcdd::{BCDDFunction, BCDDManagerRef};
use oxidd::util::OutOfMemory;
use oxidd::{BooleanFunction, Function, HasLevel, Manager, ManagerRef};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::circuit::{Aig, Bit, Blaster, Node};
use crate::model::{Term, Terms};
use crate::work::{Control, lock};

/// A set of states or of steps.
pub type Bdd = BCDDFunction;

/// The library cannot stop inside an operation, so this bounds time as well as memory.
const MOST_NODES: usize = 1 << 21;
const CACHE_ENTRIES: usize = 1 << 18;

/// A diagram for one step that is not done by now has probably blown up.
const QUERY_TIME: Duration = Duration::from_millis(400);

/// A manager starts two threads, so idle ones are kept.
static MANAGERS: Mutex<Vec<BCDDManagerRef>> = Mutex::new(Vec::new());

/// It ran out of nodes, or was told to stop.
pub struct Failure;

impl From<OutOfMemory> for Failure {
    fn from(_: OutOfMemory) -> Failure {
        Failure
    }
}

/// Every operation on diagrams can run out of nodes.
pub type Result<T> = std::result::Result<T, Failure>;

/// The loan of a manager, with an order of variables.
pub struct Diagrams {
    /// The variable of each input node.
    pub variables: FxHashMap<usize, u32>,
    manager: BCDDManagerRef,
    control: Control,
}

impl Drop for Diagrams {
    fn drop(&mut self) {
        lock(&MANAGERS).push(self.manager.clone());
    }
}

impl Diagrams {
    pub fn new(variables: FxHashMap<usize, u32>, control: &Control) -> Diagrams {
        let idle = lock(&MANAGERS).pop();
        let manager =
            idle.unwrap_or_else(|| oxidd::bcdd::new_manager(MOST_NODES, CACHE_ENTRIES, 1));
        manager.with_manager_exclusive(|manager| {
            if manager.approx_num_inner_nodes() > MOST_NODES / 4 {
                manager.gc();
            }
            manager.add_vars((2 * variables.len() as u32).saturating_sub(manager.num_vars()));
        });
        Diagrams { variables, manager, control: control.clone() }
    }

    pub fn everything(&self) -> Bdd {
        self.manager.with_manager_shared(|manager| Bdd::t(manager))
    }

    pub fn variable(&self, number: u32) -> Result<Bdd> {
        Ok(self.manager.with_manager_shared(|manager| Bdd::var(manager, number))?)
    }

    pub fn check(&self) -> Result<()> {
        // Giving up well short of the limit avoids collecting garbage over and over.
        let is_full = self.manager.with_manager_shared(|manager| {
            manager.approx_num_inner_nodes() > MOST_NODES / 4 * 3 && {
                manager.gc();
                manager.num_inner_nodes() > MOST_NODES / 2
            }
        });
        if is_full || self.control.is_over() { Err(Failure) } else { Ok(()) }
    }

    /// `known` keeps the diagram of each node that has been worked out.
    pub fn of_gate(&self, aig: &Aig, root: Bit, known: &mut FxHashMap<usize, Bdd>) -> Result<Bdd> {
        let signed = |known: &FxHashMap<usize, Bdd>, bit: Bit| {
            let plain = &known[&bit.node()];
            if bit.is_negated() { plain.not() } else { Ok(plain.clone()) }
        };
        let mut pending = vec![root.node()];
        while let Some(&node) = pending.last() {
            let diagram = match aig.nodes()[node] {
                _ if known.contains_key(&node) => {
                    pending.pop();
                    continue;
                }
                Node::False => self.everything().not()?,
                Node::Input => self.variable(self.variables[&node])?,
                Node::And(a, b) => {
                    if let Some(missing) = [a, b].iter().find(|it| !known.contains_key(&it.node()))
                    {
                        pending.push(missing.node());
                        continue;
                    }
                    self.check()?;
                    signed(known, a)?.and(&signed(known, b)?)?
                }
            };
            known.insert(node, diagram);
        }
        Ok(signed(known, root)?)
    }
}

/// The first variable that a diagram asks about. It must not be constant.
pub fn top_variable(diagram: &Bdd) -> u32 {
    diagram.with_manager_shared(|manager, edge| {
        manager.level_to_var(manager.get_node(edge).unwrap_inner().level())
    })
}

/// Whether `bit` is shown to be false wherever the `required` clauses hold.
pub fn rules_out(
    terms: &Terms,
    used: &[Term],
    blaster: &Blaster,
    bit: Bit,
    required: &[SmallVec<[Bit; 2]>],
    control: &Control,
) -> bool {
    let mut roots = used.to_vec();
    roots.sort_unstable();
    let diagrams = Diagrams::new(
        super::order::variables(terms, &roots, &[], blaster),
        &control.within(QUERY_TIME),
    );
    let mut known = FxHashMap::default();
    let mut attempt = || -> Result<bool> {
        let mut rest = diagrams.of_gate(&blaster.aig, bit, &mut known)?;
        for clause in required {
            if !rest.satisfiable() {
                break;
            }
            let mut any = diagrams.everything().not()?;
            for &bit in clause {
                any = any.or(&diagrams.of_gate(&blaster.aig, bit, &mut known)?)?;
            }
            diagrams.check()?;
            rest = rest.and(&any)?;
        }
        Ok(!rest.satisfiable())
    };
    attempt().unwrap_or(false)
}
