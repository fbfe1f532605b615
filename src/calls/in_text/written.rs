//! What a scan has found in a whole text.

use std::ops::Range;

use super::shown::gaps;
use crate::calls::assembler::Draft;
use crate::gate::Options;
use crate::outcome::Diagnostic;
use crate::text::Slice;

pub struct Written {
    pub drafts: Vec<Draft>,
    pub cut_in: Option<CutIn>,
    /// The spans that are calls, special tokens or reasoning, in order.
    pub markup: Vec<Range<usize>>,
    /// Where the first call starts, or the first thing that is shaped like one.
    pub calls_from: Option<usize>,
    /// The first call that has no marker.
    pub unmarked: Option<UnmarkedCall>,
    /// The part of the markup that is reasoning after a call.
    pub(super) later_reasoning: Vec<Range<usize>>,
}

/// What a text ends inside.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CutIn {
    Call,
    Reasoning,
}

/// Where a call with no marker stands.
pub struct UnmarkedCall {
    /// The end of the call before it, which has answered for the text up to there.
    pub floor: usize,
    pub span: Range<usize>,
}

impl Written {
    pub fn ends_in_call(&self) -> bool {
        self.cut_in == Some(CutIn::Call) || self.drafts.last().is_some_and(|last| last.is_open)
    }

    /// Takes all that was read as a call for text.
    pub fn drop_calls(&mut self) {
        let from = self.calls_from.take().unwrap_or(usize::MAX);
        self.markup.retain(|span| span.end <= from);
        self.drafts.clear();
        self.cut_in.take_if(|place| *place == CutIn::Call);
    }

    /// The markup from the first call on, and not before `floor`, without any reasoning.
    pub fn spans_of_calls(&self, floor: usize) -> Vec<Range<usize>> {
        let from = self.calls_from.unwrap_or(usize::MAX).max(floor);
        let later = self.markup.iter().filter(|span| span.end > from);
        later.flat_map(|span| gaps(span.start.max(from)..span.end, &self.later_reasoning)).collect()
    }
}

impl CutIn {
    pub fn name(self) -> &'static str {
        match self {
            Self::Call => "a tool call",
            Self::Reasoning => "reasoning",
        }
    }
}

impl UnmarkedCall {
    /// What the gate has against the text around the call, as it would around any value.
    pub fn objections_around(&self, text: &str, options: &Options) -> Vec<Diagnostic> {
        const STAND_IN: &str = r#"{"name": "tool", "arguments": {}}"#;
        let Self { floor, span } = self;
        let text = [text.part(*floor..span.start), STAND_IN, text.part(span.end..)].concat();
        let Err(error) = options.syntax_only().gate(&text) else { return Vec::new() };
        error.report().map(|report| report.objections.clone()).unwrap_or_default()
    }
}
