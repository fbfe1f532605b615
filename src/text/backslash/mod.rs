//! Tells a backslash that is text (in a path, a pattern, LaTeX or code) from one that starts an
//! escape.
//!
//! Each answer rests on a bounded stretch of the string around the backslash.

mod code;
mod foreign;
mod latex;
mod paths;
mod patterns;

pub use code::{escapes_in_literals, has_raw_double_quotes, may_belong_to_code};
pub use foreign::foreign_escape_is_text;
pub use paths::splits_relative_path;

use super::{count_back, is_space, is_word_byte, leading, skip_back};

/// How far from a backslash its string is looked at.
const REACH: usize = 160;
/// How far before a string its key is looked for.
const KEY_REACH: usize = 64;

/// The text of a string on each side of a backslash.
#[derive(Clone, Copy)]
struct Around<'a> {
    before: &'a [u8],
    /// It starts with the byte that the backslash would escape.
    after: &'a [u8],
}

impl<'a> Around<'a> {
    /// Each side of the backslash at `at` ends at a double quote, at a line break or at `REACH`.
    fn of(bytes: &'a [u8], at: usize) -> Self {
        let before = &bytes[at.saturating_sub(REACH)..at];
        let after = &bytes[at + 1..bytes.len().min(at + REACH)];
        let start = memchr::memrchr2(b'"', b'\n', before).map_or(0, |edge| edge + 1);
        let end = memchr::memchr2(b'"', b'\n', after).unwrap_or(after.len());
        Self { before: &before[start..], after: &after[..end] }
    }
}

/// Whether the valid JSON escape at `at` was plainly meant as a backslash and a letter.
#[inline(always)]
pub fn is_unintended(bytes: &[u8], at: usize) -> bool {
    let letter = bytes.get(at + 1).copied().unwrap_or_default();
    let next = bytes.get(at + 2).copied().unwrap_or_default();
    // Most escapes are line breaks before a capital or a space; this keeps them cheap.
    if !matches!(letter, b'b' | b'f' | b'n' | b'r' | b't')
        || letter != b'b' && !next.is_ascii_lowercase()
    {
        return false;
    }
    let may_be_latex = latex::may_start(&bytes[at + 1..]);
    (letter == b'b' || may_be_latex || paths::may_follow_root(&bytes[..at]))
        && reads_as_text(bytes, at, letter, next)
}

fn reads_as_text(bytes: &[u8], at: usize, letter: u8, next: u8) -> bool {
    if letter == b'b' {
        return is_no_backspace(Around::of(bytes, at), next);
    }
    if !latex::may_be_command(bytes, at) && !paths::may_follow_root(&bytes[..at]) {
        return false;
    }
    let around = Around::of(bytes, at);
    latex::is_command(around) || paths::is_in_rooted_path(around)
}

/// Whether a `\b` starts a word, as in `\beta`, or is a pattern's word boundary. `next` follows it.
fn is_no_backspace(Around { before, after }: Around, next: u8) -> bool {
    // `\b(a|b)` or `\b\\d+`
    let starts_pattern =
        b"([".contains(&next) || matches!(after, [b'b', b'\\', b'\\', b'd' | b'w', ..]);
    // `[a-z]+\b`
    let ends_pattern = after.len() == 1
        && !before.contains(&b' ')
        && before.last().is_some_and(|&last| is_word_byte(last) || b")]+*".contains(&last));
    next.is_ascii_alphanumeric() || starts_pattern || ends_pattern
}

/// Whether the valid JSON escape at `at` is unintended, or stands in a relative path.
pub fn was_meant_as_text(bytes: &[u8], at: usize) -> bool {
    is_unintended(bytes, at) || splits_relative_path(bytes, at)
}

/// Whether the valid JSON escape at `at` is text, in a document that has raw backslashes.
pub fn is_text_among_raw(bytes: &[u8], at: usize) -> bool {
    let around = Around::of(bytes, at);
    match around.after {
        [b'\\', ..] => paths::starts_network_path(around),
        [b'/', ..] => patterns::is_in_raw_pattern(around),
        // `C:\users`
        [b'u', ..] => matches!(around.before, [_, b':', ..]) && paths::is_in_raw_path(around),
        [b'b', ..] => true,
        [b'f', next, ..] if next.is_ascii_alphabetic() => true,
        [b'f' | b'n' | b'r' | b't', ..] => {
            latex::is_command_among_raw(around)
                || paths::starts_name_in_raw_path(around)
                || patterns::is_in_raw_pattern(around)
                || was_meant_as_text(bytes, at)
        }
        _ => false,
    }
}

/// The last word of the key whose string value starts at `start`: `Path` in `"filePath": "`.
fn key_before(bytes: &[u8], start: usize) -> &[u8] {
    let before = &bytes[start.saturating_sub(KEY_REACH)..start.saturating_sub(1)];
    let member = skip_back(before, |byte| is_space(byte) || byte == b'[');
    let quoted_key = member.strip_suffix(b":").unwrap_or_default();
    let key = skip_back(quoted_key, |byte| b"\"' ".contains(&byte));
    let lower = count_back(key, |byte| byte.is_ascii_lowercase());
    let has_initial = key[..key.len() - lower].last().is_some_and(u8::is_ascii_uppercase);
    &key[key.len() - lower - usize::from(has_initial)..]
}

fn letters(after: &[u8]) -> &[u8] {
    leading(after, |byte| byte.is_ascii_alphabetic())
}
