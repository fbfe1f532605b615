//! What a fence means for the calls in it and after it.

use std::ops::Range;

use super::scan::{ONLY_AN_EXAMPLE, Scan, is_over};
use crate::rule::Rule;
use crate::text::{Slice, at_line_start};

/// So many blanks may stand before the marks that close a fence.
const MOST_INDENT: usize = 64;

#[derive(Clone, Copy, Default)]
pub struct FenceLine {
    pub start: usize,
    pub end: usize,
    calls_before: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum SoleFence {
    Alone,
    AfterLeadIn,
}

#[derive(Clone, Copy)]
struct Closer {
    at: usize,
    ends_text: bool,
}

/// The latest search for a closer of backticks, and that for one of tildes. Fences within lines
/// all come to the same one, however far off it is.
#[derive(Clone, Copy, Default)]
pub struct FenceEnds([Option<Searched>; 2]);

#[derive(Clone, Copy)]
struct Searched {
    /// The text's length, and whether it was still growing.
    extent: (usize, bool),
    closer: Option<Closer>,
}

impl FenceEnds {
    fn of(&mut self, text: &str, opener: &Range<usize>, is_growing: bool) -> Option<Closer> {
        let (marks, body) = (text.part(opener.start..opener.start + 3), text.part(opener.end..));
        let closer = |at: usize| Closer {
            at: opener.end + at,
            ends_text: is_over(body.part(at..).trim_start_matches(marks.part(..1))),
        };
        // A string in it may hold the marks too, but not at the start of a line.
        let starts_line =
            |&at: &usize| at_line_start(&body.as_bytes()[at.saturating_sub(MOST_INDENT)..at]);
        if let Some(at) = body.find(marks).filter(starts_line) {
            return Some(closer(at));
        }
        let (latest, extent) = (&mut self.0[usize::from(marks == "~~~")], (text.len(), is_growing));
        let still_holds = |searched: &Searched| {
            searched.extent == extent && searched.closer.is_none_or(|own| own.at >= opener.end)
        };
        let searched = latest.filter(still_holds).unwrap_or_else(|| {
            let at = body.match_indices(marks).map(|(at, _)| at).find(starts_line);
            let at = at.or_else(|| body.rfind(marks).filter(|_| !is_growing));
            Searched { extent, closer: at.map(closer) }
        });
        latest.insert(searched).closer
    }
}

impl Scan<'_> {
    pub(super) fn take_fence(&mut self, span: Range<usize>) {
        let calls_before = self.cursor.drafts.len();
        let line = FenceLine { start: span.start, end: span.end, calls_before };
        let opener = std::mem::replace(&mut self.seen.last_fence, line);
        let was_sole = self.seen.fence.take().is_some();
        let holds_only_calls = || {
            let lead = self.seen.markup.last_start().and_then(|at| self.text.get(opener.end..at));
            self.reader.language().is_none()
                && self.follows_call(span.start)
                && lead.is_some_and(|lead| lead.trim_start().is_empty())
        };
        if opener.calls_before < calls_before && (was_sole || holds_only_calls()) {
            self.seen.markup.add_call(opener.start..span.end);
        }
        if self.reader.language().is_none() {
            // What it held was code, and no words of the writer.
            self.pause_prose(span.clone());
            self.seen.prose.pop_if(|last| last.end == span.start);
            return;
        }
        self.pause_prose(span.clone());
        let end = self.seen.fence_ends.of(self.text, &span, self.seen.is_growing);
        if end.is_none_or(|end| end.ends_text) && self.cursor.drafts.is_empty() {
            let is_alone = self.reader.prose_end().is_none();
            self.seen.fence =
                Some(if is_alone { SoleFence::Alone } else { SoleFence::AfterLeadIn });
        }
        if self.seen.fence.is_none() && self.text.part(span).contains("tool_c") {
            self.unread();
        }
        if end.is_none() && self.seen.fence != Some(SoleFence::Alone) && !self.seen.is_growing {
            self.seen.doubt.get_or_insert((Rule::AmbiguousCall, ONLY_AN_EXAMPLE));
        }
    }
}
