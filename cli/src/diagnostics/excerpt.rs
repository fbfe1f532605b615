//! The short part of one line that a report shows for a group of diagnostics.

use std::ops::Range;

use jmend::parts::Diagnostic;

use super::harmless;
use crate::position::is_continuation;

/// How many bytes are shown after a span, and of the span itself.
pub const SHOWN_AFTER: usize = 44;
const SHOWN_BEFORE: usize = 2 * SHOWN_AFTER;
const ELLIPSIS: &str = "...";

pub struct Excerpt {
    pub text: String,
    /// Each diagnostic's span in `text`.
    pub spans: Vec<Range<usize>>,
    /// How many lines of white space the first span starts with. They are not shown.
    pub skipped_lines: usize,
    /// The start of the line is not shown.
    pub starts_inside_line: bool,
}

impl Excerpt {
    pub fn of(bytes: &[u8], group: &[&Diagnostic]) -> Self {
        let span = group[0].input_span.clone();
        let blanks =
            bytes[span.clone()].iter().position(|byte| !byte.is_ascii_whitespace()).unwrap_or(0);
        // The line that holds this place is the one that is shown.
        let anchor = span.start + blanks;
        let skipped_lines = bytes[span.start..anchor].iter().filter(|&&byte| byte == b'\n').count();

        let earliest = next_boundary(bytes, anchor.saturating_sub(SHOWN_BEFORE)).min(anchor);
        let start = match bytes[earliest..anchor].iter().rposition(is_break) {
            Some(at) => earliest + at + 1,
            None => earliest,
        };
        let last_span = group[group.len() - 1].input_span.start.max(anchor);
        let reach = last_span + span.len().min(SHOWN_AFTER) + SHOWN_AFTER;
        let latest = next_boundary(bytes, reach.min(bytes.len()));
        let end = bytes[anchor..latest].iter().position(is_break).map_or(latest, |at| anchor + at);

        let starts_inside_line = start == earliest && start > 0 && bytes[start - 1] != b'\n';
        let mut text = String::from(if starts_inside_line { ELLIPSIS } else { "" });
        // A stand-in has another length, so the spans are measured while the text is copied.
        let mut copied = start;
        let mut copy_until = |at: usize| {
            let at = at.clamp(copied, end);
            text += &harmless(&String::from_utf8_lossy(&bytes[copied..at]));
            copied = at;
            text.len()
        };
        let mut spans = Vec::new();
        for Diagnostic { input_span, .. } in group {
            spans.push(copy_until(input_span.start.max(anchor))..copy_until(input_span.end));
        }
        copy_until(end);
        let ends_inside_line = bytes.get(end).is_some_and(|byte| !is_break(byte));
        text += if ends_inside_line { ELLIPSIS } else { " " };
        Self { text, spans, skipped_lines, starts_inside_line }
    }
}

fn is_break(byte: &u8) -> bool {
    b"\r\n".contains(byte)
}

/// The first place from `at` on that is not inside a character.
fn next_boundary(bytes: &[u8], at: usize) -> usize {
    const MOST_CONTINUATIONS: usize = 3;
    let following = bytes[at..].iter().take(MOST_CONTINUATIONS);
    at + following.take_while(|&&byte| is_continuation(byte)).count()
}
