//! `--events`: shows the value while it arrives.

use jmend::{Event, Live, Options, Outcome};

use crate::args::Repair;
use crate::diagnostics::{Tally, failures, say};
use crate::input::Input;
use crate::output::Output;
use crate::status::{Status, Trouble};

pub fn run(args: &Repair, options: &Options, input: &mut Input) -> Result<Status, Trouble> {
    let mut printer = Printer { output: Output::stdout(), failure: None };
    let (mut live, mut chunk) = (Live::new(options.clone()), Vec::new());
    if args.from.is_some() {
        // From here on, it takes all input for a response.
        live.feed_response("", |_| {})?;
    }
    while input.read_chunk(&mut chunk)? {
        live.feed(&chunk, |event| printer.print(event))?;
        printer.flush()?;
    }
    let response = live.take_response()?;
    let result = match &response {
        Some(response) => {
            response.failure().iter().for_each(|failure| say(failure));
            live.end_with(response, |event| printer.print(event))
        }
        None => live.finish(|event| printer.print(event)),
    };
    printer.flush()?;
    Ok(conclude(&result?, args.quiet))
}

fn conclude(outcome: &Outcome, quiet: bool) -> Status {
    let mut tally = Tally::default();
    tally.add_all(outcome);
    tally.lossy_line().iter().filter(|_| !quiet).for_each(|line| say(line));
    if outcome.passes_checks() {
        return Status::Done;
    }
    failures(&outcome.report()).for_each(|failure| say(&failure.to_string()));
    Status::Invalid
}

/// Keeps a failure to write until the chunk that caused it is done.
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
        self.failure.take().map_or_else(|| self.output.flush(), Err)
    }
}
