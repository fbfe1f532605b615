//! The text that a value is to be found in, with what its response says of it.

use std::borrow::Cow;

use crate::entry::Options;
use crate::inspect::Finding;
use crate::json::Tree;
use crate::outcome::{Error, Outcome};
use crate::rule::Rule;

/// What a model said: plain text, or the part of a provider's response that holds the value.
#[derive(Clone, Debug, Default)]
pub struct Reply<'a> {
    pub(crate) text: Cow<'a, [u8]>,
    pub(crate) context: Option<Context>,
}

/// What the response around a reply adds to it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Context {
    pub findings: Vec<Finding>,
    pub failure: Option<String>,
    /// The model declined, and so the text says nothing of the task.
    pub is_declined: bool,
    /// The text is the arguments of a call.
    pub is_call: bool,
    /// The arguments of the calls beside the text.
    pub calls: Vec<String>,
    /// A later response is to be read in the same way.
    pub reading: Option<Reading>,
}

/// A way to read a response, if the input is one, and whether a lone call is preferred to its prose.
pub(crate) type Reading = (fn(&[u8], &Options, bool) -> Option<Reply<'static>>, bool);

impl<'a> Reply<'a> {
    /// Plain text.
    #[inline]
    pub fn new(text: &'a (impl AsRef<[u8]> + ?Sized)) -> Self {
        Self { text: text.as_ref().into(), context: None }
    }

    /// The bytes that an outcome's spans refer to.
    pub fn text(&self) -> &[u8] {
        &self.text
    }

    /// What went wrong, on one line, if it is from a response that did not end normally.
    pub fn failure(&self) -> Option<&str> {
        self.context.as_ref()?.failure.as_deref()
    }

    #[inline]
    pub(crate) fn repair(&self, options: &Options) -> Result<Outcome<'_>, Error> {
        match &self.context {
            None => options.repair(&*self.text),
            Some(context) => context.repair(&self.text, options),
        }
    }

    pub(crate) fn repair_all(&self, options: &Options) -> Result<Vec<Outcome<'_>>, Error> {
        let Some(context) = &self.context else { return options.repair_all(&*self.text) };
        if context.is_call || self.text.trim_ascii().is_empty() {
            return Ok(vec![context.repair(&self.text, options)?]);
        }
        let mut outcomes = options
            .repair_all(&*self.text)
            .map_err(|error| error.with_findings(context.findings.clone()))?;
        context.weigh_all(&mut outcomes);
        Ok(outcomes)
    }
}

impl Context {
    pub fn repair<'a>(&self, text: &'a [u8], options: &Options) -> Result<Outcome<'a>, Error> {
        let outcome = match (text.trim_ascii().is_empty(), self.calls.len()) {
            (false, _) => options.repair(text),
            (true, 0) => Err(Error::without_value("the response has no text", false)),
            (true, _) => {
                Err(Error::without_value("the response has tool calls and no text", false))
            }
        };
        outcome
            .map(|outcome| self.weigh(outcome))
            .map_err(|error| error.with_findings(self.findings.clone()))
    }

    pub fn weigh<'a>(&self, mut outcome: Outcome<'a>) -> Outcome<'a> {
        self.weigh_all(std::slice::from_mut(&mut outcome));
        outcome
    }

    /// Each call is read once, however many values the text holds.
    fn weigh_all(&self, outcomes: &mut [Outcome]) {
        let calls = Vec::from_iter(
            self.calls.iter().map(|call| crate::engine::syntax::repair(call.as_bytes()).ok()),
        );
        let calls = Vec::from_iter(calls.iter().map(|call| Some(Tree::new(call.as_ref()?.json()))));
        for outcome in outcomes {
            if self.is_call {
                outcome.rename(Rule::Prose, Rule::ProseInArguments);
            }
            let is_rival = |call: &Option<Tree>| {
                call.as_ref().is_none_or(|call| !call.equals(&Tree::new(outcome.json())))
            };
            let rival = calls.iter().any(is_rival).then(|| {
                let message =
                    "the text and a tool call hold different values; send only the final one";
                Finding::with_message(Rule::AmbiguousCall, 0..0, message.to_owned())
            });
            outcome.add_findings(self.findings.iter().cloned().chain(rival));
        }
    }
}
