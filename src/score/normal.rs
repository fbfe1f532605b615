//! Normal forms: what a text is, apart from how it is spelled. Nothing here is fuzzy.

use std::num::NonZeroU64;

use bigdecimal::{BigDecimal, RoundingMode};
use regex::Regex;
use unicode_normalization::UnicodeNormalization;

use super::normalising::{DateOrder, DecimalMark, FieldRules};
use crate::lazy::Lazy;
use crate::text::is_among;
use crate::verify::{self, DateScope, read_date};

const LONGEST_NUMBER: usize = 100;
const PERCENT: &str = "%";
/// How spreadsheets and people write false and true.
const TRUTHS: [&str; 2] = [
    "false no n falsch nein faux non falso não onwaar nee ложь нет 否 いいえ 아니요",
    "true yes y wahr ja vrai oui verdadero verdadeiro vero sí si sì sim waar истина да 是 はい 예",
];
/// A double has 15 sure digits. A number is noise around a shorter one only if that is much shorter.
const SURE_DIGITS: NonZeroU64 = NonZeroU64::new(15).unwrap();
const SHORT_DIGITS: u64 = 12;

/// With a point as the decimal mark. A leading zero makes it a code.
static NUMBER: Lazy<Regex> = Lazy::new(|| {
    let groups = r"[1-9][0-9]{0,2}(?:(?:,[0-9]{2})*(?:,[0-9]{3})+|(?:[ '’][0-9]{3})+)";
    let number = format!(
        r"^[+-]?(?:(?:0|[1-9][0-9]*|{groups})(?:\.[0-9]+)?|\.[0-9]+)(?:e[+-]?[0-9]{{1,4}})?$"
    );
    Regex::new(&number).expect("a valid pattern")
});

/// What is known of how dates and numbers are written.
#[derive(Clone, Copy, Default)]
pub struct Spelling {
    pub order: Option<DateOrder>,
    pub decimal: Option<DecimalMark>,
    pub language: Option<&'static str>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Normal {
    Text(String),
    /// With its percent sign, or the codes of the currencies that it may be in.
    Number(BigDecimal, Option<&'static str>),
    /// As JSON has it. A word is one only beside that, since `no` may be Norway.
    Truth(bool),
    Date(jiff::civil::Date),
    /// These two have two readings.
    AmbiguousNumber(String),
    AmbiguousDate(String),
    List(Vec<Normal>),
    Members(Vec<(String, Normal)>),
}

impl Spelling {
    pub fn of_rules(rules: &FieldRules) -> Self {
        Self { order: rules.dates, decimal: rules.decimal, language: rules.language }
    }

    pub fn or(self, other: Self) -> Self {
        Self { order: self.order.or(other.order), decimal: self.decimal.or(other.decimal), ..self }
    }

    /// What `text` shows by having only one reading.
    pub fn shown_by(text: &str) -> Self {
        if text.len() > 40
            || !text.contains(['.', ',', '/', '-'])
            || !text.contains(|digit: char| digit.is_ascii_digit())
        {
            return Self::default();
        }
        let mut parts = text.split(['/', '-', '.', ' ']).map(|part| part.parse::<u16>().ok());
        let order = match [(); 3].map(|()| parts.next().flatten()) {
            [Some(13..=31), Some(1..=12), Some(_)] => Some(DateOrder::DayFirst),
            [Some(1..=12), Some(13..=31), Some(_)] => Some(DateOrder::MonthFirst),
            _ => None,
        };
        let decimal = match readings(&fold(text)).0 {
            [Some(_), None] => Some(DecimalMark::Point),
            [None, Some(_)] => Some(DecimalMark::Comma),
            _ => None,
        };
        Self { order, decimal, language: None }
    }

