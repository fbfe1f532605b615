//! The gate between a client and its model server, with no I/O. The proxy only moves its bytes.
//!
//! `feeding` takes the bytes of an attempt. Each event then goes two ways: `attempt` hands it to the
//! readers, and the format's `Rewriter` sends on what is no call. In `ending`, `verdict` decides,
//! and calls are written from what the gate read.

mod agent_step;
mod amend;
mod attempt;
mod cache;
mod capture;
mod ending;
mod feeding;
mod formats;
mod hints;
mod outbox;
mod policy;
mod preview;
mod protocol;
mod request;
mod route;
mod stand_in;
mod text;
mod timeline;
mod verdict;

use std::sync::Arc;

use bytes::Bytes;

pub use agent_step::AgentStep;
pub use attempt::Tokens;
pub use ending::{Fate, Step};
pub use policy::{Policy, Settings};
pub use preview::Preview;
pub use protocol::Fault;
pub use route::Route;
pub use stand_in::{MOST_REFUSED_TURNS, STAND_IN};
pub use verdict::Ruling;

use crate::calls::frames::Framer;
use crate::provider::Provider;
use attempt::Reading;
use ending::Ended;
use outbox::{Framing, Outbox};
use protocol::Rewriter;
use request::Asked;

/// The statuses with which a server rejects a field that it does not know.
const REJECTIONS: [u16; 2] = [400, 422];

/// One request on its way: [`begin`](Self::begin) each attempt, [`feed`](Self::feed) it, and
/// [`end`](Self::end) it.
pub struct Relay {
    policy: Arc<Policy>,
    route: Route,
    asked: Asked,
    /// The request as the client sent it.
    request: Bytes,
    /// The request as it last went up, if that differs.
    amended: Option<Bytes>,
    /// The upstream has rejected the request that asked for usage.
    was_usage_rejected: bool,
    rewriter: Box<dyn Rewriter>,
    out: Outbox,
    delivery: Delivery,
    framer: Framer,
    reading: Reading,
    /// All of a whole response, or the bytes of a stream that may yet go out as they came.
    body: Vec<u8>,
    /// A stream that nobody expects a call in goes out untouched, until it shows one.
    is_verbatim: bool,
    /// Some bytes have gone to the client, so an error can no longer have its own status.
    has_sent: bool,
    /// The last attempt that ended, which stands if no other can be had.
    last: Option<Ended>,
    /// Lines for the log, first about the request's schemas and then about each attempt.
    pub warnings: Vec<String>,
    /// The verdicts of each attempt.
    pub attempts: Vec<Vec<Ruling>>,
    /// If the settings ask for them, each attempt with a refused call, as a file for `jmend calls`.
    pub captures: Vec<String>,
    /// What the client has got for the request.
    pub fate: Fate,
    /// The cost of the attempts that were replaced, whose usage the client never sees.
    pub discarded: Tokens,
}

/// How the upstream sends its response, and so how the client gets it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Delivery {
    Unknown,
    Whole,
    Stream,
}

impl std::fmt::Debug for Relay {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Relay").finish_non_exhaustive()
    }
}

impl Relay {
    /// Reads the request, and compiles its schemas unless they are cached. `client` is its `User-Agent`.
    pub fn new(policy: Arc<Policy>, route: Route, client: &str, body: Bytes) -> Self {
        let mut warnings = Vec::new();
        let (asked, amended) = request::with_request(&body, |request, is_strict| {
            let asked = Asked::of(request, &body, &policy, &mut warnings);
            let mut asked = asked.on_route(request, route, client, &policy);
            let may_amend = is_strict && !policy.settings.observes;
            asked.adds_usage &= may_amend;
            let amended = if may_amend { amend::first_request(request, &asked) } else { None };
            (asked, amended)
        });
        Self {
            rewriter: (route.protocol.rewriter)(&asked),
            is_verbatim: asked.expects_nothing() && route.framing != Framing::List,
            request: body,
            amended: amended.map(Bytes::from),
            was_usage_rejected: false,
            discarded: Tokens::default(),
            policy,
            route,
            asked,
            out: Outbox::new(route.framing),
            delivery: Delivery::Unknown,
            framer: Framer::default(),
            reading: Reading::default(),
            body: Vec::new(),
            has_sent: false,
            last: None,
            warnings,
            attempts: Vec::new(),
            captures: Vec::new(),
            fate: Fate::Open,
        }
    }

    /// The request to send, where that is not the client's own.
    pub fn amended(&self) -> Option<Bytes> {
        self.amended.clone()
    }

    /// Whether to send the request again after this error status, since the proxy's own field may
    /// have caused it.
    pub fn takes_back(&mut self, status: u16) -> bool {
        if !self.asked.adds_usage || !REJECTIONS.contains(&status) {
            return false;
        }
        self.asked.adds_usage = false;
        self.was_usage_rejected = true;
        let amended = request::with_request(&self.request, |request, _| {
            amend::first_request(request, &self.asked)
        });
        self.amended = amended.map(Bytes::from);
        true
    }

    /// Whether the `body` of an error says that the server could not read the model's call. Such an
    /// answer is fed as an attempt like any other.
    pub fn is_parser_failure(body: &[u8]) -> bool {
        let Some(tree) = request::parse(body) else { return false };
        attempt::parser_failure(&attempt::unframed_event(&tree)).is_some()
    }

    /// The type of the stream that the client gets.
    pub fn content_type(&self) -> &'static str {
        self.route.framing.content_type()
    }

    /// About how many bytes of the response it keeps.
    pub fn held_len(&self) -> usize {
        self.body.len() + self.unread_len() + self.reading.held
    }

    /// How many bytes wait for the end of their event, and will then be read at once.
    pub fn unread_len(&self) -> usize {
        self.framer.held_len()
    }

    /// Whether the client gets a stream.
    pub fn is_stream(&self) -> bool {
        self.delivery == Delivery::Stream
    }

    /// Whether the end signal has come, so that nothing more is worth a wait.
    pub fn is_over(&self) -> bool {
        self.reading.is_over()
    }

    /// Whether the rest of the response could only cost memory.
    pub fn has_had_enough(&self) -> bool {
        self.reading.has_too_many_calls(&self.asked)
    }

    /// Takes the bytes of the stream that may go out now. While another attempt may take its place,
    /// the start of a message waits for its first words.
    pub fn ready(&mut self) -> Vec<u8> {
        let waits = self.fate == Fate::Open && self.may_ask_again();
        let mut ready = if waits { Vec::new() } else { std::mem::take(&mut self.out.bytes) };
        ready.append(&mut self.out.signs_of_life);
        self.has_sent |= !ready.is_empty();
        ready
    }

    fn may_ask_again(&self) -> bool {
        // An attempt that has just ended is listed already, but has led to no retry yet.
        let retries = self.attempts.len() - usize::from(self.last.is_some());
        !self.out.has_spoken && self.asked.can_be_repeated && retries < self.policy.settings.retries
    }

    /// Makes a sign of life [`ready`](Self::ready), if the client gets a stream.
    pub fn keep_alive(&mut self) {
        if !self.is_stream() {
            return;
        }
        if self.is_verbatim && self.route.protocol.provider == Provider::OpenAiResponses {
            // A real event would repeat the sequence number of one of the upstream's own.
            self.out.comment();
        } else {
            self.rewriter.keep_alive(&mut self.out);
        }
    }
}
