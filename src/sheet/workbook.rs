//! An `.xlsx` workbook, as CSV.

use std::io::{self, Cursor, Read};

use calamine::{DataRef, Reader, Xlsx};
use zip::ZipArchive;

use super::has_header;
use crate::gate::Options;
use crate::json::quote;

const MOST_COLUMNS: u32 = 2000;
const MOST_ROWS: u32 = 1 << 20;
/// The limit on a workbook when it is unpacked, and on the CSV of one sheet.
const MOST_BYTES: u64 = Options::DEFAULT_MAX_BYTES;
const MIB: u64 = 1 << 20;

/// The first sheet that has a header with this column, if any has. Its lines are the sheet's rows.
pub fn as_csv(xlsx: &[u8], column: &str) -> Result<Option<String>, String> {
    let unreadable = |cause: String| format!("the workbook cannot be read: {cause}");
    check_size(xlsx).map_err(|error| unreadable(error.to_string()))?;
    let mut workbook =
        Xlsx::new(Cursor::new(xlsx)).map_err(|error| unreadable(error.to_string()))?;
    for name in workbook.sheet_names() {
        let csv = sheet(&mut workbook, &name).map_err(unreadable)?;
        if has_header(&csv, column) {
            return Ok(Some(csv));
        }
    }
    Ok(None)
}

/// The reader holds all of a workbook's strings, and an archive may state false sizes.
fn check_size(xlsx: &[u8]) -> io::Result<()> {
    let mut archive = ZipArchive::new(Cursor::new(xlsx))?;
    let mut left = MOST_BYTES;
    for index in 0..archive.len() {
        let len = io::copy(&mut archive.by_index(index)?.take(left + 1), &mut io::sink())?;
        if len > left {
            return Err(io::Error::other(format!(
                "it unpacks to more than {} MiB",
                MOST_BYTES / MIB
            )));
        }
        left -= len;
    }
    Ok(())
}

/// Places are in the order of reading.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct Place {
    row: u32,
    column: u32,
}

/// One sheet as CSV. It is read cell by cell, since one stray cell far away would make a table of
/// them all too large to hold.
fn sheet(workbook: &mut Xlsx<Cursor<&[u8]>>, name: &str) -> Result<String, String> {
    // A chart's sheet has no cells.
    let Ok(mut cells) = workbook.worksheet_cells_reader(name) else { return Ok(String::new()) };
    let mut csv = String::new();
    let mut reached = Place { row: 0, column: 0 };
    while let Some(cell) = cells.next_cell().map_err(|error| error.to_string())? {
        let text = text_of(cell.get_value());
        if text.is_empty() {
            continue;
        }
        let (row, column) = cell.get_position();
        let place = Place { row, column };
        let is_too_large =
            column > MOST_COLUMNS || row > MOST_ROWS || csv.len() as u64 > MOST_BYTES;
        if is_too_large || place < reached {
            return Err(format!(
                "the sheet {} is too large, or its cells are out of order",
                quote(name)
            ));
        }
        // Rows end with a bare CR, so that an LF inside a cell does not count as a line.
        if row > reached.row {
            csv += &"\r".repeat((row - reached.row) as usize);
            reached.column = 0;
        }
        csv += &",".repeat((column - reached.column) as usize);
        csv += &format!("\"{}\"", text.replace('"', "\"\"").replace('\r', ""));
        reached = place;
    }
    Ok(csv + "\r")
}

fn text_of(value: &DataRef) -> String {
    match value {
        DataRef::DateTime(time) if time.is_datetime() => {
            let (year, month, day, hour, minute, second, _) = time.to_ymd_hms_milli();
            let date = format!("{year}-{month:02}-{day:02}");
            let clock = format!("{hour:02}:{minute:02}:{second:02}");
            let days = time.as_f64();
            if days < 1.0 {
                clock
            } else if days.fract() == 0.0 {
                date
            } else {
                format!("{date}T{clock}")
            }
        }
        other => calamine::Data::from(other.clone()).to_string(),
    }
}
