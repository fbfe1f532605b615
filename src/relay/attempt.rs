//! Reads one response of the upstream: a reader for each choice, and what else its events showed.

use std::collections::BTreeMap;

use super::outbox::Outbox;
use super::protocol::Rewriter;
use super::request::Asked;
use super::verdict::{Choices, Judged};
use super::{Fault, Route};
use crate::calls::assembler::{Assembler, Draft, Nuance, Progress};
use crate::calls::field::Field;
use crate::calls::frames::{Frame, deliver};
use crate::calls::members::Members;
use crate::calls::providers::detect::Event;
use crate::calls::providers::sample;
use crate::calls::{Calls, End};
use crate::gate::Options;
use crate::json::{Tree, clip};

/// OpenAI's own limit.
const MOST_CHOICES: usize = 128;
/// How much an error quotes of a thing that could not be read.
pub const SAMPLE_LEN: usize = 120;
/// How much is kept of the words of the upstream's error.
const LONGEST_ERROR: usize = 600;
/// How a server's error starts if its own parser could not read the model's call.
const PARSER_FAILURES: [&str; 1] = ["error parsing tool call"];
const UNREADABLE_CALL: &str =
    "the server could not read your call; write its arguments as strict JSON";

/// What has been read of one attempt.
#[derive(Default)]
pub struct Reading {
    /// By the index of their choice.
    readers: BTreeMap<u64, Calls>,
    /// Some event was in the route's format.
    pub is_known: bool,
    /// The start of the first thing that was not in that format.
    pub sample: Option<String>,
    /// The gravest thing that is wrong with the response, which may concern any choice.
    fault: Option<(End, String)>,
    /// The upstream reported a failure, perhaps in an event of its own.
    pub has_failed: bool,
    /// The upstream's error, for the client, unless the rewriter has had it in an event.
    pub error: Option<Members>,
    /// The words in which the server said that it could not read the model's call.
    pub parser_failure: Option<String>,
    /// OpenAI's `[DONE]` has come.
    pub has_done: bool,
    /// About how many bytes the readers and the rewriter keep.
    pub held: usize,
}

/// All that an event is read with.
pub struct Setting<'a> {
    pub route: Route,
    pub asked: &'a Asked,
}

/// Counts of tokens, as far as the upstream reported them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tokens {
    /// Those of the request.
    pub input: u64,
    /// Those of the reply.
    pub output: u64,
}

