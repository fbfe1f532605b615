//! An outcome spelled out for people and programs.

use std::collections::BTreeSet;
use std::ops::Range;

use super::describe::{Describer, unplaced};
use super::{Outcome, Verdict, feedback, flag, resume};
use crate::inspect::Finding;
use crate::json::clip;
use crate::rule::{Rule, RuleSet};

/// No more records are listed. The verdict still sees them all.
const MOST_RECORDS: usize = 1000;

/// A verdict with its reasons. [`to_json`](Self::to_json) gives what `jmend --json` prints.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// Whether the value is safe to act on.
    pub verdict: Verdict,
    /// The value as compact JSON. `None` if there is none, if the gate refused it, or in a
    /// call, which has its arguments apart.
    pub value: Option<String>,
    /// `false` if the reply was cut off.
    pub complete: bool,
    /// The first 1,000 records; [`Outcome::records`] has them all.
    pub records: Vec<Diagnostic>,
    /// How many more records there are.
    pub omitted: usize,
    /// The reasons for doubt that changed no byte.
    pub findings: Vec<Diagnostic>,
    /// What is worth showing but is no reason to refuse.
    pub notices: Vec<Diagnostic>,
    /// Why the verdict is `review`: the first record of each rule that is not trusted, even if it
    /// is among the omitted ones, and each finding that is not.
    pub objections: Vec<Diagnostic>,
    /// A short message for the model. `None` when the value is accepted.
    pub feedback: Option<String>,
    /// The narrowest flag that would pass it, such as `--allow omitted-code@edit/code`. It is for the
    /// user, and not for the model. `None` for a cut, a fault of the response or a denied rule.
    pub flag: Option<String>,
    /// Where a cut array stopped.
    pub resume: Option<Resume>,
    /// Each reply in turn, if a [`Retry`](crate::Retry) asked for more than the first.
    pub attempts: Vec<Attempt>,
}

/// One reply in a [`Retry`](crate::Retry), or one request that got none.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Attempt {
    /// The verdict on this reply by itself. It never holds the value.
    pub report: Option<Report>,
    /// Why there is no reply, why it could not be used, or why it was not sent back.
    pub error: Option<String>,
}

impl Attempt {
    pub(crate) fn of(report: Report) -> Self {
        Self { report: Some(report), error: None }
    }

    pub(crate) fn failed(failure: &dyn std::fmt::Display) -> Self {
        Self { report: None, error: Some(failure.to_string()) }
    }
}

/// A record or a finding, with its place.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// The kind of repair or finding.
    pub rule: Rule,
    /// A record's own span, which for a schema repair is in the first stage's output. For a finding,
    /// the same as `input_span`.
    pub span: Range<usize>,
    /// The bytes of the input that it concerns.
    pub input_span: Range<usize>,
    /// The line on which `input_span` starts, from 1.
    pub line: usize,
    /// The column at which it starts, from 1, in characters.
    pub column: usize,
    /// A JSON Pointer into the output.
    pub path: String,
    /// What a record puts in place of the span. `None` for a finding.
    pub replacement: Option<String>,
    /// What was found and what was done.
    pub message: String,
    /// The key that the object at the path should have.
    pub(crate) lacked_key: Option<Box<str>>,
}

/// Where a cut array stopped, so that the rest can be asked for.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Resume {
    /// A JSON Pointer to the array.
    pub path: String,
    /// How many of its elements are whole.
    pub count: usize,
    /// The last of those, as compact JSON.
    pub last: Option<String>,
}

impl Report {
    pub(crate) fn withheld(outcome: &Outcome) -> Self {
        let describer = Describer::new(outcome);
        let records = describer.records(0..outcome.records.len().min(MOST_RECORDS));
        let mut seen = RuleSet::default();
        let mut is_first = |rule| {
            let is_new = !seen.contains(rule);
            seen.insert(rule);
            is_new
        };
        let first = outcome.refused_records().filter(|&(_, rule)| is_first(rule));
        let mut objections = describer.records(first.map(|(index, _)| index));
        let (mut notices, mut findings) = (Vec::new(), Vec::new());
        for (finding, described) in outcome.findings().iter().zip(describer.findings()) {
            objections.extend(finding.is_refused.then(|| described.clone()));
            let is_notice = (finding.rule.is_notice() || finding.is_warning) && !finding.is_refused;
            if is_notice { &mut notices } else { &mut findings }.push(described);
        }
        // Any other objection says more than that there were words.
        objections.sort_by_key(|objection| objection.rule.drops_words());

        let resume = describer.cut().and_then(|(record, cut)| resume::find(outcome, &record, cut));
        let report = Self {
            verdict: outcome.verdict(),
            value: None,
            complete: outcome.is_complete(),
            omitted: outcome.records.len() - records.len(),
            feedback: feedback::for_objections(&objections, resume.as_ref()),
            records,
            findings,
            notices,
            objections,
            resume,
            attempts: outcome.attempts.clone(),
            flag: None,
        };
        Self { flag: flag::narrowest(outcome, &report), ..report }
    }

