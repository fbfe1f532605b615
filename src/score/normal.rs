//! Normal forms: what a text is, apart from how it is spelled. Nothing here is fuzzy.

use std::num::NonZeroU64;
use std::ops::RangeInclusive;

use bigdecimal::{BigDecimal, RoundingMode};
use unicode_normalization::UnicodeNormalization;

use super::normalising::{DateOrder, DecimalMark, FieldRules};
use crate::verify::facts::{Measure, date, number};

/// A longer text is not read as a number or a date.
const LONGEST_NUMBER: usize = 100;
/// A longer cell says nothing of how its column is written.
const LONGEST_SAMPLE: usize = 40;
/// How spreadsheets and people write false and true.
const FALSE_WORDS: &str =
    "false no n falsch nein faux non falso não onwaar nee ложь нет 否 いいえ 아니요";
const TRUE_WORDS: &str =
    "true yes y wahr ja vrai oui verdadero verdadeiro vero sí si sì sim waar истина да 是 はい 예";
/// A bound, in bytes, on the words of those two lists.
const LONGEST_TRUTH: usize = 15;
/// What a spreadsheet or a program puts after a date that has no time, once folded.
const MIDNIGHTS: [&str; 5] = ["t00:00:00z", "t00:00:00", " 00:00:00", " 00:00", " 0:00"];
/// Most texts with fewer digits are names, and looking for a date in each would take seconds.
const FEWEST_DATE_DIGITS: usize = 3;
const IBAN_LENGTHS: RangeInclusive<usize> = 15..=34;
/// Fewer letters beside digits make a code. So many may name a currency.
const CURRENCY_LETTERS: usize = 3;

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
    /// JSON's `true` or `false`. A word counts as one only beside these, since `no` may be Norway.
    Truth(bool),
    Date(jiff::civil::Date),
    /// Such as `1,200`.
    AmbiguousNumber(String),
    /// Such as `03/04/2026`.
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
        if text.len() > LONGEST_SAMPLE || !text.contains(['.', ',', '/', '-']) || !has_digit(text) {
            return Self::default();
        }
        let mut parts = text.split(['/', '-', '.', ' ']).map(|part| part.parse::<u16>().ok());
        let mut next = || parts.next().flatten();
        let order = match [next(), next(), next()] {
            [Some(13..=31), Some(1..=12), Some(_)] => Some(DateOrder::DayFirst),
            [Some(1..=12), Some(13..=31), Some(_)] => Some(DateOrder::MonthFirst),
            _ => None,
        };
        let Readings { with_point, with_comma, .. } = Readings::of(&fold(text));
        let decimal = match (with_point, with_comma) {
            (Some(_), None) => Some(DecimalMark::Point),
            (None, Some(_)) => Some(DecimalMark::Comma),
            _ => None,
        };
        Self { order, decimal, language: None }
    }

    /// What the spellings agree on. One that shows nothing has no say.
    pub fn agreed(shown: impl Iterator<Item = Self>) -> Self {
        fn only<T: PartialEq + Copy>(seen: &[T]) -> Option<T> {
            let (first, others) = seen.split_first()?;
            others.iter().all(|other| other == first).then_some(*first)
        }
        let mut orders = Vec::new();
        let mut decimals = Vec::new();
        for Self { order, decimal, .. } in shown {
            orders.extend(order);
            decimals.extend(decimal);
        }
        Self { order: only(&orders), decimal: only(&decimals), language: None }
    }
}

impl Normal {
    pub fn of_text(text: &str, rules: &FieldRules, spelling: Spelling) -> Self {
        let text = match &rules.strip {
            Some(pattern) => fold(&pattern.replace_all(text, "")),
            None => fold(text),
        };
        if rules.as_text || text.len() > LONGEST_NUMBER || !has_digit(&text) {
            return Self::Text(text);
        }
        let Readings { with_point, with_comma, measures } = Readings::of(&text);
        let number = match (with_point, with_comma, spelling.decimal) {
            (None, None, _) => return Self::of_date(text, spelling),
            // `1,200` is unclear, but `1.200` is read as JSON has it unless something shows
            // otherwise.
            (Some(point), Some(comma), None) if point != comma && text.contains(',') => {
                return Self::AmbiguousNumber(text);
            }
            (Some(_), Some(number), Some(DecimalMark::Comma)) => number,
            (Some(number), _, _) | (None, Some(number), _) => number,
        };
        Self::Number(without_noise(number), measures)
    }

    /// For a folded text that has digits and is no number.
    fn of_date(text: String, Spelling { order, language, .. }: Spelling) -> Self {
        if let Some(iban) = iban(&text) {
            return Self::Text(iban);
        }
        let days = days_of(&text, language);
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
            (Self::Number(a, of_a), Self::Number(b, of_b)) => {
                if of_a.is_empty() || of_b.is_empty() {
                    plain(a, of_a) == plain(b, of_b)
                } else {
                    a == b && of_a.iter().any(|measure| of_b.contains(measure))
                }
            }
            (Self::Truth(truth), Self::Text(word)) | (Self::Text(word), Self::Truth(truth)) => {
                truth_of(word) == Some(*truth)
            }
            _ => self == other,
        }
    }

    /// A form that is equal for all that match each other, and for little else.
    pub fn rough(self) -> Self {
        match self {
            Self::Number(number, measures) => Self::Number(plain(&number, &measures), Vec::new()),
            Self::Text(word) => match truth_of(&word) {
                Some(truth) => Self::Truth(truth),
                None => Self::Text(word),
            },
            other => other,
        }
    }
}

