//! The flags for asking the model again.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, ValueHint};
use jmend::Options;

/// Some decades are as good as for ever, and can still be added to the time of day.
const LONGEST_WAIT: Duration = Duration::from_secs(1 << 30);

#[derive(Args)]
pub struct Retries {
    /// On a refusal, run this shell command with a new prompt on its input, and take its reply
    #[arg(long, value_name = "COMMAND", value_hint = ValueHint::CommandString, help_heading = "Retry")]
    pub retry_with: Option<String>,

    /// How many more times to ask, at most
    #[arg(
        long,
        value_name = "N",
        default_value_t = Options::DEFAULT_RETRIES,
        requires = "retry_with",
        help_heading = "Retry"
    )]
    pub retries: usize,

    /// How long the command may take for one reply
    #[arg(long, value_name = "SECONDS", default_value = "120", value_parser = seconds, requires = "retry_with", help_heading = "Retry")]
    pub retry_timeout: Duration,

    /// The prompt that the first reply answered; each new prompt starts with it
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, requires = "retry_with", help_heading = "Retry")]
    pub prompt: Option<PathBuf>,
}

pub fn seconds(text: &str) -> Result<Duration, String> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    match duration {
        Some(duration) if !duration.is_zero() => Ok(duration.min(LONGEST_WAIT)),
        _ => Err("give a number of seconds above 0".to_owned()),
    }
}
