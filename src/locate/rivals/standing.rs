//! Whether another candidate could be the answer too, by its place, its shape and its lead-in.

use crate::lexicon::Meaning;
use crate::locate::candidate::{Candidate, Outline, Shape};
use crate::locate::choose::Answer;
use crate::locate::context;
use crate::markup::{Place, Voice};
use crate::rule::Rule;
use crate::text::Text;

/// On which side of the answer another candidate stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    Earlier,
    Later,
}

/// Another candidate beside the answer.
struct Standing<'a> {
    text: Text<'a>,
    answer: &'a Answer,
    other: &'a Candidate,
    outline: Outline<'a>,
    is_later: bool,
    floor: usize,
}

impl Answer {
    /// The rule for dropping `other`, if that is a choice. It does not compare their values.
    /// The text before `floor` belongs to an earlier candidate.
    pub fn rivalry(
        &self,
        text: Text,
        other: &Candidate,
        order: Order,
        floor: usize,
    ) -> Option<Rule> {
        let is_later = order == Order::Later;
        if other.is_cut() && is_later && text.skip_space(other.span.end) == text.len() {
            return Some(Rule::CutAfterValue);
        }
        let outline = other.outline(text);
        let standing = Standing { text, answer: self, other, outline, is_later, floor };
        if standing.is_rival() {
            Some(Rule::RivalValue)
        } else if standing.is_other_data() {
            Some(Rule::OtherValue)
        } else {
            None
        }
    }
}

impl Standing<'_> {
    fn is_rival(&self) -> bool {
        let other = self.other;
        if other.is_trivial() {
            // `[1]`, and then `alternatively, [2] works`
            self.is_later && self.is_alike() && self.is_offered()
        } else if other.is_unbalanced() && other.place != Place::Aside {
            true
        } else if other.is_template(self.text) {
            false
        } else if other.is_on_own_line() {
            self.is_rival_on_own_line()
        } else {
            self.is_rival_in_passing()
        }
    }

    fn is_rival_on_own_line(&self) -> bool {
        let other = self.other;
        // `{"n": 1}`, some words, and `[1, 2]` on a line of its own. A scalar needs a fence.
        let is_as_well_placed = other.place >= self.answer.place
            && (self.outline.shape != Shape::Scalar || other.place == Place::Fenced);
        // Where a broken value ends is a guess, so it may go on around the answer.
        let may_enclose = !self.is_later && other.is_guessed();
        self.is_alike() || is_as_well_placed || may_enclose || self.is_later && self.is_offered()
    }

    fn is_rival_in_passing(&self) -> bool {
        let Outline { shape, first_key } = self.outline;
        let is_in_sentence = self.other.place == Place::Sentence;
        // `Send {"a": 1} or {"b": 2}`: neither stands where an answer would.
        let is_as_well_placed =
            self.answer.place < Place::Line && (self.is_alike() || shape == Shape::Keyed);
        // `42`, and then `see {"n": 1}`
        let outweighs_scalar = self.answer.shape == Shape::Scalar;
        // `{"n": 1}`, and then `eli {"n": 2}`. With the same key, the language does not matter.
        let has_same_key = first_key.is_some() && first_key == self.answer.first_key.as_deref();
        let is_correction = self.is_later && is_in_sentence && has_same_key;
        // `[1, 2]`, and then `alternatively, [3, 4, 5]`
        let is_alternative =
            || self.is_alike() && (self.is_later || is_in_sentence) && self.is_offered();
        is_as_well_placed || outweighs_scalar || is_correction || is_alternative()
    }

    /// Whether it is no rival, but may still hold data that the answer lacks.
    fn is_other_data(&self) -> bool {
        let other = self.other;
        let has_telling_shape = match self.outline.shape {
            Shape::Keyed => true,
            Shape::Array => other.is_on_own_line() || self.is_alike(),
            Shape::Scalar => false,
        };
        has_telling_shape
            && other.voice != Voice::Thought
            && other.is_data(self.text)
            && !other.is_sketch(self.text)
    }

    fn is_alike(&self) -> bool {
        self.outline.shape == self.answer.shape
    }

    /// Whether the words before it put it forward as an answer.
    fn is_offered(&self) -> bool {
        context::is_led_in(Meaning::Alternative, self.text, self.other.span.start, self.floor)
    }
}
