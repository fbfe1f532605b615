//! Tools and history for Anthropic Messages.

use crate::calls::arguments::is_json;
use crate::calls::history::{Answered, Item, Transcript};
use crate::calls::members::{Members, by_role, object};
use crate::calls::providers::Writer;
use crate::calls::spec::{Function, is_plain_name};
use crate::json::decode;

pub(in crate::calls::providers) const WRITER: Writer = Writer { tools, messages };

const TOOL_FIELDS: &[&str] = &[
    "strict",
    "cache_control",
    "defer_loading",
    "input_examples",
    "allowed_callers",
    "eager_input_streaming",
];

fn tools(functions: &[Function]) -> Vec<Members> {
    functions
        .iter()
        .map(|tool| tool.described(TOOL_FIELDS, is_plain_name).with("input_schema", &tool.schema))
        .collect()
}

fn messages(turn: &Transcript) -> Vec<Members> {
    let mut blocks = Vec::from_iter(turn.items.iter().filter_map(block));
    // A tool of the server's own needs its result.
    blocks.pop_if(|last| {
        !turn.is_whole && (last.is_of_type("server_tool_use") || last.is_of_type("mcp_tool_use"))
    });
    let note = turn.note.as_deref().map(|note| object("type", "text").with_text("text", note));
    let answers = turn.calls().map(result).chain(note).collect();
    by_role("content", [("assistant", blocks), ("user", answers)])
}

fn block(item: &Item) -> Option<Members> {
    match item {
        Item::Text { text, .. } if text.trim().is_empty() => None,
        Item::Text { fields, text, .. } => {
            Some(fields.clone().with_text("type", "text").with_text("text", &**text))
        }
        Item::Call(call) => {
            let block = call.fields().with_text("type", "tool_use").with_text("id", &*call.id);
            Some(block.with_text("name", call.name_in_history()).with("input", call.arguments))
        }
        Item::Gap => None,
        Item::Other(fields) => with_streamed_input(fields),
    }
}

/// A block with its `partial_json` as its `input`. `None` if that is no whole JSON.
fn with_streamed_input(fields: &Members) -> Option<Members> {
    let block = fields.clone().without("partial_json");
    let input = fields.get("partial_json").map(decode).unwrap_or_default();
    if input.is_empty() {
        return Some(block);
    }
    is_json(&input).then(|| block.with("input", &input))
}

fn result(call: &Answered) -> Members {
    let result = object("type", "tool_result").with_text("tool_use_id", &*call.id);
    let result = result
        .with_text("toolset_name", call.call.namespace.as_deref())
        .with_text("content", &*call.result);
    if call.has_run { result } else { result.with("is_error", "true") }
}
