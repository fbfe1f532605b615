//! The flags of `jmend calls`.

use std::path::PathBuf;

use clap::{Args, ValueHint};

use super::{Format, Gate, format};

const AFTER_HELP: &str = "\
Examples:
  curl -sN ... | jmend calls --tools request.json   each call as a line, or nothing
  jmend calls --json response.sse                   the verdict and feedback on each call
  jmend calls --in-text reply.txt                   calls that the model wrote as text

Exit status:
  0  run the calls that were printed
  2  wrong usage, an I/O failure, or input in no known format
  3  the response ended normally, with no call
  5  a call was refused, or the response did not end normally
  6  a limit was passed";

#[derive(Args)]
#[command(after_help = AFTER_HELP)]
pub struct Calls {
    /// The response, streamed or whole; standard input if absent or -
    #[arg(value_hint = ValueHint::FilePath)]
    pub file: Option<PathBuf>,

    /// The tools that may be called: a tool list, a request body, or an MCP tools/list result
    #[arg(long, value_name = "FILE", conflicts_with = "schema", value_hint = ValueHint::FilePath)]
    pub tools: Option<PathBuf>,

    /// Also read calls that are written in the text; the input may then be bare text
    #[arg(long)]
    pub in_text: bool,

    /// Require this format
    #[arg(long, value_name = "FORMAT", value_parser = format(), ignore_case = true, default_value = "auto")]
    pub from: Format,

    /// Print the whole response (provider, end, text, calls), whatever the verdict
    #[arg(long)]
    pub json: bool,

    #[command(flatten)]
    pub gate: Gate,
}
