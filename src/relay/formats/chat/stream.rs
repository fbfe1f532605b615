//! The chunks of Chat Completions. Text goes out as it comes, and each finish reason waits for the verdict.

use std::collections::BTreeMap;

use super::parts::{
    CALLS, choices, entry, function, has_calls, is_call, other_parts, reason, texts, with_parts,
};
use crate::calls::field::Field;
use crate::calls::members::{Members, object};
use crate::calls::providers::detect::Event;
use crate::json::quote;
use crate::relay::outbox::{Outbox, is_fit_to_copy};
use crate::relay::protocol::{Decisions, OpenBlocks, Rewriter};
use crate::relay::request::Asked;
use crate::relay::text::{HeldText, Hold};
use crate::relay::verdict::{Finish, Outgoing};
use crate::text::Slice;

const TEXTS: [&str; 3] = ["content", "reasoning_content", "reasoning"];
const REWRITTEN_IN_CHOICE: [&str; 6] =
    ["index", "delta", "message", "messages", "text", "finish_reason"];

pub struct Chunks {
    hold: Hold,
    /// Only the proxy asked for the chunk with the usage.
    hides_usage: bool,
    /// What every chunk repeats.
    head: Option<Members>,
    choices: BTreeMap<u64, Choice>,
    /// The chunks with a finish reason, and those after them.
    tail: Vec<HeldChunk>,
    /// The usage from a chunk that was not sent, unless a later one has it too.
    unsent_usage: Option<String>,
}

struct Choice {
    text: HeldText,
    has_role: bool,
    has_reason: bool,
}

/// A chunk that waits for the verdict.
struct HeldChunk {
    /// All but its choices.
    fields: Members,
    endings: Vec<Ending>,
}

/// A choice of a held chunk, whose reason the verdict may change.
struct Ending {
    index: u64,
    choice: Members,
}

/// The choices of one chunk: what goes out now, and what waits.
#[derive(Default)]
struct Split {
    now: Vec<Members>,
    later: Vec<Ending>,
}

impl Rewriter for Chunks {
    fn take(&mut self, event: &Event, out: &mut Outbox) {
        let is_copied = is_fit_to_copy(event) && self.copy(event.field, out);
        if !is_copied {
            self.rewrite(event.field, out);
        }
    }

    fn release(&mut self, decisions: &Decisions, _: OpenBlocks, out: &mut Outbox) {
        for (&index, decision) in decisions {
            let Some(choice) = self.choices.get_mut(&index) else { continue };
            choice.text.settle(&decision.change);
            let text = choice.text.take_released();
            let mut send = |mut delta: Members| {
                if !choice.has_role {
                    choice.has_role = true;
                    delta = delta.with_text("role", "assistant");
                }
                let only = bare_choice(index).with("delta", &delta.to_json());
                out.data(&self.head.clone().unwrap_or_default().with_list("choices", [only]));
            };
            if !text.is_empty() {
                send(object("content", &text));
            }
            for (place, call) in decision.calls.iter().enumerate() {
                send(delta_with_call(place, call));
            }
        }
    }

    fn end(&mut self, decisions: &Decisions, out: &mut Outbox) {
        let mut tail = std::mem::take(&mut self.tail);
        let endings = self.missing_endings(decisions);
        let usage_lacks_chunk = tail.is_empty() && self.unsent_usage.is_some();
        if !endings.is_empty() || usage_lacks_chunk {
            tail.insert(0, HeldChunk { fields: self.head.clone().unwrap_or_default(), endings });
        }
        if let Some(usage) = self.unsent_usage.take()
            && let Some(last) = tail.last_mut()
        {
            last.fields.set("usage", &usage);
        }
        for HeldChunk { fields, endings } in tail {
            let choices = endings.into_iter().map(|ending| ending.decided(decisions));
            out.data(&fields.with_list("choices", choices));
        }
    }

    fn keep_alive(&mut self, out: &mut Outbox) {
        out.comment();
    }

    fn fail(&mut self, error: Members, out: &mut Outbox) {
        out.data(&error);
    }
}

impl Chunks {
    pub fn new(asked: &Asked) -> Self {
        Self {
            hold: asked.hold(),
            hides_usage: asked.adds_usage,
            head: None,
            choices: BTreeMap::new(),
            tail: Vec::new(),
            unsent_usage: None,
        }
    }

