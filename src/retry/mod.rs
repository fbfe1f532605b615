//! Asks the model again, with the exact fault, until its reply passes.

mod alignment;
mod exchange;
mod join;
mod prompt;

use std::fmt::Display;

pub use exchange::Exchange;

use crate::gate::{Input, Options};
use crate::outcome::{Error, Outcome};

/// Repairs a reply, and asks for another through your own client while the gate would refuse it.
///
/// ```
/// let ask = |prompt: &str| {
///     assert!(prompt.contains("cut off at /city"));
///     Ok::<_, std::io::Error>(r#"{"city": "Paris"}"#)
/// };
/// let retry = jmend::Retry::new(jmend::Options::new()).prompt("Where is the Louvre?");
/// let outcome = retry.run(r#"{"city": "Par"#, ask)?.gate()?;
/// assert_eq!((outcome.json(), outcome.report().attempts.len()), (r#"{"city": "Paris"}"#, 2));
/// # Ok::<(), jmend::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Retry {
    options: Options,
    retries: usize,
    prompt: Option<String>,
    is_best_effort: bool,
    takes_plain_text: bool,
}

impl Retry {
    /// Holds each reply to `options`.
    pub fn new(options: Options) -> Self {
        Self {
            options,
            retries: Options::DEFAULT_RETRIES,
            prompt: None,
            is_best_effort: false,
            takes_plain_text: false,
        }
    }

    /// Holds each reply to other options, as for a row that has its own source.
    #[must_use]
    pub fn options(self, options: Options) -> Self {
        Self { options, ..self }
    }

    /// How many more times to ask, at most.
    #[must_use]
    pub fn retries(self, retries: usize) -> Self {
        Self { retries, ..self }
    }

    /// The prompt that the first reply answered. Each new prompt starts with it. With neither this
    /// nor a source, a reply that lacks something is not sent back.
    #[must_use]
    pub fn prompt(self, prompt: impl Into<String>) -> Self {
        let prompt = prompt.into();
        if prompt.trim().is_empty() {
            return self;
        }
        Self { prompt: Some(prompt), ..self }
    }

    /// For a result that will not be gated: does not ask again for words alone, and asks only for the
    /// rest of a cut list, to join the parts. Otherwise parts are joined only if the options allow
    /// [`Rule::JoinedRetry`](crate::rule::Rule::JoinedRetry).
    #[must_use]
    pub fn best_effort(self) -> Self {
        Self { is_best_effort: true, ..self }
    }

    /// Where the first reply came in a provider's response, a later one must too, or a server's error
    /// could pass for the value. With this it may be plain text, for a client that fails by itself.
    #[must_use]
    pub fn or_plain_text(self) -> Self {
        Self { takes_plain_text: true, ..self }
    }

    /// Gives the first outcome that passes, or else the last that has a value. It is not gated yet.
    ///
    /// `ask` takes a prompt and gives the model's reply. If it fails, nothing more is asked. The
    /// report of the result lists each attempt, and any such failure.
    pub fn run<'a, R: AsRef<[u8]>, E: Display>(
        &self,
        reply: impl Into<Input<'a>>,
        mut ask: impl FnMut(&str) -> Result<R, E>,
    ) -> Result<Outcome<'static>, Error> {
        let mut exchange = self.start(reply);
        while let Some(prompt) = exchange.prompt() {
            match ask(prompt) {
                Ok(reply) => exchange.reply(&reply),
                Err(failure) => exchange.fail(&failure),
            }
        }
        exchange.finish()
    }

    /// Like [`run`](Self::run), but step by step, for a client that is async.
    pub fn start<'a>(&self, reply: impl Into<Input<'a>>) -> Exchange {
        Exchange::new(self.clone(), reply.into())
    }
}
