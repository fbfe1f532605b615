//! Rows as a spreadsheet saves them, for answer keys and for batches.

mod lines;
mod names;
mod workbook;

use std::io::{self, Read};

use csv::{ErrorKind, Reader, ReaderBuilder, StringRecord};

pub use names::{is_same_name, letters};
pub use workbook::as_csv as workbook_as_csv;

use crate::json::{brief, quote};
use crate::text::Slice;
use lines::Lines;

/// The header is looked for this many rows down, below any title.
const HEADER_WITHIN: usize = 50;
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
    /// It is not UTF-8.
    #[error("line {0} is not UTF-8")]
    Encoding(u64),
    /// It is longer than the limit.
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
        let (separator, index, header) = find_header(start, column)?;
        let lines = Lines::new(input.chain(LAST_ROW.as_bytes()), start, longest_row);
        let mut reader = builder(separator).from_reader(lines);
        reader.byte_records().take(index + 1).for_each(drop);
        Some(Self { separator, header, reader })
    }

    fn row(&mut self) -> Result<Option<(u64, Vec<String>)>, SheetError> {
        let (start, mut record) = (self.reader.position().byte(), StringRecord::new());
        self.reader.get_mut().start_row(start);
        let read = self.reader.read_record(&mut record);
        let (line, limit) = (self.reader.get_ref().row_line(), self.reader.get_ref().longest_row);
        let has_row = read.map_err(|error| match error.kind() {
            ErrorKind::Utf8 { .. } => SheetError::Encoding(line),
            ErrorKind::Io(own) if own.kind() == io::ErrorKind::FileTooLarge => {
                SheetError::TooLong(line, limit)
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
        let is_empty =
            |cell: &String| cell.trim_matches('`').is_empty() || cell == LAST_ROW.part(1..);
        cells.iter().all(is_empty) || cells == self.header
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
        let has_name = |column: usize| self.header.get(column).is_some_and(|name| !name.is_empty());
        let stray =
            cells.iter().enumerate().find(|&(column, cell)| !cell.is_empty() && !has_name(column));
        Some(match stray {
            Some((column, cell)) => Err(SheetError::Other(format!(
                "line {line} has {} in column {}, which has no name; name it, or quote a cell that holds the separator",
                brief(&quote(cell)),
                column + 1
            ))),
            None => Ok((line, cells)),
        })
    }
}

pub fn has_header(text: &str, column: &str) -> bool {
    find_header(text, column).is_some()
}

/// The separator under which a row has the column and the most other names, that row's index, and the row.
fn find_header(text: &str, column: &str) -> Option<(u8, usize, Vec<String>)> {
    let names = |row: &[String]| row.iter().filter(|name| !name.is_empty()).count();
    let is_header =
        |row: &[String]| names(row) > 1 && row.iter().any(|name| is_same_name(name, column));
    let headers = b"|\t;,".iter().filter_map(|&separator| {
        // Text in memory, with rows of any length, has no way to fail.
        let records = builder(separator).from_reader(text.as_bytes()).into_records().flatten();
        let mut rows = records.take(HEADER_WITHIN).map(|record| cells(&record)).enumerate();
        let (index, header) = rows.find(|(_, row)| is_header(row))?;
        Some((separator, index, header))
    });
    headers.max_by_key(|(_, index, header)| (names(header), std::cmp::Reverse(*index)))
}

fn builder(separator: u8) -> ReaderBuilder {
    let mut builder = ReaderBuilder::new();
    builder.delimiter(separator).has_headers(false).flexible(true);
    builder
}

fn cells(record: &StringRecord) -> Vec<String> {
    record.iter().map(|cell| cell.trim().to_owned()).collect()
}
