//! The tools that may be called, from any provider's way of listing them.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use serde_json::{Value, json};

use crate::json::{clip, quote};
use crate::verify::{Schema, SetupError, by_likeness, from_openapi, parse_definition};

/// The keys under which a request or a result nests its tools.
#[rustfmt::skip]
const LISTS: [&str; 10] = [
    "result", "toolConfig", "tool_config", "config", "tools", "functions", "functionDeclarations",
    "function_declarations", "function", "toolSpec",
];
#[rustfmt::skip]
const SCHEMAS: [&str; 5] =
    ["parametersJsonSchema", "parameters_json_schema", "parameters", "input_schema", "inputSchema"];
/// How many tools the feedback names.
const MOST_NAMED: usize = 5;

/// The tools that a model may call, each with its compiled schema. Cloning it is cheap.
///
/// It is read from any provider's tool list, a whole request body, or an MCP `tools/list` result.
#[derive(Clone, Debug)]
pub struct Tools(Arc<BTreeMap<String, Option<Schema>>>);

impl Tools {
    /// Compiles tools whose every `$ref` points into their own schema.
    pub fn new(json: &(impl AsRef<[u8]> + ?Sized)) -> Result<Self, SetupError> {
        Self::compile(json.as_ref(), None)
    }

    /// Compiles tools that were read from `path`. A `$ref` to a local file is read from beside it.
    pub fn with_base(
        json: &(impl AsRef<[u8]> + ?Sized),
        path: impl AsRef<Path>,
    ) -> Result<Self, SetupError> {
        Self::compile(json.as_ref(), Some(path.as_ref()))
    }

    fn compile(json: &[u8], path: Option<&Path>) -> Result<Self, SetupError> {
        let list = parse_definition(json).map_err(SetupError::new)?;
        let (mut pending, mut tools) = (vec![(None, &list)], BTreeMap::new());
        while let Some((namespace, entry)) = pending.pop() {
            let mut nested =
                LISTS.iter().map(|&key| &entry[key]).filter(|inner| !inner.is_null()).peekable();
            let name = entry["name"].as_str().or(entry["custom"]["name"].as_str());
            match (entry, name) {
                (Value::Array(entries), _) => {
                    pending.extend(entries.iter().map(|entry| (namespace, entry)))
                }
                (_, name) if nested.peek().is_some() => {
                    let namespace = name.filter(|_| entry["type"] == "namespace").or(namespace);
                    pending.extend(nested.map(|inner| (namespace, inner)));
                }
                (_, Some(name)) => {
                    let name = qualified(namespace, name);
                    let fault = |cause: &dyn std::fmt::Display| {
                        SetupError::new(format!("the tool {}: {cause}", quote(&name)))
                    };
                    let schema = schema_of(entry).map(|schema| Schema::of_value(&schema, path));
                    if tools
                        .insert(name.clone(), schema.transpose().map_err(|error| fault(&error))?)
                        .is_some()
                    {
                        return Err(fault(&"it is listed twice"));
                    }
                }
                // A tool that the provider runs, or a cache mark.
                _ => {}
            }
        }
        match tools.is_empty() {
            true => Err(SetupError::new("it lists no tool with a name".to_owned())),
            false => Ok(Self(Arc::new(tools))),
        }
    }

    /// The tool's schema if it has one, or what to tell the model if there is no such tool.
    pub(super) fn find(
        &self,
        namespace: Option<&str>,
        name: &str,
    ) -> Result<Option<&Schema>, String> {
        let name = qualified(namespace, name);
        self.0.get(&name).map(Option::as_ref).ok_or_else(|| {
            let ranked = by_likeness(&name, self.0.keys().map(String::as_str));
            let nearest: Vec<_> =
                ranked.iter().take(MOST_NAMED).map(|(_, name)| quote(name)).collect();
            let which = if self.0.len() > MOST_NAMED { "nearest" } else { "tools" };
            format!(
                "there is no tool \"{}\"; the {which} are {}",
                clip(&name, 80),
                nearest.join(", ")
            )
        })
    }
}

fn qualified(namespace: Option<&str>, name: &str) -> String {
    namespace.map_or_else(|| name.to_owned(), |namespace| format!("{namespace}.{name}"))
}

fn schema_of(tool: &Value) -> Option<Value> {
    let Some(key) = SCHEMAS.into_iter().find(|&key| !tool[key].is_null()) else {
        // A built-in tool has arguments that only its provider describes. A function has none.
        let is_function =
            tool["type"].is_null() && tool["custom"].is_null() || tool["type"] == "function";
        return is_function.then(|| json!({"type": "object", "additionalProperties": false}));
    };
    let mut schema = match &tool[key] {
        wrapper if key == "inputSchema" && wrapper["json"].is_object() => wrapper["json"].clone(),
        schema => schema.clone(),
    };
    if key == "parameters" {
        from_openapi(&mut schema);
    }
    Some(schema)
}
