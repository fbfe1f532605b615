//! Limits, and which rules the verdict trusts.

#[cfg(feature = "verify")]
mod second_stage;

use crate::engine::syntax::{DEFAULT_MAX_DEPTH, Syntax};
use crate::plan::Tuning;
use crate::rule::{Rule, Trust};
use crate::simd::Backend;

/// Settings for a repair. The methods [`repair`](Self::repair), [`gate`](Self::gate) and
/// [`repair_all`](Self::repair_all) use them. A [`Stream`](crate::Stream) gives no verdict, and
/// uses only the limits.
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
    pub(crate) backend: Backend,
    tuning: &'static Tuning,
    #[cfg(feature = "verify")]
    pub(crate) verifier: crate::verify::Verifier,
}

impl Options {
    /// The default for [`max_depth`](Self::max_depth).
    pub const DEFAULT_MAX_DEPTH: usize = DEFAULT_MAX_DEPTH;
    /// The default for [`max_bytes`](Self::max_bytes), where the whole input is held.
    pub const DEFAULT_MAX_BYTES: u64 = 256 << 20;

    /// The default limits, and trust in the cosmetic rules alone.
    #[inline]
    pub fn new() -> Self {
        let (trust, backend) = (Trust::default(), Backend::fastest());
        Self {
            max_depth: Self::DEFAULT_MAX_DEPTH,
            max_bytes: None,
            trust,
            backend,
            tuning: &Tuning::DEFAULT,
            #[cfg(feature = "verify")]
            verifier: Default::default(),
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

    /// For the verdict, counts a lossy rule or a finding as cosmetic.
    #[must_use]
    pub fn allow(mut self, rule: Rule) -> Self {
        self.trust.allowed.insert(rule);
        self
    }

    /// For the verdict, counts a cosmetic rule as lossy. This outweighs [`allow`](Self::allow).
    #[must_use]
    pub fn deny(mut self, rule: Rule) -> Self {
        self.trust.denied.insert(rule);
        self
    }

    /// Whether the gate passes a value despite this rule.
    pub fn trusts(&self, rule: Rule) -> bool {
        self.trust.trusts(rule)
    }

    /// For the JavaScript core, which has no `ensure_consistent`.
    #[doc(hidden)]
    pub fn contradiction(&self) -> Option<String> {
        let rule = self.trust.allowed.rules().find(|&rule| self.trust.denied.contains(rule))?;
        Some(format!("{rule} is given to both allow and deny"))
    }

    #[inline]
    pub(crate) fn syntax(&self) -> Syntax {
        Syntax {
            max_depth: self.max_depth,
            trust: self.trust,
            backend: self.backend,
            tuning: self.tuning,
        }
    }

    /// The most input that may be held whole.
    #[inline]
    pub(crate) fn held_limit(&self) -> u64 {
        self.max_bytes.unwrap_or(Self::DEFAULT_MAX_BYTES)
    }

    /// These options with other sizes or weights, for tests, fuzzers and the learner.
    #[doc(hidden)]
    #[must_use]
    pub fn tuned(self, tuning: &'static Tuning) -> Self {
        Self { tuning, ..self }
    }

    /// These options on each back end that this CPU can run, for tests and fuzzers to compare.
    #[doc(hidden)]
    pub fn on_each_backend(&self) -> impl Iterator<Item = Self> {
        Backend::available().map(|backend| Self { backend, ..self.clone() })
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
}
