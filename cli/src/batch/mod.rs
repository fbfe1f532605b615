//! `jmend batch`: gates rows on all cores, and sends each, in order, to the output or the dead letters.

mod judge;
mod pipeline;
mod row;
mod summary;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::args::Batch;
use crate::diagnostics::json_for_terminal;
use crate::input::{self, Input};
use crate::ledger::{self, Run};
use crate::output::Output;
use crate::status::{Status, Trouble};
use judge::Judge;
use summary::Summary;

pub fn run(args: &Batch) -> Result<Status, Trouble> {
    check_paths(args)?;
    let mut judge = Judge::new(args)?;
    let input = Input::open(args.file.as_deref(), args.gate.held_limit())?;
    let mut output = Output::to(args.output.as_deref())?;
    let mut dead_letters =
        args.dead_letter.as_deref().map(|path| Output::to(Some(path))).transpose()?;
    let begin = |path| Run::begin(path, &input.name, &ledger::fingerprint(args)?);
    judge.run = args.ledger.as_deref().map(begin).transpose()?;

    let judge = Arc::new(judge);
    let mut summary = Summary::new(args);
    let name = format!("a line of {}", input.name);
    let mut chunks = pipeline::start(input, Arc::clone(&judge), args);
    while let Some(chunk) = chunks.next(|| output.flush())? {
        if chunk.rows.iter().any(|row| row.is_shortened)
            && is_same_file(&args.file, &args.dead_letter)
        {
            return Err(Trouble::Read { name, source: input::too_large(args.gate.held_limit()) });
        }
        let mut unplaced = String::new();
        for row in &chunk.rows {
            match (row.verdict.is_accepted(), &mut dead_letters) {
                (true, _) => output.write_line(&row.printed)?,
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

    // If only one can be put in place, it should be the one that no other run can make again.
    dead_letters.map_or(Ok(()), Output::commit)?;
    output.commit()?;
    let census = chunks.finish();
    judge.run.iter().try_for_each(|run| run.finish(&census))?;
    Ok(summary.conclude())
}

/// Dead letters may replace their own input, since each row is either kept or accepted.
fn check_paths(args: &Batch) -> Result<(), Trouble> {
    let output = args.output.clone().or(Some("/dev/stdout".into()));
    let (input, output) = (("the input", &args.file), ("the output", &output));
    let (dead, ledger) = (("--dead-letter", &args.dead_letter), ("--ledger", &args.ledger));
    for ((first, a), (second, b)) in
        [(input, output), (output, dead), (input, ledger), (output, ledger), (dead, ledger)]
    {
        if is_same_file(a, b) {
            return Err(Trouble::Usage(format!("{first} and {second} are the same file")));
        }
    }
    Ok(())
}

fn is_same_file(a: &Option<PathBuf>, b: &Option<PathBuf>) -> bool {
    let place = |path: &Option<PathBuf>| {
        let path = path.as_deref().filter(|path| path.as_os_str() != "-")?;
        let resolved = path.canonicalize().or_else(|_| std::path::absolute(path)).ok()?;
        (!path.exists() || Path::is_file(path)).then_some(resolved)
    };
    place(a).is_some() && place(a) == place(b)
}
