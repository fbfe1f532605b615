//! Finds keys that an object repeats with a different value.

use std::borrow::Cow;
use std::ops::Range;

use super::Doubts;
use crate::json::{Kind, Token, Tree, decode};
use crate::rule::Rule;

pub struct Keys<'a> {
    json: &'a str,
    /// The members of all open objects.
    members: Vec<Member<'a>>,
    /// For each open container, where its members start.
    open: Vec<usize>,
}

struct Member<'a> {
    key: Cow<'a, str>,
    span: Range<usize>,
    /// Where the next member or the closer starts.
    end: usize,
}

impl<'a> Keys<'a> {
    pub fn new(json: &'a str) -> Self {
        Self { json, members: Vec::new(), open: Vec::new() }
    }

    #[inline]
    pub(super) fn see(&mut self, token: &Token, doubts: &mut Doubts) {
        match token.kind {
            Kind::Object | Kind::Array => self.open.push(self.members.len()),
            Kind::Key => {
                self.end_member(token.span.start);
                let key = match token.has_escape {
                    true => decode(&self.json[token.span.clone()]),
                    false => self.json[token.span.start + 1..token.span.end - 1].into(),
                };
                self.members.push(Member { key, span: token.span.clone(), end: 0 });
            }
            Kind::Close => {
                self.end_member(token.span.start);
                let first = self.open.pop().unwrap_or(0);
                if self.members.len() > first + 1 {
                    self.compare(first, doubts);
                }
                self.members.truncate(first);
            }
            Kind::String | Kind::Scalar => {}
        }
    }

    fn end_member(&mut self, at: usize) {
        if let Some(last) = self.members[self.open.last().copied().unwrap_or(0)..].last_mut() {
            last.end = at;
        }
    }

    fn compare(&mut self, first: usize, doubts: &mut Doubts) {
        let members = &mut self.members[first..];
        members.sort_unstable_by(|a, b| {
            (a.key.len(), &a.key, a.end).cmp(&(b.key.len(), &b.key, b.end))
        });
        let value = |member: &Member| Tree::new(&self.json[member.span.end..member.end]);
        for pair in members.windows(2).filter(|pair| pair[0].key == pair[1].key) {
            if doubts.wants(Rule::DuplicateKey) && !value(&pair[0]).equals(&value(&pair[1])) {
                doubts.add(Rule::DuplicateKey, pair[1].span.clone());
            }
        }
    }
}
