//! Tools and history for Bedrock Converse.

use crate::calls::history::{Answered, Item, Transcript};
use crate::calls::members::{Members, by_role, object};
use crate::calls::providers::Writer;
use crate::calls::spec::{Function, is_plain_name};

pub(in crate::calls::providers) const WRITER: Writer = Writer { tools, messages };

fn tools(functions: &[Function]) -> Vec<Members> {
    let schema = |tool: &Function| Members::default().with("json", &tool.schema).to_json();
    functions
        .iter()
        .map(|tool| {
            tool.described(&["strict"], is_plain_name)
                .with("inputSchema", &schema(tool))
                .under("toolSpec")
        })
        .collect()
}

fn messages(turn: &Transcript) -> Vec<Members> {
    let blocks = Vec::from_iter(turn.items.iter().filter_map(block));
    let note = turn.note.as_deref().map(|note| object("text", note));
    let answers = turn.calls().map(result).chain(note).collect();
    by_role("content", [("assistant", blocks), ("user", answers)])
}

fn block(item: &Item) -> Option<Members> {
    Some(match item {
        Item::Text { text, .. } if text.trim().is_empty() => return None,
        Item::Text { fields, text, .. } if fields.get("citations").is_some() => {
            fields.clone().with_list("content", [object("text", text)]).under("citationsContent")
        }
        Item::Text { text, .. } => object("text", text),
        Item::Call(call) => {
            let tool = call
                .fields()
                .with_text("toolUseId", &*call.id)
                .with_text("name", call.name_in_history());
            tool.with("input", call.arguments).under("toolUse")
        }
        Item::Other(block) if block.is_empty() => return None,
        Item::Other(block) => (*block).clone(),
        Item::Gap => return None,
    })
}

fn result(call: &Answered) -> Members {
    // Only some models take a `status`, and the feedback says as much.
    object("toolUseId", &call.id)
        .with_list("content", [object("text", &call.result)])
        .under("toolResult")
}
