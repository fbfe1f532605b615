//! Takes a value apart into the things that can be looked for in a source.

use std::ops::Range;

use bigdecimal::BigDecimal;
use regex::Regex;

use super::folded::Folded;
use super::habits::Habits;
use super::numbers;
use super::words::{stands_alone, tokens};
use crate::json::{self, Node, decode};
use crate::lazy::Lazy;
use crate::verify::dates::{self, Date, Scope};
use crate::verify::{fold, times};

const EMAIL: &str = r"[a-z0-9._%+'-]+@[a-z0-9-]+(?:\.[a-z0-9-]+)+";
const URL: &str = r#"(?:[a-z][a-z0-9+]*://|www\.)[!#-&(-;=?-Z_a-z~]+"#;
const BARE_URL: &str = r#"[a-z0-9-]+(?:\.[a-z0-9-]+)*\.[a-z]{2,}(?:[/?#:][!#-&(-;=?-Z_a-z~]*)?"#;

/// In a value, a host needs a path and a well-known ending to tell it from a file name.
const HOST_AND_PATH: &str =
    r#"[a-z0-9-]+(?:\.[a-z0-9-]+)*\.(?:com|org|net|io|gov|edu|example)/[!#-&(-;=?-Z_a-z~]*"#;

static IN_VALUE: Lazy<Regex> =
    Lazy::new(|| Regex::new(&format!("{URL}|{EMAIL}|{HOST_AND_PATH}")).expect("a valid pattern"));
static PHONE: Lazy<Regex> = Lazy::new(|| {
    Regex::new(r"\+[0-9][0-9 ()-]+[0-9]|^\(?[0-9]+\)?(?:[ -][0-9]+)+$").expect("a valid pattern")
});
static IBAN: Lazy<Regex> = Lazy::new(|| {
    Regex::new(
        r"(?-u:\b)[a-z]{2}[0-9]{2} [a-z0-9]{4}(?: [0-9][a-z0-9]{3}){2,}(?: [0-9]{1,3})?(?-u:\b)",
    )
    .expect("a valid pattern")
});
static IN_SOURCE: Lazy<Regex> =
    Lazy::new(|| Regex::new(&format!("{URL}|{EMAIL}|{BARE_URL}")).expect("a valid pattern"));

pub struct Atom {
    pub kind: Kind,
    /// As written, folded.
    pub text: String,
}

#[derive(Clone, PartialEq)]
pub enum Kind {
    Number(Vec<BigDecimal>),
    /// A number among words, which may give it a sign or a scale.
    Digits(Vec<BigDecimal>),
    Date(Vec<Date>),
    Time(Vec<u32>),
    /// A URL or an e-mail address.
    Address,
    /// One word with a digit in it.
    Identifier,
    Word,
}

impl Atom {
    /// Its spelling in `string`, the value that it came from, where folding changed only the case.
    pub fn as_written<'a>(&'a self, string: &'a str) -> &'a str {
        string
            .to_ascii_lowercase()
            .find(&self.text)
            .map_or(&self.text, |at| &string[at..at + self.text.len()])
    }
}

impl Kind {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Number(_) | Self::Digits(_) => "number",
            Self::Date(_) => "date",
            Self::Time(_) => "time",
            Self::Address => "address",
            Self::Identifier => "identifier",
            Self::Word => "word",
        }
    }
}

/// The parts of a string or a number. Other values have none.
pub fn atoms_of(node: Node) -> Vec<Atom> {
    match node.kind() {
        json::Kind::String => in_text(fold(&decode(node.text()))),
        json::Kind::Scalar if !node.text().starts_with(['t', 'f', 'n']) => {
            vec![Atom {
                kind: Kind::Number(numbers::decimal(node.text()).into_iter().collect()),
                text: node.text().to_owned(),
            }]
        }
        _ => Vec::new(),
    }
}

