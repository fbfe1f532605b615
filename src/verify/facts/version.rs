//! Versions, such as `v2.10` and `3.0.0-rc.2`.

use regex::{Captures, Regex};

use super::{Fact, Kind, Text, number, pattern};
use crate::lazy::Lazy;

const STAGE: &str = r"(?:-?(?:alpha|beta|rc|pre|preview|dev|snapshot|canary|nightly)(?:[.-]?#+)*)?";

static VERSION: Lazy<Regex> =
    Lazy::new(|| pattern(&format!(r"(?<v>v)?(?<own>(?<figures>#+(?:\.#+)+){STAGE})")));

pub fn read(text: &Text) -> Vec<Fact> {
    let read = |found: &Captures| {
        let (span, figures) = (found.get_match().range(), &found["figures"]);
        let is_in_number = text.before(&span).ends_with('.')
            && found.name("v").is_none()
            && text
                .before(&span)
                .trim_end_matches('.')
                .ends_with(|last: char| last.is_ascii_digit())
            || matches!(text.after(&span).as_bytes(), [b',', b'0'..=b'9', ..]) && figures.len() > 6;
        // `2.10` and `1.234.567` are numbers, unless something says otherwise.
        let is_number = number::readings(figures).iter().any(Option::is_some);
        let is_marked = span.len() > figures.len();
        (text.starts_token(&span) && text.ends_token(&span) && !is_in_number).then(|| {
            Fact::new(span, Kind::Version(found["own"].to_owned()), is_marked || !is_number)
        })
    };
    if text.all().contains('.') && text.has_digits() {
        text.facts(&VERSION, read)
    } else {
        Vec::new()
    }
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
