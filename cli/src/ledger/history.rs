//! What the ledger says of its latest runs. Serialized, this is the output of `jmend ledger --json`.

use std::collections::{BTreeMap, BTreeSet};

use jmend::Verdict;
use rusqlite::Connection;
use serde::Serialize;
use serde_json::Value;

use super::failures::{Failure, Failures};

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
    /// The enum-like fields, by path.
    pub fields: BTreeMap<String, Counts>,
}

/// How often each value came, by its JSON.
type Counts = BTreeMap<String, i64>;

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

impl Share {
    pub fn change(&self) -> f64 {
        (self.after - self.before).abs()
    }
}

pub fn read(ledger: &Connection, most_runs: u32) -> rusqlite::Result<History> {
    let mut runs = latest_runs(ledger, most_runs)?;
    let mut failures = Failures::default();
    for run in &mut runs {
        count_rows(ledger, run)?;
        read_fields(ledger, run)?;
        failures.add_run(ledger, run.run)?;
    }
    runs.reverse();
    for index in 1..runs.len() {
        runs[index].rate_changes = Some(rate_changes(&runs[index - 1], &runs[index]));
    }
    let shifts = runs.windows(2).flat_map(|pair| shifts(&pair[0], &pair[1])).collect();
    Ok(History { runs, failures: failures.commonest(), shifts })
}

/// The newest comes first.
fn latest_runs(ledger: &Connection, most_runs: u32) -> rusqlite::Result<Vec<PastRun>> {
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
    runs.collect()
}

fn count_rows(ledger: &Connection, run: &mut PastRun) -> rusqlite::Result<()> {
    let mut select = ledger.prepare("SELECT count(*), count(*) FILTER (WHERE retries > 0) FROM rows WHERE run = ? AND verdict = ?")?;
    for verdict in Verdict::ALL {
        let (rows, retried): (i64, i64) =
            select.query_one((run.run, verdict.name()), |row| row.try_into())?;
        run.verdicts.insert(verdict.name(), rows);
        run.rows += rows;
        run.retried += retried;
        if verdict.is_accepted() {
            run.saved += retried;
        }
    }
    run.rates = run.verdicts.iter().map(|(&name, &rows)| (name, share(rows, run.rows))).collect();
    Ok(())
}

fn read_fields(ledger: &Connection, run: &mut PastRun) -> rusqlite::Result<()> {
    let mut select = ledger.prepare("SELECT path, value, count FROM field_values WHERE run = ?")?;
    for counted in select.query_map([run.run], |row| row.try_into())? {
        let (path, value, count) = counted?;
        run.fields.entry(path).or_default().insert(value, count);
    }
    Ok(())
}

fn rate_changes(earlier: &PastRun, later: &PastRun) -> BTreeMap<&'static str, f64> {
    later.rates.iter().map(|(&name, rate)| (name, rate - earlier.rates[name])).collect()
}

/// The greatest comes first.
fn shifts(earlier: &PastRun, later: &PastRun) -> Vec<Shift> {
    let mut shifts = Vec::new();
    for (path, after) in &later.fields {
        let Some(before) = earlier.fields.get(path) else { continue };
        let values = shares(before, after);
        // What one value gains another loses, so the sum counts each change twice.
        let distance = values.iter().map(Share::change).sum::<f64>() / 2.0;
        shifts.push(Shift {
            path: path.clone(),
            from_run: earlier.run,
            to_run: later.run,
            distance,
            values,
        });
    }
    shifts.sort_by(|a, b| b.distance.total_cmp(&a.distance));
    shifts
}

fn shares(before: &Counts, after: &Counts) -> Vec<Share> {
    let share_in = |counts: &Counts, value| {
        share(counts.get(value).copied().unwrap_or(0), counts.values().sum())
    };
    let values: BTreeSet<_> = before.keys().chain(after.keys()).collect();
    let shares = values.into_iter().map(|value| Share {
        value: serde_json::from_str(value).unwrap_or_default(),
        before: share_in(before, value),
        after: share_in(after, value),
    });
    shares.collect()
}

fn share(part: i64, all: i64) -> f64 {
    part as f64 / all.max(1) as f64
}
