//! What the next few bytes look like. Guesses use these to see whether they apply, and at what
//! cost.

use crate::grammar::{self, Quote, State};
use crate::text::utf8::{CJK_START, PUNCTUATION_START};
use crate::text::{
    at_line_end, count, first_bytes, is_among, is_blank, is_space, is_word_byte, leading,
    plain_len, skip, starts_with_any,
};

/// How far from its start a key's end is looked for.
pub const KEY_REACH: usize = 96;
/// Cues are asked at every line break, so they see past only so much white space.
pub const SPACE_REACH: usize = 128;
/// The length of every quotation mark outside ASCII that `mark_len` knows.
pub const WIDE_MARK_LEN: usize = "“".len();

/// The kind of quote that starts `rest`, among those that keys are written in.
pub fn opening_quote(rest: &[u8]) -> Option<Quote> {
    match rest {
        [b'"', ..] => Some(Quote::Double),
        [b'\'', ..] => Some(Quote::Single),
        [PUNCTUATION_START, ..] if starts_with_any(rest, ["“", "”"]) => {
            Some(Quote::CurlyDouble)
        }
        [b'\\', b'"', ..] => Some(Quote::Escaped),
        [b'&' | b'<', ..] => Quote::marker(rest),
        _ => None,
    }
}

/// The length of the quoted key and colon that start `rest`.
pub fn quoted_key_len(rest: &[u8]) -> Option<usize> {
    let quote = opening_quote(rest)?;
    let closer = quote.closer().as_bytes();
    let near = first_bytes(rest, KEY_REACH);
    let body = &near[quote.opener().len()..];
    let mut len = 0;
    loop {
        len += plain_len(body.get(len..)?, closer[0]);
        let byte = *body.get(len)?;
        if byte == closer[0] || byte == b'\n' {
            break;
        }
        len += 1 + usize::from(byte == b'\\');
    }
    let after_key = skip(body.get(len..)?.strip_prefix(closer)?, is_blank);
    Some(near.len() - after_colon(after_key)?.len())
}

/// Whether `rest` starts with a key, quoted or not, and its colon.
pub fn key_follows(rest: &[u8]) -> bool {
    let near = first_bytes(rest, KEY_REACH);
    if quoted_key_len(near).is_some() {
        return true;
    }
    let Some(after_key) = after_bare_key(near) else { return false };
    let colon = skip(after_key, is_blank);
    after_colon(colon).is_some() && !is_colon_of_name(colon)
}

#[inline]
fn after_colon(rest: &[u8]) -> Option<&[u8]> {
    rest.strip_prefix(b":").or_else(|| rest.strip_prefix("：".as_bytes()))
}

/// Whether `rest` starts with the colon of `https://`, `C:\` or `std::io`.
#[inline]
fn is_colon_of_name(rest: &[u8]) -> bool {
    matches!(rest, [b':', b'/' | b'\\' | b':', ..])
}

/// What follows the word that starts `rest`, unless that starts with a digit as `12:30` does.
#[inline]
fn after_bare_key(rest: &[u8]) -> Option<&[u8]> {
    if rest.first()?.is_ascii_digit() {
        return None;
    }
    let len = grammar::key_len(rest);
    (len > 0).then_some(&rest[len..])
}

/// The length of the quotation mark of any kind that starts `rest`, or 0.
#[inline]
pub fn mark_len(rest: &[u8]) -> usize {
    match rest {
        [b'"' | b'\'', ..] => 1,
        [PUNCTUATION_START, ..] if starts_with_any(rest, ["“", "”", "‘", "’", "„"]) => {
            WIDE_MARK_LEN
        }
        [CJK_START, ..] if starts_with_any(rest, ["「", "」", "『", "』"]) => WIDE_MARK_LEN,
        _ => 0,
    }
}

/// Whether a quotation mark of any kind starts `rest`.
#[inline]
pub fn starts_with_mark(rest: &[u8]) -> bool {
    mark_len(rest) > 0
}

#[inline]
pub fn starts_with_wide_mark(rest: &[u8]) -> bool {
    mark_len(rest) == WIDE_MARK_LEN
}

/// What follows the `、` or `，` that starts `rest`.
#[inline]
pub fn after_wide_comma(rest: &[u8]) -> Option<&[u8]> {
    rest.strip_prefix("、".as_bytes()).or_else(|| rest.strip_prefix("，".as_bytes()))
}

/// Whether `text` may hold what follows a key: `:`, `：` or `=>`.
pub fn may_have_colon(text: &[u8]) -> bool {
    const ENDS_FULL_WIDTH_COLON: u8 = "：".as_bytes()[2];
    memchr::memchr3(b':', b'=', ENDS_FULL_WIDTH_COLON, text).is_some()
}

