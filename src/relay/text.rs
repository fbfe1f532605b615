//! The text of one choice: how much of it may go out now, and what becomes of the rest.

use std::ops::Range;
use std::sync::Arc;

use crate::calls::field::Field;
use crate::calls::in_text::{self, Follower};
use crate::calls::joined::Joined;
use crate::gate::Options;
use crate::text::Slice;

/// The text of one choice so far.
pub struct HeldText {
    hold: Hold,
    text: Joined,
    /// Looks for calls. It is made with the first text, since many replies have none.
    follower: Option<Box<Follower>>,
    /// The text before here may go out.
    released: usize,
    /// The text before here has gone out through `take_released`.
    taken: usize,
    /// The spans that the verdict has taken out.
    removed: Vec<Range<usize>>,
    /// What goes out, once, in place of the text that waited.
    replacement: Option<String>,
}

/// Which text waits for the end signal.
#[derive(Clone)]
pub enum Hold {
    Nothing,
    /// All from the first call on, and an end that may start one, such as `<tool_c`.
    Calls(Arc<Options>),
    All,
}

/// What the verdict does to the text that waited.
#[derive(Clone)]
pub enum Change {
    Nothing,
    /// Takes out the calls that these options find.
    RemoveCalls(Arc<Options>),
    Replace(String),
}

impl Change {
    pub fn is_nothing(&self) -> bool {
        matches!(self, Self::Nothing)
    }
}

impl HeldText {
    pub fn new(hold: &Hold) -> Self {
        Self {
            hold: hold.clone(),
            text: Joined::default(),
            follower: None,
            released: 0,
            taken: 0,
            removed: Vec::new(),
            replacement: None,
        }
    }

    pub fn may_hold(&self) -> bool {
        !matches!(self.hold, Hold::Nothing)
    }

    pub fn joined(&self) -> &Joined {
        &self.text
    }

    pub fn len(&self) -> usize {
        self.text.as_str().len()
    }

    pub fn is_all_released(&self) -> bool {
        self.released == self.len()
    }

    /// Adds a JSON string, and gives its span in the text.
    pub fn push(&mut self, fragment: Field) -> Range<usize> {
        let start = self.len();
        self.text.push(fragment);
        let text = self.text.as_str();
        match &self.hold {
            Hold::Nothing => self.released = text.len(),
            Hold::Calls(options) if text.len() > start => {
                let follower = self.follower.get_or_insert_default();
                follower.follow(text, options);
                let plain_until =
                    follower.undecided_from().min(follower.calls_from().unwrap_or(usize::MAX));
                // White space waits for words, since no server takes it back alone in a history.
                if self.released > 0 || !text.part(..plain_until).trim_start().is_empty() {
                    self.released = self.released.max(plain_until);
                }
                if follower.has_call() {
                    self.hold = Hold::All;
                    self.follower = None;
                }
            }
            _ => {}
        }
        start..self.len()
    }

    /// Releases all the text that has waited, with the verdict's `change`.
    pub fn settle(&mut self, change: &Change) {
        let held = self.released..self.len();
        self.released = held.end;
        if held.is_empty() {
            return;
        }
        match change {
            Change::Nothing => {}
            Change::Replace(new) => {
                self.removed.push(held);
                self.replacement = Some(new.clone());
            }
            Change::RemoveCalls(options) => {
                let text = self.text.as_str();
                let markup = in_text::read(text, options).spans_of_calls(held.start);
                let is_emptied =
                    in_text::without_markup(text, held.clone(), &markup).trim().is_empty();
                self.removed = if is_emptied { vec![held] } else { markup };
            }
        }
    }

    /// Takes off the start of `span` what may go out, and gives that as the client is to see it.
    pub fn take(&mut self, span: &mut Range<usize>) -> String {
        let taken = span.start..self.released.clamp(span.start, span.end);
        span.start = taken.end;
        if !taken.is_empty()
            && let Some(replacement) = self.replacement.take()
        {
            return replacement;
        }
        in_text::without_markup(self.text.as_str(), taken, &self.removed)
    }

    /// All that may go out and has not yet, for a format whose text is not in blocks.
    pub fn take_released(&mut self) -> String {
        let mut unsent = self.taken..self.len();
        let released = self.take(&mut unsent);
        self.taken = unsent.start;
        released
    }
}

/// The texts of a whole response, as the client is to see them.
pub fn whole_texts<'t>(
    texts: impl Iterator<Item = Field<'t>>,
    change: &Change,
) -> std::vec::IntoIter<String> {
    let mut held = HeldText::new(&Hold::All);
    let spans = Vec::from_iter(texts.map(|text| held.push(text)));
    held.settle(change);
    Vec::from_iter(spans.into_iter().map(|mut span| held.take(&mut span))).into_iter()
}
