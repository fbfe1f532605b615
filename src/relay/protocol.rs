//! What the proxy needs of each format.

use std::collections::BTreeMap;

use super::formats::chat;
use super::outbox::{Framing, Outbox};
use super::request::Asked;
use super::route::Route;
use super::verdict::Decision;
use crate::calls::field::Field;
use crate::calls::members::Members;
use crate::calls::providers::detect::Event;
use crate::provider::Provider;

/// What the client gets for each choice, by its index.
pub type Decisions = BTreeMap<u64, Decision>;

pub struct Protocol {
    pub provider: Provider,
    pub framing: Framing,
    /// A whole response that says nothing, for one that the server did not send.
    pub blank: &'static str,
    pub rewriter: fn(&Asked) -> Box<dyn Rewriter>,
    /// Writes a whole response out again.
    pub rewrite_unstreamed: fn(Field, &Decisions) -> Members,
    /// Writes an error of the proxy's own in this protocol's form.
    pub error: fn(&Fault) -> Members,
}

/// Writes the stream of one attempt out again.
pub trait Rewriter: Send {
    /// Sends the part of an event that need not wait. That is never a call.
    fn take(&mut self, event: &Event, out: &mut Outbox);

    /// Sends what waited, and the calls that may go out.
    fn release(&mut self, decisions: &Decisions, open_blocks: OpenBlocks, out: &mut Outbox);

    /// Sends the last events, with the reason for the end.
    fn end(&mut self, decisions: &Decisions, out: &mut Outbox);

    fn keep_alive(&mut self, out: &mut Outbox);

    /// Sends `error`, which is the upstream's own or in the protocol's form.
    fn fail(&mut self, error: Members, out: &mut Outbox);
}

/// What becomes of the blocks that the upstream did not close.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OpenBlocks {
    /// The proxy writes calls or an ending of its own, so the message must be well formed.
    Close,
    Leave,
}

/// An error of the proxy's own.
#[derive(Clone, Debug)]
pub struct Fault {
    /// The HTTP status, for as long as none has been sent.
    pub status: u16,
    /// What went wrong, and whose fault it is.
    pub cause: String,
    /// What the model or the upstream wrote, which is for the client and not for a log.
    pub(super) quotation: String,
    pub(crate) is_refusal: bool,
}

impl Fault {
    /// With this HTTP status.
    pub fn new(status: u16, cause: impl Into<String>) -> Self {
        Self { status, cause: cause.into(), quotation: String::new(), is_refusal: false }
    }

    /// Its status is 400. Clients ask again after most others, which would multiply our own retries.
    pub(super) fn refusal(cause: String) -> Self {
        Self { is_refusal: true, ..Self::new(400, cause) }
    }

    pub(super) fn quoting(self, quotation: &str) -> Self {
        Self { quotation: format!(": {quotation}"), ..self }
    }

    pub(crate) fn message(&self) -> String {
        format!("jmend: {}{}", self.cause, self.quotation)
    }

    /// The error in the form of the route's protocol, or else in OpenAI's.
    pub fn body(&self, route: Option<Route>) -> Vec<u8> {
        let protocol = route.map_or(&chat::PROTOCOL, |route| route.protocol);
        (protocol.error)(self).to_json().into_bytes()
    }

    /// The error's `type`. OpenAI and Anthropic differ only in their name for a fault `of_server`.
    pub(crate) fn kind(&self, of_server: &'static str) -> &'static str {
        if self.status < 500 { "invalid_request_error" } else { of_server }
    }
}
