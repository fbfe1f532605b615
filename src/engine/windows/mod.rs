//! Settles the input one window at a time.
//!
//! Where a window starts depends only on the bytes before it, and every window but the last is
//! exactly a horizon long. So a stream in any chunks and a whole slice take the same decisions.

use std::iter::once;
use std::marker::PhantomData;
use std::ops::Range;

use super::around::{Accounted, Around, Stretch, Tail};
use super::syntax::{Syntax, Wanted};
use crate::lexicon::Zone;
use crate::locate::{self, Answer, Demands, Fits, Keep, Selection, Survey, Walker};
use crate::outcome::Error;
use crate::plan::{Document, Effort, Ending, Planner, TooDeep};
use crate::record::Edit;
use crate::rule::Rule;
use crate::text::{Invalid, Text, count, count_back, is_space};

/// Settled input that the next window starts with, for the cues that look back.
const CONTEXT: usize = 512;

/// An input of several windows settles early where it is this dense, which bounds memory.
const MOST_EDITS: usize = 100_000;
/// Any input does so within a run of this many values.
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
    /// One whose window is all of the input.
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
            (self.planner.most_edits, self.walker.quota.in_all) = (MOST_EDITS, MOST_CANDIDATES);
        }
        let (start, mut edits) = (self.settled, Vec::new());
        let is_done =
            match self.settle(Text::new(window, &invalid), is_last, wanted.fits, &mut edits) {
                Ok(is_done) => is_done,
                Err(TooDeep(at)) => {
                    let at = *self.too_deep_at.insert(self.base + at as u64);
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
        let advance =
            (!is_done).then(|| self.settled.saturating_sub(CONTEXT.min(self.horizon() / 8)));
        let round = Round { base: self.base, range: start..self.settled, edits, advance };
        if let Some(advance) = advance {
            self.invalid = invalid;
            self.checked_until = checked_until;
            self.rebase(advance);
        }
        Ok(round)
    }

    pub fn check(&self) -> Result<(), Error> {
        let limit = self.planner.max_depth();
        self.too_deep_at.map_or(Ok(()), |at| Err(Error::too_deep(limit, at)))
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
        if let Some(rule) = self.dropping {
            edits.push(Edit::new(rule, self.settled..text.len(), ""));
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
        if survey.is_hopeless {
            return Ok(true);
        }
        let is_last =
            is_last && self.walker.reader.pos >= text.len() && survey.unfinished.is_none();
        let walked = (!is_last).then_some(self.walker.reader.pos);
        match &mut self.answer {
            None => {
                for selection in
                    locate::select(text, &mut survey, self.keep, walked, fits, A::rivals)
                {
                    if self.answer.is_some() {
                        let start = self.earlier.last().map_or(0, |value| value.range.end);
                        self.settle_tail(text, &survey, doubt, Some(selection.span.start), edits);
                        let (range, edits) = (start..self.settled, std::mem::take(edits));
                        self.earlier.push(Round { base: 0, range, edits, advance: None });
                    }
                    doubt = self.settle_value(text, &survey, selection, edits);
                }
                if self.answer.is_none() {
                    let passed = self.settled..self.walker.reader.pos;
                    self.settled = passed.end;
                    A::drop_passed(self.stretch(text, &survey, passed), edits);
                    return Ok(is_last);
                }
            }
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
                    self.dropping = Some(Rule::RivalValue);
                    survey.unfinished = None;
                }
                let floors =
                    once(0).chain(survey.candidates.iter().map(|earlier| earlier.span.end));
                let rival = |(other, floor): (&locate::Candidate, usize)| {
                    Some((other.span.clone(), answer.rivalry(text, other, true, floor)?))
                };
                let rivals = Vec::from_iter(survey.candidates.iter().zip(floors).filter_map(rival));
                survey.add_rivals(rivals);
            }
        }
        self.unfinished = survey.unfinished.take();
        if self.unfinished.is_some() || self.answer.as_ref().is_some_and(|answer| answer.joining) {
            edits.extend(doubt.map(|rule| Edit::new(rule, self.settled..self.settled, "")));
        } else {
            let until = (!is_last).then_some(self.walker.reader.pos);
            self.settle_tail(text, &survey, doubt, until, edits);
            let gives_up = |edit: &Edit| edit.rule == Rule::SearchLimit && edit.span.end >= pause;
            if !is_last && edits.iter().any(gives_up) {
                self.dropping = Some(Rule::SearchLimit);
            }
        }
        Ok(is_last)
    }

    /// Settles the value and the text before it. Gives the doubt about what directly follows it.
    fn settle_value(
        &mut self,
        text: Text,
        survey: &Survey,
        mut selection: Selection,
        edits: &mut Vec<Edit>,
    ) -> Option<Rule> {
        let head = self.stretch(text, survey, self.settled..selection.span.start);
        A::drop_head(head, &selection, edits);
        selection.edits.splice(..0, edits.drain(..));
        *edits = selection.edits;
        self.settled = selection.span.end;
        if self.answer.insert(selection.answer).joining {
            None
        } else if survey.is_partial {
            // It was chosen without a look at the rest of its window.
            Some(Rule::RivalValue)
        } else {
            selection.doubt_after.filter(|rule| !selection.doubts_before.contains(rule))
        }
    }

    /// Removes what follows the value, `until` some place or else to the end of the input.
    fn settle_tail(
        &mut self,
        text: Text,
        survey: &Survey,
        doubt: Option<Rule>,
        until: Option<usize>,
        edits: &mut Vec<Edit>,
    ) {
        let demands = self.answer.as_ref().map_or(Demands::default(), |answer| answer.demands);
        let start = self.settled;
        self.settled = until.unwrap_or(self.walker.reader.pos).max(start);
        let mut tail = start..self.settled;
        if until.is_none() {
            // The final line break stays, as it would after a value with nothing around it.
            let last_piece = survey.marks.last().map_or(0, |(span, _)| span.end.min(tail.end));
            tail.end = last_piece.max(tail.end - count_back(&text.bytes[tail.clone()], is_space));
        }
        let ended = until.is_none().then_some(&self.walker.reader);
        let zone =
            if until.is_some() && self.keep == Keep::All { Zone::Between } else { Zone::After };
        A::drop_tail(self.stretch(text, survey, tail), Tail { zone, demands, doubt, ended }, edits);
    }

    fn stretch<'a>(
        &'a self,
        text: Text<'a>,
        survey: &'a Survey,
        range: Range<usize>,
    ) -> Stretch<'a> {
        Stretch { text, survey, syntax: &self.syntax, range }
    }
}
