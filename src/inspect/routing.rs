//! Finds GPT's routing header in a string: the `analysis to=functions.save` that starts a call.

use super::written::line_start;
use crate::text::{count, first_bytes, is_blank, is_word_byte, last_bytes, skip, skip_back};

/// The names of roles and channels, which stand before the `to=`.
pub const CHANNELS: [&str; 4] = ["assistant", "analysis", "commentary", "final"];
/// Whom a header addresses.
const RECIPIENTS: [&str; 2] = ["functions.", "multi_tool_use."];
/// How many bytes of a header's line are read on each side of its `to=`.
const LINE_REACH: usize = 256;
/// How many bytes after the `to=` are searched for junk.
const JUNK_REACH: usize = 64;

/// Whether the `=` at `at` is that of a routing header which the text does not quote.
#[inline]
pub fn is_header(json: &[u8], at: usize) -> bool {
    let Some(before) = json[..at].strip_suffix(b"to") else { return false };
    let after = &json[at + 1..];
    if !RECIPIENTS.iter().any(|recipient| after.starts_with(recipient.as_bytes())) {
        return false;
    }
    let near = last_bytes(before, LINE_REACH);
    let (earlier, line) = near.split_at(line_start(near));
    let is_quoted =
        earlier.ends_with(b"\\\"") || leaves_open(line, b'`') || leaves_open(line, b'\'');
    if is_quoted || is_transcript(line, after) {
        return false;
    }
    let words = skip_back(line, is_blank);
    let has_channel = CHANNELS.iter().any(|channel| words.ends_with(channel.as_bytes()));
    has_channel || !line.is_empty() && has_junk(line, after)
}

/// Whether `line` ends inside a pair of this `mark`. The apostrophe in `it's` is none of a pair.
fn leaves_open(line: &[u8], mark: u8) -> bool {
    let is_in_word = |at: usize| {
        at > 0
            && is_word_byte(line[at - 1])
            && line.get(at + 1).is_some_and(|&next| is_word_byte(next))
    };
    memchr::memchr_iter(mark, line).filter(|&at| !is_in_word(at)).count() % 2 == 1
}

/// A transcript has each header at the start of a line, and its message after it:
/// `<|channel|>commentary to=functions.save<|message|>`.
fn is_transcript(line: &[u8], after: &[u8]) -> bool {
    skip(line, is_blank).starts_with(b"<|")
        && memchr::memmem::find(first_bytes(after, LINE_REACH), b"<|message|>").is_some()
}

/// A header that has leaked often has stray words of another script beside it.
fn has_junk(line: &[u8], after: &[u8]) -> bool {
    let near = first_bytes(after, JUNK_REACH);
    let in_string = &near[..count(near, |byte| byte != b'"')];
    !line.is_ascii() || !in_string.is_ascii()
}
