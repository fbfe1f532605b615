//! What a schema expects at each place, as far as a search can use it: keys, and kinds of value.
//!
//! A reading that departs from it only pays for that. Whether a value is valid is not decided here.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;

use super::turn::{KeyHash, Turn, ValueKind};
use super::weights::Toll;

/// Past so many, a reading goes on with no guide.
const MOST_FRAMES: usize = 1 << 16;
const NEAR_LEVELS: usize = 8;

/// The first spot allows anything, and the second is the root's.
pub struct Guide(pub Vec<Spot>);

/// What may stand at one place. Other places are named by their indexes.
#[derive(Default)]
pub struct Spot {
    /// Empty if any may.
    pub kinds: Vec<ValueKind>,
    /// In order, each with the place of its value.
    pub keys: Vec<(KeyHash, usize)>,
    /// A bit for each of the first keys that must be there.
    pub required: u64,
    pub other_keys: OtherKeys,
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

/// Where a reading stands in the guide. Readings that stand alike have the same.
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
        let container = &self.guide.0[frame.spot];
        match turn {
            Turn::Starts(kind) => self.start(place, frame.next, kind),
            Turn::Key(key) => {
                let index = container.keys.binary_search_by_key(&key, |&(key, _)| key).ok();
                let bit = index.and_then(|index| 1u64.checked_shl(index as u32)).unwrap_or(0);
                let (next, toll) = match (index, container.other_keys) {
                    (Some(index), _) => (
                        container.keys[index].1,
                        (frame.seen & bit != 0).then_some(Toll::RepeatedKey),
                    ),
                    (None, OtherKeys::Expected(spot)) => (spot, None),
                    (None, OtherKeys::Undeclared) => (Guide::ANYTHING, Some(Toll::UndeclaredKey)),
                    (None, OtherKeys::Forbidden) => (Guide::ANYTHING, Some(Toll::ForbiddenKey)),
                };
                (self.place_of(Frame { seen: frame.seen | bit, next, ..frame }), toll)
            }
            Turn::Closes => {
                (frame.outer, (container.required & !frame.seen != 0).then_some(Toll::LackedKey))
            }
        }
    }

    /// Whether a container that is open at `place` has yet to get a key that it needs.
    pub fn lacks_key(&self, place: Place) -> bool {
        let frames = &self.places.borrow().frames;
        let outer =
            |place: &Place| Some(frames[place.0 as usize].outer).filter(|outer| outer != place);
        std::iter::successors(Some(place), outer).take(NEAR_LEVELS).any(|place| {
            let frame = frames[place.0 as usize];
            self.guide.0[frame.spot].required & !frame.seen != 0
        })
    }

    fn start(&self, place: Place, spot: usize, kind: ValueKind) -> (Place, Option<Toll>) {
        let Spot { kinds, items, .. } = &self.guide.0[spot];
        // Null often stands for a value that is left out.
        let fits = kinds.is_empty() || kinds.contains(&kind) || kind == ValueKind::Null;
        let wants_container = kinds.iter().all(|kind| kind.is_container());
        let toll = if kind.is_container() || wants_container {
            Toll::WrongContainer
        } else {
            Toll::WrongScalar
        };
        let (spot, next) = match kind {
            ValueKind::Object if fits => (spot, Guide::ANYTHING),
            ValueKind::List if fits => (Guide::ANYTHING, *items),
            ValueKind::Object | ValueKind::List => (Guide::ANYTHING, Guide::ANYTHING),
            _ => return (place, (!fits).then_some(toll)),
        };
        (self.place_of(Frame { outer: place, spot, seen: 0, next }), (!fits).then_some(toll))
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
