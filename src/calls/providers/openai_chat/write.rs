//! Tools and history for OpenAI Chat Completions.

use crate::calls::history::{Answered, Item, Transcript};
use crate::calls::members::{Members, object};
use crate::calls::providers::Writer;
use crate::calls::spec::{Function, is_plain_name};

pub(in crate::calls::providers) const WRITER: Writer = Writer { tools, messages };

fn tools(functions: &[Function]) -> Vec<Members> {
    let function = |tool: &Function| {
        tool.described(&["strict"], is_plain_name).with("parameters", &tool.schema)
    };
    functions
        .iter()
        .map(|tool| function(tool).under("function").with_text("type", "function"))
        .collect()
}

fn messages(turn: &Transcript) -> Vec<Members> {
    let result = |call: &Answered| {
        let message = match lone_legacy_call(turn) {
            Some(_) => object("role", "function").with_text("name", call.name_in_history()),
            None => object("role", "tool").with_text("tool_call_id", &*call.id),
        };
        message.with_text("content", &*call.result)
    };
    assistant(turn)
        .into_iter()
        .chain(turn.calls().map(result))
        .chain(turn.note_as_message())
        .collect()
}

/// `None` if the turn has nothing to send back.
fn assistant(turn: &Transcript) -> Option<Members> {
    let mut message = turn.fields.clone().with_text("role", "assistant");
    // Of a spoken answer, only the id goes back.
    let audio = message.inner("audio").only(&["id"]);
    if !audio.is_empty() {
        message.set("audio", &audio.to_json());
    }
    let text = turn.text();
    let mut parts = Vec::from_iter(turn.items.iter().filter_map(|item| match item {
        Item::Other(fields) => Some((*fields).clone()),
        _ => None,
    }));
    let message = if !parts.is_empty() {
        if !text.is_empty() {
            parts.push(object("type", "text").with_text("text", &*text));
        }
        message.with_list("content", parts)
    } else if !text.is_empty() {
        message.with_text("content", &*text)
    } else if turn.has_calls() || message.get("refusal").is_some() || !audio.is_empty() {
        message.with("content", "null")
    } else {
        return None;
    };
    Some(match lone_legacy_call(turn) {
        Some(call) => message.with("function_call", &function(call)),
        None if turn.has_calls() => message.with_list("tool_calls", turn.calls().map(call)),
        None => message,
    })
}

/// The old `function_call` has room for only one call.
fn lone_legacy_call<'t>(turn: &'t Transcript) -> Option<&'t Answered<'t>> {
    let mut calls = turn.calls();
    let first = calls.next()?;
    (first.call.envelope.is_legacy && calls.next().is_none()).then_some(first)
}

fn call(call: &Answered) -> Members {
    call.fields()
        .with_text("id", &*call.id)
        .with_text("type", "function")
        .with("function", &function(call))
}

fn function(call: &Answered) -> String {
    object("name", call.name_in_history()).with_text("arguments", call.arguments).to_json()
}
