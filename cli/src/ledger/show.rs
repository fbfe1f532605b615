//! `jmend ledger`: what is going wrong, and what has changed from run to run.

use jmend::Verdict;

use super::file::{self, Access};
use super::history::{self, Failure, History, PastRun, Shift};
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
    match args.json {
        true => output.write_json(&history)?,
        false => output.write(&describe(&history))?,
    }
    output.commit().map(|()| Status::Done)
}

fn describe(History { runs, failures, shifts }: &History) -> String {
    let verdicts = Verdict::ALL.map(Verdict::name);
    let header = [&["run", "rows"][..], &verdicts, &["retries saved", "started", "input"]].concat();
    let mut text = table(&header, runs.iter().map(run_row));
    if !failures.is_empty() {
        text += "\nCommonest failures\n";
        let has_tools = failures.iter().any(|failure| failure.tool.is_some());
        let header = ["rows", "dead", "tool", "rule", "path", "example"];
        let header = Vec::from_iter(header.into_iter().filter(|&name| has_tools || name != "tool"));
        text += &table(&header, failures.iter().map(|failure| failure_row(failure, has_tools)));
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

fn failure_row(failure: &Failure, has_tools: bool) -> Vec<String> {
    let Failure { tool, code, name, path, rows, dead, example } = failure;
    let rule = code.as_ref().map_or(name.to_string(), |code| format!("{code} {name}"));
    let unit = if tool.is_some() { "request" } else { "line" };
    let row =
        example.id.as_ref().map_or(format!("{unit} {}", example.line), |id| format!("id {id}"));
    let mut cells = vec![rows.to_string(), dead.to_string()];
    cells.extend(has_tools.then(|| tool.clone().unwrap_or_default()));
    cells.extend([rule, path.clone(), format!("run {}, {row}: {}", example.run, example.message)]);
    cells
}

fn shift_rows(shift: &Shift) -> impl Iterator<Item = Vec<String>> {
    shift.values.iter().filter(|share| (share.after - share.before).abs() >= NOTICEABLE).map(
        |share| {
            let runs = format!("{} to {}", shift.from_run, shift.to_run);
            vec![
                runs,
                shift.path.clone(),
                share.value.to_string(),
                percent(share.before),
                percent(share.after),
            ]
        },
    )
}
