//! Dates in their usual spellings, with every reading that each can have.

mod centuries;
mod forms;
mod found;
mod lists;
mod mention;
mod orders;
mod whole;

use jiff::civil;

pub use whole::{days, likely_days, local_day};

use super::{Fact, Kind, Text};
use centuries::Centuries;
use forms::Scope;
use orders::Orders;

/// A date that may lack its year or its day.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Date {
    pub year: Option<i16>,
    pub month: i8,
    pub day: Option<i8>,
}

/// What one mention of a date may mean.
#[derive(Clone, Debug, PartialEq)]
pub struct Dates {
    pub readings: Vec<Date>,
    /// What it would be in another order of its parts, or in another century.
    pub look_alikes: Vec<Date>,
    /// The readings are the two ends of a range.
    pub is_range: bool,
}

impl Date {
    pub fn of(day: civil::Date) -> Self {
        Self { year: Some(day.year()), month: day.month(), day: Some(day.day()) }
    }

    pub fn civil(self) -> Option<civil::Date> {
        civil::Date::new(self.year?, self.month, self.day?).ok()
    }

    fn exists(self) -> bool {
        // A date with no year may be the 29th of February.
        const A_LEAP_YEAR: i16 = 2000;
        let year = self.year.unwrap_or(A_LEAP_YEAR);
        civil::Date::new(year, self.month, self.day.unwrap_or(1)).is_ok()
    }
}

pub fn read(text: &Text) -> Vec<Fact> {
    let scope = if text.is_source() { Scope::Source } else { Scope::Value };
    let mentions = mention::all(text, scope);
    let orders =
        if text.is_source() { Orders::of(text.habits, &mentions) } else { Orders::default() };
    let centuries = Centuries::if_needed(text, &mentions);
    let mut facts = Vec::new();
    for mention in &mentions {
        let mut dates = orders.settle(mention);
        if mention.has_short_year
            && let Some(centuries) = &centuries
        {
            centuries.settle(text, mention, &mut dates);
        }
        facts.push(Fact::new(mention.span.clone(), Kind::Date(dates), mention.is_sure));
    }
    if text.is_source() {
        facts.extend(mentions.iter().flat_map(|mention| lists::other_days(text, mention)));
    }
    facts
}

#[test]
fn examples() {
    let rows = [
        ("DOB 7/4/58, and 7/24/26", "1958-7-4; 2026-7-24"),
        ("DOB 14/7/45", "1945-7-14"),
        ("due 28.10.26", "2026-10-28"),
        ("ends 28.10.40", "2040-10-28|1940-10-28"),
        ("from 28.10.47", "2047-10-28|1947-10-28"),
        ("from 28.10.48", "1948-10-28"),
        ("on 03/04/2026", "2026-4-3|2026-3-4"),
        ("March&nbsp;4,&nbsp;2026", "2026-3-4"),
        ("วันที่ 15 มี.ค. 2569", "2026-3-15"),
        ("12.-14.03.2026", "2026-3-14|2026-3-12"),
        ("3月3日〜5日", "_-3-3|_-3-5"),
        ("up to 20 may attend", "_-5-20?"),
        ("Exp 03/27", "2027-3-_?; _-3-27?"),
        ("10.1.11.100", ""),
    ];
    super::examples::check(|kind| matches!(kind, Kind::Date(_)), &rows);
}
