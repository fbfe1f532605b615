//! The end of a scan: what is still open there, and the result.

use std::ops::Range;

use super::Scan;
use crate::calls::in_text::written::{CutIn, UnmarkedCall, Written};
use crate::markup::ends_in_half_tag;
use crate::text::{Slice, is_space, last_line, skip_back};

const MISTRAL_MARKER: &[u8] = b"[TOOL_CALLS]";

impl Scan<'_> {
    /// What is open at the end of the text reaches to there.
    pub fn end_markup(&mut self) {
        let end = self.text.len();
        if self.seen.fence.is_some() && !self.cursor.drafts.is_empty() {
            self.seen.markup.add_call(self.seen.last_fence.start..end);
        }
        self.seen.markup.close_unread(end);
    }

    /// `offset` bytes stood before the text that was scanned.
    pub(super) fn finish(mut self, offset: usize) -> Written {
        let cut_in = self.cut_in();
        self.pause_prose(self.text.len()..self.text.len());
        self.heed_words_after(self.cursor.drafts.len());
        self.heed_denied_rules();
        // `<function_calls>list the files`
        let has_unread_section = self.seen.section.is_some_and(|open| self.has_no_call(open))
            && self.reader.scope().is_in_call();
        if cut_in.is_none() && has_unread_section {
            self.unread();
        }
        self.end_markup();
        let moved = |span: &Range<usize>| offset + span.start..offset + span.end;
        let unmarked = self.seen.unmarked.map(|UnmarkedCall { floor, span }| UnmarkedCall {
            floor: offset + floor,
            span: moved(&span),
        });
        Written {
            drafts: self.cursor.drafts,
            cut_in,
            markup: self.seen.markup.spans().iter().map(moved).collect(),
            calls_from: self.seen.markup.calls_from.map(|from| offset + from),
            unmarked,
            later_reasoning: self.seen.later_reasoning.iter().map(moved).collect(),
        }
    }

    fn cut_in(&self) -> Option<CutIn> {
        if self.reader.in_reasoning() {
            return Some(CutIn::Reasoning);
        }
        let last_prose = skip_back(&self.text.as_bytes()[self.seen.prose_start..], is_space);
        let is_in_marker = ends_in_half_marker(last_prose) && !self.is_quoted(self.text.len());
        let is_in_empty_section = self.seen.section.is_some_and(|open| {
            self.has_no_call(open) && self.text.part(open.start..).trim().is_empty()
        });
        (is_in_marker || is_in_empty_section).then_some(CutIn::Call)
    }
}

/// `<tool_ca`, Mistral's `[TOOL_`, or MiniMax's `]<]mini`.
fn ends_in_half_marker(prose: &[u8]) -> bool {
    let mut halves = ("[T".len()..MISTRAL_MARKER.len()).map(|len| &MISTRAL_MARKER[..len]);
    ends_in_half_tag(prose)
        || halves.any(|half| prose.ends_with(half))
        || last_line(prose).starts_with(b"]<")
}
