//! Which rules the verdict trusts.

use super::{Exactness, Rule, RuleSet};

/// Each later rule that finds more of what a released one does. Whoever allows the released rule has
/// said that this kind of doubt is no reason to refuse.
const WIDENINGS: [(Rule, Rule); 12] = [
    (Rule::TakenBack, Rule::Retraction),
    (Rule::OtherValue, Rule::RivalValue),
    (Rule::RepeatedCall, Rule::RepeatedValue),
    (Rule::UnfinishedLine, Rule::CutAfterValue),
    (Rule::PathEscape, Rule::UnintendedEscape),
    (Rule::SwallowedMember, Rule::SwallowedStructure),
    (Rule::InsideDocument, Rule::Fragment),
    (Rule::TokenLimit, Rule::AbnormalEnd),
    (Rule::HiddenFailure, Rule::AbnormalEnd),
    (Rule::MisreadSource, Rule::NotInSource),
    (Rule::MissingTerm, Rule::WrongSum),
    (Rule::OmittedCode, Rule::TruncationMarker),
];

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Trust {
    pub allowed: RuleSet,
    pub denied: RuleSet,
}

impl Trust {
    pub fn trusts(self, rule: Rule) -> bool {
        !self.denied.contains(rule)
            && (rule.exactness() == Some(Exactness::Cosmetic)
                || rule.is_notice()
                || self.allowed.contains(rule)
                || WIDENINGS
                    .iter()
                    .any(|&(wider, released)| wider == rule && self.allowed.contains(released)))
    }
}
