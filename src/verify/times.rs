//! Times of day in their usual spellings.

use std::ops::Range;

use regex::Regex;

use crate::lazy::Lazy;

static TIME: Lazy<Regex> = Lazy::new(|| {
    let clock = r"(?<h>[0-9]{1,2})(?::(?<m>[0-9]{2})(?::(?<s>[0-9]{2})(?:\.[0-9]+)?)?)?";
    let after = r"(?: ?(?<half>[ap])\.?m(?-u:\b)|(?<zone>z|[+-][0-9]{2}:[0-9]{2}))?";
    Regex::new(&format!(r"(?:(?-u:\b)|t){clock}{after}|(?-u:\b)(?<word>noon|midday|midnight)"))
        .expect("a valid pattern")
});

/// Each time of day in lower-case `text`, with its readings in seconds after midnight.
pub fn times(text: &str) -> impl Iterator<Item = (Range<usize>, Vec<u32>)> {
    TIME.captures_iter(text).filter_map(|found| {
        let span = found.get(0)?.range();
        if let Some(word) = found.name("word") {
            return Some((span, vec![if word.as_str() == "midnight" { 0 } else { 12 * 3600 }]));
        }
        let number = |name| found.name(name).and_then(|digits| digits.as_str().parse::<u32>().ok());
        let (hour, half) = (number("h")?, found.name("half").map(|half| half.as_str()));
        let (minute, second) = (number("m").or(half.map(|_| 0))?, number("s").unwrap_or(0));
        let hours = match half {
            Some(half) if hour <= 12 => vec![hour % 12 + if half == "p" { 12 } else { 0 }],
            // `2:30` may be in the afternoon; `02:30` is not.
            _ if hour < 12 && !found["h"].starts_with('0') => vec![hour, hour + 12],
            _ => vec![hour],
        };
        let is_time = hour < 24
            && minute < 60
            && second < 60
            && !text[span.end..].starts_with(|next: char| next.is_ascii_digit());
        is_time
            .then(|| (span, hours.iter().map(|hour| hour * 3600 + minute * 60 + second).collect()))
    })
}
