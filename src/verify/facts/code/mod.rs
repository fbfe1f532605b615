//! Codes, such as `RE-2026-0042` or an IBAN.

mod chains;
mod groups;
mod letters;

use std::collections::HashSet;

pub use letters::is_letters_code;

use super::{Fact, Kind, Surety, Text};

pub fn read(text: &Text) -> Vec<Fact> {
    if !text.has_digits() {
        return Vec::new();
    }
    let mut facts = chains::read(text);
    facts.extend(groups::read(text));
    facts
}

/// Makes a code only possible where a date or a time starts: `2026-03-02T09` and `9AM-5PM` have the
/// shape of codes.
pub fn yield_to_dates(offered: &mut [Fact]) {
    let is_date_or_time = |fact: &Fact| matches!(fact.kind, Kind::Date(_) | Kind::Time(_));
    let sure = offered.iter().filter(|fact| is_date_or_time(fact) && fact.is_sure());
    let starts = HashSet::<_>::from_iter(sure.map(|fact| fact.span.start));
    for fact in offered.iter_mut().filter(|fact| fact.kind == Kind::Code) {
        if starts.contains(&fact.span.start) {
            fact.surety = Surety::Maybe;
        }
    }
}

#[test]
fn examples() {
    let rows = [
        ("Rechnung RE-2026-0042.", "RE-2026-0042"),
        ("an INV-123-B-like code", "INV-123-B"),
        ("Faktura FV/123/2026", "FV/123/2026"),
        ("IBAN DE89 3704 0044 0532 0130 00. Total 20", "DE89 3704 0044 0532 0130 00; 20"),
        ("Card 4111 1111 1111 1111", "4111 1111 1111 1111"),
        ("XXXX-XXXX-1234", "1234"),
        ("ref 4F7K2P, commit 3f2a9c1", "4F7K2P; 3f2a9c1"),
        ("MAC 00:1A:2B:10:20:30", "00:1A:2B:10:20:30"),
        ("sort code 12-34-56", "12-34-56"),
        ("6-PACK, COVID-19, 18/24/36", "6; 19; 18; 24; 36"),
        ("TiO2-SiO2", ""),
    ];
    super::examples::check(|kind| matches!(kind, Kind::Code | Kind::Number(_)), &rows);
    assert!(["HXKQPL", "HXKOPL", "AQWERT"].iter().all(|word| is_letters_code(word, false)));
    assert!(
        !["PENDING", "SCHEDULED", "HTTPS", "MYSQL"].iter().any(|word| is_letters_code(word, false))
    );
}
