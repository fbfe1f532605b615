//! Lists of days that name their month once: `3, 10 and 17 May` or `March 3, 10 & 17`.

use std::ops::Range;

use regex::Regex;

use super::mention::Mention;
use super::{Date, Dates};
use crate::lazy::Lazy;
use crate::verify::facts::chars::starts_with_digit;
use crate::verify::facts::{Fact, Kind, Text, number, pattern};

/// How far before a date its list may start, in bytes.
const REACH: usize = 48;

/// What stands between two days of a list.
const LISTED: &str = r"(?:, and|,| and| &| or| und| et| y| e| en| и| i) ";
static DAYS_BEFORE: Lazy<Regex> =
    Lazy::new(|| pattern(&format!(r"(?-u:\b)(?:##?(?:st|nd|rd|th|\.)?{LISTED})+$")));
static DAYS_AFTER: Lazy<Regex> =
    Lazy::new(|| pattern(&format!(r"^(?:{LISTED}##?(?:st|nd|rd|th)?(?-u:\b)){{1,9}}")));

/// The days that are listed with a mention. They are only possible, since they may be counts.
pub fn other_days(text: &Text, mention: &Mention) -> Vec<Fact> {
    let Some(date) = mention.readings.first().map(|reading| reading.date) else {
        return Vec::new();
    };
    let names_month = mention.language.is_some();
    if date.day.is_none() || !names_month {
        return Vec::new();
    }
    let Some(list) = list_beside(text, &mention.span) else { return Vec::new() };
    let day = |run: Range<usize>| {
        let span = list.start + run.start..list.start + run.end;
        let date = Date { day: Some(text.at(&span).parse().ok()?), ..date };
        let dates = Dates { readings: vec![date], look_alikes: Vec::new(), is_range: false };
        date.exists().then(|| Fact::possible(span, Kind::Date(dates)))
    };
    number::runs(text.at(&list), 0).filter_map(day).collect()
}

/// The list stands before a date that starts with figures, and after one that starts with its month.
fn list_beside(text: &Text, date: &Range<usize>) -> Option<Range<usize>> {
    if starts_with_digit(text.at(date)) {
        let list = DAYS_BEFORE.find(text.just_before(date, REACH))?;
        Some(date.start - list.len()..date.start)
    } else {
        let list = DAYS_AFTER.find(text.after(date))?;
        Some(date.end..date.end + list.len())
    }
}
