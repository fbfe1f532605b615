//! The repairs that a value may have, some of them only at certain paths.

use crate::rule::{Rule, RuleSet, Scopes, Trust};
use crate::verify::facts::Habits;
use crate::verify::{Locale, Source};

#[derive(Clone, Copy)]
pub struct Enabled<'a> {
    pub everywhere: RuleSet,
    /// The rules of `everywhere`, and those that the scopes allow at some path.
    pub somewhere: RuleSet,
    pub scopes: Option<&'a Scopes>,
    /// The source, or else the locale, says how numbers and dates are written.
    pub source: Option<&'a Source>,
    pub locale: Option<Locale>,
    /// The tool that the value is for. An envelope that names it may be taken off.
    pub tool: Option<&'a str>,
}

impl Enabled<'_> {
    pub fn habits(self) -> Option<Habits> {
        match self.source {
            Some(source) => Some(source.habits().clone()),
            None => self.locale.map(Habits::of_locale),
        }
    }

    pub fn somewhere(self, rule: Rule) -> bool {
        self.somewhere.contains(rule)
    }

    pub fn at(self, rule: Rule, pointer: &str) -> bool {
        let allows =
            |scopes: &Scopes| scopes.trust_at(Trust::default(), pointer).allowed.contains(rule);
        self.everywhere.contains(rule) || (self.somewhere(rule) && self.scopes.is_some_and(allows))
    }
}
