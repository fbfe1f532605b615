//! Moves inside a string.

use super::{Effect, Expect, Halt, Inside, Move, Quote, State, Step, escape, strict_escape};
use crate::record::Edit;
use crate::rule::Rule;
use crate::text::{
    LONGEST_CHARACTER, PIECE, Text, count, first_char, is_blank, is_continuation, last_line,
    plain_len, skip_back,
};

/// A longer string in single quotes is read move by move.
const SHORT_STRING: usize = 256;
/// How far back from a line break the start of its line is looked for.
const LINE_REACH: usize = 256;

/// Passes over plain text up to `limit`, or deals with the one thing at the state's position.
#[inline(always)]
pub fn step(text: Text, state: &State, quote: Quote, limit: usize) -> Step {
    let at = state.pos;
    let first = text.get(at).ok_or(Halt::Cut)?;
    let closer = quote.closer().as_bytes();
    if first == closer[0] && (closer.len() == 1 || text.bytes[at..].starts_with(closer)) {
        let end = at + closer.len();
        // In a run of four quotes, the first is text.
        if closer.len() == 3 && closer[1] == first && text.get(end) == Some(first) {
            let kept = if first == b'"' { "\\\"" } else { "'" };
            return Ok(Move::repair(Rule::OddDelimiter, at..at + 1, kept, Effect::Nothing));
        }
        return Ok(match quote.rule() {
            None => Move::plain(end, Effect::LEAVE),
            Some(rule) => Move::repair(rule, at..end, "\"", Effect::LEAVE),
        });
    }
    let valid = text.valid_until(at);
    let end = plain_end(&text.bytes[..valid], at, limit.min(at + PIECE), quote);
    if end > at {
        return Ok(Move::plain(end, Effect::Nothing));
    }
    if valid == at { invalid_bytes(text, at) } else { special(text, state, quote) }
}

/// The moves over text in double quotes whose only faults are tabs and backslashes that no language
/// reads as an escape, up to `limit`. They are most of a reply with LaTeX in it.
#[inline(always)]
pub fn pass_raw_text(text: Text, state: &mut State, limit: usize, mut record: impl FnMut(Edit)) {
    if state.inside != Inside::String(Quote::Double) {
        return;
    }
    let bytes = &text.bytes[..text.valid_until(state.pos)];
    let limit = limit.min(state.pos + PIECE);
    loop {
        state.pos = plain_end(bytes, state.pos, limit, Quote::Double);
        if state.pos >= limit {
            return;
        }
        let (rule, escaped) = match bytes[state.pos..] {
            [b'\t', ..] => (Rule::RawControl, "\\t"),
            [b'\\', next, ..] if escape::is_unknown(next) => (Rule::UnknownEscape, "\\\\"),
            _ => return,
        };
        record(Edit::new(rule, state.pos..state.pos + 1, escaped));
        state.pos += 1;
        state.edits += 1;
    }
}

/// The moves over a short string in single quotes that holds only plain text, with the comma before
/// it and the colon after it, all in one. They are most of a Python repr. Returns whether it took
/// them.
#[inline(always)]
pub fn take_single_quoted(text: Text, state: &mut State, edits: &mut Vec<Edit>) -> bool {
    let (at, after_comma) = match text.ahead(state.pos, 3) {
        [b',', b' ', b'\''] => (state.pos + 2, true),
        [b' ', b'\'', ..] => (state.pos + 1, false),
        [b'\'', ..] => (state.pos, false),
        _ => return false,
    };
    let fits = if after_comma {
        state.expect == Expect::Comma && state.nest.frames().in_json()
    } else {
        state.expect.wants_item()
    };
    if !fits || state.inside != Inside::Nothing {
        return false;
    }
    let end = at + 1 + plain_len(text.ahead(at + 1, SHORT_STRING), b'\'');
    if text.get(end) != Some(b'\'') || text.valid_until(at) < end {
        return false;
    }
    if after_comma {
        state.apply(Move::plain(at - 1, Effect::Comma { at: at - 2 }));
    }
    let quote = |at: usize| Edit::new(Rule::SingleQuotes, at..at + 1, "\"");
    edits.extend([at, end].into_iter().map(quote));
    state.edits += 2;
    state.apply(Move::plain(at + 1, Effect::String(Quote::Single)));
    state.apply(Move::plain(end + 1, Effect::LEAVE));
    if state.expect == Expect::Colon && text.get(end + 1) == Some(b':') {
        state.apply(Move::plain(end + 2, Effect::Colon));
    }
    true
}

