//! Settles the input one window at a time.
//!
//! Where a window starts depends only on the bytes before it, and every window but the last is
//! exactly a horizon long. So a stream in any chunks and a whole slice take the same decisions.

use std::ops::Range;

use crate::locate::{self, Answer, Demands, Fits, Survey, Walker};
use crate::outcome::Error;
use crate::plan::{Document, Effort, Ending, Planner, TooDeep};
use crate::record::Edit;
use crate::rule::Rule;
use crate::text::{Invalid, Text, count_back, is_space};

/// Settled input that the next window starts with, for the cues that look back.
const CONTEXT: usize = 512;

/// An input of several windows settles early where it is this dense, which bounds memory.
const MOST_EDITS: usize = 100_000;
/// Any input does so within a run of this many values.
const MOST_CANDIDATES: usize = 8_000;

pub struct Engine {
    planner: Planner,
    walker: Walker,
    /// The offset of the window in the whole input.
    base: u64,
    /// The part of the window before here is settled.
    settled: usize,
    answer: Option<Answer>,
    /// The value, while it is longer than a window.
    unfinished: Option<Document>,
    /// A later value is being dropped, and so is all that follows it.
    dropping: bool,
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

#[derive(Debug)]
pub enum Failure {
    TooDeep { limit: usize, at: u64 },
    NoValue { is_blank: bool, is_cut: bool },
}

#[doc(hidden)]
impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::TooDeep { limit, at } => Self::too_deep(limit, at),
            Failure::NoValue { is_blank, is_cut } => Self::no_value(is_blank, is_cut),
        }
    }
}

impl Engine {
    pub fn new(planner: Planner) -> Self {
        let mut walker = Walker::new();
        walker.quota.in_run = MOST_CANDIDATES;
        Self {
            planner,
            walker,
            base: 0,
            settled: 0,
            answer: None,
            unfinished: None,
            dropping: false,
            too_deep_at: None,
        }
    }

    pub fn horizon(&self) -> usize {
        self.planner.tuning.horizon
    }

    /// `input` starts where the last round said. It is all that remains, or longer than the horizon.
    pub fn round(&mut self, input: &[u8], fits: Fits) -> Result<Round, Failure> {
        let is_last = input.len() <= self.horizon();
        let window = &input[..input.len().min(self.horizon())];
        let invalid = Invalid::of(window);
        if !is_last {
            (self.planner.most_edits, self.walker.quota.in_all) = (MOST_EDITS, MOST_CANDIDATES);
        }
        let (start, mut edits) = (self.settled, Vec::new());
        let is_done = match self.settle(Text::new(window, &invalid), is_last, fits, &mut edits) {
            Ok(is_done) => is_done,
            Err(TooDeep(at)) => {
                let at = *self.too_deep_at.insert(self.base + at as u64);
                return Err(Failure::TooDeep { limit: self.planner.max_depth(), at });
            }
        };
        if is_done && self.answer.is_none() {
            let is_blank = self.base == 0 && window.iter().all(|&byte| is_space(byte));
            return Err(Failure::NoValue { is_blank, is_cut: self.walker.reader.is_open() });
        }
        let advance =
            (!is_done).then(|| self.settled.saturating_sub(CONTEXT.min(self.horizon() / 8)));
        let round = Round { base: self.base, range: start..self.settled, edits, advance };
        if let Some(advance) = advance {
            self.rebase(advance);
        }
        Ok(round)
    }

    pub fn check(&self) -> Result<(), Failure> {
        let limit = self.planner.max_depth();
        self.too_deep_at.map_or(Ok(()), |at| Err(Failure::TooDeep { limit, at }))
    }

    fn rebase(&mut self, by: usize) {
        self.base += by as u64;
        self.settled -= by;
        self.planner.rebase(by);
        self.walker.rebase(by);
        if let Some(document) = &mut self.unfinished {
            document.rebase(by);
        }
    }

