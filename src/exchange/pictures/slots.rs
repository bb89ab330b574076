//! Orders and spaces the slots of a layered drawing: the barycentre step of Sugiyama's method.
//!
//! Layers are called columns here. A drawing that flows downwards swaps the axes.

const SWEEPS: usize = 12;
/// How many times harder a node that was there before is to move than a new one.
const PINNED_WEIGHT: f32 = 1000.0;

/// A node, or a line's place in a layer that it crosses.
pub struct Slot {
    pub column: usize,
    pub y: f32,
    pub pitch: f32,
    /// The slots that it is joined to, on its left and on its right.
    pub sides: [Vec<usize>; 2],
    pub is_pinned: bool,
}

impl Slot {
    pub fn new(column: usize, y: f32, pitch: f32) -> Slot {
        Slot { column, y, pitch, sides: Default::default(), is_pinned: false }
    }
}

pub fn join(slots: &mut [Slot], start: usize, end: usize) {
    let is_forward = slots[start].column < slots[end].column;
    slots[start].sides[usize::from(is_forward)].push(end);
    slots[end].sides[usize::from(!is_forward)].push(start);
}

/// The slots of each column.
pub fn by_column(slots: &[Slot]) -> Vec<Vec<usize>> {
    let mut columns = vec![Vec::new(); slots.iter().map(|slot| slot.column + 1).max().unwrap_or(0)];
    for (index, slot) in slots.iter().enumerate() {
        columns[slot.column].push(index);
    }
    columns
}

/// Sweeps to and fro, drawing each slot towards its neighbours in the column just placed.
pub fn arrange(slots: &mut [Slot], columns: &mut [Vec<usize>]) {
    for sweep in 0..SWEEPS {
        let side = sweep % 2;
        let count = columns.len();
        for index in (0..count).map(|index| if side == 0 { index } else { count - 1 - index }) {
            for &slot in &columns[index] {
                // A node with many neighbours is everywhere, and so says little about where to be.
                let pulls = slots[slot].sides[side].iter().map(|other| {
                    (slots[*other].y, (slots[*other].sides[1 - side].len().max(1) as f32).powi(-2))
                });
                let (sum, weight) = pulls.fold((0.0, 0.0), |(sum, total), (y, weight)| {
                    (sum + y * weight, total + weight)
                });
                if weight > 0.0 && !slots[slot].is_pinned {
                    slots[slot].y = sum / weight;
                }
            }
            columns[index].sort_by(|a, b| slots[*a].y.total_cmp(&slots[*b].y));
            spread(slots, &columns[index]);
        }
    }
}

/// Slots that touch, and so move as one.
struct Block {
    slots: usize,
    weight: f32,
    /// The weighted sum of where each of them wants the column to start.
    pull: f32,
}

impl Block {
    fn base(&self) -> f32 {
        self.pull / self.weight
    }
}

/// Moves the slots of a column, in order, as little as it takes for them not to overlap. This is
/// isotonic regression, by pooling adjacent violators.
fn spread(slots: &mut [Slot], column: &[usize]) {
    let mut blocks = Vec::<Block>::new();
    let mut offsets = Vec::new();
    let mut offset = 0.0;
    for &slot in column {
        offset += slots[slot].pitch / 2.0;
        offsets.push(offset);
        let weight = if slots[slot].is_pinned { PINNED_WEIGHT } else { 1.0 };
        let mut block = Block { slots: 1, weight, pull: weight * (slots[slot].y - offset) };
        while let Some(earlier) = blocks.pop_if(|earlier| earlier.base() > block.base()) {
            block.slots += earlier.slots;
            block.weight += earlier.weight;
            block.pull += earlier.pull;
        }
        blocks.push(block);
        offset += slots[slot].pitch / 2.0;
    }
    let bases = blocks.iter().flat_map(|block| std::iter::repeat_n(block.base(), block.slots));
    for ((slot, offset), base) in column.iter().zip(offsets).zip(bases) {
        slots[*slot].y = base + offset;
    }
}
