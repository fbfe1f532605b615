//! Writes a response of OpenAI Responses out again, for the proxy.

mod items;
mod stream;

use items::{ended, is_answer, is_call, item_of, parts_with, texts};

use crate::calls::field::Field;
use crate::calls::members::{Members, object};
use crate::provider::Provider;
use crate::relay::*;

pub const PROTOCOL: Protocol = Protocol {
    provider: Provider::OpenAiResponses,
    framing: Framing::Events,
    blank: r#"{"id":"jmend","object":"response","created_at":0,"model":"","status":"completed","output":[]}"#,
    rewriter: |asked| Box::new(stream::Items::new(&asked.hold())),
    rewrite_unstreamed,
    error,
};

fn rewrite_unstreamed(sent: Field, _: &Asked, decisions: &Decisions) -> Members {
    let response = Members::with_nulls(sent, &["output", "response", "item"]);
    let Some(decision) = decisions.get(&0) else { return response };
    let items = || sent.get("output").items();
    let mut new_texts =
        whole_texts(items().filter(|&item| is_answer(item)).flat_map(texts), &decision.change);
    let mut calls = decision.calls.iter().map(item_of);
    let mut output =
        Vec::from_iter(items().filter_map(|item| match Members::with_nulls(item, &[]) {
            _ if is_call(item) => calls.next(),
            kept if is_answer(item) && !decision.change.is_nothing() => {
                let own = Vec::from_iter(new_texts.by_ref().take(texts(item).count()));
                let is_emptied = !own.is_empty() && own.iter().all(String::is_empty);
                let mut own = own.into_iter();
                (!is_emptied).then(|| kept.with_list("content", parts_with(item, |_| own.next())))
            }
            kept => Some(kept),
        }));
    output.extend(calls);
    ended(response, decision).with_list("output", output)
}

/// Codex sends a request six times after any error in a stream, but for this code.
fn error(fault: &Fault) -> Members {
    let code = if fault.is_refusal { "invalid_prompt" } else { fault.kind("server_error") };
    let error = object("message", &fault.message()).with_text("type", fault.kind("server_error"));
    error.with("param", "null").with_text("code", code).under("error")
}
