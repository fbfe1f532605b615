//! A quick look for the markup that lets a reply pass in spite of other words in it.

use super::harmony;
use super::marker::marker;
use crate::text::utf8::PUNCTUATION_START;

/// Whether `text` may end reasoning or mark a call. It does not ask where a marker stands, so only
/// `false` proves anything.
pub fn may_excuse_words(text: &[u8]) -> bool {
    let is_known = |at: usize| marker(&text[at..]).is_some_and(|found| found.role.is_some());
    memchr::memchr3_iter(b'<', b'[', PUNCTUATION_START, text).any(is_known)
        || memchr::memchr_iter(b'=', text).any(|at| text[..=at].ends_with(harmony::RECIPIENT))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_markup_with_a_role_may_excuse_words() {
        for text in ["{a b}</think>{}", "So [TOOL_CALLS] {}", "{a b} assistant to=f {}"] {
            assert!(may_excuse_words(text.as_bytes()), "{text}");
        }
        assert!(!may_excuse_words(b"If a < b, x=2 gives [1] and <b>{a b}</b>."));
    }
}
