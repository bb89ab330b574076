//! Runs a circuit 64 times at once, one run in each bit of a machine word.

use super::{Aig, Bit, Circuit, Node, decode};

/// How many runs share a word.
pub const LANES: usize = u64::BITS as usize;

/// The value of every gate, in each lane.
#[derive(Clone)]
pub struct Simulator {
    /// For each node.
    values: Vec<u64>,
    /// The gates that read only latches, and then the rest.
    state_gates: Vec<Gate>,
    step_gates: Vec<Gate>,
    reads_inputs: Vec<bool>,
}

#[derive(Clone, Copy)]
struct Gate {
    output: u32,
    a: Bit,
    b: Bit,
}

impl Simulator {
    /// Starts every lane in the circuit's first start.
    pub fn new(circuit: &Circuit) -> Simulator {
        let mut simulator = Simulator::of_gates(circuit.aig(), circuit.inputs());
        for latch in &circuit.latches {
            simulator.set(latch.now, u64::MAX, latch.start);
        }
        simulator
    }

    /// Every leaf of the graph that is not among `inputs` counts as a latch.
    pub fn of_gates(aig: &Aig, inputs: impl Iterator<Item = Bit>) -> Simulator {
        let nodes = aig.nodes();
        let mut reads_inputs = vec![false; nodes.len()];
        for input in inputs {
            reads_inputs[input.node()] = true;
        }
        let mut state_gates = Vec::new();
        let mut step_gates = Vec::new();
        for (output, node) in nodes.iter().enumerate() {
            if let Node::And(a, b) = *node {
                reads_inputs[output] = reads_inputs[a.node()] || reads_inputs[b.node()];
                let gates = if reads_inputs[output] { &mut step_gates } else { &mut state_gates };
                gates.push(Gate { output: output as u32, a, b });
            }
        }
        Simulator { values: vec![0; nodes.len()], state_gates, step_gates, reads_inputs }
    }

    pub fn get(&self, bit: Bit) -> u64 {
        read(&self.values, bit)
    }

    pub fn is_set(&self, bit: Bit, lane: usize) -> bool {
        self.get(bit) >> lane & 1 == 1
    }

    pub fn number(&self, word: &[Bit], lane: usize) -> i64 {
        decode(word, |bit| self.is_set(bit, lane))
    }

    /// Whether `bit` speaks of the step, and not only of the state before it.
    pub fn reads_inputs(&self, bit: Bit) -> bool {
        self.reads_inputs[bit.node()]
    }

    /// Gives an input or a latch the same value in all of `lanes`.
    pub fn set(&mut self, bit: Bit, lanes: u64, value: bool) {
        self.set_each(bit, lanes, in_all_lanes(value));
    }

    /// Gives an input or a latch, in each of `lanes`, that lane's bit of `values`.
    pub fn set_each(&mut self, bit: Bit, lanes: u64, values: u64) {
        let slot = &mut self.values[bit.node()];
        *slot = *slot & !lanes | values & lanes;
    }

    pub fn set_number(&mut self, word: &[Bit], lanes: u64, value: i64) {
        for (position, bit) in word.iter().enumerate().filter(|(_, bit)| !bit.is_constant()) {
            self.set(*bit, lanes, value >> position & 1 == 1);
        }
    }

    /// To be called after latches are set.
    pub fn evaluate_state(&mut self) {
        evaluate(&mut self.values, &self.state_gates);
    }

    /// To be called after inputs are set.
    pub fn evaluate_step(&mut self) {
        evaluate(&mut self.values, &self.step_gates);
    }

    /// The latches of one lane, before or after the step, packed into words.
    pub fn packed(&self, circuit: &Circuit, lane: usize, after: bool) -> impl Iterator<Item = u64> {
        circuit.pack(move |latch| self.is_set(if after { latch.next } else { latch.now }, lane))
    }

    /// Puts `lanes` in a state that [`Simulator::packed`] gave.
    pub fn load(&mut self, circuit: &Circuit, lanes: u64, state: &[u64]) {
        for (index, latch) in circuit.latches.iter().enumerate() {
            self.set(latch.now, lanes, state[index / LANES] >> (index % LANES) & 1 == 1);
        }
    }
}

pub fn in_all_lanes(value: bool) -> u64 {
    0_u64.wrapping_sub(value.into())
}

fn read(values: &[u64], bit: Bit) -> u64 {
    values[bit.node()] ^ in_all_lanes(bit.is_negated())
}

fn evaluate(values: &mut [u64], gates: &[Gate]) {
    for gate in gates {
        values[gate.output as usize] = read(values, gate.a) & read(values, gate.b);
    }
}
