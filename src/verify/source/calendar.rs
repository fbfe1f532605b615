//! The dates of a source.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use bigdecimal::BigDecimal;
use jiff::civil;

use super::index::Key;
use super::{Places, Source, grouped};
use crate::verify::facts::{Date, Kind};
use crate::verify::fold;

const ANY_YEAR: i16 = i16::MIN;

pub struct Dates {
    places: HashMap<Date, Places>,
    /// The months that are mentioned with a year, counted from year 0.
    months: HashSet<i32>,
    /// What a mention would be in another order of its parts or in another century, with that mention.
    pub look_alikes: HashMap<Date, Range<usize>>,
}

fn months_until(year: i16, month: i8) -> i32 {
    12 * i32::from(year) + i32::from(month)
}

impl Source {
    pub(super) fn dates(&self) -> &Dates {
        self.0.dates.get_or_init(|| {
            let all = self.0.facts.all.iter().filter_map(|fact| match &fact.kind {
                Kind::Date(dates) => Some((dates, &fact.span)),
                _ => None,
            });
            let meant = all
                .clone()
                .flat_map(|(dates, span)| dates.readings.iter().map(|&date| (date, span.start)));
            let others = all.flat_map(|(dates, span)| {
                dates.look_alikes.iter().map(|&date| (date, span.clone()))
            });
            let (mut places, look_alikes) = (grouped(meant), others.collect());
            // A date that is wanted with no year is met by a mention in any.
            let mut any_year = HashMap::<_, Places>::new();
            for (date, places) in &places {
                any_year.entry(Date { year: Some(ANY_YEAR), ..*date }).or_default().extend(places);
            }
            let months = places
                .keys()
                .filter_map(|date| Some(months_until(date.year?, date.month)))
                .collect();
            places.extend(any_year);
            places.values_mut().for_each(|places| places.sort_unstable());
            Box::new(Dates { places, months, look_alikes })
        })
    }

    /// The dates in the source that may stand for `wanted`.
    pub(super) fn mentioned_as(&self, wanted: Date) -> impl Iterator<Item = Date> {
        let Dates { places, months, .. } = self.dates();
        // Without a year of its own, a date lies within a year of those that have one.
        let is_likely = |&year: &i16| {
            months.is_empty()
                || (-11..=11)
                    .any(|apart| months.contains(&(months_until(year, wanted.month) + apart)))
                || self.0.places.contains_key(&Key::Number(BigDecimal::from(year).normalized()))
        };
        let years =
            [Some(wanted.year.or(Some(ANY_YEAR))), wanted.year.filter(is_likely).map(|_| None)];
        let days = std::iter::once(wanted.day)
            .chain((1..=31).map(Some).filter(move |_| wanted.day.is_none()));
        let dates = days.flat_map(move |day| {
            years.into_iter().flatten().map(move |year| Date { year, day, ..wanted })
        });
        dates.filter(|date| places.contains_key(date))
    }

    /// The one day that the source means by `written`, if it has that very date.
    pub(crate) fn day_written_as(&self, written: &str) -> Option<civil::Date> {
        let place = *self.find_phrase(&fold(written)).first()?;
        self.facts_at(place).find_map(|fact| match &fact.kind {
            Kind::Date(dates) if dates.readings.len() == 1 => dates.readings[0].civil(),
            _ => None,
        })
    }

    pub(super) fn places_of(&self, date: Date) -> Places {
        self.dates().places.get(&date).cloned().unwrap_or_default()
    }
}
