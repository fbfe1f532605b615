//! The first stage for an input that is all in memory.

use std::sync::Arc;

use super::around::{Accounted, Around, Unread};
use super::{Engine, Round};
use crate::inspect;
use crate::locate::{Fits, Keep};
use crate::markup;
use crate::outcome::{Error, MOST_UNPACKED, Origin, Outcome, Records};
use crate::plan::{Guide, Planner, Tuning};
use crate::record::{Edit, emit};
use crate::rule::{Rule, RuleSet, Trust};
use crate::scan;
use crate::simd::Backend;
use crate::text::utf8::FULL_WIDTH_START;

pub const DEFAULT_MAX_DEPTH: usize = 1024;
pub const DEFAULT_MAX_BYTES: u64 = 256 << 20;

/// The options that the first stage needs.
#[derive(Clone, Copy)]
pub struct Syntax {
    pub max_depth: usize,
    pub trust: Trust,
    pub backend: Backend,
    pub tuning: &'static Tuning,
    /// Only the verdict is wanted, and no lossy rule is allowed. A reading that meets a guess gives
    /// up with no value, which settles the verdict unless `markup::may_excuse_words`.
    pub is_hasty: bool,
}

/// What a schema says of the value that is looked for.
#[derive(Clone, Copy)]
pub struct Wanted<'a> {
    pub fits: Fits<'a>,
    /// It is asked for only if the input is not strict.
    pub guide: &'a dyn Fn() -> Option<Arc<Guide>>,
}

impl Wanted<'_> {
    pub const ANY: Wanted<'static> = Wanted { fits: &|_| false, guide: &|| None };
}

/// With the default options. Building a whole set of options would cost as much as a small input.
#[inline]
pub fn repair(input: &[u8]) -> Result<Outcome<'_>, Error> {
    Syntax::new().repair(within_limit(input, DEFAULT_MAX_BYTES)?, Wanted::ANY)
}

#[inline]
pub fn gate(input: &[u8]) -> Result<Outcome<'_>, Error> {
    let syntax = Syntax::new();
    let input = within_limit(input, DEFAULT_MAX_BYTES)?;
    match inspect::clear(syntax.backend, input, syntax.max_depth) {
        Some(json) => Ok(syntax.untouched(json).cleared()),
        None => syntax.gate_damaged(input),
    }
}

#[inline]
pub fn within_limit(input: &[u8], limit: u64) -> Result<&[u8], Error> {
    if input.len() as u64 > limit { Err(Error::too_large(limit)) } else { Ok(input) }
}

impl Syntax {
    #[inline]
    fn new() -> Self {
        Self {
            max_depth: DEFAULT_MAX_DEPTH,
            trust: Trust::default(),
            backend: Backend::fastest(),
            tuning: &Tuning::DEFAULT,
            is_hasty: false,
        }
    }

