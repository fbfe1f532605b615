//! The end of a growing text, where it may be the first half of markup.

use crate::markup::{MINIMAX, ends_in_half_tag};
use crate::text::*;

const ACTION: &str = "Action:";
/// What starts a call, or its fence, where it starts a line.
const LINE_STARTS: [&str; 4] = [ACTION, "functools[", "assistantcommentary to=", "```"];
const LONGEST_MARKER: usize = 160;

/// How many bytes at the end of `text` may start a marker. With `has_calls`, words count too.
pub fn len_at_end(text: &str, has_calls: bool) -> usize {
    let tail = &text.as_bytes()[text.len().saturating_sub(LONGEST_MARKER)..];
    let line = last_line(tail);
    let from_last = |mark: u8| memchr::memrchr(mark, line).map(|at| line.len() - at);
    let tag = from_last(b'<').map(|len| {
        let is_half = ends_in_half_tag(line) || line.ends_with(b"<|");
        headers_len(line, if is_half { len } else { 0 })
    });
    let is_name =
        |name: &[u8]| name.iter().all(|&byte| is_word_byte(byte) || b"/.".contains(&byte));
    let bracket = from_last(b'[').filter(|&len| is_name(&line[line.len() - len + 1..]));
    let minimax = from_last(b']').and_then(|_| {
        (1..=MINIMAX.len()).rev().find(|&len| line.ends_with(&MINIMAX.as_bytes()[..len]))
    });
    let words = has_calls.then(|| words_len(tail, line));
    [tag, bracket, minimax, words].into_iter().flatten().max().unwrap_or(0)
}

fn words_len(tail: &[u8], line: &[u8]) -> usize {
    // ReAct names the tool on one line, and gives its input on the next.
    let earlier = tail[..tail.len() - line.len()].strip_suffix(b"\n").map(last_line);
    let is_action = |line: &[u8]| skip(line, is_blank).starts_with(ACTION.as_bytes());
    match earlier.filter(|earlier| is_action(earlier)) {
        Some(earlier) => earlier.len() + 1 + line.len(),
        None if is_action(line) => line.len(),
        None if LINE_STARTS.iter().any(|start| start.as_bytes().starts_with(line)) => line.len(),
        None => 0,
    }
}

/// `held` and the tokens before it, each with a word that may name a channel, a speaker or a recipient.
fn headers_len(line: &[u8], mut held: usize) -> usize {
    let start = |before: &[u8]| {
        let end = memchr::memmem::rfind(before, b"|>")?;
        let rest = skip(&before[end + 2..], is_word_byte);
        let is_header = b" to=".starts_with(rest) || rest.starts_with(b" to=");
        memchr::memrchr(b'<', &before[..end]).filter(|_| is_header)
    };
    while let Some(start) = start(&line[..line.len() - held]) {
        held = line.len() - start;
    }
    held
}
