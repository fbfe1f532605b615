//! The options for a schema, a source and checks.

use std::sync::Arc;

use super::Options;
use crate::rule::{Rule, Stage};
use crate::verify::{Checks, Locale, Schema, SetupError, Source, Validator, Verifier, Violation};

impl Options {
    /// Validates the value, and repairs it towards the schema where only one reading fits.
    /// An error that remains is a finding, which the gate refuses.
    #[must_use]
    pub fn schema(mut self, schema: Schema) -> Self {
        self.verifier.schema = Some(schema);
        self
    }

    /// Only validates: the schema changes nothing.
    #[must_use]
    pub fn no_coerce(mut self) -> Self {
        self.verifier.only_validates = true;
        self
    }

    /// Switches on a lossy schema repair. The gate still refuses it, unless it is also allowed.
    #[must_use]
    pub fn coerce(mut self, rule: Rule) -> Self {
        self.verifier.lossy_coercions.insert(rule);
        self
    }

    /// Requires each number, date, identifier and address in the value to be in this text.
    #[must_use]
    pub fn source(mut self, source: Source) -> Self {
        self.verifier.source = Some(source);
        self
    }

    /// Adds checks for particular paths.
    #[must_use]
    pub fn checks(mut self, checks: Checks) -> Self {
        self.verifier.checks = Some(checks);
        self
    }

    /// Adds your own validation of a value that fits the schema. `validate` takes it as JSON, and
    /// gives each fault. These count as schema errors.
    ///
    /// ```
    /// let is_even = |json: &str| json.ends_with(['0', '2', '4', '6', '8']);
    /// let fault = || vec![jmend::Violation::new("seats come in pairs")];
    /// let options = jmend::Options::new().validator(move |json| if is_even(json) { vec![] } else { fault() });
    /// assert!(options.gate("3").unwrap_err().feedback().unwrap().contains("seats come in pairs"));
    /// ```
    #[must_use]
    pub fn validator(
        mut self,
        validate: impl Fn(&str) -> Vec<Violation> + Send + Sync + 'static,
    ) -> Self {
        self.verifier.validator = Some(Validator(Arc::new(validate)));
        self
    }

    /// Gives the [`validator`](Self::validator) the last word. The schema still guides the repair and
    /// finds misspelt keys, but a value that does not fit it passes if the validator takes it.
    #[must_use]
    pub fn validator_decides(mut self) -> Self {
        self.verifier.validator_decides = true;
        self
    }

    /// The same limits and trust, with no schema, source, checks or validator.
    #[doc(hidden)]
    #[must_use]
    pub fn syntax_only(&self) -> Self {
        Self { verifier: Verifier::default(), ..*self }
    }

    /// For a row that has its own source, or its own locale.
    pub(crate) fn for_row(
        mut self,
        source: Option<&str>,
        locale: Option<&str>,
    ) -> Result<Self, SetupError> {
        let Verifier { source: shared, locale: usual, .. } = &self.verifier;
        let locale = locale.filter(|tag| !tag.trim().is_empty());
        let Some(text) = source.or(shared.as_ref().filter(|_| locale.is_some()).map(Source::text))
        else {
            return Ok(self);
        };
        let locale: Option<Locale> = locale.map(str::parse).transpose()?.or(*usual);
        self.verifier.source = Some(Source::index(text.to_owned(), locale));
        Ok(self)
    }

    /// For a shell with rows: whether there is a source, and whether the checks refuse without one.
    #[doc(hidden)]
    pub fn has_and_needs_source(&self) -> (bool, bool) {
        (
            self.verifier.source.is_some(),
            self.verifier.checks.as_ref().is_some_and(Checks::insist_on_source),
        )
    }

    /// Fails if some of these options contradict each other, or would do nothing.
    pub fn ensure_consistent(&self) -> Result<(), SetupError> {
        let coerced = self.verifier.lossy_coercions;
        let cause = if let Some(cause) = self.contradiction() {
            cause
        } else if let Some(rule) = coerced.rules().find(|rule| rule.stage() != Some(Stage::Schema))
        {
            format!("coerce takes a schema repair, and {rule} is none")
        } else if coerced.contains(Rule::DayFirstDate) && coerced.contains(Rule::MonthFirstDate) {
            "coerce takes day-first-date or month-first-date, not both".to_owned()
        } else if self.verifier.only_validates && !coerced.is_empty() {
            "coerce and no_coerce contradict each other".to_owned()
        } else {
            return Ok(());
        };
        Err(SetupError::new(cause))
    }

    pub(crate) fn source_text(&self) -> Option<&str> {
        self.verifier.source.as_ref().map(Source::text)
    }
}
