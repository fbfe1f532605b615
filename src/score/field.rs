//! A column of the key, and how to find it in a run's value.

use std::borrow::Cow;
use std::collections::HashMap;

use super::normal::Spelling;
use super::normalising::FieldRules;
use crate::json::{Kind, Node, segments};
use crate::sheet::{is_same_name, letters};

pub struct Field {
    /// As the key has it, and then as the first run that has it spells it.
    pub name: String,
    /// Some run has had it, and so has settled its name.
    pub is_seen: bool,
    pub path: Vec<String>,
    pub rules: FieldRules,
    /// How the key writes its dates and numbers in this column.
    pub spelling: Spelling,
    /// The cells that are not empty, each with its row, in order.
    pub cells: Vec<(usize, Expected)>,
}

#[derive(Clone)]
pub enum Expected {
    Empty,
    /// A spreadsheet's cell, which has no type.
    Text(String),
    Json(String),
}

/// The index in a path such as `lines.0.sku`.
#[derive(Clone, Copy)]
pub struct ItemIndex {
    /// How many segments come before it.
    pub depth: usize,
    pub index: usize,
}

impl Field {
    pub fn new(name: String, path: Vec<String>) -> Self {
        Self {
            name,
            is_seen: false,
            path,
            rules: FieldRules::default(),
            spelling: Spelling::default(),
            cells: Vec::new(),
        }
    }

    /// A header may be `a.b`, `a[0].b` or a JSON Pointer.
    pub fn of_header(header: &str) -> Self {
        let path = if header.starts_with('/') {
            segments(header).collect()
        } else {
            let parts = header.split(['.', '/', '[', ']']);
            parts.filter(|part| !part.is_empty()).map(str::to_owned).collect()
        };
        Self::new(header.to_owned(), path)
    }

    pub fn cell(&self, row: usize) -> &Expected {
        match self.cells.binary_search_by_key(&row, |&(row, _)| row) {
            Ok(index) => &self.cells[index].1,
            Err(_) => &Expected::Empty,
        }
    }

    /// For the last row so far. A later value for the same row replaces the earlier.
    pub fn set(&mut self, row: usize, cell: Expected) {
        self.cells.pop_if(|(last, _)| *last == row);
        if !matches!(cell, Expected::Empty) {
            self.cells.push((row, cell));
        }
    }

    /// A column of a wide key has one.
    pub fn item_index(&self) -> Option<ItemIndex> {
        (1..self.path.len())
            .find_map(|depth| Some(ItemIndex { depth, index: self.path[depth].parse().ok()? }))
    }

    /// The field in `value`, or the null that stands in place of a container around it.
    pub fn find<'t>(&mut self, value: Node<'t>, members: &mut Members<'t>) -> Option<Node<'t>> {
        // A run may have `{"a.b": 1}` for `{"a": {"b": 1}}`.
        let is_flat = self.path.len() != 1 && members.find(value, &self.name).is_some();
        let path = if is_flat { std::slice::from_ref(&self.name) } else { &self.path[..] };
        let mut node = value;
        let mut spelled = Vec::new();
        for segment in path {
            if node.text() == "null" {
                return Some(node);
            }
            let (key, child) = members.find(node, segment)?;
            if !self.is_seen {
                spelled.push(key.into_owned());
            }
            node = child;
        }
        if !self.is_seen {
            self.is_seen = true;
            self.name = spelled.join(".");
        }
        Some(node)
    }
}

/// A decoded key, and its value.
pub type Member<'t> = (Cow<'t, str>, Node<'t>);

/// The last member with this very name, as parsers have it, or else one with the same letters.
pub fn member<'t>(container: Node<'t>, name: &str) -> Option<Member<'t>> {
    let exact = container.entries().filter(|(key, _)| key == name).last();
    if exact.is_some() || container.kind() != Kind::Object {
        return exact;
    }
    container.entries().find(|(key, _)| is_same_name(key, name))
}

/// A container of fewer nodes is searched, not indexed.
const SMALL: usize = 32;

/// Finds members as [`member`] does, for many names in one value.
#[derive(Default)]
pub struct Members<'t> {
    /// By where each container starts.
    indexes: HashMap<usize, Indexed<'t>>,
    /// A list's items in the order of the key's, by where the list starts.
    pub orders: HashMap<usize, Vec<Option<Node<'t>>>>,
}

impl<'t> Members<'t> {
    pub fn find(&mut self, container: Node<'t>, name: &str) -> Option<Member<'t>> {
        let start = container.span().start;
        if let Some(order) = self.orders.get(&start) {
            let index: usize = name.parse().ok()?;
            let item = order.get(index).copied().flatten()?;
            return Some((name.to_owned().into(), item));
        }
        if container.size() < SMALL {
            return member(container, name);
        }
        self.indexes.entry(start).or_insert_with(|| Indexed::of(container)).find(name)
    }
}

struct Indexed<'t> {
    by_name: HashMap<Cow<'t, str>, Node<'t>>,
    by_letters: HashMap<String, Member<'t>>,
}

impl<'t> Indexed<'t> {
    fn of(container: Node<'t>) -> Self {
        let mut by_letters = HashMap::new();
        if container.kind() == Kind::Object {
            for (key, value) in container.entries() {
                by_letters.entry(letters(&key).collect()).or_insert((key, value));
            }
        }
        Self { by_name: container.entries().collect(), by_letters }
    }

    fn find(&self, name: &str) -> Option<Member<'t>> {
        match self.by_name.get_key_value(name) {
            Some((key, &value)) => Some((key.clone(), value)),
            None => self.by_letters.get(&String::from_iter(letters(name))).cloned(),
        }
    }
}
