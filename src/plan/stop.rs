//! The places where a document may stop without closing: the end of the text, the end of its
//! fence or reasoning block, and a restart.

use super::cues::{self, SPACE_REACH, quoted_key_len};
use super::guess::GuessContext;
use super::style::Setting;
use super::weights::{Bill, Cost, Toll};
use crate::grammar::{Expect, Halt};
use crate::markup;
use crate::text::utf8::{CJK_START, PUNCTUATION_START};
use crate::text::{
    Text, count, first_line, is_blank, is_space, skip, skip_back, starts_with_ignoring_case,
};

/// How far before the end of the text its last mark is looked for.
const END_REACH: usize = 64;
/// A cut pays for no more open containers than this.
const MOST_LEVELS_CHARGED: usize = 1 << 16;
/// A longer key has more likely lost its closing quote than been cut.
const LONGEST_CUT_KEY: usize = 256;
/// A document may start again so far into a key.
const RESTART_IN_KEY_REACH: usize = 32;
const LONGEST_LAST_SENTENCE: usize = 512;
const LONGEST_LAST_LINE: usize = 128;
/// The first bytes from `CJK_START` to this one start Chinese, Japanese and Korean.
const LAST_HANGUL_LEAD: u8 = "힣".as_bytes()[0];

/// A place where a reading could stop, and its bill then.
pub struct Stop {
    pub end: usize,
    pub bill: Bill,
}

/// `halt` is why the grammar has no move at the context, if so.
#[inline]
pub fn propose(context: &GuessContext, halt: Option<Halt>) -> Option<Stop> {
    let GuessContext { reading, state, pos, .. } = *context;
    let mut stop =
        if halt == Some(Halt::Cut) { at_cut(context) } else { before_end(context, halt)? };
    // A key that holds a colon has more likely lost its closing quote than been cut.
    let ate_colon = state.in_key()
        && (context.string_so_far().contains(&b':') || pos > reading.tally.start + LONGEST_CUT_KEY);
    stop.bill.charge(Toll::CutInKeyWithColon, ate_colon);
    Some(stop)
}

#[inline]
fn at_cut(context: &GuessContext) -> Stop {
    let GuessContext { text, reading, state, pos, .. } = *context;
    let mut bill = reading.bill;
    bill.charge(Toll::Cut, 1);
    let has_guessed = context.habits.last.is_some();
    if has_guessed {
        bill.charge(Toll::CutPerLevel, state.nest.depth().min(MOST_LEVELS_CHARGED) as Cost);
    }
    let last_mark = skip_back(text.behind(text.len(), END_REACH), is_space).last();
    if context.quote().is_some() {
        // `{"a": "one}`
        let swallowed_closer = matches!(last_mark, Some(b'}' | b']' | b'>'))
            && reading.tally.is_overclosed_at(text, pos);
        bill.charge(Toll::CutAfterCloser, swallowed_closer);
        let ends_in_quote = reading.tally.has_inner_quotes && last_mark == Some(&b'"');
        bill.charge(Toll::CutAfterInnerQuote, ends_in_quote);
    } else if matches!(last_mark, Some(b'}' | b']'))
        && let Some(steering) = context.steering
    {
        // Text that ends as a document does, with a required key in the wrong place, lost a
        // bracket.
        bill.charge(Toll::CutLacksKey, steering.lacks_key(reading.place));
    }
    Stop { end: text.len(), bill }
}

#[inline]
fn before_end(context: &GuessContext, halt: Option<Halt>) -> Option<Stop> {
    let GuessContext { text, reading, pos, .. } = *context;
    let toll = reason(context, halt)?;
    let swallowed_closer = context.quote().is_some()
        && toll != Toll::StopAtReasoning
        && reading.tally.is_overclosed_at(text, pos);
    let mut bill = reading.bill;
    bill.charge(toll, 1);
    bill.charge(Toll::StopAfterCloser, swallowed_closer);
    Some(Stop { end: pos, bill })
}

