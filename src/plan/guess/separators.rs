//! Guesses about what stands between tokens.

use super::{GuessContext, Proposal};
use crate::grammar::{self, Container, Effect, Expect, Inside};
use crate::plan::cues::{self, quoted_key_len};
use crate::plan::weights::Cue;
use crate::rule::Rule;
use crate::text::{
    at_line_end, count, count_back, first_bytes, first_char, is_blank, is_space, is_word_byte,
};

/// So many bytes in a row that are not UTF-8 are binary data, which no guess drops.
const BINARY_RUN: usize = 4;
/// One guess drops no more of a word than this.
const LONGEST_STRAY_WORD: usize = 32;
/// From these lengths on, a word is dearer to drop.
const WORD_LEN: usize = 4;
const LONG_WORD_LEN: usize = 8;
const MOST_STARS: usize = 3;

/// `[1 2]`
pub fn missing_comma(context: &GuessContext) -> Option<Proposal> {
    let GuessContext { rest, state, .. } = *context;
    if state.nest.top() == Some(Container::Wrapper) {
        return None;
    }
    let looks_like_item = cues::starts_item(rest, state);
    let is_glued_on = context.at == context.pos;
    let starts_line = context.starts_line();
    // These faults often take the comma with them.
    let lost_together =
        [Rule::MissingQuote, Rule::MissingValue, Rule::MissingCloser, Rule::WrongSeparator]
            .into_iter()
            .any(|rule| context.just_guessed(rule));
    Some(
        context
            .append(",", Effect::Comma { at: context.pos })
            .cue(!starts_line, Cue::CommaWithinLine)
            .cue(!looks_like_item && is_glued_on, Cue::CommaInsideToken)
            .cue(!looks_like_item && !is_glued_on, Cue::CommaBeforeOddItem)
            .cue(ends_inside_code(context), Cue::CommaAfterOpenBracket)
            .cue(lost_together && looks_like_item, Cue::CommaLostTogether)
            .cue(context.just_guessed(Rule::BareText) && starts_line, Cue::CommaBetweenBareLines),
    )
}

/// Whether the string before has just ended where code would open one: `name.equals("`.
fn ends_inside_code(context: &GuessContext) -> bool {
    matches!(context.text.behind(context.at, 2), [b'(' | b'[' | b'=', b'"'])
}

/// `{"a": 1; "b": 2}`
pub fn wrong_comma(context: &GuessContext) -> Option<Proposal> {
    let mark = first_char(context.rest).filter(|mark| ";.:、；。|".contains(*mark))?;
    let nest = &context.state.nest;
    if nest.top() == Some(Container::Wrapper) {
        return None;
    }
    Some(
        context
            .replace(mark.len_utf8(), ",", Effect::Comma { at: context.at })
            .cue(ends_inside_code(context), Cue::CommaAfterOpenBracket)
            .cue(mark == ':' && nest.has_keys(), Cue::ColonForCommaInObject)
            .cue(mark == ':' && !nest.has_keys(), Cue::ColonForCommaInList),
    )
}

/// `{"unit" "celsius"}`
pub fn missing_colon(context: &GuessContext) -> Option<Proposal> {
    Some(
        context
            .append(":", Effect::Colon)
            .cue(!cues::starts_value(context.rest), Cue::ColonBeforeOddValue)
            .cue(context.just_guessed(Rule::WrongSeparator), Cue::ColonMoved),
    )
}

/// `{"id" => 19}`
pub fn wrong_colon(context: &GuessContext) -> Option<Proposal> {
    let marks = ["=>", "->", "==", "=", ";", ",", "."];
    let mark = marks.into_iter().find(|mark| context.rest.starts_with(mark.as_bytes()))?;
    Some(
        context
            .replace(mark.len(), ":", Effect::Colon)
            .cue(mark == "," || mark == ".", Cue::ColonAsCommaOrPoint),
    )
}

