//! Replies in many languages, each labelled by what gives it away.

use jmend::Options;
use serde_json::Value;

use crate::corpora::parse_rows;
use crate::is_value;

pub const KINDS: [&str; 3] = ["structure", "words", "harmless"];

pub fn tuned() -> Vec<Value> {
    parse_rows(include_bytes!("../../corpus/languages/tuned.jsonl"))
}

/// Only for the benchmark. A change made for one of these spends the set.
pub fn held_out() -> Vec<Value> {
    parse_rows(include_bytes!("../../corpus/languages/held-out.jsonl"))
}

/// The same in 28 languages, of the kinds `words` and `harmless`.
pub fn words_held_out() -> Vec<Value> {
    parse_rows(include_bytes!("../../corpus/languages/words-held-out.jsonl"))
}

/// How many of the `rows` of a `kind` the gate gets right, and how many there are.
pub fn score(rows: &[Value], kind: &str, options: &Options) -> (usize, usize) {
    let is_right = |row: &&Value| match options.gate(row["input"].as_str().expect("an input")) {
        Ok(outcome) => kind == "harmless" && is_value(outcome.json(), &row["expect"]),
        Err(_) => kind != "harmless",
    };
    let rows = rows.iter().filter(|row| row["kind"] == kind);
    (rows.clone().filter(is_right).count(), rows.count())
}
