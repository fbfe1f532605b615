//! Validation against a JSON Schema, and repairs towards it.

mod aliases;
mod compose;
mod conform;
mod definition;
mod enabled;
mod exact;
mod fixes;
mod guide;
mod keys;
mod listed;
mod load;
mod local_files;
mod loose;
mod mended;
mod messages;
mod names;
mod openapi;
mod outline;
mod patterns;
mod pieces;
mod undeclared;
mod wrapper;

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use jsonschema::Validator;
use jsonschema::json::JsonText;
use once_cell::race::OnceBox;

pub(crate) use enabled::Enabled;
pub(crate) use listed::Listed;
pub(crate) use load::parse as parse_definition;
pub(crate) use names::{Index as NameIndex, by_likeness, nearest};
pub(crate) use openapi::to_json_schema as from_openapi;
pub(crate) use outline::{Outline, Shapes};

use super::SetupError;
use crate::inspect::Finding;
use crate::json::Finder;
use crate::plan::Guide;
use crate::rule::Rule;
use definition::{Definition, Numbers};
use undeclared::FlatKeys;

/// The validator takes quadratic time to compile a chain of subschemas that refer to each other.
const MOST_LINKS: usize = 10_000;

/// A compiled JSON Schema. Cloning it is cheap, so compile it once and reuse it.
///
/// Any draft is accepted, 2020-12 unless `$schema` names another, and formats are asserted. A tool
/// definition or a `response_format` wrapper stands for the schema in it.
///
/// ```
/// let schema = jmend::Schema::new(r#"{"properties": {"seats": {"type": "integer"}}}"#)?;
/// let options = jmend::Options::new().schema(schema);
/// assert_eq!(options.gate(r#"{"seats": "2"}"#)?.json(), r#"{"seats": 2}"#);
/// assert!(options.gate(r#"{"seats": 2.7}"#).is_err());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Schema(Arc<Compiled>);

struct Compiled {
    definition: Definition,
    validator: Validator<JsonText>,
    /// For numbers that a double cannot hold. Few schemas ever need it.
    exact: OnceBox<Option<Validator<JsonText>>>,
    /// For the search, which only a damaged value needs.
    guide: OnceBox<Arc<Guide>>,
    has_long_number: bool,
    has_slow_patterns: bool,
    outline: Outline,
    /// A value can fit with a key misspelt or misplaced.
    has_optional_keys: bool,
    flat_keys: Option<FlatKeys>,
}

impl Compiled {
    fn new(definition: Definition) -> Result<Self, SetupError> {
        let outline = definition.outline();
        if outline.as_ref().is_ok_and(|outline| outline.depth() > MOST_LINKS) {
            let cause = format!("its references form a chain of more than {MOST_LINKS} subschemas");
            return Err(SetupError(cause));
        }
        // The validator says better why a schema is broken.
        let validator = definition.validator(Numbers::AsDoubles)?;
        let outline = outline?;
        Ok(Self {
            validator,
            exact: OnceBox::new(),
            guide: OnceBox::new(),
            has_long_number: definition.has_long_number(),
            has_slow_patterns: outline.has_slow_patterns(),
            has_optional_keys: outline.has_optional_keys(),
            flat_keys: FlatKeys::of(&outline),
            outline,
            definition,
        })
    }

    /// The validator that decides on `json`, or why none can.
    #[inline]
    fn judge(&self, json: &str) -> Result<&Validator<JsonText>, Finding> {
        if self.has_slow_patterns
            && let Some(finding) = patterns::undecided(&self.outline, json)
        {
            return Err(finding);
        }
        if !self.has_long_number && !exact::may_have_long_number(json) {
            return Ok(&self.validator);
        }
        let exact =
            self.exact.get_or_init(|| Box::new(self.definition.validator(Numbers::AsWritten).ok()));
        let message = "the value has a number too long for this schema to check";
        exact.as_ref().ok_or_else(|| Finding::with_message(Rule::Schema, 0..0, message.to_owned()))
    }
}

/// A value that failed validation, for the code that explains or repairs it.
struct Subject<'a> {
    finder: Finder<'a>,
    outline: &'a Outline,
    enabled: Enabled<'a>,
    listings: &'a fixes::Listings,
}

impl Schema {
    /// Compiles a schema whose every `$ref` points into itself.
    pub fn new(json: &(impl AsRef<[u8]> + ?Sized)) -> Result<Self, SetupError> {
        Self::compile(json.as_ref(), None)
    }

    /// Compiles a schema that was read from `path`. A `$ref` to a local file is read from beside
    /// it; a remote one is an error.
    pub fn with_base(
        json: &(impl AsRef<[u8]> + ?Sized),
        path: impl AsRef<Path>,
    ) -> Result<Self, SetupError> {
        Self::compile(json.as_ref(), Some(path.as_ref()))
    }

    fn compile(json: &[u8], path: Option<&Path>) -> Result<Self, SetupError> {
        Self::of_value(&load::read(json)?, path)
    }

    pub(crate) fn of_value(
        schema: &serde_json::Value,
        path: Option<&Path>,
    ) -> Result<Self, SetupError> {
        Compiled::new(Definition::new(schema, path)?).map(|compiled| Self(Arc::new(compiled)))
    }

    pub(crate) fn to_json(&self) -> String {
        self.0.definition.schema.to_string()
    }

    pub(crate) fn outline(&self) -> &Outline {
        &self.0.outline
    }

    pub(crate) fn guide(&self) -> Arc<Guide> {
        self.0.guide.get_or_init(|| Box::new(Arc::new(guide::of(&self.0.outline)))).clone()
    }

    pub(crate) fn accepts(&self, json: &str) -> bool {
        JsonText::parse(json.as_bytes()).is_ok_and(|document| {
            self.0.judge(json).is_ok_and(|judge| judge.is_valid(document.root()))
        })
    }

    /// What is wrong with the keys of a value that fits.
    #[inline]
    pub(crate) fn doubts(&self, json: &str) -> Vec<Finding> {
        let Compiled { outline, has_optional_keys, flat_keys, .. } = &*self.0;
        if flat_keys.as_ref().is_some_and(|keys| keys.cover(json)) {
            return Vec::new();
        }
        if *has_optional_keys || undeclared::has_odd_key(json) {
            return undeclared::findings(outline, json);
        }
        Vec::new()
    }
}

impl fmt::Debug for Schema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Schema").finish_non_exhaustive()
    }
}
