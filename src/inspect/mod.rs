//! Findings: reasons to doubt a value that change none of its bytes. One pass over the output.

mod keys;
mod numbers;
mod strings;
mod swallowed;

use std::ops::Range;

use crate::backslash;
use crate::json::decode;
use crate::rule::{Rule, RuleSet};
use crate::scan::{self, Visitor};
use crate::simd::Backend;
use crate::text::{is_space, skip};

/// No more of one kind are listed; the verdict needs only the first.
const MOST_OF_A_KIND: usize = 100;

/// A finding, at a span of the output.
#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub rule: Rule,
    pub span: Range<usize>,
    /// What was found and what is allowed, where that says more than the rule's own message.
    pub message: Option<String>,
}

impl Finding {
    pub fn with_message(rule: Rule, span: Range<usize>, message: String) -> Self {
        Self { rule, span, message: Some(message) }
    }
}

#[derive(Default)]
struct Findings {
    list: Vec<Finding>,
    full: RuleSet,
}

impl Findings {
    fn has(&self, rule: Rule) -> bool {
        self.list.iter().any(|finding| finding.rule == rule)
    }

    fn wants(&self, rule: Rule) -> bool {
        !self.full.contains(rule)
    }

    #[cold]
    fn add(&mut self, rule: Rule, span: Range<usize>) {
        if self.wants(rule) {
            self.list.push(Finding { rule, span, message: None });
            if self.list.iter().filter(|finding| finding.rule == rule).count() == MOST_OF_A_KIND {
                self.full.insert(rule);
            }
        }
    }
}

/// Up to this length, looking for findings again costs less than keeping them.
pub const SMALL: usize = 1024;

/// Whether `json`, which needed no repair, has no finding.
#[inline]
pub fn is_clear(backend: Backend, json: &str) -> bool {
    inspect(backend, json, RuleSet::default()).is_empty()
}

/// The findings in `json`, in no order. `repairs` are the rules that led to it.
#[inline]
pub fn inspect(backend: Backend, json: &str, repairs: RuleSet) -> Vec<Finding> {
    // Built in place: moving it into the inspector would copy its inline room.
    let mut keys = keys::Keys::new(json);
    let mut inspector = Inspector {
        json,
        repairs,
        findings: Findings::default(),
        keys: &mut keys,
        oddities: Oddities::default(),
        opening: None,
    };
    scan::outline(backend, json, &mut inspector);
    inspector.findings.list
}

struct Inspector<'a, 'k> {
    json: &'a str,
    repairs: RuleSet,
    findings: Findings,
    keys: &'k mut keys::Keys<'a>,
    oddities: Oddities,
    /// The start of the first key or string, once that is needed.
    opening: Option<&'a [u8]>,
}

/// What the current string has shown.
#[derive(Clone, Copy, Default, PartialEq)]
struct Oddities {
    has_escape: bool,
    has_unintended_escape: bool,
    may_hide: bool,
}

impl Visitor for Inspector<'_, '_> {
    #[inline(always)]
    fn string(&mut self, span: Range<usize>) {
        let bytes = self.json.as_bytes();
        let written = &bytes[span.clone()];
        let is_key = match &bytes[span.end..] {
            [next @ b'!'..=0xFF, ..] => *next == b':',
            after => skip(after, is_space).starts_with(b":"),
        };
        if !is_key && strings::ends_in_marker(written) {
            self.findings.add(Rule::TruncationMarker, span.clone());
        }
        if !self.repairs.is_empty() {
            self.look_for_swallowed(span.clone(), is_key);
        }
        if self.oddities != Oddities::default() {
            self.odd_string(span, is_key);
        } else if is_key {
            self.keys.add(span, &written[1..written.len() - 1]);
        }
    }

    #[inline(always)]
    fn oddity(&mut self, at: usize) {
        let (bytes, seen) = (self.json.as_bytes(), &mut self.oddities);
        seen.may_hide |= strings::may_be_hidden(&bytes[at..]);
        if bytes[at] == b'\\' {
            seen.has_escape = true;
            if !seen.has_unintended_escape && backslash::is_unintended(bytes, at) {
                seen.has_unintended_escape = true;
                self.findings.add(Rule::UnintendedEscape, at..at + 2);
            }
        }
    }

    #[inline(always)]
    fn bracket(&mut self, at: usize) {
        match self.json.as_bytes()[at] {
            b'{' => self.keys.open(),
            b'}' => self.keys.close(at, &mut self.findings),
            b'[' if !self.repairs.is_empty() => {
                if let Some(span) = numbers::split_number(self.json.as_bytes(), at + 1) {
                    self.findings.add(Rule::SplitNumber, span);
                }
            }
            _ => {}
        }
    }
}

impl Inspector<'_, '_> {
    #[inline(never)]
    fn odd_string(&mut self, span: Range<usize>, is_key: bool) {
        let written = &self.json[span.clone()];
        if std::mem::take(&mut self.oddities).may_hide
            && self.findings.wants(Rule::HiddenCharacters)
            && strings::hides_text(written)
        {
            self.findings.add(Rule::HiddenCharacters, span.clone());
        }
        if is_key {
            self.keys.add(span, decode(written).as_bytes());
        }
    }

    #[inline(never)]
    fn look_for_swallowed(&mut self, span: Range<usize>, is_key: bool) {
        let written = &self.json.as_bytes()[span.clone()];
        let body = &written[1..written.len() - 1];
        if is_key && swallowed::key_holds_member(body) {
            self.findings.add(Rule::SwallowedStructure, span.clone());
        }
        if self.oddities.has_escape && swallowed::string_holds_items(body, self.repairs)
            || swallowed::string_runs_on(body, self.repairs)
        {
            self.findings.add(Rule::SwallowedStructure, span.clone());
        }
        if self.repairs.contains(Rule::RawControl) {
            let opening = *self.opening.get_or_insert(&body[..body.len().min(3)]);
            if self.oddities.has_escape
                && !opening.is_empty()
                && swallowed::string_holds_restart(written, opening)
            {
                self.findings.add(Rule::SwallowedStructure, span);
            }
        }
    }
}
