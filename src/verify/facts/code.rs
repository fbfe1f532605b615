//! Codes, such as `RE-2026-0042` or an IBAN.

use std::collections::HashSet;
use std::ops::Range;

use regex::Regex;

use super::{Fact, Kind, Surety, Text, number, pattern};
use crate::lazy::Lazy;
use crate::text::{Slice, is_among};
use crate::verify::locale;

/// Before groups of digits, these say that the groups are one code.
const LABELS: &str = "card account acct konto tracking iban bsb abn aadhaar siret siren ssn nhs imei \
    visa mastercard karte carte tarjeta cartao";
/// How words start with two consonants.
const ONSETS: &str = "bl br ch cl cr cz dr dw fl fr gh gl gn gr kh kl kn kr mc pf ph pl pn pr ps rh sc sh \
    sk sl sm sn sp sq st sv sw sz th tr ts tw vl vr wh wr zh zw";

static CHAIN: Lazy<Regex> = Lazy::new(|| pattern(r"[a-z0-9]+(?:(?:[-_/]|[.,:]#)[a-z0-9]*)*"));
static GROUPED: Lazy<Regex> = Lazy::new(|| {
    let iban = r"(?<iban>[a-z]{2}## [a-z0-9]{4}(?: [a-z0-9]?#[a-z0-9]{2,3}){2,7}(?: #{1,3})?)";
    let hardware = r"(?<hardware>[0-9a-f]{2}(?::[0-9a-f]{2}){5})";
    pattern(&format!(r"{iban}|{hardware}|#{{2,6}}(?: #{{2,6}}){{2,7}}"))
});

pub fn read(text: &Text) -> Vec<Fact> {
    if !text.has_digits() {
        return Vec::new();
    }
    let chains = CHAIN.find_iter(text.all()).flat_map(|chain| in_list(text, chain.range()));
    let mut facts = Vec::from_iter(chains.map(|span| Fact::new(span, Kind::Code, true)));
    facts.extend(text.facts(&GROUPED, |found| {
        let start = found.get_match().start();
        let end = found.get_match().end().min(text.folded.cell(text.folded.cell_at(start)).end);
        let span = start..start + text.all().part(start..end).trim_end().len();
        let has_shape = found.name("iban").or(found.name("hardware")).is_some();
        let is_said = span.len() >= 11 && text.is_labelled(&span, LABELS);
        let goes_on = matches!(text.after(&span).as_bytes(), [b',' | b'.', b'0'..=b'9', ..]);
        let is_whole = text.starts_token(&span) && text.ends_token(&span) && !goes_on;
        (is_whole && (has_shape || is_said)).then(|| Fact::new(span, Kind::Code, true))
    }));
    let all = 0..text.all().len();
    if text.is_whole_value(&all) && is_grouped(text.all()) {
        facts.push(Fact::new(all, Kind::Code, true));
    }
    facts
}

/// `2026-03-02T09` and `9AM-5PM` have the shape of codes.
pub fn yield_to_dates(offered: &mut [Fact]) {
    let is_when = |fact: &&Fact| matches!(fact.kind, Kind::Date(_) | Kind::Time(_));
    let sure = offered.iter().filter(is_when).filter(|fact| fact.surety == Surety::Surely);
    let starts = HashSet::<_>::from_iter(sure.map(|fact| fact.span.start));
    for fact in offered.iter_mut().filter(|fact| fact.kind == Kind::Code) {
        if starts.contains(&fact.span.start) {
            fact.surety = Surety::Maybe;
        }
    }
}

/// In `RE-101/RE-102` and `AB-123/XL`, the slash is no part of a code.
fn in_list(text: &Text, chain: Range<usize>) -> Vec<Range<usize>> {
    let written = text.all().part(chain.clone());
    let items = written
        .split('/')
        .scan(chain.start, |at, item| Some(std::mem::replace(at, *at + item.len() + 1)..*at - 1));
    let is_list = written.contains('-')
        && written.split('/').all(|item| item.starts_with(char::is_alphabetic));
    match is_list {
        true => items.filter_map(|item| in_chain(text, item)).collect(),
        false => in_chain(text, chain).into_iter().collect(),
    }
}

/// The code among parts that hyphens or slashes join, without the words or masks at its ends.
fn in_chain(text: &Text, chain: Range<usize>) -> Option<Range<usize>> {
    let written = text.folded.cased.part(chain.clone());
    has_digit(written).then_some(())?;
    let parts = Vec::from_iter(written.split(['-', '_', '/']));
    let is_aside = |part: &&&str| {
        !has_digit(part)
            && (part.contains(char::is_lowercase) || part.bytes().all(|each| each == b'X'))
    };
    let (leading, trailing) = (
        parts.iter().take_while(is_aside).count(),
        parts.iter().rev().take_while(is_aside).count(),
    );
    let len = |parts: &[&str]| parts.iter().map(|part| part.len() + 1).sum::<usize>();
    let (start, end) = (len(&parts[..leading]), len(&parts[..parts.len() - trailing]) - 1);
    let is_code = match &parts[leading..parts.len() - trailing] {
        _ if written.part(start..end).contains([',', '.', ':']) => false,
        [token] => is_mixed(token),
        parts => is_joined(parts, written.part(start..end).contains('/')),
    };
    is_code.then(|| chain.start + start..chain.start + end)
}

