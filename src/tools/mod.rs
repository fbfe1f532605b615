//! The tools that may be called, from any provider's way of listing them.

mod built_in;
pub(crate) mod names;
mod request;

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::Arc;

use serde_json::{Value, json};

use crate::evidence::Conversation;
use crate::json::{clip, quote};
use crate::rule::Rule;
use crate::verify::{NameIndex, Schema, SetupError, by_likeness, from_openapi, parse_definition};
pub(crate) use request::{CHANGES, SETTINGS, token_limit};
use request::{Change, Request};

/// The keys under which a request or a result nests its tools.
#[rustfmt::skip]
const LISTS: [&str; 10] = [
    "result", "toolConfig", "tool_config", "config", "tools", "functions", "functionDeclarations",
    "function_declarations", "function", "toolSpec",
];
#[rustfmt::skip]
pub(crate) const SCHEMAS: [&str; 5] =
    ["parametersJsonSchema", "parameters_json_schema", "parameters", "input_schema", "inputSchema"];
const TWICE: &str = "it is listed twice";
/// How many tools the feedback names.
const MOST_NAMED: usize = 5;

/// The tools that a model may call, each with its compiled schema. Cloning it is cheap.
///
/// It is read from any provider's tool list, a whole request body, or an MCP `tools/list` result. A
/// request's choice of tools and its token limit count too.
#[derive(Clone, Debug)]
pub struct Tools(Arc<Listed>);

#[derive(Debug)]
struct Listed {
    schemas: Schemas,
    /// The tools that each `folded` name may stand for.
    spellings: HashMap<String, Vec<String>>,
    /// The tool that each portable name stands for.
    by_portable_name: HashMap<String, String>,
    /// Why some tools have no schema.
    warnings: Vec<String>,
    request: Request,
    /// The JSON that it was read from, and where the tools stand in that, in order.
    definition: Arc<[u8]>,
    /// The same, if it is a whole request.
    conversation: Option<Conversation>,
    entries: Vec<Entry>,
}

/// By qualified name.
type Schemas = BTreeMap<String, Tool>;

#[derive(Debug, Default)]
pub(crate) struct Tool {
    /// One that its provider describes has none.
    pub schema: Option<Schema>,
    pub description: Option<Arc<str>>,
    /// What it is called where its own name is not allowed.
    pub portable_name: String,
    is_listed_twice: bool,
}

/// Where a tool stands in the definition.
#[derive(Clone, Debug, Default)]
pub(crate) struct Entry {
    pub pointer: String,
    /// The pointer to its namespace.
    pub namespace: Option<String>,
    is_item: bool,
}

impl Entry {
    fn item(&self, index: usize) -> Self {
        Self {
            pointer: format!("{}/{index}", self.pointer),
            namespace: self.namespace.clone(),
            is_item: true,
        }
    }

    fn member(&self, key: &str, is_namespace: bool) -> Self {
        let namespace = is_namespace.then(|| self.pointer.clone()).or(self.namespace.clone());
        Self { pointer: format!("{}/{key}", self.pointer), namespace, is_item: false }
    }
}

