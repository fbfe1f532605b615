//! Rows as a spreadsheet saves them, for answer keys and for batches.

mod lines;
mod names;
mod workbook;

use std::cmp::Reverse;
use std::io::{self, Read};

use csv::{ErrorKind, Reader, ReaderBuilder, StringRecord};

pub use names::{is_same_name, letters};
pub use workbook::as_csv as workbook_as_csv;

use crate::json::{brief, quote};
use lines::Lines;

/// The header is looked for this many rows down, below any title.
const HEADER_WITHIN: usize = 50;
/// Of two that give as good a header, the later one wins.
const SEPARATORS: &[u8] = b"|\t;,";
/// Added as a last row. A quote that is never closed takes all that follows, and so this too.
const LAST_ROW: &str = "\n\0end";

/// The rows below a header, each with its line. Their cells are trimmed, and empty rows are left out.
pub struct Sheet<R> {
    /// The byte between cells.
    pub separator: u8,
    /// The columns' names, some of which may be empty.
    pub header: Vec<String>,
    reader: Reader<Lines<io::Chain<R, &'static [u8]>>>,
}

/// Why the next row cannot be had.
#[derive(Debug, thiserror::Error)]
pub enum SheetError {
    /// The row on this line is not UTF-8.
    #[error("line {0} is not UTF-8")]
    Encoding(u64),
    /// The row on this line is longer than this limit.
    #[error("the row on line {0} is longer than {1} bytes, or opens a quote that is never closed")]
    TooLong(u64, u64),
    /// Any other cause.
    #[error("{0}")]
    Other(String),
}

impl<R> std::fmt::Debug for Sheet<R> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Sheet").field("header", &self.header).finish_non_exhaustive()
    }
}

impl<R: Read> Sheet<R> {
    /// `start` is how `input` starts. `None` if no row there is a header with this column.
    pub fn open(start: &str, input: R, column: &str, longest_row: u64) -> Option<Self> {
        let Header { separator, row, names } = find_header(start, column)?;
        let lines = Lines::new(input.chain(LAST_ROW.as_bytes()), start, longest_row);
        let mut reader = builder(separator).from_reader(lines);
        // The rows start after the header.
        reader.byte_records().nth(row);
        Some(Self { separator, header: names, reader })
    }

    fn row(&mut self) -> Result<Option<(u64, Vec<String>)>, SheetError> {
        let start = self.reader.position().byte();
        self.reader.get_mut().start_row(start);
        let mut record = StringRecord::new();
        let read = self.reader.read_record(&mut record);
        let line = self.reader.get_ref().row_line();
        let has_row = read.map_err(|error| match error.kind() {
            ErrorKind::Utf8 { .. } => SheetError::Encoding(line),
            ErrorKind::Io(own) if own.kind() == io::ErrorKind::FileTooLarge => {
                SheetError::TooLong(line, self.reader.get_ref().longest_row)
            }
            _ => SheetError::Other(error.to_string()),
        })?;
        if record.iter().any(|cell| cell.ends_with(LAST_ROW)) {
            return Err(SheetError::Other(format!(
                "line {line} opens a quote that is never closed"
            )));
        }
        Ok(has_row.then(|| (line, cells(&record))))
    }

    /// The fence of a pasted block is no row, and neither is a header that is repeated.
    fn is_blank(&self, cells: &[String]) -> bool {
        let is_added_row = |cell: &str| cell == LAST_ROW.trim_start_matches('\n');
        let is_empty = |cell: &String| cell.trim_matches('`').is_empty() || is_added_row(cell);
        cells.iter().all(is_empty) || cells == self.header
    }

    /// A cell under no name may come from a separator that was not quoted.
    fn check_columns(&self, line: u64, cells: &[String]) -> Result<(), SheetError> {
        for (column, cell) in cells.iter().enumerate() {
            let has_name = self.header.get(column).is_some_and(|name| !name.is_empty());
            if !has_name && !cell.is_empty() {
                return Err(SheetError::Other(format!(
                    "line {line} has {} in column {}, which has no name; name it, or quote a cell that holds the separator",
                    brief(&quote(cell)),
                    column + 1
                )));
            }
        }
        Ok(())
    }
}

impl<R: Read> Iterator for Sheet<R> {
    type Item = Result<(u64, Vec<String>), SheetError>;

    fn next(&mut self) -> Option<Self::Item> {
        let (line, cells) = loop {
            match self.row().transpose()? {
                Ok((_, cells)) if self.is_blank(&cells) => {}
                Ok(row) => break row,
                Err(error) => return Some(Err(error)),
            }
        };
        Some(self.check_columns(line, &cells).map(|()| (line, cells)))
    }
}

pub fn has_header(text: &str, column: &str) -> bool {
    find_header(text, column).is_some()
}

struct Header {
    separator: u8,
    /// Its index among the rows.
    row: usize,
    names: Vec<String>,
}

/// Each separator may give a header. The one with the most names wins, and then the highest.
fn find_header(text: &str, column: &str) -> Option<Header> {
    let headers = SEPARATORS.iter().filter_map(|&separator| header_under(separator, text, column));
    headers.max_by_key(|header| (count_names(&header.names), Reverse(header.row)))
}

/// The first row that has `column` and some other name.
fn header_under(separator: u8, text: &str, column: &str) -> Option<Header> {
    let is_header = |names: &[String]| {
        count_names(names) > 1 && names.iter().any(|name| is_same_name(name, column))
    };
    // Text in memory, with rows of any length, has no way to fail.
    let records = builder(separator).from_reader(text.as_bytes()).into_records().flatten();
    let mut rows = records.take(HEADER_WITHIN).map(|record| cells(&record)).enumerate();
    let (row, names) = rows.find(|(_, names)| is_header(names))?;
    Some(Header { separator, row, names })
}

fn count_names(row: &[String]) -> usize {
    row.iter().filter(|name| !name.is_empty()).count()
}

fn builder(separator: u8) -> ReaderBuilder {
    let mut builder = ReaderBuilder::new();
    builder.delimiter(separator).has_headers(false).flexible(true);
    builder
}

fn cells(record: &StringRecord) -> Vec<String> {
    record.iter().map(|cell| cell.trim().to_owned()).collect()
}
