//! The JSON form of a report. Its fields are part of the contract, so it has types of its own.

use serde::{Serialize, Serializer};
use serde_json::value::RawValue;

use super::{Diagnostic, Error, Outcome, Report, Verdict};
use crate::lazy::Lazy;
use crate::rule::Stage;

#[derive(Serialize)]
pub struct WireReport<'a> {
    verdict: &'static str,
    /// `None` leaves the field out, and `Some(None)` writes `null`.
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<Option<&'a RawValue>>,
    complete: bool,
    records: Vec<WireDiagnostic<'a>>,
    omitted: usize,
    findings: Vec<WireDiagnostic<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notices: Vec<WireDiagnostic<'a>>,
    objections: Vec<WireDiagnostic<'a>>,
    feedback: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    flag: Option<&'a str>,
    resume: Option<WireResume<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    attempts: Vec<WireAttempt<'a>>,
}

#[derive(Serialize)]
struct WireAttempt<'a> {
    #[serde(flatten)]
    report: Option<WireReport<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<&'a str>,
}

#[derive(Serialize)]
struct WireDiagnostic<'a> {
    code: &'static str,
    name: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    exactness: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    stage: Option<&'static str>,
    start: usize,
    end: usize,
    line: usize,
    column: usize,
    path: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    replacement: Option<&'a str>,
    message: &'a str,
}

#[derive(Serialize)]
struct WireResume<'a> {
    path: &'a str,
    count: usize,
    last: Option<&'a RawValue>,
}

impl Report {
    /// The report as one line of JSON.
    pub fn to_json(&self) -> String {
        to_line(self)
    }
}

impl Serialize for Report {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        WireReport::from(self).serialize(serializer)
    }
}

/// As its report.
impl Serialize for Outcome<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.report().serialize(serializer)
    }
}

/// As its report or, if it has none, as a rejection with the cause under `error`.
impl Serialize for Error {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.report() {
            Some(report) => report.serialize(serializer),
            None => unusable(&self.to_string()).serialize(serializer),
        }
    }
}

/// The outcome of an input in which no value could be looked for.
pub fn unusable(cause: &str) -> impl Serialize {
    static REJECTION: Lazy<Report> = Lazy::new(|| Report::without_reasons(Verdict::Reject));
    WireAttempt { report: Some(WireReport::from(&*REJECTION)), error: Some(cause) }
}

pub fn to_line(wire: &impl Serialize) -> String {
    serde_json::to_string(wire).expect("the wire types have only string keys")
}

/// JSON to be written as it is, and not as a string.
pub fn raw(json: &Option<String>) -> Option<&RawValue> {
    serde_json::from_str(json.as_ref()?).ok()
}

impl<'a> From<&'a Report> for WireReport<'a> {
    fn from(report: &'a Report) -> Self {
        let listed = |list: &'a [Diagnostic]| list.iter().map(WireDiagnostic::from).collect();
        Self {
            verdict: report.verdict.name(),
            value: Some(raw(&report.value)),
            complete: report.complete,
            records: listed(&report.records),
            omitted: report.omitted,
            findings: listed(&report.findings),
            notices: listed(&report.notices),
            objections: listed(&report.objections),
            feedback: report.feedback.as_deref(),
            flag: report.flag.as_deref(),
            resume: report.resume.as_ref().map(|resume| WireResume {
                path: &resume.path,
                count: resume.count,
                last: raw(&resume.last),
            }),
            attempts: Vec::from_iter(report.attempts.iter().map(|attempt| WireAttempt {
                report: attempt.report.as_ref().map(|report| Self::from(report).without_value()),
                error: attempt.error.as_deref(),
            })),
        }
    }
}

impl WireReport<'_> {
    /// For a place where the value has a field of its own.
    pub fn without_value(self) -> Self {
        Self { value: None, ..self }
    }
}

impl<'a> From<&'a Diagnostic> for WireDiagnostic<'a> {
    fn from(diagnostic: &'a Diagnostic) -> Self {
        let Diagnostic { rule, span, line, column, path, replacement, message, .. } = diagnostic;
        Self {
            code: rule.code(),
            name: rule.name(),
            exactness: rule.exactness().map(|exactness| exactness.name()),
            stage: rule.stage().map(Stage::name),
            start: span.start,
            end: span.end,
            line: *line,
            column: *column,
            path,
            replacement: replacement.as_deref(),
            message,
        }
    }
}
