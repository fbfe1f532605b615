//! The options as the command, Python and JavaScript give them, and the checks on those.

use serde::Deserialize;

use super::Options;
use crate::rule::{Rule, Scoped};
#[cfg(feature = "calls")]
use {
    crate::provider::Provider,
    crate::rule::{RuleSet, Stage},
    crate::tools::Tools,
    crate::verify::{Checks, Schema, Source},
};

/// The command's flags of the same names, with contents in place of files.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[allow(missing_docs)]
pub struct Settings {
    pub allow: Vec<Scoped>,
    pub deny: Vec<Scoped>,
    pub max_depth: Option<usize>,
    pub max_bytes: Option<u64>,
    pub coerce: Vec<Rule>,
    pub no_coerce: bool,
    pub source: Option<String>,
    pub locale: Option<String>,
    /// The text of a checks file, or a list of its entries.
    pub checks: Option<serde_json::Value>,
    /// A format's name, or `auto`.
    pub provider: Option<String>,
    pub choice: u64,
    pub in_text: bool,
    /// The conversation so far, as JSON.
    pub messages: Option<String>,
    /// The date that checks take for today's, such as `2026-03-03`, in place of the clock's.
    pub today: Option<String>,
    /// Each row brings its own source.
    pub source_per_input: bool,
    /// Each request brings its own schemas.
    pub schema_per_input: bool,
}

/// Why settings cannot be used.
#[derive(Clone, Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum SettingsError {
    #[error("coerce and no_coerce need a schema")]
    NeedsSchema,
    #[error("cannot use the checks: they need a source")]
    NeedsSource,
    #[error("cannot use the checks: {0}")]
    Checks(String),
    #[error("cannot use the options: {0}")]
    Options(String),
}

fn unusable(cause: impl ToString) -> SettingsError {
    SettingsError::Options(cause.to_string())
}

impl Settings {
    /// Only the limits and the trust, which need no feature.
    pub fn plain(&self) -> Result<Options, SettingsError> {
        let is_outweighed = |allowed: &&Scoped| {
            let outweighs = |denied: &Scoped| {
                denied == *allowed || denied.rule == allowed.rule && denied.scope.is_everywhere()
            };
            self.deny.iter().any(outweighs)
        };
        if let Some(Scoped { rule, .. }) = self.allow.iter().find(is_outweighed) {
            return Err(unusable(format!("{rule} is given to both allow and deny")));
        }
        let mut options = Options::new();
        options.max_depth = self.max_depth.unwrap_or(options.max_depth);
        options.max_bytes = self.max_bytes;
        for Scoped { rule, scope } in self.allow.iter().cloned() {
            options = options.allow_in(rule, scope);
        }
        for Scoped { rule, scope } in self.deny.iter().cloned() {
            options = options.deny_in(rule, scope);
        }
        Ok(options)
    }
}

#[cfg(feature = "calls")]
impl Settings {
    /// Fails on a name that is no setting's.
    pub fn from_json(json: &str) -> Result<Self, SettingsError> {
        let value: serde_json::Value = serde_json::from_str(json).map_err(unusable)?;
        serde_path_to_error::deserialize(value).map_err(unusable)
    }

    /// Fails if a part cannot be used, does nothing, or contradicts another.
    pub fn build(
        mut self,
        schema: Option<Schema>,
        tools: Option<Tools>,
    ) -> Result<Options, SettingsError> {
        let has_schema = schema.is_some() || tools.is_some() || self.schema_per_input;
        if !has_schema && (self.no_coerce || !self.coerce.is_empty()) {
            return Err(SettingsError::NeedsSchema);
        }
        let mut options = self.plain()?;
        for &rule in &self.coerce {
            options = options.coerce(rule);
        }
        self.check_coercions(options.verifier.switched_on)?;
        if let Some(tools) = tools {
            options = options.tools(tools);
        }
        if let Some(messages) = self.messages.take() {
            options = options.messages(messages);
        }
        options.calls.provider = self.required_provider()?;
        options.calls.choice = self.choice;
        options.calls.in_text = self.in_text;

        let verifier = &mut options.verifier;
        verifier.only_validates = self.no_coerce;
        verifier.checks = self.compiled_checks(schema.as_ref())?;
        verifier.schema = schema;
        verifier.locale = self.locale.as_deref().map(str::parse).transpose().map_err(unusable)?;
        verifier.today = self.today.as_deref().map(str::parse).transpose().map_err(unusable)?;
        verifier.source =
            self.source.map(|text| Source::index(text, verifier.locale, verifier.today));
        Ok(options)
    }

    fn check_coercions(&self, switched_on: RuleSet) -> Result<(), SettingsError> {
        if let Some(rule) = self.coerce.iter().find(|rule| rule.stage() != Some(Stage::Schema)) {
            return Err(unusable(format!("coerce takes a schema repair, and {rule} is none")));
        }
        if switched_on.contains(Rule::DayFirstDate) && switched_on.contains(Rule::MonthFirstDate) {
            return Err(unusable("name day-first-date or month-first-date, not both"));
        }
        if self.no_coerce && !self.coerce.is_empty() {
            return Err(unusable("coerce and no_coerce contradict each other"));
        }
        Ok(())
    }

    fn required_provider(&self) -> Result<Option<Provider>, SettingsError> {
        let name = self.provider.as_deref().filter(|name| !name.eq_ignore_ascii_case("auto"));
        name.map(str::parse).transpose().map_err(unusable)
    }

    fn compiled_checks(&self, schema: Option<&Schema>) -> Result<Option<Checks>, SettingsError> {
        let checks = match &self.checks {
            None => return Ok(None),
            Some(serde_json::Value::String(file)) => Checks::new(file, schema),
            Some(serde_json::Value::Array(entries)) => Checks::from_list(entries, schema),
            Some(_) => {
                return Err(SettingsError::Checks("give a file's text, or a list".to_owned()));
            }
        };
        let checks = checks.map_err(|error| SettingsError::Checks(error.to_string()))?;
        if checks.needs_source() && self.source.is_none() && !self.source_per_input {
            return Err(SettingsError::NeedsSource);
        }
        Ok(Some(checks))
    }
}
