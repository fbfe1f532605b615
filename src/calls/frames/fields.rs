//! The lines of server-sent events (WHATWG HTML, section 9.2).

use serde::de::IgnoredAny;

use super::{Frame, Sink, deliver};
use crate::calls::field::{Field, parse};

const DONE: &[u8] = b"[DONE]";

/// Whether a line that is no known field may be what is left of an event.
fn is_rest_of_event(name: &[u8], value: &[u8]) -> bool {
    let is_name = name.iter().all(|&byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte));
    let is_data_damaged = b"data".ends_with(name)
        || name.ends_with(b"data") && !name.ends_with(b"metadata")
        || b"data".starts_with(name);
    let has_json = value.windows(2).any(|pair| matches!(pair, b"\":" | b"\"}" | b"{\""));
    let is_whole = || serde_json::from_slice::<IgnoredAny>(value).is_ok();
    !is_name || has_json && (is_data_damaged || !is_whole())
}

#[derive(Default)]
pub struct Fields {
    data: Vec<u8>,
    is_error: bool,
    /// Its data need not be JSON.
    is_ping: bool,
}

impl Fields {
    pub fn line(&mut self, line: &[u8], sink: Sink) {
        let (name, value) = match memchr::memchr(b':', line) {
            Some(colon) => (&line[..colon], line[colon + 1..].trim_ascii()),
            None => (line, &[][..]),
        };
        match name {
            [] if line.is_empty() => self.deliver(sink),
            _ if line == DONE || name == b"data" && value == DONE => {
                self.deliver(sink);
                sink(Frame::Done);
            }
            // A gateway has wrapped a comment as if it were an event.
            b"data"
                if self.data.is_empty() && value.starts_with(b":") && !value.contains(&b'"') => {}
            b"data" => {
                self.data.extend_from_slice(value);
                self.data.push(b'\n');
            }
            b"event" => {
                (self.is_error, self.is_ping) =
                    (self.is_error || value == b"error", value == b"ping")
            }
            // llama.cpp has sent errors under a field name of their own.
            b"error" => deliver(value, true, sink),
            [] | b"id" | b"retry" => {}
            // The standard skips an unknown field.
            _ if is_rest_of_event(name, value) => sink(Frame::Stray(line)),
            _ => sink(Frame::Words(line)),
        }
    }

    pub fn held_len(&self) -> usize {
        self.data.len()
    }

    /// A saved stream may lack its blank lines, so the data can hold several events.
    pub fn deliver(&mut self, sink: Sink) {
        let is_ping = std::mem::take(&mut self.is_ping);
        if self.data.is_empty() && !self.is_error {
            return;
        }
        // With no blank line before it, a ping's data would run on from a damaged event's.
        let is_text = |rest: usize| is_ping && !self.data[rest..].contains(&b'"');
        if let Some(rest) = self.deliver_whole(sink).filter(|&rest| !is_text(rest)) {
            deliver(&self.data[rest..], self.is_error, sink);
        } else if self.is_error && self.data.is_empty() {
            deliver(b"", true, sink);
        }
        self.data.clear();
        self.is_error = false;
    }

    /// The standard drops an event that is open at the end, but saved files often lack the last blank line.
    pub fn finish(&mut self, last_line: &[u8], sink: Sink) {
        let is_field = last_line.contains(&b':') || last_line == DONE;
        if is_field {
            self.line(last_line, sink);
        }
        match self.deliver_whole(sink) {
            _ if self.is_error => deliver(&self.data, true, sink),
            Some(rest) => sink(Frame::Cut(&self.data[rest..])),
            None if is_field || last_line.trim_ascii().is_empty() => {}
            None => sink(Frame::Cut(last_line)),
        }
    }

    /// Returns where the data stops being whole JSON values, if it does.
    fn deliver_whole(&self, sink: Sink) -> Option<usize> {
        if let Some(tree) = parse(self.data.trim_ascii_end()) {
            sink(Frame::Event { event: Field::new(tree.root()), is_error: self.is_error });
            return None;
        }
        let mut values = serde_json::Deserializer::from_slice(&self.data).into_iter::<IgnoredAny>();
        let mut start = 0;
        while values.next()?.is_ok() {
            let payload = &self.data[std::mem::replace(&mut start, values.byte_offset())..start];
            deliver(payload, self.is_error, sink);
        }
        Some(start)
    }
}
