//! In `9:30-11:00 am EST` and `2-4 pm`, the end of a range speaks for its start.

use std::ops::Range;

use regex::Regex;

use super::{DAY, HALF_DAY, HOUR, MINUTE, Time};
use crate::lazy::Lazy;
use crate::text::is_among;
use crate::verify::facts::{Fact, Kind, Text, pattern};

const RANGE_WORDS: &str = "- ~ 〜 to and until till bis a au al tot";
/// How far before the end of a range its start is looked for, in bytes.
const REACH: usize = 16;
/// Readings overlap, so the start may be any of this many facts before the end.
const MOST_FACTS_BACK: usize = 3;

static BARE_START: Lazy<Regex> =
    Lazy::new(|| pattern(r"(?:^|[^0-9.,:])(?<h>##?)(?:\.(?<m>##))? ?(?:-|~|to|bis|a|and) ?$"));

/// Gives each start its end's zone and half of the day, and adds the starts that were no times alone.
pub fn share(text: &Text, facts: &mut Vec<Fact>) {
    let mut bare_starts = Vec::new();
    for at in 0..facts.len() {
        let (earlier, later) = facts.split_at_mut(at);
        let Fact { span, kind: Kind::Time(end), .. } = &later[0] else { continue };
        let is_linked = |start: &Fact| {
            let gap = text.if_shorter(start.span.end..span.start, REACH);
            gap.is_some_and(|gap| is_among(gap.trim().as_bytes(), RANGE_WORDS))
        };
        let start = earlier.iter_mut().rev().take(MOST_FACTS_BACK).find(|start| is_linked(start));
        if let Some(Fact { kind: Kind::Time(start), .. }) = start {
            start.take_from(end);
        } else if let Some((span, mut start)) = bare_start(text, span) {
            start.take_from(end);
            let is_sure = text.is_value() && end.has_half;
            bare_starts.push(Fact::new(span, Kind::Time(start), is_sure));
        }
    }
    facts.extend(bare_starts);
}

/// An hour with no mark of a time, before the word of a range: the 2 of `2 to 4 pm`.
fn bare_start(text: &Text, end: &Range<usize>) -> Option<(Range<usize>, Time)> {
    let before = text.just_before(end, REACH);
    let found = BARE_START.captures(before)?;
    let hour = found.name("h")?;
    let minute = found.name("m");
    let offset = end.start - before.len();
    let span = offset + hour.start()..offset + minute.unwrap_or(hour).end();
    let hour = hour.as_str().parse().ok().filter(|&hour: &i32| hour < 24)?;
    let minute: i32 = match minute {
        Some(minute) => minute.as_str().parse().ok().filter(|&minute| minute < 60)?,
        None => 0,
    };
    let clocks = vec![hour * HOUR + minute * MINUTE];
    Some((span, Time { is_open: (1..=12).contains(&hour), ..Time::at(clocks) }))
}

impl Time {
    fn take_from(&mut self, end: &Self) {
        if self.offsets.is_empty() {
            self.offsets.clone_from(&end.offsets);
        }
        if self.is_open && end.has_half {
            // The last time before the end at which a clock shows this.
            let earlier_by = (end.clocks[0] - self.clocks[0]).rem_euclid(HALF_DAY);
            self.clocks = vec![(end.clocks[0] - earlier_by).rem_euclid(DAY)];
            self.is_open = false;
        }
    }
}
