//! Arithmetic on words of bits.

use smallvec::SmallVec;

use super::{Aig, Bit};
use crate::model::Bounds;

/// Two's complement, lowest bit first. The last bit is the sign, and stands for all above it.
pub type Word = SmallVec<[Bit; 4]>;

pub fn constant(value: i64) -> Word {
    (0..Bounds::exactly(value).width())
        .map(|position| Bit::from(value >> position & 1 == 1))
        .collect()
}

pub fn bit_at(word: &[Bit], position: usize) -> Bit {
    word[position.min(word.len() - 1)]
}

pub fn sign(word: &[Bit]) -> Bit {
    word[word.len() - 1]
}

/// `word`, whose value is known to lie within `bounds`, with no more bits than that takes. The high
/// bits that both ends share are constants, so a narrow range is cheap however far it is from 0.
pub fn fitted(word: &[Bit], bounds: Bounds) -> Word {
    let varying = (i64::BITS - (bounds.low ^ bounds.high).leading_zeros()) as usize;
    let bit = |position| {
        if position < varying {
            bit_at(word, position)
        } else {
            Bit::from(bounds.low >> position & 1 == 1)
        }
    };
    (0..bounds.width()).map(bit).collect()
}

/// The value of a word whose bits, other than constant ones, are as `is_set` says.
pub fn decode(word: &[Bit], is_set: impl Fn(Bit) -> bool) -> i64 {
    let value =
        |bit: Bit| i64::from(if bit.is_constant() { bit == Bit::TRUE } else { is_set(bit) });
    let Some((sign, rest)) = word.split_last() else { return 0 };
    rest.iter().rfold(-value(*sign), |high, bit| high << 1 | value(*bit))
}

impl Aig {
    /// A word of new inputs, and whether its value is within `bounds`.
    pub fn free_word(&mut self, bounds: Bounds) -> (Word, Bit) {
        let shape = fitted(&[Bit::of_node(1)], bounds);
        let word: Word =
            shape.iter().map(|bit| if bit.is_constant() { *bit } else { self.input() }).collect();
        let is_within = self.within(&word, bounds);
        (word, is_within)
    }

    pub fn within(&mut self, word: &[Bit], bounds: Bounds) -> Bit {
        let above = self.at_most(&constant(bounds.low), word);
        let below = self.at_most(word, &constant(bounds.high));
        self.and(above, below)
    }

    pub fn equals(&mut self, a: &[Bit], b: &[Bit]) -> Bit {
        // From the top down, so that comparisons with nearby constants share gates.
        (0..a.len().max(b.len())).rev().fold(Bit::TRUE, |same, position| {
            let differs = self.xor(bit_at(a, position), bit_at(b, position));
            self.and(same, !differs)
        })
    }

    pub fn at_most(&mut self, a: &[Bit], b: &[Bit]) -> Bit {
        let top = a.len().max(b.len()) - 1;
        (0..=top).fold(Bit::TRUE, |so_far, position| {
            let [a, b] = [a, b].map(|word| bit_at(word, position).negated_if(position == top));
            self.majority(!a, b, so_far)
        })
    }

    /// `a + b`, or `a - b` where `subtract` is set, in `width` bits.
    pub fn add(&mut self, a: &[Bit], b: &[Bit], subtract: Bit, width: usize) -> Word {
        let mut carry = subtract;
        let sum = (0..width).map(|position| {
            let a = bit_at(a, position);
            let b = self.xor(bit_at(b, position), subtract);
            let half = self.xor(a, b);
            let sum = self.xor(half, carry);
            carry = self.majority(a, b, carry);
            sum
        });
        sum.collect()
    }

    pub fn negate_if(&mut self, word: &[Bit], negate: Bit) -> Word {
        self.add(&[Bit::FALSE], word, negate, word.len() + usize::from(negate != Bit::FALSE))
    }

    pub fn choose_word(
        &mut self,
        condition: Bit,
        then: &[Bit],
        otherwise: &[Bit],
        width: usize,
    ) -> Word {
        (0..width)
            .map(|it| self.choose(condition, bit_at(then, it), bit_at(otherwise, it)))
            .collect()
    }

    pub fn multiply(&mut self, a: &[Bit], b: &[Bit], width: usize) -> Word {
        // Each bit of the multiplier that may be set costs an adder.
        let cost = |word: &[Bit]| word.iter().filter(|bit| **bit != Bit::FALSE).count();
        let (a, multiplier) = if cost(a) < cost(b) { (b, a) } else { (a, b) };
        let mut product = constant(0);
        for (shift, &bit) in multiplier.iter().enumerate().filter(|(_, bit)| **bit != Bit::FALSE) {
            let shifted =
                (0..width).map(|it| it.checked_sub(shift).map_or(Bit::FALSE, |it| bit_at(a, it)));
            let partial: Word = shifted.map(|it| self.and(it, bit)).collect();
            product = self.add(&product, &partial, Bit::from(shift == multiplier.len() - 1), width);
        }
        product
    }

    /// The quotient and remainder of two words that are not negative, by long division.
    pub fn divide(&mut self, dividend: &[Bit], divisor: &[Bit]) -> (Word, Word) {
        let mut set = (0..divisor.len()).filter(|position| divisor[*position] != Bit::FALSE);
        if let (Some(shift), None) = (set.next(), set.next()) {
            let (low, high) = dividend.split_at(shift.min(dividend.len()));
            let unsigned = |bits: &[Bit]| bits.iter().copied().chain([Bit::FALSE]).collect();
            return (unsigned(high), unsigned(low));
        }
        let mut quotient = constant(0);
        let mut remainder = constant(0);
        for &bit in dividend.iter().rev() {
            remainder.insert(0, bit);
            let goes_in = self.at_most(divisor, &remainder);
            let width = remainder.len().min(divisor.len()) - 1;
            let reduced = self.add(&remainder, divisor, Bit::TRUE, width);
            remainder = self.choose_word(goes_in, &reduced, &remainder, width);
            remainder.push(Bit::FALSE);
            quotient.insert(0, goes_in);
        }
        (quotient, remainder)
    }

    fn majority(&mut self, a: Bit, b: Bit, c: Bit) -> Bit {
        let mut bits = [a, b, c];
        bits.sort_unstable();
        match bits {
            [Bit::FALSE, x, y] => self.and(x, y),
            [Bit::TRUE, x, y] => self.or(x, y),
            _ => {
                let differ = self.xor(a, b);
                self.choose(differ, c, a)
            }
        }
    }
}
