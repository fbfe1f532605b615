//! Finds two numbers in an array that may be one, written with a comma.

use std::ops::Range;

use crate::text::{count, count_back, is_space};

/// Looks at the array whose elements start at `start`, as far as they are numbers. Programs write
/// valid JSON too, so there it takes more than it does where the value `was_repaired`.
#[inline]
pub fn split_number(json: &[u8], start: usize, was_repaired: bool) -> Option<Range<usize>> {
    let numbers = &json[start..start + count(&json[start..], is_among_numbers)];
    let is_layout_spaced = json[..start].ends_with(b": [");
    let is_spaced = numbers.windows(2).any(|pair| pair[0] == b',' && is_space(pair[1]));
    let mut at = start;
    let mut decimal_commas = 0;
    for written in numbers.split(|&byte| is_space(byte)) {
        let span = at..at + written.len();
        at = span.end + 1;
        let Some(run) = Run::of(written) else { continue };
        if let Some(fraction) = run.fraction_after_thousands() {
            // `[1,200.50]`: a program writes no zero at the end of a fraction, nor spaces at only
            // some places.
            let is_money = fraction.len() == ".00".len()
                && (was_repaired || is_layout_spaced || fraction.ends_with(b"0"));
            if is_spaced || is_money {
                return Some(span);
            }
        }
        if run.is_pair_of_integers() && (was_repaired || run.has_cents()) {
            decimal_commas += 1;
        }
        // `[12,99, 4,75]`. In a list of several lines, one such comma is enough.
        if is_spaced && (decimal_commas > 1 || decimal_commas == 1 && numbers.contains(&b'\n')) {
            return Some(span);
        }
    }
    None
}

/// The stretch of numbers that `at` stands in.
pub fn around(json: &[u8], at: usize) -> Range<usize> {
    at - count_back(&json[..at], is_among_numbers)..at + count(&json[at..], is_among_numbers)
}

/// An integer and one or more numbers after it, with only commas between them.
struct Run<'a> {
    /// Without its sign.
    first: &'a [u8],
    /// What stands between the first comma and the last, if there are two.
    middle: Option<&'a [u8]>,
    last: &'a [u8],
}

impl<'a> Run<'a> {
    #[inline]
    fn of(written: &'a [u8]) -> Option<Self> {
        let run = written.strip_suffix(b",").unwrap_or(written);
        let unsigned = run.strip_prefix(b"-").unwrap_or(run);
        let (first, rest) = unsigned.split_at(count(unsigned, |byte| byte.is_ascii_digit()));
        if first.is_empty() {
            return None;
        }
        let mut parts = rest.strip_prefix(b",")?.rsplitn(2, |&byte| byte == b',');
        let last = parts.next()?;
        Some(Self { first, middle: parts.next(), last })
    }

    /// If its commas may group thousands, the rest from the point on: `.50` for `1,200.50`.
    #[inline]
    fn fraction_after_thousands(&self) -> Option<&'a [u8]> {
        let is_group = |part: &[u8]| part.len() == 3 && is_digits(part);
        let are_groups = |parts: &[u8]| parts.split(|&byte| byte == b',').all(is_group);
        let (group, fraction) = self.last.split_at(count(self.last, |byte| byte != b'.'));
        let starts_groups = self.first.len() <= 3 && self.first != b"0";
        (starts_groups && self.middle.is_none_or(are_groups) && is_group(group)).then_some(fraction)
    }

    fn is_pair_of_integers(&self) -> bool {
        self.middle.is_none() && is_digits(self.last)
    }

    /// `12,99` is a price. `10,20` is as likely a point.
    fn has_cents(&self) -> bool {
        self.last.len() == 2 && !(self.first.ends_with(b"0") && self.last.ends_with(b"0"))
    }
}

fn is_digits(part: &[u8]) -> bool {
    !part.is_empty() && part.iter().all(u8::is_ascii_digit)
}

fn is_among_numbers(byte: u8) -> bool {
    byte.is_ascii_digit() || b",.-".contains(&byte) || is_space(byte)
}
