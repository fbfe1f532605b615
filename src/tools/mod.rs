//! The tools that may be called, from any provider's way of listing them.
//!
//! `listing` finds them in a definition, `changes` follows a conversation that adds or removes some,
//! `request` reads which of them it allows, and `lookup` finds the one that a call names.

mod built_in;
mod changes;
mod listing;
mod lookup;
pub(crate) mod names;
mod request;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use serde_json::Value;

use crate::evidence::Conversation;
use crate::json::quote;
use crate::verify::{Schema, SetupError, parse_definition};
pub(crate) use changes::CHANGES;
use changes::Change;
use listing::Listing;
pub(crate) use listing::{Entry, SCHEMAS, schema_of};
use lookup::Aliases;
pub(crate) use lookup::Found;
use request::Request;
pub(crate) use request::{SETTINGS, token_limit};

const TWICE: &str = "it is listed twice";

/// The tools that a model may call, each with its compiled schema. Cloning it is cheap.
///
/// It is read from any provider's tool list, a whole request body, or an MCP `tools/list` result. A
/// request's choice of tools and its token limit count too.
#[derive(Clone, Debug)]
pub struct Tools(Arc<Listed>);

#[derive(Debug)]
struct Listed {
    schemas: Schemas,
    aliases: Aliases,
    /// Why some tools have no schema.
    warnings: Vec<String>,
    request: Request,
    /// The JSON that it was read from.
    definition: Arc<[u8]>,
    /// The definition again, if it is a whole request.
    conversation: Option<Conversation>,
    /// Where the tools stand in the definition, in order.
    entries: Vec<Entry>,
}

/// The tools, by their qualified names.
type Schemas = BTreeMap<String, Tool>;

#[derive(Debug, Default)]
pub(crate) struct Tool {
    /// A provider's built-in tool has none.
    pub schema: Option<Schema>,
    pub description: Option<Arc<str>>,
    /// What it is called where its own name is not allowed.
    pub portable_name: String,
    is_listed_twice: bool,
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

    /// `None` if there is no tool. A tool that is listed twice is no error here, but has no schema.
    pub(crate) fn compile_any(
        json: &[u8],
        path: Option<&Path>,
    ) -> Result<Option<Self>, SetupError> {
        let list = parse_definition(json).map_err(SetupError::new)?;
        let mut warnings = Vec::new();
        let Listing { mut schemas, entries } = Listing::of(&list, path, &mut warnings);
        let was_empty = schemas.is_empty();
        for change in changes::of(&list) {
            match change {
                Change::Add(tools) => {
                    schemas.append(&mut Listing::of(tools, path, &mut warnings).schemas)
                }
                Change::Remove(name) => drop(schemas.remove(&name)),
                Change::Clear => schemas.clear(),
            }
        }
        if was_empty && schemas.is_empty() {
            return Ok(None);
        }
        let aliases = Aliases::assign(&mut schemas);
        let request = Request::of(&list);
        let definition = Arc::<[u8]>::from(json);
        let conversation = list.is_object().then(|| Conversation::new(definition.clone()));
        let listed =
            Listed { schemas, aliases, warnings, request, definition, conversation, entries };
        Ok(Some(Self(Arc::new(listed))))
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

    pub(crate) fn token_limit(&self) -> Option<u64> {
        self.0.request.token_limit
    }
}

/// The warning for a schema that cannot be used.
pub(crate) fn without_schema(cause: &dyn std::fmt::Display) -> String {
    format!("gating without a schema that cannot be used: {cause}")
}

/// The member `key`, in camel case or in snake case, unless it is null.
fn member<'v>(object: &'v Value, key: &str) -> Option<&'v Value> {
    let is_it = |(name, value): &(&String, &Value)| {
        name.replace('_', "").eq_ignore_ascii_case(key) && !value.is_null()
    };
    object.as_object()?.iter().find(is_it).map(|(_, value)| value)
}

pub(crate) fn qualified(namespace: Option<&str>, name: &str) -> String {
    match namespace {
        Some(namespace) => format!("{namespace}.{name}"),
        None => name.to_owned(),
    }
}
