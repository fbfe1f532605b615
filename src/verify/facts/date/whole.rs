//! Reads a string that is one date and nothing else, for schemas, checks and answer keys.

use jiff::civil;

use super::centuries;
use super::forms::Scope;
use super::mention::{self, Mention};
use super::orders::Orders;
use crate::verify::facts::{Folded, Habits, Role, Text};

const WEEKDAYS: [&str; 7] =
    ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

/// The days that `text` can mean, if all of it is one date with a year of four digits, in figures or
/// in English. With two, the one that has the day first comes first.
pub fn days(text: &str) -> Vec<civil::Date> {
    match whole(text, &Habits::default(), Scope::English) {
        Some(mention) if !mention.has_short_year => mention.days(),
        _ => Vec::new(),
    }
}

/// The one day that `text` means under these habits.
pub fn local_day(text: &str, habits: &Habits) -> Option<civil::Date> {
    let mention = whole(text, habits, Scope::Value).filter(|own| !own.has_short_year)?;
    let meant = Orders::of(habits, &[]).settle(&mention).readings;
    let [only] = meant[..] else { return None };
    only.civil().filter(|day| mention.days().contains(day))
}

/// Like [`days`], in any language, and with a short year in its likeliest century.
pub fn likely_days(text: &str, language: Option<&'static str>) -> Vec<civil::Date> {
    let habits = Habits::in_language(language);
    let Some(mut mention) = whole(text, &habits, Scope::Value) else { return Vec::new() };
    if mention.has_short_year {
        for reading in &mut mention.readings {
            reading.date = centuries::likeliest(reading.date);
        }
    }
    mention.days()
}

/// The mention that is all of `text`. It keeps the readings that are whole days, and that fall on the
/// weekday before it, if there is one.
fn whole(text: &str, habits: &Habits, scope: Scope) -> Option<Mention> {
    let (weekday, date) = split_weekday(text.trim());
    let folded = Folded::new(&Vec::from_iter(date.split_whitespace()).join(" "));
    let mentions = mention::all(&Text { folded: &folded, habits, role: Role::Value }, scope);
    let is_usable = |own: &Mention| {
        let is_all = own.span.len() == folded.text.len();
        is_all && !own.is_range && (own.is_sure || !own.has_short_year)
    };
    let mut mention = mentions.into_iter().find(is_usable)?;
    let is_on_weekday = |day: civil::Date| {
        weekday.is_none_or(|number| day.weekday().to_monday_one_offset() == number)
    };
    mention.readings.retain(|reading| reading.date.civil().is_some_and(is_on_weekday));
    Some(mention)
}

/// The weekday that starts `Tue, 3 March 2026`, counted from 1 for Monday, and the rest.
fn split_weekday(text: &str) -> (Option<i8>, &str) {
    let Some((first, rest)) = text.split_once(' ') else { return (None, text) };
    let first = first.trim_end_matches([',', '.']).to_ascii_lowercase();
    let is_named = |name: &str| first.len() >= "mon".len() && name.starts_with(&first);
    match (1..).zip(WEEKDAYS).find(|(_, name)| is_named(name)) {
        Some((number, _)) => (Some(number), rest),
        None => (None, text),
    }
}
