//! The second stage: is the value of the right shape, and do its parts hold up?
//!
//! `schema` may repair the value. `source` and `checks` only make findings.

mod checks;
mod converted;
pub(crate) mod facts;
mod fold;
mod locale;
mod schema;
mod source;
mod validator;

pub use checks::Checks;
pub(crate) use fold::fold;
pub use locale::Locale;
pub(crate) use locale::Order;
pub use schema::Schema;
pub(crate) use schema::{Listed, NameIndex, Shapes, by_likeness, from_openapi, parse_definition};
pub use source::Source;
pub use validator::{Validator, Violation};

use jiff::civil;

use crate::engine::syntax::Syntax;
use crate::lazy::Lazy;
use crate::outcome::{Outcome, Terms};
use crate::rule::{Exactness, Rule, RuleSet, Stage};
use converted::Converted;
use schema::Enabled;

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

/// The date that was given, or else the clock's. WebAssembly has no clock, so it always gives one.
fn today(given: Option<civil::Date>) -> civil::Date {
    given.unwrap_or_else(|| jiff::ZonedDateTime::now().date())
}

/// Everything that the second stage holds a value to.
#[derive(Clone, Debug, Default)]
pub(crate) struct Verifier {
    pub schema: Option<Schema>,
    /// The rules that were named, of which the lossy schema repairs and `loose-fit` count here.
    pub switched_on: RuleSet,
    /// The schema only judges, and makes no repair.
    pub only_validates: bool,
    pub source: Option<Source>,
    /// For a source that comes later.
    pub locale: Option<Locale>,
    /// In place of the clock's date.
    pub today: Option<civil::Date>,
    pub checks: Option<Checks>,
    pub validator: Option<Validator>,
}

impl Verifier {
    /// The schema repairs that are cosmetic or `named`, and `loose-fit` if it was asked for.
    fn rules(&self, named: RuleSet) -> RuleSet {
        static COSMETIC: Lazy<RuleSet> = Lazy::new(|| {
            let is_cosmetic = |rule: &Rule| rule.exactness() == Some(Exactness::Cosmetic);
            Rule::ALL.iter().copied().filter(is_schema_repair).filter(is_cosmetic).collect()
        });
        let mut rules = RuleSet::default();
        if !self.only_validates {
            rules = COSMETIC.rules().chain(named.rules().filter(is_schema_repair)).collect();
        }
        if self.switched_on.contains(Rule::LooseFit) || named.contains(Rule::LooseFit) {
            rules.insert(Rule::LooseFit);
        }
        rules
    }

    fn enabled<'s>(&'s self, named: RuleSet, terms: Option<&'s Terms>) -> Enabled<'s> {
        let scopes = terms.and_then(|terms| terms.scopes.as_deref());
        let everywhere = self.rules(named);
        let somewhere = match scopes {
            Some(scopes) => self.rules(scopes.allowed_somewhere(named)),
            None => everywhere,
        };
        Enabled {
            everywhere,
            somewhere,
            scopes,
            source: self.source.as_ref(),
            locale: self.locale,
            tool: terms.and_then(|terms| terms.tool.as_deref()),
        }
    }

    #[inline]
    pub fn has_work(&self) -> bool {
        let Self { schema, source, checks, validator, .. } = self;
        schema.is_some() || source.is_some() || checks.is_some() || validator.is_some()
    }

    /// Whether `json` fits the schema, perhaps after cosmetic repairs. `false` without a schema.
    pub fn fits(&self, json: &str) -> bool {
        let Some(schema) = &self.schema else { return false };
        let conformed = schema.conform(json, self.enabled(RuleSet::default(), None));
        conformed.findings.iter().all(|finding| finding.rule.is_notice())
    }

    /// Whether there is only a schema, and `json` is strict and fits it beyond doubt.
    #[inline]
    pub fn fits_as_it_is(&self, json: &str) -> bool {
        let Verifier { schema: Some(schema), source: None, checks: None, validator: None, .. } =
            self
        else {
            return false;
        };
        schema.accepts(json) && schema.doubts(json).is_empty()
    }

    /// The validator's own parser is strict, so a value that it accepts needs no scan.
    #[inline]
    pub fn already_fitting<'a>(&self, syntax: &Syntax, input: &'a [u8]) -> Option<Outcome<'a>> {
        if self.schema.is_none() || syntax.max_depth < VALIDATOR_DEPTH {
            return None;
        }
        let json = std::str::from_utf8(input).ok()?;
        self.fits_as_it_is(json).then(|| syntax.untouched(json).checked())
    }

    pub fn verify(&self, outcome: &mut Outcome) {
        if outcome.is_checked() {
            return;
        }
        let Verifier { schema, source, checks, validator, .. } = self;
        let fits = schema.as_ref().is_none_or(|schema| self.hold_to(schema, outcome));
        let mut result = None;
        if fits && let Some(validator) = validator {
            match validator.run(outcome.json()) {
                Ok(json) => result = json,
                Err(faults) => outcome.add_checked(faults),
            }
        }
        let mut findings = Vec::new();
        if source.is_some() || checks.is_some() {
            let converted = Converted::new(outcome.json(), result.as_deref(), schema.as_ref());
            findings = converted.findings(|tree| checks::run(tree, self));
        }
        outcome.add_checked(findings);
    }

    /// Repairs the value towards the schema. Returns whether the caller's validator may see it.
    fn hold_to(&self, schema: &Schema, outcome: &mut Outcome) -> bool {
        let enabled = self.enabled(self.switched_on, outcome.terms());
        let conformed = schema.conform(outcome.json(), enabled);
        outcome.add_second_stage(conformed.json, conformed.edits);
        let (notices, mut faults): (Vec<_>, Vec<_>) =
            conformed.findings.into_iter().partition(|finding| finding.rule.is_notice());
        outcome.add_checked(notices);
        let is_overruled = self.validator.as_ref().is_some_and(|own| own.has_last_word);
        if faults.is_empty() || is_overruled {
            outcome.add_checked(schema.doubts(outcome.json()));
            return true;
        }
        // An error that is allowed must not hide what else is wrong.
        let is_scoped = outcome.scopes().is_some_and(|scopes| scopes.concern(Rule::Schema));
        if is_scoped || self.switched_on.contains(Rule::Schema) {
            faults.extend(schema.doubts(outcome.json()));
        }
        outcome.add_checked(faults);
        is_scoped
    }
}

fn is_schema_repair(rule: &Rule) -> bool {
    rule.stage() == Some(Stage::Schema)
}
