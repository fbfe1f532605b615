//! Turns flags, and the files that they name, into the library's options.

use std::path::Path;

use jmend::__private::{Settings, SettingsError};
use jmend::{Options, Retry, Schema, SetupError, Tools};

use crate::args::{Format, Gate, Retries};
use crate::diagnostics::say;
use crate::input::{Input, NAME_THE_ENCODING};
use crate::status::Trouble;

/// `own` has the settings that are particular to the subcommand.
pub fn options(args: &Gate, own: Settings, tools: Option<&Path>) -> Result<Options, Trouble> {
    let schema = args.schema.as_deref().map(|path| {
        Schema::with_base(&read(path, args)?, path).map_err(|error| unusable("schema", path, error))
    });
    let tools = tools.map(|path| {
        Tools::with_base(&read(path, args)?, path)
            .map_err(|error| unusable("tools file", path, error))
    });
    if let Some(Ok(tools)) = &tools {
        for warning in tools.warnings() {
            say(warning);
        }
    }
    let settings = Settings {
        allow: args.allow.clone(),
        deny: args.deny.clone(),
        max_depth: Some(args.max_depth),
        max_bytes: args.max_bytes,
        coerce: args.coerce.clone(),
        no_coerce: args.no_coerce,
        source: args.source.as_deref().map(|path| read_encoded(path, args)).transpose()?,
        locale: args.locale.clone(),
        checks: args.checks.as_deref().map(|path| read(path, args)).transpose()?.map(Into::into),
        ..own
    };
    let checks = args.checks.as_deref().unwrap_or(Path::new("")).display();
    settings.build(schema.transpose()?, tools.transpose()?).map_err(|error| {
        Trouble::Usage(match error {
            SettingsError::NeedsSchema => "--coerce and --no-coerce need --schema".to_owned(),
            SettingsError::NeedsSource => format!("the checks in {checks} need --source"),
            SettingsError::Checks(cause) => format!("cannot use the checks file {checks}: {cause}"),
            SettingsError::Options(cause) => cause,
        })
    })
}

/// How to ask again.
pub fn retry(options: Options, retries: &Retries, args: &Gate) -> Result<Retry, Trouble> {
    let prompt = retries.prompt.as_deref().map(|path| read(path, args)).transpose()?;
    Ok(Retry::new(options).retries(retries.retries).prompt(prompt.unwrap_or_default()))
}

pub fn provider(Format(provider): Format) -> String {
    provider.map_or("auto", jmend::Provider::name).to_owned()
}

pub fn read(path: &Path, args: &Gate) -> Result<String, Trouble> {
    Input::read_text(path, args.file_limit(), None, "")
}

/// Reads a file that people or spreadsheets save, and so heeds `--encoding`.
pub fn read_encoded(path: &Path, args: &Gate) -> Result<String, Trouble> {
    Input::read_text(path, args.file_limit(), args.encoding, NAME_THE_ENCODING)
}

pub fn unusable(what: &str, path: &Path, error: SetupError) -> Trouble {
    Trouble::Usage(format!("cannot use the {what} {}: {error}", path.display()))
}
