//! CSV as a spreadsheet saves it, or a workbook.

use std::io::Read;

use jmend::__private::{Sheet, SheetError, is_same_name, workbook_as_csv};
use serde_json::json;

use super::{Next, Sink, too_long, unusable};
use crate::args::Batch;
use crate::input::{Input, NAME_THE_ENCODING};
use crate::status::Trouble;

/// So many bytes are searched for the header.
const HEADER_WITHIN: u64 = 256 << 10;

/// The columns that a batch asks for, as its flags spell them.
pub struct Columns {
    text: String,
    all: Vec<String>,
}

impl Columns {
    pub fn of(args: &Batch) -> Self {
        let id = args.id.as_deref().unwrap_or("id");
        let usual = [&*args.text, id, args.source_field(), "locale", "prompt"];
        let all = usual.into_iter().map(str::to_owned).chain(args.keep.clone()).collect();
        Self { text: args.text.clone(), all }
    }

    /// The field for the column `name`. `ID` becomes `id`, unless the header has `id` too.
    fn field_for<'a>(&'a self, name: &'a str, header: &[String]) -> &'a str {
        if self.all.iter().any(|field| field == name) {
            return name;
        }
        let is_meant = |field: &&String| is_same_name(field, name) && !header.contains(field);
        self.all.iter().find(is_meant).map_or(name, String::as_str)
    }
}

pub fn read(mut input: Input, columns: &Columns, limit: u64, sink: Sink) -> Result<(), Trouble> {
    let name = input.name.clone();
    let start = input.peek(HEADER_WITHIN)?;
    let sheet = Sheet::open(&String::from_utf8_lossy(&start), input.reader(), &columns.text, limit);
    each_row(&name, sheet, columns, sink)
}

pub fn read_workbook(
    mut input: Input,
    columns: &Columns,
    limit: u64,
    sink: Sink,
) -> Result<(), Trouble> {
    let xlsx = input.read_within(limit)?;
    let csv =
        workbook_as_csv(&xlsx, &columns.text).map_err(|cause| unusable(&input.name, &cause))?;
    let sheet = csv.as_ref().and_then(|csv| Sheet::open(csv, csv.as_bytes(), &columns.text, limit));
    each_row(&input.name, sheet, columns, sink)
}

fn each_row(
    file: &str,
    sheet: Option<Sheet<impl Read>>,
    columns: &Columns,
    sink: Sink,
) -> Result<(), Trouble> {
    let Some(sheet) = sheet else {
        let column = json!(columns.text);
        let cause = format!(
            "no row is a header with the column {column} and an id; name the replies' column with --text"
        );
        return Err(unusable(file, &cause));
    };
    let header = &sheet.header;
    let fields =
        Vec::from_iter(header.iter().map(|name| columns.field_for(name, header).to_owned()));
    for row in sheet {
        let (line, cells) = row.map_err(|error| match error {
            SheetError::Encoding(_) => unusable(file, &format!("{error}{NAME_THE_ENCODING}")),
            SheetError::TooLong(..) => too_long(file, &error.to_string()),
            SheetError::Other(cause) => unusable(file, &cause),
        })?;
        if !sink(line, as_object(&fields, &cells, &columns.text).as_bytes(), Next::Ready) {
            break;
        }
    }
    Ok(())
}

/// An empty cell is null, except that an empty reply is still a reply.
fn as_object(fields: &[String], cells: &[String], text_field: &str) -> String {
    let mut members = Vec::new();
    for (column, field) in fields.iter().enumerate().filter(|(_, field)| !field.is_empty()) {
        // A row may end before its last, empty cells.
        let cell = cells.get(column).map_or("", String::as_str);
        let value = if cell.is_empty() && field != text_field { json!(null) } else { json!(cell) };
        members.push(format!("{}:{value}", json!(field)));
    }
    format!("{{{}}}", members.join(","))
}
