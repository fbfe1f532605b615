//! Which format an event is in, and whether it is an error.

use crate::calls::field::Field;
use crate::json::Tree;
use crate::provider::Provider;
use crate::text::is_among;

const ANTHROPIC_TYPES: &str = "message_start message_delta message_stop content_block_start \
    content_block_delta content_block_stop";
const BEDROCK_KEYS: &str =
    "messageStart contentBlockStart contentBlockDelta contentBlockStop messageStop";

/// An event, with what all its readers ask of it.
#[derive(Clone, Copy)]
pub struct Event<'t> {
    pub field: Field<'t>,
    pub format: Option<Provider>,
    /// With the likeliest format: an error by itself does not always tell.
    pub error: Option<(Provider, Field<'t>)>,
    pub has_twin_keys: bool,
}

impl<'t> Event<'t> {
    /// `is_marked` says that its framing calls it an error.
    pub fn of(field: Field<'t>, is_marked: bool) -> Self {
        let format = of_event(field);
        let error = error(field, is_marked, format.is_some());
        Self { field, format, error, has_twin_keys: field.has_twin_keys() }
    }
}

fn of_event(event: Field) -> Option<Provider> {
    if event.get("choices").is_list() {
        return Some(Provider::OpenAiChat);
    }
    let has = |key| event.get(key).exists();
    let (kind, object) = (event.get("type").str(), event.get("object").str());
    Some(match () {
        () if kind.starts_with("response.") || object == "response" => Provider::OpenAiResponses,
        () if is_among(kind.as_bytes(), ANTHROPIC_TYPES) || kind == "message" && has("content") => {
            Provider::Anthropic
        }
        () if super::langchain::message(event).is_some() => return None,
        () if has("candidates") || has("promptFeedback") || has("usageMetadata") => {
            Provider::Gemini
        }
        () if has("done") && (has("message") || has("response") || has("model")) => {
            Provider::Ollama
        }
        () if BEDROCK_KEYS.split(' ').any(has)
            || event.get("metadata").get("usage").get("outputTokens").exists()
            || event.get("output").get("message").exists() =>
        {
            Provider::Bedrock
        }
        () => return None,
    })
}

/// The format of an event that was cut, if enough of it is there.
pub fn of_cut_event(bytes: &[u8]) -> Option<Provider> {
    let closed = crate::engine::syntax::repair(&bytes[..bytes.len().min(1 << 16)]).ok()?;
    let tree = Tree::new(closed.json());
    let event = Field::new(tree.root());
    let is_chat = event.get("object").str().starts_with("chat.completion");
    of_event(event).or(is_chat.then_some(Provider::OpenAiChat))
}

fn error(event: Field, is_marked: bool, is_known: bool) -> Option<(Provider, Field)> {
    let (error, kind) = (event.get("error"), event.get("type").str());
    let exception = || event.members().find(|(key, _)| key.str().ends_with("Exception"));
    let only_message = || event.members().count() == 1 && event.get("message").is_string();
    Some(match () {
        () if kind == "error" && (event.get("sequence_number").exists() || !error.exists()) => {
            (Provider::OpenAiResponses, error.or(event))
        }
        () if kind == "error" => (Provider::Anthropic, error),
        () if error.get("status").is_string() && error.get("code").index().is_some() => {
            (Provider::Gemini, error)
        }
        () if error.is_string() && error.label().is_some() => (Provider::Ollama, error),
        () if error.members().any(|(_, value)| value.exists()) => (Provider::OpenAiChat, error),
        () if is_known => return is_marked.then_some((Provider::OpenAiChat, event)),
        () if only_message() => (Provider::Bedrock, event),
        () if is_marked || event.get("object").str() == "error" => (Provider::OpenAiChat, event),
        () => (Provider::Bedrock, exception()?.1),
    })
}
