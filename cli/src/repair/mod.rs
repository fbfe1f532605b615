//! The main command: repairs a stream, a held document, or one document a line.

mod answer;
mod read;

use std::path::{Path, PathBuf};

use jmend::__private::Settings;
use jmend::{Options, Retry};

use crate::args::Repair;
use crate::diagnostics::Source;
use crate::input::Input;
use crate::model::Model;
use crate::output::Output;
use crate::paths::Named;
use crate::status::{Status, Trouble};
use crate::{events, paths, settings};

/// The work on one input.
struct Invocation<'a> {
    args: &'a Repair,
    options: &'a Options,
    retry: &'a Retry,
    model: Option<Model>,
    output: Output,
    /// What `--in-place` takes out of the only copy.
    removals: Vec<String>,
    has_answered_line: bool,
}

pub fn run(args: &Repair) -> Result<Status, Trouble> {
    let usage = |message: &str| Err(Trouble::Usage(message.to_owned()));
    if args.file.len() > 1 && !args.takes_several_files() {
        return usage("only --check and --in-place take several files");
    }
    if args.in_place && args.file.iter().any(|path| paths::is_dash(path)) {
        return usage("--in-place needs a file, not standard input");
    }
    let own = Settings { provider: args.from.map(settings::provider), ..Settings::default() };
    let options = settings::options(&args.gate, own, None)?;
    let retry = settings::retry(options.clone(), &args.retries, &args.gate)?;
    let retry = if args.gates() { retry } else { retry.best_effort() };
    if args.file.len() <= 1 {
        return run_on(args.file.first().map(PathBuf::as_path), args, &options, &retry);
    }
    let status =
        |path: &PathBuf| run_on(Some(path), args, &options, &retry).unwrap_or_else(Trouble::report);
    Ok(args.file.iter().map(status).max().unwrap_or(Status::Done))
}

fn run_on(
    file: Option<&Path>,
    args: &Repair,
    options: &Options,
    retry: &Retry,
) -> Result<Status, Trouble> {
    let inputs = [paths::of_input(file), paths::of_prompt(&args.retries)];
    paths::keep_apart(
        Named::new("the output", args.output.as_deref()),
        inputs.into_iter().chain(paths::of_gate(&args.gate)),
    )?;
    let mut input = Input::open(file, args.gate.held_limit(), args.gate.input_encoding())?;
    if args.events {
        return events::run(args, options, &mut input);
    }
    let output = Output::to(if args.in_place { file } else { args.output.as_deref() })?;
    let name = input.name.clone();
    let names_file = file.is_some() && args.takes_several_files();
    let source = Source { name: &name, bytes: &[], line: None, file: names_file.then_some(&name) };
    let model = Model::of(&args.retries, &args.gate);
    let mut run = Invocation {
        args,
        options,
        retry,
        model,
        output,
        removals: Vec::new(),
        has_answered_line: false,
    };

    let status = if args.lines {
        run.lines(&mut input, source)?
    } else if args.holds_document() {
        let bytes = input.read_all(args.gate.held_limit())?;
        run.document(Source { bytes: &bytes, ..source })?
    } else {
        run.stream(&mut input, source)?
    };
    run.commit(status, source)?;
    Ok(status)
}

impl Invocation<'_> {
    /// Puts the output in place, if `status` leaves a result that is worth keeping.
    fn commit(self, status: Status, source: Source) -> Result<(), Trouble> {
        if self.args.in_place {
            if status == Status::Done {
                self.output.commit_if_changed()?;
                for removal in &self.removals {
                    source.say(removal);
                }
            }
            return Ok(());
        }
        // An outcome, or an answer for every line, is a whole result even when it says no.
        let has_outcome = self.args.json && !self.args.lines && status < Status::Limit;
        if status == Status::Done || has_outcome || self.has_answered_line {
            self.output.commit()?;
        }
        Ok(())
    }
}
