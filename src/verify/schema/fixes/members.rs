//! The fixes that drop a member of an object, or add one.

use std::collections::{BTreeMap, HashSet};

use jsonschema::ValidationError;
use jsonschema::error::ValidationErrorKind::{AnyOf, OneOfNotValid};

use super::Fix;
use crate::json::{Kind, Node, decode, quote};
use crate::record::Edit;
use crate::rule::Rule;
use crate::verify::schema::Subject;

/// Drops each null that fails, where its key is declared and need not be there.
pub fn drop_nulls(subject: &Subject, errors: &[ValidationError]) -> Vec<Edit> {
    let mut edits = Vec::new();
    for (path, nulls) in failing_nulls(subject, errors) {
        let Some(object) = subject.finder.find(path) else { continue };
        if object.kind() != Kind::Object || !subject.enabled.at(Rule::DropNull, path) {
            continue;
        }
        let shapes = subject.outline.at(path);
        edits.extend(drop_members(object, Rule::DropNull, |key, value| {
            let key = decode(key.text());
            nulls.contains(&value.span().start)
                && shapes.declares(&key)
                && !shapes.requires(&key)
                && !shapes.child(&key).admits("null")
        }));
    }
    edits
}

/// Where each null with an error starts, by the path of its container.
fn failing_nulls<'e>(
    subject: &Subject,
    errors: &'e [ValidationError],
) -> BTreeMap<&'e str, HashSet<usize>> {
    let mut nulls = BTreeMap::<_, HashSet<_>>::new();
    let mut pending = Vec::from_iter(errors);
    while let Some(error) = pending.pop() {
        let path = error.instance_path().as_str();
        if let Some(node) = subject.finder.find(path)
            && node.text() == "null"
            && let Some((parent, _)) = path.rsplit_once('/')
        {
            nulls.entry(parent).or_default().insert(node.span().start);
        } else if let AnyOf { context } | OneOfNotValid { context } = error.kind() {
            pending.extend(context.iter().flatten());
        }
    }
    nulls
}

pub fn drop_unknown(object: Node, unexpected: &[String]) -> Fix {
    let unexpected: HashSet<&str> = unexpected.iter().map(String::as_str).collect();
    drop_members(object, Rule::DropUnknownKey, |key, _| unexpected.contains(&*decode(key.text())))
}

/// A member goes with the comma before it or, until one is kept, with the comma after it.
fn drop_members(object: Node, rule: Rule, is_dropped: impl Fn(Node, Node) -> bool) -> Fix {
    let mut edits = Vec::new();
    let mut has_kept_one = false;
    let mut previous_end = 0;
    let mut members = object.members().peekable();
    while let Some((key, value)) = members.next() {
        let end = value.span().end;
        if !is_dropped(key, value) {
            has_kept_one = true;
        } else if has_kept_one {
            edits.push(Edit::new(rule, previous_end..end, ""));
        } else {
            let next_start = members.peek().map_or(end, |(next, _)| next.span().start);
            edits.push(Edit::new(rule, key.span().start..next_start, ""));
        }
        previous_end = end;
    }
    edits
}

pub fn fill_default(subject: &Subject, path: &str, object: Node, key: &str) -> Option<Fix> {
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
