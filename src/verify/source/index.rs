//! Under what each fact of a source can be found.

use std::collections::HashMap;
use std::net::IpAddr;

use bigdecimal::BigDecimal;

use super::Places;
use crate::text::Slice;
use crate::verify::facts::time::{HOUR, MINUTE};
use crate::verify::facts::{Fact, Folded, Kind, Number, number, phone};

/// How many last digits a card or a telephone number is known by.
const TAIL_LEN: usize = 4;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Key {
    /// A number with or without a measure.
    Number(BigDecimal),
    /// A number with no measure beside it.
    Bare(BigDecimal),
    /// An amount or a quantity, as `Measure::base` gives it.
    Measured(BigDecimal, &'static str),
    Part(Part, BigDecimal),
    /// Only for saying what the source has in its place.
    LookAlike(BigDecimal),
    PhoneEnding(String),
    Ip(IpAddr),
    Version(String),
    Address(String),
}

/// A number in a longer fact. It matches only under a key that names it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Part {
    Year,
    Month,
    Day,
    Hour,
    Minute,
    Second,
    /// The last four digits of a code or a telephone number.
    Tail,
    /// A group of digits in a telephone number.
    Group,
    /// A run of digits in an address, such as a URL's port.
    Locator,
    /// One of the figures of a version.
    Release,
}

/// The places of the facts under each key.
pub fn of(facts: &[Fact], folded: &Folded) -> HashMap<Key, Places> {
    let each = facts
        .iter()
        .flat_map(|fact| keys(fact, folded).into_iter().map(|key| (key, fact.span.start)));
    super::grouped(each)
}

fn keys(fact: &Fact, folded: &Folded) -> Vec<Key> {
    let mut keys = match &fact.kind {
        Kind::Number(number) => return of_number(number),
        Kind::Phone(number) => vec![Key::PhoneEnding(phone::ending(number).to_owned())],
        Kind::Ip(address) => vec![Key::Ip(*address)],
        Kind::Version(version) => vec![Key::Version(version.clone())],
        Kind::Address(address) => vec![Key::Address(address.clone())],
        Kind::Date(_) | Kind::Time(_) | Kind::Code | Kind::Markup => Vec::new(),
    };
    if fact.is_sure() {
        let groups = folded.text.part(fact.span.clone()).split(|mark: char| !mark.is_ascii_digit());
        let groups = Vec::from_iter(groups.filter(|group| !group.is_empty()));
        add_parts(&fact.kind, &groups, &mut keys);
        keys.extend(groups.into_iter().filter_map(number::decimal).map(Key::LookAlike));
    }
    keys
}

fn of_number(Number { readings, look_alikes, measures, may_be_bare }: &Number) -> Vec<Key> {
    let mut keys = Vec::from_iter(look_alikes.iter().cloned().map(Key::LookAlike));
    for reading in readings {
        keys.push(Key::Number(reading.clone()));
        if measures.is_empty() || *may_be_bare {
            keys.push(Key::Bare(reading.clone()));
        }
        for measure in measures {
            let (amount, of) = measure.base(reading);
            // `5%` is also 0.05.
            if measure.is_percent() {
                keys.push(Key::Number(amount.clone()));
            }
            keys.push(Key::Measured(amount, of));
        }
    }
    keys
}

/// Adds the keys of the numbers inside a fact that is written with these groups of digits.
fn add_parts(kind: &Kind, groups: &[&str], keys: &mut Vec<Key>) {
    let key = |part, figure: i32| Key::Part(part, BigDecimal::from(figure).normalized());
    let each_group = |part| {
        groups.iter().filter_map(move |group| Some(Key::Part(part, number::decimal(group)?)))
    };
    match kind {
        Kind::Date(dates) => {
            for date in &dates.readings {
                keys.extend(date.year.map(|year| key(Part::Year, year.into())));
                keys.push(key(Part::Month, date.month.into()));
                keys.extend(date.day.map(|day| key(Part::Day, day.into())));
            }
        }
        Kind::Time(time) => {
            for clock in &time.clocks {
                keys.push(key(Part::Hour, clock / HOUR));
                keys.push(key(Part::Minute, clock % HOUR / MINUTE));
                keys.push(key(Part::Second, clock % MINUTE));
            }
        }
        Kind::Phone(_) => keys.extend(each_group(Part::Group).chain(tail(groups))),
        Kind::Code => keys.extend(tail(groups)),
        Kind::Address(_) => keys.extend(each_group(Part::Locator)),
        Kind::Version(_) => keys.extend(each_group(Part::Release)),
        Kind::Number(_) | Kind::Ip(_) | Kind::Markup => {}
    }
}

fn tail(groups: &[&str]) -> Option<Key> {
    let digits = groups.concat();
    let start = digits.len().checked_sub(TAIL_LEN)?;
    Some(Key::Part(Part::Tail, number::decimal(digits.part(start..))?))
}
