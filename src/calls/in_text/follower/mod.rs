//! Follows a text while it arrives, in time that grows only with its length.
//!
//! One scan stays where no text that is still to come can change what it has read. A fork of it reads
//! the rest, as if the text ended there.

mod rest;

use std::ops::Range;

use super::cursor::Cursor;
use super::half_marker;
use super::scan::{BYTE_ORDER_MARK, Scan, Seen};
use super::shown::Markup;
use crate::calls::assembler::Draft;
use crate::gate::Options;
use crate::markup::{Reader, Role, marker};
use crate::text::utf8::{PUNCTUATION_START, TERMINAL_CODE_START};
use crate::text::{ByteSet, Slice};
use rest::Rest;

/// So much text must follow a piece, or a call, before it is settled.
const LOOK_AHEAD: usize = 160;
/// A rest that is longer holds an open call or value, and is read again only for a reason.
const SHORT_REST: usize = 1024;
/// After so many readings that settle nothing, the only reason is that the rest has grown.
const MOST_REREADS: usize = 256;
/// A long rest has grown enough when one part in so many of it is new.
const GROWTH_SHARE: usize = 16;
/// The first bytes of what can start a marker or a call.
static MARKS: ByteSet =
    ByteSet::of(&[b'<', b'[', b']', b'{', b'~', TERMINAL_CODE_START, PUNCTUATION_START]);
/// A text of gpt-oss may start with a header that has lost its tokens, and is then only a word.
const BARE_HEADER: usize = "analysis".len();

pub struct Follower {
    /// The settled scan is kept as its reader, what it has seen and its drafts.
    reader: Reader,
    seen: Seen,
    drafts: Vec<Draft>,
    rest: Rest,
    /// How much of the text the scan and its fork have read.
    len: usize,
    /// The length of a byte-order mark, which the scans' positions leave out.
    offset: usize,
    /// How often a long rest has been read since the settled scan last moved.
    rereads: usize,
    /// For each call, how often its arguments did more than grow.
    revisions: Vec<u64>,
}

impl Default for Follower {
    fn default() -> Self {
        Self {
            reader: Reader::growing(),
            seen: Seen::growing(),
            drafts: Vec::new(),
            rest: Rest::default(),
            len: 0,
            offset: 0,
            rereads: 0,
            revisions: Vec::new(),
        }
    }
}

impl Follower {
    /// `text` starts with the last one. Returns the first place whose markup may have changed.
    pub fn follow(&mut self, text: &str, options: &Options) -> usize {
        let text = self.without_mark(text);
        let changed_from = self.offset + self.len.min(self.rest.undecided_from);
        if text.len() - self.reader.pos <= SHORT_REST {
            if self.goes_on_in_prose(text, options) {
                return changed_from;
            }
        } else if self.goes_on_in_bracket(text) || !self.is_worth_rereading(text) {
            return changed_from;
        } else {
            self.rereads += 1;
        }
        self.read(text, options)
    }

    fn is_worth_rereading(&self, text: &str) -> bool {
        let has_grown = text.len() - self.len >= (text.len() - self.reader.pos) / GROWTH_SHARE;
        let is_in_call = self.rest.drafts.last().is_some_and(|last| last.is_open);
        // In the forms that are no JSON, only a marker ends a value.
        let is_in_raw_value = is_in_call && !self.rest.is_in_bracket;
        let may_have_changed = !is_in_raw_value || self.has_new_marker(text);
        has_grown || may_have_changed && self.rereads < MOST_REREADS
    }

    /// Reads all of a text that has ended, since its end may say more of what came before.
    pub fn end(&mut self, text: &str, options: &Options) {
        let text = self.without_mark(text);
        let mut earlier = std::mem::take(&mut self.drafts);
        earlier.append(&mut self.rest.drafts);
        let mut scan = Scan::new(text, options);
        scan.take_rest();
        scan.end_markup();
        *self = Self {
            rest: Rest {
                drafts: scan.cursor.drafts,
                markup: scan.seen.markup,
                undecided_from: text.len(),
                ..Rest::default()
            },
            len: text.len(),
            offset: self.offset,
            revisions: std::mem::take(&mut self.revisions),
            ..Self::default()
        };
        self.note_revisions(0, &earlier);
    }

    /// The text before here is either markup or not.
    pub fn undecided_from(&self) -> usize {
        self.offset + self.rest.undecided_from
    }

    /// Where the first call starts, or the first thing that is shaped like one.
    pub fn calls_from(&self) -> Option<usize> {
        self.rest.forgotten_from.or(self.rest.markup.calls_from).map(|from| self.offset + from)
    }

    /// Whether a call has come that is too long to be only mentioned, or that is settled.
    pub fn has_call(&self) -> bool {
        let is_long = self.len - self.reader.pos > SHORT_REST;
        self.seen.markup.calls_from.is_some() || is_long && self.calls_from().is_some()
    }

    /// The spans of markup that end after `from`, in order and apart.
    pub fn markup_after(&self, from: usize) -> Vec<Range<usize>> {
        let settled = self.seen.markup.spans();
        let later = &settled[settled.partition_point(|span| self.offset + span.end <= from)..];
        let mut all = Markup::default();
        for span in later.iter().chain(self.rest.markup.spans()) {
            all.add(self.offset + span.start..self.offset + span.end);
        }
        all.spans().to_vec()
    }

