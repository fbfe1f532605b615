//! Finds the end of a block of reasoning.

use std::ops::Range;

use super::harmony;
use super::marker::{LONGEST, Marker, Side, marker};
use super::table::{Reach, Role};
use crate::text::utf8::PUNCTUATION_START;
use crate::text::{Text, last_line};

/// How far before a closer the start of a drafted object is looked for.
const DRAFT_IN_SIGHT: usize = 256;

/// A block that is open.
#[derive(Clone)]
pub struct Reasoning {
    name: String,
    /// It is a turn, and ends with the next.
    is_turn: bool,
    /// How many blocks with its own name are open inside it.
    own_depth: usize,
    /// How many with other names are.
    other_depth: usize,
}

pub enum Extent {
    /// It goes on past here.
    Beyond(usize),
    At(usize),
    /// An inner block ends here. The outer one may be open still, or may only have been mentioned.
    Perhaps(usize),
}

impl Reasoning {
    pub fn new(opener: &Marker) -> Self {
        let is_turn = opener.reach == Reach::Turn;
        Self { name: opener.name.clone(), is_turn, own_depth: 0, other_depth: 0 }
    }

    /// Looks through `range`, and stops short of a place that `must_wait` for more text.
    pub fn end(
        &mut self,
        text: Text,
        range: Range<usize>,
        must_wait: impl Fn(usize) -> bool,
    ) -> Extent {
        // A turn may end at the bare author of a header, and an element in odd brackets.
        let unusual_start =
            if self.is_turn { harmony::AUTHOR.as_bytes()[0] } else { PUNCTUATION_START };
        for offset in memchr::memchr3_iter(b'<', b'[', unusual_start, &text.bytes[range.clone()]) {
            let at = range.start + offset;
            if must_wait(at) {
                return Extent::Beyond(at);
            }
            let Some(found) = meant_marker(text, at) else { continue };
            let end = at + found.len;
            if self.is_turn && found.reach == Reach::EndOfTurn {
                return Extent::At(end);
            }
            if self.is_turn && found.name == harmony::NAME {
                return Extent::At(at);
            }
            if found.role != Some(Role::Reasoning) || self.follow_inner_block(&found) {
                continue;
            }
            let before = text.behind(at, offset.min(DRAFT_IN_SIGHT));
            let is_sure = self.own_depth == 0 && !in_string_of_draft(before);
            return if is_sure { Extent::At(end) } else { Extent::Perhaps(end) };
        }
        Extent::Beyond(range.end)
    }

    /// Returns whether this marker of reasoning opens an inner block, or closes one with another name.
    fn follow_inner_block(&mut self, found: &Marker) -> bool {
        let is_own = found.name == self.name;
        if found.side == Side::Opens {
            let depth = if is_own { &mut self.own_depth } else { &mut self.other_depth };
            *depth += 1;
            return true;
        }
        let closes_other = !is_own && self.other_depth > 0;
        if closes_other {
            self.other_depth -= 1;
        }
        closes_other
    }
}

/// The marker or the bare header at `at`, unless a sentence only mentions it.
fn meant_marker(text: Text<'_>, at: usize) -> Option<Marker<'_>> {
    let rest = text.ahead(at, LONGEST);
    let is_bare = rest.starts_with(harmony::AUTHOR.as_bytes());
    let found = if is_bare { harmony::stripped(rest, false) } else { marker(rest) };
    found.filter(|found| !is_mentioned(text, at..at + found.len))
}

/// Whether a sentence only names the marker at `span`: in quotes, or between two of its words.
pub fn is_mentioned(text: Text, span: Range<usize>) -> bool {
    match (text.behind(span.start, 2), text.ahead(span.end, 2)) {
        // `"</think>"`
        ([.., opener @ (b'`' | b'"' | b'\'')], [closer, ..]) if opener == closer => true,
        // `the </think> tag`
        ([word, b' '], [b' ', b'a'..=b'z'] | [b',' | b'.' | b')', ..]) => {
            word.is_ascii_alphabetic()
        }
        _ => false,
    }
}

/// Whether `before` ends inside a string of an object that starts on its last line.
fn in_string_of_draft(before: &[u8]) -> bool {
    let line = last_line(before);
    let Some(start) = memchr::memmem::find(line, b"{\"") else { return false };
    memchr::memchr_iter(b'"', &line[start..]).count() % 2 == 1
}
