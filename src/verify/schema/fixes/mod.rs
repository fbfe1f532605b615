//! From a validation error, the edits that could mend it.
//!
//! Working from the errors leaves `$ref`, unions and conditions to the validator.

mod listings;
mod members;
mod values;

use std::collections::HashSet;

use jsonschema::ValidationError;
use jsonschema::error::ValidationErrorKind::*;

pub use listings::Listings;

use super::Subject;
use crate::record::Edit;
use crate::rule::{Exactness, Rule};

/// One way to mend an error.
type Fix = Vec<Edit>;

/// The edits for each error that has exactly one best way to be mended.
pub fn for_errors(subject: &Subject, errors: &[ValidationError]) -> Vec<Edit> {
    if subject.enabled.somewhere(Rule::DropNull) {
        let edits = members::drop_nulls(subject, errors);
        if !edits.is_empty() {
            return edits;
        }
    }
    let mut edits: Vec<_> =
        errors.iter().filter_map(|error| sole(ways(subject, error))).flatten().collect();
    // Dropping members moves the commas that other edits count on, so it has a round to itself.
    if edits.iter().any(|edit| edit.rule == Rule::DropUnknownKey) {
        edits.retain(|edit| edit.rule == Rule::DropUnknownKey);
    }
    edits
}

/// The one best way, if there is one. A cosmetic way is better than a lossy one. Two that are as
/// good and differ would be a guess.
fn sole(mut ways: Vec<Fix>) -> Option<Fix> {
    if ways.len() <= 1 {
        return ways.pop();
    }
    let is_cosmetic =
        |fix: &Fix| fix.iter().all(|edit| edit.rule.exactness() == Some(Exactness::Cosmetic));
    if ways.iter().any(is_cosmetic) {
        ways.retain(is_cosmetic);
    }
    let changes = |fix: &Fix| {
        fix.iter().map(|edit| (edit.span.clone(), edit.text.clone())).collect::<HashSet<_>>()
    };
    let first = ways.pop()?;
    ways.iter().all(|other| changes(other) == changes(&first)).then_some(first)
}

/// Each enabled way to mend `error`.
fn ways(subject: &Subject, error: &ValidationError) -> Vec<Fix> {
    let path = error.instance_path().as_str();
    let Some(node) = subject.finder.find(path) else { return Vec::new() };
    let mut ways: Vec<Fix> = match error.kind() {
        AnyOf { context } | OneOfNotValid { context } => {
            return context.iter().flat_map(|branch| ways_into_branch(subject, branch)).collect();
        }
        AdditionalProperties { unexpected } | UnevaluatedProperties { unexpected } => {
            vec![members::drop_unknown(node, unexpected)]
        }
        Required { property } => {
            let fix =
                property.as_str().and_then(|key| members::fill_default(subject, path, node, key));
            Vec::from_iter(fix)
        }
        kind => values::readings(subject, node, kind)
            .into_iter()
            .chain(values::regrouped(subject, path, node, kind))
            .map(|reading| vec![Edit::new(reading.rule, node.span(), reading.json)])
            .collect(),
    };
    ways.retain(|fix| {
        !fix.is_empty() && fix.iter().all(|edit| subject.enabled.at(edit.rule, path))
    });
    ways
}

/// A branch of a union is within reach only if all of its errors are.
fn ways_into_branch(subject: &Subject, errors: &[ValidationError]) -> Vec<Fix> {
    let each: Vec<_> = errors.iter().map(|error| ways(subject, error)).collect();
    if each.iter().any(Vec::is_empty) {
        return Vec::new();
    }
    let mut fix = Vec::new();
    for ways in each {
        // A branch with several readings still rivals the other branches.
        match sole(ways.clone()) {
            Some(edits) => fix.extend(edits),
            None => return ways,
        }
    }
    vec![fix]
}
