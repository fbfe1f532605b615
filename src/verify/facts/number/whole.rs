//! Reads a string that is one number and little else, for schemas, answer keys and other readers.

use bigdecimal::BigDecimal;

use super::{NO_CENTS, Number, mention, readings, runs, scale};
use crate::text::{Slice, count};
use crate::verify::facts::chars::has_digit;
use crate::verify::facts::{Folded, Habits, Role, Text, numerals};

/// The number that all of `text` is, with its sign, its scale and its measure. With a `decimal` mark,
/// it must be written so.
pub fn whole(text: &str, decimal: Option<char>) -> Option<Number> {
    let folded = Folded::new(text.trim());
    let all = &folded.text;
    let mut habits = decimal.map(Habits::with_decimal).unwrap_or_default();
    habits.is_east_asian = Habits::unknown(all).is_east_asian;
    let text = Text { folded: &folded, habits: &habits, role: Role::Value };
    let [mention] = <[_; 1]>::try_from(mention::within(&text, 0..all.len())).ok()?;
    let before = text.before(&mention.span).trim();
    let after = text.after(&mention.span).trim();
    let is_bracketed = before == "(" && after == ")";
    if !is_bracketed && !are_signs(before, after) {
        return None;
    }
    if let Some(mark) = decimal
        && runs(all, 0).any(|run| readings(all.part(run)).with(mark).is_none())
    {
        return None;
    }
    let mut number = mention.number;
    // A ledger writes a negative as `(50)` or `50-`.
    if is_bracketed || after == "-" && !habits.is_east_asian {
        number.readings.retain(|reading| *reading <= 0);
    }
    (!number.readings.is_empty()).then_some(number)
}

/// Whether these leave the number between them alone, as in `+5`, `△5`, `5,-` and `5-`.
fn are_signs(before: &str, after: &str) -> bool {
    if after == "-" {
        return before.is_empty();
    }
    matches!(before, "" | "+" | "-" | "△" | "▲") && (after.is_empty() || NO_CENTS.contains(&after))
}

/// The likeliest reading of a number with separators, leading zeros, a currency or a unit.
pub fn written_number(text: &str) -> Option<BigDecimal> {
    let start = text.find(|first: char| first.is_alphanumeric() || first == '.')?;
    let (signs, rest) = text.halves(start);
    let len = count(rest.as_bytes(), |byte| byte.is_ascii_digit() || b".,'".contains(&byte));
    let (digits, unit) = rest.halves(len);
    let are_signs = signs.chars().all(|sign| "+-~#$€£¥₹ ".contains(sign));
    if !are_signs || has_digit(unit) || is_scale(&unit.trim().to_lowercase()) {
        return None;
    }
    let number = readings(digits).likeliest()?;
    Some(if signs.contains('-') { -number } else { number })
}

/// `million` or `万`, which cannot be dropped as a unit can.
fn is_scale(word: &str) -> bool {
    scale::is_mostly_scale(word) || word.starts_with(|first| numerals::unit(first).is_some())
}
