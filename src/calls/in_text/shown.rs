//! The text without its calls, its special tokens and its reasoning.

use std::ops::Range;

use crate::markup::{MINIMAX, Marker, Role, Side, ends_in_half_tag};
use crate::text::*;

/// Words that start a call where they start a line.
const CALL_WORDS: [&str; 3] = ["Action:", "functools[", "assistantcommentary to="];
const LONGEST_MARKER: usize = 160;

/// The spans that are markup, as a scan finds them.
#[derive(Default)]
pub struct Markup {
    spans: Vec<Range<usize>>,
    /// Where a call started that could not be read, and has not been closed.
    unread_from: Option<usize>,
    /// Where the first call starts, or the first thing that is shaped like one.
    pub calls_from: Option<usize>,
}

impl Markup {
    pub fn add(&mut self, span: Range<usize>) {
        self.spans.push(span);
    }

    pub fn add_call(&mut self, span: Range<usize>) {
        self.calls_from = Some(self.calls_from.unwrap_or(span.start).min(span.start));
        self.add(span);
    }

    /// An ordinary tag may be a part of the answer, as in HTML.
    pub fn add_marker(&mut self, span: Range<usize>, marker: &Marker) {
        let is_of_call = matches!(marker.role, Some(Role::Call | Role::Argument));
        if marker.side == Side::Closes && marker.role == Some(Role::Call) {
            self.spans.extend(self.unread_from.take().map(|from| from..span.end));
        }
        if marker.is_token && !marker.name.is_empty() || is_of_call && marker.side == Side::Closes {
            self.add(span);
        }
    }

    pub fn add_unread(&mut self, from: usize) {
        self.unread_from.get_or_insert(from);
        self.calls_from.get_or_insert(from);
    }

    /// In order and apart, for a text of `len` bytes that started at `offset`.
    pub fn finish(mut self, offset: usize, len: usize) -> Vec<Range<usize>> {
        self.spans.extend(self.unread_from.map(|from| from..len));
        self.spans.sort_by_cached_key(|span| span.start);
        self.spans.dedup_by(|later, earlier| {
            let overlaps = later.start <= earlier.end;
            earlier.end = if overlaps { earlier.end.max(later.end) } else { earlier.end };
            overlaps
        });
        self.spans.iter().map(|span| offset + span.start..offset + span.end).collect()
    }
}

/// `markup` is in order, and only its last span may overlap others.
pub fn without_markup(text: &str, within: Range<usize>, markup: &[Range<usize>]) -> String {
    let end = markup
        .last()
        .filter(|last| last.end >= within.end)
        .map_or(within.end, |last| last.start.min(within.end));
    let (mut kept, mut at) = (String::new(), within.start);
    let later = &markup[markup.partition_point(|span| span.end <= at)..];
    for span in later.iter().take_while(|span| span.start < end).chain([&(end..end)]) {
        kept += text.get(at..span.start).unwrap_or_default();
        at = at.max(span.end);
    }
    kept
}

pub fn shown(text: &str, markup: &[Range<usize>]) -> String {
    let shown = without_markup(text, 0..text.len(), markup);
    // Reasoning is followed by empty lines.
    let follows_markup = markup.first().is_some_and(|first| text[..first.start].trim().is_empty());
    if follows_markup { shown.trim_start().to_owned() } else { shown }
}

/// Where the end of a growing text starts that may yet prove to be markup.
pub fn undecided_from(text: &str, has_calls: bool) -> usize {
    let tail = &text.as_bytes()[text.len().saturating_sub(LONGEST_MARKER)..];
    let line = last_line(tail);
    let from_last = |mark: u8| memchr::memrchr(mark, line).map(|at| line.len() - at);
    let tag = from_last(b'<').filter(|_| ends_in_half_tag(line) || line.ends_with(b"<|"));
    let is_name =
        |name: &[u8]| name.iter().all(|&byte| is_word_byte(byte) || b"/.".contains(&byte));
    let bracket = from_last(b'[').filter(|&len| is_name(&line[line.len() - len + 1..]));
    let minimax = (1..=MINIMAX.len()).rev().find(|&len| line.ends_with(&MINIMAX.as_bytes()[..len]));
    let word =
        CALL_WORDS.iter().any(|word| word.as_bytes().starts_with(line)).then_some(line.len());
    // ReAct names the tool on one line, and gives its input on the next.
    let action = memchr::memmem::rfind(tail, CALL_WORDS[0].as_bytes()).filter(|&at| {
        at_line_start(&tail[..at]) && memchr::memchr_iter(b'\n', &tail[at..]).count() < 2
    });
    let word = word.max(action.map(|at| tail.len() - at));
    // A call with no marker is all that the answer holds.
    let answer = text.rsplit_once("</think>").map_or(text, |(_, answer)| answer).trim_start();
    let inside = answer
        .strip_prefix("```")
        .map_or(answer, |rest| rest.trim_start_matches("json").trim_start());
    let is_open = inside.starts_with(['{', '[']) && super::cursor::bracketed_len(inside).is_none();
    let unmarked =
        (is_open || inside.is_empty() || "```json".starts_with(answer)).then_some(answer.len());
    let header = headers_len(line, tag.unwrap_or(0));
    let held = [Some(header), bracket, minimax]
        .into_iter()
        .chain([word, unmarked].map(|len| len.filter(|_| has_calls)));
    text.len() - held.flatten().max().unwrap_or(0)
}

/// Whether what was added at `from`, after text that is decided, surely starts no markup. This takes
/// no time, and is `false` for much that starts none.
pub fn goes_on_plainly(text: &str, from: usize) -> bool {
    let line = last_line(&text.as_bytes()[from.saturating_sub(LONGEST_MARKER)..]);
    let is_near = |word: &&str| word.bytes().zip(line).all(|(one, &other)| one == other);
    from > 0
        && !text[from..].contains(['<', '[', '{', ']', '`', '◁'])
        && !text[from..].contains(CALL_WORDS[0])
        && (line.is_empty() || !CALL_WORDS.iter().any(is_near))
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
