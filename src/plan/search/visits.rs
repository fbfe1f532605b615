//! Remembers the best reading that came by each place lately, so that a clean stretch is read once.

use super::Search;
use super::track::Rank;
use crate::grammar::Inside;
use crate::plan::habits::Habits;
use crate::plan::reading::Reading;
use crate::plan::weights::Cost;
use crate::rule::{Rule, RuleSet};

const SLOTS: usize = 128;

pub struct Visits {
    slots: [Visit; SLOTS],
    /// Tells this search's visits from those of earlier ones.
    search: u64,
}

#[derive(Clone, Copy, Default)]
struct Visit {
    place: u64,
    rank: Rank,
    habits: RuleSet,
}

impl Visits {
    pub fn new() -> Self {
        Self { slots: [Visit::default(); SLOTS], search: 0 }
    }

    pub fn forget(&mut self) {
        self.search += 1;
    }

    /// Whether a reading at `place` may do better than the one before it there. If its latest guess
    /// is a habit that the other lacks, that is worth `worth`.
    #[inline]
    pub fn is_best(&mut self, place: [u64; 3], rank: Rank, habits: &Habits, worth: Cost) -> bool {
        let mix = |hash: u64, word: u64| (hash.rotate_left(23) ^ word).wrapping_mul(MIXER);
        let place = place.into_iter().fold(mix(1, self.search), mix);
        let slot = &mut self.slots[(place >> (u64::BITS - SLOTS.ilog2())) as usize];
        if slot.place == place && slot.rank <= rank {
            let is_new = habits.last.is_some_and(|(rule, _)| !slot.habits.contains(rule));
            return is_new && rank.0 < slot.rank.0 + worth;
        }
        *slot = Visit { place, rank, habits: habits.rules };
        true
    }
}

const MIXER: u64 = 0x9E37_79B9_7F4A_7C15;

impl Search<'_> {
    #[inline]
    pub(super) fn visit(&mut self, reading: &Reading, habits: &Habits) -> bool {
        let rank = (reading.bill.cost, reading.state.edits);
        self.visits.is_best(future(reading, habits), rank, habits, self.beam.habit)
    }
}

/// All that decides how a reading goes on, apart from its habits.
#[inline]
pub fn future(
    Reading { state, tally, place: in_guide, .. }: &Reading,
    habits: &Habits,
) -> [u64; 3] {
    let (frames, outer_depth) = state.nest.likeness();
    let inside = match state.inside {
        Inside::Nothing => [0; 4],
        Inside::String(quote) => {
            let quotes = u8::from(tally.quote_open) + 2 * u8::from(tally.has_inner_quotes);
            let closer = quote.closer().as_bytes();
            [1, quotes, closer[closer.len() - 1], closer.len() as u8]
        }
        _ => [u8::MAX; 4],
    };
    let moved_separator = habits.last == Some((Rule::WrongSeparator, state.pos));
    let place = u64::from(u32::from_le_bytes(inside)) << 32
        | (outer_depth as u64) << 4
        | (state.expect as u64) << 1
        | u64::from(moved_separator);
    [state.pos as u64 ^ u64::from(in_guide.0) << 40, frames, place]
}
