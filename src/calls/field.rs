//! Looks into an event. Spans of its text are kept, so digits and key order survive.

use std::borrow::Cow;
use std::collections::HashSet;

use crate::json::{Kind, Node, decode};

/// A part of an event. One that is absent and one that is null are the same.
#[derive(Clone, Copy)]
pub struct Field<'t>(Option<Node<'t>>);

impl<'t> Field<'t> {
    pub const ABSENT: Self = Self(None);

    pub fn new(node: Node<'t>) -> Self {
        Self(Some(node).filter(|node| node.text() != "null"))
    }

    /// The member `key`, in camel case or in snake case: SDKs differ from the wire in that.
    pub fn get(self, key: &str) -> Self {
        let is_it = |(name, value): &(Self, Self)| value.exists() && name.is_key(key);
        self.members().find(is_it).map_or(Self::ABSENT, |(_, value)| value)
    }

    pub fn is_key(self, key: &str) -> bool {
        is_same_key(&self.str(), key)
    }

    pub fn members(self) -> impl Iterator<Item = (Self, Self)> {
        let members = self.of_kind(Kind::Object).into_iter().flat_map(Node::members);
        members.map(|(key, value)| (Self(Some(key)), Self::new(value)))
    }

    pub fn items(self) -> impl Iterator<Item = Self> {
        self.of_kind(Kind::Array).into_iter().flat_map(Node::children).map(Self::new)
    }

    pub fn or(self, other: Self) -> Self {
        Self(self.0.or(other.0))
    }

    pub fn exists(self) -> bool {
        self.0.is_some()
    }

    pub fn is_string(self) -> bool {
        self.raw().starts_with('"')
    }

    pub fn is_list(self) -> bool {
        self.raw().starts_with('[')
    }

    /// Whether any member that a client might take for `type` is one of those wanted.
    pub fn has_type(self, is_wanted: impl Fn(&str) -> bool) -> bool {
        self.members().any(|(key, value)| key.is_key("type") && is_wanted(&value.str()))
    }

    pub fn is_true(self) -> bool {
        self.raw() == "true"
    }

    /// As JSON, or empty.
    pub fn raw(self) -> &'t str {
        self.0.map_or("", Node::text)
    }

    /// The text of a string, or empty.
    pub fn str(self) -> Cow<'t, str> {
        if self.is_string() { decode(self.raw()) } else { "".into() }
    }

    /// A string or a number as text, unless it is empty.
    pub fn label(self) -> Option<String> {
        let label =
            self.of_kind(Kind::Scalar).map_or_else(|| self.str(), |node| node.text().into());
        (!label.is_empty()).then(|| label.into_owned())
    }

    pub fn index(self) -> Option<u64> {
        self.raw().trim_matches('"').parse().ok()
    }

    /// A key that an object has twice with different values, outside a call's arguments.
    pub fn repeated_key(self) -> Option<&'t str> {
        let (mut pending, mut members) = (Vec::from_iter(self.0), Vec::new());
        while let Some(node) = pending.pop() {
            if node.kind() == Kind::Array {
                pending.extend(node.children().filter(|child| child.size() > 1));
                continue;
            }
            members.clear();
            members.extend(node.members().map(|(key, value)| (decode(key.text()), key, value)));
            members.sort_unstable_by(|left, right| left.0.cmp(&right.0));
            if let Some(pair) = members
                .windows(2)
                .find(|pair| pair[0].0 == pair[1].0 && !pair[0].2.equals(pair[1].2))
            {
                return Some(pair[0].1.text());
            }
            let inner = members.iter().filter(|(key, _, value)| {
                value.size() > 1 && !["arguments", "args", "input"].contains(&&**key)
            });
            pending.extend(inner.map(|&(.., value)| value));
        }
        None
    }

    /// Whether some object in it has two keys that a client might take for the same.
    pub fn has_twin_keys(self) -> bool {
        let mut objects = self.0.into_iter().flat_map(|root| root.descendants().chain([root]));
        objects.any(|node| {
            let mut seen = HashSet::new();
            !Self(Some(node))
                .members()
                .all(|(key, _)| seen.insert(Vec::from_iter(letters(&key.str()))))
        })
    }

    fn of_kind(self, kind: Kind) -> Option<Node<'t>> {
        self.0.filter(|node| node.kind() == kind)
    }
}

/// Some clients match keys in any case, so all these spellings count as one.
pub fn is_same_key(one: &str, other: &str) -> bool {
    letters(one).eq(letters(other))
}

fn letters(key: &str) -> impl Iterator<Item = u8> {
    key.bytes().filter(|&byte| byte != b'_').map(|byte| byte.to_ascii_lowercase())
}
