//! Tables for people. Their cells can hold text from the input, so each is made harmless.

use std::io::Write;

use tabwriter::TabWriter;

use crate::diagnostics::clip;

const LONGEST_CELL: usize = 160;

pub fn table(header: &[&str], rows: impl Iterator<Item = Vec<String>>) -> String {
    let cell = |text: &String| clip(text, LONGEST_CELL);
    let header = (!header.is_empty()).then(|| header.iter().map(|&name| name.to_owned()).collect());
    let mut writer = TabWriter::new(Vec::new());
    for row in header.into_iter().chain(rows) {
        // Writing to memory cannot fail.
        let _ = writeln!(writer, "{}", row.iter().map(cell).collect::<Vec<_>>().join("\t"));
    }
    let aligned = writer.into_inner().unwrap_or_default();
    String::from_utf8_lossy(&aligned)
        .lines()
        .map(|line| line.trim_end().to_owned() + "\n")
        .collect()
}

pub fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}
