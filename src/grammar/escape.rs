//! Escapes: the strict ones, those of Python and JavaScript, and backslashes that are neither.

use std::borrow::Cow;
use std::ops::Range;

use nom::branch::alt;
use nom::bytes::complete::{tag, take_while_m_n};
use nom::combinator::{map_opt, not, value};
use nom::sequence::{delimited, preceded, terminated};
use nom::{IResult, Parser};

use super::{Effect, Halt, Move, Quote, State, Step};
use crate::rule::Rule;
use crate::text::backslash;
use crate::text::{ByteSet, Text};

const HIGH_SURROGATES: Range<u32> = 0xD800..0xDC00;
const LOW_SURROGATES: Range<u32> = 0xDC00..0xE000;
/// The length of `\u00e9`.
const UNIT_LEN: usize = 6;
/// The length of a surrogate pair, which is the longest escape.
const PAIR_LEN: usize = 2 * UNIT_LEN;
/// Enough for any escape and a little of what follows it.
const ESCAPE_REACH: usize = 16;

/// The length of the JSON escape that starts `rest`. A surrogate pair counts as one.
#[inline]
pub fn strict_escape(rest: &[u8]) -> Option<usize> {
    match rest.get(1)? {
        b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't' => Some(2),
        _ => {
            let unit = code_unit(rest)?;
            if HIGH_SURROGATES.contains(&unit) {
                LOW_SURROGATES.contains(&code_unit(&rest[UNIT_LEN..])?).then_some(PAIR_LEN)
            } else {
                (!LOW_SURROGATES.contains(&unit)).then_some(UNIT_LEN)
            }
        }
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
    !const { &ByteSet::of_first_bytes("xUuv0'\"`\r\n\u{2028}") }.contains(next)
}

/// The move at a backslash that starts no JSON escape, or that Python would keep.
pub fn step(text: Text, state: &State, quote: Quote) -> Step {
    let at = state.pos;
    let rest = text.ahead(at, ESCAPE_REACH);
    if at + rest.len() == text.len() && is_half_escape(rest) {
        return Err(Halt::Cut);
    }
    let replace = |rule, len, with: Cow<'static, str>| {
        Ok(Move::repair(rule, at..at + len, with, Effect::Nothing))
    };
    let keep_backslash = |rule| replace(rule, 1, "\\\\".into());
    if rest.get(1).is_some_and(|&next| is_unknown(next)) {
        return keep_backslash(Rule::UnknownEscape);
    }
    if code_unit(rest).is_some() {
        return replace(Rule::LoneSurrogate, UNIT_LEN, "\\ufffd".into());
    }
    // `'it\'s'`
    if matches!(quote, Quote::Single | Quote::Backtick)
        && let Some(rule) = quote.rule()
        && rest[1..].starts_with(quote.closer().as_bytes())
    {
        return replace(rule, 2, quote.closer().into());
    }
    let edge = if quote == Quote::Single { b'\'' } else { b'"' };
    if rest.starts_with(b"\\\"") {
        if backslash::has_raw_double_quotes(text.bytes, at, edge) {
            return replace(Rule::CodeEscape, 2, r#"\\\""#.into());
        }
        return Ok(Move::plain(at + 2, Effect::Nothing));
    }
    let Some((len, json)) = foreign_escape(rest, quote) else {
        return keep_backslash(Rule::UnknownEscape);
    };
    if backslash::foreign_escape_is_text(text.bytes, at) {
        keep_backslash(Rule::UnknownEscape)
    } else if backslash::may_belong_to_code(text.bytes, at, edge, state.has_single_quotes) {
        keep_backslash(Rule::CodeEscape)
    } else {
        replace(Rule::ForeignEscape, len, json)
    }
}

/// The length of the Python or JavaScript escape that starts `rest`, and how JSON spells it.
fn foreign_escape(rest: &[u8], quote: Quote) -> Option<(usize, Cow<'static, str>)> {
    if quote == Quote::Single
        && let Ok((after, ())) = line_continuation(rest)
    {
        return Some((rest.len() - after.len(), "".into()));
    }
    let (after, character) = foreign_character(rest).ok()?;
    Some((rest.len() - after.len(), spell(character)))
}

fn line_continuation(rest: &[u8]) -> IResult<&[u8], ()> {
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
    let starts_pair = code_unit(rest).is_some_and(|unit| HIGH_SURROGATES.contains(&unit));
    let last = if starts_pair { &rest[UNIT_LEN..] } else { rest };
    match last {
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
    let mut once = Vec::new();
    let mut ends = Vec::new();
    let mut end = at;
    while once.len() < PAIR_LEN && end < text.len() {
        let doubled = matches!(text.ahead(end, 2), [b'\\', b'\\' | b'"' | b'/']);
        end += 1 + usize::from(doubled);
        once.push(text.bytes[end - 1]);
        ends.push(end);
    }
    let (len, with) = if let Some(len) = strict_escape(&once)
        && once[0] == b'\\'
    {
        (len, String::from_utf8_lossy(&once[..len]).into_owned())
    } else if once[0] == b'/' {
        (1, "/".to_owned())
    } else if end == text.len() && is_half_escape(&once) {
        return Err(Halt::Cut);
    } else {
        (1, "\\\\".to_owned())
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
