//! `--events`: shows the value while it arrives.

use jmend::{Event, Live, Options, Outcome};

use crate::args::Repair;
use crate::diagnostics::{Tally, failures, say};
use crate::input::Input;
use crate::output::Output;
use crate::status::{Status, Trouble};

pub fn run(args: &Repair, options: &Options, input: &mut Input) -> Result<Status, Trouble> {
    let mut printer = Printer { output: Output::stdout(), failure: None };
    let mut live = Live::new(options.clone());
    if args.from.is_some() {
        // From here on, `live` takes all input for a response.
        live.feed_response("", |_| {})?;
    }
    let mut chunk = Vec::new();
    while input.read_chunk(&mut chunk)? {
        live.feed(&chunk, |event| printer.print(event))?;
        printer.flush()?;
    }
    let response = live.take_response()?;
    let result = match &response {
        Some(response) => {
            if let Some(failure) = response.failure() {
                say(&failure);
            }
            live.end_with(response, |event| printer.print(event))
        }
        None => live.finish(|event| printer.print(event)),
    };
    printer.flush()?;
    Ok(conclude(&result?, args))
}

fn conclude(outcome: &Outcome, args: &Repair) -> Status {
    let mut tally = Tally::default();
    tally.add_all(outcome);
    if !args.quiet
        && let Some(line) = tally.lossy_line()
    {
        say(&line);
    }
    if outcome.passes_checks() {
        return Status::Done;
    }
    for failure in failures(&outcome.report()) {
        say(&failure.to_string());
    }
    Status::Invalid
}

/// A callback cannot fail, so this keeps a failure to write until its chunk is done.
struct Printer {
    output: Output,
    failure: Option<Trouble>,
}

impl Printer {
    fn print(&mut self, event: Event) {
        if self.failure.is_none() {
            self.failure = self.output.write_line(&event.to_json()).err();
        }
    }

    fn flush(&mut self) -> Result<(), Trouble> {
        match self.failure.take() {
            Some(failure) => Err(failure),
            None => self.output.flush(),
        }
    }
}
