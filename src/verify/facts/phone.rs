//! Telephone numbers.

use std::net::Ipv4Addr;
use std::ops::Range;

use regex::{Captures, Regex};

use super::chars::count_digits;
use super::{Fact, Kind, Text, number, pattern};
use crate::lazy::Lazy;
use crate::text::Slice;
use crate::verify::locale;

/// With fewer, it is too like any other figure.
const FEWEST_DIGITS: usize = 7;
/// By E.164.
const MOST_DIGITS: usize = 15;
/// With fewer after a plus, it may be a signed amount: `+1 200 000`.
const FEWEST_DIGITS_AFTER_PLUS: usize = 10;
/// What is dialled in place of the plus, each with the fewest digits of a number that starts so.
const EXIT_CODES: [(&str, usize); 2] = [("00", 12), ("011", 13)];
const LABELS: &str = "tel telephone phone ph mobile mob cell call ring fax whatsapp hotline helpline \
    telefon handy portable telefono telefone celular movil telefoon тел телефон 電話 电话 手机 전화";

/// Groups of digits, of which one may be in brackets.
static GROUPS: Lazy<Regex> = Lazy::new(|| {
    pattern(r"(?:\(?\+ ?)?(?:#+\)?[ -]?)?(?:\(#+\)[ -]?)?#+(?:(?:[ ./-]| [/-] )#+){0,7}")
});
/// The forms that need no label: `(415) 555-0134`, `415-555-0134` and `030 / 1234567`.
static SURE: Lazy<Regex> = Lazy::new(|| {
    pattern(
        r"^(?:(?:[18] ?)?\(#{2,5}\) ?#{2,}.*|(?:1[-.])?#{3}[-.]#{3}[-.]#{4}|0#{1,4}[ ./-].{7,})$",
    )
});
/// `94105 415-555-0134`
static AFTER_POSTAL_CODE: Lazy<Regex> =
    Lazy::new(|| pattern(r"^(?<postal>#{5} )(?:#{3}[-.]|\(#{3}\) ?)#{3}[-.]#{4}"));
static STARTS_WITH_DATE: Lazy<Regex> = Lazy::new(|| pattern(r"^##?[./-]##?[./-]#{2,4}(?: |$)"));

pub fn read(text: &Text) -> Vec<Fact> {
    if count_digits(text.all()) < FEWEST_DIGITS {
        return Vec::new();
    }
    text.facts(&GROUPS, |found| phone(text, found))
}

fn phone(text: &Text, found: &Captures) -> Option<Fact> {
    let start = found.get_match().start();
    let end = found.get_match().end().min(text.folded.cell_around(start).end);
    let own = own_part(text.all().part(start..end));
    let span = start + own.start..start + own.end;
    let number = Written::new(text.at(&span));
    let goes_on = matches!(text.after(&span).as_bytes(), [b',' | b':', b'0'..=b'9', ..]);
    if !number.is_possible() || !text.starts_token(&span) || goes_on {
        return None;
    }
    let is_marked = number.has_country
        || SURE.is_match(number.text)
        || text.is_labelled(&span, LABELS) && number.has_marks()
        || text.is_whole_value(&span) && !is_figure(number.text);
    let is_sure = is_marked && !number.may_be_amount() && !STARTS_WITH_DATE.is_match(number.text);
    Some(Fact::new(span, Kind::Phone(number.into_dialled()), is_sure))
}

/// Groups of digits that may be a telephone number.
struct Written<'a> {
    text: &'a str,
    /// Only those that are dialled.
    digits: String,
    has_country: bool,
}

impl<'a> Written<'a> {
    fn new(text: &'a str) -> Self {
        let has_country = text.contains('+');
        // In `+44 (0)20`, the zero is dialled only at home.
        let mut digits = if has_country { text.replace("(0)", "") } else { text.to_owned() };
        digits.retain(|each| each.is_ascii_digit());
        Self { text, digits, has_country }
    }

    fn has_marks(&self) -> bool {
        self.text.len() > self.digits.len()
    }

    fn is_possible(&self) -> bool {
        // `72100-50` is roubles and kopecks.
        let has_kopecks = self.text.len() == self.digits.len() + 1
            && self.text.split_once('-').is_some_and(|(_, last)| last.len() == 2);
        (FEWEST_DIGITS..=MOST_DIGITS).contains(&self.digits.len())
            && !has_kopecks
            && self.text.parse::<Ipv4Addr>().is_err()
    }

    fn may_be_amount(&self) -> bool {
        let points = self.text.matches('.').count();
        // `120.00 350.00` is a row of prices. A telephone number with points has them throughout.
        let has_cents = points == 1 || points > 1 && self.text.contains(' ');
        has_cents || self.has_country && self.digits.len() < FEWEST_DIGITS_AFTER_PLUS
    }

    /// Its digits, after a plus if they start with a country's code.
    fn into_dialled(self) -> String {
        if self.has_country {
            return format!("+{}", self.digits);
        }
        // `0044 20 7946 0958`
        for (exit_code, fewest_digits) in EXIT_CODES {
            if let Some(abroad) = self.digits.strip_prefix(exit_code)
                && self.digits.len() >= fewest_digits
                && self.has_marks()
            {
                return format!("+{abroad}");
            }
        }
        self.digits
    }
}

/// The part of `groups` without a postal code before it, or a second line after a slash.
fn own_part(groups: &str) -> Range<usize> {
    let mut slashes = groups.match_indices('/').map(|(at, _)| at);
    let ends_number = |&at: &usize| count_digits(groups.part(..at)) >= FEWEST_DIGITS;
    let end = slashes.find(ends_number).unwrap_or(groups.len());
    let start = AFTER_POSTAL_CODE.captures(groups).map_or(0, |found| found["postal"].len());
    start..groups.part(..end.max(start)).trim_end().len()
}

/// Whether it reads as a number or a rising range: `1 200 000` or `1000-2000`.
fn is_figure(written: &str) -> bool {
    if let Some((from, to)) = written.split_once('-')
        && let Some(from) = number::whole(from, None)
        && let Some(to) = number::whole(to, None)
    {
        return from.readings < to.readings;
    }
    number::whole(written, None).is_some()
}

/// What two spellings of one number have in common.
pub fn ending(number: &str) -> &str {
    number.part(number.len().saturating_sub(FEWEST_DIGITS)..)
}

/// Whether both dial the same line. If the source's has no country, it is of `region`, where that is known.
pub fn is_same(wanted: &str, in_source: &str, region: Option<&str>) -> bool {
    match (wanted.strip_prefix('+'), in_source.strip_prefix('+')) {
        (Some(abroad), None) => dials(in_source, abroad, region),
        (None, Some(abroad)) => dials(wanted, abroad, None),
        _ => wanted == in_source,
    }
}

/// Whether `national` is how `international` is written at home: `02079460958` for `442079460958`.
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
