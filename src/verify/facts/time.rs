//! Times of day, with their zones and their days.

use std::ops::Range;

use bigdecimal::ToPrimitive;
use regex::{Captures, Regex};

use super::{Date, Fact, Kind, Role, Surety, Text, numerals, pattern, zone};
use crate::lazy::Lazy;
use crate::text::{Slice, is_among};

const HOUR: i32 = 3600;
const NOON: i32 = 12 * HOUR;

/// In folded text. `HALF` says which half of the day it is, after the time, and `PART` before it.
#[rustfmt::skip]
const FORMS: &[(Surety, &str)] = &[
    (Surety::Surely, r"PART?(?<h>##?):(?<m>##)(?::(?<s>##)(?:\.(?<ms>#{1,3})#*|,(?<ms0>###))?)?(?: ?(?:uhr|uur|hrs?|hs?)END)?(?:HALF|LETTER)?"),
    (Surety::Surely, r"(?<h>##?)(?:[.h]?(?<m>##))?(?: ?(?:o'clock|uhr|heures?|h|часов|часа))?HALF"),
    (Surety::Surely, r"PART?(?<h>##?)(?:\.(?<m>##))? ?(?:uhr|uur|o'clock)END"),
    (Surety::Surely, r"(?<h>##?)(?:h| h | uhr | heures |u)(?<m>##)END"),
    (Surety::Surely, r"PART?(?<h>NUMERAL) ?[時时点點시] ?(?:(?<m>NUMERAL) ?[分분]|(?<m0>##)|(?<thirty>[半반]))"),
    (Surety::Surely, r"(?:(?<thirty>half past)|(?<halb>halb)|(?<quarter>quarter|viertel|kwart) (?:past|after|nach|over|(?<to>to|vor|voor))|(?<minutes>##?) past) (?<h>##?)HALF?"),
    (Surety::Maybe, r"PART?(?<h>NUMERAL) ?[時时点點시](?<fifteen>一刻)?"),
    (Surety::Maybe, r"(?<h>##?)(?:\.(?<m>##)(?: ?(?:hrs?|h))?|h(?<m0>##)m(?:in)?|(?: ?(?:h|u|hs|heures?|horas))END)"),
    (Surety::Maybe, r"(?<h>##)(?<m>##)(?<s>##)?(?: ?(?:hrs?|h)END)?"),
    (Surety::Maybe, r"(?<from>#{8}t)(?<h>##)(?<m>##)(?<s>##)?"),
    (Surety::Maybe, r"(?<h>##?) (?:час|godz|hor|ore)[a-zа-я]{0,4}HALF?"),
    (Surety::Maybe, r"(?<h>##?)(?<m>##)?LETTER"),
    (Surety::Maybe, r"(?:at|by|from|until|till|um|ab|a|alle|ore|as|las|om|o|в|godz\.) (?<h>##?)(?: (?<m>##))?END"),
    (Surety::Maybe, r"(?<h>##?)[ -](?<m>##)HALF"),
    (Surety::Maybe, r"(?:ore|alle|um|as|las|в|с|до|godz\.) (?<h>##?)[,-](?<m>##)"),
    (Surety::Surely, r"(?<h>##?)(?: heures?| h)? (?:y|et|e|(?<to>menos|moins|meno)) (?:(?<thirty>media|demie?|mezz[ao]|meia)|(?<fifteen>(?:un |le )?[cq]uarto?))ENDHALF?"),
    (Surety::Maybe, r"(?<h>##?)(?: heures?| h)? (?:y|et|e|(?<to>menos|moins|meno)) (?<minutes>##?)HALF?"),
    (Surety::Maybe, r"(?:(?<thirty>half)|(?<minutes>##?) (?:after|nach|over|(?<to>to|vor|voor))) (?<h>##?)HALF?"),
    (Surety::Maybe, r"(?<h>##?)(?<ranged>-##?)END"),
    (Surety::Maybe, r"(?<from>##?-)(?<h>##?)END"),
    (Surety::Maybe, r"(?:(?<noon>noon|midday|midi|mittag|mediodia|mezzogiorno|meio-dia|полдень|正午)|midnight|minuit|mitternacht|medianoche)END"),
];
const EARLY: &str = r"a\.? ?m\.?|in the morning|morgens|fruh|du matin|de la manana|da manha|del mattino|утра|ночи|rano";
const LATE: &str = "p\\.? ?m\\.?|noon|in the (?:afternoon|evening)|at night|tonight|abends|nachmittags|\
    du soir|de l'apres-midi|de la (?:tarde|noche)|da (?:tarde|noite)|di sera|del pomeriggio|вечера|дня";
