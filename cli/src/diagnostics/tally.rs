//! The one line that a lossy repair earns.

use jmend::__private::line_and_column;
use jmend::parts::Record;
use jmend::{Outcome, Rule};

use crate::position::Position;

/// Counts records as they go by.
#[derive(Default)]
pub struct Tally {
    pub records: usize,
    lossy: usize,
    first_lossy: Option<(Rule, Position)>,
}

impl Tally {
    /// `position` is asked for only if this is the first lossy record.
    pub fn add(&mut self, record: &Record, position: impl FnOnce() -> Position) {
        self.records += 1;
        if record.is_lossy() && !record.rule().drops_words() {
            self.lossy += 1;
            self.first_lossy.get_or_insert_with(|| (record.rule(), position()));
        }
    }

    pub fn add_all(&mut self, outcome: &Outcome) {
        for record in outcome.records() {
            self.add(&record, || {
                let (line, column) = line_and_column(outcome, &record);
                Position { line, column }
            });
        }
    }

    pub fn lossy_line(&self) -> Option<String> {
        let (rule, Position { line, column }) = self.first_lossy?;
        let more = match self.lossy - 1 {
            0 => String::new(),
            more => format!(" (and {more} more; see --report)"),
        };
        let message = rule.message();
        Some(format!("lossy repair {rule} at line {line}, column {column}: {message}{more}"))
    }
}
