//! `jmend calls`: prints the tool calls of a response, if all of them are safe to run.

use jmend::__private::Settings;
use jmend::{Call, Calls, ErrorKind, Response};

use crate::args;
use crate::diagnostics::{json_for_terminal, say};
use crate::input::Input;
use crate::output::Output;
use crate::settings;
use crate::status::{Status, Trouble};

/// In characters, where a message names a tool.
const LONGEST_NAME: usize = 80;

pub fn run(args: &args::Calls) -> Result<Status, Trouble> {
    let provider = Some(settings::provider(args.from));
    let own = Settings { provider, in_text: args.in_text, ..Settings::default() };
    let mut reader = Calls::new(settings::options(&args.gate, own, args.tools.as_deref())?);
    let mut input =
        Input::open(args.file.as_deref(), args.gate.held_limit(), args.gate.input_encoding())?;
    let mut chunk = Vec::new();
    while input.read_chunk(&mut chunk)? {
        reader.feed(&chunk)?;
    }
    let may_be_bare_text = !args.in_text && args.from.0.is_none();
    let response = reader.finish().map_err(|error| match error.kind() {
        ErrorKind::UnknownFormat if may_be_bare_text => {
            Trouble::Usage(format!("{error}; for calls in bare text, use --in-text"))
        }
        _ => error.into(),
    })?;

    let mut output = Output::stdout();
    if args.json {
        output.write_line(&json_for_terminal(&response.to_json()))?;
    } else {
        for call in response.approved().unwrap_or_default() {
            output.write_line(&call.to_json())?;
        }
    }
    output.commit()?;
    Ok(conclude(&response))
}

fn conclude(response: &Response) -> Status {
    let failure = response.failure();
    if let Some(failure) = &failure {
        say(failure);
    }
    for (number, call) in (1..).zip(&response.calls) {
        if call.arguments.is_none() {
            explain_refusal(number, call, failure.as_deref());
        }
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

/// `failure` is that of the whole response, which has been said already.
fn explain_refusal(number: usize, call: &Call, failure: Option<&str>) {
    let objections = call.report.objections.iter();
    let mut reasons: Vec<_> = objections
        .filter(|objection| Some(objection.message.as_str()) != failure)
        .map(ToString::to_string)
        .collect();
    if reasons.is_empty() && failure.is_none() {
        reasons.push("its arguments hold no JSON value".to_owned());
    }
    let name: String = call.name.chars().take(LONGEST_NAME).collect();
    for reason in reasons {
        say(&format!("refused call {number} ({name}): {reason}"));
    }
    if let Some(way_out) = call.report.way_out() {
        say(&way_out);
    }
}
