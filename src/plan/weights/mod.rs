//! What the search charges. `table.rs` names each weight and gives its value.

mod table;

pub use table::{Cue, Price, Toll};

/// A plain edit costs about 100.
pub type Cost = i32;

/// Whether a document has needed a guess before, which lowers its price.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Use {
    First,
    Again,
    /// The sibling before needed it in the same place.
    Echo,
}

impl Price {
    #[inline(always)]
    pub fn cost(self, used: Use) -> Cost {
        Self::ALL[self as usize].1[used as usize]
    }
}

impl Cue {
    #[inline(always)]
    pub fn cost(self) -> Cost {
        Self::ALL[self as usize].1
    }
}

impl Toll {
    #[inline(always)]
    pub fn cost(self) -> Cost {
        Self::ALL[self as usize].1
    }
}

/// The cues that hold for one guess, a byte each. A byte is the cue's index plus one, or 0 for
/// none.
#[derive(Clone, Copy, Default)]
pub struct Cues(u128);

impl Cues {
    #[inline(always)]
    pub fn with(self, holds: bool, cue: Cue) -> Self {
        if holds { Self(self.0 << 8 | (cue as u128 + 1)) } else { self }
    }

    #[inline(always)]
    pub fn iter(self) -> impl Iterator<Item = Cue> {
        let mut rest = self.0;
        std::iter::from_fn(move || {
            let index = usize::from(rest as u8).checked_sub(1)?;
            rest >>= 8;
            Cue::ALL.get(index).map(|&(cue, _)| cue)
        })
    }
}

/// What a reading has cost, and which tolls are part of that.
#[derive(Clone, Copy, Default)]
pub struct Bill {
    pub cost: Cost,
    /// A bit for each toll that was charged, for a trace.
    tolls: u64,
}

const _: () = assert!(Toll::ALL.len() <= 64 && Cue::ALL.len() < 256);

impl Bill {
    /// `times` is a count, or a `bool` for a toll that is due once or not at all.
    #[inline(always)]
    pub fn charge(&mut self, toll: Toll, times: impl Into<Cost>) {
        let times = times.into();
        self.cost += times * toll.cost();
        self.tolls |= u64::from(times != 0) << toll as u32;
    }

    pub fn tolls(self) -> impl Iterator<Item = Toll> {
        Toll::ALL.iter().map(|row| row.0).filter(move |&toll| self.tolls >> toll as u32 & 1 == 1)
    }
}
