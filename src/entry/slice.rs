//! Repairs an input that is all in memory.

use crate::entry::Options;
use crate::inspect;
use crate::locate::{self, Walker};
use crate::outcome::{Error, Origin, Outcome};
use crate::plan::TooDeep;
use crate::record::Edit;
use crate::text::{Invalid, Text};

impl Options {
    /// Like [`repair`](crate::repair), with these options. A value that fails a schema or a check
    /// is still returned: ask [`Outcome::passes_checks`], or use [`gate`](Self::gate).
    #[inline]
    pub fn repair<'a>(&self, input: &'a (impl AsRef<[u8]> + ?Sized)) -> Result<Outcome<'a>, Error> {
        self.repair_bytes(input.as_ref())
    }

    /// Like [`gate`](crate::gate), with these options.
    #[inline]
    pub fn gate<'a>(&self, input: &'a (impl AsRef<[u8]> + ?Sized)) -> Result<Outcome<'a>, Error> {
        self.gate_bytes(input.as_ref())
    }

    /// Every value in the text, each repaired by itself. There is at least one.
    ///
    /// An outcome's records cover its own value and the doubts about it, not the prose around it.
    ///
    /// ```
    /// let values = jmend::Options::new().repair_all("First {a: 1}, and then {b: 2}.")?;
    /// assert_eq!(values[1].json(), r#"{"b": 2}"#);
    /// # Ok::<(), jmend::Error>(())
    /// ```
    pub fn repair_all<'a>(
        &self,
        input: &'a (impl AsRef<[u8]> + ?Sized),
    ) -> Result<Vec<Outcome<'a>>, Error> {
        let input = self.within_limit(input.as_ref())?;
        let invalid = Invalid::of(input);
        let text = Text::new(input, &invalid);
        let (mut walker, mut planner) = (Walker::new(), self.syntax().planner());
        let mut survey = walker
            .walk(text, &mut planner, input.len(), usize::MAX)
            .map_err(|TooDeep(at)| Error::too_deep(self.max_depth, at as u64))?;
        let values = locate::every_value(text, std::mem::take(&mut survey.candidates));
        if values.is_empty() {
            return Err(Error::no_value(input.trim_ascii().is_empty(), walker.reader.is_open()));
        }

        let next_starts: Vec<_> =
            values.iter().skip(1).map(|value| Some(value.span.start)).chain([None]).collect();
        let (mut origin, mut floor) = (Origin::START, 0);
        let outcomes = values.into_iter().zip(next_starts).map(|(mut value, next_start)| {
            let (span, ended) =
                (value.span.clone(), next_start.is_none().then_some(&walker.reader));
            let tail = span.end..next_start.unwrap_or(input.len());
            let before =
                survey.words_before(text, std::mem::replace(&mut floor, span.end)..span.start);
            let around = before.into_iter().chain(survey.doubts(text, tail, value.demands, ended));
            let doubts =
                value.doubts_before().chain(value.doubt_after).chain(around.map(|(_, rule)| rule));
            value.edits.extend(doubts.map(|rule| Edit::new(rule, span.end..span.end, "")));
            origin = origin.advance(input, span.start);
            let outcome = self.syntax().outcome(input, origin, span.end, value.edits);
            #[cfg(feature = "verify")]
            let outcome = self.verifier.verified(outcome);
            outcome
        });
        Ok(outcomes.collect())
    }

    #[inline]
    fn repair_bytes<'a>(&self, input: &'a [u8]) -> Result<Outcome<'a>, Error> {
        let input = self.within_limit(input)?;
        #[cfg(feature = "verify")]
        if self.verifier.has_work() {
            return self.verifier.repair(&self.syntax(), input);
        }
        self.syntax().repair(input, &|_| false)
    }

    /// Most tool calls are small and clean, and moving an outcome about costs as much as judging them.
    #[inline]
    fn gate_bytes<'a>(&self, input: &'a [u8]) -> Result<Outcome<'a>, Error> {
        match self.cleared(input) {
            Some(json) => Ok(self.syntax().untouched(json).cleared()),
            None => self.repair_bytes(input)?.gate(),
        }
    }

    /// Like `repair`, for a caller that will ask for the verdict.
    #[cfg(feature = "calls")]
    pub(crate) fn repair_to_judge<'a>(&self, input: &'a [u8]) -> Result<Outcome<'a>, Error> {
        let cleared = self.cleared(input).map(|json| self.syntax().untouched(json).cleared());
        cleared.map_or_else(|| self.repair_bytes(input), Ok)
    }

    /// The input, if one pass shows that it needs no repair and has no finding.
    #[inline]
    fn cleared<'a>(&self, input: &'a [u8]) -> Option<&'a str> {
        #[cfg(feature = "verify")]
        if self.verifier.has_work() {
            return None;
        }
        (input.len() as u64 <= self.held_limit()).then_some(())?;
        inspect::clear(self.backend, input, self.max_depth)
    }

    #[inline]
    fn within_limit<'a>(&self, input: &'a [u8]) -> Result<&'a [u8], Error> {
        let limit = self.held_limit();
        if input.len() as u64 > limit { Err(Error::too_large(limit)) } else { Ok(input) }
    }
}
