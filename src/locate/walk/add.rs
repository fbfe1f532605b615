//! Lists a value that the walk has read as a candidate, with the doubts about it.

use std::cell::OnceCell;
use std::ops::Range;

use super::Walk;
use super::read::Read;
use crate::locate::candidate::{Candidate, Demands};
use crate::locate::context;
use crate::locate::doubts::{MISPLACED, PART_OF_MORE, Sighting, UNLESS_LAST};
use crate::locate::opening::opener;
use crate::markup::{self, Place, Surroundings};
use crate::plan::Ending;
use crate::rule::Rule;
use crate::text::*;

/// How far a label before a value, or words after it, are looked for.
const NEARBY: usize = 64;

impl Walk<'_, '_> {
    pub(super) fn add(&mut self, start: usize, place: Place, (mut document, ending): Read) {
        let (text, span) = (self.text, start..document.state.pos);
        let is_slight = ending != Ending::Paused
            && opener(text.after(start)).is_some()
            && context::is_trivial(&text.bytes[span.clone()]);
        let place = self.place_among_others(place, &span, is_slight);
        let around = Surroundings { place, ..Surroundings::of(&self.walker.reader, text, start) };
        let fills_block = around.is_fresh && self.walker.in_fence();
        let is_labelled = follows_label(text, start);
        // `see [1]` and `[x] done`, but not `The ids: [1]`
        let is_trivial = is_slight
            && place < Place::Line
            && !fills_block
            && (words_follow(text, span.end) || !is_labelled);

        let seen = Sighting {
            text,
            span: span.clone(),
            edits: &document.edits,
            ending,
            around,
            walker: self.walker,
        };
        let mut candidate = self.candidate(&seen, is_trivial, fills_block);
        self.join_run(&mut candidate);
        // Those two say the same of it.
        if candidate.doubt_before.is_some() || candidate.doubt_after.is_some() {
            candidate.misplaced = None;
        }
        if place >= Place::Line || is_labelled && !is_trivial {
            let earlier = self.survey.candidates.iter_mut().rev();
            earlier.take_while(|each| !each.is_followed).for_each(|each| each.is_followed = true);
        }
        candidate.edits = std::mem::take(&mut document.edits);
        self.survey.candidates.push(candidate);
        self.survey.unfinished = (ending == Ending::Paused).then_some(document);

        let is_in_passing = is_trivial || place == Place::Aside;
        self.walker.reader.pass_value(span.end.max(start + 1), is_in_passing && !fills_block);
        self.walker.values_seen = true;
        self.walker.answer_seen |= !is_in_passing;
    }

    fn place_among_others(&self, own: Place, span: &Range<usize>, is_slight: bool) -> Place {
        let text = self.text;
        // `{"a": 1}, {"a": 2}` are both on their own line.
        let is_listed_after = |last: &&Candidate| {
            let gap = &text.bytes[last.span.end..span.start];
            !last.is_trivial() && skip(gap, is_blank).trim_ascii_end() == b","
        };
        let place =
            self.survey.candidates.last().filter(is_listed_after).map_or(own, |last| last.place);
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

    /// With no edits yet.
    fn candidate(&self, seen: &Sighting, is_trivial: bool, fills_block: bool) -> Candidate {
        let Sighting { text, ref span, ending, around, .. } = *seen;
        let is_whole = ending == Ending::Whole;
        let misplaced = seen.doubt(&MISPLACED);
        let doubt_after = || {
            let unchecked =
                || self.planner.cannot_tell(text, span.end).then_some(Rule::SearchLimit);
            self.walker.doubt_after(text, span.end).or_else(unchecked)
        };
        Candidate {
            span: span.clone(),
            edits: Vec::new(),
            ending,
            place: around.place,
            doubt_before: if is_trivial {
                Some(Rule::TrivialValue)
            } else {
                seen.doubt(&PART_OF_MORE)
            },
            doubt_after: if is_whole && !is_trivial { doubt_after() } else { None },
            misplaced,
            voice: around.voice,
            demands: Demands {
                is_sealed: fills_block
                    && markup::fence_line(context::after_filler(text, span.end)).is_some(),
                to_be_last: seen.doubt(&UNLESS_LAST).filter(|_| misplaced.is_none()),
                needs_closer: is_whole && matches!(text.behind(span.end, 1), [b'0'..=b'9' | b'.']),
                is_marked_call: around.is_in_call,
                is_framed: around.frame.is_some(),
                is_in_unknown_tag: self.walker.reader.scope().is_in_unknown_tag(),
            },
            is_followed: false,
            json: OnceCell::new(),
        }
    }

    /// Values that stand back to back have the doubts of the first, and the text after the last.
    fn join_run(&mut self, next: &mut Candidate) {
        let adjoins = |last: &&mut Candidate| {
            context::is_separator(&self.text.bytes[last.span.end..next.span.start])
        };
        let Some(last) =
            self.survey.candidates.last_mut().filter(adjoins).filter(|_| !next.is_trivial())
        else {
            self.run = 1;
            return;
        };
        self.run += 1;
        if !last.is_trivial() {
            last.doubt_after = None;
            next.doubt_before = last.doubt_before;
            next.misplaced = last.misplaced;
        }
    }
}

fn follows_label(text: Text, start: usize) -> bool {
    let before =
        skip_back(text.behind(start, NEARBY), |byte| is_space(byte) || b"`*".contains(&byte));
    matches!(before, [] | [.., b':'])
}

/// Another value is no words.
fn words_follow(text: Text, end: usize) -> bool {
    let line = first_line(text.ahead(end, NEARBY));
    opener(line).is_none()
        && line.iter().any(|byte| byte.is_ascii_alphabetic() || b"(:".contains(byte))
}
