//! The flags that every command with a gate has.

use std::path::PathBuf;

use clap::{Args, ValueHint};
use encoding_rs::Encoding;
use jmend::__private::Scoped;
use jmend::parts::{Exactness, ScopeError, Stage};
use jmend::{Options, Rule};

#[derive(Args)]
pub struct Gate {
    /// Count a lossy rule or a finding as cosmetic, and switch it on; a scope is TOOL, /PATH or TOOL/PATH
    #[arg(long, value_name = "RULE[@SCOPE]", value_parser = scoped, value_delimiter = ',', help_heading = "Verdict")]
    pub allow: Vec<Scoped>,

    /// Count a cosmetic rule as lossy; a scope is TOOL, /PATH or TOOL/PATH
    #[arg(long, value_name = "RULE[@SCOPE]", value_parser = scoped, value_delimiter = ',', help_heading = "Verdict")]
    pub deny: Vec<Scoped>,

    /// Read the gate's and the proxy's flags from this TOML file; those given here win
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, help_heading = "Verdict")]
    pub config: Option<PathBuf>,

    /// Validate against this JSON Schema or tool definition, and repair towards it
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, help_heading = "Checks")]
    pub schema: Option<PathBuf>,

    /// Only validate; the schema changes nothing
    #[arg(long, conflicts_with = "coerce", help_heading = "Checks")]
    pub no_coerce: bool,

    /// Switch on a lossy schema repair, which the gate still refuses (code or name; repeatable)
    #[arg(long, value_name = "RULE", value_parser = schema_rule, value_delimiter = ',', help_heading = "Checks")]
    pub coerce: Vec<Rule>,

    /// Require the value's numbers, dates, identifiers and addresses to be in this text
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, help_heading = "Checks")]
    pub source: Option<PathBuf>,

    /// How the source writes numbers and dates, such as de-DE or en-IN
    #[arg(long, value_name = "TAG", help_heading = "Checks")]
    pub locale: Option<String>,

    /// Run the checks in this TOML file
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, help_heading = "Checks")]
    pub checks: Option<PathBuf>,

    /// The encoding of a source, a key or a batch's rows, or else of the input, such as windows-1252
    #[arg(long, value_name = "LABEL", value_parser = encoding, help_heading = "Input")]
    pub encoding: Option<&'static Encoding>,

    /// How deeply containers may nest
    #[arg(long, value_name = "N", default_value_t = Options::DEFAULT_MAX_DEPTH, help_heading = "Input")]
    pub max_depth: usize,

    /// How many bytes a document may have [default: 256 MiB where it must be held whole]
    #[arg(long, value_name = "N", help_heading = "Input")]
    pub max_bytes: Option<u64>,
}

impl Gate {
    /// The most bytes of one document that may be held.
    pub fn held_limit(&self) -> u64 {
        self.max_bytes.unwrap_or(Options::DEFAULT_MAX_BYTES)
    }

    /// A small `--max-bytes` is about the documents, not about the files that flags name.
    pub fn file_limit(&self) -> u64 {
        self.held_limit().max(Options::DEFAULT_MAX_BYTES)
    }

    /// A reply comes from a model in UTF-8, so beside a source the encoding is the source's alone.
    pub fn input_encoding(&self) -> Option<&'static Encoding> {
        if self.source.is_some() { None } else { self.encoding }
    }

    pub fn verifies(&self) -> bool {
        self.schema.is_some() || self.source.is_some() || self.checks.is_some()
    }
}

fn encoding(label: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label_no_replacement(label.as_bytes())
        .ok_or("give a label such as windows-1252, shift_jis, gbk, euc-kr or utf-16le")
}

pub fn rule(text: &str) -> Result<Rule, String> {
    text.parse().map_err(|error| format!("{error}; `jmend rules` lists them"))
}

fn scoped(text: &str) -> Result<Scoped, String> {
    text.parse().map_err(|error| match error {
        ScopeError::Rule(_) => format!("{error}; `jmend rules` lists them"),
        _ => error.to_string(),
    })
}

fn schema_rule(text: &str) -> Result<Rule, String> {
    let is_schema_repair = |rule: &Rule| rule.stage() == Some(Stage::Schema);
    if let Ok(rule) = text.parse()
        && is_schema_repair(&rule)
    {
        return Ok(rule);
    }
    let is_lossy = |rule: &Rule| rule.exactness() == Some(Exactness::Lossy);
    let lossy = Rule::ALL.iter().filter(|rule| is_schema_repair(rule) && is_lossy(rule));
    let names = Vec::from_iter(lossy.map(|rule| rule.name()));
    Err(format!("the lossy schema repairs are {}", names.join(", ")))
}
