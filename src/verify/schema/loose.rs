//! The errors that many validators let pass, for callers that must not be stricter than their client.

use jsonschema::ValidationError;
use jsonschema::error::ValidationErrorKind::*;
use regex::Regex;

use super::{Subject, names};
use crate::json::{decode, segments};

pub fn is_tolerated(subject: &Subject, error: &ValidationError) -> bool {
    let path = error.instance_path().as_str();
    if is_optional_null(subject, path) {
        return true;
    }
    match error.kind() {
        Format { .. } => true,
        Pattern { pattern } => matches_as_unicode(subject, path, pattern),
        AdditionalProperties { unexpected } | UnevaluatedProperties { unexpected } => {
            !holds_misspelling(subject, path, unexpected)
        }
        AnyOf { context } | OneOfNotValid { context } => {
            context.iter().any(|branch| branch.iter().all(|error| is_tolerated(subject, error)))
        }
        _ => false,
    }
}

/// Whether the value is a null under a key that is declared and not required.
fn is_optional_null(subject: &Subject, path: &str) -> bool {
    if subject.finder.find(path).is_none_or(|value| value.text() != "null") {
        return false;
    }
    let Some((parent, _)) = path.rsplit_once('/') else { return false };
    let shapes = subject.outline.at(parent);
    segments(path).last().is_some_and(|key| shapes.declares(&key) && !shapes.requires(&key))
}

/// `\w` takes `é` in Python and in Pydantic, and not in JSON Schema's dialect.
fn matches_as_unicode(subject: &Subject, path: &str, pattern: &str) -> bool {
    let Some(value) = subject.finder.find(path) else { return false };
    Regex::new(pattern).is_ok_and(|unicode| unicode.is_match(&decode(value.text())))
}

/// Whether one of the `unexpected` keys may stand for a declared key that the object lacks.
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
