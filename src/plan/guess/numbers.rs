//! Guesses about numbers that are written for people.

use nom::branch::alt;
use nom::bytes::complete::{tag, take_while_m_n};
use nom::character::complete::digit1;
use nom::combinator::{not, opt, recognize, value};
use nom::multi::many1_count;
use nom::sequence::{preceded, terminated};
use nom::{IResult, Parser};

use super::{GuessContext, Proposal};
use crate::grammar::{Effect, ends_token};
use crate::plan::weights::Cue;
use crate::text::{Slice, first_bytes};

const LONGEST_NUMBER: usize = 64;

/// `1,234.5`, `1.234,5`, `007` or `−3`
pub fn with_separators(context: &GuessContext) -> Option<Proposal> {
    let near = first_bytes(context.rest, LONGEST_NUMBER).utf8_chunks().next()?.valid();
    let (after, number) = number(near).ok()?;
    let written = near.part(..near.len() - after.len());
    if written == number || !ends_token(&context.rest[written.len()..]) {
        return None;
    }
    let could_be_items = !context.state.nest.has_keys() && written.contains([',', ' ']);
    Some(
        context
            .replace(written.len(), number, Effect::VALUE)
            .cue(could_be_items, Cue::NumberCouldBeItems),
    )
}

/// The number that starts `text`, as JSON spells it.
fn number(text: &str) -> IResult<&str, String> {
    let sign = alt((value("-", alt((tag("-"), tag("−")))), value("", tag("+")), tag("")));
    let digits = alt((
        grouped(",", "."),
        // One point alone is a decimal point, as JSON has it.
        terminated(grouped(".", ","), not(tag("."))),
        grouped(" ", ","),
        grouped("'", "."),
        (digit1, opt(preceded(alt((tag("."), tag(","))), digit1))),
    ));
    let spell = |(sign, (integer, fraction)): (&str, (&str, Option<&str>))| {
        if fraction.is_none() && integer.matches('.').count() == 1 {
            return format!("{sign}{}", without_leading_zeros(integer));
        }
        let integer: String = integer.chars().filter(char::is_ascii_digit).collect();
        let fraction = fraction.map(|digits| format!(".{digits}")).unwrap_or_default();
        format!("{sign}{}{fraction}", without_leading_zeros(&integer))
    };
    (sign, digits).map(spell).parse(text)
}

/// Digits in groups of three, and the decimals after them.
fn grouped<'a>(
    separator: &'static str,
    point: &'static str,
) -> impl Parser<&'a str, Output = (&'a str, Option<&'a str>), Error = nom::error::Error<&'a str>> {
    let digits = |least, most| take_while_m_n(least, most, |digit: char| digit.is_ascii_digit());
    let group = (tag(separator), digits(3, 3), not(digit1));
    let integer = recognize((not(tag("0")), digits(1, 3), many1_count(group)));
    (integer, opt(preceded(tag(point), digit1)))
}

fn without_leading_zeros(digits: &str) -> &str {
    let zeros = digits.len() - digits.trim_start_matches('0').len();
    // The zero of `0` or `0.5` stays.
    let keeps_one =
        zeros > 0 && !digits.part(zeros..).starts_with(|digit: char| digit.is_ascii_digit());
    digits.part(zeros - usize::from(keeps_one)..)
}