/// The tool that a call names.
pub(crate) struct Found<'a> {
    /// As it is listed, without its namespace.
    pub name: &'a str,
    pub tool: &'a Tool,
    qualified: &'a str,
}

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
        let tools = Self::compile_any(json, path)?;
        let tools =
            tools.ok_or_else(|| SetupError::new("it lists no tool with a name".to_owned()))?;
        match tools.0.schemas.iter().find(|(_, tool)| tool.is_listed_twice) {
            Some((name, _)) => Err(SetupError::new(format!("the tool {}: {TWICE}", quote(name)))),
            None => Ok(tools),
        }
    }

    /// Each says why a tool's schema cannot be used. The calls to that tool are gated without one.
    pub fn warnings(&self) -> &[String] {
        &self.0.warnings
    }

    /// `None` if there is no tool. One that is listed twice has no schema.
    pub(crate) fn compile_any(
        json: &[u8],
        path: Option<&Path>,
    ) -> Result<Option<Self>, SetupError> {
        let (list, mut warnings) = (parse_definition(json).map_err(SetupError::new)?, Vec::new());
        let (mut schemas, entries) = Self::read(&list, path, &mut warnings);
        let was_empty = schemas.is_empty();
        for change in request::changes(&list) {
            match change {
                Change::Add(tools) => schemas.append(&mut Self::read(tools, path, &mut warnings).0),
                Change::Remove(name) => drop(schemas.remove(&name)),
                Change::Clear => schemas.clear(),
            }
        }
        if was_empty && schemas.is_empty() {
            return Ok(None);
        }
        let mut spellings = HashMap::<_, Vec<_>>::new();
        schemas
            .keys()
            .for_each(|name| spellings.entry(folded(name)).or_default().push(name.clone()));
        let (request, definition) = (Request::of(&list), Arc::<[u8]>::from(json));
        let conversation = list.is_object().then(|| Conversation::new(definition.clone()));
        let by_portable_name = give_portable_names(&mut schemas);
        let listed = Listed {
            schemas,
            spellings,
            by_portable_name,
            warnings,
            request,
            definition,
            conversation,
            entries,
        };
        Ok(Some(Self(Arc::new(listed))))
    }

    fn read(
        list: &Value,
        path: Option<&Path>,
        warnings: &mut Vec<String>,
    ) -> (Schemas, Vec<Entry>) {
        let (mut tools, mut built_in, mut entries) = (Schemas::new(), Vec::new(), Vec::new());
        let mut pending = vec![(None, Entry::default(), list)];
        while let Some((namespace, place, entry)) = pending.pop() {
            built_in.extend(built_in::members(entry));
            let mut nested = LISTS.iter().filter(|&&key| !entry[key].is_null()).peekable();
            let name = entry["name"].as_str().or(entry["custom"]["name"].as_str());
            match (entry, name) {
                (Value::Array(items), _) => pending.extend(
                    items
                        .iter()
                        .enumerate()
                        .rev()
                        .map(|(index, item)| (namespace, place.item(index), item)),
                ),
                // The provider runs these.
                _ if entry["type"] == "mcp_toolset" => entries.push(place),
                (_, name) if nested.peek().is_some() => {
                    let own = name.filter(|_| entry["type"] == "namespace");
                    let inner =
                        |key| (own.or(namespace), place.member(key, own.is_some()), &entry[key]);
                    pending.extend(nested.copied().map(inner));
                    // Gemini's own tools may stand beside its list of functions.
                    if place.is_item && member(entry, "functionDeclarations").is_some() {
                        entries.push(place);
                    }
                }
                (_, Some(name)) => {
                    entries.push(place);
                    let name = qualified(namespace, name);
                    let is_listed_twice = tools.contains_key(&name);
                    let schema = schema_of(entry).map(|schema| match is_listed_twice {
                        true => Err(SetupError::new(TWICE.to_owned())),
                        false => Schema::of_value(&schema, path),
                    });
                    let warn = |cause| {
                        warnings
                            .push(without_schema(&format!("the tool {}: {cause}", quote(&name))))
                    };
                    let schema = schema.and_then(|schema| schema.map_err(warn).ok());
                    let description = entry["description"].as_str().map(Arc::from);
                    tools.insert(
                        name,
                        Tool { schema, description, is_listed_twice, ..Tool::default() },
                    );
                }
                // A tool that the provider runs, or a cache mark.
                (Value::Object(_), None) if place.is_item => entries.push(place),
                _ => {}
            }
        }
        for (namespace, name) in built_in {
            tools.entry(qualified(namespace, name)).or_default();
        }
        (tools, entries)
    }

    pub(crate) fn lists(&self, name: &str) -> bool {
        self.0.schemas.contains_key(name)
    }

    /// The tool with this name or, failing that, the only one with another spelling of it.
    pub(crate) fn find(&self, namespace: Option<&str>, name: &str) -> Option<Found<'_>> {
        let Listed { schemas, spellings, by_portable_name, .. } = &*self.0;
        // A function that a tool search loaded comes in a namespace of its own name.
        let exact = |namespace| {
            schemas.get_key_value(&qualified(namespace, name)).map(|tool| (namespace, tool))
        };
        let renamed = || Some((None, schemas.get_key_value(by_portable_name.get(name)?)?));
        let respelt = || match &spellings.get(&folded(&qualified(namespace, name)))?[..] {
            [only] => Some((namespace, schemas.get_key_value(only)?)),
            _ => None,
        };
        let (namespace, (qualified, tool)) = exact(namespace)
            .or_else(|| exact(None).filter(|_| namespace == Some(name)))
            .or_else(|| renamed().filter(|_| namespace.is_none()))
            .or_else(respelt)?;
        let name = namespace.map_or(Some(&**qualified), |namespace| {
            qualified.strip_prefix(namespace)?.strip_prefix('.')
        })?;
        Some(Found { name, tool, qualified })
    }

    /// Why a call to this name cannot run, in words for the model.
    pub(crate) fn objection(
        &self,
        namespace: Option<&str>,
        name: &str,
        suggests: bool,
    ) -> Option<(Rule, String)> {
        let named = |names: &mut dyn Iterator<Item = &str>| {
            Vec::from_iter(names.take(MOST_NAMED).map(quote)).join(", ")
        };
        let Some(found) = self.find(namespace, name) else {
            let (name, all) = (qualified(namespace, name), &self.0.schemas);
            if !suggests {
                return Some((
                    Rule::UnknownTool,
                    format!("there is no tool \"{}\"", clip(&name, 80)),
                ));
            }
            let ranked = by_likeness(&name, all.keys().map(String::as_str));
            let which = if all.len() > MOST_NAMED { "nearest" } else { "tools" };
            let nearest = named(&mut ranked.iter().map(|&(_, name)| name));
            return Some((
                Rule::UnknownTool,
                format!("there is no tool \"{}\"; the {which} are {nearest}", clip(&name, 80)),
            ));
        };
        let chosen = self.0.request.chosen.as_ref()?;
        let is_chosen = [Some(found.qualified), Some(found.name), namespace]
            .into_iter()
            .flatten()
            .any(|name| chosen.contains(name));
        let allowed = if chosen.is_empty() {
            "no tool".to_owned()
        } else {
            format!("only {}", named(&mut chosen.iter().map(String::as_str)))
        };
        (!is_chosen)
            .then(|| (Rule::ForbiddenTool, format!("this request allows {allowed} to be called")))
    }

    /// Whether `name` may be that of a tool which the list leaves out, and is no damaged one.
    pub(crate) fn may_lack(&self, name: &str) -> bool {
        let is_counter = name.trim_start_matches("call_").bytes().all(|byte| byte.is_ascii_digit());
        let own_names = self.0.schemas.keys().filter_map(|listed| listed.rsplit('.').next());
        self.0.request.chosen.is_none()
            && names::is_made_of(name, ".")
            && !is_counter
            && NameIndex::of(own_names).slipped_from(name).is_none()
    }

    /// The names of the tools that have a schema.
    pub(crate) fn functions(&self) -> impl Iterator<Item = &str> + Clone {
        self.0.schemas.iter().filter(|(_, tool)| tool.schema.is_some()).map(|(name, _)| &**name)
    }

    pub(crate) fn definition(&self) -> &[u8] {
        &self.0.definition
    }

    pub(crate) fn conversation(&self) -> Option<Conversation> {
        self.0.conversation.clone()
    }

    pub(crate) fn entries(&self) -> &[Entry] {
        &self.0.entries
    }

    pub(crate) fn allows_some(&self) -> bool {
        self.0.request.chosen.as_ref().is_none_or(|chosen| !chosen.is_empty())
    }

    pub(crate) fn allows_only_one(&self) -> bool {
        self.0.request.allows_only_one
    }

    pub(crate) fn is_any_named_in(&self, text: &str) -> bool {
        self.0.schemas.keys().any(|name| text.contains(name.rsplit('.').next().unwrap_or(name)))
    }

    pub(crate) fn token_limit(&self) -> Option<u64> {
        self.0.request.token_limit
    }
}

