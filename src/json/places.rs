//! Finds the value at an offset, and the way to it from the root.

use std::borrow::Cow;

use super::path::push_segment;
use super::tokens::{Kind, decode};
use super::tree::{Node, Tree};

pub struct Places<'a> {
    tree: Tree<'a>,
    /// One for each node of the tree.
    homes: Vec<Home>,
}

#[derive(Clone, Copy, Default)]
struct Home {
    /// The index of the node's container.
    container: usize,
    /// How many nodes stand before it in that.
    position: usize,
}

/// A node that knows its container.
#[derive(Clone, Copy)]
pub struct Place<'p> {
    places: &'p Places<'p>,
    index: usize,
}

impl<'a> Places<'a> {
    pub fn new(json: &'a str) -> Self {
        let tree = Tree::new(json);
        let mut homes = vec![Home::default(); tree.root().size()];
        for container in tree.root().descendants() {
            for (position, child) in container.children().enumerate() {
                homes[child.index()] = Home { container: container.index(), position };
            }
        }
        Self { tree, homes }
    }

    /// The key or value whose token holds `offset`, or else the container around it.
    pub fn at(&self, offset: usize) -> Place<'_> {
        let latest = Place { places: self, index: self.tree.last_started(offset).index() };
        let holds = |place: &Place| place.node().span().contains(&offset);
        latest.and_ancestors().find(holds).unwrap_or(Place { places: self, index: 0 })
    }
}

impl<'p> Place<'p> {
    pub fn node(self) -> Node<'p> {
        self.places.tree.node(self.index)
    }

    pub fn container(self) -> Option<Self> {
        (self.index > 0).then(|| Self { index: self.home().container, ..self })
    }

    fn home(self) -> Home {
        self.places.homes[self.index]
    }

    pub fn and_ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |place| place.container())
    }

    /// The key of the member that it is, or is the key of.
    pub fn key(self) -> Option<Cow<'p, str>> {
        if self.container()?.node().kind() != Kind::Object {
            return None;
        }
        let key = if self.node().kind() == Kind::Key { self.index } else { self.index - 1 };
        Some(decode(self.places.tree.node(key).text()))
    }

    pub fn pointer(self) -> String {
        let below_root = Vec::from_iter(self.and_ancestors().filter(|place| place.index > 0));
        let mut pointer = String::new();
        for place in below_root.into_iter().rev() {
            let segment = place.key().unwrap_or_else(|| place.home().position.to_string().into());
            push_segment(&mut pointer, &segment);
        }
        pointer
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_offset_has_the_path_that_a_report_gives_it() {
        let json = r#" {"a/b": [1, {"c" : "x"}, []], "d": {} } "#;
        let places = Places::new(json);
        let found = Vec::from_iter((0..json.len()).map(|offset| places.at(offset).pointer()));
        assert_eq!(found, crate::json::paths(json, 0..json.len()));
    }
}
