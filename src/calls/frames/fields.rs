//! The lines of server-sent events (WHATWG HTML, section 9.2).

use serde::de::IgnoredAny;

use super::{Frame, Sink, deliver, deliver_error};
use crate::calls::field::{Field, parse};

const DONE: &[u8] = b"[DONE]";

/// The fields of the event that is arriving.
#[derive(Default)]
pub struct Fields {
    data: Vec<u8>,
    is_error: bool,
    /// A ping's data need not be JSON.
    is_ping: bool,
}

impl Fields {
    pub fn line(&mut self, line: &[u8], sink: Sink) {
        let (name, value) = match memchr::memchr(b':', line) {
            Some(colon) => (&line[..colon], line[colon + 1..].trim_ascii()),
            None => (line, &[][..]),
        };
        if line == DONE || name == b"data" && value == DONE {
            self.deliver(sink);
            sink(Frame::Done);
            return;
        }
        match name {
            [] if line.is_empty() => self.deliver(sink),
            b"data" if self.data.is_empty() && is_wrapped_comment(value) => {}
            b"data" => {
                self.data.extend_from_slice(value);
                self.data.push(b'\n');
            }
            b"event" => {
                self.is_error |= value == b"error";
                self.is_ping = value == b"ping";
            }
            // llama.cpp has sent errors under a field name of their own.
            b"error" => deliver_error(value, sink),
            [] | b"id" | b"retry" => {}
            // The standard skips an unknown field, but this one may show that an event was lost.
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
        if let Some(broken) = self.deliver_whole(sink) {
            // With no blank line before it, a ping's data would run on from a damaged event's.
            let is_text_of_ping = is_ping && !broken.contains(&b'"');
            if !is_text_of_ping {
                deliver(broken, self.is_error, sink);
            }
        } else if self.is_error && self.data.is_empty() {
            deliver_error(b"", sink);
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
        let broken = self.deliver_whole(sink);
        if self.is_error {
            deliver_error(&self.data, sink);
        } else if let Some(broken) = broken {
            sink(Frame::Cut(broken));
        } else if !is_field && !last_line.trim_ascii().is_empty() {
            sink(Frame::Cut(last_line));
        }
    }

    /// Delivers the whole JSON values that the data starts with, and returns any rest that is none.
    fn deliver_whole(&self, sink: Sink) -> Option<&[u8]> {
        if let Some(tree) = parse(self.data.trim_ascii_end()) {
            sink(Frame::Event { event: Field::new(tree.root()), is_error: self.is_error });
            return None;
        }
        let mut values = serde_json::Deserializer::from_slice(&self.data).into_iter::<IgnoredAny>();
        let mut start = 0;
        while values.next()?.is_ok() {
            let end = values.byte_offset();
            deliver(&self.data[start..end], self.is_error, sink);
            start = end;
        }
        Some(&self.data[start..])
    }
}

/// A gateway may wrap a comment as if it were an event: `data: : keep-alive`
fn is_wrapped_comment(value: &[u8]) -> bool {
    value.starts_with(b":") && !value.contains(&b'"')
}

/// Whether a line that is no known field may be what is left of an event.
fn is_rest_of_event(name: &[u8], value: &[u8]) -> bool {
    let is_name = name.iter().all(|&byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte));
    if !is_name {
        return true;
    }
    // `ata`, `dat` or `dadata`
    let is_part_of_data = b"data".ends_with(name) || b"data".starts_with(name);
    let is_glued_to_data = name.ends_with(b"data") && !name.ends_with(b"metadata");
    let has_json = value.windows(2).any(|pair| matches!(pair, b"\":" | b"\"}" | b"{\""));
    let is_whole = || serde_json::from_slice::<IgnoredAny>(value).is_ok();
    has_json && (is_part_of_data || is_glued_to_data || !is_whole())
}
