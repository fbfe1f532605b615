//! Digits and the marks between them.

use std::ops::Range;
use std::str::FromStr;

use bigdecimal::BigDecimal;

/// Exact arithmetic can afford a number of this many bytes.
pub const LONGEST_NUMBER: usize = 400;
/// How far the point may be from a number's last digit, for the same reason.
const LARGEST_EXPONENT: u64 = 1000;

/// What a run of digits is with each decimal mark, if it is well formed with that. `1,200` is 1200
/// with a point, and 1.2 with a comma.
pub struct Readings {
    pub with_point: Option<BigDecimal>,
    pub with_comma: Option<BigDecimal>,
}

impl Readings {
    pub fn likeliest(self) -> Option<BigDecimal> {
        self.with_point.or(self.with_comma)
    }

    pub fn all(self) -> impl Iterator<Item = BigDecimal> {
        self.with_point.into_iter().chain(self.with_comma)
    }

    pub fn with(self, decimal: char) -> Option<BigDecimal> {
        if decimal == ',' { self.with_comma } else { self.with_point }
    }
}

pub fn readings(digits: &str) -> Readings {
    // Spain has `13'50`.
    if let Some((whole, cents)) = digits.split_once('\'')
        && cents.len() <= 2
    {
        let with_comma = with_marks(&format!("{whole},{cents}"), '.', ',');
        return Readings { with_point: None, with_comma };
    }
    Readings { with_point: with_marks(digits, ',', '.'), with_comma: with_marks(digits, '.', ',') }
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
    if !is_grouped {
        return None;
    }
    decimal(&format!("{}.{fraction}", groups.concat()))
}

/// A number in JSON's or a similar spelling, of a size that exact arithmetic can afford.
pub fn decimal(text: &str) -> Option<BigDecimal> {
    let is_plain = text.bytes().all(|byte| byte.is_ascii_digit() || b"+-.eE".contains(&byte));
    if !is_plain || text.len() > LONGEST_NUMBER {
        return None;
    }
    let number = BigDecimal::from_str(text).ok()?;
    let exponent = number.fractional_digit_count().unsigned_abs();
    (exponent <= LARGEST_EXPONENT).then(|| number.normalized())
}

/// Each run of digits at or after `from`, with the marks between them.
pub fn runs(text: &str, from: usize) -> impl Iterator<Item = Range<usize>> {
    let bytes = text.as_bytes();
    let mut at = from;
    std::iter::from_fn(move || {
        let start = at + bytes[at..].iter().position(u8::is_ascii_digit)?;
        at = start;
        while matches!(bytes[at..], [b'0'..=b'9', ..] | [b'.' | b',' | b'\'', b'0'..=b'9', ..]) {
            at += 1;
        }
        Some(start..at)
    })
}