    /// Most chunks only add text or reasoning to one choice. They go out as they came, but for text
    /// that must wait. Returns whether `event` is such a chunk.
    fn copy(&mut self, event: Field, out: &mut Outbox) -> bool {
        let mut all = event.get("choices").items();
        let (Some(sent), None) = (all.next(), all.next()) else { return false };
        let Some(index) = sent.get("index").index() else { return false };
        let Some(choice) = self.choices.get_mut(&index) else { return false };
        let delta = sent.get("delta");
        let is_plain =
            !choice.has_reason && !event.get("usage").exists() && adds_only_text(sent, delta);
        if is_plain {
            choice.copy(event, delta, out);
        }
        is_plain
    }

    fn rewrite(&mut self, event: Field, out: &mut Outbox) {
        let usage = event.get("usage");
        let listed = event.get("choices");
        let has_choices = listed.items().next().is_some();
        if self.hides_usage && usage.exists() && !has_choices {
            return;
        }
        let mut chunk = Members::with_nulls(event, &["choices"]);
        if !listed.is_list() {
            out.has_withheld |= listed.exists();
            return out.data(&chunk);
        }
        if has_choices && self.head.is_none() {
            let head = chunk.only(&["id", "created", "model", "system_fingerprint"]);
            self.head = Some(head.with_text("object", "chat.completion.chunk"));
        }
        if event.get("object").str() == "chat.completion" {
            chunk = chunk.with_text("object", "chat.completion.chunk");
        }

        let Split { now, later } = self.split_choices(event, out);
        // `{"choices": [], "usage": {...}}` follows the finish reasons, and so waits with them.
        let is_trailer = !has_choices && (usage.exists() || !self.tail.is_empty());
        let waits = !later.is_empty() || is_trailer;
        if usage.exists() {
            let is_dropped = now.is_empty() && !waits;
            self.unsent_usage = is_dropped.then(|| usage.raw().to_owned());
        }
        if waits {
            if !now.is_empty() {
                let early = chunk.clone().without("usage").without("error");
                out.data(&early.with_list("choices", now));
            }
            self.tail.push(HeldChunk { fields: chunk, endings: later });
        } else if !now.is_empty() || !has_choices || event.get("error").exists() {
            out.data(&chunk.with_list("choices", now));
        }
    }

    fn split_choices(&mut self, event: Field, out: &mut Outbox) -> Split {
        let mut split = Split::default();
        for (index, sent) in choices(event, out) {
            let choice = self.choices.entry(index).or_insert_with(|| Choice::new(&self.hold));
            choice.take(index, sent, &mut split, out);
        }
        split
    }

    /// An ending for each choice that gets calls or a new reason, and has had none from the upstream.
    fn missing_endings(&self, decisions: &Decisions) -> Vec<Ending> {
        let mut endings = Vec::new();
        for (&index, decision) in decisions {
            let needs_reason = decision.finish != Finish::AsSent || !decision.calls.is_empty();
            if needs_reason && self.choices.get(&index).is_some_and(|choice| !choice.has_reason) {
                let choice = bare_choice(index).with_text("finish_reason", "tool_calls");
                endings.push(Ending { index, choice });
            }
        }
        endings
    }
}

impl Choice {
    fn new(hold: &Hold) -> Self {
        Self { text: HeldText::new(hold), has_role: false, has_reason: false }
    }

    /// Sends `event` as it came, with only as much of its `delta`'s text as may go out.
    fn copy(&mut self, event: Field, delta: Field, out: &mut Outbox) {
        let content = delta.get("content");
        self.text.push(content);
        let text = self.text.take_released();
        let json = event.raw();
        out.has_spoken = out.has_spoken || !text.trim().is_empty() || says_more_than_text(delta);
        if text == content.str() {
            out.json(json);
        } else if !text.is_empty() || says_more_than_text(delta) {
            let start = event.span().start;
            let before = json.part(..content.span().start - start);
            let after = json.part(content.span().end - start..);
            out.json(&[before, &quote(&text), after].concat());
        }
    }

