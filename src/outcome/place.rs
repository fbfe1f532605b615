//! Where one record stands in the input, for a caller that needs no whole report.

use super::Outcome;
use super::describe::Describer;
use crate::record::Record;
use crate::rule::Stage;

/// The line and the column that a report gives to `record`, which is one of those of `outcome`.
pub fn line_and_column(outcome: &Outcome, record: &Record) -> (usize, usize) {
    let mut offset = record.span().start as usize;
    // The span of a schema repair is in the first stage's output.
    if record.rule().stage() == Some(Stage::Schema) {
        offset = Describer::new(outcome).in_input(offset..offset).start;
    }
    let position = outcome.origin.advance(&outcome.input, offset);
    (position.line, position.column)
}
