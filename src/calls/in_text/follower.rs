//! Follows a text while it arrives, in time that grows only with its length.
//!
//! One scan stays where no text that is still to come can change what it has read. A fork of it reads
//! the rest, as if the text ended there.

use std::ops::Range;

use super::cursor::{Brackets, Cursor};
use super::half_marker;
use super::scan::{Scan, Seen};
use super::shown::Markup;
use crate::calls::assembler::Draft;
use crate::gate::Options;
use crate::markup::{Piece, Reader, Role, marker};
use crate::text::{ByteSet, Slice};

/// So much text must follow a piece, or a call, before it is settled.
const LOOK_AHEAD: usize = 160;
/// A rest that is longer holds an open call or value, and is read again only for a reason.
const SHORT_REST: usize = 1024;
/// After so many such reasons, the only one is that it has grown by a share of its length.
const MOST_REREADS: usize = 256;
const SHARE: usize = 16;
/// The first bytes of what can start a marker or a call. The last is that of `◁`.
static MARKS: ByteSet = ByteSet::of(b"<[]{~\x1B\xE2");
/// A text of gpt-oss may start with a header that has lost its tokens, and is then only a word.
const BARE_HEADER: usize = "analysis".len();

pub struct Follower {
    reader: Reader,
    seen: Seen,
    drafts: Vec<Draft>,
    rest: Rest,
    /// How much of the text the two have read.
    len: usize,
    /// A byte-order mark, which the scans' positions leave out.
    offset: usize,
    rereads: usize,
    /// For each call, how often its arguments did more than grow.
    revisions: Vec<u64>,
}

/// What the fork found.
#[derive(Default)]
struct Rest {
    drafts: Vec<Draft>,
    markup: Markup,
    /// From here on, the text may yet prove to be markup.
    undecided_from: usize,
    /// It ends inside a bracket.
    is_open: bool,
    /// Until this closes, more text changes nothing before it.
    bracket: Option<Brackets>,
}

