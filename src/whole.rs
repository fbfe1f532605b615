//! Repairs an input that is all in memory.

use crate::emit;
use crate::engine::Engine;
use crate::error::Error;
use crate::grammar::Edit;
use crate::inspect::{self, SMALL};
use crate::locate::{self, Fits, Walker};
use crate::options::Options;
use crate::outcome::{Origin, Outcome};
use crate::plan::{Planner, TooDeep};
use crate::record::Record;
use crate::scan;
use crate::text::{Invalid, Text};

impl Options {
    /// Like [`repair`](crate::repair), with these options.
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
        let (mut walker, mut planner) = (Walker::new(), Planner::new(self.backend, self.max_depth));
        let mut survey = walker
            .walk(text, &mut planner, input.len(), usize::MAX)
            .map_err(|TooDeep(at)| Error::too_deep(self.max_depth, at as u64))?;
        let values = locate::every_value(text, std::mem::take(&mut survey.candidates));
        if values.is_empty() {
            return Err(Error::no_value(input.trim_ascii().is_empty(), walker.is_open()));
        }

        let next_starts: Vec<_> =
            values.iter().skip(1).map(|value| Some(value.span.start)).chain([None]).collect();
        let mut origin = Origin::START;
        let outcomes = values.into_iter().zip(next_starts).map(|(mut value, next_start)| {
            let (span, ended) = (value.span.clone(), next_start.is_none().then_some(&walker));
            let tail = span.end..next_start.unwrap_or(input.len());
            let doubts =
                survey.doubts(text, tail, value.sealed, ended).into_iter().map(|(_, rule)| rule);
            let doubts = value.doubt_before.into_iter().chain(value.doubt_after).chain(doubts);
            value.edits.extend(doubts.map(|rule| Edit::new(rule, span.end..span.end, "")));
            origin = origin.advance(input, span.start);
            self.verified(self.outcome(input, origin, span.end, value.edits))
        });
        Ok(outcomes.collect())
    }

    #[inline]
    fn repair_bytes<'a>(&self, input: &'a [u8]) -> Result<Outcome<'a>, Error> {
        let input = self.within_limit(input)?;
        #[cfg(feature = "verify")]
        if self.has_second_stage() {
            return self.repair_and_verify(input);
        }
        self.repair_syntax(input, &|_| false)
    }

    /// Most tool calls are small and clean, and moving an outcome about costs as much as judging them.
    #[inline]
    fn gate_bytes<'a>(&self, input: &'a [u8]) -> Result<Outcome<'a>, Error> {
        if input.len() as u64 <= self.held_limit().min(SMALL as u64)
            && !self.has_second_stage()
            && let Some(json) = scan::strict(self.backend, input, self.max_depth)
            && inspect::is_clear(self.backend, json)
        {
            return Ok(self.untouched(json));
        }
        self.repair_bytes(input)?.gate()
    }

    #[inline]
    pub(crate) fn repair_syntax<'a>(&self, input: &'a [u8], fits: Fits) -> Result<Outcome<'a>, Error> {
        // The engine gives the same answer; this spares valid inputs its set-up.
        match scan::strict(self.backend, input, self.max_depth) {
            Some(json) => Ok(self.untouched(json)),
            None => self.run_engine(input, fits),
        }
    }

    #[inline]
    pub(crate) fn untouched<'a>(&self, json: &'a str) -> Outcome<'a> {
        let judge = (self.trust, self.backend);
        Outcome::new(json.as_bytes(), Origin::START, json.into(), Vec::new(), judge)
    }

    fn run_engine<'a>(&self, input: &'a [u8], fits: Fits) -> Result<Outcome<'a>, Error> {
        let (mut engine, mut edits, mut at) = (Engine::new(self.backend, self.max_depth), Vec::new(), 0);
        loop {
            let mut round = engine.round(&input[at..], fits)?;
            if at == 0 {
                edits = round.edits;
            } else {
                round
                    .edits
                    .iter_mut()
                    .for_each(|edit| edit.span = at + edit.span.start..at + edit.span.end);
                edits.append(&mut round.edits);
            }
            match round.advance {
                Some(advance) => at += advance,
                None => return Ok(self.outcome(input, Origin::START, input.len(), edits)),
            }
        }
    }

    fn outcome<'a>(
        &self,
        input: &'a [u8],
        origin: Origin,
        end: usize,
        edits: Vec<Edit>,
    ) -> Outcome<'a> {
        let json = emit::apply(input, origin.offset..end, &edits);
        let records = edits.into_iter().map(|edit| Record::new(edit, 0)).collect();
        Outcome::new(input, origin, json, records, (self.trust, self.backend))
    }

    #[inline]
    fn within_limit<'a>(&self, input: &'a [u8]) -> Result<&'a [u8], Error> {
        let limit = self.held_limit();
        if input.len() as u64 > limit { Err(Error::too_large(limit)) } else { Ok(input) }
    }
}

/// Without the second stage, there is no schema to fit and nothing to verify.
#[cfg(not(feature = "verify"))]
impl Options {
    pub(crate) fn syntax_only(&self) -> Self {
        self.clone()
    }

    pub(crate) fn source_text(&self) -> Option<&str> {
        None
    }

    fn has_second_stage(&self) -> bool {
        false
    }

    fn verified<'a>(&self, outcome: Outcome<'a>) -> Outcome<'a> {
        outcome
    }
}
