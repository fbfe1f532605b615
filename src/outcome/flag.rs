//! The narrowest `--allow` that would pass a refused value.

use std::collections::BTreeSet;

use super::{Diagnostic, Outcome, Report};
use crate::inspect::MOST_OF_A_KIND;
use crate::json::segments;

/// With more scopes than this, the flag is made wider.
const MOST_SCOPES: usize = 4;
/// How many characters of a tool's name or of a key a scope holds.
const LONGEST_NAME: usize = 64;

/// How much of a path such as `/files/0/body` a scope keeps.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Width {
    /// `/files/0/body`
    Exact,
    /// `/files/*/body`
    AnyIndex,
    /// None of it.
    AnyPath,
}

/// `None` where no flag would do, or none should: what is cut off is never right as it stands.
pub fn narrowest(outcome: &Outcome, report: &Report) -> Option<String> {
    let is_refused = |record: &&Diagnostic| !outcome.trust_at(&record.path).trusts(record.rule);
    let refused =
        Vec::from_iter(report.records.iter().filter(is_refused).chain(&report.objections));
    let may_be_allowed = |Diagnostic { rule, path, .. }: &&Diagnostic| {
        rule.may_be_right() && !outcome.trust_at(path).denied.contains(*rule)
    };
    if refused.is_empty() || !refused.iter().all(may_be_allowed) {
        return None;
    }
    let tool = outcome.terms.as_ref().and_then(|terms| terms.tool.as_deref());
    let tool = tool.map(shell_safe).unwrap_or_default();
    let scopes_of = |width: Width| {
        let scoped = |each: &&Diagnostic| (each.rule, scope(&tool, &each.path, width));
        BTreeSet::from_iter(refused.iter().map(scoped))
    };
    // What the report does not list may stand at any path.
    let may_be_more = report.omitted > 0 || report.findings.len() >= MOST_OF_A_KIND;
    let narrow_widths: &[Width] = if may_be_more { &[] } else { &[Width::Exact, Width::AnyIndex] };
    let few = narrow_widths.iter().copied().map(scopes_of).find(|all| all.len() <= MOST_SCOPES);
    let scopes = few.unwrap_or_else(|| scopes_of(Width::AnyPath));
    let list = Vec::from_iter(scopes.iter().map(|(rule, scope)| rule.name().to_owned() + scope));
    let list = list.join(",");
    let quote = if list.contains('*') { "'" } else { "" };
    Some(format!("--allow {quote}{list}{quote}"))
}

/// What follows a rule's name: `@edit/code`, or nothing for a scope that is everywhere.
fn scope(tool: &str, path: &str, width: Width) -> String {
    let mut scope = tool.to_owned();
    if width != Width::AnyPath {
        for key in segments(path) {
            let is_plain = !key.is_empty() && shell_safe(&key) == key;
            let is_widened = width == Width::AnyIndex && is_index(&key);
            scope.push('/');
            scope += if is_plain && !is_widened { &key } else { "*" };
        }
    }
    if scope.is_empty() { scope } else { format!("@{scope}") }
}

fn is_index(key: &str) -> bool {
    key.bytes().all(|byte| byte.is_ascii_digit())
}

/// A name is the model's text and the flag goes into a shell, so `*` stands for all from the first
/// character that means something there.
fn shell_safe(name: &str) -> String {
    let is_plain = |letter: &char| letter.is_alphanumeric() || "_-.:".contains(*letter);
    let start = String::from_iter(name.chars().take(LONGEST_NAME).take_while(is_plain));
    if start == name { start } else { start + "*" }
}