    /// Returns whether the input is all settled.
    fn settle(
        &mut self,
        text: Text,
        is_last: bool,
        fits: Fits,
        edits: &mut Vec<Edit>,
    ) -> Result<bool, TooDeep> {
        // Nothing is decided close to the end of a window, where a cue could be out of sight.
        let (stop, pause) = if is_last {
            (text.len(), usize::MAX)
        } else {
            (self.horizon() / 2, self.horizon() / 16 * 15)
        };
        if self.dropping {
            edits.push(Edit::new(Rule::RivalValue, self.settled..text.len(), ""));
            self.settled = text.len();
            return Ok(is_last);
        }
        let mut doubt = None;
        if let Some(mut document) = self.unfinished.take() {
            let ending = self.planner.read(text, &mut document, pause, Effort::Search)?;
            // Nothing has been settled in this round yet, and a copy would double its memory.
            *edits = std::mem::take(&mut document.edits);
            (self.settled, self.walker.reader.pos) = (document.state.pos, document.state.pos);
            if ending == Ending::Paused {
                self.unfinished = Some(document);
                return Ok(false);
            }
            doubt = self.walker.doubt_after(text, self.walker.reader.pos);
            if let Some(answer) = &mut self.answer {
                answer.demands.is_sealed = self.walker.in_fence() && doubt.is_none();
            }
        }

        let mut survey = self.walker.walk(text, &mut self.planner, stop, pause)?;
        let is_last =
            is_last && self.walker.reader.pos >= text.len() && survey.unfinished.is_none();
        let walked = (!is_last).then_some(self.walker.reader.pos);
        match &mut self.answer {
            None => match locate::select(text, &mut survey, walked, fits) {
                Some(mut selection) => {
                    survey.add_rivals(selection.rivals);
                    let head = self.settled..selection.span.start;
                    let last = head.end.saturating_sub(1);
                    let doubts = selection.doubts_before.iter().map(|&rule| (last..last, rule));
                    // The lead-in may start in the context that the last window left.
                    let doubts: Vec<_> =
                        doubts.chain(survey.words_before(text, 0..head.end)).collect();
                    doubt = match selection.answer.joining {
                        true => None,
                        // It was chosen without a look at the rest of its window.
                        false if survey.is_partial => Some(Rule::RivalValue),
                        false => selection
                            .doubt_after
                            .filter(|rule| !selection.doubts_before.contains(rule)),
                    };
                    locate::dismiss(text, head, &survey.marks, &doubts, edits);
                    selection.edits.splice(..0, edits.drain(..));
                    *edits = selection.edits;
                    (self.settled, self.answer) = (selection.span.end, Some(selection.answer));
                }
                None => {
                    locate::dismiss(
                        text,
                        self.settled..self.walker.reader.pos,
                        &survey.marks,
                        &[],
                        edits,
                    );
                    self.settled = self.walker.reader.pos;
                    return Ok(is_last);
                }
            },
            Some(answer) => {
                if answer.joining {
                    self.settled = locate::extend_run(
                        text,
                        answer,
                        self.settled,
                        &mut survey.candidates,
                        walked,
                        edits,
                    );
                    doubt = self.walker.doubt_after(text, self.settled).filter(|_| !answer.joining);
                }
                if survey.disowns_earlier {
                    doubt = Some(Rule::RivalValue);
                }
                if survey.candidates.last().is_some_and(|last| last.ending == Ending::Paused) {
                    (self.dropping, survey.unfinished) = (true, None);
                }
                let rival = |other: &locate::Candidate| {
                    Some((other.span.clone(), answer.rivalry(text, other, true, 0)?))
                };
                survey.add_rivals(Vec::from_iter(survey.candidates.iter().filter_map(rival)));
            }
        }
        self.settle_tail(text, survey, doubt, is_last, edits);
        Ok(is_last)
    }

    /// Removes what was walked after the value, unless the value goes on in the next window.
    fn settle_tail(
        &mut self,
        text: Text,
        mut survey: Survey,
        doubt: Option<Rule>,
        is_last: bool,
        edits: &mut Vec<Edit>,
    ) {
        self.unfinished = survey.unfinished.take();
        let (joining, demands) = self
            .answer
            .as_ref()
            .map_or((false, Demands::default()), |answer| (answer.joining, answer.demands));
        let (start, end) = (self.settled, self.walker.reader.pos.max(self.settled));
        if joining || self.unfinished.is_some() {
            edits.extend(doubt.map(|rule| Edit::new(rule, start..start, "")));
            return;
        }
        // The final line break stays, as it would after a value with nothing around it.
        let space = if is_last { count_back(&text.bytes[start..end], is_space) } else { 0 };
        let last_piece = survey.marks.last().map_or(0, |(span, _)| span.end.min(end));
        let tail = start..(end - space).max(last_piece);
        let mut doubts =
            survey.doubts(text, tail.clone(), demands, is_last.then_some(&self.walker.reader));
        if let Some(rule) = doubt.filter(|&rule| doubts.iter().all(|&(_, other)| other != rule)) {
            let next = text.skip_space(start);
            doubts.insert(0, (next..next, rule));
        }
        locate::dismiss(text, tail, &survey.marks, &doubts, edits);
        self.settled = end;
    }
}
