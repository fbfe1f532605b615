//! Looks into an event. Spans of its text are kept, so digits and key order survive.

use std::borrow::Cow;
use std::collections::HashSet;
use std::ops::Range;

use serde_json::value::RawValue;

use crate::json::{Kind, Node, Tree, decode, key_bits};
use crate::simd::Backend;
use crate::text::Slice;

/// Deeper JSON is left to the slower check.
const USUAL_DEPTH: usize = 32;
/// Up to so many keys are compared each with each, and more go through a set.
const FEW_KEYS: usize = 16;
/// What stands under these is the model's, and the gate judges it.
const ARGUMENT_KEYS: [&str; 3] = ["arguments", "args", "input"];

/// A part of an event. One that is absent and one that is null are the same.
#[derive(Clone, Copy)]
pub struct Field<'t>(Option<Node<'t>>);

impl<'t> Field<'t> {
    pub const ABSENT: Self = Self(None);

    pub fn new(node: Node<'t>) -> Self {
        if is_null(node) { Self::ABSENT } else { Self(Some(node)) }
    }

    /// The member `key`, in camel case or in snake case: SDKs differ from the wire in that.
    #[inline(always)]
    pub fn get(self, key: &str) -> Self {
        let bits = key_bits(key.as_bytes());
        let object = self.0.filter(|object| object.key_bits() & bits != 0);
        Self(object.and_then(|object| member(object, key, bits)))
    }

    /// Whether it is the key `key`, in any spelling that [`get`](Self::get) takes.
    #[inline]
    pub fn is_key(self, key: &str) -> bool {
        self.0.is_some_and(|name| {
            name.key_bits() & key_bits(key.as_bytes()) != 0 && spells(name, key)
        })
    }

    pub fn is_any_key(self, keys: &[&str]) -> bool {
        keys.iter().any(|key| self.is_key(key))
    }

    pub fn members(self) -> impl Iterator<Item = (Self, Self)> {
        let mut members = self.of_kind(Kind::Object).map(Node::members);
        let members = std::iter::from_fn(move || members.as_mut()?.next());
        members.map(|(key, value)| (Self(Some(key)), Self::new(value)))
    }

    pub fn items(self) -> impl Iterator<Item = Self> {
        let mut items = self.of_kind(Kind::Array).map(Node::children);
        std::iter::from_fn(move || items.as_mut()?.next()).map(Self::new)
    }

    pub fn or(self, other: Self) -> Self {
        Self(self.0.or(other.0))
    }

    pub fn exists(self) -> bool {
        self.0.is_some()
    }

    pub fn is_string(self) -> bool {
        self.0.is_some_and(|node| matches!(node.kind(), Kind::String | Kind::Key))
    }

    pub fn is_list(self) -> bool {
        self.of_kind(Kind::Array).is_some()
    }

    /// Whether any member that a client might take for `type` is one of those wanted.
    pub fn has_type(self, is_wanted: impl Fn(&str) -> bool) -> bool {
        self.members().any(|(key, value)| key.is_key("type") && is_wanted(&value.str()))
    }

    pub fn is_true(self) -> bool {
        self.raw() == "true"
    }

    /// Whether its JSON is longer than that of an empty string, list or object.
    pub fn has_contents(self) -> bool {
        self.raw().len() > "{}".len()
    }

