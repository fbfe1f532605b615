//! A misspelt path would check nothing.

use std::collections::HashSet;

use super::pattern::Pattern;
use super::{Anchor, Check};
use crate::inspect::{Finding, Findings};
use crate::json::{Finder, quote};
use crate::rule::Rule;
use crate::verify::schema::NameIndex;

/// Finds each path that leads nowhere, where the value has a key that is a slip of the pen from it.
pub fn find_slips<'t>(checks: &'t [Check], finder: &Finder<'t>, findings: &mut Findings) {
    let paths = || checks.iter().flat_map(paths_of);
    let used = HashSet::<_>::from_iter(paths().flat_map(Pattern::steps));
    for path in paths() {
        let Some((step, object)) = path.dead_end(finder) else { continue };
        let keys =
            object.entries().map(|(key, _)| key.into_owned()).filter(|key| !used.contains(&**key));
        let keys = NameIndex::of(keys);
        if let Some(key) =
            keys.spellings(step).next().map(String::as_str).or_else(|| keys.slipped_from(step))
        {
            let message = format!(
                "the check on {} finds no {}, but there is {}",
                path.written,
                quote(step),
                quote(key)
            );
            findings.push(Finding::with_message(Rule::MisspeltPath, object.span(), message));
        }
    }
}

fn paths_of(check: &Check) -> impl Iterator<Item = &Pattern> {
    let anchor = match &check.within_days {
        Some((_, Anchor::Path(path))) => Some(path),
        _ => None,
    };
    [&check.path].into_iter().chain(&check.sum_of).chain(&check.product_of).chain(anchor)
}
