//! Rewrites what providers write beside JSON Schema: OpenAPI's `nullable`, Gemini's spellings,
//! Ollama's unions and draft 7's tuple. Other schemas pass unchanged.

use serde_json::{Map, Value, json};

/// Gemini's spelling of each keyword, and JSON Schema's.
#[rustfmt::skip]
const KEYWORDS: [(&str, &str); 10] = [
    ("any_of", "anyOf"), ("additional_properties", "additionalProperties"), ("defs", "$defs"),
    ("min_items", "minItems"), ("max_items", "maxItems"), ("min_length", "minLength"),
    ("max_length", "maxLength"), ("min_properties", "minProperties"),
    ("max_properties", "maxProperties"), ("ref", "$ref"),
];

/// The keywords whose values are schemas by name.
const NAMED: &str = "properties patternProperties dependentSchemas $defs definitions";
/// The keywords whose values are one schema or a list of them.
const NESTED: &str = "allOf anyOf oneOf not if then else items prefixItems additionalItems contains \
    additionalProperties propertyNames unevaluatedItems unevaluatedProperties";

/// `may_be_gemini` says that the schema stands where Gemini has its own style. Types in capitals
/// say so too.
pub fn to_json_schema(schema: &mut Value, may_be_gemini: bool) {
    let is_gemini = may_be_gemini
        || schema["type"].as_str().is_some_and(|name| name.starts_with(char::is_uppercase));
    let is_latest_draft = schema["$schema"].as_str().is_none_or(|draft| draft.contains("2020-12"));
    let mut pending = vec![schema];
    while let Some(schema) = pending.pop() {
        let members = match schema {
            Value::Array(branches) => {
                pending.extend(branches);
                continue;
            }
            Value::Object(members) => members,
            _ => continue,
        };
        if is_gemini {
            respell_keywords(members);
            respell_type(members);
        }
        split_union(members);
        if is_latest_draft {
            rename_tuple(members);
        }
        if members.remove("nullable").is_some_and(|nullable| nullable == true) {
            admit_null(members);
        }
        for (keyword, inner) in members {
            let is_listed = |list: &str| list.split(' ').any(|listed| listed == keyword);
            if is_listed(NESTED) {
                pending.push(inner);
            } else if is_listed(NAMED)
                && let Value::Object(named) = inner
            {
                pending.extend(named.values_mut());
            }
        }
    }
}

/// Ollama writes `"type": "string, null"`.
fn split_union(members: &mut Map<String, Value>) {
    if let Some(names) = members.get_mut("type")
        && let Some(union) = names.as_str()
        && union.contains(',')
    {
        *names = union.split(',').map(str::trim).collect();
    }
}

/// Draft 7 writes a tuple as `"items": [...]`.
fn rename_tuple(members: &mut Map<String, Value>) {
    if !members.get("items").is_some_and(Value::is_array) {
        return;
    }
    let first = members.remove("items");
    let rest = members.remove("additionalItems");
    if let Some(first) = first {
        members.insert("prefixItems".to_owned(), first);
    }
    if let Some(rest) = rest {
        members.insert("items".to_owned(), rest);
    }
}

/// Gemini writes `"min_items": "1"` and `"ref": "#/defs/a"`.
fn respell_keywords(members: &mut Map<String, Value>) {
    // An SDK's dump has a null for each keyword that is not set.
    members.retain(|keyword, value| !value.is_null() || keyword == "const" || keyword == "default");
    for (theirs, ours) in KEYWORDS {
        let Some(value) = members.remove(theirs).or_else(|| members.remove(ours)) else { continue };
        let value = match value.as_str() {
            Some(target) if ours == "$ref" => target.replacen("#/defs/", "#/$defs/", 1).into(),
            Some(count) => count.parse::<u64>().map_or(value, Value::from),
            None => value,
        };
        members.insert(ours.to_owned(), value);
    }
}

/// Gemini writes `{"type": "INTEGER", "enum": ["1", "2"]}`.
fn respell_type(members: &mut Map<String, Value>) {
    let Some(name) = members.get("type").and_then(Value::as_str).map(str::to_lowercase) else {
        return;
    };
    let is_numeric = name == "integer" || name == "number";
    if is_numeric && let Some(Value::Array(listed)) = members.get_mut("enum") {
        for value in listed {
            if let Some(number) = value.as_str().and_then(|text| text.parse().ok()) {
                *value = Value::Number(number);
            }
        }
    }
    if name == "type_unspecified" {
        members.remove("type");
    } else {
        members.insert("type".to_owned(), name.into());
    }
}

fn admit_null(members: &mut Map<String, Value>) {
    // These keywords have no place to add null to, so the whole becomes one branch of a union.
    if ["$ref", "allOf", "oneOf", "const"].iter().any(|&keyword| members.contains_key(keyword)) {
        let is_shared =
            |keyword: &str| ["$defs", "definitions", "$id", "$schema"].contains(&keyword);
        let (shared, own): (Map<_, _>, Map<_, _>) =
            std::mem::take(members).into_iter().partition(|(keyword, _)| is_shared(keyword));
        *members = shared;
        members.insert("anyOf".to_owned(), json!([own, {"type": "null"}]));
        return;
    }
    if let Some(name) = members.get_mut("type").filter(|name| name.is_string()) {
        *name = json!([name]);
    }
    let nulls =
        [("type", json!("null")), ("enum", Value::Null), ("anyOf", json!({"type": "null"}))];
    for (keyword, null) in nulls {
        if let Some(Value::Array(options)) = members.get_mut(keyword)
            && !options.contains(&null)
        {
            options.push(null);
        }
    }
}
