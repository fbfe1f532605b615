//! A refused attempt as one JSON file. It is a Chat response and a list of tools at once, so
//! `jmend calls FILE --tools FILE` gates it again.

use super::request::{Asked, parse};
use super::verdict::Judged;
use crate::calls::field::Field;
use crate::calls::members::{Members, object};
use crate::calls::{Call, End};
use crate::json::Formatter;

/// `None` unless a call was refused.
pub fn of(judged: &Judged, asked: &Asked) -> Option<String> {
    judged.refusal().filter(|ruling| ruling.tool.is_some())?;
    let response = &judged.response;
    let entry = |call: &Call| {
        let function = object("name", &call.name).with_text("arguments", &*call.raw);
        function.under("function").with_text("type", "function").with_text("id", call.id.as_deref())
    };
    let sent = response.calls.iter().filter(|call| !call.is_in_text && !call.name.is_empty());
    let message = object("role", "assistant").with_text("content", &*response.text);
    let reason = match response.end {
        End::Complete => "stop",
        End::CutOff => "length",
        End::Refused => "content_filter",
        End::Error => "error",
    };
    let choice = message.with_list("tool_calls", sent.map(entry)).under("message");
    let definition = asked.options.calls.tools.as_ref().and_then(|tools| parse(tools.definition()));
    let tools =
        definition.map(|tree| Members::of(Field::new(tree.root()), &[])).unwrap_or_default();
    let raw = response
        .calls
        .iter()
        .map(|call| object("name", &call.name).with_text("arguments", &*call.raw));
    let file = tools
        .with_list("choices", [choice.with_text("finish_reason", reason)])
        .with_list("raw", raw)
        .with("outcome", &response.to_json());
    Some(Formatter::indented(2).format(&file.to_json()) + "\n")
}
