//! Tool calls: reading them from a provider's response, and judging them.

// `frames` cuts the bytes into events. One reader in `providers` knows the events of each format, and
// feeds the `assembler`; so does `raw`, for calls that a framework has read. `in_text` finds calls
// that were written as text, and `judge` puts each call through the gate. `history` and the
// providers' writers turn the result into messages.
mod arguments;
pub(crate) mod assembler;
pub(crate) mod field;
pub(crate) mod frames;
pub(crate) mod history;
pub(crate) mod in_text;
pub(crate) mod joined;
mod judge;
pub(crate) mod members;
pub(crate) mod providers;
mod raw;
mod repeats;
mod response;
mod so_far;
mod spec;
pub(crate) mod turn;
pub(crate) mod usage;

pub use raw::{Ending, RawCall};
pub(crate) use response::LeftAsText;
pub use response::{Call, End, Response};
pub use so_far::Partial;

use crate::gate::Options;
pub use crate::gate::Strictness;
use crate::outcome::Error;
use crate::provider::Provider;
use crate::tools::Tools;
use frames::Framer;
use providers::Events;

/// Reads a provider's response, streamed or whole, and gates each tool call in it.
///
/// The verdict needs the provider's end signal, so nothing is known before [`finish`](Self::finish).
///
/// ```
/// let mut calls = jmend::Calls::new(jmend::Options::new());
/// calls.feed(r#"data: {"choices": [{"delta": {"tool_calls": [{"index": 0, "id": "a",
/// data: "function": {"name": "run", "arguments": "{\"dir\": \"build\"}"}}]}}]}
///
/// "#)?;
/// calls.feed_event(r#"{"choices": [{"delta": {}, "finish_reason": "length"}]}"#)?;
/// let response = calls.finish()?;
/// // The arguments parse, but the model had more to say.
/// assert!(response.end == jmend::calls::End::CutOff && response.approved().is_none());
/// # Ok::<(), jmend::Error>(())
/// ```
pub struct Calls {
    options: Options,
    /// With `in_text`, the input for as long as it may prove to be bare text.
    bare: Option<Vec<u8>>,
    framer: Framer,
    pub(crate) events: Events,
    /// How many bytes have come.
    fed: u64,
    so_far: so_far::SoFar,
}

impl std::fmt::Debug for Calls {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Calls").finish_non_exhaustive()
    }
}

impl Calls {
    /// A reader that has seen no input. Each call's arguments are gated under `options`.
    pub fn new(options: Options) -> Self {
        let mut events = Events::default();
        events.required = options.calls.provider;
        events.may_be_text = options.calls.in_text;
        events.assembler.choice = options.calls.choice;
        let bare = options.calls.in_text.then(Vec::new);
        Self {
            options,
            bare,
            framer: Framer::default(),
            events,
            fed: 0,
            so_far: Default::default(),
        }
    }

    /// Short for [`Options::tools`].
    #[must_use]
    pub fn tools(self, tools: Tools) -> Self {
        Self { options: self.options.tools(tools), ..self }
    }

    /// Takes the next bytes of the response, which may end anywhere.
    ///
    /// Fails if the input passes [`Options::max_bytes`], and so does each later call.
    pub fn feed(&mut self, chunk: &(impl AsRef<[u8]> + ?Sized)) -> Result<(), Error> {
        let chunk = chunk.as_ref();
        self.count(chunk.len())?;
        self.framer.feed(chunk, &mut |frame| self.events.take(frame));
        if self.events.is_response() {
            self.bare = None;
        } else if let Some(bare) = &mut self.bare {
            bare.extend_from_slice(chunk);
        }
        Ok(())
    }

    /// Takes one event, or a whole response, that a client has already parsed, as JSON.
    pub fn feed_event(&mut self, json: &(impl AsRef<[u8]> + ?Sized)) -> Result<(), Error> {
        self.count(json.as_ref().len())?;
        self.expect_events();
        frames::deliver_event(json.as_ref(), &mut |frame| self.events.take(frame));
        Ok(())
    }

    /// The text of the answer so far, without reasoning that the provider sends apart. It only grows.
    pub fn text(&self) -> &str {
        self.events.assembler.text.as_str()
    }

    /// Ends the input. Fails if it is in no known format, or passes a limit.
    pub fn finish(mut self) -> Result<Response, Error> {
        self.count(0)?;
        std::mem::take(&mut self.framer).finish(&mut |frame| self.events.take(frame));
        let events = std::mem::take(&mut self.events);
        let (provider, assembled) = match self.bare.take() {
            Some(bare) if !events.is_response() && events.required.is_none() => {
                let text = String::from_utf8(bare)
                    .map_err(|error| Error::unknown_format(format!("it is not text: {error}")))?;
                (None, assembler::Assembled::of_text(text))
            }
            _ => events.finish()?,
        };
        self.options.judge_assembled(provider, assembled)
    }

    /// Rules out that the input is bare text.
    pub(crate) fn expect_events(&mut self) {
        self.bare = None;
        self.events.may_be_text = false;
    }

    /// Counts `len` more bytes, and fails if the input is then over its limit.
    fn count(&mut self, len: usize) -> Result<(), Error> {
        let limit = self.options.held_limit();
        self.fed = self.fed.saturating_add(len as u64);
        if self.fed > limit { Err(Error::too_large(limit)) } else { Ok(()) }
    }
}

impl Options {
    /// A reader for a response whose value is wanted, and not its calls.
    pub fn reader(&self) -> Calls {
        Calls::new(self.syntax_only())
    }

    /// Reads a whole response, to give to [`gate`](Self::gate) or [`repair`](Self::repair).
    pub fn read(&self, response: &(impl AsRef<[u8]> + ?Sized)) -> Result<Response, Error> {
        let mut reader = self.reader();
        reader.feed(response)?;
        reader.finish()
    }
}
