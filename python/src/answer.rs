//! A result as the Python half takes it.

use jmend::Outcome;
use pyo3::prelude::*;

use crate::errors::raised;

const MOST_LINES: usize = 10;

/// The value, the report if one is wanted or there is a fault, and that fault's kind and message.
pub type Answer = (Option<String>, Option<String>, Option<(&'static str, String)>);

pub fn answer(result: Result<Outcome, jmend::Error>, reports: bool) -> PyResult<Answer> {
    match result {
        Ok(outcome) => {
            let passes_checks = outcome.passes_checks();
            let report = (reports || !passes_checks).then(|| {
                let mut report = outcome.report();
                report.value = None;
                report.to_json()
            });
            let json = Some(outcome.json().to_owned());
            let fault = (!passes_checks).then(|| outcome.gate().err()).flatten();
            Ok((json, report, fault.map(|error| ("invalid", explained(&error)))))
        }
        Err(error) => {
            let Some(report) = error.report().map(jmend::Report::to_json) else {
                return Err(raised(error));
            };
            let kind = match error.kind() {
                jmend::ErrorKind::NoValue => "no_value",
                jmend::ErrorKind::Invalid => "invalid",
                _ => "refused",
            };
            Ok((None, Some(report), Some((kind, explained(&error)))))
        }
    }
}

/// With a line for each place that is at fault, as the command prints them.
fn explained(error: &jmend::Error) -> String {
    let summary = error.to_string();
    let objections = error.report().into_iter().flat_map(|report| &report.objections);
    let telling =
        objections.filter(|each| !each.path.is_empty() || !summary.contains(&each.message));
    telling.take(MOST_LINES).fold(summary.clone(), |text, each| format!("{text}\n  {each}"))
}
