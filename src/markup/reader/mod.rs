//! Follows prose and markup through a text, and can go on where it stopped.
//!
//! It never reads a value. It stops where one could start, and its caller says where that ends,
//! since only reading the value tells whether a marker is inside one of its strings.

mod lines;
mod markers;
mod prose;
mod waiting;

use std::ops::Range;

use super::fence::Language;
use super::label;
use super::marker::Marker;
use super::reasoning::Reasoning;
use super::scope::{Scope, Voice};
use super::table::Role;
use crate::text::{Text, at_line_start, count, is_blank, last_line};
use lines::Fence;

/// How far before a piece of markup the reader looks, to see where that stands.
const NEARBY: usize = 64;
/// How much of the line before a value is looked at.
const LINE_IN_SIGHT: usize = 256;
/// How far before a value a label is looked for, in the middle of a line.
const LABEL_IN_SIGHT: usize = 48;

#[derive(Clone, Default)]
pub struct Reader {
    pub pos: usize,
    /// More text may come, so a decision that it could change is put off.
    is_growing: bool,
    scope: Scope,
    fence: Option<Fence>,
    reasoning: Option<Reasoning>,
    /// The mark of a `###` or `"""` that stood before a value.
    delimiter: Option<u8>,
    code_span_end: usize,
    /// Where the last markup ended.
    markup_end: usize,
    /// Where the last prose ended, if there has been any.
    prose_end: Option<usize>,
    /// The start of this line has been looked at.
    is_in_line: bool,
    in_quote: bool,
    /// Prose has come since the start of the text, fence or tag.
    is_stale: bool,
    /// A fence, tag or token has promised something that has not come.
    is_promised: bool,
    /// Reasoning may still be open.
    pub in_doubt: bool,
}

