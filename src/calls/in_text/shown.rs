//! The text without its calls, its special tokens and its reasoning.

use std::ops::Range;

use crate::markup::{Marker, Role, Side};

/// The spans that are markup, as a scan finds them.
#[derive(Default)]
pub struct Markup {
    /// In order and apart.
    spans: Vec<Range<usize>>,
    /// The least start of the spans that were added since this was last taken.
    pub changed_from: Option<usize>,
    /// Where a call started that could not be read, and has not been closed.
    unread_from: Option<usize>,
    /// Where the first call starts, or the first thing that is shaped like one.
    pub calls_from: Option<usize>,
}

impl Markup {
    /// With no spans, and all that the next ones depend on.
    pub fn fork(&self) -> Self {
        Self { unread_from: self.unread_from, calls_from: self.calls_from, ..Self::default() }
    }

    pub fn spans(&self) -> &[Range<usize>] {
        &self.spans
    }

    pub fn last_start(&self) -> Option<usize> {
        self.spans.last().map(|last| last.start)
    }

    /// A span may reach back over earlier ones, but never lies wholly before the last.
    pub fn add(&mut self, mut span: Range<usize>) {
        self.changed_from = Some(self.changed_from.unwrap_or(span.start).min(span.start));
        while let Some(last) = self.spans.pop_if(|last| last.end >= span.start) {
            span = last.start.min(span.start)..last.end.max(span.end);
        }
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
            self.close_unread(span.end);
        }
        let is_named_token = marker.is_token && !marker.name.is_empty();
        if is_named_token || is_of_call && marker.side == Side::Closes {
            self.add(span);
        }
    }

    /// A call that cannot be read starts at `from`. It is markup up to where it is closed.
    pub fn add_unread(&mut self, from: usize) {
        self.unread_from.get_or_insert(from);
        self.calls_from.get_or_insert(from);
    }

    pub fn close_unread(&mut self, end: usize) {
        if let Some(from) = self.unread_from.take() {
            self.add(from..end);
        }
    }
}

/// The parts of `within` that are no `markup`, which is in order and apart.
pub fn gaps(within: Range<usize>, markup: &[Range<usize>]) -> impl Iterator<Item = Range<usize>> {
    let Range { start: mut at, end } = within;
    let later = &markup[markup.partition_point(|span| span.end <= at)..];
    let spans = later.iter().cloned().take_while(move |span| span.start < end);
    let gaps = spans.chain(std::iter::once(end..end)).map(move |span| {
        let gap = at..span.start;
        at = at.max(span.end);
        gap
    });
    gaps.filter(|gap| !gap.is_empty())
}

pub fn without_markup(text: &str, within: Range<usize>, markup: &[Range<usize>]) -> String {
    gaps(within, markup).filter_map(|gap| text.get(gap)).collect()
}

pub fn shown(text: &str, markup: &[Range<usize>]) -> String {
    let mut screen = Screen::default();
    screen.redraw(text, 0..text.len(), markup);
    screen.shown().to_owned()
}

/// What is shown of a text whose end may still change.
#[derive(Default)]
pub struct Screen {
    shown: String,
    /// Where each part of it stands in the text.
    parts: Vec<Range<usize>>,
}

impl Screen {
    /// Shows `within` in place of all that it had from the start of that.
    pub fn redraw(&mut self, text: &str, within: Range<usize>, markup: &[Range<usize>]) {
        while let Some(last) = self.parts.pop_if(|last| last.end > within.start) {
            let kept = last.start..within.start.max(last.start);
            self.shown.truncate(self.shown.len() - (last.len() - kept.len()));
            if !kept.is_empty() {
                self.parts.push(kept);
            }
        }
        for gap in gaps(within, markup) {
            let Some(part) = text.get(gap.clone()) else { continue };
            self.shown += part;
            match self.parts.last_mut() {
                Some(last) if last.end == gap.start => last.end = gap.end,
                _ => self.parts.push(gap),
            }
        }
    }

    pub fn shown(&self) -> &str {
        let Some(first) = self.parts.first() else { return &self.shown };
        let trimmed = self.shown.trim_start();
        let space_len = self.shown.len() - trimmed.len();
        // Reasoning is followed by empty lines, which go with it.
        let starts_with_markup = first.start > 0;
        let has_only_space_before_markup = first.end <= space_len && self.parts.len() > 1;
        if starts_with_markup || has_only_space_before_markup { trimmed } else { &self.shown }
    }
}
