//! Reads one match of a time's form.

use std::ops::Range;

use regex::{Captures, Match};

use super::zone::{self, Writer};
use super::{DAY, HOUR, MINUTE, Time};
use crate::text::Slice;
use crate::verify::facts::chars::starts_with_digit;
use crate::verify::facts::{Fact, Kind, Surety, Text, numerals};

const LAST_HOUR: i32 = 24;
/// A Japanese timetable counts on past midnight.
const LAST_HOUR_IN_EAST_ASIA: i32 = 29;
/// The groups that give minutes in words. German's `halb 8` is half an hour before it.
const MINUTES_IN_WORDS: [(&str, i32); 4] =
    [("thirty", 30), ("fifteen", 15), ("quarter", 15), ("halb", -30)];

pub struct Found<'a> {
    pub text: &'a Text<'a>,
    pub groups: &'a Captures<'a>,
    /// The form's own.
    pub surety: Surety,
}

/// Of a day.
#[derive(Clone, Copy)]
enum Half {
    Early,
    Late,
}

impl Found<'_> {
    pub fn fact(&self) -> Option<Fact> {
        let mut span = self.groups.get_match().range();
        let mut half = self.half();
        if let Some(word) = self.false_half(&span) {
            let is_time_without_it = self.has_colon() || self.has(&["halb", "quarter", "minutes"]);
            if !is_time_without_it {
                return None;
            }
            span.end = self.text.all().part(..word.start()).trim_end().len();
            half = None;
        }
        // `2026-03-02T09:14`
        let follows_day = matches!(self.text.before(&span).as_bytes(), [.., b'0'..=b'9', b't']);
        let is_apart = self.text.starts_token(&span) || follows_day || !self.groups[0].is_ascii();
        if !is_apart || self.is_in_figure(&span) {
            return None;
        }
        let Some(hour) = self.figure("h") else {
            let hour = if self.has(&["noon"]) { 12 } else { 0 };
            let kind = Kind::Time(Time::at(vec![hour * HOUR]));
            return Some(Fact { span, kind, surety: self.surety });
        };
        let mut time = self.time(hour, half)?;
        let writer = if follows_day || time.has_seconds { Writer::Machine } else { Writer::Person };
        if let Some(zone) = zone::after(self.text, &span, writer) {
            time.offsets = zone.offsets;
            span.end = zone.end;
        }
        if let Some(after) = self.groups.name("ranged") {
            span.end = after.start();
        }
        if let Some(before) = self.groups.name("from") {
            span.start = before.end();
        }
        let is_sure = self.surety.is_sure() || follows_day || self.is_sure_by_half();
        Some(Fact::new(span, Kind::Time(time), is_sure))
    }

    /// The time at the hour that is written, if a clock can show it.
    fn time(&self, hour: i32, half: Option<Half>) -> Option<Time> {
        let minute = self.minute();
        let second = self.figure("s");
        let last_hour =
            if self.text.habits.is_east_asian { LAST_HOUR_IN_EAST_ASIA } else { LAST_HOUR };
        if hour > last_hour || minute >= 60 || second.is_some_and(|second| second >= 60) {
            return None;
        }
        // In `14:30 pm`, the half adds nothing.
        let half = half.filter(|_| hour <= 12);
        let hour = match half {
            Some(Half::Early) => hour % 12,
            Some(Half::Late) => hour % 12 + 12,
            None => hour % 24,
        };
        let clock = hour * HOUR + minute * MINUTE + second.unwrap_or(0);
        // `02:30` is on a clock of 24 hours.
        let is_padded = self.groups["h"].starts_with('0');
        Some(Time {
            clocks: vec![clock.rem_euclid(DAY)],
            has_seconds: second.is_some(),
            milliseconds: self.milliseconds().unwrap_or(0),
            is_open: half.is_none() && !is_padded && (1..=12).contains(&hour),
            has_half: half.is_some(),
            ..Time::default()
        })
    }

    /// The minutes past the hour. Those before it are negative.
    fn minute(&self) -> i32 {
        let in_figures = ["m", "m0", "minutes"].into_iter().find_map(|name| self.figure(name));
        let in_words = MINUTES_IN_WORDS.into_iter().find(|&(name, _)| self.has(&[name]));
        let minute = in_figures.or(in_words.map(|(_, minute)| minute)).unwrap_or(0);
        let minute = if self.has(&["to"]) { -minute } else { minute };
        // `half 8` is half an hour before it in Dutch, as in German.
        let is_dutch_half = self.text.habits.language == Some("nl") && self.has(&["thirty"]);
        if is_dutch_half { -minute } else { minute }
    }

    fn milliseconds(&self) -> Option<i32> {
        let fraction = self.groups.name("ms").or(self.groups.name("ms0"))?;
        format!("{:0<3}", fraction.as_str()).parse().ok()
    }

    fn half(&self) -> Option<Half> {
        if self.has(&["late", "late_part", "late_letter"]) {
            Some(Half::Late)
        } else if self.has(&["early", "early_part", "early_letter"]) {
            Some(Half::Early)
        } else {
            None
        }
    }

    /// What only looks like a half of the day, in `3:30 pmol` or in German's `um 9:30 am Montag`.
    fn false_half(&self, span: &Range<usize>) -> Option<Match<'_>> {
        let word = self.groups.name("early").or(self.groups.name("late"))?;
        let is_german = word.as_str() == "am" && self.text.habits.language == Some("de");
        (is_german || !self.text.ends_token(span)).then_some(word)
    }

    /// Whether its half makes a doubtful form sure: `下午3点`, or `930a` in a value. `10a` is more
    /// often a seat.
    fn is_sure_by_half(&self) -> bool {
        let has_letter = self.has(&["early_letter", "late_letter"]);
        self.has(&["early_part", "late_part"])
            || has_letter && self.has(&["m"]) && self.text.is_value()
    }

    /// Whether it is a piece of a longer number, as `14.30` is in `14.305` or in `1.14.30`.
    fn is_in_figure(&self, span: &Range<usize>) -> bool {
        let before = self.text.before(span);
        let after = self.text.after(span);
        let is_joined_by_mark = matches!(before.as_bytes(), [.., b'0'..=b'9', b'.' | b','])
            || matches!(after.as_bytes(), [b'.' | b',', b'0'..=b'9', ..]);
        // `9:00,9:30` is a list.
        starts_with_digit(after) || is_joined_by_mark && !self.has_colon()
    }

    fn has_colon(&self) -> bool {
        self.groups[0].contains(':')
    }

    /// Whether any of these groups matched.
    fn has(&self, names: &[&str]) -> bool {
        names.iter().any(|name| self.groups.name(name).is_some())
    }

    fn figure(&self, name: &str) -> Option<i32> {
        numerals::figure(self.groups.name(name)?.as_str())
    }
}