pub enum Piece<'a> {
    Fence(Range<usize>),
    /// The `>` that starts a line.
    Quote(Range<usize>),
    Marker(Range<usize>, Marker<'a>),
    /// A closer that nothing opened, so that it speaks for all the text before it.
    Unopened(Range<usize>, Marker<'a>),
    /// A block, or as much of one as there is.
    Reasoning(Range<usize>),
    /// Words such as `Action:`, which are prose too.
    Label(Range<usize>, Role),
    EmptyLine,
    /// A value could start at the reader's position. Call `pass_value` or `pass_prose`.
    Text,
}

impl Reader {
    pub fn growing() -> Self {
        Self { is_growing: true, ..Self::default() }
    }

    /// A reader that goes on from here as if no more text could come.
    pub fn ending(&self) -> Self {
        Self { is_growing: false, ..self.clone() }
    }

    /// The next piece that starts before `stop`.
    pub fn next<'a>(&mut self, text: Text<'a>, stop: usize) -> Option<Piece<'a>> {
        while self.pos < stop {
            if self.reasoning.is_some() {
                return self.skip_reasoning(text, self.pos, stop);
            }
            if self.is_fresh() || !self.is_in_line {
                self.pos += count(&text.bytes[self.pos..stop], is_blank);
            } else {
                self.skip_words(text, stop);
            }
            if self.pos >= stop || self.must_wait(text, self.pos) {
                break;
            }
            if let Some(piece) = self.take(text, stop) {
                return Some(piece);
            }
        }
        None
    }

    /// Goes on after a value. One that is only mentioned `in_passing` is not what a fence or a tag
    /// promised.
    pub fn pass_value(&mut self, end: usize, in_passing: bool) {
        self.pos = end;
        self.is_promised &= in_passing;
    }

    /// Goes on after the call that `marker` began.
    pub fn pass_call(&mut self, marker: &Marker, end: usize) {
        self.scope.leave(marker);
        self.pos = end;
        self.markup_end = end;
        self.is_promised = false;
    }

    pub fn pass_prose(&mut self, len: usize) {
        self.pos += len;
        self.is_stale = true;
        self.prose_end = Some(self.pos);
    }

    /// Notes that something was opened which only a value or its closer can end.
    pub fn promise(&mut self) {
        self.is_promised = true;
    }

    /// Moves on to a text that starts `by` bytes later.
    pub fn rebase(&mut self, by: usize) {
        let positions = [&mut self.pos, &mut self.code_span_end, &mut self.markup_end];
        for pos in positions.into_iter().chain(&mut self.prose_end) {
            *pos = pos.saturating_sub(by);
        }
    }

    /// Whether the text so far ends inside something that was opened after its last value.
    pub fn is_open(&self) -> bool {
        self.in_reasoning() || self.is_promised
    }

    /// Whether a fence or an element is open.
    pub fn is_enclosed(&self) -> bool {
        self.fence.is_some() || self.scope.is_in_element()
    }

    pub fn in_reasoning(&self) -> bool {
        self.reasoning.is_some()
    }

    /// Only values and comments have come since the start of the text, fence or tag.
    pub fn is_fresh(&self) -> bool {
        !self.is_stale
    }

    pub fn language(&self) -> Option<Language> {
        self.fence.map(|fence| fence.language)
    }

    pub fn in_quote(&self) -> bool {
        self.in_quote
    }

    /// Where the code span around `at` ends, if there is one.
    pub fn code_span(&self, at: usize) -> Option<usize> {
        (at < self.code_span_end).then_some(self.code_span_end)
    }

    pub fn prose_end(&self) -> Option<usize> {
        self.prose_end
    }

    /// The line before `at`, as far back as the last markup.
    pub fn line_before<'a>(&self, text: Text<'a>, at: usize) -> &'a [u8] {
        let since_markup = at.saturating_sub(self.markup_end);
        last_line(text.behind(at, since_markup.min(LINE_IN_SIGHT)))
    }

    pub fn starts_line(&self, text: Text, at: usize) -> bool {
        self.is_fresh()
            || self.starts_quoted_line(at)
            || at_line_start(text.behind(at, LINE_IN_SIGHT))
    }

    pub fn voice(&self, text: Text, at: usize) -> Voice {
        // In `Thought: I know it. Final Answer: {}`, the later label counts.
        let latest = |open| label::ending(text.behind(at, LABEL_IN_SIGHT)).unwrap_or(open);
        let voice = self.scope.voice(self.scope.label.map(latest));
        if self.in_quote { voice.min(Voice::Unknown) } else { voice }
    }

    pub fn scope(&self) -> &Scope {
        &self.scope
    }

    /// Whether `at` directly follows the `>` of a block quote, or other markup on such a line.
    fn starts_quoted_line(&self, at: usize) -> bool {
        self.in_quote && at == self.markup_end
    }

    /// Takes what stands at the position, which is no blank.
    fn take<'a>(&mut self, text: Text<'a>, stop: usize) -> Option<Piece<'a>> {
        let rest = text.after(self.pos);
        if rest[0] == b'\n' {
            return self.take_line_break(text);
        }
        let starts_line = !self.is_in_line;
        self.is_in_line = true;
        if starts_line && let Some(piece) = self.take_line_start(rest) {
            return Some(piece);
        }
        if self.code_span(self.pos).is_some() {
            return self.take_text(rest);
        }
        if let Some(fence) = self.take_fence(text, rest) {
            return Some(fence);
        }
        if let Some(found) = self.find_marker(rest, starts_line)
            && self.heeds(text, &found)
        {
            // A prompt's `>` may follow a terminal's colour.
            if starts_line && found.role == Some(Role::Padding) {
                self.is_in_line = false;
            }
            return self.take_marker(text, found, stop);
        }
        self.take_text(rest)
    }

    fn pass_markup(&mut self, len: usize) -> Range<usize> {
        let start = self.pos;
        self.pos += len;
        self.markup_end = self.pos;
        start..self.pos
    }
}
