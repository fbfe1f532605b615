//! Repairs an input that is all in memory.

use crate::emit;
use crate::engine::{Engine, HORIZON};
use crate::error::Error;
use crate::grammar::Edit;
use crate::locate::{self, Walker};
use crate::options::Options;
use crate::outcome::{Origin, Outcome};
use crate::plan::{Planner, TooDeep};
use crate::record::Record;
use crate::scan;
use crate::text::{self, Text};

impl Options {
    /// Like [`repair`](crate::repair), with these options.
    #[inline]
    pub fn repair<'a>(&self, input: &'a (impl AsRef<[u8]> + ?Sized)) -> Result<Outcome<'a>, Error> {
        self.repair_bytes(input.as_ref())
    }

    /// Like [`gate`](crate::gate), with these options.
    #[inline]
    pub fn gate<'a>(&self, input: &'a (impl AsRef<[u8]> + ?Sized)) -> Result<Outcome<'a>, Error> {
        self.repair(input)?.gate()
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
        let invalid = text::invalid_utf8(input);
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
            self.outcome(input, origin, span.end, value.edits)
        });
        Ok(outcomes.collect())
    }

    fn repair_bytes<'a>(&self, input: &'a [u8]) -> Result<Outcome<'a>, Error> {
        let input = self.within_limit(input)?;
        #[cfg(feature = "verify")]
        if let Some(outcome) = self.already_fitting(input) {
            return Ok(outcome);
        }
        // The engine gives the same answer; this spares small valid inputs its set-up.
        if scan::is_strict(self.backend, input, self.max_depth)
            && let Ok(json) = simdutf8::basic::from_utf8(input)
        {
            return Ok(self.verified(Outcome::new(
                input,
                Origin::START,
                json.into(),
                Vec::new(),
                (self.trust, self.backend),
            )));
        }
        let (mut engine, mut edits, mut at) = (Engine::new(self), Vec::new(), 0);
        loop {
            let mut round = engine.round(&input[at..], &|json| self.fits(json))?;
            if at == 0 {
                edits = round.edits;
            } else {
                round
                    .edits
                    .iter_mut()
                    .for_each(|edit| edit.span = at + edit.span.start..at + edit.span.end);
                edits.append(&mut round.edits);
            }
            if input.len() - at <= HORIZON {
                return Ok(self.outcome(input, Origin::START, input.len(), edits));
            }
            at += round.advance;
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
        self.verified(Outcome::new(input, origin, json, records, (self.trust, self.backend)))
    }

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

    fn fits(&self, _: &str) -> bool {
        false
    }

    fn verified<'a>(&self, outcome: Outcome<'a>) -> Outcome<'a> {
        outcome
    }
}
