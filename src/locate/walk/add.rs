//! Lists a value that the walk has read as a candidate, with the doubts about it.

use std::cell::OnceCell;
use std::ops::Range;

use super::Walk;
use super::read::Read;
use crate::locate::candidate::{Candidate, Demands};
use crate::locate::context::{self, NEARBY};
use crate::locate::doubts::{MISPLACED, PART_OF_MORE, Sighting, UNLESS_LAST};
use crate::locate::opening::opener;
use crate::markup::{self, Place, Surroundings};
use crate::plan::Ending;
use crate::rule::Rule;
use crate::text::{Text, at_line_end, first_line, is_blank, is_space, skip, skip_back};

impl Walk<'_, '_> {
    pub(super) fn add(&mut self, read: Read, place: Place) {
        let text = self.text;
        let span = read.start..read.end();
        let Read { start, mut document, ending } = read;
        let is_slight = ending != Ending::Paused
            && opener(text.after(start)).is_some()
            && context::is_slight(&text.bytes[span.clone()]);
        let place = self.place_among_others(place, &span, is_slight);
        let around = Surroundings { place, ..Surroundings::of(&self.walker.reader, text, start) };
        let starts_block = around.is_fresh && self.walker.in_fence();
        let is_labelled = follows_label(text, start);
        // `see [1]` and `[x] done`, but not `The ids: [1]`
        let is_trivial = is_slight
            && place < Place::Line
            && !starts_block
            && (words_follow(text, span.end) || !is_labelled);

        let seen = Sighting {
            text,
            span: span.clone(),
            edits: &document.edits,
            ending,
            around,
            walker: self.walker,
        };
        let mut candidate = self.candidate(&seen, is_trivial);
        self.join_run(&mut candidate);
        // A doubt about either side already says that the value is out of place.
        if candidate.doubt_before.is_some() || candidate.doubt_after.is_some() {
            candidate.misplaced = None;
        }
        if place >= Place::Line || is_labelled && !is_trivial {
            self.mark_earlier_as_followed();
        }
        candidate.edits = std::mem::take(&mut document.edits);
        self.survey.candidates.push(candidate);
        self.survey.unfinished = (ending == Ending::Paused).then_some(document);

        let is_in_passing = is_trivial || place == Place::Aside;
        self.walker.reader.pass_value(span.end.max(start + 1), is_in_passing && !starts_block);
        self.walker.values_seen = true;
        self.walker.answer_seen |= !is_in_passing;
    }

    fn mark_earlier_as_followed(&mut self) {
        let earlier = self.survey.candidates.iter_mut().rev();
        for candidate in earlier.take_while(|candidate| !candidate.is_followed) {
            candidate.is_followed = true;
        }
    }

    /// The place of a value, corrected by what stands next to it.
    fn place_among_others(&self, mut place: Place, span: &Range<usize>, is_slight: bool) -> Place {
        let text = self.text;
        // `{"a": 1}, {"a": 2}` are both on their own line.
        if let Some(last) = self.survey.candidates.last() {
            let gap = &text.bytes[last.span.end..span.start];
            if !last.is_trivial() && skip(gap, is_blank).trim_ascii_end() == b"," {
                place = last.place;
            }
        }
        let ends_line = || {
            let is_before_value = opener(context::after_filler(text, span.end)).is_some();
            at_line_end(text.after(span.end))
                || context::fills(text, span.end)
                || is_before_value && text.get(span.start) == Some(b'{')
        };
        // `[1] Smith, 2020` starts a line, but is part of a sentence.
        let starts_sentence =
            place == Place::Line && is_slight && !ends_line() && words_follow(text, span.end);
        if starts_sentence { Place::Sentence } else { place }
    }

    /// The candidate, with no edits yet.
    fn candidate(&self, seen: &Sighting, is_trivial: bool) -> Candidate {
        let misplaced = seen.doubt(&MISPLACED);
        let doubt_before =
            if is_trivial { Some(Rule::TrivialValue) } else { seen.doubt(&PART_OF_MORE) };
        Candidate {
            span: seen.span.clone(),
            edits: Vec::new(),
            ending: seen.ending,
            place: seen.around.place,
            doubt_before,
            doubt_after: if is_trivial { None } else { self.doubt_after(seen) },
            misplaced,
            voice: seen.around.voice,
            demands: self.demands(seen, misplaced),
            is_followed: false,
            json: OnceCell::new(),
        }
    }

    fn doubt_after(&self, seen: &Sighting) -> Option<Rule> {
        if seen.ending != Ending::Whole {
            return None;
        }
        let end = seen.span.end;
        let unchecked = || self.planner.cannot_tell(self.text, end).then_some(Rule::SearchLimit);
        self.walker.doubt_after(self.text, end).or_else(unchecked)
    }

    fn demands(&self, seen: &Sighting, misplaced: Option<Rule>) -> Demands {
        let Sighting { text, ref span, ending, around, .. } = *seen;
        let starts_block = around.is_fresh && self.walker.in_fence();
        let ends_block = || markup::fence_line(context::after_filler(text, span.end)).is_some();
        let ends_in_number = matches!(text.behind(span.end, 1), [b'0'..=b'9' | b'.']);
        Demands {
            is_sealed: starts_block && ends_block(),
            to_be_last: if misplaced.is_none() { seen.doubt(&UNLESS_LAST) } else { None },
            needs_closer: ending == Ending::Whole && ends_in_number,
            is_marked_call: around.is_in_call,
            is_framed: around.frame.is_some(),
            is_in_unknown_tag: self.walker.reader.scope().is_in_unknown_tag(),
        }
    }

    /// Values that stand back to back have the doubts of the first, and the text after the last.
    fn join_run(&mut self, next: &mut Candidate) {
        if let Some(last) = self.survey.candidates.last_mut()
            && context::is_separator(&self.text.bytes[last.span.end..next.span.start])
            && !next.is_trivial()
        {
            self.run += 1;
            if !last.is_trivial() {
                last.doubt_after = None;
                next.doubt_before = last.doubt_before;
                next.misplaced = last.misplaced;
            }
        } else {
            self.run = 1;
        }
    }
}

/// Whether a colon stands before the value, or nothing does.
fn follows_label(text: Text, start: usize) -> bool {
    let before =
        skip_back(text.behind(start, NEARBY), |byte| is_space(byte) || b"`*".contains(&byte));
    matches!(before, [] | [.., b':'])
}

/// Whether words, and not another value, follow `end` on its line.
fn words_follow(text: Text, end: usize) -> bool {
    let line = first_line(text.ahead(end, NEARBY));
    opener(line).is_none()
        && line.iter().any(|byte| byte.is_ascii_alphabetic() || b"(:".contains(byte))
}