    pub(crate) fn rejection(is_cut: bool) -> Self {
        let feedback = Some(feedback::for_no_value(is_cut).to_owned());
        Self { complete: !is_cut, feedback, ..Self::without_reasons(Verdict::Reject) }
    }

    pub(crate) fn without_reasons(verdict: Verdict) -> Self {
        Self {
            verdict,
            value: None,
            complete: true,
            records: Vec::new(),
            omitted: 0,
            findings: Vec::new(),
            notices: Vec::new(),
            objections: Vec::new(),
            feedback: None,
            resume: None,
            attempts: Vec::new(),
            flag: None,
        }
    }

    /// Adds findings to a rejection, which has no value for them to point into.
    pub(crate) fn object_to_nothing(&mut self, findings: impl IntoIterator<Item = Finding>) {
        for Finding { rule, message, .. } in findings {
            let finding = unplaced(rule, 0..0);
            let message = message.unwrap_or(finding.message);
            self.findings.push(Diagnostic { line: 1, column: 1, message, ..finding });
            self.complete &= !rule.is_cut();
        }
        self.objections.clone_from(&self.findings);
        self.feedback = feedback::for_objections(&self.objections, None).or(self.feedback.take());
    }

    /// The flag that would pass it, if it is refused only for words that jmend does not know.
    pub fn flag_for_words(&self) -> Option<String> {
        let rules = self.objections.iter().map(|objection| objection.rule);
        let is_for_words = !self.objections.is_empty() && rules.clone().all(Rule::drops_words);
        is_for_words.then(|| Rule::flag_allowing(rules))
    }

    /// The first objection on one line, and the rules of the others. It quotes nothing of the value.
    pub(crate) fn summary(&self) -> String {
        let Some(Diagnostic { rule, line, column, message, .. }) = self.objections.first() else {
            return if self.verdict.is_accepted() {
                "another value in the text does not pass".to_owned()
            } else {
                "there is no value".to_owned()
            };
        };
        let others: BTreeSet<_> =
            self.objections.iter().map(|other| other.rule).filter(|other| other != rule).collect();
        let others: Vec<_> = others.iter().map(Rule::to_string).collect();
        let also = if others.is_empty() {
            String::new()
        } else {
            format!(" (also {})", others.join(", "))
        };
        if let Some(way_out) = self.flag_for_words().and(self.way_out()) {
            return format!("{rule} at line {line}, column {column}: {message}{also}; {way_out}");
        }
        if rule.is_about_response() {
            return format!("{rule}: {}{also}", rule.message());
        }
        let (message, field) = (rule.message(), self.first_field());
        let way_out = self.way_out().map(|words| format!("; {words}")).unwrap_or_default();
        format!("{rule} at line {line}, column {column}: {message}{field}{also}{way_out}")
    }

    /// Tells the user which flag would pass it, if one would.
    pub fn way_out(&self) -> Option<String> {
        let for_words =
            self.flag_for_words().map(|flag| format!("if you expect such words, give {flag}"));
        for_words.or_else(|| Some(format!("if that is as meant, give {}", self.flag.as_ref()?)))
    }

    /// Names the first field that fails a schema or a check, as an addition to a sentence.
    pub(crate) fn first_field(&self) -> String {
        let Some(Diagnostic { path, lacked_key, .. }) =
            self.objections.iter().find(|objection| objection.rule.is_check())
        else {
            return String::new();
        };
        let lacked = lacked_key.as_ref().map(|key| format!("/{key}")).unwrap_or_default();
        match format!("{path}{lacked}") {
            field if field.is_empty() => field,
            field => format!(", first at {}", clip(&field, 80)),
        }
    }
}

/// Its rule, its path and its message, on one line.
impl std::fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        const LONGEST_PATH: usize = 88;
        let Self { rule, path, message, .. } = self;
        match path.is_empty() {
            true => write!(f, "{rule}: {message}"),
            false => write!(f, "{rule} at {}: {message}", clip(path, LONGEST_PATH)),
        }
    }
}
