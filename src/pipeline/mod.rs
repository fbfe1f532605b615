//! The one path that a request takes: provider, repair, checks, retry, gate. The command, `batch`
//! and the Python package only translate to and from it.

mod config;

pub use config::{Config, ConfigError, Given};

use crate::calls::{Calls, Provider, Response, Tools};
use crate::entry::Options;
use crate::entry::reply::Reply;
use crate::outcome::{Error, Outcome};
use crate::retry::{Exchange, Retry};
use crate::verify::{SetupError, Source};

/// A compiled [`Config`]. [`read`](Self::read) an input, and then [`run`](Self::run) it or
/// [`start`](Self::start) to ask again.
#[derive(Clone, Debug)]
pub struct Pipeline {
    options: Options,
    tools: Option<Tools>,
    /// `Some(None)` is a response in any format.
    provider: Option<Option<Provider>>,
    choice: u64,
    prefers_call: bool,
    in_text: bool,
    gates: bool,
    retries: usize,
    prompt: Option<String>,
}

impl Pipeline {
    /// Its options, for a [`Stream`](crate::Stream) or a [`Live`](crate::Live).
    pub fn options(&self) -> &Options {
        &self.options
    }

    /// With other options, such as its own with a [`validator`](Options::validator).
    #[must_use]
    pub fn map_options(self, change: impl FnOnce(Options) -> Options) -> Self {
        Self { options: change(self.options), ..self }
    }

    /// For an input with a source of its own.
    #[must_use]
    pub fn source(self, source: Source) -> Self {
        self.map_options(|options| options.source(source))
    }

    /// For a row with the text of its own source, its own locale, or both. Fails on an unknown locale.
    pub fn for_row(self, source: Option<&str>, locale: Option<&str>) -> Result<Self, SetupError> {
        Ok(Self { options: self.options.for_row(source, locale)?, ..self })
    }

    /// For an input with a prompt of its own.
    #[must_use]
    pub fn prompt(self, prompt: impl Into<String>) -> Self {
        Self { prompt: Some(prompt.into()), ..self }
    }

    /// A reader for the tool calls of one response.
    pub fn calls(&self) -> Calls {
        let calls =
            self.tools.iter().cloned().fold(self.reader(self.options.clone()), Calls::tools);
        if self.in_text { calls.in_text() } else { calls }
    }

    /// A reader for a response whose value is wanted. Give what it finishes with to [`reply`](Self::reply).
    pub fn responses(&self) -> Calls {
        self.reader(self.options.syntax_only())
    }

    /// The input itself or, with a `provider`, the part of that response which holds the value.
    #[inline]
    pub fn read<'a>(&self, input: &'a (impl AsRef<[u8]> + ?Sized)) -> Result<Reply<'a>, Error> {
        if self.provider.is_none() {
            return Ok(Reply::new(input));
        }
        let mut reader = self.responses();
        reader.feed(input)?;
        Ok(self.reply(&reader.finish()?))
    }

    /// The part of `response` that holds the value.
    pub fn reply(&self, response: &Response) -> Reply<'static> {
        response.reply(self.prefers_call)
    }

    /// Repairs and checks the value, and gates it if it is for execution. It does not ask again.
    #[inline]
    pub fn run<'a>(&self, reply: &'a Reply) -> Result<Outcome<'a>, Error> {
        match reply.context {
            None if self.gates => self.options.gate(reply.text()),
            _ => self.gated(reply.repair(&self.options)?),
        }
    }

    /// The same for every value in the reply. There is at least one result.
    pub fn run_all<'a>(&self, reply: &'a Reply) -> Vec<Result<Outcome<'a>, Error>> {
        match reply.repair_all(&self.options) {
            Ok(outcomes) => outcomes.into_iter().map(|outcome| self.gated(outcome)).collect(),
            Err(error) => vec![Err(error)],
        }
    }

    /// Like [`run`](Self::run), but asks again while the gate would refuse the value.
    pub fn start(&self, reply: &Reply) -> Exchange {
        let retry = self
            .prompt
            .iter()
            .fold(Retry::new(self.options.clone()).retries(self.retries), Retry::prompt);
        let mut exchange =
            Exchange::new(if self.gates { retry } else { retry.best_effort() }, reply);
        exchange.gates = self.gates;
        exchange
    }

    fn reader(&self, options: Options) -> Calls {
        self.provider
            .flatten()
            .into_iter()
            .fold(Calls::new(options).choice(self.choice), Calls::provider)
    }

    fn gated<'a>(&self, outcome: Outcome<'a>) -> Result<Outcome<'a>, Error> {
        if self.gates { outcome.gate() } else { Ok(outcome) }
    }
}
