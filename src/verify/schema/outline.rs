//! What a schema declares at each path: keys, listed values and defaults.
//!
//! The validator alone decides what is valid. This only answers what might apply, so it follows
//! every branch of a union and evaluates no condition.

use std::collections::{HashMap, HashSet};

use jsonschema::ReferencingError;
use referencing::Resolver;
use regex::Regex;
use serde_json::Value;

use super::patterns;
use crate::json::{Node, segments};

pub struct Outline(Vec<Shape>);

#[derive(Default)]
struct Shape {
    properties: HashMap<String, usize>,
    required: HashSet<String>,
    /// The schemas of keys that are not declared by name.
    other_keys: Vec<usize>,
    /// Those of `patternProperties`. One that does not compile here may match any key.
    key_patterns: Vec<Option<Regex>>,
    /// It says what other keys or their values are, and does not only let them be.
    describes_other_keys: bool,
    forbids_other_keys: bool,
    prefix: Vec<usize>,
    items: Vec<usize>,
    /// The schemas that may apply to the same value.
    also: Vec<usize>,
    listed: Vec<Value>,
    default: Option<Value>,
    description: Option<String>,
    types: Vec<String>,
    /// For the value, and for its keys.
    slow_patterns: [Vec<String>; 2],
}

/// The subschemas that may apply to one value.
#[derive(Clone)]
pub struct Shapes<'a> {
    outline: &'a Outline,
    indexes: Vec<usize>,
}

impl Outline {
    pub fn new(resolver: &Resolver) -> Result<Self, ReferencingError> {
        let (root, resolver, draft) = resolver.lookup("#")?.into_inner();
        let mut found = vec![(root, resolver, draft, false)];
        let mut indexes = HashMap::from([(std::ptr::from_ref(root), 0)]);
        let mut shapes = Vec::new();
        while let Some((schema, outer, draft, entered)) = found.get(shapes.len()).cloned() {
            let resolver = if entered {
                outer
            } else {
                outer.in_subresource(draft.create_resource_ref(schema))?
            };
            let mut index_of = |schema, resolver: &_, entered| {
                *indexes.entry(std::ptr::from_ref(schema)).or_insert_with(|| {
                    found.push((schema, Resolver::clone(resolver), draft, entered));
                    found.len() - 1
                })
            };
            let mut shape = Shape::of(schema, |inner| index_of(inner, &resolver, false));
            let references = ["$ref", "$dynamicRef", "$recursiveRef"]
                .into_iter()
                .filter_map(|keyword| schema[keyword].as_str());
            // One that does not resolve is in a branch that the validator never compiled.
            for (target, resolver, _) in references
                .filter_map(|reference| Some(resolver.lookup(reference).ok()?.into_inner()))
            {
                shape.also.push(index_of(target, &resolver, true));
            }
            shapes.push(shape);
        }
        Ok(Self(shapes))
    }

    pub fn root(&self) -> Shapes<'_> {
        self.shapes(vec![0])
    }

    /// Whether some declared key may be absent from a value that fits.
    pub fn has_optional_keys(&self) -> bool {
        let has_more =
            |shape: &Shape| shape.properties.keys().any(|key| !shape.required.contains(key));
        self.0.iter().any(has_more)
    }

    pub fn has_descriptions(&self) -> bool {
        self.0.iter().any(|shape| shape.description.is_some())
    }

    pub fn has_slow_patterns(&self) -> bool {
        self.0.iter().flat_map(|shape| &shape.slow_patterns).any(|patterns| !patterns.is_empty())
    }

    /// About the most errors that one value can have by itself.
    pub fn breadth(&self) -> usize {
        let most = |count: fn(&Shape) -> usize| self.0.iter().map(count).max().unwrap_or(0);
        (4 + most(|shape| shape.required.len())) * most(|shape| shape.also.len()).max(1)
    }

    /// How many elements at the start of a list may have schemas of their own.
    pub fn longest_prefix(&self) -> usize {
        self.0.iter().map(|shape| shape.prefix.len()).max().unwrap_or(0)
    }

    pub fn has_keys_only_at_root(&self) -> bool {
        self.0[1..].iter().all(|shape| shape.properties.is_empty() && !shape.also.contains(&0))
    }

    pub fn at(&self, pointer: &str) -> Shapes<'_> {
        segments(pointer).fold(self.root(), |shapes, segment| shapes.child(&segment))
    }

    /// Whether following every branch of every union into `value` takes more than `most` steps.
    pub fn branches_beyond(&self, value: Node, most: usize) -> bool {
        if self.0.iter().all(|shape| shape.also.len() < 2) {
            return false;
        }
        let (mut pending, mut steps) = (vec![(value, 0)], 0);
        while let Some((node, index)) = pending.pop().filter(|_| steps <= most) {
            let (shape, before) = (&self.0[index], pending.len());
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

    fn shapes(&self, mut indexes: Vec<usize>) -> Shapes<'_> {
        indexes.sort_unstable();
        indexes.dedup();
        let (mut next, given, mut added) = (0, indexes.len(), HashSet::new());
        while let Some(&index) = indexes.get(next) {
            for &other in &self.0[index].also {
                if indexes[..given].binary_search(&other).is_err() && added.insert(other) {
                    indexes.push(other);
                }
            }
            next += 1;
        }
        Shapes { outline: self, indexes }
    }
}

