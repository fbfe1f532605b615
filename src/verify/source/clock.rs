//! The times of a source, and the instants that they are in its zones.

use std::collections::{BTreeSet, HashMap};

use jiff::ToSpan;

use super::{Places, Source};
use crate::verify::facts::time::{DAY, MINUTE};
use crate::verify::facts::{Date, Fact, Kind, Time};

pub struct Times {
    places: HashMap<Moment, Places>,
    /// Of every zone that a time has.
    offsets: BTreeSet<i32>,
}

/// One of the keys under which a time is found.
#[derive(PartialEq, Eq, Hash)]
struct Moment {
    clock: Clock,
    offset: Given<i32>,
    day: Given<DayOfYear>,
}

/// Counted from midnight. A value may leave the seconds out.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Clock {
    Exact { seconds: i32, milliseconds: i32 },
    Minutes(i32),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct DayOfYear {
    month: i8,
    day: Option<i8>,
}

/// What the source gives with a time.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Given<T> {
    /// Every time is indexed under this, for a value that says nothing of it.
    Whatever,
    Nothing,
    This(T),
}

impl Times {
    fn of(facts: &[Fact]) -> Self {
        let mut times = Self { places: HashMap::new(), offsets: BTreeSet::new() };
        for Fact { span, kind, .. } in facts {
            let Kind::Time(time) = kind else { continue };
            times.offsets.extend(&time.offsets);
            for moment in moments(time) {
                times.places.entry(moment).or_default().push(span.start);
            }
        }
        times
    }
}

impl DayOfYear {
    fn of(date: Date) -> Self {
        Self { month: date.month, day: date.day }
    }
}

impl<T: Copy> Given<T> {
    /// All that a time with these readings is indexed under.
    fn all(own: impl Iterator<Item = T>) -> Vec<Self> {
        let mut all = Vec::from_iter(own.map(Self::This));
        if all.is_empty() {
            all.push(Self::Nothing);
        }
        all.push(Self::Whatever);
        all
    }
}

fn moments(time: &Time) -> Vec<Moment> {
    let clocks = time.clocks.iter().flat_map(|&seconds| {
        [
            Clock::Exact { seconds, milliseconds: time.milliseconds },
            Clock::Exact { seconds, milliseconds: 0 },
            Clock::Minutes(seconds / MINUTE),
        ]
    });
    let offsets = Given::all(time.offsets.iter().copied());
    let days = Given::all(time.days.iter().copied().map(DayOfYear::of));
    let mut moments = Vec::new();
    for clock in clocks {
        for &offset in &offsets {
            moments.extend(days.iter().map(|&day| Moment { clock, offset, day }));
        }
    }
    moments
}

impl Source {
    fn times(&self) -> &Times {
        self.0.times.get_or_init(|| Box::new(Times::of(&self.0.facts.all)))
    }

    /// A time with a zone is found as the same instant in any zone, or as the same clock in none.
    pub(super) fn find_time(&self, wanted: &Time) -> Places {
        if wanted.offsets.is_empty() {
            return self.find_in_zone(wanted, Given::Whatever, 0);
        }
        let mut places = Places::new();
        for own in &wanted.offsets {
            for &other in &self.times().offsets {
                places.extend(self.find_in_zone(wanted, Given::This(other), other - own));
            }
        }
        places.extend(self.find_in_zone(wanted, Given::Nothing, 0));
        places
    }

    /// Finds `wanted` among the times with this offset, whose clocks are so many seconds `ahead` of its own.
    fn find_in_zone(&self, wanted: &Time, offset: Given<i32>, ahead: i32) -> Places {
        let mut places = Places::new();
        for shifted in wanted.clocks.iter().map(|clock| clock + ahead) {
            let seconds = shifted.rem_euclid(DAY);
            let clock = if wanted.has_seconds {
                Clock::Exact { seconds, milliseconds: wanted.milliseconds }
            } else {
                Clock::Minutes(seconds / MINUTE)
            };
            for day in self.days_of(wanted, shifted.div_euclid(DAY)) {
                if let Some(found) = self.times().places.get(&Moment { clock, offset, day }) {
                    places.extend(found);
                }
            }
        }
        places
    }

    /// What may stand with the source's time: the wanted day, so many days `later`, or no day. Either
    /// way, the source must have that day somewhere.
    fn days_of(&self, wanted: &Time, later: i32) -> Vec<Given<DayOfYear>> {
        if wanted.days.is_empty() {
            return vec![Given::Whatever];
        }
        let mut days = Vec::new();
        for &date in &wanted.days {
            let shifted = date.civil().and_then(|day| day.checked_add(later.days()).ok());
            let date = shifted.map_or(date, Date::of);
            if self.mentioned_as(date).next().is_some() {
                days.extend([Given::This(DayOfYear::of(date)), Given::Nothing]);
            }
        }
        days
    }
}
