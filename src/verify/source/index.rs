//! Under what each fact of a source can be found.

use std::collections::HashMap;
use std::net::IpAddr;

use bigdecimal::BigDecimal;

use super::Places;
use crate::text::Slice;
use crate::verify::facts::{Fact, Folded, Kind, Number, Surety, number, phone};

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Key {
    /// With or without a measure.
    Number(BigDecimal),
    /// With none beside it.
    Bare(BigDecimal),
    /// See `Measure::base`.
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
    /// Of a telephone number.
    Group,
    /// Of a URL.
    Locator,
    /// Of a version.
    Release,
}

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
    if fact.surety == Surety::Surely {
        let groups = folded.text.part(fact.span.clone()).split(|mark: char| !mark.is_ascii_digit());
        let groups = Vec::from_iter(groups.filter(|group| !group.is_empty()));
        keys.extend(
            parts(&fact.kind, &groups).into_iter().map(|(part, number)| Key::Part(part, number)),
        );
        keys.extend(groups.into_iter().filter_map(number::decimal).map(Key::LookAlike));
    }
    keys
}

fn of_number(Number { readings, look_alikes, measures, may_be_bare }: &Number) -> Vec<Key> {
    let mut keys = Vec::from_iter(look_alikes.iter().cloned().map(Key::LookAlike));
    for reading in readings {
        keys.push(Key::Number(reading.clone()));
        keys.extend((measures.is_empty() || *may_be_bare).then(|| Key::Bare(reading.clone())));
        for measure in measures {
            let (amount, of) = measure.base(reading);
            keys.extend(measure.is_percent().then(|| Key::Number(amount.clone())));
            keys.push(Key::Measured(amount, of));
        }
    }
    keys
}

fn parts(kind: &Kind, groups: &[&str]) -> Vec<(Part, BigDecimal)> {
    let whole = |(part, figure): (Part, i32)| (part, BigDecimal::from(figure).normalized());
    let each_group =
        |part| groups.iter().filter_map(move |group| Some((part, number::decimal(group)?)));
    let tail = || {
        let digits = groups.concat();
        Some((Part::Tail, number::decimal(digits.part(digits.len().checked_sub(4)?..))?))
    };
    match kind {
        Kind::Date(dates) => {
            let each = dates.readings.iter().flat_map(|date| {
                [
                    (Part::Year, date.year),
                    (Part::Month, Some(date.month.into())),
                    (Part::Day, date.day.map(i16::from)),
                ]
            });
            each.filter_map(|(part, figure)| Some(whole((part, figure?.into())))).collect()
        }
        Kind::Time(time) => {
            let each = time.clocks.iter().flat_map(|at| {
                [(Part::Hour, at / 3600), (Part::Minute, at / 60 % 60), (Part::Second, at % 60)]
            });
            each.map(whole).collect()
        }
        Kind::Phone(_) => each_group(Part::Group).chain(tail()).collect(),
        Kind::Code => tail().into_iter().collect(),
        Kind::Address(_) => each_group(Part::Locator).collect(),
        Kind::Version(_) => each_group(Part::Release).collect(),
        Kind::Number(_) | Kind::Ip(_) | Kind::Markup => Vec::new(),
    }
}
