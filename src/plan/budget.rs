//! The work that searches may do: a fixed allowance, and more for each byte of input passed.
//! One unit is about a dozen instructions.

use super::tuning::Tuning;

pub struct Budget {
    tuning: &'static Tuning,
    left: i64,
    /// What was left when the furthest fault was reached.
    left_at_fault: i64,
    /// The input before here has paid in.
    paid_until: usize,
}

impl Budget {
    pub fn new(tuning: &'static Tuning) -> Self {
        Self { tuning, left: tuning.allowance, left_at_fault: tuning.allowance, paid_until: 0 }
    }

    pub fn rebase(&mut self, by: usize) {
        self.earn(by);
        self.paid_until -= by;
    }

    /// Pays in for the input before `pos`, once.
    #[inline]
    pub fn earn(&mut self, pos: usize) {
        let fresh = pos.saturating_sub(self.paid_until);
        self.paid_until += fresh;
        self.left = self.tuning.allowance.min(self.left + fresh as i64 * self.tuning.per_byte);
    }

    #[inline]
    pub fn spend(&mut self, units: usize) {
        self.left -= units as i64;
    }

    #[inline]
    pub fn start_fault(&mut self) {
        self.left_at_fault = self.left;
    }

    /// Whether the search must narrow its beam, so that one hard fault leaves enough for the rest
    /// and a long damaged document is still read.
    #[inline]
    pub fn is_tight(&self) -> bool {
        self.left < self.tuning.allowance / 2
            || self.left_at_fault - self.left > self.tuning.per_fault
    }

    /// Whether too little is left to weigh the text after a closed document.
    pub fn is_low(&self) -> bool {
        self.left < self.tuning.allowance / 3
    }

    pub fn is_spent(&self) -> bool {
        self.left <= 0
    }
}

/// What each job of a search costs, in units of work.
pub mod work {
    /// To find the stops and the guesses that may apply at one place.
    pub const ASK: usize = 24;
    pub const TRY_GUESS: usize = 10;

    /// To weigh a proposal that replaces `len` bytes.
    #[inline]
    pub fn weigh_proposal(len: usize) -> usize {
        3 * len
    }

    /// To look through `len` bytes of a string for the next place to ask at.
    #[inline]
    pub fn look_in_string(len: usize) -> usize {
        8 + len / 2
    }

    /// To follow the grammar through `len` bytes.
    #[inline]
    pub fn follow(moves: usize, len: usize) -> usize {
        70 + 8 * moves + len / 8
    }

    /// To see whether a line after the document has keys or closers.
    #[inline]
    pub fn glance_at_line(len: usize) -> usize {
        8 + 2 * len
    }

    /// To charge for a line after the document.
    #[inline]
    pub fn weigh_line(len: usize) -> usize {
        16 + 2 * len
    }
}