impl Tokens {
    pub(super) fn add(&mut self, more: Self) {
        self.input = self.input.saturating_add(more.input);
        self.output = self.output.saturating_add(more.output);
    }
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
            Frame::Event { event, is_error } => {
                self.take_event(Event::of(event, is_error), setting, rewriter, out)
            }
            Frame::Failure(words) => {
                let words = sample(words, LONGEST_ERROR);
                let fault = Fault::new(502, "the upstream failed").quoting(&words);
                self.has_failed = true;
                self.error = Some((setting.route.protocol.error)(&fault));
            }
            Frame::Done => {
                self.has_done = true;
                for reader in self.readers.values_mut() {
                    reader.events.take(Frame::Done);
                }
            }
            Frame::Stray(bytes) | Frame::Cut(bytes) | Frame::Words(bytes) => {
                self.keep_sample(bytes)
            }
            Frame::Status { line, .. } => {
                self.take(Frame::Stray(line.as_bytes()), setting, rewriter, out)
            }
        }
    }

    fn take_event(
        &mut self,
        event: Event,
        setting: &Setting,
        rewriter: &mut dyn Rewriter,
        out: &mut Outbox,
    ) {
        if let Some(words) = parser_failure(&event) {
            self.parser_failure = Some(words);
            out.has_withheld = true;
            // No message has begun, and a stand-in needs one to go out in.
            if !self.is_known {
                deliver(setting.route.protocol.blank.as_bytes(), false, &mut |blank| {
                    self.take(blank, setting, rewriter, out)
                });
            }
            return;
        }
        let written = out.bytes.len();
        let is_for_rewriter = self.read(event, setting);
        if is_for_rewriter {
            rewriter.take(&event, out);
        } else if self.error.is_none() {
            out.has_withheld = true;
        }
        out.has_withheld |= event.has_twin_keys;
        let has_gone_out = out.bytes.len() > written;
        let kept = if has_gone_out { delta_of(event.field) } else { event.field };
        self.held += kept.span().len();
    }

    /// Gives the event to the readers. Returns whether it is for the rewriter too.
    pub fn read(&mut self, event: Event, setting: &Setting) -> bool {
        self.has_failed |= reports_failure(&event);
        if event.format != Some(setting.route.protocol.provider) {
            return self.read_foreign(&event);
        }
        self.is_known = true;
        let choices = event.field.get("choices").or(event.field.get("candidates"));
        if !choices.exists() {
            self.start_reader(0, setting.asked);
        }
        for choice in choices.items() {
            self.start_reader(choice.get("index").index().unwrap_or(0), setting.asked);
        }
        for reader in self.readers.values_mut() {
            reader.events.take_event(event);
        }
        true
    }

    /// Notes an event that is not in the route's format. Returns whether it is for the rewriter, as
    /// `{"type": "ping"}` is.
    fn read_foreign(&mut self, &Event { field, format, error, .. }: &Event) -> bool {
        self.keep_sample(field.raw().as_bytes());
        // OpenAI's stream helper wraps each event under `chunk`.
        if format.is_some() || field.get("chunk").exists() {
            self.note(End::Error, "a part of it is in another format".to_owned());
        }
        if error.is_some() {
            self.error.get_or_insert_with(|| Members::with_nulls(field, &["choices"]));
        }
        format.is_none() && error.is_none()
    }

    /// Makes sure that the choice with this index has a reader.
    fn start_reader(&mut self, index: u64, asked: &Asked) {
        if self.readers.len() < MOST_CHOICES || self.readers.contains_key(&index) {
            let reader = || Calls::new(Options::clone(&asked.options).choice(index));
            self.readers.entry(index).or_insert_with(reader).expect_events();
        } else {
            self.note(End::Error, "it has too many choices".to_owned());
        }
    }

    fn keep_sample(&mut self, bytes: &[u8]) {
        self.sample.get_or_insert_with(|| sample(bytes, SAMPLE_LEN));
    }

    /// Whether the format's last event has come.
    pub fn is_over(&self) -> bool {
        let is_over = |reader: &Calls| reader.events.assembler.progress == Progress::Over;
        !self.readers.is_empty() && self.readers.values().all(is_over)
    }

    /// Whether the response makes so many calls that more of it is not worth reading.
    pub fn has_too_many_calls(&self, asked: &Asked) -> bool {
        let calls = self.readers.values().map(|reader| reader.events.assembler.drafts.len());
        calls.max().is_some_and(|calls| asked.options.has_too_many(calls))
    }

    /// The usage of all choices together, which each choice's reader has seen.
    pub fn tokens(&self) -> Tokens {
        let usage = self.readers.values().next().map(|reader| reader.events.assembler.usage);
        let usage = usage.unwrap_or_default();
        Tokens { input: usage.read.unwrap_or(0), output: usage.written.unwrap_or(0) }
    }

    /// Keeps this fault, unless an earlier one is as grave.
    pub fn note(&mut self, end: End, cause: String) {
        if self.fault.as_ref().is_none_or(|(earlier, _)| end.is_graver_than(*earlier)) {
            self.fault = Some((end, cause));
        }
    }

    pub fn judge(&mut self, asked: &Asked) -> Result<Choices, Fault> {
        let mut choices = Choices::new();
        for (index, mut reader) in std::mem::take(&mut self.readers) {
            self.tell_faults(&mut reader.events.assembler);
            let judged = reader
                .finish()
                .and_then(|response| Judged::of(response, asked))
                .map_err(|error| Fault::refusal(format!("cannot judge the response: {error}")))?;
            choices.insert(index, judged);
        }
        Ok(choices)
    }

    /// Tells one choice what went wrong with the response as a whole.
    fn tell_faults(&self, choice: &mut Assembler) {
        if self.has_failed {
            choice.fail("the server sent an error");
        }
        if let Some((end, cause)) = &self.fault {
            choice.note(*end, cause);
        }
        if let Some(words) = &self.parser_failure {
            choice.fail(words);
        }
        let is_malformed = choice.nuance == Nuance::MalformedCall || self.parser_failure.is_some();
        if is_malformed && choice.drafts.is_empty() {
            choice.drafts.push(Draft::unread(UNREADABLE_CALL));
        }
    }
}

/// A whole body as an event. It has no framing that could mark it as an error.
pub fn unframed_event<'t>(body: &'t Tree) -> Event<'t> {
    Event::of(Field::new(body.root()), false)
}

/// The words of an error that blames the model's call, and not the server.
pub fn parser_failure(event: &Event) -> Option<String> {
    let (_, error) = event.error?;
    let words = error.get("message").or(error).str();
    let blames_call = PARSER_FAILURES.iter().any(|start| words.starts_with(start));
    blames_call.then(|| clip(&words, LONGEST_ERROR))
}

/// A failure may also stand inside an event, as in `{"response": {"status": "failed"}}`.
fn reports_failure(&Event { field, error, .. }: &Event) -> bool {
    let has_failed = |holder: Field| {
        holder.get("error").members().next().is_some() || holder.get("status").str() == "failed"
    };
    error.is_some()
        || field.get("choices").items().chain([field, field.get("response")]).any(has_failed)
}

/// About what the readers keep of an event that has gone out: its `delta`, or else all of it.
fn delta_of(event: Field) -> Field {
    let choice = event.get("choices").items().next().unwrap_or(event);
    choice.get("delta").or(event)
}
