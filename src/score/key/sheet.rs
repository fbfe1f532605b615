//! A key as a spreadsheet saves it.

use std::collections::HashSet;

use super::{Key, plain_id};
use crate::json::{brief, clip, quote};
use crate::score::field::{Expected, Field};
use crate::sheet::{self, Sheet, is_same_name, letters};

/// For a text that starts with a bracket, which a title may do as well as JSON.
pub fn has_header(text: &str, id: &str) -> bool {
    !text.trim_start().trim_start_matches(['{', '[']).trim_start().starts_with('"')
        && sheet::has_header(text, id)
}

pub fn read(text: &str, id: &str) -> Result<Key, String> {
    let sheet = Sheet::open(text, text.as_bytes(), id, u64::MAX).ok_or_else(|| {
        let start = clip(text.trim_start().lines().next().unwrap_or_default(), 100);
        format!("no header has a column {} beside others; name the id with --id. The key starts: {start}", quote(id))
    })?;
    let header = &sheet.header;
    let id_column = header.iter().position(|name| is_same_name(name, id)).unwrap_or(0);
    let mut key = Key { may_have_decimal_commas: sheet.separator != b',', ..Key::default() };
    let (mut columns, mut names) = (Vec::new(), HashSet::from([String::from_iter(letters(id))]));
    for (column, name) in
        header.iter().enumerate().filter(|(column, name)| *column != id_column && !name.is_empty())
    {
        if !names.insert(String::from_iter(letters(name))) {
            return Err(format!("two columns are called {}", brief(&quote(name))));
        }
        columns.push(column);
        key.add_field(Field::of_header(name))?;
    }

    for row in sheet {
        let (line, record) = row.map_err(|error| error.to_string())?;
        let cell = |column| record.get(column).map_or("", |cell: &String| unwrapped(cell));
        if cell(id_column).is_empty() {
            return Err(format!("line {line} has values but no id"));
        }
        if record.len() == 1 {
            key.warnings.push(format!(
                "line {line} of the key has only an id, {}, so all its fields count as empty",
                brief(&quote(cell(0)))
            ));
        }
        key.add_id(plain_id(cell(id_column)), line)?;
        for (field, &column) in key.fields.iter_mut().zip(&columns).take(record.len()) {
            field.set(
                key.ids.len() - 1,
                match cell(column) {
                    "" | "null" | "NULL" => Expected::Empty,
                    text => Expected::Text(text.to_owned()),
                },
            );
        }
    }
    Ok(key)
}

/// `="007"` is how a spreadsheet is told to keep the zeros.
fn unwrapped(cell: &str) -> &str {
    cell.strip_prefix("=\"").and_then(|rest| rest.strip_suffix('"')).unwrap_or(cell)
}
