//! A reader and a writer for each provider's format. `detect` tells the formats apart, and `events`
//! hands each event to the reader for its own.

pub mod anthropic;
mod bedrock;
pub mod detect;
mod events;
pub mod gemini;
mod langchain;
mod ollama;
pub mod openai_chat;
pub mod openai_responses;
mod partial_args;

pub use events::{Events, sample};
pub use openai_chat::{Chat, ListedAt};

use super::End;
use super::assembler::{Assembler, Reasons};
use super::field::Field;
use super::history::Transcript;
use super::members::Members;
use super::spec::Function;
use crate::provider::Provider;
use crate::rule::Rule;

pub(super) struct Writer {
    /// The entries of a request's list of tools.
    pub tools: fn(&[Function]) -> Vec<Members>,
    /// The messages that a turn adds to the history.
    pub messages: fn(&Transcript) -> Vec<Members>,
}

trait Reader: Send + Sync {
    fn read(&mut self, event: Field, out: &mut Assembler);

    /// Called after the last event.
    fn finish(&mut self, _: &mut Assembler) {}
}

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
    if let Some(end) = end_for(reason)
        && end != End::Complete
    {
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
