//! JSON Lines, as keys and runs come in.

use std::collections::HashMap;

use serde_json::value::RawValue;

use super::{Key, plain_id};
use crate::json::{Kind, Node, Tree, plain_text, quote};
use crate::score::field::{Expected, Field, member};
use crate::sheet::is_same_name;

/// A deeper object is one field.
const DEEPEST: usize = 16;

/// Each object with its line. They may also span lines, or stand in one array.
pub fn objects(
    text: &str,
    mut each: impl FnMut(Node, u64) -> Result<(), String>,
) -> Result<(), String> {
    let text = text.trim_start_matches('\u{FEFF}');
    let (mut line, mut counted) = (1, 0);
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<&RawValue>();
    while let Some(value) = values.next() {
        let json = value.map_err(|error| format!("this is not JSON Lines: {error}"))?.get();
        let (tree, start) = (Tree::new(json), values.byte_offset() - json.len());
        let is_list = tree.root().kind() == Kind::Array;
        let listed = tree.root().children().take_while(|_| is_list);
        for object in listed.chain((!is_list).then(|| tree.root())) {
            let at = start + object.span().start;
            line += memchr::memchr_iter(
                b'\n',
                &text.as_bytes()[std::mem::replace(&mut counted, at)..at],
            )
            .count() as u64;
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
    let (mut key, mut columns) = (Key::default(), HashMap::new());
    objects(text, |row, line| {
        key.add_id(
            id_of(row, id).ok_or_else(|| {
                format!("line {line} has no field {}; name the id with --id", quote(id))
            })?,
            line,
        )?;
        let mut members: Vec<_> =
            row.entries().filter(|(name, _)| !is_same_name(name, id)).collect();
        // A run's accepted rows can serve as a key.
        if let [(name, value)] = &members[..]
            && ["value", "parsed"].contains(&&**name)
            && value.kind() == Kind::Object
        {
            members = value.entries().collect();
        }
        let mut pending: Vec<_> = members
            .into_iter()
            .rev()
            .map(|(name, value)| (vec![name.into_owned()], value))
            .collect();
        while let Some((path, value)) = pending.pop() {
            if value.kind() == Kind::Object && value.size() > 1 && path.len() < DEEPEST {
                let first = pending.len();
                pending.extend(
                    value
                        .entries()
                        .map(|(name, inner)| ([&path[..], &[name.into_owned()]].concat(), inner)),
                );
                pending[first..].reverse();
                continue;
            }
            if !columns.contains_key(&path) {
                columns.insert(path.clone(), key.fields.len());
                key.add_field(Field::new(path.join("."), path.clone()))?;
            }
            let cell = if value.text() == "null" {
                Expected::Empty
            } else {
                Expected::Json(value.text().to_owned())
            };
            key.fields[columns[&path]].set(key.ids.len() - 1, cell);
        }
        Ok(())
    })?;
    // A null in place of an object only says that the fields in it are empty.
    key.fields.retain(|field| {
        let is_container = columns
            .keys()
            .any(|path| path.len() > field.path.len() && path.starts_with(&field.path));
        !is_container
            || field
                .cells
                .iter()
                .any(|(_, cell)| matches!(cell, Expected::Json(json) if json != "{}"))
    });
    Ok(key)
}