    /// What all that show anything agree on.
    pub fn agreed(shown: impl Iterator<Item = Self>) -> Self {
        fn only<T: PartialEq + Copy>(seen: &[T]) -> Option<T> {
            seen.first().copied().filter(|first| seen.iter().all(|other| other == first))
        }
        let (mut orders, mut decimals) = (Vec::new(), Vec::new());
        for Self { order, decimal, .. } in shown {
            orders.extend(order);
            decimals.extend(decimal);
        }
        Self { order: only(&orders), decimal: only(&decimals), language: None }
    }
}

impl Normal {
    pub fn of_text(text: &str, rules: &FieldRules, spelling: Spelling) -> Self {
        let text = fold(
            &rules.strip.as_ref().map_or(text.into(), |pattern| pattern.replace_all(text, "")),
        );
        if rules.as_text
            || text.len() > LONGEST_NUMBER
            || !text.contains(|digit: char| digit.is_ascii_digit())
        {
            return Self::Text(text);
        }
        match (readings(&text), spelling.decimal) {
            (([None, None], _), _) => Self::of_date(text, spelling),
            // This is a number as JSON has it, unless something shows otherwise.
            (([Some(point), Some(comma)], _), None) if point != comma && text.contains(',') => {
                Self::AmbiguousNumber(text)
            }
            (([_, Some(number)], unit), Some(DecimalMark::Comma))
            | (([Some(number), _] | [_, Some(number)], unit), _) => {
                Self::Number(without_noise(number), unit)
            }
        }
    }

    fn of_date(text: String, Spelling { order, language, .. }: Spelling) -> Self {
        if let Some(iban) = iban(&text) {
            return Self::Text(iban);
        }
        let midnights = ["t00:00:00z", "t00:00:00", " 00:00:00", " 00:00", " 0:00"];
        let date =
            midnights.iter().find_map(|midnight| text.strip_suffix(midnight)).unwrap_or(&text);
        let days = match date.parse() {
            Ok(day) if date.len() == "2026-10-28".len() => vec![day],
            // Most texts with a digit are names, and looking for a date in each would take seconds.
            _ if date.bytes().filter(u8::is_ascii_digit).count() < 3 => Vec::new(),
            _ => read_date(
                &with_century(date).unwrap_or(date.to_owned()),
                DateScope::Value,
                language,
            ),
        };
        match (&days[..], order) {
            ([day], _)
            | ([day, _], Some(DateOrder::DayFirst))
            | ([_, day], Some(DateOrder::MonthFirst)) => Self::Date(*day),
            ([_, _], None) => Self::AmbiguousDate(text),
            _ => Self::Text(text),
        }
    }

    /// A currency that only one side names is no difference, and `19%` is 0.19.
    pub fn matches(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Number(a, unit), Self::Number(b, None))
            | (Self::Number(b, None), Self::Number(a, unit)) => {
                *b == if *unit == Some(PERCENT) { a / BigDecimal::from(100) } else { a.clone() }
            }
            (Self::Number(a, Some(one)), Self::Number(b, Some(other))) => {
                a == b && one.split(' ').any(|code| is_among(code.as_bytes(), other))
            }
            (Self::Truth(truth), Self::Text(word)) | (Self::Text(word), Self::Truth(truth)) => {
                TRUTHS[usize::from(*truth)].split(' ').any(|known| known == word)
            }
            _ => self == other,
        }
    }

    /// The same for all that match each other, and for little else.
    pub fn rough(self) -> Self {
        match self {
            Self::Number(number, Some(PERCENT)) => {
                Self::Number(number / BigDecimal::from(100), None)
            }
            Self::Number(number, _) => Self::Number(number, None),
            Self::Text(word) => {
                let truth = [false, true]
                    .map(Self::Truth)
                    .into_iter()
                    .find(|truth| word.len() < 16 && truth.matches(&Self::Text(word.clone())));
                truth.unwrap_or(Self::Text(word))
            }
            other => other,
        }
    }
}

/// `95.76000000000002` is how a double may come to 95.76.
fn without_noise(number: BigDecimal) -> BigDecimal {
    if !(SURE_DIGITS.get() + 1..=17).contains(&number.digits())
        || number.fractional_digit_count() < 4
    {
        return number;
    }
    let rounded = number.with_precision_round(SURE_DIGITS, RoundingMode::HalfEven).normalized();
    if rounded.digits() <= SHORT_DIGITS { rounded } else { number }
}

