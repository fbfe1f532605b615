//! A key as a spreadsheet saves it.

use std::collections::HashSet;

use super::{Key, plain_id};
use crate::json::{brief, clip, quote};
use crate::score::field::{Expected, Field};
use crate::sheet::{self, Sheet, is_same_name, letters};

/// How much of the key's first line a message quotes.
const LONGEST_QUOTE: usize = 100;

/// Whether a text that starts with a bracket is a sheet. A title may start so, as well as JSON.
pub fn has_header(text: &str, id: &str) -> bool {
    let is_like_json =
        text.trim_start().trim_start_matches(['{', '[']).trim_start().starts_with('"');
    !is_like_json && sheet::has_header(text, id)
}

pub fn read(text: &str, id: &str) -> Result<Key, String> {
    let sheet =
        Sheet::open(text, text.as_bytes(), id, u64::MAX).ok_or_else(|| no_header(text, id))?;
    let mut key = Key { may_have_decimal_commas: sheet.separator != b',', ..Key::default() };
    let columns = read_header(&mut key, &sheet.header, id)?;
    for row in sheet {
        let (line, record) = row.map_err(|error| error.to_string())?;
        read_row(&mut key, &columns, &record, line)?;
    }
    Ok(key)
}

fn no_header(text: &str, id: &str) -> String {
    let start = clip(text.trim_start().lines().next().unwrap_or_default(), LONGEST_QUOTE);
    let id = quote(id);
    format!(
        "no header has a column {id} beside others; name the id with --id. The key starts: {start}"
    )
}

/// Where the id and each of the key's fields stand in a row.
struct Columns {
    id: usize,
    fields: Vec<usize>,
}

/// Adds a field for each named column but the id's.
fn read_header(key: &mut Key, header: &[String], id: &str) -> Result<Columns, String> {
    let id_column = header.iter().position(|name| is_same_name(name, id)).unwrap_or(0);
    let mut columns = Columns { id: id_column, fields: Vec::new() };
    let mut names = HashSet::from([String::from_iter(letters(id))]);
    for (column, name) in header.iter().enumerate() {
        if column == columns.id || name.is_empty() {
            continue;
        }
        if !names.insert(String::from_iter(letters(name))) {
            return Err(format!("two columns are called {}", brief(&quote(name))));
        }
        columns.fields.push(column);
        key.add_field(Field::of_header(name))?;
    }
    Ok(columns)
}

fn read_row(key: &mut Key, columns: &Columns, record: &[String], line: u64) -> Result<(), String> {
    let cell = |column: usize| record.get(column).map_or("", |cell| unwrapped(cell));
    if cell(columns.id).is_empty() {
        return Err(format!("line {line} has values but no id"));
    }
    if record.len() == 1 {
        key.warnings.push(format!(
            "line {line} of the key has only an id, {}, so all its fields count as empty",
            brief(&quote(cell(0)))
        ));
    }
    let row = key.ids.len();
    key.add_id(plain_id(cell(columns.id)), line)?;
    for (field, &column) in key.fields.iter_mut().zip(&columns.fields).take(record.len()) {
        let expected = match cell(column) {
            "" | "null" | "NULL" => Expected::Empty,
            text => Expected::Text(text.to_owned()),
        };
        field.set(row, expected);
    }
    Ok(())
}

/// `="007"` is how a spreadsheet is told to keep the zeros.
fn unwrapped(cell: &str) -> &str {
    cell.strip_prefix("=\"").and_then(|rest| rest.strip_suffix('"')).unwrap_or(cell)
}
