//! Real replies that need a guess. Their text is outside the project, so each model-written label
//! is kept as a digest of the value.

use std::collections::HashMap;

use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::corpora;

const LABELS: &str = include_str!("../../corpus/replies.labels.tsv");
pub const SIGHTS: [(&str, &str); 3] = [
    ("need a guess, from sources left out", "source-left-out"),
    ("need a guess, other rows left out", "row-left-out"),
    ("need a guess, tuned on", "tuned-on"),
];

pub struct Guessed {
    pub text: String,
    /// Whether it, or any reply from its source, was in sight when a weight, guess or cue was chosen.
    pub sight: &'static str,
    digest: String,
}

impl Guessed {
    pub fn is_right(&self, json: &str) -> bool {
        serde_json::from_str(json).is_ok_and(|value| digest(&value) == self.digest)
    }
}

pub fn replies() -> Vec<Guessed> {
    let labels: HashMap<_, _> = LABELS.lines().filter_map(|line| line.split_once('\t')).collect();
    let labelled = |row: Value| {
        let (digest, sight) = match row.get("expect") {
            Some(meant) => (digest(meant), "tuned-on"),
            None => labels
                .get(row["id"].as_str()?)?
                .split_once('\t')
                .map(|(digest, sight)| (digest.to_owned(), sight))?,
        };
        Some(Guessed { text: row["text"].as_str()?.to_owned(), sight, digest })
    };
    let files = ["more-replies", "broken-replies", "guesses"];
    let rows = files.iter().flat_map(|name| corpora::rows(&format!("model-output/{name}.jsonl")));
    rows.filter_map(labelled).collect()
}

/// The first eight bytes of the SHA-256 of the value, written compactly with its keys sorted.
pub fn digest(value: &Value) -> String {
    let mut sorted = value.clone();
    sorted.sort_all_objects();
    Sha256::digest(sorted.to_string())[..8].iter().map(|byte| format!("{byte:02x}")).collect()
}
