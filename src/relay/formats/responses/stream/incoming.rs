//! Puts the upstream's events on the timeline, and keeps back all that belongs to a call.

use std::collections::HashMap;

use super::item::Item;
use super::slots::Slot;
use super::{Ending, ITEM_DONE, Items, TEXT_DELTA};
use crate::calls::field::Field;
use crate::calls::members::{Members, object};
use crate::json::Tree;
use crate::relay::formats::responses::items::{is_answer, is_call, is_text};
use crate::relay::outbox::Outbox;

/// How the types of events start, after `response.`.
const OF_CALLS: [&str; 2] = ["function_call_arguments.", "custom_tool_call_input."];
const OF_OTHER_ITEMS: [&str; 3] = ["output_item.", "output_text.", "content_part."];

impl Items {
    /// Sends a delta of the answer as it came, unless its text must wait. `None` if it has to be
    /// written again, as when one of its numbers does not hold for the client.
    pub(super) fn copy_text(&mut self, sent: Field, out: &mut Outbox) -> Option<()> {
        let number = self.slots.find(sent)?.number()?;
        let index = self.timeline.free_index(number)? as u64;
        let sequence = u32::try_from(sent.get("sequence_number").index()?).ok()? as usize;
        let item = &mut self.items[number];
        let text = item.sent.get_mut(&sent.get("content_index").index()?)?;
        let numbers_hold =
            sequence >= self.sequence && sent.get("output_index").index() == Some(index);
        let may_hide_call = ["item", "output", "response"].iter().any(|key| sent.get(key).exists());
        if !item.is_answer || !numbers_hold || may_hide_call {
            return None;
        }
        item.has_text = true;
        let delta = sent.get("delta");
        if self.timeline.pass_text(number, delta, || Members::with_nulls(sent, &[])) {
            *text += &delta.str();
            self.sequence = sequence + 1;
            out.copy(TEXT_DELTA, sent);
        }
        Some(())
    }

    pub(super) fn take_event(&mut self, kind: &str, sent: Field, out: &mut Outbox) {
        let response = sent.get("response");
        let event = own_fields(sent, out).with_text("type", kind);
        match kind.trim_start_matches("response.") {
            // A whole response, where a stream was due.
            "" if sent.get("object").str() == "response" => {
                self.take_progress(object("type", "response.created"), sent, out);
                let status = sent.get("status").str();
                self.take_ending(object("type", &format!("response.{status}")), sent, out);
            }
            "" => out.has_withheld = true,
            "completed" | "incomplete" | "failed" => self.take_ending(event, response, out),
            kind if response.exists() && !is_about_item(kind) => {
                self.take_progress(event.without("item"), response, out)
            }
            "output_item.added" => {
                self.open(sent, sent.get("item"), out);
            }
            "output_item.done" => self.take_end_of_item(event, sent, out),
            kind if sent.get("item").exists() || is_about_call(kind) => out.has_withheld = true,
            kind => self.take_part(kind, event, sent, out),
        }
    }

    /// Takes an event that states the response before its end, such as `response.created`.
    fn take_progress(&mut self, event: Members, response: Field, out: &mut Outbox) {
        out.has_withheld |= response.get("output").items().any(is_call);
        let bare = Members::with_nulls(response, &["output", "output_text"]).with("output", "[]");
        let is_second_start = self.head.is_some() && event.is_of_type("response.created");
        let head = self.head.get_or_insert(bare).to_json();
        if !is_second_start {
            self.emit(event.with_only("response", &head), out);
        }
    }

    /// Takes the last event. Its list of items may leave some out, add some, or say more of them.
    fn take_ending(&mut self, event: Members, response: Field, out: &mut Outbox) {
        // An item with an unknown id is taken for the next one of its type.
        let mut by_type = HashMap::<_, Vec<_>>::new();
        for (number, item) in self.items.iter().enumerate().rev() {
            let kind = item.fields.get("type").unwrap_or_default().to_owned();
            by_type.entry(kind).or_default().push(number);
        }
        let has_streamed_calls = self.slots.has_calls();
        for sent in response.get("output").items() {
            let next_of_type = by_type.get_mut(sent.get("type").raw()).and_then(Vec::pop);
            if is_call(sent) {
                out.has_withheld = true;
                if !has_streamed_calls {
                    self.open(Field::ABSENT, sent, out);
                }
                continue;
            }
            let known = self.slots.number_of(sent).or(next_of_type);
            if let Some(number) = known.or_else(|| self.open(Field::ABSENT, sent, out)) {
                self.close(number, Members::default(), sent);
            }
        }
        self.ending = Some(Ending { event, response: Members::with_nulls(response, &["output"]) });
    }

