//! Writes a response of Anthropic Messages out again, for the proxy.

use std::collections::HashMap;

use crate::calls::field::Field;
use crate::calls::members::{Members, object};
use crate::calls::providers::anthropic::is_for_client;
use crate::calls::providers::detect::Event;
use crate::provider::Provider;
use crate::relay::*;

pub const PROTOCOL: Protocol = Protocol {
    provider: Provider::Anthropic,
    framing: Framing::Events,
    blank: r#"{"id":"jmend","type":"message","role":"assistant","model":"","content":[],"stop_reason":"end_turn","usage":{"input_tokens":0,"output_tokens":0}}"#,
    rewriter: |asked| Box::new(Blocks::new(asked)),
    rewrite_unstreamed,
    error,
};

const ENDING: [&str; 3] = ["stop_reason", "stop_sequence", "stop_details"];

struct Blocks {
    timeline: Timeline,
    has_started: bool,
    /// The block under each of the upstream's indexes. `None` is a call.
    blocks: HashMap<Option<u64>, Option<usize>>,
    /// The `message_delta`, with its two objects apart.
    finish: Option<Members>,
    delta: Members,
    usage: Members,
    stop: Option<Members>,
}

impl Rewriter for Blocks {
    fn take(&mut self, event: &Event, out: &mut Outbox) {
        let (sent, may_copy) = (event.field, is_fit_to_copy(event));
        let (kind, index, delta) =
            (sent.get("type").str(), sent.get("index").index(), sent.get("delta"));
        let event = || Members::with_nulls(sent, &[]).with_text("type", &*kind);
        let block = self.blocks.get(&index).copied().flatten();
        let own_index = block.and_then(|block| self.timeline.free_index(block));
        let may_copy = may_copy && own_index.is_some_and(|own| Some(own as u64) == index);
        match (&*kind, block) {
            ("message_start", _) => self.start(event(), sent.get("message"), out),
            ("message", _) => {
                self.start(object("type", "message_start"), sent, out);
                self.stop = Some(object("type", "message_stop"));
            }
            ("content_block_start", _) => {
                let block = self.open(event(), sent.get("content_block"), out);
                self.blocks.insert(index, block);
            }
            ("content_block_delta", Some(block)) if delta.get("type").str() == "text_delta" => {
                if !may_copy {
                    self.timeline.add_text(block, event(), delta.get("text"));
                } else if self.timeline.passed(block, delta.get("text"), event) {
                    return out.copy(&kind, sent);
                }
            }
            ("content_block_delta", Some(_)) if may_copy => return out.copy(&kind, sent),
            ("content_block_delta", Some(_)) => self.timeline.add(block, event()),
            ("content_block_stop", Some(block)) => self.timeline.close(block, event()),
            ("content_block_delta" | "content_block_stop" | "", _) => out.has_withheld = true,
            ("message_delta", _) => {
                let earlier = std::mem::take(&mut self.delta);
                self.delta = Members::with_nulls(delta, &["content"]).over(earlier);
                self.usage.update(sent.get("usage"), &[]);
                self.finish = Some(event());
            }
            ("message_stop", _) => self.stop = Some(event().without("message")),
            ("ping", _) => out.named(&event()),
            _ => self.timeline.add(None, event()),
        }
        self.send(None, out);
    }

    fn release(&mut self, decisions: &Decisions, closes: bool, out: &mut Outbox) {
        for block in self.timeline.open_blocks().into_iter().filter(|_| closes) {
            self.timeline.close(block, object("type", "content_block_stop"));
        }
        self.send(decisions.get(&0), out);
    }

    fn end(&mut self, decisions: &Decisions, out: &mut Outbox) {
        let (finish, stop) = (self.finish.take(), self.stop.take());
        let (delta, mut usage) = (self.delta.clone(), self.usage.clone());
        let reason = decisions.get(&0).and_then(reason);
        if usage.get("output_tokens").is_none() {
            usage.set("output_tokens", "0");
        }
        if let Some(event) = finish.or(reason.map(|_| object("type", "message_delta"))) {
            let delta = delta.with_text("stop_reason", reason);
            out.named(
                &event.with_only("delta", &delta.to_json()).with_only("usage", &usage.to_json()),
            );
        }
        stop.or(reason.map(|_| object("type", "message_stop"))).inspect(|stop| out.named(stop));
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
        if !std::mem::replace(&mut self.has_started, true) {
            out.named(&event.with_only("message", &bare.to_json()));
        }
        for block in message.get("content").items() {
            if let Some(block) = self.open(object("type", "content_block_start"), block, out) {
                self.timeline.close(block, object("type", "content_block_stop"));
            }
        }
    }

    fn open(&mut self, event: Members, sent: Field, out: &mut Outbox) -> Option<usize> {
        if sent.has_type(is_for_client) {
            out.has_withheld = true;
            self.timeline.add_call();
            return None;
        }
        let is_text = sent.get("type").str() == "text";
        let empty = Members::with_nulls(sent, &[]).with_text("text", is_text.then_some(""));
        let block = self.timeline.open(event.with_only("content_block", &empty.to_json()), is_text);
        if is_text {
            self.timeline.add_text(block, object("type", "content_block_delta"), sent.get("text"));
        }
        Some(block)
    }

    fn send(&mut self, decision: Option<&Decision>, out: &mut Outbox) {
        for ready in self.timeline.ready(decision) {
            match ready {
                Ready::Loose(event) => out.named(&event),
                Ready::Event { index, event, .. } => out.named(&event.with_number("index", index)),
                Ready::Text { index, event, text, .. } => {
                    let delta = event
                        .inner("delta")
                        .with_text("type", "text_delta")
                        .with_text("text", &*text);
                    out.named(
                        &event.with_only("delta", &delta.to_json()).with_number("index", index),
                    );
                }
                Ready::Call { index, call } => {
                    let event = |kind| object("type", kind).with_number("index", index);
                    let delta = object("type", "input_json_delta")
                        .with_text("partial_json", &*call.arguments);
                    out.named(
                        &event("content_block_start")
                            .with("content_block", &tool_use(&call, "{}").to_json()),
                    );
                    out.named(&event("content_block_delta").with("delta", &delta.to_json()));
                    out.named(&event("content_block_stop"));
                }
            }
        }
        out.has_spoken |= self.timeline.has_spoken;
    }
}

fn rewrite_unstreamed(sent: Field, _: &Asked, decisions: &Decisions) -> Members {
    let message = Members::with_nulls(sent, &["content", "message", "content_block"]);
    let Some(decision) = decisions.get(&0) else { return message };
    let blocks = || sent.get("content").items();
    let is_text =
        |block: &Field| block.get("type").str() == "text" && !block.has_type(is_for_client);
    let mut texts =
        whole_texts(blocks().filter(is_text).map(|block| block.get("text")), &decision.change);
    let mut calls = decision.calls.iter().map(|call| tool_use(call, &call.arguments));
    let mut content = Vec::from_iter(blocks().filter_map(|block| {
        match Members::with_nulls(block, &[]) {
            _ if block.has_type(is_for_client) => calls.next(),
            kept if is_text(&block) && !decision.change.is_nothing() => texts
                .next()
                .filter(|text| !text.trim().is_empty())
                .map(|text| kept.with_text("text", &*text)),
            kept => Some(kept),
        }
    }));
    content.extend(calls);
    message.with_list("content", content).with_text("stop_reason", reason(decision))
}

fn tool_use(call: &Outgoing, input: &str) -> Members {
    let block =
        call.envelope.fields.clone().with_text("type", "tool_use").with_text("id", &*call.id);
    block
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
