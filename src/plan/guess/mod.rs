//! The guesses that the search may make. Each is a rule, two costs, and a function that says
//! whether it applies at a spot and what local cues add to the cost or take off.

mod brackets;
mod in_string;
mod numbers;
mod separators;
mod values;

use std::borrow::Cow;
use std::ops::Range;

pub use in_string::next_in_string;

use super::document::Style;
use super::reading::{Cost, Reading};
use crate::grammar::{Effect, Expect, Inside, Quote, State};
use crate::rule::Rule::{self, *};
use crate::text::{Text, is_space, skip_back};

pub struct Guess {
    pub rule: Rule,
    /// The cost of the rule's first use in a document, and of each later one.
    pub first: Cost,
    pub again: Cost,
    pub propose: fn(&Spot) -> Option<Proposal>,
}

/// No proposal takes more than this off its guess's cost.
pub const GREATEST_DISCOUNT: Cost = 6;

const fn guess(
    rule: Rule,
    first: Cost,
    again: Cost,
    propose: fn(&Spot) -> Option<Proposal>,
) -> Guess {
    Guess { rule, first, again, propose }
}

const IN_STRING: &[Guess] = &[
    guess(InnerQuote, 9, 2, in_string::inner_quote),
    guess(MissingQuote, 10, 7, in_string::missing_closing_quote),
    guess(WrongQuote, 9, 3, in_string::wrong_closing_quote),
    guess(JoinedStrings, 12, 3, in_string::join),
    guess(LiteralBackslash, 8, 3, in_string::backslash_before_closing_quote),
    guess(OverEscaped, 11, 4, in_string::escaped_closing_quote),
    guess(WrongSeparator, 4, 2, in_string::separator_inside_quote),
    guess(StrayText, 14, 9, in_string::line_break_in_key),
];

const FOR_VALUE: &[Guess] = &[
    guess(NumberFormat, 8, 2, numbers::with_separators),
    guess(LiteralSpelling, 7, 2, values::literal),
    guess(OddDelimiter, 7, 0, values::odd_delimiter),
    guess(OverEscaped, 7, 0, values::escaped_opening_quote),
    guess(WrongQuote, 9, 3, values::wrong_opening_quote),
    guess(MissingQuote, 10, 7, values::missing_opening_quote),
    guess(BareText, 10, 2, values::bare_value),
    guess(MissingValue, 10, 5, values::missing_value),
    guess(Wrapper, 8, 2, brackets::wrapper),
    guess(Set, 9, 3, brackets::set),
    guess(DoubledBraces, 7, 0, brackets::doubled_opener),
    guess(MissingOpener, 10, 8, brackets::missing_opener),
    guess(MissingCloser, 9, 8, brackets::missing_closer),
    guess(WrongBracket, 11, 8, brackets::wrong_opener),
    guess(WrongBracket, 9, 5, brackets::wrong_closer),
    guess(StrayBracket, 11, 8, brackets::stray),
    guess(StrayText, 8, 8, separators::repeated_key),
    guess(StrayText, 11, 7, separators::stray),
    guess(OverEscaped, 7, 0, separators::escaped_space),
    guess(DoubtfulComment, 11, 3, separators::comment),
];

const FOR_KEY: &[Guess] = &[
    guess(OddDelimiter, 7, 0, values::odd_delimiter),
    guess(OverEscaped, 7, 0, values::escaped_opening_quote),
    guess(WrongQuote, 9, 3, values::wrong_opening_quote),
    guess(MissingQuote, 10, 7, values::missing_opening_quote),
    guess(BareText, 10, 3, values::bare_key),
    guess(MissingCloser, 9, 8, brackets::missing_closer),
    guess(WrongBracket, 9, 5, brackets::wrong_closer),
    guess(StrayBracket, 11, 8, brackets::stray),
    guess(StrayText, 11, 7, separators::stray),
    guess(OverEscaped, 7, 0, separators::escaped_space),
    guess(DoubtfulComment, 9, 3, separators::comment),
];

const FOR_COLON: &[Guess] = &[
    guess(MissingColon, 10, 4, separators::missing_colon),
    guess(WrongSeparator, 9, 2, separators::wrong_colon),
    guess(MissingValue, 13, 9, values::lone_key),
    guess(StrayBracket, 11, 8, brackets::stray),
    guess(StrayText, 11, 7, separators::stray),
    guess(DoubtfulComment, 11, 3, separators::comment),
];

