//! `jmend ledger`: what is going wrong, and what has changed from run to run.

use jmend::Verdict;

use super::failures::Failure;
use super::file::{self, Access};
use super::history::{self, History, PastRun, Shift};
use crate::args::Ledger;
use crate::output::Output;
use crate::status::{Status, Trouble};
use crate::table::{percent, table};

/// A smaller shift, or a smaller change in one value's share, is left to `--json`.
const NOTICEABLE: f64 = 0.005;

pub fn run(args: &Ledger) -> Result<Status, Trouble> {
    let mut ledger = file::open(&args.file, Access::Read)?;
    // One transaction, so that a run which is still going is seen at one moment.
    let history =
        ledger.transaction().and_then(|snapshot| history::read(&snapshot, args.runs.get()));
    let history = history.map_err(|error| file::failure(&args.file, &error))?;
    let mut output = Output::stdout();
    if args.json {
        output.write_json(&history)?;
    } else {
        output.write(&describe(&history))?;
    }
    output.commit()?;
    Ok(Status::Done)
}

fn describe(History { runs, failures, shifts }: &History) -> String {
    let verdicts = Verdict::ALL.map(Verdict::name);
    let header = [&["run", "rows"][..], &verdicts, &["retries saved", "started", "input"]].concat();
    let mut text = table(&header, runs.iter().map(run_row));
    if !failures.is_empty() {
        text += "\nCommonest failures\n";
        text += &failure_table(failures);
    }
    let mut shifts = shifts.iter().filter(|shift| shift.distance >= NOTICEABLE).peekable();
    if shifts.peek().is_some() {
        text += "\nShifts in enum-like fields\n";
        text += &table(&["runs", "path", "value", "before", "after"], shifts.flat_map(shift_rows));
    }
    text
}

fn run_row(run: &PastRun) -> Vec<String> {
    let rate = |name| {
        let change =
            run.rate_changes.as_ref().map(|changes| format!(" ({:+.1})", 100.0 * changes[name]));
        percent(run.rates[name]) + &change.unwrap_or_default()
    };
    let mut cells = vec![run.run.to_string(), run.rows.to_string()];
    cells.extend(Verdict::ALL.map(|verdict| rate(verdict.name())));
    let state = if run.finished.is_some() { "" } else { " (unfinished)" };
    cells.extend([
        format!("{} of {}", run.saved, run.retried),
        run.started.clone(),
        run.input.clone() + state,
    ]);
    cells
}

/// Only the failures of a proxy have a tool, and so need its column.
fn failure_table(failures: &[Failure]) -> String {
    const TOOL_COLUMN: usize = 2;
    let mut header = vec!["rows", "dead", "tool", "rule", "path", "example"];
    let mut rows = Vec::from_iter(failures.iter().map(failure_row));
    if failures.iter().all(|failure| failure.tool.is_none()) {
        header.remove(TOOL_COLUMN);
        for row in &mut rows {
            row.remove(TOOL_COLUMN);
        }
    }
    table(&header, rows.into_iter())
}

fn failure_row(failure: &Failure) -> Vec<String> {
    let Failure { tool, code, name, path, rows, dead, example } = failure;
    let rule = match code {
        Some(code) => format!("{code} {name}"),
        None => name.to_string(),
    };
    let place = match &example.id {
        Some(id) => format!("id {id}"),
        None if tool.is_some() => format!("request {}", example.line),
        None => format!("line {}", example.line),
    };
    vec![
        rows.to_string(),
        dead.to_string(),
        tool.clone().unwrap_or_default(),
        rule,
        path.clone(),
        format!("run {}, {place}: {}", example.run, example.message),
    ]
}

fn shift_rows(shift: &Shift) -> impl Iterator<Item = Vec<String>> {
    let noticeable = shift.values.iter().filter(|share| share.change() >= NOTICEABLE);
    noticeable.map(|share| {
        vec![
            format!("{} to {}", shift.from_run, shift.to_run),
            shift.path.clone(),
            share.value.to_string(),
            percent(share.before),
            percent(share.after),
        ]
    })
}
