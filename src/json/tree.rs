//! A flat tree of spans over strict JSON.

use std::ops::Range;

use smallvec::SmallVec;

use super::tokens::{Kind, Token, Tokens};
use crate::text::Slice;

/// An event of a stream has about this many nodes, and they fit in a small allocation.
const USUAL_NODES: usize = 32;
/// Few documents have more than one node for this many bytes.
const BYTES_PER_NODE: usize = 4;

pub struct Tree<'a> {
    json: &'a str,
    /// In the order of the text. A member is its key and then its value.
    nodes: Vec<Entry>,
}

struct Entry {
    kind: Kind,
    has_escape: bool,
    /// For a key its own [`key_bits`], and for an object those of all its keys.
    key_bits: u32,
    span: Range<usize>,
    /// The index after its last descendant.
    after: usize,
}

#[derive(Clone, Copy)]
pub struct Node<'t> {
    tree: &'t Tree<'t>,
    index: usize,
}

impl<'a> Tree<'a> {
    pub fn new(json: &'a str) -> Self {
        let mut nodes = Vec::<Entry>::with_capacity((json.len() / BYTES_PER_NODE).min(USUAL_NODES));
        let mut open = SmallVec::<[usize; 16]>::new();
        for token in Tokens::new(json) {
            let next = nodes.len();
            match token.kind {
                Kind::Close => {
                    if let Some(container) = open.pop() {
                        nodes[container].span.end = token.span.end;
                        nodes[container].after = next;
                    }
                    continue;
                }
                Kind::Object | Kind::Array => open.push(next),
                _ => {}
            }
            let Token { kind, span, has_escape } = token;
            let key_bits = match kind {
                Kind::Key if has_escape => u32::MAX,
                Kind::Key => key_bits(&json.as_bytes()[span.start + 1..span.end - 1]),
                _ => 0,
            };
            if key_bits != 0
                && let Some(&object) = open.last()
            {
                nodes[object].key_bits |= key_bits;
            }
            nodes.push(Entry { kind, has_escape, key_bits, span, after: next + 1 });
        }
        // Even an empty text has a root.
        if nodes.is_empty() {
            nodes.push(Entry {
                kind: Kind::Scalar,
                has_escape: false,
                key_bits: 0,
                span: 0..0,
                after: 1,
            });
        }
        Self { json, nodes }
    }

    pub fn root(&self) -> Node<'_> {
        Node { tree: self, index: 0 }
    }

    pub(super) fn node(&self, index: usize) -> Node<'_> {
        Node { tree: self, index }
    }

    /// The last node that starts at or before `offset`.
    pub(super) fn last_started(&self, offset: usize) -> Node<'_> {
        self.node(self.nodes.partition_point(|node| node.span.start <= offset).saturating_sub(1))
    }

    pub fn equals(&self, other: &Tree) -> bool {
        self.root().equals(other.root())
    }
}

impl<'t> Node<'t> {
    fn entry(self) -> &'t Entry {
        &self.tree.nodes[self.index]
    }

    pub(super) fn index(self) -> usize {
        self.index
    }

    pub fn kind(self) -> Kind {
        self.entry().kind
    }

    pub fn span(self) -> Range<usize> {
        self.entry().span.clone()
    }

    pub fn text(self) -> &'t str {
        self.tree.json.part(self.span())
    }

    pub fn bytes(self) -> &'t [u8] {
        &self.tree.json.as_bytes()[self.span()]
    }

    /// Whether it is a key or a string with an escape.
    pub fn has_escape(self) -> bool {
        self.entry().has_escape
    }

    /// The [`key_bits`] of a key, or of all the keys of an object.
    pub fn key_bits(self) -> u32 {
        self.entry().key_bits
    }

    /// The value of the first member for whose key and value `is_it` holds.
    #[inline]
    pub fn member(self, is_it: impl Fn(Self, Self) -> bool) -> Option<Self> {
        let end = self.entry().after;
        let mut index = self.index + 1;
        while index + 1 < end {
            let value = Node { index: index + 1, ..self };
            if is_it(Node { index, ..self }, value) {
                return Some(value);
            }
            index = value.entry().after;
        }
        None
    }

    /// How many nodes it has, itself included.
    pub fn size(self) -> usize {
        self.entry().after - self.index
    }

    /// An array's elements, or an object's keys and values in turn.
    pub fn children(self) -> impl Iterator<Item = Node<'t>> {
        let within = move |index| (index < self.entry().after).then_some(Node { index, ..self });
        std::iter::successors(within(self.index + 1), move |child| within(child.entry().after))
    }

    /// Itself and all that it holds, in the order of the text.
    pub fn descendants(self) -> impl Iterator<Item = Node<'t>> {
        (self.index..self.entry().after).map(move |index| Node { index, ..self })
    }

    /// Each key of an object, with its value.
    pub fn members(self) -> impl Iterator<Item = (Node<'t>, Node<'t>)> {
        let mut children = self.children();
        std::iter::from_fn(move || children.next().zip(children.next()))
    }
}

/// Two keys that share no bit differ in more than case and underscores. So most are never compared.
#[inline(always)]
pub fn key_bits(key: &[u8]) -> u32 {
    match (key.first(), key.last()) {
        (Some(&first), Some(&last)) if first != b'_' && last != b'_' => {
            1 << ((u32::from(first | 0x20) * 5 + u32::from(last | 0x20)) % 32)
        }
        _ => u32::MAX,
    }
}
