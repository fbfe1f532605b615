//! Numbers in their ordinary spellings. Each is normalised, so that equal ones hash alike.

mod around;
mod mentions;
mod words;

use std::str::FromStr;

use bigdecimal::BigDecimal;

pub use around::{currency_after, currency_before};
pub use mentions::{Mention, mentions, runs};
pub use words::in_words;

use crate::text::{count, is_among};
use crate::verify::{locale, numerals};

const UNITS: &str = "% mm cm km mi ft in kg mg lb lbs oz ml ms sec min mins hr hrs h mph kph kmh kb mb gb tb px pt kw kwh mah hz khz mhz ghz st nd rd th usd eur gbp";

/// A number in JSON's or a similar spelling, of a size that exact arithmetic can afford.
pub fn decimal(text: &str) -> Option<BigDecimal> {
    let is_plain = text.len() <= 400
        && text.bytes().all(|byte| byte.is_ascii_digit() || b"+-.eE".contains(&byte));
    let number = BigDecimal::from_str(text).ok().filter(|_| is_plain)?;
    (number.fractional_digit_count().unsigned_abs() <= 1000).then(|| number.normalized())
}

fn scaled(number: &BigDecimal, power: i64) -> BigDecimal {
    (number * numerals::ten_to(power)).normalized()
}

/// `digits` read with one kind of mark between groups, and the other before the decimals.
fn with_marks(digits: &str, group: char, point: char) -> Option<BigDecimal> {
    let (whole, fraction) = digits.split_once(point).unwrap_or((digits, "0"));
    let groups: Vec<_> = whole.split([group, '\'']).collect();
    let is_grouped = match groups[..] {
        [_] => true,
        // Indian grouping has twos before the last three.
        [first, ref middle @ .., last] => {
            (1..=3).contains(&first.len())
                && first != "0"
                && last.len() == 3
                && middle.iter().all(|group| (2..=3).contains(&group.len()))
        }
        [] => false,
    };
    decimal(&format!("{}.{fraction}", groups.concat())).filter(|_| is_grouped)
}

/// `digits` with a decimal point, and with a decimal comma.
pub fn readings(digits: &str) -> [Option<BigDecimal>; 2] {
    // Spain has `13'50`.
    match digits.split_once('\'').filter(|(_, cents)| cents.len() < 3) {
        Some((whole, cents)) => [None, with_marks(&format!("{whole},{cents}"), '.', ',')],
        None => [with_marks(digits, ',', '.'), with_marks(digits, '.', ',')],
    }
}

/// Splits off the sign and currency before a number, and whatever follows its digits.
fn split(text: &str) -> Option<(bool, &str, &str)> {
    let start = text.find(|character: char| character.is_alphanumeric() || character == '.')?;
    let len =
        count(&text.as_bytes()[start..], |byte| byte.is_ascii_digit() || b".,'".contains(&byte));
    let is_amount = text[..start].chars().all(|character| "+-~#$€£¥₹ ".contains(character));
    is_amount
        .then(|| (text[..start].contains('-'), &text[start..start + len], &text[start + len..]))
}

/// The readings of a word in a value, if it is a number.
pub fn in_value(word: &str) -> Option<Vec<BigDecimal>> {
    let (is_negative, digits, rest) = split(word).filter(|(.., rest)| matches!(*rest, "" | "%"))?;
    let mut found = Vec::from_iter(readings(digits).into_iter().flatten());
    found.dedup();
    if rest == "%" {
        found.extend(found.first().map(|number| scaled(number, -2)));
    }
    (!found.is_empty()).then(|| {
        found.into_iter().map(|number| if is_negative { -number } else { number }).collect()
    })
}

/// The likeliest reading of a number with separators, leading zeros, a currency or a unit.
pub fn written_number(text: &str) -> Option<BigDecimal> {
    let (is_negative, digits, unit) = split(text)?;
    let word = unit.trim().to_lowercase();
    let is_scale = locale::scale(&word, None).is_some()
        && !is_among(word.as_bytes(), around::ALSO_UNITS)
        || word.starts_with(|first| numerals::unit(first).is_some());
    let number =
        readings(digits).into_iter().flatten().next().filter(|_| {
            !is_scale && !unit.contains(|character: char| character.is_ascii_digit())
        })?;
    Some(if is_negative { -number } else { number })
}

/// The amount in `500mg` or `3rd`.
pub fn before_unit(word: &str) -> Option<BigDecimal> {
    split(word)
        .filter(|(.., unit)| is_among(unit.as_bytes(), UNITS))
        .and_then(|_| written_number(word))
}
