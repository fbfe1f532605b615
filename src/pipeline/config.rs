//! All that can be set for a request, as plain data, and the checks on that.

use std::collections::BTreeMap;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use super::Pipeline;
use crate::calls::{Provider, Tools};
use crate::entry::Options;
use crate::rule::Rule;
use crate::verify::{Base, Checks, Schema, SetupError, Source};

/// The settings of a [`Pipeline`]. The fields are the command's flags, with contents in place of files.
///
/// ```
/// let json = r#"{"schema": {"type": "integer"}, "for_execution": true}"#;
/// let pipeline = serde_json::from_str::<jmend::Config>(json)?.build()?;
/// assert_eq!(pipeline.run(&pipeline.read(r#""2""#)?)?.json(), "2");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Config {
    /// See [`Options::allow`].
    pub allow: Vec<Rule>,
    /// See [`Options::deny`].
    pub deny: Vec<Rule>,
    /// See [`Options::coerce`].
    pub coerce: Vec<Rule>,
    /// See [`Options::no_coerce`].
    pub no_coerce: bool,
    /// See [`Options::max_depth`].
    pub max_depth: Option<usize>,
    /// See [`Options::max_bytes`].
    pub max_bytes: Option<u64>,
    /// What the value must fit.
    pub schema: Option<Given<Schema>>,
    /// The tools that may be called.
    pub tools: Option<Given<Tools>>,
    /// The contents of the files that a `$ref` may name, by name. No other file is read.
    pub files: BTreeMap<String, String>,
    /// The text that the value came from.
    pub source: Option<String>,
    /// How a source writes its numbers and dates, as a BCP 47 tag.
    pub locale: Option<String>,
    /// Each input brings its own [`source`](Pipeline::source), so checks may need one.
    pub source_per_input: bool,
    /// The contents of a checks file.
    pub checks: Option<String>,
    /// The date that checks take for today's, such as `2026-03-03`, in place of the clock's.
    pub today: Option<String>,
    /// The input is a provider's response in this format, or in any for `auto`.
    pub provider: Option<String>,
    /// Which of a response's choices is read.
    pub choice: u64,
    /// A lone call is the value even beside text, if that holds none. Otherwise it is only where
    /// there is no text at all.
    pub prefers_call: bool,
    /// See [`Calls::in_text`](crate::Calls::in_text).
    pub in_text: bool,
    /// Results are gated.
    pub for_execution: bool,
    /// How many more times an [`Exchange`](crate::Exchange) asks, at most.
    pub retries: usize,
    /// The prompt that the first reply answered.
    pub prompt: Option<String>,
}

/// A schema or a list of tools. It is deserialized from its JSON, or from a string that holds that.
#[derive(Clone, Debug)]
pub enum Given<T> {
    /// As JSON.
    Json(String),
    /// Compiled earlier, to be used many times.
    Compiled(T),
}

/// Why a [`Config`] cannot be used.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ConfigError {
    /// There is no schema for `coerce` or `no_coerce` to apply to.
    #[error("coerce and no_coerce need a schema")]
    NeedsSchema,
    /// A check reads the source, and there is none.
    #[error("cannot use the checks: they need a source")]
    NeedsSource,
    /// The schema is at fault.
    #[error("cannot use the schema: {0}")]
    Schema(SetupError),
    /// The tools are.
    #[error("cannot use the tools: {0}")]
    Tools(SetupError),
    /// The checks are.
    #[error("cannot use the checks: {0}")]
    Checks(SetupError),
    /// Some other setting is.
    #[error("cannot use the options: {0}")]
    Options(SetupError),
}

impl<'de, T> Deserialize<'de> for Given<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let raw = Box::<RawValue>::deserialize(deserializer)?;
        match raw.get().starts_with('"') {
            true => serde_json::from_str(raw.get()).map(Self::Json).map_err(D::Error::custom),
            false => Ok(Self::Json(raw.get().to_owned())),
        }
    }
}

impl<T> Given<T> {
    fn compiled(
        self,
        compile: impl FnOnce(&[u8]) -> Result<T, SetupError>,
    ) -> Result<T, SetupError> {
        match self {
            Self::Json(json) => compile(json.as_bytes()),
            Self::Compiled(compiled) => Ok(compiled),
        }
    }
}

impl Config {
    /// Compiles what it holds. Fails if a part cannot be used, or the parts contradict each other.
    pub fn build(self) -> Result<Pipeline, ConfigError> {
        if self.schema.is_none()
            && self.tools.is_none()
            && (self.no_coerce || !self.coerce.is_empty())
        {
            return Err(ConfigError::NeedsSchema);
        }
        let mut options = self.plain_options()?;
        let provider = self.provider.as_deref().map(format).transpose()?;
        let today = self.today.as_deref().map(date).transpose()?;

        let base = Base::Given(&self.files);
        let schema = self.schema.map(|schema| schema.compiled(|json| Schema::compile(json, base)));
        let schema = schema.transpose().map_err(ConfigError::Schema)?;
        let tools = self.tools.map(|tools| tools.compiled(|json| Tools::compile(json, base)));
        let tools = tools.transpose().map_err(ConfigError::Tools)?;
        if let Some(file) = &self.checks {
            let mut checks = Checks::new(file, schema.as_ref()).map_err(ConfigError::Checks)?;
            if checks.needs_source() && self.source.is_none() && !self.source_per_input {
                return Err(ConfigError::NeedsSource);
            }
            checks.today = today;
            options = options.checks(checks);
        }
        options = schema.into_iter().fold(options, Options::schema);
        let locale =
            self.locale.as_deref().map(str::parse).transpose().map_err(ConfigError::Options)?;
        options.verifier.locale = locale;
        options.verifier.source = self.source.map(|text| Source::index(text, locale));
        let Self { choice, prefers_call, in_text, for_execution: gates, retries, prompt, .. } =
            self;
        Ok(Pipeline {
            options,
            tools,
            provider,
            choice,
            prefers_call,
            in_text,
            gates,
            retries,
            prompt,
        })
    }

    /// Only the limits and the trust. For the proxy, whose schemas come with each request.
    #[doc(hidden)]
    pub fn plain_options(&self) -> Result<Options, ConfigError> {
        let mut options = self.max_depth.into_iter().fold(Options::new(), Options::max_depth);
        options = self.max_bytes.into_iter().fold(options, Options::max_bytes);
        options = self.allow.iter().copied().fold(options, Options::allow);
        options = self.deny.iter().copied().fold(options, Options::deny);
        options = self.coerce.iter().copied().fold(options, Options::coerce);
        options = if self.no_coerce { options.no_coerce() } else { options };
        options.ensure_consistent().map(|()| options).map_err(ConfigError::Options)
    }
}

fn format(name: &str) -> Result<Option<Provider>, ConfigError> {
    match Provider::named(name) {
        None if !name.eq_ignore_ascii_case("auto") => {
            let names = Vec::from_iter(Provider::ALL.iter().map(|known| known.name()));
            Err(unusable(format!("the provider is auto or one of {names:?}")))
        }
        known => Ok(known),
    }
}

fn date(text: &str) -> Result<jiff::civil::Date, ConfigError> {
    text.parse().map_err(|error| unusable(format!("today is no date such as 2026-03-03: {error}")))
}

fn unusable(cause: String) -> ConfigError {
    ConfigError::Options(SetupError::new(cause))
}
