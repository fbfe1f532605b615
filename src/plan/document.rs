//! One document being read: its state, its edits so far, and what it has shown of its habits.

use super::Ending;
use super::habits::Habits;
use super::search::Anchor;
use super::style::{Setting, Style};
use crate::grammar::{self, Expect, Inside, Move, State};
use crate::record::Edit;
use crate::rule::{Rule, RuleSet};
use crate::text::Text;

pub struct Document {
    pub state: State,
    /// In the order they were made, until `settle` sorts them.
    pub edits: Vec<Edit>,
    pub(super) style: Style,
    pub(super) habits: Habits,
    /// Only while a guide steers its searches, which is for its first window.
    pub(super) anchor: Option<Anchor>,
}

impl Document {
    pub fn new(text: Text, start: usize, setting: Setting) -> Self {
        Self {
            state: State::new(start),
            edits: Vec::new(),
            style: Style::of(text, start, setting),
            habits: Habits::default(),
            anchor: None,
        }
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
        match self.state.at_item() {
            Some(start) if self.state.expect.lacks_value() && start.pos >= floor => {
                self.rewind(start)
            }
            _ => self.state.item = None,
        }
    }

    /// Moves on to a window that starts `by` bytes later, once the edits have been taken.
    pub fn rebase(&mut self, by: usize) {
        self.style.start = 0;
        self.anchor = None;
        let state = &mut self.state;
        state.pos -= by;
        state.edits = 0;
        // Only an item of which nothing has been settled can still be dropped.
        match &mut state.item {
            Some(item) if state.expect.is_first() => {
                item.pos = state.pos;
                item.edits = 0;
            }
            _ => state.item = None,
        }
    }

    /// Closes all that is open where `text` ends.
    pub(super) fn close(&mut self, text: Text, rule: Rule) -> Ending {
        if !grammar::close(text, &self.state, rule, &mut self.edits) {
            return Ending::Stuck;
        }
        self.state.pos = text.len();
        self.state.expect = Expect::End;
        self.state.inside = Inside::Nothing;
        Ending::Cut
    }

    /// Puts the edits in order, and decides the backslashes read since `start`.
    pub(super) fn settle(&mut self, text: Text, start: usize) {
        let mut used = RuleSet::default();
        let mut is_in_order = true;
        let mut previous = None;
        for edit in &self.edits {
            used.insert(edit.rule);
            let current = Some(order(edit));
            is_in_order &= previous < current;
            previous = current;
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

#[inline]
fn order(edit: &Edit) -> (usize, usize) {
    (edit.span.start, edit.span.end)
}
