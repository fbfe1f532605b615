//! Schemas, feedback and source checks.

mod checks;
mod large;
mod locales;
mod schema;
mod source;
mod steering;

use jmend::Options;
use jmend_testkit::extraction;

/// The path and rule name of each reason to refuse `reply`.
fn objections(options: &Options, reply: &str) -> Vec<String> {
    let report = options.repair(reply).unwrap().report();
    report
        .objections
        .iter()
        .map(|objection| {
            format!("{} {}", objection.rule.name(), objection.path).trim_end().to_owned()
        })
        .collect()
}

#[test]
fn the_silent_wrong_rate_is_low_and_as_documented() {
    let tallies = extraction::tallies();
    let (checked, table) = (&tallies[2], extraction::table(&tallies));
    println!("{table}\nwrong: {:?}\nrefused: {:?}", checked.wrong, checked.right_refused);
    assert!(include_str!("../../docs/checks.md").contains(&table), "docs/checks.md is stale");
    assert!(checked.wrong.len() * 100 <= checked.accepted * 3);
    assert!(checked.right_refused.len() * 100 <= checked.right * 2);
}