fn has_digit(text: &str) -> bool {
    text.contains(|digit: char| digit.is_ascii_digit())
}

fn truth_of(word: &str) -> Option<bool> {
    let is_in =
        |words: &str| word.len() <= LONGEST_TRUTH && words.split(' ').any(|known| known == word);
    if is_in(FALSE_WORDS) {
        Some(false)
    } else if is_in(TRUE_WORDS) {
        Some(true)
    } else {
        None
    }
}

/// The days that a folded text may mean. Of two, the one with the day first comes first.
fn days_of(text: &str, language: Option<&'static str>) -> Vec<jiff::civil::Date> {
    let date = MIDNIGHTS.iter().find_map(|midnight| text.strip_suffix(midnight)).unwrap_or(text);
    if date.len() == "2026-10-28".len()
        && let Ok(day) = date.parse()
    {
        return vec![day];
    }
    if date.bytes().filter(u8::is_ascii_digit).count() < FEWEST_DATE_DIGITS {
        return Vec::new();
    }
    date::likely_days(date, language)
}

/// The number with no measure: `19%` is 0.19, and `$19` is 19.
fn plain(number: &BigDecimal, measures: &[Measure]) -> BigDecimal {
    match measures.iter().find(|measure| measure.is_percent()) {
        Some(percent) => percent.base(number).0,
        None => number.clone(),
    }
}

/// `95.76000000000002` is how a double may come to 95.76.
fn without_noise(number: BigDecimal) -> BigDecimal {
    /// A double has so many sure digits, and is printed with one or two more.
    const SURE_DIGITS: NonZeroU64 = NonZeroU64::new(15).unwrap();
    const NOISY_DIGITS: RangeInclusive<u64> = 16..=17;
    /// With fewer decimals, the last digits are meant.
    const FEWEST_DECIMALS: i64 = 4;
    /// A number is noise around a shorter one only if that is much shorter.
    const SHORT_DIGITS: u64 = 12;

    if !NOISY_DIGITS.contains(&number.digits()) || number.fractional_digit_count() < FEWEST_DECIMALS
    {
        return number;
    }
    let rounded = number.with_precision_round(SURE_DIGITS, RoundingMode::HalfEven).normalized();
    if rounded.digits() <= SHORT_DIGITS { rounded } else { number }
}

/// `text` without its spaces, if it has the shape of an IBAN.
fn iban(text: &str) -> Option<String> {
    if !matches!(text.as_bytes(), [b'a'..=b'z', b'a'..=b'z', b'0'..=b'9', b'0'..=b'9', ..]) {
        return None;
    }
    let joined = text.replace(' ', "");
    let is_it = IBAN_LENGTHS.contains(&joined.len())
        && joined.bytes().all(|byte| byte.is_ascii_alphanumeric());
    is_it.then_some(joined)
}

/// `text` without case, runs of white space, or punctuation at the end.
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
    const DISTANCE: u32 = '！' as u32 - '!' as u32;
    match character {
        '！'..='～' => char::from((u32::from(character) - DISTANCE) as u8),
        _ => character,
    }
}

/// A text as a number, under each decimal mark.
#[derive(Default)]
struct Readings {
    with_point: Option<BigDecimal>,
    with_comma: Option<BigDecimal>,
    /// Its percent sign, or the currencies that it may be in.
    measures: Vec<Measure>,
}

impl Readings {
    /// A code has no reading, nor has a number with a unit.
    fn of(text: &str) -> Self {
        if is_code(text) {
            return Self::default();
        }
        if text.bytes().all(|byte| byte.is_ascii_digit()) {
            let number = number::decimal(text);
            return Self { with_point: number.clone(), with_comma: number, measures: Vec::new() };
        }
        let is_kept =
            |measure: &Measure| measure.is_percent() || matches!(measure, Measure::Currency(_));
        let read =
            |mark| number::whole(text, Some(mark)).filter(|own| own.measures.iter().all(is_kept));
        let with_point = read('.');
        let with_comma = read(',');
        let either = with_point.as_ref().or(with_comma.as_ref());
        Self {
            measures: either.map(|own| own.measures.clone()).unwrap_or_default(),
            with_point: with_point.and_then(|own| own.readings.into_iter().next()),
            with_comma: with_comma.and_then(|own| own.readings.into_iter().next()),
        }
    }
}

/// `007` is no number, `12b` is a seat, and `rm12` a room.
fn is_code(text: &str) -> bool {
    let figures = text.trim_start_matches(|first: char| !first.is_ascii_digit() && first != '.');
    let has_leading_zero = matches!(figures.as_bytes(), [b'0', b'0'..=b'9', ..]);
    let has_letters_at_one_end =
        text.starts_with(char::is_alphabetic) != text.ends_with(char::is_alphabetic);
    let is_label = has_letters_at_one_end
        && text.chars().all(|each| each.is_ascii_alphanumeric())
        && text.matches(char::is_alphabetic).count() < CURRENCY_LETTERS;
    has_leading_zero || is_label
}