    /// The calls so far, each with its revision. While that stays the same, its arguments only grow.
    pub fn drafts(&self) -> impl Iterator<Item = (&Draft, u64)> {
        let revision = |place: usize| self.revisions.get(place).copied().unwrap_or(0);
        let all = self.drafts.iter().chain(&self.rest.drafts);
        all.enumerate().map(move |(place, draft)| (draft, revision(place)))
    }

    fn without_mark<'t>(&mut self, text: &'t str) -> &'t str {
        let unmarked = text.part(self.offset..).trim_start_matches(BYTE_ORDER_MARK);
        self.offset = text.len() - unmarked.len();
        unmarked
    }

    /// Settles what it can, and reads the rest. Returns the first place whose markup may have changed.
    fn read(&mut self, text: &str, options: &Options) -> usize {
        let earlier = std::mem::take(&mut self.rest);
        let settled_calls = self.drafts.len();
        let start = self.reader.pos;
        let restarts = self.seen.restarts;
        let mut scan = Scan {
            text,
            reader: std::mem::take(&mut self.reader),
            cursor: Cursor {
                drafts: std::mem::take(&mut self.drafts),
                ..Cursor::new(text, options)
            },
            seen: std::mem::take(&mut self.seen),
        };
        scan.settle();
        self.rest = scan.read_rest();
        self.reader = scan.reader;
        self.seen = scan.seen;
        self.drafts = scan.cursor.drafts;
        self.len = text.len();
        if self.reader.pos > start {
            self.rereads = 0;
        }
        if self.seen.restarts != restarts {
            for place in 0..settled_calls {
                self.revise(place);
            }
        }
        self.note_revisions(settled_calls, &earlier.drafts);
        let changes = [
            earlier.markup.changed_from,
            Some(earlier.undecided_from),
            self.seen.markup.changed_from.take(),
            self.rest.markup.changed_from,
            Some(self.rest.undecided_from),
        ];
        self.offset + changes.into_iter().flatten().min().unwrap_or(0)
    }

    /// Takes the new text if it only adds words to words. The scans catch up with the next mark.
    fn goes_on_in_prose(&mut self, text: &str, options: &Options) -> bool {
        let rest = &self.rest;
        let was_prose = rest.drafts.is_empty()
            && rest.markup.spans().is_empty()
            && rest.undecided_from == self.len
            && self.len > BARE_HEADER;
        if !was_prose || may_add_markup(text, self.len, options) {
            return false;
        }
        self.rest.undecided_from = text.len();
        self.rest.bracket = None;
        self.len = text.len();
        true
    }

    /// Takes the new text if it only goes on inside the open bracket.
    fn goes_on_in_bracket(&mut self, text: &str) -> bool {
        let Rest { drafts, markup, undecided_from, bracket, .. } = &mut self.rest;
        let new = text.part(self.len..);
        let is_markup = markup.spans().last().is_some_and(|last| last.end == self.len);
        let is_shown = !is_markup && *undecided_from == self.len;
        // If the bracket never closes, a marker after it counts.
        let may_hold_marker = is_shown && new.contains('<');
        bracket.take_if(|bracket| may_hold_marker || bracket.closed_after(new).is_some());
        if bracket.is_none() {
            return false;
        }
        if let Some(open) = drafts.last_mut().filter(|last| last.is_open) {
            open.arguments.state_more(new);
        }
        if is_markup {
            markup.add(self.len..text.len());
        } else if is_shown {
            *undecided_from = text.len();
        }
        self.len = text.len();
        true
    }

    /// Whether the new text completes a special token, or a tag of a call, near its end.
    fn has_new_marker(&self, text: &str) -> bool {
        let near_start = text.len().saturating_sub(LOOK_AHEAD);
        let near = &text.as_bytes()[near_start..];
        memchr::memchr_iter(b'<', near).any(|at| {
            let Some(found) = marker(&near[at..]) else { return false };
            let is_new = near_start + at + found.len > self.len;
            is_new && (found.is_token || matches!(found.role, Some(Role::Call | Role::Argument)))
        })
    }

    /// `earlier` are the calls from the place `first` on, as they were.
    fn note_revisions(&mut self, first: usize, earlier: &[Draft]) {
        for (place, was) in (first..).zip(earlier) {
            let in_rest = || self.rest.drafts.get(place - self.drafts.len());
            let now = self.drafts.get(place).or_else(in_rest);
            let before = was.arguments.so_far().text;
            let only_grew = now.is_some_and(|now| now.arguments.so_far().text.starts_with(before));
            if !only_grew {
                self.revise(place);
            }
        }
    }

    fn revise(&mut self, place: usize) {
        self.revisions.resize(self.revisions.len().max(place + 1), 0);
        self.revisions[place] += 1;
    }
}

/// Whether the text from `from` on may start markup, or go on with the marks of a fence.
fn may_add_markup(text: &str, from: usize, options: &Options) -> bool {
    text.as_bytes()[from..].iter().any(|&byte| MARKS.contains(byte))
        || half_marker::len_at_end(text, options.calls.in_text) > 0
        || text.part(from..).contains("``")
        || text.part(..from).ends_with("``")
}
