//! Checks on the parts of a value: against its source, and against each other.

mod arithmetic;
mod file;
mod grounding;
mod paths;
mod pattern;
mod relations;

use std::collections::HashMap;
use std::sync::Arc;

use bigdecimal::BigDecimal;
use jiff::civil;
use regex::Regex;

use super::{Schema, SetupError, Verifier};
use crate::inspect::{Finding, Findings};
use crate::json::{Finder, Tree};
use pattern::Pattern;

/// The checks of a checks file; `docs/checks.md` describes its format. Cloning it is cheap.
///
/// ```
/// let file = "[[check]]\npath = '/total'\nsum_of = ['/lines/*']";
/// let options = jmend::Options::new().checks(jmend::Checks::new(file, None)?);
/// assert!(options.gate(r#"{"lines": [0.1, 0.2], "total": 0.3}"#).is_ok());
/// assert!(options.gate(r#"{"lines": [0.1, 0.2], "total": 0.4}"#).is_err());
/// # Ok::<(), jmend::SetupError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Checks {
    list: Arc<[Check]>,
}

#[derive(Debug)]
struct Check {
    path: Pattern,
    grounded: Option<bool>,
    near: Vec<String>,
    /// By the folded value that needs them.
    cues: HashMap<String, Vec<String>>,
    only_one: Option<Regex>,
    required_if: Vec<String>,
    within_days: Option<(u32, Anchor)>,
    sum_of: Vec<Pattern>,
    product_of: Vec<Pattern>,
    tolerance: BigDecimal,
    unique_by: Option<Pattern>,
    /// Its failures are only notices.
    warns: bool,
}

#[derive(Debug)]
enum Anchor {
    Today,
    Date(civil::Date),
    Path(Pattern),
}

impl Checks {
    /// Reads a checks file. With a schema, a path that it cannot have is an error too.
    pub fn new(toml: &str, schema: Option<&Schema>) -> Result<Self, SetupError> {
        file::parse(toml, schema).map(|checks| Self { list: checks.into() })
    }

    /// The same from data: each entry is an object with the keys of a `[[check]]`.
    pub fn from_list(
        entries: &[serde_json::Value],
        schema: Option<&Schema>,
    ) -> Result<Self, SetupError> {
        file::of_list(entries, schema).map(|checks| Self { list: checks.into() })
    }

    /// Whether a value would be refused for want of a source.
    pub(crate) fn insist_on_source(&self) -> bool {
        self.list.iter().any(|check| check.needs_source() && !check.warns)
    }

    /// Whether some check reads the source. Without one, such a check fails.
    pub fn needs_source(&self) -> bool {
        self.list.iter().any(Check::needs_source)
    }
}

impl Check {
    fn needs_source(&self) -> bool {
        self.grounded == Some(true)
            || !self.near.is_empty()
            || !self.cues.is_empty()
            || self.only_one.is_some()
            || !self.required_if.is_empty()
    }
}

pub(crate) fn run(tree: &Tree, verifier: &Verifier) -> Vec<Finding> {
    let (source, schema, today) =
        (verifier.source.as_ref(), verifier.schema.as_ref(), verifier.today);
    let checks = verifier.checks.as_ref().map_or(&[][..], |checks| &checks.list);
    let finder = Finder::new(tree);
    // Apart, or the warnings could use up the room for failures.
    let mut all = [Findings::default(), Findings::default()];
    // By where each value starts. A later check overrides an earlier one.
    let mut grounded = HashMap::new();
    for check in checks {
        let (matches, findings) =
            (check.path.matches(&finder, &[]), &mut all[usize::from(check.warns)]);
        grounded.extend(
            matches.iter().filter_map(|found| {
                Some((found.node.span().start, (check.grounded?, check.warns)))
            }),
        );
        let first = matches.first().map_or(finder.root(), |found| found.node);
        let present: Vec<_> =
            matches.into_iter().filter(|found| found.node.text() != "null").collect();
        if present.is_empty() {
            grounding::run_on_absent(check, first, source, findings);
        }
        grounding::run_check(check, &present, source, findings);
        relations::run_check(check, &present, (&finder, today), findings);
    }
    // A schema has vouched for the paths.
    if schema.is_none() {
        paths::find_slips(checks, &finder, &mut all[0]);
    }
    if let Some(source) = source {
        grounding::run_on_all(tree, source, schema, &grounded, &mut all);
    }
    let [failures, warnings] = all;
    let warnings = warnings.list.into_iter().map(|finding| Finding { is_warning: true, ..finding });
    failures.list.into_iter().chain(warnings).collect()
}
