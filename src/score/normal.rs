//! Normal forms: what a text is, apart from how it is spelled. Nothing here is fuzzy.

use std::num::NonZeroU64;

use bigdecimal::{BigDecimal, RoundingMode};
use unicode_normalization::UnicodeNormalization;

use super::normalising::{DateOrder, DecimalMark, FieldRules};
use crate::verify::facts::{Measure, date, number};

const LONGEST_NUMBER: usize = 100;
/// How spreadsheets and people write false and true.
const TRUTHS: [&str; 2] = [
    "false no n falsch nein faux non falso não onwaar nee ложь нет 否 いいえ 아니요",
    "true yes y wahr ja vrai oui verdadero verdadeiro vero sí si sì sim waar истина да 是 はい 예",
];
/// A double has 15 sure digits. A number is noise around a shorter one only if that is much shorter.
const SURE_DIGITS: NonZeroU64 = NonZeroU64::new(15).unwrap();
const SHORT_DIGITS: u64 = 12;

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
    /// With its percent sign, or the currencies that it may be in.
    Number(BigDecimal, Vec<Measure>),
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
            _ => date::likely_days(date, language),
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
            (Self::Number(a, one), Self::Number(b, other))
                if one.is_empty() || other.is_empty() =>
            {
                plain(a, one) == plain(b, other)
            }
            (Self::Number(a, one), Self::Number(b, other)) => {
                a == b && one.iter().any(|measure| other.contains(measure))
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
            Self::Number(number, measures) => Self::Number(plain(&number, &measures), Vec::new()),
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

fn plain(number: &BigDecimal, measures: &[Measure]) -> BigDecimal {
    let percent = measures.iter().find(|measure| measure.is_percent());
    percent.map_or_else(|| number.clone(), |percent| percent.base(number).0)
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

/// The number with a decimal point, the number with a decimal comma, and its currencies or its percent
/// sign. A leading zero makes it a code, and a unit a text.
fn readings(text: &str) -> ([Option<BigDecimal>; 2], Vec<Measure>) {
    let figures = text.trim_start_matches(|first: char| !first.is_ascii_digit() && first != '.');
    let is_word = |first: char| first.is_alphabetic();
    // `12b` is a seat, and `rm12` a room.
    let is_code = text.starts_with(is_word) != text.ends_with(is_word)
        && text.chars().all(|each| each.is_ascii_alphanumeric());
    if matches!(figures.as_bytes(), [b'0', b'0'..=b'9', ..])
        || is_code && text.matches(is_word).count() < 3
    {
        return Default::default();
    }
    if text.bytes().all(|byte| byte.is_ascii_digit()) {
        let number = number::decimal(text);
        return ([number.clone(), number], Vec::new());
    }
    let is_kept =
        |measure: &Measure| measure.is_percent() || matches!(measure, Measure::Currency(_));
    let read = ['.', ',']
        .map(|mark| number::whole(text, Some(mark)).filter(|own| own.measures.iter().all(is_kept)));
    let measures = read.iter().flatten().next().map_or(Vec::new(), |own| own.measures.clone());
    (read.map(|own| own?.readings.into_iter().next()), measures)
}
