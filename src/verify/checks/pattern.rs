//! JSON Pointers in which `*` stands for any index or key.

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
    /// For each segment, the pattern's text and the value that it led to.
    pub trail: Vec<(&'t str, Node<'t>)>,
}

impl Pattern {
    pub fn new(written: &str) -> Result<Self, String> {
        match written.is_empty() || written.starts_with('/') {
            true => Ok(Self {
                written: written.to_owned(),
                segments: segments(written).collect(),
                is_subtracted: false,
            }),
            false => {
                Err(format!("the path {written:?} must start with a slash, as in \"/items/*/id\""))
            }
        }
    }

    /// The values that it leads to. As far as it starts like the path that left `trail`, it follows
    /// that, so `/lines/*/tax` beside `/lines/*/total` means the same line's.
    pub fn matches<'t>(
        &'t self,
        finder: &Finder<'t>,
        trail: &[(&'t str, Node<'t>)],
    ) -> Vec<Match<'t>> {
        self.matches_until(finder, trail, self.segments.len())
    }

    pub fn steps(&self) -> impl Iterator<Item = &str> {
        self.segments.iter().map(String::as_str)
    }

    /// If it leads to no value: the first step that none has, and the first container that lacks it.
    pub fn dead_end<'t>(&'t self, finder: &Finder<'t>) -> Option<(&'t str, Node<'t>)> {
        let mut reached = vec![finder.root()];
        for (at, step) in self.steps().enumerate() {
            let next = self.matches_until(finder, &[], at + 1);
            if next.is_empty() {
                return Some((step, *reached.first()?));
            }
            reached = next.into_iter().map(|found| found.node).collect();
        }
        None
    }

    /// How many values its last `*` stands for, unless `trail` has picked one.
    pub fn count_items<'t>(
        &'t self,
        finder: &Finder<'t>,
        trail: &[(&'t str, Node<'t>)],
    ) -> Option<usize> {
        let last = self.segments.iter().rposition(|segment| segment == "*")?;
        (last >= self.shared_with(trail)).then(|| self.matches_until(finder, trail, last + 1).len())
    }

    fn matches_until<'t>(
        &'t self,
        finder: &Finder<'t>,
        trail: &[(&'t str, Node<'t>)],
        end: usize,
    ) -> Vec<Match<'t>> {
        let shared = self.shared_with(trail);
        let node = trail[..shared].last().map_or(finder.root(), |&(_, node)| node);
        self.matches_from(finder, Match { node, trail: trail[..shared].to_vec() }, shared..end)
    }

    /// Where the value starts at which it leaves `trail`.
    pub fn parts_from(&self, trail: &[(&str, Node)]) -> usize {
        trail[..self.shared_with(trail)].last().map_or(0, |(_, node)| node.span().start)
    }

    fn shared_with(&self, trail: &[(&str, Node)]) -> usize {
        self.segments.iter().zip(trail).take_while(|(segment, (taken, _))| segment == taken).count()
    }

    /// The values that it leads to from `node`.
    pub fn matches_in<'t>(&'t self, finder: &Finder<'t>, node: Node<'t>) -> Vec<Match<'t>> {
        self.matches_from(finder, Match { node, trail: Vec::new() }, 0..self.segments.len())
    }

    fn matches_from<'t>(
        &'t self,
        finder: &Finder<'t>,
        start: Match<'t>,
        steps: std::ops::Range<usize>,
    ) -> Vec<Match<'t>> {
        self.segments[steps].iter().fold(vec![start], |reached, segment| {
            let step = |from: &Match<'t>| {
                let children: Vec<_> = match &**segment {
                    "*" => from.node.entries().map(|(_, child)| child).collect(),
                    _ => finder.child(from.node, segment).into_iter().collect(),
                };
                let trail = from.trail.clone();
                children.into_iter().map(move |node| Match {
                    node,
                    trail: [&trail[..], &[(&**segment, node)]].concat(),
                })
            };
            reached.iter().flat_map(step).collect()
        })
    }

    /// Follows it through a schema, and says where that has no place for it. A key that an object's
    /// `properties` leave out counts as a mistake, even though the schema would tolerate it.
    pub fn follow<'a>(&self, mut shapes: Shapes<'a>) -> Result<Shapes<'a>, String> {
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
        Ok(shapes)
    }
}
