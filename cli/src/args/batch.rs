//! The flags of `jmend batch` and `jmend ledger`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Args, ValueHint};

use super::{Gate, Retries};

const AFTER_HELP: &str = "\
Each line of the input is a row such as {\"id\": 1, \"text\": \"the model's reply\"}, which may have its
own \"source\" and \"prompt\", or a line of OpenAI's or Anthropic's batch output.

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
    /// The rows, as JSON Lines; standard input if absent or -
    #[arg(value_hint = ValueHint::FilePath)]
    pub file: Option<PathBuf>,

    /// The field that identifies a row [default: id, or custom_id in a provider's output]
    #[arg(long, value_name = "FIELD")]
    pub id: Option<String>,

    /// The field that holds the reply
    #[arg(long, value_name = "FIELD", default_value = "text")]
    pub text: String,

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

#[derive(Args)]
pub struct Ledger {
    /// The ledger of some batches or proxies
    #[arg(value_name = "DB", value_hint = ValueHint::FilePath)]
    pub file: PathBuf,

    /// How many of the latest runs to cover
    #[arg(long, value_name = "N", default_value = "10")]
    pub runs: std::num::NonZeroU32,

    /// Print the same as JSON
    #[arg(long)]
    pub json: bool,
}
