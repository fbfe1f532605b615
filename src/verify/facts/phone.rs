//! Telephone numbers.

use std::net::Ipv4Addr;
use std::ops::Range;

use regex::{Captures, Regex};

use super::{Fact, Kind, Text, number, pattern};
use crate::lazy::Lazy;
use crate::text::Slice;
use crate::verify::locale;

/// Of a whole number, by E.164. With fewer it is too like any other figure.
const DIGITS: std::ops::RangeInclusive<usize> = 7..=15;
const LABELS: &str = "tel telephone phone ph mobile mob cell call ring fax whatsapp hotline helpline \
    telefon handy portable telefono telefone celular movil telefoon тел телефон 電話 电话 手机 전화";

/// Groups of digits, of which one may be in brackets.
static GROUPS: Lazy<Regex> = Lazy::new(|| {
    pattern(r"(?:\(?\+ ?)?(?:#+\)?[ -]?)?(?:\(#+\)[ -]?)?#+(?:(?:[ ./-]| [/-] )#+){0,7}")
});
/// These need no label: with an area in brackets, North America's, and with a national prefix.
static SURE: Lazy<Regex> = Lazy::new(|| {
    pattern(
        r"^(?:(?:[18] ?)?\(#{2,5}\) ?#{2,}.*|(?:1[-.])?#{3}[-.]#{3}[-.]#{4}|0#{1,4}[ ./-].{7,})$",
    )
});
static AFTER_POSTAL_CODE: Lazy<Regex> =
    Lazy::new(|| pattern(r"^(?<postal>#{5} )(?:#{3}[-.]|\(#{3}\) ?)#{3}[-.]#{4}"));
static STARTS_WITH_DATE: Lazy<Regex> = Lazy::new(|| pattern(r"^##?[./-]##?[./-]#{2,4}(?: |$)"));

pub fn read(text: &Text) -> Vec<Fact> {
    if text.all().bytes().filter(u8::is_ascii_digit).count() < *DIGITS.start() {
        return Vec::new();
    }
    text.facts(&GROUPS, |found| phone(text, found))
}

fn phone(text: &Text, found: &Captures) -> Option<Fact> {
    let start = found.get_match().start();
    let cell_end = text.folded.cell(text.folded.cell_at(start)).end;
    let span = own_part(text.all().part(start..found.get_match().end().min(cell_end)));
    let span = start + span.start..start + span.end;
    let written = text.all().part(span.clone());
    let has_country = written.contains('+');
    // In `+44 (0)20`, the zero is dialled only at home.
    let dialled = if has_country { written.replace("(0)", "") } else { written.to_owned() };
    let digits = String::from_iter(dialled.chars().filter(char::is_ascii_digit));
    let goes_on = matches!(text.after(&span).as_bytes(), [b',' | b':', b'0'..=b'9', ..]);
    // `72100-50` is roubles and kopecks.
    let has_kopecks = written.split_once('-').is_some_and(|(_, last)| last.len() == 2)
        && written.len() == digits.len() + 1;
    if !DIGITS.contains(&digits.len())
        || !text.starts_token(&span)
        || goes_on
        || has_kopecks
        || written.parse::<Ipv4Addr>().is_ok()
    {
        return None;
    }
    let is_amount = has_cents(written) || has_country && digits.len() < 10;
    let is_marked = has_country
        || SURE.is_match(written)
        || text.is_labelled(&span, LABELS) && written.len() > digits.len()
        || text.is_whole_value(&span) && !is_figure(written);
    let is_sure = is_marked && !is_amount && !STARTS_WITH_DATE.is_match(written);
    let number = match digits
        .strip_prefix("00")
        .or(digits.strip_prefix("011").filter(|_| digits.len() > 12))
    {
        Some(abroad) if !has_country && digits.len() > 11 && written.len() > digits.len() => {
            format!("+{abroad}")
        }
        _ if has_country => format!("+{digits}"),
        _ => digits,
    };
    Some(Fact::new(span, Kind::Phone(number), is_sure))
}

/// Without a postal code before it, or a second line after a slash.
fn own_part(groups: &str) -> Range<usize> {
    let digits = |text: &str| text.bytes().filter(u8::is_ascii_digit).count();
    let mut slashes = groups.match_indices('/').map(|(at, _)| at);
    let end =
        slashes.find(|&at| digits(groups.part(..at)) >= *DIGITS.start()).unwrap_or(groups.len());
    let start = AFTER_POSTAL_CODE.captures(groups).map_or(0, |found| found["postal"].len());
    start..groups.part(..end.max(start)).trim_end().len()
}

/// `1 200 000`, or a range.
fn is_figure(written: &str) -> bool {
    let ends = written
        .split_once('-')
        .map(|ends| <[_; 2]>::from(ends).map(|end| number::whole(end, None)));
    match ends {
        Some([Some(from), Some(to)]) => from.readings < to.readings,
        _ => number::whole(written, None).is_some(),
    }
}

/// As a row of figures has, where a telephone number with points has them throughout.
fn has_cents(written: &str) -> bool {
    written.contains('.') && (written.contains(' ') || written.matches('.').count() == 1)
}

/// What two spellings of one number have in common.
pub fn ending(number: &str) -> &str {
    number.part(number.len().saturating_sub(*DIGITS.start())..)
}

/// Whether both dial the same line. One with no country is of `region`, if that is known.
pub fn is_same(one: &str, other: &str, region: Option<&str>) -> bool {
    match (one.strip_prefix('+'), other.strip_prefix('+')) {
        (Some(abroad), None) => dials(other, abroad, region),
        (None, Some(abroad)) => dials(one, abroad, None),
        _ => one == other,
    }
}

fn dials(national: &str, international: &str, region: Option<&str>) -> bool {
    let mut countries =
        locale::dialling().filter(|plan| region.is_none_or(|own| plan.region == own));
    countries.any(|plan| {
        let Some(own) = international.strip_prefix(plan.code) else { return false };
        [own, international].contains(&national) || Some(own) == national.strip_prefix(plan.trunk)
    })
}

#[test]
fn examples() {
    let rows = [
        ("Ask (415) 555-0134.", "4155550134"),
        ("+44 (0)20 7946 0958", "+442079460958"),
        ("0044 20 7946 0958", "+442079460958"),
        ("Tél. : 01.23.45.67.89", "0123456789"),
        ("030 / 1234567", "0301234567"),
        ("Mobile: 98765 43210", "9876543210"),
        ("98765 43210", "9876543210?; 98765; 43210"),
        ("(415) 555-0134  20", "4155550134; 20"),
        ("02/03/2026 08:15", ""),
    ];
    super::examples::check(|kind| matches!(kind, Kind::Phone(_) | Kind::Number(_)), &rows);
    assert!(is_same("+442079460958", "02079460958", Some("GB")));
    assert!(is_same("+390612345678", "0612345678", None));
    assert!(!is_same("+444155550134", "4155550134", Some("US")));
    assert!(!is_same("+4402079460958", "2079460958", None));
    assert!(!is_same("+14155550134", "5550134", None));
}
