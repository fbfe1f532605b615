//! Guesses about what stands between tokens.

use super::{GuessContext, Proposal};
use crate::grammar::{self, Container, Effect, Expect, Inside};
use crate::plan::cues::{self, quoted_key_len};
use crate::plan::weights::Cue::*;
use crate::rule::Rule;
use crate::text::*;

pub fn missing_comma(context: &GuessContext) -> Option<Proposal> {
    let GuessContext { rest, state, .. } = *context;
    if state.nest.top() == Some(Container::Wrapper) {
        return None;
    }
    let looks_like_item = if state.nest.has_keys() {
        cues::loose_key_follows(rest)
    } else {
        cues::starts_loose_value(rest)
    };
    let lost_together =
        [Rule::MissingQuote, Rule::MissingValue, Rule::MissingCloser, Rule::WrongSeparator]
            .into_iter()
            .any(|rule| context.just_guessed(rule));
    Some(
        context
            .append(",", Effect::Comma { at: context.pos })
            .cue(!context.starts_line(), CommaWithinLine)
            .cue(
                !looks_like_item,
                if context.at == context.pos { CommaInsideToken } else { CommaBeforeOddItem },
            )
            .cue(ends_inside_code(context), CommaAfterOpenBracket)
            .cue(lost_together && looks_like_item, CommaLostTogether)
            .cue(
                context.just_guessed(Rule::BareText) && context.starts_line(),
                CommaBetweenBareLines,
            ),
    )
}

/// Whether the string before has just ended where code would open one: `name.equals("`.
fn ends_inside_code(context: &GuessContext) -> bool {
    matches!(context.text.behind(context.at, 2), [b'(' | b'[' | b'=', b'"'])
}

pub fn wrong_comma(context: &GuessContext) -> Option<Proposal> {
    let mark = first_char(context.rest).filter(|mark| ";.:、；。|".contains(*mark))?;
    let proposal = context.replace(mark.len_utf8(), ",", Effect::Comma { at: context.at });
    (context.state.nest.top() != Some(Container::Wrapper)).then(|| {
        proposal.cue(ends_inside_code(context), CommaAfterOpenBracket).cue(
            mark == ':',
            if context.state.nest.has_keys() { ColonForCommaInObject } else { ColonForCommaInList },
        )
    })
}

pub fn missing_colon(context: &GuessContext) -> Option<Proposal> {
    Some(
        context
            .append(":", Effect::Colon)
            .cue(!cues::starts_value(context.rest), ColonBeforeOddValue)
            .cue(context.just_guessed(Rule::WrongSeparator), ColonMoved),
    )
}

pub fn wrong_colon(context: &GuessContext) -> Option<Proposal> {
    let marks = ["=>", "->", "==", "=", ";", ",", "."];
    let mark = marks.into_iter().find(|mark| context.rest.starts_with(mark.as_bytes()))?;
    Some(
        context
            .replace(mark.len(), ":", Effect::Colon)
            .cue(mark == "," || mark == ".", ColonAsCommaOrPoint),
    )
}

/// One word, one repeated mark or one other character. A run of them is cheaper than as many apart, but never free,
/// or dropping everything would win.
pub fn stray(context: &GuessContext) -> Option<Proposal> {
    let GuessContext { rest, state, .. } = *context;
    let is_binary = (context.at..context.at + 4)
        .all(|at| at < context.text.len() && context.text.valid_until(at) == at);
    if is_binary || state.nest.top().is_none() {
        return None;
    }
    let word = count(&rest[..rest.len().min(32)], is_word_byte);
    let run = count(rest, |byte| byte == rest[0] && b",.:;-=*".contains(&byte));
    let len = if word + run > 0 { word + run } else { first_char(rest).map_or(1, char::len_utf8) };
    let may_be_unit = word > 0
        && !context.starts_line()
        && context.before().last().is_some_and(u8::is_ascii_digit);
    let is_repeat = b",:".contains(&rest[0]) && context.before().last() == Some(&rest[0]);
    let is_data = rest[0].is_ascii_digit() || rest[0] == b'-';
    // Dropping the quote that opens a string would be a cheap way round the quotes inside it.
    let opens_string = b"\"'`".contains(&rest[0])
        && (state.expect.wants_value() || state.expect.wants_key())
        && !matches!(cues::skip_space(&rest[1..]), [b'"' | b',' | b'}' | b']', ..])
        && (rest[0] == b'`' || !at_line_end(&rest[1..]))
        || rest.starts_with(b"\\\"");
    let is_needed =
        matches!((rest[0], state.expect), (b',', Expect::Comma) | (b':', Expect::Colon));
    (!is_needed).then(|| {
        context
            .replace(len, "", Effect::Nothing)
            .cue(word >= 4, StrayWord)
            .cue(word >= 8, StrayLongWord)
            .cue(may_be_unit, StrayUnit)
            .cue(is_repeat, StrayRepeatedSeparator)
            .cue(is_data, StrayData)
            .cue(opens_string, StrayOpensString)
            .cue(context.just_guessed(Rule::StrayText) && !b"\"\\".contains(&rest[0]), StrayGoesOn)
    })
}

/// The stars of `**size**: 4` or `**"size":** 4`.
pub fn emphasis(context: &GuessContext) -> Option<Proposal> {
    let stars = count(context.rest, |byte| byte == b'*');
    let follows_colon = context.text.behind(context.at, 1) == b":" && context.habits.last.is_some();
    let marks_string = cues::mark_len(&context.rest[stars..]) > 0;
    (stars <= 3 && (follows_colon || marks_string || !context.state.expect.wants_value()))
        .then(|| context.replace(stars, "", Effect::Nothing))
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

pub fn comment(context: &GuessContext) -> Option<Proposal> {
    let len = grammar::comment_len(context.rest)?;
    let comment = &context.rest[..len];
    // On the document's last line, a line comment may run up to the closers.
    let closers = count_back(comment, |byte| b"}]".contains(&byte) || is_blank(byte));
    let is_last = cues::skip_space(&context.rest[len..]).is_empty();
    let (len, effect) = if grammar::outruns_piece(comment) {
        (len, Effect::Enter(Inside::LineComment))
    } else {
        (if is_last { len - closers } else { len }, Effect::Nothing)
    };
    let stands_for_value =
        context.state.expect.wants_value() || context.state.expect == Expect::Colon;
    let swallows_data = comment.windows(2).any(|pair| pair == b"\":");
    Some(
        context
            .replace(len, "", effect)
            .cue(swallows_data, CommentHoldsData)
            .cue(stands_for_value, CommentForValue),
    )
}
