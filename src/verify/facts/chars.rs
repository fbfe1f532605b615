//! Small looks at the characters of a folded text, in which digits are ASCII and spaces single.

use crate::text::{Slice, count};

pub fn has_digit(text: &str) -> bool {
    text.bytes().any(|byte| byte.is_ascii_digit())
}

/// Whether `text` holds nothing but digits. An empty one does.
pub fn is_figures(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

pub fn count_digits(text: &str) -> usize {
    text.bytes().filter(u8::is_ascii_digit).count()
}

pub fn starts_with_digit(text: &str) -> bool {
    text.as_bytes().first().is_some_and(u8::is_ascii_digit)
}

pub fn ends_with_digit(text: &str) -> bool {
    text.as_bytes().last().is_some_and(u8::is_ascii_digit)
}

pub fn leading_digits(text: &str) -> &str {
    text.part(..count(text.as_bytes(), |byte| byte.is_ascii_digit()))
}

/// A letter of a script that has spaces between its words. Two currency signs lie among those.
pub fn is_letter(character: char) -> bool {
    character.is_ascii_alphabetic()
        || ('à'..='\u{1FFF}').contains(&character) && character != '฿' && character != '৳'
}

pub fn leading_word(text: &str) -> &str {
    text.part(..text.find(|next| !is_letter(next)).unwrap_or(text.len()))
}

/// Without the space that starts it, if one does.
pub fn skip_space(text: &str) -> &str {
    text.strip_prefix(' ').unwrap_or(text)
}
