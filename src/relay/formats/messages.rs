//! Writes a response of Anthropic Messages out again, for the proxy.

use std::collections::HashMap;

use crate::calls::field::Field;
use crate::calls::members::{Members, object};
use crate::calls::providers::anthropic::is_for_client;
use crate::calls::providers::detect::Event;
use crate::provider::Provider;
use crate::relay::outbox::{Framing, Outbox, is_fit_to_copy};
use crate::relay::protocol::{Decisions, Fault, OpenBlocks, Protocol, Rewriter};
use crate::relay::request::Asked;
use crate::relay::text::whole_texts;
use crate::relay::timeline::{Ready, Timeline};
use crate::relay::verdict::{Decision, Finish, Outgoing};

pub const PROTOCOL: Protocol = Protocol {
    provider: Provider::Anthropic,
    framing: Framing::Events,
    blank: r#"{"id":"jmend","type":"message","role":"assistant","model":"","content":[],"stop_reason":"end_turn","usage":{"input_tokens":0,"output_tokens":0}}"#,
    rewriter: |asked| Box::new(Blocks::new(asked)),
    rewrite_unstreamed,
    error,
};

const BLOCK_DELTA: &str = "content_block_delta";
/// The keys of a message that a stream sends last, in its `message_delta`.
const ENDING: [&str; 3] = ["stop_reason", "stop_sequence", "stop_details"];

struct Blocks {
    timeline: Timeline,
    has_started: bool,
    /// The block under each of the upstream's indexes. `None` is a call.
    blocks: HashMap<Option<u64>, Option<usize>>,
    /// The `message_delta`, which waits for the verdict. Its `delta` and its `usage` add up apart.
    finish: Option<Members>,
    delta: Members,
    usage: Members,
    /// The `message_stop`, which waits too.
    stop: Option<Members>,
}

impl Rewriter for Blocks {
    fn take(&mut self, event: &Event, out: &mut Outbox) {
        let sent = event.field;
        let kind = sent.get("type").str();
        let index = sent.get("index").index();
        let block = self.blocks.get(&index).copied().flatten();
        let fields = || fields_of(sent, &kind);
        match (&*kind, block) {
            ("message_start", _) => self.start(fields(), sent.get("message"), out),
            ("message", _) => {
                self.start(object("type", "message_start"), sent, out);
                self.stop = Some(object("type", "message_stop"));
            }
            ("content_block_start", _) => {
                let block = self.open(fields(), sent.get("content_block"), out);
                self.blocks.insert(index, block);
            }
            (BLOCK_DELTA, Some(block)) => return self.take_delta(event, index, block, out),
            ("content_block_stop", Some(block)) => self.timeline.close(block, fields()),
            // It belongs to a call, or may.
            (BLOCK_DELTA | "content_block_stop" | "", _) => out.has_withheld = true,
            ("message_delta", _) => {
                let earlier = std::mem::take(&mut self.delta);
                self.delta = Members::with_nulls(sent.get("delta"), &["content"]).over(earlier);
                self.usage.update(sent.get("usage"), &[]);
                self.finish = Some(fields());
            }
            ("message_stop", _) => self.stop = Some(fields().without("message")),
            ("ping", _) => out.named(&fields()),
            _ => self.timeline.add_loose(fields()),
        }
        self.send(None, out);
    }

    fn release(&mut self, decisions: &Decisions, open_blocks: OpenBlocks, out: &mut Outbox) {
        if open_blocks == OpenBlocks::Close {
            self.timeline.close_all(&object("type", "content_block_stop"));
        }
        self.send(decisions.get(&0), out);
    }

    fn end(&mut self, decisions: &Decisions, out: &mut Outbox) {
        let reason = decisions.get(&0).and_then(reason);
        // A reason of the proxy's own needs both last events, even if the upstream sent neither.
        if reason.is_some() {
            self.finish.get_or_insert_with(|| object("type", "message_delta"));
            self.stop.get_or_insert_with(|| object("type", "message_stop"));
        }
        if let Some(event) = self.finish.take() {
            let delta = self.delta.clone().with_text("stop_reason", reason);
            let mut usage = self.usage.clone();
            if usage.get("output_tokens").is_none() {
                usage.set("output_tokens", "0");
            }
            out.named(
                &event.with_only("delta", &delta.to_json()).with_only("usage", &usage.to_json()),
            );
        }
        if let Some(stop) = self.stop.take() {
            out.named(&stop);
        }
    }

    fn keep_alive(&mut self, out: &mut Outbox) {
        out.signs_of_life.extend(b"event: ping\ndata: {\"type\":\"ping\"}\n\n");
    }

    fn fail(&mut self, error: Members, out: &mut Outbox) {
        out.named(&error.with_text("type", "error"));
    }
}

impl Blocks {
    fn new(asked: &Asked) -> Self {
        Self {
            timeline: Timeline::new(&asked.hold()),
            has_started: false,
            blocks: HashMap::new(),
            finish: None,
            delta: Members::default(),
            usage: Members::default(),
            stop: None,
        }
    }