/// Why the document could stop before the end of the text.
#[inline]
fn reason(context: &GuessContext, halt: Option<Halt>) -> Option<Toll> {
    let GuessContext { text, reading, state, style, pos, .. } = *context;
    let in_string = context.quote().is_some();
    let at =
        if in_string { pos + count(text.ahead(pos, SPACE_REACH), is_space) } else { context.at };
    let rest = text.after(at);
    let goes_on = matches!(rest, [] | [b'"' | b',' | b':' | b'}' | b']' | b'0'..=b'9', ..]);
    if goes_on || state.nest.top().is_none() {
        return None;
    }
    let starts_line = text.bytes[pos..at].contains(&b'\n');
    match rest {
        [b'`', b'`', b'`', ..] if starts_line || !in_string => {
            (!in_string || fence_ends_string(context, rest)).then_some(Toll::StopAtFence)
        }
        [b'<' | b'[' | PUNCTUATION_START, ..] if markup::ends_reasoning(rest) => {
            // With no answer after it, the marker is more likely a part of the string.
            let ends_text =
                is_last_line(rest) && !rest[1..].iter().any(|byte| b"{[".contains(byte));
            (!in_string || !ends_text).then_some(Toll::StopAtReasoning)
        }
        [b'<', b'/' | b'|', b'a'..=b'z', ..] if !in_string => Some(Toll::StopAtTag),
        // In a string, only the last line can be told from text.
        [b'<', b'/', ..] if starts_line && is_last_line(rest) => Some(Toll::StopAtLastTag),
        [b'<', b'|', b'a'..=b'z', ..] if is_last_token(rest) => Some(Toll::StopAtLastTag),
        [b'{' | b'[', ..] if style.restarts(text, at) => {
            let at_margin = text.behind(at, 1) == b"\n";
            let may_nest = !in_string && state.expect.wants_value();
            (at_margin || !may_nest).then_some(Toll::StopAtRestart)
        }
        // `{"na{"name": 1}`
        [b'{', key @ ..] if state.in_key() => {
            let is_near = at < reading.tally.start + RESTART_IN_KEY_REACH;
            (is_near && quoted_key_len(key).is_some()).then_some(Toll::StopAtRestart)
        }
        _ => {
            if in_string || cues::starts_with_mark(rest) {
                return None;
            }
            reason_in_prose(context, rest, halt)
        }
    }
}

/// Whether the fence that starts `rest` is the reply's own, and not a part of the open string.
fn fence_ends_string(context: &GuessContext, rest: &[u8]) -> bool {
    let info = skip(first_line(rest), |byte| byte == b'`' || is_blank(byte));
    if !info.is_empty() {
        return starts_with_ignoring_case(info, "json");
    }
    let closes_block =
        context.style.setting == Setting::Fenced && !context.reading.tally.fence_open;
    closes_block || is_last_line(rest)
}

/// Why the document could stop before `rest`, if that is prose. The context is outside any string.
#[inline]
fn reason_in_prose(context: &GuessContext, rest: &[u8], halt: Option<Halt>) -> Option<Toll> {
    let expect = context.state.expect;
    let is_starred = rest[0] == b'*';
    // `**size**: 4`
    if is_starred
        && let Some(value) = cues::after_loose_key(rest)
        && cues::starts_value(skip(value, is_blank))
    {
        return None;
    }
    let starts_sentence = matches!(rest[0], b'A'..=b'Z' | CJK_START..=LAST_HANGUL_LEAD);
    // Prose that starts a paragraph, after a document that lacks only closers.
    if (starts_sentence || is_starred) && halt.is_some() && context.starts_line() {
        return Some(Toll::StopAtParagraph);
    }
    if starts_sentence && expect.wants_key() && context.starts_line() {
        return Some(Toll::StopAtWordForKey);
    }
    let is_between_items = !matches!(expect, Expect::Value | Expect::Colon);
    (is_between_items && is_last_sentence(rest)).then_some(Toll::StopAtSentence)
}

/// Whether `rest` is the last line, and ends as a special token does: `<|im_end|>`.
fn is_last_token(rest: &[u8]) -> bool {
    is_last_line(rest) && skip_back(rest, is_space).ends_with(b"|>")
}

/// Whether only a sentence is left, with none of a document's marks.
fn is_last_sentence(rest: &[u8]) -> bool {
    rest.len() < LONGEST_LAST_SENTENCE
        && rest[0].is_ascii_alphabetic()
        && matches!(skip_back(rest, is_space), [.., b'.' | b'!' | b'?'])
        && rest.contains(&b' ')
        && !rest.iter().any(|byte| b"{}[]\":".contains(byte))
}

fn is_last_line(rest: &[u8]) -> bool {
    rest.len() < LONGEST_LAST_LINE && cues::skip_space(&rest[first_line(rest).len()..]).is_empty()
}

/// Where the block that holds `pos` ends, for a document that is given up there.
pub fn end_of_block(text: Text, pos: usize, pause: usize) -> usize {
    let rest = &text.bytes[pos..pause.clamp(pos, text.len())];
    pos + memchr::memmem::find(rest, b"\n```").unwrap_or(rest.len())
}
