//! Tools and history for OpenAI Responses.

use crate::calls::history::{Answered, Item, Transcript};
use crate::calls::members::{Members, object};
use crate::calls::providers::Writer;
use crate::calls::spec::Function;
use crate::outcome::Verdict;

pub(in crate::calls::providers) const WRITER: Writer = Writer { tools, messages };

fn tools(functions: &[Function]) -> Vec<Members> {
    let function = |tool: &Function| {
        let entry = tool.described(&["strict", "defer_loading"]).with_text("type", "function");
        // Unless it is told, this API may make every key required.
        let strict = entry.get("strict").unwrap_or("false").to_owned();
        entry
            .with_text("name", &*tool.name)
            .with("parameters", &tool.schema)
            .with("strict", &strict)
    };
    let group = |group: &[Function]| match &group[0].namespace {
        Some(fields) => vec![fields.clone().with_list("tools", group.iter().map(function))],
        None => group.iter().map(function).collect(),
    };
    functions
        .chunk_by(|one, next| one.namespace_name() == next.namespace_name())
        .flat_map(group)
        .collect()
}

fn messages(turn: &Transcript) -> Vec<Members> {
    let mut items = Vec::from_iter(turn.items.iter().filter_map(item));
    // Reasoning is refused without the item that it led to.
    while items.pop_if(|last| last.is_of_type("reasoning")).is_some() {}
    let result = |call: &Answered| {
        object("type", "function_call_output")
            .with_text("call_id", &*call.id)
            .with_text("output", &*call.result)
    };
    items.extend(turn.calls().map(result));
    items
        .extend(turn.note.as_deref().map(|note| object("role", "user").with_text("content", note)));
    items
}

/// An item that was changed loses its own id, or the server would use its stored copy.
fn item(item: &Item) -> Option<Members> {
    match item {
        Item::Text { fields, is_changed: false, .. } if !fields.is_empty() => Some(fields.clone()),
        Item::Text { text, .. } if text.is_empty() => None,
        Item::Text { fields, text, .. } => Some(
            fields
                .only(&["type", "phase"])
                .with_text("role", "assistant")
                .with_text("content", &**text),
        ),
        Item::Call(call) => {
            let is_as_written = call.call.report.verdict == Verdict::Accept;
            let fields = if is_as_written {
                call.fields()
            } else {
                call.fields().without("id").without("status")
            };
            let item = fields.with_text("type", "function_call").with_text("call_id", &*call.id);
            let item = item.with_text("namespace", call.call.namespace.as_deref());
            Some(item.with_text("name", &*call.call.name).with_text("arguments", call.arguments))
        }
        Item::Other(fields) => Some((*fields).clone()),
    }
}
