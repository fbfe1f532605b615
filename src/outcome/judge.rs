//! Which of an outcome's records and findings the gate refuses for.

use std::cell::OnceCell;
use std::sync::Arc;

use super::describe::Describer;
use super::{Outcome, SecondLook};
use crate::inspect::{self, Evidence, Excuses, Finding, MOST_OF_A_KIND, Standing};
use crate::json::Places;
use crate::rule::{Rule, RuleSet, Scopes, Stage, Trust};

/// Up to this length, the quick look for findings comes first, since the full one needs setting up.
const SMALL: usize = 1024;

/// What a value is judged under, beside the rules that are trusted everywhere.
#[derive(Debug)]
pub(crate) struct Terms {
    /// The value is the arguments of a call to this tool.
    pub tool: Option<String>,
    pub scopes: Option<Arc<Scopes>>,
    pub evidence: Option<Box<dyn Evidence>>,
}

/// Says what is trusted where. It indexes the value only once something depends on a path.
struct Judge<'o> {
    outcome: &'o Outcome<'o>,
    places: OnceCell<Places<'o>>,
}

impl<'o> Judge<'o> {
    fn new(outcome: &'o Outcome<'o>) -> Self {
        Self { outcome, places: OnceCell::new() }
    }

    fn places(&self) -> &Places<'o> {
        self.places.get_or_init(|| Places::new(self.outcome.json()))
    }

    /// What holds for `rule` at an offset in the output.
    fn trust(&self, rule: Rule, offset: impl FnOnce() -> usize) -> Trust {
        if self.outcome.trust_depends_on_path(rule) {
            self.outcome.trust_at(&self.places().at(offset()).pointer())
        } else {
            self.outcome.trust
        }
    }

    fn standing(&self, finding: &Finding) -> Standing {
        let trust = self.trust(finding.rule, || finding.span.start);
        let is_only_warning = finding.is_warning && !trust.denied.contains(finding.rule);
        if trust.trusts(finding.rule) || is_only_warning {
            Standing::Allowed
        } else {
            Standing::Refused
        }
    }

    /// The findings of a schema, of checks and of the response. A kind that fills its list may go on
    /// at any path, so it is judged as if it stood at all of them.
    fn added(&self) -> impl Iterator<Item = Finding> {
        let added = &self.outcome.added;
        let fills_list = |rule: Rule| {
            self.outcome.trust_depends_on_path(rule)
                && added.iter().filter(|other| other.rule == rule).count() >= MOST_OF_A_KIND
        };
        let rules = RuleSet::from_iter(added.iter().map(|finding| finding.rule));
        let overflowing = RuleSet::from_iter(rules.rules().filter(|&rule| fills_list(rule)));
        added.iter().map(move |finding| {
            let is_refused = self.standing(finding) == Standing::Refused
                || overflowing.contains(finding.rule) && !self.outcome.trusts_all_over(finding);
            Finding { is_refused, ..finding.clone() }
        })
    }
}

impl Outcome<'_> {
    pub(crate) fn set_terms(&mut self, terms: Arc<Terms>) {
        self.terms = Some(terms);
    }

    pub(crate) fn terms(&self) -> Option<&Terms> {
        self.terms.as_deref()
    }

    pub(crate) fn scopes(&self) -> Option<&Arc<Scopes>> {
        self.terms.as_ref()?.scopes.as_ref()
    }

    pub(super) fn trust_at(&self, pointer: &str) -> Trust {
        self.scopes().map_or(self.trust, |scopes| scopes.trust_at(self.trust, pointer))
    }

    fn trust_depends_on_path(&self, rule: Rule) -> bool {
        self.scopes().is_some_and(|scopes| scopes.concern(rule))
    }

    /// Whether a finding like this one would pass at every path.
    fn trusts_all_over(&self, Finding { rule, is_warning, .. }: &Finding) -> bool {
        let mut denied = self.scopes().into_iter().flat_map(|scopes| &scopes.denied);
        (self.trust.trusts(*rule) || *is_warning) && denied.all(|denied| denied.rule != *rule)
    }

    pub(super) fn trusts_records(&self) -> bool {
        match self.scopes() {
            Some(_) => self.refused_records().next().is_none(),
            None => self.records.rules().all(|rule| self.trust.trusts(rule)),
        }
    }

    /// The index and the rule of each record that is not trusted where it stands.
    pub(super) fn refused_records(&self) -> impl Iterator<Item = (usize, Rule)> {
        let judge = Judge::new(self);
        let describer = OnceCell::new();
        let rules = self.records.iter().map(|record| record.rule()).enumerate();
        rules.filter(move |&(index, rule)| {
            let describer = || describer.get_or_init(|| Describer::new(self));
            let offset = || describer().record(index).map_or(0, |(_, offset)| offset);
            !judge.trust(rule, offset).trusts(rule)
        })
    }

    pub(super) fn refused_findings(&self) -> impl Iterator<Item = &Finding> {
        self.findings().iter().filter(|finding| finding.is_refused)
    }

    /// The rules of the findings that the gate refuses.
    pub(super) fn objections(&self) -> impl Iterator<Item = Rule> {
        self.refused_findings().map(|finding| finding.rule)
    }

    /// Every finding, in the order of the output.
    pub(super) fn findings(&self) -> &[Finding] {
        if self.is_clear && self.added.is_empty() && self.second_look.is_none() {
            return &[];
        }
        self.findings.get_or_init(|| {
            let judge = Judge::new(self);
            let mut findings = self.inspected(&judge);
            findings.extend(judge.added());
            findings.extend(self.second_look().rules().map(|rule| Finding::new(rule, 0..0)));
            findings.sort_by_cached_key(|finding| finding.span.start);
            findings
        })
    }

    /// Whether the value is small and unrepaired, and the quick look finds nothing in it.
    fn is_clear_at_a_glance(&self) -> bool {
        self.records.is_empty()
            && self.json.len() <= SMALL
            && inspect::clear(self.backend, self.json.as_bytes(), usize::MAX).is_some()
    }

    /// The findings that the value's own text gives.
    fn inspected(&self, judge: &Judge) -> Vec<Finding> {
        if self.is_clear || self.is_clear_at_a_glance() {
            return Vec::new();
        }
        // What stood around the value says nothing of how it was written.
        let is_in_value = |rule: &Rule| rule.stage() == Some(Stage::Syntax) && !rule.is_around();
        let repairs = self.records.rules().filter(is_in_value).collect();
        let excuses = Excuses::new(self.terms.as_ref().and_then(|terms| terms.evidence.as_deref()));
        let weigh = |finding: &Finding| {
            let is_innocent = Excuses::exist_for(finding.rule)
                && excuses.excuse(finding, judge.places().at(finding.span.start));
            if is_innocent { Standing::Innocent } else { judge.standing(finding) }
        };
        inspect::inspect(self.backend, &self.json, repairs, &weigh)
    }

    /// The rules that the records missed, and that are not trusted.
    fn second_look(&self) -> RuleSet {
        let Some(SecondLook(look)) = &self.second_look else { return RuleSet::default() };
        // The value is refused already.
        if !self.trusts_records() {
            return RuleSet::default();
        }
        // A repair inside the value has been judged at its own path.
        let judged = RuleSet::from_iter(self.records.rules().filter(|rule| !rule.is_around()));
        look(self).rules().filter(|&rule| !judged.contains(rule)).collect()
    }
}
