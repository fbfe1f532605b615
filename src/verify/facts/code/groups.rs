//! Codes that are written in groups, such as an IBAN, a card's number or a hardware address.

use regex::{Captures, Regex};

use crate::lazy::Lazy;
use crate::text::Slice;
use crate::verify::facts::{Fact, Kind, Text, number, pattern};

/// Before groups of digits, these say that the groups are one code.
const LABELS: &str = "card account acct konto tracking iban bsb abn aadhaar siret siren ssn nhs imei \
    visa mastercard karte carte tarjeta cartao";
/// Shorter groups are numbers even after a label. The spaces count.
const SHORTEST_LABELLED: usize = 11;

static GROUPED: Lazy<Regex> = Lazy::new(|| {
    let iban = r"(?<iban>[a-z]{2}## [a-z0-9]{4}(?: [a-z0-9]?#[a-z0-9]{2,3}){2,7}(?: #{1,3})?)";
    let hardware = r"(?<hardware>[0-9a-f]{2}(?::[0-9a-f]{2}){5})";
    pattern(&format!(r"{iban}|{hardware}|#{{2,6}}(?: #{{2,6}}){{2,7}}"))
});

pub fn read(text: &Text) -> Vec<Fact> {
    let mut facts = text.facts(&GROUPED, |found| code(text, found));
    let all = 0..text.all().len();
    if text.is_whole_value(&all) && is_one_code(text.all()) {
        facts.push(Fact::sure(all, Kind::Code));
    }
    facts
}

fn code(text: &Text, found: &Captures) -> Option<Fact> {
    let start = found.get_match().start();
    let end = found.get_match().end().min(text.folded.cell_around(start).end);
    let span = start..start + text.all().part(start..end).trim_end().len();
    let has_decimals = matches!(text.after(&span).as_bytes(), [b',' | b'.', b'0'..=b'9', ..]);
    if !text.is_whole_tokens(&span) || has_decimals {
        return None;
    }
    let has_known_shape = found.name("iban").is_some() || found.name("hardware").is_some();
    // `Card 4111 1111 1111 1111`
    let is_labelled = span.len() >= SHORTEST_LABELLED && text.is_labelled(&span, LABELS);
    (has_known_shape || is_labelled).then(|| Fact::sure(span, Kind::Code))
}

/// Whether all of a value is one code in groups, as a card's number or a tax id is.
fn is_one_code(value: &str) -> bool {
    const FEWEST_GROUPS: usize = 3;
    const LONGEST_GROUP: usize = 6;
    const FEWEST_DIGITS: usize = 8;
    const DIGITS_PER_LETTER: usize = 3;
    let is_group = |group: &str| {
        (1..=LONGEST_GROUP).contains(&group.len())
            && group.bytes().all(|byte| byte.is_ascii_alphanumeric())
    };
    let is_in_groups = value.split(' ').count() >= FEWEST_GROUPS && value.split(' ').all(is_group);
    let digits = value.matches(char::is_numeric).count();
    let letters = value.matches(char::is_alphabetic).count();
    let is_mostly_digits = digits >= FEWEST_DIGITS && digits >= DIGITS_PER_LETTER * letters;
    // `120 000 000 EUR`
    let is_amount = || number::whole(value, None).is_some_and(|number| !number.measures.is_empty());
    is_in_groups && is_mostly_digits && !is_amount()
}