const FOR_COMMA: &[Guess] = &[
    guess(MissingComma, 9, 3, separators::missing_comma),
    guess(WrongSeparator, 9, 2, separators::wrong_comma),
    guess(MissingCloser, 10, 8, brackets::missing_closer),
    guess(WrongBracket, 9, 5, brackets::wrong_closer),
    guess(DoubledBraces, 8, 6, brackets::single_closer),
    guess(StrayBracket, 11, 8, brackets::stray),
    guess(StrayText, 11, 7, separators::stray),
    guess(OverEscaped, 7, 0, separators::escaped_space),
    guess(DoubtfulComment, 9, 3, separators::comment),
];

pub fn table(spot: &Spot) -> &'static [Guess] {
    match (spot.state.inside, spot.state.expect) {
        _ if spot.rest.is_empty() => &[],
        (Inside::String(_), _) if in_string::is_text(spot) => &[],
        (Inside::String(_), _) => IN_STRING,
        // More than a piece of white space.
        _ if is_space(spot.rest[0]) => &[],
        (Inside::Nothing, Expect::Colon) => FOR_COLON,
        (Inside::Nothing, Expect::Comma) => FOR_COMMA,
        (Inside::Nothing, expect) if expect.wants_key() => FOR_KEY,
        (Inside::Nothing, expect) if expect.wants_value() => FOR_VALUE,
        _ => &[],
    }
}

/// The guesses whose effect can show far from where they are made. Before a key or a member's
/// scalar value, any would show at once.
pub fn about_brackets(spot: &Spot) -> impl Iterator<Item = &'static Guess> + use<> {
    let State { inside, expect, nest, .. } = spot.state;
    let may_show_late = *inside == Inside::Nothing
        && (*expect == Expect::Comma
            || !nest.has_keys()
            || matches!(spot.rest, [b'{' | b'}' | b'[' | b']' | b'(', ..]));
    let guesses = if may_show_late { table(spot) } else { &[] };
    guesses.iter().filter(|guess| {
        matches!(
            guess.rule,
            MissingOpener | MissingCloser | StrayBracket | WrongBracket | Set | DoubledBraces
        )
    })
}

/// A reading at its position, as the guesses see it.
#[derive(Clone, Copy)]
pub struct Spot<'a> {
    pub text: Text<'a>,
    pub style: &'a Style,
    pub reading: &'a Reading,
    pub state: &'a State,
    /// Just after the last token.
    pub pos: usize,
    /// The start of the next token; inside a string, the same as `pos`.
    pub at: usize,
    /// The valid UTF-8 from `at` on. Never empty when a guess is asked.
    pub rest: &'a [u8],
}

impl<'a> Spot<'a> {
    pub fn new(text: Text<'a>, style: &'a Style, reading: &'a Reading) -> Self {
        let state = &reading.state;
        let at =
            if state.inside == Inside::Nothing { text.skip_space(state.pos) } else { state.pos };
        let rest = text.until(text.valid_until(at).max(at + 1)).after(at);
        Self { text, style, reading, state, pos: state.pos, at, rest }
    }

    pub fn quote(&self) -> Option<Quote> {
        match self.state.inside {
            Inside::String(quote) => Some(quote),
            _ => None,
        }
    }

    /// The end of what the current string has held.
    pub fn string_so_far(&self) -> &'a [u8] {
        self.text.behind(self.at, self.at.saturating_sub(self.reading.tally.start).min(256))
    }

    fn starts_line(&self) -> bool {
        self.text.bytes[self.pos..self.at].contains(&b'\n')
    }

    /// The text before the next token, without the white space at its end.
    fn before(&self) -> &'a [u8] {
        skip_back(self.text.behind(self.at, 128), is_space)
    }

    /// Replaces the first `len` bytes of `rest`.
    fn replace(&self, len: usize, text: impl Into<Cow<'static, str>>, effect: Effect) -> Proposal {
        let span = self.at..self.at + len;
        Proposal { span, text: text.into(), effect, extra: 0, pairs_quote: false }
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

pub struct Proposal {
    pub span: Range<usize>,
    pub text: Cow<'static, str>,
    pub effect: Effect,
    pub extra: Cost,
    /// It is an inner quote that opens or closes a pair.
    pub pairs_quote: bool,
}

impl Proposal {
    /// Adds `cost`, which may be a discount, if `cue` holds.
    fn cue(mut self, cue: bool, cost: Cost) -> Self {
        self.extra += if cue { cost } else { 0 };
        self
    }
}
