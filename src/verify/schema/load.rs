//! Reads a schema out of its file, and out of the tool definition or the request around it.

use serde_json::{Map, Value, json};

use super::{exact, from_openapi};
use crate::outcome::Origin;
use crate::text::is_among;
use crate::verify::SetupError;

/// The keys under which providers nest a schema, or a further wrapper, in camel case or in snake
/// case. A request's format for its output comes before its tools.
const WRAPPERS: &str = "responseFormat outputConfig outputFormat generationConfig config textFormat \
    responseJsonSchema responseSchema structure jsonSchema text format schemaDefinition tools \
    functionDeclarations function toolSpec parameters parametersJsonSchema inputSchema schema json";
/// The wrappers that may hold only other settings, and no schema.
const SETTINGS: &str = "outputConfig generationConfig config text responseFormat";
/// The keywords that can constrain a whole value.
const KEYWORDS: &str = "type properties items prefixItems $ref $dynamicRef $recursiveRef enum const allOf anyOf \
    oneOf not if required additionalProperties patternProperties propertyNames unevaluatedProperties \
    unevaluatedItems contains dependencies dependentRequired dependentSchemas minimum maximum exclusiveMinimum \
    exclusiveMaximum multipleOf minLength maxLength pattern minItems maxItems uniqueItems minProperties \
    maxProperties $schema";
const ANNOTATIONS: &str =
    "title description $id $comment $defs definitions default examples format";
/// Beside a `schema`, these show an object of options, which would be ignored without a word.
const OPTIONS: &str = "allow deny coerce noCoerce source locale checks maxDepth maxBytes retryWith";
/// The keys of a tool that takes no arguments.
const LABELS_OF_TOOL: &str = "name description type strict";

pub fn read(bytes: &[u8]) -> Result<Value, SetupError> {
    let mut schema = unwrap(parse(bytes).map_err(SetupError)?)?;
    from_openapi(&mut schema, false);
    Ok(schema)
}

/// A byte-order mark, comments and the like are welcome in a schema file; a guess is not.
pub fn parse(bytes: &[u8]) -> Result<Value, String> {
    let outcome = crate::engine::syntax::repair(bytes).map_err(|error| error.to_string())?;
    let guess = outcome.records().find(|record| record.is_lossy() && !record.rule().drops_words());
    if let Some(guess) = guess {
        let Origin { line, column, .. } = Origin::START.advance(bytes, guess.span().start as usize);
        let rule = guess.rule();
        return Err(format!("it is not JSON at line {line}, column {column} ({rule})"));
    }
    serde_json::from_str(&exact::keep_long_numbers(outcome.json()))
        .map_err(|error| error.to_string())
}

fn unwrap(mut value: Value) -> Result<Value, SetupError> {
    loop {
        value = match value {
            Value::Array(mut tools) if tools.len() == 1 && tools[0].is_object() => tools.remove(0),
            Value::Array(items) => {
                let count = items.len();
                let message = format!("it is a list of {count} items; give one schema or one tool");
                return Err(SetupError(message));
            }
            Value::Object(members) => match open(members)? {
                Opened::Schema(schema) => return Ok(schema),
                Opened::Content(inner) => inner,
            },
            other => return Ok(other),
        };
    }
}

enum Opened {
    Schema(Value),
    /// What a wrapper held, which may be a further wrapper.
    Content(Value),
}

/// Tells whether an object is a schema or a wrapper, and takes off one layer.
fn open(mut members: Map<String, Value>) -> Result<Opened, SetupError> {
    let has_keyword = members.keys().any(|key| is_among(key.as_bytes(), KEYWORDS));
    if !has_keyword && let Some(option) = members.keys().find(|key| is_option(key)) {
        return Err(SetupError(format!(
            "{option:?} is an option, and no keyword; give the options apart from the schema"
        )));
    }
    let has_type = |name: &str| members.get("type").is_some_and(|kind| kind == name);
    let is_tool = members.get("name").is_some_and(Value::is_string) || has_type("json_object");
    // In `{"type": "function", "function": {}}`, `type` is no keyword.
    let is_labelled = is_tool || has_type("function") || has_type("json_schema");
    let describes_object = has_type("object") || members.contains_key("properties");
    if describes_object || (has_keyword && !is_labelled) {
        return Ok(Opened::Schema(members.into()));
    }
    if let Some(Wrapper { name, key }) = find_wrapper(&members, holds_schema) {
        let mut inner = members.remove(&key).unwrap_or_default();
        if let Value::String(text) = &inner {
            inner = parse(text.as_bytes()).map_err(SetupError)?;
        } else if name == "parameters" || name == "responseSchema" {
            // Gemini has its own style under these keys.
            from_openapi(&mut inner, true);
        }
        return Ok(Opened::Content(inner));
    }
    let has_only = |list| members.keys().all(|key| is_among(key.as_bytes(), list));
    if is_tool && has_only(LABELS_OF_TOOL) {
        return Ok(Opened::Schema(json!({"type": "object"})));
    }
    if has_keyword || has_only(ANNOTATIONS) {
        return Ok(Opened::Schema(members.into()));
    }
    // Validating against it would pass everything, without a word.
    Err(SetupError("it has no JSON Schema keyword, and is not a tool definition".to_owned()))
}

fn is_option(key: &str) -> bool {
    is_among(key.replace('_', "").as_bytes(), OPTIONS)
}

struct Wrapper {
    /// As `WRAPPERS` has it.
    name: &'static str,
    /// As it is written.
    key: String,
}

/// The first of `WRAPPERS` that `members` has, and whose name and value pass `test`.
fn find_wrapper(members: &Map<String, Value>, test: fn(&str, &Value) -> bool) -> Option<Wrapper> {
    WRAPPERS.split(' ').find_map(|name| {
        let is_it = |key: &str| key.replace('_', "").eq_ignore_ascii_case(name);
        let (key, inner) = members.iter().find(|(key, _)| is_it(key))?;
        test(name, inner).then(|| Wrapper { name, key: key.clone() })
    })
}

/// Looks one level into settings, since `"config": {"temperature": 0}` holds no schema.
fn holds_schema(wrapper: &str, inner: &Value) -> bool {
    match inner {
        Value::Object(settings) if is_among(wrapper.as_bytes(), SETTINGS) => {
            find_wrapper(settings, may_hold_schema).is_some()
                || settings.get("type").is_some_and(|kind| kind != "text")
                || settings.contains_key("properties")
        }
        _ => may_hold_schema(wrapper, inner),
    }
}

fn may_hold_schema(wrapper: &str, inner: &Value) -> bool {
    match inner {
        // Bedrock takes the schema as text.
        Value::String(text) => wrapper == "schema" && text.trim_start().starts_with('{'),
        _ => inner.is_object() || inner.is_array(),
    }
}
