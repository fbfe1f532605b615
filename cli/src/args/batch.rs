//! The flags of `jmend batch` and `jmend ledger`.

use std::num::{NonZeroU32, NonZeroUsize};
use std::path::PathBuf;

use clap::{Args, ValueEnum, ValueHint};

use super::{Format, Gate, Retries, format};

const AFTER_HELP: &str = "\
A row is an object such as {\"id\": 1, \"text\": \"the model's reply\"}, which may have its own
\"source\", \"locale\" and \"prompt\", or a line of a provider's batch output. A FIELD may also be
a JSON Pointer.

Examples:
  jmend batch replies.jsonl --schema order.json --dead-letter failed.jsonl > orders.jsonl
  jmend batch replies.jsonl --retry-with 'llm -m MODEL' --ledger runs.db -o orders.jsonl

Exit status:
  0  every row was accepted
  1  some rows were not
  2  wrong usage, an unusable ledger, or an I/O failure
  6  a line over --max-bytes would be lost from the input file";

#[derive(Args)]
#[command(after_help = AFTER_HELP)]
pub struct Batch {
    /// The rows: JSON Lines, a .json array, .csv, any of these as .gz, or a folder; standard input if absent or -
    #[arg(value_hint = ValueHint::AnyPath)]
    pub file: Option<PathBuf>,

    /// The field that identifies a row [default: id, or custom_id in a provider's output]
    #[arg(long, value_name = "FIELD")]
    pub id: Option<String>,

    /// The field that holds the reply
    #[arg(long, value_name = "FIELD", default_value = "text")]
    pub text: String,

    /// The field that holds the row's source [default: source]
    #[arg(long, value_name = "FIELD")]
    pub source_field: Option<String>,

    /// Copy this field into the accepted row (repeatable)
    #[arg(long, value_name = "FIELD", value_delimiter = ',')]
    pub keep: Vec<String>,

    /// How the rows are written, whatever the file's name
    #[arg(long, value_name = "FORMAT", ignore_case = true, help_heading = "Input")]
    pub format: Option<RowFormat>,

    /// Each row's text is a provider's response; take its text, and heed how it ended
    #[arg(long, value_name = "FORMAT", value_parser = format(), ignore_case = true, help_heading = "Input")]
    pub from: Option<Format>,

    /// Write the accepted rows to FILE, atomically
    #[arg(short, long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub output: Option<PathBuf>,

    /// Write every other row to FILE, atomically [default: standard error]
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub dead_letter: Option<PathBuf>,

    /// Record the run in this SQLite file, and take finished retries from it
    #[arg(long, value_name = "DB", value_hint = ValueHint::FilePath)]
    pub ledger: Option<PathBuf>,

    /// Show no progress and no summary
    #[arg(short, long)]
    pub quiet: bool,

    /// A batch always gates; this is accepted so that the same flags serve both commands
    #[arg(long, hide = true)]
    pub for_execution: bool,

    #[command(flatten)]
    pub gate: Gate,

    #[command(flatten)]
    pub retries: Retries,

    /// How many retry commands may run at once
    #[arg(
        long,
        value_name = "N",
        default_value = "4",
        requires = "retry_with",
        help_heading = "Retry"
    )]
    pub retry_jobs: NonZeroUsize,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum RowFormat {
    Jsonl,
    /// One array, or else JSON Lines
    Json,
    Csv,
    Xlsx,
}

impl Batch {
    pub fn source_field(&self) -> &str {
        self.source_field.as_deref().unwrap_or("source")
    }

    pub fn asks_again(&self) -> bool {
        self.retries.retry_with.is_some() && self.retries.retries > 0
    }
}

#[derive(Args)]
pub struct Ledger {
    /// The ledger of some batches or proxies
    #[arg(value_name = "DB", value_hint = ValueHint::FilePath)]
    pub file: PathBuf,

    /// How many of the latest runs to cover
    #[arg(long, value_name = "N", default_value = "10")]
    pub runs: NonZeroU32,

    /// Print the same as JSON
    #[arg(long)]
    pub json: bool,
}
