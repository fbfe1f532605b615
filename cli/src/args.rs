//! The command line.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueHint};
use jmend::{Exactness, Formatter, Options, Rule, Stage};

const AFTER_HELP: &str = "\
Examples:
  llm 'List three rivers as JSON' | jmend          the best reading, as strict JSON
  jmend --report reply.txt                         and each repair, with its source
  args=$(jmend --for-execution call.txt) && run    act only if nothing was guessed
  jmend --schema tool.json call.txt                validate, and repair towards a schema
  jmend --source mail.txt reply.txt                check the values against their source
  jmend --json reply.txt                           the verdict and records as JSON
  jmend --lines < replies.jsonl                    one document a line
  jmend rules cut-off                              what a rule means

Exit status:
  0  done; with --for-execution, the value is safe to act on
  1  --check: a repair is needed
  2  wrong usage, or an I/O failure
  3  no value found
  4  the value fails the schema or a check
  5  the gate refused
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
}

#[derive(Args)]
pub struct Repair {
    /// The text to repair; standard input if absent or -
    #[arg(value_hint = ValueHint::FilePath)]
    pub file: Option<PathBuf>,

    /// Print the value only if every repair is cosmetic and there is no finding
    #[arg(long, help_heading = "Verdict")]
    pub for_execution: bool,

    /// Print no value; exit 1 if a repair is needed
    #[arg(long, conflicts_with_all = ["output", "in_place"], help_heading = "Verdict")]
    pub check: bool,

    /// Count a lossy rule or a finding as cosmetic (code or name; repeatable)
    #[arg(long, value_name = "RULE", value_parser = rule, value_delimiter = ',', help_heading = "Verdict")]
    pub allow: Vec<Rule>,

    /// Count a cosmetic rule as lossy (code or name; repeatable)
    #[arg(long, value_name = "RULE", value_parser = rule, value_delimiter = ',', help_heading = "Verdict")]
    pub deny: Vec<Rule>,

    /// Validate against this JSON Schema or tool definition, and repair towards it
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, help_heading = "Checks")]
    pub schema: Option<PathBuf>,

    /// Only validate; the schema changes nothing
    #[arg(long, requires = "schema", conflicts_with = "coerce", help_heading = "Checks")]
    pub no_coerce: bool,

    /// Switch on a lossy schema repair (code or name; repeatable)
    #[arg(long, value_name = "RULE", value_parser = schema_rule, value_delimiter = ',', requires = "schema", help_heading = "Checks")]
    pub coerce: Vec<Rule>,

    /// Require the value's numbers, dates, identifiers and addresses to be in this text
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, help_heading = "Checks")]
    pub source: Option<PathBuf>,

    /// Run the checks in this TOML file
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, help_heading = "Checks")]
    pub checks: Option<PathBuf>,

    /// Treat each line as its own document, and answer it with one line
    #[arg(long, conflicts_with_all = ["all", "indent"], help_heading = "Input")]
    pub lines: bool,

    /// Print every value in the text, one a line
    #[arg(long, help_heading = "Input")]
    pub all: bool,

    /// How deeply containers may nest
    #[arg(long, value_name = "N", default_value_t = Options::DEFAULT_MAX_DEPTH, help_heading = "Input")]
    pub max_depth: usize,

    /// How many bytes a document may have [default: 256 MiB where it must be held whole]
    #[arg(long, value_name = "N", help_heading = "Input")]
    pub max_bytes: Option<u64>,

    /// Show each record and finding on standard error, with its source
    #[arg(long, help_heading = "Output")]
    pub report: bool,

    /// Print the outcome (verdict, value, records, findings, feedback) instead of the value
    #[arg(long, help_heading = "Output")]
    pub json: bool,

    /// Remove the white space between tokens
    #[arg(long, conflicts_with = "indent", help_heading = "Output")]
    pub compact: bool,

    /// Put each item on its own line, indented by N spaces a level
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(..=16), help_heading = "Output")]
    pub indent: Option<u8>,

    /// Write to FILE atomically; a failure leaves the old file whole
    #[arg(short, long, value_name = "FILE", value_hint = ValueHint::FilePath, help_heading = "Output")]
    pub output: Option<PathBuf>,

    /// Replace the file with its repair, but only if the gate passes
    #[arg(long, requires = "file", conflicts_with_all = ["output", "json"], help_heading = "Output")]
    pub in_place: bool,

    /// Do not mention lossy repairs on standard error
    #[arg(short, long, help_heading = "Output")]
    pub quiet: bool,
}

fn rule(text: &str) -> Result<Rule, String> {
    text.parse().map_err(|error| format!("{error}; `jmend rules` lists them"))
}

fn schema_rule(text: &str) -> Result<Rule, String> {
    let is_schema_repair = |rule: &Rule| rule.stage() == Some(Stage::Schema);
    text.parse().ok().filter(is_schema_repair).ok_or_else(|| {
        let lossy = Rule::ALL
            .iter()
            .filter(|rule| is_schema_repair(rule) && rule.exactness() == Some(Exactness::Lossy));
        format!(
            "the lossy schema repairs are {}",
            lossy.map(|rule| rule.name()).collect::<Vec<_>>().join(", ")
        )
    })
}

impl Repair {
    /// The file to read, unless it is standard input.
    pub fn path(&self) -> Option<&std::path::Path> {
        self.file.as_deref().filter(|path| path.as_os_str() != "-")
    }

    /// The most bytes of one document that may be held.
    pub fn held_limit(&self) -> u64 {
        self.max_bytes.unwrap_or(Options::DEFAULT_MAX_BYTES)
    }

    /// Whether nothing can be written before the whole document is read.
    pub fn holds_document(&self) -> bool {
        let verifies = self.schema.is_some() || self.source.is_some() || self.checks.is_some();
        verifies || self.gates() || self.json || self.report || self.all
    }

    pub fn gates(&self) -> bool {
        self.for_execution || self.in_place
    }

    pub fn formatter(&self) -> Option<Formatter> {
        let indented = self.indent.map(|spaces| Formatter::indented(spaces.into()));
        indented.or(self.compact.then(Formatter::compact))
    }
}