/// Without its spaces, if `text` has the shape of one.
fn iban(text: &str) -> Option<String> {
    let has_start =
        matches!(text.as_bytes(), [b'a'..=b'z', b'a'..=b'z', b'0'..=b'9', b'0'..=b'9', ..]);
    let joined = has_start.then(|| text.replace(' ', ""))?;
    let is_it = (15..=34).contains(&joined.len())
        && joined.bytes().all(|byte| byte.is_ascii_alphanumeric());
    is_it.then_some(joined)
}

/// Without case, runs of white space, or punctuation at the end.
pub fn fold(text: &str) -> String {
    let spaced = text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase();
    let composed = if spaced.is_ascii() { spaced } else { spaced.nfc().map(narrow).collect() };
    match composed.trim_end_matches(|mark| ".,;:!?。… ".contains(mark)) {
        "" => composed,
        trimmed => trimmed.to_owned(),
    }
}

/// The full-width block repeats ASCII at a fixed distance.
fn narrow(character: char) -> char {
    match character {
        '！'..='～' => char::from((u32::from(character) - 0xFEE0) as u8),
        _ => character,
    }
}

/// The number with a decimal point, the number with a decimal comma, and its unit.
fn readings(text: &str) -> ([Option<BigDecimal>; 2], Option<&'static str>) {
    let mut bare = text.replace('−', "-");
    let is_amount = |inner: &&str| !inner.bytes().all(|byte| byte.is_ascii_digit());
    if let Some(inner) =
        bare.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')).filter(is_amount)
    {
        bare = format!("-{inner}");
    }
    let (unit, bare) =
        without_unit(&bare).map_or((None, bare.clone()), |(unit, rest)| (Some(unit), rest));
    let swapped: String = bare
        .chars()
        .map(|mark| match mark {
            '.' => ',',
            ',' => '.',
            other => other,
        })
        .collect();
    let read = |text: String| {
        NUMBER
            .is_match(&text)
            .then(|| text.replace([',', ' ', '\'', '’'], "").parse().ok())
            .flatten()
    };
    ([read(bare), read(swapped)], unit)
}

/// The unit on either side of a number, and the number with its sign.
fn without_unit(text: &str) -> Option<(&'static str, String)> {
    let is_figure = |mark: char| mark.is_ascii_digit() || "+-".contains(mark);
    let (sign, rest) = text.split_at(usize::from(text.starts_with(['+', '-'])));
    let (start, end) = (rest.find(is_figure)?, rest.rfind(is_figure)? + 1);
    let (unit, number) = match (&rest[..start], &rest[end..]) {
        // The point of `$.50` is the number's.
        (unit, "") if unit.ends_with('.') && !unit.contains(char::is_alphabetic) => {
            (&unit[..start - 1], &rest[start - 1..])
        }
        (unit, "") => (unit, &rest[start..]),
        ("" | ".", unit) => (unit, &rest[..end]),
        _ => return None,
    };
    let unit = Some(unit.trim().trim_end_matches('.')).filter(|unit| !unit.is_empty())?;
    let unit = if unit == PERCENT { PERCENT } else { verify::currency(&verify::fold(unit))?.codes };
    Some((unit, [sign, number].concat()))
}

/// `10/28/26` and `28-oct-26`, as spreadsheets shorten them. With points it may be a version.
fn with_century(date: &str) -> Option<String> {
    let (head, year) = date.rsplit_once(['/', '-', '.'])?;
    let parts: Vec<_> = head.split(['/', '-', '.']).collect();
    let is_short = matches!(parts[..], [first, second] if first.len() <= 2 && (!date.contains('.') || first.len() + second.len() == 4));
    let year = year.parse::<u16>().ok().filter(|_| is_short && year.len() == 2)?;
    Some(format!("{}{}", &date[..=head.len()], year + if year < 69 { 2000 } else { 1900 }))
}
