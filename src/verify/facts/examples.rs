//! For each reader's table of examples.

use super::time::{HOUR, MINUTE};
use super::{Date, Fact, Facts, Folded, Habits, Kind, Role, Text, Time};
use crate::text::Slice;

/// Each row is a source and its facts: what each means, with a `?` if it is only possible. A fact is
/// compared only if its kind `is_shown`.
pub fn check(is_shown: fn(&Kind) -> bool, rows: &[(&str, &str)]) {
    let wrong = rows.iter().filter_map(|&(source, expected)| {
        let folded = Folded::new(source);
        let habits = Habits::of(&folded, None, "2027-01-01".parse().ok());
        let facts = Facts::of(&Text { folded: &folded, habits: &habits, role: Role::Source });
        let shown = facts.all.iter().filter(|fact| is_shown(&fact.kind));
        let found = Vec::from_iter(shown.map(|fact| describe(fact, &folded))).join("; ");
        (found != expected).then(|| format!("{source:?}: {found:?}"))
    });
    let wrong = Vec::from_iter(wrong);
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

pub fn check_numbers(rows: &[(&str, &str)]) {
    check(|kind| matches!(kind, Kind::Number(_)), rows);
}

fn describe(fact: &Fact, folded: &Folded) -> String {
    let meaning = match &fact.kind {
        Kind::Number(number) => {
            let readings = any_of(number.readings.iter().map(|each| each.to_plain_string()));
            let measures = any_of(number.measures.iter().map(|each| each.name().to_owned()));
            format!("{readings} {measures}")
        }
        Kind::Date(dates) => any_of(dates.readings.iter().map(describe_date)),
        Kind::Time(time) => describe_time(time),
        Kind::Phone(text) | Kind::Version(text) | Kind::Address(text) => text.clone(),
        Kind::Ip(address) => address.to_string(),
        Kind::Code | Kind::Markup => folded.cased.part(fact.span.clone()).to_owned(),
    };
    meaning.trim().to_owned() + if fact.is_sure() { "" } else { "?" }
}

/// A part that it lacks is `_`.
fn describe_date(date: &Date) -> String {
    let year = date.year.map_or("_".to_owned(), |year| year.to_string());
    let day = date.day.map_or("_".to_owned(), |day| day.to_string());
    format!("{year}-{}-{day}", date.month)
}

fn describe_time(time: &Time) -> String {
    let clock = |at: &i32| format!("{}:{:02}", at / HOUR, at % HOUR / MINUTE);
    let clocks = any_of(time.clocks.iter().map(clock));
    let zones = any_of(time.offsets.iter().map(|offset| format!(" {:+}", offset / MINUTE)));
    match time.days.first() {
        Some(date) => format!("{clocks}{zones} in month {}", date.month),
        None => format!("{clocks}{zones}"),
    }
}

fn any_of(readings: impl Iterator<Item = String>) -> String {
    Vec::from_iter(readings).join("|")
}
