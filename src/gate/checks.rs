//! The options for a schema, a source and checks.

use super::Options;
use crate::inspect::Evidence;
use crate::rule::Rule;
use crate::verify::{Checks, Locale, Schema, SetupError, Source, Validator, Verifier};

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

    /// Switches on a lossy schema repair, which the gate still refuses. [`allow`](Self::allow)
    /// switches it on and passes it.
    #[must_use]
    pub fn coerce(mut self, rule: Rule) -> Self {
        self.verifier.switched_on.insert(rule);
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

    /// Adds a type's own validation. Its faults count as schema errors.
    #[must_use]
    pub fn validator(mut self, validator: Validator) -> Self {
        self.verifier.validator = Some(validator);
        self
    }

    /// For a row with the text of its own source, its own locale, or both. Fails on an unknown locale.
    pub fn for_row(
        mut self,
        source: Option<&str>,
        locale: Option<&str>,
    ) -> Result<Self, SetupError> {
        let Verifier { source: shared, locale: usual, .. } = &self.verifier;
        let tag = locale.filter(|tag| !tag.trim().is_empty());
        // The shared source is read again only under a locale of the row's own.
        let text = match (source, tag) {
            (None, Some(_)) => shared.as_ref().map(Source::text),
            _ => source,
        };
        let locale = match tag.map(str::parse::<Locale>) {
            None => *usual,
            // With no source, the row's locale may be some other program's field.
            Some(Err(_)) if text.is_none() => *usual,
            Some(own) => Some(own?),
        };
        if let Some(text) = text {
            self.verifier.source =
                Some(Source::index(text.to_owned(), locale, self.verifier.today));
        }
        self.verifier.locale = locale;
        Ok(self)
    }

    /// Whether any value would be refused, since a check needs a source and there is none.
    pub fn lacks_source(&self) -> bool {
        let Verifier { source, checks, .. } = &self.verifier;
        source.is_none() && checks.as_ref().is_some_and(Checks::insist_on_source)
    }

    /// The text of the source.
    pub fn source_text(&self) -> Option<&str> {
        self.verifier.source.as_ref().map(Source::text)
    }

    /// With no schema, source, checks or validator.
    pub(crate) fn syntax_only(&self) -> Self {
        Self { verifier: Verifier::default(), ..self.clone() }
    }

    pub(crate) fn schema_text(&self) -> Option<String> {
        self.verifier.schema.as_ref().map(Schema::to_json)
    }

    #[inline]
    pub(super) fn evidence(&self, tool: &str) -> Option<Box<dyn Evidence>> {
        self.request.evidence(self.verifier.schema.as_ref(), tool)
    }

    pub(super) fn guide(&self) -> Option<std::sync::Arc<crate::plan::Guide>> {
        self.verifier.schema.as_ref().map(Schema::guide)
    }

    pub(super) fn fits(&self, json: &str) -> bool {
        self.verifier.fits(json)
    }
}
