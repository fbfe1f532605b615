//! The second stage: is the value of the right shape, and do its parts hold up?
//!
//! `schema` may repair the value. `source` and `checks` only make findings.

mod checks;
mod dates;
mod schema;
mod source;

use std::fmt;
use std::sync::Arc;

pub use checks::Checks;
pub(crate) use dates::read as read_date;
pub use schema::Schema;
pub(crate) use schema::{by_likeness, parse_definition};
pub use source::Source;

use crate::error::Error;
use crate::inspect::Finding;
use crate::json::{Finder, Tree, clip, segments};
use crate::options::Options;
use crate::outcome::Outcome;
use crate::rule::{Exactness, Rule, RuleSet, Stage};

/// The validator parses nothing that nests this deeply.
const VALIDATOR_DEPTH: usize = 128;

/// A schema, a checks file, a list of tools, an answer key or a run that cannot be used.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct SetupError(String);

impl SetupError {
    pub(crate) fn new(message: String) -> Self {
        Self(message)
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Verifier {
    schema: Option<Schema>,
    lossy_coercions: RuleSet,
    only_validates: bool,
    source: Option<Source>,
    checks: Option<Checks>,
    validator: Option<Validator>,
}

#[derive(Clone)]
struct Validator(Arc<Validate>);

type Validate = dyn Fn(&str) -> Vec<(String, String)> + Send + Sync;

impl fmt::Debug for Validator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Validator").finish_non_exhaustive()
    }
}

impl Options {
    /// Validates the value, and repairs it towards the schema where only one reading fits.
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
    /// gives a JSON Pointer and a message for each fault. These count as schema errors.
    ///
    /// ```
    /// let is_even = |json: &str| json.ends_with(['0', '2', '4', '6', '8']);
    /// let fault = || vec![(String::new(), "seats come in pairs".to_owned())];
    /// let options = jmend::Options::new().validator(move |json| if is_even(json) { vec![] } else { fault() });
    /// assert!(options.gate("3").unwrap_err().feedback().unwrap().contains("seats come in pairs"));
    /// ```
    #[must_use]
    pub fn validator(
        mut self,
        validate: impl Fn(&str) -> Vec<(String, String)> + Send + Sync + 'static,
    ) -> Self {
        self.verifier.validator = Some(Validator(Arc::new(validate)));
        self
    }

    /// The same limits and trust, with no schema, source, checks or validator.
    #[must_use]
    pub fn syntax_only(&self) -> Self {
        Self { verifier: Verifier::default(), ..*self }
    }
}

impl Validator {
    fn findings(&self, json: &str) -> Vec<Finding> {
        let faults = self.0(json);
        let tree = Tree::new(if faults.is_empty() { "" } else { json });
        let finder = Finder::new(&tree);
        let finding = |(path, message): (String, String)| {
            // A validator's path can name a union's branch, or a key that is missing.
            let node = segments(&path)
                .fold(finder.root(), |node, step| finder.child(node, &step).unwrap_or(node));
            Finding::with_message(Rule::Schema, node.span(), clip(&message, 400))
        };
        faults.into_iter().map(finding).collect()
    }
}

impl Verifier {
    pub fn schema(&self) -> Option<&Schema> {
        self.schema.as_ref()
    }

    fn coercions(&self, lossy: RuleSet) -> RuleSet {
        let is_on =
            |rule: &Rule| rule.exactness() == Some(Exactness::Cosmetic) || lossy.contains(*rule);
        let rules = Rule::ALL.iter().copied().filter(|rule| rule.stage() == Some(Stage::Schema));
        rules.filter(|rule| !self.only_validates && is_on(rule)).collect()
    }
}

impl Options {
    #[inline]
    pub(crate) fn has_second_stage(&self) -> bool {
        let Verifier { schema, source, checks, validator, .. } = &self.verifier;
        schema.is_some() || source.is_some() || checks.is_some() || validator.is_some()
    }

    pub(crate) fn source_text(&self) -> Option<&str> {
        self.verifier.source.as_ref().map(Source::text)
    }

    /// Whether `json` fits the schema, perhaps after cosmetic repairs. `false` without a schema.
    pub(crate) fn fits(&self, json: &str) -> bool {
        let cosmetic = || self.verifier.coercions(RuleSet::default());
        self.verifier.schema.as_ref().is_some_and(|schema| {
            schema.accepts(json) || schema.conform(json, cosmetic()).findings.is_empty()
        })
    }

    pub(crate) fn repair_and_verify<'a>(&self, input: &'a [u8]) -> Result<Outcome<'a>, Error> {
        match self.already_fitting(input) {
            Some(outcome) => Ok(outcome),
            None => Ok(self.verified(self.repair_syntax(input, &|json| self.fits(json))?)),
        }
    }

    /// The validator's own parser is strict, so a value that it accepts needs no scan.
    #[inline]
    fn already_fitting<'a>(&self, input: &'a [u8]) -> Option<Outcome<'a>> {
        let Verifier { schema: Some(schema), source: None, checks: None, validator: None, .. } =
            &self.verifier
        else {
            return None;
        };
        let json = std::str::from_utf8(input)
            .ok()
            .filter(|json| self.max_depth >= VALIDATOR_DEPTH && schema.accepts(json))?;
        let mut outcome = self.untouched(json);
        outcome.add_checked(Vec::new());
        Some(outcome)
    }

    #[inline]
    pub(crate) fn verified<'a>(&self, mut outcome: Outcome<'a>) -> Outcome<'a> {
        let Verifier { schema, source, checks, lossy_coercions, validator, .. } = &self.verifier;
        let mut fits = true;
        if let Some(schema) = schema {
            let mut findings = Vec::new();
            if !schema.accepts(outcome.json()) {
                let conformed =
                    schema.conform(outcome.json(), self.verifier.coercions(*lossy_coercions));
                outcome.add_second_stage(conformed.json, conformed.edits);
                findings = conformed.findings;
            }
            fits = findings.is_empty();
            outcome.add_checked(findings);
        }
        if let Some(validator) = validator.as_ref().filter(|_| fits) {
            outcome.add_checked(validator.findings(outcome.json()));
        }
        if source.is_some() || checks.is_some() {
            let findings = checks::run(
                &Tree::new(outcome.json()),
                checks.as_ref(),
                source.as_ref(),
                schema.as_ref(),
            );
            outcome.add_checked(findings);
        }
        outcome
    }
}
