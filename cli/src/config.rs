//! `--config FILE`: the gate's and the proxy's flags as TOML. They join the command line as flags, so
//! they are checked as any others are.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches, Command, CommandFactory, ValueHint};
use jmend::__private::Scoped;
use jmend::parts::Scope;
use toml::{Spanned, Value};

use crate::args::Cli;
use crate::diagnostics::clip;
use crate::input::Input;
use crate::status::Trouble;

const LONGEST_FILE: u64 = 1 << 20;
/// In characters, where a message quotes a key or a value.
const LONGEST_QUOTE: usize = 60;
const PROXY: &str = "serve";
const WITH_PROXY: [&str; 2] = [PROXY, "run"];
/// The gate's flags that the proxy lacks.
const ONLY_WITHOUT_PROXY: [&str; 2] = ["for-execution", "tools"];
/// The proxy's flags that have another meaning in other commands.
const ONLY_FOR_PROXY: [&str; 2] = ["retries", "ledger"];

/// A command, with the flags that it was given.
struct Invocation<'a> {
    proxy: &'a Command,
    command: &'a Command,
    given: &'a ArgMatches,
    /// The file's own paths start here.
    folder: &'a Path,
}

/// What is wrong in the file.
struct Fault {
    offset: usize,
    cause: String,
}

/// `arguments`, with those of the file that they name.
pub fn merged(mut arguments: Vec<OsString>) -> Result<Vec<OsString>, Trouble> {
    let is_config = |argument: &OsString| argument.as_encoded_bytes().starts_with(b"--config");
    if !arguments.iter().any(is_config) {
        return Ok(arguments);
    }
    // The file may hold a flag that is required. Any other fault is found again by the real parse.
    let mut root = Cli::command().ignore_errors(true);
    let Ok(matches) = root.try_get_matches_from_mut(&arguments) else { return Ok(arguments) };
    root.build();
    let subcommand =
        matches.subcommand().and_then(|(name, given)| Some((root.find_subcommand(name)?, given)));
    let (command, given) = subcommand.unwrap_or((&root, &matches));
    let Ok(Some(path)) = given.try_get_one::<PathBuf>("config") else { return Ok(arguments) };
    let Some(proxy) = root.find_subcommand(PROXY) else { return Ok(arguments) };
    let text = Input::read_text(path, LONGEST_FILE, None, "")?;
    let invocation = Invocation { proxy, command, given, folder: path.parent().unwrap_or(path) };
    let flags = invocation.flags_in(&text).map_err(|Fault { offset, cause }| {
        let line = 1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
        Trouble::Usage(format!(
            "cannot use the config file {}: line {line}: {cause}",
            path.display()
        ))
    })?;
    // After the program's name, and the subcommand's.
    let first_flag = if subcommand.is_some() { 2 } else { 1 };
    arguments.splice(first_flag..first_flag, flags);
    Ok(arguments)
}

