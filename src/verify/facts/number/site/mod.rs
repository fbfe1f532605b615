//! Reads one run of digits, with what stands near it in its cell, as the text's habits have it.
//!
//! `plain` reads the digits alone, `longer` takes in more figures, and `scales` and `measures` take in
//! the words beside them.

mod longer;
mod measures;
mod plain;
mod scales;

use std::ops::Range;

use bigdecimal::BigDecimal;

use super::figures::LONGEST_NUMBER;
use super::mention::Mention;
use super::sign::Sides;
use super::{Measure, currency_after, decimal};
use crate::text::{Slice, is_among, whole_characters};
use crate::verify::facts::chars::{ends_with_digit, leading_digits};
use crate::verify::facts::{Habits, Role, Surety, Text};
use crate::verify::locale;

/// What may stand directly before a number without making it part of an identifier.
const PREFIXES: &str = "no nr x q v fy xx xxx xxxx";
/// As in `W140xD45`.
const SIDES: &str = "w h d l b t";
/// `3/4` may be a fraction, but `3/7` is more often a date or a score.
const DENOMINATORS: [u8; 6] = [2, 4, 5, 8, 10, 16];
/// No more bytes of a number's cell are looked at on each side.
const REACH_BEFORE: usize = 32;
const REACH_AFTER: usize = 128;

pub struct Site<'a> {
    before: &'a str,
    digits: &'a str,
    /// From the digits on.
    rest: &'a str,
    /// `rest` with its capitals.
    cased: &'a str,
    /// Where the digits start in the text.
    start: usize,
    habits: &'a Habits,
    role: Role,
}

impl<'a> Site<'a> {
    /// Nothing after `end` is looked at.
    pub fn at(text: &Text<'a>, run: Range<usize>, end: usize) -> Self {
        let all = text.all();
        let cell = text.folded.cell_around(run.start);
        let boundary = |at: usize| whole_characters(all.as_bytes(), at).len();
        // `.5`
        let has_point =
            matches!(all.as_bytes()[..run.start], [b'.'] | [.., b' ' | b'(' | b'$' | b'-', b'.']);
        let start = run.start - usize::from(has_point);
        let from = boundary(start.saturating_sub(REACH_BEFORE)).max(cell.start).min(start);
        let to = boundary((run.end + REACH_AFTER).min(cell.end).min(end)).max(run.end);
        Self {
            before: all.part(from..start),
            digits: all.part(start..run.end),
            rest: all.part(start..to),
            cased: text.folded.cased.part(start..to),
            start,
            habits: text.habits,
            role: text.role,
        }
    }

    /// The number here, and where the next may start. That is inside this one, if its parts may be
    /// numbers too.
    pub fn read(&self) -> Option<(Mention, usize)> {
        // With commas it may be a list, however long.
        let is_too_long = self.digits.len() > LONGEST_NUMBER && !self.digits.contains(',');
        if is_too_long || self.is_in_code() {
            return None;
        }
        let mut mention = self.plain();
        let end_of_digits = self.lengthen_whole(&mut mention);
        let fraction = self.with_part_of_one(&mention);
        // The `€` of `40€92`
        let inner_currency =
            if fraction.is_some() { currency_after(self.after(&mention)) } else { None };
        let end_of_whole = self.lengthen(&mut mention, fraction);
        let figures = self.rest.part(..mention.span.len());
        self.add_quotient(&mut mention);
        let units = self.units_after(&mention);
        self.add_scale(&mut mention, units);
        self.add_sign(&mut mention, figures);
        match inner_currency {
            Some((currency, _)) => mention.number.measures.extend(Measure::of(currency)),
            None => self.add_measures(&mut mention, figures, units),
        }
        self.add_full_year(&mut mention);
        let next = end_of_digits.or(end_of_whole).unwrap_or(mention.span.end);
        Some((mention, next))
    }

    /// What follows all that `mention` has taken in so far.
    fn after(&self, mention: &Mention) -> &'a str {
        self.rest.part(mention.span.len()..)
    }

    fn after_digits(&self) -> &'a str {
        self.rest.part(self.digits.len()..)
    }

    /// Parts `before` into the rest and the letters that touch the digits.
    fn split_prefix(&self) -> (&'a str, &'a str) {
        let rest = self.before.trim_end_matches(|last: char| last.is_ascii_alphabetic());
        self.before.halves(rest.len())
    }

    /// Whether the letters before the digits make them part of an identifier, as in `BA123`.
    fn is_in_code(&self) -> bool {
        let (leading, prefix) = self.split_prefix();
        if prefix.is_empty() || may_stand_before(prefix) {
            return false;
        }
        // `5ft9`
        let follows_quantity = ends_with_digit(leading) && !Measure::named(prefix).is_empty();
        // Either number of `W140xD45`
        let is_beside_times =
            prefix.len() == "xd".len() || self.after_digits().trim_start().starts_with(['x', '×']);
        let is_side = is_beside_times && is_among(prefix.trim_start_matches('x').as_bytes(), SIDES);
        !follows_quantity && !is_side
    }

    /// `3/4`.
    fn add_quotient(&self, mention: &mut Mention) {
        if let Some(rest) = self.after(mention).strip_prefix('/')
            && let Ok(below) = leading_digits(rest).parse::<u8>()
            && DENOMINATORS.contains(&below)
        {
            mention.change(Surety::Maybe, |number| (number / BigDecimal::from(below)).normalized());
        }
    }

    fn add_sign(&self, mention: &mut Mention, figures: &str) {
        let (leading, prefix) = self.split_prefix();
        // A sign may stand before a prefix, as in `-x5`. `Sides` looks past a currency by itself.
        let before = if locale::currency(prefix).is_some() { self.before } else { leading };
        let sides = Sides::new(before, figures, self.after(mention), self.habits.is_east_asian);
        if let Some(surety) = sides.minus() {
            mention.change(surety, |number| -number);
        }
    }

    /// In a source, the 19 of `2016-19` may be 2019, and the 25 of `FY25` or `'25` may be 2025.
    fn add_full_year(&self, mention: &mut Mention) {
        if self.digits.len() == 2
            && self.role == Role::Source
            && let Some(century) = century_before(self.before)
        {
            mention.number.readings.extend(decimal(&[century, self.digits].concat()));
        }
    }
}

/// The first two digits of a year, if `before` leads to its last two.
fn century_before(before: &str) -> Option<&str> {
    match before.as_bytes() {
        [.., b'1' | b'2', b'9' | b'0', b'0'..=b'9', b'0'..=b'9', b'-' | b'/'] => {
            let year = before.part(before.len() - "2016-".len()..);
            Some(year.part(..2))
        }
        _ => ["fy", "fy ", " '"].iter().any(|mark| before.ends_with(mark)).then_some("20"),
    }
}

/// Whether a number may follow these letters, as in `x2` or `EUR5`.
pub fn may_stand_before(letters: &str) -> bool {
    is_among(letters.as_bytes(), PREFIXES) || locale::currency(letters).is_some()
}
