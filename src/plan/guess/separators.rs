//! Guesses about what stands between tokens.

use super::{Proposal, Spot};
use crate::grammar::{self, Container, Effect, Expect};
use crate::plan::cues::{self, key_follows, quoted_key_len};
use crate::plan::reading::Cost;
use crate::rule::Rule;
use crate::text::*;

pub fn missing_comma(spot: &Spot) -> Option<Proposal> {
    let Spot { rest, reading, state, .. } = *spot;
    if b",:;}])".contains(&rest[0]) || state.nest.top() == Some(Container::Wrapper) {
        return None;
    }
    let looks_like_item =
        if state.nest.has_keys() { key_follows(rest) } else { cues::starts_value(rest) };
    let lost_together =
        [Rule::MissingQuote, Rule::MissingValue, Rule::MissingCloser, Rule::WrongSeparator]
            .into_iter()
            .any(|rule| reading.just_guessed(rule));
    Some(
        spot.append(",", Effect::Comma { at: spot.pos })
            .cue(!spot.starts_line(), 1)
            .cue(!looks_like_item, if spot.at == spot.pos { 8 } else { 1 })
            .cue(lost_together && looks_like_item, -6),
    )
}

pub fn wrong_comma(spot: &Spot) -> Option<Proposal> {
    let mark = first_char(spot.rest).filter(|mark| ";.:、；。|".contains(*mark))?;
    let proposal = spot.replace(mark.len_utf8(), ",", Effect::Comma { at: spot.at });
    (spot.state.nest.top() != Some(Container::Wrapper))
        .then(|| proposal.cue(mark == ':', if spot.state.nest.has_keys() { 3 } else { 7 }))
}

pub fn missing_colon(spot: &Spot) -> Option<Proposal> {
    (!b",:;=}])".contains(&spot.rest[0])).then(|| {
        spot.append(":", Effect::Colon)
            .cue(!cues::starts_value(spot.rest), 3)
            .cue(spot.reading.just_guessed(Rule::WrongSeparator), -6)
    })
}

pub fn wrong_colon(spot: &Spot) -> Option<Proposal> {
    let marks = ["=>", "->", "==", "=", ";", ",", "."];
    let mark = marks.into_iter().find(|mark| spot.rest.starts_with(mark.as_bytes()))?;
    Some(spot.replace(mark.len(), ":", Effect::Colon).cue(mark == "," || mark == ".", 3))
}

/// One word, one repeated mark or one other character. A run of them is cheaper than as many apart, but never free,
/// or dropping everything would win.
pub fn stray(spot: &Spot) -> Option<Proposal> {
    let Spot { rest, state, .. } = *spot;
    let is_binary =
        (spot.at..spot.at + 4).all(|at| at < spot.text.len() && spot.text.valid_until(at) == at);
    if b"{}[]".contains(&rest[0]) || is_binary || state.nest.top().is_none() {
        return None;
    }
    let word = count(&rest[..rest.len().min(32)], is_word_byte);
    let run = count(rest, |byte| byte == rest[0] && b",.:;-=*".contains(&byte));
    let len = if word + run > 0 { word + run } else { first_char(rest).map_or(1, char::len_utf8) };
    let may_be_unit =
        word > 0 && !spot.starts_line() && spot.before().last().is_some_and(u8::is_ascii_digit);
    let is_repeat = b",:".contains(&rest[0]) && spot.before().last() == Some(&rest[0]);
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
        spot.replace(len, "", Effect::Nothing)
            .cue(true, word as Cost / 4)
            .cue(may_be_unit, 3)
            .cue(is_repeat, -3)
            .cue(is_data, 3)
            .cue(opens_string, 8)
            .cue(spot.reading.just_guessed(Rule::StrayText) && !b"\"\\".contains(&rest[0]), -3)
    })
}

/// `"answer": "answer": 2`
pub fn repeated_key(spot: &Spot) -> Option<Proposal> {
    let len = quoted_key_len(spot.rest)?;
    let repeats = spot.state.expect == Expect::Value && spot.before().ends_with(&spot.rest[..len]);
    repeats.then(|| spot.replace(len, "", Effect::Nothing))
}

/// A backslash and a letter where white space was meant.
pub fn escaped_space(spot: &Spot) -> Option<Proposal> {
    matches!(spot.rest, [b'\\', b'n' | b'r' | b't', ..])
        .then(|| spot.replace(2, "", Effect::Nothing))
}

pub fn comment(spot: &Spot) -> Option<Proposal> {
    let len = grammar::comment_len(spot.rest)?;
    let comment = &spot.rest[..len];
    // On the document's last line, a line comment may run up to the closers.
    let closers = count_back(comment, |byte| b"}]".contains(&byte) || is_blank(byte));
    let is_last = cues::skip_space(&spot.rest[len..]).is_empty();
    let len = if is_last { len - closers } else { len };
    let swallows_data = comment.windows(2).any(|pair| pair == b"\":");
    Some(spot.replace(len, "", Effect::Nothing).cue(swallows_data, 4))
}