const EARLY_BEFORE: &str = "午前|上午|早上|凌晨|朝|오전";
const LATE_BEFORE: &str = "午後|下午|中午|晚上|傍晚|夕方|夜|오후";
const RANGE_WORDS: &str = "- ~ 〜 to and until till bis a au al tot";
/// What may stand between a day and its time.
const LINKS: &str = "t at from um ab a de le las as alle ore om o в г godz kl";

static PATTERNS: Lazy<Vec<(Surety, Regex)>> = Lazy::new(|| {
    let compile = |&(surety, form): &(Surety, &str)| {
        let form = form
            .replace("HALF", &format!("(?: ?(?:(?<early>{EARLY})|(?<late>{LATE})))"))
            .replace("LETTER", "(?:(?:(?<early1>a)|(?<late1>p))END)")
            .replace(
                "PART",
                &format!("(?:(?:(?<early0>{EARLY_BEFORE})|(?<late0>{LATE_BEFORE})) ?)"),
            )
            .replace("NUMERAL", "##?|[〇零一二两三四五六七八九十]{1,3}")
            .replace("END", r"(?-u:\b{end-half})");
        (surety, pattern(&form))
    };
    FORMS.iter().map(compile).collect()
});
static BARE_START: Lazy<Regex> =
    Lazy::new(|| pattern(r"(?:^|[^0-9.,:])(?<h>##?)(?:\.(?<m>##))? ?(?:-|~|to|bis|a|and) ?$"));

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Time {
    /// Its readings, in seconds after midnight.
    pub clocks: Vec<i32>,
    pub has_seconds: bool,
    pub milliseconds: i32,
    /// The seconds by which its zone may be ahead of UTC. It has none if no zone is named.
    pub offsets: Vec<i32>,
    /// The readings of the date that stands with it.
    pub days: Vec<Date>,
    /// It is as on a clock of twelve hours, and nothing says which half of the day is meant.
    is_open: bool,
    /// Something does say so.
    has_half: bool,
}

pub fn read(text: &Text) -> Vec<Fact> {
    if text.role == Role::Value && !text.has_digits() {
        return Vec::new();
    }
    let each = PATTERNS
        .iter()
        .flat_map(|(surety, pattern)| text.facts(pattern, |found| time(text, found, *surety)));
    let mut facts = Vec::from_iter(each);
    facts.sort_by_key(|fact| (fact.span.start, std::cmp::Reverse(fact.span.end)));
    // `2:30` in `2:30 pm` is no reading of its own.
    facts.dedup_by(|later, earlier| {
        let is_inside = later.span.end <= earlier.span.end;
        is_inside
            && (earlier.surety == Surety::Surely
                || later.surety == Surety::Maybe
                    && later.span.start == earlier.span.start
                    && later.span != earlier.span)
    });
    share_in_ranges(text, &mut facts);
    if text.role == Role::Source {
        add_what_the_source_shows(text, &mut facts);
    }
    facts
}

