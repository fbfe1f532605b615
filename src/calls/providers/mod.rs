//! Tells the formats apart, and hands each event to the reader for its format. Each reader has its
//! writer beside it.

pub mod anthropic;
mod bedrock;
pub mod detect;
pub mod gemini;
mod langchain;
mod ollama;
pub mod openai_chat;
pub mod openai_responses;
mod partial_args;

pub use openai_chat::Chat;

use detect::Event;

use super::End;
use super::assembler::{Assembled, Assembler, Progress, Reasons, SEVERAL};
use super::field::Field;
use super::frames::Frame;
use super::history::Transcript;
use super::members::Members;
use super::spec::Function;
use crate::json::{brief, clip};
use crate::outcome::Error;
use crate::provider::Provider;
use crate::rule::Rule;

impl Provider {
    pub(super) fn writer(self) -> Writer {
        match self {
            Self::OpenAiChat => openai_chat::WRITER,
            Self::OpenAiResponses => openai_responses::WRITER,
            Self::Anthropic => anthropic::WRITER,
            Self::Gemini => gemini::WRITER,
            Self::Ollama => ollama::WRITER,
            Self::Bedrock => bedrock::WRITER,
        }
    }

    fn reader(self) -> Box<dyn Reader> {
        match self {
            Self::OpenAiChat => Box::<openai_chat::Chat>::default(),
            Self::OpenAiResponses => Box::<openai_responses::Responses>::default(),
            Self::Anthropic => Box::new(anthropic::Anthropic),
            Self::Gemini => Box::<gemini::Gemini>::default(),
            Self::Ollama => Box::new(ollama::Ollama),
            Self::Bedrock => Box::<bedrock::Bedrock>::default(),
        }
    }
}

/// The reasons that only frameworks give: the AI SDK, Pydantic AI, and LangChain for Cohere.
const OF_FRAMEWORKS: Reasons = Reasons {
    complete: "tool-calls tool_call complete",
    cut_off: "interrupted",
    refused: "content-filter",
    error: "",
};

/// A router or a framework may call it a normal end although the model's own server did not.
pub fn heed_native_reason(reason: &str, out: &mut Assembler) {
    if let Some(end) = end_for(reason).filter(|&end| end != End::Complete) {
        out.note_hidden(Rule::HiddenFailure, end, &format!("its native reason is {reason}"));
    }
}

/// How a reason of any provider or framework ends a response.
pub fn end_for(reason: &str) -> Option<End> {
    let tables = [
        openai_chat::REASONS,
        anthropic::REASONS,
        gemini::REASONS,
        bedrock::REASONS,
        openai_responses::REASONS,
        OF_FRAMEWORKS,
    ];
    tables.iter().find_map(|reasons| reasons.find(reason))
}

pub(super) struct Writer {
    /// The entries of a request's list of tools.
    pub tools: fn(&[Function]) -> Vec<Members>,
    pub messages: fn(&Transcript) -> Vec<Members>,
}

trait Reader: Send + Sync {
    fn read(&mut self, event: Field, out: &mut Assembler);

    fn finish(&mut self, _: &mut Assembler) {}
}

impl Frame<'_> {
    /// What it shows to be wrong with the response that it stands in.
    pub fn fault(&self) -> Option<(End, String)> {
        match self {
            Frame::Stray(bytes) => {
                Some((End::Error, format!("a part of it is not an event: {}", sample(bytes, 120))))
            }
            Frame::Cut(_) => Some((End::CutOff, "the input ends inside an event".to_owned())),
            _ => None,
        }
    }
}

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
        if !self.is_text {
            self.take_frame(frame);
            self.is_text = self.may_be_text
                && self.required.is_none()
                && !self.is_response()
                && self.sample.is_some()
                && !self.is_padded;
        }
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
                self.assembler.fail(&sample(words, 600));
            }
            Frame::Done => {
                let out = &mut self.assembler;
                if matches!(self.reader, Some((Provider::OpenAiChat, _))) {
                    out.signal.get_or_insert((End::Complete, String::new()));
                    out.progress = Progress::Over;
                }
            }
            Frame::Status { code, line } => {
                self.has_headers = true;
                self.failed_status = (code >= 300).then(|| clip(line, 80));
            }
            Frame::Stray(bytes) | Frame::Words(bytes) => {
                self.sample.get_or_insert_with(|| sample(bytes, 120));
            }
            Frame::Cut(bytes) => {
                if self.reader.is_none() && self.hint.is_none() {
                    self.hint = detect::of_cut_event(bytes);
                    self.sample.get_or_insert_with(|| sample(bytes, 120));
                }
            }
        }
    }

    pub fn take_event(&mut self, Event { field: event, format, error, has_twin_keys }: Event) {
        let out = &mut self.assembler;
        if let Some((provider, error)) = error {
            self.hint.get_or_insert(provider);
            out.fail_with(error);
        }
        let is_of_langchain = format.is_none() && langchain::message(event).is_some();
        let Some(format) = format.or(is_of_langchain.then_some(Provider::OpenAiChat)) else {
            self.is_padded = event.get("type").str() == "ping" || event.get("object").exists();
            self.sample.get_or_insert_with(|| sample(event.raw().as_bytes(), 120));
            return;
        };
        let (provider, reader) = self.reader.get_or_insert_with(|| match is_of_langchain {
            true => (format, Box::<langchain::LangChain>::default()),
            false => (format, format.reader()),
        });
        if *provider != format {
            return out.fail("its events are in more than one format");
        }
        if has_twin_keys && let Some(key) = event.repeated_key() {
            let message = format!("it has the key {} twice", brief(key));
            out.note_hidden(Rule::RepeatedField, End::Error, &message);
        }
        let size = |out: &Assembler| (out.text.as_str().len(), out.drafts.len());
        let before = (out.progress == Progress::Over).then(|| size(out));
        reader.read(event, out);
        if before.is_some_and(|before| before != size(out)) {
            out.fail(SEVERAL);
        }
    }

    pub fn finish(mut self) -> Result<(Option<Provider>, Assembled), Error> {
        let provider = match (&mut self.reader, self.required) {
            (Some((found, _)), Some(required)) if *found != required => {
                let (found, required) = (found.name(), required.name());
                return Err(Error::unknown_format(format!(
                    "it is in the format {found}, not {required}"
                )));
            }
            (Some((found, reader)), _) => {
                reader.finish(&mut self.assembler);
                Some(*found)
            }
            (None, required) => self.hint.map(|hint| required.unwrap_or(hint)),
        };
        let mut assembled = self.assembler.finish();
        match (self.failed_status, provider) {
            (Some(status), _) => {
                let cause = if provider.is_some() { assembled.reason } else { self.sample };
                assembled.reason =
                    Some(cause.map_or(status.clone(), |cause| format!("{status}: {cause}")));
                assembled.end = End::Error;
            }
            (None, None) => {
                let start = self.sample.filter(|start| !start.is_empty());
                let cause =
                    start.map_or("it holds no event".to_owned(), |start| format!("it has {start}"));
                return Err(Error::unknown_format(cause));
            }
            (None, Some(_)) => {}
        }
        Ok((provider, assembled))
    }
}

pub fn sample(bytes: &[u8], longest: usize) -> String {
    clip(String::from_utf8_lossy(&bytes[..bytes.len().min(4 * longest + 4)]).trim(), longest)
}
