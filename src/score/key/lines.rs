//! JSON Lines, as keys and runs come in.

use std::collections::HashMap;

use serde_json::value::RawValue;

use super::{Key, plain_id};
use crate::json::{Kind, Node, Tree, plain_text, quote};
use crate::score::field::{Expected, Field, Member, member};
use crate::sheet::is_same_name;

/// A deeper object is one field.
const DEEPEST: usize = 16;

/// Shows `each` every object with its line. Objects may also span lines, or stand in one array.
pub fn objects(
    text: &str,
    mut each: impl FnMut(Node, u64) -> Result<(), String>,
) -> Result<(), String> {
    let text = text.trim_start_matches('\u{FEFF}');
    let mut line = 1;
    let mut counted_to = 0;
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<&RawValue>();
    while let Some(value) = values.next() {
        let json = value.map_err(|error| format!("this is not JSON Lines: {error}"))?.get();
        let start = values.byte_offset() - json.len();
        let tree = Tree::new(json);
        let root = tree.root();
        let objects =
            if root.kind() == Kind::Array { root.children().collect() } else { vec![root] };
        for object in objects {
            let at = start + object.span().start;
            line += memchr::memchr_iter(b'\n', &text.as_bytes()[counted_to..at]).count() as u64;
            counted_to = at;
            if object.kind() != Kind::Object {
                return Err(format!("line {line} is not an object"));
            }
            each(object, line)?;
        }
    }
    Ok(())
}

pub fn id_of(row: Node, field: &str) -> Option<String> {
    let (_, id) = member(row, field).filter(|(_, id)| id.text() != "null")?;
    Some(plain_id(&plain_text(id.text())))
}

pub fn read(text: &str, id: &str) -> Result<Key, String> {
    let mut key = Key::default();
    let mut columns = Columns::new();
    objects(text, |row, line| {
        let Some(own_id) = id_of(row, id) else {
            return Err(format!("line {line} has no field {}; name the id with --id", quote(id)));
        };
        key.add_id(own_id, line)?;
        add_cells(&mut key, &mut columns, scored_members(row, id))
    })?;
    // A null in place of an object only says that the fields in it are empty.
    key.fields.retain(|field| !holds_other_fields(field, &columns) || has_content(field));
    Ok(key)
}

/// The index of each of the key's fields, by its path.
type Columns = HashMap<Vec<String>, usize>;

fn scored_members<'t>(row: Node<'t>, id: &str) -> Vec<Member<'t>> {
    let members: Vec<_> = row.entries().filter(|(name, _)| !is_same_name(name, id)).collect();
    // A run's accepted rows can serve as a key: `{"id": 1, "value": {"city": "Oslo"}}`.
    if let [(name, value)] = &members[..]
        && ["value", "parsed"].contains(&&**name)
        && value.kind() == Kind::Object
    {
        return value.entries().collect();
    }
    members
}

/// Fills the key's last row. Each member of a nested object is a field of its own.
fn add_cells(key: &mut Key, columns: &mut Columns, members: Vec<Member>) -> Result<(), String> {
    let row = key.ids.len() - 1;
    // The stack is filled in reverse, so that fields come in the order of the text.
    let members = members.into_iter().rev();
    let mut pending = Vec::from_iter(members.map(|(name, value)| (vec![name.into_owned()], value)));
    while let Some((path, value)) = pending.pop() {
        if value.kind() == Kind::Object && value.size() > 1 && path.len() < DEEPEST {
            let first = pending.len();
            for (name, inner) in value.entries() {
                pending.push(([&path[..], &[name.into_owned()]].concat(), inner));
            }
            pending[first..].reverse();
            continue;
        }
        if !columns.contains_key(&path) {
            columns.insert(path.clone(), key.fields.len());
            key.add_field(Field::new(path.join("."), path.clone()))?;
        }
        let cell = match value.text() {
            "null" => Expected::Empty,
            json => Expected::Json(json.to_owned()),
        };
        key.fields[columns[&path]].set(row, cell);
    }
    Ok(())
}

fn holds_other_fields(field: &Field, columns: &Columns) -> bool {
    columns.keys().any(|path| path.len() > field.path.len() && path.starts_with(&field.path))
}

fn has_content(field: &Field) -> bool {
    field.cells.iter().any(|(_, cell)| matches!(cell, Expected::Json(json) if json != "{}"))
}
