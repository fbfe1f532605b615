//! The dates of a source.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use bigdecimal::BigDecimal;

use super::{Places, Source, grouped};
use crate::verify::dates::{self, Date, Scope};

const ANY_YEAR: i16 = i16::MIN;

pub struct Dates {
    places: HashMap<Date, Places>,
    /// The months that are mentioned with a year, counted from year 0.
    months: HashSet<i32>,
    /// What a mention would be in another order of its parts, with that mention.
    pub look_alikes: HashMap<Date, Range<usize>>,
}

fn months_until(year: i16, month: i8) -> i32 {
    12 * i32::from(year) + i32::from(month)
}

impl Source {
    pub(super) fn dates(&self) -> &Dates {
        self.0.dates.get_or_init(|| {
            let habits = &self.0.habits;
            let mentions = dates::mentions(&self.0.folded.text, Scope::Source, habits.language);
            let (meant, others): (Vec<_>, Vec<_>) =
                habits.settle(&mentions).partition(|&(.., is_meant)| is_meant);
            let mut places =
                grouped(meant.iter().map(|(mention, date, _)| (*date, mention.span.start)));
            let look_alikes =
                others.iter().map(|(mention, date, _)| (*date, mention.span.clone())).collect();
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
                || self.0.numbers.contains_key(&BigDecimal::from(year))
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

    pub(super) fn places_of(&self, date: Date) -> Places {
        self.dates().places.get(&date).cloned().unwrap_or_default()
    }
}
