//! The words of a folded text.

use std::ops::Range;

use crate::text::Slice;

/// The spans of the tokens in folded text: runs of letters and digits, with the points and commas
/// between digits. In scripts that are written without spaces, each character is a token.
pub fn tokens(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut characters = text.char_indices().peekable();
    std::iter::from_fn(move || {
        let (start, first) = characters.find(|(_, character)| character.is_alphanumeric())?;
        let (mut end, mut last) = (start + first.len_utf8(), first);
        while !stands_alone(first) {
            let joins_digits = |at: usize| {
                last.is_ascii_digit()
                    && text.part(at + 1..).starts_with(|next: char| next.is_ascii_digit())
            };
            let goes_on = |&(at, next): &(usize, char)| {
                next.is_alphanumeric() && !stands_alone(next)
                    || ".,".contains(next) && joins_digits(at)
            };
            let Some((at, next)) = characters.next_if(goes_on) else { break };
            (end, last) = (at + next.len_utf8(), next);
        }
        Some(start..end)
    })
}

pub fn stands_alone(character: char) -> bool {
    matches!(character, '\u{E00}'..='\u{EFF}' | '\u{1100}'..='\u{11FF}' | '\u{2E80}'..='\u{D7FF}' | '\u{20000}'..)
}

/// Of the first character, with the letters and digits that follow it.
pub fn first_len(text: &str) -> usize {
    let is_part = |next: char| matches!(next, '0'..='9' | 'a'..='z' | 'à'..='\u{1FFF}');
    let mut rest = text.char_indices().skip(usize::from(!text.starts_with(is_part)));
    rest.find(|&(_, next)| !is_part(next)).map_or(text.len(), |(len, _)| len)
}
