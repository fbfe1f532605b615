//! Finds two numbers in an array that may be one, written with a comma.

use std::ops::Range;

use crate::text::{count, is_space};

/// Looks at the array whose elements start at `start`, as far as they are numbers.
pub fn split_number(json: &[u8], start: usize) -> Option<Range<usize>> {
    let len = count(&json[start..], |byte| {
        byte.is_ascii_digit() || b",.-".contains(&byte) || is_space(byte)
    });
    let numbers = &json[start..start + len];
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
        decimal_commas += usize::from(is_pair && is_digits(last));
        let is_money = cents.len() == 3;
        if is_grouped && (is_spaced || is_money)
            || is_spaced && decimal_commas > 0 && (decimal_commas > 1 || numbers.contains(&b'\n'))
        {
            return Some(span);
        }
    }
    None
}
