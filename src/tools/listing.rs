//! Finds the tools in a definition, however its provider nests them, and compiles their schemas.

use std::path::Path;
use std::sync::Arc;

use serde_json::{Value, json};

use super::{Schemas, TWICE, Tool, built_in, member, qualified, without_schema};
use crate::json::quote;
use crate::verify::{Schema, SetupError, from_openapi};

/// The keys under which a request or a result nests its tools.
#[rustfmt::skip]
const LISTS: [&str; 10] = [
    "result", "toolConfig", "tool_config", "config", "tools", "functions", "functionDeclarations",
    "function_declarations", "function", "toolSpec",
];
/// The keys under which a tool has its schema.
pub const SCHEMAS: [&str; 5] =
    ["parametersJsonSchema", "parameters_json_schema", "parameters", "input_schema", "inputSchema"];

/// The tools of one definition.
#[derive(Default)]
pub struct Listing {
    pub(super) schemas: Schemas,
    pub entries: Vec<Entry>,
}

/// Where a tool stands in the definition.
#[derive(Clone, Debug, Default)]
pub struct Entry {
    pub pointer: String,
    /// The pointer to its namespace.
    pub namespace: Option<String>,
    /// It is an item of an array.
    is_item: bool,
}

/// A part of the definition that has yet to be read.
struct Part<'v> {
    value: &'v Value,
    /// The name of the namespace that it is in.
    namespace: Option<&'v str>,
    entry: Entry,
}

impl Listing {
    /// `path` is where `definition` was read from. Each schema that cannot be used adds a warning.
    pub fn of(definition: &Value, path: Option<&Path>, warnings: &mut Vec<String>) -> Self {
        let mut listing = Self::default();
        let mut built_in = Vec::new();
        let mut pending =
            vec![Part { value: definition, namespace: None, entry: Entry::default() }];
        while let Some(part) = pending.pop() {
            let value = part.value;
            built_in.extend(built_in::names_in(value));
            let mut lists = LISTS.into_iter().filter(|&key| !value[key].is_null()).peekable();
            if let Value::Array(items) = value {
                pending.extend((0..items.len()).rev().map(|index| part.item(index)));
            } else if value["type"] == "mcp_toolset" {
                // The provider runs these.
                listing.entries.push(part.entry);
            } else if lists.peek().is_some() {
                pending.extend(lists.map(|key| part.member(key)));
                // Gemini's own tools may stand beside its list of functions.
                if part.entry.is_item && member(value, "functionDeclarations").is_some() {
                    listing.entries.push(part.entry);
                }
            } else if let Some(name) = name_of(value) {
                listing.add(qualified(part.namespace, name), value, path, warnings);
                listing.entries.push(part.entry);
            } else if value.is_object() && part.entry.is_item {
                // A tool that the provider runs, or a cache mark.
                listing.entries.push(part.entry);
            }
        }
        for name in built_in {
            listing.schemas.entry(name).or_default();
        }
        listing
    }

    fn add(&mut self, name: String, tool: &Value, path: Option<&Path>, warnings: &mut Vec<String>) {
        let is_listed_twice = self.schemas.contains_key(&name);
        let compiled = match schema_of(tool) {
            None => Ok(None),
            Some(_) if is_listed_twice => Err(SetupError::new(TWICE.to_owned())),
            Some(schema) => Schema::of_value(&schema, path).map(Some),
        };
        if let Err(cause) = &compiled {
            warnings.push(without_schema(&format!("the tool {}: {cause}", quote(&name))));
        }
        let schema = compiled.unwrap_or(None);
        let description = tool["description"].as_str().map(Arc::from);
        self.schemas.insert(name, Tool { schema, description, is_listed_twice, ..Tool::default() });
    }
}

impl Part<'_> {
    fn item(&self, index: usize) -> Self {
        let pointer = format!("{}/{index}", self.entry.pointer);
        let entry = Entry { pointer, namespace: self.entry.namespace.clone(), is_item: true };
        Self { value: &self.value[index], namespace: self.namespace, entry }
    }

    fn member(&self, key: &str) -> Self {
        let pointer = format!("{}/{key}", self.entry.pointer);
        let entry = Entry { pointer, namespace: self.entry.namespace.clone(), is_item: false };
        let mut member = Self { value: &self.value[key], namespace: self.namespace, entry };
        // `{"type": "namespace", "name": "crm", "tools": [...]}`
        if self.value["type"] == "namespace"
            && let Some(name) = name_of(self.value)
        {
            member.namespace = Some(name);
            member.entry.namespace = Some(self.entry.pointer.clone());
        }
        member
    }
}

fn name_of(tool: &Value) -> Option<&str> {
    tool["name"].as_str().or(tool["custom"]["name"].as_str())
}

/// The JSON Schema of a tool's arguments. `None` if only its provider knows them.
pub fn schema_of(tool: &Value) -> Option<Value> {
    let Some(key) = SCHEMAS.into_iter().find(|&key| !tool[key].is_null()) else {
        // A function with no schema takes no arguments.
        let is_untyped = tool["type"].is_null() && tool["custom"].is_null();
        let is_function = is_untyped || tool["type"] == "function";
        return is_function.then(|| json!({"type": "object", "additionalProperties": false}));
    };
    // Bedrock writes `{"inputSchema": {"json": {...}}}`.
    let is_wrapped = key == "inputSchema" && tool[key]["json"].is_object();
    let mut schema = if is_wrapped { tool[key]["json"].clone() } else { tool[key].clone() };
    from_openapi(&mut schema, key == "parameters");
    Some(schema)
}