    /// Takes what one chunk has of this choice.
    fn take(&mut self, index: u64, sent: Field, split: &mut Split, out: &mut Outbox) {
        let has_two_bodies = sent.get("delta").exists() && sent.get("message").exists();
        out.has_withheld |= has_two_bodies || sent.get("messages").exists();
        let said = sent.get("delta").or(sent.get("message"));
        let delta = self.delta(said, sent.get("text"), out);
        let mut rest =
            Members::with_nulls(sent, &REWRITTEN_IN_CHOICE).with_number("index", index as usize);

        let reason = sent.get("finish_reason");
        let gives_reason = reason.label().is_some();
        self.has_reason |= gives_reason;
        // `{"delta": {}}` before the end has nothing to hold back, and may be a sign of life.
        let is_idle = !self.has_reason && said.members().next().is_none();
        let waits = gives_reason || (self.has_reason && !delta.says_something());
        if waits {
            let reason = if reason.exists() { reason.raw() } else { "null" };
            let choice = rest.clone().with("delta", "{}").with("finish_reason", reason);
            split.later.push(Ending { index, choice });
            rest = rest.only(&["index"]);
        }
        if delta.says_something() || is_idle {
            split.now.push(rest.with("delta", &delta.to_json()).with("finish_reason", "null"));
        }
    }

    /// What of `sent` may go out now. `completion` is the choice's own `text`, for want of a content.
    fn delta(&mut self, sent: Field, completion: Field, out: &mut Outbox) -> Members {
        out.has_withheld |= CALLS.iter().any(|key| has_calls(sent, key));
        let mut delta = Members::with_nulls(sent, &["content", "tool_calls", "function_call"]);
        if delta.get("role").is_some_and(|role| role != "null") {
            // The SDK's helper would join a role that comes twice.
            if self.has_role {
                delta = delta.without("role");
            }
            self.has_role = true;
        }
        let content = sent.get("content").or(completion);
        for text in texts(content) {
            self.text.push(text);
        }
        out.has_withheld |= content.items().any(is_call);
        let text = self.text.take_released();
        let parts = other_parts(content);
        out.has_spoken |= !parts.is_empty() || !text.trim().is_empty() || says_more_than_text(sent);
        if !parts.is_empty() {
            with_parts(delta, parts, &text)
        } else if !text.is_empty() || content.raw() == "\"\"" {
            delta.with_text("content", &*text)
        } else {
            delta
        }
    }
}

impl Ending {
    /// The choice with the verdict's reason, if it had a reason of its own.
    fn decided(self, decisions: &Decisions) -> Members {
        match decisions.get(&self.index) {
            Some(decision) if self.choice.text("finish_reason").is_some() => {
                self.choice.with_text("finish_reason", reason(decision))
            }
            _ => self.choice,
        }
    }
}

/// Whether, but for nulls, `choice` is like `{"index": 0, "delta": {"content": "Hi"}}`.
fn adds_only_text(choice: Field, delta: Field) -> bool {
    let is_plain = |(key, value): (Field, Field)| {
        !value.exists() || key.is_key("index") || key.is_key("delta")
    };
    let is_text = |(key, value): (Field, Field)| {
        !value.exists() || (value.is_string() && TEXTS.iter().any(|text| key.is_key(text)))
    };
    delta.members().next().is_some()
        && choice.members().all(is_plain)
        && delta.members().all(is_text)
}

/// Whether `delta` has reasoning, a signature, audio, or whatever else a client may keep of a message.
fn says_more_than_text(delta: Field) -> bool {
    let is_empty = |value: Field| ["", "\"\"", "[]", "{}"].contains(&value.raw());
    let is_usual = |key: Field| {
        ["role", "content", "tool_calls", "function_call"].iter().any(|usual| key.is_key(usual))
    };
    delta.members().any(|(key, value)| !is_empty(value) && !is_usual(key))
}

fn delta_with_call(place: usize, call: &Outgoing) -> Members {
    if call.envelope.is_legacy {
        function(call).under("function_call")
    } else {
        Members::default().with_list("tool_calls", [entry(call).with_number("index", place)])
    }
}

fn bare_choice(index: u64) -> Members {
    Members::default()
        .with_number("index", index as usize)
        .with("delta", "{}")
        .with("finish_reason", "null")
}
