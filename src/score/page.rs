//! The scores as one self-contained HTML page.

use minijinja::Environment;
use minijinja::value::Serde;
use serde_json::{Value, json};

use super::{Document, ItemScore, Miss, RunScore, Scores};
use crate::json::clip;

/// How many documents the page shows of each run. The JSON has them all.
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

/// The template takes it apart as the name, the scores and the named columns.
fn list(list: &ItemScore) -> Value {
    let columns = list.columns.iter().map(|column| json!([column.name, column]));
    json!([list.name, list, Value::from_iter(columns)])
}

fn document(document: &Document) -> Value {
    json!({"id": document.id, "cells": Value::from_iter(document.cells.iter().map(miss))})
}

fn miss(miss: &Miss) -> Value {
    let shown = |json: &Option<String>| json.as_deref().map(|json| clip(json, LONGEST_VALUE));
    json!({
        "field": miss.field,
        "outcome": miss.outcome,
        "expected": shown(&miss.expected),
        "found": shown(&miss.found),
    })
}
