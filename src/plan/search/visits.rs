//! Remembers the best reading that came by each place lately, so that a clean stretch is read once.

use super::Search;
use super::track::Rank;
use crate::grammar::Inside;
use crate::plan::habits::Habits;
use crate::plan::reading::Reading;
use crate::plan::weights::Cost;
use crate::rule::{Rule, RuleSet};

const SLOTS: usize = 128;
const MIXER: u64 = 0x9E37_79B9_7F4A_7C15;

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
    /// is a habit that the other lacks, it may cost up to `worth` more.
    #[inline]
    pub fn is_best(&mut self, place: [u64; 3], rank: Rank, habits: &Habits, worth: Cost) -> bool {
        let mix = |hash: u64, word: u64| (hash.rotate_left(23) ^ word).wrapping_mul(MIXER);
        let place = place.into_iter().fold(mix(1, self.search), mix);
        let slot = &mut self.slots[(place >> (u64::BITS - SLOTS.ilog2())) as usize];
        if slot.place == place && slot.rank <= rank {
            let has_new_habit = habits.last.is_some_and(|last| !slot.habits.contains(last.rule));
            return has_new_habit && rank.cost < slot.rank.cost + worth;
        }
        *slot = Visit { place, rank, habits: habits.rules };
        true
    }
}

impl Search<'_> {
    /// Notes that `reading` came by. Returns whether it may do better than those before it.
    #[inline]
    pub(super) fn visit(&mut self, reading: &Reading, habits: &Habits) -> bool {
        self.visits.is_best(future(reading, habits), Rank::of(reading), habits, self.beam.habit)
    }
}

/// All that decides how a reading goes on, apart from its habits.
#[inline]
fn future(Reading { state, tally, place, .. }: &Reading, habits: &Habits) -> [u64; 3] {
    // What kind of token is open and, for a string, its inner quotes and what would close it.
    let inside = match state.inside {
        Inside::Nothing => [0; 4],
        Inside::String(quote) => {
            let quotes = u8::from(tally.quote_open) + 2 * u8::from(tally.has_inner_quotes);
            let closer = quote.closer().as_bytes();
            [1, quotes, closer[closer.len() - 1], closer.len() as u8]
        }
        _ => [u8::MAX; 4],
    };
    let moved_separator = habits.just_guessed(Rule::WrongSeparator, state.pos);
    let position = state.pos as u64 ^ u64::from(place.0) << 40;
    let situation = u64::from(u32::from_le_bytes(inside)) << 32
        | (state.nest.outer_depth() as u64) << 4
        | (state.expect as u64) << 1
        | u64::from(moved_separator);
    [position, state.nest.frames().bits(), situation]
}
