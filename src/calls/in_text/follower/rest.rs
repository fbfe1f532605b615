//! Moves the settled scan of a growing text on, and reads the rest with a fork of it.

use super::{LOOK_AHEAD, SHORT_REST};
use crate::calls::assembler::Draft;
use crate::calls::in_text::cursor::{Brackets, Cursor};
use crate::calls::in_text::half_marker;
use crate::calls::in_text::scan::Scan;
use crate::calls::in_text::shown::Markup;
use crate::markup::{Piece, Reader, Role};

/// What the fork found.
#[derive(Default)]
pub struct Rest {
    pub drafts: Vec<Draft>,
    pub markup: Markup,
    /// From here on, the text may yet prove to be markup.
    pub undecided_from: usize,
    /// Where calls start that seem to be reasoning, by a closer that more text may undo:
    /// `and </think>` may go on as ` too`.
    pub forgotten_from: Option<usize>,
    /// The text ends inside a bracket.
    pub is_in_bracket: bool,
    /// Until this closes, more text changes nothing before it.
    pub bracket: Option<Brackets>,
}

impl<'a> Scan<'a> {
    /// Takes the pieces that no later text can change.
    pub(super) fn settle(&mut self) {
        let stop = self.text.len().saturating_sub(LOOK_AHEAD);
        while !self.has_too_many_calls() {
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

    pub(super) fn read_rest(&mut self) -> Rest {
        let is_long = self.text.len() - self.reader.pos > SHORT_REST;
        let (fork, drafts) = self.fork(self.reader.ending(), |fork| {
            fork.take_rest();
            fork.end_markup();
        });
        Rest {
            undecided_from: fork.undecided_from(),
            forgotten_from: fork.seen.forgotten_from,
            is_in_bracket: fork.cursor.unclosed.is_some(),
            bracket: if is_long { fork.open_bracket(drafts.last()) } else { None },
            markup: fork.seen.markup,
            drafts,
        }
    }

    /// For a scan that has read all there is: from where on the text may yet prove to be markup.
    fn undecided_from(&self) -> usize {
        let Self { text, seen, .. } = self;
        let reads_calls = self.cursor.options.calls.in_text;
        let mut from = text.len() - half_marker::len_at_end(text, reads_calls);
        if reads_calls {
            from = from.min(seen.open_value.unwrap_or(text.len()));
            // A call takes its fence with it.
            let next = from.min(seen.markup.calls_from.unwrap_or(text.len()));
            let in_fence = &text.as_bytes()[seen.last_fence.end.min(next)..next];
            if self.reader.language().is_some() && in_fence.trim_ascii_start().is_empty() {
                from = from.min(seen.last_fence.start);
            }
        }
        while !text.is_char_boundary(from) {
            from -= 1;
        }
        from
    }

    /// The bracket that the text ends inside, if more text in it needs no new reading.
    fn open_bracket(&self, last_call: Option<&Draft>) -> Option<Brackets> {
        let mut open = self.cursor.unclosed?;
        if let Some(call) = last_call
            && call.is_open
        {
            // Arguments that are written as they stand grow with the text. Others must be read again.
            open = call.arguments.so_far().text;
            if !open.starts_with('{') || !self.text.ends_with(open) {
                return None;
            }
        }
        let mut bracket = Brackets::default();
        bracket.closed_after(open).is_none().then_some(bracket)
    }

    /// Lets `go` move a scan that starts here with `reader`. Returns that scan, and the calls it found.
    fn fork(&mut self, reader: Reader, go: impl FnOnce(&mut Self)) -> (Self, Vec<Draft>) {
        let count = self.cursor.drafts.len();
        let drafts = std::mem::take(&mut self.cursor.drafts);
        let cursor = Cursor { drafts, ..Cursor::new(self.text, self.cursor.options) };
        let mut fork = Self { text: self.text, reader, cursor, seen: self.seen.fork() };
        go(&mut fork);
        let kept = if fork.seen.restarts == self.seen.restarts { count } else { 0 };
        let found = fork.cursor.drafts.split_off(kept);
        self.cursor.drafts = std::mem::take(&mut fork.cursor.drafts);
        // Calls that proved to be reasoning keep only their places.
        self.cursor.drafts.resize_with(count, Draft::default);
        (fork, found)
    }
}
