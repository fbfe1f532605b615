//! Writes a response of OpenAI Chat Completions out again, for the proxy.

use std::collections::{BTreeMap, HashSet};

use crate::calls::field::Field;
use crate::calls::members::{Members, object};
use crate::calls::providers::detect::Event;
use crate::calls::providers::openai_chat::CALL_PARTS;
use crate::json::quote;
use crate::provider::Provider;
use crate::relay::*;
use crate::text::Slice;

pub const PROTOCOL: Protocol = Protocol {
    provider: Provider::OpenAiChat,
    framing: Framing::Events,
    blank: r#"{"id":"jmend","object":"chat.completion","created":0,"model":"","choices":[{"index":0,"message":{"role":"assistant","content":null},"finish_reason":"stop"}]}"#,
    rewriter: |asked| {
        Box::new(Chunks {
            hold: asked.hold(),
            hides_usage: asked.adds_usage,
            head: None,
            choices: BTreeMap::new(),
            tail: Vec::new(),
            usage: None,
        })
    },
    rewrite_unstreamed,
    error,
};

const CALLS: [&str; 2] = ["tool_calls", "function_call"];
const TEXTS: [&str; 3] = ["content", "reasoning_content", "reasoning"];
const REWRITTEN_IN_CHOICE: [&str; 6] =
    ["index", "delta", "message", "messages", "text", "finish_reason"];

struct Chunks {
    hold: Hold,
    /// Only the proxy asked for the chunk with the usage.
    hides_usage: bool,
    /// What every chunk repeats.
    head: Option<Members>,
    choices: BTreeMap<u64, Choice>,
    /// The chunks with a finish reason, and those after them. Each has its choices apart.
    tail: Vec<(Members, Vec<(u64, Members)>)>,
    /// From a chunk that was not sent, unless a later one has it too.
    usage: Option<String>,
}

struct Choice {
    text: HeldText,
    has_role: bool,
    has_reason: bool,
}

impl Choice {
    /// What of `sent` may go out now. The SDK's helper joins a role that comes twice.
    fn delta(&mut self, sent: Field, completion: Field, out: &mut Outbox) -> Members {
        out.has_withheld |= CALLS.iter().any(|key| has_calls(sent, key));
        let mut delta = Members::with_nulls(sent, &["content", CALLS[0], CALLS[1]]);
        if delta.get("role").is_some_and(|role| role != "null")
            && std::mem::replace(&mut self.has_role, true)
        {
            delta = delta.without("role");
        }
        let content = sent.get("content").or(completion);
        texts(content).for_each(|text| _ = self.text.push(text));
        out.has_withheld |= content.items().any(is_call);
        let (text, mut parts) = (self.text.take_released(), Vec::from_iter(other_parts(content)));
        out.has_spoken |= !parts.is_empty() || !text.trim().is_empty() || says_more_than_text(sent);
        match content {
            _ if !parts.is_empty() => {
                parts.extend(
                    (!text.is_empty()).then(|| object("type", "text").with_text("text", &*text)),
                );
                delta.with_list("content", parts)
            }
            _ if !text.is_empty() || content.raw() == "\"\"" => delta.with_text("content", &*text),
            _ => delta,
        }
    }
}

impl Chunks {
    /// Most chunks only add text or reasoning to one choice. They go out as they came, but for text
    /// that must wait. `None` for any other.
    fn copy(&mut self, event: Field, out: &mut Outbox) -> Option<()> {
        let mut all = event.get("choices").items();
        let sent = all.next().filter(|_| all.next().is_none())?;
        let choice = self.choices.get_mut(&sent.get("index").index()?)?;
        let is_plain_member = |(key, value): (Field, Field)| {
            !value.exists() || key.is_key("index") || key.is_key("delta")
        };
        let is_text = |(key, value): (Field, Field)| {
            !value.exists() || value.is_string() && TEXTS.iter().any(|text| key.is_key(text))
        };
        let delta = sent.get("delta");
        let is_plain = !choice.has_reason
            && !event.get("usage").exists()
            && delta.members().next().is_some()
            && sent.members().all(is_plain_member)
            && delta.members().all(is_text);
        is_plain.then_some(())?;
        let content = delta.get("content");
        choice.text.push(content);
        let (text, json) = (choice.text.take_released(), event.raw());
        out.has_spoken = out.has_spoken || !text.trim().is_empty() || says_more_than_text(delta);
        if text == content.str() {
            out.json(json);
        } else if !text.is_empty() || says_more_than_text(delta) {
            let (start, held) = (event.span().start, content.span());
            let (before, after) = (json.part(..held.start - start), json.part(held.end - start..));
            out.json(&[before, &quote(&text), after].concat());
        }
        Some(())
    }
}

