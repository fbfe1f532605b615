//! What each reader is given, and its looks around a match.

use std::ops::Range;

use regex::{Captures, Regex};

use super::chars::has_digit;
use super::{Fact, Folded, Habits, tokens};
use crate::text::{Slice, is_among};

/// How far before a fact its label may stand, in bytes.
const LABEL_REACH: usize = 32;

pub struct Text<'a> {
    pub folded: &'a Folded,
    pub habits: &'a Habits,
    pub role: Role,
}

/// A source may mean any of its readings. A value is held to what it plainly says.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Source,
    Value,
}

impl<'a> Text<'a> {
    pub(super) fn is_source(&self) -> bool {
        self.role == Role::Source
    }

    pub(super) fn is_value(&self) -> bool {
        self.role == Role::Value
    }

    pub(super) fn all(&self) -> &'a str {
        &self.folded.text
    }

    pub(super) fn at(&self, span: &Range<usize>) -> &'a str {
        self.all().part(span.clone())
    }

    pub(super) fn before(&self, span: &Range<usize>) -> &'a str {
        self.all().part(..span.start)
    }

    /// The whole characters in the last `reach` bytes before `span`.
    pub(super) fn just_before(&self, span: &Range<usize>, reach: usize) -> &'a str {
        let before = self.before(span);
        let start = (before.len().saturating_sub(reach)..).find(|&at| before.is_char_boundary(at));
        before.part(start.unwrap_or(before.len())..)
    }

    pub(super) fn after(&self, span: &Range<usize>) -> &'a str {
        self.all().part(span.end..)
    }

    /// The text in `span`, unless it has `limit` bytes or more, or ends before it starts.
    pub(super) fn if_shorter(&self, span: Range<usize>, limit: usize) -> Option<&'a str> {
        self.all().get(span).filter(|part| part.len() < limit)
    }

    pub(super) fn has_digits(&self) -> bool {
        has_digit(self.all())
    }

    /// Whether `span` is all of a value.
    pub(super) fn is_whole_value(&self, span: &Range<usize>) -> bool {
        self.is_value() && span.len() == self.all().trim().len()
    }

    pub(super) fn starts_token(&self, span: &Range<usize>) -> bool {
        !self.before(span).ends_with(|last: char| last.is_ascii_alphanumeric() || last == '_')
    }

    pub(super) fn ends_token(&self, span: &Range<usize>) -> bool {
        !self.after(span).starts_with(|next: char| next.is_ascii_alphanumeric())
    }

    pub(super) fn is_whole_tokens(&self, span: &Range<usize>) -> bool {
        self.starts_token(span) && self.ends_token(span)
    }

    /// Whether one of the few words before `span` is among `labels`, with no other figure between.
    pub(super) fn is_labelled(&self, span: &Range<usize>, labels: &str) -> bool {
        let near = self.just_before(span, LABEL_REACH);
        let since_digits = near.rsplit(|last: char| last.is_ascii_digit()).next().unwrap_or(near);
        let mut words = since_digits.split(|mark: char| !mark.is_alphabetic());
        words.any(|word| is_among(word.as_bytes(), labels))
    }

    /// What `read` makes of each match. The search goes on at the `end` of that. Where it is nothing,
    /// the search goes on after the match's first token, since a true match may start inside it.
    pub(super) fn matches<T>(
        &self,
        pattern: &Regex,
        read: impl Fn(&Captures) -> Option<T>,
        end: impl Fn(&T) -> usize,
    ) -> Vec<T> {
        let mut items = Vec::new();
        let mut at = 0;
        while let Some(found) = pattern.captures_at(self.all(), at) {
            if let Some(item) = read(&found) {
                at = end(&item);
                items.push(item);
            } else {
                let start = found.get_match().start();
                at = start + tokens::first_len(self.all().part(start..));
            }
        }
        items
    }

    /// The fact that `read` makes of each match, if any.
    pub(super) fn facts(
        &self,
        pattern: &Regex,
        read: impl Fn(&Captures) -> Option<Fact>,
    ) -> Vec<Fact> {
        self.matches(pattern, read, |fact| fact.span.end)
    }
}