    /// As JSON, or empty.
    pub fn raw(self) -> &'t str {
        self.0.map_or("", Node::text)
    }

    /// Where it stands in the JSON that was parsed.
    pub fn span(self) -> Range<usize> {
        self.0.map_or(0..0, Node::span)
    }

    /// Where the member `key` stands, from its name to the end of its value, even if that is null.
    pub fn span_of_member(self, key: &str) -> Option<Range<usize>> {
        let (name, value) =
            self.of_kind(Kind::Object)?.members().find(|(name, _)| spells(*name, key))?;
        Some(name.span().start..value.span().end)
    }

    /// The text of a string, or empty.
    pub fn str(self) -> Cow<'t, str> {
        match self.0 {
            Some(string) if self.is_string() => text_of(string),
            _ => "".into(),
        }
    }

    /// A string or a number as text, unless it is empty.
    pub fn label(self) -> Option<String> {
        let label = match self.of_kind(Kind::Scalar) {
            Some(scalar) => scalar.text().into(),
            None => self.str(),
        };
        (!label.is_empty()).then(|| label.into_owned())
    }

    /// A whole number, also one that is written as a string or as `5.0`.
    pub fn index(self) -> Option<u64> {
        let written = self.0?.text().trim_matches('"');
        if let Ok(index) = written.parse() {
            return Some(index);
        }
        let number: f64 = written.parse().ok()?;
        (number >= 0.0 && number.fract() == 0.0).then_some(number as u64)
    }

    /// A key that an object has twice with different values, outside a call's arguments.
    pub fn repeated_key(self) -> Option<&'t str> {
        let mut pending = Vec::from_iter(self.0);
        let mut members = Vec::new();
        while let Some(node) = pending.pop() {
            if node.kind() == Kind::Array {
                pending.extend(node.children().filter(|&child| has_children(child)));
                continue;
            }
            members.clear();
            members.extend(node.members().map(|(key, value)| Member::new(key, value)));
            members.sort_unstable_by(|left, right| left.name.cmp(&right.name));
            if let Some(pair) = members.windows(2).find(|pair| pair[0].contradicts(&pair[1])) {
                return Some(pair[0].key.text());
            }
            for Member { name, value, .. } in &members {
                if has_children(*value) && !ARGUMENT_KEYS.contains(&name.as_ref()) {
                    pending.push(*value);
                }
            }
        }
        None
    }

    /// Whether some object in it has two keys that a client might take for the same.
    pub fn has_twin_keys(self) -> bool {
        let has_twins = |node: Node| node.kind() == Kind::Object && has_own_twins(node);
        self.0.is_some_and(|root| root.descendants().any(has_twins))
    }

    fn of_kind(self, kind: Kind) -> Option<Node<'t>> {
        self.0.filter(|node| node.kind() == kind)
    }
}

/// The tree of one value, if that is strict JSON.
pub fn parse(bytes: &[u8]) -> Option<Tree<'_>> {
    let slowly = || serde_json::from_slice::<&RawValue>(bytes).ok().map(RawValue::get);
    crate::scan::strict(Backend::fastest(), bytes, USUAL_DEPTH).or_else(slowly).map(Tree::new)
}

/// A member of an object, with its key decoded.
struct Member<'t> {
    name: Cow<'t, str>,
    key: Node<'t>,
    value: Node<'t>,
}

impl<'t> Member<'t> {
    fn new(key: Node<'t>, value: Node<'t>) -> Self {
        Self { name: decode(key.text()), key, value }
    }

    fn contradicts(&self, other: &Self) -> bool {
        self.name == other.name && !self.value.equals(other.value)
    }
}

/// Whether it is an object or a list, and not an empty one.
fn has_children(node: Node) -> bool {
    node.size() > 1
}

fn is_null(node: Node) -> bool {
    node.kind() == Kind::Scalar && node.bytes() == b"null"
}

fn member<'t>(object: Node<'t>, key: &str, bits: u32) -> Option<Node<'t>> {
    object.member(|name, value| name.key_bits() & bits != 0 && spells(name, key) && !is_null(value))
}

fn text_of(string: Node<'_>) -> Cow<'_, str> {
    if string.has_escape() {
        decode(string.text())
    } else {
        string.text().part(1..string.span().len() - 1).into()
    }
}

fn spells(name: Node, key: &str) -> bool {
    if name.has_escape() {
        return is_same_key(&decode(name.text()), key);
    }
    let [_, inside @ .., _] = name.bytes() else { return false };
    inside == key.as_bytes() || letters(inside).eq(letters(key.as_bytes()))
}

fn has_own_twins(object: Node) -> bool {
    let keys = || object.members().map(|(key, _)| key);
    let count = keys().count();
    if count > FEW_KEYS {
        let spelling = |key| Vec::from_iter(letters(text_of(key).as_bytes()));
        return HashSet::<_>::from_iter(keys().map(spelling)).len() < count;
    }
    let mut seen_bits = 0;
    for (place, key) in keys().enumerate() {
        let may_be_twin = seen_bits & key.key_bits() != 0;
        let is_twin = |earlier| Field(Some(earlier)).is_key(&text_of(key));
        if may_be_twin && keys().take(place).any(is_twin) {
            return true;
        }
        seen_bits |= key.key_bits();
    }
    false
}

/// Some clients match keys in any case, so all these spellings count as one.
pub fn is_same_key(one: &str, other: &str) -> bool {
    letters(one.as_bytes()).eq(letters(other.as_bytes()))
}

fn letters(key: &[u8]) -> impl Iterator<Item = u8> {
    key.iter().filter(|&&byte| byte != b'_').map(u8::to_ascii_lowercase)
}
