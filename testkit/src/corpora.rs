//! The outside corpora, read from `$JMEND_CORPORA`. Once that is set, a missing file is a failure.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::{events, gate_past_words, is_value, promises};

pub fn is_available() -> bool {
    std::env::var_os("JMEND_CORPORA").is_some()
}

/// A relative setting counts from the project's root, wherever the caller runs.
pub fn path(name: &str) -> PathBuf {
    let root = std::env::var_os("JMEND_CORPORA").expect("set JMEND_CORPORA; see PROVENANCE.md");
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(root).join(name)
}

pub fn read(name: &str) -> Vec<u8> {
    std::fs::read(path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
}

pub fn parse_rows(lines: &[u8]) -> Vec<Value> {
    let rows = serde_json::Deserializer::from_slice(lines).into_iter();
    rows.collect::<Result<_, _>>().expect("JSON Lines")
}

pub fn rows(name: &str) -> Vec<Value> {
    parse_rows(&read(name))
}

pub struct Reply {
    pub id: String,
    pub text: String,
    pub label: Option<Label>,
}

pub struct Label {
    pub expect: Value,
    pub one_reading: bool,
    /// Labelled `cut` or `suspect`.
    pub must_refuse: bool,
}

pub fn replies() -> Vec<Reply> {
    let text = |value: &Value| value.as_str().expect("a string").to_owned();
    let label = |row: Value| {
        let must_refuse = row["cut"] == true || row["suspect"] == true;
        (
            text(&row["id"]),
            Label {
                expect: row["expect"].clone(),
                one_reading: row["one_reading"] == true,
                must_refuse,
            },
        )
    };
    let mut labels: HashMap<_, _> =
        rows("model-output/model-replies.labels.jsonl").into_iter().map(label).collect();
    let reply = |row: Value| Reply {
        label: labels.remove(&text(&row["id"])),
        id: text(&row["id"]),
        text: text(&row["text"]),
    };
    rows("model-output/model-replies.jsonl").into_iter().map(reply).collect()
}

/// Checks a row of a case file: its `expect`, `no_value` and `gate`, and every promise. A row with
/// a `known_miss` must still be missed, so that the note goes when the miss does. The `gate` is
/// that with words allowed. By default a `pass` may be refused, but only for its words.
fn check_case(row: &Value) -> Result<(), String> {
    let input = row["input"].as_str().ok_or("no input")?;
    let outcome = promises::check(input.as_bytes()).ok();
    promises::check_chunked(input.as_bytes(), std::iter::repeat(3));
    events::check(input.as_bytes(), std::iter::repeat(2));
    let json = outcome.as_ref().map_or("no value", |outcome| outcome.json());
    let (passes, by_default) = (gate_past_words(input).is_ok(), jmend::gate(input));
    let is_for_words = |error: &jmend::Error| error.report()?.flag_for_words();
    let fault = match row.get("expect").map(|expect| is_value(json, expect)) {
        Some(is_right) if is_right == row.get("known_miss").is_some() => {
            "the value is not as recorded"
        }
        _ if row["no_value"] == true && outcome.is_some() => "there is a value",
        _ if row["gate"] == "pass" && !passes => "the gate refused",
        _ if row["gate"] == "refuse" && passes => "the gate passed",
        _ if passes
            != by_default.as_ref().err().is_none_or(|error| is_for_words(error).is_some()) =>
        {
            "the flag for words is not the way out"
        }
        _ => return Ok(()),
    };
    Err(format!("{}: {fault}: {json}", row["id"]))
}

pub fn check_cases(rows: &[Value]) {
    let faults: Vec<_> = rows.iter().filter_map(|row| check_case(row).err()).collect();
    assert!(!rows.is_empty() && faults.is_empty(), "{}", faults.join("\n"));
}
