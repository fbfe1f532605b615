//! JSON Pointers in which `*` stands for any index or key.

use std::ops::Range;

use crate::json::{Finder, Node, segments};
use crate::verify::schema::{Shapes, nearest};

#[derive(Clone, Debug)]
pub struct Pattern {
    pub written: String,
    segments: Vec<String>,
    /// It is a term of a sum, and has a minus before it.
    pub is_subtracted: bool,
}

pub struct Match<'t> {
    pub node: Node<'t>,
    /// How the pattern came to it.
    pub trail: Vec<Step<'t>>,
}

/// A segment of a pattern, and the value that it led to.
#[derive(Clone, Copy)]
pub struct Step<'t> {
    segment: &'t str,
    node: Node<'t>,
}

impl<'t> Match<'t> {
    /// The match one step further on.
    fn step_to(&self, segment: &'t str, node: Node<'t>) -> Self {
        Self { node, trail: [&self.trail[..], &[Step { segment, node }]].concat() }
    }
}

impl Pattern {
    pub fn new(written: &str) -> Result<Self, String> {
        if !written.is_empty() && !written.starts_with('/') {
            return Err(format!(
                "the path {written:?} must start with a slash, as in \"/items/*/id\""
            ));
        }
        let segments = segments(written).collect();
        Ok(Self { written: written.to_owned(), segments, is_subtracted: false })
    }

    /// The values that it leads to. As far as it starts like the path that left `trail`, it follows
    /// that, so `/lines/*/tax` beside `/lines/*/total` means the same line's.
    pub fn matches<'t>(&'t self, finder: &Finder<'t>, trail: &[Step<'t>]) -> Vec<Match<'t>> {
        self.matches_until(finder, trail, self.segments.len())
    }

    pub fn segments(&self) -> impl Iterator<Item = &str> {
        self.segments.iter().map(String::as_str)
    }

    /// The first segment that leads to no value, and the first container that lacks it.
    pub fn dead_end<'t>(&'t self, finder: &Finder<'t>) -> Option<(&'t str, Node<'t>)> {
        let mut reached = vec![finder.root()];
        for (at, segment) in self.segments().enumerate() {
            let next = self.matches_until(finder, &[], at + 1);
            if next.is_empty() {
                return Some((segment, *reached.first()?));
            }
            reached = next.into_iter().map(|found| found.node).collect();
        }
        None
    }

    /// How many values its last `*` stands for, unless `trail` has picked one.
    pub fn count_items<'t>(&'t self, finder: &Finder<'t>, trail: &[Step<'t>]) -> Option<usize> {
        let last = self.segments.iter().rposition(|segment| segment == "*")?;
        (last >= self.shared_with(trail)).then(|| self.matches_until(finder, trail, last + 1).len())
    }

    /// The values that its first `end` segments lead to.
    fn matches_until<'t>(
        &'t self,
        finder: &Finder<'t>,
        trail: &[Step<'t>],
        end: usize,
    ) -> Vec<Match<'t>> {
        let shared = self.shared_with(trail);
        let node = trail[..shared].last().map_or(finder.root(), |step| step.node);
        self.matches_from(finder, Match { node, trail: trail[..shared].to_vec() }, shared..end)
    }

    /// The start of the last value that it shares with `trail`. Its matches depend on that alone.
    pub fn fork_from(&self, trail: &[Step]) -> usize {
        trail[..self.shared_with(trail)].last().map_or(0, |step| step.node.span().start)
    }

    /// How many of its first segments `trail` has too.
    fn shared_with(&self, trail: &[Step]) -> usize {
        self.segments.iter().zip(trail).take_while(|(own, step)| *own == step.segment).count()
    }

    /// The values that it leads to from `node`.
    pub fn matches_in<'t>(&'t self, finder: &Finder<'t>, node: Node<'t>) -> Vec<Match<'t>> {
        self.matches_from(finder, Match { node, trail: Vec::new() }, 0..self.segments.len())
    }

    fn matches_from<'t>(
        &'t self,
        finder: &Finder<'t>,
        start: Match<'t>,
        steps: Range<usize>,
    ) -> Vec<Match<'t>> {
        let mut reached = vec![start];
        for segment in &self.segments[steps] {
            let mut next = Vec::new();
            for from in &reached {
                if segment == "*" {
                    next.extend(from.node.entries().map(|(_, child)| from.step_to(segment, child)));
                } else if let Some(child) = finder.child(from.node, segment) {
                    next.push(from.step_to(segment, child));
                }
            }
            reached = next;
        }
        reached
    }

    /// Follows it through a schema, and says where that has no place for it. A key that an object's
    /// `properties` leave out counts as a mistake, even though the schema would tolerate it.
    pub fn ensure_in(&self, mut shapes: Shapes) -> Result<(), String> {
        for segment in &self.segments {
            let child = if segment == "*" { shapes.any_child() } else { shapes.child(segment) };
            if child.is_empty() && !shapes.is_open() {
                let hint = nearest(segment, shapes.keys())
                    .map(|key| format!("; did you mean {key:?}?"))
                    .unwrap_or_default();
                return Err(format!(
                    "the schema has no {segment:?} in the path {:?}{hint}",
                    self.written
                ));
            }
            shapes = child;
        }
        Ok(())
    }
}
