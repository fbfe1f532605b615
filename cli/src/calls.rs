//! `jmend calls`: prints the tool calls of a response, if all of them are safe to run.

use jmend::__private::Settings;
use jmend::{Calls, ErrorKind, Response};

use crate::args;
use crate::diagnostics::{json_for_terminal, say};
use crate::input::Input;
use crate::output::Output;
use crate::settings;
use crate::status::{Status, Trouble};

pub fn run(args: &args::Calls) -> Result<Status, Trouble> {
    let provider = Some(settings::provider(args.from));
    let own = Settings { provider, in_text: args.in_text, ..Settings::default() };
    let mut reader = Calls::new(settings::options(&args.gate, own, args.tools.as_deref())?);
    let (mut input, mut chunk) = (
        Input::open(args.file.as_deref(), args.gate.held_limit(), args.gate.input_encoding())?,
        Vec::new(),
    );
    while input.read_chunk(&mut chunk)? {
        reader.feed(&chunk)?;
    }
    let response = reader.finish().map_err(|error| match error.kind() {
        ErrorKind::UnknownFormat if !args.in_text && args.from.0.is_none() => {
            Trouble::Usage(format!("{error}; for calls in bare text, use --in-text"))
        }
        _ => error.into(),
    })?;

    let mut output = Output::stdout();
    if args.json {
        output.write_line(&json_for_terminal(&response.to_json()))?;
    } else {
        response
            .approved()
            .into_iter()
            .flatten()
            .try_for_each(|call| output.write_line(&call.to_json()))?;
    }
    output.commit()?;
    Ok(conclude(&response))
}

fn conclude(response: &Response) -> Status {
    let failure = response.failure();
    failure.iter().for_each(|failure| say(failure));
    for (number, call) in (1..).zip(&response.calls).filter(|(_, call)| call.arguments.is_none()) {
        let name: String = call.name.chars().take(80).collect();
        let objections = call.report.objections.iter();
        let mut reasons: Vec<_> = objections
            .filter(|objection| Some(&objection.message) != failure.as_ref())
            .map(ToString::to_string)
            .collect();
        if reasons.is_empty() && failure.is_none() {
            reasons.push("its arguments hold no JSON value".to_owned());
        }
        reasons.iter().for_each(|reason| say(&format!("refused call {number} ({name}): {reason}")));
        call.report.way_out().iter().for_each(|way_out| say(way_out));
    }
    match response.approved() {
        None => Status::Refused,
        Some([]) => {
            say("the response holds no tool call");
            Status::NoValue
        }
        Some(_) => Status::Done,
    }
}
