//! Values that stand back to back. Such a run is either one value with copies, or joins into an array.

use std::ops::Range;

use super::Answer;
use crate::json::Tree;
use crate::locate::candidate::Candidate;
use crate::locate::context::is_separator;
use crate::record::Edit;
use crate::rule::Rule;
use crate::text::{Text, is_space, skip_back};

/// The candidates that stand back to back with the one at `index`.
pub fn around(text: Text, candidates: &[Candidate], index: usize) -> Range<usize> {
    let adjoin = |pair: &&[Candidate]| {
        let gap = &text.bytes[pair[0].span.end..pair[1].span.start];
        !pair[0].is_cut() && is_separator(gap) && pair.iter().all(|value| value.is_data(text))
    };
    let before = candidates[..=index].windows(2).rev().take_while(adjoin).count();
    let after = candidates[index..].windows(2).take_while(adjoin).count();
    index - before..index + after + 1
}

/// Whether a run that ends in `last` may have more values after the end of the walk.
pub fn goes_on(text: Text, last: &Candidate, walked: usize) -> bool {
    last.is_paused() || is_separator(&text.bytes[last.span.end..walked.max(last.span.end)])
}

/// `12,111`
pub fn is_one_number(text: Text, run: &[Candidate]) -> bool {
    let splits_digits = |pair: &[Candidate]| {
        let start = pair[0].span.end.saturating_sub(1);
        let end = (pair[1].span.start + 1).min(text.len());
        matches!(text.bytes[start..end], [b'0'..=b'9', b',', b'0'..=b'9'])
    };
    run.windows(2).any(splits_digits)
}

/// The one value in a run whose others are copies of it, empty objects or a cut copy.
pub fn sole_value(text: Text, run: &[Candidate]) -> Option<usize> {
    if run.len() == 1 {
        return Some(0);
    }
    let is_empty = |candidate: &Candidate| candidate.json(text) == "{}";
    let index =
        run.iter().position(|candidate| !is_empty(candidate) && !candidate.is_cut()).unwrap_or(0);
    let sole = &run[index];
    let tree = Tree::new(sole.json(text));
    let adds_nothing = |other: &Candidate| {
        if other.is_cut() {
            // After two values or more, a cut one counts as a copy whatever it starts with.
            let written = skip_back(other.written(text), is_space);
            return run.len() > 2 || sole.written(text).starts_with(written);
        }
        let json = other.json(text);
        is_empty(other) || json == sole.json(text) || tree.equals(&Tree::new(json))
    };
    run.iter().all(adds_nothing).then_some(index)
}

impl Answer {
    /// Goes on with a run that reached the end of the last window, where its last value ended at
    /// `end`. Takes the values that belong to it out of `candidates`, and returns the new end.
    pub fn extend_run(
        &mut self,
        text: Text,
        end: usize,
        candidates: &mut Vec<Candidate>,
        walked: Option<usize>,
        edits: &mut Vec<Edit>,
    ) -> usize {
        let len = count_adjoining(text, end, candidates);
        self.is_joining = walked.is_some_and(|walked| match candidates[..len].last() {
            Some(last) => goes_on(text, last, walked),
            None => walked == end,
        });
        let end = self.join(text, end, &mut candidates[..len], edits);
        candidates.drain(..len);
        end
    }

    /// Adds `values` to the array whose last element ends at `end`, and returns the new end.
    pub(super) fn join(
        &self,
        text: Text,
        mut end: usize,
        values: &mut [Candidate],
        edits: &mut Vec<Edit>,
    ) -> usize {
        for value in values {
            let gap = &text.bytes[end..value.span.start];
            match gap.trim_ascii() {
                [b','] => {}
                [] => edits.push(Edit::new(Rule::SeveralValues, end..end, ",")),
                _ => edits.push(Edit::new(Rule::SeveralValues, end..value.span.start, ",")),
            }
            edits.append(&mut value.edits);
            end = value.span.end;
        }
        if !self.is_joining {
            edits.push(Edit::new(Rule::SeveralValues, end..end, "]"));
        }
        end
    }
}

/// How many of the first candidates stand back to back with a value that ends at `end`.
fn count_adjoining(text: Text, mut end: usize, candidates: &[Candidate]) -> usize {
    for (index, value) in candidates.iter().enumerate() {
        if !is_separator(&text.bytes[end..value.span.start]) {
            return index;
        }
        end = value.span.end;
    }
    candidates.len()
}