fn time(text: &Text, found: &Captures, surety: Surety) -> Option<Fact> {
    let mut span = found.get_match().range();
    let has = |names: &[&str]| names.iter().any(|name| found.name(name).is_some());
    let mut is_early = has(&["early", "early0", "early1"]);
    let mut is_late = has(&["late", "late0", "late1"]);
    // `3:30 pmol`, and German's `um 9:30 am Montag`
    if let Some(half) = found.name("early").or(found.name("late"))
        && (!text.ends_token(&span) || half.as_str() == "am" && text.habits.language == Some("de"))
    {
        (found[0].contains(':') || has(&["halb", "quarter", "minutes"])).then_some(())?;
        span.end = text.all().part(..half.start()).trim_end().len();
        (is_early, is_late) = (false, false);
    }
    let figure = |name| {
        let written = found.name(name)?.as_str();
        written.parse().ok().or_else(|| numerals::read(written)?.0.to_i32())
    };
    let follows_day = matches!(text.before(&span).as_bytes(), [.., b'0'..=b'9', b't']);
    let is_in_figure = matches!(text.before(&span).as_bytes(), [.., b'0'..=b'9', b'.' | b','])
        && !found[0].contains(':')
        || matches!(text.after(&span).as_bytes(), [b'0'..=b'9', ..] | [b'.' | b',', b'0'..=b'9', ..] if !found[0].contains(':') || !text.ends_token(&span));
    let is_apart = text.starts_token(&span) || follows_day || !found[0].is_ascii();
    (is_apart && !is_in_figure).then_some(())?;

    let Some(hour) = figure("h") else {
        let clocks = vec![if found.name("noon").is_some() { NOON } else { 0 }];
        let time = Time { clocks, ..Time::default() };
        return Some(Fact { span, kind: Kind::Time(time), surety });
    };
    let (minute, is_dutch) = (minute(found, figure), text.habits.language == Some("nl"));
    // `half 8` is half an hour before it in Dutch, as in German.
    let minute = if is_dutch && has(&["thirty"]) { -minute } else { minute };
    let (second, fraction) = (figure("s"), found.name("ms").or(found.name("ms0")));
    // A Japanese timetable counts on past midnight.
    let last_hour = if text.habits.is_east_asian { 29 } else { 24 };
    (hour <= last_hour && minute < 60 && second.is_none_or(|second| second < 60)).then_some(())?;
    let has_half = (is_early || is_late) && hour <= 12;
    let hour = if has_half { hour % 12 + 12 * i32::from(is_late) } else { hour % 24 };
    let is_padded = found["h"].starts_with('0');
    let mut time = Time {
        clocks: vec![(hour * HOUR + minute * 60 + second.unwrap_or(0)).rem_euclid(2 * NOON)],
        has_seconds: second.is_some(),
        milliseconds: fraction
            .and_then(|own| format!("{:0<3}", own.as_str()).parse().ok())
            .unwrap_or(0),
        is_open: !has_half && !is_padded && (1..=12).contains(&hour),
        has_half,
        ..Time::default()
    };
    if let Some((offsets, end)) = zone::after(text, &span, follows_day || time.has_seconds) {
        (time.offsets, span.end) = (offsets, end);
    }
    // `10a` is more often a seat, and `10 to 5 pm` a range.
    let is_spelled_out = has(&["early0", "late0"])
        || has(&["early1", "late1"]) && has(&["m"]) && text.role == Role::Value;
    let is_sure = surety == Surety::Surely || is_spelled_out || follows_day;
    if let Some(end) = found.name("ranged") {
        span.end = end.start();
    }
    if let Some(start) = found.name("from") {
        span.start = start.end();
    }
    Some(Fact::new(span, Kind::Time(time), is_sure))
}

