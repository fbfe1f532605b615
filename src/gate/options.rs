//! Limits, and which rules the verdict trusts.

use std::sync::Arc;

use crate::engine::syntax::{DEFAULT_MAX_BYTES, DEFAULT_MAX_DEPTH, Syntax};
use crate::plan::Tuning;
use crate::rule::{Rule, Scope, Scoped, Scopes, Trust};
use crate::simd::Backend;

/// All that can be set: the limits, the rules to trust, a schema, a source, checks and tools.
///
/// ```
/// let lenient = jmend::Options::new().allow(jmend::Rule::MissingComma);
/// assert_eq!(lenient.gate(r#"{"a": 1 "b": 2}"#)?.json(), r#"{"a": 1, "b": 2}"#);
/// # Ok::<(), jmend::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Options {
    pub(crate) max_depth: usize,
    pub(crate) max_bytes: Option<u64>,
    pub(crate) trust: Trust,
    pub(crate) scopes: Option<Arc<Scopes>>,
    pub(crate) backend: Backend,
    pub(crate) tuning: &'static Tuning,
    #[cfg(feature = "verify")]
    pub(crate) verifier: crate::verify::Verifier,
    #[cfg(feature = "verify")]
    pub(crate) request: crate::evidence::Request,
    #[cfg(feature = "calls")]
    pub(crate) calls: super::calls::CallOptions,
}

impl Options {
    /// The default for [`max_depth`](Self::max_depth).
    pub const DEFAULT_MAX_DEPTH: usize = DEFAULT_MAX_DEPTH;
    /// The default for [`max_bytes`](Self::max_bytes), where the whole input is held.
    pub const DEFAULT_MAX_BYTES: u64 = DEFAULT_MAX_BYTES;
    /// How many more times a [`Retry`](crate::Retry) or any other door asks, unless it is told.
    pub const DEFAULT_RETRIES: usize = 1;

    /// The default limits, and trust in the cosmetic rules alone.
    #[inline]
    pub fn new() -> Self {
        Self {
            max_depth: Self::DEFAULT_MAX_DEPTH,
            max_bytes: None,
            trust: Trust::default(),
            scopes: None,
            backend: Backend::fastest(),
            tuning: &Tuning::DEFAULT,
            #[cfg(feature = "verify")]
            verifier: Default::default(),
            #[cfg(feature = "verify")]
            request: Default::default(),
            #[cfg(feature = "calls")]
            calls: Default::default(),
        }
    }

    /// How many containers may be open at once.
    #[must_use]
    pub fn max_depth(self, max_depth: usize) -> Self {
        Self { max_depth, ..self }
    }

    /// How long the input may be. A [`Stream`](crate::Stream) has no limit unless this is set.
    #[must_use]
    pub fn max_bytes(self, max_bytes: u64) -> Self {
        Self { max_bytes: Some(max_bytes), ..self }
    }

    /// For the verdict, counts a lossy rule or a finding as cosmetic. A lossy schema repair is also
    /// switched on.
    #[must_use]
    pub fn allow(mut self, rule: Rule) -> Self {
        #[cfg(feature = "verify")]
        self.verifier.switched_on.insert(rule);
        self.trust.allowed.insert(rule);
        self
    }

    /// Allows all the [`Rule::WORDS`], for a model that was asked for reasoning or notes.
    #[must_use]
    pub fn allow_words(mut self) -> Self {
        for rule in Rule::WORDS {
            self = self.allow(rule);
        }
        self
    }

    /// For the verdict, counts a cosmetic rule as lossy. This outweighs [`allow`](Self::allow).
    #[must_use]
    pub fn deny(mut self, rule: Rule) -> Self {
        self.trust.denied.insert(rule);
        self
    }

    /// Like [`allow`](Self::allow), but only for one tool, at one path, or both.
    ///
    /// ```
    /// let options = jmend::Options::new().allow_in(jmend::Rule::UnknownEscape, "/pattern".parse()?);
    /// assert!(options.gate(r#"{"pattern": "\d+"}"#).is_ok());
    /// assert!(options.gate(r#"{"path": "\d+"}"#).is_err());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn allow_in(mut self, rule: Rule, scope: Scope) -> Self {
        if scope.is_everywhere() {
            return self.allow(rule);
        }
        Arc::make_mut(self.scopes.get_or_insert_default()).allowed.push(Scoped { rule, scope });
        self
    }

    /// Like [`deny`](Self::deny), but only for one tool, at one path, or both.
    #[must_use]
    pub fn deny_in(mut self, rule: Rule, scope: Scope) -> Self {
        if scope.is_everywhere() {
            return self.deny(rule);
        }
        Arc::make_mut(self.scopes.get_or_insert_default()).denied.push(Scoped { rule, scope });
        self
    }

    /// Whether the gate passes a value despite this rule, where no scope says otherwise.
    pub fn trusts(&self, rule: Rule) -> bool {
        self.trust.trusts(rule)
    }

    /// Like [`trusts`](Self::trusts), at a JSON Pointer into a plain value, with the scopes that
    /// name no tool.
    pub fn trusts_at(&self, rule: Rule, path: &str) -> bool {
        match &self.scopes {
            Some(scopes) => scopes.trust_at(self.trust, path).trusts(rule),
            None => self.trusts(rule),
        }
    }

    #[inline]
    pub(crate) fn syntax(&self) -> Syntax {
        Syntax {
            max_depth: self.max_depth,
            trust: self.trust,
            backend: self.backend,
            tuning: self.tuning,
            is_hasty: false,
        }
    }

    /// The most input that may be held whole.
    #[inline]
    pub(crate) fn held_limit(&self) -> u64 {
        self.max_bytes.unwrap_or(Self::DEFAULT_MAX_BYTES)
    }
}

impl Default for Options {
    fn default() -> Self {
        Self::new()
    }
}

/// Without the second stage, there is nothing to leave out and no source.
#[cfg(not(feature = "verify"))]
impl Options {
    pub(crate) fn syntax_only(&self) -> Self {
        self.clone()
    }

    pub(crate) fn source_text(&self) -> Option<&str> {
        None
    }

    pub(crate) fn schema_text(&self) -> Option<String> {
        None
    }

    pub(super) fn evidence(&self, _: &str) -> Option<Box<dyn crate::inspect::Evidence>> {
        None
    }

    pub(super) fn guide(&self) -> Option<std::sync::Arc<crate::plan::Guide>> {
        None
    }

    pub(super) fn fits(&self, _: &str) -> bool {
        false
    }
}
