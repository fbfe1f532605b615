//! `jmend batch`: gates rows on all cores, and sends each, in order, to the output or the dead letters.

mod accepted;
mod formats;
mod judge;
mod pipeline;
mod providers;
mod request;
mod row;
mod summary;

use std::path::Path;
use std::sync::Arc;

use crate::args::Batch;
use crate::diagnostics::json_for_terminal;
use crate::input;
use crate::ledger::{self, Recording};
use crate::output::Output;
use crate::paths::{self, Named};
use crate::status::{Status, Trouble};
use accepted::Accepted;
use formats::Rows;
use judge::{Judged, RowGate};
use summary::Summary;

pub fn run(args: &Batch) -> Result<Status, Trouble> {
    let files = Files::of(args);
    files.check(args)?;
    let mut gate = RowGate::new(args)?;
    let rows = Rows::open(args)?;
    if !rows.are_plain_lines(args) {
        paths::keep_apart(files.dead_letters, [files.input])?;
    }
    let mut accepted = Accepted::to(args.output.as_deref())?;
    let mut dead_letters =
        args.dead_letter.as_deref().map(|path| Output::to(Some(path))).transpose()?;
    if let Some(path) = &args.ledger {
        gate.ledger = Some(Recording::begin(path, &rows.name, &ledger::fingerprint(args)?)?);
    }

    let gate = Arc::new(gate);
    let mut summary = Summary::new(args);
    let name = format!("a line of {}", rows.name);
    let mut chunks = pipeline::start(rows, Arc::clone(&gate), args)?;
    while let Some(chunk) = chunks.next(|| accepted.output.flush())? {
        let would_lose_text = chunk.rows.iter().any(|row| row.is_shortened)
            && files.input.is_same_file(files.dead_letters);
        if would_lose_text {
            return Err(Trouble::Read { name, source: input::too_large(args.gate.held_limit()) });
        }
        let unplaced = write_rows(&chunk.rows, &mut accepted, &mut dead_letters)?;
        summary.report_dead(&unplaced)?;
        if let Some(ledger) = &gate.ledger {
            ledger.add(chunk.rows.iter().map(Judged::entry))?;
        }
        summary.add(&chunk);
    }

    summary.check_sources(args)?;
    let mut output = accepted.finish()?;
    output.prepare()?;
    if let Some(file) = &mut dead_letters {
        file.prepare()?;
    }
    let census = chunks.finish();
    if let Some(ledger) = &gate.ledger {
        ledger.finish(&census)?;
    }
    // The dead letters may replace the input, so until the very end a rerun gives the same output.
    output.commit()?;
    if let Some(file) = dead_letters {
        file.commit()?;
    }
    Ok(summary.conclude())
}

/// Gives the dead letters that have no file to go to.
fn write_rows(
    rows: &[Judged],
    accepted: &mut Accepted,
    dead_letters: &mut Option<Output>,
) -> Result<String, Trouble> {
    let mut unplaced = String::new();
    for row in rows {
        accepted.begin(row)?;
        if row.verdict.is_accepted() {
            accepted.add(&row.printed)?;
        } else if let Some(file) = dead_letters {
            file.write_line(&row.printed)?;
        } else {
            unplaced += &(json_for_terminal(&row.printed) + "\n");
        }
    }
    Ok(unplaced)
}

struct Files<'a> {
    input: Named<'a>,
    output: Named<'a>,
    dead_letters: Named<'a>,
    ledger: Named<'a>,
}

impl<'a> Files<'a> {
    fn of(args: &'a Batch) -> Self {
        let output = args.output.as_deref().unwrap_or(Path::new("/dev/stdout"));
        Self {
            input: paths::of_input(args.file.as_deref()),
            output: Named::new("the output", Some(output)),
            dead_letters: Named::new("--dead-letter", args.dead_letter.as_deref()),
            ledger: Named::new("--ledger", args.ledger.as_deref()),
        }
    }

    /// Dead letters may replace their own input, since each row is either kept or accepted.
    fn check(&self, args: &'a Batch) -> Result<(), Trouble> {
        let &Self { input, output, dead_letters, ledger } = self;
        for written in [output, dead_letters, ledger] {
            paths::keep_outside(written, input)?;
        }
        let settings =
            paths::of_gate(&args.gate).into_iter().chain([paths::of_prompt(&args.retries)]);
        paths::keep_apart(output, settings.clone().chain([input]))?;
        paths::keep_apart(dead_letters, settings.clone().chain([output]))?;
        paths::keep_apart(ledger, settings.chain([input, output, dead_letters]))
    }
}
