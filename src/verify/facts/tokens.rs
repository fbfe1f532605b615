//! The words of a folded text.

use std::ops::Range;

use super::chars::starts_with_digit;
use crate::text::Slice;

/// The spans of the tokens in folded text: runs of letters and digits, with the points and commas
/// between digits. In scripts that are written without spaces, each character is a token.
pub fn tokens(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut characters = text.char_indices().peekable();
    std::iter::from_fn(move || {
        let (start, first) = characters.find(|(_, character)| character.is_alphanumeric())?;
        let mut end = start + first.len_utf8();
        if stands_alone(first) {
            return Some(start..end);
        }
        let mut last = first;
        while let Some((at, next)) = characters.next_if(|&(at, next)| match next {
            '.' | ',' => last.is_ascii_digit() && starts_with_digit(text.part(at + 1..)),
            _ => next.is_alphanumeric() && !stands_alone(next),
        }) {
            end = at + next.len_utf8();
            last = next;
        }
        Some(start..end)
    })
}

/// Whether it is Thai, Lao, Chinese, Japanese or Korean, and so a token by itself.
pub fn stands_alone(character: char) -> bool {
    matches!(character, '\u{E00}'..='\u{EFF}' | '\u{1100}'..='\u{11FF}' | '\u{2E80}'..='\u{D7FF}' | '\u{20000}'..)
}

/// The length of the word or number that starts `text`. Any other first character is taken in too,
/// with the word or number after it.
pub fn first_len(text: &str) -> usize {
    let is_part = |next: char| matches!(next, '0'..='9' | 'a'..='z' | 'à'..='\u{1FFF}');
    let mut later = text.char_indices().skip(1);
    later.find(|&(_, next)| !is_part(next)).map_or(text.len(), |(len, _)| len)
}
