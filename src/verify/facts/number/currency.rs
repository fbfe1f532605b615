//! The currency beside a number.

use crate::text::Slice;
use crate::verify::facts::chars::{is_letter, skip_space};
use crate::verify::locale::{self, Currency};

/// In characters.
const LONGEST_CURRENCY: usize = 7;

/// The longest currency that `text` starts with, after at most a space, and the text after that.
pub fn currency_after(text: &str) -> Option<(&'static Currency, &str)> {
    let text = skip_space(text);
    let ends = text.char_indices().map(|(at, last)| at + last.len_utf8()).take(LONGEST_CURRENCY);
    let (currency, end) = ends
        .filter(|&end| !is_inside_word(text, end))
        .filter_map(|end| Some((locale::currency(text.part(..end))?, end)))
        .last()?;
    let (name, rest) = text.halves(end);
    match rest.strip_prefix('.') {
        // `Fr.`
        Some(past_point) if name.ends_with(is_letter) => Some((currency, past_point)),
        _ => Some((currency, rest)),
    }
}

/// The longest currency that `text` ends with, before at most a space, and the text before that.
pub fn currency_before(text: &str) -> Option<(&'static Currency, &str)> {
    let text = text.strip_suffix(' ').unwrap_or(text);
    let text = text.strip_suffix('.').filter(|rest| rest.ends_with(is_letter)).unwrap_or(text);
    let starts = text.char_indices().rev().map(|(at, _)| at).take(LONGEST_CURRENCY);
    starts
        .filter(|&start| !is_inside_word(text, start))
        .filter_map(|start| Some((locale::currency(text.part(start..))?, text.part(..start))))
        .last()
}

/// Without the currency that starts it, if one does.
pub fn skip_currency(text: &str) -> &str {
    currency_after(text).map_or(text, |(_, rest)| rest)
}

fn is_inside_word(text: &str, at: usize) -> bool {
    text.part(..at).ends_with(is_letter) && text.part(at..).starts_with(is_letter)
}
