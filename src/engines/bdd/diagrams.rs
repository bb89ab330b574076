//! The decision diagram library, and gates as diagrams.

use std::cell::Cell;
use std::sync::Mutex;

use oxidd::bcdd::{BCDDFunction, BCDDManagerRef};
use oxidd::util::OutOfMemory;
use oxidd::{BooleanFunction, Function, HasLevel, Manager, ManagerRef};
use rustc_hash::FxHashMap;

use crate::circuit::{Aig, Bit, Node};
use crate::engines::Options;
use crate::engines::task::GaveUp;
use crate::work::{Control, lock};

/// A set of states or of steps.
pub type Bdd = BCDDFunction;

/// The library cannot stop inside an operation, so the room for nodes bounds time as well as memory.
/// A search starts with little, and gets more only after it has run out.
const FIRST_ROOM: usize = 1 << 21;
const ROOM_GROWTH: usize = 8;
/// With its place in the table of nodes.
const BYTES_PER_NODE: usize = 40;
const NODES_PER_CACHE_ENTRY: usize = 16;
/// Nodes that are used again stay in the processor's cache, so garbage is collected early.
const FIRST_COLLECTION: usize = 1 << 17;

/// A manager starts two threads, so idle ones with the first room are kept.
static MANAGERS: Mutex<Vec<BCDDManagerRef>> = Mutex::new(Vec::new());

/// What one attempt at a search may take.
#[derive(Clone)]
pub struct Allowance {
    pub control: Control,
    nodes: usize,
}

/// Tries a search with more and more room, up to the limit on memory.
pub fn with_growing_room<T>(
    options: &Options,
    control: &Control,
    mut search: impl FnMut(&Allowance) -> Result<T>,
) -> std::result::Result<T, GaveUp> {
    let most = || options.memory_per_engine() / BYTES_PER_NODE;
    let nodes = if options.memory.is_some() { FIRST_ROOM.min(most()) } else { FIRST_ROOM };
    let mut allowance = Allowance { control: control.clone(), nodes };
    loop {
        match search(&allowance) {
            Ok(result) => return Ok(result),
            Err(Failure) if control.is_over() || allowance.nodes >= most() => {
                return Err(GaveUp::out_of_memory(options));
            }
            Err(Failure) => allowance.nodes = most().min(ROOM_GROWTH * allowance.nodes),
        }
    }
}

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
    allowance: Allowance,
    /// The number of nodes at which garbage is next collected.
    collect_at: Cell<usize>,
}

impl Drop for Diagrams {
    fn drop(&mut self) {
        if self.allowance.nodes == FIRST_ROOM {
            lock(&MANAGERS).push(self.manager.clone());
        }
    }
}

impl Diagrams {
    pub fn new(variables: FxHashMap<usize, u32>, allowance: &Allowance) -> Diagrams {
        let room = allowance.nodes;
        let idle = if room == FIRST_ROOM { lock(&MANAGERS).pop() } else { None };
        let manager = idle.unwrap_or_else(|| {
            oxidd::bcdd::new_manager(room, (room / NODES_PER_CACHE_ENTRY).next_power_of_two(), 1)
        });
        manager.with_manager_exclusive(|manager| {
            if manager.approx_num_inner_nodes() > FIRST_COLLECTION {
                manager.gc();
            }
            manager.add_vars((2 * variables.len() as u32).saturating_sub(manager.num_vars()));
        });
        Diagrams {
            variables,
            manager,
            allowance: allowance.clone(),
            collect_at: Cell::new(FIRST_COLLECTION),
        }
    }

    pub fn everything(&self) -> Bdd {
        self.manager.with_manager_shared(|manager| Bdd::t(manager))
    }

    pub fn variable(&self, number: u32) -> Result<Bdd> {
        Ok(self.manager.with_manager_shared(|manager| Bdd::var(manager, number))?)
    }

    pub fn check(&self) -> Result<()> {
        let is_full = self.manager.with_manager_shared(|manager| {
            if manager.approx_num_inner_nodes() < self.collect_at.get() {
                return false;
            }
            manager.gc();
            let live = manager.num_inner_nodes();
            self.collect_at
                .set(self.collect_at.get().max(3 * live).min(self.allowance.nodes / 4 * 3));
            // Giving up well short of the limit avoids collecting garbage over and over.
            live > self.allowance.nodes / 2
        });
        if is_full || self.allowance.control.is_over() { Err(Failure) } else { Ok(()) }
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