impl Default for Follower {
    fn default() -> Self {
        let mut seen = Seen::default();
        seen.is_growing = true;
        Self {
            reader: Reader::growing(),
            seen,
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
        let changed_from = self.len.min(self.rest.undecided_from);
        if text.len() - self.reader.pos <= SHORT_REST {
            let is_taken = self.goes_on_in_prose(text, options);
            return if is_taken { self.offset + changed_from } else { self.read(text, options) };
        }
        if self.goes_on_in_bracket(text) {
            return self.offset + changed_from;
        }
        let has_grown = text.len() - self.len >= (text.len() - self.reader.pos) / SHARE;
        let is_in_call = self.rest.drafts.last().is_some_and(|last| last.is_open);
        let has_reason = self.rest.is_open || !is_in_call || self.has_new_marker(text);
        if has_grown || has_reason && self.rereads < MOST_REREADS {
            self.rereads += 1;
            return self.read(text, options);
        }
        self.offset + changed_from
    }

    /// Reads all of a text that has ended, since its end may say more of what came before.
    pub fn end(&mut self, text: &str, options: &Options) {
        let text = self.without_mark(text);
        let mut earlier = std::mem::take(&mut self.drafts);
        earlier.append(&mut self.rest.drafts);
        let cursor = Cursor::new(text, options);
        let mut scan = Scan { text, reader: Reader::default(), cursor, seen: Seen::default() };
        scan.take_rest();
        scan.end_markup();
        let (drafts, markup) = (scan.cursor.drafts, scan.seen.markup);
        *self = Self {
            rest: Rest { drafts, markup, undecided_from: text.len(), ..Rest::default() },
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
        self.rest.markup.calls_from.map(|from| self.offset + from)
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

    /// The calls so far. While a call's number stays the same, its arguments only grow.
    pub fn drafts(&self) -> impl Iterator<Item = (&Draft, u64)> {
        let revision = |place: usize| self.revisions.get(place).copied().unwrap_or(0);
        let all = self.drafts.iter().chain(&self.rest.drafts);
        all.enumerate().map(move |(place, draft)| (draft, revision(place)))
    }

    fn without_mark<'t>(&mut self, text: &'t str) -> &'t str {
        let unmarked = text.strip_prefix('\u{FEFF}').unwrap_or(text);
        self.offset = text.len() - unmarked.len();
        unmarked
    }

    fn read(&mut self, text: &str, options: &Options) -> usize {
        let (earlier, settled_calls) = (std::mem::take(&mut self.rest), self.drafts.len());
        let (start, restarts) = (self.reader.pos, self.seen.restarts);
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
        (self.reader, self.seen, self.drafts) = (scan.reader, scan.seen, scan.cursor.drafts);
        self.len = text.len();
        if self.reader.pos > start {
            self.rereads = 0;
        }
        if self.seen.restarts != restarts {
            (0..settled_calls).for_each(|place| self.revise(place));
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
        let Rest { drafts, markup, undecided_from, .. } = &mut self.rest;
        let is_prose = drafts.is_empty()
            && markup.spans().is_empty()
            && *undecided_from == self.len
            && self.len > BARE_HEADER
            && !text.as_bytes()[self.len..].iter().any(|&byte| MARKS.contains(byte))
            && half_marker::len_at_end(text, options.calls.in_text) == 0
            && !text.part(self.len..).contains("``")
            && !text.part(..self.len).ends_with("``");
        if is_prose {
            (*undecided_from, self.len) = (text.len(), text.len());
            self.rest.bracket = None;
        }
        is_prose
    }

    /// Takes the new text if it only goes on inside the open bracket.
    fn goes_on_in_bracket(&mut self, text: &str) -> bool {
        let (Rest { drafts, markup, undecided_from, bracket, .. }, new) =
            (&mut self.rest, text.part(self.len..));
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

    /// In the forms that are no JSON, only a marker ends a value.
    fn has_new_marker(&self, text: &str) -> bool {
        let near = &text.as_bytes()[text.len().saturating_sub(LOOK_AHEAD)..];
        memchr::memchr_iter(b'<', near).any(|at| {
            marker(&near[at..]).is_some_and(|found| {
                let is_new = text.len() - near.len() + at + found.len > self.len;
                is_new
                    && (found.is_token || matches!(found.role, Some(Role::Call | Role::Argument)))
            })
        })
    }

    /// `earlier` are the calls from the place `first` on, as they were.
    fn note_revisions(&mut self, first: usize, earlier: &[Draft]) {
        for (place, was) in (first..).zip(earlier) {
            let in_rest = || self.rest.drafts.get(place - self.drafts.len());
            let now = self.drafts.get(place).or_else(in_rest);
            if now.is_none_or(|now| !now.arguments.so_far().0.starts_with(was.arguments.so_far().0))
            {
                self.revise(place);
            }
        }
    }

    fn revise(&mut self, place: usize) {
        self.revisions.resize(self.revisions.len().max(place + 1), 0);
        self.revisions[place] += 1;
    }
}

impl<'a> Scan<'a> {
    /// Takes the pieces that no later text can change.
    fn settle(&mut self) {
        let stop = self.text.len().saturating_sub(LOOK_AHEAD);
        while !self.cursor.options.has_too_many(self.cursor.drafts.len()) {
            let before = self.reader.clone();
            let Some(piece) = self.next_piece(stop) else { return };
            if self.may_start_call(&piece) && !self.ends_before(before.clone(), stop) {
                self.reader = before;
                return;
            }
            self.take(piece);
        }
    }

    fn may_start_call(&self, piece: &Piece) -> bool {
        match piece {
            Piece::Text => matches!(self.text.as_bytes()[self.reader.pos], b'{' | b'['),
            Piece::Marker(_, marker) => marker.role == Some(Role::Call),
            Piece::Label(_, role) => *role == Role::Call,
            _ => false,
        }
    }

    /// Whether the next piece of `reader`, with the call that it may start, ends before `stop`.
    fn ends_before(&mut self, reader: Reader, stop: usize) -> bool {
        let (fork, _) = self.fork(reader, |fork| {
            if let Some(piece) = fork.next_piece(stop) {
                fork.take(piece);
            }
        });
        fork.cursor.unclosed.is_none() && fork.reader.pos <= stop
    }

    fn read_rest(&mut self) -> Rest {
        let (text, has_calls) = (self.text, self.cursor.options.calls.in_text);
        let (Scan { reader, cursor, seen, .. }, drafts) = self.fork(self.reader.ending(), |fork| {
            fork.take_rest();
            fork.end_markup();
        });
        let mut undecided_from = text.len() - half_marker::len_at_end(text, has_calls);
        if has_calls {
            undecided_from = undecided_from.min(seen.open_value.unwrap_or(text.len()));
            // A call takes its fence with it.
            let next = undecided_from.min(seen.markup.calls_from.unwrap_or(text.len()));
            let in_fence = &text.as_bytes()[seen.last_fence.end.min(next)..next];
            if reader.language().is_some() && in_fence.trim_ascii_start().is_empty() {
                undecided_from = undecided_from.min(seen.last_fence.start);
            }
        }
        // Arguments that are written as they stand grow with the text. Others must be read again.
        let open = match drafts.last().filter(|last| last.is_open) {
            Some(open) => Some(open.arguments.so_far().0).filter(|raw| {
                cursor.unclosed.is_some() && raw.starts_with('{') && text.ends_with(raw)
            }),
            None => cursor.unclosed,
        };
        let bracket = open.filter(|_| text.len() - self.reader.pos > SHORT_REST).and_then(|open| {
            let mut bracket = Brackets::default();
            bracket.closed_after(open).is_none().then_some(bracket)
        });
        while !text.is_char_boundary(undecided_from) {
            undecided_from -= 1;
        }
        Rest {
            drafts,
            markup: seen.markup,
            undecided_from,
            is_open: cursor.unclosed.is_some(),
            bracket,
        }
    }

    /// A scan that `go`es on from here with `reader`, and the calls that it finds.
    fn fork(&mut self, reader: Reader, go: impl FnOnce(&mut Self)) -> (Self, Vec<Draft>) {
        let count = self.cursor.drafts.len();
        let drafts = std::mem::take(&mut self.cursor.drafts);
        let cursor = Cursor { drafts, ..Cursor::new(self.text, self.cursor.options) };
        let mut fork = Self { text: self.text, reader, cursor, seen: self.seen.fork() };
        go(&mut fork);
        let kept = if fork.seen.restarts == self.seen.restarts { count } else { 0 };
        let found = fork.cursor.drafts.split_off(kept);
        self.cursor.drafts = std::mem::take(&mut fork.cursor.drafts);
        // Those that proved to be reasoning keep only their places.
        self.cursor.drafts.resize_with(count, Draft::default);
        (fork, found)
    }
}
