//! With no schema, each row of a list is held to the row before it.

use super::turn::{KeyHash, Turn, ValueKind};
use super::weights::{Cost, Toll};
use crate::grammar::{Expect, State};

/// Lists of objects are followed so many inside each other.
const LEVELS: usize = 3;
/// Rows that have cost so much differ by design. If they went on paying, any guess that ends the list would win.
const MOST_PAID: Cost = 90;

#[derive(Clone, Copy, Default)]
pub struct Rows {
    levels: [Level; LEVELS],
    /// That of the value which ended last.
    last_kind: Option<ValueKind>,
    paid: Cost,
}

#[derive(Clone, Copy, Default)]
struct Level {
    /// That of the rows' members, or 0 if no row is followed.
    depth: u16,
    current: Keys,
    earlier: Keys,
}

#[derive(Clone, Copy, Default)]
struct Keys {
    first: u16,
    /// A bit for each, which some share.
    all: u16,
    /// The same for the keys of the objects that are its values.
    inner: u16,
}

impl Rows {
    /// `state` is that before the turn.
    #[inline]
    pub fn take(&mut self, turn: Turn, state: &State) -> Option<Toll> {
        if self.paid >= MOST_PAID {
            return None;
        }
        self.compare(turn, state).inspect(|toll| self.paid += toll.cost())
    }

    #[inline]
    fn compare(&mut self, turn: Turn, state: &State) -> Option<Toll> {
        let depth = state.nest.depth();
        match turn {
            Turn::Starts(kind) => self.start(kind, state),
            Turn::Key(key) => {
                if let Some(outer) = self.row_at(depth.wrapping_sub(1)) {
                    outer.current.inner |= bit_of(key);
                }
                self.row_at(depth)?.add(key)
            }
            Turn::Closes if state.nest.has_keys() => {
                self.last_kind = Some(ValueKind::Object);
                let Level { current, earlier, .. } = self.row_at(depth)?;
                let earlier = std::mem::replace(earlier, *current);
                let lacked = earlier.all & !current.all;
                let has_nested = lacked & current.inner & !earlier.inner != 0;
                (lacked != 0).then_some(if has_nested {
                    Toll::RowNestsKey
                } else {
                    Toll::RowLacksKey
                })
            }
            Turn::Closes => {
                self.last_kind = Some(ValueKind::List);
                if let Some(level) = self.row_at(depth + 1) {
                    *level = Level::default();
                }
                None
            }
        }
    }

    fn start(&mut self, kind: ValueKind, state: &State) -> Option<Toll> {
        let before = self.last_kind.replace(kind);
        if kind == ValueKind::Object && state.expect != Expect::Value {
            let depth = state.nest.depth() + 1;
            let earlier = self.row_at(depth).map(|level| level.earlier).unwrap_or_default();
            self.levels[slot(depth)] =
                Level { depth: depth as u16, current: Keys::default(), earlier };
        }
        let is_unlike = |before: ValueKind| {
            let is_null = [before, kind].contains(&ValueKind::Null);
            before != kind && (before.is_container() || kind.is_container()) && !is_null
        };
        (state.expect == Expect::Element && before.is_some_and(is_unlike))
            .then_some(Toll::ItemUnlike)
    }

    fn row_at(&mut self, depth: usize) -> Option<&mut Level> {
        Some(&mut self.levels[slot(depth)]).filter(|level| usize::from(level.depth) == depth)
    }
}

/// A list stands between a row and the rows inside it.
fn slot(depth: usize) -> usize {
    depth / 2 % LEVELS
}

fn bit_of(key: KeyHash) -> u16 {
    1 << (key.0.wrapping_mul(0x9E37_79B1) >> 28)
}

impl Level {
    fn add(&mut self, key: KeyHash) -> Option<Toll> {
        let short = (key.0 >> 8) as u16;
        let is_first = self.current.all == 0;
        self.current.all |= bit_of(key);
        if is_first {
            self.current.first = short;
            (self.earlier.all != 0 && self.earlier.first != short)
                .then_some(Toll::RowStartsOtherwise)
        } else {
            (self.current.first == short).then_some(Toll::RowRepeatsKey)
        }
    }
}
