//! What a walk found, and the doubts that it raises about a value.

use std::ops::Range;

use super::candidate::{Candidate, Demands};
use super::context;
use super::dismiss::Ruled;
use crate::lexicon::{self, Cue};
use crate::markup::{Reader, Role};
use crate::plan::Document;
use crate::rule::{Rule, Trust};
use crate::text::*;

/// How far before a value its lead-in is looked for.
const LEAD_IN: usize = PIECE;

/// Each list is in the order of the text.
#[derive(Default)]
pub struct Survey {
    /// Fences, tags, reasoning and comments, each with the rule that removes it.
    pub marks: Vec<Ruled>,
    /// Words such as `Thought:`.
    pub labels: Vec<(Range<usize>, Role)>,
    pub candidates: Vec<Candidate>,
    /// What stands between fences.
    pub blocks: Vec<Range<usize>>,
    /// Keys and closers that belong to no candidate.
    pub strays: Vec<usize>,
    /// Quoted keys with a value after them, wherever they stand outside a candidate.
    pub members: Vec<usize>,
    /// Where documents start that the search could not afford to read.
    pub unread: Vec<usize>,
    /// The walk stopped early, at its quota.
    pub is_partial: bool,
    /// A hasty walk gave up.
    pub is_hopeless: bool,
    /// The reading of the last candidate, if it goes on past the window.
    pub unfinished: Option<Document>,
    /// A closing tag showed that text from an earlier window was reasoning, or someone else's.
    pub disowns_earlier: bool,
}

impl Survey {
    pub fn add_rivals(&mut self, rivals: impl IntoIterator<Item = Ruled>) {
        self.marks.extend(rivals);
        self.marks.sort_by_cached_key(|(span, _)| span.start);
    }

    /// What the words in `head`, the text before the value, say against it.
    pub fn words_before(
        &self,
        text: Text,
        head: Range<usize>,
        demands: Demands,
        trust: Trust,
    ) -> Option<Ruled> {
        let near = head.start.max(head.end.saturating_sub(LEAD_IN))..head.end;
        let read = if demands.is_marked_call { lexicon::before_call } else { lexicon::before };
        read(text.bytes, &self.prose(text, near), trust).map(ruled)
    }

    pub fn words_after(&self, text: Text, tail: Range<usize>, trust: Trust) -> Option<Ruled> {
        lexicon::after(text.bytes, &self.prose(text, tail), trust).map(ruled)
    }

    /// The reasons in `tail`, the text after the value, to doubt that it is only prose.
    /// `ended` is the reader, if the text ends with the tail.
    pub fn doubts(
        &self,
        text: Text,
        tail: Range<usize>,
        demands: Demands,
        ended: Option<&Reader>,
    ) -> Vec<Ruled> {
        let at = |pos: usize, rule| (pos..pos, rule);
        if demands.needs_closer && tail.is_empty() && ended.is_some_and(Reader::is_enclosed) {
            return vec![at(tail.end, Rule::CutOff)];
        }
        if tail.is_empty() {
            // What was opened may lie in an earlier window.
            let is_open = ended.is_some_and(Reader::is_open);
            return Vec::from_iter(is_open.then(|| at(tail.end, Rule::CutAfterValue)));
        }
        let first_in_tail = |list: &[usize]| {
            list.get(list.partition_point(|&pos| pos < tail.start))
                .copied()
                .filter(|&pos| pos < tail.end)
        };
        let mut doubts = Vec::new();
        let stray = first_in_tail(&self.strays).filter(|_| !demands.is_sealed);
        doubts.extend(stray.map(|pos| at(pos, Rule::Leftover)));
        doubts.extend(first_in_tail(&self.unread).map(|pos| at(pos, Rule::SearchLimit)));
        if let Some(rule) = demands.to_be_last {
            doubts.extend(
                self.gaps(text, tail.clone())
                    .next()
                    .map(|more| at(text.skip_space(more.start), rule)),
            );
        }
        let rest = &text.bytes[tail.clone()];
        let ends_in_comment = || {
            self.marks.last().is_some_and(|last| last.0.end == tail.end && last.1 == Rule::Comment)
        };
        match ended {
            Some(reader) if reader.is_open() || context::ends_open(rest) => {
                doubts.push(at(tail.end - 1, Rule::CutAfterValue));
            }
            Some(reader)
                if context::ends_in_opening_line(rest)
                    || reader.language().is_some() && ends_in_comment() =>
            {
                doubts.push(at(tail.end - 1, Rule::UnfinishedLine));
            }
            _ => {}
        }
        doubts
    }

    /// The stretches of `range` that are neither marks nor white space.
    pub(super) fn gaps(
        &self,
        text: Text,
        range: Range<usize>,
    ) -> impl Iterator<Item = Range<usize>> {
        let marks = &self.marks[self.marks.partition_point(|(span, _)| span.end <= range.start)..];
        let marks = marks.iter().map(|(span, _)| span.clone());
        let mut at = range.start;
        let ends = marks
            .take_while(move |span| span.start < range.end)
            .chain(std::iter::once(range.end..range.end));
        ends.filter_map(move |span| {
            let gap = at..span.start.max(at);
            at = span.end.max(at).min(range.end);
            (!text.bytes[gap.clone()].trim_ascii().is_empty()).then_some(gap)
        })
    }

    /// Those that are the writer's own words, and no code.
    fn prose(&self, text: Text, range: Range<usize>) -> Vec<Range<usize>> {
        let is_code = |gap: &Range<usize>| {
            let block =
                self.blocks.get(self.blocks.partition_point(|block| block.end <= gap.start));
            block.is_some_and(|block| block.start <= gap.start)
        };
        self.gaps(text, range).filter(|gap| !is_code(gap)).collect()
    }
}

fn ruled(Cue { rule, sentence }: Cue) -> Ruled {
    (sentence, rule)
}
