//! The options for providers' responses and their tool calls.

use std::collections::HashMap;
use std::sync::Arc;

use super::Options;
use crate::evidence::Conversation;
use crate::provider::Provider;
use crate::rule::{Rule, Trust};
use crate::tools::{Tools, qualified};
use crate::verify::Validator;

/// How closely calls are held to their tools.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Strictness {
    /// A call must be a function's, and fit its schema.
    #[default]
    Exact,
    /// For a gate in front of an agent that works, which must go on working. It allows
    /// [`Rule::LooseFit`] unless that is denied. It passes a call to a free-text or built-in tool after
    /// a normal end, and takes JSON in the text that names no tool for an answer.
    Loose,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct CallOptions {
    pub tools: Option<Tools>,
    pub token_limit: Option<u64>,
    pub provider: Option<Provider>,
    pub choice: u64,
    pub in_text: bool,
    pub strictness: Strictness,
    /// By the names of their tools.
    pub validators: Option<Arc<HashMap<String, Validator>>>,
}

impl Options {
    /// Refuses a call to any other tool, and holds each call to the schema of its own.
    #[must_use]
    pub fn tools(mut self, tools: Tools) -> Self {
        self.calls.token_limit = tools.token_limit();
        self.request.conversation = self.request.conversation.or_else(|| tools.conversation());
        self.calls.tools = Some(tools);
        self
    }

    /// The conversation so far, as JSON: any provider's list of messages, or a whole request. A marker
    /// that the user gave, or that the model copied from a file, is then no finding.
    #[must_use]
    pub fn messages(mut self, json: impl Into<Vec<u8>>) -> Self {
        self.request.conversation = Some(Conversation::new(json.into()));
        self
    }

    /// Adds each [`validator`](Self::validator) for the calls to the tool that it is paired with, or
    /// with `None` for any value.
    #[must_use]
    pub fn validators(
        mut self,
        all: impl IntoIterator<Item = (Option<String>, Validator)>,
    ) -> Self {
        for (tool, validator) in all {
            match tool {
                Some(name) => {
                    let by_tool = Arc::make_mut(self.calls.validators.get_or_insert_default());
                    by_tool.insert(name, validator);
                }
                None => self.verifier.validator = Some(validator),
            }
        }
        self
    }

    /// Requires responses to be in this format, where it would be detected.
    #[must_use]
    pub fn provider(mut self, provider: Provider) -> Self {
        self.calls.provider = Some(provider);
        self
    }

    /// Reads this one of a response's choices, counted from 0.
    #[must_use]
    pub fn choice(mut self, index: u64) -> Self {
        self.calls.choice = index;
        self
    }

    /// Also reads calls that are written in the text. A response may then be bare text, and the
    /// caller vouches that the model ended it normally.
    #[must_use]
    pub fn in_text(mut self) -> Self {
        self.calls.in_text = true;
        self
    }

    /// How closely calls are held to their tools.
    #[must_use]
    pub fn strictness(mut self, strictness: Strictness) -> Self {
        self.calls.strictness = strictness;
        // As a notice, the rule is trusted unless it is denied.
        let allows_loose_fit = strictness == Strictness::Loose && self.trusts(Rule::LooseFit);
        if allows_loose_fit { self.allow(Rule::LooseFit) } else { self }
    }

    /// What is trusted in all of a call to this tool.
    pub(crate) fn trust_for(&self, name: &str) -> Trust {
        match &self.scopes {
            Some(scopes) => scopes.for_tool(&[name]).trust_at(self.trust, ""),
            None => self.trust,
        }
    }

    /// With the scopes that name this tool in force, and no others that name one.
    pub(crate) fn for_tool(&self, namespace: Option<&str>, name: &str) -> Self {
        let Some(scopes) = &self.scopes else { return self.clone() };
        let scopes = scopes.for_tool(&[name, &qualified(namespace, name)]);
        let trust = scopes.trust_at(self.trust, "");
        let mut options = Self { trust, scopes: Some(Arc::new(scopes)), ..self.clone() };
        // Allowing a schema repair also switches it on.
        for rule in trust.allowed.rules() {
            options = options.allow(rule);
        }
        options
    }
}
