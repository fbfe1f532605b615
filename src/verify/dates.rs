//! Dates in their usual spellings, with every reading that each can have.

use std::collections::BTreeMap;
use std::ops::Range;

use bigdecimal::ToPrimitive;
use jiff::civil;
use regex::{Captures, Regex};

use super::fold::fold;
use super::locale::{self, Order};
use super::numerals;
use crate::lazy::Lazy;

const WEEKDAYS: [&str; 7] =
    ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
/// A later year is of the Buddhist calendar, which is this far ahead.
const BUDDHIST: (i16, i16) = (2400, 543);

/// How much is taken for a date. Each has the forms of those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    /// Figures and English, which a schema's repair may rewrite.
    English,
    /// Any language.
    Value,
    /// Also forms that are too like a code or a fraction to be looked for in a value.
    Source,
}

/// In folded text, the fullest first. `a` and `b` are a day and a month in either order, and `to` is
/// the last day of a range.
const FORMS: [(Scope, &str); 16] = [
    (
        Scope::Value,
        r"(?<era>ERA) ?(?<y>NUMERAL) ?[年./-] ?(?<m>NUMERAL) ?[月./-](?: ?(?<d>NUMERAL)日?)?",
    ),
    (Scope::English, r"(?<y>#{4}) ?[-/.年년] ?(?<m>#{1,2}) ?[-/.月월] ?(?<d>#{1,2})[日일]?"),
    (Scope::Value, r"(?<y>NUMERAL) ?[年년] ?(?<m>NUMERAL) ?[月월](?: ?(?<d>NUMERAL) ?[日일号])?"),
    (Scope::English, r"(?<a>#{1,2})(?<mark>[-/.])(?<b>#{1,2})[-/.](?<y>#{4}|#{2})"),
    (Scope::Value, r"(?<a>#{1,2})(?<mark>[./]) (?<b>#{1,2})[./] (?<y>#{4})"),
    (Scope::Value, r"(?<d>#{1,2})[-/]?MONTH(?:[-/]|| ')(?<y>#{2})"),
    (
        Scope::English,
        r#"(?:(?<to>#{1,2})TH\.? ?(?:-|to|and|bis|au|al) ?)?(?<d>#{1,2})(?:(?:TH|\.|er|\.?o|°|e|-?го|[»"]) (?:of |de )?|TH[./-]?)MONTH(?:(?:[,/-]| del?)? ?(?<y>#{4}))?"#,
    ),
    (
        Scope::English,
        r"(?:(?<y0>#{4})[,.]?[ -])?MONTH[ -](?:the )?(?<d>#{1,2})TH(?: ?(?:-|to|and) ?(?<to>#{1,2})TH)?(?:(?:, ?|[ -]| of )(?<y>#{4}))?",
    ),
    (Scope::Value, r"(?<d>#{1,2}) thang (?<m>#{1,2}),? (?:nam )?(?<y>#{4})"),
    (Scope::English, r"MONTH,? (?:of |de )?(?<y>#{4})"),
    (Scope::English, r"(?<y>#{4})[-/](?<m>#{2})"),
    (Scope::English, r"(?<m>#{1,2})[-/](?<y>#{4})"),
    (Scope::Source, r"(?<y>(?:19|20)#{2})(?<m>#{2})(?<d>#{2})"),
    (Scope::Source, r"(?<m>NUMERAL) ?[月월] ?(?<d>NUMERAL) ?[日일号]"),
    (Scope::Source, r"(?<a>#{1,2})(?<mark>/)(?<b>#{1,2})"),
    (Scope::Source, r"(?<a>#{1,2})(?<mark>\.)(?<b>#{1,2})\."),
];

static PATTERNS: Lazy<Vec<(Scope, Regex)>> = Lazy::new(|| {
    let compile = |(scope, form): (Scope, &str)| {
        let form = form
            .replace("MONTH", r"(?<name>[a-z\u{E0}-\u{1FFF}]{2,})\.?")
            .replace("TH", "(?:st|nd|rd|th)?")
            .replace("NUMERAL", "(?:#{1,4}|[〇零一二三四五六七八九十元壹贰叁肆伍陆柒捌玖拾]{1,4})")
            .replace("ERA", r"[\u{4E00}-\u{9FFF}]{2}|[rhs]\.?")
            .replace('#', "[0-9]");
        (scope, Regex::new(&format!("(?:{form})(?<end>[^0-9]|$)")).expect("a valid pattern"))
    };
    FORMS.map(compile).into()
});

/// A date that may lack its year or its day.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Date {
    pub year: Option<i16>,
    pub month: i8,
    pub day: Option<i8>,
}

pub struct Mention {
    pub span: Range<usize>,
    /// Each with the order that it takes, if the figures allow several. The day first comes first.
    pub readings: Vec<(Option<Order>, Date)>,
    pub has_dots: bool,
    /// The language of its month's name.
    pub language: Option<&'static str>,
    /// Its century, or which end of a range is meant, is left to the reader.
    is_loose: bool,
}

impl Date {
    fn civil(self) -> Option<civil::Date> {
        civil::Date::new(self.year?, self.month, self.day?).ok()
    }

    /// 2000 was a leap year, so a date with no year may be the 29th of February.
    fn exists(self) -> bool {
        Self { year: self.year.or(Some(2000)), day: self.day.or(Some(1)), ..self }.civil().is_some()
    }
}

impl Mention {
    fn has_year(&self) -> bool {
        self.readings.iter().any(|(_, date)| date.year.is_some())
    }
}

