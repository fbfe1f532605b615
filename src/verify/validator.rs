//! A type's own validation, such as Pydantic's or Zod's.

use std::fmt;
use std::sync::Arc;

use crate::inspect::{Finding, MOST_OF_A_KIND};
use crate::json::{Finder, Tree, segments};

/// Your own validation of a value.
///
/// ```
/// use jmend::parts::{Validator, Violation};
///
/// let pairs = Validator::new(|json| match json.parse::<u32>() {
///     Ok(seats) if seats % 2 == 0 => Ok(None),
///     _ => Err(vec![Violation::new("seats come in pairs")]),
/// });
/// let refusal = jmend::Options::new().validator(pairs).gate("3").unwrap_err();
/// assert!(refusal.feedback().unwrap().contains("seats come in pairs"));
/// ```
#[derive(Clone)]
pub struct Validator {
    validate: Arc<Validate>,
    pub(super) has_last_word: bool,
}

type Validate = dyn Fn(&str) -> Result<Option<String>, Vec<Violation>> + Send + Sync;

/// What a [`Validator`] found wrong with a value.
#[derive(Clone, Debug)]
pub struct Violation {
    path: String,
    message: String,
}

impl Violation {
    /// A fault of the whole value.
    pub fn new(message: impl Into<String>) -> Self {
        Self { path: String::new(), message: message.into() }
    }

    /// Places it at a JSON Pointer.
    #[must_use]
    pub fn at(self, path: impl Into<String>) -> Self {
        Self { path: path.into(), ..self }
    }
}

impl fmt::Debug for Validator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Validator").finish_non_exhaustive()
    }
}

impl Validator {
    /// `validate` takes a value that fits the schema, as JSON, and gives its faults. If it converts
    /// the value, it gives the result as JSON, and the source and the checks apply to that. There,
    /// null stands for what JSON cannot show, and `1e999` for a number that is not finite.
    pub fn new(
        validate: impl Fn(&str) -> Result<Option<String>, Vec<Violation>> + Send + Sync + 'static,
    ) -> Self {
        Self { validate: Arc::new(validate), has_last_word: false }
    }

    /// The schema still guides the repair and finds misspelt keys, but a value that does not fit it
    /// passes if the validator takes it.
    #[must_use]
    pub fn with_last_word(self) -> Self {
        Self { has_last_word: true, ..self }
    }

    /// The value as the validator has converted it, if it has, or else its faults.
    pub(super) fn run(&self, json: &str) -> Result<Option<String>, Vec<Finding>> {
        (self.validate)(json).map_err(|mut violations| {
            if violations.is_empty() {
                violations.push(Violation::new("the value does not fit the schema"));
            }
            let tree = Tree::new(json);
            let finder = Finder::new(&tree);
            let finding =
                |Violation { path, message }| Finding::on_path(&finder, segments(&path), &message);
            violations.into_iter().take(MOST_OF_A_KIND).map(finding).collect()
        })
    }
}
