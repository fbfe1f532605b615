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
/// How many characters of a path an error's message holds.
const LONGEST_FIELD: usize = 80;
/// How many characters of its path a diagnostic shows.
const LONGEST_PATH: usize = 88;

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
    /// The report on an outcome, without its value.
    pub(crate) fn withheld(outcome: &Outcome) -> Self {
        let describer = Describer::new(outcome);
        let records = describer.records(0..outcome.records.len().min(MOST_RECORDS));
        let mut objections = describer.records(first_refused_of_each_rule(outcome));
        let mut findings = Vec::new();
        let mut notices = Vec::new();
        for (finding, described) in outcome.findings().iter().zip(describer.findings()) {
            if finding.is_refused {
                objections.push(described.clone());
                findings.push(described);
            } else if finding.rule.is_notice() || finding.is_warning {
                notices.push(described);
            } else {
                findings.push(described);
            }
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
    pub(crate) fn add_to_rejection(&mut self, findings: impl IntoIterator<Item = Finding>) {
        for Finding { rule, message, .. } in findings {
            let finding = unplaced(rule, 0..0);
            let message = message.unwrap_or(finding.message);
            self.findings.push(Diagnostic { line: 1, column: 1, message, ..finding });
            self.complete &= !rule.is_cut();
        }
        self.objections.clone_from(&self.findings);
        if let Some(feedback) = feedback::for_objections(&self.objections, None) {
            self.feedback = Some(feedback);
        }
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
        let place = format!("line {line}, column {column}");
        let also = self.rules_beside(*rule);
        let way_out = self.way_out().map(|words| format!("; {words}")).unwrap_or_default();
        if self.flag_for_words().is_some() {
            // The diagnostic's own message quotes the words, which are no part of the value.
            format!("{rule} at {place}: {message}{also}{way_out}")
        } else if rule.is_about_response() {
            format!("{rule}: {}{also}", rule.message())
        } else {
            format!("{rule} at {place}: {}{}{also}{way_out}", rule.message(), self.first_field())
        }
    }

    /// Names the other rules that are objected to, as an addition to a sentence.
    fn rules_beside(&self, first: Rule) -> String {
        let rules = self.objections.iter().map(|objection| objection.rule);
        let others = BTreeSet::from_iter(rules.filter(|&rule| rule != first));
        if others.is_empty() {
            return String::new();
        }
        format!(" (also {})", Vec::from_iter(others.iter().map(Rule::to_string)).join(", "))
    }

    /// Tells the user which flag would pass it, if one would.
    pub fn way_out(&self) -> Option<String> {
        if let Some(flag) = self.flag_for_words() {
            return Some(format!("if you expect such words, give {flag}"));
        }
        self.flag.as_ref().map(|flag| format!("if that is as meant, give {flag}"))
    }

    /// Names the first field that fails a schema or a check, as an addition to a sentence.
    pub(crate) fn first_field(&self) -> String {
        let Some(Diagnostic { path, lacked_key, .. }) =
            self.objections.iter().find(|objection| objection.rule.is_check())
        else {
            return String::new();
        };
        let lacked = lacked_key.as_ref().map(|key| format!("/{key}")).unwrap_or_default();
        let field = format!("{path}{lacked}");
        if field.is_empty() { field } else { format!(", first at {}", clip(&field, LONGEST_FIELD)) }
    }
}

/// The index of the first refused record of each rule.
fn first_refused_of_each_rule(outcome: &Outcome) -> impl Iterator<Item = usize> {
    let mut seen = RuleSet::default();
    outcome.refused_records().filter_map(move |(index, rule)| {
        let is_first = !seen.contains(rule);
        seen.insert(rule);
        is_first.then_some(index)
    })
}

/// Its rule, its path and its message, on one line.
impl std::fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { rule, path, message, .. } = self;
        if path.is_empty() {
            write!(f, "{rule}: {message}")
        } else {
            write!(f, "{rule} at {}: {message}", clip(path, LONGEST_PATH))
        }
    }
}
