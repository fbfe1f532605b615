//! The parts of a Chat response, as the proxy tells them apart and writes them.

use std::collections::HashSet;

use crate::calls::field::Field;
use crate::calls::members::{Members, object};
use crate::calls::providers::openai_chat::CALL_PARTS;
use crate::relay::outbox::Outbox;
use crate::relay::verdict::{Decision, Finish, Outgoing};

/// The keys under which a message has its calls.
pub const CALLS: [&str; 2] = ["tool_calls", "function_call"];

/// Each choice with its index. Like the reader, it takes only the first with each index.
pub fn choices<'t>(event: Field<'t>, out: &mut Outbox) -> Vec<(u64, Field<'t>)> {
    let mut seen = HashSet::new();
    let mut choices = Vec::new();
    for choice in event.get("choices").items() {
        let index = choice.get("index").index().unwrap_or(0);
        if seen.insert(index) {
            choices.push((index, choice));
        } else {
            out.has_withheld = true;
        }
    }
    choices
}

/// Whether any member that a client might take for `key` is more than `null` or `[]`.
pub fn has_calls(message: Field, key: &str) -> bool {
    let is_nothing =
        |value: Field| !value.exists() || (value.is_list() && value.items().next().is_none());
    message.members().any(|(name, value)| name.is_key(key) && !is_nothing(value))
}

pub fn is_call(part: Field) -> bool {
    part.has_type(|kind| CALL_PARTS.contains(&kind))
}

/// The texts of a content, which is a string or a list of parts.
pub fn texts(content: Field) -> impl Iterator<Item = Field> {
    let parts = content.items().filter(|part| part.get("type").str() == "text");
    parts.map(|part| part.get("text")).chain([content])
}

/// The parts of a content that are neither text nor calls.
pub fn other_parts(content: Field) -> Vec<Members> {
    let others = content.items().filter(|&part| part.get("type").str() != "text" && !is_call(part));
    others.map(|part| Members::with_nulls(part, &[])).collect()
}

/// `message` with a content of these `parts`, and then of any `text`.
pub fn with_parts(message: Members, mut parts: Vec<Members>, text: &str) -> Members {
    if !text.is_empty() {
        parts.push(object("type", "text").with_text("text", text));
    }
    message.with_list("content", parts)
}

/// A call as an item of `tool_calls`.
pub fn entry(call: &Outgoing) -> Members {
    let entry = call.envelope.fields.clone().with_text("id", &*call.id);
    if call.envelope.is_foreign {
        entry.with("custom", &named(call).to_json())
    } else {
        entry.with_text("type", "function").with("function", &function(call).to_json())
    }
}

pub fn function(call: &Outgoing) -> Members {
    named(call).with_text("arguments", &*call.arguments)
}

fn named(call: &Outgoing) -> Members {
    call.envelope.inner.clone().with_text("name", &*call.name)
}

/// The `finish_reason` to put in place of the upstream's.
pub fn reason(decision: &Decision) -> Option<&'static str> {
    match decision.finish {
        Finish::AsSent => None,
        Finish::Calls if decision.calls.iter().any(|call| call.envelope.is_legacy) => {
            Some("function_call")
        }
        Finish::Calls => Some("tool_calls"),
        Finish::Cut => Some("length"),
    }
}
