//! A finding, and a bounded list of them.

use std::ops::Range;

use crate::json::{Finder, Kind, brief, clip, quote};
use crate::rule::{Rule, RuleSet};

/// No more of one kind are listed; the verdict needs only the first.
pub const MOST_OF_A_KIND: usize = 100;
/// How many characters of a type's own message a finding holds.
const LONGEST_MESSAGE: usize = 400;

/// A finding, at a span of the output.
#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub rule: Rule,
    pub span: Range<usize>,
    /// What was found and what is allowed, where that says more than the rule's own message.
    pub message: Option<String>,
    /// Its check has `warn = true`.
    pub is_warning: bool,
    /// The gate refuses the value for it. Only an outcome knows otherwise.
    pub is_refused: bool,
    /// The key that the object at the span should have.
    pub lacked_key: Option<Box<str>>,
}

impl Finding {
    pub fn new(rule: Rule, span: Range<usize>) -> Self {
        Self { rule, span, message: None, is_warning: false, is_refused: true, lacked_key: None }
    }

    pub fn with_message(rule: Rule, span: Range<usize>, message: String) -> Self {
        Self { message: Some(message), ..Self::new(rule, span) }
    }

    /// A fault that a type found. Its path can name a union's branch, or a key that is missing.
    pub fn on_path(finder: &Finder, steps: impl Iterator<Item = String>, message: &str) -> Self {
        let mut node = finder.root();
        let mut lacked = None;
        for step in steps {
            if let Some(child) = finder.child(node, &step) {
                node = child;
                lacked = None;
            } else if node.kind() == Kind::Object {
                lacked = Some(step);
            }
        }
        let key = lacked.as_ref().map(|key| format!("the key {}: ", brief(&quote(key))));
        let message = key.unwrap_or_default() + &clip(message, LONGEST_MESSAGE);
        let lacked_key = lacked.map(String::into_boxed_str);
        Self { lacked_key, ..Self::with_message(Rule::Schema, node.span(), message) }
    }
}

/// What becomes of something that was found.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    /// It is as it should be there, and no finding.
    Innocent,
    /// It is a finding, which the gate passes.
    Allowed,
    /// It is a finding, which the gate refuses.
    Refused,
}

pub type Weigh<'w> = &'w dyn Fn(&Finding) -> Standing;

/// A list with a bound for each rule. Refused findings are counted apart from allowed ones, so that
/// none hides behind those.
#[derive(Default)]
pub struct Findings<'w> {
    pub list: Vec<Finding>,
    /// The rules of which no more findings are taken.
    full: RuleSet,
    /// With `None`, every finding is refused.
    weigh: Option<Weigh<'w>>,
}

impl<'w> Findings<'w> {
    #[inline]
    pub fn weighed_by(weigh: Option<Weigh<'w>>) -> Self {
        Self { weigh, ..Self::default() }
    }

    pub(super) fn has(&self, rule: Rule) -> bool {
        self.list.iter().any(|finding| finding.rule == rule)
    }

    pub fn wants(&self, rule: Rule) -> bool {
        !self.full.contains(rule)
    }

    /// Returns whether it is a finding.
    #[cold]
    pub(super) fn add(&mut self, rule: Rule, span: Range<usize>) -> bool {
        let finding = Finding::new(rule, span);
        let standing = match self.weigh {
            Some(weigh) if self.wants(rule) => weigh(&finding),
            _ => Standing::Refused,
        };
        if standing == Standing::Innocent {
            return false;
        }
        self.push(Finding { is_refused: standing == Standing::Refused, ..finding });
        true
    }

    /// Ends the search for a kind. What was not looked at counts as found all over the value.
    #[cold]
    pub(super) fn give_up(&mut self, rule: Rule) {
        if !self.list.iter().any(|finding| finding.rule == rule && finding.is_refused) {
            self.add(rule, 0..0);
        }
        self.full.insert(rule);
    }

    pub fn push(&mut self, finding: Finding) {
        let Finding { rule, is_refused, .. } = finding;
        if !self.wants(rule) {
            return;
        }
        let is_alike = |other: &&Finding| other.rule == rule && other.is_refused == is_refused;
        let earlier = self.list.iter().filter(is_alike).count();
        if earlier < MOST_OF_A_KIND {
            self.list.push(finding);
        }
        if is_refused && earlier + 1 == MOST_OF_A_KIND {
            self.full.insert(rule);
        }
    }
}
