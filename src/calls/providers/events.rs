//! Finds the format of a response, and hands each of its events to the reader for that.

use super::detect::{self, Event};
use super::{Reader, langchain};
use crate::calls::End;
use crate::calls::assembler::{Assembled, Assembler, LONGEST_MESSAGE, Progress, SEVERAL_RESPONSES};
use crate::calls::frames::Frame;
use crate::json::{brief, clip};
use crate::outcome::Error;
use crate::provider::Provider;
use crate::rule::Rule;
use crate::text::LONGEST_CHARACTER;

/// The most characters that are quoted of something that could not be read.
const LONGEST_SAMPLE: usize = 120;
/// The most that are quoted of an HTTP status line.
const LONGEST_STATUS: usize = 80;
const FIRST_FAILING_STATUS: u16 = 300;

#[derive(Default)]
pub struct Events {
    pub required: Option<Provider>,
    /// The input may be bare text. Its start then decides, since a call's value can hold anything.
    pub may_be_text: bool,
    pub is_text: bool,
    /// The last event was only a sign of life.
    is_padded: bool,
    pub assembler: Assembler,
    reader: Option<(Provider, Box<dyn Reader>)>,
    /// The format that an error or a cut event points to, for want of a whole event.
    hint: Option<Provider>,
    failed_status: Option<String>,
    has_headers: bool,
    /// The start of the first thing that could not be read.
    sample: Option<String>,
}

impl Events {
    pub fn is_response(&self) -> bool {
        self.reader.is_some() || self.hint.is_some() || self.has_headers
    }

    pub fn take(&mut self, frame: Frame) {
        if self.is_text {
            return;
        }
        self.take_frame(frame);
        let starts_as_text = !self.is_response() && self.sample.is_some() && !self.is_padded;
        self.is_text = self.may_be_text && self.required.is_none() && starts_as_text;
    }

    fn take_frame(&mut self, frame: Frame) {
        self.is_padded = false;
        if let Some((end, cause)) = frame.fault() {
            self.assembler.note(end, &cause);
        }
        match frame {
            // OpenAI's stream helper wraps each chunk.
            Frame::Event { event, is_error } if event.get("type").str() == "chunk" => {
                self.take_event(Event::of(event.get("chunk"), is_error))
            }
            Frame::Event { event, is_error } => self.take_event(Event::of(event, is_error)),
            Frame::Failure(words) => {
                self.hint.get_or_insert(Provider::OpenAiChat);
                self.assembler.fail(&sample(words, LONGEST_MESSAGE));
            }
            Frame::Done => {
                if matches!(self.reader, Some((Provider::OpenAiChat, _))) {
                    self.assembler.stop_without_reason();
                    self.assembler.progress = Progress::Over;
                }
            }
            Frame::Status { code, line } => {
                self.has_headers = true;
                self.failed_status =
                    (code >= FIRST_FAILING_STATUS).then(|| clip(line, LONGEST_STATUS));
            }
            Frame::Stray(bytes) | Frame::Words(bytes) => self.keep_sample(bytes),
            Frame::Cut(bytes) => {
                if self.reader.is_none() && self.hint.is_none() {
                    self.hint = detect::of_cut_event(bytes);
                    self.keep_sample(bytes);
                }
            }
        }
    }

    pub fn take_event(&mut self, event: Event) {
        if let Some((provider, error)) = event.error {
            self.hint.get_or_insert(provider);
            self.assembler.fail_with(error);
        }
        let field = event.field;
        if let Some(format) = event.format {
            self.read(event, format, || format.reader());
        } else if langchain::message(field).is_some() {
            self.read(event, Provider::OpenAiChat, || Box::<langchain::LangChain>::default());
        } else {
            self.is_padded = field.get("type").str() == "ping" || field.get("object").exists();
            self.keep_sample(field.raw().as_bytes());
        }
    }

    /// The first event in a known format chooses the reader for all.
    fn read(
        &mut self,
        event: Event,
        format: Provider,
        new_reader: impl FnOnce() -> Box<dyn Reader>,
    ) {
        let out = &mut self.assembler;
        let (provider, reader) = self.reader.get_or_insert_with(|| (format, new_reader()));
        if *provider != format {
            return out.fail("its events are in more than one format");
        }
        if event.has_twin_keys
            && let Some(key) = event.field.repeated_key()
        {
            let message = format!("it has the key {} twice", brief(key));
            out.note_hidden(Rule::RepeatedField, End::Error, &message);
        }
        let was_over = out.progress == Progress::Over;
        let text_len = out.text.as_str().len();
        let calls = out.drafts.len();
        reader.read(event.field, out);
        let says_more = out.text.as_str().len() != text_len || out.drafts.len() != calls;
        if was_over && says_more {
            out.fail(SEVERAL_RESPONSES);
        }
    }

    fn keep_sample(&mut self, unread: &[u8]) {
        self.sample.get_or_insert_with(|| sample(unread, LONGEST_SAMPLE));
    }

    pub fn finish(mut self) -> Result<(Option<Provider>, Assembled), Error> {
        let provider = self.finish_reader()?;
        let mut assembled = self.assembler.finish();
        if let Some(status) = self.failed_status {
            let cause = if provider.is_some() { assembled.reason } else { self.sample };
            assembled.reason = Some(match cause {
                Some(cause) => format!("{status}: {cause}"),
                None => status,
            });
            assembled.end = End::Error;
        } else if provider.is_none() {
            return Err(Error::unknown_format(match self.sample {
                Some(start) if !start.is_empty() => format!("it has {start}"),
                _ => "it holds no event".to_owned(),
            }));
        }
        Ok((provider, assembled))
    }

    /// Returns the format, if anything points to one. Fails if it is not the one that is required.
    fn finish_reader(&mut self) -> Result<Option<Provider>, Error> {
        let Some((found, reader)) = &mut self.reader else {
            return Ok(self.hint.map(|hint| self.required.unwrap_or(hint)));
        };
        if let Some(required) = self.required
            && required != *found
        {
            let cause = format!("it is in the format {}, not {}", found.name(), required.name());
            return Err(Error::unknown_format(cause));
        }
        reader.finish(&mut self.assembler);
        Ok(Some(*found))
    }
}

impl Frame<'_> {
    /// What it shows to be wrong with the response that it stands in.
    pub fn fault(&self) -> Option<(End, String)> {
        match self {
            Frame::Stray(bytes) => {
                let start = sample(bytes, LONGEST_SAMPLE);
                Some((End::Error, format!("a part of it is not an event: {start}")))
            }
            Frame::Cut(_) => Some((End::CutOff, "the input ends inside an event".to_owned())),
            _ => None,
        }
    }
}

/// Up to `longest` characters from the start of `bytes`, to quote in a message.
pub fn sample(bytes: &[u8], longest: usize) -> String {
    // One character more lets `clip` see that there is a rest.
    let start = &bytes[..bytes.len().min(LONGEST_CHARACTER * (longest + 1))];
    clip(String::from_utf8_lossy(start).trim(), longest)
}
