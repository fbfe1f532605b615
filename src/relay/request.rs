//! What a request asks for.

use std::sync::Arc;

use bytes::Bytes;

use super::amend::OWN_ID;
use super::stand_in::{self, Form};
use super::text::Hold;
use super::{Policy, Route};
use crate::calls::field::{self, Field};
use crate::calls::history::new_id;
use crate::calls::members::Members;
use crate::evidence::Conversation;
use crate::gate::Options;
use crate::json::Tree;
use crate::provider::Provider;
use crate::tools::{CHANGES, SETTINGS, Tools, token_limit};
use crate::verify::from_openapi;

/// The keys under which a request has its history.
pub const HISTORIES: [&str; 3] = ["messages", "input", "contents"];

/// What the proxy needs to know of a request.
pub struct Asked {
    /// The options for its calls.
    pub options: Arc<Options>,
    /// If it asks for JSON, the options for that.
    pub json: Option<Options>,
    /// If it names no model, it may be for another service that has the same path.
    pub names_model: bool,
    pub is_stream: bool,
    /// It lists OpenAI's old `functions`.
    pub is_legacy: bool,
    /// The server may keep the response, and the next request may only point to it.
    pub may_be_stored: bool,
    /// It may be sent again, with feedback added to its history.
    pub can_be_repeated: bool,
    /// The proxy asks for the usage, which the client did not.
    pub adds_usage: bool,
    /// How many turns with a stand-in its history ends in.
    pub stand_ins: usize,
    pub form_of_stand_in: Form,
}

impl Asked {
    /// `request` is what `body` holds. One that is no JSON asks for nothing, and the server will say so.
    pub fn of(request: Field, body: &Bytes, policy: &Policy, warnings: &mut Vec<String>) -> Self {
        let history = Vec::from_iter(history(request));
        let tools = definitions(request, &history).and_then(|json| policy.tools(json, warnings));
        let is_stream = request.get("stream").is_true();
        let is_queued = request.get("background").is_true();
        let is_answered_elsewhere = is_queued && !is_stream;
        let format = if is_answered_elsewhere { None } else { json_format(request) };
        let mut options = policy.settings.options.clone();
        options.request.conversation = Some(Conversation::new(body.clone()));
        let json = format.map(|format| {
            match format.schema().and_then(|schema| policy.schema(schema, warnings)) {
                Some(schema) => options.clone().schema(schema),
                None => options.clone(),
            }
        });
        options.calls.in_text &= tools.as_ref().is_some_and(Tools::allows_some);
        options.calls.tools = tools;
        options.calls.token_limit =
            token_limit(|path| path.split('.').fold(request, Field::get).index());
        Self {
            names_model: request.get("model").exists(),
            is_legacy: request.get("functions").exists() && !request.get("tools").exists(),
            is_stream,
            may_be_stored: false,
            // A conversation that the server keeps would get the input twice.
            can_be_repeated: !is_queued && !request.get("conversation").exists(),
            adds_usage: false,
            stand_ins: stand_in::turns_at_end(&history),
            form_of_stand_in: Form::UnknownTool,
            options: Arc::new(options),
            json,
        }
    }

    /// Adds what only holds for a request that the proxy sends on.
    pub fn on_route(mut self, request: Field, route: Route, client: &str, policy: &Policy) -> Self {
        let provider = route.protocol.provider;
        let streams_unasked = provider == Provider::Ollama && !request.get("stream").exists();
        // With no messages, Ollama only loads or unloads the model.
        if provider == Provider::Ollama && history(request).next().is_none() {
            self.json = None;
        }
        self.is_stream |= route.streams || streams_unasked;
        // Gemini and Vertex name the model in the path.
        self.names_model |=
            provider == Provider::Gemini || request.get("anthropic_version").exists();
        // Only these protocols can carry arguments that are no JSON.
        if matches!(provider, Provider::OpenAiChat | Provider::OpenAiResponses) {
            self.form_of_stand_in = Form::for_client(client);
        }
        self.may_be_stored =
            provider == Provider::OpenAiResponses && request.get("store").raw() != "false";
        // A stream gives the client the id of its stored response before there is a verdict.
        if self.may_be_stored && self.is_stream {
            self.can_be_repeated = false;
        }
        // Only the usage shows a cut at the token limit that the server reports as a normal end.
        let needs_usage = self.options.calls.token_limit.is_some() && !self.expects_nothing();
        let lacks_usage = provider == Provider::OpenAiChat
            && self.is_stream
            && !request.get("stream_options").get("include_usage").is_true();
        self.adds_usage = needs_usage && lacks_usage && policy.may_ask_for_usage();
        self
    }