impl Rewriter for Chunks {
    fn take(&mut self, event: &Event, out: &mut Outbox) {
        if is_fit_to_copy(event) && self.copy(event.field, out).is_some() {
            return;
        }
        let event = event.field;
        if self.hides_usage
            && event.get("usage").exists()
            && event.get("choices").items().next().is_none()
        {
            return;
        }
        let mut chunk = Members::with_nulls(event, &["choices"]);
        if !event.get("choices").is_list() {
            out.has_withheld |= event.get("choices").exists();
            return out.data(&chunk);
        }
        if event.get("choices").items().next().is_some() {
            let head = || chunk.only(&["id", "created", "model", "system_fingerprint"]);
            self.head.get_or_insert_with(|| head().with_text("object", "chat.completion.chunk"));
        }
        if event.get("object").str() == "chat.completion" {
            chunk = chunk.with_text("object", "chat.completion.chunk");
        }
        let (mut now, mut later) = (Vec::new(), Vec::new());
        for (index, sent) in choices(event, out) {
            let text = || HeldText::new(&self.hold);
            let choice = self.choices.entry(index).or_insert_with(|| Choice {
                text: text(),
                has_role: false,
                has_reason: false,
            });
            out.has_withheld |= sent.get("messages").exists()
                || sent.get("delta").exists() && sent.get("message").exists();
            let said = sent.get("delta").or(sent.get("message"));
            let delta = choice.delta(said, sent.get("text"), out);
            let rest = Members::with_nulls(sent, &REWRITTEN_IN_CHOICE)
                .with_number("index", index as usize);
            let reason = sent.get("finish_reason");
            let is_idle =
                !choice.has_reason && said.members().next().is_none() && reason.label().is_none();
            choice.has_reason |= reason.label().is_some();
            let is_last =
                choice.has_reason && (reason.label().is_some() || !delta.says_something());
            if is_last {
                let reason = if reason.exists() { reason.raw() } else { "null" };
                later.push((index, rest.clone().with("delta", "{}").with("finish_reason", reason)));
            }
            if delta.says_something() || is_idle {
                let rest = if is_last { rest.only(&["index"]) } else { rest };
                now.push(rest.with("delta", &delta.to_json()).with("finish_reason", "null"));
            }
        }
        let usage = event.get("usage");
        let is_empty = event.get("choices").items().next().is_none();
        let waits = !later.is_empty() || is_empty && (usage.exists() || !self.tail.is_empty());
        if usage.exists() {
            self.usage = (now.is_empty() && !waits).then(|| usage.raw().to_owned());
        }
        match waits {
            true if !now.is_empty() => {
                out.data(&chunk.clone().without("usage").without("error").with_list("choices", now))
            }
            false if !now.is_empty() || is_empty || event.get("error").exists() => {
                out.data(&chunk.clone().with_list("choices", now))
            }
            _ => {}
        }
        self.tail.extend(waits.then_some((chunk, later)));
    }

    fn release(&mut self, decisions: &Decisions, _: bool, out: &mut Outbox) {
        for (&index, decision) in decisions {
            let Some(choice) = self.choices.get_mut(&index) else { continue };
            choice.text.settle(&decision.change);
            let text = Some(choice.text.take_released()).filter(|text| !text.is_empty());
            let calls = decision.calls.iter().enumerate().map(|(place, call)| {
                match call.envelope.is_legacy {
                    true => function(call).under("function_call"),
                    false => Members::default()
                        .with_list("tool_calls", [entry(call).with_number("index", place)]),
                }
            });
            for delta in text.map(|text| object("content", &text)).into_iter().chain(calls) {
                let role = (!std::mem::replace(&mut choice.has_role, true)).then_some("assistant");
                let choice =
                    bare_choice(index).with("delta", &delta.with_text("role", role).to_json());
                out.data(&self.head.clone().unwrap_or_default().with_list("choices", [choice]));
            }
        }
    }

    fn end(&mut self, decisions: &Decisions, out: &mut Outbox) {
        let lacks_reason = |(index, decision): &(&u64, &Decision)| {
            (decision.finish != Finish::AsSent || !decision.calls.is_empty())
                && self.choices.get(index).is_some_and(|choice| !choice.has_reason)
        };
        let unended = decisions.iter().filter(lacks_reason).map(|(&index, _)| {
            (index, bare_choice(index).with_text("finish_reason", "tool_calls"))
        });
        let (unended, mut tail) = (Vec::from_iter(unended), std::mem::take(&mut self.tail));
        if !unended.is_empty() || tail.is_empty() && self.usage.is_some() {
            tail.insert(0, (self.head.clone().unwrap_or_default(), unended));
        }
        if let Some(((last, _), usage)) = tail.last_mut().zip(self.usage.take()) {
            last.set("usage", &usage);
        }
        for (chunk, choices) in tail {
            let ended = |(index, choice): (u64, Members)| match decisions.get(&index) {
                Some(decision) if choice.text("finish_reason").is_some() => {
                    choice.with_text("finish_reason", reason(decision))
                }
                _ => choice,
            };
            out.data(&chunk.with_list("choices", choices.into_iter().map(ended)));
        }
    }

    fn keep_alive(&mut self, out: &mut Outbox) {
        out.comment();
    }

