//! What may apply to one value, over all the branches that lead to it.

use std::collections::HashSet;

use regex::Regex;
use serde_json::Value;

use super::{Outline, Shape};
use crate::json::Node;

/// The subschemas that may apply to one value.
#[derive(Clone)]
pub struct Shapes<'a> {
    outline: &'a Outline,
    indexes: Vec<usize>,
}

impl<'a> Shapes<'a> {
    /// The shapes at `indexes`, and all that their unions, conditions and references lead to.
    pub(super) fn new(outline: &'a Outline, mut indexes: Vec<usize>) -> Self {
        indexes.sort_unstable();
        indexes.dedup();
        let given = indexes.len();
        let mut added = HashSet::new();
        let mut next = 0;
        while let Some(&index) = indexes.get(next) {
            for &other in &outline.0[index].also {
                let is_given = indexes[..given].binary_search(&other).is_ok();
                if !is_given && added.insert(other) {
                    indexes.push(other);
                }
            }
            next += 1;
        }
        Self { outline, indexes }
    }

    fn each(&self) -> impl Iterator<Item = &'a Shape> + use<'a, '_> {
        self.indexes.iter().map(|&index| &self.outline.0[index])
    }

    /// A key for maps: two that share it have the same subschemas.
    pub fn identity(&self) -> &[usize] {
        &self.indexes
    }

    pub fn forbids_other_keys(&self) -> bool {
        self.each().any(|shape| shape.forbids_other_keys)
    }

    /// Whether every branch that requires some key requires this one.
    pub fn always_requires(&self, key: &str) -> bool {
        let mut demanding = self.each().filter(|shape| !shape.required.is_empty()).peekable();
        demanding.peek().is_some() && demanding.all(|shape| shape.required.contains(key))
    }

    /// Whether some branch provides for keys that it does not name.
    pub fn covers_other_keys(&self) -> bool {
        self.each().any(|shape| shape.describes_other_keys || !shape.other_keys.is_empty())
    }

    /// What may apply to the value of a key that is not declared.
    pub fn other_child(&self) -> Self {
        Self::new(self.outline, self.each().flat_map(|shape| &shape.other_keys).copied().collect())
    }

    /// What may apply to any element.
    pub fn any_item(&self) -> Self {
        let items = self.each().flat_map(|shape| shape.prefix.iter().chain(&shape.items));
        Self::new(self.outline, items.copied().collect())
    }

    pub fn listed(&self) -> impl Iterator<Item = &'a Value> {
        self.each().flat_map(|shape| &shape.listed)
    }

    pub fn is_empty(&self) -> bool {
        self.indexes.is_empty()
    }

    /// What may apply to the member or element that `segment` names.
    pub fn child(&self, segment: &str) -> Self {
        Self::new(self.outline, self.each().flat_map(|shape| shape.child(segment)).collect())
    }

    /// What may apply to any member or element.
    pub fn any_child(&self) -> Self {
        Self::new(self.outline, self.each().flat_map(Shape::children).copied().collect())
    }

    /// The containers in `node` that are not empty and that the schema says something of.
    pub fn described_containers<'t>(
        &self,
        node: Node<'t>,
    ) -> impl Iterator<Item = (Node<'t>, Self)> {
        node.entries()
            .filter(|(_, child)| child.size() > 1)
            .map(|(segment, child)| (child, self.child(&segment)))
            .filter(|(_, shapes)| !shapes.is_empty())
    }

    pub fn slow_value_patterns(&self) -> impl Iterator<Item = &'a String> {
        self.each().flat_map(|shape| &shape.slow_patterns.of_value)
    }

    pub fn slow_key_patterns(&self) -> impl Iterator<Item = &'a String> {
        self.each().flat_map(|shape| &shape.slow_patterns.of_keys)
    }

    pub fn descriptions(&self) -> Vec<&'a str> {
        self.each().filter_map(|shape| shape.description.as_deref()).collect()
    }

    pub fn declares(&self, key: &str) -> bool {
        self.each().any(|shape| shape.properties.contains_key(key))
    }

    pub fn requires(&self, key: &str) -> bool {
        self.each().any(|shape| shape.required.contains(key))
    }

    /// The keys declared by name, sorted.
    pub fn keys(&self) -> Vec<&'a str> {
        let mut keys: Vec<_> =
            self.each().flat_map(|shape| shape.properties.keys()).map(String::as_str).collect();
        keys.sort_unstable();
        keys.dedup();
        keys
    }

    /// Whether keys other than the declared ones are part of the design, as in a map.
    pub fn expects_other_keys(&self) -> bool {
        self.each().any(|shape| !shape.other_keys.is_empty())
    }

    /// Whether some branch provides for `key` without declaring it: by requiring it, by a pattern,
    /// by a schema for other keys, or by taking any object.
    pub fn covers(&self, key: &str) -> bool {
        let matches = |pattern: &Option<Regex>| pattern.as_ref().is_none_or(|it| it.is_match(key));
        let takes_any_object = |shape: &Shape| {
            shape.has_type("object") && shape.properties.is_empty() && shape.also.is_empty()
        };
        self.requires(key)
            || self.each().any(|shape| {
                shape.describes_other_keys
                    || shape.key_patterns.iter().any(matches)
                    || takes_any_object(shape)
            })
    }

    /// Whether the schema says what the values of undeclared keys are, and does not only let them
    /// be.
    pub fn is_map(&self) -> bool {
        let others = self.other_child();
        others.is_typed() || !others.any_child().is_empty()
    }

    /// Whether the value can be a container about whose contents nothing is said.
    pub fn is_open(&self) -> bool {
        let mut types = self.each().flat_map(|shape| &shape.types).peekable();
        let may_contain =
            types.peek().is_none() || types.any(|name| name == "object" || name == "array");
        may_contain && self.any_child().is_empty()
    }

    pub fn is_typed(&self) -> bool {
        self.each().any(|shape| !shape.types.is_empty() || !shape.listed.is_empty())
    }

    /// Whether some branch names the type, or lists a value of it. An integer counts as a number.
    pub fn admits(&self, kind: &str) -> bool {
        let names_it =
            |shape: &Shape| shape.has_type(kind) || (kind == "number" && shape.has_type("integer"));
        self.each().any(names_it) || self.lists(|value| type_of(value) == kind)
    }

    /// Whether some branch takes any string, or lists this one in any case.
    pub fn may_be_text(&self, text: &str) -> bool {
        let takes_any = |shape: &Shape| shape.listed.is_empty() && shape.has_type("string");
        let is_text =
            |value: &Value| value.as_str().is_some_and(|own| own.eq_ignore_ascii_case(text));
        self.each().any(takes_any) || self.lists(is_text)
    }

    pub fn lists(&self, is_value: impl Fn(&Value) -> bool) -> bool {
        self.each().any(|shape| shape.listed.iter().any(&is_value))
    }

    /// The default, unless there is none or branches disagree.
    pub fn default(&self) -> Option<&'a Value> {
        let mut defaults = self.each().filter_map(|shape| shape.default.as_ref());
        let first = defaults.next()?;
        defaults.all(|other| other == first).then_some(first)
    }
}

fn type_of(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    }
}
