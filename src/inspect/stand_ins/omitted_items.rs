//! Finds an item or a key that stands for the rest: `[1, 2, "... 98 more rows"]`.

use super::{LONGEST_NOTE, after_ellipsis, is_ellipsis, says};
use crate::lexicon::Zones;
use crate::rule::Rule;
use crate::text::{ByteSet, is_space, skip, skip_back};

/// After an ellipsis, words of up to this many bytes with a digit in them are taken for a count.
const LONGEST_COUNT: usize = 31;

/// Whether a string that starts with this byte may be one that `stands_for_rest`: with an ellipsis in
/// any spelling, a bracket, `+3 more`, `and 5 more` or `98 more`.
#[inline(always)]
pub fn may_stand_for_rest(first: u8) -> bool {
    const { &ByteSet::of_first_bytes(r".…\([+<a123456789") }.contains(first)
}

/// Whether the string `body`, which follows `before`, stands for further items or members.
pub fn stands_for_rest(before: &[u8], body: &[u8], is_key: bool) -> bool {
    if body.len() > LONGEST_NOTE {
        return false;
    }
    let is_later_item = || skip_back(before, is_space).ends_with(b",");
    let says_so = |zones| says(Rule::OmittedItems, body, zones);
    match after_ellipsis(skip(body, |byte| b"([<".contains(&byte))) {
        None => !is_key && is_later_item() && may_count_rest(body) && says_so(Zones::NOTE),
        Some(words) if is_key || is_later_item() => {
            is_ellipsis(body) || is_plain(body) && is_count(words) || says_so(Zones::ELISION)
        }
        // Nothing comes before a first item or a member's value, so only its words can tell.
        Some(_) => says_so(Zones::NOTE),
    }
}

/// `+3 more` or `98 more rows`, with no ellipsis.
fn may_count_rest(body: &[u8]) -> bool {
    let starts_with_escape = body[0] == b'\\';
    let starts_with_mark = !body[0].is_ascii_alphanumeric();
    !starts_with_escape
        && body.iter().any(u8::is_ascii_digit)
        && (starts_with_mark || memchr::memmem::find(body, b" more").is_some())
}

/// The digits of an escape such as `\u2026` are no count, and other scripts are left to the lexicon.
fn is_plain(body: &[u8]) -> bool {
    body.is_ascii() && !body.windows(2).any(|pair| pair == br"\u")
}

/// The ` 5 more` of `... 5 more`.
fn is_count(words: &[u8]) -> bool {
    words.starts_with(b" ") && words.len() <= LONGEST_COUNT && words.iter().any(u8::is_ascii_digit)
}
