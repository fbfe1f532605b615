//! From a validation error, the edits that could mend it.
//!
//! Working from the errors leaves `$ref`, unions and conditions to the validator.

mod values;

use std::collections::{BTreeMap, HashSet};

use jsonschema::ValidationError;
use jsonschema::error::ValidationErrorKind::{self, *};

pub use values::Listings;

use super::Subject;
use crate::json::{Kind, Node, decode, quote};
use crate::record::Edit;
use crate::rule::{Exactness, Rule};

/// One way to mend an error.
type Fix = Vec<Edit>;

/// The edits for each error that has exactly one best way to be mended.
pub fn for_errors(subject: &Subject, errors: &[ValidationError]) -> Vec<Edit> {
    if subject.enabled.somewhere(Rule::DropNull)
        && let edits @ [_, ..] = &drop_nulls(subject, errors)[..]
    {
        return edits.to_vec();
    }
    let mut edits: Vec<_> =
        errors.iter().filter_map(|error| sole(ways(subject, error))).flatten().collect();
    // Dropping members moves the commas that other edits count on, so it has a round to itself.
    if edits.iter().any(|edit| edit.rule == Rule::DropUnknownKey) {
        edits.retain(|edit| edit.rule == Rule::DropUnknownKey);
    }
    edits
}

/// A cosmetic way is better than a lossy one, but two different ways are a choice.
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

/// A list of one where one value is wanted, or a lone value where an object of one key is.
fn regrouped(
    subject: &Subject,
    path: &str,
    node: Node,
    error: &ValidationErrorKind,
) -> Option<(Rule, String)> {
    let may_apply =
        [Rule::WrapInArray, Rule::UnwrapKey].iter().any(|&rule| subject.enabled.somewhere(rule));
    if !may_apply || !matches!(error, Type { .. } | Enum { .. } | Constant { .. }) {
        return None;
    }
    let shapes = subject.outline.at(path);
    if let [only] = shapes.keys()[..]
        && node.kind() != Kind::Object
        && node.text() != "null"
        && (node.kind() != Kind::Array || shapes.child(only).admits("array"))
    {
        return Some((Rule::UnwrapKey, format!("{{{}: {}}}", quote(only), node.text())));
    }
    let mut items =
        node.children().filter(|_| node.kind() == Kind::Array && !shapes.admits("array"));
    let only = items.next().filter(|_| items.next().is_none())?;
    Some((Rule::WrapInArray, only.text().to_owned()))
}

fn ways(subject: &Subject, error: &ValidationError) -> Vec<Fix> {
    let path = error.instance_path().as_str();
    let Some(node) = subject.finder.find(path) else { return Vec::new() };
    let mut ways: Vec<Fix> = match error.kind() {
        AnyOf { context } | OneOfNotValid { context } => {
            return context.iter().flat_map(|branch| ways_into_branch(subject, branch)).collect();
        }
        AdditionalProperties { unexpected } | UnevaluatedProperties { unexpected } => {
            let unexpected: HashSet<&str> = unexpected.iter().map(String::as_str).collect();
            vec![drop_members(node, Rule::DropUnknownKey, |key, _| {
                unexpected.contains(&*decode(key.text()))
            })]
        }
        Required { property } => property
            .as_str()
            .and_then(|key| fill_default(subject, path, node, key))
            .into_iter()
            .collect(),
        kind => values::readings(subject, node, kind)
            .into_iter()
            .chain(regrouped(subject, path, node, kind))
            .map(|(rule, text)| vec![Edit::new(rule, node.span(), text)])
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

/// Drops each null that fails, where its key is declared and need not be there.
fn drop_nulls(subject: &Subject, errors: &[ValidationError]) -> Vec<Edit> {
    let (mut pending, mut objects) = (Vec::from_iter(errors), BTreeMap::<_, HashSet<_>>::new());
    while let Some(error) = pending.pop() {
        let path = error.instance_path().as_str();
        let null = subject.finder.find(path).filter(|node| node.text() == "null");
        match (null.zip(path.rsplit_once('/')), error.kind()) {
            (Some((null, (parent, _))), _) => {
                objects.entry(parent).or_default().insert(null.span().start);
            }
            (None, AnyOf { context } | OneOfNotValid { context }) => {
                pending.extend(context.iter().flatten())
            }
            _ => {}
        }
    }
    let in_object = |(path, nulls): (&str, HashSet<usize>)| {
        let (object, shapes) = (subject.finder.find(path)?, subject.outline.at(path));
        let is_dropped = |key: Node, value: Node| {
            let key = decode(key.text());
            nulls.contains(&value.span().start)
                && shapes.declares(&key)
                && !shapes.requires(&key)
                && !shapes.child(&key).admits("null")
        };
        (object.kind() == Kind::Object && subject.enabled.at(Rule::DropNull, path))
            .then(|| drop_members(object, Rule::DropNull, is_dropped))
    };
    objects.into_iter().filter_map(in_object).flatten().collect()
}

fn drop_members(object: Node, rule: Rule, is_dropped: impl Fn(Node, Node) -> bool) -> Fix {
    let members: Vec<_> = object.members().collect();
    let is_dropped = |&(key, value): &(Node, Node)| is_dropped(key, value);
    let first_kept = members.iter().position(|member| !is_dropped(member)).unwrap_or(members.len());
    // A member goes with the comma before it, or at the start with the comma after it.
    let span = |index: usize| match members.get(index + 1) {
        _ if index > first_kept => members[index - 1].1.span().end..members[index].1.span().end,
        Some((next, _)) => members[index].0.span().start..next.span().start,
        None => members[index].0.span().start..members[index].1.span().end,
    };
    (0..members.len())
        .filter(|&index| is_dropped(&members[index]))
        .map(|index| Edit::new(rule, span(index), ""))
        .collect()
}

fn fill_default(subject: &Subject, path: &str, object: Node, key: &str) -> Option<Fix> {
    let member = format!("{}:{}", quote(key), subject.outline.at(path).child(key).default()?);
    // In an empty object only the first default needs no comma. Replacing the closer makes the
    // others collide with it, and so wait for the next round.
    let closer = object.span().end - 1;
    let edit = match object.children().last() {
        Some(last) => {
            Edit::new(Rule::FillDefault, last.span().end..last.span().end, format!(",{member}"))
        }
        None => Edit::new(Rule::FillDefault, closer..closer + 1, member + "}"),
    };
    Some(vec![edit])
}
