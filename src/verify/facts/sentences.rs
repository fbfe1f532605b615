//! Where a sentence ends.

use crate::text::{Slice, is_among};

/// A full stop after one of these does not end a sentence.
const ABBREVIATIONS: &str = "mr mrs ms dr prof st no nr vs approx ca inc ltd co jan feb mar apr jun jul aug sep sept \
    oct nov dec incl excl inkl exkl zzgl abzgl mwst ust rs fr amt qty ref inv acct";
/// The most letters of a short form that is not listed.
const LONGEST_SHORT_FORM: usize = 4;
/// How far into a line the colon of a field's name is looked for.
const LONGEST_FIELD_NAME: usize = 32;

/// Whether a sentence ends between these two parts of a text that is not yet folded.
pub fn ends_sentence(before: &str, after: &str) -> bool {
    match before.chars().next_back() {
        Some('。' | '！' | '？') => true,
        Some('!' | '?') => after.starts_with(char::is_whitespace),
        Some('.') => is_full_stop(before, after),
        Some('\n') => is_hard_break(before, after),
        _ => false,
    }
}

/// Whether the point at the end of `before` ends a sentence.
fn is_full_stop(before: &str, after: &str) -> bool {
    let before_point = &before.as_bytes()[..before.len() - 1];
    let word = before_point.rsplit(|byte| !byte.is_ascii_alphanumeric()).next().unwrap_or_default();
    let is_initial = matches!(word, [letter] if letter.is_ascii_alphabetic());
    // A row of dots leads from a label to its value.
    let is_leader = before.ends_with("..") || before.ends_with(" .");
    // Any short form may stand between a label and its amount, as in `Tot. 5`.
    let is_short_form = matches!(word, [b'A'..=b'Z', ..])
        && word.len() <= LONGEST_SHORT_FORM
        && after.strip_prefix(' ').is_some_and(|next| next.starts_with(char::is_numeric));
    after.starts_with(char::is_whitespace)
        && !is_short_form
        && !is_leader
        && !is_initial
        && !is_among(word, ABBREVIATIONS)
}

/// Whether the line break at the end of `before` ends a sentence.
fn is_hard_break(before: &str, after: &str) -> bool {
    let above = before.strip_suffix("\r\n").unwrap_or(before.part(..before.len() - 1));
    let is_blank_line = above.ends_with('\n');
    // `Total:` may stand above its value.
    let is_label = above.ends_with(':');
    is_blank_line || !is_label && !is_wrapped(above, after)
}

/// Whether the next line only goes on with the one above, in lower case or with a number.
fn is_wrapped(above: &str, below: &str) -> bool {
    if below.starts_with(char::is_lowercase) && !starts_with_field(below) {
        return true;
    }
    let are_rows = || {
        above.rsplit('\n').next().is_some_and(has_columns)
            && below.lines().next().is_some_and(has_columns)
    };
    // `a total of` above `40 boxes`
    below.starts_with(char::is_numeric) && above.ends_with(char::is_lowercase) && !are_rows()
}

/// As in `total: 5`.
fn starts_with_field(line: &str) -> bool {
    let start = line.bytes().take(LONGEST_FIELD_NAME);
    start.take_while(|byte| !byte.is_ascii_whitespace()).any(|byte| byte == b':')
}

fn has_columns(line: &str) -> bool {
    let line = line.trim();
    line.contains("  ") || line.contains(['\t', ';'])
}
