//! The numbers that size the engine and its search. Tests and fuzzers change them; users cannot.

use super::weights::Cost;

#[derive(Clone, Debug)]
pub struct Tuning {
    /// The most input that is held before output settles.
    pub horizon: usize,
    /// The work that searches may do at once.
    pub allowance: i64,
    /// The work that each byte passed earns back.
    pub per_byte: i64,
    /// Past this much work on one fault, the beam narrows.
    pub per_fault: i64,
    /// Past this many guesses under consideration, a prefix is committed. This bounds memory.
    pub trail: usize,
    pub wide: Beam,
    /// For when work is short.
    pub narrow: Beam,
    /// A function that is told how each search ended.
    pub trace: Option<fn(&str)>,
}

#[derive(Clone, Copy, Debug)]
pub struct Beam {
    /// How many readings may wait at once.
    pub width: usize,
    /// How many keys, values and openers before a fault may be read differently.
    pub rewind: usize,
    /// How much dearer a reading may be than a rival at the same position.
    pub level_slack: Cost,
    /// What each byte of the rival's lead takes off that, down to `far_slack`.
    pub waning: Cost,
    pub far_slack: Cost,
    /// What a habit that a rival lacks may yet save.
    pub habit: Cost,
    /// A way past a fault that costs no more than this ends the look back for others.
    pub enough: Cost,
}

impl Tuning {
    pub const DEFAULT: Self = Self {
        horizon: 1 << 20,
        allowance: 20_000_000,
        per_byte: 60,
        per_fault: 500_000,
        trail: 1 << 14,
        wide: Beam {
            width: 24,
            rewind: 6,
            level_slack: 160,
            far_slack: 90,
            waning: 10,
            habit: 30,
            enough: 0,
        },
        narrow: Beam {
            width: 4,
            rewind: 3,
            level_slack: 80,
            far_slack: 10,
            waning: 20,
            habit: 0,
            enough: 50,
        },
        trace: None,
    };
}
