//! Says of each validation error what was found and what is allowed.

use jsonschema::ValidationError;
use jsonschema::error::TypeKind;
use jsonschema::error::ValidationErrorKind::{self, *};
use serde_json::Value;

use super::{Shapes, Subject, names};
use crate::inspect::{Finding, MOST_OF_A_KIND};
use crate::json::{Kind, Node, brief, decode, quote};
use crate::rule::Rule;

/// How many characters a list of allowed values or keys may take.
const LONGEST_LIST: usize = 300;
/// Among how many undeclared keys a misspelling of a missing one is looked for.
const MOST_KEYS_SEARCHED: usize = 100;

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
    match error.kind() {
        AdditionalProperties { unexpected } | UnevaluatedProperties { unexpected } => {
            let declared = subject.outline.at(path).keys();
            let allowed = allowed_keys(&declared);
            for key in unexpected.iter().take(MOST_OF_A_KIND) {
                let hint = hint(key, declared.iter().copied());
                let message =
                    format!("the key {} is not allowed{hint}{allowed}", brief(&quote(key)));
                findings.push(at(subject.finder.key(node, key).unwrap_or(node), message));
            }
        }
        AnyOf { context } | OneOfNotValid { context } => match likeliest_branch(context, path) {
            Some(branch) => {
                for error in branch {
                    explain_one(subject, error, findings);
                }
            }
            None => findings.push(no_branch(subject, node, context, path)),
        },
        Type { .. } | Enum { .. } | Constant { .. } => findings.push(mismatch(node, &[error])),
        Required { property } => {
            findings.push(missing_key(node, &subject.outline.at(path), property))
        }
        _ => findings.push(at(node, broken_constraint(node, error))),
    }
}

fn at(node: Node, message: String) -> Finding {
    Finding::with_message(Rule::Schema, node.span(), message)
}

fn allowed_keys(declared: &[&str]) -> String {
    if declared.is_empty() {
        return String::new();
    }
    format!("; the keys are {}", list(declared.iter().map(|key| quote(key))))
}

fn missing_key(object: Node, shapes: &Shapes, key: &Value) -> Finding {
    let present = object.members().map(|(key, _)| decode(key.text()));
    let undeclared: Vec<_> =
        present.filter(|key| !shapes.declares(key)).take(MOST_KEYS_SEARCHED).collect();
    let mut message = format!("the required key {key} is missing");
    if let Some(key) = key.as_str()
        && let Some(near) = names::nearest(key, undeclared.iter().map(|key| &**key))
    {
        message += &format!("; found {} instead", brief(&quote(near)));
    }
    Finding { lacked_key: key.as_str().map(Box::from), ..at(object, message) }
}

fn broken_constraint(node: Node, error: &ValidationError) -> String {
    let found = brief(node.text());
    if let Custom { message, .. } = error.kind() {
        return format!("found {found}, {message}");
    }
    match expectation(error.kind()) {
        Some(expected) => format!("found {found}, expected {expected}"),
        None => error.masked_with(found).to_string().chars().take(LONGEST_LIST).collect(),
    }
}

/// The branch that the writer was aiming at: it has the value's type and tag, and the fewest
/// errors.
fn likeliest_branch<'b, 'e>(
    branches: &'b [Vec<ValidationError<'e>>],
    path: &str,
) -> Option<&'b Vec<ValidationError<'e>>> {
    let possible =
        branches.iter().filter(|branch| !branch.iter().any(|error| rules_out(error, path)));
    possible.min_by_key(|branch| branch.len())
}

/// Whether `error` shows that a branch of the union at `path` was not meant. Either the value
/// itself is of another sort, or a tag directly in it is: `"kind": "cat"` where the branch has only
/// `"dog"`.
fn rules_out(error: &ValidationError, path: &str) -> bool {
    let Some(below) = error.instance_path().as_str().strip_prefix(path) else { return false };
    if below.is_empty() {
        return matches!(error.kind(), Type { .. } | Enum { .. } | Constant { .. });
    }
    let is_tag = match error.kind() {
        Constant { .. } => true,
        Enum { options } => options.as_array().is_some_and(|tags| tags.len() == 1),
        _ => false,
    };
    is_tag && below.matches('/').count() == 1
}

/// For a union whose every branch is ruled out: what they would accept, at the deepest such error.
fn no_branch(
    subject: &Subject,
    node: Node,
    branches: &[Vec<ValidationError>],
    path: &str,
) -> Finding {
    let mut mismatches = Vec::new();
    for branch in branches {
        // Where a branch lists its values, its type adds nothing.
        let causes = branch.iter().filter(|error| rules_out(error, path));
        mismatches.extend(causes.min_by_key(|error| matches!(error.kind(), Type { .. })));
    }
    let paths = mismatches.iter().map(|error| error.instance_path().as_str());
    let deepest = paths.max_by_key(|path| path.len());
    mismatches.retain(|error| Some(error.instance_path().as_str()) == deepest);
    mismatch(deepest.and_then(|path| subject.finder.find(path)).unwrap_or(node), &mismatches)
}

/// One finding for the types and values that `errors` would accept.
fn mismatch(node: Node, errors: &[&ValidationError]) -> Finding {
    let mut types = Vec::new();
    let mut listed = Vec::<&Value>::new();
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

    let is_choice = listed.len() > 1;
    let mut expected = Vec::new();
    if !listed.is_empty() {
        let values = list(listed.iter().map(|value| value.to_string()));
        expected.push(if is_choice { format!("one of {values}") } else { values });
    }
    expected.extend(types.into_iter().map(with_article));
    let hint = if is_choice && node.kind() == Kind::String {
        hint(&decode(node.text()), listed.iter().filter_map(|value| value.as_str()))
    } else {
        String::new()
    };
    at(node, format!("found {}{hint}, expected {}", brief(node.text()), expected.join(" or ")))
}

fn with_article(type_name: String) -> String {
    match &*type_name {
        "null" => type_name,
        "array" | "integer" | "object" => format!("an {type_name}"),
        _ => format!("a {type_name}"),
    }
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
    let mut items = items.into_iter();
    let mut shown = String::new();
    while shown.len() < LONGEST_LIST
        && let Some(item) = items.next()
    {
        if !shown.is_empty() {
            shown += ", ";
        }
        shown.extend(item.chars().take(LONGEST_LIST));
    }
    match items.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}
