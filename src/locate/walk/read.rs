//! Has the planner read a value that the walk has come to.

use super::Walk;
use crate::markup::{Place, Surroundings};
use crate::plan::{Document, Effort, Ending, Setting, TooDeep};

/// A value, as far as it could be read.
pub struct Read {
    pub start: usize,
    pub document: Document,
    pub ending: Ending,
}

impl Read {
    pub fn end(&self) -> usize {
        self.document.state.pos
    }
}

impl Walk<'_, '_> {
    /// Reads the value at `start` as if the text ended at `limit`.
    pub(super) fn read(
        &mut self,
        start: usize,
        limit: usize,
        effort: Effort,
    ) -> Result<Read, TooDeep> {
        self.read_into(self.document(start), start, limit, effort)
    }

    /// The same, with a document that may have taken moves already.
    pub(super) fn read_into(
        &mut self,
        mut document: Document,
        start: usize,
        limit: usize,
        effort: Effort,
    ) -> Result<Read, TooDeep> {
        let ending =
            self.planner.read(self.text.until(limit), &mut document, self.pause, effort)?;
        Ok(Read { start, document, ending })
    }

    pub(super) fn document(&self, start: usize) -> Document {
        let setting = if self.walker.in_fence() { Setting::Fenced } else { Setting::Open };
        Document::new(self.text, start, setting).quoted(self.walker.reader.in_quote())
    }

    pub(super) fn place_at(&self, start: usize) -> Place {
        Surroundings::of(&self.walker.reader, self.text, start).place
    }
}
