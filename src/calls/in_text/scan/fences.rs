//! What a fence means for the calls in it and after it.

use std::ops::Range;

use super::seen::Doubt;
use super::{Scan, is_over};
use crate::text::{Slice, at_line_start};

/// So many blanks may stand before the marks that close a fence.
const MOST_INDENT: usize = 64;

/// A line that opens or closes a fence.
#[derive(Clone, Copy, Default)]
pub struct FenceLine {
    pub start: usize,
    pub end: usize,
    calls_before: usize,
}

/// A fence that has no call before it, and nothing after it.
#[derive(Clone, Copy, PartialEq)]
pub enum SoleFence {
    Alone,
    AfterLeadIn,
}

impl Scan<'_> {
    pub(super) fn take_fence(&mut self, span: Range<usize>) {
        let calls_before = self.cursor.drafts.len();
        let line = FenceLine { start: span.start, end: span.end, calls_before };
        let previous = std::mem::replace(&mut self.seen.last_fence, line);
        let was_sole = self.seen.fence.take().is_some();
        let closes = self.reader.language().is_none();
        // Calls take their fence with them.
        let has_calls = previous.calls_before < calls_before;
        if has_calls && (was_sole || closes && self.holds_only_calls(previous.end..span.start)) {
            self.seen.markup.add_call(previous.start..span.end);
        }
        self.pause_prose(span.clone());
        if closes {
            // What it held was code, and no words of the writer.
            self.seen.prose.pop_if(|last| last.end == span.start);
        } else {
            self.open_fence(span);
        }
    }

    fn holds_only_calls(&self, body: Range<usize>) -> bool {
        let lead = self.seen.markup.last_start().and_then(|at| self.text.get(body.start..at));
        self.follows_call(body.end) && lead.is_some_and(|lead| lead.trim_start().is_empty())
    }

    fn open_fence(&mut self, line: Range<usize>) {
        let closer = self.seen.fence_ends.closer_of(self.text, &line, self.seen.is_growing);
        if closer.is_none_or(|closer| closer.ends_text) && self.cursor.drafts.is_empty() {
            let is_alone = self.reader.prose_end().is_none();
            self.seen.fence =
                Some(if is_alone { SoleFence::Alone } else { SoleFence::AfterLeadIn });
        }
        // Its language is `tool_call` or `tool_code`.
        if self.seen.fence.is_none() && self.text.part(line).contains("tool_c") {
            self.unread();
        }
        let never_closes = closer.is_none() && !self.seen.is_growing;
        if never_closes && self.seen.fence != Some(SoleFence::Alone) {
            self.seen.doubt.get_or_insert(Doubt::ONLY_AN_EXAMPLE);
        }
    }
}

/// The latest search for a closer of each kind. Fences within lines all come to the same closer,
/// however far off it is, so the search is not made again for each.
#[derive(Clone, Copy, Default)]
pub struct FenceEnds {
    backticks: Option<Search>,
    tildes: Option<Search>,
}

#[derive(Clone, Copy)]
struct Search {
    text_len: usize,
    was_growing: bool,
    closer: Option<Closer>,
}

#[derive(Clone, Copy)]
struct Closer {
    at: usize,
    ends_text: bool,
}

impl FenceEnds {
    fn closer_of(&mut self, text: &str, opener: &Range<usize>, is_growing: bool) -> Option<Closer> {
        let marks = text.part(opener.start..opener.start + "```".len());
        let body = text.part(opener.end..);
        let closer = |at: usize| Closer {
            at: opener.end + at,
            ends_text: is_over(body.part(at..).trim_start_matches(marks.part(..1))),
        };
        // A string in the body may hold the marks too, but not at the start of a line.
        let starts_line =
            |&at: &usize| at_line_start(&body.as_bytes()[at.saturating_sub(MOST_INDENT)..at]);
        if let Some(at) = body.find(marks).filter(starts_line) {
            return Some(closer(at));
        }
        let latest = if marks == "~~~" { &mut self.tildes } else { &mut self.backticks };
        if let Some(search) = latest
            && search.text_len == text.len()
            && search.was_growing == is_growing
            && search.closer.is_none_or(|found| found.at >= opener.end)
        {
            return search.closer;
        }
        let mut at = body.match_indices(marks).map(|(at, _)| at).find(starts_line);
        if at.is_none() && !is_growing {
            at = body.rfind(marks);
        }
        let closer = at.map(closer);
        *latest = Some(Search { text_len: text.len(), was_growing: is_growing, closer });
        closer
    }
}
