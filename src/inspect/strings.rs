//! Findings inside one string token.

use crate::backslash;
use crate::json::decode;
use crate::text::*;

const MARKERS: &[&str] = &[
    "truncated",
    "omitted",
    "snip",
    "snipped",
    "elided",
    "cut off",
    "content continues",
    "for brevity",
    "more lines",
    "more characters",
    "more chars",
    "more bytes",
    "more items",
    "more rows",
    "rest of",
    "已截断",
    "省略",
];

/// The offset of the first escape that was plainly not meant.
pub fn unintended_escape(string: &[u8]) -> Option<usize> {
    let mut at = 0;
    loop {
        at += memchr::memchr(b'\\', string.get(at..)?)?;
        if backslash::is_unintended(string, at) {
            return Some(at);
        }
        at += 2;
    }
}

/// Whether a token holds a bidirectional override, or tag characters that are no part of a flag.
pub fn hides_text(token: &str) -> bool {
    let may_hide = |at: usize| {
        token.as_bytes()[at] != b'\\'
            || matches!(token.as_bytes()[at + 1..], [b'u', b'2' | b'd' | b'D', ..])
    };
    if !memchr::memchr3_iter(0xE2, 0xF3, b'\\', token.as_bytes()).any(may_hide) {
        return false;
    }
    let mut text = decode(token).into_owned();
    for region in ["gbeng", "gbsct", "gbwls"] {
        let tags = region.chars().filter_map(|letter| char::from_u32(0xE0000 + u32::from(letter)));
        text = text
            .replace(&['🏴'].into_iter().chain(tags).chain(['\u{E007F}']).collect::<String>(), "");
    }
    text.contains(|character| {
        matches!(character, '\u{202D}' | '\u{202E}' | '\u{E0000}'..='\u{E007F}')
    })
}

/// Whether the string ends in a short bracketed note that says it was shortened.
#[inline]
pub fn ends_in_marker(string: &[u8]) -> bool {
    let mut body = &string[1..string.len() - 1];
    while let [rest @ .., b'\\', b'n'] | [rest @ .., b' ' | b'.'] | [rest @ .., 0xE2, 0x80, 0xA6] =
        body
    {
        body = rest;
    }
    let opener = match body.last() {
        Some(b']') => b'[',
        Some(b')') => b'(',
        Some(b'>') => b'<',
        Some(b'd' | b'D') => return ends_in_bare_marker(body),
        _ => return false,
    };
    let near = &body[body.len().saturating_sub(64)..];
    memchr::memrchr(opener, near).is_some_and(|at| {
        let note = skip(&near[at + 1..near.len() - 1], |byte| {
            !byte.is_ascii_alphanumeric() && byte < 0x80
        });
        let words = note.split(|&byte| byte == b' ').count();
        // `(optional, may be omitted)` describes something; a marker is terse.
        let describes = || {
            find_phrase(
                note,
                &["if", "when", "be", "not", "is", "are", "was", "the day", "the year"],
            )
            .is_some()
        };
        let names_text = || {
            find_phrase(note, &["file", "code", "content", "text", "output", "document", "omitted"])
                .is_some()
        };
        words <= 7
            && find_phrase(note, MARKERS)
                .is_some_and(|at| !starts_with_phrase(&note[at..], "rest of") || names_text())
            && !describes()
    })
}

/// `... truncated`
fn ends_in_bare_marker(body: &[u8]) -> bool {
    let (before, word) = body.split_at(body.len().saturating_sub("truncated".len()));
    let before = skip_back(before, is_blank);
    word.eq_ignore_ascii_case(b"truncated")
        && (before.ends_with(b"...") || before.ends_with("…".as_bytes()))
}
