//! Takes the bytes of one attempt, and tells a stream from a whole response.

use std::sync::atomic::Ordering;

use super::attempt::{Reading, Setting, parser_failure, unframed_event};
use super::outbox::{Framing, Outbox};
use super::{Delivery, Fault, Relay, hints, request};
use crate::calls::frames::Framer;
use crate::json::Tree;

impl Relay {
    /// Starts on a response. Unless its `content_type` or its route says that it is a stream, its bytes
    /// decide.
    pub fn begin(&mut self, content_type: &str) {
        if std::mem::take(&mut self.was_usage_rejected) {
            self.policy.rejects_usage.store(true, Ordering::Relaxed);
            self.warnings.push(hints::NO_USAGE.to_owned());
        }
        if let Some(replaced) = self.last.take() {
            self.discarded.add(replaced.tokens);
        }
        self.rewriter = (self.route.protocol.rewriter)(&self.asked);
        self.framer = Framer::default();
        self.reading = Reading::default();
        self.body = Vec::new();
        self.out = Outbox::new(self.route.framing);
        // If an earlier attempt was a stream, the client is getting one already.
        let is_stream = self.is_stream() || self.promises_stream(content_type);
        self.delivery = if is_stream { Delivery::Stream } else { Delivery::Unknown };
    }

    fn promises_stream(&self, content_type: &str) -> bool {
        let has_type_of_stream = content_type.starts_with(self.content_type());
        match self.route.framing {
            Framing::Events => has_type_of_stream,
            Framing::Lines => has_type_of_stream || self.asked.is_stream,
            Framing::List => true,
        }
    }

    /// Takes the next bytes. If it fails, [`fail`](Self::fail) with that.
    pub fn feed(&mut self, chunk: &[u8]) -> Result<(), Fault> {
        if self.is_stream() {
            self.feed_stream(chunk);
        } else {
            self.body.extend_from_slice(chunk);
        }
        if self.delivery == Delivery::Unknown {
            match chunk.iter().find(|byte| byte.is_ascii_graphic()) {
                // Server-sent events start with `data`, `event`, `id`, `retry` or a comment.
                Some(b'd' | b'e' | b'i' | b'r' | b':') => self.take_as_stream(),
                Some(_) => self.delivery = Delivery::Whole,
                None => {}
            }
        }
        let limit = self.policy.settings.max_held;
        if self.held_len() > limit {
            return Err(Fault::refusal(format!(
                "the response needs more than the {limit} bytes of --max-held-bytes"
            )));
        }
        Ok(())
    }

    fn take_as_stream(&mut self) {
        self.delivery = Delivery::Stream;
        let body = std::mem::take(&mut self.body);
        self.feed_stream(&body);
    }

    fn feed_stream(&mut self, chunk: &[u8]) {
        let mut rest = chunk;
        while self.is_verbatim && !rest.is_empty() {
            let line_len = memchr::memchr(b'\n', rest).map_or(rest.len(), |at| at + 1);
            self.feed_verbatim(&rest[..line_len]);
            rest = &rest[line_len..];
        }
        self.read_events(rest);
    }

    /// Reads a line, or a part of one. Unless something had to be withheld, the upstream's own bytes
    /// take the place of the rewriter's, a whole event at a time.
    fn feed_verbatim(&mut self, line: &[u8]) {
        let written = self.out.bytes.len();
        self.read_events(line);
        if self.out.has_withheld {
            self.is_verbatim = false;
            return;
        }
        self.out.bytes.truncate(written);
        self.body.extend_from_slice(line);
        let ends_json_line = self.out.framing == Framing::Lines && line.ends_with(b"\n");
        let ends_event = ends_json_line || line.trim_ascii().is_empty();
        if ends_event && self.framer.held_len() == 0 {
            self.out.bytes.append(&mut self.body);
            self.out.has_spoken = true;
        }
    }

    fn read_events(&mut self, bytes: &[u8]) {
        let setting = Setting { route: self.route, asked: &self.asked };
        let Self { framer, reading, rewriter, out, .. } = self;
        framer.feed(bytes, &mut |frame| reading.take(frame, &setting, &mut **rewriter, out));
    }

    /// Reads what has waited for the end of the attempt.
    pub(super) fn read_rest(&mut self) {
        // The error came as a plain body, but the client waits for a stream.
        if !self.is_stream() && self.asked.is_stream && Self::is_parser_failure(&self.body) {
            self.take_as_stream();
        }
        if self.is_stream() {
            self.read_rest_of_stream();
        } else {
            self.read_whole();
        }
    }

    fn read_rest_of_stream(&mut self) {
        let setting = Setting { route: self.route, asked: &self.asked };
        let Self { framer, reading, rewriter, out, .. } = self;
        let written = out.bytes.len();
        std::mem::take(framer)
            .finish(&mut |frame| reading.take(frame, &setting, &mut **rewriter, out));
        self.is_verbatim &= !out.has_withheld;
        if self.is_verbatim {
            out.bytes.truncate(written);
            out.bytes.append(&mut self.body);
        }
    }

    fn read_whole(&mut self) {
        let Some(tree) = request::parse(&self.body) else { return };
        let setting = Setting { route: self.route, asked: &self.asked };
        let event = unframed_event(&tree);
        self.reading.parser_failure = parser_failure(&event);
        if self.reading.parser_failure.is_none() {
            self.reading.read(event, &setting);
            return;
        }
        // The server sent only its error, and a stand-in needs a response to go out in.
        let blank = self.route.protocol.blank;
        self.reading.read(unframed_event(&Tree::new(blank)), &setting);
        self.body = blank.into();
    }
}
