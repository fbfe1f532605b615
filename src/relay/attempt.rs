//! Reads one response of the upstream: a reader for each choice, and what else its events showed.

use std::collections::BTreeMap;

use super::request::Asked;
use super::verdict::Judged;
use super::{Fault, Outbox, Rewriter, Route, Tokens};
use crate::calls::assembler::{Draft, Nuance, Progress};
use crate::calls::field::Field;
use crate::calls::frames::{Frame, deliver};
use crate::calls::members::Members;
use crate::calls::providers::detect::Event;
use crate::calls::providers::sample;
use crate::calls::{Calls, End};
use crate::gate::Options;
use crate::json::clip;

/// OpenAI's own limit.
const MOST_CHOICES: usize = 128;
/// How a server's error starts if its own parser could not read the model's call.
const PARSER_FAILURES: [&str; 1] = ["error parsing tool call"];
const UNREADABLE_CALL: &str =
    "the server could not read your call; write its arguments as strict JSON";

/// The words of an error that is a fault of the model's call, and none of the server.
pub fn parser_failure(event: &Event) -> Option<String> {
    let (_, error) = event.error?;
    let words = error.get("message").or(error).str();
    PARSER_FAILURES.iter().any(|start| words.starts_with(start)).then(|| clip(&words, 600))
}

#[derive(Default)]
pub struct Reading {
    readers: BTreeMap<u64, Calls>,
    /// Some event was in the route's format.
    pub is_known: bool,
    /// The start of the first thing that was not.
    pub sample: Option<String>,
    /// The gravest thing that is wrong with it, which may concern any choice.
    fault: Option<(End, String)>,
    /// The upstream reported a failure, perhaps in an event of its own.
    pub has_failed: bool,
    pub error: Option<Members>,
    pub parser_failure: Option<String>,
    pub has_done: bool,
    /// About how many bytes the readers and the rewriter keep.
    pub held: usize,
}

/// All that an event is read with.
pub struct Setting<'a> {
    pub route: Route,
    pub asked: &'a Asked,
}

impl Reading {
    pub fn take(
        &mut self,
        frame: Frame,
        setting: &Setting,
        rewriter: &mut dyn Rewriter,
        out: &mut Outbox,
    ) {
        if let Some((end, cause)) = frame.fault() {
            self.note(end, cause);
            out.has_withheld = true;
        }
        match frame {
            Frame::Event { event: field, is_error } => {
                let (event, sent) = (Event::of(field, is_error), out.bytes.len());
                if let Some(words) = parser_failure(&event) {
                    (self.parser_failure, out.has_withheld) = (Some(words), true);
                    if !self.is_known {
                        deliver(setting.route.protocol.blank.as_bytes(), false, &mut |blank| {
                            self.take(blank, setting, rewriter, out)
                        });
                    }
                    return;
                }
                match self.read(event, setting) {
                    true => rewriter.take(&event, out),
                    false => out.has_withheld |= self.error.is_none(),
                }
                out.has_withheld |= event.has_twin_keys;
                let choice = field.get("choices").items().next().unwrap_or(field);
                let kept =
                    if out.bytes.len() > sent { choice.get("delta").or(field) } else { field };
                self.held += kept.span().len();
            }
            Frame::Failure(words) => {
                let fault = Fault::new(502, "the upstream failed").quoting(&sample(words, 600));
                (self.has_failed, self.error) =
                    (true, Some((setting.route.protocol.error)(&fault)));
            }
            Frame::Done => {
                self.has_done = true;
                self.readers.values_mut().for_each(|reader| reader.events.take(Frame::Done));
            }
            Frame::Stray(bytes) | Frame::Cut(bytes) | Frame::Words(bytes) => {
                self.sample.get_or_insert_with(|| sample(bytes, 120));
            }
            Frame::Status { line, .. } => {
                self.take(Frame::Stray(line.as_bytes()), setting, rewriter, out)
            }
        }
    }

    /// Returns whether the event is for the rewriter.
    pub fn read(&mut self, read: Event, setting: &Setting) -> bool {
        let (event, format, has_error) = (read.field, read.format, read.error.is_some());
        let failed = |holder: Field| {
            holder.get("error").members().next().is_some() || holder.get("status").str() == "failed"
        };
        self.has_failed |= has_error
            || event.get("choices").items().chain([event, event.get("response")]).any(failed);
        if format != Some(setting.route.protocol.provider) {
            self.sample.get_or_insert_with(|| sample(event.raw().as_bytes(), 120));
            if format.is_some() || event.get("chunk").exists() {
                self.note(End::Error, "a part of it is in another format".to_owned());
            }
            if has_error {
                self.error.get_or_insert_with(|| Members::with_nulls(event, &["choices"]));
            }
            return format.is_none() && !has_error;
        }
        self.is_known = true;
        let choices = event.get("choices").or(event.get("candidates"));
        let indexes = choices.items().map(|choice| choice.get("index").index().unwrap_or(0));
        for index in indexes.chain((!choices.exists()).then_some(0)) {
            if self.readers.len() < MOST_CHOICES || self.readers.contains_key(&index) {
                let reader = || Calls::new(Options::clone(&setting.asked.options).choice(index));
                self.readers.entry(index).or_insert_with(reader).expect_events();
            } else {
                self.note(End::Error, "it has too many choices".to_owned());
            }
        }
        self.readers.values_mut().for_each(|reader| reader.events.take_event(read));
        true
    }

    /// Whether the format's last event has come.
    pub fn is_over(&self) -> bool {
        let is_over = |reader: &Calls| reader.events.assembler.progress == Progress::Over;
        !self.readers.is_empty() && self.readers.values().all(is_over)
    }

    /// Whether it makes so many calls that more of it is not worth reading.
    pub fn has_too_many_calls(&self, asked: &Asked) -> bool {
        let calls = self.readers.values().map(|reader| reader.events.assembler.drafts.len());
        calls.max().is_some_and(|calls| asked.options.has_too_many(calls))
    }

    /// Each choice's reader has seen the usage of all.
    pub fn tokens(&self) -> Tokens {
        let usage = self.readers.values().next().map(|reader| reader.events.assembler.usage);
        let usage = usage.unwrap_or_default();
        Tokens { input: usage.read.unwrap_or(0), output: usage.written.unwrap_or(0) }
    }

    pub fn note(&mut self, end: End, cause: String) {
        if self.fault.as_ref().is_none_or(|(earlier, _)| end.is_graver_than(*earlier)) {
            self.fault = Some((end, cause));
        }
    }

    pub fn judge(&mut self, asked: &Asked) -> Result<BTreeMap<u64, Judged>, Fault> {
        let judge = |(index, mut reader): (u64, Calls)| {
            if self.has_failed {
                reader.events.assembler.fail("the server sent an error");
            }
            if let Some((end, cause)) = &self.fault {
                reader.events.assembler.note(*end, cause);
            }
            let out = &mut reader.events.assembler;
            if let Some(words) = &self.parser_failure {
                out.fail(words);
            }
            let is_malformed = out.nuance == Nuance::MalformedCall || self.parser_failure.is_some();
            if is_malformed && out.drafts.is_empty() {
                out.drafts.push(Draft::unread(UNREADABLE_CALL));
            }
            let judged = reader.finish().and_then(|response| Judged::of(response, asked));
            judged
                .map(|judged| (index, judged))
                .map_err(|error| Fault::refusal(format!("cannot judge the response: {error}")))
        };
        std::mem::take(&mut self.readers).into_iter().map(judge).collect()
    }
}