/// Every date in folded `text`. Those with no year may overlap each other, but no fuller one.
pub fn mentions(text: &str, scope: Scope, language: Option<&str>) -> Vec<Mention> {
    if !text.contains(|character: char| character.is_ascii_digit() || character == '月') {
        return Vec::new();
    }
    let mut all = Vec::new();
    for (_, pattern) in PATTERNS.iter().filter(|(needed, _)| *needed <= scope) {
        let mut at = 0;
        while let Some(found) = pattern.captures_at(text, at) {
            let (start, mention) =
                (found.get_match().start(), mention(text, &found, scope, language));
            // A word that is no month may stand before a date.
            let mut rest = text[start..].char_indices().skip(1);
            let token_len =
                rest.find(|(_, next)| !matches!(next, '0'..='9' | 'a'..='z' | 'à'..='\u{1FFF}'));
            at = mention
                .as_ref()
                .map_or(token_len.map_or(text.len(), |(len, _)| start + len), |found| {
                    found.span.end
                });
            all.extend(mention);
        }
    }
    let (with_year, without): (Vec<_>, Vec<_>) = all.into_iter().partition(Mention::has_year);
    let mut taken = BTreeMap::new();
    let mut is_free = |mention: &Mention| {
        let Range { start, end } = mention.span;
        let is_free =
            taken.range(..end).next_back().is_none_or(|(_, &taken_end)| taken_end <= start);
        if is_free && mention.has_year() {
            taken.insert(start, end);
        }
        is_free
    };
    with_year.into_iter().chain(without).filter(|mention| is_free(mention)).collect()
}

fn mention(text: &str, found: &Captures, scope: Scope, language: Option<&str>) -> Option<Mention> {
    let span = found.get_match().start()..found.name("end")?.start();
    let starts_token =
        !text[..span.start].ends_with(|last: char| last.is_ascii_alphanumeric() || last == '_');
    (starts_token || !text[span.start..].starts_with(|first: char| first.is_ascii()))
        .then_some(())?;
    let figure = |name| match found.name(name)?.as_str() {
        "元" => Some(1),
        written => written.parse().ok().or_else(|| numerals::read(written)?.0.to_i16()),
    };
    let small = |name| i8::try_from(figure(name)?).ok();
    let written_year = figure("y").or(figure("y0"));
    let is_short = written_year.is_some_and(|year| year < 100);
    let in_century = |year: i16| year + if year < 69 { 2000 } else { 1900 };
    let year = match (found.name("era"), written_year) {
        (Some(era), year) => Some(locale::era(era.as_str().trim_end_matches('.'))? + year?),
        (_, Some(year)) if is_short => Some(in_century(year)),
        (_, Some(year)) if year > BUDDHIST.0 && year < 2700 && scope > Scope::English => {
            Some(year - BUDDHIST.1)
        }
        (_, year) => year,
    };
    let named = match found.name("name") {
        Some(name) => Some(locale::month(name.as_str(), language)?),
        None => None,
    };
    // In a value, `2 set` is far more often English than September.
    let needs_english = scope == Scope::English || scope == Scope::Value && year.is_none();
    named.is_none_or(|(language, _)| language == "en" || !needs_english).then_some(())?;

    let date = |month, day| Date { year, month, day };
    let mut readings =
        match (named.map(|(_, month)| month).or(small("m")), small("a").zip(small("b"))) {
            (Some(month), _) => vec![
                (None, date(month, small("d"))),
                (None, date(month, small("to").or(small("d")))),
            ],
            (None, pair) => {
                let (a, b) = pair?;
                let year_first =
                    Date { year: Some(in_century(a.into())), month: b, day: small("y") };
                let either =
                    [(Some(Order::Day), date(b, Some(a))), (Some(Order::Month), date(a, Some(b)))];
                either
                    .into_iter()
                    .chain(
                        (is_short && scope == Scope::Source)
                            .then_some((Some(Order::Year), year_first)),
                    )
                    .collect()
            }
        };
    readings.retain(|(_, date)| date.exists());
    readings.dedup();
    (!readings.is_empty()).then_some(Mention {
        span,
        readings,
        has_dots: found.name("mark").is_some_and(|mark| mark.as_str() == "."),
        language: named.map(|(language, _)| language),
        is_loose: is_short && found.name("era").is_none() || found.name("to").is_some(),
    })
}

/// The days that `text` can mean, if all of it is one date with its year, in figures or in English.
/// With two, the one that has the day first comes first.
pub fn read(text: &str) -> Vec<civil::Date> {
    read_in(text, Scope::English, None)
}

pub fn read_in(text: &str, scope: Scope, language: Option<&str>) -> Vec<civil::Date> {
    let text = fold(text.trim());
    let (first, rest) = text.split_once(' ').unwrap_or(("", &text));
    let first = first.trim_end_matches([',', '.']);
    let weekday = (1..).zip(WEEKDAYS).find(|(_, name)| first.len() >= 3 && name.starts_with(first));
    let date = if weekday.is_some() { rest } else { &text };
    let whole = mentions(date, scope, language)
        .into_iter()
        .find(|mention| mention.span.len() == date.len() && !mention.is_loose);
    let readings = whole.into_iter().flat_map(|mention| mention.readings);
    let mut days = Vec::from_iter(readings.filter_map(|(_, date)| date.civil()));
    days.retain(|day| {
        weekday.is_none_or(|(number, _)| day.weekday().to_monday_one_offset() == number)
    });
    days.dedup();
    days
}