/// Where the text that needs no edit ends, from `at` up to about `limit`.
#[inline(always)]
fn plain_end(bytes: &[u8], mut at: usize, limit: usize, quote: Quote) -> usize {
    let stop = quote.closer().as_bytes()[0];
    let limit = limit.min(bytes.len());
    while at < limit {
        at += plain_len(&bytes[at..limit], stop);
        if quote == Quote::Escaped || at >= limit || bytes[at] != b'\\' {
            break;
        }
        let Some(len) = strict_escape(&bytes[at..]) else { break };
        // In single quotes, the backslash of `\/` or `\"` may have been meant to stay.
        if quote == Quote::Single && b"/\"".contains(&bytes[at + 1]) {
            break;
        }
        at += len;
    }
    // A limit may fall inside a character.
    at + count(&bytes[at..], is_continuation)
}

fn invalid_bytes(text: Text, at: usize) -> Step {
    if ends_in_half_character(text, at) {
        return Err(Halt::Cut);
    }
    let chunk = text.ahead(at, LONGEST_CHARACTER).utf8_chunks().next();
    let len = chunk.map_or(1, |chunk| chunk.invalid().len().max(1));
    Ok(Move::repair(Rule::InvalidUtf8, at..at + len, "\u{FFFD}", Effect::Nothing))
}

/// The move at a valid character that is not plain text, and does not close the string.
fn special(text: Text, state: &State, quote: Quote) -> Step {
    let at = state.pos;
    let rest = text.after(at);
    match rest[0] {
        b'\\' if quote == Quote::Escaped => escape::unescape_once(text, at),
        b'\\' => escape::step(text, state, quote),
        b'"' => {
            let rule = quote.rule().unwrap_or(Rule::InnerQuote);
            Ok(Move::repair(rule, at..at + 1, "\\\"", Effect::Nothing))
        }
        b'\n' if splits_two_items(text, state, quote) => Err(Halt::Wrong),
        control @ ..b' ' => {
            let escaped = escape::spell(control.into());
            Ok(Move::repair(Rule::RawControl, at..at + 1, escaped, Effect::Nothing))
        }
        // A second opening quote means that the first string lost its end, or that quotes nest.
        _ if rest.starts_with(quote.opener().as_bytes()) => Err(Halt::Wrong),
        _ => Ok(Move::plain(at + first_char(rest).map_or(1, char::len_utf8), Effect::Nothing)),
    }
}

pub fn ends_in_half_character(text: Text, at: usize) -> bool {
    let rest = text.ahead(at, LONGEST_CHARACTER);
    let half = |error: std::str::Utf8Error| error.valid_up_to() == 0 && error.error_len().is_none();
    std::str::from_utf8(rest).is_err_and(half)
}

/// Whether the line break is laid out like the one between two items that each lost a quote.
fn splits_two_items(text: Text, state: &State, quote: Quote) -> bool {
    if state.nest.has_keys() && !state.in_key() {
        return false;
    }
    let line = skip_back(last_line(text.behind(state.pos, LINE_REACH)), is_blank);
    if state.in_key() {
        // A key may only be wrapped between two words.
        let ends_word =
            line.last().is_some_and(|last| last.is_ascii_alphanumeric() || b".?!".contains(last));
        let starts_word = text.get(state.pos + 1).is_some_and(|next| next.is_ascii_alphanumeric());
        return !(ends_word && starts_word);
    }
    // In a list: an indented `"one,` and then a line with the same indentation.
    let indent = count(line, is_blank);
    line.ends_with(b",")
        && indent > 0
        && line[indent..].starts_with(quote.opener().as_bytes())
        && count(text.after(state.pos + 1), is_blank) == indent
}
