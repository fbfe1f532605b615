//! Finds nodes by JSON Pointer.

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::HashMap;

use super::tokens::{Kind, decode};
use super::tree::{Node, Tree};

/// An object of fewer nodes is searched, not indexed.
const FEWEST_INDEXED: usize = 24;

/// Indexes each container on first use, so that many lookups stay linear in all.
pub struct Finder<'t> {
    root: Node<'t>,
    /// By where the container starts.
    indexed: RefCell<HashMap<usize, Index<'t>>>,
}

enum Index<'t> {
    Members(HashMap<Cow<'t, str>, Entry<'t>>),
    Elements(Vec<Node<'t>>),
}

/// A member, or an element, which is its own key.
#[derive(Clone, Copy)]
struct Entry<'t> {
    key: Node<'t>,
    value: Node<'t>,
}

impl<'t> Finder<'t> {
    pub fn new(tree: &'t Tree) -> Self {
        Self { root: tree.root(), indexed: RefCell::default() }
    }

    pub fn root(&self) -> Node<'t> {
        self.root
    }

    pub fn find(&self, pointer: &str) -> Option<Node<'t>> {
        if pointer.contains('~') {
            return segments(pointer)
                .try_fold(self.root, |node, segment| self.child(node, &segment));
        }
        // With no escape, the segments need no copies.
        pointer.split('/').skip(1).try_fold(self.root, |node, segment| self.child(node, segment))
    }

    pub fn child(&self, container: Node<'t>, segment: &str) -> Option<Node<'t>> {
        self.entry(container, segment).map(|entry| entry.value)
    }

    pub fn key(&self, object: Node<'t>, key: &str) -> Option<Node<'t>> {
        self.entry(object, key).map(|entry| entry.key)
    }

    /// Of a repeated key, the last counts.
    fn entry(&self, container: Node<'t>, segment: &str) -> Option<Entry<'t>> {
        if container.kind() != Kind::Array && container.size() < FEWEST_INDEXED {
            let named = container.members().filter(|(key, _)| decode(key.text()) == segment);
            return named.last().map(|(key, value)| Entry { key, value });
        }
        let mut indexed = self.indexed.borrow_mut();
        indexed.entry(container.span().start).or_insert_with(|| Index::of(container)).get(segment)
    }
}

impl<'t> Index<'t> {
    fn of(container: Node<'t>) -> Self {
        if container.kind() == Kind::Array {
            return Self::Elements(container.children().collect());
        }
        let by_key = |(key, value): (Node<'t>, _)| (decode(key.text()), Entry { key, value });
        Self::Members(container.members().map(by_key).collect())
    }

    fn get(&self, segment: &str) -> Option<Entry<'t>> {
        match self {
            Self::Members(members) => members.get(segment).copied(),
            Self::Elements(elements) => {
                let element = *elements.get(array_index(segment)?)?;
                Some(Entry { key: element, value: element })
            }
        }
    }
}

/// Rust would also read `01` and `+1`, which are no indexes in a pointer.
fn array_index(segment: &str) -> Option<usize> {
    if matches!(segment.as_bytes(), [b'0' | b'+', _, ..]) { None } else { segment.parse().ok() }
}

/// The decoded parts of a JSON Pointer.
pub fn segments(pointer: &str) -> impl Iterator<Item = String> {
    pointer.split('/').skip(1).map(|segment| segment.replace("~1", "/").replace("~0", "~"))
}

impl<'t> Node<'t> {
    /// Each element or member's value, with its index or decoded key.
    pub fn entries(self) -> impl Iterator<Item = (Cow<'t, str>, Node<'t>)> {
        // At most one of the two has any items.
        let members = self.members().take_while(move |_| self.kind() == Kind::Object);
        let elements = self.children().take_while(move |_| self.kind() == Kind::Array);
        let by_key = members.map(|(key, value)| (decode(key.text()), value));
        let by_index =
            elements.enumerate().map(|(index, element)| (index.to_string().into(), element));
        by_key.chain(by_index)
    }
}
