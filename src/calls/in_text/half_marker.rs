//! The end of a growing text, where it may be the first half of markup.

use std::iter::once;

use crate::markup::{
    KIMI_CLOSER, KIMI_OPENER, KIMI_SEPARATOR, MINIMAX, ends_in_half_tag, is_half_stripped, marker,
};
use crate::text::{count, is_blank, is_word_byte, last_line, skip, starts_with_any};

const ACTION: &str = "Action:";
/// What starts a call, or its fence, where it starts a line.
const LINE_STARTS: [&str; 3] = [ACTION, "functools[", "```"];
/// So far before the end of a text is the start of a marker looked for.
const REACH: usize = 160;

/// How many bytes at the end of `text` may start a marker. If calls are read, so may words.
pub fn len_at_end(text: &str, reads_calls: bool) -> usize {
    let tail = tail(text);
    let line = last_line(tail);
    let len = marker_len(line);
    if reads_calls { len.max(words_len(tail, line)).max(bare_header_len(tail)) } else { len }
}

/// Whether `text` is empty, or only the start of a marker.
pub fn is_all_of(text: &str) -> bool {
    text.len() <= marker_len(last_line(tail(text)))
}

fn tail(text: &str) -> &[u8] {
    &text.as_bytes()[text.len().saturating_sub(REACH)..]
}

fn marker_len(line: &[u8]) -> usize {
    tag_len(line).max(square_marker_len(line)).max(minimax_len(line)).max(kimi_tag_len(line))
}

/// `<|open|>call tool="ls`, which Kimi K3 has yet to end with its separator.
fn kimi_tag_len(line: &[u8]) -> usize {
    let starts_tag = |&at: &usize| starts_with_any(&line[at..], [KIMI_OPENER, KIMI_CLOSER]);
    let Some(start) = memchr::memrchr_iter(b'<', line).find(starts_tag) else { return 0 };
    let is_whole = memchr::memmem::find(&line[start..], KIMI_SEPARATOR.as_bytes()).is_some();
    if is_whole { 0 } else { line.len() - start }
}

/// `<tool_ca`, with MiniMax's prefix or the tokens of a header before it.
fn tag_len(line: &[u8]) -> usize {
    let Some(start) = memchr::memrchr(b'<', line) else { return 0 };
    let (before, tag) = line.split_at(start);
    let is_half = ends_in_half_tag(line) || line.ends_with(b"<|") || is_in_attributes(tag);
    if !is_half {
        headers_len(line, 0)
    } else if before.ends_with(MINIMAX.as_bytes()) {
        MINIMAX.len() + tag.len()
    } else {
        headers_len(line, tag.len())
    }
}

/// `[TOOL_CA` or `[/IN`
fn square_marker_len(line: &[u8]) -> usize {
    let Some(start) = memchr::memrchr(b'[', line) else { return 0 };
    let is_name = line[start + 1..].iter().all(|&byte| is_word_byte(byte) || b"/.".contains(&byte));
    if is_name { line.len() - start } else { 0 }
}

/// `]<]mini`
fn minimax_len(line: &[u8]) -> usize {
    if memchr::memrchr(b']', line).is_none() {
        return 0;
    }
    (1..=MINIMAX.len()).rev().find(|&len| line.ends_with(&MINIMAX.as_bytes()[..len])).unwrap_or(0)
}

/// `<invoke name="rea`, but not `a <b and c`.
fn is_in_attributes(tag: &[u8]) -> bool {
    let name = &tag[..count(tag, |byte| byte != b' ')];
    let is_known = || {
        marker(&[name, b">"].concat()).is_some_and(|found| found.is_token || found.role.is_some())
    };
    name.len() > 1 && !tag.contains(&b'>') && is_known()
}

/// `line` is the last of `tail`. It may start one of the `LINE_STARTS`, or belong to an action.
fn words_len(tail: &[u8], line: &[u8]) -> usize {
    // ReAct names the tool on one line, and gives its input on the next.
    let earlier = tail[..tail.len() - line.len()].strip_suffix(b"\n").map(last_line);
    let is_action = |line: &[u8]| skip(line, is_blank).starts_with(ACTION.as_bytes());
    let may_be_start = || LINE_STARTS.iter().any(|start| start.as_bytes().starts_with(line));
    if let Some(earlier) = earlier
        && is_action(earlier)
    {
        earlier.len() + "\n".len() + line.len()
    } else if is_action(line) || may_be_start() {
        line.len()
    } else {
        0
    }
}

/// A header of gpt-oss without its tokens starts a line, or follows the reasoning with no break.
fn bare_header_len(tail: &[u8]) -> usize {
    let line_starts = once(0).chain(memchr::memchr_iter(b'\n', tail).map(|at| at + 1));
    let on_own_line = line_starts.filter(|&at| is_half_stripped(&tail[at..], true));
    // Only `assistant` may be glued to the reasoning.
    let glued = memchr::memchr_iter(b'a', tail).filter(|&at| is_half_stripped(&tail[at..], false));
    on_own_line.chain(glued).min().map_or(0, |at| tail.len() - at)
}

/// The length of the last `held` bytes of `line`, together with the tokens of a header before them.
fn headers_len(line: &[u8], mut held: usize) -> usize {
    while let Some(start) = last_header_token(&line[..line.len() - held]) {
        held = line.len() - start;
    }
    held
}

/// Where the last token starts, if only a channel, a speaker or a recipient follows it:
/// `<|channel|>commentary to=func`
fn last_header_token(before: &[u8]) -> Option<usize> {
    let end = memchr::memmem::rfind(before, b"|>")?;
    let rest = skip(&before[end + "|>".len()..], is_word_byte);
    let is_header = b" to=".starts_with(rest) || rest.starts_with(b" to=");
    if is_header { memchr::memrchr(b'<', &before[..end]) } else { None }
}
