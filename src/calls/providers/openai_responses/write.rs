//! Tools and history for OpenAI Responses.

use crate::calls::history::{Answered, Item, Transcript};
use crate::calls::members::{Members, object};
use crate::calls::providers::Writer;
use crate::calls::spec::{Function, is_plain_name};

pub(in crate::calls::providers) const WRITER: Writer = Writer { tools, messages };

fn tools(functions: &[Function]) -> Vec<Members> {
    let function = |tool: &Function| {
        let entry = tool
            .described(&["strict", "defer_loading"], is_plain_name)
            .with_text("type", "function");
        // Unless it is told, this API may make every key required.
        let strict = entry.get("strict").unwrap_or("false").to_owned();
        let entry = entry.with("parameters", &tool.schema).with("strict", &strict);
        // This API has namespaces, so a tool in one needs no prefix.
        if tool.namespace.is_some() { entry.with_text("name", &*tool.name) } else { entry }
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
    let mut items = paired(&Vec::from_iter(turn.items.iter().map(item)));
    let result = |call: &Answered| {
        object("type", "function_call_output")
            .with_text("call_id", &*call.id)
            .with_text("output", &*call.result)
    };
    items.extend(turn.calls().map(result));
    items.extend(turn.note_as_message());
    items
}

/// OpenAI knows its items by their ids. It refuses reasoning without the item that it led to, and an
/// item without the reasoning before it. So where that item is gone, the reasoning and the ids of the
/// items after it go too.
fn paired(items: &[Option<Members>]) -> Vec<Members> {
    let is_reasoning =
        |item: &Option<Members>| item.as_ref().is_some_and(|it| it.is_of_type("reasoning"));
    let mut kept = Vec::new();
    // A step is some reasoning, and all the items up to the next.
    for step in items.chunk_by(|one, next| is_reasoning(one) || !is_reasoning(next)) {
        let (reasoning, led_to) =
            step.split_at(step.iter().take_while(|it| is_reasoning(it)).count());
        if reasoning.is_empty() || matches!(led_to, [Some(_), ..]) {
            kept.extend(step.iter().flatten().cloned());
        } else {
            kept.extend(led_to.iter().flatten().map(as_new));
        }
    }
    kept
}

/// A message or a call without the id that ties it to its reasoning.
fn as_new(item: &Members) -> Members {
    if item.is_of_type("message") || item.is_of_type("function_call") {
        item.clone().without("id")
    } else {
        item.clone()
    }
}

fn item(item: &Item) -> Option<Members> {
    match item {
        Item::Text { fields, is_changed: false, .. } if !fields.is_empty() => Some(fields.clone()),
        Item::Text { text, .. } if text.is_empty() => None,
        Item::Text { fields, text, .. } if fields.get("id").is_some() => {
            let part =
                object("type", "output_text").with_text("text", &**text).with("annotations", "[]");
            Some(fields.clone().with_list("content", [part]))
        }
        Item::Text { fields, text, .. } => Some(
            fields
                .only(&["type", "phase"])
                .with_text("role", "assistant")
                .with_text("content", &**text),
        ),
        Item::Call(call) => {
            let item =
                call.fields().with_text("type", "function_call").with_text("call_id", &*call.id);
            let item = item.with_text("namespace", call.call.namespace.as_deref());
            Some(
                item.with_text("name", call.name_in_history())
                    .with_text("arguments", call.arguments),
            )
        }
        Item::Other(fields) => Some((*fields).clone()),
        Item::Gap => None,
    }
}
