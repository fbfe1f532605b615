//! The events that are written for the client, and have not gone out yet.

use crate::calls::field::Field;
use crate::calls::members::Members;
use crate::calls::providers::detect::Event;
use crate::json::Formatter;

/// How the events of a stream are set apart.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Framing {
    /// Server-sent events.
    #[default]
    Events,
    /// One line of JSON for each.
    Lines,
    /// The events are the items of one JSON array.
    List,
}

impl Framing {
    pub fn content_type(self) -> &'static str {
        match self {
            Self::Events => "text/event-stream",
            Self::Lines => "application/x-ndjson",
            Self::List => "application/json",
        }
    }
}

#[derive(Default)]
pub struct Outbox {
    pub framing: Framing,
    has_opened_list: bool,
    pub bytes: Vec<u8>,
    /// Keep-alive bytes. They are no part of the message, so they go out even while its start waits.
    pub signs_of_life: Vec<u8>,
    /// Something that may be a call was kept out of `bytes`.
    pub has_withheld: bool,
    /// Text or reasoning has been written, so the message can no longer be taken back.
    pub has_spoken: bool,
}

impl Outbox {
    pub fn new(framing: Framing) -> Self {
        Self { framing, ..Self::default() }
    }

    pub fn data(&mut self, event: &Members) {
        self.json(&on_one_line(event));
    }

    /// Writes an event whose JSON is on one line already.
    pub fn json(&mut self, json: &str) {
        match self.framing {
            Framing::Events => self.write(&["data: ", json, "\n\n"]),
            Framing::Lines => self.write(&[json, "\n"]),
            Framing::List => {
                let lead = if self.has_opened_list { ",\r\n" } else { "[" };
                self.has_opened_list = true;
                self.write(&[lead, json]);
            }
        }
    }

    /// Ends the stream.
    pub fn close(&mut self) {
        if self.framing == Framing::List {
            self.write(&[if self.has_opened_list { "]" } else { "[]" }]);
        }
    }

    /// Writes an event under the name of its type.
    pub fn named(&mut self, event: &Members) {
        if let Some(name) = event.text("type").filter(|name| !has_line_break(name)) {
            self.write(&["event: ", &name, "\n"]);
        }
        self.data(event);
    }

    /// Writes an event that [`is_fit_to_copy`], as it came.
    pub fn copy(&mut self, name: &str, event: Field) {
        self.write(&["event: ", name, "\ndata: ", event.raw(), "\n\n"]);
    }

    pub fn comment(&mut self) {
        self.signs_of_life.extend(b": keep-alive\n\n");
    }

    pub fn done(&mut self) {
        if self.framing == Framing::Events {
            self.json("[DONE]");
        }
    }

    pub fn write(&mut self, parts: &[&str]) {
        self.bytes.reserve(parts.iter().map(|part| part.len()).sum());
        for part in parts {
            self.bytes.extend_from_slice(part.as_bytes());
        }
    }
}

/// Whether every client reads in `event` just what the gate has read.
pub fn is_fit_to_copy(event: &Event) -> bool {
    !event.has_twin_keys && !has_line_break(event.field.raw())
}

pub fn on_one_line(event: &Members) -> String {
    let json = event.to_json();
    if has_line_break(&json) { Formatter::compact().format(&json) } else { json }
}

fn has_line_break(text: &str) -> bool {
    memchr::memchr2(b'\n', b'\r', text.as_bytes()).is_some()
}
