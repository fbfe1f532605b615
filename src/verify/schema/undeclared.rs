//! Finds values that fit an open schema only by accident.

use std::borrow::Cow;
use std::collections::HashSet;

use super::{Outline, Shapes, names};
use crate::inspect::{Finding, MOST_OF_A_KIND};
use crate::json::{Kind, Node, Tokens, Tree, brief, decode, quote};
use crate::rule::Rule;
use crate::text::{Slice, is_among};

/// A schema for a key has one of these.
const KEYWORDS: &str = "type $ref anyOf oneOf allOf enum const description title properties items";
/// How many of the declared keys a message names.
const MOST_NAMED: usize = 8;

/// The keys that a schema declares for its top level, if no other object in it has any.
pub struct FlatKeys(Vec<String>);

impl FlatKeys {
    pub fn of(outline: &Outline) -> Option<Self> {
        let keys = outline.root().keys();
        (keys.len() <= 32 && outline.has_keys_only_at_root())
            .then(|| Self(keys.into_iter().map(quote).collect()))
    }

    /// Most calls are flat and have only declared keys, and this spares them a tree.
    pub fn cover(&self, json: &str) -> bool {
        let mut keys = Tokens::new(json).filter(|token| token.kind == Kind::Key);
        keys.all(|key| self.0.iter().any(|declared| *declared == json.part(key.span.clone())))
    }
}

/// Where every key is required, only these can be wrong in a value that fits.
pub fn has_odd_key(json: &str) -> bool {
    let keys = Tokens::new(json).filter(|token| token.kind == Kind::Key);
    keys.map(|key| decode(json.part(key.span))).any(|key| key == "properties" || is_damaged(&key))
}

fn is_damaged(key: &str) -> bool {
    key.contains(['{', '}', '[', ']', '<', '>', '【', '】'])
}

pub fn findings(outline: &Outline, json: &str) -> Vec<Finding> {
    let tree = Tree::new(json);
    let (mut findings, mut pending) = (Vec::new(), vec![(tree.root(), outline.root())]);
    while let Some((node, shapes)) = pending.pop().filter(|_| findings.len() < MOST_OF_A_KIND) {
        if node.kind() == Kind::Object {
            in_object(node, &shapes, &mut findings);
        }
        let containers = node.entries().filter(|(_, child)| child.size() > 1);
        let inner = containers.map(|(segment, child)| (child, shapes.child(&segment)));
        pending.extend(inner.filter(|(_, shapes)| !shapes.is_empty()));
    }
    findings
}

fn in_object(object: Node, shapes: &Shapes, findings: &mut Vec<Finding>) {
    let is_undeclared = |(key, _): &(Node, Node)| !shapes.declares(&decode(key.text()));
    let declared = shapes.keys();
    if declared.is_empty() || !object.members().any(|member| is_undeclared(&member)) {
        return;
    }
    let present: HashSet<_> = object.entries().map(|(key, _)| key).collect();
    let absent = Vec::from_iter(declared.iter().copied().filter(|&key| !present.contains(key)));
    let lacks = Lacks {
        spellings: names::Index::of(absent.iter().copied()),
        all: absent.len() == declared.len(),
        absent,
    };
    let earlier = findings.len();
    let faults = object.members().filter(is_undeclared).filter_map(|(key, value)| {
        let (rule, message) = fault(key, value, shapes, &lacks)?;
        Some(Finding::with_message(rule, key.span(), message))
    });
    findings.extend(faults.take(MOST_OF_A_KIND));
    if findings.len() == earlier && lacks.all && !present.iter().any(|key| shapes.covers(key)) {
        let named = Vec::from_iter(declared.iter().take(MOST_NAMED).map(|key| brief(&quote(key))));
        let message = format!("none of these keys is declared; use {}", named.join(", "));
        findings.push(Finding::with_message(Rule::NoDeclaredKey, object.span(), message));
    }
}

/// The declared keys that an object does not have.
struct Lacks<'a> {
    /// Sorted.
    absent: Vec<&'a str>,
    spellings: names::Index<&'a str>,
    all: bool,
}

/// What is wrong with a member whose key is not declared.
fn fault(key: Node, value: Node, shapes: &Shapes, lacks: &Lacks) -> Option<(Rule, String)> {
    let name = decode(key.text());
    let undeclared =
        |advice: &str| format!("the key {} is not declared; {advice}", brief(key.text()));
    let is_covered = shapes.covers(&name);
    let slip = || lacks.spellings.slipped_from(&name).filter(|_| !is_covered);
    if let Some(meant) = lacks.spellings.spellings(&name).next().copied().or_else(slip) {
        return Some((Rule::MisspeltKey, undeclared(&format!("write {}", quote(meant)))));
    }
    if !is_covered && is_damaged(&name) {
        return Some((Rule::DamagedKey, undeclared("it is damaged, so write the keys again")));
    }
    let text = decode(value.text());
    let holds_absent = || lacks.absent.iter().any(|key| text.contains(&quote(key)));
    // An adapter has kept arguments that it could not parse, whole or letter by letter.
    if !is_covered
        && value.kind() == Kind::String
        && text.starts_with('{')
        && (name == "0" || holds_absent())
    {
        return Some((
            Rule::WrapperKey,
            undeclared("it holds the arguments as text, so give each its own key"),
        ));
    }
    let inner = Some(value).filter(|value| value.kind() == Kind::Object && !shapes.is_map())?;
    if name == "properties" && describes_keys(inner, shapes) {
        return Some((Rule::SchemaEcho, Rule::SchemaEcho.message().to_owned()));
    }
    let meant = wrapped_key(inner, &lacks.absent, lacks.all)?;
    Some((Rule::WrapperKey, undeclared(&format!("put {} in its place", quote(meant)))))
}

/// An absent key that `inner` holds. Beside declared keys, it must hold nothing else.
fn wrapped_key<'a>(inner: Node, absent: &[&'a str], all_are_absent: bool) -> Option<&'a str> {
    let mut keys = inner
        .entries()
        .map(|(key, _)| absent.binary_search(&&*key).ok().map(|index| absent[index]));
    match all_are_absent {
        true => keys.flatten().next(),
        false => keys.try_fold(None, |first, key| key.map(|key| first.or(Some(key))))?,
    }
}

/// Whether `properties` describes declared keys, and does not give their values.
pub fn describes_keys(properties: Node, shapes: &Shapes) -> bool {
    let describes = |(key, value): (Cow<str>, Node)| {
        let mut keywords = value.entries().filter(|(word, _)| is_among(word.as_bytes(), KEYWORDS));
        shapes.declares(&key) && keywords.any(|(word, _)| !shapes.child(&key).declares(&word))
    };
    properties.size() > 1 && properties.entries().all(describes)
}
