//! Versions, such as `v2.10` and `3.0.0-rc.2`.

use regex::{Captures, Regex};

use super::chars::ends_with_digit;
use super::{Fact, Kind, Text, number, pattern};
use crate::lazy::Lazy;

/// What may follow the figures, as in `-rc.2`.
const STAGE: &str = r"(?:-?(?:alpha|beta|rc|pre|preview|dev|snapshot|canary|nightly)(?:[.-]?#+)*)?";
/// Before a comma and a digit, figures of this length are the thousands of an amount.
const SHORTEST_THOUSANDS: usize = "123.456".len();

static VERSION: Lazy<Regex> =
    Lazy::new(|| pattern(&format!(r"(?<v>v)?(?<own>(?<figures>#+(?:\.#+)+){STAGE})")));

pub fn read(text: &Text) -> Vec<Fact> {
    if !text.all().contains('.') || !text.has_digits() {
        return Vec::new();
    }
    text.facts(&VERSION, |found| version(text, found))
}

fn version(text: &Text, found: &Captures) -> Option<Fact> {
    let span = found.get_match().range();
    let figures = &found["figures"];
    let before = text.before(&span);
    // The `2.3` of `a1.2.3`
    let is_tail = found.name("v").is_none()
        && before.ends_with('.')
        && ends_with_digit(before.trim_end_matches('.'));
    // `1.234.567,89`
    let has_decimals = figures.len() >= SHORTEST_THOUSANDS
        && matches!(text.after(&span).as_bytes(), [b',', b'0'..=b'9', ..]);
    if !text.is_whole_tokens(&span) || is_tail || has_decimals {
        return None;
    }
    // `2.10` and `1.234.567` are numbers, unless a `v` or a stage says otherwise.
    let is_marked = span.len() > figures.len();
    let is_sure = is_marked || number::readings(figures).likeliest().is_none();
    Some(Fact::new(span, Kind::Version(found["own"].to_owned()), is_sure))
}

#[test]
fn examples() {
    let rows = [
        ("App v2.10.3 crashes", "2.10.3"),
        ("nginx/1.25.3", "1.25.3"),
        ("since 3.0.0-rc.2.", "3.0.0-rc.2"),
        ("V2.10", "2.10"),
        ("Python 3.10", "3.10?; 3.1"),
        ("Summe 1.234.567,89", "1234567.89"),
    ];
    super::examples::check(|kind| matches!(kind, Kind::Version(_) | Kind::Number(_)), &rows);
}
