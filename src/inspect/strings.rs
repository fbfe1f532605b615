//! Finds characters and links that have no place in a string.

use crate::json::decode;
use crate::text::*;

/// So many terminal codes in a row are looked past.
const MOST_CODES: usize = 8;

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

/// Whether the `\u` escape at `at` is a NUL or starts a terminal code, in the middle of a word.
#[inline(always)]
pub fn is_control_in_word(json: &[u8], at: usize) -> bool {
    json[at..].starts_with(br"\u00")
        && matches!(json[at + 4..], [b'0', b'0', ..] | [b'1', b'b' | b'B', b'[', ..])
        && splits_word(json, at)
}

fn splits_word(json: &[u8], at: usize) -> bool {
    let (before, after) = (&json[at.saturating_sub(24)..at], &json[at + 6..]);
    // The letter that ends an escape or another code is no part of a word.
    let follows_letter = matches!(before, [earlier @ .., last] if last.is_ascii_alphabetic()
        && !earlier.ends_with(b"\\") && !skip_back(earlier, is_parameter).ends_with(b"["));
    match after {
        _ if json[at + 4] == b'0' => {
            let spells_accent = matches!(after, [b'a'..=b'f', b'0'..=b'9', ..]);
            spells_accent || follows_letter && after.first().is_some_and(u8::is_ascii_alphanumeric)
        }
        [_, code @ ..] => code_splits_word(before, follows_letter, code),
        [] => false,
    }
}

/// `code` follows the `[` of a terminal code.
fn code_splits_word(before: &[u8], follows_letter: bool, code: &[u8]) -> bool {
    let follows_word = follows_letter || before.last().is_some_and(|&byte| byte >= 0x80);
    let starts_word =
        |rest: &[u8]| rest.first().is_some_and(|&next| next.is_ascii_alphabetic() || next >= 0x80);
    let mut rest = match skip(code, is_parameter) {
        // A colour may well end with its word.
        [b'm', next, ..] => return follows_letter && next.is_ascii_lowercase(),
        // This is how a terminal takes back the start of a word, to wrap it.
        [b'D', rest @ ..] if next_code(rest).is_some_and(|next| next.starts_with(b"K")) => {
            return true;
        }
        [b'A'..=b'D' | b'G', ..] => return follows_word,
        [_, rest @ ..] => rest,
        [] => return false,
    };
    for _ in 0..MOST_CODES {
        rest = next_code(rest).and_then(|code| skip(code, is_parameter).get(1..)).unwrap_or(rest);
    }
    follows_word && starts_word(rest)
}

fn next_code(rest: &[u8]) -> Option<&[u8]> {
    starts_with_ignoring_case(rest, r"\u001b[").then(|| &rest[r"\u001b[".len()..])
}

fn is_parameter(byte: u8) -> bool {
    byte.is_ascii_digit() || b";?".contains(&byte)
}

/// Whether U+FFFD stands for a letter: between two, or at the edge of a word in a string of one line.
pub fn has_lost_letter(text: &str) -> bool {
    let is_one_line = !text.contains('\n');
    let pieces =
        Vec::from_iter(text.split(char::REPLACEMENT_CHARACTER).filter(|piece| !piece.is_empty()));
    let is_between = |pair: &[&str]| {
        pair[0].ends_with(char::is_alphabetic) && pair[1].starts_with(char::is_alphabetic)
    };
    let is_at_edge = |(at, lost): (usize, &str)| {
        text.part(..at).ends_with(char::is_alphabetic)
            || text.part(at + lost.len()..).starts_with(char::is_alphabetic)
    };
    pieces.windows(2).any(is_between)
        || is_one_line && text.match_indices(char::REPLACEMENT_CHARACTER).any(is_at_edge)
}

/// Whether a name has become a Markdown link to itself as a host: `[notes.md](http://notes.md)`.
pub fn has_linked_name(text: &str) -> bool {
    text.match_indices("](http").any(|(at, _)| {
        let near = &text.as_bytes()[at.saturating_sub(128)..at];
        let name = memchr::memrchr(b'[', near).map_or(&[][..], |open| &near[open + 1..]);
        let address = text.part(at + "](http".len()..).trim_start_matches('s').strip_prefix("://");
        let after = address.and_then(|host| {
            host.as_bytes()
                .get(name.len()..)
                .filter(|_| host.as_bytes()[..name.len()].eq_ignore_ascii_case(name))
        });
        name.contains(&b'.') && matches!(after, Some([b')', ..] | [b'/', b')', ..]))
    })
}
