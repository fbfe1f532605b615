//! The `attempts` column: for each reply to a row, its verdict and its codes with their paths.

use std::borrow::Cow;

use jmend::__private::relay::Ruling;
use jmend::parts::Diagnostic;
use jmend::{Report, Rule, Verdict};
use serde::{Deserialize, Serialize};

/// Beside its objections, only so many of an attempt's records, findings and notices are looked at.
const MOST_CODES: usize = 50;

#[derive(Default, Serialize, Deserialize)]
pub struct Attempt<'a> {
    /// Only for a call that the proxy judged.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tool: Option<Cow<'a, str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verdict: Option<Cow<'a, str>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub codes: Vec<Code<'a>>,
    /// Why the line is no row, or why the retry gave nothing to judge.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Cow<'a, str>>,
}

#[derive(Serialize, Deserialize, PartialEq)]
pub struct Code<'a> {
    pub code: Cow<'a, str>,
    pub path: Cow<'a, str>,
    /// Only an objection has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<Cow<'a, str>>,
}

pub fn of_report(report: &Report) -> Option<String> {
    let mut attempts = Vec::new();
    for each in &report.attempts {
        let judged = each.report.as_ref().map(Attempt::judged).unwrap_or_default();
        attempts.push(Attempt { error: each.error.as_deref().map(Cow::from), ..judged });
    }
    // A joined value is judged once more, as a whole.
    let is_joined = report.records.iter().any(|record| record.rule == Rule::JoinedRetry);
    if attempts.is_empty() || is_joined {
        attempts.push(Attempt::judged(report));
    }
    serde_json::to_string(&attempts).ok()
}

pub fn of_unusable_row(cause: &str) -> Option<String> {
    let attempt = Attempt {
        verdict: Some(Verdict::Reject.name().into()),
        error: Some(cause.into()),
        ..Attempt::default()
    };
    serde_json::to_string(&[attempt]).ok()
}

/// Each call of each of the proxy's attempts. A rule's own words stand for the message, which may
/// quote a secret.
pub fn of_rulings(attempts: &[Vec<Ruling>]) -> Option<String> {
    let calls = attempts.iter().flatten().map(|Ruling { tool, report, .. }| {
        let mut attempt =
            Attempt { tool: tool.as_deref().map(Cow::from), ..Attempt::judged(report) };
        for code in attempt.codes.iter_mut().filter(|code| code.message.is_some()) {
            code.message = code.code.parse().ok().map(|rule: Rule| rule.message().into());
        }
        attempt
    });
    serde_json::to_string(&Vec::from_iter(calls)).ok()
}

impl<'a> Attempt<'a> {
    fn judged(report: &'a Report) -> Self {
        let mut codes = Vec::new();
        for objection in &report.objections {
            codes.push(Code {
                message: Some(objection.message.as_str().into()),
                ..Code::of(objection)
            });
        }
        let is_objected_to =
            |rule| report.objections.iter().any(|objection| objection.rule == rule);
        let all = report.records.iter().chain(&report.findings).chain(&report.notices);
        codes.extend(all.take(MOST_CODES).filter(|each| !is_objected_to(each.rule)).map(Code::of));
        codes.dedup();
        Self { verdict: Some(report.verdict.name().into()), codes, ..Self::default() }
    }
}

impl<'a> Code<'a> {
    fn of(diagnostic: &'a Diagnostic) -> Self {
        Self {
            code: diagnostic.rule.code().into(),
            path: diagnostic.path.as_str().into(),
            message: None,
        }
    }
}
