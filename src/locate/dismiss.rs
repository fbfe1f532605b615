//! Turns the text around the value into edits that remove it.

use std::ops::Range;

use super::context;
use super::walk::{Survey, Walker};
use crate::record::Edit;
use crate::rule::{Exactness, Rule};
use crate::text::*;

/// Removes `range`: each of the `pieces` in it under its own rule, and the rest as prose. White
/// space goes with the piece next to it, or stays if there is none. Each doubt gives its rule to
/// the piece at its position.
pub fn dismiss(
    text: Text,
    range: Range<usize>,
    pieces: &[(Range<usize>, Rule)],
    doubts: &[(usize, Rule)],
    edits: &mut Vec<Edit>,
) {
    let first = edits.len();
    let mut at = range.start;
    let inside =
        pieces.iter().filter(|(span, _)| range.start <= span.start && span.end <= range.end);
    for (span, rule) in inside.cloned().chain([(range.end..range.end, Rule::Prose)]) {
        if text.bytes[at..span.start].iter().any(|&byte| !is_space(byte)) {
            edits.push(Edit::new(Rule::Prose, at..span.start, ""));
            at = span.start;
        }
        match edits[first..].last_mut() {
            Some(last) if last.rule == rule || span.is_empty() => last.span.end = span.end,
            _ if span.is_empty() => {}
            _ => edits.push(Edit::new(rule, at..span.end, "")),
        }
        at = span.end.max(at);
    }
    for &(pos, rule) in doubts {
        let is_free = |edit: &&mut Edit| {
            edit.span.end > pos
                && edit.span.start <= pos
                && edit.rule.exactness() == Some(Exactness::Cosmetic)
        };
        match edits[first..].iter_mut().find(is_free) {
            Some(edit) => edit.rule = rule,
            None => edits.push(Edit::new(rule, range.end..range.end, "")),
        }
    }
}

impl Survey {
    /// The reasons in `tail`, the text after the value, to doubt that it is only prose.
    /// `ended` is the walker, if the text ends with the tail.
    pub fn doubts(
        &self,
        text: Text,
        tail: Range<usize>,
        sealed: bool,
        ended: Option<&Walker>,
    ) -> Vec<(usize, Rule)> {
        let mut doubts = Vec::new();
        if tail.is_empty() {
            // What was opened may lie in an earlier window.
            doubts.extend(
                ended.filter(|walker| walker.is_open()).map(|_| (tail.end, Rule::CutAfterValue)),
            );
            return doubts;
        }
        let strays = &self.strays[self.strays.partition_point(|&at| at < tail.start)..];
        let stray = strays.first().filter(|&&at| at < tail.end && !sealed);
        doubts.extend(stray.map(|&at| (at, Rule::Leftover)));
        let unread = self.unread.get(self.unread.partition_point(|&at| at < tail.start));
        doubts.extend(unread.filter(|&&at| at < tail.end).map(|&at| (at, Rule::SearchLimit)));

        let mut at = tail.start;
        let marks = &self.marks[self.marks.partition_point(|(span, _)| span.start < tail.start)..];
        let marks = marks.iter().take_while(|(span, _)| span.start < tail.end);
        let reasoning = marks.filter(|(_, rule)| *rule == Rule::Reasoning);
        let mut spoken =
            reasoning.map(|(span, _)| span.clone()).chain(std::iter::once(tail.end..tail.end));
        let retraction = spoken.find_map(|span| {
            let from = std::mem::replace(&mut at, span.end);
            context::find_retraction(text.bytes.get(from..span.start)?).map(|offset| from + offset)
        });
        doubts.extend(retraction.map(|at| (at, Rule::Retraction)));

        if ended
            .is_some_and(|walker| walker.is_open() || context::ends_open(&text.bytes[tail.clone()]))
        {
            doubts.push((tail.end - 1, Rule::CutAfterValue));
        }
        doubts
    }
}
