//! Reads a provider's response, and gates the tool calls in it.
//!
//! `frames` cuts the bytes into events. One reader in `providers` knows the events of each format,
//! and feeds the `assembler`. `in_text` finds calls that were written as text, and `judge` puts each
//! call through the gate. `history` and the providers' writers turn the result into messages.

mod arguments;
mod assembler;
mod field;
mod frames;
mod history;
mod in_text;
mod joined;
mod judge;
mod members;
mod providers;
#[cfg(feature = "relay")]
pub mod relay;
mod response;
mod so_far;
mod tools;
mod turn;

#[cfg(feature = "relay")]
pub use history::seed_ids;
pub use providers::Provider;
pub use response::{Call, End, Response};
pub use so_far::Partial;
pub use tools::Tools;

use crate::entry::Options;
use crate::outcome::Error;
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
/// assert!(response.end == jmend::End::CutOff && response.approved().is_none());
/// # Ok::<(), jmend::Error>(())
/// ```
pub struct Calls {
    options: Options,
    tools: Option<Tools>,
    token_limit: Option<u64>,
    /// With `in_text`, the input for as long as it may prove to be bare text.
    bare: Option<Vec<u8>>,
    in_text: bool,
    framer: Framer,
    events: Events,
    fed: u64,
    options_for: Option<Box<judge::OptionsFor>>,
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
        let (framer, events) = (Framer::default(), Events::default());
        Self {
            options,
            tools: None,
            token_limit: None,
            bare: None,
            in_text: false,
            framer,
            events,
            fed: 0,
            options_for: None,
            so_far: Default::default(),
        }
    }

    /// Refuses any other tool, and holds each call to the schema of its own.
    #[must_use]
    pub fn tools(self, tools: Tools) -> Self {
        Self { token_limit: tools.token_limit(), tools: Some(tools), ..self }
    }

    /// Requires this format, where it would be detected from the input.
    #[must_use]
    pub fn provider(mut self, provider: Provider) -> Self {
        self.events.required = Some(provider);
        self
    }

    /// Reads this one of several choices, counted from 0. To judge them all, feed a reader for each.
    #[must_use]
    pub fn choice(mut self, index: u64) -> Self {
        self.events.assembler.choice = index;
        self
    }

    /// Changes the options for each call, given the name of its tool. This is how a tool gets a
    /// [`validator`](Options::validator) of its own.
    #[must_use]
    pub fn options_for(
        self,
        adjust: impl Fn(&str, Options) -> Options + Send + Sync + 'static,
    ) -> Self {
        Self { options_for: Some(Box::new(adjust)), ..self }
    }

    /// Also reads calls that are written in the text. The input may then be bare text, and the
    /// caller vouches that the model ended it normally.
    #[must_use]
    pub fn in_text(mut self) -> Self {
        self.events.may_be_text = true;
        Self { in_text: true, bare: Some(Vec::new()), ..self }
    }

    /// Takes the next bytes of the response, which may end anywhere.
    ///
    /// Fails if the input passes [`Options::max_bytes`], and so does each later call.
    pub fn feed(&mut self, chunk: &(impl AsRef<[u8]> + ?Sized)) -> Result<(), Error> {
        let chunk = chunk.as_ref();
        self.count(chunk.len())?;
        self.framer.feed(chunk, &mut |frame| self.events.take(frame));
        match &mut self.bare {
            Some(bare) if !self.events.is_response() => bare.extend_from_slice(chunk),
            bare => *bare = None,
        }
        Ok(())
    }

    /// Takes one event, or a whole response, that a client has already parsed, as JSON.
    pub fn feed_event(&mut self, json: &(impl AsRef<[u8]> + ?Sized)) -> Result<(), Error> {
        self.count(json.as_ref().len())?;
        (self.bare, self.events.may_be_text) = (None, false);
        self.events.take(frames::Frame::Event { payload: json.as_ref(), is_error: false });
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
        let bare = self.bare.take().filter(|_| !events.is_response());
        let (provider, mut assembled) = match bare {
            Some(bare) if events.required.is_none() => {
                let text = String::from_utf8(bare)
                    .map_err(|error| Error::unknown_format(format!("it is not text: {error}")))?;
                (None, assembler::Assembled::of_text(text))
            }
            _ => events.finish()?,
        };

        let judge = self.judge();
        // A server that cannot parse a call may leave it in the text, and report a normal end.
        if self.in_text || !assembled.drafts.is_empty() {
            let in_text::Written { drafts, cut_in, markup, .. } =
                in_text::read(&assembled.text, &judge);
            assembled.markup = Some(markup);
            let ends_in_call =
                drafts.last().is_some_and(|last| last.is_open).then_some(in_text::CALL);
            let cut_in = if self.in_text {
                cut_in
            } else {
                cut_in.filter(|&place| place == in_text::CALL).or(ends_in_call)
            };
            cut_in.into_iter().for_each(|place| assembled.cut_in(place));
            if self.in_text || cut_in.is_none() {
                assembled.add_written(drafts, self.in_text);
            }
        }
        self.token_limit.into_iter().for_each(|limit| assembled.heed_limit(limit));
        assembled.heed_promise();
        judge.response(provider, assembled)
    }

    /// The verdict on one call that is in no response. For the shells, whose `Tools::gate` has options.
    #[doc(hidden)]
    pub fn judge_one(&self, name: &str, arguments: &str) -> Result<Call, Error> {
        let (name, arguments) = (name.to_owned(), arguments::Arguments::of(arguments));
        let mut assembled = assembler::Assembled::of_text(String::new());
        assembled.drafts.push(assembler::Draft { name, arguments, ..Default::default() });
        Ok(self.judge().response(None, assembled)?.calls.swap_remove(0))
    }

    fn judge(&self) -> judge::CallGate<'_> {
        judge::CallGate {
            options: &self.options,
            tools: self.tools.as_ref(),
            options_for: self.options_for.as_deref(),
        }
    }

    fn count(&mut self, len: usize) -> Result<(), Error> {
        let limit = self.options.held_limit();
        self.fed = self.fed.saturating_add(len as u64);
        if self.fed > limit { Err(Error::too_large(limit)) } else { Ok(()) }
    }
}
