//! Finds the checks whose paths are misspelt, since those would check nothing.

use std::collections::HashSet;

use super::pattern::Pattern;
use super::{Anchor, Check, WithinDays};
use crate::inspect::{Finding, Findings};
use crate::json::{Finder, quote};
use crate::rule::Rule;
use crate::verify::schema::NameIndex;

/// Finds each path that leads nowhere, where the value has a key that is a slip of the pen from it.
pub fn find_slips<'t>(checks: &'t [Check], finder: &Finder<'t>, findings: &mut Findings) {
    let paths = || checks.iter().flat_map(paths_of);
    let used = HashSet::<_>::from_iter(paths().flat_map(Pattern::segments));
    for path in paths() {
        let Some((segment, object)) = path.dead_end(finder) else { continue };
        // A key that some check names is meant as it stands.
        let keys = object.entries().map(|(key, _)| key).filter(|key| !used.contains(&**key));
        let keys = NameIndex::of(keys);
        let respelt = keys.spellings(segment).next().map(|key| &**key);
        if let Some(key) = respelt.or_else(|| keys.slipped_from(segment)) {
            let message = format!(
                "the check on {} finds no {}, but there is {}",
                path.written,
                quote(segment),
                quote(key)
            );
            findings.push(Finding::with_message(Rule::MisspeltPath, object.span(), message));
        }
    }
}

fn paths_of(check: &Check) -> impl Iterator<Item = &Pattern> {
    let anchor = match &check.within_days {
        Some(WithinDays { of: Anchor::Path(path), .. }) => Some(path),
        _ => None,
    };
    [&check.path].into_iter().chain(&check.sum_of).chain(&check.product_of).chain(anchor)
}
