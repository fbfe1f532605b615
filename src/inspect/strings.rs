//! Findings inside one string token.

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

/// Whether the character or escape that starts `rest` may be one that `hides_text` looks for.
#[inline(always)]
pub fn may_be_hidden(rest: &[u8]) -> bool {
    matches!(
        rest,
        [0xE2, 0x80, 0xAD | 0xAE, ..]
            | [0xF3, ..]
            | [b'\\', b'u', b'2', b'0', b'2', ..]
            | [b'\\', b'u', b'd' | b'D', b'b' | b'B', ..]
    )
}

/// Whether a token holds a bidirectional override, or tag characters that are no part of a flag.
pub fn hides_text(token: &str) -> bool {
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
#[inline(always)]
pub fn ends_in_marker(string: &[u8]) -> bool {
    matches!(string, [.., b']' | b')' | b'>' | b'd' | b'D' | b'n' | b' ' | b'.' | 0xA6, _])
        && ends_in_note(&string[1..string.len() - 1])
}

fn ends_in_note(mut body: &[u8]) -> bool {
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
