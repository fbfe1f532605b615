//! What each kind of fact in a value asks of the source.

use std::ops::Range;

use bigdecimal::BigDecimal;

use super::KeyName;
use super::index::{Key, Part};
use crate::text::Slice;
use crate::verify::facts::chars::is_figures;
use crate::verify::facts::{Date, Folded, Kind, Measure, Number, Time, number};

/// With fewer, digits are a number and no code.
pub const DIGITS_OF_CODE: usize = 6;

/// One form in which the source may have a part of a value.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Wanted {
    Key(Key),
    /// A number with no measure beside it, as in a table, if the source may mean one of these.
    Bare(BigDecimal, Vec<Measure>),
    Date(Date),
    Time(Time),
    Phone(String),
    /// Folded.
    Code(String),
    /// Folded.
    Words(String),
}

impl Wanted {
    /// Whether it is looked for by its characters, and not by what they mean.
    pub fn is_spelling(&self) -> bool {
        matches!(self, Self::Code(_) | Self::Words(_) | Self::Key(Key::Version(_)))
    }
}

/// A string and its key, which both bear on what a fact in it asks for.
pub struct Wants<'a> {
    pub value: &'a Folded,
    pub key: &'a KeyName,
}

/// How a number stands in its value.
#[derive(Clone, Copy, PartialEq)]
enum Setting {
    Alone,
    /// Words may give it its sign, as in `a refund of 5`, or speak of a date by its year.
    AmongWords,
}

impl Wants<'_> {
    /// The plainest reading comes first.
    pub fn for_fact(&self, kind: &Kind, span: &Range<usize>) -> Vec<Wanted> {
        let text = self.value.text.part(span.clone());
        let as_code = || Wanted::Code(text.to_owned());
        match kind {
            Kind::Number(number) => self.for_number_at(number, span),
            Kind::Date(dates) => {
                // `2026-03` may be a code.
                let days = dates.readings.iter().copied().map(Wanted::Date);
                days.chain([as_code()]).collect()
            }
            Kind::Time(time) => vec![Wanted::Time(time.clone())],
            Kind::Phone(number) => vec![Wanted::Phone(number.clone()), as_code()],
            Kind::Ip(address) => vec![Wanted::Key(Key::Ip(*address))],
            Kind::Version(version) => vec![Wanted::Key(Key::Version(version.clone())), as_code()],
            Kind::Address(address) => vec![Wanted::Key(Key::Address(address.clone()))],
            Kind::Code => {
                // `"last4": "0134"`
                let parts = self
                    .key
                    .parts()
                    .filter_map(|part| Some(Key::Part(part, number::decimal(text)?)));
                [as_code()].into_iter().chain(parts.map(Wanted::Key)).collect()
            }
            Kind::Markup => Vec::new(),
        }
    }

    fn for_number_at(&self, number: &Number, span: &Range<usize>) -> Vec<Wanted> {
        let all = &self.value.text;
        let text = all.part(span.clone());
        // `"version": "2.10"` is not 2.1. Only its reading as a version will do.
        if self.key.names_version() && text.contains('.') && text == all {
            return Vec::new();
        }
        let has_words = all.len() > text.len() + "(-)".len();
        let setting = if has_words { Setting::AmongWords } else { Setting::Alone };
        let mut wanted = for_number(number, self.key, setting);
        // `12A` is a seat as often as a current, and `12B` more often than twelve billion.
        if let Some(letter) = self.letter_of_seat(span) {
            if letter.is_ascii_uppercase() {
                wanted.retain(|each| !matches!(each, Wanted::Bare(..)));
            }
            wanted.push(Wanted::Code(text.to_owned()));
        }
        wanted.extend(for_digits(text));
        // `RM500` may be a room.
        if text.starts_with(char::is_alphabetic) && text.chars().all(char::is_alphanumeric) {
            wanted.push(Wanted::Code(text.to_owned()));
        }
        wanted
    }

    /// The letter of a span that is digits and one letter, unless a dash stands before it.
    fn letter_of_seat(&self, span: &Range<usize>) -> Option<u8> {
        let (&letter, figures) = self.value.cased.part(span.clone()).as_bytes().split_last()?;
        let is_seat = letter.is_ascii_alphabetic()
            && figures.iter().all(u8::is_ascii_digit)
            && !self.value.text.part(..span.start).ends_with('-');
        is_seat.then_some(letter)
    }
}

/// For a number that is no string in the JSON.
pub fn for_json_number(text: &str, key: &KeyName) -> Vec<Wanted> {
    let number = Number { readings: Vec::from_iter(number::decimal(text)), ..Number::default() };
    let mut wanted = for_number(&number, key, Setting::Alone);
    wanted.extend(for_digits(text));
    if key.names_version() {
        wanted.push(Wanted::Key(Key::Version(text.to_owned())));
    }
    wanted
}

fn for_number(number: &Number, key: &KeyName, setting: Setting) -> Vec<Wanted> {
    let mut wanted = Vec::new();
    let mut add = |reading: &BigDecimal| {
        if number.measures.is_empty() {
            add_unmeasured(reading, key, setting, &mut wanted);
        } else {
            add_measured(reading, &number.measures, &mut wanted);
        }
    };
    for reading in &number.readings {
        add(reading);
    }
    if setting == Setting::AmongWords {
        for positive in number.readings.iter().filter(|each| **each > 0) {
            add(&-positive);
        }
    }
    wanted
}

fn add_measured(reading: &BigDecimal, measures: &[Measure], wanted: &mut Vec<Wanted>) {
    for &measure in measures {
        let (amount, of) = measure.base(reading);
        wanted.push(Wanted::Key(Key::Measured(amount.clone(), of)));
        wanted.push(Wanted::Bare(reading.clone(), measures.to_vec()));
        // The source may have `5%` as 0.05.
        if measure.is_percent() {
            wanted.push(Wanted::Bare(amount, vec![measure]));
        }
    }
}

fn add_unmeasured(reading: &BigDecimal, key: &KeyName, setting: Setting, wanted: &mut Vec<Wanted>) {
    wanted.push(Wanted::Key(Key::Number(reading.clone())));
    // `"total_cents": 4900`
    for power in key.scales() {
        wanted.push(Wanted::Key(Key::Number(number::scaled(reading, power))));
    }
    // `"birth_year": 1958`
    for part in key.parts() {
        wanted.push(Wanted::Key(Key::Part(part, reading.clone())));
    }
    if setting == Setting::AmongWords {
        wanted.push(Wanted::Key(Key::Part(Part::Year, reading.clone())));
    }
}

/// A long number may be a code or a telephone number, which the source has in groups.
fn for_digits(text: &str) -> Vec<Wanted> {
    if text.len() < DIGITS_OF_CODE || !is_figures(text) {
        return Vec::new();
    }
    vec![Wanted::Code(text.to_owned()), Wanted::Phone(text.to_owned())]
}
