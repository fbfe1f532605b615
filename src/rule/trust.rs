//! Which rules the verdict trusts.

use super::{Exactness, Rule, RuleSet};

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Trust {
    pub allowed: RuleSet,
    pub denied: RuleSet,
}

impl Trust {
    pub fn trusts(self, rule: Rule) -> bool {
        let is_harmless = rule.exactness() == Some(Exactness::Cosmetic) || rule.is_notice();
        !self.denied.contains(rule) && (is_harmless || self.allowed.contains(rule))
    }
}
