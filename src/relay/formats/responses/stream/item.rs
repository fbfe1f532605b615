//! An item that is no call. Each event that repeats its text must have the text that the client got.

use std::collections::BTreeMap;

use crate::calls::field::Field;
use crate::calls::members::Members;
use crate::json::Tree;
use crate::relay::formats::responses::items::{parts_with, text_part};

#[derive(Default)]
pub struct Item {
    /// The item as the upstream last stated it.
    pub fields: Members,
    pub is_answer: bool,
    /// The upstream has sent some of its text.
    pub has_text: bool,
    /// The client's index for it, once it has begun to go out.
    pub index: Option<usize>,
    /// The text that the client has had, by the place of its part.
    pub sent: BTreeMap<u64, String>,
}

impl Item {
    /// `event` with the text that the client has had, in place of the text that the server sent.
    pub fn agreeing(&mut self, event: Members, holds_text: bool) -> Members {
        let kind = event.text("type").unwrap_or_default().into_owned();
        let kind = kind.trim_start_matches("response.");
        if kind == "output_item.done" {
            let stated =
                if event.get("item").is_some() { event.inner("item") } else { self.fields.clone() };
            return event.with_only("item", &self.as_sent(&stated, holds_text).to_json());
        }
        if !self.is_answer {
            return event;
        }
        let place = place_of_part(&event);
        let part = event.inner("part");
        match kind {
            "output_text.done" => event.with_text("text", self.text_at(place)),
            "content_part.added" | "content_part.done" if part.is_of_type("output_text") => {
                event.with_only("part", &part.with_text("text", self.text_at(place)).to_json())
            }
            _ => event,
        }
    }

    /// The text that the client has had in a part. From now on, the client knows of that part.
    fn text_at(&mut self, place: u64) -> &str {
        self.sent.entry(place).or_default()
    }

    /// The item as it was `stated`, with the text that the client has had.
    pub fn as_sent(&self, stated: &Members, holds_text: bool) -> Members {
        if !self.is_answer {
            return stated.clone();
        }
        let json = stated.to_json();
        let tree = Tree::new(&json);
        let message = Field::new(tree.root());
        let parts = if message.get("content").items().next().is_none() {
            self.sent.values().map(|text| text_part(text)).collect()
        } else if holds_text {
            parts_with(message, |place| self.sent.get(&place).cloned())
        } else {
            return stated.clone();
        };
        stated.clone().with_list("content", parts)
    }
}

/// Which part of its item `event` is about.
pub fn place_of_part(event: &Members) -> u64 {
    event.get("content_index").and_then(|place| place.parse().ok()).unwrap_or(0)
}
