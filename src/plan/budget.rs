//! The work that searches may do: a fixed allowance, and more for each byte of input passed.

const ALLOWANCE: i64 = 5_000_000;
const PER_BYTE: i64 = 10;

/// The work of one move. One unit is about that of asking a guess, or of reading a few bytes.
pub const MOVE: usize = 5;

pub struct Budget {
    left: i64,
    /// The input before here has paid in.
    paid_until: usize,
}

impl Budget {
    pub fn new() -> Self {
        Self { left: ALLOWANCE, paid_until: 0 }
    }

    pub fn rebase(&mut self, by: usize) {
        self.earn(by);
        self.paid_until -= by;
    }

    #[inline]
    pub fn earn(&mut self, pos: usize) {
        let fresh = pos.saturating_sub(self.paid_until);
        self.paid_until += fresh;
        self.left = ALLOWANCE.min(self.left + fresh as i64 * PER_BYTE);
    }

    #[inline]
    pub fn spend(&mut self, units: usize) {
        self.left -= units as i64;
    }

    /// The search narrows its beam while this holds, so that a long damaged document is still read.
    pub fn is_low(&self) -> bool {
        self.left < ALLOWANCE / 3
    }

    pub fn is_spent(&self) -> bool {
        self.left <= 0
    }
}
