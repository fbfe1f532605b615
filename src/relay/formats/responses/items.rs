//! The items of a response, as the proxy tells them apart and writes them.

use crate::calls::field::Field;
use crate::calls::members::{Members, object};
use crate::calls::providers::openai_responses::{is_commentary, is_for_client};
use crate::relay::verdict::{Decision, Finish, Outgoing};

/// A client runs a function's call even if it says that the server did.
pub fn is_call(item: Field) -> bool {
    is_for_client(item) || item.has_type(|kind| kind == "function_call")
}

/// Whether it is a message whose text the gate reads.
pub fn is_answer(item: Field) -> bool {
    item.get("type").str() == "message" && !is_commentary(item) && !is_call(item)
}

pub fn is_text(part: &Field) -> bool {
    part.get("type").str() == "output_text"
}

pub fn texts(message: Field) -> impl Iterator<Item = Field> {
    message.get("content").items().filter(is_text).map(|part| part.get("text"))
}

/// The parts of `message`, with the text that `text_at` gives for each place.
pub fn parts_with(message: Field, mut text_at: impl FnMut(u64) -> Option<String>) -> Vec<Members> {
    let part = |(place, part): (u64, Field)| {
        let fields = Members::with_nulls(part, &[]);
        if !is_text(&part) {
            return fields;
        }
        fields.with_text("text", &*text_at(place).unwrap_or_default())
    };
    (0..).zip(message.get("content").items()).map(part).collect()
}

pub fn text_part(text: &str) -> Members {
    object("type", "output_text").with_text("text", text).with("annotations", "[]")
}

pub fn item_of(call: &Outgoing) -> Members {
    let fields = call.envelope.fields.clone();
    if call.envelope.is_foreign {
        return fields;
    }
    fields
        .over(object("id", &format!("fc_{}", call.id)))
        .with_text("status", "completed")
        .with_text("type", "function_call")
        .with_text("call_id", &*call.id)
        .with_text("namespace", call.namespace.as_deref())
        .with_text("name", &*call.name)
        .with_text("arguments", &*call.arguments)
}

/// `response` with the status that the `decision` gives it.
pub fn ended(response: Members, decision: &Decision) -> Members {
    // Some servers add the SDK's own joined copy of the text.
    let response =
        if decision.change.is_nothing() { response } else { response.without("output_text") };
    let (status, details) = match decision.finish {
        Finish::AsSent => return response,
        Finish::Calls => ("completed", "null".to_owned()),
        Finish::Cut => ("incomplete", object("reason", "max_output_tokens").to_json()),
    };
    response.with_text("status", status).with_only("incomplete_details", &details)
}
