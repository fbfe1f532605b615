//! The text that a value is to be found in, with what its response says of it.

use crate::engine::syntax;
use crate::inspect::Finding;
use crate::json::Tree;
use crate::outcome::{Error, Outcome};
use crate::rule::Rule;

/// What a model said. It is made from a reference to text, to bytes or to a provider's response.
#[derive(Clone, Debug)]
pub struct Input<'a> {
    pub(crate) text: &'a [u8],
    pub(crate) context: Option<Box<Context<'a>>>,
}

/// What the response around a text adds to it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Context<'a> {
    pub findings: Vec<Finding>,
    /// The text is the arguments of a call to this tool.
    pub tool: Option<Called<'a>>,
    /// The arguments of the calls beside the text.
    pub calls: Vec<&'a str>,
}

/// The tool that a call names.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Called<'a> {
    pub namespace: Option<&'a str>,
    pub name: &'a str,
}

impl<'a, T: AsRef<[u8]> + ?Sized> From<&'a T> for Input<'a> {
    #[inline]
    fn from(text: &'a T) -> Self {
        Self { text: text.as_ref(), context: None }
    }
}

impl<'a> Input<'a> {
    pub(crate) fn in_context(text: &'a str, context: Context<'a>) -> Self {
        Self { text: text.as_bytes(), context: Some(Box::new(context)) }
    }

    pub(crate) fn tool(&self) -> Option<Called<'a>> {
        self.context.as_ref()?.tool
    }

    /// The bytes that an outcome's spans refer to.
    pub fn text(&self) -> &'a [u8] {
        self.text
    }
}

impl Context<'_> {
    /// Says what the response adds to a failure to find a value in its `text`.
    pub fn explain(self, error: Error, text: &[u8]) -> Error {
        let error = if !text.trim_ascii().is_empty() {
            error
        } else if self.calls.is_empty() {
            Error::no_text("the response has no text")
        } else {
            Error::no_text("the response has tool calls and no text")
        };
        error.with_findings(self.findings)
    }

    /// Adds to each outcome what the response says of it.
    pub fn weigh(&self, outcomes: &mut [Outcome]) {
        // Each call is read once, however many values the text holds.
        let repaired =
            Vec::from_iter(self.calls.iter().map(|call| syntax::repair(call.as_bytes()).ok()));
        let calls =
            Vec::from_iter(repaired.iter().map(|call| Some(Tree::new(call.as_ref()?.json()))));
        for outcome in outcomes {
            if self.tool.is_some() {
                for words in [Rule::Prose, Rule::Preamble, Rule::Explanation] {
                    outcome.rename(words, Rule::ProseInArguments);
                }
            }
            outcome.add_findings(self.findings.iter().cloned());
            // A call whose arguments cannot be read may hold anything.
            let is_rival = |call: &Option<Tree>| {
                call.as_ref().is_none_or(|call| !call.equals(&Tree::new(outcome.json())))
            };
            if calls.iter().any(is_rival) {
                let message =
                    "the text and a tool call hold different values; send only the final one";
                let rival = Finding::with_message(Rule::AmbiguousCall, 0..0, message.to_owned());
                outcome.add_findings([rival]);
            }
        }
    }
}
