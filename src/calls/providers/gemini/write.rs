//! Tools and history for Gemini and Vertex.

use crate::calls::history::{Answered, Item, Transcript};
use crate::calls::members::{Members, by_role, object};
use crate::calls::providers::Writer;
use crate::calls::spec::Function;
use crate::tools::names;

pub(in crate::calls::providers) const WRITER: Writer = Writer { tools, messages };

/// What Gemini documents for a call that it did not sign.
pub const NO_SIGNATURE: &str = "skip_thought_signature_validator";

fn tools(functions: &[Function]) -> Vec<Members> {
    let declarations = functions.iter().map(|tool| {
        tool.described(&["behavior"], takes_name).with("parametersJsonSchema", &tool.schema)
    });
    vec![Members::default().with_list("functionDeclarations", declarations)]
}

fn takes_name(name: &str) -> bool {
    names::starts_with_letter(name) && names::is_made_of(name, ".:")
}

fn messages(turn: &Transcript) -> Vec<Members> {
    let parts = Vec::from_iter(turn.items.iter().filter_map(part));
    let note = turn.note.as_deref().map(|note| object("text", note));
    let answers = turn.calls().map(result).chain(note).collect();
    by_role("parts", [("model", parts), ("user", answers)])
}

fn part(item: &Item) -> Option<Members> {
    match item {
        Item::Text { fields, text, .. } if text.is_empty() && fields.is_empty() => None,
        Item::Text { fields, text, .. } => Some(fields.clone().with_text("text", &**text)),
        Item::Call(call) => {
            let function = named(call).with("args", call.arguments);
            let mut part = call.fields();
            // A call with no place in the turn was read from the text.
            if call.call.envelope.place.is_none() {
                part = part.with_text("thoughtSignature", NO_SIGNATURE);
            }
            Some(part.with("functionCall", &function.to_json()))
        }
        Item::Gap => None,
        Item::Other(fields) if fields.is_empty() => None,
        Item::Other(fields) => Some((*fields).clone()),
    }
}

fn result(call: &Answered) -> Members {
    let response = object(if call.has_run { "output" } else { "error" }, &call.result);
    named(call).with("response", &response.to_json()).under("functionResponse")
}

fn named(call: &Answered) -> Members {
    object("name", call.name_in_history()).with_text("id", call.given_id())
}
