//! Rewrites what providers write beside JSON Schema: OpenAPI's `nullable`, Gemini's spellings,
//! Ollama's unions and draft 7's tuple. Other schemas pass unchanged.

use serde_json::{Map, Value, json};

#[rustfmt::skip]
const KEYWORDS: [(&str, &str); 10] = [
    ("any_of", "anyOf"), ("additional_properties", "additionalProperties"), ("defs", "$defs"),
    ("min_items", "minItems"), ("max_items", "maxItems"), ("min_length", "minLength"),
    ("max_length", "maxLength"), ("min_properties", "minProperties"),
    ("max_properties", "maxProperties"), ("ref", "$ref"),
];

/// The keywords whose values are schemas by name, and those whose values are one schema or a list.
const NAMED: &str = "properties patternProperties dependentSchemas $defs definitions";
const NESTED: &str = "allOf anyOf oneOf not if then else items prefixItems additionalItems contains \
    additionalProperties propertyNames unevaluatedItems unevaluatedProperties";

/// `may_be_gemini` says that it stands where Gemini has its own style. Types in capitals say so too.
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
            respell(members);
        }
        if let Some(names) = members.get_mut("type")
            && let Some(union) = names.as_str().filter(|names| names.contains(','))
        {
            *names = union.split(',').map(str::trim).collect();
        }
        if is_latest_draft && members.get("items").is_some_and(Value::is_array) {
            let renamed = [("items", "prefixItems"), ("additionalItems", "items")];
            let moved = renamed.map(|(old, new)| Some((new.to_owned(), members.remove(old)?)));
            members.extend(moved.into_iter().flatten());
        }
        if members.remove("nullable").is_some_and(|nullable| nullable == true) {
            admit_null(members);
        }
        for (keyword, inner) in members {
            let is_listed = |list: &str| list.split(' ').any(|listed| listed == keyword);
            match inner {
                _ if is_listed(NESTED) => pending.push(inner),
                Value::Object(named) if is_listed(NAMED) => pending.extend(named.values_mut()),
                _ => {}
            }
        }
    }
}

fn respell(members: &mut Map<String, Value>) {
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
    let Some(name) = members.get("type").and_then(Value::as_str).map(str::to_lowercase) else {
        return;
    };
    if let ("integer" | "number", Some(Value::Array(listed))) = (&*name, members.get_mut("enum")) {
        for value in listed {
            if let Some(number) = value.as_str().and_then(|text| text.parse().ok()) {
                *value = Value::Number(number);
            }
        }
    }
    match &*name {
        "type_unspecified" => members.remove("type"),
        _ => members.insert("type".to_owned(), name.into()),
    };
}

fn admit_null(members: &mut Map<String, Value>) {
    // These have no place to add null to, so the whole becomes one branch of a union.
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
    for (keyword, null) in
        [("type", json!("null")), ("enum", Value::Null), ("anyOf", json!({"type": "null"}))]
    {
        if let Some(Value::Array(options)) = members.get_mut(keyword)
            && !options.contains(&null)
        {
            options.push(null);
        }
    }
}
