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
use crate::text::{PIECE, Text, count, leading};

/// A longer number is read only if it is strict.
const LONGEST_RESPELLED: usize = 512;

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
    let starts_strictly = match text.ahead(first, 2) {
        [b'0', b'0'..=b'9'] => false,
        digits => matches!(digits, [b'0'..=b'9', ..]),
    };
    if !starts_strictly {
        return respell(text, at);
    }
    let (end, inside) = strict_end(text, first, Part::Integer);
    // JSON5 allows `5.`
    let has_bare_point =
        end - at < PIECE && text.get(end) == Some(b'.') && !text.bytes[at..end].contains(&b'.');
    if !has_bare_point && (inside != Inside::Nothing || ends_token(text.after(end))) {
        return Ok(Move::plain(end, Effect::Value(inside)));
    }
    respell(text, at)
}

/// Goes on with a number that is longer than a piece.
pub fn rest(text: Text, at: usize, part: Part) -> Step {
    let (end, inside) = strict_end(text, at, part);
    Ok(Move::plain(end, Effect::Enter(inside)))
}

/// Where the number that is in `part` at `at` ends, or where a piece of it does.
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
    let in_number = |byte: u8| byte.is_ascii_hexdigit() || b"+-._xXoO".contains(&byte);
    let token = leading(text.ahead(at, LONGEST_RESPELLED), in_number);
    let end = at + token.len();
    let token = std::str::from_utf8(token).unwrap_or_default();
    let ends_text = end == text.len();
    let is_cut_at_point = ends_text && token.ends_with('.');
    if let Ok(("", number)) = spelling(token)
        && ends_token(text.after(end))
        && !is_cut_at_point
    {
        return Ok(Move::repair(Rule::NumberSpelling, at..end, number, Effect::VALUE));
    }
    Err(if ends_text && is_half_number(token) { Halt::Cut } else { Halt::Wrong })
}

/// Whether more digits would make a number of `token`: `1e` needs one, and `1_` needs three.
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
            // An empty side of the point is padded with a zero.
            (integer, Some(fraction)) => format!("{integer:0>1}.{fraction:0<1}"),
        };
        Some(mantissa + exponent.unwrap_or_default())
    })
    .parse(token)
}
