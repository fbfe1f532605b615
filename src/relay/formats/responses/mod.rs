//! Writes a response of OpenAI Responses out again, for the proxy.

mod items;
mod stream;

use items::{ended, is_answer, is_call, item_of, parts_with, texts};

use crate::calls::field::Field;
use crate::calls::members::{Members, object};
use crate::provider::Provider;
use crate::relay::outbox::Framing;
use crate::relay::protocol::{Decisions, Fault, Protocol};
use crate::relay::text::whole_texts;

pub const PROTOCOL: Protocol = Protocol {
    provider: Provider::OpenAiResponses,
    framing: Framing::Events,
    blank: r#"{"id":"jmend","object":"response","created_at":0,"model":"","status":"completed","output":[]}"#,
    rewriter: |asked| Box::new(stream::Items::new(&asked.hold())),
    rewrite_unstreamed,
    error,
};

fn rewrite_unstreamed(sent: Field, decisions: &Decisions) -> Members {
    let response = Members::with_nulls(sent, &["output", "response", "item"]);
    let Some(decision) = decisions.get(&0) else { return response };
    let items = || sent.get("output").items();
    let mut new_texts =
        whole_texts(items().filter(|&item| is_answer(item)).flat_map(texts), &decision.change);
    let mut calls = decision.calls.iter().map(item_of);
    let mut output = Vec::new();
    for item in items() {
        if is_call(item) {
            output.extend(calls.next());
        } else if is_answer(item) && !decision.change.is_nothing() {
            let own_texts = new_texts.by_ref().take(texts(item).count()).collect();
            output.extend(with_texts(item, own_texts));
        } else {
            output.push(Members::with_nulls(item, &[]));
        }
    }
    output.extend(calls);
    ended(response, decision).with_list("output", output)
}

/// `message` with these texts in place of its own. `None` if nothing is left of them.
fn with_texts(message: Field, texts: Vec<String>) -> Option<Members> {
    if !texts.is_empty() && texts.iter().all(String::is_empty) {
        return None;
    }
    let mut texts = texts.into_iter();
    let parts = parts_with(message, |_| texts.next());
    Some(Members::with_nulls(message, &[]).with_list("content", parts))
}

/// After an error in a stream, Codex sends its request six times, unless the code is `invalid_prompt`.
fn error(fault: &Fault) -> Members {
    let code = if fault.is_refusal { "invalid_prompt" } else { fault.kind("server_error") };
    let error = object("message", &fault.message()).with_text("type", fault.kind("server_error"));
    error.with("param", "null").with_text("code", code).under("error")
}
