//! A result as the Python half takes it.

use jmend::Outcome;
use pyo3::prelude::*;

use crate::errors::raised;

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
            Ok((json, report, fault.map(|error| ("invalid", error.to_string()))))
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
            Ok((None, Some(report), Some((kind, error.to_string()))))
        }
    }
}
