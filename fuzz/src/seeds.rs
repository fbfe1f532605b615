//! The inputs that a fuzzer starts from: the rules' examples, and the project's own cases.

use std::fs;
use std::path::Path;

use jmend::Rule;
use jmend_testkit::corpora::parse_rows;
use serde_json::Value;

pub type Seeds = Vec<Vec<u8>>;

const REPLIES: [&str; 9] = [
    "gate",
    "guesses",
    "regressions",
    "reported-faults",
    "reported-gate-cases",
    "reported-replies",
    "reports",
    "languages/tuned",
    "call-forms",
];

/// A file of the project.
pub fn read(path: &str) -> Vec<u8> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path);
    fs::read(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

/// The rows of some files in `corpus/`.
pub fn cases(names: &[&str]) -> Vec<Value> {
    names.iter().flat_map(|name| parse_rows(&read(&format!("corpus/{name}.jsonl")))).collect()
}

/// A string as its text, nothing as nothing, and any other value as JSON.
pub fn bytes_of(field: &Value) -> Vec<u8> {
    match field {
        Value::Null => Vec::new(),
        Value::String(text) => text.clone().into_bytes(),
        other => other.to_string().into_bytes(),
    }
}

/// One input, as [`parts`](crate::parts) reads it.
pub fn joined(parts: &[&[u8]]) -> Vec<u8> {
    parts.join(&0)
}

/// Each rule's example, followed by these of its files.
pub fn examples(kinds: &[&str]) -> impl Iterator<Item = Vec<u8>> {
    Rule::ALL.iter().map(|&rule| {
        let file = |kind: &&str| jmend_testkit::examples::file(rule, kind).unwrap_or_default();
        let files = kinds.iter().map(|kind| file(kind).as_bytes());
        joined(&Vec::from_iter([rule.example().input].into_iter().chain(files)))
    })
}

pub fn texts() -> Seeds {
    examples(&[]).chain(cases(&REPLIES).iter().map(|row| bytes_of(&row["input"]))).collect()
}