impl Shape {
    fn of<'r>(schema: &'r Value, mut index_of: impl FnMut(&'r Value) -> usize) -> Self {
        let members = |keyword: &str| schema[keyword].as_object().into_iter().flatten();
        let elements = |keyword: &str| schema[keyword].as_array().into_iter().flatten();
        let schemas = |keywords: &'static [&'static str]| {
            keywords
                .iter()
                .map(|&keyword| &schema[keyword])
                .filter(|inner| inner.is_object() || **inner == true)
        };
        let values = |keyword| members(keyword).map(|(_, inner)| inner);
        let branches = ["allOf", "anyOf", "oneOf"].into_iter().flat_map(elements);
        Self {
            properties: members("properties")
                .map(|(key, inner)| (key.clone(), index_of(inner)))
                .collect(),
            required: elements("required")
                .filter_map(|key| Some(key.as_str()?.to_owned()))
                .collect(),
            other_keys: schemas(&["additionalProperties", "unevaluatedProperties"])
                .chain(values("patternProperties"))
                .map(&mut index_of)
                .collect(),
            key_patterns: members("patternProperties")
                .map(|(pattern, _)| Regex::new(pattern).ok())
                .collect(),
            describes_other_keys: [
                "additionalProperties",
                "unevaluatedProperties",
                "propertyNames",
            ]
            .into_iter()
            .any(|keyword| members(keyword).next().is_some()),
            forbids_other_keys: ["additionalProperties", "unevaluatedProperties"]
                .iter()
                .any(|&keyword| schema[keyword] == false),
            prefix: elements("prefixItems").chain(elements("items")).map(&mut index_of).collect(),
            items: schemas(&["items", "additionalItems", "unevaluatedItems"])
                .map(&mut index_of)
                .collect(),
            also: branches
                .chain(schemas(&["then", "else"]))
                .chain(values("dependentSchemas"))
                .map(&mut index_of)
                .collect(),
            listed: elements("enum").chain(schema.get("const")).cloned().collect(),
            default: schema.get("default").cloned(),
            description: schema["description"].as_str().map(str::to_owned),
            slow_patterns: patterns::slow_ones(schema),
            types: elements("type")
                .chain([&schema["type"]])
                .filter_map(|name| Some(name.as_str()?.to_owned()))
                .collect(),
        }
    }

    fn has_children(&self) -> bool {
        self.properties.len() + self.other_keys.len() + self.prefix.len() + self.items.len() > 0
    }

    fn child(&self, segment: &str) -> impl Iterator<Item = usize> + use<'_> {
        let keyed = self.properties.get(segment).map_or(&self.other_keys[..], std::slice::from_ref);
        let indexed = segment.parse::<usize>().map_or(&[][..], |index| {
            self.prefix.get(index).map_or(&self.items[..], std::slice::from_ref)
        });
        keyed.iter().chain(indexed).copied()
    }
}

