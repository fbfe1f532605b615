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
/// Flat keys are searched one by one, so more would be slow.
const MOST_FLAT_KEYS: usize = 32;

/// The keys that a schema declares for its top level, if no other object in it has any.
pub struct FlatKeys(Vec<String>);

impl FlatKeys {
    pub fn of(outline: &Outline) -> Option<Self> {
        let keys = outline.root().keys();
        let is_flat = keys.len() <= MOST_FLAT_KEYS && outline.has_keys_only_at_root();
        is_flat.then(|| Self(keys.into_iter().map(quote).collect()))
    }

    /// Whether every key of `json` is one of these. That is so for most calls, and spares them a
    /// tree.
    pub fn cover(&self, json: &str) -> bool {
        let mut keys = Tokens::new(json).filter(|token| token.kind == Kind::Key);
        keys.all(|key| self.0.iter().any(|declared| *declared == json.part(key.span.clone())))
    }
}

/// Whether some key is damaged, or echoes a schema. Where every key is required, nothing else can
/// be wrong with the keys of a value that fits.
pub fn has_odd_key(json: &str) -> bool {
    let keys = Tokens::new(json).filter(|token| token.kind == Kind::Key);
    keys.map(|key| decode(json.part(key.span))).any(|key| key == "properties" || is_damaged(&key))
}

fn is_damaged(key: &str) -> bool {
    key.contains(['{', '}', '[', ']', '<', '>', '【', '】'])
}

pub fn findings(outline: &Outline, json: &str) -> Vec<Finding> {
    let tree = Tree::new(json);
    let mut findings = Vec::new();
    let mut pending = vec![(tree.root(), outline.root())];
    while findings.len() < MOST_OF_A_KIND
        && let Some((node, shapes)) = pending.pop()
    {
        if node.kind() == Kind::Object {
            in_object(node, &shapes, &mut findings);
        }
        pending.extend(shapes.described_containers(node));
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
    let undeclared = object.members().filter(is_undeclared);
    let faults = undeclared.filter_map(|(key, value)| fault(key, value, shapes, &lacks));
    findings.extend(faults.take(MOST_OF_A_KIND));
    let is_explained = findings.len() > earlier;
    if !is_explained && lacks.all && !present.iter().any(|key| shapes.covers(key)) {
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
    /// The object has none of the declared keys.
    all: bool,
}

impl<'a> Lacks<'a> {
    /// Whether an adapter has kept arguments that it could not parse: whole, as in
    /// `"raw": "{\"city\": 1"`, or letter by letter, as in `"0": "{"`.
    fn are_in_text(&self, key: &str, value: Node) -> bool {
        if value.kind() != Kind::String {
            return false;
        }
        let text = decode(value.text());
        let holds_absent = || self.absent.iter().any(|absent| text.contains(&quote(absent)));
        text.starts_with('{') && (key == "0" || holds_absent())
    }

    /// An absent key that `inner` holds. Beside declared keys, it must hold nothing else.
    fn wrapped_in(&self, inner: Node) -> Option<&'a str> {
        let as_absent = |key: &str| self.absent.binary_search(&key).ok().map(|at| self.absent[at]);
        let mut keys = inner.entries().map(|(key, _)| as_absent(&key));
        if self.all {
            return keys.flatten().next();
        }
        let first = keys.next()??;
        keys.all(|key| key.is_some()).then_some(first)
    }
}

/// What is wrong with a member whose key is not declared.
fn fault(key: Node, value: Node, shapes: &Shapes, lacks: &Lacks) -> Option<Finding> {
    let name = decode(key.text());
    let undeclared = |rule, advice: &str| {
        let message = format!("the key {} is not declared; {advice}", brief(key.text()));
        Some(Finding::with_message(rule, key.span(), message))
    };
    if let Some(meant) = lacks.spellings.spellings(&name).next() {
        return undeclared(Rule::MisspeltKey, &format!("write {}", quote(meant)));
    }
    if !shapes.covers(&name) {
        if let Some(meant) = lacks.spellings.slipped_from(&name) {
            return undeclared(Rule::MisspeltKey, &format!("write {}", quote(meant)));
        }
        if is_damaged(&name) {
            return undeclared(Rule::DamagedKey, "it is damaged, so write the keys again");
        }
        if lacks.are_in_text(&name, value) {
            let advice = "it holds the arguments as text, so give each its own key";
            return undeclared(Rule::WrapperKey, advice);
        }
    }
    if value.kind() != Kind::Object || shapes.is_map() {
        return None;
    }
    if name == "properties" && describes_keys(value, shapes) {
        let message = Rule::SchemaEcho.message().to_owned();
        return Some(Finding::with_message(Rule::SchemaEcho, key.span(), message));
    }
    let meant = lacks.wrapped_in(value)?;
    undeclared(Rule::WrapperKey, &format!("put {} in its place", quote(meant)))
}

/// Whether `properties` describes declared keys, and does not give their values:
/// `{"city": {"type": "string"}}`.
pub fn describes_keys(properties: Node, shapes: &Shapes) -> bool {
    let describes = |(key, value): (Cow<str>, Node)| {
        let mut keywords = value.entries().filter(|(word, _)| is_among(word.as_bytes(), KEYWORDS));
        shapes.declares(&key) && keywords.any(|(word, _)| !shapes.child(&key).declares(&word))
    };
    properties.size() > 1 && properties.entries().all(describes)
}
