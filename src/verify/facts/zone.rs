//! Time zones, as they stand after a time or apart from any.

use std::ops::Range;

use regex::Regex;

use super::{Text, pattern};
use crate::lazy::Lazy;
use crate::text::{Slice, is_among};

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

static ZONE: Lazy<Regex> = Lazy::new(|| {
    let offset = r"(?<sign>[+-])(?<h>##?)(?::?(?<m>##))?";
    pattern(&format!(r"^(?<gap>,? ?\(?)(?<name>[a-zа-я]{{1,8}}|北京时间|日本時間)?(?: ?{offset})?"))
});
static APART: Lazy<Regex> = Lazy::new(|| pattern(r"(?-u:\b)[A-Z]{3,4}(?-u:\b)"));

/// The zone that follows a time: its offsets in seconds, and where it ends. `is_stamp` says that a
/// machine wrote the time, so that a dash starts no range.
pub fn after(text: &Text, time: &Range<usize>, is_stamp: bool) -> Option<(Vec<i32>, usize)> {
    let found = ZONE.captures(text.after(time))?;
    let whole = time.end..time.end + found.get_match().end();
    let name = found.name("name").map(|name| time.end + name.start()..time.end + name.end());
    let name = name.map(|span| (text.folded.cased.part(span.clone()), span));
    let is_universal = name.as_ref().is_some_and(|(name, _)| is_among(name.as_bytes(), "utc gmt"));
    if let Some(sign) = found.name("sign").filter(|_| name.is_none() || is_universal) {
        let is_full = found.name("m").is_some() && found["h"].len() == 2;
        let is_set_off = matches!(&found["gap"], " " | " (");
        let is_offset = is_universal
            || is_stamp && !is_set_off
            || is_full && (is_set_off || sign.as_str() == "+");
        let figure = |name| found.name(name).and_then(|each| each.as_str().parse::<i32>().ok());
        let (hours, minutes) = (figure("h")?, figure("m").unwrap_or(0));
        let goes_on = !text.ends_token(&whole)
            || text.after(&whole).starts_with(':') && !is_full
            || matches!(text.after(&whole).as_bytes(), [b':' | b'.' | b',', b'0'..=b'9', ..]);
        let seconds = (hours * 60 + minutes) * if sign.as_str() == "-" { -60 } else { 60 };
        if is_offset && !goes_on && hours <= 14 && minutes % 15 == 0 {
            return Some((vec![seconds], whole.end));
        }
    }
    let (name, span) = name.filter(|(_, span)| text.ends_token(span))?;
    let is_z = name.eq_ignore_ascii_case("z") && found["gap"].is_empty();
    let is_plain =
        is_universal || name.len() > LONGEST_SHORT_NAME || !name.contains(char::is_lowercase);
    let offsets = if is_z { vec![0] } else { offsets_of(name).filter(|_| is_plain)? };
    Some((offsets, span.end))
}

/// The offsets of the zones that no time has, as in `All times are CET`.
pub fn apart(text: &Text, is_taken: impl Fn(usize) -> bool) -> Vec<i32> {
    let names = APART.find_iter(&text.folded.cased).filter(|name| {
        !is_taken(name.start()) && !is_among(name.as_str().as_bytes(), ONLY_AFTER_TIMES)
    });
    let zones = names.filter_map(|name| after(text, &(name.start()..name.start()), false));
    let mut offsets = Vec::from_iter(zones.flat_map(|(offsets, _)| offsets));
    offsets.sort_unstable();
    offsets.dedup();
    offsets
}

fn offsets_of(name: &str) -> Option<Vec<i32>> {
    let (_, minutes) = NAMES.iter().find(|(names, _)| is_among(name.as_bytes(), names))?;
    Some(minutes.iter().map(|minutes| minutes * 60).collect())
}
