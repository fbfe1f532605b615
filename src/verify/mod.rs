//! The second stage: is the value of the right shape, and do its parts hold up?
//!
//! `schema` may repair the value. `source` and `checks` only make findings.

mod checks;
mod dates;
mod fold;
mod locale;
mod numerals;
mod schema;
mod source;
mod times;

use std::fmt;
use std::sync::Arc;

pub use checks::Checks;
pub(crate) use dates::{Scope as DateScope, read_in as read_date};
pub(crate) use fold::fold;
pub use locale::Locale;
pub(crate) use locale::{Order, currency};
pub use schema::Schema;
pub(crate) use schema::{Base, Shapes, by_likeness, from_openapi, parse_definition};
pub use source::Source;

use crate::engine::syntax::Syntax;
use crate::inspect::{Finding, MOST_OF_A_KIND};
use crate::json::{Finder, Tree, segments};
use crate::outcome::Error;
use crate::outcome::Outcome;
use crate::rule::{Exactness, Rule, RuleSet, Stage};

/// The validator parses nothing that nests this deeply.
pub(crate) const VALIDATOR_DEPTH: usize = 128;

/// A schema, a checks file, a list of tools, an answer key or a run that cannot be used.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct SetupError(String);

impl SetupError {
    pub(crate) fn new(message: String) -> Self {
        Self(message)
    }

    /// For a fault at the byte `at` of a file.
    pub(crate) fn on_line(file: &str, at: usize, message: &str) -> Self {
        let line = 1 + file.bytes().take(at).filter(|&byte| byte == b'\n').count();
        Self(format!("line {line}: {message}"))
    }
}

/// What a [`validator`](crate::Options::validator) found wrong with a value.
#[derive(Clone, Debug)]
pub struct Violation {
    path: String,
    message: String,
}

impl Violation {
    /// A fault of the whole value.
    pub fn new(message: impl Into<String>) -> Self {
        Self { path: String::new(), message: message.into() }
    }

    /// Places it at a JSON Pointer.
    #[must_use]
    pub fn at(self, path: impl Into<String>) -> Self {
        Self { path: path.into(), ..self }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Verifier {
    pub schema: Option<Schema>,
    pub lossy_coercions: RuleSet,
    pub only_validates: bool,
    pub source: Option<Source>,
    /// For a source that comes later.
    pub locale: Option<Locale>,
    pub checks: Option<Checks>,
    pub validator: Option<Validator>,
    pub validator_decides: bool,
    /// What a looser validator would pass is only a notice.
    pub is_tolerant: bool,
}

#[derive(Clone)]
pub(crate) struct Validator(pub Arc<Validate>);

type Validate = dyn Fn(&str) -> Vec<Violation> + Send + Sync;

impl fmt::Debug for Validator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Validator").finish_non_exhaustive()
    }
}

impl Validator {
    fn findings(&self, json: &str) -> Vec<Finding> {
        let violations = self.0(json);
        let tree = Tree::new(if violations.is_empty() { "" } else { json });
        let finder = Finder::new(&tree);
        let finding =
            |Violation { path, message }| Finding::on_path(&finder, segments(&path), &message);
        violations.into_iter().take(MOST_OF_A_KIND).map(finding).collect()
    }
}

impl Verifier {
    fn coercions(&self, lossy: RuleSet) -> RuleSet {
        let is_on =
            |rule: &Rule| rule.exactness() == Some(Exactness::Cosmetic) || lossy.contains(*rule);
        let rules = Rule::ALL.iter().copied().filter(|rule| rule.stage() == Some(Stage::Schema));
        let tolerance = self.is_tolerant.then_some(Rule::LooseFit);
        rules.filter(|rule| !self.only_validates && is_on(rule)).chain(tolerance).collect()
    }

    #[inline]
    pub fn has_work(&self) -> bool {
        let Self { schema, source, checks, validator, .. } = self;
        schema.is_some() || source.is_some() || checks.is_some() || validator.is_some()
    }

    /// Whether `json` fits the schema, perhaps after cosmetic repairs. `false` without a schema.
    fn fits(&self, json: &str) -> bool {
        let cosmetic = || self.coercions(RuleSet::default());
        self.schema.as_ref().is_some_and(|schema| {
            schema.accepts(json)
                || schema
                    .conform(json, cosmetic())
                    .findings
                    .iter()
                    .all(|found| found.rule.is_notice())
        })
    }

    pub fn repair<'a>(&self, syntax: &Syntax, input: &'a [u8]) -> Result<Outcome<'a>, Error> {
        match self.already_fitting(syntax, input) {
            Some(outcome) => Ok(outcome),
            None => Ok(self.verified(syntax.repair(input, &|json| self.fits(json))?)),
        }
    }

    /// The validator's own parser is strict, so a value that it accepts needs no scan.
    #[inline]
    fn already_fitting<'a>(&self, syntax: &Syntax, input: &'a [u8]) -> Option<Outcome<'a>> {
        let Verifier { schema: Some(schema), source: None, checks: None, validator: None, .. } =
            self
        else {
            return None;
        };
        let json = std::str::from_utf8(input).ok().filter(|json| {
            syntax.max_depth >= VALIDATOR_DEPTH
                && schema.accepts(json)
                && schema.doubts(json).is_empty()
        })?;
        let mut outcome = syntax.untouched(json);
        outcome.add_checked(Vec::new());
        Some(outcome)
    }

    #[inline]
    pub fn verified<'a>(&self, mut outcome: Outcome<'a>) -> Outcome<'a> {
        let Verifier { schema, source, checks, lossy_coercions, validator, .. } = self;
        let mut fits = true;
        if let Some(schema) = schema {
            let mut findings = Vec::new();
            if lossy_coercions.contains(Rule::UnwrapKey) || !schema.accepts(outcome.json()) {
                let conformed = schema.conform(outcome.json(), self.coercions(*lossy_coercions));
                outcome.add_second_stage(conformed.json, conformed.edits);
                let notices;
                (notices, findings) =
                    conformed.findings.into_iter().partition(|finding| finding.rule.is_notice());
                outcome.add_checked(notices);
            }
            fits = findings.is_empty() || self.validator_decides && validator.is_some();
            outcome.add_checked(if fits { schema.doubts(outcome.json()) } else { findings });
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
