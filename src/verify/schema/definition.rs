//! Compiles a schema into its validators and its outline.

use std::path::{Path, PathBuf};

use jsonschema::error::ValidationErrorKind;
use jsonschema::json::JsonText;
use jsonschema::{Draft, ReferencingError, Registry, ValidationError, Validator};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;

use super::exact::{self, Exact};
use super::local_files::LocalFiles;
use super::{Outline, aliases, messages};
use crate::verify::SetupError;

const ESCAPED_IN_PATH: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

/// A schema with all that it takes to compile it.
pub(super) struct Definition {
    pub schema: Value,
    /// The URI against which its references resolve.
    base: String,
    files: LocalFiles,
}

/// How a validator's numeric keywords read numbers.
#[derive(PartialEq)]
pub(super) enum Numbers {
    AsDoubles,
    AsWritten,
}

impl Definition {
    /// `path` is the file that it was read from, beside which a `$ref` may name others.
    pub fn new(schema: &Value, path: Option<&Path>) -> Result<Self, SetupError> {
        let path = match path {
            Some(path) if !is_piped(path) => Some(absolute(path)?),
            _ => None,
        };
        let base = base_uri(path.as_deref());
        let files = LocalFiles::beside(path.as_deref(), schema["$id"].as_str());
        let mut schema = schema.clone();
        aliases::shorten(&mut schema);
        Ok(Self { schema, base, files })
    }

    pub fn validator(&self, numbers: Numbers) -> Result<Validator<JsonText>, SetupError> {
        let mut options = jsonschema::options_for::<JsonText>().should_validate_formats(true);
        if numbers == Numbers::AsWritten {
            for keyword in exact::KEYWORDS {
                options = options.with_keyword(keyword, move |schema, value, _| {
                    Ok(Box::new(Exact::of(keyword, schema, value)))
                });
            }
        }
        let options = options.with_base_uri(&self.base).with_retriever(self.files.clone());
        options.build(&self.schema).map_err(|error| self.explain(&error))
    }

    /// Says why the schema does not compile.
    fn explain(&self, error: &ValidationError) -> SetupError {
        // The first branch of a meta-schema's union is the usual spelling, and says the most.
        let error = match error.kind() {
            ValidationErrorKind::AnyOf { context } => {
                context.iter().flatten().next().unwrap_or(error)
            }
            _ => error,
        };
        let has_read_files = !self.files.known().is_empty();
        let cause = if has_read_files {
            // A file that was referred to may be no schema at all, and is not to be quoted.
            error.masked().to_string()
        } else if let ValidationErrorKind::Enum { options } = error.kind() {
            messages::unlisted(error.instance(), options)
        } else {
            error.to_string()
        };
        SetupError(match error.instance_path().as_str() {
            "" => cause,
            path => format!("at {path}: {cause}"),
        })
    }

    pub fn outline(&self) -> Result<Outline, SetupError> {
        self.resolved_outline().map_err(|error| SetupError(error.to_string()))
    }

    fn resolved_outline(&self) -> Result<Outline, ReferencingError> {
        let draft = Draft::default().detect(&self.schema);
        let registry = Registry::new().retriever(self.files.clone()).draft(draft);
        let registry = registry.add(&self.base, &self.schema)?.prepare()?;
        Outline::new(&registry.resolver(jsonschema::uri::from_str(&self.base)?))
    }

    /// Whether the schema, or a file that it refers to, has a number that a double cannot hold.
    pub fn has_long_number(&self) -> bool {
        let files = self.files.known();
        let mut pending = Vec::from_iter(files.values().chain([&self.schema]));
        while let Some(value) = pending.pop() {
            match value {
                Value::Object(members) => {
                    if members.keys().any(|key| key.starts_with(exact::AS_WRITTEN)) {
                        return true;
                    }
                    pending.extend(members.values());
                }
                Value::Array(elements) => pending.extend(elements),
                _ => {}
            }
        }
        false
    }
}

/// What came through a pipe or a descriptor is data, and has no folder.
fn is_piped(path: &Path) -> bool {
    path == "-"
        || (path.exists() && !path.is_file())
        || ["/dev/stdin", "/dev/fd", "/proc"].iter().any(|open| path.starts_with(open))
}

fn absolute(path: &Path) -> Result<PathBuf, SetupError> {
    std::path::absolute(path).map_err(|error| SetupError(error.to_string()))
}

fn base_uri(path: Option<&Path>) -> String {
    let location = match path {
        Some(path) => path.to_string_lossy().replace('\\', "/"),
        None => "schema".to_owned(),
    };
    format!("file:///{}", utf8_percent_encode(location.trim_start_matches('/'), ESCAPED_IN_PATH))
}
