//! The places where a document may stop without closing: the end of the text, the end of its
//! fence or reasoning block, and a restart.

use super::cues::{self, quoted_key_len};
use super::document::Setting;
use super::guess::GuessContext;
use super::weights::{Bill, Cost, Toll};
use crate::grammar::{Expect, Halt};
use crate::markup;
use crate::text::*;

/// Where the reading could stop, and its bill then. `halt` is why the grammar has no move, if so.
#[inline]
pub fn propose(context: &GuessContext, halt: Option<Halt>) -> Option<(usize, Bill)> {
    let GuessContext { text, reading, state, pos, .. } = *context;
    let (in_string, tally, mut bill) = (context.quote().is_some(), reading.tally, reading.bill);
    let end = if halt == Some(Halt::Cut) {
        let end = skip_back(text.behind(text.len(), 64), is_space);
        let swallowed = in_string
            && matches!(end, [.., b'}' | b']' | b'>'])
            && tally.is_overclosed_at(text, pos);
        let unpaired = in_string && tally.has_inner_quotes && end.ends_with(b"\"");
        let has_guessed = context.habits.last.is_some();
        bill.charge(Toll::Cut, 1);
        bill.charge(
            Toll::CutPerLevel,
            Cost::from(has_guessed) * state.nest.depth().min(1 << 16) as Cost,
        );
        bill.charge(Toll::CutAfterCloser, swallowed);
        bill.charge(Toll::CutAfterInnerQuote, unpaired);
        // Text that ends as a document does, with a required key in the wrong place, lost a bracket.
        let seems_whole = !in_string && matches!(end, [.., b'}' | b']']);
        let steering = context.steering.filter(|_| seems_whole);
        let lacks_key = steering.is_some_and(|steering| steering.lacks_key(reading.place));
        bill.charge(Toll::CutLacksKey, lacks_key);
        text.len()
    } else {
        let toll = reason(context, halt.is_some())?;
        let swallowed =
            in_string && toll != Toll::StopAtReasoning && tally.is_overclosed_at(text, pos);
        bill.charge(toll, 1);
        bill.charge(Toll::StopAfterCloser, swallowed);
        pos
    };
    // A key that holds a colon has more likely lost its closing quote than been cut.
    let ate_colon =
        state.in_key() && (context.string_so_far().contains(&b':') || pos > tally.start + 256);
    bill.charge(Toll::CutInKeyWithColon, ate_colon);
    Some((end, bill))
}

/// Why the document could stop before the end of the text.
#[inline]
fn reason(context: &GuessContext, is_fault: bool) -> Option<Toll> {
    let GuessContext { text, reading, state, style, pos, .. } = *context;
    let in_string = context.quote().is_some();
    let at = if in_string { pos + count(text.ahead(pos, 128), is_space) } else { context.at };
    let rest = text.after(at);
    if matches!(rest, [] | [b'"' | b',' | b':' | b'}' | b']' | b'0'..=b'9', ..]) {
        return None;
    }
    state.nest.top()?;
    let starts_line = text.bytes[pos..at].contains(&b'\n');
    match rest {
        [b'`', b'`', b'`', info @ ..] if starts_line || !in_string => {
            let info = skip(first_line(info), |byte| byte == b'`' || is_blank(byte));
            let ends_block = match skip_back(info, is_blank) {
                [] => {
                    style.setting == Setting::Fenced && !reading.tally.fence_open
                        || is_last_line(rest)
                }
                info => starts_with_ignoring_case(info, "json"),
            };
            (ends_block || !in_string).then_some(Toll::StopAtFence)
        }
        [b'<' | b'[' | 0xE2, ..] if markup::ends_reasoning(rest) => {
            // With no answer after it, the marker is more likely a part of the string.
            let ends_text =
                is_last_line(rest) && !rest[1..].iter().any(|byte| b"{[".contains(byte));
            (!in_string || !ends_text).then_some(Toll::StopAtReasoning)
        }
        [b'<', b'/' | b'|', b'a'..=b'z', ..] if !in_string => Some(Toll::StopAtTag),
        // In a string, only the last line can be told from text.
        [b'<', b'/', ..] if starts_line && is_last_line(rest) => Some(Toll::StopAtLastTag),
        [b'<', b'|', b'a'..=b'z', ..]
            if is_last_line(rest) && skip_back(rest, is_space).ends_with(b"|>") =>
        {
            Some(Toll::StopAtLastTag)
        }
        [b'{' | b'[', ..] if style.restarts(text, at) => {
            let at_margin = text.behind(at, 1) == b"\n";
            let may_nest = !in_string && state.expect.wants_value();
            (at_margin || !may_nest).then_some(Toll::StopAtRestart)
        }
        [b'{', key @ ..]
            if state.in_key() && at < reading.tally.start + 32 && quoted_key_len(key).is_some() =>
        {
            Some(Toll::StopAtRestart)
        }
        _ if in_string || cues::mark_len(rest) > 0 => None,
        [b'*', ..]
            if cues::after_loose_key(rest)
                .is_some_and(|value| cues::starts_value(skip(value, is_blank))) =>
        {
            None
        }
        // Prose that starts a paragraph, after a document that lacks only closers.
        [b'A'..=b'Z' | b'*' | 0xE3..=0xED, ..] if starts_line && is_fault => {
            Some(Toll::StopAtParagraph)
        }
        [b'A'..=b'Z' | 0xE3..=0xED, ..] if starts_line && state.expect.wants_key() => {
            Some(Toll::StopAtWordForKey)
        }
        _ => (state.expect != Expect::Value
            && state.expect != Expect::Colon
            && is_last_sentence(rest))
        .then_some(Toll::StopAtSentence),
    }
}

/// Whether only a sentence is left, with none of a document's marks.
fn is_last_sentence(rest: &[u8]) -> bool {
    rest.len() < 512
        && rest[0].is_ascii_alphabetic()
        && matches!(skip_back(rest, is_space), [.., b'.' | b'!' | b'?'])
        && rest.contains(&b' ')
        && !rest.iter().any(|byte| b"{}[]\":".contains(byte))
}

fn is_last_line(rest: &[u8]) -> bool {
    rest.len() < 128 && cues::skip_space(&rest[first_line(rest).len()..]).is_empty()
}

/// Where the block that holds `pos` ends, for a document that is given up there.
pub fn end_of_block(text: Text, pos: usize, pause: usize) -> usize {
    let rest = &text.bytes[pos..pause.clamp(pos, text.len())];
    pos + memchr::memmem::find(rest, b"\n```").unwrap_or(rest.len())
}
