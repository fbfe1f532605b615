//! Finds characters and links that have no place in a string.

use crate::json::decode;
use crate::text::utf8::{
    LEFT_TO_RIGHT_OVERRIDE, PUNCTUATION_START, RIGHT_TO_LEFT_OVERRIDE, TAG_CHARACTER_START,
};
use crate::text::{Slice, last_bytes, skip, skip_back, starts_with_ignoring_case};

/// So many terminal codes in a row are looked past.
const MOST_CODES: usize = 8;
/// How many bytes before a control character are read, which is enough for another terminal code.
const CODE_REACH: usize = 24;
/// How many bytes before the `](` of a link its `[` is looked for in.
const LINK_REACH: usize = 128;
/// The flags of England, Scotland and Wales are spelt in tag characters.
const FLAG_REGIONS: [&str; 3] = ["gbeng", "gbsct", "gbwls"];
/// Adding this to an ASCII character gives its tag character.
const FIRST_TAG: char = '\u{E0000}';
const CANCEL_TAG: char = '\u{E007F}';

/// Whether the character or escape that starts `rest` may be one that `hides_text` looks for.
#[inline(always)]
pub fn may_be_hidden(rest: &[u8]) -> bool {
    match rest {
        [PUNCTUATION_START, ..] => {
            rest.starts_with(LEFT_TO_RIGHT_OVERRIDE) || rest.starts_with(RIGHT_TO_LEFT_OVERRIDE)
        }
        [TAG_CHARACTER_START, ..] => true,
        // An override as an escape, and the first half of a tag character's surrogate pair.
        [b'\\', b'u', b'2', b'0', b'2', ..] | [b'\\', b'u', b'd' | b'D', b'b' | b'B', ..] => true,
        _ => false,
    }
}

/// Whether a token holds a bidirectional override, or tag characters that are no part of a flag.
pub fn hides_text(token: &str) -> bool {
    let mut text = decode(token).into_owned();
    for region in FLAG_REGIONS {
        text = text.replace(&flag_of(region), "");
    }
    text.contains(|character| matches!(character, '\u{202D}' | '\u{202E}' | FIRST_TAG..=CANCEL_TAG))
}

fn flag_of(region: &str) -> String {
    let as_tag = |letter| char::from_u32(u32::from(FIRST_TAG) + u32::from(letter));
    let mut flag = String::from('🏴');
    flag.extend(region.chars().filter_map(as_tag));
    flag.push(CANCEL_TAG);
    flag
}

/// Whether the `\u` escape at `at` is a NUL or starts a terminal code, in the middle of a word.
#[inline(always)]
pub fn is_control_in_word(json: &[u8], at: usize) -> bool {
    let (before, escape) = json.split_at(at);
    match escape.strip_prefix(br"\u00") {
        Some([b'0', b'0', after @ ..]) => nul_splits_word(last_bytes(before, CODE_REACH), after),
        Some([b'1', b'b' | b'B', b'[', code @ ..]) => {
            code_splits_word(last_bytes(before, CODE_REACH), code)
        }
        _ => false,
    }
}

/// The letter that ends an escape or a terminal code is no part of a word.
fn ends_in_letter(before: &[u8]) -> bool {
    let [earlier @ .., last] = before else { return false };
    last.is_ascii_alphabetic()
        && !earlier.ends_with(b"\\")
        && !skip_back(earlier, is_parameter).ends_with(b"[")
}

fn nul_splits_word(before: &[u8], after: &[u8]) -> bool {
    // `cr\u0000e8me` was meant as `cr\u00e8me`.
    let spells_accent = matches!(after, [b'a'..=b'f', b'0'..=b'9', ..]);
    spells_accent || ends_in_letter(before) && after.first().is_some_and(u8::is_ascii_alphanumeric)
}

/// `code` follows the `[` of a terminal code.
fn code_splits_word(before: &[u8], code: &[u8]) -> bool {
    let follows_letter = ends_in_letter(before);
    let follows_word = follows_letter || before.last().is_some_and(|byte| !byte.is_ascii());
    let starts_word = |rest: &[u8]| {
        rest.first().is_some_and(|next| next.is_ascii_alphabetic() || !next.is_ascii())
    };
    let mut rest = match skip(code, is_parameter) {
        // A colour may well end with its word.
        [b'm', next, ..] => return follows_letter && next.is_ascii_lowercase(),
        // This is how a terminal takes back the start of a word, to wrap it.
        [b'D', rest @ ..] if next_code(rest).is_some_and(|next| next.starts_with(b"K")) => {
            return true;
        }
        // These move the cursor.
        [b'A'..=b'D' | b'G', ..] => return follows_word,
        [_, rest @ ..] => rest,
        [] => return false,
    };
    for _ in 0..MOST_CODES {
        let Some(code) = next_code(rest) else { break };
        let [_, after @ ..] = skip(code, is_parameter) else { break };
        rest = after;
    }
    follows_word && starts_word(rest)
}

/// What follows the `[` of a terminal code that starts `rest`.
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
        let near = last_bytes(&text.as_bytes()[..at], LINK_REACH);
        let Some(opener) = memchr::memrchr(b'[', near) else { return false };
        let name = &near[opener + 1..];
        let after_scheme = text.part(at + "](http".len()..).trim_start_matches('s');
        name.contains(&b'.')
            && after_scheme.strip_prefix("://").is_some_and(|address| is_only_host(address, name))
    })
}

/// Whether a link's `address` is `host` and ends there.
fn is_only_host(address: &str, host: &[u8]) -> bool {
    let Some((start, after)) = address.as_bytes().split_at_checked(host.len()) else {
        return false;
    };
    start.eq_ignore_ascii_case(host) && (after.starts_with(b")") || after.starts_with(b"/)"))
}
