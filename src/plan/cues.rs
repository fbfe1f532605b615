//! What the next few bytes look like. Guesses use these to see whether they apply, and at what cost.

use crate::grammar::{self, Quote, State};
use crate::text::*;

/// The kind of quote that starts `rest`, among those that keys are written in.
pub fn opening_quote(rest: &[u8]) -> Option<Quote> {
    let quote = match rest.first()? {
        b'"' => return Some(Quote::Double),
        b'\'' => return Some(Quote::Single),
        0xE2 if rest.starts_with("”".as_bytes()) => return Some(Quote::CurlyDouble),
        0xE2 => Quote::CurlyDouble,
        b'\\' => Quote::Escaped,
        b'&' | b'<' => return Quote::marker(rest),
        _ => return None,
    };
    rest.starts_with(quote.opener().as_bytes()).then_some(quote)
}

/// The length of the quoted key and colon that start `rest`.
pub fn quoted_key_len(rest: &[u8]) -> Option<usize> {
    let quote = opening_quote(rest)?;
    let (open, close) = (quote.opener().len(), quote.closer().as_bytes());
    let body = &rest[open..rest.len().min(96)];
    let mut len = 0;
    loop {
        len += plain_len(body.get(len..)?, close[0]);
        match *body.get(len)? {
            byte if byte == close[0] || byte == b'\n' => break,
            byte => len += 1 + usize::from(byte == b'\\'),
        }
    }
    let after = skip(body.get(len..)?.strip_prefix(close)?, is_blank);
    let colon = after.strip_prefix(b":").or_else(|| after.strip_prefix("：".as_bytes()))?;
    Some(open + body.len() - colon.len())
}

/// Whether `rest` starts with a key, quoted or not, and its colon.
pub fn key_follows(rest: &[u8]) -> bool {
    let rest = &rest[..rest.len().min(96)];
    if quoted_key_len(rest).is_some() {
        return true;
    }
    let len = grammar::key_len(rest);
    len > 0
        && !rest[0].is_ascii_digit()
        && match skip(&rest[len..], is_blank) {
            [b':', next, ..] => !b"/\\:".contains(next),
            after => after.starts_with(b":") || after.starts_with("：".as_bytes()),
        }
}

/// The length of the quotation mark of any kind that starts `rest`, or 0.
#[inline]
pub fn mark_len(rest: &[u8]) -> usize {
    match rest {
        [b'"' | b'\'', ..] => 1,
        [0xE2, 0x80, 0x98 | 0x99 | 0x9C..=0x9E, ..] | [0xE3, 0x80, 0x8C..=0x8F, ..] => 3,
        _ => 0,
    }
}

/// Whether `text` may hold what follows a key: `:`, `：` or `=>`.
pub fn may_have_colon(text: &[u8]) -> bool {
    const ENDS_FULL_WIDTH_COLON: u8 = "：".as_bytes()[2];
    memchr::memchr3(b':', b'=', ENDS_FULL_WIDTH_COLON, text).is_some()
}

/// What follows the key and colon that start `rest`, however the key is marked: in quotes that do
/// not match, in stars, or with an arrow after it.
pub fn after_loose_key(rest: &[u8]) -> Option<&[u8]> {
    let unstarred = |text| skip(text, |byte| byte == b'*');
    let key = unstarred(&rest[..rest.len().min(96)]);
    if !may_have_colon(key) {
        return None;
    }
    let after = match (mark_len(key), key) {
        (0, [b'\\' | b'&' | b'<', ..]) => return quoted_key_len(rest).map(|len| &rest[len..]),
        (0, [b'0'..=b'9', ..]) => return None,
        (0, _) => Some(grammar::key_len(key)).filter(|&len| len > 0).map(|len| &key[len..])?,
        (open, _) => {
            let ends = |at: &usize| key[*at] == b'\n' || mark_len(&key[*at..]) > 0;
            let end = (open..key.len()).find(ends)?;
            match (mark_len(&key[end..]), &key[end..]) {
                (0, _) => return None,
                // An apostrophe or an escaped quote may stand in a key.
                (_, [b'\'' | b'"', b'a'..=b'z' | b'A'..=b'Z', ..]) => {
                    return quoted_key_len(rest).map(|len| &rest[len..]);
                }
                (close, closing) => &closing[close..],
            }
        }
    };
    let value = match skip(unstarred(after), is_blank) {
        [b':', b'/' | b'\\' | b':', ..] if mark_len(key) == 0 => return None,
        [b':', value @ ..] | [b'=', b'>', value @ ..] | [0xEF, 0xBC, 0x9A, value @ ..] => value,
        _ => return None,
    };
    Some(&rest[rest.len().min(96) - value.len()..])
}