impl<'a> Shapes<'a> {
    fn each(&self) -> impl Iterator<Item = &'a Shape> + use<'a, '_> {
        self.indexes.iter().map(|&index| &self.outline.0[index])
    }

    /// The same for the same subschemas.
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
        self.outline.shapes(self.each().flat_map(|shape| &shape.other_keys).copied().collect())
    }

    /// What may apply to any element.
    pub fn any_item(&self) -> Self {
        self.outline.shapes(
            self.each()
                .flat_map(|shape| shape.prefix.iter().chain(&shape.items))
                .copied()
                .collect(),
        )
    }

    pub fn listed(&self) -> impl Iterator<Item = &'a Value> {
        self.each().flat_map(|shape| &shape.listed)
    }

    pub fn is_empty(&self) -> bool {
        self.indexes.is_empty()
    }

    /// What may apply to the member or element that `segment` names.
    pub fn child(&self, segment: &str) -> Self {
        self.outline.shapes(self.each().flat_map(|shape| shape.child(segment)).collect())
    }

    /// What may apply to any member or element.
    pub fn any_child(&self) -> Self {
        let all = |shape: &'a Shape| {
            shape
                .properties
                .values()
                .chain(&shape.other_keys)
                .chain(&shape.prefix)
                .chain(&shape.items)
        };
        self.outline.shapes(self.each().flat_map(all).copied().collect())
    }

    /// Those for the value at place 0, and for its keys at place 1.
    pub fn slow_patterns(&self, place: usize) -> impl Iterator<Item = &'a str> {
        self.each().flat_map(move |shape| &shape.slow_patterns[place]).map(String::as_str)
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

    /// Whether it provides for `key` without declaring it: by a pattern, by a schema for other keys, or
    /// as a branch for any object.
    pub fn covers(&self, key: &str) -> bool {
        let matches = |pattern: &Option<Regex>| pattern.as_ref().is_none_or(|it| it.is_match(key));
        let takes_any_object = |shape: &Shape| {
            shape.types.iter().any(|name| name == "object")
                && shape.properties.is_empty()
                && shape.also.is_empty()
        };
        self.requires(key)
            || self.each().any(|shape| {
                shape.describes_other_keys
                    || shape.key_patterns.iter().any(matches)
                    || takes_any_object(shape)
            })
    }

    /// Whether it says what the values of such keys are, and does not only let them be.
    pub fn is_map(&self) -> bool {
        let others = self.other_child();
        others.is_typed() || !others.any_child().is_empty()
    }

    /// Whether it can be a container about whose contents nothing is said.
    pub fn is_open(&self) -> bool {
        let mut types = self.each().flat_map(|shape| &shape.types).peekable();
        let may_contain =
            types.peek().is_none() || types.any(|name| name == "object" || name == "array");
        may_contain && self.any_child().is_empty()
    }

    pub fn is_typed(&self) -> bool {
        self.each().any(|shape| !shape.types.is_empty() || !shape.listed.is_empty())
    }

    /// Whether it names the type, or lists a value of it. An integer counts as a number.
    pub fn admits(&self, kind: &str) -> bool {
        let kind_of = |value: &Value| match value {
            Value::Null => "null",
            Value::Bool(_) => "boolean",
            Value::Number(_) => "number",
            Value::String(_) => "string",
            Value::Array(_) => "array",
            Value::Object(_) => "object",
        };
        let mut types = self.each().flat_map(|shape| &shape.types);
        types.any(|name| name == kind || name == "integer" && kind == "number")
            || self.lists(|value| kind_of(value) == kind)
    }

    /// Whether some branch takes any string, or lists this one in any case.
    pub fn may_be_text(&self, text: &str) -> bool {
        let takes_any = |shape: &Shape| {
            shape.listed.is_empty() && shape.types.iter().any(|name| name == "string")
        };
        self.each().any(takes_any)
            || self.lists(|value| {
                value.as_str().is_some_and(|listed| listed.eq_ignore_ascii_case(text))
            })
    }

    pub fn lists(&self, is_value: impl Fn(&Value) -> bool) -> bool {
        self.each().any(|shape| shape.listed.iter().any(&is_value))
    }

    /// The default, unless there is none or branches disagree.
    pub fn default(&self) -> Option<&'a Value> {
        let mut defaults = self.each().filter_map(|shape| shape.default.as_ref());
        defaults.next().filter(|first| defaults.all(|other| other == *first))
    }
}
