//! Writes a response of OpenAI Chat Completions out again, for the proxy.

mod parts;
mod stream;

use parts::{
    CALLS, choices, entry, function, has_calls, is_call, other_parts, reason, texts, with_parts,
};

use crate::calls::field::Field;
use crate::calls::members::{Members, object};
use crate::provider::Provider;
use crate::relay::outbox::{Framing, Outbox};
use crate::relay::protocol::{Decisions, Fault, Protocol};
use crate::relay::text::whole_texts;
use crate::relay::verdict::Decision;

pub const PROTOCOL: Protocol = Protocol {
    provider: Provider::OpenAiChat,
    framing: Framing::Events,
    blank: r#"{"id":"jmend","object":"chat.completion","created":0,"model":"","choices":[{"index":0,"message":{"role":"assistant","content":null},"finish_reason":"stop"}]}"#,
    rewriter: |asked| Box::new(stream::Chunks::new(asked)),
    rewrite_unstreamed,
    error,
};

fn rewrite_unstreamed(response: Field, decisions: &Decisions) -> Members {
    let choices = choices(response, &mut Outbox::default())
        .into_iter()
        .filter_map(|(index, sent)| Some(rewrite_choice(sent, decisions.get(&index)?)));
    Members::with_nulls(response, &["choices"]).with_list("choices", choices)
}

fn rewrite_choice(sent: Field, decision: &Decision) -> Members {
    // Mistral lists the steps in which it ran tools itself, and the last is the answer.
    let last_step = sent.get("messages").items().last().unwrap_or(Field::ABSENT);
    let said = sent.get("message").or(sent.get("delta")).or(last_step);
    let mut choice = Members::with_nulls(sent, &["message", "messages", "delta"]);
    if said.exists() || !decision.calls.is_empty() {
        choice.set("message", &rewrite_message(said, decision).to_json());
    }
    if !decision.change.is_nothing() {
        choice = choice.without("text");
    }
    choice.with_text("finish_reason", reason(decision))
}

fn rewrite_message(sent: Field, decision: &Decision) -> Members {
    let mut message = Members::with_nulls(sent, &[]);
    for key in CALLS {
        if has_calls(sent, key) {
            message = message.without(key);
        }
    }
    let content = sent.get("content");
    if !decision.change.is_nothing() || content.items().any(is_call) {
        let text = String::from_iter(whole_texts(texts(content), &decision.change));
        let parts = other_parts(content);
        message = if !parts.is_empty() {
            with_parts(message.without("content"), parts, &text)
        } else if text.is_empty() {
            message.with_only("content", "null")
        } else {
            message.with_text("content", &*text)
        };
    }
    match &decision.calls[..] {
        [] => message,
        [call] if call.envelope.is_legacy => {
            message.with("function_call", &function(call).to_json())
        }
        calls => message.with_list("tool_calls", calls.iter().map(entry)),
    }
}

fn error(fault: &Fault) -> Members {
    let code = if fault.is_refusal { "jmend_refused" } else { "jmend_failed" };
    let error = object("message", &fault.message()).with_text("type", fault.kind("server_error"));
    error.with("param", "null").with_text("code", code).under("error")
}
