//! One use of a rule.

pub mod emit;

use std::borrow::Cow;
use std::ops::Range;

use crate::rule::{Exactness, Rule};

/// One repair: a span of the input, and what stands for it in the output.
///
/// The records of one [`Stage`](crate::parts::Stage) come in order and never overlap.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    pub(crate) rule: Rule,
    span: Range<u64>,
    replacement: Cow<'static, str>,
}

impl Record {
    /// `base` is where in the input the edit's positions count from.
    pub(crate) fn new(edit: Edit, base: u64) -> Self {
        let span = base + edit.span.start as u64..base + edit.span.end as u64;
        Self { rule: edit.rule, span, replacement: edit.text }
    }

    /// The kind of repair.
    pub fn rule(&self) -> Rule {
        self.rule
    }

    /// Whether the repair is a guess, a loss or an invention.
    pub fn is_lossy(&self) -> bool {
        self.rule.exactness() == Some(Exactness::Lossy)
    }

    /// The bytes that it replaces: of the input or, for a schema repair, of the first stage's
    /// output. Empty for an insertion.
    pub fn span(&self) -> Range<u64> {
        self.span.clone()
    }

    /// The span as indexes, for an input that is held whole.
    #[inline]
    pub(crate) fn held_span(&self) -> Range<usize> {
        self.span.start as usize..self.span.end as usize
    }

    /// What it puts there. Empty for a removal.
    pub fn replacement(&self) -> &str {
        &self.replacement
    }
}

/// A record while it is being planned, in the positions of the current text.
#[derive(Clone, Debug)]
pub struct Edit {
    pub rule: Rule,
    pub span: Range<usize>,
    pub text: Cow<'static, str>,
}

impl Edit {
    #[inline]
    pub fn new(rule: Rule, span: Range<usize>, text: impl Into<Cow<'static, str>>) -> Self {
        Self { rule, span, text: text.into() }
    }

    #[inline]
    pub fn is_lossy(&self) -> bool {
        self.rule.exactness() == Some(Exactness::Lossy)
    }
}
