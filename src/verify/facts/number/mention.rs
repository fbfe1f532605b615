//! Finds the numbers in a text.

use std::ops::Range;

use bigdecimal::BigDecimal;

use super::scale::{Scale, scaled};
use super::site::Site;
use super::{Number, runs};
use crate::text::Slice;
use crate::verify::facts::{Surety, Text, numerals};

/// A number while it is being read.
#[derive(Default)]
pub struct Mention {
    pub span: Range<usize>,
    pub number: Number,
    /// What a word after it has scaled it by.
    pub scale: Option<Scale>,
    pub has_currency_before: bool,
}

impl Mention {
    /// A possible change adds to the readings so far. A sure one leaves them as look-alikes.
    pub fn change(&mut self, surety: Surety, change: impl Fn(&BigDecimal) -> BigDecimal) {
        let Number { readings, look_alikes, .. } = &mut self.number;
        let changed_readings = Vec::from_iter(readings.iter().map(&change));
        let changed_look_alikes = Vec::from_iter(look_alikes.iter().map(&change));
        look_alikes.extend(changed_look_alikes);
        if surety.is_sure() {
            look_alikes.append(readings);
        }
        readings.extend(changed_readings);
    }

    pub fn multiply(&mut self, scale: Scale) {
        self.change(scale.surety, |number| scaled(number, scale.power));
    }

    /// Makes sure of a scale that was only possible, and so doubled the readings. Its word is then no unit.
    pub fn keep_only_scaled(&mut self) {
        let Number { readings, look_alikes, measures, .. } = &mut self.number;
        look_alikes.extend(readings.drain(..readings.len() / 2));
        measures.clear();
    }
}

/// Every number that this part of the text can be taken to state in figures or numerals.
pub fn within(text: &Text, part: Range<usize>) -> Vec<Mention> {
    let up_to_end = text.all().part(..part.end);
    let mut all = Vec::new();
    let mut at = part.start;
    while let Some(run) = runs(up_to_end, at).next() {
        add_numerals(text, at..run.start, &mut all);
        at = run.end;
        if let Some((mention, next)) = Site::at(text, run, part.end).read() {
            all.push(mention);
            at = at.max(next);
        }
    }
    add_numerals(text, at..part.end, &mut all);
    all
}

/// Adds the numbers such as `二十一` in `part`. In a value those are taken for words.
fn add_numerals(text: &Text, part: Range<usize>, all: &mut Vec<Mention>) {
    if !text.is_source() {
        return;
    }
    // No numeral comes before `〇`, so most text needs no look-up.
    let starts_number =
        |next: char| next >= '〇' && (numerals::digit(next).is_some() || next == '十');
    let mut at = part.start;
    while let Some(skipped) = text.all().part(at..part.end).find(starts_number) {
        let start = at + skipped;
        let Some((number, len)) = numerals::read(text.all().part(start..part.end)) else { break };
        at = start + len;
        let number = Number { readings: vec![number], ..Number::default() };
        all.push(Mention { span: start..at, number, ..Mention::default() });
    }
}
