//! One pass over a reply that lists its markup and its candidates.
//!
//! The reader of markup hands over one piece at a time. `marks` takes fences and tags, and `text` what
//! could start a value. `bracketed` or `unbracketed` reads that value, and `add` lists it.

mod add;
mod bracketed;
mod marks;
mod read;
mod text;
mod unbracketed;

use super::context;
use super::survey::Survey;
use crate::markup::{Holds, Piece, Reader, Role, Side, marker};
use crate::plan::{Planner, TooDeep};
use crate::rule::Rule;
use crate::text::{Text, is_space, skip};

/// All that a walk carries from one window to the next.
pub struct Walker {
    pub reader: Reader,
    pub quota: Quota,
    /// The walk gives up at a bracket that the gate cannot pass.
    pub is_hasty: bool,
    /// There has been a candidate.
    pub(super) values_seen: bool,
    /// There has been one that could be the answer.
    answer_seen: bool,
    /// Brackets open in this paragraph's prose, or other signs of a broken document.
    pub(super) open_in_prose: usize,
    /// Something may still be open, such as a comment, and a later value may be inside it.
    pub(super) in_doubt: bool,
    /// Where the current block in another language ends, once that has been looked up.
    block_end: usize,
    /// Text before here was tried as a scalar in vain.
    tried_until: usize,
}

/// A walk stops early once it has found this many candidates.
#[derive(Clone, Copy)]
pub struct Quota {
    pub in_all: usize,
    /// Counts only candidates that stand back to back.
    pub in_run: usize,
}

/// A walk through one window.
struct Walk<'a, 't> {
    text: Text<'t>,
    walker: &'a mut Walker,
    planner: &'a mut Planner,
    survey: Survey,
    /// How many of the last candidates stand back to back.
    run: usize,
    start: usize,
    /// No candidate starts at or after here.
    stop: usize,
    /// No candidate is read further in this window.
    pause: usize,
}

impl Walker {
    pub fn new() -> Self {
        Self {
            reader: Reader::default(),
            quota: Quota { in_all: usize::MAX, in_run: usize::MAX },
            is_hasty: false,
            values_seen: false,
            answer_seen: false,
            open_in_prose: 0,
            in_doubt: false,
            block_end: 0,
            tried_until: 0,
        }
    }

    /// Walks until it passes `stop`. A candidate that starts before there is read up to `pause`.
    pub fn walk(
        &mut self,
        text: Text,
        planner: &mut Planner,
        stop: usize,
        pause: usize,
    ) -> Result<Survey, TooDeep> {
        let start = self.reader.pos;
        let mut survey = Survey::default();
        if self.in_fence() {
            survey.blocks.push(start..text.len());
        }
        let mut walk = Walk { text, walker: self, planner, survey, run: 0, start, stop, pause };
        while !walk.must_stop()
            && let Some(piece) = walk.walker.reader.next(text, stop)
        {
            walk.take(piece)?;
        }
        walk.survey.is_partial = walk.walker.reader.pos < stop && walk.survey.unfinished.is_none();
        Ok(walk.survey)
    }

    pub fn in_fence(&self) -> bool {
        self.reader.language().is_some()
    }

    /// What the text after a value that ends at `end` gives reason to doubt.
    pub fn doubt_after(&self, text: Text, end: usize) -> Option<Rule> {
        let tag = self.reader.scope().tag();
        let must_fill = self.in_fence() || tag.is_some();
        if must_fill && !context::fills(text, end) {
            return Some(Rule::Fragment);
        }
        if tag == Some(Holds::Part) && has_sibling_tag(context::after_filler(text, end)) {
            return Some(Rule::Fragment);
        }
        let doubt = context::doubt_after(text, end)?;
        let is_delimiter = self.reader.ends_delimited(skip(text.after(end), is_space));
        if is_delimiter { None } else { Some(doubt) }
    }

    /// Moves on to a window that starts `by` bytes later.
    pub fn rebase(&mut self, by: usize) {
        self.reader.rebase(by);
        self.tried_until = self.tried_until.saturating_sub(by);
        self.block_end = 0;
    }
}

impl Walk<'_, '_> {
    fn must_stop(&self) -> bool {
        let Quota { in_all, in_run } = self.walker.quota;
        let is_full = self.survey.candidates.len() >= in_all || self.run >= in_run;
        is_full || self.survey.unfinished.is_some() || self.survey.is_hopeless
    }

    fn take(&mut self, piece: Piece) -> Result<(), TooDeep> {
        match piece {
            Piece::Text => self.take_text()?,
            Piece::Label(span, role) => self.survey.labels.push((span, role)),
            Piece::EmptyLine => self.walker.open_in_prose = 0,
            Piece::Fence(span) => self.take_fence(span),
            Piece::Quote(span) => self.survey.marks.push((span, Rule::BlockQuote)),
            Piece::Reasoning(span) => {
                self.walker.in_doubt = false;
                self.survey.marks.push((span, Rule::Reasoning));
            }
            Piece::Unopened(span, closer) => self.take_unopened(span, &closer),
            Piece::Marker(span, marker) => self.take_marker(span, &marker),
        }
        Ok(())
    }
}

/// Whether `rest` starts with a closer and then another plain tag: `</args><note>`.
fn has_sibling_tag(rest: &[u8]) -> bool {
    let Some(closer) = marker(rest).filter(|closer| closer.side == Side::Closes) else {
        return false;
    };
    let Some(next) = marker(skip(&rest[closer.len..], is_space)) else { return false };
    !next.is_token && !matches!(next.role, Some(Role::Padding | Role::Reasoning))
}