    /// The gate, for an input that one pass did not clear. It stops at the first sign that the input
    /// cannot pass, and leaves the rest until someone asks why.
    pub fn gate_damaged(self, input: &[u8]) -> Result<Outcome<'_>, Error> {
        let thoroughly = || self.repair(input, Wanted::ANY)?.gate();
        if !self.trust.allowed.is_empty() || input.len() > self.tuning.horizon {
            return thoroughly();
        }
        match (Self { is_hasty: true, ..self }).repair(input, Wanted::ANY) {
            Ok(outcome) if outcome.is_accepted() => return Ok(outcome),
            Err(_) if markup::may_excuse_words(input) => return thoroughly(),
            Err(_) if self.may_be_too_deep(input) => return thoroughly(),
            _ => {}
        }
        let input = input.to_vec();
        Err(Error::deferred(move || match self.repair(&input, Wanted::ANY) {
            Ok(outcome) => Error::refused(&outcome),
            Err(error) => error,
        }))
    }

    /// Whether there are enough marks to pass the limit of depth. A level opens at a bracket, or is
    /// guessed for a closer, a colon or a comma.
    fn may_be_too_deep(&self, input: &[u8]) -> bool {
        /// The count for so many bytes fits in a byte, which lets the compiler use vectors.
        const CHUNK: usize = 128;
        let may_open = |byte: u8| {
            matches!(byte, b'[' | b']' | b'{' | b'}' | b'(' | b')' | b':' | b',' | b'=')
                || byte == FULL_WIDTH_START
        };
        let in_chunk = |chunk: &[u8]| {
            usize::from(chunk.iter().map(|&byte| u8::from(may_open(byte))).sum::<u8>())
        };
        input.len() >= self.max_depth
            && input.chunks(CHUNK).map(in_chunk).sum::<usize>() >= self.max_depth
    }

    pub fn planner(&self) -> Planner {
        Planner::new(self.backend, self.max_depth, self.tuning)
    }

    #[inline]
    pub fn repair<'a>(&self, input: &'a [u8], wanted: Wanted) -> Result<Outcome<'a>, Error> {
        // The engine gives the same answer; this spares valid inputs its set-up.
        if let Some(json) = scan::strict(self.backend, input, self.max_depth) {
            return Ok(self.untouched(json));
        }
        self.repair_damaged(input, wanted)
    }

    /// The same value, for a caller who wants nothing else. The words around it are not read, so
    /// their records say only that they were dropped, and the verdict means nothing.
    #[inline]
    pub fn value_alone<'a>(&self, input: &'a [u8]) -> Result<Outcome<'a>, Error> {
        match scan::strict(self.backend, input, self.max_depth) {
            Some(json) => Ok(self.untouched(json)),
            None => self.in_windows(Engine::<Unread>::new(self), input, Wanted::ANY),
        }
    }

    fn repair_damaged<'a>(&self, input: &'a [u8], wanted: Wanted) -> Result<Outcome<'a>, Error> {
        let outcome = self.in_windows(Engine::<Accounted>::new(self), input, wanted)?;
        let is_only_fenced = || outcome.records().all(|record| record.rule() == Rule::CodeFence);
        if input.len() <= self.tuning.horizon || is_only_fenced() {
            return Ok(outcome);
        }
        let syntax = *self;
        Ok(outcome.with_second_look(move |outcome| syntax.unseen_by_windows(outcome)))
    }

    /// An outcome for each value of the input.
    pub fn repair_all<'a>(
        &self,
        input: &'a [u8],
        wanted: Wanted,
    ) -> Result<Vec<Outcome<'a>>, Error> {
        let mut origin = Origin::START;
        let values = Engine::whole(self, Keep::All).values(input, wanted)?;
        let outcomes = values.into_iter().map(|Round { range, edits, .. }| {
            origin = origin.advance(input, range.start);
            self.outcome(input, origin, range.end, edits)
        });
        Ok(outcomes.collect())
    }

    #[inline]
    pub fn untouched<'a>(&self, json: &'a str) -> Outcome<'a> {
        let judge = (self.trust, self.backend);
        Outcome::new(json.as_bytes(), Origin::START, json.into(), Records::default(), judge)
    }

    /// The outcome of `edits` that were found in another way. They are in order.
    pub fn edited<'a>(&self, input: &'a [u8], edits: Vec<Edit>) -> Outcome<'a> {
        self.outcome(input, Origin::START, input.len(), edits)
    }

    fn in_windows<'a>(
        &self,
        mut engine: Engine<impl Around>,
        input: &'a [u8],
        wanted: Wanted,
    ) -> Result<Outcome<'a>, Error> {
        let mut edits = Vec::new();
        let mut window_start = 0;
        // Where edits are many, they are applied and packed as they come.
        let mut json = String::new();
        let mut records = Records::default();
        let mut applied = 0;
        loop {
            let mut round = engine.round(&input[window_start..], wanted)?;
            if window_start > 0 {
                for Edit { span, .. } in &mut round.edits {
                    *span = window_start + span.start..window_start + span.end;
                }
            }
            if edits.is_empty() {
                edits = round.edits;
            } else {
                edits.append(&mut round.edits);
            }
            if !records.is_empty() || edits.len() > MOST_UNPACKED {
                let is_last = round.advance.is_none();
                let settled = if is_last { input.len() } else { window_start + round.range.end };
                json += &emit::apply(input, applied..settled, &edits);
                records.extend(std::mem::take(&mut edits));
                applied = settled;
            }
            let Some(advance) = round.advance else { break };
            window_start += advance;
        }
        if records.is_empty() {
            return Ok(self.edited(input, edits));
        }
        let judge = (self.trust, self.backend);
        Ok(Outcome::new(input, Origin::START, json.into(), records, judge))
    }

    /// No window sees both sides of a long value, nor compares it with what stands far from it. So
    /// before such a value passes, its input is read again as one window.
    fn unseen_by_windows(&self, outcome: &Outcome) -> RuleSet {
        let whole = Engine::whole(self, Keep::Best).round(outcome.input(), Wanted::ANY);
        let Ok(Round { edits, advance, .. }) = whole else {
            return RuleSet::from_iter([Rule::SearchLimit]);
        };
        // A reading that stopped early has not seen all that the windows dropped.
        let is_telling = |rule: Rule| rule.is_around() && rule != Rule::CodeFence;
        let has_surroundings = || outcome.records().any(|record| is_telling(record.rule()));
        let unread = (advance.is_some() && has_surroundings()).then_some(Rule::SearchLimit);
        let rules = edits.iter().map(|edit| edit.rule).chain(unread);
        rules.filter(|&rule| !self.trust.trusts(rule)).collect()
    }

    fn outcome<'a>(
        &self,
        input: &'a [u8],
        origin: Origin,
        end: usize,
        edits: Vec<Edit>,
    ) -> Outcome<'a> {
        let json = emit::apply(input, origin.offset..end, &edits);
        Outcome::new(input, origin, json, Records::of(edits), (self.trust, self.backend))
    }
}

#[cfg(test)]
mod tests {
    use crate::locate::{MISPLACED, PART_OF_MORE, UNLESS_LAST};

    #[test]
    fn each_doubt_about_surroundings_applies_to_its_example() {
        for doubt in PART_OF_MORE.iter().chain(&MISPLACED).chain(&UNLESS_LAST) {
            let outcome = super::repair(doubt.example.as_bytes()).unwrap();
            assert!(
                outcome.records().any(|record| record.rule() == doubt.rule),
                "{}",
                doubt.example
            );
        }
    }
}
