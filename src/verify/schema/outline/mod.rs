//! What a schema declares at each path: keys, listed values and defaults.
//!
//! The validator alone decides what is valid. This only answers what might apply, so it follows
//! every branch of a union and evaluates no condition.

mod shape;
mod shapes;

use std::collections::{BTreeSet, HashMap};

use jsonschema::ReferencingError;
use referencing::Resolver;
use serde_json::Value;

pub use shapes::Shapes;

use crate::json::{Node, segments};
use shape::Shape;

/// The index of the whole schema's shape.
const ROOT: usize = 0;
const REFERENCES: [&str; 3] = ["$ref", "$dynamicRef", "$recursiveRef"];
/// About how many errors a value can have beside its missing keys: of type, range, format and so
/// on.
const OTHER_ERRORS: usize = 4;

/// A shape for each subschema. They refer to each other by their indexes here.
pub struct Outline(Vec<Shape>);

/// A subschema that has an index, and perhaps no shape yet.
#[derive(Clone)]
struct Subschema<'r> {
    schema: &'r Value,
    resolver: Resolver<'r>,
    /// The resolver came from following a reference, so it has taken in the subschema's own `$id`.
    is_entered: bool,
}

impl Outline {
    pub fn new(resolver: &Resolver) -> Result<Self, ReferencingError> {
        let (root, resolver, draft) = resolver.lookup("#")?.into_inner();
        let mut found = vec![Subschema { schema: root, resolver, is_entered: false }];
        let mut indexes = HashMap::from([(std::ptr::from_ref(root), ROOT)]);
        let mut shapes = Vec::new();
        while let Some(next) = found.get(shapes.len()) {
            let Subschema { schema, mut resolver, is_entered } = next.clone();
            if !is_entered {
                resolver = resolver.in_subresource(draft.create_resource_ref(schema))?;
            }
            let mut index_of = |schema, resolver: &_, is_entered| {
                *indexes.entry(std::ptr::from_ref(schema)).or_insert_with(|| {
                    found.push(Subschema {
                        schema,
                        resolver: Resolver::clone(resolver),
                        is_entered,
                    });
                    found.len() - 1
                })
            };
            let mut shape = Shape::of(schema, |inner| index_of(inner, &resolver, false));
            for reference in REFERENCES.into_iter().filter_map(|keyword| schema[keyword].as_str()) {
                // A reference that does not resolve is in a branch that the validator never
                // compiled.
                let Ok(resolved) = resolver.lookup(reference) else { continue };
                let (target, resolver, _) = resolved.into_inner();
                shape.also.push(index_of(target, &resolver, true));
            }
            shapes.push(shape);
        }
        Ok(Self(shapes))
    }

    pub fn root(&self) -> Shapes<'_> {
        Shapes::new(self, vec![ROOT])
    }

    /// Whether some declared key may be absent from a value that fits.
    pub fn has_optional_keys(&self) -> bool {
        let has_optional =
            |shape: &Shape| shape.properties.keys().any(|key| !shape.required.contains(key));
        self.0.iter().any(has_optional)
    }

    pub fn has_descriptions(&self) -> bool {
        self.0.iter().any(|shape| shape.description.is_some())
    }

    pub fn has_slow_patterns(&self) -> bool {
        self.0.iter().any(|shape| !shape.slow_patterns.is_empty())
    }

    /// The most subschemas that are open at once in a walk that follows references, and enters each
    /// subschema once.
    pub fn depth(&self) -> usize {
        let mut is_entered = vec![false; self.0.len()];
        let mut pending = vec![(ROOT, 1)];
        let mut deepest = 0;
        while let Some((index, depth)) = pending.pop() {
            if std::mem::replace(&mut is_entered[index], true) {
                continue;
            }
            deepest = deepest.max(depth);
            let shape = &self.0[index];
            // Sorted, since a map's order would change the result from run to run.
            let inner = BTreeSet::from_iter(shape.children().chain(&shape.also));
            pending.extend(inner.into_iter().rev().map(|&inner| (inner, depth + 1)));
        }
        deepest
    }

    /// About the most errors that one value can have by itself.
    pub fn breadth(&self) -> usize {
        let most = |count: fn(&Shape) -> usize| self.0.iter().map(count).max().unwrap_or(0);
        let errors_per_branch = OTHER_ERRORS + most(|shape| shape.required.len());
        let branches = most(|shape| shape.also.len()).max(1);
        errors_per_branch * branches
    }

    /// How many elements at the start of a list may have schemas of their own.
    pub fn longest_prefix(&self) -> usize {
        self.0.iter().map(|shape| shape.prefix.len()).max().unwrap_or(0)
    }

    pub fn has_keys_only_at_root(&self) -> bool {
        self.0[ROOT + 1..]
            .iter()
            .all(|shape| shape.properties.is_empty() && !shape.also.contains(&ROOT))
    }

    pub fn at(&self, pointer: &str) -> Shapes<'_> {
        segments(pointer).fold(self.root(), |shapes, segment| shapes.child(&segment))
    }

    /// Whether following every branch of every union into `value` takes more than `most` steps.
    pub fn branches_beyond(&self, value: Node, most: usize) -> bool {
        if self.0.iter().all(|shape| shape.also.len() < 2) {
            return false;
        }
        let mut pending = vec![(value, ROOT)];
        let mut steps = 0;
        while steps <= most
            && let Some((node, index)) = pending.pop()
        {
            let shape = &self.0[index];
            let before = pending.len();
            pending.extend(shape.also.iter().map(|&other| (node, other)));
            if shape.has_children() {
                for (segment, child) in node.entries() {
                    pending.extend(shape.child(&segment).map(|inner| (child, inner)));
                }
            }
            steps += pending.len() - before;
        }
        steps > most
    }
}
