//! The one grammar: from a state, the single move that needs no guess.
//!
//! `step` is a pure function that looks a bounded distance ahead. The reader follows it alone;
//! the search follows it and adds guesses. It knows nothing of prose, costs or chunks.

mod comment;
mod cut;
mod escape;
mod nest;
mod number;
mod quote;
mod state;
mod string;
mod word;

pub use comment::{comment_len, doubt_in_comment, outruns_piece};
pub use cut::close;
pub use escape::strict_escape;
pub use nest::{Container, Frames};
pub use number::strict_prefix as strict_number_len;
pub use quote::Quote;
pub use state::{Effect, Expect, Inside, Item, Move, Progress, State};
pub use string::{pass_raw_text, step as string_step, take_single_quoted};
pub use word::{ends_token, key_len};

use crate::record::Edit;
use crate::rule::Rule;
use crate::text::{Text, at_line_start, count, first_bytes, first_char, is_blank, is_space};

/// So many blanks may stand before the `>` of a block quote.
const QUOTE_MARGIN: usize = 16;
/// The most bytes of digits and semicolons in a terminal's colour code.
const LONGEST_COLOUR: usize = 48;

/// Why there is no move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Halt {
    /// The text ends here, or inside the next token.
    Cut,
    /// What comes next needs a guess.
    Wrong,
}

pub type Step = Result<Move, Halt>;

#[inline(always)]
pub fn step(text: Text, state: &State) -> Step {
    match state.inside {
        Inside::Nothing => token(text, state),
        Inside::String(quote) => string::step(text, state, quote, usize::MAX),
        Inside::Digits(part) => number::rest(text, state.pos, part),
        Inside::LineComment | Inside::BlockComment => comment::rest(text, state),
    }
}

#[inline(always)]
fn token(text: Text, state: &State) -> Step {
    let at = text.skip_space(state.pos);
    let expect = state.expect;
    let starts_item = expect.wants_item();
    match text.get(at).ok_or(Halt::Cut)? {
        b'"' if starts_item => Ok(Move::plain(at + 1, Effect::String(Quote::Double))),
        b'\'' if starts_item => {
            Ok(Move::repair(Rule::SingleQuotes, at..at + 1, "\"", Effect::String(Quote::Single)))
        }
        mark @ (b'{' | b'}' | b'[' | b']' | b',' | b':' | b'(' | b')') => {
            punctuation(text, state, mark, at, at + 1)
        }
        b'0'..=b'9' if expect.wants_value() => number::step(text, at),
        b'/' | b'#' => comment::step(text, state, at),
        byte if is_space(byte) => Ok(Move::plain(at, Effect::Nothing)),
        _ => rare_token(text, state, at),
    }
}

/// `mark` is the ASCII form of the character at `at..end`.
#[inline(always)]
fn punctuation(text: Text, state: &State, mark: u8, at: usize, end: usize) -> Step {
    use Container::{Array, Doubled, Object, Parens, Set, Tuple, Wrapper};
    let expect = state.expect;
    let top = state.nest.top();
    let written_as = |ascii: &'static str, effect| {
        if end - at == 1 {
            Ok(Move::plain(end, effect))
        } else {
            Ok(Move::repair(Rule::FullWidthPunctuation, at..end, ascii, effect))
        }
    };
    match mark {
        b',' if expect == Expect::Comma && top != Some(Wrapper) => {
            written_as(",", Effect::Comma { at })
        }
        b':' if expect == Expect::Colon => written_as(":", Effect::Colon),
        b'{' if expect.wants_value() => written_as("{", Effect::Open(Object)),
        b'[' if expect.wants_value() => written_as("[", Effect::Open(Array)),
        b'(' if expect.wants_value() => {
            Ok(Move::repair(Rule::Tuple, at..end, "[", Effect::Open(Parens)))
        }
        b'}' | b']' | b')' if matches!(expect, Expect::Element | Expect::Key) => {
            trailing_comma(text, state)
        }
        // The arms below close a container.
        _ if !expect.may_close() => Err(Halt::Wrong),
        b'}' if top == Some(Object) => written_as("}", Effect::Close),
        b']' if top == Some(Array) => written_as("]", Effect::Close),
        // `(1, 2)` and `()` are tuples, but `(1)` is not.
        b')' if top == Some(Tuple) || top == Some(Parens) && expect.is_first() => {
            Ok(Move::repair(Rule::Tuple, at..end, "]", Effect::Close))
        }
        // Only a guess opens the last three, and they close under the same rule.
        b'}' if top == Some(Set) => Ok(Move::repair(Rule::Set, at..end, "]", Effect::Close)),
        b'}' if top == Some(Doubled) && text.get(end) == Some(b'}') => {
            Ok(Move::repair(Rule::DoubledBraces, at..end + 1, "}", Effect::Close))
        }
        b')' if top == Some(Wrapper) => Ok(Move::repair(Rule::Wrapper, at..end, "", Effect::Close)),
        _ => Err(Halt::Wrong),
    }
}

