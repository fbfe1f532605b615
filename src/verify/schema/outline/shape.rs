//! What one subschema says by itself.

use std::collections::{HashMap, HashSet};

use regex::Regex;
use serde_json::Value;

use crate::verify::schema::patterns::SlowPatterns;

const FOR_OTHER_KEYS: &[&str] = &["additionalProperties", "unevaluatedProperties"];
const FOR_OTHER_ITEMS: &[&str] = &["items", "additionalItems", "unevaluatedItems"];

/// Each number in it is the index of another shape of the outline.
pub struct Shape {
    pub properties: HashMap<String, usize>,
    pub required: HashSet<String>,
    /// The schemas of keys that are not declared by name.
    pub other_keys: Vec<usize>,
    /// The patterns of `patternProperties`. One that does not compile here may match any key.
    pub key_patterns: Vec<Option<Regex>>,
    /// The schema says what other keys or their values are, and does not only let them be.
    pub describes_other_keys: bool,
    pub forbids_other_keys: bool,
    /// A schema for each of the first elements of a list.
    pub prefix: Vec<usize>,
    /// The schemas of the elements after those.
    pub items: Vec<usize>,
    /// The schemas that may apply to the same value.
    pub also: Vec<usize>,
    /// The values of `enum` and `const`.
    pub listed: Vec<Value>,
    pub default: Option<Value>,
    pub description: Option<String>,
    pub types: Vec<String>,
    pub slow_patterns: SlowPatterns,
}

impl Shape {
    /// `index_of` gives the index of a subschema. References are left to the caller.
    pub fn of<'r>(schema: &'r Value, mut index_of: impl FnMut(&'r Value) -> usize) -> Self {
        let members = |keyword: &str| schema[keyword].as_object().into_iter().flatten();
        let elements = |keyword: &str| schema[keyword].as_array().into_iter().flatten();
        let values = |keyword| members(keyword).map(|(_, inner)| inner);
        let schemas = |keywords: &'static [&'static str]| {
            let given = keywords.iter().map(|&keyword| &schema[keyword]);
            given.filter(|inner| inner.is_object() || **inner == true)
        };
        let says_something = |keyword: &str| members(keyword).next().is_some();
        let string = |value: &Value| value.as_str().map(str::to_owned);

        let properties = members("properties").map(|(key, inner)| (key.clone(), index_of(inner)));
        let other_keys = schemas(FOR_OTHER_KEYS).chain(values("patternProperties"));
        let key_patterns =
            members("patternProperties").map(|(pattern, _)| Regex::new(pattern).ok());
        let branches = ["allOf", "anyOf", "oneOf"].into_iter().flat_map(elements);
        let also = branches.chain(schemas(&["then", "else"])).chain(values("dependentSchemas"));
        Self {
            properties: properties.collect(),
            required: elements("required").filter_map(string).collect(),
            other_keys: other_keys.map(&mut index_of).collect(),
            key_patterns: key_patterns.collect(),
            describes_other_keys: FOR_OTHER_KEYS.iter().any(|keyword| says_something(keyword))
                || says_something("propertyNames"),
            forbids_other_keys: FOR_OTHER_KEYS.iter().any(|&keyword| schema[keyword] == false),
            prefix: elements("prefixItems").chain(elements("items")).map(&mut index_of).collect(),
            items: schemas(FOR_OTHER_ITEMS).map(&mut index_of).collect(),
            also: also.map(&mut index_of).collect(),
            listed: elements("enum").chain(schema.get("const")).cloned().collect(),
            default: schema.get("default").cloned(),
            description: string(&schema["description"]),
            types: elements("type").chain([&schema["type"]]).filter_map(string).collect(),
            slow_patterns: SlowPatterns::of(schema),
        }
    }

    pub fn has_type(&self, name: &str) -> bool {
        self.types.iter().any(|own| own == name)
    }

    pub fn has_children(&self) -> bool {
        self.properties.len() + self.other_keys.len() + self.prefix.len() + self.items.len() > 0
    }

    /// The schemas of all members and elements.
    pub fn children(&self) -> impl Iterator<Item = &usize> {
        self.properties.values().chain(&self.other_keys).chain(&self.prefix).chain(&self.items)
    }

    /// The schemas of what `segment` names. A number may be a key as well as an index.
    pub fn child(&self, segment: &str) -> impl Iterator<Item = usize> + use<'_> {
        let of_element = match segment.parse() {
            Ok(index) => self.element(index),
            Err(_) => &[],
        };
        self.member(segment).iter().chain(of_element).copied()
    }

    fn member(&self, key: &str) -> &[usize] {
        match self.properties.get(key) {
            Some(declared) => std::slice::from_ref(declared),
            None => &self.other_keys,
        }
    }

    fn element(&self, index: usize) -> &[usize] {
        match self.prefix.get(index) {
            Some(own) => std::slice::from_ref(own),
            None => &self.items,
        }
    }
}
