//! Rewrites the OpenAPI-style schemas of Gemini as JSON Schema. Other schemas pass unchanged.

use serde_json::{Map, Value, json};

#[rustfmt::skip]
const KEYWORDS: [(&str, &str); 10] = [
    ("any_of", "anyOf"), ("additional_properties", "additionalProperties"), ("defs", "$defs"),
    ("min_items", "minItems"), ("max_items", "maxItems"), ("min_length", "minLength"),
    ("max_length", "maxLength"), ("min_properties", "minProperties"),
    ("max_properties", "maxProperties"), ("ref", "$ref"),
];

pub fn to_json_schema(schema: &mut Value) {
    let mut pending = vec![schema];
    while let Some(schema) = pending.pop() {
        let Value::Object(members) = schema else { continue };
        respell(members);
        let is_nullable = members.remove("nullable").is_some_and(|nullable| nullable == true);
        if is_nullable {
            admit_null(members);
        }
        for (keyword, inner) in members {
            match (keyword.as_str(), inner) {
                ("properties" | "$defs", Value::Object(named)) => {
                    pending.extend(named.values_mut())
                }
                ("anyOf", Value::Array(branches)) => pending.extend(branches),
                ("items" | "additionalProperties", inner) => pending.push(inner),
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
    if let Some(name) = members.get_mut("type").filter(|name| name.is_string() && **name != "null")
    {
        *name = json!([name, "null"]);
    }
    for (keyword, null) in [("enum", Value::Null), ("anyOf", json!({"type": "null"}))] {
        if let Some(Value::Array(options)) = members.get_mut(keyword)
            && !options.contains(&null)
        {
            options.push(null);
        }
    }
    if !members.contains_key("anyOf")
        && let Some(target) = members.remove("$ref")
    {
        members.insert("anyOf".to_owned(), json!([{"$ref": target}, {"type": "null"}]));
    }
}
