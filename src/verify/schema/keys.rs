//! Gives keys the spelling that the schema declares.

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
        let containers = node.entries().filter(|(_, child)| child.size() > 1);
        pending.extend(
            containers
                .map(|(segment, child)| (child, shapes.child(&segment)))
                .filter(|(_, shapes)| !shapes.is_empty()),
        );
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

fn in_object(object: Node, shapes: &Shapes) -> Vec<Edit> {
    let declared = shapes.keys();
    let spellings = std::cell::LazyCell::new(|| names::Index::of(declared.iter().copied()));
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
    let sole_claims = claims
        .into_iter()
        .filter(|(name, keys)| keys.len() == 1 && decode(keys[0].text()) != *name);
    sole_claims
        .map(|(name, keys)| Edit::new(Rule::KeySpelling, keys[0].span(), quote(name)))
        .collect()
}
