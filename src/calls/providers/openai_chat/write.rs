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
        let message = match legacy(turn) {
            Some(_) => object("role", "function").with_text("name", &*call.call.name_in_history),
            None => object("role", "tool").with_text("tool_call_id", &*call.id),
        };
        message.with_text("content", &*call.result)
    };
    let note = turn.note.as_deref().map(|note| object("role", "user").with_text("content", note));
    assistant(turn).into_iter().chain(turn.calls().map(result)).chain(note).collect()
}

fn assistant(turn: &Transcript) -> Option<Members> {
    let (message, text) = (turn.fields.clone().with_text("role", "assistant"), turn.text());
    // Of a spoken answer, only the id goes back.
    let audio = message.inner("audio").only(&["id"]);
    let message = if audio.is_empty() { message } else { message.with("audio", &audio.to_json()) };
    let has_calls = turn.calls().next().is_some();
    let mut parts = Vec::from_iter(turn.items.iter().filter_map(|item| match item {
        Item::Other(fields) => Some((*fields).clone()),
        _ => None,
    }));
    let message = match (parts.is_empty(), text.is_empty()) {
        (true, true) if has_calls || message.get("refusal").is_some() || !audio.is_empty() => {
            message.with("content", "null")
        }
        (true, true) => return None,
        (true, false) => message.with_text("content", &*text),
        (false, is_empty) => {
            parts.extend((!is_empty).then(|| object("type", "text").with_text("text", &*text)));
            message.with_list("content", parts)
        }
    };
    Some(match legacy(turn) {
        Some(call) => message.with("function_call", &function(call)),
        None if has_calls => message.with_list("tool_calls", turn.calls().map(call)),
        None => message,
    })
}

fn legacy<'t>(turn: &'t Transcript) -> Option<&'t Answered<'t>> {
    turn.calls().next().filter(|call| call.call.envelope.is_legacy && turn.calls().nth(1).is_none())
}

fn call(call: &Answered) -> Members {
    call.fields()
        .with_text("id", &*call.id)
        .with_text("type", "function")
        .with("function", &function(call))
}

fn function(call: &Answered) -> String {
    object("name", &call.call.name_in_history).with_text("arguments", call.arguments).to_json()
}
