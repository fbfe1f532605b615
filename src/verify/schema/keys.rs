//! Gives keys the spelling that the schema declares.

use std::cell::LazyCell;
use std::collections::HashMap;

use jsonschema::ValidationError;
use jsonschema::error::ValidationErrorKind::*;

use super::{Shapes, Subject, names};
use crate::json::{Kind, Node, decode, quote};
use crate::record::Edit;
use crate::rule::Rule;

/// Once a misspelt key is the cause of an error, every misspelt key is mended, optional ones too.
/// Otherwise `{"Path": "/", "DryRun": true}` would pass with its dry run ignored.
pub fn respell(subject: &Subject, errors: &[ValidationError]) -> Vec<Edit> {
    let mut edits = Vec::new();
    if !subject.enabled.somewhere(Rule::KeySpelling) || !concerns_keys(errors) {
        return edits;
    }
    let mut pending = vec![(subject.finder.root(), subject.outline.root())];
    while let Some((node, shapes)) = pending.pop() {
        if node.kind() == Kind::Object {
            edits.extend(in_object(node, &shapes));
        }
        pending.extend(shapes.described_containers(node));
    }
    edits
}

fn concerns_keys(errors: &[ValidationError]) -> bool {
    errors.iter().any(|error| match error.kind() {
        AnyOf { context } | OneOfNotValid { context } => {
            context.iter().any(|branch| concerns_keys(branch))
        }
        kind => matches!(
            kind,
            Required { .. } | AdditionalProperties { .. } | UnevaluatedProperties { .. }
        ),
    })
}

/// A key is respelt only if it can mean one declared key, and no other key here means that one.
fn in_object(object: Node, shapes: &Shapes) -> Vec<Edit> {
    let declared = shapes.keys();
    let spellings = LazyCell::new(|| names::Index::of(declared.iter().copied()));
    let mut claims: HashMap<&str, Vec<Node>> = HashMap::new();
    for (key, _) in object.members() {
        let written = decode(key.text());
        let meant = match declared.binary_search(&&*written) {
            Ok(index) => vec![declared[index]],
            Err(_) if shapes.expects_other_keys() => continue,
            Err(_) => spellings.spellings(&written).copied().collect(),
        };
        if let [name] = meant[..] {
            claims.entry(name).or_default().push(key);
        }
    }
    let mut edits = Vec::new();
    for (name, keys) in claims {
        if let [key] = keys[..]
            && decode(key.text()) != name
        {
            edits.push(Edit::new(Rule::KeySpelling, key.span(), quote(name)));
        }
    }
    edits
}
