//! Whether a response's count of tokens shows that its limit stopped it.

use super::field::Field;

/// A server that drafts several tokens at once may run this far past the limit.
const OVERRUN: u64 = 16;
/// It may also run past by one part in so many of the limit, if that is more.
const OVERRUN_SHARE: u64 = 10;

/// Counts of tokens, as last reported.
#[derive(Clone, Copy, Default)]
pub struct Usage {
    /// The tokens of the request.
    pub read: Option<u64>,
    pub written: Option<u64>,
    /// How many of the written ones were reasoning.
    pub reasoning: Option<u64>,
}

impl Usage {
    pub fn count_written(&mut self, written: Field) {
        self.written = written.index().or(self.written);
    }

    pub fn count_read(&mut self, read: Field) {
        self.read = read.index().or(self.read);
    }

    pub fn count_reasoning(&mut self, reasoning: Field) {
        self.reasoning = reasoning.index().or(self.reasoning);
    }

    /// The count that is at `limit`. Some servers do not hold reasoning to it, and a count far above
    /// it shows that something else ended the response.
    pub fn stopped_at(self, limit: u64) -> Option<u64> {
        let at_limit = limit..=limit.saturating_add(OVERRUN.max(limit / OVERRUN_SHARE));
        let all = self.written?;
        let without_reasoning = all.saturating_sub(self.reasoning.unwrap_or(0));
        [all, without_reasoning].into_iter().find(|count| at_limit.contains(count))
    }
}
