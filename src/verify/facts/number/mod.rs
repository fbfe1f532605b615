//! Numbers, amounts, quantities and ranges. Each number is normalised, so that equal ones hash alike.

mod around;
mod measure;
mod mentions;
mod range;
mod shared;

use std::str::FromStr;

use bigdecimal::BigDecimal;

pub use around::{currency_after, currency_before};
pub use measure::Measure;
pub use mentions::{may_stand_before, runs};

use super::{Claims, Fact, Folded, Habits, Kind, Role, Text, numerals};
use crate::text::{Slice, count, is_among};
use crate::verify::locale;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Number {
    /// The likeliest first.
    pub readings: Vec<BigDecimal>,
    /// What its digits would be without their sign or scale, or with their marks misread.
    pub look_alikes: Vec<BigDecimal>,
    /// What the word or the sign beside it may stand for.
    pub measures: Vec<Measure>,
    /// That is one letter, which may also be a flag or a tax class.
    pub may_be_bare: bool,
}

/// Every number in what the other facts have left.
pub(super) fn read(text: &Text, claims: &Claims) -> Vec<Fact> {
    let mut all =
        Vec::from_iter(claims.gaps(text.all().len()).flat_map(|gap| mentions::within(text, gap)));
    range::share(text, &mut all);
    shared::take_unit_from_next_cell(text, &mut all);
    shared::add_smaller_units(text, &mut all);
    shared::join_hundredths(text, &mut all);
    shared::apply_heading(text, &mut all);
    all.into_iter().map(|each| Fact::new(each.span, Kind::Number(each.number), true)).collect()
}

/// The number that all of `text` is, with its sign, its scale and its measure. With a `decimal` mark,
/// it must be written so.
pub fn whole(text: &str, decimal: Option<char>) -> Option<Number> {
    let folded = Folded::new(text.trim());
    let (all, mut habits) = (&folded.text, decimal.map(Habits::with_decimal).unwrap_or_default());
    habits.is_east_asian = Habits::unknown(all).is_east_asian;
    let text = Text { folded: &folded, habits: &habits, role: Role::Value };
    let [mention] = <[_; 1]>::try_from(mentions::within(&text, 0..all.len())).ok()?;
    let is_written_so = |run: std::ops::Range<usize>| {
        decimal.is_none_or(|mark| readings(all.part(run))[usize::from(mark == ',')].is_some())
    };
    let (before, after) =
        (all.part(..mention.span.start).trim(), all.part(mention.span.end..).trim());
    let is_bracketed = (before, after) == ("(", ")");
    let is_marked = matches!(
        (before, after),
        ("" | "+" | "-" | "△" | "▲", "" | ",-" | ".-" | "/-") | ("", "-")
    );
    let mut number = mention.number;
    // So a ledger writes a negative.
    if is_bracketed || after == "-" && !habits.is_east_asian {
        number.readings.retain(|reading| *reading <= 0);
    }
    let is_whole = (is_bracketed || is_marked) && runs(all, 0).all(is_written_so);
    (is_whole && !number.readings.is_empty()).then_some(number)
}

/// A number in JSON's or a similar spelling, of a size that exact arithmetic can afford.
pub fn decimal(text: &str) -> Option<BigDecimal> {
    let is_plain = text.len() <= 400
        && text.bytes().all(|byte| byte.is_ascii_digit() || b"+-.eE".contains(&byte));
    let number = BigDecimal::from_str(text).ok().filter(|_| is_plain)?;
    (number.fractional_digit_count().unsigned_abs() <= 1000).then(|| number.normalized())
}

pub fn scaled(number: &BigDecimal, power: i64) -> BigDecimal {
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
    let is_amount = text.part(..start).chars().all(|character| "+-~#$€£¥₹ ".contains(character));
    is_amount.then(|| {
        (text.part(..start).contains('-'), text.part(start..start + len), text.part(start + len..))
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
