//! The text of one choice: how much of it may go out now, and what becomes of the rest.

use std::ops::Range;

use crate::calls::field::Field;
use crate::calls::in_text;
use crate::calls::joined::Joined;
use crate::calls::so_far::is_overspent;
use crate::gate::Options;
use crate::tools::Tools;

/// Which text waits for the end signal.
#[derive(Clone)]
pub enum Hold {
    Nothing,
    /// All from the first call on, and an end that may start one.
    Calls(Tools),
    All(Option<Tools>),
}

impl Hold {
    pub fn for_all(&self) -> Self {
        Self::All(self.tools().cloned())
    }

    fn tools(&self) -> Option<&Tools> {
        match self {
            Self::Calls(tools) | Self::All(Some(tools)) => Some(tools),
            _ => None,
        }
    }
}

/// What the verdict does to the text that waited.
#[derive(Clone, PartialEq)]
pub enum Change {
    Nothing,
    RemoveCalls,
    Replace(String),
}

pub struct HeldText {
    hold: Hold,
    text: Joined,
    /// The text before here may go out.
    released: usize,
    has_call: bool,
    /// How many bytes have been read in looking for one.
    spent: usize,
    removed: Vec<Range<usize>>,
    replacement: Option<String>,
}

impl HeldText {
    pub fn new(hold: &Hold) -> Self {
        let (hold, text, removed) = (hold.clone(), Joined::default(), Vec::new());
        Self { hold, text, released: 0, has_call: false, spent: 0, removed, replacement: None }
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

    /// Adds a JSON string, and gives its place.
    pub fn push(&mut self, fragment: Field) -> Range<usize> {
        let start = self.len();
        self.text.push(fragment);
        let text = self.text.as_str();
        match &self.hold {
            Hold::Nothing => self.released = text.len(),
            Hold::Calls(_) if self.has_call || text.len() == start => {}
            Hold::Calls(_) if self.released == start && in_text::goes_on_plainly(text, start) => {
                self.released = text.len()
            }
            Hold::Calls(_) if !is_overspent(self.spent, text.len()) => self.look_for_calls(),
            _ => {}
        }
        start..self.len()
    }

    fn look_for_calls(&mut self) {
        let (text, written) = (self.text.as_str(), self.read());
        self.has_call = written.calls_from.is_some() || !written.drafts.is_empty();
        let calls_from = written.calls_from.unwrap_or(if self.has_call { 0 } else { text.len() });
        let decided = &text[..floor(text, calls_from.min(in_text::undecided_from(text, true)))];
        if !decided.trim().is_empty() {
            self.released = self.released.max(decided.len());
        }
        self.spent += text.len();
    }

    fn read(&self) -> in_text::Written {
        let mut options = Options::new();
        options.calls.tools = self.hold.tools().cloned();
        in_text::read(self.text.as_str(), &options)
    }

    /// Lets all the rest go.
    pub fn settle(&mut self, change: &Change) {
        let (text, all) = (self.text.as_str(), self.released..self.len());
        match change {
            _ if all.is_empty() => {}
            Change::Nothing => {}
            Change::Replace(new) => {
                self.removed.push(all);
                self.replacement = Some(new.clone());
            }
            Change::RemoveCalls => {
                let in_text::Written { mut markup, calls_from, .. } = self.read();
                let from = floor(text, calls_from.unwrap_or(0).max(all.start));
                markup.retain(|span| span.end > from);
                markup.iter_mut().for_each(|span| span.start = span.start.max(from));
                // No server takes a text of only white space back.
                if in_text::without_markup(text, all.clone(), &markup).trim().is_empty() {
                    markup = vec![all];
                }
                self.removed = markup;
            }
        }
        self.released = self.len();
    }

    /// Takes off the start of `span` what may go out, and gives that as the client is to see it.
    pub fn take(&mut self, span: &mut Range<usize>) -> String {
        let taken = span.start..self.released.clamp(span.start, span.end);
        span.start = taken.end;
        match self.replacement.take_if(|_| !taken.is_empty()) {
            Some(replacement) => replacement,
            None => in_text::without_markup(self.text.as_str(), taken, &self.removed),
        }
    }
}

fn floor(text: &str, at: usize) -> usize {
    (0..=at.min(text.len())).rev().find(|&at| text.is_char_boundary(at)).unwrap_or(0)
}
