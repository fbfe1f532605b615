//! What a number takes from further off: the unit in the next cell, the cents after it, and a heading's scale.

use std::ops::Range;

use regex::{Captures, Regex};

use super::Measure;
use super::mention::Mention;
use super::scale::{CENTS, Scale, scaled};
use crate::lazy::Lazy;
use crate::text::is_among;
use crate::verify::facts::chars::ends_with_digit;
use crate::verify::facts::{Surety, Text, numerals, pattern};
use crate::verify::locale;

/// What may stand between an amount and its cents.
const ANDS: &str = "and und et y e con en";
/// That gap is shorter than this, in bytes.
const GAP_LIMIT: usize = 8;
/// A cell that holds only a unit is shorter than this, in bytes.
const CELL_LIMIT: usize = 24;
/// Each unit, with the one that a bare number after it is in.
const SMALLER_UNITS: [(&str, &str); 3] = [("ft", "in"), ("st", "lb"), ("lb", "oz")];
/// These plurals name thousands only in a heading.
const THOUSANDS: &str = "milliers miles milhares migliaia";

/// `($ in thousands)`, `£'000`, `in TEUR`, `単位:千円`.
static HEADING: Lazy<Regex> = Lazy::new(|| {
    let word = r"(?:in|en|em|w|в) (?:[a-z]{3} |[$€£₹] ?)?(?<word>[a-zа-я]{3,9})|[($€£₹] ?(?<short>k|m|mn|bn|cr|lakhs?)(?:\)|[ |]|$)";
    pattern(&format!(
        r"(?<zeros>['$€£(]000s?)|(?<prefixed>teur|k€|keur)|(?:[単单]位:? ?|\()(?<myriad>百万|千|万|亿|億)[円元]|{word}"
    ))
});

/// As in a table of results: `Glucose | 108 | mg/dL`.
pub fn take_unit_from_next_cell(text: &Text, mentions: &mut [Mention]) {
    for mention in mentions.iter_mut().filter(|each| each.number.measures.is_empty()) {
        // One letter is as often a flag.
        if let Some(name) = next_cell(text, mention)
            && name.len() > 1
        {
            mention.number.measures = Measure::named(name);
            mention.number.measures.retain(|each| matches!(each, Measure::Unit(_)));
        }
    }
}

/// What the next cell of the row holds, if that is short and `mention` ends its own cell.
fn next_cell<'a>(text: &Text<'a>, mention: &Mention) -> Option<&'a str> {
    let content =
        |span: Range<usize>| Some(text.if_shorter(span, CELL_LIMIT)?.trim_matches([' ', '|', ';']));
    let cell = text.folded.cell_at(mention.span.start);
    let rest_of_cell = content(mention.span.end..text.folded.cell(cell).end)?;
    if !rest_of_cell.is_empty() {
        return None;
    }
    content(text.folded.next_in_row(cell)?)
}

/// `5ft 9` leaves its inches out.
pub fn add_smaller_units(text: &Text, mentions: &mut [Mention]) {
    for at in 1..mentions.len() {
        let [whole, part] = &mut mentions[at - 1..=at] else { continue };
        let adjoins = matches!(text.all().get(whole.span.end..part.span.start), Some("" | " "));
        if !adjoins || !part.number.measures.is_empty() {
            continue;
        }
        let is_in = |unit| whole.number.measures.starts_with(&Measure::named(unit));
        if let Some((_, smaller)) = SMALLER_UNITS.into_iter().find(|&(larger, _)| is_in(larger)) {
            part.number.measures = Measure::named(smaller);
        }
    }
}

/// In a source, `46 pounds 50p` or a cheque's `46 and 50/100` may be one amount.
pub fn join_hundredths(text: &Text, mentions: &mut [Mention]) {
    if !text.is_source() {
        return;
    }
    for at in 1..mentions.len() {
        let [whole, part] = &mut mentions[at - 1..=at] else { continue };
        let gap = text.if_shorter(whole.span.end..part.span.start, GAP_LIMIT).map(str::trim);
        let is_linked = gap.is_some_and(|gap| gap.is_empty() || is_among(gap.as_bytes(), ANDS));
        let is_cents = part.scale.is_some_and(|scale| scale.power == CENTS)
            || text.after(&part.span).starts_with("/100");
        if is_linked
            && is_cents
            && let Some(first) = part.number.readings.first()
        {
            let is_scaled = part.scale.is_some_and(|scale| scale.surety.is_sure());
            let cents = if is_scaled { first.clone() } else { scaled(first, CENTS) };
            whole.change(Surety::Maybe, |number| (number + &cents).normalized());
        }
    }
}

/// The scale of a source's first heading holds for most of its figures, but not for all.
pub fn apply_heading(text: &Text, mentions: &mut [Mention]) {
    if !text.is_source() || mentions.is_empty() {
        return;
    }
    let mut headings = HEADING.captures_iter(text.all());
    let Some(power) = headings.find_map(|found| power_of_heading(text, &found)) else { return };
    for mention in mentions.iter_mut().filter(|each| each.scale.is_none()) {
        mention.multiply(Scale { power, surety: Surety::Maybe });
    }
}

fn power_of_heading(text: &Text, found: &Captures) -> Option<i64> {
    const THOUSAND: i64 = 3;
    // `5'000` is a number.
    if ends_with_digit(text.before(&found.get_match().range())) {
        return None;
    }
    if let Some(myriad) = found.name("myriad") {
        return myriad.as_str().chars().map(numerals::unit).sum();
    }
    let Some(word) = found.name("word").or(found.name("short")) else {
        // `£'000` and `TEUR`
        return Some(THOUSAND);
    };
    let word = word.as_str();
    let named = |word| locale::scale(word, text.habits.language);
    match named(word).or_else(|| named(word.strip_suffix('s')?)) {
        Some(scale) => Some(scale.value.into()),
        None => is_among(word.as_bytes(), THOUSANDS).then_some(THOUSAND),
    }
}

#[test]
fn examples() {
    let rows = [
        ("£46 and 50p", "46|46.5 GBP; 0.5 GBP"),
        ("(in thousands)\nCash 318", "318|318000"),
        ("Revenue (£m)  12.5", "12.5|12500000"),
        ("単位:百万円\n売上 120", "120|120000000"),
    ];
    crate::verify::facts::examples::check_numbers(&rows);
}
