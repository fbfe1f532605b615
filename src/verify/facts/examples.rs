//! For each reader's table of examples.

use super::{Fact, Facts, Folded, Habits, Kind, Role, Surety, Text};
use crate::text::Slice;

/// Each row is a source and its facts: what each means, with a `?` if it is only possible. Only those
/// facts are compared that `is_shown`.
pub fn check(is_shown: fn(&Kind) -> bool, rows: &[(&str, &str)]) {
    let wrong = rows.iter().filter_map(|&(source, expected)| {
        let folded = Folded::new(source);
        let habits = Habits::of(&folded, None, "2027-01-01".parse().ok());
        let facts = Facts::of(&Text { folded: &folded, habits: &habits, role: Role::Source });
        let shown = facts.all.iter().filter(|fact| is_shown(&fact.kind));
        let found = Vec::from_iter(shown.map(|fact| describe(fact, &folded))).join("; ");
        (found != expected).then(|| format!("{source:?}: {found:?}"))
    });
    let wrong = Vec::from_iter(wrong);
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

fn describe(fact: &Fact, folded: &Folded) -> String {
    let any = |readings: &mut dyn Iterator<Item = String>| Vec::from_iter(readings).join("|");
    let meaning = match &fact.kind {
        Kind::Number(number) => {
            let readings = any(&mut number.readings.iter().map(|each| each.to_plain_string()));
            let measures = any(&mut number.measures.iter().map(|each| each.name().to_owned()));
            format!("{readings} {measures}")
        }
        Kind::Date(dates) => any(&mut dates.readings.iter().map(|date| {
            let [year, day] = [date.year, date.day.map(i16::from)]
                .map(|part| part.map_or("_".to_owned(), |part| part.to_string()));
            format!("{year}-{}-{day}", date.month)
        })),
        Kind::Time(time) => {
            let clock = |at: &i32| format!("{}:{:02}", at / 3600, at / 60 % 60);
            let day =
                time.days.first().map_or(String::new(), |date| format!(" in month {}", date.month));
            let zones = any(&mut time.offsets.iter().map(|offset| format!(" {:+}", offset / 60)));
            format!("{}{zones}{day}", any(&mut time.clocks.iter().map(clock)))
        }
        Kind::Phone(text) | Kind::Version(text) | Kind::Address(text) => text.clone(),
        Kind::Ip(address) => address.to_string(),
        Kind::Code | Kind::Markup => folded.cased.part(fact.span.clone()).to_owned(),
    };
    meaning.trim().to_owned() + if fact.surety == Surety::Maybe { "?" } else { "" }
}
