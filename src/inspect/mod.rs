//! Findings: reasons to doubt a value that change none of its bytes. One pass over the output.

mod keys;
mod numbers;
mod quick;
mod strings;
mod swallowed;

use std::ops::Range;

pub use quick::is_clear;

use crate::json::{Kind, Tokens};
use crate::rule::{Rule, RuleSet};

/// No more of one kind are listed; the verdict needs only the first.
const MOST_OF_A_KIND: usize = 100;

/// A finding, at a span of the output.
#[derive(Clone, Debug, PartialEq)]
pub struct Doubt {
    pub rule: Rule,
    pub span: Range<usize>,
    /// What was found and what is allowed, where that says more than the rule's own message.
    pub message: Option<String>,
}

impl Doubt {
    pub fn with_message(rule: Rule, span: Range<usize>, message: String) -> Self {
        Self { rule, span, message: Some(message) }
    }
}

#[derive(Default)]
struct Doubts(Vec<Doubt>);

impl Doubts {
    fn wants(&self, rule: Rule) -> bool {
        self.0.iter().filter(|doubt| doubt.rule == rule).count() < MOST_OF_A_KIND
    }

    fn add(&mut self, rule: Rule, span: Range<usize>) {
        if self.wants(rule) {
            self.0.push(Doubt { rule, span, message: None });
        }
    }
}

/// The findings in `json`, in the order of the text. `repairs` are the rules that led to it.
pub fn inspect(json: &str, repairs: RuleSet) -> Vec<Doubt> {
    let mut doubts = Doubts::default();
    let mut keys = keys::Keys::new(json);
    let was_repaired = !repairs.is_empty();
    let may_hide = memchr::memchr2(0xE2, 0xF3, json.as_bytes()).is_some();
    let mut opening = None;
    for token in Tokens::new(json) {
        let (written, span) = (&json.as_bytes()[token.span.clone()], token.span.clone());
        if token.has_escape
            && let Some(at) = strings::unintended_escape(written)
        {
            doubts.add(Rule::UnintendedEscape, span.start + at..span.start + at + 2);
        }
        if (token.has_escape || may_hide) && strings::hides_text(&json[span.clone()]) {
            doubts.add(Rule::HiddenCharacters, span.clone());
        }
        match token.kind {
            Kind::String if strings::ends_in_marker(written) => {
                doubts.add(Rule::TruncationMarker, span.clone())
            }
            Kind::Key
                if was_repaired && swallowed::key_holds_member(&written[1..written.len() - 1]) =>
            {
                doubts.add(Rule::SwallowedStructure, span.clone());
            }
            Kind::Array if was_repaired => {
                if let Some(span) = numbers::split_number(json.as_bytes(), span.end) {
                    doubts.add(Rule::SplitNumber, span);
                }
            }
            _ => {}
        }
        if repairs.contains(Rule::RawControl) && matches!(token.kind, Kind::Key | Kind::String) {
            let opening = *opening.get_or_insert(&written[1..(written.len() - 1).min(4)]);
            if token.has_escape
                && !opening.is_empty()
                && swallowed::string_holds_restart(written, opening)
            {
                doubts.add(Rule::SwallowedStructure, span);
            }
        }
        keys.see(&token, &mut doubts);
    }
    doubts.0.sort_by_key(|doubt| doubt.span.start);
    doubts.0
}
