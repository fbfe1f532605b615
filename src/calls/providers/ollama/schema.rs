//! Ollama's SDK keeps only the `type`, `items`, `description` and `enum` of an argument, so all that
//! the model must know goes into those.

use serde_json::{Map, Value, json};

use crate::calls::field::Field;
use crate::json::{Node, Tree};

/// So many references and unions deep is a schema followed.
const DEEPEST: usize = 4;
/// So many references of one argument are, since each may hold several more.
const MOST_REFERENCES: usize = 64;

/// The arguments keep their order, which is the one that a model fills them in.
pub fn flattened(schema: &str) -> String {
    let (tree, root) = (Tree::new(schema), serde_json::from_str(schema).unwrap_or_default());
    let whole = Field::new(tree.root());
    let argument = |(key, own): (Field, Field)| {
        let own = serde_json::from_str(own.raw()).unwrap_or_default();
        format!("{}:{}", key.raw(), flat(&inlined(&own, &root, DEEPEST, &mut { MOST_REFERENCES })))
    };
    let arguments = format!(
        "{{{}}}",
        Vec::from_iter(whole.get("properties").members().map(argument)).join(",")
    );
    let member = |(key, own): (Node, Node)| match key.text() {
        "\"properties\"" => format!("{}:{arguments}", key.text()),
        _ => format!("{}:{}", key.text(), own.text()),
    };
    format!("{{{}}}", Vec::from_iter(tree.root().members().map(member)).join(","))
}

fn inlined(schema: &Value, root: &Value, depth: usize, references: &mut usize) -> Value {
    let members = match schema {
        Value::Array(items) => {
            return items.iter().map(|item| inlined(item, root, depth, references)).collect();
        }
        Value::Object(members) => members,
        other => return other.clone(),
    };
    let target = schema["$ref"].as_str().and_then(|it| root.pointer(it.strip_prefix('#')?));
    let mut all = Map::new();
    let is_followed = target.is_some() && depth > 0 && *references > 0;
    if let Some(target) = target.filter(|_| is_followed) {
        *references -= 1;
        all = inlined(target, root, depth - 1, references).as_object().cloned().unwrap_or_default();
    }
    for (key, inner) in members.iter().filter(|(key, _)| !is_followed || *key != "$ref") {
        all.insert(key.clone(), inlined(inner, root, depth, references));
    }
    all.into()
}

fn flat(schema: &Value) -> Value {
    let unions = ["anyOf", "oneOf", "allOf"].into_iter().filter_map(|key| schema[key].as_array());
    let branches = Vec::from_iter([schema].into_iter().chain(unions.flatten()));
    let list = |value: &Value| value.as_array().cloned().unwrap_or_else(|| vec![value.clone()]);
    let of_all = |key: &str| {
        let mut all =
            Vec::from_iter(branches.iter().filter_map(|branch| branch.get(key)).flat_map(list));
        all.dedup();
        all
    };
    let mut members = schema.as_object().cloned().unwrap_or_default();
    match &of_all("type")[..] {
        [] => {}
        [only] => drop(members.insert("type".to_owned(), only.clone())),
        several => drop(members.insert("type".to_owned(), json!(several))),
    }
    let is_listed = |branch: &&Value| branch.get("enum").or(branch.get("const")).is_some();
    let listed = [of_all("enum"), of_all("const")].concat();
    let mut typed =
        branches.iter().filter(|branch| !branch["type"].is_null() && branch["type"] != "null");
    if !listed.is_empty() && typed.all(is_listed) {
        members.insert("enum".to_owned(), listed.into());
    }
    if let Some(items) = branches.iter().find_map(|branch| branch.get("items")) {
        members.insert("items".to_owned(), items.clone());
    }
    let objects = branches.iter().filter(|branch| branch["properties"].is_object());
    let shapes = objects.map(|object| format!("As an object, it has this schema: {object}"));
    let described = branches.iter().find_map(|branch| branch["description"].as_str());
    let words = Vec::from_iter(described.map(str::to_owned).into_iter().chain(shapes));
    members.extend((!words.is_empty()).then(|| ("description".to_owned(), words.join(" ").into())));
    members.into()
}