/// Past the hour, or with a minus before it.
fn minute(found: &Captures, figure: impl Fn(&'static str) -> Option<i32>) -> i32 {
    const IN_WORDS: [(&str, i32); 4] =
        [("thirty", 30), ("fifteen", 15), ("quarter", 15), ("halb", -30)];
    let in_words = IN_WORDS.into_iter().find(|(name, _)| found.name(name).is_some());
    let in_figures = ["m", "m0", "minutes"].into_iter().find_map(figure);
    let minute = in_figures.or(in_words.map(|(_, minute)| minute)).unwrap_or(0);
    if found.name("to").is_some() { -minute } else { minute }
}

/// In `9:30-11:00 am EST` and `2-4 pm`, the end speaks for the start.
fn share_in_ranges(text: &Text, facts: &mut Vec<Fact>) {
    const REACH: usize = 16;
    let mut bare_starts = Vec::new();
    for at in 0..facts.len() {
        let (earlier, [Fact { span, kind: Kind::Time(end), .. }, ..]) = facts.split_at_mut(at)
        else {
            continue;
        };
        let is_linked = |start: &&mut Fact| {
            let gap = text.all().get(start.span.end..span.start).filter(|gap| gap.len() < REACH);
            gap.is_some_and(|gap| is_among(gap.trim().as_bytes(), RANGE_WORDS))
        };
        if let Some(Fact { kind: Kind::Time(start), .. }) =
            earlier.iter_mut().rev().take(3).find(is_linked)
        {
            start.take_from(end);
        } else if let Some((span, mut start)) =
            bare_start(text, span.start.saturating_sub(REACH)..span.start)
        {
            start.take_from(end);
            bare_starts.push(Fact::new(
                span,
                Kind::Time(start),
                text.role == Role::Value && end.has_half,
            ));
        }
    }
    facts.extend(bare_starts);
}

/// An hour with no mark of a time, before the word of a range.
fn bare_start(text: &Text, before: Range<usize>) -> Option<(Range<usize>, Time)> {
    let from = before.clone().find(|&at| text.all().is_char_boundary(at))?;
    let found = BARE_START.captures(text.all().part(from..before.end))?;
    let (hour, minute) = (found.name("h")?, found.name("m"));
    let span = from + hour.start()..from + minute.unwrap_or(hour).end();
    let hour = hour.as_str().parse().ok().filter(|&hour: &i32| hour < 24)?;
    let minute = minute.map_or(Some(0), |minute| minute.as_str().parse::<i32>().ok())?;
    let clocks = vec![hour * HOUR + minute * 60];
    Some((span, Time { clocks, is_open: (1..=12).contains(&hour), ..Time::default() }))
}

impl Time {
    fn take_from(&mut self, end: &Self) {
        if self.offsets.is_empty() {
            self.offsets.clone_from(&end.offsets);
        }
        if self.is_open && end.has_half {
            // The last time before the end at which a clock shows this.
            let earlier_by = (end.clocks[0] - self.clocks[0]).rem_euclid(NOON);
            self.clocks = vec![(end.clocks[0] - earlier_by).rem_euclid(2 * NOON)];
            self.is_open = false;
        }
    }
}

/// `2:30` may be in the afternoon, unless the source counts 24 hours. A zone that stands apart holds for all.
fn add_what_the_source_shows(text: &Text, facts: &mut [Fact]) {
    let counts_on = facts.iter().any(|fact| match &fact.kind {
        Kind::Time(time) => {
            fact.surety == Surety::Surely && !time.has_half && time.clocks[0] >= 13 * HOUR
        }
        _ => false,
    });
    let mut spans = Vec::from_iter(facts.iter().map(|fact| fact.span.clone()));
    spans.sort_by_key(|span| span.start);
    let is_taken = |at: usize| {
        spans[..spans.partition_point(|span| span.start <= at)]
            .last()
            .is_some_and(|span| span.contains(&at))
    };
    let usual_offsets = if facts.is_empty() { Vec::new() } else { zone::apart(text, is_taken) };
    for fact in facts {
        let Kind::Time(time) = &mut fact.kind else { continue };
        // Words keep to twelve hours even so.
        let is_on_24 = counts_on && text.all().part(fact.span.clone()).contains([':', '.']);
        if time.is_open && !is_on_24 && !time.has_seconds && time.clocks[0] < NOON {
            time.clocks.push(time.clocks[0] + NOON);
        }
        if time.offsets.is_empty() {
            time.offsets.clone_from(&usual_offsets);
        }
    }
}

/// Gives each time the date that stands just before it. The facts are in order.
pub fn join_days(text: &Text, facts: &mut [Fact]) {
    const REACH: usize = 12;
    let mut last_date = None;
    for Fact { span, kind, surety } in facts {
        match kind {
            Kind::Date(dates) if *surety == Surety::Surely => {
                last_date = Some((span.end, dates.readings.clone()))
            }
            Kind::Time(time) => {
                let Some((end, days)) = &last_date else { continue };
                let Some(gap) = text.all().get(*end..span.start).filter(|gap| gap.len() < REACH)
                else {
                    continue;
                };
                let mut words = gap.split([' ', ',', ':', '.']).filter(|word| !word.is_empty());
                if words.all(|word| is_among(word.as_bytes(), LINKS))
                    && days.iter().all(|date| date.day.is_some())
                {
                    time.days.clone_from(days);
                }
            }
            _ => {}
        }
    }
}

#[test]
fn examples() {
    let rows = [
        ("Departs 11:55 PM", "23:55"),
        ("12:15 a.m.", "0:15"),
        ("at 2.30pm", "14:30"),
        ("at 2:30", "2:30|14:30"),
        ("from 2:30 until 14:10", "2:30; 14:10"),
        ("à 14h30", "14:30"),
        ("um 14.30 Uhr", "14:30"),
        ("Wir kommen um 9:30 am Montag, und die Rechnung", "9:30|21:30"),
        ("午後2時半", "14:30"),
        ("下午三点十五分", "15:15"),
        ("08:15:22", "8:15"),
        ("11-1pm", "11:00?; 13:00"),
        ("2:30 to 4:00 PM EDT", "14:30 -240; 16:00 -240"),
        ("09:00-12:00", "9:00; 12:00"),
        ("Mon, 2 Mar 2026 09:14:00 -0500", "9:14 -300 in month 3"),
        ("2026-03-02T09:14:00Z", "9:14 +0 in month 3"),
        ("[02/Mar/2026:09:14:00 +0530]", "9:14 +330 in month 3"),
        ("15:00 (UTC+2)", "15:00 +120"),
        ("All times are CET. Start 15:00", "15:00 +60"),
        ("15:00 ist gut", "15:00"),
        ("ETD 0930Z", "9:30 +0?"),
        ("4 amps, 25:61", ""),
    ];
    super::examples::check(|kind| matches!(kind, Kind::Time(_)), &rows);
}
