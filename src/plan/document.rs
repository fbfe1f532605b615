//! One document being read: its state, its edits so far, and what it has shown of its habits.

use super::Ending;
use super::habits::Habits;
use super::search::Anchor;
use crate::grammar::{self, Expect, Inside, Move, State};
use crate::record::Edit;
use crate::rule::{Rule, RuleSet};
use crate::text::*;

pub struct Document {
    pub state: State,
    /// In the order they were made, until `settle` sorts them.
    pub edits: Vec<Edit>,
    pub(super) style: Style,
    pub(super) habits: Habits,
    /// Only while a guide steers its searches, which is for its first window.
    pub(super) anchor: Option<Anchor>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Setting {
    Fenced,
    Open,
}

/// What the start of a document says about the rest.
pub(super) struct Style {
    pub setting: Setting,
    /// Its first bytes up to the first colon, without white space; a restart repeats them.
    opening: [u8; 32],
    opening_len: usize,
    pub start: usize,
    pub is_list: bool,
    /// The indentation of one level, or 0 if it shows none.
    pub indent: usize,
}

impl Style {
    fn of(text: Text, start: usize, setting: Setting) -> Self {
        let head = text.ahead(start, 96);
        let (mut opening, mut opening_len) = ([0; 32], 0);
        let keyed = &head[..memchr::memchr(b':', head).map_or(0, |colon| colon + 1)];
        let solid = keyed.iter().filter(|&&byte| !is_space(byte));
        for (index, &byte) in solid.take(opening.len()).enumerate() {
            opening[index] = byte;
            opening_len = index + 1;
        }
        let indent = match skip(head.get(1..).unwrap_or_default(), is_blank) {
            [b'\n', line @ ..] => {
                let own = count(last_line(text.behind(start, 96)), is_blank);
                let inner = count(line, is_blank);
                // A lone space before the opener is common, and is not a margin.
                inner.saturating_sub(if own == 1 { 0 } else { own })
            }
            _ => 0,
        };
        Self { setting, opening, opening_len, start, is_list: head.starts_with(b"["), indent }
    }

    /// Whether the document starts again at `at`.
    #[inline]
    pub fn restarts(&self, text: Text, at: usize) -> bool {
        let may_match = |next| next == self.opening[1] || next == self.opening[0] || is_space(next);
        text.get(at + 1).is_some_and(may_match) && self.has_opening_at(text, at)
    }

    pub fn has_bare_keys(&self) -> bool {
        !self.opening.contains(&b'"')
    }

    fn has_opening_at(&self, text: Text, at: usize) -> bool {
        let opening = &self.opening[..self.opening_len];
        let solid = text.ahead(at, 96).iter().filter(|&&byte| !is_space(byte));
        at > self.start
            && matches!(opening, [b'{' | b'[', ..])
            && solid.take(opening.len()).eq(opening)
    }
}

impl Document {
    pub fn new(text: Text, start: usize, setting: Setting) -> Self {
        let (style, habits) = (Style::of(text, start, setting), Habits::default());
        Self { state: State::new(start), edits: Vec::new(), style, habits, anchor: None }
    }

    /// For a document that may stand in a block quote.
    pub fn quoted(mut self, is_quoted: bool) -> Self {
        self.state.is_quoted = is_quoted;
        self
    }

    pub fn take(&mut self, next: Move) {
        self.edits.extend(self.state.apply(next));
    }

    pub fn rewind(&mut self, to: State) {
        self.edits.truncate(to.edits);
        self.state = to;
    }

    /// Steps back for a pause, no further than `floor`, to where the least must be settled.
    pub(super) fn step_back(&mut self, checkpoint: State, floor: usize) {
        if checkpoint.pos >= floor {
            self.rewind(checkpoint);
        }
        let state = &self.state;
        let waits = state.expect.is_pending() || state.expect.is_first();
        match state.at_item() {
            Some(start) if waits && start.pos >= floor => self.rewind(start),
            _ => self.state.item = None,
        }
    }

    /// Moves on to a window that starts `by` bytes later, once the edits have been taken.
    pub fn rebase(&mut self, by: usize) {
        self.style.start = 0;
        self.anchor = None;
        let state = &mut self.state;
        (state.pos, state.edits) = (state.pos - by, 0);
        state.item = state.item.filter(|_| state.expect.is_first());
        if let Some(item) = &mut state.item {
            (item.pos, item.edits) = (state.pos, 0);
        }
    }

    pub(super) fn close(&mut self, text: Text, rule: Rule) -> Ending {
        if !grammar::close(text, &self.state, rule, &mut self.edits) {
            return Ending::Stuck;
        }
        (self.state.pos, self.state.expect) = (text.len(), Expect::End);
        self.state.inside = Inside::Nothing;
        Ending::Cut
    }

    /// Puts the edits in order, and decides the backslashes read since `start`.
    pub(super) fn settle(&mut self, text: Text, start: usize) {
        let (mut used, mut end, mut is_in_order) = (RuleSet::default(), None, true);
        for edit in &self.edits {
            used.insert(edit.rule);
            is_in_order &= end.replace((edit.span.start, edit.span.end)) < end;
        }
        if !is_in_order {
            put_in_order(&mut self.edits);
        }
        self.decide_backslashes(text, start, used);
    }
}

/// Sorts edits from the order in which they were made into that of the text.
#[inline]
pub fn put_in_order(edits: &mut Vec<Edit>) {
    let order = |edit: &Edit| (edit.span.start, edit.span.end);
    if edits.is_sorted_by(|earlier, later| order(earlier) < order(later)) {
        return;
    }
    edits.sort_by_key(order);
    // A full-width comma is rewritten first and may prove to be trailing later.
    edits.dedup_by(|later, earlier| {
        let replaces = later.rule == Rule::TrailingComma && later.span == earlier.span;
        if replaces {
            std::mem::swap(later, earlier);
        }
        replaces
    });
}
