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
    /// In order.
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
            if let Some(message) = finding.message.as_mut().filter(|_| is_converted) {
                let written = brief(self.written.part(finding.span.clone()));
                *message = format!("its type converts {written}, and then: {message}");
            }
        }
        findings
    }

    /// The written bytes that the byte `at` of the converted value came from.
    fn origin(&self, at: usize) -> Range<usize> {
        let mut at = at;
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

fn changes(written: &str, result: &str, schema: Option<&Schema>) -> Vec<Edit> {
    let (written, result) = (Tree::new(written), Tree::new(result));
    let (in_written, in_result) = (Finder::new(&written), Finder::new(&result));
    let mut changes = Vec::new();
    let mut replace = |span, text: String| changes.push(Edit::new(Rule::Schema, span, text));
    let root = schema.map(|schema| schema.outline().root());
    let mut pending = vec![(written.root(), result.root(), root)];
    while let Some((old, new, shapes)) = pending.pop() {
        let is_alike = match (old.kind(), new.kind()) {
            (Kind::Object, Kind::Object) => true,
            (Kind::Array, Kind::Array) => old.children().count() == new.children().count(),
            _ => false,
        };
        if !is_alike {
            replacement(old, new).into_iter().for_each(|text| replace(old.span(), text));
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
        // `{"n": "1.200"}` has become `{"total": 1.2}`. A declared key that is new has its default.
        let is_declared = |key: &str| shapes.as_ref().is_some_and(|at: &Shapes| at.declares(key));
        let renamed = new.entries().filter(|(key, _)| {
            has_lost_key && in_written.child(old, key).is_none() && !is_declared(key)
        });
        let closer = old.span().end - 1;
        for (key, value) in renamed {
            replace(closer..closer, format!(",{}:{}", quote(&key), value.text()));
        }
    }
    changes
}

/// What is to be checked in place of `old`, if anything.
fn replacement(old: Node, new: Node) -> Option<String> {
    let hides_something = new.descendants().any(|node| node.text() == "null");
    let is_boolean = matches!(new.text(), "true" | "false");
    let is_container = matches!(old.kind(), Kind::Object | Kind::Array);
    if new.text() == "null" || is_container && hides_something || is_boolean || old.equals(new) {
        return None;
    }
    let text = if new.kind() == Kind::String { decode(new.text()) } else { "".into() };
    let Some(moment) = Pieces::parse(&*text).ok().filter(|moment| moment.time().is_some()) else {
        return Some(new.text().to_owned());
    };
    let written = if old.kind() == Kind::String { decode(old.text()) } else { "".into() };
    if Pieces::parse(&*written).is_ok_and(|written| is_same_moment(&written, &moment)) {
        return None;
    }
    // A date becomes midnight in some zone, and the source says neither.
    let time = moment.time().filter(|&time| time != Time::midnight());
    Some(format!("\"{}{}\"", moment.date(), time.map(|at| format!("T{at}")).unwrap_or_default()))
}

/// With no offset, the written one may have been read on the local clock or on UTC's.
fn is_same_moment(written: &Pieces, moment: &Pieces) -> bool {
    let clock = |pieces: &Pieces| pieces.date().to_datetime(pieces.time().unwrap_or_default());
    let instant = |pieces: &Pieces| {
        pieces.to_numeric_offset().unwrap_or(Offset::UTC).to_timestamp(clock(pieces)).ok()
    };
    written.to_numeric_offset().is_none() && clock(written) == clock(moment)
        || instant(written).is_some_and(|at| Some(at) == instant(moment))
}
