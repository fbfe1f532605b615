//! Reads a schema out of its file and its wrapper, and compiles it.

use std::collections::HashMap;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use jsonschema::error::ValidationErrorKind::{AnyOf, Enum};
use jsonschema::json::JsonText;
use jsonschema::{Draft, Registry, Retrieve, Uri, Validator};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::{Map, Value, json};

use super::exact::{self, Exact};
use super::{Outline, aliases, from_openapi, messages};
use crate::outcome::Origin;
use crate::text::{Slice, is_among};
use crate::verify::SetupError;

/// The keys under which providers nest a schema, or a further wrapper, in camel case or in snake
/// case. A request's format for its output comes before its tools.
const WRAPPERS: &str = "responseFormat outputConfig outputFormat generationConfig config textFormat \
    responseJsonSchema responseSchema structure jsonSchema text format schemaDefinition tools \
    functionDeclarations function toolSpec parameters parametersJsonSchema inputSchema schema json";
/// Those that may hold only other settings.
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
/// Of a file that a `$ref` names.
const LONGEST_FILE: u64 = 16 << 20;
const IN_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

pub fn read(bytes: &[u8]) -> Result<Value, SetupError> {
    let mut schema = unwrap(parse(bytes).map_err(SetupError)?)?;
    from_openapi(&mut schema, false);
    Ok(schema)
}

/// A schema with all that it takes to compile it.
pub(super) struct Definition {
    pub schema: Value,
    base: String,
    files: LocalFiles,
}

impl Definition {
    /// `path` is the file that it was read from, beside which a `$ref` may name others.
    pub fn new(schema: &Value, path: Option<&Path>) -> Result<Self, SetupError> {
        // What came through a pipe or a descriptor is data, and has no folder.
        let is_piped = |path: &Path| {
            path == "-"
                || path.exists() && !path.is_file()
                || ["/dev/stdin", "/dev/fd", "/proc"].iter().any(|open| path.starts_with(open))
        };
        let path = path.filter(|path| !is_piped(path)).map(std::path::absolute);
        let path = path.transpose().map_err(|error| SetupError(error.to_string()))?;
        let location =
            path.as_ref().map_or("schema".into(), |path| path.to_string_lossy().replace('\\', "/"));
        let base =
            format!("file:///{}", utf8_percent_encode(location.trim_start_matches('/'), IN_PATH));
        let files = LocalFiles {
            folder: path.as_deref().and_then(Path::parent).map(Path::to_owned),
            published_at: schema["$id"]
                .as_str()
                .and_then(|id| Some(id.part(..=id.rfind('/')?).to_owned())),
            read: Arc::default(),
        };
        let mut schema = schema.clone();
        aliases::shorten(&mut schema);
        Ok(Self { schema, base, files })
    }

    /// With `is_exact`, the numeric keywords read numbers as they are written.
    pub fn validator(&self, is_exact: bool) -> Result<Validator<JsonText>, SetupError> {
        let mut options = jsonschema::options_for::<JsonText>().should_validate_formats(true);
        for keyword in exact::KEYWORDS.into_iter().filter(|_| is_exact) {
            options = options.with_keyword(keyword, move |schema, value, _| {
                Ok(Box::new(Exact::of(keyword, schema, value)))
            });
        }
        let options = options.with_base_uri(&self.base).with_retriever(self.files.clone());
        options.build(&self.schema).map_err(|error| {
            // The first branch of a meta-schema's union is the usual spelling, and says the most.
            let error = match error.kind() {
                AnyOf { context } => context.iter().flatten().next().unwrap_or(&error),
                _ => &error,
            };
            // A file that was referred to may be no schema at all, and is not to be quoted.
            let cause = match error.kind() {
                _ if !self.files.read().is_empty() => error.masked().to_string(),
                Enum { options } => messages::unlisted(error.instance(), options),
                _ => error.to_string(),
            };
            SetupError(match error.instance_path().as_str() {
                "" => cause,
                path => format!("at {path}: {cause}"),
            })
        })
    }

    pub fn outline(&self) -> Result<Outline, SetupError> {
        let outline = || {
            let (draft, registry) = (
                Draft::default().detect(&self.schema),
                Registry::new().retriever(self.files.clone()),
            );
            let registry = registry.draft(draft).add(&self.base, &self.schema)?.prepare()?;
            Outline::new(&registry.resolver(jsonschema::uri::from_str(&self.base)?))
        };
        outline().map_err(|error| SetupError(error.to_string()))
    }

