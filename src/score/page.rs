//! The scores as one self-contained HTML page.

use minijinja::Environment;
use minijinja::value::Serde;
use serde_json::{Value, json};

use super::{Document, ItemScore, Miss, RunScore, Scores};
use crate::json::clip;

/// For each run. The JSON has them all.
const MOST_DOCUMENTS: usize = 200;
const LONGEST_VALUE: usize = 300;

impl Scores {
    /// One page with the grid, the intervals, the outcomes and the wrong cells. It loads nothing,
    /// runs no script, and escapes all data.
    pub fn to_html(&self) -> String {
        let page = json!({
            "pass": self.pass,
            "rows": self.rows,
            "needed": self.needed,
            "max_spurious": self.max_spurious,
            "runs": Value::from_iter(self.runs.iter().map(run)),
            "pairs": self.pairs,
            "passing": self.passing,
            "warnings": self.warnings,
        });
        let mut templates = Environment::new();
        templates.add_filter("percent", |share: f64| format!("{:.1}%", 100.0 * share));
        templates.add_filter("scientific", |p: f64| format!("{p:.2e}"));
        // The name's ending switches escaping on.
        templates
            .render_named_str("page.html", include_str!("page.html"), Serde(page))
            .expect("a valid template")
    }
}

fn run(run: &RunScore) -> Value {
    let shown = |json: &Option<String>| json.as_deref().map(|json| clip(json, LONGEST_VALUE));
    let miss = |Miss { field, outcome, expected, found }: &Miss| json!({"field": field, "outcome": outcome, "expected": shown(expected), "found": shown(found)});
    let document = |Document { id, cells, .. }: &Document| json!({"id": id, "cells": Value::from_iter(cells.iter().map(miss))});
    let list = |list: &ItemScore| {
        json!([
            list.name,
            list,
            Value::from_iter(list.columns.iter().map(|column| json!([column.name, column])))
        ])
    };
    json!({
        "name": run.name,
        "scored": run.scored,
        "fields": run.fields,
        "lists": Value::from_iter(run.items.iter().map(list)),
        "replies": run.replies,
        "silent_wrong": run.silent_wrong,
        "documents": Value::from_iter(run.documents.iter().take(MOST_DOCUMENTS).map(document)),
        "document_count": run.documents.len(),
    })
}
