//! Finds the dates in a text, before its habits choose among their readings.

use std::ops::Range;

use jiff::civil;
use regex::Captures;

use super::Date;
use super::forms::{PATTERNS, Scope};
use super::found::Found;
use crate::verify::facts::{Claims, Text};
use crate::verify::locale::Order;

pub struct Mention {
    pub span: Range<usize>,
    /// If there are several orders, the one with the day first comes first.
    pub readings: Vec<Reading>,
    /// As `28.10.26` has.
    pub has_dots: bool,
    /// The language of its month's name.
    pub language: Option<&'static str>,
    pub is_sure: bool,
    /// Its year has two digits. The readings have it in this century.
    pub has_short_year: bool,
    pub is_range: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Reading {
    pub date: Date,
    /// The order that it takes, if the form allows several.
    pub order: Option<Order>,
}

impl Mention {
    /// The readings that have both a year and a day.
    pub fn days(&self) -> Vec<civil::Date> {
        let mut days = Vec::from_iter(self.readings.iter().filter_map(|each| each.date.civil()));
        days.dedup();
        days
    }

    pub fn has_year(&self) -> bool {
        self.readings.iter().any(|each| each.date.year.is_some())
    }
}

/// The mentions with a year, and then those without. One that is not sure may overlap others.
pub fn all(text: &Text, scope: Scope) -> Vec<Mention> {
    if !text.has_digits() && !text.all().contains('月') {
        return Vec::new();
    }
    let forms = PATTERNS.iter().filter(|(form_scope, _)| *form_scope <= scope);
    let mentions = forms.flat_map(|&(form_scope, ref pattern)| {
        let read = |groups: &Captures| Found { text, groups, scope, form_scope }.mention();
        text.matches(pattern, read, |mention| mention.span.end)
    });
    let (mut kept, mut yearless): (Vec<_>, Vec<_>) = mentions.partition(Mention::has_year);
    // The fullest forms come first, so `4 March 2026` leaves no room for `4 March`.
    let mut claims = Claims::default();
    kept.retain(|mention| {
        let is_free =
            !claims.are_cut_by(&mention.span) && !claims.one_starts_at(mention.span.start);
        if mention.is_sure {
            claims.add(&mention.span);
        }
        is_free
    });
    yearless.retain(|mention| !claims.are_cut_by(&mention.span));
    doubt_overlaps(&mut yearless);
    kept.extend(yearless);
    kept
}

/// In `Jan 5 Feb 6`, the 5 may go with either month.
fn doubt_overlaps(mentions: &mut [Mention]) {
    mentions.sort_by_key(|mention| mention.span.start);
    for at in 1..mentions.len() {
        if mentions[at].span.start < mentions[at - 1].span.end {
            mentions[at].is_sure = false;
            mentions[at - 1].is_sure = false;
        }
    }
}
