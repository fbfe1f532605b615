//! Settles one window: the rest of a long value, the choice of the answer, and the text around it.

use std::ops::Range;

use super::{Engine, Round};
use crate::engine::around::{Around, Stretch, Tail};
use crate::lexicon::Zone;
use crate::locate::{self, Demands, Fits, Keep, Order, Selection, Survey};
use crate::plan::{Document, Effort, Ending, TooDeep};
use crate::record::Edit;
use crate::rule::Rule;
use crate::text::{Text, count_back, is_space};

/// What the steps of settling a window share.
struct Window<'a> {
    text: Text<'a>,
    edits: &'a mut Vec<Edit>,
    /// The doubt about what directly follows the value.
    doubt: Option<Rule>,
}

/// Nothing is decided close to the end of a window, where a cue could be out of sight.
struct Bounds {
    /// No candidate starts at or after here.
    stop: usize,
    /// No value is read further.
    pause: usize,
}

impl<A: Around> Engine<A> {
    /// Returns whether the input is all settled.
    pub(super) fn settle(
        &mut self,
        text: Text,
        is_last: bool,
        fits: Fits,
        edits: &mut Vec<Edit>,
    ) -> Result<bool, TooDeep> {
        if let Some(rule) = self.dropping {
            edits.push(Edit::new(rule, self.settled..text.len(), ""));
            self.settled = text.len();
            return Ok(is_last);
        }
        let Bounds { stop, pause } = if is_last {
            Bounds { stop: text.len(), pause: usize::MAX }
        } else {
            Bounds { stop: self.horizon / 2, pause: self.horizon / 16 * 15 }
        };
        let mut window = Window { text, edits, doubt: None };
        if let Some(document) = self.unfinished.take() {
            self.resume_value(&mut window, document, pause)?;
            if self.unfinished.is_some() {
                return Ok(false);
            }
        }

        let mut survey = self.walker.walk(text, &mut self.planner, stop, pause)?;
        if survey.is_hopeless {
            return Ok(true);
        }
        let reached = self.walker.reader.pos;
        let is_done = is_last && reached >= text.len() && survey.unfinished.is_none();
        let walked = if is_done { None } else { Some(reached) };
        if self.answer.is_some() {
            self.judge_later_values(&mut window, &mut survey, walked);
        } else {
            self.choose_answer(&mut window, &mut survey, walked, fits);
        }

        let Some(answer) = &self.answer else {
            let passed = self.settled..reached;
            self.settled = reached;
            A::drop_passed(self.stretch(text, &survey, passed), window.edits);
            return Ok(is_done);
        };
        self.unfinished = survey.unfinished.take();
        if self.unfinished.is_some() || answer.is_joining {
            // The value goes on, so there is no tail to carry the doubt.
            if let Some(rule) = window.doubt {
                window.edits.push(Edit::new(rule, self.settled..self.settled, ""));
            }
            return Ok(is_done);
        }
        self.settle_tail(&mut window, &survey, walked);
        let gives_up = |edit: &Edit| edit.rule == Rule::SearchLimit && edit.span.end >= pause;
        if !is_done && window.edits.iter().any(gives_up) {
            self.dropping = Some(Rule::SearchLimit);
        }
        Ok(is_done)
    }

    /// Reads on in a value that an earlier window began. It may stay unfinished.
    fn resume_value(
        &mut self,
        window: &mut Window,
        mut document: Document,
        pause: usize,
    ) -> Result<(), TooDeep> {
        let ending = self.planner.read(window.text, &mut document, pause, Effort::Search)?;
        // Nothing has been settled in this round yet, and a copy would double its memory.
        *window.edits = std::mem::take(&mut document.edits);
        self.settled = document.state.pos;
        self.walker.reader.pos = self.settled;
        if ending == Ending::Paused {
            self.unfinished = Some(document);
            return Ok(());
        }
        window.doubt = self.walker.doubt_after(window.text, self.settled);
        if let Some(answer) = &mut self.answer {
            answer.demands.is_sealed = self.walker.in_fence() && window.doubt.is_none();
        }
        Ok(())
    }

