//! The command line.

mod batch;
mod calls;
mod gate;
mod repair;
mod retries;
mod score;
mod serve;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Parser, Subcommand};
use jmend::{Provider, Rule};

pub use batch::{Batch, Ledger, RowFormat};
pub use calls::Calls;
pub use gate::Gate;
use gate::rule;
pub use repair::Repair;
pub use retries::Retries;
pub use score::Score;
pub use serve::{OnRefusal, Proxy, Run, Serve};

const AFTER_HELP: &str = "\
Examples:
  llm 'List three rivers as JSON' | jmend          the best reading, as strict JSON
  jmend --report reply.txt                         and each repair, with its source
  args=$(jmend --for-execution call.txt) && run    act only if nothing was guessed
  jmend --schema tool.json call.txt                validate, and repair towards a schema
  jmend --source mail.txt reply.txt                check the values against their source
  jmend --json reply.txt                           the verdict and records as JSON
  jmend --lines < replies.jsonl                    one document a line
  curl -N ... | jmend --from auto --events         show a value while it arrives
  curl -N ... | jmend calls --tools tools.json     print only calls that are safe to run
  jmend --retry-with 'llm' reply.txt               on a refusal, ask the model again
  jmend rules cut-off                              what a rule means

Exit status:
  0  done; with --for-execution, the value is safe to act on
  1  --check: a repair is needed
  2  wrong usage, or an I/O failure
  3  no value found
  4  the value fails the schema or a check
  5  the gate refused: a guess, a finding, or a response that did not end normally
  6  a limit was passed";

/// Repairs the JSON that a language model wrote, and says whether it is safe to act on.
#[derive(Parser)]
#[command(name = "jmend", version, after_help = AFTER_HELP, args_conflicts_with_subcommands = true)]
#[command(disable_help_subcommand = true, max_term_width = 100)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,

    #[command(flatten)]
    pub repair: Repair,
}

#[derive(Subcommand)]
pub enum Command {
    /// Print the tool calls in a provider's response, if all of them are safe to run
    Calls(Box<Calls>),
    /// Gate many replies: print the accepted rows, and keep the others as dead letters
    Batch(Box<Batch>),
    /// Stand between an agent and its model server, and gate every tool call
    Serve(Box<Serve>),
    /// Run an agent with the proxy in front of its model server
    Run(Box<Run>),
    /// Show what is going wrong in the runs that a ledger has recorded
    Ledger(Ledger),
    /// Score extractions per field against an answer key
    Score(Box<Score>),
    /// List the rules, or explain one
    Rules {
        /// A code or a name, such as R030 or cut-off
        #[arg(value_parser = rule)]
        rule: Option<Rule>,

        /// Print the reference page in Markdown
        #[arg(long, conflicts_with = "rule")]
        markdown: bool,
    },
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
    /// Print the man page
    Man,
}

/// A provider's format, or `None` to detect it.
#[derive(Clone, Copy)]
pub struct Format(pub Option<Provider>);

fn format() -> impl TypedValueParser<Value = Format> {
    let names = Provider::ALL.iter().map(|provider| provider.name());
    PossibleValuesParser::new(std::iter::once("auto").chain(names))
        .map(|name| Format(name.parse().ok()))
}
