//! A column of the key, and how to find it in a run's value.

use super::normal::Spelling;
use super::normalising::FieldRules;
use crate::json::{Kind, Node, segments};

pub struct Field {
    /// As the key has it, and then as the first run that has it spells it.
    pub name: String,
    pub is_seen: bool,
    pub path: Vec<String>,
    pub rules: FieldRules,
    /// How the key writes its dates and numbers in this column.
    pub spelling: Spelling,
    pub cells: Vec<Expected>,
}

#[derive(Clone)]
pub enum Expected {
    Empty,
    /// A spreadsheet's cell, which has no type.
    Text(String),
    Json(String),
}

impl Field {
    pub fn new(name: String, path: Vec<String>, cells: Vec<Expected>) -> Self {
        let (rules, spelling) = Default::default();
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
        Self::new(header.to_owned(), path, Vec::new())
    }

    /// The field in `value`, or the null that stands in place of a container around it.
    pub fn find<'t>(&mut self, value: Node<'t>) -> Option<Node<'t>> {
        let (mut node, mut spelled) = (value, Vec::new());
        let whole = (self.path.len() != 1).then(|| member(value, &self.name)).flatten();
        let path = if whole.is_some() { std::slice::from_ref(&self.name) } else { &self.path[..] };
        for segment in path {
            if node.text() == "null" {
                return Some(node);
            }
            let key;
            (key, node) = member(node, segment)?;
            spelled.extend((!self.is_seen).then(|| key.into_owned()));
        }
        if !std::mem::replace(&mut self.is_seen, true) {
            self.name = spelled.join(".");
        }
        Some(node)
    }
}

/// The last member with this very name, as parsers have it, or else one with the same letters.
pub fn member<'t>(
    container: Node<'t>,
    name: &str,
) -> Option<(std::borrow::Cow<'t, str>, Node<'t>)> {
    let exact = container.entries().filter(|(key, _)| key == name).last();
    let is_object = container.kind() == Kind::Object;
    exact.or_else(|| container.entries().find(|(key, _)| is_object && is_same_name(key, name)))
}

/// Whether two names differ only as headers do: in case, and in what stands between words.
pub fn is_same_name(left: &str, right: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = char> {
        name.chars()
            .filter(|mark| !mark.is_whitespace() && !"_-./[]".contains(*mark))
            .flat_map(char::to_lowercase)
    }
    letters(left).eq(letters(right))
}
