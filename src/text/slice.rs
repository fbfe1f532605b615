//! The only places that cut a `str` by an index. Clippy denies it elsewhere, since an index that a
//! limit in bytes has put inside a character would panic.

use std::ops::{Bound, RangeBounds};

use super::whole_characters;

/// An index inside a character stands for that character's start, so parts that adjoin lose
/// nothing. Tests and fuzzers still fail at such an index.
pub trait Slice {
    /// The text in a range of bytes.
    fn part(&self, range: impl RangeBounds<usize>) -> &str;

    /// The text before a byte, and the rest.
    fn halves(&self, at: usize) -> (&str, &str) {
        (self.part(..at), self.part(at..))
    }
}

impl Slice for str {
    #[inline]
    fn part(&self, range: impl RangeBounds<usize>) -> &str {
        let start = match range.start_bound() {
            Bound::Included(&start) => start,
            Bound::Excluded(&before) => before + 1,
            Bound::Unbounded => 0,
        };
        let end = match range.end_bound() {
            Bound::Included(&last) => last + 1,
            Bound::Excluded(&end) => end,
            Bound::Unbounded => self.len(),
        };
        self.get(start..end).unwrap_or_else(|| {
            debug_assert!(false, "{start}..{end} is no part of {self:?}");
            between_characters(self, start, end)
        })
    }
}

#[cold]
#[expect(clippy::string_slice, reason = "both ends are boundaries")]
fn between_characters(text: &str, start: usize, end: usize) -> &str {
    let boundary = |at| whole_characters(text.as_bytes(), at).len();
    &text[boundary(start)..boundary(end)]
}

#[test]
fn parts_that_meet_inside_a_character_lose_nothing() {
    let text = "a你b";
    assert_eq!([between_characters(text, 0, 2), between_characters(text, 2, 5)], ["a", "你b"]);
    assert_eq!(text.halves(1), ("a", "你b"));
}
