//! Time zones, as they stand after a time or apart from any.

use std::ops::Range;

use regex::{Captures, Regex};

use super::{HOUR, MINUTE};
use crate::lazy::Lazy;
use crate::text::{Slice, is_among};
use crate::verify::facts::{Text, pattern};

/// Each with the minutes by which it may be ahead of UTC. A short name counts only in capitals.
const NAMES: [(&str, &[i32]); 31] = [
    ("utc gmt wet zulu", &[0]),
    ("bst west cet mez wat", &[60]),
    ("cest mesz eet sast", &[120]),
    ("eest msk мск eat", &[180]),
    ("gst", &[240]),
    ("pkt", &[300]),
    ("ist", &[330, 60, 120]),
    ("ict wib", &[420]),
    ("sgt hkt awst pht 北京时间", &[480]),
    ("jst kst 日本時間", &[540]),
    ("acst", &[570]),
    ("aest", &[600]),
    ("acdt", &[630]),
    ("aedt", &[660]),
    ("nzst", &[720]),
    ("nzdt", &[780]),
    ("brt adt", &[-180]),
    ("edt", &[-240]),
    ("ast", &[-240, 180]),
    ("est cdt", &[-300]),
    ("cst", &[-360, 480]),
    ("mdt", &[-360]),
    ("mst pdt", &[-420]),
    ("pst akdt", &[-480]),
    ("akst", &[-540]),
    ("hst", &[-600]),
    ("et eastern", &[-300, -240]),
    ("ct central", &[-360, -300]),
    ("mt mountain", &[-420, -360]),
    ("pt pacific", &[-480, -420]),
    ("aet", &[600, 660]),
];
/// Away from a time, these are more often something else.
const ONLY_AFTER_TIMES: &str =
    "wet west wat eat gst ict et ct mt pt eastern central mountain pacific";
const LONGEST_SHORT_NAME: usize = 4;
/// The only names that an offset may follow, as in `UTC+2`. They count in any case.
const UNIVERSAL: &str = "utc gmt";
/// No zone is further from UTC, and each is a whole number of quarters from it.
const MOST_HOURS: i32 = 14;
const QUARTER: i32 = 15;

static ZONE: Lazy<Regex> = Lazy::new(|| {
    let offset = r"(?<sign>[+-])(?<h>##?)(?::?(?<m>##))?";
    pattern(&format!(r"^(?<gap>,? ?\(?)(?<name>[a-zа-я]{{1,8}}|北京时间|日本時間)?(?: ?{offset})?"))
});
static APART: Lazy<Regex> = Lazy::new(|| pattern(r"(?-u:\b)[A-Z]{3,4}(?-u:\b)"));

pub struct Zone {
    /// The seconds by which it may be ahead of UTC.
    pub offsets: Vec<i32>,
    /// Where it ends in the text.
    pub end: usize,
}

/// Who wrote a time. A dash starts an offset in a machine's `09:14:00-05:00`, and a range in a
/// person's `09:00-12:00`.
#[derive(Clone, Copy, PartialEq)]
pub enum Writer {
    Machine,
    Person,
}

/// The zone that follows a time.
pub fn after(text: &Text, time: &Range<usize>, writer: Writer) -> Option<Zone> {
    let found = ZONE.captures(text.after(time))?;
    by_offset(text, time.end, &found, writer).or_else(|| by_name(text, time.end, &found))
}

/// `+05:30` or `UTC+2`, in a match that starts at `start`.
fn by_offset(text: &Text, start: usize, found: &Captures, writer: Writer) -> Option<Zone> {
    let is_ahead = found.name("sign")?.as_str() == "+";
    let is_full = found.name("m").is_some() && found["h"].len() == 2;
    let is_set_off = matches!(&found["gap"], " " | " (");
    let is_offset = match found.name("name") {
        Some(name) => is_among(name.as_str().as_bytes(), UNIVERSAL),
        None => {
            let ends_stamp = writer == Writer::Machine && !is_set_off;
            // `9:14 -0500` and `9:14+05:30`, but not `9:14-10:30`
            ends_stamp || is_full && (is_set_off || is_ahead)
        }
    };
    let span = start..start + found.get_match().end();
    let after = text.after(&span);
    let goes_on = !text.ends_token(&span)
        || after.starts_with(':') && !is_full
        || matches!(after.as_bytes(), [b':' | b'.' | b',', b'0'..=b'9', ..]);
    let figure = |name| found.name(name)?.as_str().parse::<i32>().ok();
    let hours = figure("h")?;
    let minutes = figure("m").unwrap_or(0);
    if !is_offset || goes_on || hours > MOST_HOURS || minutes % QUARTER != 0 {
        return None;
    }
    let seconds = hours * HOUR + minutes * MINUTE;
    Some(Zone { offsets: vec![if is_ahead { seconds } else { -seconds }], end: span.end })
}

/// `CET` or `Z`, in a match that starts at `start`.
fn by_name(text: &Text, start: usize, found: &Captures) -> Option<Zone> {
    let name = found.name("name")?;
    let span = start + name.start()..start + name.end();
    if !text.ends_token(&span) {
        return None;
    }
    if name.as_str() == "z" && found["gap"].is_empty() {
        return Some(Zone { offsets: vec![0], end: span.end });
    }
    let name = text.folded.cased.part(span.clone());
    // `15:00 ist gut`
    let may_be_word = name.len() <= LONGEST_SHORT_NAME
        && name.contains(char::is_lowercase)
        && !is_among(name.as_bytes(), UNIVERSAL);
    if may_be_word {
        return None;
    }
    Some(Zone { offsets: offsets_of(name)?, end: span.end })
}

/// The offsets of the zones that no time has, as in `All times are CET`.
pub fn apart(text: &Text, is_in_time: impl Fn(usize) -> bool) -> Vec<i32> {
    let names = APART.find_iter(&text.folded.cased).filter(|name| {
        !is_in_time(name.start()) && !is_among(name.as_str().as_bytes(), ONLY_AFTER_TIMES)
    });
    let zones = names.filter_map(|name| after(text, &(name.start()..name.start()), Writer::Person));
    let mut offsets = Vec::from_iter(zones.flat_map(|zone| zone.offsets));
    offsets.sort_unstable();
    offsets.dedup();
    offsets
}

fn offsets_of(name: &str) -> Option<Vec<i32>> {
    let (_, minutes) = NAMES.iter().find(|(names, _)| is_among(name.as_bytes(), names))?;
    Some(minutes.iter().map(|minutes| minutes * MINUTE).collect())
}