    /// A message may start with whole blocks, and even with its end.
    fn start(&mut self, event: Members, message: Field, out: &mut Outbox) {
        let mut bare = Members::with_nulls(message, &["content"]).with("content", "[]");
        let has_ended = message.get("stop_reason").exists();
        if has_ended {
            self.finish = Some(object("type", "message_delta"));
            self.delta = bare.only(&ENDING);
            bare.set("stop_reason", "null");
            self.usage.update(message.get("usage"), &[]);
        }
        if !self.has_started {
            self.has_started = true;
            out.named(&event.with_only("message", &bare.to_json()));
        }
        for block in message.get("content").items() {
            if let Some(block) = self.open(object("type", "content_block_start"), block, out) {
                self.timeline.close(block, object("type", "content_block_stop"));
            }
        }
    }

    /// Starts the block `sent` with `event`. Gives its number, unless it is a call.
    fn open(&mut self, event: Members, sent: Field, out: &mut Outbox) -> Option<usize> {
        if sent.has_type(is_for_client) {
            out.has_withheld = true;
            self.timeline.add_call();
            return None;
        }
        let is_text = sent.get("type").str() == "text";
        let mut empty = Members::with_nulls(sent, &[]);
        if is_text {
            empty = empty.with_text("text", "");
        }
        let block = self.timeline.open(event.with_only("content_block", &empty.to_json()), is_text);
        if is_text {
            self.timeline.add_text(block, object("type", BLOCK_DELTA), sent.get("text"));
        }
        Some(block)
    }

    /// A delta goes out as it came if nothing waits, and the upstream's `index` is the client's too.
    fn take_delta(&mut self, event: &Event, index: Option<u64>, block: usize, out: &mut Outbox) {
        let sent = event.field;
        let delta = sent.get("delta");
        let fields = || fields_of(sent, BLOCK_DELTA);
        let keeps_index =
            self.timeline.free_index(block).is_some_and(|own| Some(own as u64) == index);
        let may_copy = keeps_index && is_fit_to_copy(event);
        if delta.get("type").str() == "text_delta" {
            if !may_copy {
                self.timeline.add_text(block, fields(), delta.get("text"));
            } else if self.timeline.pass_text(block, delta.get("text"), fields) {
                return out.copy(BLOCK_DELTA, sent);
            }
        } else if may_copy {
            return out.copy(BLOCK_DELTA, sent);
        } else {
            self.timeline.add(block, fields());
        }
        self.send(None, out);
    }

    fn send(&mut self, decision: Option<&Decision>, out: &mut Outbox) {
        for ready in self.timeline.ready(decision) {
            match ready {
                Ready::Loose(event) => out.named(&event),
                Ready::Event { index, event, .. } => out.named(&event.with_number("index", index)),
                Ready::Text { index, event, text, .. } => send_text(index, event, &text, out),
                Ready::Call { index, call } => send_call(index, &call, out),
            }
        }
        out.has_spoken |= self.timeline.has_spoken;
    }
}

/// The members of an event, with only one that a client could take for its type.
fn fields_of(event: Field, kind: &str) -> Members {
    Members::with_nulls(event, &[]).with_text("type", kind)
}

fn send_text(index: usize, event: Members, text: &str, out: &mut Outbox) {
    let delta = event.inner("delta").with_text("type", "text_delta").with_text("text", text);
    out.named(&event.with_only("delta", &delta.to_json()).with_number("index", index));
}

fn send_call(index: usize, call: &Outgoing, out: &mut Outbox) {
    let event = |kind| object("type", kind).with_number("index", index);
    let empty = tool_use(call, "{}");
    let delta = object("type", "input_json_delta").with_text("partial_json", &*call.arguments);
    out.named(&event("content_block_start").with("content_block", &empty.to_json()));
    out.named(&event(BLOCK_DELTA).with("delta", &delta.to_json()));
    out.named(&event("content_block_stop"));
}

fn rewrite_unstreamed(sent: Field, decisions: &Decisions) -> Members {
    let message = Members::with_nulls(sent, &["content", "message", "content_block"]);
    let Some(decision) = decisions.get(&0) else { return message };
    let blocks = || sent.get("content").items();
    let is_text =
        |block: &Field| block.get("type").str() == "text" && !block.has_type(is_for_client);
    let mut texts =
        whole_texts(blocks().filter(is_text).map(|block| block.get("text")), &decision.change);
    let mut calls = decision.calls.iter().map(|call| tool_use(call, &call.arguments));
    let mut content = Vec::new();
    for block in blocks() {
        if block.has_type(is_for_client) {
            content.extend(calls.next());
        } else if !is_text(&block) || decision.change.is_nothing() {
            content.push(Members::with_nulls(block, &[]));
        } else if let Some(text) = texts.next()
            && !text.trim().is_empty()
        {
            content.push(Members::with_nulls(block, &[]).with_text("text", &*text));
        }
    }
    content.extend(calls);
    message.with_list("content", content).with_text("stop_reason", reason(decision))
}

fn tool_use(call: &Outgoing, input: &str) -> Members {
    let fields = call.envelope.fields.clone();
    fields
        .with_text("type", "tool_use")
        .with_text("id", &*call.id)
        .with_text("name", &*call.name)
        .with_text("toolset_name", call.namespace.as_deref())
        .with("input", input)
}

fn reason(decision: &Decision) -> Option<&'static str> {
    match decision.finish {
        Finish::AsSent => None,
        Finish::Calls => Some("tool_use"),
        Finish::Cut => Some("max_tokens"),
    }
}

fn error(fault: &Fault) -> Members {
    let kind = if fault.status == 413 { "request_too_large" } else { fault.kind("api_error") };
    object("type", kind)
        .with_text("message", &*fault.message())
        .under("error")
        .with_text("type", "error")
}
