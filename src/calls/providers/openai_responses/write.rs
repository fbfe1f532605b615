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
        entry
            .with_text("name", tool.namespace.as_ref().map(|_| &*tool.name))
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
    let mut items = paired(&Vec::from_iter(turn.items.iter().map(item)));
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

/// OpenAI knows its items by their ids. It refuses reasoning without the item that it led to, and an
/// item without the reasoning before it. So where the first is gone, the reasoning and the ids go too.
fn paired(items: &[Option<Members>]) -> Vec<Members> {
    let is_reasoning =
        |item: &Option<Members>| item.as_ref().is_some_and(|it| it.is_of_type("reasoning"));
    let steps = items.chunk_by(|one, next| is_reasoning(one) || !is_reasoning(next));
    let of_step = |step: &[Option<Members>]| {
        let (reasoning, led_to) =
            step.split_at(step.iter().take_while(|it| is_reasoning(it)).count());
        let is_broken = !reasoning.is_empty() && !matches!(led_to, [Some(_), ..]);
        let anew =
            |item: &Members| match item.is_of_type("message") || item.is_of_type("function_call") {
                true => item.clone().without("id"),
                false => item.clone(),
            };
        match is_broken {
            true => Vec::from_iter(led_to.iter().flatten().map(anew)),
            false => step.iter().flatten().cloned().collect(),
        }
    };
    steps.flat_map(of_step).collect()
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
                item.with_text("name", &*call.call.name_in_history)
                    .with_text("arguments", call.arguments),
            )
        }
        Item::Other(fields) => Some((*fields).clone()),
        Item::Gap => None,
    }
}
