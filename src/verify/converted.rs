//! The value as the caller gets it, where a type converts what the model wrote.
//!
//! A type also adds defaults, and holds things that JSON cannot show. So its result is not checked
//! as it stands: what it changed is put into the written value, and all else stays as written.

use std::ops::Range;

use jiff::civil::Time;
use jiff::fmt::temporal::Pieces;
use jiff::tz::Offset;

use super::{Schema, Shapes};
use crate::inspect::Finding;
use crate::json::{Finder, Kind, Node, Tree, brief, decode, quote};
use crate::record::{Edit, emit};
use crate::rule::Rule;
use crate::text::Slice;

pub struct Converted<'a> {
    written: &'a str,
    /// What the type changed, in the order of the written text.
    changes: Vec<Edit>,
}

impl<'a> Converted<'a> {
    pub fn new(written: &'a str, result: Option<&str>, schema: Option<&Schema>) -> Self {
        let mut changes = result.map(|json| changes(written, json, schema)).unwrap_or_default();
        changes.sort_by_key(|change| change.span.start);
        Self { written, changes }
    }

    /// What `check` finds in the converted value, at its places in the written one.
    pub fn findings(&self, check: impl FnOnce(&Tree) -> Vec<Finding>) -> Vec<Finding> {
        let json = emit::apply(self.written.as_bytes(), 0..self.written.len(), &self.changes);
        let mut findings = check(&Tree::new(&json));
        for finding in &mut findings {
            let start = self.origin(finding.span.start);
            let last = self.origin(finding.span.end.saturating_sub(1));
            finding.span = start.start..last.end.max(start.start);
            let is_converted = self.changes.iter().any(|change| change.span == finding.span);
            if is_converted && let Some(message) = &mut finding.message {
                let written = brief(self.written.part(finding.span.clone()));
                *message = format!("its type converts {written}, and then: {message}");
            }
        }
        findings
    }

    /// The written bytes that the byte `at` of the converted value came from.
    fn origin(&self, mut at: usize) -> Range<usize> {
        for change in &self.changes {
            if at < change.span.start {
                break;
            }
            if at < change.span.start + change.text.len() {
                return change.span.clone();
            }
            at = at - change.text.len() + change.span.len();
        }
        at..at + 1
    }
}

/// The edits that put into `written` what the type changed in `result`.
fn changes(written: &str, result: &str, schema: Option<&Schema>) -> Vec<Edit> {
    let written = Tree::new(written);
    let result = Tree::new(result);
    let in_written = Finder::new(&written);
    let in_result = Finder::new(&result);
    let mut changes = Vec::new();
    let mut replace = |span, text: String| changes.push(Edit::new(Rule::Schema, span, text));
    let root = schema.map(|schema| schema.outline().root());
    let mut pending = vec![(written.root(), result.root(), root)];
    while let Some((old, new, shapes)) = pending.pop() {
        if !are_alike_containers(old, new) {
            if let Some(text) = replacement(old, new) {
                replace(old.span(), text);
            }
            continue;
        }
        let mut has_lost_key = false;
        for (step, child) in old.entries() {
            match in_result.child(new, &step) {
                Some(twin) => {
                    pending.push((child, twin, shapes.as_ref().map(|at| at.child(&step))))
                }
                None => has_lost_key = true,
            }
        }
        if !has_lost_key {
            continue;
        }
        // `{"n": "1.200"}` has become `{"total": 1.2}`. A declared key that is new has its default.
        let is_declared = |key: &str| shapes.as_ref().is_some_and(|at: &Shapes| at.declares(key));
        let renamed = new
            .entries()
            .filter(|(key, _)| in_written.child(old, key).is_none() && !is_declared(key));
        let closer = old.span().end - 1;
        for (key, value) in renamed {
            replace(closer..closer, format!(",{}:{}", quote(&key), value.text()));
        }
    }
    changes
}

/// Whether the two can be compared entry by entry.
fn are_alike_containers(old: Node, new: Node) -> bool {
    match (old.kind(), new.kind()) {
        (Kind::Object, Kind::Object) => true,
        (Kind::Array, Kind::Array) => old.children().count() == new.children().count(),
        _ => false,
    }
}

/// What is to be checked in place of `old`, if anything.
fn replacement(old: Node, new: Node) -> Option<String> {
    if tells_less(old, new) || old.equals(new) {
        return None;
    }
    if new.kind() == Kind::String
        && let Ok(moment) = Pieces::parse(&*decode(new.text()))
        && let Some(time) = moment.time()
    {
        if is_written_as(&moment, old) {
            return None;
        }
        // A date becomes midnight in some zone, and the source says neither.
        if time == Time::midnight() {
            return Some(format!("\"{}\"", moment.date()));
        }
        return Some(format!("\"{}T{time}\"", moment.date()));
    }
    Some(new.text().to_owned())
}

/// Whether `new` leaves less to check than `old`: it is a boolean, as when `"yes"` becomes `true`,
/// or it has a null, which stands for what JSON cannot show.
fn tells_less(old: Node, new: Node) -> bool {
    let was_container = matches!(old.kind(), Kind::Object | Kind::Array);
    matches!(new.text(), "null" | "true" | "false")
        || (was_container && new.descendants().any(|node| node.text() == "null"))
}

/// Whether `old` is a string for the same moment. If it has no offset, it may have been read on the
/// local clock or on UTC's.
fn is_written_as(moment: &Pieces, old: Node) -> bool {
    if old.kind() != Kind::String {
        return false;
    }
    let text = decode(old.text());
    let Ok(written) = Pieces::parse(&*text) else { return false };
    let clock = |pieces: &Pieces| pieces.date().to_datetime(pieces.time().unwrap_or_default());
    let instant = |pieces: &Pieces| {
        pieces.to_numeric_offset().unwrap_or(Offset::UTC).to_timestamp(clock(pieces)).ok()
    };
    let is_same_clock = written.to_numeric_offset().is_none() && clock(&written) == clock(moment);
    is_same_clock || instant(&written).is_some_and(|at| Some(at) == instant(moment))
}
