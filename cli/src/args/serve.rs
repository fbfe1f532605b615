//! The flags of `jmend serve` and `jmend run`.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Arg, Args, ValueEnum, ValueHint};

use super::Gate;
use super::retries::seconds;

const AFTER_HELP: &str = "\
It gates the protocols of OpenAI, Anthropic, Gemini and Ollama. Schemas come from each request.
Other requests pass through, unless they offer tools.

Examples:
  jmend serve --upstream http://127.0.0.1:8080 --in-text
  OPENAI_BASE_URL=http://127.0.0.1:8377/v1 my-agent

Exit status:
  0  stopped by SIGTERM or SIGINT
  2  wrong usage, an unusable ledger, or an address that cannot be listened on";

const AFTER_HELP_OF_RUN: &str = "\
It sets OPENAI_BASE_URL, ANTHROPIC_BASE_URL, OLLAMA_HOST and GOOGLE_GEMINI_BASE_URL for the command.
Each leads through the gate to that variable's earlier value, or else to its provider's default.

Examples:
  jmend run --in-text -- qwen -p 'tidy the build folder'
  jmend run --log jmend.log -- claude

Exit status:
  The command's own, or 2 for wrong usage, 126 if it cannot be run, and 127 if it is not found";

/// Takes away the gate's flags that the proxy has no use for: each request brings its own schemas,
/// and has no source. They are made to conflict with `required`, an argument that is always given.
fn unavailable(flag: Arg, required: &'static str) -> Arg {
    match flag.get_id().as_str() {
        "schema" | "source" | "checks" | "locale" | "encoding" => {
            flag.hide(true).conflicts_with(required)
        }
        _ => flag,
    }
}

#[derive(Args)]
#[command(after_help = AFTER_HELP, mut_args = |flag| unavailable(flag, "upstream"))]
pub struct Serve {
    /// The model server; each request's path and query are appended to it
    #[arg(long, value_name = "URL", value_hint = ValueHint::Url)]
    pub upstream: jmend_serve::Address,

    /// Where to listen; port 0 picks a free one
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1:8377")]
    pub listen: String,

    #[command(flatten)]
    pub proxy: Proxy,
}

#[derive(Args)]
#[command(after_help = AFTER_HELP_OF_RUN, mut_args = |flag| unavailable(flag, "command"))]
pub struct Run {
    /// The model server for every protocol, in place of those that the variables name
    #[arg(long, value_name = "URL", value_hint = ValueHint::Url)]
    pub upstream: Option<jmend_serve::Address>,

    #[command(flatten)]
    pub proxy: Proxy,

    /// The agent, and its arguments
    #[arg(required = true, trailing_var_arg = true, value_name = "COMMAND", value_hint = ValueHint::CommandWithArguments)]
    pub command: Vec<OsString>,
}

#[derive(Args)]
pub struct Proxy {
    /// Turn calls that the model wrote in its text into real calls
    #[arg(long)]
    pub in_text: bool,

    /// On a refusal, how many more times to ask, with the feedback
    #[arg(long, value_name = "N", default_value_t = jmend::Options::DEFAULT_RETRIES)]
    pub retries: usize,

    /// What the client gets when the last attempt's calls are refused
    #[arg(long, value_name = "WHAT", default_value = "stand-in", ignore_case = true)]
    pub on_refusal: OnRefusal,

    /// Change nothing; only log and record what would have happened
    #[arg(long)]
    pub observe: bool,

    /// Record the verdicts in this SQLite file
    #[arg(long, value_name = "DB", value_hint = ValueHint::FilePath)]
    pub ledger: Option<PathBuf>,

    /// Add the log to this file
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub log: Option<PathBuf>,

    /// Keep each reply with a refused call in this folder, with its raw arguments
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub capture: Option<PathBuf>,

    /// Let requests with tools through on this path, whose calls cannot be gated; * is a wildcard
    #[arg(long, value_name = "PATH", value_delimiter = ',')]
    pub ungated: Vec<String>,

    /// On loopback, take requests for this Host too, such as host.docker.internal; * is a wildcard
    #[arg(long, value_name = "HOST", value_delimiter = ',')]
    pub allow_host: Vec<String>,

    /// On loopback, take requests from this Origin too, such as app://obsidian.md; * is a wildcard
    #[arg(long, value_name = "ORIGIN", value_delimiter = ',')]
    pub allow_origin: Vec<String>,

    /// How many bytes all open requests may hold together; past that, one waits or gets status 503
    #[arg(long, value_name = "N", default_value_t = 512 << 20, help_heading = "Limits")]
    pub max_memory_bytes: usize,

    /// How many bytes a request's body may have
    #[arg(long, value_name = "N", default_value_t = 64 << 20, help_heading = "Limits")]
    pub max_request_bytes: usize,

    /// How many bytes may be held for one response
    #[arg(long, value_name = "N", default_value_t = 64 << 20, help_heading = "Limits")]
    pub max_held_bytes: usize,

    /// How long a client may take to send or read its next bytes, and the upstream to accept
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = seconds, help_heading = "Limits")]
    pub stall_timeout: Duration,

    /// How long the upstream may say nothing
    #[arg(long, value_name = "SECONDS", default_value = "3600", value_parser = seconds, help_heading = "Limits")]
    pub upstream_timeout: Duration,

    /// How often a quiet stream gets a sign of life
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = seconds, help_heading = "Limits")]
    pub keep_alive: Duration,

    #[command(flatten)]
    pub gate: Gate,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum OnRefusal {
    /// A call to a tool that does not exist, so the agent goes on
    StandIn,
    /// An error, or a token limit's ending for a cut
    Error,
}
