//! Dates in their usual spellings, with every reading that each can have.

use std::ops::Range;

use bigdecimal::ToPrimitive;
use jiff::civil;
use regex::{Captures, Regex};

use super::habits::Orders;
use super::{Fact, Folded, Habits, Kind, Role, Text, numerals, pattern};
use crate::lazy::Lazy;
use crate::text::{Slice, is_among};
use crate::verify::locale::{self, Order};
use crate::verify::today;

/// A year of two digits is no further ahead than this. From half as far, it may be a century earlier.
const MOST_YEARS_AHEAD: i16 = 20;
const BIRTH: &str = "dob birth birthdate birthday born geb geboren geburtsdatum naissance nacimiento \
    nascimento nascita nato nata geboortedatum urodzenia рождения";
/// Outside these, four digits beside a month are more often a count.
const USUAL_YEARS: std::ops::Range<i16> = 1500..2200;
const WEEKDAYS: [&str; 7] =
    ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
const ROMAN: &str = "i ii iii iv v vi vii viii ix x xi xii";
/// A later year is of the Buddhist calendar, which is this far ahead.
const BUDDHIST: (i16, i16) = (2400, 543);

/// How much is taken for a date. Each has the forms of those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Scope {
    /// Figures and English, which a schema's repair may rewrite.
    English,
    /// Any language.
    Value,
    /// Also forms that are too like a code or a fraction to be looked for in a value.
    Source,
}