    fn take_end_of_item(&mut self, event: Members, sent: Field, out: &mut Outbox) {
        let item = sent.get("item");
        let number = match self.slots.find(sent) {
            Some(Slot::Item(number)) if !is_call(item) => Some(number),
            Some(Slot::Call) if is_call(item) => None,
            // It never started, or it started as the other kind.
            _ => self.open(sent, item, out),
        };
        if let Some(number) = number {
            self.close(number, event, item);
        }
    }

    /// Takes an event from between an item's start and its end, or one of an unknown `kind`.
    fn take_part(&mut self, kind: &str, event: Members, sent: Field, out: &mut Outbox) {
        let is_text_delta = kind == "output_text.delta";
        let ends_text = matches!(kind, "output_text.done" | "content_part.done")
            && !sent.get("part").get("refusal").exists();
        let names_item = sent.get("output_index").or(sent.get("item_id")).exists();
        match self.slots.find(sent) {
            Some(Slot::Item(number)) => {
                let item = &mut self.items[number];
                if item.is_answer && is_text_delta {
                    item.has_text = true;
                    self.timeline.add_text(number, event, sent.get("delta"));
                } else if item.is_answer && ends_text && !item.has_text {
                    // The text of a message that has had none is sent with its item's end.
                } else if names_item {
                    self.timeline.add(number, event);
                } else {
                    self.timeline.add_loose(event);
                }
            }
            None | Some(Slot::Call) if is_text_delta => {
                self.open_message_for(sent, out);
                self.take_part(kind, event, sent, out);
            }
            Some(Slot::Call) if names_item => out.has_withheld = true,
            None | Some(Slot::Call) => self.timeline.add_loose(event),
        }
    }

    /// Starts a message for a delta of text that came without one.
    fn open_message_for(&mut self, sent: Field, out: &mut Outbox) {
        let id = sent.get("item_id").label();
        let message = object("type", "message")
            .with_text("role", "assistant")
            .with_text("id", id.as_deref())
            .to_json();
        let mut only_index = Members::default();
        if let Some(index) = sent.get("output_index").index() {
            only_index.set("output_index", &index.to_string());
        }
        let only_index = only_index.to_json();
        let message = Tree::new(&message);
        let only_index = Tree::new(&only_index);
        self.open(Field::new(only_index.root()), Field::new(message.root()), out);
    }

    /// Starts `item`, of which `event` is the first sign. It may be whole already. Gives its number,
    /// unless it is a call.
    fn open(&mut self, event: Field, item: Field, out: &mut Outbox) -> Option<usize> {
        if is_call(item) {
            out.has_withheld = true;
            self.timeline.add_call();
            self.slots.add(event, item, Slot::Call);
            return None;
        }
        let fields = Members::with_nulls(item, &[]);
        let is_answer = is_answer(item);
        let empty =
            if is_answer { fields.clone().with_only("content", "[]") } else { fields.clone() };
        let added = own_fields(event, out)
            .with_text("type", "response.output_item.added")
            .with_only("item", &empty.to_json());
        let number = self.timeline.open(added, is_answer);
        self.items.push(Item { fields, is_answer, ..Item::default() });
        self.slots.add(event, item, Slot::Item(number));
        Some(number)
    }

    /// Ends an item, which the upstream has now `stated` in full.
    fn close(&mut self, number: usize, event: Members, stated: Field) {
        let item = &mut self.items[number];
        item.fields = Members::with_nulls(stated, &[]);
        // Some servers send a message's text only with its end.
        if item.is_answer && !item.has_text {
            item.has_text = true;
            let parts = stated.get("content").items().enumerate();
            for (place, part) in parts.filter(|(_, part)| is_text(part)) {
                let delta = object("type", TEXT_DELTA)
                    .with_number("content_index", place)
                    .with_text("item_id", stated.get("id").label().as_deref());
                self.timeline.add_text(number, delta, part.get("text"));
            }
        }
        self.timeline.close(number, event.with_text("type", ITEM_DONE));
    }
}

/// The fields of `event`, without its response. No event lists calls at its top, but a lenient client
/// might take one that does for a response.
fn own_fields(event: Field, out: &mut Outbox) -> Members {
    let fields = Members::with_nulls(event, &["response"]);
    if !event.get("output").items().any(is_call) {
        return fields;
    }
    out.has_withheld = true;
    fields.without("output")
}

fn is_about_call(kind: &str) -> bool {
    OF_CALLS.iter().any(|start| kind.starts_with(start))
}

/// A client goes by the type of such an event, whatever else it holds.
fn is_about_item(kind: &str) -> bool {
    is_about_call(kind) || OF_OTHER_ITEMS.iter().any(|start| kind.starts_with(start))
}
