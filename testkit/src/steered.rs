//! Real calls' arguments with a fault that needs a guess, each with the closed schema that they fit.

use fastrand::Rng;
use jmend::__private::Slice;
use serde_json::{Value, json};

use crate::promises::is_strict;
use crate::{Case, corpora};

type Fault = fn(&str, &mut Rng) -> Option<String>;

pub const FAULTS: [(&str, Fault); 4] = [
    ("raw quotes", raw_quotes),
    ("raw line breaks and tabs", raw_lines),
    ("raw backslashes too", raw_escapes),
    ("a lost bracket", lost_bracket),
];

/// One for each call that has a place for the fault, with its schema.
pub fn cases(fault: Fault, rng: &mut Rng) -> Vec<(Case, Value)> {
    let case = |row: Value| {
        let meant: Value = serde_json::from_str(row["text"].as_str()?).ok()?;
        let strict = row["text"].as_str()?;
        let text = fault(strict, rng).filter(|text| !is_strict(text.as_bytes()))?;
        let schema = closed_schema(&meant);
        Some((Case { text, meant }, schema))
    };
    corpora::rows("model-output/arguments.jsonl").into_iter().filter_map(case).collect()
}

fn closed_schema(value: &Value) -> Value {
    match value {
        Value::Object(members) => json!({
            "type": "object",
            "properties": Value::from_iter(members.iter().map(|(key, inner)| (key, closed_schema(inner)))),
            "required": Vec::from_iter(members.keys()),
            "additionalProperties": false,
        }),
        Value::Array(items) if items.is_empty() => json!({"type": "array"}),
        Value::Array(items) => {
            let mut schemas = Vec::from_iter(items.iter().map(closed_schema));
            schemas.dedup();
            json!({"type": "array", "items": {"anyOf": schemas}})
        }
        Value::String(_) => json!({"type": "string"}),
        Value::Number(_) => json!({"type": "number"}),
        Value::Bool(_) => json!({"type": "boolean"}),
        Value::Null => json!({"type": "null"}),
    }
}

/// Each escape whose letter is among `letters` is written as what it stands for.
fn unescaped(json: &str, letters: &str) -> String {
    let (mut text, mut rest) = (String::new(), json.chars());
    while let Some(next) = rest.next() {
        match (next == '\\').then(|| rest.next()).flatten() {
            Some('n') if letters.contains('n') => text.push('\n'),
            Some('t') if letters.contains('t') => text.push('\t'),
            Some(letter) if letters.contains(letter) => text.push(letter),
            letter => text.extend([next].into_iter().chain(letter)),
        }
    }
    text
}

fn raw_quotes(json: &str, _: &mut Rng) -> Option<String> {
    Some(unescaped(json, "\""))
}

fn raw_lines(json: &str, _: &mut Rng) -> Option<String> {
    Some(unescaped(json, "nt"))
}

fn raw_escapes(json: &str, _: &mut Rng) -> Option<String> {
    Some(unescaped(json, "nt\\"))
}

/// Any but the first, without which there is no sign of a value.
fn lost_bracket(json: &str, rng: &mut Rng) -> Option<String> {
    use jmend::__private::{Kind, Tokens};
    let is_bracket = |kind| matches!(kind, Kind::Object | Kind::Array | Kind::Close);
    let brackets = Vec::from_iter(Tokens::new(json).skip(1).filter(|token| is_bracket(token.kind)));
    let lost = rng.choice(brackets)?.span;
    Some([json.part(..lost.start), json.part(lost.end..)].concat())
}
