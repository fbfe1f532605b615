//! Tables for people. Their cells can hold text from the input, so each is made harmless.

use std::io::Write;

use tabwriter::TabWriter;

use crate::diagnostics::clip;

const LONGEST_CELL: usize = 160;

/// An empty `header` takes no line.
pub fn table(header: &[&str], rows: impl Iterator<Item = Vec<String>>) -> String {
    let mut writer = TabWriter::new(Vec::new());
    if !header.is_empty() {
        write_row(&mut writer, header);
    }
    for row in rows {
        write_row(&mut writer, &row);
    }
    let aligned = writer.into_inner().unwrap_or_default();
    String::from_utf8_lossy(&aligned)
        .lines()
        .map(|line| line.trim_end().to_owned() + "\n")
        .collect()
}

fn write_row(writer: &mut impl Write, cells: &[impl AsRef<str>]) {
    let cells = Vec::from_iter(cells.iter().map(|cell| clip(cell.as_ref(), LONGEST_CELL)));
    // Writing to memory cannot fail.
    let _ = writeln!(writer, "{}", cells.join("\t"));
}

pub fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}
