//! CSV as a spreadsheet saves it, or a workbook.

use std::io::Read;

use jmend::__private::{Sheet, SheetError, is_same_name, workbook_as_csv};
use serde_json::json;

use super::{Sink, too_long, unusable};
use crate::input::{self, Input, NAME_THE_ENCODING};
use crate::status::Trouble;

const HEADER_WITHIN: u64 = 256 << 10;

/// The first of `fields` is the text's.
pub fn read(mut input: Input, fields: &[String], limit: u64, sink: Sink) -> Result<(), Trouble> {
    let (name, start) = (input.name.clone(), input.peek(HEADER_WITHIN)?);
    let sheet = Sheet::open(&String::from_utf8_lossy(&start), input.reader(), &fields[0], limit);
    each_row(&name, sheet, fields, sink)
}

pub fn read_workbook(
    mut input: Input,
    fields: &[String],
    limit: u64,
    sink: Sink,
) -> Result<(), Trouble> {
    let xlsx = input.read_all(limit)?;
    if xlsx.len() as u64 > limit {
        return Err(input.trouble(input::too_large(limit)));
    }
    let csv = workbook_as_csv(&xlsx, &fields[0]).map_err(|cause| unusable(&input.name, &cause))?;
    let sheet = csv.as_ref().and_then(|csv| Sheet::open(csv, csv.as_bytes(), &fields[0], limit));
    each_row(&input.name, sheet, fields, sink)
}

fn each_row(
    file: &str,
    sheet: Option<Sheet<impl Read>>,
    fields: &[String],
    sink: Sink,
) -> Result<(), Trouble> {
    let Some(sheet) = sheet else {
        let column = json!(fields[0]);
        let cause = format!(
            "no row is a header with the column {column} and an id; name the replies' column with --text"
        );
        return Err(unusable(file, &cause));
    };
    let names = Vec::from_iter(
        sheet.header.iter().map(|name| as_asked(name, &sheet.header, fields).to_owned()),
    );
    for row in sheet {
        let (line, cells) = row.map_err(|error| match error {
            SheetError::Encoding(_) => unusable(file, &format!("{error}{NAME_THE_ENCODING}")),
            SheetError::TooLong(..) => too_long(file, &error.to_string()),
            SheetError::Other(cause) => unusable(file, &cause),
        })?;
        // A row may end before its last, empty cells.
        let cells = cells.iter().map(String::as_str).chain(std::iter::repeat(""));
        let members =
            names.iter().zip(cells).filter(|(name, _)| !name.is_empty()).map(|(name, cell)| {
                let value =
                    if cell.is_empty() && *name != fields[0] { json!(null) } else { json!(cell) };
                format!("{}:{value}", json!(name))
            });
        if !sink(line, format!("{{{}}}", Vec::from_iter(members).join(",")).as_bytes(), true) {
            break;
        }
    }
    Ok(())
}

/// A column's name as the flags spell it, unless another column has that very name.
fn as_asked<'a>(name: &'a str, header: &[String], fields: &'a [String]) -> &'a str {
    let is_meant = |field: &&String| is_same_name(field, name) && !header.contains(field);
    fields
        .iter()
        .find(is_meant)
        .filter(|_| !fields.iter().any(|field| field == name))
        .map_or(name, String::as_str)
}
