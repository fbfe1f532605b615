//! The end of a growing text, where it may be the first half of markup.

use std::iter::once;

use crate::markup::{MINIMAX, ends_in_half_tag, is_half_stripped, marker};
use crate::text::*;

const ACTION: &str = "Action:";
/// What starts a call, or its fence, where it starts a line.
const LINE_STARTS: [&str; 3] = [ACTION, "functools[", "```"];
const LONGEST_MARKER: usize = 160;

/// How many bytes at the end of `text` may start a marker. With `has_calls`, words count too.
pub fn len_at_end(text: &str, has_calls: bool) -> usize {
    let tail = &text.as_bytes()[text.len().saturating_sub(LONGEST_MARKER)..];
    let line = last_line(tail);
    let from_last = |mark: u8| memchr::memrchr(mark, line).map(|at| line.len() - at);
    let tag = from_last(b'<').map(|len| {
        let is_half = ends_in_half_tag(line)
            || line.ends_with(b"<|")
            || is_in_attributes(&line[line.len() - len..]);
        let has_prefix = is_half && line[..line.len() - len].ends_with(MINIMAX.as_bytes());
        if has_prefix {
            len + MINIMAX.len()
        } else {
            headers_len(line, if is_half { len } else { 0 })
        }
    });
    let is_name =
        |name: &[u8]| name.iter().all(|&byte| is_word_byte(byte) || b"/.".contains(&byte));
    let bracket = from_last(b'[').filter(|&len| is_name(&line[line.len() - len + 1..]));
    let minimax = from_last(b']').and_then(|_| {
        (1..=MINIMAX.len()).rev().find(|&len| line.ends_with(&MINIMAX.as_bytes()[..len]))
    });
    let words = has_calls.then(|| words_len(tail, line).max(bare_header_len(tail)));
    [tag, bracket, minimax, words].into_iter().flatten().max().unwrap_or(0)
}

/// `<invoke name="rea`, but not `a <b and c`.
fn is_in_attributes(tag: &[u8]) -> bool {
    let name = &tag[..count(tag, |byte| byte != b' ')];
    let is_known = || {
        marker(&[name, b">"].concat()).is_some_and(|found| found.is_token || found.role.is_some())
    };
    name.len() > 1 && !tag.contains(&b'>') && is_known()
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

/// A header of gpt-oss without its tokens starts a line, or follows the reasoning with no break.
fn bare_header_len(tail: &[u8]) -> usize {
    let line_starts = once(0).chain(memchr::memchr_iter(b'\n', tail).map(|at| at + 1));
    let on_own_line = line_starts.filter(|&at| is_half_stripped(&tail[at..], true));
    let glued = memchr::memchr_iter(b'a', tail).filter(|&at| is_half_stripped(&tail[at..], false));
    on_own_line.chain(glued).min().map_or(0, |at| tail.len() - at)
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
