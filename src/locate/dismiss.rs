//! Turns the text around the value into edits that remove it.

use std::ops::Range;

use crate::record::Edit;
use crate::rule::{Exactness, Rule};
use crate::text::*;

/// A stretch of the text, or a position in it, with the rule that it falls under.
pub type Ruled = (Range<usize>, Rule);

/// Removes `range`: each of the `pieces` in it under its own rule, and the rest as prose. White
/// space goes with the piece next to it, or stays if there is none. A doubt about a stretch of prose
/// is a piece too, and one about a position gives its rule to the piece there.
pub fn dismiss(
    text: Text,
    range: Range<usize>,
    pieces: &[Ruled],
    doubts: &[Ruled],
    edits: &mut Vec<Edit>,
) {
    let first = edits.len();
    let mut at = range.start;
    let stretches = doubts.iter().filter(|(span, _)| !span.is_empty());
    let is_inside = |(span, _): &&Ruled| range.start <= span.start && span.end <= range.end;
    let near = pieces[pieces.partition_point(|(span, _)| span.start < range.start)..].iter();
    let near = near.take_while(|(span, _)| span.start <= range.end);
    let mut inside: Vec<_> = near.chain(stretches).filter(is_inside).cloned().collect();
    inside.sort_by_cached_key(|(span, _)| span.start);
    for (span, rule) in inside.into_iter().chain([(range.end..range.end, Rule::Prose)]) {
        if text.bytes[at.min(span.start)..span.start].iter().any(|&byte| !is_space(byte)) {
            edits.push(Edit::new(Rule::Prose, at..span.start, ""));
            at = span.start;
        }
        let end = span.end.max(at);
        match edits[first..].last_mut() {
            Some(last) if last.rule == rule || span.is_empty() => last.span.end = end,
            _ if span.is_empty() => {}
            _ => edits.push(Edit::new(rule, at..end, "")),
        }
        at = end;
    }
    for (span, rule) in doubts.iter().filter(|doubt| doubt.0.is_empty() || !is_inside(doubt)) {
        let is_free = |edit: &&mut Edit| {
            edit.span.contains(&span.start) && edit.rule.exactness() == Some(Exactness::Cosmetic)
        };
        match edits[first..].iter_mut().find(is_free) {
            Some(edit) => edit.rule = *rule,
            None => edits.push(Edit::new(*rule, range.end..range.end, "")),
        }
    }
}
