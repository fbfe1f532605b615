//! Finds two numbers in an array that may be one, written with a comma.

use std::ops::Range;

use crate::text::{count, count_back, is_space};

fn is_among_numbers(byte: u8) -> bool {
    byte.is_ascii_digit() || b",.-".contains(&byte) || is_space(byte)
}

/// The stretch of numbers that `at` stands in.
pub fn around(json: &[u8], at: usize) -> Range<usize> {
    at - count_back(&json[..at], is_among_numbers)..at + count(&json[at..], is_among_numbers)
}

/// Looks at the array whose elements start at `start`, as far as they are numbers. Programs write
/// valid JSON too, so there it takes more than it does where the value `was_repaired`.
#[inline]
pub fn split_number(json: &[u8], start: usize, was_repaired: bool) -> Option<Range<usize>> {
    let numbers = &json[start..start + count(&json[start..], is_among_numbers)];
    let is_layout_spaced = json[..start].ends_with(b": [");
    let is_spaced = numbers.windows(2).any(|pair| pair[0] == b',' && is_space(pair[1]));
    let (mut at, mut decimal_commas) = (start, 0);
    // A run is numbers with only commas between them.
    for run in numbers.split(|&byte| is_space(byte)) {
        let span = at..at + run.len();
        at = span.end + 1;
        let run = run.strip_suffix(b",").unwrap_or(run);
        let mut parts = run.strip_prefix(b"-").unwrap_or(run).split(|&byte| byte == b',');
        let is_digits = |part: &[u8]| !part.is_empty() && part.iter().all(u8::is_ascii_digit);
        let (Some(first), Some(last)) =
            (parts.next().filter(|first| is_digits(first)), parts.next_back())
        else {
            continue;
        };
        let is_pair = parts.clone().next().is_none();
        let is_group = |part: &[u8]| part.len() == 3 && is_digits(part);
        let (group, cents) = last.split_at(count(last, |byte| byte != b'.'));
        let is_grouped =
            first.len() <= 3 && first != b"0" && parts.all(is_group) && is_group(group);
        decimal_commas +=
            usize::from(is_pair && is_digits(last) && (was_repaired || is_cents(first, last)));
        // A program writes no zero at the end of a fraction, nor spaces at only some places.
        let is_money =
            cents.len() == 3 && (was_repaired || is_layout_spaced || cents.ends_with(b"0"));
        if is_grouped && (is_spaced || is_money)
            || is_spaced && decimal_commas > 0 && (decimal_commas > 1 || numbers.contains(&b'\n'))
        {
            return Some(span);
        }
    }
    None
}

/// `12,99` is a price. `10,20` is as likely a point.
fn is_cents(whole: &[u8], fraction: &[u8]) -> bool {
    fraction.len() == 2 && !(whole.ends_with(b"0") && fraction.ends_with(b"0"))
}
