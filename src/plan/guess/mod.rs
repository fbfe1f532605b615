//! The guesses that the search may make. Each is a function that says whether it applies at a
//! context, and which cues there speak for it or against it.

mod bare;
mod brackets;
mod closing_quotes;
mod in_string;
mod inner_quote;
mod numbers;
mod opening_quotes;
mod separators;
mod table;
mod values;

use std::borrow::Cow;
use std::ops::Range;

pub use in_string::next_in_string;
pub use table::{Guess, Guesses};

use super::guide::Steering;
use super::habits::Habits;
use super::reading::{Reading, Scene};
use super::style::Style;
use super::weights::{Cue, Cues};
use crate::grammar::{Effect, Inside, Quote, State};
use crate::rule::Rule;
use crate::text::{PIECE, Text, is_space, skip_back, whole_characters};

/// How much of the open string a guess looks back at.
const STRING_REACH: usize = 256;
/// How much of the text before the next token a guess looks back at.
const BEFORE_REACH: usize = 128;

/// A reading at its position, as the guesses see it.
#[derive(Clone, Copy)]
pub struct GuessContext<'a> {
    pub text: Text<'a>,
    pub style: &'a Style,
    pub steering: Option<&'a Steering>,
    pub reading: &'a Reading,
    pub habits: &'a Habits,
    pub state: &'a State,
    /// Just after the last token.
    pub pos: usize,
    /// The start of the next token; inside a string, the same as `pos`.
    pub at: usize,
    /// A piece of the valid UTF-8 from `at` on. Never empty when a guess is asked.
    pub rest: &'a [u8],
}

impl<'a> GuessContext<'a> {
    #[inline]
    pub fn new(scene: &Scene<'a>, reading: &'a Reading, habits: &'a Habits) -> Self {
        let Scene { text, style, steering } = *scene;
        let state = &reading.state;
        let at =
            if state.inside == Inside::Nothing { text.skip_space(state.pos) } else { state.pos };
        let valid = text.until(text.valid_until(at).max(at + 1));
        let rest = whole_characters(valid.ahead(at, PIECE + 1), PIECE);
        Self { text, style, steering, reading, habits, state, pos: state.pos, at, rest }
    }

    /// Whether the latest guess was under `rule` and nothing but white space has been read since.
    fn just_guessed(&self, rule: Rule) -> bool {
        self.habits.just_guessed(rule, self.pos)
    }

    /// The quote of the string that is open.
    pub fn quote(&self) -> Option<Quote> {
        match self.state.inside {
            Inside::String(quote) => Some(quote),
            _ => None,
        }
    }

    /// The end of what the current string has held.
    pub fn string_so_far(&self) -> &'a [u8] {
        let len = self.at.saturating_sub(self.reading.tally.start);
        self.text.behind(self.at, len.min(STRING_REACH))
    }

    /// Whether the next token is on a later line than the last.
    pub fn starts_line(&self) -> bool {
        self.text.bytes[self.pos..self.at].contains(&b'\n')
    }

    /// The text before the next token, without the white space at its end.
    fn before(&self) -> &'a [u8] {
        skip_back(self.text.behind(self.at, BEFORE_REACH), is_space)
    }

    /// Replaces the first `len` bytes of `rest`.
    fn replace(&self, len: usize, text: impl Into<Cow<'static, str>>, effect: Effect) -> Proposal {
        let span = self.at..self.at + len;
        Proposal { span, text: text.into(), effect, cues: Cues::default(), pairs_quote: false }
    }

    /// Inserts before the next token, or at the end of this line if that is on another.
    fn insert(&self, text: &'static str, effect: Effect) -> Proposal {
        if self.starts_line() { self.append(text, effect) } else { self.replace(0, text, effect) }
    }

    /// Inserts directly after the last token.
    fn append(&self, text: &'static str, effect: Effect) -> Proposal {
        Proposal { span: self.pos..self.pos, ..self.replace(0, text, effect) }
    }
}

/// The edit that a guess would make, and the cues that change its price.
pub struct Proposal {
    pub span: Range<usize>,
    pub text: Cow<'static, str>,
    pub effect: Effect,
    pub cues: Cues,
    /// The guess keeps an inner quote that opens or closes a pair.
    pub pairs_quote: bool,
}

impl Proposal {
    #[inline(always)]
    pub fn cue(self, holds: bool, cue: Cue) -> Self {
        Self { cues: self.cues.with(holds, cue), ..self }
    }
}
