//! Says of each validation error what was found and what is allowed.

use jsonschema::ValidationError;
use jsonschema::error::TypeKind;
use jsonschema::error::ValidationErrorKind::{self, *};
use serde_json::Value;

use super::{Subject, names};
use crate::inspect::{Finding, MOST_OF_A_KIND};
use crate::json::{Kind, Node, brief, decode, quote};
use crate::rule::Rule;

/// How many characters a list of allowed values or keys may take.
const LONGEST_LIST: usize = 300;

pub fn explain(subject: &Subject, errors: &[ValidationError]) -> Vec<Finding> {
    let mut findings = Vec::new();
    for error in errors {
        explain_one(subject, error, &mut findings);
    }
    findings.truncate(MOST_OF_A_KIND);
    findings.sort_by_cached_key(|finding| finding.span.start);
    findings.dedup();
    findings
}

fn explain_one(subject: &Subject, error: &ValidationError, findings: &mut Vec<Finding>) {
    if findings.len() >= MOST_OF_A_KIND {
        return;
    }
    let path = error.instance_path().as_str();
    let node = subject.finder.find(path).unwrap_or(subject.finder.root());
    let found = brief(node.text());
    let message = match error.kind() {
        AdditionalProperties { unexpected } | UnevaluatedProperties { unexpected } => {
            let declared = subject.outline.at(path).keys();
            let allowed = if declared.is_empty() {
                String::new()
            } else {
                format!("; the keys are {}", list(declared.iter().map(|key| quote(key))))
            };
            findings.extend(unexpected.iter().take(MOST_OF_A_KIND).map(|key| {
                let message = format!(
                    "the key {} is not allowed{}{allowed}",
                    brief(&quote(key)),
                    hint(key, declared.iter().copied())
                );
                Finding::with_message(
                    Rule::Schema,
                    subject.finder.key(node, key).unwrap_or(node).span(),
                    message,
                )
            }));
            return;
        }
        AnyOf { context } | OneOfNotValid { context } => match likeliest_branch(context, path) {
            Ok(branch) => {
                return branch.iter().for_each(|error| explain_one(subject, error, findings));
            }
            Err(mismatches) => {
                let at = mismatches
                    .first()
                    .and_then(|first| subject.finder.find(first.instance_path().as_str()))
                    .unwrap_or(node);
                return findings.push(Finding::with_message(
                    Rule::Schema,
                    at.span(),
                    mismatch(at, &mismatches),
                ));
            }
        },
        Type { .. } | Enum { .. } | Constant { .. } => mismatch(node, &[error]),
        Custom { message, .. } => format!("found {found}, {message}"),
        Required { property } => {
            let shapes = subject.outline.at(path);
            let undeclared: Vec<_> = node
                .members()
                .map(|(key, _)| decode(key.text()))
                .filter(|key| !shapes.declares(key))
                .take(100)
                .collect();
            let near = property
                .as_str()
                .and_then(|key| names::nearest(key, undeclared.iter().map(|key| &**key)));
            let instead = near
                .map(|key| format!("; found {} instead", brief(&quote(key))))
                .unwrap_or_default();
            let message = format!("the required key {property} is missing{instead}");
            let finding = Finding::with_message(Rule::Schema, node.span(), message);
            let lacked_key = property.as_str().map(Box::from);
            return findings.push(Finding { lacked_key, ..finding });
        }
        kind => match expectation(kind) {
            Some(expected) => format!("found {found}, expected {expected}"),
            None => error.masked_with(found).to_string().chars().take(LONGEST_LIST).collect(),
        },
    };
    findings.push(Finding::with_message(Rule::Schema, node.span(), message));
}

