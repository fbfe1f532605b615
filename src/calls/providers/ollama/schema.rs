//! Ollama's SDK keeps only the `type`, `items`, `description` and `enum` of an argument, so all that
//! the model must know goes into those.

use serde_json::{Map, Value, json};

use crate::calls::field::Field;
use crate::json::{Node, Tree};

/// References are followed only so deep within each other.
const DEEPEST: usize = 4;
/// Only so many are followed for one argument, since each may hold several more.
const MOST_REFERENCES: usize = 64;

/// The arguments keep their order, which is the one that a model fills them in.
pub fn flattened(schema: &str) -> String {
    let tree = Tree::new(schema);
    let root = serde_json::from_str(schema).unwrap_or_default();
    let argument = |(key, own): (Field, Field)| {
        let own = serde_json::from_str(own.raw()).unwrap_or_default();
        let mut inliner = Inliner { root: &root, references_left: MOST_REFERENCES };
        format!("{}:{}", key.raw(), flat(&inliner.inline(&own, DEEPEST)))
    };
    let arguments = object_of(Field::new(tree.root()).get("properties").members().map(argument));
    let member = |(key, own): (Node, Node)| {
        let value = if key.text() == "\"properties\"" { &arguments } else { own.text() };
        format!("{}:{value}", key.text())
    };
    object_of(tree.root().members().map(member))
}

fn object_of(members: impl Iterator<Item = String>) -> String {
    format!("{{{}}}", Vec::from_iter(members).join(","))
}

/// Puts what each `$ref` points to in its place.
struct Inliner<'a> {
    root: &'a Value,
    references_left: usize,
}

impl<'a> Inliner<'a> {
    fn inline(&mut self, schema: &Value, depth_left: usize) -> Value {
        let members = match schema {
            Value::Array(items) => {
                return items.iter().map(|item| self.inline(item, depth_left)).collect();
            }
            Value::Object(members) => members,
            other => return other.clone(),
        };
        let target = self.target_of(schema, depth_left);
        let mut all = Map::new();
        if let Some(target) = target {
            self.references_left -= 1;
            all = self.inline(target, depth_left - 1).as_object().cloned().unwrap_or_default();
        }
        for (key, inner) in members {
            if key != "$ref" || target.is_none() {
                all.insert(key.clone(), self.inline(inner, depth_left));
            }
        }
        all.into()
    }

    /// What the `$ref` of `schema` points to, if it is to be followed.
    fn target_of(&self, schema: &Value, depth_left: usize) -> Option<&'a Value> {
        if depth_left == 0 || self.references_left == 0 {
            return None;
        }
        self.root.pointer(schema["$ref"].as_str()?.strip_prefix('#')?)
    }
}

/// `schema` with what the branches of its unions say, under the keys that are kept.
fn flat(schema: &Value) -> Value {
    let unions = ["anyOf", "oneOf", "allOf"].into_iter().filter_map(|key| schema[key].as_array());
    let branches = Vec::from_iter([schema].into_iter().chain(unions.flatten()));
    let kept = [
        ("type", types(&branches)),
        ("enum", listed_values(&branches)),
        ("items", branches.iter().find_map(|branch| branch.get("items")).cloned()),
        ("description", description(&branches)),
    ];
    let mut members = schema.as_object().cloned().unwrap_or_default();
    for (key, value) in kept {
        if let Some(value) = value {
            members.insert(key.to_owned(), value);
        }
    }
    members.into()
}

fn types(branches: &[&Value]) -> Option<Value> {
    match &all_under(branches, "type")[..] {
        [] => None,
        [only] => Some(only.clone()),
        several => Some(json!(several)),
    }
}

/// `None` if some branch takes any value of its type, since an `enum` would then rule those out.
fn listed_values(branches: &[&Value]) -> Option<Value> {
    let is_typed = |branch: &Value| !branch["type"].is_null() && branch["type"] != "null";
    let is_listed = |branch: &Value| branch.get("enum").or(branch.get("const")).is_some();
    let takes_any = branches.iter().any(|branch| is_typed(branch) && !is_listed(branch));
    let listed = [all_under(branches, "enum"), all_under(branches, "const")].concat();
    (!takes_any && !listed.is_empty()).then(|| listed.into())
}

/// The first description, and then the schema of each branch that is an object.
fn description(branches: &[&Value]) -> Option<Value> {
    let described = branches.iter().find_map(|branch| branch["description"].as_str());
    let mut sentences = Vec::from_iter(described.map(str::to_owned));
    for object in branches.iter().filter(|branch| branch["properties"].is_object()) {
        sentences.push(format!("As an object, it has this schema: {object}"));
    }
    (!sentences.is_empty()).then(|| sentences.join(" ").into())
}

/// What the branches have under `key`, as one list.
fn all_under(branches: &[&Value], key: &str) -> Vec<Value> {
    let as_list = |value: &Value| value.as_array().cloned().unwrap_or_else(|| vec![value.clone()]);
    let mut all =
        Vec::from_iter(branches.iter().filter_map(|branch| branch.get(key)).flat_map(as_list));
    all.dedup();
    all
}
