//! The four verdicts.

use crate::rule::display_by_name;

/// Whether a value is safe to act on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Verdict {
    /// The input was strict JSON, with no finding that is not allowed.
    Accept,
    /// Every repair was cosmetic or allowed, and so was every finding.
    AcceptAfterRepair,
    /// There is a value, with a lossy record or a finding.
    Review,
    /// There is no value.
    Reject,
}

impl Verdict {
    /// Every verdict, from the best to the worst.
    pub const ALL: [Self; 4] = [Self::Accept, Self::AcceptAfterRepair, Self::Review, Self::Reject];

    /// Whether the gate passes it.
    pub fn is_accepted(self) -> bool {
        matches!(self, Self::Accept | Self::AcceptAfterRepair)
    }

    /// `accept`, `accept_after_repair`, `review` or `reject`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Accept => "accept",
            Self::AcceptAfterRepair => "accept_after_repair",
            Self::Review => "review",
            Self::Reject => "reject",
        }
    }
}

display_by_name!(Verdict);
