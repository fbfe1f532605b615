//! Tools and history for Bedrock Converse.

use crate::calls::history::{Answered, Item, Transcript};
use crate::calls::members::{Members, by_role, object};
use crate::calls::providers::Writer;
use crate::calls::spec::Function;

pub(in crate::calls::providers) const WRITER: Writer = Writer { tools, messages };

fn tools(functions: &[Function]) -> Vec<Members> {
    let schema = |tool: &Function| Members::default().with("json", &tool.schema).to_json();
    functions
        .iter()
        .map(|tool| {
            tool.described(&["strict"]).with("inputSchema", &schema(tool)).under("toolSpec")
        })
        .collect()
}

fn messages(turn: &Transcript) -> Vec<Members> {
    let blocks = Vec::from_iter(turn.items.iter().filter_map(block));
    let answers = turn
        .calls()
        .map(result)
        .chain(turn.note.as_deref().map(|note| object("text", note)))
        .collect();
    by_role("content", [("assistant", blocks), ("user", answers)])
}

fn block(item: &Item) -> Option<Members> {
    Some(match item {
        Item::Text { text, .. } if text.trim().is_empty() => return None,
        Item::Text { text, .. } => object("text", text),
        Item::Call(call) => {
            let tool =
                call.fields().with_text("toolUseId", &*call.id).with_text("name", &*call.call.name);
            tool.with("input", call.arguments).under("toolUse")
        }
        Item::Other(streamed) if streamed.get("redactedContent").is_some() => {
            streamed.under("reasoningContent")
        }
        Item::Other(streamed) if streamed.get("text").or(streamed.get("signature")).is_some() => {
            streamed.under("reasoningText").under("reasoningContent")
        }
        Item::Other(whole) => (*whole).clone(),
    })
}

fn result(call: &Answered) -> Members {
    let result = object("toolUseId", &call.id).with_list("content", [object("text", &call.result)]);
    result.with_text("status", (!call.has_run).then_some("error")).under("toolResult")
}
