//! Times of day, with their zones and their days.

mod forms;
mod found;
mod range;
mod zone;

use std::cmp::Reverse;
use std::ops::Range;

use super::{Date, Fact, Kind, Text};
use crate::text::is_among;
use forms::PATTERNS;
use found::Found;

/// Times are counted in seconds.
pub const MINUTE: i32 = 60;
pub const HOUR: i32 = 60 * MINUTE;
pub const HALF_DAY: i32 = 12 * HOUR;
pub const DAY: i32 = 24 * HOUR;

/// What may stand between a day and its time.
const LINKS: &str = "t at from um ab a de le las as alle ore om o в г godz kl";
/// The gap between a day and its time is shorter than this, in bytes.
const LINK_LIMIT: usize = 12;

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
    /// A word such as `pm` says which half of the day is meant.
    has_half: bool,
}

impl Time {
    /// With these readings, and nothing else known.
    pub fn at(clocks: Vec<i32>) -> Self {
        Self { clocks, ..Self::default() }
    }
}

pub fn read(text: &Text) -> Vec<Fact> {
    if text.is_value() && !text.has_digits() {
        return Vec::new();
    }
    let mut facts = Vec::new();
    for &(surety, ref pattern) in PATTERNS.iter() {
        facts.extend(text.facts(pattern, |groups| Found { text, groups, surety }.fact()));
    }
    facts.sort_by_key(|fact| (fact.span.start, Reverse(fact.span.end)));
    facts.dedup_by(|later, earlier| is_piece_of(later, earlier));
    range::share(text, &mut facts);
    if text.is_source() && !facts.is_empty() {
        add_afternoons(text, &mut facts);
        add_usual_zones(text, &mut facts);
    }
    facts
}

/// Whether `later` is no reading of its own, as `10 pm` is none in `2:10 pm`.
fn is_piece_of(later: &Fact, earlier: &Fact) -> bool {
    if earlier.is_sure() {
        return later.span.end <= earlier.span.end;
    }
    // A time that is only possible hides no more than its own shorter guesses.
    !later.is_sure() && later.span.start == earlier.span.start && later.span.end < earlier.span.end
}

/// `2:30` may be in the afternoon, unless the source counts 24 hours.
fn add_afternoons(text: &Text, facts: &mut [Fact]) {
    let counts_24_hours = facts.iter().any(|fact| match &fact.kind {
        Kind::Time(time) => fact.is_sure() && !time.has_half && time.clocks[0] >= 13 * HOUR,
        _ => false,
    });
    for fact in facts {
        let Kind::Time(time) = &mut fact.kind else { continue };
        // Words such as `half past 2` keep to twelve hours in any source.
        let is_on_24 = counts_24_hours && text.at(&fact.span).contains([':', '.']);
        if time.is_open && !is_on_24 && !time.has_seconds && time.clocks[0] < HALF_DAY {
            time.clocks.push(time.clocks[0] + HALF_DAY);
        }
    }
}

/// A zone that stands apart, as in `All times are CET`, holds for each time that has none.
fn add_usual_zones(text: &Text, facts: &mut [Fact]) {
    let mut spans = Vec::from_iter(facts.iter().map(|fact| fact.span.clone()));
    spans.sort_by_key(|span| span.start);
    let is_in_time = |at: usize| {
        let started = &spans[..spans.partition_point(|span| span.start <= at)];
        started.last().is_some_and(|span| span.contains(&at))
    };
    let usual_offsets = zone::apart(text, is_in_time);
    for fact in facts {
        if let Kind::Time(time) = &mut fact.kind
            && time.offsets.is_empty()
        {
            time.offsets.clone_from(&usual_offsets);
        }
    }
}

/// Gives each time the date that stands just before it. The facts are in order.
pub(super) fn join_days(text: &Text, facts: &mut [Fact]) {
    let mut last_date = None;
    for Fact { span, kind, surety } in facts {
        match kind {
            Kind::Date(dates) if surety.is_sure() => last_date = Some((span.end, &dates.readings)),
            Kind::Time(time) => {
                if let Some((end, days)) = last_date
                    && is_link(text, end..span.start)
                    && days.iter().all(|date| date.day.is_some())
                {
                    time.days.clone_from(days);
                }
            }
            _ => {}
        }
    }
}

/// As the gap in `5 May 2026, at 14:30` is.
fn is_link(text: &Text, gap: Range<usize>) -> bool {
    let Some(gap) = text.if_shorter(gap, LINK_LIMIT) else { return false };
    let mut words = gap.split([' ', ',', ':', '.']).filter(|word| !word.is_empty());
    words.all(|word| is_among(word.as_bytes(), LINKS))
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
        ("2.75-4 pm", "16:00"),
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