/// The warning for a schema that cannot be used.
pub(crate) fn without_schema(cause: &dyn std::fmt::Display) -> String {
    format!("gating without a schema that cannot be used: {cause}")
}

/// Returns the tool that each new name stands for.
fn give_portable_names(tools: &mut Schemas) -> HashMap<String, String> {
    let mut renamed = HashMap::new();
    for name in Vec::from_iter(tools.keys().cloned()) {
        let mut portable = names::portable(&name);
        if portable != name {
            if tools.contains_key(&portable) || renamed.contains_key(&portable) {
                portable = names::distinct(&name);
            }
            renamed.insert(portable.clone(), name.clone());
        }
        tools.entry(name).or_default().portable_name = portable;
    }
    renamed
}

/// The member `key`, in camel case or in snake case, unless it is null.
fn member<'v>(object: &'v Value, key: &str) -> Option<&'v Value> {
    let is_it = |(name, value): &(&String, &Value)| {
        name.replace('_', "").eq_ignore_ascii_case(key) && !value.is_null()
    };
    object.as_object()?.iter().find(is_it).map(|(_, value)| value)
}

/// A name without its case, its separators, and the prefix that OpenAI's prompts give it.
fn folded(name: &str) -> String {
    let name = name.to_lowercase();
    let name = name.strip_prefix("functions.").unwrap_or(&name);
    let characters: Vec<_> = name.chars().collect();
    // Between two digits a separator has meaning: `v1_12` is not `v11_2`.
    let parts_digits = |at: usize| {
        [at.wrapping_sub(1), at + 1]
            .iter()
            .all(|&at| characters.get(at).is_some_and(char::is_ascii_digit))
    };
    let kept =
        (0..characters.len()).filter(|&at| !" _-.".contains(characters[at]) || parts_digits(at));
    kept.map(|at| characters[at]).collect()
}

pub(crate) fn qualified(namespace: Option<&str>, name: &str) -> String {
    namespace.map_or_else(|| name.to_owned(), |namespace| format!("{namespace}.{name}"))
}

pub(crate) fn schema_of(tool: &Value) -> Option<Value> {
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
    from_openapi(&mut schema, key == "parameters");
    Some(schema)
}
