//! The flags of the main command.

use std::path::PathBuf;

use clap::{Args, ValueHint};
use jmend::__private::Formatter;

use super::{Format, Gate, Retries, format};

#[derive(Args)]
pub struct Repair {
    /// The text to repair; standard input if absent or -. --check and --in-place take several
    #[arg(value_hint = ValueHint::FilePath)]
    pub file: Vec<PathBuf>,

    /// Print the value only if every repair is cosmetic and there is no finding
    #[arg(long, help_heading = "Verdict")]
    pub for_execution: bool,

    /// Print no value; exit 1 if a repair is needed
    #[arg(long, conflicts_with_all = ["output", "in_place", "retry_with"], help_heading = "Verdict")]
    pub check: bool,

    #[command(flatten)]
    pub gate: Gate,

    /// The input is a provider's response; take its text, and heed how it ended
    #[arg(long, value_name = "FORMAT", value_parser = format(), ignore_case = true, conflicts_with = "in_place", help_heading = "Input")]
    pub from: Option<Format>,

    /// Treat each line as its own document, and answer it with one line
    #[arg(long, conflicts_with_all = ["all", "indent"], help_heading = "Input")]
    pub lines: bool,

    /// Print every value in the text, one a line
    #[arg(long, conflicts_with_all = ["retry_with", "indent"], help_heading = "Input")]
    pub all: bool,

    /// Show each record and finding on standard error, with its source
    #[arg(long, help_heading = "Output")]
    pub report: bool,

    /// Print the outcome (verdict, value, records, findings, feedback) instead of the value
    #[arg(long, help_heading = "Output")]
    pub json: bool,

    /// Print live events, one a line, as the input arrives; they are for display only
    #[arg(long, help_heading = "Output")]
    #[arg(conflicts_with_all = ["for_execution", "check", "lines", "all", "report", "json", "indent", "output", "in_place", "retry_with"])]
    pub events: bool,

    /// Remove the white space between tokens
    #[arg(long, conflicts_with = "indent", help_heading = "Output")]
    pub compact: bool,

    /// Put each item on its own line, indented by N spaces a level, up to 16
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(..=16), help_heading = "Output")]
    pub indent: Option<u8>,

    /// Write to FILE atomically; a failure leaves the old file whole
    #[arg(short, long, value_name = "FILE", value_hint = ValueHint::FilePath, help_heading = "Output")]
    pub output: Option<PathBuf>,

    /// Replace the file with its repair, but only if the gate passes and no words are lost
    #[arg(long, requires = "file", conflicts_with_all = ["output", "json", "retry_with", "encoding"], help_heading = "Output")]
    pub in_place: bool,

    /// Do not mention lossy repairs on standard error
    #[arg(short, long, help_heading = "Output")]
    pub quiet: bool,

    #[command(flatten)]
    pub retries: Retries,
}

impl Repair {
    /// Whether nothing can be written before the whole document is read.
    pub fn holds_document(&self) -> bool {
        let judges_value =
            self.gates() || self.gate.verifies() || self.retries.retry_with.is_some();
        let shows_report = self.json || self.report;
        judges_value || shows_report || self.from.is_some() || self.all
    }

    pub fn gates(&self) -> bool {
        self.for_execution || self.in_place
    }

    pub fn takes_several_files(&self) -> bool {
        self.check || self.in_place
    }

    pub fn formatter(&self) -> Option<Formatter> {
        match self.indent {
            Some(spaces) => Some(Formatter::indented(spaces.into())),
            None => self.compact.then(Formatter::compact),
        }
    }
}
