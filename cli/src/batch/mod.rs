//! `jmend batch`: gates rows on all cores, and sends each, in order, to the output or the dead letters.

mod accepted;
mod formats;
mod judge;
mod pipeline;
mod row;
mod summary;

use std::path::Path;
use std::sync::Arc;

use crate::args::Batch;
use crate::diagnostics::json_for_terminal;
use crate::input;
use crate::ledger::{self, Recording};
use crate::output::Output;
use crate::paths;
use crate::status::{Status, Trouble};
use accepted::Accepted;
use formats::Rows;
use judge::RowGate;
use summary::Summary;

pub fn run(args: &Batch) -> Result<Status, Trouble> {
    check_paths(args)?;
    let mut judge = RowGate::new(args)?;
    let input = Rows::open(args)?;
    if !input.are_plain_lines(args) {
        paths::keep_apart(
            ("--dead-letter", args.dead_letter.as_deref()),
            [paths::of_input(args.file.as_deref())],
        )?;
    }
    let mut accepted = Accepted::to(args.output.as_deref())?;
    let mut dead_letters =
        args.dead_letter.as_deref().map(|path| Output::to(Some(path))).transpose()?;
    let begin = |path| Recording::begin(path, &input.name, &ledger::fingerprint(args)?);
    judge.run = args.ledger.as_deref().map(begin).transpose()?;

    let judge = Arc::new(judge);
    let mut summary = Summary::new(args);
    let name = format!("a line of {}", input.name);
    let mut chunks = pipeline::start(input, Arc::clone(&judge), args)?;
    while let Some(chunk) = chunks.next(|| accepted.output.flush())? {
        if chunk.rows.iter().any(|row| row.is_shortened)
            && paths::is_same_file(
                paths::of_input(args.file.as_deref()).1,
                args.dead_letter.as_deref(),
            )
        {
            return Err(Trouble::Read { name, source: input::too_large(args.gate.held_limit()) });
        }
        let mut unplaced = String::new();
        for row in &chunk.rows {
            accepted.begin(row.was_dead)?;
            match (row.verdict.is_accepted(), &mut dead_letters) {
                (true, _) => accepted.add(&row.printed)?,
                (false, Some(file)) => file.write_line(&row.printed)?,
                (false, None) => unplaced += &(json_for_terminal(&row.printed) + "\n"),
            }
        }
        summary.report_dead(&unplaced)?;
        judge
            .run
            .iter()
            .try_for_each(|run| run.add(chunk.rows.iter().map(judge::Judged::entry)))?;
        summary.add(&chunk);
    }

    summary.check_sources(args)?;
    let mut output = accepted.finish()?;
    output.prepare()?;
    dead_letters.iter_mut().try_for_each(Output::prepare)?;
    let census = chunks.finish();
    judge.run.iter().try_for_each(|run| run.finish(&census))?;
    // The dead letters may replace the input, so until the very end a rerun gives the same output.
    output.commit()?;
    dead_letters.map_or(Ok(()), Output::commit)?;
    Ok(summary.conclude())
}

/// Dead letters may replace their own input, since each row is either kept or accepted.
fn check_paths(args: &Batch) -> Result<(), Trouble> {
    let input = paths::of_input(args.file.as_deref());
    let output = ("the output", args.output.as_deref().or(Some(Path::new("/dev/stdout"))));
    let dead = ("--dead-letter", args.dead_letter.as_deref());
    let settings = paths::of_gate(&args.gate)
        .into_iter()
        .chain([("--prompt", args.retries.prompt.as_deref())]);
    let ledger = ("--ledger", args.ledger.as_deref());
    [output, dead, ledger]
        .into_iter()
        .try_for_each(|written| paths::keep_outside(written, input.1))?;
    paths::keep_apart(output, settings.clone().chain([input]))?;
    paths::keep_apart(dead, settings.clone().chain([output]))?;
    paths::keep_apart(ledger, settings.chain([input, output, dead]))
}
