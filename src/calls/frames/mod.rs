//! Cuts the bytes of a response into events, in any of the ways that providers frame them.
//!
//! One pass serves server-sent events, JSON values in a row and a JSON array, because they occur
//! mixed: an error can come as bare JSON in the middle of server-sent events.

mod binary;
mod fields;
mod value;

use super::field::{Field, parse};
use fields::Fields;
use value::ValueEnd;

pub enum Frame<'a> {
    Event {
        event: Field<'a>,
        is_error: bool,
    },
    /// An error that is no JSON.
    Failure(&'a [u8]),
    /// OpenAI's `[DONE]`.
    Done,
    /// The last status line that `curl -i` printed.
    Status {
        code: u16,
        line: &'a str,
    },
    /// Bytes that are no event, where one may have been lost.
    Stray(&'a [u8]),
    /// A line that the standard skips as an unknown field.
    Words(&'a [u8]),
    /// The input ends inside this event, or inside an array of events.
    Cut(&'a [u8]),
}

pub type Sink<'s> = &'s mut dyn FnMut(Frame);

/// Hands on what should be one event.
pub fn deliver(payload: &[u8], is_error: bool, sink: Sink) {
    match parse(payload) {
        Some(tree) => sink(Frame::Event { event: Field::new(tree.root()), is_error }),
        None if is_error => sink(Frame::Failure(payload)),
        None => sink(Frame::Stray(payload)),
    }
}

#[derive(Default)]
pub struct Framer {
    held: Vec<u8>,
    /// `held` has no end of its unit before here.
    searched: usize,
    value: ValueEnd,
    fields: Fields,
    mode: Mode,
    /// The last line ended in CR, so an LF that comes next belongs to it.
    after_return: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Mode {
    #[default]
    Start,
    Headers,
    Text,
    Array,
    Binary,
}

const MARK: &[u8] = "\u{FEFF}".as_bytes();

impl Framer {
    pub fn feed(&mut self, chunk: &[u8], sink: Sink) {
        let mut held = std::mem::take(&mut self.held);
        held.extend_from_slice(chunk);
        let mut at = 0;
        while at < held.len()
            && let Some(len) = self.unit(&held[at..], sink)
        {
            (at, self.searched) = (at + len, 0);
        }
        held.drain(..at);
        self.held = held;
    }

    /// How many bytes wait for the end of their event.
    pub fn held_len(&self) -> usize {
        self.held.len() + self.fields.held_len()
    }

    pub fn finish(mut self, sink: Sink) {
        let held = std::mem::take(&mut self.held);
        match held.first() {
            Some(first) if self.mode == Mode::Binary || *first == b'{' => sink(Frame::Cut(&held)),
            _ if self.mode == Mode::Array => sink(Frame::Cut(&held)),
            _ if self.mode == Mode::Headers => {}
            _ => self.fields.finish(&held, sink),
        }
    }

    /// Takes the unit that starts `rest` and returns its length, unless it is still arriving.
    fn unit(&mut self, rest: &[u8], sink: Sink) -> Option<usize> {
        if std::mem::take(&mut self.after_return) && rest[0] == b'\n' {
            return Some(1);
        }
        let mode = self.mode;
        let mut enter = |mode, len| {
            self.mode = mode;
            Some(len)
        };
        match (mode, rest) {
            (Mode::Start, _) if rest.starts_with(MARK) => Some(MARK.len()),
            (Mode::Start, _) if rest.starts_with(b"HTTP/") => enter(Mode::Headers, 0),
            (Mode::Start, _) if MARK.starts_with(rest) || b"HTTP/".starts_with(rest) => None,
            (Mode::Start, [first, ..]) if first.is_ascii_whitespace() => Some(1),
            // The first byte of a frame's length.
            (Mode::Start, [0, ..]) => enter(Mode::Binary, 0),
            (Mode::Start, [b'[', ..]) => enter(Mode::Array, 1),
            (Mode::Start, _) => enter(Mode::Text, 0),
            (Mode::Binary, _) => binary::frame(rest, sink),
            (Mode::Array, [b']', ..]) => enter(Mode::Text, 1),
            (Mode::Array, [b',' | b' ' | b'\t' | b'\r' | b'\n', ..]) => Some(1),
            (Mode::Text | Mode::Array, [b'{', ..]) => {
                let searched = std::mem::replace(&mut self.searched, rest.len());
                let len = searched + self.value.find(&rest[searched..])?;
                self.fields.deliver(sink);
                deliver(&rest[..len], false, sink);
                Some(len)
            }
            (Mode::Text, [b' ' | b'\t', ..]) => Some(1),
            _ => self.line(rest, sink),
        }
    }

    fn line(&mut self, rest: &[u8], sink: Sink) -> Option<usize> {
        let searched = std::mem::replace(&mut self.searched, rest.len());
        let end = searched + memchr::memchr2(b'\n', b'\r', &rest[searched..])?;
        self.after_return = rest[end] == b'\r';
        match (self.mode, &rest[..end]) {
            // A redirect or a proxy is followed by more headers.
            (Mode::Headers, []) => self.mode = Mode::Start,
            (Mode::Headers, line) => {
                let line = String::from_utf8_lossy(line);
                let code = line.strip_prefix("HTTP/").and_then(|line| line.split(' ').nth(1));
                if let Some(code) = code.and_then(|code| code.parse().ok()) {
                    sink(Frame::Status { code, line: line.trim() });
                }
            }
            (Mode::Array, line) => sink(Frame::Stray(line)),
            (_, line) => self.fields.line(line, sink),
        }
        Some(end + 1)
    }
}
