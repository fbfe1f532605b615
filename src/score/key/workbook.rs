//! A key as an `.xlsx` workbook.

use std::io::Cursor;

use calamine::{DataRef, Reader, Xlsx};

use super::MOST_FIELDS;
use super::sheet::find_header;
use crate::gate::Options;
use crate::json::quote;
use crate::score::Scorer;
use crate::verify::SetupError;

impl Scorer {
    /// The key in an `.xlsx` workbook, as the CSV that [`score`](Self::score) takes. It is the first
    /// sheet that has a header with the id.
    pub fn key_in_workbook(&self, xlsx: &[u8]) -> Result<String, SetupError> {
        let unreadable =
            |cause: String| SetupError::new(format!("the workbook cannot be read: {cause}"));
        let mut workbook =
            Xlsx::new(Cursor::new(xlsx)).map_err(|error| unreadable(error.to_string()))?;
        for name in workbook.sheet_names() {
            let csv = sheet(&mut workbook, &name).map_err(unreadable)?;
            if find_header(&csv, &self.id).is_some() {
                return Ok(csv);
            }
        }
        Err(SetupError::new(format!(
            "no sheet has a header with a column {}; name the id with --id",
            quote(&self.id)
        )))
    }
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
        if column as usize > 2 * MOST_FIELDS
            || row > 1 << 20
            || (row, column) < reached
            || csv.len() as u64 > Options::DEFAULT_MAX_BYTES
        {
            return Err(format!(
                "the sheet {} is too large, or its cells are out of order",
                quote(name)
            ));
        }
        let from = if row > reached.0 { 0 } else { reached.1 };
        csv += &("\n".repeat((row - reached.0) as usize) + &",".repeat((column - from) as usize));
        csv += &format!("\"{}\"", text.replace('"', "\"\""));
        reached = (row, column);
    }
    Ok(csv + "\n")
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
