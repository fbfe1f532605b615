//! Settles the input one window at a time.
//!
//! Where a window starts depends only on the bytes before it, and every window but the last is
//! exactly a horizon long. So a stream in any chunks and a whole slice take the same decisions.

mod settle;

use std::marker::PhantomData;
use std::ops::Range;

use super::around::{Accounted, Around};
use super::syntax::{Syntax, Wanted};
use crate::locate::{Answer, Keep, Walker};
use crate::outcome::Error;
use crate::plan::{Document, Planner, TooDeep};
use crate::record::Edit;
use crate::rule::Rule;
use crate::text::{Invalid, Text, count, count_back, is_space};

/// Settled input that the next window starts with, for the cues that look back.
const CONTEXT: usize = 512;
/// Under a short horizon, the context is at most one of so many parts of a window.
const CONTEXT_SHARE: usize = 8;

/// In an input of several windows, each ends early at so many edits, which bounds memory.
const MOST_EDITS: usize = 100_000;
/// Such a window also ends at so many candidates, and any window in a run of so many values.
const MOST_CANDIDATES: usize = 8_000;
/// A window that is all of a long input may hold this many times as much.
const ROOM_IN_WHOLE: usize = 40;

pub struct Engine<A = Accounted> {
    around: PhantomData<A>,
    syntax: Syntax,
    planner: Planner,
    walker: Walker,
    horizon: usize,
    keep: Keep,
    /// With `Keep::All`, the values before the one that is being settled.
    earlier: Vec<Round>,
    /// The offset of the window in the whole input.
    base: u64,
    /// The part of the window before here is settled.
    settled: usize,
    /// Windows overlap, so each takes over what the last has checked for UTF-8.
    invalid: Invalid,
    checked_until: usize,
    answer: Option<Answer>,
    /// The value, while it is longer than a window.
    unfinished: Option<Document>,
    /// All the rest is dropped under this rule, since it is a part of something that has no end in sight.
    dropping: Option<Rule>,
    /// Where nesting passed the limit. No round is possible after that.
    too_deep_at: Option<u64>,
}

/// What one window settled. Positions are in that window.
pub struct Round {
    pub base: u64,
    pub range: Range<usize>,
    pub edits: Vec<Edit>,
    /// Where the next window starts, unless the input is all settled.
    pub advance: Option<usize>,
}

impl Engine {
    /// An engine whose window is all of the input.
    pub fn whole(syntax: &Syntax, keep: Keep) -> Self {
        let mut engine = Self { horizon: usize::MAX, keep, ..Self::new(syntax) };
        match keep {
            Keep::Best => {
                engine.planner.most_edits = ROOM_IN_WHOLE * MOST_EDITS;
                engine.walker.quota.in_all = ROOM_IN_WHOLE * MOST_CANDIDATES;
            }
            Keep::All => engine.walker.quota.in_run = usize::MAX,
        }
        engine
    }
}

impl<A: Around> Engine<A> {
    pub fn new(syntax: &Syntax) -> Self {
        let mut walker = Walker::new();
        walker.quota.in_run = MOST_CANDIDATES;
        walker.is_hasty = syntax.is_hasty;
        Self {
            around: PhantomData,
            syntax: *syntax,
            horizon: syntax.tuning.horizon,
            keep: Keep::Best,
            earlier: Vec::new(),
            planner: syntax.planner(),
            walker,
            base: 0,
            settled: 0,
            invalid: Invalid::none(),
            checked_until: 0,
            answer: None,
            unfinished: None,
            dropping: None,
            too_deep_at: None,
        }
    }

    pub fn horizon(&self) -> usize {
        self.horizon
    }

    /// A round for each value of the input, with no white space at its ends.
    pub fn values(mut self, input: &[u8], wanted: Wanted) -> Result<Vec<Round>, Error> {
        let last = self.round(input, wanted)?;
        let mut values = self.earlier;
        let start = values.last().map_or(0, |value| value.range.end);
        values.push(Round { range: start..last.range.end, ..last });
        for Round { range, edits, .. } in &mut values {
            let text = &input[range.clone()];
            let start = range.start + count(text, is_space);
            let end = range.end - count_back(text, is_space);
            range.start = edits.first().map_or(start, |first| first.span.start.min(start));
            range.end = edits.last().map_or(end, |last| last.span.end.max(end));
        }
        Ok(values)
    }

    /// `input` starts where the last round said. It is all that remains, or longer than the horizon.
    pub fn round(&mut self, input: &[u8], wanted: Wanted) -> Result<Round, Error> {
        let is_last = input.len() <= self.horizon();
        let window = &input[..input.len().min(self.horizon())];
        let mut invalid = std::mem::take(&mut self.invalid);
        let checked_until = invalid.check(window, std::mem::take(&mut self.checked_until));
        self.planner.guide = (wanted.guide)();
        if !is_last {
            self.planner.most_edits = MOST_EDITS;
            self.walker.quota.in_all = MOST_CANDIDATES;
        }
        let start = self.settled;
        let mut edits = Vec::new();
        let text = Text::new(window, &invalid);
        let is_done = match self.settle(text, is_last, wanted.fits, &mut edits) {
            Ok(is_done) => is_done,
            Err(TooDeep(at)) => {
                let at = self.base + at as u64;
                self.too_deep_at = Some(at);
                return Err(Error::too_deep(self.planner.max_depth(), at));
            }
        };
        if is_done && self.answer.is_none() {
            let is_blank = self.base == 0 && window.iter().all(|&byte| is_space(byte));
            return Err(Error::no_value(is_blank, self.walker.reader.is_open()));
        }
        let earlier = self.earlier.iter_mut().flat_map(|value| &mut value.edits);
        for comment in earlier.chain(&mut edits).filter(|edit| edit.rule == Rule::Comment) {
            comment.rule = A::rule_for_comment(&window[comment.span.clone()]);
        }
        let context = CONTEXT.min(self.horizon / CONTEXT_SHARE);
        let advance = if is_done { None } else { Some(self.settled.saturating_sub(context)) };
        let round = Round { base: self.base, range: start..self.settled, edits, advance };
        if let Some(advance) = advance {
            self.invalid = invalid;
            self.checked_until = checked_until;
            self.rebase(advance);
        }
        Ok(round)
    }

    /// Fails if an earlier round has passed the limit of depth.
    pub fn check(&self) -> Result<(), Error> {
        match self.too_deep_at {
            Some(at) => Err(Error::too_deep(self.planner.max_depth(), at)),
            None => Ok(()),
        }
    }

    fn rebase(&mut self, by: usize) {
        self.base += by as u64;
        self.settled -= by;
        self.invalid.rebase(by);
        self.checked_until = self.checked_until.saturating_sub(by);
        self.planner.rebase(by);
        self.walker.rebase(by);
        if let Some(document) = &mut self.unfinished {
            document.rebase(by);
        }
    }
}
