//! How many cells there are of each kind.

use super::Cell;

const KINDS: usize = Cell::Failed as usize + 1;

#[derive(Clone, Copy, Default)]
pub struct Counts([usize; KINDS]);

impl Counts {
    pub fn count(&mut self, cell: Cell) {
        self.0[cell as usize] += 1;
    }

    pub fn add(&mut self, other: &Self) {
        for (own, more) in self.0.iter_mut().zip(other.0) {
            *own += more;
        }
    }

    pub fn of(&self, cell: Cell) -> usize {
        self.0[cell as usize]
    }

    pub fn total(&self) -> usize {
        self.0.iter().sum()
    }
}
