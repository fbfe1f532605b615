//! The `attempts` column: for each reply to a row, its verdict and its codes with their paths.

use std::borrow::Cow;

use jmend::__private::relay::Ruling;
use jmend::parts::Diagnostic;
use jmend::{Report, Rule, Verdict};
use serde::{Deserialize, Serialize};

/// No more codes that did not count against an attempt are kept.
const MOST_CODES: usize = 50;

#[derive(Serialize, Deserialize)]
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
    /// Only on those that counted against the attempt.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<Cow<'a, str>>,
}

/// Takes the row's report, if it has anything in it, or why there is none.
pub fn attempts(report: Result<Option<&Report>, &str>) -> Option<String> {
    let attempts = match report.transpose()? {
        Err(cause) => vec![Attempt {
            verdict: Some(Verdict::Reject.name().into()),
            ..attempt(None, Some(cause))
        }],
        Ok(report) if report.attempts.is_empty() => vec![attempt(Some(report), None)],
        Ok(report) => {
            let mut all: Vec<_> = report
                .attempts
                .iter()
                .map(|each| attempt(each.report.as_ref(), each.error.as_deref()))
                .collect();
            // A joined value is judged once more, as a whole.
            if report.records.iter().any(|record| record.rule == Rule::JoinedRetry) {
                all.push(attempt(Some(report), None));
            }
            all
        }
    };
    serde_json::to_string(&attempts).ok()
}

/// Each call of each of the proxy's attempts. A rule's own words stand for the message, which may
/// quote a secret.
pub fn rulings(attempts: &[Vec<Ruling>]) -> Option<String> {
    let all = attempts.iter().flatten().map(|Ruling { tool, report, .. }| {
        let mut attempt =
            Attempt { tool: tool.as_deref().map(Cow::from), ..attempt(Some(report), None) };
        for code in attempt.codes.iter_mut().filter(|code| code.message.is_some()) {
            code.message = code.code.parse().ok().map(|rule: Rule| rule.message().into());
        }
        attempt
    });
    serde_json::to_string(&Vec::from_iter(all)).ok()
}

fn attempt<'a>(report: Option<&'a Report>, error: Option<&'a str>) -> Attempt<'a> {
    let code = |diagnostic: &'a Diagnostic, counts: bool| Code {
        code: diagnostic.rule.code().into(),
        path: diagnostic.path.as_str().into(),
        message: counts.then(|| diagnostic.message.as_str().into()),
    };
    let mut codes = Vec::new();
    if let Some(report) = report {
        let is_other = |record: &&Diagnostic| {
            report.objections.iter().all(|objection| objection.rule != record.rule)
        };
        let others = report
            .records
            .iter()
            .chain(&report.findings)
            .chain(&report.notices)
            .take(MOST_CODES)
            .filter(is_other);
        codes.extend(report.objections.iter().map(|objection| code(objection, true)));
        codes.extend(others.map(|other| code(other, false)));
        codes.dedup();
    }
    Attempt {
        tool: None,
        verdict: report.map(|report| report.verdict.name().into()),
        codes,
        error: error.map(Cow::from),
    }
}