/// In folded text, the fullest first. `a` and `b` are a day and a month in either order, and `to` is
/// the last day of a range.
#[rustfmt::skip]
const FORMS: &[(Scope, &str)] = &[
    (
        Scope::Value,
        r"(?<era>ERA) ?(?<y>NUMERAL) ?[年./-] ?(?<m>NUMERAL) ?[月./-](?: ?(?<d>NUMERAL)日?)?",
    ),
    (Scope::English, r"(?<y>#{4}) ?[-/.年년] ?(?<m>#{1,2}) ?[-/.月월] ?(?<d>#{1,2})(?:日 ?[-~〜至到] ?(?<to>#{1,2})日|[日일])?"),
    (Scope::Value, r"(?<y>NUMERAL) ?[年년] ?(?<m>NUMERAL) ?[月월](?: ?(?<d>NUMERAL) ?[日일号](?: ?[-~〜至到] ?(?<to>NUMERAL)[日일号])?)?"),
    (Scope::Value, r"(?<to>#{1,2})(?:\. ?-|-| (?:-|a|al|au|по) |\.? bis) ?(?<d>#{1,2})[./](?<m>#{1,2})[./](?<y>#{4})"),
    (Scope::English, r"(?<a>#{1,2})(?<mark>[-/.])(?<b>#{1,2})(?<mark2>[-/.])(?<y>#{4}|#{2})"),
    (Scope::Value, r"(?<a>#{1,2})(?<mark>[./]) (?<b>#{1,2})[./] (?<y>#{4})"),
    (Scope::Value, r"(?<d>#{1,2})[-/]?MONTH(?:[-/]|| ')(?<y>#{2})"),
    (Scope::Value, r"(?<d>#{1,2})TH (?:of |de )?MONTH,? '(?<y>#{2})"),
    (Scope::Value, r"MONTH (?<d>#{1,2})TH,? '(?<y>#{2})"),
    (Scope::Value, r"(?<d>#{1,2})[. /-](?<roman>[ivx]{1,4})[. /-](?<y>#{4})"),
    (Scope::Value, r"(?<d>#{1,2})TH (?:day of|dias del mes de|dias do mes de) MONTH,? (?:de |del )?(?<y>#{4})"),
    (
        Scope::English,
        r#"(?:(?<to>#{1,2})TH\.? ?(?:-|to|and|bis|au|al|a|t/m|по) ?)?(?<d>#{1,2})(?:(?:TH|\.|er|\.?o|°|e|-?го|-?е|[»"]) (?:of |de )?|TH[./-]?)MONTH(?:(?:[,/-]| del?)? ?(?<y>#{4}))?"#,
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
    (Scope::Source, r"(?<d>#{1,2}) MONTH (?<y>#{2})"),
    (Scope::Source, r"(?<d>#{1,2})\. ?MONTH ?(?<y>#{2})"),
    (Scope::Source, r"MONTH (?<d>#{1,2})TH, (?<y>#{2})"),
    (Scope::Source, r"MONTH(?: ?'|[-/ ])?(?<y>#{2})"),
    (Scope::Source, r"(?<d>#{1,2})[a-z]{0,2}[ ./-]{1,2}(?<name>[a-z]{3})[a-z']{0,7}\.?(?: ?/ ?[a-z]{3,4})?[ ,./-]{1,2}(?<y>#{4}|#{2})"),
    (Scope::Source, r"(?<name>[a-z]{3})[a-z']{0,7}[ ./-]{1,2}(?<d>#{1,2})[a-z]{0,2}[ ,./-]{1,2}(?<y>#{4})"),
    (Scope::Source, r"(?<a>#{2}) (?:[·•/-] )?(?<b>#{2}) (?:[·•/-] )?(?<y>#{4}|#{2})"),
    (Scope::Source, r"(?<m>#{2})/(?<y>#{2})"),
    (
        Scope::Value,
        r"(?<m>NUMERAL) ?[月월] ?(?<d>NUMERAL) ?[日일号](?: ?[-~〜至到] ?(?<to>NUMERAL)[日일号])?",
    ),
    (Scope::Source, r"(?<a>#{1,2})(?<mark>/)(?<b>#{1,2})"),
    (Scope::Source, r"(?<a>#{1,2})(?<mark>\.)(?<b>#{1,2})\."),
];

static PATTERNS: Lazy<Vec<(Scope, Regex)>> = Lazy::new(|| {
    let compile = |&(scope, form): &(Scope, &str)| {
        let form = form
            .replace("MONTH", r"(?<name>[ก-๛]{1,3}\.[ก-๛]|[a-z\u{E0}-\u{1FFF}]{2,})\.?")
            .replace("TH", "(?:st|nd|rd|th)?")
            .replace("NUMERAL", "(?:#{1,4}|[〇零一二三四五六七八九十元壹贰叁肆伍陆柒捌玖拾]{1,4})")
            .replace("ERA", r"[\u{4E00}-\u{9FFF}]{2}|[rhs]\.?");
        (scope, pattern(&format!("(?:{form})(?<end>[^0-9]|$)")))
    };
    FORMS.iter().map(compile).collect()
});

const LISTED: &str = r"(?:, and|,| and| &| or| und| et| y| e| en| и| i) ";
static DAYS_BEFORE: Lazy<Regex> =
    Lazy::new(|| pattern(&format!(r"(?-u:\b)(?:##?(?:st|nd|rd|th|\.)?{LISTED})+$")));
static DAYS_AFTER: Lazy<Regex> =
    Lazy::new(|| pattern(&format!(r"^(?:{LISTED}##?(?:st|nd|rd|th)?(?-u:\b)){{1,9}}")));

/// A date that may lack its year or its day.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Date {
    pub year: Option<i16>,
    pub month: i8,
    pub day: Option<i8>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Dates {
    pub readings: Vec<Date>,
    /// What it would be in another order of its parts, or in another century.
    pub look_alikes: Vec<Date>,
    /// The readings are the two ends of a range.
    pub is_range: bool,
}

pub struct Mention {
    pub span: Range<usize>,
    /// Each with the order that it takes, if the figures allow several. The day first comes first.
    pub readings: Vec<(Option<Order>, Date)>,
    pub has_dots: bool,
    /// The language of its month's name.
    pub language: Option<&'static str>,
    pub is_sure: bool,
    /// Its year has two digits. The readings have it in this century.
    is_short: bool,
    is_range: bool,
}

impl Date {
    pub fn of(day: civil::Date) -> Self {
        Self { year: Some(day.year()), month: day.month(), day: Some(day.day()) }
    }

    fn a_century_earlier(self) -> Self {
        Self { year: self.year.map(|year| year - 100), ..self }
    }

    pub fn civil(self) -> Option<civil::Date> {
        civil::Date::new(self.year?, self.month, self.day?).ok()
    }

    /// 2000 was a leap year, so a date with no year may be the 29th of February.
    fn exists(self) -> bool {
        Self { year: self.year.or(Some(2000)), day: self.day.or(Some(1)), ..self }.civil().is_some()
    }
}

impl Mention {
    fn days(&self) -> Vec<civil::Date> {
        let mut days = Vec::from_iter(self.readings.iter().filter_map(|(_, date)| date.civil()));
        days.dedup();
        days
    }

    fn has_year(&self) -> bool {
        self.readings.iter().any(|(_, date)| date.year.is_some())
    }
}

pub fn read(text: &Text) -> Vec<Fact> {
    let scope = if text.role == Role::Source { Scope::Source } else { Scope::Value };
    let mentions = mentions(text, scope);
    let orders =
        if text.role == Role::Source { text.habits.orders(&mentions) } else { Orders::default() };
    let is_birth = |word: Range<usize>| is_among(text.all().part(word).as_bytes(), BIRTH);
    let has_short = mentions.iter().any(|mention| mention.is_short);
    let speaks_of_birth = has_short && super::tokens(text.all()).any(is_birth);
    // With no date beside it, the word heads a column.
    let is_birth_column =
        speaks_of_birth && !mentions.iter().any(|mention| text.is_labelled(&mention.span, BIRTH));
    let this_year = if has_short { today(text.habits.today).year() } else { 0 };
    let fact = |mention: &Mention| {
        let (mut readings, mut look_alikes) = orders.settle(mention);
        if mention.is_short {
            let is_birth = speaks_of_birth && text.is_labelled(&mention.span, BIRTH);
            let latest = this_year + if is_birth { 0 } else { MOST_YEARS_AHEAD };
            let may_be_old = is_birth || is_birth_column || text.role == Role::Value;
            let earliest = this_year - 100 + if may_be_old { -5 } else { MOST_YEARS_AHEAD / 2 };
            let both = readings.iter().flat_map(|&date| [date, date.a_century_earlier()]);
            let unlikely: Vec<_>;
            (readings, unlikely) = both.partition(|date| {
                date.year.is_some_and(|year| (earliest..=latest).contains(&year))
            });
            look_alikes.extend(unlikely);
        }
        let dates = Dates { readings, look_alikes, is_range: mention.is_range };
        Fact::new(mention.span.clone(), Kind::Date(dates), mention.is_sure)
    };
    let listed = mentions
        .iter()
        .filter(|_| text.role == Role::Source)
        .flat_map(|mention| listed_with(text, mention));
    mentions.iter().map(fact).chain(listed).collect()
}

/// The other days of `3, 10 and 17 May` or `March 3, 10 & 17`, which may be counts.
fn listed_with(text: &Text, mention: &Mention) -> Vec<Fact> {
    const REACH: usize = 48;
    let Some(&(_, date)) = mention
        .readings
        .first()
        .filter(|(_, date)| date.day.is_some() && mention.language.is_some())
    else {
        return Vec::new();
    };
    let (all, span) = (text.all(), &mention.span);
    let list = if all.part(span.clone()).starts_with(|first: char| first.is_ascii_digit()) {
        let from =
            (span.start.saturating_sub(REACH)..).find(|&at| all.is_char_boundary(at)).unwrap_or(0);
        DAYS_BEFORE.find(all.part(from..span.start)).map(|found| from + found.start()..span.start)
    } else {
        DAYS_AFTER.find(text.after(span)).map(|found| span.end..span.end + found.end())
    };
    let list = list.unwrap_or_default();
    let day = |run: Range<usize>| {
        let span = list.start + run.start..list.start + run.end;
        let date = Date { day: Some(all.part(span.clone()).parse().ok()?), ..date };
        let dates = Dates { readings: vec![date], look_alikes: Vec::new(), is_range: false };
        date.exists().then(|| Fact::new(span, Kind::Date(dates), false))
    };
    super::number::runs(all.part(list.clone()), 0).filter_map(day).collect()
}

/// Those that are not sure may overlap others.
fn mentions(text: &Text, scope: Scope) -> Vec<Mention> {
    if !text.has_digits() && !text.all().contains('月') {
        return Vec::new();
    }
    let forms = PATTERNS.iter().filter(|(needed, _)| *needed <= scope);
    let all = forms.flat_map(|(needed, pattern)| {
        let read = |found: &Captures| {
            let mention = mention(text, found, scope)?;
            let is_stamp = text.after(&mention.span).starts_with('t') && mention.span.len() == 8;
            Some(Mention {
                is_sure: mention.is_sure && (*needed < Scope::Source || is_stamp),
                ..mention
            })
        };
        text.matches(pattern, read, |mention| mention.span.end)
    });
    let (mut kept, mut yearless): (Vec<_>, Vec<_>) = all.partition(Mention::has_year);
    let mut claims = super::Claims::default();
    kept.retain(|mention| {
        let is_free = !claims.cut_by(&mention.span) && !claims.0.contains_key(&mention.span.start);
        if mention.is_sure {
            claims.add(&mention.span);
        }
        is_free
    });
    yearless.retain(|mention| !claims.cut_by(&mention.span));
    // In `Jan 5 Feb 6`, the 5 may go with either month.
    yearless.sort_by_key(|mention| mention.span.start);
    for at in 1..yearless.len() {
        if yearless[at].span.start < yearless[at - 1].span.end {
            yearless[at].is_sure = false;
            yearless[at - 1].is_sure = false;
        }
    }
    kept.extend(yearless);
    kept
}

fn mention(text: &Text, found: &Captures, scope: Scope) -> Option<Mention> {
    let span = found.get_match().start()..found.name("end")?.start();
    (text.starts_token(&span) || !found[0].starts_with(|first: char| first.is_ascii()))
        .then_some(())?;
    let figure = |name| match found.name(name)?.as_str() {
        "元" => Some(1),
        written => written.parse().ok().or_else(|| numerals::read(written)?.0.to_i16()),
    };
    let small = |name| i8::try_from(figure(name)?).ok();
    let written_year = figure("y").or(figure("y0"));
    let is_short = written_year.is_some_and(|year| year < 100) && found.name("era").is_none();
    let in_century = |year: i16| year + 2000;
    let year = match (found.name("era"), written_year) {
        (Some(era), year) => Some(locale::era(era.as_str().trim_end_matches('.'))? + year?),
        (_, Some(year)) if is_short => Some(in_century(year)),
        (_, Some(year)) if year > BUDDHIST.0 && year < 2700 && scope > Scope::English => {
            Some(year - BUDDHIST.1)
        }
        (_, year) => year,
    };
    let named = match found.name("name") {
        Some(name) => Some(locale::month(name.as_str(), text.habits.language)?),
        None => None,
    };
    // In a value, `2 set` is far more often English than September.
    let is_foreign = named.is_some_and(|(own, _)| own != "en" && Some(own) != text.habits.language);
    let needs_known = scope == Scope::English || scope == Scope::Value && year.is_none();
    (!is_foreign || !needs_known).then_some(())?;

    let roman = found
        .name("roman")
        .and_then(|own| (1..).zip(ROMAN.split(' ')).find(|(_, name)| *name == own.as_str()));
    let date = |month, day| Date { year, month, day };
    let mut readings = match (
        named.map(|(_, month)| month).or(small("m")).or(roman.map(|(month, _)| month)),
        small("a").zip(small("b")),
    ) {
        (Some(month), _) => {
            vec![(None, date(month, small("d"))), (None, date(month, small("to").or(small("d"))))]
        }
        (None, pair) => {
            let (a, b) = pair?;
            let year_first = Date { year: Some(in_century(a.into())), month: b, day: small("y") };
            let either =
                [(Some(Order::Day), date(b, Some(a))), (Some(Order::Month), date(a, Some(b)))];
            either
                .into_iter()
                .chain(
                    (is_short && scope == Scope::Source).then_some((Some(Order::Year), year_first)),
                )
                .collect()
        }
    };
    readings.retain(|(_, date)| date.exists());
    readings.dedup();
    let has_dots = found.name("mark").is_some_and(|mark| mark.as_str() == ".");
    // `20 may attend`
    let is_plain_word = found.name("name").is_some_and(|name| {
        let is_capitalised = text.folded.cased.part(name.range()).starts_with(char::is_uppercase);
        is_foreign || ["may", "march"].contains(&name.as_str()) && !is_capitalised
    });
    let is_sure = text.folded.is_in_one_cell(&span)
        && !is_among_figures(text, &span)
        && year.map_or(!is_plain_word, |year| USUAL_YEARS.contains(&year))
        && found.name("mark2").is_none_or(|mark| mark.as_str() == &found["mark"] || !is_short)
        // `1.2.30` may be a version.
        && !(is_short && has_dots && span.len() < "01.02.30".len());
    (!readings.is_empty()).then_some(Mention {
        span,
        readings,
        has_dots,
        language: named.map(|(language, _)| language),
        is_sure,
        is_short,
        is_range: found.name("to").is_some(),
    })
}

/// As in `10.1.11.100`, `03-1234-5678` and `Mar 3 1250.00`.
fn is_among_figures(text: &Text, span: &Range<usize>) -> bool {
    let is_own = |mark: &u8| {
        *mark == b'.' || b"-/".contains(mark) && text.all().as_bytes()[span.clone()].contains(mark)
    };
    let ends_in_year = text.all().part(span.clone()).ends_with(|last: char| last.is_ascii_digit());
    matches!(text.before(span).as_bytes(), [.., b'0'..=b'9', mark] if is_own(mark))
        || ends_in_year
            && matches!(text.after(span).as_bytes(), [mark, b'0'..=b'9', ..] if is_own(mark))
        || ends_in_year
            && matches!(text.after(span).as_bytes(), [b':', b'0'..=b'9', ..])
            && !text.all().part(span.clone()).contains('/')
}

/// The days that `text` can mean, if all of it is one date with a year of four digits, in figures or
/// in English. With two, the one that has the day first comes first.
pub fn days(text: &str) -> Vec<civil::Date> {
    whole(text, &Habits::default(), Scope::English)
        .filter(|own| !own.is_short)
        .map_or(Vec::new(), |own| own.days())
}

/// The one day that `text` means under these habits.
pub fn local_day(text: &str, habits: &Habits) -> Option<civil::Date> {
    let mention = whole(text, habits, Scope::Value).filter(|own| !own.is_short)?;
    let (meant, _) = habits.orders(&[]).settle(&mention);
    let [only] = meant[..] else { return None };
    only.civil().filter(|day| mention.days().contains(day))
}

/// Like [`days`], in any language, and with a short year in its likeliest century.
pub fn likely_days(text: &str, language: Option<&'static str>) -> Vec<civil::Date> {
    let habits = Habits::in_language(language);
    let Some(mut mention) = whole(text, &habits, Scope::Value) else { return Vec::new() };
    for (_, date) in mention.readings.iter_mut().filter(|_| mention.is_short) {
        if date.year > Some(today(None).year() + MOST_YEARS_AHEAD) {
            *date = date.a_century_earlier();
        }
    }
    mention.days()
}

/// Without the readings that a weekday before it rules out.
fn whole(text: &str, habits: &Habits, scope: Scope) -> Option<Mention> {
    let text = text.trim();
    let (first, rest) = text.split_once(' ').unwrap_or(("", text));
    let first = first.trim_end_matches([',', '.']).to_ascii_lowercase();
    let weekday =
        (1..).zip(WEEKDAYS).find(|(_, name)| first.len() >= 3 && name.starts_with(&first));
    let date =
        Vec::from_iter(if weekday.is_some() { rest } else { text }.split_whitespace()).join(" ");
    let folded = Folded::new(&date);
    let mut all = mentions(&Text { folded: &folded, habits, role: Role::Value }, scope).into_iter();
    let is_usable = |own: &Mention| !own.is_range && (own.is_sure || !own.is_short);
    let mut mention = all.find(|own| own.span.len() == folded.text.len() && is_usable(own))?;
    let is_on = |day: civil::Date| {
        weekday.is_none_or(|(number, _)| day.weekday().to_monday_one_offset() == number)
    };
    mention.readings.retain(|(_, date)| date.civil().is_some_and(is_on));
    Some(mention)
}

#[test]
fn examples() {
    let rows = [
        ("DOB 7/4/58, and 7/24/26", "1958-7-4; 2026-7-24"),
        ("DOB 14/7/45", "1945-7-14"),
        ("due 28.10.26", "2026-10-28"),
        ("ends 28.10.40", "2040-10-28|1940-10-28"),
        ("from 28.10.47", "2047-10-28|1947-10-28"),
        ("from 28.10.48", "1948-10-28"),
        ("on 03/04/2026", "2026-4-3|2026-3-4"),
        ("March&nbsp;4,&nbsp;2026", "2026-3-4"),
        ("วันที่ 15 มี.ค. 2569", "2026-3-15"),
        ("12.-14.03.2026", "2026-3-14|2026-3-12"),
        ("3月3日〜5日", "_-3-3|_-3-5"),
        ("up to 20 may attend", "_-5-20?"),
        ("Exp 03/27", "2027-3-_?; _-3-27?"),
        ("10.1.11.100", ""),
    ];
    super::examples::check(|kind| matches!(kind, Kind::Date(_)), &rows);
}
