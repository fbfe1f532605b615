//! The commonest reasons why rows were refused, over some runs.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use jmend::{Rule, Verdict};
use rusqlite::Connection;
use rusqlite::types::Type;
use serde::Serialize;

use super::attempts::Attempt;

const MOST_FAILURES: usize = 20;

#[derive(Serialize)]
pub struct Failure {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tool: Option<String>,
    pub code: Option<String>,
    pub name: &'static str,
    pub path: String,
    pub rows: i64,
    /// How many of those rows no retry saved.
    pub dead: i64,
    pub example: Example,
}

#[derive(Serialize)]
pub struct Example {
    pub run: i64,
    pub line: i64,
    pub id: Option<Box<serde_json::value::RawValue>>,
    pub message: String,
}

#[derive(Default)]
pub struct Failures(HashMap<Kind, Failure>);

/// What the rows of one failure have in common. Failures that are as common come in its order.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Kind {
    code: Option<String>,
    name: &'static str,
    path: String,
    tool: Option<String>,
}

/// One thing that counted against an attempt.
struct Fault {
    kind: Kind,
    message: String,
}

impl Failures {
    /// A failure takes its example from the first run that has it.
    pub fn add_run(&mut self, ledger: &Connection, run: i64) -> rusqlite::Result<()> {
        const ATTEMPTS_COLUMN: usize = 2;
        let mut select = ledger.prepare(
            "SELECT line, id, attempts, dead_letter IS NOT NULL FROM rows WHERE run = ? AND (retries > 0 OR dead_letter IS NOT NULL)",
        )?;
        let damaged = |error| {
            rusqlite::Error::FromSqlConversionFailure(ATTEMPTS_COLUMN, Type::Text, Box::new(error))
        };
        for row in select.query_map([run], |row| row.try_into())? {
            let (line, id, attempts, is_dead): (i64, Option<String>, String, bool) = row?;
            let attempts = serde_json::from_str(&attempts).map_err(damaged)?;
            for Fault { kind, message } in distinct_faults(attempts) {
                let failure = self.0.entry(kind).or_insert_with_key(|kind| {
                    let id = id.as_ref().and_then(|id| serde_json::from_str(id).ok());
                    let example = Example { run, line, id, message };
                    let Kind { tool, code, name, path } = kind.clone();
                    Failure { tool, code, name, path, rows: 0, dead: 0, example }
                });
                failure.rows += 1;
                failure.dead += i64::from(is_dead);
            }
        }
        Ok(())
    }

    /// Those of the most rows come first, and then those of the most dead ones.
    pub fn commonest(self) -> Vec<Failure> {
        let mut all = Vec::from_iter(self.0);
        all.sort_by(|(one, _), (other, _)| one.cmp(other));
        all.sort_by_key(|(_, failure)| Reverse((failure.rows, failure.dead)));
        all.into_iter().map(|(_, failure)| failure).take(MOST_FAILURES).collect()
    }
}

/// The first fault of each kind among the attempts of one row.
fn distinct_faults(attempts: Vec<Attempt>) -> Vec<Fault> {
    let all = attempts.into_iter().enumerate().flat_map(|(index, attempt)| faults(index, attempt));
    let mut seen = HashSet::new();
    all.filter(|fault| seen.insert(fault.kind.clone())).collect()
}

/// `index` counts the attempts of a row from 0.
fn faults(index: usize, attempt: Attempt) -> Vec<Fault> {
    let tool = attempt.tool.map(String::from);
    let mut faults = Vec::new();
    for code in &attempt.codes {
        let Some(message) = &code.message else { continue };
        let kind = Kind {
            code: Some(code.code.to_string()),
            name: code.code.parse().map_or("", Rule::name),
            path: with_any_index(&code.path),
            tool: tool.clone(),
        };
        faults.push(Fault { kind, message: message.to_string() });
    }
    let uncoded = |name, message: &str| Fault {
        kind: Kind { code: None, name, path: String::new(), tool },
        message: message.to_owned(),
    };
    if let Some(error) = &attempt.error {
        faults.push(uncoded(if index == 0 { "unusable-row" } else { "failed-retry" }, error));
    } else if faults.is_empty() && attempt.verdict.as_deref() == Some(Verdict::Reject.name()) {
        faults.push(uncoded("no-value", "the reply holds no JSON value"));
    }
    faults
}

/// `/tags/3` becomes `/tags/*`.
fn with_any_index(path: &str) -> String {
    let is_index = |step: &str| !step.is_empty() && step.bytes().all(|byte| byte.is_ascii_digit());
    let steps = path.split('/').map(|step| if is_index(step) { "*" } else { step });
    Vec::from_iter(steps).join("/")
}