/// Takes the last comma back, so that the closer can follow.
fn trailing_comma(text: Text, state: &State) -> Step {
    let Some(Item { pos, .. }) = state.item else {
        // The comma is behind the horizon, so it stays and gets an item.
        let filler = cut::filler(state);
        return Ok(Move::repair(Rule::MissingValue, state.pos..state.pos, filler, Effect::VALUE));
    };
    let len = match first_char(text.after(pos)) {
        Some(comma @ (',' | '，')) if pos < state.pos => comma.len_utf8(),
        _ => return Err(Halt::Wrong),
    };
    let edit = Edit::new(Rule::TrailingComma, pos..pos + len, "");
    Ok(Move { end: state.pos, effect: Effect::VALUE, edit: Some(edit) })
}

fn rare_token(text: Text, state: &State, at: usize) -> Step {
    let Some(first) = first_char(text.after(at)) else {
        return Err(if string::ends_in_half_character(text, at) { Halt::Cut } else { Halt::Wrong });
    };
    let end = at + first.len_utf8();
    if let Some(mark) = full_width_mark(first) {
        return punctuation(text, state, mark, at, end);
    }
    if first == '>' && state.is_quoted && at_line_start(text.behind(at, QUOTE_MARGIN)) {
        let len = count(text.after(at), |byte| byte == b'>' || is_blank(byte));
        return Ok(Move::repair(Rule::BlockQuote, at..at + len, "", Effect::Nothing));
    }
    if is_unusual_space(first) {
        return Ok(Move::repair(Rule::UnusualSpace, at..end, "", Effect::Nothing));
    }
    if let Some(len) = colour_len(text.after(at)) {
        return Ok(Move::repair(Rule::SpecialToken, at..at + len, "", Effect::Nothing));
    }
    if !state.expect.wants_item() {
        return Err(Halt::Wrong);
    }
    match Quote::typographic(first) {
        Some(quote) => Ok(Move::repair(Rule::CurlyQuotes, at..end, "\"", Effect::String(quote))),
        None => word::step(text, state, at),
    }
}

/// The ASCII form of a full-width bracket, comma or colon.
pub fn full_width_mark(character: char) -> Option<u8> {
    // The full-width block repeats ASCII at a fixed distance.
    const DISTANCE: u32 = '，' as u32 - ',' as u32;
    "｛｝［］，：".contains(character).then(|| (u32::from(character) - DISTANCE) as u8)
}

pub fn is_unusual_space(character: char) -> bool {
    let invisible = matches!(character, '\u{FEFF}' | '\u{200B}' | '\u{2060}');
    invisible || character.is_whitespace() && !matches!(character, ' ' | '\n' | '\t' | '\r')
}

/// The length of the terminal code that starts `rest`, if it only sets a colour.
pub fn colour_len(rest: &[u8]) -> Option<usize> {
    const OPENER: &[u8] = b"\x1B[";
    let code = rest.strip_prefix(OPENER)?;
    let len =
        count(first_bytes(code, LONGEST_COLOUR), |byte| byte.is_ascii_digit() || byte == b';');
    (code.get(len) == Some(&b'm')).then_some(OPENER.len() + len + 1)
}
