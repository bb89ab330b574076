//! And-inverter graphs, with equal gates shared.

use rustc_hash::FxHashMap;

/// A node, or its negation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Bit(u32);

impl Bit {
    pub const FALSE: Bit = Bit(0);
    pub const TRUE: Bit = Bit(1);

    pub fn of_node(node: usize) -> Bit {
        Bit(2 * node as u32)
    }

    pub fn node(self) -> usize {
        self.0 as usize / 2
    }

    pub fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    pub fn is_constant(self) -> bool {
        self.node() == 0
    }

    pub fn negated_if(self, negate: bool) -> Bit {
        Bit(self.0 ^ u32::from(negate))
    }
}

impl From<bool> for Bit {
    fn from(value: bool) -> Bit {
        Bit(value.into())
    }
}

impl std::ops::Not for Bit {
    type Output = Bit;

    fn not(self) -> Bit {
        self.negated_if(true)
    }
}

/// The constant, an input or a gate.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Node {
    False,
    Input,
    And(Bit, Bit),
}

/// A gate's operands are always older than it.
#[derive(Clone, Debug)]
pub struct Aig {
    nodes: Vec<Node>,
    gates: FxHashMap<(Bit, Bit), Bit>,
}

impl Default for Aig {
    fn default() -> Self {
        Aig { nodes: vec![Node::False], gates: FxHashMap::default() }
    }
}

impl Aig {
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    pub fn input(&mut self) -> Bit {
        self.nodes.push(Node::Input);
        Bit::of_node(self.nodes.len() - 1)
    }

    pub fn and(&mut self, a: Bit, b: Bit) -> Bit {
        let (a, b) = (a.min(b), a.max(b));
        match a {
            Bit::TRUE => return b,
            _ if a == b => return a,
            _ if a == Bit::FALSE || a == !b => return Bit::FALSE,
            _ => {}
        }
        *self.gates.entry((a, b)).or_insert_with(|| {
            self.nodes.push(Node::And(a, b));
            Bit::of_node(self.nodes.len() - 1)
        })
    }

    pub fn or(&mut self, a: Bit, b: Bit) -> Bit {
        !self.and(!a, !b)
    }

    pub fn xor(&mut self, a: Bit, b: Bit) -> Bit {
        // Signs are taken out, so that the four forms of one difference share their gates.
        let plain_a = Bit::of_node(a.min(b).node());
        let plain_b = Bit::of_node(a.max(b).node());
        self.choose(plain_a, !plain_b, plain_b).negated_if(a.is_negated() != b.is_negated())
    }

    pub fn choose(&mut self, condition: Bit, then: Bit, otherwise: Bit) -> Bit {
        match (then, otherwise) {
            _ if then == otherwise => then,
            (Bit::TRUE, _) => self.or(condition, otherwise),
            (_, Bit::TRUE) => self.or(!condition, then),
            _ => {
                let first = self.and(condition, then);
                let second = self.and(!condition, otherwise);
                self.or(first, second)
            }
        }
    }

    pub fn all(&mut self, bits: impl IntoIterator<Item = Bit>) -> Bit {
        bits.into_iter().fold(Bit::TRUE, |all, bit| self.and(all, bit))
    }

    pub fn any(&mut self, bits: impl IntoIterator<Item = Bit>) -> Bit {
        !self.all(bits.into_iter().map(|bit| !bit))
    }

    /// For each node, whether any of `roots` reads it.
    pub fn cone(&self, roots: impl IntoIterator<Item = Bit>) -> Vec<bool> {
        let mut is_read = vec![false; self.nodes.len()];
        for root in roots {
            is_read[root.node()] = true;
        }
        for (index, node) in self.nodes.iter().enumerate().rev() {
            if let (Node::And(a, b), true) = (node, is_read[index]) {
                is_read[a.node()] = true;
                is_read[b.node()] = true;
            }
        }
        is_read
    }
}
