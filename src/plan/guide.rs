//! What a schema expects at each place, as far as a search can use it: keys, and kinds of value.
//!
//! A reading that departs from it only pays for that. Whether a value is valid is not decided here.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;

use super::turn::{KeyHash, Turn, ValueKind};
use super::weights::Toll;

/// Past so many frames, a reading goes on with no guide.
const MOST_FRAMES: usize = 1 << 16;
/// So many of the innermost containers are asked whether they lack a key.
const NEAR_LEVELS: usize = 8;

/// The first spot allows anything, and the second is the root's.
pub struct Guide(pub Vec<Spot>);

/// What may stand at one place. Other places are named by their indexes.
#[derive(Default)]
pub struct Spot {
    /// Empty if any kind may stand here.
    pub kinds: Vec<ValueKind>,
    /// Sorted by hash, each with the place of its value.
    pub keys: Vec<(KeyHash, usize)>,
    /// A bit for each of the first 64 keys, set if that key must be there.
    pub required: u64,
    pub other_keys: OtherKeys,
    /// The place of a list's items.
    pub items: usize,
}

#[derive(Clone, Copy)]
pub enum OtherKeys {
    /// With the place of their values.
    Expected(usize),
    Undeclared,
    Forbidden,
}

impl Default for OtherKeys {
    fn default() -> Self {
        Self::Expected(Guide::ANYTHING)
    }
}

impl Guide {
    pub const ANYTHING: usize = 0;
    pub const ROOT: usize = 1;
}

/// Where a reading stands in the guide. Readings that stand alike have the same place.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Place(pub u32);

/// An open container.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Frame {
    outer: Place,
    spot: usize,
    /// A bit for each key that it has had.
    seen: u64,
    /// The spot of its next value.
    next: usize,
}

/// The places that readings have come to. They outlast a search, since the next starts at one.
#[derive(Default)]
pub struct Places {
    frames: Vec<Frame>,
    by_frame: HashMap<Frame, Place>,
}

/// A guide during one search.
pub struct Steering {
    guide: Arc<Guide>,
    places: RefCell<Places>,
}

impl Place {
    pub const START: Self = Self(0);
    const LOST: Self = Self(1);
}

impl Steering {
    pub fn new(guide: Arc<Guide>, mut places: Places) -> Self {
        let frame = |outer, next| Frame { outer, spot: Guide::ANYTHING, seen: 0, next };
        if places.frames.is_empty() {
            places.frames =
                vec![frame(Place::START, Guide::ROOT), frame(Place::LOST, Guide::ANYTHING)];
        }
        Self { guide, places: RefCell::new(places) }
    }

    pub fn into_places(self) -> Places {
        self.places.into_inner()
    }

    /// The place after `turn`, and what the turn costs there.
    pub fn take(&self, place: Place, turn: Turn) -> (Place, Option<Toll>) {
        let frame = self.places.borrow().frames[place.0 as usize];
        match turn {
            Turn::Starts(kind) => self.start(place, frame.next, kind),
            Turn::Key(key) => self.add_key(frame, key),
            Turn::Closes => (frame.outer, self.is_lacking(frame).then_some(Toll::LackedKey)),
        }
    }

    /// Whether a container that is open at `place` has yet to get a key that it needs.
    pub fn lacks_key(&self, mut place: Place) -> bool {
        let frames = &self.places.borrow().frames;
        // The outermost frame is its own outer one.
        for _ in 0..NEAR_LEVELS {
            let frame = frames[place.0 as usize];
            if self.is_lacking(frame) {
                return true;
            }
            place = frame.outer;
        }
        false
    }

    fn is_lacking(&self, frame: Frame) -> bool {
        self.guide.0[frame.spot].required & !frame.seen != 0
    }

    fn add_key(&self, frame: Frame, key: KeyHash) -> (Place, Option<Toll>) {
        let Spot { keys, other_keys, .. } = &self.guide.0[frame.spot];
        let Ok(index) = keys.binary_search_by_key(&key, |&(key, _)| key) else {
            let (next, toll) = match *other_keys {
                OtherKeys::Expected(spot) => (spot, None),
                OtherKeys::Undeclared => (Guide::ANYTHING, Some(Toll::UndeclaredKey)),
                OtherKeys::Forbidden => (Guide::ANYTHING, Some(Toll::ForbiddenKey)),
            };
            return (self.place_of(Frame { next, ..frame }), toll);
        };
        let (_, next) = keys[index];
        let bit = 1u64.checked_shl(index as u32).unwrap_or(0);
        let toll = (frame.seen & bit != 0).then_some(Toll::RepeatedKey);
        (self.place_of(Frame { seen: frame.seen | bit, next, ..frame }), toll)
    }

    fn start(&self, place: Place, spot: usize, kind: ValueKind) -> (Place, Option<Toll>) {
        let Spot { kinds, items, .. } = &self.guide.0[spot];
        // Null often stands for a value that is left out.
        let fits = kinds.is_empty() || kinds.contains(&kind) || kind == ValueKind::Null;
        let toll = if fits {
            None
        } else if kind.is_container() || kinds.iter().all(|kind| kind.is_container()) {
            Some(Toll::WrongContainer)
        } else {
            Some(Toll::WrongScalar)
        };
        let (spot, next) = match kind {
            ValueKind::Object if fits => (spot, Guide::ANYTHING),
            ValueKind::List if fits => (Guide::ANYTHING, *items),
            ValueKind::Object | ValueKind::List => (Guide::ANYTHING, Guide::ANYTHING),
            _ => return (place, toll),
        };
        (self.place_of(Frame { outer: place, spot, seen: 0, next }), toll)
    }

    fn place_of(&self, frame: Frame) -> Place {
        let Places { frames, by_frame } = &mut *self.places.borrow_mut();
        if frames.len() >= MOST_FRAMES {
            return by_frame.get(&frame).copied().unwrap_or(Place::LOST);
        }
        *by_frame.entry(frame).or_insert_with(|| {
            frames.push(frame);
            Place(frames.len() as u32 - 1)
        })
    }
}
