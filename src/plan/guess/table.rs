//! Every guess, with the places and the first bytes at which it is worth asking.

use super::{GuessContext, Proposal, brackets, in_string, numbers, separators, values};
use crate::grammar::{Expect, Inside, State};
use crate::plan::habits::Habits;
use crate::plan::weights::{Cost, Cue, Price, Use};
use crate::rule::Rule::{self, *};
use crate::text::{ByteSet, is_space};

pub struct Guess {
    pub rule: Rule,
    pub price: Price,
    places: u8,
    starts: Starts,
    /// The cue that lowers its price most, apart from those about the guess just before.
    discount: Option<Cue>,
    pub propose: fn(&GuessContext) -> Option<Proposal>,
}

enum Starts {
    With(&'static [u8]),
    NotWith(&'static [u8]),
}

const STRING: u8 = 1;
const VALUE: u8 = 2;
const KEY: u8 = 4;
const COLON: u8 = 8;
const COMMA: u8 = 16;
const ITEM: u8 = VALUE | KEY;
const BETWEEN: u8 = ITEM | COLON | COMMA;

macro_rules! guesses {
    ($($rule:ident $price:ident, $places:expr, $starts:ident $bytes:literal, $propose:path $(, $discount:ident)?;)*) => {
        &[$(Guess {
            rule: $rule,
            price: Price::$price,
            places: $places,
            starts: Starts::$starts($bytes),
            discount: [$(Cue::$discount)?].first().copied(),
            propose: $propose,
        }),*]
    };
}

/// Those in a string come first.
const GUESSES: &[Guess] = guesses! {
    InnerQuote InnerQuote, STRING, With b"\"'`&<\\\xE2\xE3\xEF", in_string::inner_quote,
        InnerApostrophe;
    MissingQuote MissingClosingQuote, STRING, With b"\"':,}])\n\r\\&<\xE2", in_string::missing_closing_quote;
    WrongQuote WrongClosingQuote, STRING, With b"\"'`\xE2\xE3\xEF", in_string::wrong_closing_quote;
    JoinedStrings JoinedStrings, STRING, With b"\"'`&<\\\xE2\xEF", in_string::join, JoinWithOperator;
    LiteralBackslash BackslashBeforeQuote, STRING, With b"\\", in_string::backslash_before_closing_quote;
    OverEscaped EscapedClosingQuote, STRING, With b"\\", in_string::escaped_closing_quote;
    WrongSeparator SeparatorInsideQuote, STRING, With b"\"", in_string::separator_inside_quote;
    StrayText LineBreakInKey, STRING, With b"\n", in_string::line_break_in_key;

    MissingComma MissingComma, COMMA, NotWith b",:;}])", separators::missing_comma;
    WrongSeparator WrongComma, COMMA, With b";.:|\xE3\xEF", separators::wrong_comma;
    MissingColon MissingColon, COLON, NotWith b",:;=}])", separators::missing_colon;
    WrongSeparator WrongColon, COLON, With b"=-;,.", separators::wrong_colon;

    NumberFormat NumberFormat, VALUE, With b"0123456789-+\xE2", numbers::with_separators;
    LiteralSpelling Literal, VALUE, With b"tTfFnN", values::literal;
    OddDelimiter OddDelimiter, ITEM, With b"\"'`&<bBfFrRuU\xE3", values::odd_delimiter;
    OverEscaped EscapedOpeningQuote, ITEM, With b"\\", values::escaped_opening_quote;
    WrongQuote WrongOpeningQuote, ITEM, With b"'\xC2\xE2\xE3", values::wrong_opening_quote;
    MissingQuote MissingOpeningQuote, ITEM, NotWith b"\"'", values::missing_opening_quote;
    BareText BareValue, VALUE, NotWith b"{}[],:`)\"'", values::bare_value;
    BareText BareLines, VALUE, NotWith b"{}[],:`)\"'", values::bare_lines;
    BareText BareKey, KEY, NotWith b":=,\"'{}[]", values::bare_key;
    MissingValue MissingValue, VALUE, With b",}\"'\\&<\xE2", values::missing_value;
    MissingValue LoneKey, COLON, With b",}", values::lone_key;

    Wrapper Wrapper, VALUE, NotWith b"{}[],:\"'", brackets::wrapper;
    Set Set, VALUE, With b"{", brackets::set;
    DoubledBraces DoubledOpener, VALUE, With b"{", brackets::doubled_opener;
    MissingOpener MissingOpener, VALUE, NotWith b",:", brackets::missing_opener, OpenerLikeSibling;
    MissingCloser MissingCloser, ITEM | COMMA, NotWith b"", brackets::missing_closer, CloserOfEmpty;
    WrongBracket WrongOpener, VALUE, With b"{[(", brackets::wrong_opener, WrongOpenerBeforeKey;
    WrongBracket WrongCloser, ITEM | COMMA, With b"}])", brackets::wrong_closer;
    DoubledBraces SingleCloser, COMMA, With b"}", brackets::single_closer;
    StrayBracket StrayBracket, BETWEEN, With b"{}[]", brackets::stray, StrayBracketDoubles;

    StrayText RepeatedKey, VALUE, With b"\"'", separators::repeated_key;
    StrayText Emphasis, BETWEEN, With b"*", separators::emphasis;
    StrayText Stray, BETWEEN, NotWith b"{}[]", separators::stray, StrayRepeatedSeparator;
    OverEscaped EscapedSpace, ITEM | COMMA, With b"\\", separators::escaped_space;
    DoubtfulComment Comment, BETWEEN, With b"/#", separators::comment;
};

/// The most that a cue takes off a guess for coming directly after another.
const PAIR_DISCOUNT: Cost = 70;

impl Guess {
    /// About the least that it costs a reading with these habits at `pos`.
    #[inline]
    pub fn floor(&self, habits: &Habits, pos: usize) -> Cost {
        let price = match habits.rules.contains(self.rule) {
            true => self.price.cost(Use::Again).min(self.price.cost(Use::Echo)),
            false => self.price.cost(Use::First),
        };
        let is_pair = self.places != STRING && habits.last.is_some_and(|(_, end)| end == pos);
        price
            + if is_pair {
                -PAIR_DISCOUNT
            } else {
                self.discount.map_or(0, |cue| cue.cost().min(0))
            }
    }
}

/// Some rows of the table, a bit for each.
#[derive(Clone, Copy)]
pub struct Guesses(u64);

macro_rules! rows_where {
    (|$guess:ident| $test:expr) => {{
        let (mut rows, mut index) = (0, 0);
        while index < GUESSES.len() {
            let $guess = &GUESSES[index];
            rows |= ($test as u64) << index;
            index += 1;
        }
        rows
    }};
}

const fn rows_in(place: u8) -> u64 {
    rows_where!(|guess| guess.places & place != 0)
}

/// A bit past the rows, for the stops in a string.
const STOPS: u64 = 1 << 63;

static BY_BYTE: [u64; 256] = {
    let (mut table, mut byte) = ([0; 256], 0);
    while byte < table.len() {
        table[byte] = rows_where!(|guess| match guess.starts {
            Starts::With(bytes) => ByteSet::of(bytes).contains(byte as u8),
            Starts::NotWith(bytes) => !ByteSet::of(bytes).contains(byte as u8),
        });
        table[byte] |= if ByteSet::of(b"\n\r<[{\xE2").contains(byte as u8) { STOPS } else { 0 };
        byte += 1;
    }
    table
};

/// The guesses whose effect can show far from where they are made.
const ABOUT_BRACKETS: u64 = rows_where!(|guess| matches!(
    guess.rule,
    MissingOpener | MissingCloser | StrayBracket | WrongBracket | Set | DoubledBraces
));

impl Guesses {
    /// The stops, and the guesses in a string that may cost no more than `spare`.
    #[inline]
    pub fn in_string(habits: &Habits, spare: Cost) -> Self {
        let rows = GUESSES.iter().enumerate().take_while(|(_, guess)| guess.places == STRING);
        let fits = |guess: &Guess| guess.floor(habits, 0) <= spare;
        Self(rows.fold(STOPS, |rows, (row, guess)| rows | u64::from(fits(guess)) << row))
    }

    #[inline(always)]
    pub fn may_start_with(self, byte: u8) -> bool {
        self.0 & BY_BYTE[usize::from(byte)] != 0
    }

    #[inline]
    pub fn at(context: &GuessContext) -> Self {
        let Some(&first) = context.rest.first() else { return Self(0) };
        let rows = match (context.state.inside, context.state.expect) {
            (Inside::String(_), _) => const { rows_in(STRING) },
            // More than a piece of white space.
            _ if is_space(first) => 0,
            (Inside::Nothing, Expect::Colon) => const { rows_in(COLON) },
            (Inside::Nothing, Expect::Comma) => const { rows_in(COMMA) },
            (Inside::Nothing, expect) if expect.wants_key() => const { rows_in(KEY) },
            (Inside::Nothing, expect) if expect.wants_value() => const { rows_in(VALUE) },
            _ => 0,
        };
        Self(rows & BY_BYTE[usize::from(first)])
    }

    /// Before a key or a member's scalar value, any would show at once.
    #[inline]
    pub fn about_brackets(context: &GuessContext) -> Self {
        let State { expect, nest, .. } = context.state;
        let may_show_late = *expect == Expect::Comma
            || !nest.has_keys()
            || matches!(context.rest, [b'{' | b'}' | b'[' | b']' | b'(', ..]);
        Self(if may_show_late { Self::at(context).0 & ABOUT_BRACKETS } else { 0 })
    }
}

impl Iterator for Guesses {
    type Item = &'static Guess;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let guess = GUESSES.get(self.0.trailing_zeros() as usize)?;
        self.0 &= self.0 - 1;
        Some(guess)
    }
}
