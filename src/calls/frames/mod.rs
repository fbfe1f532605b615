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

const BYTE_ORDER_MARK: &[u8] = "\u{FEFF}".as_bytes();
/// How the output of `curl -i` starts.
const HTTP: &str = "HTTP/";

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

#[derive(Default)]
pub struct Framer {
    /// The start of a unit that is still arriving: a line, a JSON object or a binary frame.
    held: Vec<u8>,
    /// So much of the unit that is arriving has been searched for its end.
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

impl Framer {
    pub fn feed(&mut self, chunk: &[u8], sink: Sink) {
        let mut held = std::mem::take(&mut self.held);
        held.extend_from_slice(chunk);
        let mut at = 0;
        while at < held.len()
            && let Some(len) = self.unit(&held[at..], sink)
        {
            at += len;
            self.searched = 0;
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
        let is_cut = match self.mode {
            Mode::Array => true,
            Mode::Binary => !held.is_empty(),
            Mode::Start | Mode::Headers | Mode::Text => held.starts_with(b"{"),
        };
        if is_cut {
            sink(Frame::Cut(&held));
        } else if self.mode != Mode::Headers {
            self.fields.finish(&held, sink);
        }
    }

    /// Takes the unit that starts `rest` and returns its length, unless it is still arriving.
    fn unit(&mut self, rest: &[u8], sink: Sink) -> Option<usize> {
        if std::mem::take(&mut self.after_return) && rest[0] == b'\n' {
            return Some(1);
        }
        match (self.mode, rest[0]) {
            (Mode::Start, _) => self.start(rest),
            (Mode::Binary, _) => binary::frame(rest, sink),
            (Mode::Array, b']') => {
                self.mode = Mode::Text;
                Some(1)
            }
            (Mode::Array, b',' | b' ' | b'\t' | b'\r' | b'\n') => Some(1),
            (Mode::Text | Mode::Array, b'{') => self.object(rest, sink),
            (Mode::Text, b' ' | b'\t') => Some(1),
            _ => self.line(rest, sink),
        }
    }

    /// Tells the framing from the start of the input, and returns how many bytes that uses up.
    fn start(&mut self, rest: &[u8]) -> Option<usize> {
        if rest.starts_with(BYTE_ORDER_MARK) {
            return Some(BYTE_ORDER_MARK.len());
        }
        if rest.starts_with(HTTP.as_bytes()) {
            self.mode = Mode::Headers;
            return Some(0);
        }
        if BYTE_ORDER_MARK.starts_with(rest) || HTTP.as_bytes().starts_with(rest) {
            return None;
        }
        if rest[0].is_ascii_whitespace() {
            return Some(1);
        }
        self.mode = match rest[0] {
            // The first byte of a frame's length.
            0 => Mode::Binary,
            b'[' => Mode::Array,
            _ => Mode::Text,
        };
        Some(if self.mode == Mode::Array { "[".len() } else { 0 })
    }

    fn object(&mut self, rest: &[u8], sink: Sink) -> Option<usize> {
        let searched = std::mem::replace(&mut self.searched, rest.len());
        let len = searched + self.value.find(&rest[searched..])?;
        self.fields.deliver(sink);
        deliver_event(&rest[..len], sink);
        Some(len)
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
                if let Some(code) = status_code(&line) {
                    sink(Frame::Status { code, line: line.trim() });
                }
            }
            (Mode::Array, line) => sink(Frame::Stray(line)),
            (_, line) => self.fields.line(line, sink),
        }
        Some(end + 1)
    }
}

/// Hands on what should be one event.
pub fn deliver(payload: &[u8], is_error: bool, sink: Sink) {
    match parse(payload) {
        Some(tree) => sink(Frame::Event { event: Field::new(tree.root()), is_error }),
        None if is_error => sink(Frame::Failure(payload)),
        None => sink(Frame::Stray(payload)),
    }
}

/// Hands on an event that its framing does not call an error.
pub fn deliver_event(payload: &[u8], sink: Sink) {
    deliver(payload, false, sink);
}

fn deliver_error(payload: &[u8], sink: Sink) {
    deliver(payload, true, sink);
}

/// The 200 of `HTTP/1.1 200 OK`.
fn status_code(line: &str) -> Option<u16> {
    line.strip_prefix(HTTP)?.split(' ').nth(1)?.parse().ok()
}
