//! The result of a repair, and the verdict on it.

mod describe;
mod deserialize;
mod error;
mod feedback;
mod flag;
mod judge;
mod place;
mod position;
mod records;
mod report;
mod resume;
mod verdict;
mod wire;

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

pub use error::{Error, ErrorKind};
pub(crate) use feedback::{
    BESIDE_REFUSAL as FEEDBACK_BESIDE_REFUSAL, ON_CUT_TURN as FEEDBACK_ON_CUT_TURN,
    ON_MALFORMED_TURN as FEEDBACK_ON_MALFORMED_TURN, Plight, for_call as feedback_on_call,
    is_feedback,
};
pub(crate) use judge::Terms;
pub use place::line_and_column;
pub(crate) use position::Origin;
pub(crate) use records::{MOST_UNPACKED, Records};
pub use report::{Attempt, Diagnostic, Report, Resume};
pub use verdict::Verdict;
pub use wire::unusable;
pub(crate) use wire::{WireReport, raw, to_line};

use crate::inspect::Finding;
use crate::json::Formatter;
use crate::record::{Edit, Record};
use crate::rule::{Rule, RuleSet, Trust};
use crate::simd::Backend;

/// A repaired value, with the record of every change.
#[derive(Clone, Debug)]
pub struct Outcome<'a> {
    input: Cow<'a, [u8]>,
    /// Where in the input the output starts.
    origin: Origin,
    json: Cow<'a, str>,
    /// The records of the first stage, then those of the second.
    records: Records,
    trust: Trust,
    terms: Option<Arc<Terms>>,
    backend: Backend,
    /// Whether a schema or a check was asked for.
    is_checked: bool,
    /// `inspect` is known to find nothing.
    is_clear: bool,
    /// The findings that do not come from `inspect`.
    added: Vec<Finding>,
    second_look: Option<SecondLook>,
    findings: OnceLock<Vec<Finding>>,
    verdict: OnceLock<Verdict>,
    attempts: Vec<Attempt>,
}

/// Finds what the records may have missed. A plain repair never pays for that.
#[derive(Clone)]
struct SecondLook(Arc<dyn Fn(&Outcome) -> RuleSet + Send + Sync>);

impl std::fmt::Debug for SecondLook {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("SecondLook").finish_non_exhaustive()
    }
}

impl<'a> Outcome<'a> {
    #[inline]
    pub(crate) fn new(
        input: &'a [u8],
        origin: Origin,
        json: Cow<'a, str>,
        records: Records,
        (trust, backend): (Trust, Backend),
    ) -> Self {
        Self {
            input: input.into(),
            origin,
            json,
            records,
            trust,
            terms: None,
            backend,
            is_checked: false,
            is_clear: false,
            added: Vec::new(),
            second_look: None,
            findings: OnceLock::new(),
            verdict: OnceLock::new(),
            attempts: Vec::new(),
        }
    }

    /// Notes that `inspect` would find nothing in the value.
    #[inline]
    pub(crate) fn cleared(mut self) -> Self {
        self.is_clear = true;
        self
    }

    /// Notes that the value has met its schema and checks, and they found nothing.
    #[inline]
    pub(crate) fn checked(mut self) -> Self {
        self.is_checked = true;
        self
    }

    /// `json` is the output with the `edits` towards the schema.
    pub(crate) fn add_second_stage(&mut self, json: String, edits: Vec<Edit>) {
        if !edits.is_empty() {
            self.json = json.into();
            self.is_clear = false;
            self.records.extend(edits);
        }
    }

    /// Adds what the schema and the checks found.
    #[inline]
    pub(crate) fn add_checked(&mut self, findings: Vec<Finding>) {
        self.is_checked = true;
        self.add_findings(findings);
    }

    /// Adds findings about the response around the value.
    pub(crate) fn add_findings(&mut self, findings: impl IntoIterator<Item = Finding>) {
        for finding in findings {
            self.added.push(finding);
            self.findings.take();
            self.verdict.take();
        }
    }

    /// Puts the records of one rule under another.
    pub(crate) fn rename(&mut self, rule: Rule, other: Rule) {
        self.records.rename(rule, other);
    }