    /// Settles the text up to the end of the last value that is kept, if there is any.
    fn choose_answer(
        &mut self,
        window: &mut Window,
        survey: &mut Survey,
        walked: Option<usize>,
        fits: Fits,
    ) {
        for selection in locate::select(window.text, survey, self.keep, walked, fits, A::rivals) {
            // With `Keep::All`, the value before this one is complete, and becomes a round.
            if self.answer.is_some() {
                let start = self.earlier.last().map_or(0, |value| value.range.end);
                self.settle_tail(window, survey, Some(selection.span.start));
                let range = start..self.settled;
                let edits = std::mem::take(window.edits);
                self.earlier.push(Round { base: 0, range, edits, advance: None });
            }
            self.settle_value(window, survey, selection);
        }
    }

    /// An earlier window has settled the answer, so the values here join its run or are dropped.
    fn judge_later_values(
        &mut self,
        window: &mut Window,
        survey: &mut Survey,
        walked: Option<usize>,
    ) {
        let Some(answer) = &mut self.answer else { return };
        let text = window.text;
        if answer.is_joining {
            self.settled =
                answer.extend_run(text, self.settled, &mut survey.candidates, walked, window.edits);
            window.doubt =
                if answer.is_joining { None } else { self.walker.doubt_after(text, self.settled) };
        }
        if survey.disowns_earlier {
            window.doubt = Some(Rule::RivalValue);
        }
        if survey.candidates.last().is_some_and(|last| last.is_paused()) {
            self.dropping = Some(Rule::RivalValue);
            survey.unfinished = None;
        }
        let mut rivals = Vec::new();
        let mut floor = 0;
        for other in &survey.candidates {
            if let Some(rule) = answer.rivalry(text, other, Order::Later, floor) {
                rivals.push((other.span.clone(), rule));
            }
            floor = other.span.end;
        }
        survey.add_rivals(rivals);
    }

    /// Settles the value and the text before it, and notes the doubt about what directly follows it.
    fn settle_value(&mut self, window: &mut Window, survey: &Survey, mut selection: Selection) {
        let head = self.stretch(window.text, survey, self.settled..selection.span.start);
        A::drop_head(head, &selection, window.edits);
        // The value's own edits may be many, so they stay in their vector.
        selection.edits.splice(..0, window.edits.drain(..));
        *window.edits = selection.edits;
        self.settled = selection.span.end;
        window.doubt = if selection.answer.is_joining {
            None
        } else if survey.is_partial {
            // It was chosen without a look at the rest of its window.
            Some(Rule::RivalValue)
        } else {
            selection.doubt_after.filter(|rule| !selection.doubts_before.contains(rule))
        };
        self.answer = Some(selection.answer);
    }

    /// Removes what follows the value, `until` some place or else to the end of the input.
    fn settle_tail(&mut self, window: &mut Window, survey: &Survey, until: Option<usize>) {
        let Window { text, doubt, .. } = *window;
        let start = self.settled;
        self.settled = until.unwrap_or(self.walker.reader.pos).max(start);
        let mut range = start..self.settled;
        let demands = self.answer.as_ref().map_or(Demands::default(), |answer| answer.demands);
        let mut tail = Tail { zone: Zone::After, demands, doubt, ended: None };
        if until.is_none() {
            // The final line break stays, as it would after a value with nothing around it.
            let marks_end = survey.marks.last().map_or(0, |(span, _)| span.end.min(range.end));
            let solid_end = range.end - count_back(&text.bytes[range.clone()], is_space);
            range.end = marks_end.max(solid_end);
            tail.ended = Some(&self.walker.reader);
        } else if self.keep == Keep::All {
            tail.zone = Zone::Between;
        }
        A::drop_tail(self.stretch(text, survey, range), tail, window.edits);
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
