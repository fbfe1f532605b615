//! The stretches of a text that sure facts have taken.

use std::collections::BTreeMap;
use std::ops::Range;

/// Spans that do not overlap.
#[derive(Default)]
pub struct Claims {
    ends_by_start: BTreeMap<usize, usize>,
}

impl Claims {
    /// Claims `span`, unless some of it is taken.
    pub fn add(&mut self, span: &Range<usize>) {
        let last = self.ends_by_start.range(..span.end).next_back();
        if last.is_none_or(|(_, &end)| end <= span.start) {
            self.ends_by_start.insert(span.start, span.end);
        }
    }

    /// Gives up the claim that is exactly `span`, if there is one.
    pub fn remove(&mut self, span: &Range<usize>) {
        if self.ends_by_start.get(&span.start) == Some(&span.end) {
            self.ends_by_start.remove(&span.start);
        }
    }

    pub fn one_starts_at(&self, at: usize) -> bool {
        self.ends_by_start.contains_key(&at)
    }

    /// The claim that has characters on both sides of `at`.
    pub fn around(&self, at: usize) -> Option<Range<usize>> {
        let (&start, &end) = self.ends_by_start.range(..at).next_back()?;
        (at < end).then_some(start..end)
    }

    /// Whether `span` starts or ends inside a claim.
    pub fn are_cut_by(&self, span: &Range<usize>) -> bool {
        self.around(span.start).is_some() || self.around(span.end).is_some()
    }

    /// The stretches of a text of `len` bytes that nothing has claimed.
    pub fn gaps(&self, len: usize) -> impl Iterator<Item = Range<usize>> {
        let starts = [0].into_iter().chain(self.ends_by_start.values().copied());
        let ends = self.ends_by_start.keys().copied().chain([len]);
        starts.zip(ends).map(|(start, end)| start..end)
    }
}
