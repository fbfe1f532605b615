//! With no schema, each row of a list is held to the row before it.

use super::turn::{KeyHash, Turn, ValueKind};
use super::weights::{Cost, Toll};
use crate::grammar::{Expect, State};

/// So many lists of objects, one inside another, are followed at once.
const LEVELS: usize = 3;
/// Rows that have cost so much differ by design. If they went on paying, any guess that ends the
/// list would win.
const MOST_PAID: Cost = 90;

#[derive(Clone, Copy, Default)]
pub struct Rows {
    levels: [Level; LEVELS],
    /// The kind of the value that ended last.
    last_kind: Option<ValueKind>,
    paid: Cost,
}

#[derive(Clone, Copy, Default)]
struct Level {
    /// The depth of the rows' members, or 0 if no row is followed.
    depth: u16,
    current: Keys,
    earlier: Keys,
}

#[derive(Clone, Copy, Default)]
struct Keys {
    /// A short hash of the first key.
    first: u16,
    /// A bit for each key. Some keys share one.
    all: u16,
    /// A bit for each key of the objects that are the row's values.
    inner: u16,
}

impl Rows {
    /// What `turn` costs, when it is made from `state`.
    #[inline]
    pub fn take(&mut self, turn: Turn, state: &State) -> Option<Toll> {
        if self.paid >= MOST_PAID {
            return None;
        }
        let toll = self.compare(turn, state)?;
        self.paid += toll.cost();
        Some(toll)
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
                self.row_at(depth)?.close_row()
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
        let starts_row = kind == ValueKind::Object && state.expect != Expect::Value;
        if starts_row {
            let depth = state.nest.depth() + 1;
            let earlier = self.row_at(depth).map(|level| level.earlier).unwrap_or_default();
            self.levels[slot(depth)] =
                Level { depth: depth as u16, current: Keys::default(), earlier };
        }
        // `[{"a": 1}, 2]`, but not `["a", 2]` or `[{"a": 1}, null]`
        let is_unlike = |before: ValueKind| {
            let is_null = [before, kind].contains(&ValueKind::Null);
            before != kind && (before.is_container() || kind.is_container()) && !is_null
        };
        (state.expect == Expect::Element && before.is_some_and(is_unlike))
            .then_some(Toll::ItemUnlike)
    }

    fn row_at(&mut self, depth: usize) -> Option<&mut Level> {
        let level = &mut self.levels[slot(depth)];
        (usize::from(level.depth) == depth).then_some(level)
    }
}

/// A list stands between a row and the rows inside it.
fn slot(depth: usize) -> usize {
    depth / 2 % LEVELS
}

fn bit_of(key: KeyHash) -> u16 {
    1 << (key.0.wrapping_mul(0x9E37_79B1) >> (u32::BITS - u16::BITS.ilog2()))
}

impl Level {
    #[inline]
    fn close_row(&mut self) -> Option<Toll> {
        let earlier = std::mem::replace(&mut self.earlier, self.current);
        let lacked = earlier.all & !self.current.all;
        if lacked == 0 {
            return None;
        }
        // `{"a": {"x": 1, "b": 2}}` after `{"a": {"x": 1}, "b": 2}`
        let has_nested = lacked & self.current.inner & !earlier.inner != 0;
        Some(if has_nested { Toll::RowNestsKey } else { Toll::RowLacksKey })
    }

    fn add(&mut self, key: KeyHash) -> Option<Toll> {
        let short = (key.0 >> 8) as u16;
        let is_first = self.current.all == 0;
        self.current.all |= bit_of(key);
        if is_first {
            self.current.first = short;
            let has_earlier_row = self.earlier.all != 0;
            (has_earlier_row && self.earlier.first != short).then_some(Toll::RowStartsOtherwise)
        } else {
            (self.current.first == short).then_some(Toll::RowRepeatsKey)
        }
    }
}