/// What follows the key and colon that start `rest`, however the key is marked: in quotes that do
/// not match, in stars, or with an arrow after it.
pub fn after_loose_key(rest: &[u8]) -> Option<&[u8]> {
    let skip_stars = |text| skip(text, |byte| byte == b'*');
    let after_quoted_key = || quoted_key_len(rest).map(|len| &rest[len..]);
    let near = first_bytes(rest, KEY_REACH);
    let key = skip_stars(near);
    if !may_have_colon(key) {
        return None;
    }
    let opener_len = mark_len(key);
    let after_key = if opener_len > 0 {
        let ends_key = |&at: &usize| key[at] == b'\n' || starts_with_mark(&key[at..]);
        let closer = &key[(opener_len..key.len()).find(ends_key)?..];
        match closer {
            [b'\n', ..] => return None,
            // An apostrophe or an escaped quote may stand in a key.
            [b'\'' | b'"', b'a'..=b'z' | b'A'..=b'Z', ..] => return after_quoted_key(),
            _ => &closer[mark_len(closer)..],
        }
    } else if matches!(key, [b'\\' | b'&' | b'<', ..]) {
        return after_quoted_key();
    } else {
        after_bare_key(key)?
    };
    let colon = skip(skip_stars(after_key), is_blank);
    if opener_len == 0 && is_colon_of_name(colon) {
        return None;
    }
    let value = after_colon(colon).or_else(|| colon.strip_prefix(b"=>"))?;
    Some(&rest[near.len() - value.len()..])
}

pub fn loose_key_follows(rest: &[u8]) -> bool {
    after_loose_key(rest).is_some()
}

pub fn starts_loose_value(rest: &[u8]) -> bool {
    starts_with_mark(rest) || starts_value(rest)
}

/// Whether `rest` starts as the next item would, in the container that is open in `state`.
#[inline]
pub fn starts_item(rest: &[u8], state: &State) -> bool {
    if state.nest.has_keys() { loose_key_follows(rest) } else { starts_loose_value(rest) }
}

/// Whether `line` is laid out as a member, and not as a label in prose.
pub fn is_member_line(line: &[u8]) -> bool {
    let key = skip(line, is_blank);
    let Some(value) = after_loose_key(key) else { return false };
    let is_indented = key.len() < line.len();
    starts_with_mark(key) || is_indented && starts_loose_value(skip(value, is_blank))
}

pub fn starts_value(rest: &[u8]) -> bool {
    match rest.first() {
        Some(b'{' | b'[' | b'-' | b'0'..=b'9') => true,
        Some(b'a'..=b'z' | b'A'..=b'Z') => {
            is_among(leading(rest, is_word_byte), "true false null none")
        }
        _ => opening_quote(rest).is_some(),
    }
}

pub fn skip_space(rest: &[u8]) -> &[u8] {
    &rest[count(first_bytes(rest, SPACE_REACH), is_space)..]
}

/// Whether the closer that starts `rest` is followed as a document's closer would be.
pub fn closes_container(rest: &[u8]) -> bool {
    let [b'}' | b']' | b')', after @ ..] = rest else { return false };
    if at_line_end(after) || starts_with_any(after, ["```", "<|", "</"]) {
        return true;
    }
    match skip_space(after) {
        [b',', next @ ..] => {
            let next = skip_space(next);
            matches!(next, [] | [b'}' | b']', ..])
                || starts_loose_value(next)
                || loose_key_follows(next)
        }
        [b'}' | b']', ..] | [b'/', b'/', ..] => true,
        _ => false,
    }
}

/// Whether `rest` goes on as the document would after the key or value that `state` is reading.
pub fn structure_follows(rest: &[u8], state: &State) -> bool {
    let next = skip_space(rest);
    if state.in_key() {
        return after_colon(next).is_some();
    }
    let may_follow_comma = |after| match skip_space(after) {
        [] | [b'}' | b']', ..] | [b'/', b'/' | b'*', ..] => true,
        item => starts_item(item, state),
    };
    match next {
        [] => true,
        [b',', after @ ..] => may_follow_comma(after),
        [b'}' | b']', ..] => closes_container(next),
        [b')', ..] => !state.nest.frames().in_json() && closes_container(next),
        _ => match after_wide_comma(next) {
            Some(after) => may_follow_comma(after),
            None => at_line_end(rest) && starts_fence_or_member(next),
        },
    }
}

#[inline]
fn starts_fence_or_member(line: &[u8]) -> bool {
    line.starts_with(b"```")
        || quoted_key_len(line).is_some()
        || starts_with_wide_mark(line) && loose_key_follows(line)
}

/// Whether `before` ends in a quote with no backslash.
pub fn ends_in_quote(before: &[u8]) -> bool {
    ["\"", "'", "“", "”"].iter().any(|quote| before.ends_with(quote.as_bytes()))
        && !before.ends_with(b"\\\"")
}
