//! Escapes: the strict ones, those of Python and JavaScript, and backslashes that are neither.

use std::borrow::Cow;

use nom::branch::alt;
use nom::bytes::complete::{tag, take_while_m_n};
use nom::combinator::{map_opt, not, value};
use nom::sequence::{delimited, preceded, terminated};
use nom::{IResult, Parser};

use super::{Effect, Halt, Move, Quote, State, Step};
use crate::rule::Rule;
use crate::text::backslash;
use crate::text::{ByteSet, Text};

/// The length of the JSON escape that starts `rest`. A surrogate pair counts as one.
#[inline]
pub fn strict_escape(rest: &[u8]) -> Option<usize> {
    match rest.get(1)? {
        b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't' => Some(2),
        _ => match code_unit(rest)? {
            0xD800..0xDC00 => matches!(code_unit(&rest[6..])?, 0xDC00..0xE000).then_some(12),
            0xDC00..0xE000 => None,
            _ => Some(6),
        },
    }
}

#[inline]
fn code_unit(rest: &[u8]) -> Option<u32> {
    hex_value(rest.strip_prefix(b"\\u")?.get(..4)?)
}

#[inline]
fn hex_value(digits: &[u8]) -> Option<u32> {
    digits.iter().try_fold(0, |sum, &digit| Some(sum << 4 | char::from(digit).to_digit(16)?))
}

/// Whether no language reads a backslash before this byte as an escape, where JSON does not.
#[inline]
pub fn is_unknown(next: u8) -> bool {
    !const { &ByteSet::of(b"xUuv0'\"`\r\n\xE2") }.contains(next)
}

/// The move at a backslash that starts no JSON escape, or that Python would keep.
pub fn step(text: Text, state: &State, quote: Quote) -> Step {
    let at = state.pos;
    let rest = text.ahead(at, 16);
    if at + rest.len() == text.len() && is_half_escape(rest) {
        return Err(Halt::Cut);
    }
    let replace = |rule, len, with: Cow<'static, str>| {
        Move::repair(rule, at..at + len, with, Effect::Nothing)
    };
    if rest.get(1).is_some_and(|&next| is_unknown(next)) {
        return Ok(replace(Rule::UnknownEscape, 1, "\\\\".into()));
    }
    if code_unit(rest).is_some() {
        return Ok(replace(Rule::LoneSurrogate, 6, "\\ufffd".into()));
    }
    if let Some(rule) = quote.rule().filter(|_| matches!(quote, Quote::Single | Quote::Backtick))
        && rest[1..].starts_with(quote.closer().as_bytes())
    {
        return Ok(replace(rule, 2, quote.closer().into()));
    }
    let edge = if quote == Quote::Single { b'\'' } else { b'"' };
    if rest.starts_with(b"\\\"") {
        return Ok(match backslash::has_raw_double_quotes(text.bytes, at, edge) {
            true => replace(Rule::CodeEscape, 2, r#"\\\""#.into()),
            false => Move::plain(at + 2, Effect::Nothing),
        });
    }
    let foreign = match continuation(rest) {
        Ok((after, ())) if quote == Quote::Single => Some((after, "".into())),
        _ => foreign_character(rest).ok().map(|(after, character)| (after, spell(character))),
    };
    Ok(match foreign {
        Some((after, with)) if !backslash::foreign_escape_is_text(text.bytes, at) => {
            match backslash::may_belong_to_code(text.bytes, at, edge, state.has_single_quotes) {
                true => replace(Rule::CodeEscape, 1, "\\\\".into()),
                false => replace(Rule::ForeignEscape, rest.len() - after.len(), with),
            }
        }
        _ => replace(Rule::UnknownEscape, 1, "\\\\".into()),
    })
}

fn continuation(rest: &[u8]) -> IResult<&[u8], ()> {
    let line_break = alt((tag("\r\n"), tag("\n"), tag("\r"), tag("\u{2028}"), tag("\u{2029}")));
    value((), preceded(tag("\\"), line_break)).parse(rest)
}

fn foreign_character(rest: &[u8]) -> IResult<&[u8], char> {
    let hex = |least, most| {
        let digits = take_while_m_n(least, most, |byte: u8| byte.is_ascii_hexdigit());
        map_opt(digits, |digits| char::from_u32(hex_value(digits)?))
    };
    let digit = take_while_m_n(1, 1, |byte: u8| byte.is_ascii_digit());
    let character = alt((
        preceded(tag("x"), hex(2, 2)),
        preceded(tag("U"), hex(8, 8)),
        delimited(tag("u{"), hex(2, 6), tag("}")),
        value('\'', tag("'")),
        value('\x0B', tag("v")),
        value('\0', terminated(tag("0"), not(digit))),
    ));
    preceded(tag("\\"), character).parse(rest)
}

/// Whether `rest`, which runs to the end of the text, is the start of an escape.
fn is_half_escape(rest: &[u8]) -> bool {
    let short = |digits: &[u8], full| digits.len() < full && hex_value(digits).is_some();
    let high_surrogate = matches!(code_unit(rest), Some(0xD800..0xDC00));
    match if high_surrogate { &rest[6..] } else { rest } {
        [] | [b'\\'] => true,
        [b'\\', b'x', digits @ ..] => short(digits, 2),
        [b'\\', b'u', digits @ ..] => short(digits, 4),
        [b'\\', b'U', digits @ ..] => short(digits, 8) && digits.starts_with(b"0"),
        _ => false,
    }
}

/// The move at a backslash in a string that was escaped twice.
pub fn unescape_once(text: Text, at: usize) -> Step {
    // The next characters with one level taken off, and where each ends in the input.
    let (mut once, mut ends) = (Vec::new(), Vec::new());
    let mut end = at;
    while once.len() < 12 && end < text.len() {
        let doubled = matches!(text.ahead(end, 2), [b'\\', b'\\' | b'"' | b'/']);
        end += 1 + usize::from(doubled);
        once.push(text.bytes[end - 1]);
        ends.push(end);
    }
    let (len, with) = match strict_escape(&once) {
        Some(len) if once[0] == b'\\' => (len, String::from_utf8_lossy(&once[..len]).into_owned()),
        _ if once[0] == b'/' => (1, "/".to_owned()),
        _ if end == text.len() && is_half_escape(&once) => return Err(Halt::Cut),
        _ => (1, "\\\\".to_owned()),
    };
    Ok(Move::repair(Rule::OverEscaped, at..ends[len - 1], with, Effect::Nothing))
}

/// How a JSON string spells one character.
pub fn spell(character: char) -> Cow<'static, str> {
    match character {
        '\n' => "\\n".into(),
        '\r' => "\\r".into(),
        '\t' => "\\t".into(),
        '"' => "\\\"".into(),
        '\\' => "\\\\".into(),
        ..' ' => format!("\\u{:04x}", u32::from(character)).into(),
        _ => character.to_string().into(),
    }
}
