//! The silent-wrong rate on `corpus/extraction`: of the records that a pipeline accepts, how many
//! are wrong.

use std::fs;
use std::path::Path;

use jmend::parts::Exactness;
use jmend::{Checks, Options, Rule, Schema, Source, Verdict};

use crate::corpora::parse_rows;
use crate::is_value;

pub const PIPELINES: [&str; 4] = [
    "Strict parse and schema",
    "Plus cosmetic repair",
    "Plus checks",
    "Plus lossy repairs allowed",
];

#[derive(Clone, Default)]
pub struct Tally {
    pub accepted: usize,
    /// The ids of the accepted records that are wrong.
    pub wrong: Vec<String>,
    /// Of the replies that hold the right record, with cosmetic faults at most.
    pub right: usize,
    pub right_refused: Vec<String>,
}

/// A tally for each of `PIPELINES`.
pub fn tallies() -> Vec<Tally> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../corpus/extraction");
    let read = |name: String| fs::read_to_string(folder.join(name)).expect("a fixture file");
    let mut tallies = vec![Tally::default(); PIPELINES.len()];
    let rows = parse_rows(read("cases.jsonl".to_owned()).as_bytes());
    for rows in rows.chunk_by(|a, b| a["task"] == b["task"]) {
        let task = rows[0]["task"].as_str().expect("a task");
        let schema = Schema::new(&read(format!("{task}.schema.json"))).expect("a schema");
        let checks =
            Checks::new(&read(format!("{task}.checks.toml")), Some(&schema)).expect("checks");
        for row in rows {
            let field = |name| row[name].as_str().expect("a string");
            let repairing = Options::new().allow_words().schema(schema.clone());
            let checking =
                repairing.clone().checks(checks.clone()).source(Source::new(field("source")));
            let lossy = Rule::ALL.iter().filter(|rule| rule.exactness() == Some(Exactness::Lossy));
            let allowing =
                lossy.fold(checking.clone(), |options, &rule| options.allow(rule).coerce(rule));
            let is_right = field("fault") == "none" || field("fault").ends_with("-cosmetic");

            let strict = repairing
                .gate(field("reply"))
                .ok()
                .filter(|passed| passed.verdict() == Verdict::Accept);
            let others =
                [repairing, checking, allowing].map(|options| options.gate(field("reply")).ok());
            for (tally, passed) in tallies.iter_mut().zip([strict].into_iter().chain(others)) {
                tally.accepted += usize::from(passed.is_some());
                tally.right += usize::from(is_right);
                match passed {
                    Some(passed) if !is_value(passed.json(), &row["right"]) => {
                        tally.wrong.push(field("id").to_owned())
                    }
                    None if is_right => tally.right_refused.push(field("id").to_owned()),
                    _ => {}
                }
            }
        }
    }
    tallies
}

/// The table in `docs/checks.md`.
pub fn table(tallies: &[Tally]) -> String {
    let share = |part: usize, whole: usize| {
        format!("{part} of {whole} ({:.1}%)", 100.0 * part as f64 / whole as f64)
    };
    let row = |(name, tally): (&&str, &Tally)| {
        format!(
            "| {name} | {} | {} |\n",
            share(tally.wrong.len(), tally.accepted),
            share(tally.right_refused.len(), tally.right)
        )
    };
    let rows: String = PIPELINES.iter().zip(tallies).map(row).collect();
    format!(
        "| Pipeline | Accepted records that are wrong | Right records refused |\n| --- | ---: | ---: |\n{rows}"
    )
}
