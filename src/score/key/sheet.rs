//! A key as a spreadsheet saves it.

use std::collections::HashSet;

use csv::{ReaderBuilder, StringRecord, Trim};

use super::{Key, plain_id};
use crate::json::{brief, clip, quote};
use crate::score::field::{Expected, Field};
use crate::score::names::{is_same_name, letters};

/// The header is looked for this far down, below any title.
const HEADER_WITHIN: usize = 50;

fn records(text: &str, separator: u8) -> impl Iterator<Item = StringRecord> {
    let mut builder = ReaderBuilder::new();
    builder.delimiter(separator).has_headers(false).flexible(true).trim(Trim::All);
    // Text in memory, with rows of any length, has no way to fail.
    builder.from_reader(text.as_bytes()).into_records().flatten()
}

/// The separator under which a row has the id and the most other names, and that row's index.
pub fn find_header(text: &str, id: &str) -> Option<(u8, usize, StringRecord)> {
    let names = |record: &StringRecord| record.iter().filter(|name| !name.is_empty()).count();
    let is_header = |record: &StringRecord| {
        names(record) > 1 && record.iter().any(|name| is_same_name(name, id))
    };
    let headers = b"|\t;,".iter().filter_map(|&separator| {
        let (index, header) = records(text, separator)
            .take(HEADER_WITHIN)
            .enumerate()
            .find(|(_, record)| is_header(record))?;
        Some((separator, index, header))
    });
    headers.max_by_key(|(_, index, header)| (names(header), std::cmp::Reverse(*index)))
}

/// For a text that starts with a bracket, which a title may do as well as JSON.
pub fn has_header(text: &str, id: &str) -> bool {
    !text.trim_start().trim_start_matches(['{', '[']).trim_start().starts_with('"')
        && find_header(text, id).is_some()
}

pub fn read(text: &str, id: &str) -> Result<Key, String> {
    let (separator, index, header) = find_header(text, id).ok_or_else(|| {
        let start = clip(text.trim_start().lines().next().unwrap_or_default(), 100);
        format!("no header has a column {} beside others; name the id with --id. The key starts: {start}", quote(id))
    })?;
    let id_column = header.iter().position(|name| is_same_name(name, id)).unwrap_or(0);
    let mut key = Key { may_have_decimal_commas: separator != b',', ..Key::default() };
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

    let (mut line, mut counted) = (1, 0);
    for record in records(text, separator).skip(index + 1) {
        // The reader's own count is off after a blank line or a CRLF.
        let start = record.position().map_or(0, |position| position.byte() as usize);
        let start = text.len() - text[start..].trim_start_matches(['\r', '\n']).len();
        line += text[std::mem::replace(&mut counted, start)..start].matches('\n').count() as u64;
        if record.iter().all(|cell| cell.trim_matches('`').is_empty()) || record == header {
            continue;
        }
        // The reader lets a quote that is never closed take all that follows.
        let spans_lines = |cell: &&str| cell.contains('\n');
        if let Some(cell) = record.iter().next_back().filter(spans_lines)
            && text[start..].trim_end().ends_with(cell.replace('"', "\"\"").as_str())
        {
            return Err(format!("line {line} opens a quote that is never closed"));
        }
        let is_stray = |&(column, cell): &(usize, &str)| {
            !cell.is_empty() && header.get(column).is_none_or(str::is_empty)
        };
        if let Some((column, cell)) = record.iter().enumerate().find(is_stray) {
            let cell = brief(&quote(cell));
            return Err(format!(
                "line {line} has {cell} in column {}, which has no name; name it, or quote a cell that holds the separator",
                column + 1
            ));
        }
        let cell = |column| unwrapped(record.get(column).unwrap_or_default());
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
