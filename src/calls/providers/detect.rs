//! Which format an event is in, and whether it is an error.

use crate::calls::field::Field;
use crate::json::Tree;
use crate::provider::Provider;
use crate::text::is_among;

const ANTHROPIC_TYPES: &str = "message_start message_delta message_stop content_block_start \
    content_block_delta content_block_stop";
const BEDROCK_KEYS: &str =
    "messageStart contentBlockStart contentBlockDelta contentBlockStop messageStop";
/// So many bytes of an event that was cut are read to tell its format.
const CUT_EVENT_REACH: usize = 1 << 16;

/// An event, with what all its readers ask of it.
#[derive(Clone, Copy)]
pub struct Event<'t> {
    pub field: Field<'t>,
    pub format: Option<Provider>,
    /// Its error, with the likeliest format: an error by itself does not always tell.
    pub error: Option<(Provider, Field<'t>)>,
    pub has_twin_keys: bool,
}

impl<'t> Event<'t> {
    /// `is_marked` says that its framing calls it an error.
    pub fn of(field: Field<'t>, is_marked: bool) -> Self {
        let format = of_event(field);
        let error = match stated_error(field) {
            Some(error) => Some(error),
            None if format.is_some() => is_marked.then_some((Provider::OpenAiChat, field)),
            None => bare_error(field, is_marked),
        };
        Self { field, format, error, has_twin_keys: field.has_twin_keys() }
    }
}

fn of_event(event: Field) -> Option<Provider> {
    if event.get("choices").is_list() {
        return Some(Provider::OpenAiChat);
    }
    let has = |key| event.get(key).exists();
    let kind = event.get("type").str();
    if kind.starts_with("response.") || event.get("object").str() == "response" {
        Some(Provider::OpenAiResponses)
    } else if is_among(kind.as_bytes(), ANTHROPIC_TYPES) || kind == "message" && has("content") {
        Some(Provider::Anthropic)
    } else if super::langchain::message(event).is_some() {
        // Its `usage_metadata` would pass for Gemini's.
        None
    } else if has("candidates") || has("promptFeedback") || has("usageMetadata") {
        Some(Provider::Gemini)
    } else if has("done") && (has("message") || has("response") || has("model")) {
        Some(Provider::Ollama)
    } else if is_of_bedrock(event) {
        Some(Provider::Bedrock)
    } else {
        None
    }
}

fn is_of_bedrock(event: Field) -> bool {
    BEDROCK_KEYS.split(' ').any(|key| event.get(key).exists())
        || event.get("metadata").get("usage").get("outputTokens").exists()
        || event.get("output").get("message").exists()
}

/// The format of an event that was cut, if enough of it is there.
pub fn of_cut_event(bytes: &[u8]) -> Option<Provider> {
    let closed = crate::engine::syntax::repair(&bytes[..bytes.len().min(CUT_EVENT_REACH)]).ok()?;
    let tree = Tree::new(closed.json());
    let event = Field::new(tree.root());
    let is_chat = event.get("object").str().starts_with("chat.completion");
    of_event(event).or(is_chat.then_some(Provider::OpenAiChat))
}

/// An event of the type `error`, or one with a member of that name.
fn stated_error(event: Field) -> Option<(Provider, Field)> {
    let error = event.get("error");
    if event.get("type").str() == "error" {
        let is_of_responses = event.get("sequence_number").exists() || !error.exists();
        let provider =
            if is_of_responses { Provider::OpenAiResponses } else { Provider::Anthropic };
        Some((provider, error.or(event)))
    } else if error.get("status").is_string() && error.get("code").index().is_some() {
        Some((Provider::Gemini, error))
    } else if error.is_string() && error.label().is_some() {
        Some((Provider::Ollama, error))
    } else if error.members().any(|(_, value)| value.exists()) {
        Some((Provider::OpenAiChat, error))
    } else {
        None
    }
}

/// An event in no known format that is itself an error: `{"message": "..."}`, `{"object": "error"}`
/// or `{"throttlingException": {...}}`.
fn bare_error(event: Field, is_marked: bool) -> Option<(Provider, Field)> {
    if event.members().count() == 1 && event.get("message").is_string() {
        return Some((Provider::Bedrock, event));
    }
    if is_marked || event.get("object").str() == "error" {
        return Some((Provider::OpenAiChat, event));
    }
    let (_, exception) = event.members().find(|(key, _)| key.str().ends_with("Exception"))?;
    Some((Provider::Bedrock, exception))
}
