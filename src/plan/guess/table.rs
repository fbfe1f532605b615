//! Every guess, with the places and the first bytes at which it is worth asking.

use super::{
    GuessContext, Proposal, bare, brackets, closing_quotes, inner_quote, numbers, opening_quotes,
    separators, values,
};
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

/// Only a character's first byte is compared, so one outside ASCII stands for many: `“` for `’`
/// too.
enum Starts {
    With(&'static str),
    NotWith(&'static str),
}

const STRING: u8 = 1;
const VALUE: u8 = 2;
const KEY: u8 = 4;
const COLON: u8 = 8;
const COMMA: u8 = 16;
const ITEM: u8 = VALUE | KEY;
const BETWEEN: u8 = ITEM | COLON | COMMA;

macro_rules! guesses {
    ($($rule:ident $price:ident, $places:expr, $starts:ident $marks:literal, $propose:path $(, $discount:ident)?;)*) => {
        &[$(Guess {
            rule: $rule,
            price: Price::$price,
            places: $places,
            starts: Starts::$starts($marks),
            discount: [$(Cue::$discount)?].first().copied(),
            propose: $propose,
        }),*]
    };
}

/// Each row has a rule, a price, the places, the first characters, the function and any discount.
/// The guesses in a string come first.
const GUESSES: &[Guess] = guesses! {
    InnerQuote InnerQuote, STRING, With "\"'`&<\\“「＂", inner_quote::propose, InnerApostrophe;
    MissingQuote MissingClosingQuote, STRING, With "\"':,}])\n\r\\&<“", closing_quotes::missing;
    WrongQuote WrongClosingQuote, STRING, With "\"'`“「＂", closing_quotes::wrong;
    JoinedStrings JoinedStrings, STRING, With "\"'`&<\\“＂", closing_quotes::join, JoinWithOperator;
    LiteralBackslash BackslashBeforeQuote, STRING, With "\\", closing_quotes::after_backslash;
    OverEscaped EscapedClosingQuote, STRING, With "\\", closing_quotes::escaped;
    WrongSeparator SeparatorInsideQuote, STRING, With "\"", closing_quotes::after_separator;
    StrayText LineBreakInKey, STRING, With "\n", separators::line_break_in_key;

    MissingComma MissingComma, COMMA, NotWith ",:;}])", separators::missing_comma;
    WrongSeparator WrongComma, COMMA, With ";.:|、；", separators::wrong_comma;
    MissingColon MissingColon, COLON, NotWith ",:;=}])", separators::missing_colon;
    WrongSeparator WrongColon, COLON, With "=-;,.", separators::wrong_colon;

    NumberFormat NumberFormat, VALUE, With "0123456789-+−", numbers::with_separators;
    LiteralSpelling Literal, VALUE, With "tTfFnN", values::literal;
    OddDelimiter OddDelimiter, ITEM, With "\"'`&<bBfFrRuU「", opening_quotes::odd_delimiter;
    OverEscaped EscapedOpeningQuote, ITEM, With "\\", opening_quotes::escaped;
    WrongQuote WrongOpeningQuote, ITEM, With "'«“「", opening_quotes::wrong;
    MissingQuote MissingOpeningQuote, ITEM, NotWith "\"'", opening_quotes::missing;
    BareText BareValue, VALUE, NotWith "{}[],:`)\"'", bare::value;
    BareText BareLines, VALUE, NotWith "{}[],:`)\"'", bare::lines;
    BareText BareKey, KEY, NotWith ":=,\"'{}[]", bare::key;
    MissingValue MissingValue, VALUE, With ",}\"'\\&<“", values::missing_value;
    MissingValue LoneKey, COLON, With ",}", values::lone_key;

    Wrapper Wrapper, VALUE, NotWith "{}[],:\"'", brackets::wrapper;
    Set Set, VALUE, With "{", brackets::set;
    DoubledBraces DoubledOpener, VALUE, With "{", brackets::doubled_opener;
    MissingOpener MissingOpener, VALUE, NotWith ",:", brackets::missing_opener, OpenerLikeSibling;
    MissingCloser MissingCloser, ITEM | COMMA, NotWith "", brackets::missing_closer, CloserOfEmpty;
    WrongBracket WrongOpener, VALUE, With "{[(", brackets::wrong_opener, WrongOpenerBeforeKey;
    WrongBracket WrongCloser, ITEM | COMMA, With "}])", brackets::wrong_closer;
    DoubledBraces SingleCloser, COMMA, With "}", brackets::single_closer;
    StrayBracket StrayBracket, BETWEEN, With "{}[]", brackets::stray, StrayBracketDoubles;

    StrayText RepeatedKey, VALUE, With "\"'", separators::repeated_key;
    StrayText Emphasis, BETWEEN, With "*", separators::emphasis;
    StrayText Stray, BETWEEN, NotWith "{}[]", separators::stray, StrayRepeatedSeparator;
    OverEscaped EscapedSpace, ITEM | COMMA, With "\\", separators::escaped_space;
    DoubtfulComment Comment, BETWEEN, With "/#", separators::comment;
};

/// The most that a cue takes off a guess for coming directly after another.
const PAIR_DISCOUNT: Cost = 70;

impl Guess {
    /// About the least that it costs a reading with these habits at `pos`.
    #[inline]
    pub fn floor(&self, habits: &Habits, pos: usize) -> Cost {
        let price = if habits.rules.contains(self.rule) {
            self.price.cost(Use::Again).min(self.price.cost(Use::Echo))
        } else {
            self.price.cost(Use::First)
        };
        let is_pair = self.places != STRING && habits.last.is_some_and(|last| last.end == pos);
        if is_pair {
            price - PAIR_DISCOUNT
        } else {
            price + self.discount.map_or(0, |cue| cue.cost().min(0))
        }
    }
}

/// Some rows of the table, a bit for each.
#[derive(Clone, Copy)]
pub struct Guesses(u64);

macro_rules! rows_where {
    (|$guess:ident| $test:expr) => {{
        let mut rows = 0;
        let mut index = 0;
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

/// What a stop in a string starts with: a new line, a restart, or the end of reasoning.
const STOP_STARTS: ByteSet = ByteSet::of_first_bytes("\n\r<[{◁");

/// The rows that may start with each byte.
static BY_BYTE: [u64; 256] = {
    let mut table = [0; 256];
    let mut byte = 0;
    while byte < table.len() {
        table[byte] = rows_where!(|guess| match guess.starts {
            Starts::With(marks) => ByteSet::of_first_bytes(marks).contains(byte as u8),
            Starts::NotWith(marks) => !ByteSet::of_first_bytes(marks).contains(byte as u8),
        });
        if STOP_STARTS.contains(byte as u8) {
            table[byte] |= STOPS;
        }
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

    /// The guesses that are worth asking at the context.
    #[inline]
    pub fn at(context: &GuessContext) -> Self {
        let Some(&first) = context.rest.first() else { return Self(0) };
        let rows = match (context.state.inside, context.state.expect) {
            (Inside::String(_), _) => const { rows_in(STRING) },
            // More than a piece of white space.
            (Inside::Nothing, _) if is_space(first) => 0,
            (Inside::Nothing, Expect::Colon) => const { rows_in(COLON) },
            (Inside::Nothing, Expect::Comma) => const { rows_in(COMMA) },
            (Inside::Nothing, expect) if expect.wants_key() => const { rows_in(KEY) },
            (Inside::Nothing, expect) if expect.wants_value() => const { rows_in(VALUE) },
            _ => 0,
        };
        Self(rows & BY_BYTE[usize::from(first)])
    }

    /// The guesses that may be made far before a fault. There are none before a key or a member's
    /// scalar value, where a wrong bracket would show at once.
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