    /// An id for a call that the server gave none.
    pub fn new_id(&self) -> String {
        if self.may_be_stored { format!("{OWN_ID}{}", new_id()) } else { new_id() }
    }

    /// Whether it has no tools, and does not ask for JSON.
    pub fn expects_nothing(&self) -> bool {
        self.options.calls.tools.is_none() && self.json.is_none()
    }

    pub fn hold(&self) -> Hold {
        if self.json.is_some() {
            Hold::All
        } else if self.options.calls.in_text {
            Hold::Calls(self.options.clone())
        } else {
            Hold::Nothing
        }
    }
}

/// The tree of a body that is strict JSON, after any byte-order mark.
pub fn parse(body: &[u8]) -> Option<Tree<'_>> {
    field::parse(body.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(body))
}

/// Gives `read` the request, and whether that was strict JSON. One that is not is repaired, since
/// Python writes `NaN`, and servers in Python take that.
pub fn with_request<T>(body: &[u8], read: impl FnOnce(Field, bool) -> T) -> T {
    if let Some(tree) = parse(body) {
        return read(Field::new(tree.root()), true);
    }
    let mended = Options::new().max_bytes(u64::MAX).repair(body);
    let tree = Tree::new(mended.as_ref().map_or("null", |mended| mended.json()));
    read(Field::new(tree.root()), false)
}

/// The items of the request's history.
pub fn history(request: Field) -> impl Iterator<Item = Field> {
    HISTORIES.iter().flat_map(move |key| request.get(key).items())
}

/// Only the parts of a request that concern its tools, which an agent sends the same each time.
fn definitions(request: Field, history: &[Field]) -> Option<String> {
    let parts = history.iter().flat_map(|&item| item.get("content").items().chain([item]));
    let changes = parts.filter(|part| CHANGES.contains(&&*part.get("type").str()));
    let changes = Vec::from_iter(changes.map(|change| Members::of(change, &["id", "call_id"])));
    let mut settings = Members::default();
    for key in SETTINGS {
        let setting = request.get(key);
        if setting.exists() {
            settings.set(key, setting.raw());
        }
    }
    if settings.is_empty() && changes.is_empty() {
        return None;
    }
    Some(settings.with_list("input", changes).to_json())
}

/// How a request asks for JSON. The schema may be absent.
enum JsonFormat<'t> {
    Schema(Field<'t>),
    /// Gemini's older dialect.
    OpenApi(Field<'t>),
}

impl JsonFormat<'_> {
    fn schema(&self) -> Option<String> {
        match self {
            Self::Schema(schema) => schema.exists().then(|| schema.raw().to_owned()),
            Self::OpenApi(schema) => {
                let mut schema = serde_json::from_str(schema.raw()).ok()?;
                from_openapi(&mut schema, true);
                Some(schema.to_string())
            }
        }
    }
}

fn json_format(request: Field) -> Option<JsonFormat> {
    typed_format(request).or_else(|| ollama_format(request)).or_else(|| gemini_format(request))
}

/// OpenAI and Anthropic write `{"type": "json_schema", ...}`, or OpenAI `{"type": "json_object"}`.
fn typed_format(request: Field) -> Option<JsonFormat> {
    let formats = [
        request.get("response_format"),
        request.get("text").get("format"),
        request.get("output_config").get("format"),
        request.get("output_format"),
    ];
    let format = formats.into_iter().find(|format| format.get("type").str().starts_with("json"))?;
    Some(JsonFormat::Schema(format.get("json_schema").get("schema").or(format.get("schema"))))
}

/// Ollama's `format` is `"json"` or a schema.
fn ollama_format(request: Field) -> Option<JsonFormat> {
    let format = request.get("format");
    if format.str() == "json" {
        Some(JsonFormat::Schema(Field::ABSENT))
    } else if format.members().next().is_some() {
        Some(JsonFormat::Schema(format))
    } else {
        None
    }
}

fn gemini_format(request: Field) -> Option<JsonFormat> {
    let config = request.get("generationConfig");
    if config.get("responseMimeType").str() != "application/json" {
        None
    } else if config.get("responseSchema").exists() {
        Some(JsonFormat::OpenApi(config.get("responseSchema")))
    } else {
        Some(JsonFormat::Schema(config.get("responseJsonSchema")))
    }
}
