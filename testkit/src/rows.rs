//! Long lists in which every row has the same fault.

use fastrand::Rng;
use jmend::__private::Slice;
use serde_json::{Value, json};

use crate::{Case, pick};

const WORDS: &[&str] = &["red", "oak", "late", "north", "tin", "calm", "ripe", "in stock", "b2"];

pub struct RowFault {
    pub name: &'static str,
    /// The member of the row that it changes, or none for the row itself.
    key: &'static str,
    apply: fn(&str) -> String,
}

fn without_last(text: &str) -> String {
    text.part(..text.len() - 1).to_owned()
}

fn without_first(text: &str) -> String {
    text.part(1..).to_owned()
}

/// The comma after a value is added later, so this marks it as lost.
fn without_comma(text: &str) -> String {
    format!("{text}\0")
}

pub const FAULTS: &[RowFault] = &[
    RowFault { name: "lost closer of an inner list", key: "tags", apply: without_last },
    RowFault { name: "lost closer of a last list", key: "sizes", apply: without_last },
    RowFault { name: "lost closer of the row", key: "", apply: without_last },
    RowFault { name: "lost opener of an inner list", key: "tags", apply: without_first },
    RowFault { name: "lost opener of an inner object", key: "at", apply: without_first },
    RowFault { name: "lost opener of the row", key: "", apply: without_first },
    RowFault { name: "lost closing quote", key: "name", apply: without_last },
    RowFault { name: "lost opening quote", key: "name", apply: without_first },
    RowFault { name: "lost comma in the row", key: "name", apply: without_comma },
    RowFault { name: "lost comma after the row", key: "", apply: without_comma },
    RowFault { name: "early closer of the row", key: "tags", apply: |text| format!("{text}}}") },
    RowFault { name: "bare words in a list", key: "tags", apply: |text| text.replace('"', "") },
    RowFault {
        name: "quoted words in a string",
        key: "note",
        apply: |text| text.replace('\\', ""),
    },
];

impl RowFault {
    /// In one of three layouts: compact, spaced, or with a line for each row.
    pub fn case(&self, rows: usize, layout: usize, rng: &mut Rng) -> Case {
        let (space, line) = [("", ""), (" ", " "), (" ", "\n  ")][layout % 3];
        let join = |parts: Vec<String>, gap: &str| {
            parts
                .join(&format!(",{gap}"))
                .replace("\0,", if gap.is_empty() { " " } else { "" })
                .replace('\0', "")
        };
        let damaged =
            |key: &str, text: String| if key == self.key { (self.apply)(&text) } else { text };
        let write = |members: &[(&str, Value)]| {
            let member = |(key, value): &(&str, Value)| {
                let spaced = match value {
                    Value::String(_) => value.to_string(),
                    _ => value
                        .to_string()
                        .replace(',', &format!(",{space}"))
                        .replace(':', &format!(":{space}")),
                };
                format!("\"{key}\":{space}{}", damaged(key, spaced))
            };
            damaged("", format!("{{{}}}", join(members.iter().map(member).collect(), space)))
        };
        let rows: Vec<_> = (0..rows).map(|id| row(id, rng)).collect();
        let text = format!(
            "[{line}{}{}]",
            join(rows.iter().map(|row| write(row)).collect(), line),
            line.trim_end_matches(' ')
        );
        Case { text, meant: rows.into_iter().map(Value::from_iter).collect() }
    }
}

fn row(id: usize, rng: &mut Rng) -> Vec<(&'static str, Value)> {
    let mut words =
        |most: usize| Vec::from_iter((0..rng.usize(1..=most)).map(|_| pick(rng, WORDS)));
    let (name, tags, quoted) = (words(2).join(" "), words(4), words(5).join("\", \""));
    vec![
        ("id", json!(id)),
        ("name", json!(name)),
        ("tags", json!(tags)),
        ("at", json!({"x": rng.u8(..), "y": rng.u8(..)})),
        ("note", json!(format!("one of \"{quoted}\" will do"))),
        ("sizes", Value::from_iter((0..rng.usize(1..4)).map(|_| rng.u8(..)))),
    ]
}

/// A list of lists of words and numbers, with no quotes at all.
pub fn bare_table(rows: usize, layout: usize, rng: &mut Rng) -> Case {
    let (space, line) = [("", ""), (" ", " "), (" ", "\n")][layout % 3];
    let mut row = || {
        json!([
            format!("Big {}", pick(rng, WORDS)),
            pick(rng, &["A-B", "C-D", "x"]),
            rng.u8(..),
            rng.u8(..)
        ])
    };
    let rows = Vec::from_iter((0..rows).map(|_| row()));
    let written =
        rows.iter().map(|row| row.to_string().replace('"', "").replace(',', &format!(",{space}")));
    Case {
        text: format!("[{}]", Vec::from_iter(written).join(&format!(",{line}"))),
        meant: rows.into(),
    }
}

/// How many rows of the list that was meant are in their places in `json`.
pub fn right_rows(json: &str, meant: &Value) -> usize {
    let got: Value = serde_json::from_str(json).unwrap_or_default();
    let (got, meant) =
        (got.as_array().into_iter().flatten(), meant.as_array().into_iter().flatten());
    got.zip(meant).filter(|(got, meant)| got == meant).count()
}
