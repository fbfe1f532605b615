//! The errors that many validators let pass, for callers that must not be stricter than their client.

use jsonschema::ValidationError;
use jsonschema::error::ValidationErrorKind::*;
use regex::Regex;

use super::{Subject, names};
use crate::json::{decode, segments};
use crate::text::Slice;

pub fn is_tolerated(subject: &Subject, error: &ValidationError) -> bool {
    let path = error.instance_path().as_str();
    is_optional_null(subject, path)
        || match error.kind() {
            Format { .. } => true,
            // `\w` takes `é` in Python and in Pydantic, and not in JSON Schema's dialect.
            Pattern { pattern } => subject.finder.find(path).is_some_and(|value| {
                Regex::new(pattern).is_ok_and(|unicode| unicode.is_match(&decode(value.text())))
            }),
            AdditionalProperties { unexpected } | UnevaluatedProperties { unexpected } => {
                !holds_misspelling(subject, path, unexpected)
            }
            AnyOf { context } | OneOfNotValid { context } => {
                context.iter().any(|branch| branch.iter().all(|error| is_tolerated(subject, error)))
            }
            _ => false,
        }
}

fn is_optional_null(subject: &Subject, path: &str) -> bool {
    let is_optional = |(parent, key): (&str, String)| {
        let shapes = subject.outline.at(parent);
        shapes.declares(&key) && !shapes.requires(&key)
    };
    subject.finder.find(path).is_some_and(|value| value.text() == "null")
        && path
            .rfind('/')
            .map(|at| path.part(..at))
            .zip(segments(path).last())
            .is_some_and(is_optional)
}

fn holds_misspelling(subject: &Subject, path: &str, unexpected: &[String]) -> bool {
    let Some(object) = subject.finder.find(path) else { return true };
    let shapes = subject.outline.at(path);
    let mut absent = shapes.keys();
    absent.retain(|key| subject.finder.child(object, key).is_none());
    let absent = names::Index::of(absent);
    // A key that another branch of a union declares is no stranger: the value mixes two shapes.
    unexpected.iter().any(|key| {
        shapes.declares(key) || absent.spellings(key).next().is_some() || absent.has_near(key)
    })
}
