//! An `.xlsx` workbook, as CSV.

use std::io::{self, Cursor, Read};

use calamine::{DataRef, Reader, Xlsx};
use zip::ZipArchive;

use super::has_header;
use crate::gate::Options;
use crate::json::quote;

const MOST_COLUMNS: u32 = 2000;
const MOST_ROWS: u32 = 1 << 20;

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
    let (mut archive, mut left) = (ZipArchive::new(Cursor::new(xlsx))?, Options::DEFAULT_MAX_BYTES);
    for index in 0..archive.len() {
        let len = io::copy(&mut archive.by_index(index)?.take(left + 1), &mut io::sink())?;
        let too_large = || {
            io::Error::other(format!(
                "it unpacks to more than {} MiB",
                Options::DEFAULT_MAX_BYTES >> 20
            ))
        };
        left = left.checked_sub(len).ok_or_else(too_large)?;
    }
    Ok(())
}

/// Cell by cell, since one stray cell far away would make a table of them all too large to hold.
fn sheet(workbook: &mut Xlsx<Cursor<&[u8]>>, name: &str) -> Result<String, String> {
    // A chart's sheet has no cells.
    let Ok(mut cells) = workbook.worksheet_cells_reader(name) else { return Ok(String::new()) };
    let (mut csv, mut reached) = (String::new(), (0, 0));
    while let Some(cell) = cells.next_cell().map_err(|error| error.to_string())? {
        let ((row, column), text) = (cell.get_position(), text_of(cell.get_value()));
        if text.is_empty() {
            continue;
        }
        if column > MOST_COLUMNS
            || row > MOST_ROWS
            || (row, column) < reached
            || csv.len() as u64 > Options::DEFAULT_MAX_BYTES
        {
            return Err(format!(
                "the sheet {} is too large, or its cells are out of order",
                quote(name)
            ));
        }
        let from = if row > reached.0 { 0 } else { reached.1 };
        csv += &("\r".repeat((row - reached.0) as usize) + &",".repeat((column - from) as usize));
        csv += &format!("\"{}\"", text.replace('"', "\"\"").replace('\r', ""));
        reached = (row, column);
    }
    Ok(csv + "\r")
}

fn text_of(value: &DataRef) -> String {
    match value {
        DataRef::DateTime(time) if time.is_datetime() => {
            let (year, month, day, hour, minute, second, _) = time.to_ymd_hms_milli();
            let (date, clock) = (
                format!("{year}-{month:02}-{day:02}"),
                format!("{hour:02}:{minute:02}:{second:02}"),
            );
            match time.as_f64() {
                days if days < 1.0 => clock,
                days if days.fract() == 0.0 => date,
                _ => format!("{date}T{clock}"),
            }
        }
        other => calamine::Data::from(other.clone()).to_string(),
    }
}