impl Invocation<'_> {
    fn flags_in(&self, text: &str) -> Result<Vec<OsString>, Fault> {
        let entries: BTreeMap<Spanned<String>, Value> =
            toml::from_str(text).map_err(|error| Fault {
                offset: error.span().map_or(0, |span| span.start),
                cause: error.message().to_owned(),
            })?;
        let mut flags = Vec::new();
        for (key, value) in entries {
            let name = key.get_ref().replace('_', "-");
            let at_key = |cause| Fault { offset: key.span().start, cause };
            flags.extend(self.flags_for(&name, value).map_err(at_key)?);
        }
        Ok(flags)
    }

    fn flags_for(&self, name: &str, value: Value) -> Result<Vec<OsString>, String> {
        let is_known = flag(self.proxy, name).is_some() || ONLY_WITHOUT_PROXY.contains(&name);
        if !is_known || ["config", "help"].contains(&name) {
            return Err(format!(
                "{:?} is no flag of the gate or the proxy",
                clip(name, LONGEST_QUOTE)
            ));
        }
        // One file may serve several commands, so a flag that this one lacks is no fault.
        let Some(flag) = self.own_flag(name) else { return Ok(Vec::new()) };
        let values = match (flag.get_action(), value) {
            (ArgAction::SetTrue, Value::Boolean(is_set)) => {
                let applies = is_set && !self.overrides(flag);
                return Ok(if applies { vec![format!("--{name}").into()] } else { Vec::new() });
            }
            (ArgAction::SetTrue, _) => return Err(format!("{name} takes true or false")),
            (ArgAction::Append, Value::Array(items)) => items,
            (_, one) => vec![one],
        };
        let mut flags = Vec::new();
        for value in values {
            let text = checked(flag, value).map_err(|cause| format!("{name}: {cause}"))?;
            if !self.overrides(flag) && !self.contradicts(name, &text) {
                let mut written = OsString::from(format!("--{name}="));
                let is_path =
                    matches!(flag.get_value_hint(), ValueHint::FilePath | ValueHint::DirPath);
                written.push(if is_path { self.folder.join(text) } else { text.into() });
                flags.push(written);
            }
        }
        Ok(flags)
    }

    /// The command's flag that the file means by `name`.
    fn own_flag(&self, name: &str) -> Option<&Arg> {
        let has_proxy = WITH_PROXY.contains(&self.command.get_name());
        if ONLY_FOR_PROXY.contains(&name) && !has_proxy {
            return None;
        }
        flag(self.command, name)
    }

    /// Whether the command line has this flag, or one that rules it out. A list adds to the file's.
    fn overrides(&self, flag: &Arg) -> bool {
        let is_given = |arg: &&Arg| {
            self.given.value_source(arg.get_id().as_str()) == Some(ValueSource::CommandLine)
        };
        let excludes =
            |one: &Arg, other: &Arg| self.command.get_arg_conflicts_with(one).contains(&other);
        let own = self
            .command
            .get_arguments()
            .filter(|arg| !matches!(arg.get_action(), ArgAction::Help | ArgAction::Version));
        let is_list = matches!(flag.get_action(), ArgAction::Append);
        own.filter(is_given).any(|given| {
            let replaces = given == flag && !is_list;
            // `--upstream` excludes the flags that the proxy lacks, only so that they are an error.
            let may_rule_out = given.get_long() != Some("upstream");
            replaces || (may_rule_out && (excludes(given, flag) || excludes(flag, given)))
        })
    }

    /// Whether the command line denies what the file allows, or the other way round.
    fn contradicts(&self, name: &str, value: &str) -> bool {
        let opposite = match name {
            "allow" => "deny",
            "deny" => "allow",
            _ => return false,
        };
        let Ok(own) = value.parse::<Scoped>() else { return false };
        let mut given = self.given.get_many::<Scoped>(opposite).into_iter().flatten();
        given.any(|given| {
            let denial = if name == "deny" { &own } else { given };
            // The library takes no allowance beside a denial that holds everywhere.
            let denies_everywhere = denial.scope == Scope::default();
            given.rule == own.rule && (given.scope == own.scope || denies_everywhere)
        })
    }
}

fn flag<'c>(command: &'c Command, name: &str) -> Option<&'c Arg> {
    command.get_arguments().find(|arg| arg.get_long() == Some(name))
}

/// The text of a value that `flag` takes.
fn checked(flag: &Arg, value: Value) -> Result<String, String> {
    let text = match value {
        Value::String(text) => text,
        Value::Integer(_) | Value::Float(_) => value.to_string(),
        other => return Err(format!("it takes no {}", other.type_str())),
    };
    let alone = Arg::new("value")
        .value_parser(flag.get_value_parser().clone())
        .value_delimiter(flag.get_value_delimiter())
        .ignore_case(flag.is_ignore_case_set());
    if let Err(error) = Command::new("").arg(alone).try_get_matches_from(["", "--", &text]) {
        let cause = std::error::Error::source(&error).map(|cause| format!(": {cause}"));
        let value = clip(&text, LONGEST_QUOTE);
        return Err(format!("{value:?} cannot be used{}", cause.unwrap_or_default()));
    }
    Ok(text)
}
