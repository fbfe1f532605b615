//! The paths that are gated, the protocol that each speaks, and the requests that would get round them.

use super::formats::{chat, gemini, messages, ollama, responses};
use super::outbox::Framing;
use super::protocol::Protocol;
use super::request;
use crate::calls::field::Field;

/// The paths are in lower case.
const ROUTES: [Row; 10] = [
    Row::ending_in("/chat/completions", &chat::PROTOCOL),
    Row::ending_in("/messages", &messages::PROTOCOL),
    Row::ending_in("/responses", &responses::PROTOCOL),
    Row::ending_in("/api/chat", &ollama::PROTOCOL),
    Row::ending_in(":generatecontent", &gemini::PROTOCOL),
    Row::ending_in(STREAM_OF_GEMINI, &gemini::PROTOCOL),
    Row::ending_in(":rawpredict", &messages::PROTOCOL).under("/publishers/anthropic/"),
    Row::ending_in(":streamrawpredict", &messages::PROTOCOL).under("/publishers/anthropic/"),
    Row::ending_in(":rawpredict", &chat::PROTOCOL).under("/publishers/mistralai/"),
    Row::ending_in(":streamrawpredict", &chat::PROTOCOL).under("/publishers/mistralai/"),
];
const STREAM_OF_GEMINI: &str = ":streamgeneratecontent";
/// Google's Code Assist has Gemini's methods, with another envelope.
const LOOK_ALIKES: [&str; 1] = ["/v1internal:"];
/// The ends of the paths that take tools, but generate no call.
const GENERATE_NOTHING: [&str; 12] = [
    "/count_tokens",
    "/count-tokens",
    "/count-tokens:rawpredict",
    ":counttokens",
    ":computetokens",
    "/input_tokens",
    "/token_counter",
    "/tokenize",
    "/apply-template",
    "/render",
    "/cachedcontents",
    "/responses/compact",
];
const TOOL_LISTS: [&str; 2] = ["tools", "functions"];
/// A batch has its tools at `/requests/0/params/tools`, and Gemini's has them deeper.
const DEEPEST_TOOLS: usize = 7;

/// A path whose responses are gated.
#[derive(Clone, Copy)]
pub struct Route {
    pub(super) protocol: &'static Protocol,
    pub(super) framing: Framing,
    /// The path asks for a stream, and not the body.
    pub(super) streams: bool,
}

impl std::fmt::Debug for Route {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.name())
    }
}

impl Route {
    /// `target` is a path with its query.
    pub fn of(target: &str) -> Option<Self> {
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        let path = as_servers_read(path);
        let Row { end, protocol, .. } = ROUTES.into_iter().find(|row| row.fits(&path))?;
        if generates_nothing(&path) || LOOK_ALIKES.iter().any(|part| path.contains(part)) {
            return None;
        }
        let streams = end == STREAM_OF_GEMINI;
        let asks_for_events = query.split('&').any(|pair| pair.ends_with("alt=sse"));
        let framing = if streams && !asks_for_events { Framing::List } else { protocol.framing };
        Some(Self { protocol, framing, streams })
    }

    /// The name of its format.
    pub fn name(self) -> &'static str {
        self.protocol.provider.name()
    }

    /// Whether a request to a `path` that is no route could bring calls back.
    pub fn is_evaded_by(path: &str, body: &[u8]) -> bool {
        let names_tools = |key: &&str| memchr::memmem::find(body, key.as_bytes()).is_some();
        let is_object = body.iter().find(|byte| byte.is_ascii_graphic()) == Some(&b'{');
        is_object
            && !generates_nothing(&as_servers_read(path))
            && TOOL_LISTS.iter().any(names_tools)
            && request::with_request(body, |request, _| offers_tools(request, DEEPEST_TOOLS))
    }
}

/// The paths that speak one protocol.
struct Row {
    /// What a path must hold somewhere.
    part: &'static str,
    end: &'static str,
    protocol: &'static Protocol,
}

impl Row {
    const fn ending_in(end: &'static str, protocol: &'static Protocol) -> Self {
        Self { part: "", end, protocol }
    }

    const fn under(self, part: &'static str) -> Self {
        Self { part, ..self }
    }

    fn fits(&self, path: &str) -> bool {
        path.ends_with(self.end) && path.contains(self.part)
    }
}

/// One spelling for a path in any case, with escapes or with more slashes: `//Chat/./%43ompletions/`
/// is `/chat/completions`.
fn as_servers_read(path: &str) -> String {
    let path = percent_encoding::percent_decode_str(path).decode_utf8_lossy().to_lowercase();
    let segments = path.split('/').filter(|segment| !["", "."].contains(segment));
    segments.flat_map(|segment| ["/", segment]).collect()
}

fn generates_nothing(path: &str) -> bool {
    GENERATE_NOTHING.iter().any(|end| path.ends_with(end))
}

/// Whether `part`, or something at most `depth` levels inside it, has a list with a tool.
fn offers_tools(part: Field, depth: usize) -> bool {
    let is_tool = |item: Field| item.members().next().is_some();
    let mut inner = part.members().map(|(_, value)| value).chain(part.items());
    TOOL_LISTS.iter().any(|key| part.get(key).items().any(is_tool))
        || (depth > 0 && inner.any(|inner| offers_tools(inner, depth - 1)))
}
