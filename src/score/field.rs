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
    pub is_seen: bool,
    pub path: Vec<String>,
    pub rules: FieldRules,
    /// How the key writes its dates and numbers in this column.
    pub spelling: Spelling,
    /// Those that are not empty, each with its row, in order.
    pub cells: Vec<(usize, Expected)>,
}

#[derive(Clone)]
pub enum Expected {
    Empty,
    /// A spreadsheet's cell, which has no type.
    Text(String),
    Json(String),
}

impl Field {
    pub fn new(name: String, path: Vec<String>) -> Self {
        let (rules, spelling, cells) = Default::default();
        Self { name, is_seen: false, path, rules, spelling, cells }
    }

    /// A header may be `a.b`, `a[0].b` or a JSON Pointer.
    pub fn of_header(header: &str) -> Self {
        let path = match header.starts_with('/') {
            true => segments(header).collect(),
            false => header
                .split(['.', '/', '[', ']'])
                .filter(|part| !part.is_empty())
                .map(str::to_owned)
                .collect(),
        };
        Self::new(header.to_owned(), path)
    }

    pub fn cell(&self, row: usize) -> &Expected {
        let found = self.cells.binary_search_by_key(&row, |&(row, _)| row);
        found.map_or(&Expected::Empty, |index| &self.cells[index].1)
    }

    /// For the last row so far. A later value for the same row replaces the earlier.
    pub fn set(&mut self, row: usize, cell: Expected) {
        self.cells.pop_if(|(last, _)| *last == row);
        self.cells.extend((!matches!(cell, Expected::Empty)).then_some((row, cell)));
    }

    /// Where in its path an index stands, as in a column of a wide key.
    pub fn index_at(&self) -> Option<(usize, usize)> {
        (1..self.path.len()).find_map(|place| Some((place, self.path[place].parse().ok()?)))
    }

    /// The field in `value`, or the null that stands in place of a container around it.
    pub fn find<'t>(&mut self, value: Node<'t>, members: &mut Members<'t>) -> Option<Node<'t>> {
        let (mut node, mut spelled) = (value, Vec::new());
        let whole = (self.path.len() != 1).then(|| members.find(value, &self.name)).flatten();
        let path = if whole.is_some() { std::slice::from_ref(&self.name) } else { &self.path[..] };
        for segment in path {
            if node.text() == "null" {
                return Some(node);
            }
            let key;
            (key, node) = members.find(node, segment)?;
            spelled.extend((!self.is_seen).then(|| key.into_owned()));
        }
        if !std::mem::replace(&mut self.is_seen, true) {
            self.name = spelled.join(".");
        }
        Some(node)
    }
}

type Member<'t> = (Cow<'t, str>, Node<'t>);

/// The last member with this very name, as parsers have it, or else one with the same letters.
pub fn member<'t>(container: Node<'t>, name: &str) -> Option<Member<'t>> {
    let exact = container.entries().filter(|(key, _)| key == name).last();
    let is_object = container.kind() == Kind::Object;
    exact.or_else(|| container.entries().find(|(key, _)| is_object && is_same_name(key, name)))
}

/// A container of fewer nodes is searched, not indexed.
const SMALL: usize = 32;

/// Does the same for many names in one value.
#[derive(Default)]
pub struct Members<'t> {
    /// These two are by where a container starts.
    indexes: HashMap<usize, Indexed<'t>>,
    /// A list's items in the order of the key's.
    pub orders: HashMap<usize, Vec<Option<Node<'t>>>>,
}

struct Indexed<'t> {
    by_name: HashMap<Cow<'t, str>, Node<'t>>,
    by_letters: HashMap<String, Member<'t>>,
}

impl<'t> Members<'t> {
    pub fn find(&mut self, container: Node<'t>, name: &str) -> Option<Member<'t>> {
        if let Some(order) = self.orders.get(&container.span().start) {
            return Some((name.to_owned().into(), (*order.get(name.parse::<usize>().ok()?)?)?));
        }
        if container.size() < SMALL {
            return member(container, name);
        }
        let Indexed { by_name, by_letters } =
            self.indexes.entry(container.span().start).or_insert_with(|| {
                let mut by_letters = HashMap::new();
                for member in container.entries().filter(|_| container.kind() == Kind::Object) {
                    by_letters.entry(letters(&member.0).collect()).or_insert(member);
                }
                Indexed { by_name: container.entries().collect(), by_letters }
            });
        let exact = by_name.get_key_value(name).map(|(key, &value)| (key.clone(), value));
        exact.or_else(|| by_letters.get(&String::from_iter(letters(name))).cloned())
    }
}