    pub(crate) fn with_second_look(
        self,
        look: impl Fn(&Outcome) -> RuleSet + Send + Sync + 'static,
    ) -> Self {
        Self { second_look: Some(SecondLook(Arc::new(look))), ..self }
    }

    pub(crate) fn with_attempts(self, attempts: Vec<Attempt>) -> Self {
        Self { attempts, ..self }
    }

    /// For an input that was joined from two replies, and has no record before the `seam`.
    pub(crate) fn with_join(mut self, seam: usize) -> Self {
        self.records.push_front(Edit::new(Rule::JoinedRetry, seam..seam, ""));
        self.verdict.take();
        self
    }

    /// The bytes that the records' spans refer to. After a [`Retry`](crate::Retry), this is the
    /// reply that gave the value, or the text that was joined from several.
    pub fn input(&self) -> &[u8] {
        &self.input
    }

    /// Each reply in turn, if a [`Retry`](crate::Retry) asked for more than the first.
    pub fn attempts(&self) -> &[Attempt] {
        &self.attempts
    }

    /// The value as strict JSON.
    pub fn json(&self) -> &str {
        &self.json
    }

    /// The value as strict JSON, borrowed from the input if that was valid.
    pub fn into_json(self) -> Cow<'a, str> {
        self.json
    }

    /// The same outcome with its own copy of the input.
    pub fn into_owned(self) -> Outcome<'static> {
        Outcome {
            input: self.input.into_owned().into(),
            origin: self.origin,
            json: self.json.into_owned().into(),
            records: self.records,
            trust: self.trust,
            terms: self.terms,
            backend: self.backend,
            is_checked: self.is_checked,
            is_clear: self.is_clear,
            added: self.added,
            second_look: self.second_look,
            findings: self.findings,
            verdict: self.verdict,
            attempts: self.attempts,
        }
    }

    /// Every repair: those of the syntax in the order of the input, then those towards the schema.
    pub fn records(&self) -> impl Iterator<Item = Record> + Clone {
        self.records.iter()
    }

    /// `false` if the reply was cut off, in the value or after it, or did not end normally.
    pub fn is_complete(&self) -> bool {
        let findings = self.added.iter().map(|finding| finding.rule);
        !self.records.rules().chain(findings).any(Rule::is_cut)
    }

    /// The verdict. The first call looks for findings, which a plain repair does not.
    pub fn verdict(&self) -> Verdict {
        *self.verdict.get_or_init(|| {
            if !self.trusts_records() || self.objections().next().is_some() {
                Verdict::Review
            } else if self.records.is_empty() {
                Verdict::Accept
            } else {
                Verdict::AcceptAfterRepair
            }
        })
    }

    /// The verdict with its reasons: findings, positions, paths and feedback.
    pub fn report(&self) -> Report {
        Report { value: Some(Formatter::compact().format(&self.json)), ..Report::withheld(self) }
    }

    /// Passes the outcome on if its verdict is an acceptance, and refuses it otherwise.
    #[inline]
    pub fn gate(self) -> Result<Self, Error> {
        if self.is_accepted() {
            return Ok(self);
        }
        let outcome = self.into_owned();
        Err(Error::deferred(move || Error::refused(&outcome)))
    }

    /// For a value that is to replace its only copy: no words that it drops are harmless, not even stock
    /// ones, unless their rule is allowed by name.
    #[must_use]
    pub fn keeping_words(mut self) -> Self {
        for record in self.records.iter() {
            let rule = record.rule();
            let dropped = || String::from_utf8_lossy(&self.input[record.held_span()]);
            if rule.drops_harmless_words()
                && !self.trust.allowed.contains(rule)
                && dropped().contains(char::is_alphanumeric)
            {
                self.trust.denied.insert(rule);
            }
        }
        self.verdict.take();
        self
    }

    /// Whether the gate passes it.
    pub fn is_accepted(&self) -> bool {
        self.verdict().is_accepted()
    }

    /// Whether the value passes its schema and checks, if there are any; hidden characters then fail
    /// it too. This says nothing of its repairs, so it is no reason to act on it.
    pub fn passes_checks(&self) -> bool {
        !self.is_checked || !self.objections().any(Rule::fails_checks)
    }

    pub(crate) fn is_checked(&self) -> bool {
        self.is_checked
    }
}
