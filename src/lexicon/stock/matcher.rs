//! Matches a pattern from a whole set of places at once, so that nothing backtracks.

use super::pattern::{Part, Pattern, Unit, bit_of};

/// A bit for each place between the units of a sentence.
pub type Places = u64;

pub struct Matcher<'a> {
    /// The sentence. A unit that the language does not list is `None`.
    pub units: &'a [Option<Unit>],
    pub neutral: &'a Pattern,
    /// Whether the unit after a place may fill a slot, though it is not neutral.
    pub is_filler: &'a dyn Fn(usize) -> bool,
}

impl Matcher<'_> {
    /// Where a match can end that starts at one of `starts`.
    pub fn ends(&self, pattern: &Pattern, starts: Places) -> Places {
        let next_units = each(starts).fold(0, |bits, place| bits | bit_of(self.unit_at(place)));
        if !pattern.may_start_with(next_units) {
            return 0;
        }
        let mut ends = 0;
        for place in each(starts) {
            let Some(unit) = self.unit_at(place) else { continue };
            for row in pattern.rows_after(unit) {
                ends |= self.row_ends(row, only(place + 1));
            }
        }
        for row in pattern.other_rows(next_units) {
            ends |= self.row_ends(row, starts);
        }
        ends
    }

    /// Where one or more neutral words can end.
    pub fn neutral_words(&self, starts: Places) -> Places {
        repeated(starts, |starts| self.ends(self.neutral, starts))
    }

    fn row_ends(&self, row: &[Part], mut places: Places) -> Places {
        for part in row {
            if places == 0 {
                break;
            }
            places = match part {
                Part::Unit(unit) => self.past(places, |place| self.unit_at(place) == Some(*unit)),
                Part::Group(pattern) => self.ends(pattern, places),
                Part::Optional(pattern) => places | self.ends(pattern, places),
                Part::Slot => repeated(places, |starts| {
                    self.ends(self.neutral, starts) | self.past(starts, self.is_filler)
                }),
            };
        }
        places
    }

    fn unit_at(&self, place: usize) -> Option<Unit> {
        self.units.get(place).copied().flatten()
    }

    /// The places one unit on from those of `starts` where that unit `fits`.
    fn past(&self, starts: Places, fits: impl Fn(usize) -> bool) -> Places {
        let fitting = each(starts).filter(|&place| place < self.units.len() && fits(place));
        fitting.fold(0, |ends, place| ends | only(place + 1))
    }
}

/// The set with just this place.
pub fn only(place: usize) -> Places {
    1 << place
}

/// Where one or more steps in a row can end.
pub fn repeated(starts: Places, step: impl Fn(Places) -> Places) -> Places {
    let mut reached = 0;
    let mut new = step(starts);
    while new != 0 {
        reached |= new;
        new = step(new) & !reached;
    }
    reached
}

fn each(mut places: Places) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        if places == 0 {
            return None;
        }
        let lowest = places.trailing_zeros() as usize;
        places &= places - 1;
        Some(lowest)
    })
}
