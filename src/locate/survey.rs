//! What a walk found, and the doubts that it raises about a value.

use std::ops::Range;

use super::candidate::{Candidate, Demands};
use super::context;
use super::dismiss::Ruled;
use crate::lexicon::{self, Cue};
use crate::markup::{Reader, Role};
use crate::plan::Document;
use crate::rule::{Rule, Trust};
use crate::text::{PIECE, Text};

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

    pub(super) fn members_in(&self, range: &Range<usize>) -> &[usize] {
        within(&self.members, range)
    }

    pub(super) fn blocks_in(&self, range: &Range<usize>) -> &[Range<usize>] {
        let later = &self.blocks[self.blocks.partition_point(|block| block.start < range.start)..];
        &later[..later.partition_point(|block| block.end <= range.end)]
    }

    pub(super) fn labels_in(&self, range: &Range<usize>) -> &[(Range<usize>, Role)] {
        let first = self.labels.partition_point(|(span, _)| span.start < range.start);
        let later = &self.labels[first..];
        &later[..later.partition_point(|(span, _)| span.end <= range.end)]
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
        let mut doubts = Vec::new();
        if tail.is_empty() {
            if demands.needs_closer && ended.is_some_and(Reader::is_enclosed) {
                doubts.push(at(tail.end, Rule::CutOff));
            } else if ended.is_some_and(Reader::is_open) {
                // What was opened may lie in an earlier window.
                doubts.push(at(tail.end, Rule::CutAfterValue));
            }
            return doubts;
        }
        if !demands.is_sealed
            && let Some(&stray) = within(&self.strays, &tail).first()
        {
            doubts.push(at(stray, Rule::Leftover));
        }
        if let Some(&unread) = within(&self.unread, &tail).first() {
            doubts.push(at(unread, Rule::SearchLimit));
        }
        if let Some(rule) = demands.to_be_last
            && let Some(words) = self.gaps(text, tail.clone()).next()
        {
            doubts.push(at(text.skip_space(words.start), rule));
        }
        if let Some(reader) = ended
            && let Some(rule) = self.doubt_at_end(text, &tail, reader)
        {
            doubts.push(at(tail.end - 1, rule));
        }
        doubts
    }

    /// The sign, if any, that a reply which ends with `tail` was cut off.
    fn doubt_at_end(&self, text: Text, tail: &Range<usize>, reader: &Reader) -> Option<Rule> {
        let prose = &text.bytes[tail.clone()];
        if reader.is_open() || context::ends_open(prose) {
            return Some(Rule::CutAfterValue);
        }
        let is_last_comment = |(span, rule): &Ruled| span.end == tail.end && *rule == Rule::Comment;
        let ends_in_fenced_comment =
            reader.language().is_some() && self.marks.last().is_some_and(is_last_comment);
        let is_unfinished = ends_in_fenced_comment || context::ends_in_opening_line(prose);
        is_unfinished.then_some(Rule::UnfinishedLine)
    }

    /// The stretches of `range` that are neither marks nor white space.
    pub(super) fn gaps(
        &self,
        text: Text,
        range: Range<usize>,
    ) -> impl Iterator<Item = Range<usize>> {
        let later = &self.marks[self.marks.partition_point(|(span, _)| span.end <= range.start)..];
        let spans = later.iter().map(|(span, _)| span.clone());
        // An empty mark at the end closes the last gap.
        let marks = spans
            .take_while(move |span| span.start < range.end)
            .chain(std::iter::once(range.end..range.end));
        let mut at = range.start;
        marks.filter_map(move |span| {
            let gap = at..span.start.max(at);
            at = span.end.max(at).min(range.end);
            (!text.bytes[gap.clone()].trim_ascii().is_empty()).then_some(gap)
        })
    }

    /// The gaps in `range` that are the writer's own words, and no code.
    fn prose(&self, text: Text, range: Range<usize>) -> Vec<Range<usize>> {
        let is_code = |gap: &Range<usize>| {
            let block =
                self.blocks.get(self.blocks.partition_point(|block| block.end <= gap.start));
            block.is_some_and(|block| block.start <= gap.start)
        };
        self.gaps(text, range).filter(|gap| !is_code(gap)).collect()
    }
}

/// The part of the sorted `positions` that lies in `range`.
fn within<'a>(positions: &'a [usize], range: &Range<usize>) -> &'a [usize] {
    let later = &positions[positions.partition_point(|&at| at < range.start)..];
    &later[..later.partition_point(|&at| at < range.end)]
}

fn ruled(Cue { rule, sentence }: Cue) -> Ruled {
    (sentence, rule)
}
