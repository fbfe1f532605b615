//! What a number takes from further off: the unit in the next cell, the cents after it, and a heading's scale.

use std::ops::Range;

use regex::Regex;

use super::mentions::Mention;
use super::{Measure, scaled};
use crate::lazy::Lazy;
use crate::text::is_among;
use crate::verify::facts::{Role, Surety, Text, numerals, pattern};
use crate::verify::locale;

const ANDS: &str = "and und et y e con en";

/// `($ in thousands)`, `£'000`, `in TEUR`, `単位:千円`.
static HEADING: Lazy<Regex> = Lazy::new(|| {
    let word = r"(?:in|en|em|w|в) (?:[a-z]{3} |[$€£₹] ?)?(?<word>[a-zа-я]{3,9})|[($€£₹] ?(?<short>k|m|mn|bn|cr|lakhs?)(?:\)|[ |]|$)";
    pattern(&format!(
        r"(?<zeros>['$€£(]000s?)|(?<prefixed>teur|k€|keur)|(?:[単单]位:? ?|\()(?<myriad>百万|千|万|亿|億)[円元]|{word}"
    ))
});

/// As in a table of results: `Glucose | 108 | mg/dL`.
pub fn take_unit_from_next_cell(text: &Text, mentions: &mut [Mention]) {
    const LONGEST_CELL: usize = 24;
    let letters = |span: Range<usize>| {
        text.all()
            .get(span)
            .filter(|cell| cell.len() < LONGEST_CELL)
            .map(|cell| cell.trim_matches([' ', '|', ';']))
    };
    for mention in mentions.iter_mut().filter(|each| each.number.measures.is_empty()) {
        let cell = text.folded.cell_at(mention.span.start);
        let ends_cell = letters(mention.span.end..text.folded.cell(cell).end) == Some("");
        // One letter is as often a flag.
        let next = text
            .folded
            .next_in_row(cell)
            .filter(|_| ends_cell)
            .and_then(letters)
            .filter(|next| next.len() > 1);
        let units = next.map(Measure::named).unwrap_or_default();
        mention
            .number
            .measures
            .extend(units.into_iter().filter(|each| matches!(each, Measure::Unit(_))));
    }
}

/// `5ft 9` leaves its inches out.
pub fn add_smaller_units(text: &Text, mentions: &mut [Mention]) {
    const SMALLER: [(&str, &str); 3] = [("ft", "in"), ("st", "lb"), ("lb", "oz")];
    for at in 1..mentions.len() {
        let [whole, part] = &mut mentions[at - 1..=at] else { continue };
        let adjoins = matches!(text.all().get(whole.span.end..part.span.start), Some("" | " "));
        let is_own = |(larger, _): &&(&str, &str)| {
            whole.number.measures.starts_with(&Measure::named(larger))
        };
        if let Some((_, smaller)) =
            SMALLER.iter().filter(|_| adjoins && part.number.measures.is_empty()).find(is_own)
        {
            part.number.measures = Measure::named(smaller);
        }
    }
}

/// `46 pounds 50p`.
pub fn join_hundredths(text: &Text, mentions: &mut [Mention]) {
    for at in 1..mentions.len() {
        let [whole, part] = &mut mentions[at - 1..=at] else { continue };
        let gap = text
            .all()
            .get(whole.span.end..part.span.start)
            .filter(|gap| gap.len() < 8)
            .map(str::trim);
        let is_linked = gap.is_some_and(|gap| gap.is_empty() || is_among(gap.as_bytes(), ANDS));
        let is_cents = part.scale.is_some_and(|(power, _)| power == -2)
            || text.after(&part.span).starts_with("/100");
        if let Some(cents) = part
            .number
            .readings
            .first()
            .filter(|_| is_linked && is_cents && text.role == Role::Source)
        {
            let cents = if part.scale.is_some_and(|(_, surety)| surety == Surety::Surely) {
                cents.clone()
            } else {
                scaled(cents, -2)
            };
            whole.change(Surety::Maybe, |number| (number + &cents).normalized());
        }
    }
}

/// A heading holds for most figures below it, but not for all.
pub fn apply_heading(text: &Text, mentions: &mut [Mention]) {
    let headings = (text.role == Role::Source && !mentions.is_empty())
        .then(|| HEADING.captures_iter(text.all()));
    let mut powers = headings.into_iter().flatten().filter_map(|found| {
        let span = found.get_match().range();
        (!text.before(&span).ends_with(|last: char| last.is_ascii_digit())).then_some(())?;
        if let Some(myriad) = found.name("myriad") {
            return myriad.as_str().chars().map(numerals::unit).sum();
        }
        let Some(word) = found.name("word").or(found.name("short")).map(|word| word.as_str())
        else {
            return Some(3);
        };
        let named =
            |word| locale::scale(word, text.habits.language).map(|(_, power)| i64::from(power));
        let is_thousands = is_among(word.as_bytes(), "milliers miles milhares migliaia");
        named(word).or(word.strip_suffix('s').and_then(named)).or(is_thousands.then_some(3))
    });
    if let Some(power) = powers.next() {
        let unscaled = mentions.iter_mut().filter(|each| each.scale.is_none());
        unscaled.for_each(|each| each.change(Surety::Maybe, |number| scaled(number, power)));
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
    crate::verify::facts::examples::check(|kind| matches!(kind, super::Kind::Number(_)), &rows);
}
