//! The events of OpenAI Responses. Each text comes up to five times, and all must agree.
//!
//! `incoming` puts the upstream's events on the timeline, and `outgoing` writes what is ready.

mod incoming;
mod item;
mod outgoing;
mod slots;

use std::collections::BTreeMap;

use super::items::ended;
use crate::calls::members::{Members, object};
use crate::calls::providers::detect::Event;
use crate::relay::outbox::{Outbox, is_fit_to_copy};
use crate::relay::protocol::{Decisions, OpenBlocks, Rewriter};
use crate::relay::text::Hold;
use crate::relay::timeline::Timeline;
use crate::relay::verdict::Finish;
use item::Item;
use slots::Slots;

const TEXT_DELTA: &str = "response.output_text.delta";
const ITEM_DONE: &str = "response.output_item.done";

pub struct Items {
    timeline: Timeline,
    holds_text: bool,
    /// The response as it started, with no output.
    head: Option<Members>,
    /// The items for the last event, by the client's index.
    output: BTreeMap<usize, Members>,
    /// The least `sequence_number` that the next event may have.
    sequence: usize,
    /// The items that are no calls, by the timeline's numbers.
    items: Vec<Item>,
    slots: Slots,
    ending: Option<Ending>,
}

/// The last event, which waits for the verdict.
struct Ending {
    event: Members,
    /// The response in it, without its output.
    response: Members,
}

impl Items {
    pub fn new(hold: &Hold) -> Self {
        Self {
            timeline: Timeline::new(hold),
            holds_text: !matches!(hold, Hold::Nothing),
            head: None,
            output: BTreeMap::new(),
            sequence: 0,
            items: Vec::new(),
            slots: Slots::default(),
            ending: None,
        }
    }
}

impl Rewriter for Items {
    fn take(&mut self, event: &Event, out: &mut Outbox) {
        let sent = event.field;
        let kind = sent.get("type").str();
        let is_copied =
            kind == TEXT_DELTA && is_fit_to_copy(event) && self.copy_text(sent, out).is_some();
        if !is_copied {
            self.take_event(&kind, sent, out);
        }
        self.send(None, out);
    }

    fn release(&mut self, decisions: &Decisions, open_blocks: OpenBlocks, out: &mut Outbox) {
        if open_blocks == OpenBlocks::Close {
            self.timeline.close_all(&object("type", ITEM_DONE));
        }
        self.send(decisions.get(&0), out);
        for item in &self.items {
            if let Some(index) = item.index {
                self.output.insert(index, item.as_sent(&item.fields, self.holds_text));
            }
        }
    }

    fn end(&mut self, decisions: &Decisions, out: &mut Outbox) {
        let Some(decision) = decisions.get(&0) else { return };
        let head = self.head.clone().unwrap_or_default();
        let new_kind = match decision.finish {
            Finish::AsSent => None,
            Finish::Calls => Some("response.completed"),
            Finish::Cut => Some("response.incomplete"),
        };
        // An ending of the proxy's own needs a last event, even if the upstream sent none.
        if new_kind.is_some() && self.ending.is_none() {
            self.ending = Some(Ending { event: Members::default(), response: head.clone() });
        }
        let Some(Ending { event, response }) = self.ending.take() else { return };
        // Copilot changes the id, and the SDK's helper then stops.
        let response = response.with_text("id", head.text("id").as_deref());
        let output = std::mem::take(&mut self.output).into_values();
        let response = ended(response, decision).with_list("output", output);
        let event = event.without("item").with_text("type", new_kind);
        self.emit(event.with("response", &response.to_json()), out);
    }

    /// Codex takes no comment for a sign of life, so the message must begin.
    fn keep_alive(&mut self, out: &mut Outbox) {
        match &self.head {
            Some(head) => {
                self.emit(head.under("response").with_text("type", "response.in_progress"), out);
                out.has_spoken = true;
            }
            None => out.comment(),
        }
    }

    /// The SDKs raise on an `error` event, and Codex reads only a `response.failed`, so both go out.
    fn fail(&mut self, error: Members, out: &mut Outbox) {
        // The upstream's own error event has a type.
        let is_own = error.get("type").is_none();
        let cause = error.inner("error");
        let event = error.over(cause.only(&["code", "message", "param"]));
        self.emit(event.with_text("type", "error"), out);
        if is_own && let Some(head) = self.head.clone() {
            self.ending = None;
            let response = head.with_text("status", "failed").with_only("error", &cause.to_json());
            self.emit(response.under("response").with_text("type", "response.failed"), out);
        }
    }
}
