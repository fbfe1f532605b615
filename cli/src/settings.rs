//! Turns flags, and the files that they name, into the library's options.

use std::path::Path;

use jmend::{Checks, Options, Schema, SetupError, Source, Tools};

use crate::args::{Gate, Retries};
use crate::input::Input;
use crate::status::Trouble;

pub fn options(args: &Gate) -> Result<Options, Trouble> {
    need_schema(args).and_then(|()| options_for_tools(args))
}

/// For calls, which have their schemas from their tools.
pub fn options_for_tools(args: &Gate) -> Result<Options, Trouble> {
    let (options, checks) = options_and_checks(args)?;
    match &args.checks {
        Some(path)
            if args.source.is_none() && checks.is_some_and(|checks| checks.needs_source()) =>
        {
            Err(Trouble::Usage(format!("the checks in {} need --source", path.display())))
        }
        _ => Ok(options),
    }
}

/// For rows, which can have sources of their own.
pub fn options_for_rows(args: &Gate) -> Result<Options, Trouble> {
    need_schema(args).and_then(|()| Ok(options_and_checks(args)?.0))
}

pub fn prompt(args: &Retries, gate: &Gate) -> Result<Option<String>, Trouble> {
    args.prompt.as_deref().map(|path| read(path, gate)).transpose()
}

fn need_schema(args: &Gate) -> Result<(), Trouble> {
    match args.schema.is_none() && (args.no_coerce || !args.coerce.is_empty()) {
        true => Err(Trouble::Usage("--coerce and --no-coerce need --schema".to_owned())),
        false => Ok(()),
    }
}

pub fn tools(path: &Path, args: &Gate) -> Result<Tools, Trouble> {
    Tools::with_base(&read(path, args)?, path).map_err(|error| unusable("tools file", path, error))
}

fn options_and_checks(args: &Gate) -> Result<(Options, Option<Checks>), Trouble> {
    let mut options = Options::new().max_depth(args.max_depth);
    options = args.max_bytes.into_iter().fold(options, Options::max_bytes);
    options = args.allow.iter().copied().fold(options, Options::allow);
    options = args.deny.iter().copied().fold(options, Options::deny);
    options = args.coerce.iter().copied().fold(options, Options::coerce);
    if args.no_coerce {
        options = options.no_coerce();
    }
    options.ensure_consistent().map_err(|error| Trouble::Usage(error.to_string()))?;

    let compile = |path: &Path| {
        Schema::with_base(&read(path, args)?, path).map_err(|error| unusable("schema", path, error))
    };
    let schema = args.schema.as_deref().map(compile).transpose()?;
    let compile = |path: &Path| {
        Checks::new(&read(path, args)?, schema.as_ref())
            .map_err(|error| unusable("checks file", path, error))
    };
    let checks = args.checks.as_deref().map(compile).transpose()?;
    if let Some(path) = &args.source {
        options = options.source(Source::new(read(path, args)?));
    }
    options = checks.clone().into_iter().fold(options, Options::checks);
    Ok((schema.into_iter().fold(options, Options::schema), checks))
}

/// A small `--max-bytes` is about the documents, not about these files.
pub fn read(path: &Path, args: &Gate) -> Result<String, Trouble> {
    Input::read_text(path, args.held_limit().max(Options::DEFAULT_MAX_BYTES))
}

pub fn unusable(what: &str, path: &Path, error: SetupError) -> Trouble {
    Trouble::Usage(format!("cannot use the {what} {}: {error}", path.display()))
}