    pub fn has_long_number(&self) -> bool {
        let files = self.files.read();
        let mut pending = Vec::from_iter(files.values().chain([&self.schema]));
        while let Some(value) = pending.pop() {
            let members = value.as_object().into_iter().flatten();
            if members.clone().any(|(key, _)| key.starts_with(exact::AS_WRITTEN)) {
                return true;
            }
            pending.extend(
                members.map(|(_, inner)| inner).chain(value.as_array().into_iter().flatten()),
            );
        }
        false
    }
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

/// The first wrapper that `members` has, and its key as written.
fn wrapper_in(members: &Map<String, Value>, looks_inside: bool) -> Option<(&'static str, String)> {
    WRAPPERS.split(' ').find_map(|wrapper| {
        let is_it =
            |(key, _): &(&String, &Value)| key.replace('_', "").eq_ignore_ascii_case(wrapper);
        let (key, inner) = members.iter().find(is_it)?;
        let holds_schema = match inner {
            Value::Object(inner) if looks_inside && is_among(wrapper.as_bytes(), SETTINGS) => {
                wrapper_in(inner, false).is_some()
                    || inner.get("type").is_some_and(|kind| kind != "text")
                    || inner.contains_key("properties")
            }
            Value::String(text) => wrapper == "schema" && text.trim_start().starts_with('{'),
            inner => inner.is_object() || inner.is_array(),
        };
        holds_schema.then(|| (wrapper, key.clone()))
    })
}

fn is_option(key: &str) -> bool {
    is_among(key.replace('_', "").as_bytes(), OPTIONS)
}

fn unwrap(mut value: Value) -> Result<Value, SetupError> {
    loop {
        let is_tool = value["name"].is_string() || value["type"] == "json_object";
        let is_wrapper = is_tool || value["type"] == "function" || value["type"] == "json_schema";
        value = match value {
            Value::Array(mut tools) if tools.len() == 1 && tools[0].is_object() => tools.remove(0),
            Value::Array(items) => {
                return Err(SetupError(format!(
                    "it is a list of {} items; give one schema or one tool",
                    items.len()
                )));
            }
            Value::Object(mut members) => {
                let has = |list| members.keys().any(|key| is_among(key.as_bytes(), list));
                let nested = wrapper_in(&members, true);
                let option = members.keys().find(|key| is_option(key));
                if let Some(option) = option.filter(|_| !has(KEYWORDS)) {
                    return Err(SetupError(format!(
                        "{option:?} is an option, and no keyword; give the options apart from the schema"
                    )));
                }
                let is_plain = members.get("type").is_some_and(|kind| kind == "object")
                    || members.contains_key("properties");
                match nested {
                    _ if is_plain || has(KEYWORDS) && !is_wrapper => return Ok(members.into()),
                    Some((wrapper, key)) => match members.remove(&key).unwrap_or_default() {
                        // Bedrock takes the schema as text.
                        Value::String(text) => parse(text.as_bytes()).map_err(SetupError)?,
                        mut inner if wrapper == "parameters" || wrapper == "responseSchema" => {
                            from_openapi(&mut inner, true);
                            inner
                        }
                        inner => inner,
                    },
                    None if is_tool
                        && members.keys().all(|key| {
                            is_among(key.as_bytes(), "name description type strict")
                        }) =>
                    {
                        return Ok(json!({"type": "object"}));
                    }
                    None if has(KEYWORDS)
                        || members.keys().all(|key| is_among(key.as_bytes(), ANNOTATIONS)) =>
                    {
                        return Ok(members.into());
                    }
                    // Validating against it would pass everything, without a word.
                    None => {
                        return Err(SetupError(
                            "it has no JSON Schema keyword, and is not a tool definition"
                                .to_owned(),
                        ));
                    }
                }
            }
            other => return Ok(other),
        };
    }
}

#[derive(Clone)]
struct LocalFiles {
    folder: Option<PathBuf>,
    /// The folder of the schema's `$id`, against which its relative references resolve.
    published_at: Option<String>,
    /// Each is read once, so that all that is compiled from it agrees.
    read: Arc<Mutex<HashMap<PathBuf, Value>>>,
}

impl LocalFiles {
    fn read(&self) -> MutexGuard<'_, HashMap<PathBuf, Value>> {
        self.read.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Retrieve for LocalFiles {
    fn retrieve(
        &self,
        uri: &Uri<String>,
    ) -> Result<Value, Box<dyn std::error::Error + Send + Sync>> {
        let decoded = |path| percent_decode_str(path).decode_utf8_lossy().into_owned();
        let sibling =
            self.published_at.as_deref().and_then(|folder| uri.as_str().strip_prefix(folder));
        let path = match (&self.folder, uri.as_str().strip_prefix("file:///")) {
            (None, Some(_)) => {
                return Err(
                    "this schema was not read from a file, so it cannot refer to one".into()
                );
            }
            (_, Some(local)) => Some(Path::new("/").join(decoded(local))),
            (folder, None) => folder
                .as_ref()
                .zip(sibling)
                .map(|(folder, name)| folder.join(decoded(name)))
                .filter(|path| path.is_file()),
        };
        let path = path.ok_or("remote references are never fetched; save the file beside the schema and refer to it by name")?;
        if let Some(known) = self.read().get(&path) {
            return Ok(known.clone());
        }
        let mut bytes = Vec::new();
        if !path.metadata()?.is_file() {
            return Err("it is not a regular file".into());
        }
        if std::fs::File::open(&path)?.take(LONGEST_FILE + 1).read_to_end(&mut bytes)? as u64
            > LONGEST_FILE
        {
            return Err(format!("it is longer than {} MiB", LONGEST_FILE >> 20).into());
        }
        let schema = parse(&bytes)?;
        self.read().insert(path, schema.clone());
        Ok(schema)
    }
}