/// `4F7K2P` or a hash. `2X500ML` and `EUR1200` are numbers.
fn is_mixed(token: &str) -> bool {
    let lower = token.to_ascii_lowercase();
    let mut runs_of_letters = lower.split(|next: char| next.is_ascii_digit());
    runs_of_letters.next_back();
    let is_around_number = |letters: &str| letters.is_empty() || number::may_stand_before(letters);
    let is_hash = token.len() >= 7 && token.bytes().all(|byte| byte.is_ascii_hexdigit());
    // `FR76...` is an IBAN, and no francs.
    let is_long = token.len() >= 15 && token.starts_with(char::is_alphabetic);
    is_long && !token.contains(char::is_lowercase)
        || token.len() >= 5
            && (is_hash || !token.contains(char::is_lowercase))
            && !runs_of_letters.all(is_around_number)
}

fn is_joined(parts: &[&str], has_slash: bool) -> bool {
    let is_figures = |part: &&str| part.bytes().all(|byte| byte.is_ascii_digit());
    let is_letters = |part: &&str| !has_digit(part);
    let digits = parts.iter().flat_map(|part| part.matches(char::is_numeric)).count();
    let has_zeros = |part: &&str| is_figures(part) && part.len() >= 3 && part.starts_with('0');
    let is_prefix = |part: &&str| {
        is_letters(part)
            && locale::currency(&part.to_ascii_lowercase()).is_none_or(|_| parts.len() > 2)
    };
    let is_formula = |part: &&str| {
        part.contains(char::is_lowercase) && !part.bytes().all(|byte| byte.is_ascii_hexdigit())
    };
    let starts_as_number = |part: &&str| part.starts_with(|first: char| first.is_ascii_digit());
    match parts {
        // `TiO2-SiO2`, `2-for-1`
        _ if parts.iter().any(|part| part.is_empty() || is_formula(part)) => false,
        // `0900-1700`
        [from, to] if [from, to].iter().all(|end| is_figures(end) && end.len() == 4) => {
            parts.iter().any(has_zeros)
                && !parts
                    .iter()
                    .all(|end| end.ends_with(['0', '5']) && *end < "2401" && !end.starts_with("00"))
        }
        _ if parts.iter().any(has_zeros) => true,
        // `FV/123/2026`, but not `BA123/BA456` or `12/24/36`
        _ if has_slash => is_prefix(&parts[0]) && digits >= 3 && parts.iter().any(is_figures),
        // `10KG-15KG`, `6-PACK`
        [first, _] if starts_as_number(first) => parts.iter().any(|part| is_mixed(part)),
        // `IFSC-TVRB0001164` is a label and its code.
        [first, own]
            if is_letters(first) && first.len() > 2 && own.len() >= 11 && !is_figures(own) =>
        {
            false
        }
        // `INV-2041`, but not `COVID-19`
        [first, _] if is_letters(first) => is_prefix(first) && digits >= 3,
        _ if parts.iter().all(is_figures) => digits >= 6,
        // `2-YEAR-OLD`
        _ => !(parts[0].len() <= 2 && is_figures(&parts[0]) && parts[1..].iter().all(is_letters)),
    }
}

/// Whether all of `text` is one code in groups, as a card's number or a tax id is.
fn is_grouped(text: &str) -> bool {
    let is_group = |group: &str| {
        (1..=6).contains(&group.len()) && group.bytes().all(|byte| byte.is_ascii_alphanumeric())
    };
    let digits = text.matches(char::is_numeric).count();
    let letters = text.matches(char::is_alphabetic).count();
    let is_amount = number::whole(text, None).is_some_and(|number| !number.measures.is_empty());
    text.split(' ').count() >= 3
        && text.split(' ').all(is_group)
        && digits >= 8.max(3 * letters)
        && !is_amount
}

/// Whether `word` is a run of capitals that is no word, as `HXKQPL`. A key may say that it is a code.
pub fn is_letters_code(word: &str, is_said_to_be: bool) -> bool {
    let is_vowel = |letter: char| "AEIOUY".contains(letter);
    let is_capitals =
        (5..=12).contains(&word.len()) && word.bytes().all(|each| each.is_ascii_uppercase());
    let is_unspeakable = || {
        let starts_oddly =
            !word.part(..2).contains(is_vowel) && !is_among(&word.as_bytes()[..2], ONSETS);
        let has_lone_q =
            word.as_bytes().windows(2).any(|pair| pair[0] == b'Q' && !b"UAIL".contains(&pair[1]));
        starts_oddly || has_lone_q || word.split(is_vowel).any(|consonants| consonants.len() >= 5)
    };
    is_capitals && (is_said_to_be || word.len() >= 6 && is_unspeakable())
}

fn has_digit(text: &str) -> bool {
    text.contains(|next: char| next.is_ascii_digit())
}

#[test]
fn examples() {
    let rows = [
        ("Rechnung RE-2026-0042.", "RE-2026-0042"),
        ("an INV-123-B-like code", "INV-123-B"),
        ("Faktura FV/123/2026", "FV/123/2026"),
        ("IBAN DE89 3704 0044 0532 0130 00. Total 20", "DE89 3704 0044 0532 0130 00; 20"),
        ("Card 4111 1111 1111 1111", "4111 1111 1111 1111"),
        ("XXXX-XXXX-1234", "1234"),
        ("ref 4F7K2P, commit 3f2a9c1", "4F7K2P; 3f2a9c1"),
        ("MAC 00:1A:2B:10:20:30", "00:1A:2B:10:20:30"),
        ("sort code 12-34-56", "12-34-56"),
        ("6-PACK, COVID-19, 18/24/36", "6; 19; 18; 24; 36"),
        ("TiO2-SiO2", ""),
    ];
    super::examples::check(|kind| matches!(kind, Kind::Code | Kind::Number(_)), &rows);
    assert!(["HXKQPL", "HXKOPL", "AQWERT"].iter().all(|word| is_letters_code(word, false)));
    assert!(
        !["PENDING", "SCHEDULED", "HTTPS", "MYSQL"].iter().any(|word| is_letters_code(word, false))
    );
}