    fn fail(&mut self, error: Members, out: &mut Outbox) {
        out.data(&error);
    }
}

fn rewrite_unstreamed(response: Field, _: &Asked, decisions: &Decisions) -> Members {
    let choices =
        choices(response, &mut Outbox::default()).into_iter().filter_map(|(index, sent)| {
            let decision = decisions.get(&index)?;
            // Mistral lists the steps in which it ran tools itself, and the last is the answer.
            let said = sent.get("message").or(sent.get("delta"));
            let said =
                sent.get("messages").items().last().filter(|_| !said.exists()).unwrap_or(said);
            let mut choice = Members::with_nulls(sent, &["message", "messages", "delta"]);
            if said.exists() || !decision.calls.is_empty() {
                choice.set("message", &message(said, decision).to_json());
            }
            if !decision.change.is_nothing() {
                choice = choice.without("text");
            }
            Some(choice.with_text("finish_reason", reason(decision)))
        });
    Members::with_nulls(response, &["choices"]).with_list("choices", choices)
}

fn message(sent: Field, decision: &Decision) -> Members {
    let with_calls = CALLS.iter().filter(|key| has_calls(sent, key));
    let mut message =
        with_calls.fold(Members::with_nulls(sent, &[]), |message, key| message.without(key));
    let content = sent.get("content");
    if !decision.change.is_nothing() || content.items().any(is_call) {
        let text = String::from_iter(whole_texts(texts(content), &decision.change));
        let mut parts = Vec::from_iter(other_parts(content));
        message = message.without("content");
        message = match (parts.is_empty(), text.is_empty()) {
            (true, true) => message.with("content", "null"),
            (true, false) => message.with_text("content", &*text),
            (false, is_empty) => {
                parts.extend((!is_empty).then(|| object("type", "text").with_text("text", &*text)));
                message.with_list("content", parts)
            }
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

/// Only the first with each index, as the reader takes them.
fn choices<'t>(event: Field<'t>, out: &mut Outbox) -> Vec<(u64, Field<'t>)> {
    let mut seen = HashSet::new();
    let indexed = event
        .get("choices")
        .items()
        .map(|choice| (choice.get("index").index().unwrap_or(0), choice));
    let (first, repeated): (Vec<_>, Vec<_>) = indexed.partition(|(index, _)| seen.insert(*index));
    out.has_withheld |= !repeated.is_empty();
    first
}

/// Reasoning, a signature, audio, or whatever else a client may keep of a message.
fn says_more_than_text(delta: Field) -> bool {
    let is_empty = |value: Field| ["", "\"\"", "[]", "{}"].contains(&value.raw());
    let known = ["role", "content", CALLS[0], CALLS[1]];
    delta
        .members()
        .any(|(key, value)| !is_empty(value) && !known.iter().any(|known| key.is_key(known)))
}

fn has_calls(message: Field, key: &str) -> bool {
    let is_nothing =
        |value: Field| !value.exists() || value.is_list() && value.items().next().is_none();
    message.members().any(|(name, value)| name.is_key(key) && !is_nothing(value))
}

fn is_call(part: Field) -> bool {
    part.has_type(|kind| CALL_PARTS.contains(&kind))
}

fn texts(content: Field) -> impl Iterator<Item = Field> {
    let parts = content.items().filter(|part| part.get("type").str() == "text");
    parts.map(|part| part.get("text")).chain([content])
}

fn other_parts(content: Field) -> impl Iterator<Item = Members> {
    let others = content.items().filter(|&part| part.get("type").str() != "text" && !is_call(part));
    others.map(|part| Members::with_nulls(part, &[]))
}

fn bare_choice(index: u64) -> Members {
    Members::default()
        .with_number("index", index as usize)
        .with("delta", "{}")
        .with("finish_reason", "null")
}

fn entry(call: &Outgoing) -> Members {
    let entry = call.envelope.fields.clone().with_text("id", &*call.id);
    match call.envelope.is_foreign {
        true => entry
            .with("custom", &call.envelope.inner.clone().with_text("name", &*call.name).to_json()),
        false => entry.with_text("type", "function").with("function", &function(call).to_json()),
    }
}

fn function(call: &Outgoing) -> Members {
    call.envelope
        .inner
        .clone()
        .with_text("name", &*call.name)
        .with_text("arguments", &*call.arguments)
}

fn reason(decision: &Decision) -> Option<&'static str> {
    match decision.finish {
        Finish::AsSent => None,
        Finish::Calls if decision.calls.iter().any(|call| call.envelope.is_legacy) => {
            Some("function_call")
        }
        Finish::Calls => Some("tool_calls"),
        Finish::Cut => Some("length"),
    }
}

fn error(fault: &Fault) -> Members {
    let code = if fault.is_refusal { "jmend_refused" } else { "jmend_failed" };
    let error = object("message", &fault.message()).with_text("type", fault.kind("server_error"));
    error.with("param", "null").with_text("code", code).under("error")
}
