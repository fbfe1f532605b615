//! What the ledger says of its latest runs. Serialized, this is the output of `jmend ledger --json`.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use jmend::{Rule, Verdict};
use rusqlite::Connection;
use serde::Serialize;
use serde_json::Value;

use super::attempts::Attempt;

const MOST_FAILURES: usize = 20;

#[derive(Serialize)]
pub struct History {
    pub runs: Vec<PastRun>,
    pub failures: Vec<Failure>,
    pub shifts: Vec<Shift>,
}

#[derive(Serialize, Default)]
pub struct PastRun {
    pub run: i64,
    pub input: String,
    pub started: String,
    pub finished: Option<String>,
    pub rows: i64,
    pub verdicts: BTreeMap<&'static str, i64>,
    pub rates: BTreeMap<&'static str, f64>,
    /// Each rate less that of the run before.
    pub rate_changes: Option<BTreeMap<&'static str, f64>>,
    pub retried: i64,
    pub saved: i64,
    /// By path, and then by value as JSON.
    pub fields: BTreeMap<String, BTreeMap<String, i64>>,
}

#[derive(Serialize)]
pub struct Failure {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tool: Option<String>,
    pub code: Option<String>,
    pub name: &'static str,
    pub path: String,
    pub rows: i64,
    /// How many of those no retry saved.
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

#[derive(Serialize)]
pub struct Shift {
    pub path: String,
    pub from_run: i64,
    pub to_run: i64,
    /// The share of the values that would have to change for the two runs to agree.
    pub distance: f64,
    pub values: Vec<Share>,
}

#[derive(Serialize)]
pub struct Share {
    pub value: Value,
    pub before: f64,
    pub after: f64,
}

pub fn read(ledger: &Connection, most_runs: u32) -> rusqlite::Result<History> {
    // A run that was stopped and started again would count its rows twice.
    let mut select = ledger.prepare(
        "SELECT run, input, started, finished FROM runs AS this
         WHERE finished IS NOT NULL OR NOT EXISTS
           (SELECT 1 FROM runs WHERE run > this.run AND input = this.input AND settings = this.settings)
         ORDER BY run DESC LIMIT ?",
    )?;
    let runs = select.query_map([most_runs], |row| {
        let (run, input, started, finished) = row.try_into()?;
        Ok(PastRun { run, input, started, finished, ..PastRun::default() })
    })?;
    let mut runs = runs.collect::<Result<Vec<_>, _>>()?;
    let mut failures = HashMap::new();
    for run in &mut runs {
        count_rows(ledger, run)?;
        count_failures(ledger, run.run, &mut failures)?;
    }
    runs.reverse();
    for index in 1..runs.len() {
        let change =
            |(&name, rate): (&&'static str, &f64)| (name, rate - runs[index - 1].rates[name]);
        runs[index].rate_changes = Some(runs[index].rates.iter().map(change).collect());
    }
    let mut failures: Vec<_> = failures.into_values().collect();
    failures.sort_by(|a, b| {
        (b.rows, b.dead, &a.code, a.name, &a.path, &a.tool)
            .cmp(&(a.rows, a.dead, &b.code, b.name, &b.path, &b.tool))
    });
    failures.truncate(MOST_FAILURES);
    let shifts = runs.windows(2).flat_map(|pair| shifts(&pair[0], &pair[1])).collect();
    Ok(History { runs, failures, shifts })
}

fn count_rows(ledger: &Connection, run: &mut PastRun) -> rusqlite::Result<()> {
    let mut select = ledger.prepare("SELECT count(*), count(*) FILTER (WHERE retries > 0) FROM rows WHERE run = ? AND verdict = ?")?;
    for verdict in Verdict::ALL {
        let (rows, retried): (i64, i64) =
            select.query_one((run.run, verdict.name()), |row| row.try_into())?;
        run.verdicts.insert(verdict.name(), rows);
        (run.rows, run.retried) = (run.rows + rows, run.retried + retried);
        run.saved += if verdict.is_accepted() { retried } else { 0 };
    }
    run.rates = run.verdicts.iter().map(|(&name, &rows)| (name, share(rows, run.rows))).collect();
    let mut select = ledger.prepare("SELECT path, value, count FROM field_values WHERE run = ?")?;
    for counted in select.query_map([run.run], |row| row.try_into())? {
        let (path, value, count) = counted?;
        run.fields.entry(path).or_default().insert(value, count);
    }
    Ok(())
}

/// A failure's tool, code, name and path.
type Kind = (Option<String>, Option<String>, &'static str, String);

fn count_failures(
    ledger: &Connection,
    run: i64,
    failures: &mut HashMap<Kind, Failure>,
) -> rusqlite::Result<()> {
    let mut select = ledger.prepare(
        "SELECT line, id, attempts, dead_letter IS NOT NULL FROM rows WHERE run = ? AND (retries > 0 OR dead_letter IS NOT NULL)",
    )?;
    for row in select.query_map([run], |row| row.try_into())? {
        let (line, id, attempts, is_dead): (i64, Option<String>, String, bool) = row?;
        let damaged = |error| {
            rusqlite::Error::FromSqlConversionFailure(
                2,
                rusqlite::types::Type::Text,
                Box::new(error),
            )
        };
        let attempts: Vec<Attempt> = serde_json::from_str(&attempts).map_err(damaged)?;
        let mut seen = HashSet::new();
        for (kind, message) in attempts
            .into_iter()
            .enumerate()
            .flat_map(faults)
            .filter(|(kind, _)| seen.insert(kind.clone()))
        {
            let failure = failures.entry(kind).or_insert_with_key(|(tool, code, name, path)| {
                let id = id.as_ref().and_then(|id| serde_json::from_str(id).ok());
                Failure {
                    tool: tool.clone(),
                    code: code.clone(),
                    name,
                    path: path.clone(),
                    rows: 0,
                    dead: 0,
                    example: Example { run, line, id, message },
                }
            });
            (failure.rows, failure.dead) = (failure.rows + 1, failure.dead + i64::from(is_dead));
        }
    }
    Ok(())
}

/// What counted against an attempt, each with its message.
fn faults((index, attempt): (usize, Attempt)) -> Vec<(Kind, String)> {
    let any_index = |path: &str| {
        let is_index = |segment: &str| {
            !segment.is_empty() && segment.bytes().all(|byte| byte.is_ascii_digit())
        };
        path.split('/')
            .map(|segment| if is_index(segment) { "*" } else { segment })
            .collect::<Vec<_>>()
            .join("/")
    };
    let tool = attempt.tool.map(String::from);
    let coded = attempt.codes.iter().filter_map(|code| {
        let name = code.code.parse().map_or("", Rule::name);
        Some((
            (tool.clone(), Some(code.code.to_string()), name, any_index(&code.path)),
            code.message.as_ref()?.to_string(),
        ))
    });
    let mut faults: Vec<_> = coded.collect();
    let uncoded = match attempt.error {
        Some(error) => {
            Some((if index == 0 { "unusable-row" } else { "failed-retry" }, error.into_owned()))
        }
        None if faults.is_empty() && attempt.verdict.as_deref() == Some(Verdict::Reject.name()) => {
            Some(("no-value", "the reply holds no JSON value".to_owned()))
        }
        None => None,
    };
    faults.extend(uncoded.map(|(name, message)| ((tool, None, name, String::new()), message)));
    faults
}

fn shifts(earlier: &PastRun, later: &PastRun) -> Vec<Shift> {
    let shift = |(path, after): (&String, &BTreeMap<String, i64>)| {
        let before = earlier.fields.get(path)?;
        let of = |counts: &BTreeMap<String, i64>, value| {
            share(counts.get(value).copied().unwrap_or(0), counts.values().sum())
        };
        let values: BTreeSet<_> = before.keys().chain(after.keys()).collect();
        let values: Vec<_> = values
            .into_iter()
            .map(|value| Share {
                value: serde_json::from_str(value).unwrap_or_default(),
                before: of(before, value),
                after: of(after, value),
            })
            .collect();
        let distance =
            values.iter().map(|share| (share.after - share.before).abs()).sum::<f64>() / 2.0;
        Some(Shift {
            path: path.clone(),
            from_run: earlier.run,
            to_run: later.run,
            distance,
            values,
        })
    };
    let mut shifts: Vec<_> = later.fields.iter().filter_map(shift).collect();
    shifts.sort_by(|a, b| b.distance.total_cmp(&a.distance));
    shifts
}

fn share(part: i64, all: i64) -> f64 {
    part as f64 / all.max(1) as f64
}
