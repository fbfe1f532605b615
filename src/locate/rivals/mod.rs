//! Says what it is lossy to drop beside the answer.
//!
//! `standing` judges another candidate by its place, its shape and its lead-in. This module then
//! compares the two values, and `pieces` tells whether one only repeats a part of the other.

mod pieces;
mod standing;

use std::ops::Range;

use super::candidate::{Candidate, Shape};
use super::choose::{Answer, Choice};
use super::context;
use super::dismiss::Ruled;
use super::survey::Survey;
use crate::json::Tree;
use crate::lexicon::Meaning;
use crate::markup::{Place, Voice};
use crate::rule::Rule;
use crate::text::Text;
use pieces::Pieces;
pub use standing::Order;

/// With more bytes than this between them, a value may be a step on the way to the answer.
const LONG_EXPLANATION: usize = 200;

/// The chosen value, to compare others with.
struct Comparison<'a> {
    text: Text<'a>,
    answer: &'a Answer,
    chosen: &'a Candidate,
    /// `None` for values that were joined, or for one that goes on past the window.
    pieces: Option<Pieces<'a>>,
}

impl Answer {
    /// What it is lossy to drop beside the candidates that are kept.
    pub fn rivals(&self, text: Text, survey: &Survey, choice: &Choice) -> Vec<Ruled> {
        let Choice { kept, run, among, .. } = choice;
        let candidates = &survey.candidates;
        let chosen = &candidates[kept.start];
        let next_value = candidates.get(among.end).map_or(usize::MAX, |next| next.span.start);
        let tail = candidates[kept.end - 1].span.end..next_value;
        let members = survey.members_in(&tail);
        let blocks = survey.blocks_in(&tail);

        let has_others = among.len() > kept.len() || !members.is_empty() || !blocks.is_empty();
        let is_comparable = has_others && kept.len() == 1 && !chosen.is_paused();
        let tree = is_comparable.then(|| Tree::new(chosen.json(text)));
        let pieces = tree.as_ref().map(Pieces::of);
        let comparison = Comparison { text, answer: self, chosen, pieces };

        let mut rivals = Vec::new();
        for index in among.clone().filter(|index| !kept.contains(index)) {
            let other = &candidates[index];
            let order = if index > kept.start { Order::Later } else { Order::Earlier };
            let floor = candidates[..index].last().map_or(0, |earlier| earlier.span.end);
            let rivalry = self.rivalry(text, other, order, floor);
            let rule = comparison.rule_for(other, rivalry, run.contains(&index));
            rivals.extend(rule.map(|rule| (other.span.clone(), rule)));
        }
        // Where the value has no fence, what follows it is a leftover already.
        if rivals.is_empty()
            && chosen.doubt_after.is_none()
            && !chosen.is_cut()
            && let Some(span) = comparison.foreign_member(members, blocks, &survey.strays)
        {
            rivals.push((span, Rule::OtherValue));
        }
        rivals
    }
}

impl Comparison<'_> {
    /// The rule for dropping `other`, now that its value is looked at. `rivalry` is the rule that
    /// its standing alone calls for.
    fn rule_for(&self, other: &Candidate, rivalry: Option<Rule>, is_in_run: bool) -> Option<Rule> {
        if rivalry == Some(Rule::CutAfterValue) {
            return rivalry;
        }
        if is_in_run {
            return Some(if self.equals(other) { Rule::RepeatedValue } else { Rule::RivalValue });
        }
        // A copy of the answer is no rival, unless only a guess made it one.
        if rivalry == Some(Rule::RivalValue) && (other.is_guessed() || !self.equals(other)) {
            return rivalry;
        }
        if self.is_repeated_call(other) {
            return Some(Rule::RepeatedCall);
        }
        if rivalry == Some(Rule::OtherValue) && !self.is_harmless(other) {
            return rivalry;
        }
        None
    }

    fn equals(&self, other: &Candidate) -> bool {
        self.pieces.as_ref().is_some_and(|pieces| pieces.equals(other.json(self.text)))
    }

    /// The same call in two pairs of `<tool_call>` tags may be meant to run twice.
    fn is_repeated_call(&self, other: &Candidate) -> bool {
        self.chosen.voice == Voice::Call
            && other.voice == Voice::Call
            && other.is_on_own_line() == self.chosen.is_on_own_line()
            && self.equals(other)
    }

    /// Whether a value that is no rival can be dropped as a part of the words around it.
    fn is_harmless(&self, other: &Candidate) -> bool {
        let Some(pieces) = &self.pieces else { return false };
        let is_unrelated =
            || other.outline(self.text).first_key.is_none_or(|key| !pieces.has_key(key));
        // `headers = {"Accept": "*/*"}` in a block of Python
        let is_part_of_code =
            other.place == Place::Aside && other.doubt_before == Some(Rule::Fragment);
        // `Found {"a": 1}`, where that text is one of the answer's strings
        let is_quoted_by_answer = || is_unrelated() && pieces.quotes(other.written(self.text));
        self.is_only_mentioned(other, pieces)
            || self.is_early_step(other) && is_unrelated()
            || is_part_of_code && is_unrelated()
            || pieces.has(other.json(self.text))
            || is_quoted_by_answer()
    }

    /// Whether `other` stands in a sentence or in code, and has another shape than the answer, as a
    /// tool's earlier result has.
    fn is_only_mentioned(&self, other: &Candidate, pieces: &Pieces) -> bool {
        let text = self.text;
        let has_other_shape = || match (other.outline(text).shape, self.answer.shape) {
            (Shape::Keyed, Shape::Keyed) => !pieces.shares_key_with(other.json(text)),
            (shape, of_answer) => shape != of_answer,
        };
        // `use {"sum": 50} instead`
        let is_offered = || context::is_led_out(Meaning::Alternative, text, other.span.end);
        let is_in_passing = !other.is_on_own_line() || !other.is_own();
        is_in_passing && self.chosen.is_on_own_line() && has_other_shape() && !is_offered()
    }

    /// Whether `other` is a step in a long explanation, which ends in a better placed object.
    fn is_early_step(&self, other: &Candidate) -> bool {
        self.answer.shape == Shape::Keyed
            && other.span.end + LONG_EXPLANATION < self.chosen.span.start
            && other.place < self.chosen.place
    }

    /// The first member outside any value, or else line of a block, that differs from the answer:
    /// `Also set "force": true`.
    fn foreign_member(
        &self,
        members: &[usize],
        blocks: &[Range<usize>],
        strays: &[usize],
    ) -> Option<Range<usize>> {
        let pieces = self.pieces.as_ref()?;
        // A stray is a doubt already, unless a fence seals the value.
        let is_new =
            |at: &&usize| self.answer.demands.is_sealed || strays.binary_search(at).is_err();
        let member =
            members.iter().filter(is_new).find_map(|&at| pieces.foreign_member(self.text, at));
        member.or_else(|| blocks.iter().find_map(|block| pieces.foreign_entry(self.text, block)))
    }
}
