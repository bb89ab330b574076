//! Guesses which few comparisons of a cube make it unreachable.

use super::projection::Need;
use super::witnesses::{Cube, Witnesses};
use crate::system::Transitions;

/// Among no more comparisons than this, every set of up to `LARGEST_TRIED` is tried.
const FEW_COMPARISONS: usize = 24;
const LARGEST_TRIED: usize = 3;

/// What a guess is held against.
pub struct Generalizer<'a> {
    pub witnesses: &'a mut Witnesses,
    pub transitions: &'a Transitions,
    /// Cubes that hold no witness, but that have led nowhere as guesses.
    pub distrusted: &'a [Cube],
}

impl Generalizer<'_> {
    /// A small part of a cube that holds no witness. The whole cube must hold none.
    pub fn generalize(&mut self, comparisons: &[(usize, Need)]) -> Cube {
        let with_need = |wanted| comparisons.iter().filter(move |it| it.1 == wanted).map(|it| it.0);
        let mut cube: Cube = with_need(Need::Consequence).chain(with_need(Need::Target)).collect();
        // Many remote constraints together are seldom seen, so as few as will do are taken.
        let mut constraints: Cube = with_need(Need::Constraint).collect();
        while !self.is_promising(&cube) {
            let left = self.witnesses.counts(self.transitions, &cube, &constraints);
            let Some(best) = (0..left.len()).min_by_key(|position| left[*position]) else {
                return cube;
            };
            cube.push(constraints.remove(best));
        }
        if cube.len() <= FEW_COMPARISONS {
            for size in 1..=LARGEST_TRIED.min(cube.len()) {
                if let Some(part) = self.promising_part(&mut Vec::new(), &cube, size) {
                    return part;
                }
            }
        }
        for position in (0..cube.len()).rev() {
            let comparison = cube.remove(position);
            if !self.is_promising(&cube) {
                cube.insert(position, comparison);
            }
        }
        cube
    }

    /// `chosen`, and `more` of the `options`.
    fn promising_part(
        &mut self,
        chosen: &mut Cube,
        options: &[usize],
        more: usize,
    ) -> Option<Cube> {
        if more == 0 {
            return self.is_promising(chosen).then(|| chosen.clone());
        }
        for (position, &option) in options.iter().enumerate() {
            chosen.push(option);
            let found = self.promising_part(chosen, &options[position + 1..], more - 1);
            chosen.pop();
            if found.is_some() {
                return found;
            }
        }
        None
    }

    fn is_promising(&mut self, cube: &[usize]) -> bool {
        self.witnesses.find(self.transitions, cube).is_none()
            && !self.distrusted.iter().any(|other| cube.iter().all(|it| other.contains(it)))
    }
}
