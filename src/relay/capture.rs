//! A refused attempt as one JSON file. It is a Chat response and a list of tools at once, so
//! `jmend calls FILE --tools FILE` gates it again.

use super::request::{Asked, parse};
use super::verdict::Judged;
use crate::calls::field::Field;
use crate::calls::members::{Members, object};
use crate::calls::{Call, End, Response};
use crate::json::Formatter;

/// `None` unless a call was refused.
pub fn of(judged: &Judged, asked: &Asked) -> Option<String> {
    let is_call_refused = judged.refusal().is_some_and(|ruling| ruling.tool.is_some());
    if !is_call_refused {
        return None;
    }
    let response = &judged.response;
    let file = definition_of_tools(asked)
        .unwrap_or_default()
        .with_list("choices", [as_choice(response)])
        .with_list("raw", response.calls.iter().map(as_written))
        .with("outcome", &response.to_json());
    Some(Formatter::indented(2).format(&file.to_json()) + "\n")
}

fn definition_of_tools(asked: &Asked) -> Option<Members> {
    let tree = parse(asked.options.calls.tools.as_ref()?.definition())?;
    Some(Members::of(Field::new(tree.root()), &[]))
}

fn as_choice(response: &Response) -> Members {
    let entry = |call: &Call| {
        as_written(call)
            .under("function")
            .with_text("type", "function")
            .with_text("id", call.id.as_deref())
    };
    let sent = response.calls.iter().filter(|call| !call.is_in_text && !call.name.is_empty());
    let reason = match response.end {
        End::Complete => "stop",
        End::CutOff => "length",
        End::Refused => "content_filter",
        End::Error => "error",
    };
    object("role", "assistant")
        .with_text("content", &*response.text)
        .with_list("tool_calls", sent.map(entry))
        .under("message")
        .with_text("finish_reason", reason)
}

fn as_written(call: &Call) -> Members {
    object("name", &call.name).with_text("arguments", &*call.raw)
}
