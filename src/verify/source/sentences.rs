//! A folded text, and where its sentences start.

use std::ops::Range;

use super::fold;
use crate::text::is_among;

/// A full stop after one of these does not end a sentence.
const ABBREVIATIONS: &str = "mr mrs ms dr prof st no nr vs approx ca inc ltd co jan feb mar apr jun jul aug sep sept oct nov dec";

pub struct Folded {
    pub text: String,
    /// Where each sentence starts in `text`.
    starts: Vec<usize>,
}

impl Folded {
    pub fn new(original: &str) -> Self {
        let (mut text, mut starts, mut from) = (String::new(), Vec::new(), 0);
        let ends = original.char_indices().map(|(at, character)| at + character.len_utf8());
        for end in ends.filter(|&end| {
            end == original.len() || ends_sentence(&original[..end], &original[end..])
        }) {
            starts.push(text.len());
            let sentence = fold(&original[std::mem::replace(&mut from, end)..end]);
            text += if text.ends_with(' ') { sentence.trim_start() } else { &sentence };
        }
        Self { text, starts }
    }

    pub fn sentence_at(&self, place: usize) -> usize {
        self.starts.partition_point(|&start| start <= place).saturating_sub(1)
    }

    pub fn sentence(&self, index: usize) -> Option<Range<usize>> {
        Some(
            *self.starts.get(index)?
                ..self.starts.get(index + 1).copied().unwrap_or(self.text.len()),
        )
    }
}

fn ends_sentence(before: &str, after: &str) -> bool {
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
            after.starts_with(char::is_whitespace)
                && !is_leader
                && !is_initial
                && !is_among(word, ABBREVIATIONS)
        }
        // A line that was only wrapped goes on in lower case, and a label may stand above its value.
        Some('\n') => {
            let line = before.strip_suffix("\r\n").unwrap_or(&before[..before.len() - 1]);
            let is_field = after
                .bytes()
                .take(32)
                .take_while(|byte| !byte.is_ascii_whitespace())
                .any(|byte| byte == b':');
            let wraps = after.starts_with(char::is_lowercase) && !is_field
                || after.starts_with(char::is_numeric) && line.ends_with(char::is_lowercase);
            !(wraps && !line.ends_with('\n') || line.ends_with(':'))
        }
        _ => false,
    }
}
