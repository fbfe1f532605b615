//! The narrowest `--allow` that would pass a refused value.

use std::collections::BTreeSet;

use super::{Diagnostic, Outcome, Report};
use crate::inspect::MOST_OF_A_KIND;
use crate::json::segments;
use crate::rule::Rule;

/// With more scopes than this, the flag is made wider.
const MOST_SCOPES: usize = 4;
const LONGEST_NAME: usize = 64;

/// How much of a path a scope keeps, from the most to the least.
const WIDENINGS: [fn(&str) -> String; 3] =
    [|path| written(path, |_| false), |path| written(path, is_index), |_| String::new()];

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
    let tool = tool.map(plain).unwrap_or_default();
    let scopes = |widen: &fn(&str) -> String| {
        let scoped = |each: &&Diagnostic| match tool.clone() + &widen(&each.path) {
            scope if scope.is_empty() => (each.rule, scope),
            scope => (each.rule, format!("@{scope}")),
        };
        BTreeSet::<(Rule, String)>::from_iter(refused.iter().map(scoped))
    };
    let may_be_more = report.omitted > 0 || report.findings.len() >= MOST_OF_A_KIND;
    let [narrow @ .., widest] = &WIDENINGS;
    let few = narrow.iter().map(scopes).find(|all| !may_be_more && all.len() <= MOST_SCOPES);
    let scopes = few.unwrap_or_else(|| scopes(widest));
    let list = Vec::from_iter(scopes.iter().map(|(rule, scope)| rule.name().to_owned() + scope));
    let list = list.join(",");
    let quote = if list.contains('*') { "'" } else { "" };
    Some(format!("--allow {quote}{list}{quote}"))
}

fn is_index(key: &str) -> bool {
    key.bytes().all(|byte| byte.is_ascii_digit())
}

fn written(path: &str, is_any: fn(&str) -> bool) -> String {
    let key = |key: String| {
        let is_plain = plain(&key) == key && !key.is_empty();
        if is_plain && !is_any(&key) { format!("/{key}") } else { "/*".to_owned() }
    };
    segments(path).map(key).collect()
}

/// A name is the model's text and the flag goes into a shell, so `*` stands for all from the first
/// character that means something there.
fn plain(name: &str) -> String {
    let is_plain = |letter: &char| letter.is_alphanumeric() || "_-.:".contains(*letter);
    let start = String::from_iter(name.chars().take(LONGEST_NAME).take_while(is_plain));
    if start == name { start } else { start + "*" }
}
