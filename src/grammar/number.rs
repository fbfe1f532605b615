//! Numbers: strict ones of any length, and the other spellings that have exactly one value.

use nom::branch::alt;
use nom::bytes::complete::{tag, tag_no_case, take_while_m_n};
use nom::character::complete::{alphanumeric1, digit0, digit1, one_of};
use nom::combinator::{map_opt, opt, recognize, value, verify};
use nom::multi::many1_count;
use nom::sequence::preceded;
use nom::{IResult, Parser};

use super::{Effect, Halt, Inside, Move, Step, ends_token};
use crate::rule::Rule;
use crate::text::{PIECE, Text, count};

/// The run of digits that a number has reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Integer,
    Fraction,
    Exponent,
}

#[inline]
pub fn step(text: Text, at: usize) -> Step {
    let first = at + usize::from(text.get(at) == Some(b'-'));
    let strict = match text.ahead(first, 2) {
        [b'0', b'0'..=b'9'] => None,
        [b'0'..=b'9', ..] => Some(strict_end(text, first, Part::Integer)),
        _ => None,
    };
    // JSON5 allows `5.`
    let strict = strict.filter(|&(end, _)| {
        end - at >= PIECE || text.get(end) != Some(b'.') || text.bytes[at..end].contains(&b'.')
    });
    match strict {
        Some((end, inside)) if inside != Inside::Nothing || ends_token(text.after(end)) => {
            Ok(Move::plain(end, Effect::Value(inside)))
        }
        _ => respell(text, at),
    }
}

/// Goes on with a number that is longer than a piece.
pub fn rest(text: Text, at: usize, part: Part) -> Step {
    let (end, inside) = strict_end(text, at, part);
    Ok(Move::plain(end, Effect::Enter(inside)))
}

#[inline]
fn strict_end(text: Text, mut at: usize, mut part: Part) -> (usize, Inside) {
    loop {
        at += count(text.after(at), |byte| byte.is_ascii_digit());
        (at, part) = match (text.ahead(at, 3), part) {
            ([b'0'..=b'9', ..], _) => return (at, Inside::Digits(part)),
            ([b'.', b'0'..=b'9', ..], Part::Integer) => (at + 1, Part::Fraction),
            (_, Part::Exponent) => return (at, Inside::Nothing),
            ([b'e' | b'E', b'0'..=b'9', ..], _) => (at + 1, Part::Exponent),
            ([b'e' | b'E', b'+' | b'-', b'0'..=b'9'], _) => (at + 2, Part::Exponent),
            _ => return (at, Inside::Nothing),
        };
    }
}

/// The length of the longest strict number that starts `bytes`.
pub fn strict_prefix(bytes: &[u8]) -> usize {
    let first = usize::from(bytes.starts_with(b"-"));
    match bytes[first..] {
        [b'0', b'0'..=b'9', ..] => first + 1,
        [b'0'..=b'9', ..] => strict_end(Text::valid(bytes), first, Part::Integer).0,
        _ => 0,
    }
}

#[cold]
fn respell(text: Text, at: usize) -> Step {
    let rest = text.ahead(at, 512);
    let in_number = |byte: u8| byte.is_ascii_hexdigit() || b"+-._xXoO".contains(&byte);
    let token = &rest[..count(rest, in_number)];
    let (end, token) = (at + token.len(), std::str::from_utf8(token).unwrap_or_default());
    match spelling(token) {
        Ok(("", number))
            if ends_token(text.after(end)) && !(end == text.len() && token.ends_with('.')) =>
        {
            Ok(Move::repair(Rule::NumberSpelling, at..end, number, Effect::VALUE))
        }
        _ if end == text.len() && is_half_number(token) => Err(Halt::Cut),
        _ => Err(Halt::Wrong),
    }
}

fn is_half_number(token: &str) -> bool {
    ["0", "00", "000"].iter().any(|rest| matches!(spelling(&format!("{token}{rest}")), Ok(("", _))))
}

/// A JSON5 or Python number, as JSON spells it.
fn spelling(token: &str) -> IResult<&str, String> {
    let sign = alt((value("", tag("+")), tag("-"), tag("")));
    (sign, alt((with_radix, decimal))).map(|(sign, digits)| format!("{sign}{digits}")).parse(token)
}

fn with_radix(token: &str) -> IResult<&str, String> {
    let prefix = |text, radix| value(radix, tag_no_case(text));
    let radix = alt((prefix("0x", 16), prefix("0o", 8), prefix("0b", 2)));
    // Past 128 bits it is a hash or an address rather than a quantity.
    let convert = |(radix, digits)| Some(u128::from_str_radix(digits, radix).ok()?.to_string());
    map_opt((radix, alphanumeric1), convert).parse(token)
}

fn decimal(token: &str) -> IResult<&str, String> {
    let digits = |least, most| take_while_m_n(least, most, |digit: char| digit.is_ascii_digit());
    // Other groupings, such as 2024_01_15, are more often names than numbers.
    let grouped = recognize((digits(1, 3), many1_count((tag("_"), digits(3, 3)))));
    let no_leading_zero = |digits: &str| digits.len() < 2 || !digits.starts_with('0');
    let integer = verify(alt((grouped, digit0)), no_leading_zero);
    let exponent = recognize((one_of("eE"), opt(one_of("+-")), digit1));
    let number = (integer, opt(preceded(tag("."), digit0)), opt(exponent));
    map_opt(number, |(integer, fraction, exponent): (&str, Option<&str>, Option<&str>)| {
        let mantissa = match (integer.replace('_', ""), fraction) {
            (integer, None | Some("")) if integer.is_empty() => return None,
            (integer, None) => integer,
            (integer, Some(fraction)) => format!("{integer:0>1}.{fraction:0<1}"),
        };
        Some(mantissa + exponent.unwrap_or_default())
    })
    .parse(token)
}