pub fn loose_key_follows(rest: &[u8]) -> bool {
    after_loose_key(rest).is_some()
}

pub fn starts_loose_value(rest: &[u8]) -> bool {
    mark_len(rest) > 0 || starts_value(rest)
}

/// Whether `line` is laid out as a member, and not as a label in prose.
pub fn is_member_line(line: &[u8]) -> bool {
    let key = skip(line, is_blank);
    after_loose_key(key).is_some_and(|value| match mark_len(key) {
        0 => key.len() < line.len() && starts_loose_value(skip(value, is_blank)),
        _ => true,
    })
}

pub fn starts_value(rest: &[u8]) -> bool {
    match rest.first() {
        Some(b'{' | b'[' | b'-' | b'0'..=b'9') => true,
        Some(b'a'..=b'z' | b'A'..=b'Z') => {
            is_among(&rest[..count(rest, is_word_byte)], "true false null none")
        }
        _ => opening_quote(rest).is_some(),
    }
}

/// Cues are asked at every line break, so they see past only so much white space.
pub fn skip_space(rest: &[u8]) -> &[u8] {
    &rest[count(&rest[..rest.len().min(128)], is_space)..]
}

/// Whether the closer that starts `rest` is followed as a document's closer would be.
pub fn closes_container(rest: &[u8]) -> bool {
    let [b'}' | b']' | b')', after @ ..] = rest else { return false };
    at_line_end(after)
        || matches!(after, [b'`', b'`', b'`', ..] | [b'<', b'|' | b'/', ..])
        || match skip_space(after) {
            [b',', next @ ..] => {
                let next = skip_space(next);
                next.is_empty()
                    || starts_loose_value(next)
                    || loose_key_follows(next)
                    || b"}]".contains(&next[0])
            }
            [b'}' | b']', ..] | [b'/', b'/', ..] => true,
            _ => false,
        }
}

/// Whether `rest` goes on as the document would after the key or value that `state` is reading.
pub fn structure_follows(rest: &[u8], state: &State) -> bool {
    let next = skip_space(rest);
    if state.in_key() {
        return next.starts_with(b":") || next.starts_with("：".as_bytes());
    }
    let starts_item = |item: &[u8]| match state.nest.has_keys() {
        true => loose_key_follows(item),
        false => starts_loose_value(item),
    };
    match next {
        [] => true,
        [b',', after @ ..] | [0xE3, 0x80, 0x81, after @ ..] | [0xEF, 0xBC, 0x8C, after @ ..] => {
            match skip_space(after) {
                [] | [b'}' | b']', ..] | [b'/', b'/' | b'*', ..] => true,
                item => starts_item(item),
            }
        }
        [b'}' | b']', ..] => closes_container(next),
        [b')', ..] => !state.nest.frames().in_json() && closes_container(next),
        _ => {
            at_line_end(rest)
                && (next.starts_with(b"```")
                    || quoted_key_len(next).is_some()
                    || mark_len(next) == 3 && loose_key_follows(next))
        }
    }
}

pub fn ends_in_quote(before: &[u8]) -> bool {
    matches!(before, [.., b'"' | b'\''] | [.., 0xE2, 0x80, 0x9C | 0x9D])
        && !before.ends_with(b"\\\"")
}
