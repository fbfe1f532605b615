//! How the proxy's log words a ruling. It goes by rule and path, since a diagnostic's message quotes
//! the arguments, which may hold a secret.

use std::collections::HashSet;

use jmend::__private::relay::{Fate, Ruling};
use jmend::Verdict;
use jmend::parts::Diagnostic;

use crate::diagnostics::clip;

const MOST_NAMED_RULES: usize = 5;
/// In characters, for a tool's name or a path.
const LONGEST_NAME: usize = 80;

pub fn subject(ruling: &Ruling) -> String {
    match &ruling.tool {
        Some(tool) => format!("a call to {:?}", clip(tool, LONGEST_NAME)),
        None => "the JSON".to_owned(),
    }
}

/// `None` if the call needed no repair and earned no notice.
pub fn acceptance(ruling: &Ruling) -> Option<String> {
    let report = &ruling.report;
    if report.verdict != Verdict::Accept {
        let rules = named(report.records.iter().chain(&report.notices));
        Some(format!("repaired {}: {rules}", subject(ruling)))
    } else if !report.notices.is_empty() {
        Some(format!("passed {}: {}", subject(ruling), named(&report.notices)))
    } else {
        None
    }
}

/// `sequel` says what the proxy did next.
pub fn refusal(ruling: &Ruling, sequel: &str) -> String {
    let what = subject(ruling);
    let report = &ruling.report;
    if report.objections.is_empty() {
        return format!("refused {what}: no JSON value; {sequel}");
    }
    let way_out = report.way_out().map(|words| format!("; {words}")).unwrap_or_default();
    format!("refused {what}: {}; {sequel}{way_out}", named(&report.objections))
}

/// What the client got in place of the last attempt's refused calls.
pub fn ending(fate: Fate) -> &'static str {
    match fate {
        Fate::StandIn => "sent a stand-in",
        Fate::Error => "sent an error",
        _ => "sent no call",
    }
}

/// Each rule once, with the first path at which it applies.
fn named<'a>(diagnostics: impl IntoIterator<Item = &'a Diagnostic>) -> String {
    let mut seen = HashSet::new();
    let first = diagnostics.into_iter().filter(|each| seen.insert(each.rule));
    let named = first.take(MOST_NAMED_RULES).map(|Diagnostic { rule, path, .. }| {
        if path.is_empty() {
            rule.to_string()
        } else {
            format!("{rule} at {}", clip(path, LONGEST_NAME))
        }
    });
    Vec::from_iter(named).join(", ")
}
