//! Undo and redo.

use super::Spec;

/// A document with its past. Every edit goes through [`History::edit`].
#[derive(Clone, Debug)]
pub struct History<Mark> {
    current: Spec,
    past: Vec<(Spec, Mark)>,
    future: Vec<(Spec, Mark)>,
    revision: u64,
}

impl<Mark: Clone> History<Mark> {
    pub fn new(spec: Spec) -> Self {
        History { current: spec, past: Vec::new(), future: Vec::new(), revision: 0 }
    }

    pub fn spec(&self) -> &Spec {
        &self.current
    }

    /// Rises with every change, an undo included.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Makes one undo step, unless nothing changes. Undoing or redoing it gives `mark` back.
    pub fn edit<T>(&mut self, mark: Mark, change: impl FnOnce(&mut Spec) -> T) -> T {
        let before = self.current.clone();
        let result = change(&mut self.current);
        if self.current != before {
            self.past.push((before, mark));
            self.future.clear();
            self.revision += 1;
        } else {
            self.current = before;
        }
        result
    }

    /// Makes a change part of the last step.
    pub fn amend<T>(&mut self, change: impl FnOnce(&mut Spec) -> T) -> T {
        self.revision += 1;
        change(&mut self.current)
    }

    /// Takes the last step back, as if it had never been made.
    pub fn retract(&mut self) {
        self.undo();
        self.future.pop();
    }

    pub fn can_undo(&self) -> bool {
        !self.past.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.future.is_empty()
    }

    pub fn undo(&mut self) -> Option<Mark> {
        let (spec, mark) = self.past.pop()?;
        let undone = self.replace(spec);
        self.future.push((undone, mark.clone()));
        Some(mark)
    }

    pub fn redo(&mut self) -> Option<Mark> {
        let (spec, mark) = self.future.pop()?;
        let before = self.replace(spec);
        self.past.push((before, mark.clone()));
        Some(mark)
    }

    fn replace(&mut self, mut spec: Spec) -> Spec {
        // An id is never given twice, so a result for an undone entry cannot land on a new one.
        spec.entries_made = spec.entries_made.max(self.current.entries_made);
        self.revision += 1;
        std::mem::replace(&mut self.current, spec)
    }
}