/// The branch that the writer was aiming at: it has the value's type and tag, and the fewest
/// errors. If there is none, the mismatches that rule the branches out.
fn likeliest_branch<'e>(
    branches: &'e [Vec<ValidationError<'e>>],
    path: &str,
) -> Result<&'e [ValidationError<'e>], Vec<&'e ValidationError<'e>>> {
    let rules_out = |error: &&ValidationError| match (
        error.instance_path().as_str().strip_prefix(path),
        error.kind(),
    ) {
        (Some(""), kind) => matches!(kind, Type { .. } | Enum { .. } | Constant { .. }),
        (Some(child), Constant { .. }) => child.matches('/').count() == 1,
        (Some(child), Enum { options }) => {
            child.matches('/').count() == 1
                && options.as_array().is_some_and(|tags| tags.len() == 1)
        }
        _ => false,
    };
    let possible = branches.iter().filter(|branch| !branch.iter().any(|error| rules_out(&error)));
    if let Some(branch) = possible.min_by_key(|branch| branch.len()) {
        return Ok(branch);
    }
    // Where a branch lists its values, its type adds nothing.
    let telling = |branch: &'e Vec<_>| {
        branch.iter().filter(rules_out).min_by_key(|error| matches!(error.kind(), Type { .. }))
    };
    let mut mismatches: Vec<_> = branches.iter().filter_map(telling).collect();
    let deepest =
        mismatches.iter().map(|error| error.instance_path().as_str()).max_by_key(|path| path.len());
    mismatches.retain(|error| Some(error.instance_path().as_str()) == deepest);
    Err(mismatches)
}

/// One message for the types and values that `errors` would accept.
fn mismatch(node: Node, errors: &[&ValidationError]) -> String {
    let (mut types, mut listed): (Vec<_>, Vec<&Value>) = (Vec::new(), Vec::new());
    for error in errors {
        match error.kind() {
            Type { kind: TypeKind::Single(name) } => types.push(name.to_string()),
            Type { kind: TypeKind::Multiple(names) } => {
                types.extend(names.iter().map(|name| name.to_string()))
            }
            Enum { options } => listed.extend(options.as_array().into_iter().flatten()),
            Constant { expected_value } => listed.push(expected_value),
            _ => {}
        }
    }
    types.dedup();
    let with_article = |name: String| match &*name {
        "null" => name,
        "array" | "integer" | "object" => format!("an {name}"),
        _ => format!("a {name}"),
    };
    let values = (!listed.is_empty()).then(|| {
        format!(
            "{}{}",
            if listed.len() > 1 { "one of " } else { "" },
            list(listed.iter().map(|value| value.to_string()))
        )
    });
    let expected: Vec<_> = values.into_iter().chain(types.into_iter().map(with_article)).collect();
    let hint = match node.kind() {
        Kind::String if listed.len() > 1 => {
            hint(&decode(node.text()), listed.iter().filter_map(|value| value.as_str()))
        }
        _ => String::new(),
    };
    format!("found {}{hint}, expected {}", brief(node.text()), expected.join(" or "))
}

/// For a word in a schema that its draft does not list, such as the type `int`.
pub fn unlisted(found: &Value, options: &Value) -> String {
    let options = || options.as_array().into_iter().flatten();
    let hint = hint(found.as_str().unwrap_or_default(), options().filter_map(Value::as_str));
    let expected = list(options().map(Value::to_string));
    format!("found {}{hint}, expected one of {expected}", brief(&found.to_string()))
}

fn expectation(kind: &ValidationErrorKind) -> Option<String> {
    Some(match kind {
        Minimum { limit } => format!("at least {limit}"),
        Maximum { limit } => format!("at most {limit}"),
        ExclusiveMinimum { limit } => format!("more than {limit}"),
        ExclusiveMaximum { limit } => format!("less than {limit}"),
        Pattern { pattern } => format!("a match for {}", list([quote(pattern)])),
        Format { format } if format == "date" => "a date as YYYY-MM-DD".to_owned(),
        Format { format } if format == "date-time" => {
            "a time with its zone, as YYYY-MM-DDThh:mm:ssZ".to_owned()
        }
        Format { format } => format!("the format {format:?}"),
        _ => return None,
    })
}

fn hint<'a>(written: &str, names: impl IntoIterator<Item = &'a str>) -> String {
    names::nearest(written, names)
        .map(|name| format!(" (did you mean {}?)", quote(name)))
        .unwrap_or_default()
}

fn list(items: impl IntoIterator<Item = String>) -> String {
    let (mut items, mut shown) = (items.into_iter(), String::new());
    while shown.len() < LONGEST_LIST
        && let Some(item) = items.next()
    {
        shown += if shown.is_empty() { "" } else { ", " };
        shown.extend(item.chars().take(LONGEST_LIST));
    }
    match items.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}