fn in_text(text: String) -> Vec<Atom> {
    let (mut atoms, mut rest) = (Vec::new(), text.clone().into_bytes());
    // What one kind has claimed is blanked out for the kinds after it.
    let mut claim = |span: Range<usize>, kind: Option<Kind>| {
        if rest[span.clone()] == text.as_bytes()[span.clone()] {
            atoms.extend(kind.map(|kind| Atom { kind, text: text[span.clone()].to_owned() }));
            rest[span].fill(b' ');
        }
    };
    if text.contains(['@', '/']) || text.contains("www.") {
        IN_VALUE.find_iter(&text).for_each(|address| claim(address.range(), Some(Kind::Address)));
    }
    if text.contains(|character: char| character.is_ascii_digit())
        && text.len() > 2
        && numbers::decimal(&text).is_none()
    {
        let is_in_code = |span: &Range<usize>| {
            text[..span.start].ends_with(['-', '/', '_'])
                || text[span.end..].starts_with(['-', '/', '_'])
        };
        for mention in dates::mentions(&text, Scope::Value, None)
            .into_iter()
            .filter(|mention| !is_in_code(&mention.span))
        {
            claim(
                mention.span,
                Some(Kind::Date(mention.readings.into_iter().map(|(_, date)| date).collect())),
            );
        }
        for (span, readings) in times::times(&text)
            .filter(|(span, _)| text[span.clone()].contains(|c: char| c.is_ascii_digit()))
        {
            // Midnight is how a timestamp says that it has no time.
            claim(
                span.clone(),
                (!text[span].starts_with("t00:00:00")).then_some(Kind::Time(readings)),
            );
        }
    }

    if let Some(phone) =
        PHONE.find(&text).filter(|phone| phone.as_str().matches(char::is_numeric).count() >= 7)
    {
        claim(phone.range(), Some(Kind::Identifier));
    }

    if let Some(code) =
        is_grouped(&text).then_some(0..text.len()).or_else(|| Some(IBAN.find(&text)?.range()))
    {
        claim(code, Some(Kind::Identifier));
    }
    if let Some(amount) = (rest == text.as_bytes()).then(|| amount(&text)).flatten() {
        return vec![Atom { kind: Kind::Number(amount), text }];
    }

    let rest = String::from_utf8_lossy(&rest);
    for word in
        rest.split(|character| " ()[]{}<>=;|\"".contains(character) || stands_alone(character))
    {
        let word = word.trim_end_matches(|last: char| !last.is_alphanumeric() && last != '%');
        match word.contains(|character: char| character.is_ascii_digit()) {
            true => atoms.extend(with_digits(word)),
            false => atoms.extend(
                tokens(word).map(|token| Atom { kind: Kind::Word, text: word[token].to_owned() }),
            ),
        }
    }
    atoms.extend(
        rest.chars()
            .filter(|&character| stands_alone(character) && character.is_alphanumeric())
            .map(|character| Atom { kind: Kind::Word, text: character.into() }),
    );
    if atoms.len() > 1 {
        for atom in &mut atoms {
            if let Kind::Number(readings) = &mut atom.kind {
                atom.kind = Kind::Digits(std::mem::take(readings));
            }
        }
    }
    atoms
}

/// Whether all of `text` is one code in groups, as a card's number or a tax id is.
fn is_grouped(text: &str) -> bool {
    let is_group = |group: &str| {
        (1..=6).contains(&group.len()) && group.bytes().all(|byte| byte.is_ascii_alphanumeric())
    };
    let (digits, letters) =
        (text.matches(char::is_numeric).count(), text.matches(char::is_alphabetic).count());
    let starts_iban = matches!(
        text.as_bytes(),
        [
            b'a'..=b'z',
            b'a'..=b'z',
            b'0'..=b'9',
            b'0'..=b'9',
            b' ',
            _,
            _,
            _,
            _,
            b' ',
            b'0'..=b'9',
            ..
        ]
    );
    text.split(' ').count() >= 3
        && text.split(' ').all(is_group)
        && (digits >= 8 && digits >= 3 * letters || starts_iban && digits >= letters)
}

/// The readings of `text`, if all of it is one number, with its sign, its scale and its currency.
fn amount(text: &str) -> Option<Vec<BigDecimal>> {
    // `12B` is a seat far more often than twelve billion, and `FR76...` an IBAN and no francs.
    let is_code = text.bytes().all(|byte| byte.is_ascii_alphanumeric());
    (text.len() <= 40
        && !is_code
        && numbers::decimal(text).is_none()
        && text.contains(|next: char| next.is_ascii_digit()))
    .then_some(())?;
    let habits = Habits::unknown(text);
    let [mention] = <[_; 1]>::try_from(numbers::mentions(&Folded::new(text), &habits)).ok()?;
    let is_mark = |next: char| " +-(),./%△▲".contains(next);
    let is_bare = |side: &str| {
        let side = side.trim_matches(is_mark);
        side.is_empty() || numbers::currency_after(side).is_some_and(|(_, rest)| rest.is_empty())
    };
    // With several marks and no one reading, it is a version or a code.
    let is_number =
        numbers::runs(text, 0).all(|run| numbers::readings(&text[run]).iter().any(Option::is_some));
    let is_all =
        is_number && is_bare(&text[..mention.span.start]) && is_bare(&text[mention.span.end..]);
    Some(mention.readings).filter(|readings| is_all && !readings.is_empty())
}

/// A number, a short range of two, or else an identifier.
fn with_digits(word: &str) -> Vec<Atom> {
    let number = |text: &str| {
        Some(Atom { kind: Kind::Number(numbers::in_value(text)?), text: text.to_owned() })
    };
    let number = |text: &str| {
        number(text).filter(|_| !matches!(text.as_bytes(), [b'0', b'0'..=b'9', b'0'..=b'9', ..]))
    };
    let range = || {
        let (from, to) = word.split_once('-').filter(|(from, to)| from.len() + to.len() < 7)?;
        Some(vec![number(from)?, number(to)?])
    };
    number(word)
        .map(|atom| vec![atom])
        .or_else(range)
        .unwrap_or_else(|| vec![Atom { kind: Kind::Identifier, text: word.to_owned() }])
}

/// An address without what people add or leave out freely.
pub fn bare_address(address: &str) -> &str {
    let address =
        address.strip_prefix("https://").or(address.strip_prefix("http://")).unwrap_or(address);
    address
        .trim_start_matches('\'')
        .trim_start_matches("www.")
        .trim_end_matches(['/', '.', ',', ';', ':', '!', '?', ')', '*'])
}

pub fn addresses_in_source(text: &str) -> impl Iterator<Item = (String, usize)> {
    IN_SOURCE
        .find_iter(text)
        .map(|address| (bare_address(address.as_str()).to_owned(), address.start()))
}
