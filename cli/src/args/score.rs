//! The flags of `jmend score`.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser as Named, TypedValueParser};
use clap::{Args, ValueHint};
use jmend::score::{DateOrder, DecimalMark};

use super::Gate;

const AFTER_HELP: &str = "\
Each row of a run holds the id and either \"parsed\" or \"value\" (an object, or null for a failed
call) or the raw \"text\".

Examples:
  jmend score --key answers.csv run.jsonl
  jmend score --key answers.csv --id invoice --ignore notes --html scores.html a.jsonl b.jsonl

Exit status:
  0  every run meets the bar in every field
  1  a field misses it, or is skipped
  2  wrong usage, an unusable key or run, or an I/O failure";

#[derive(Args)]
#[command(after_help = AFTER_HELP)]
pub struct Score {
    /// The runs to score, as JSON Lines; - is standard input
    #[arg(value_name = "RUN", required = true, value_hint = ValueHint::FilePath)]
    pub runs: Vec<PathBuf>,

    /// The right answers, as CSV, JSON Lines or an .xlsx workbook
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub key: PathBuf,

    /// The field that identifies a row
    #[arg(long, value_name = "FIELD", default_value = "id")]
    pub id: String,

    /// Leave out a column of the key (repeatable)
    #[arg(long, value_name = "FIELD", value_delimiter = ',')]
    pub ignore: Vec<String>,

    /// How many of a field's cells must be right, such as 19/20, 0.95 or 95%
    #[arg(long, value_name = "SHARE", default_value = "19/20", value_parser = share, help_heading = "Bar")]
    pub bar: Share,

    /// How many spurious values a field may have
    #[arg(long, value_name = "N", default_value_t = 0, help_heading = "Bar")]
    pub max_spurious: usize,

    /// Let a run pass although it skips a field
    #[arg(long, help_heading = "Bar")]
    pub allow_skip: bool,

    /// Compare this field's lists as sets (repeatable)
    #[arg(long, value_name = "FIELD", value_delimiter = ',', help_heading = "Comparing")]
    pub as_set: Vec<String>,

    /// How to read 03/04/2026
    #[arg(long, value_name = "ORDER", value_parser = Named::new(["day-first", "month-first"]).try_map(by_name::<DateOrder>), help_heading = "Comparing")]
    pub dates: Option<DateOrder>,

    /// Which mark is the decimal one in 1,200 and 1.200
    #[arg(long, value_name = "MARK", value_parser = Named::new(["point", "comma"]).try_map(by_name::<DecimalMark>), help_heading = "Comparing")]
    pub decimal: Option<DecimalMark>,

    /// The fields' own normalising rules, in TOML
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, help_heading = "Comparing")]
    pub normalise: Option<PathBuf>,

    /// Print the scores as JSON, with every wrong cell
    #[arg(long, help_heading = "Output")]
    pub json: bool,

    /// Also write the scores as one self-contained page
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, help_heading = "Output")]
    pub html: Option<PathBuf>,

    /// How many of each run's worst documents to list
    #[arg(long, value_name = "N", default_value_t = 20, help_heading = "Output")]
    pub worst: usize,

    #[command(flatten)]
    pub gate: Gate,
}

/// A fraction, since 0.95 times 20 is not quite 19 in floating point.
#[derive(Clone, Copy)]
pub struct Share {
    pub right: u32,
    pub of: u32,
}

fn by_name<T: serde::de::DeserializeOwned>(name: String) -> serde_json::Result<T> {
    serde_json::from_value(name.into())
}

fn share(text: &str) -> Result<Share, String> {
    match fraction(text) {
        Some(share) if share.of > 0 && share.right <= share.of => Ok(share),
        _ => Err("give a share up to 1, such as 19/20, 0.95 or 95%".to_owned()),
    }
}

/// `0.955` and `95.5%` are both 955 of 1,000.
fn fraction(text: &str) -> Option<Share> {
    if let Some((right, of)) = text.split_once('/') {
        return Some(Share { right: right.trim().parse().ok()?, of: of.trim().parse().ok()? });
    }
    let (number, scale) = match text.strip_suffix('%') {
        Some(number) => (number, 100),
        None => (text, 1),
    };
    let (whole, decimals) = number.split_once('.').unwrap_or((number, ""));
    Some(Share {
        right: [whole, decimals].concat().parse().ok()?,
        of: 10u32.checked_pow(decimals.len() as u32)?.checked_mul(scale)?,
    })
}
