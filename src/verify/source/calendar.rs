//! The dates of a source.

use std::collections::{HashMap, HashSet};
use std::iter::once;
use std::ops::Range;

use bigdecimal::BigDecimal;
use jiff::civil;

use super::index::Key;
use super::{Places, Source};
use crate::verify::facts::{Date, Fact, Kind};
use crate::verify::fold;

/// Each mention is indexed under this year too, for a date that is wanted with none.
const ANY_YEAR: i16 = i16::MIN;
/// A date with no year of its own lies within so many months of one that has a year.
const MOST_MONTHS_APART: i32 = 11;

pub struct Dates {
    places: HashMap<Date, Places>,
    /// The months that are mentioned with a year, counted from year 0.
    months: HashSet<i32>,
    /// What a mention would be in another order of its parts or in another century, with that mention.
    pub look_alikes: HashMap<Date, Range<usize>>,
}

impl Dates {
    fn of(facts: &[Fact]) -> Self {
        let mut places = HashMap::<_, Places>::new();
        let mut months = HashSet::new();
        let mut look_alikes = HashMap::new();
        for Fact { span, kind, .. } in facts {
            let Kind::Date(dates) = kind else { continue };
            for &date in &dates.readings {
                places.entry(date).or_default().push(span.start);
                places.entry(Date { year: Some(ANY_YEAR), ..date }).or_default().push(span.start);
                months.extend(date.year.map(|year| months_until(year, date.month)));
            }
            look_alikes.extend(dates.look_alikes.iter().map(|&date| (date, span.clone())));
        }
        Self { places, months, look_alikes }
    }
}

fn months_until(year: i16, month: i8) -> i32 {
    12 * i32::from(year) + i32::from(month)
}

impl Source {
    pub(super) fn dates(&self) -> &Dates {
        self.0.dates.get_or_init(|| Box::new(Dates::of(&self.0.facts.all)))
    }

    /// The dates in the source that may stand for `wanted`.
    pub(super) fn mentioned_as(&self, wanted: Date) -> impl Iterator<Item = Date> {
        let places = &self.dates().places;
        let own_year = wanted.year.or(Some(ANY_YEAR));
        let may_lack_year = wanted.year.is_some_and(|year| self.may_leave_out(year, wanted.month));
        let years = once(own_year).chain(may_lack_year.then_some(None));
        // With no day, `2026-10` is met by any day of that month too.
        let other_days = if wanted.day.is_none() { 31 } else { 0 };
        let days = once(wanted.day).chain((1..=other_days).map(Some));
        let dates =
            days.flat_map(move |day| years.clone().map(move |year| Date { year, day, ..wanted }));
        dates.filter(|date| places.contains_key(date))
    }

    /// Whether a date in `month` that names no year may be of `year`. After `Issued 20 Dec 2026`,
    /// `due Jan 19` may be of 2027, but not of 2029.
    fn may_leave_out(&self, year: i16, month: i8) -> bool {
        let months = &self.dates().months;
        let own = months_until(year, month);
        let mut near = own - MOST_MONTHS_APART..=own + MOST_MONTHS_APART;
        let is_named =
            || self.0.places.contains_key(&Key::Number(BigDecimal::from(year).normalized()));
        months.is_empty() || near.any(|month| months.contains(&month)) || is_named()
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
