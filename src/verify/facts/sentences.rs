//! Where a sentence ends.

use crate::text::{Slice, is_among};

/// A full stop after one of these does not end a sentence.
const ABBREVIATIONS: &str = "mr mrs ms dr prof st no nr vs approx ca inc ltd co jan feb mar apr jun jul aug sep sept \
    oct nov dec incl excl inkl exkl zzgl abzgl mwst ust rs fr amt qty ref inv acct";

pub fn ends_sentence(before: &str, after: &str) -> bool {
    match before.chars().next_back() {
        Some('。' | '！' | '？') => true,
        Some('!' | '?') => after.starts_with(char::is_whitespace),
        Some('.') => {
            let word = before.as_bytes()[..before.len() - 1]
                .rsplit(|byte| !byte.is_ascii_alphanumeric())
                .next()
                .unwrap_or_default();
            let is_initial = matches!(word, [letter] if letter.is_ascii_alphabetic());
            // A row of dots leads from a label to its value.
            let is_leader = before.ends_with("..") || before.ends_with(" .");
            // Any short form may stand between a label and its amount, as in `Tot. 5`.
            let is_short_form = matches!(word, [b'A'..=b'Z', ..])
                && word.len() <= 4
                && after.strip_prefix(' ').is_some_and(|next| next.starts_with(char::is_numeric));
            after.starts_with(char::is_whitespace)
                && !is_short_form
                && !is_leader
                && !is_initial
                && !is_among(word, ABBREVIATIONS)
        }
        // A line that was only wrapped goes on in lower case, and a label may stand above its value.
        Some('\n') => {
            let line = before.strip_suffix("\r\n").unwrap_or(before.part(..before.len() - 1));
            let is_field = after
                .bytes()
                .take(32)
                .take_while(|byte| !byte.is_ascii_whitespace())
                .any(|byte| byte == b':');
            let wraps = after.starts_with(char::is_lowercase) && !is_field
                || after.starts_with(char::is_numeric)
                    && line.ends_with(char::is_lowercase)
                    && !(has_columns(line.rsplit('\n').next())
                        && has_columns(after.lines().next()));
            !(wraps && !line.ends_with('\n') || line.ends_with(':'))
        }
        _ => false,
    }
}

fn has_columns(line: Option<&str>) -> bool {
    line.map(str::trim).is_some_and(|line| line.contains("  ") || line.contains(['\t', ';']))
}