/// One word, one repeated mark or one other character. A run of them is cheaper than as many apart,
/// but never free, or dropping everything would win.
pub fn stray(context: &GuessContext) -> Option<Proposal> {
    let GuessContext { rest, state, .. } = *context;
    let first = rest[0];
    let is_binary = (context.at..context.at + BINARY_RUN)
        .all(|at| at < context.text.len() && context.text.valid_until(at) == at);
    let is_needed = matches!((first, state.expect), (b',', Expect::Comma) | (b':', Expect::Colon));
    if is_binary || is_needed || state.nest.top().is_none() {
        return None;
    }
    let word_len = count(first_bytes(rest, LONGEST_STRAY_WORD), is_word_byte);
    let len = if word_len > 0 {
        word_len
    } else if b",.:;-=*".contains(&first) {
        count(rest, |byte| byte == first)
    } else {
        first_char(rest).map_or(1, char::len_utf8)
    };
    // `12 kg`
    let may_be_unit = word_len > 0
        && !context.starts_line()
        && context.before().last().is_some_and(u8::is_ascii_digit);
    let is_repeat = b",:".contains(&first) && context.before().last() == Some(&first);
    let is_data = first.is_ascii_digit() || first == b'-';
    let goes_on = context.just_guessed(Rule::StrayText) && !b"\"\\".contains(&first);
    Some(
        context
            .replace(len, "", Effect::Nothing)
            .cue(word_len >= WORD_LEN, Cue::StrayWord)
            .cue(word_len >= LONG_WORD_LEN, Cue::StrayLongWord)
            .cue(may_be_unit, Cue::StrayUnit)
            .cue(is_repeat, Cue::StrayRepeatedSeparator)
            .cue(is_data, Cue::StrayData)
            .cue(opens_string(context), Cue::StrayOpensString)
            .cue(goes_on, Cue::StrayGoesOn),
    )
}

/// Dropping the quote that opens a string would be a cheap way round the quotes inside it.
fn opens_string(context: &GuessContext) -> bool {
    match context.rest {
        [b'\\', b'"', ..] => true,
        [quote @ (b'"' | b'\'' | b'`'), after @ ..] if context.state.expect.wants_item() => {
            let has_text = !matches!(cues::skip_space(after), [b'"' | b',' | b'}' | b']', ..]);
            has_text && (*quote == b'`' || !at_line_end(after))
        }
        _ => false,
    }
}

/// A key that was wrapped, and goes on in the next line.
pub fn line_break_in_key(context: &GuessContext) -> Option<Proposal> {
    (context.state.in_key() && context.rest[0] == b'\n')
        .then(|| context.replace(count(context.rest, is_space), "", Effect::Nothing))
}

/// The stars of `**size**: 4` or `**"size":** 4`.
pub fn emphasis(context: &GuessContext) -> Option<Proposal> {
    let stars = count(context.rest, |byte| byte == b'*');
    let follows_colon = context.text.behind(context.at, 1) == b":" && context.habits.last.is_some();
    let marks_string = cues::starts_with_mark(&context.rest[stars..]);
    // Other stars before a value may be its text, as in `*.txt`.
    let is_markup = follows_colon || marks_string || !context.state.expect.wants_value();
    (stars <= MOST_STARS && is_markup).then(|| context.replace(stars, "", Effect::Nothing))
}

/// `"answer": "answer": 2`
pub fn repeated_key(context: &GuessContext) -> Option<Proposal> {
    let len = quoted_key_len(context.rest)?;
    let repeats =
        context.state.expect == Expect::Value && context.before().ends_with(&context.rest[..len]);
    repeats.then(|| context.replace(len, "", Effect::Nothing))
}

/// A backslash and a letter where white space was meant.
pub fn escaped_space(context: &GuessContext) -> Option<Proposal> {
    matches!(context.rest, [b'\\', b'n' | b'r' | b't', ..])
        .then(|| context.replace(2, "", Effect::Nothing))
}

/// A comment that the grammar would not drop, since it may be data.
pub fn comment(context: &GuessContext) -> Option<Proposal> {
    let len = grammar::comment_len(context.rest)?;
    let comment = &context.rest[..len];
    let is_last = cues::skip_space(&context.rest[len..]).is_empty();
    let (len, effect) = if grammar::outruns_piece(comment) {
        (len, Effect::Enter(Inside::LineComment))
    } else if is_last {
        // On the document's last line, a line comment may run up to the closers.
        let closers = count_back(comment, |byte| b"}]".contains(&byte) || is_blank(byte));
        (len - closers, Effect::Nothing)
    } else {
        (len, Effect::Nothing)
    };
    let stands_for_value =
        context.state.expect.wants_value() || context.state.expect == Expect::Colon;
    let swallows_data = comment.windows(2).any(|pair| pair == b"\":");
    Some(
        context
            .replace(len, "", effect)
            .cue(swallows_data, Cue::CommentHoldsData)
            .cue(stands_for_value, Cue::CommentForValue),
    )
}
