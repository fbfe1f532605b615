//! The times of a source, and the instants that they are in its zones.

use std::collections::{BTreeSet, HashMap};

use jiff::ToSpan;

use super::{Places, Source, grouped};
use crate::verify::facts::{Date, Kind, Time};

const DAY: i32 = 24 * 3600;

pub struct Times {
    places: HashMap<Moment, Places>,
    offsets: BTreeSet<i32>,
}

#[derive(PartialEq, Eq, Hash)]
struct Moment {
    clock: Clock,
    offset: Given<i32>,
    day: Given<(i8, Option<i8>)>,
}

/// A value may leave the seconds out.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Clock {
    /// With its milliseconds.
    Second(i32, i32),
    Minute(i32),
}

/// What the source gives with a time.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Given<T> {
    /// For a value that says nothing of it.
    Whatever,
    Nothing,
    This(T),
}

impl<T: Copy> Given<T> {
    fn all(own: impl Iterator<Item = T>) -> Vec<Self> {
        let mut all = Vec::from_iter(own.map(Self::This));
        all.extend(all.is_empty().then_some(Self::Nothing));
        all.push(Self::Whatever);
        all
    }
}

fn moments(time: &Time) -> Vec<Moment> {
    let clocks = time.clocks.iter().flat_map(|&at| {
        [Clock::Second(at, time.milliseconds), Clock::Second(at, 0), Clock::Minute(at / 60)]
    });
    let offsets = Given::all(time.offsets.iter().copied());
    let days = Given::all(time.days.iter().map(|date| (date.month, date.day)));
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
        self.0.times.get_or_init(|| {
            let times = self.0.facts.all.iter().filter_map(|fact| match &fact.kind {
                Kind::Time(time) => Some((time, fact.span.start)),
                _ => None,
            });
            let offsets = times.clone().flat_map(|(time, _)| &time.offsets).copied().collect();
            let each = times.flat_map(|(time, place)| {
                moments(time).into_iter().map(move |moment| (moment, place))
            });
            Box::new(Times { places: grouped(each), offsets })
        })
    }

    /// A time with a zone is found as the same instant in any zone, or as the same clock in none.
    pub(super) fn find_time(&self, wanted: &Time) -> Places {
        let mut shifts = Vec::from_iter(wanted.offsets.iter().flat_map(|own| {
            self.times().offsets.iter().map(move |&other| (Given::This(other), other - own))
        }));
        shifts.push((if wanted.offsets.is_empty() { Given::Whatever } else { Given::Nothing }, 0));
        let mut places = Places::new();
        for (offset, shift) in shifts {
            for at in wanted.clocks.iter().map(|at| at + shift) {
                let second = at.rem_euclid(DAY);
                let clock = if wanted.has_seconds {
                    Clock::Second(second, wanted.milliseconds)
                } else {
                    Clock::Minute(second / 60)
                };
                let moments = self
                    .days_of(wanted, at.div_euclid(DAY))
                    .into_iter()
                    .map(|day| Moment { clock, offset, day });
                places.extend(
                    moments.filter_map(|moment| self.times().places.get(&moment)).flatten(),
                );
            }
        }
        places
    }

    /// What may stand with the source's time, if the wanted day, so many days `later`, is there at all.
    fn days_of(&self, wanted: &Time, later: i32) -> Vec<Given<(i8, Option<i8>)>> {
        if wanted.days.is_empty() {
            return vec![Given::Whatever];
        }
        let shifted = |&date: &Date| {
            date.civil().and_then(|day| day.checked_add(later.days()).ok()).map_or(date, Date::of)
        };
        let dates = wanted
            .days
            .iter()
            .map(shifted)
            .filter(|&date| self.mentioned_as(date).next().is_some());
        dates.flat_map(|date| [Given::This((date.month, date.day)), Given::Nothing]).collect()
    }
}
