//! The readings that wait their turn in a search: the furthest behind first, then the best
//! ranked, then the one that came first.

use crate::plan::reading::{Cost, Rank, Reading};

// Readings are large and change places often, so each stays in its box.
#[allow(clippy::vec_box)]
#[derive(Default)]
pub struct Frontier {
    /// Sorted with the next last. There are few, so this beats a heap.
    waiting: Vec<((usize, Rank), Box<Reading>)>,
    spare: Vec<Box<Reading>>,
}

impl Frontier {
    #[inline]
    pub fn push(&mut self, reading: Box<Reading>) {
        let turn = (reading.pos(), reading.rank());
        let mut index = self.waiting.len();
        self.waiting.push((turn, reading));
        while index > 0 && self.waiting[index - 1].0 <= turn {
            self.waiting.swap(index - 1, index);
            index -= 1;
        }
    }

    #[inline]
    pub fn pop(&mut self) -> Option<Box<Reading>> {
        self.waiting.pop().map(|(_, reading)| reading)
    }

    pub fn is_empty(&self) -> bool {
        self.waiting.is_empty()
    }

    #[inline]
    pub fn least_cost(&self) -> Cost {
        self.waiting.iter().map(|&((_, (cost, _)), _)| cost).min().unwrap_or(Cost::MAX)
    }

    #[inline]
    pub fn copy(&mut self, reading: &Reading) -> Box<Reading> {
        let Some(mut spare) = self.spare.pop() else { return Box::new(reading.clone()) };
        (*spare).clone_from(reading);
        spare
    }

    #[inline]
    pub fn recycle(&mut self, reading: Box<Reading>) {
        self.spare.push(reading);
    }
}
