//! Writes the events that are ready, with the client's own indexes and sequence numbers.

use super::Items;
use super::item::place_of_part;
use crate::calls::members::{Members, object};
use crate::relay::formats::responses::items::{item_of, text_part};
use crate::relay::outbox::Outbox;
use crate::relay::timeline::Ready;
use crate::relay::verdict::{Decision, Outgoing};

/// The member of a call that has events of its own.
#[derive(Clone, Copy)]
struct Payload {
    key: &'static str,
    /// The type of those events, between `response.` and `.delta` or `.done`.
    kind: &'static str,
}

impl Payload {
    /// A call to a built-in tool has none.
    fn of(call: &Outgoing, item: &Members) -> Option<Self> {
        if item.is_of_type("custom_tool_call") && item.get("input").is_some() {
            Some(Self { key: "input", kind: "custom_tool_call_input" })
        } else if call.envelope.is_foreign {
            None
        } else {
            Some(Self { key: "arguments", kind: "function_call_arguments" })
        }
    }
}

impl Items {
    /// Sends all that may go out now. With the `decision`, that is everything.
    pub(super) fn send(&mut self, decision: Option<&Decision>, out: &mut Outbox) {
        for ready in self.timeline.ready(decision) {
            match ready {
                Ready::Loose(event) => self.emit(event, out),
                Ready::Event { block, index, event } => {
                    let item = &mut self.items[block];
                    item.index = Some(index);
                    let event = item.agreeing(event, self.holds_text);
                    self.emit(event.with_number("output_index", index), out);
                }
                Ready::Text { block, index, event, text } => {
                    self.send_text(block, event.with_number("output_index", index), &text, out)
                }
                Ready::Call { index, call } => self.send_call(index, &call, out),
            }
        }
        out.has_spoken |= self.timeline.has_spoken;
    }

    /// Announces the text's part first, if the client does not know of it.
    fn send_text(&mut self, number: usize, event: Members, text: &str, out: &mut Outbox) {
        let place = place_of_part(&event);
        let sent = &mut self.items[number].sent;
        let is_new_part = !sent.contains_key(&place);
        *sent.entry(place).or_default() += text;
        let event = event.over(Members::default().with_number("content_index", 0));
        if is_new_part {
            let added = event
                .only(&["output_index", "content_index", "item_id"])
                .with_text("type", "response.content_part.added");
            self.emit(added.with("part", &text_part("").to_json()), out);
        }
        self.emit(event.with_text("delta", text), out);
    }

    fn send_call(&mut self, index: usize, call: &Outgoing, out: &mut Outbox) {
        let item = item_of(call);
        let payload = Payload::of(call, &item);
        let event = |kind: &str| {
            object("type", &format!("response.{kind}")).with_number("output_index", index)
        };
        let mut started = item.clone();
        if let Some(Payload { key, .. }) = payload {
            started = started.with_text(key, "").with_text("status", "in_progress");
        }
        self.emit(event("output_item.added").with("item", &started.to_json()), out);
        if let Some(Payload { key, kind }) = payload {
            let part = |stage| {
                event(&format!("{kind}.{stage}")).with_text("item_id", item.text("id").as_deref())
            };
            let value = item.get(key).unwrap_or("\"\"");
            self.emit(part("delta").with("delta", value), out);
            self.emit(part("done").with(key, value).with_text("name", &*call.name), out);
        }
        self.emit(event("output_item.done").with("item", &item.to_json()), out);
        self.output.insert(index, item);
    }

    /// Writes one event, with its sequence number.
    pub(super) fn emit(&mut self, event: Members, out: &mut Outbox) {
        // A client resumes a stream from the server's own numbers, so those stay where they can.
        let own = event.get("sequence_number").and_then(|number| number.parse::<u32>().ok());
        self.sequence = self.sequence.max(own.unwrap_or(0) as usize);
        out.named(&event.with_number("sequence_number", self.sequence));
        self.sequence += 1;
    }
}
