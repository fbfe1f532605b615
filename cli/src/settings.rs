//! Turns flags, and the files that they name, into the library's configuration.

use std::path::Path;

use jmend::{Config, ConfigError, Given, Pipeline, Schema, SetupError, Tools};

use crate::args::{Format, Gate, Retries};
use crate::input::{Input, NAME_THE_ENCODING};
use crate::status::Trouble;

pub fn config(args: &Gate) -> Result<Config, Trouble> {
    let compile = |path: &Path| {
        Schema::with_base(&read(path, args)?, path).map_err(|error| unusable("schema", path, error))
    };
    let mut config = Config::default();
    (config.allow, config.deny) = (args.allow.clone(), args.deny.clone());
    (config.coerce, config.no_coerce) = (args.coerce.clone(), args.no_coerce);
    (config.max_depth, config.max_bytes) = (Some(args.max_depth), args.max_bytes);
    config.schema = args.schema.as_deref().map(compile).transpose()?.map(Given::Compiled);
    config.checks = args.checks.as_deref().map(|path| read(path, args)).transpose()?;
    config.source = args.source.as_deref().map(|path| read_encoded(path, args)).transpose()?;
    config.locale.clone_from(&args.locale);
    Ok(config)
}

pub fn config_with_retries(args: &Gate, retries: &Retries) -> Result<Config, Trouble> {
    let mut config = config(args)?;
    config.retries = retries.retries;
    config.prompt = retries.prompt.as_deref().map(|path| read(path, args)).transpose()?;
    Ok(config)
}

/// Says what is wrong in the words of the flags.
pub fn build(config: Config, args: &Gate) -> Result<Pipeline, Trouble> {
    let checks = args.checks.as_deref().unwrap_or(Path::new(""));
    config.build().map_err(|error| match error {
        ConfigError::NeedsSchema => {
            Trouble::Usage("--coerce and --no-coerce need --schema".to_owned())
        }
        ConfigError::NeedsSource => {
            Trouble::Usage(format!("the checks in {} need --source", checks.display()))
        }
        ConfigError::Checks(error) => unusable("checks file", checks, error),
        ConfigError::Options(error) => Trouble::Usage(error.to_string()),
        other => Trouble::Usage(other.to_string()),
    })
}

pub fn provider(Format(provider): Format) -> String {
    provider.map_or("auto", jmend::Provider::name).to_owned()
}

pub fn tools(path: &Path, args: &Gate) -> Result<Given<Tools>, Trouble> {
    let tools = Tools::with_base(&read(path, args)?, path);
    tools.map(Given::Compiled).map_err(|error| unusable("tools file", path, error))
}

pub fn read(path: &Path, args: &Gate) -> Result<String, Trouble> {
    Input::read_text(path, args.file_limit(), None, "")
}

/// For a file that people or spreadsheets save.
pub fn read_encoded(path: &Path, args: &Gate) -> Result<String, Trouble> {
    Input::read_text(path, args.file_limit(), args.encoding, NAME_THE_ENCODING)
}

pub fn unusable(what: &str, path: &Path, error: SetupError) -> Trouble {
    Trouble::Usage(format!("cannot use the {what} {}: {error}", path.display()))
}
