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
const PROXY: &str = "serve";
const WITH_PROXY: [&str; 2] = [PROXY, "run"];
/// The gate's flags that the proxy lacks.
const ONLY_WITHOUT_PROXY: [&str; 2] = ["for-execution", "tools"];
/// Elsewhere these mean something else than they do to the proxy.
const ONLY_FOR_PROXY: [&str; 2] = ["retries", "ledger"];

/// A command, with the flags that it was given.
struct Invocation<'a> {
    proxy: &'a Command,
    command: &'a Command,
    given: &'a ArgMatches,
    /// The file's own paths start here.
    folder: &'a Path,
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
    let named =
        matches.subcommand().and_then(|(name, given)| Some((root.find_subcommand(name)?, given)));
    let (command, given) = named.unwrap_or((&root, &matches));
    let (Ok(Some(path)), Some(proxy)) =
        (given.try_get_one::<PathBuf>("config"), root.find_subcommand(PROXY))
    else {
        return Ok(arguments);
    };
    let text = Input::read_text(path, LONGEST_FILE, None, "")?;
    let invocation = Invocation { proxy, command, given, folder: path.parent().unwrap_or(path) };
    let flags = invocation.flags_in(&text).map_err(|(at, cause)| {
        let line = 1 + text.bytes().take(at).filter(|&byte| byte == b'\n').count();
        Trouble::Usage(format!(
            "cannot use the config file {}: line {line}: {cause}",
            path.display()
        ))
    })?;
    let first_flag = 1 + usize::from(named.is_some());
    arguments.splice(first_flag..first_flag, flags);
    Ok(arguments)
}

impl Invocation<'_> {
    /// A fault comes with where it is.
    fn flags_in(&self, text: &str) -> Result<Vec<OsString>, (usize, String)> {
        let entries: BTreeMap<Spanned<String>, Value> = toml::from_str(text).map_err(|error| {
            (error.span().map_or(0, |span| span.start), error.message().to_owned())
        })?;
        let mut flags = Vec::new();
        for (key, value) in entries {
            let name = key.get_ref().replace('_', "-");
            flags.extend(self.flags_for(&name, value).map_err(|cause| (key.span().start, cause))?);
        }
        Ok(flags)
    }

    fn flags_for(&self, name: &str, value: Value) -> Result<Vec<OsString>, String> {
        let is_known = flag(self.proxy, name).is_some() || ONLY_WITHOUT_PROXY.contains(&name);
        if !is_known || ["config", "help"].contains(&name) {
            return Err(format!("{:?} is no flag of the gate or the proxy", clip(name, 60)));
        }
        let is_for_proxy =
            ONLY_FOR_PROXY.contains(&name) && !WITH_PROXY.contains(&self.command.get_name());
        // One file may serve several commands.
        let Some(flag) = flag(self.command, name).filter(|_| !is_for_proxy) else {
            return Ok(Vec::new());
        };
        let values = match (flag.get_action(), value) {
            (ArgAction::SetTrue, Value::Boolean(is_set)) => {
                return Ok(Vec::from_iter(
                    (is_set && !self.overrides(flag)).then(|| format!("--{name}").into()),
                ));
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
        own.filter(is_given).any(|given| {
            given == flag && !matches!(flag.get_action(), ArgAction::Append)
                || given.get_long() != Some("upstream")
                    && (excludes(given, flag) || excludes(flag, given))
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
        // The library takes no allowance beside a denial that holds everywhere.
        let is_total = |denial: &Scoped| denial.scope == Scope::default();
        given.any(|given| {
            let denial = if name == "deny" { &own } else { given };
            given.rule == own.rule && (given.scope == own.scope || is_total(denial))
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
    let parsed = Command::new("").arg(alone).try_get_matches_from(["", "--", &text]);
    parsed.map(|_| text.clone()).map_err(|error| {
        let cause = std::error::Error::source(&error).map(|cause| format!(": {cause}"));
        format!("{:?} cannot be used{}", clip(&text, 60), cause.unwrap_or_default())
    })
}
