//! Tells a backslash in a regular expression from an escape.

use super::{Around, letters};

/// Whether the backslash stands in a regular expression with single backslashes: `\d+\t\w+`.
pub fn is_in_raw_pattern(Around { before, after }: Around) -> bool {
    let word_start = memchr::memrchr(b' ', before).map_or(0, |space| space + 1);
    has_raw_class(&before[word_start..])
        || has_raw_class(&after[..memchr::memchr(b' ', after).unwrap_or(after.len())])
}

/// Whether the backslash starts a class of characters, or ends a range in one: `[\x00-\x1f]`.
pub fn is_in_brackets(Around { before, after }: Around) -> bool {
    let last_bracket = before.iter().rfind(|byte| b"[]".contains(byte));
    let is_terminal_code = before.ends_with(b"\\x1b[");
    last_bracket == Some(&b'[')
        && matches!(before, [.., b'[' | b'^' | b'-'])
        && after.contains(&b']')
        && !is_terminal_code
}

/// Whether `word` has a `\d`, a `\.` or the like, with one backslash.
fn has_raw_class(word: &[u8]) -> bool {
    let is_single = |at: usize| word[at] == b'\\' && (at == 0 || word[at - 1] != b'\\');
    let is_class = |at: usize| match &word[at + 1..] {
        [b'd' | b'w' | b's' | b'D' | b'W' | b'S', rest @ ..] => letters(rest).is_empty(),
        [b'.', ..] => true,
        _ => false,
    };
    (0..word.len()).any(|at| is_single(at) && is_class(at))
}
