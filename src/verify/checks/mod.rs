//! Checks on the parts of a value: against its source, and against each other.

mod arithmetic;
mod file;
mod grounding;
mod paths;
mod pattern;
mod phrases;
mod relations;

use std::collections::HashMap;
use std::sync::Arc;

use bigdecimal::BigDecimal;
use jiff::civil;
use regex::Regex;

use super::{Schema, SetupError, Verifier};
use crate::inspect::{Finding, Findings};
use crate::json::{Finder, Tree};
use grounding::{Grounded, Overrides};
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

/// One `[[check]]`. The fields are named after its keys.
#[derive(Debug)]
struct Check {
    path: Pattern,
    grounded: Option<bool>,
    near: Vec<String>,
    /// By the folded value that needs them.
    cues: HashMap<String, Vec<String>>,
    only_one: Option<Regex>,
    required_if: Vec<String>,
    within_days: Option<WithinDays>,
    sum_of: Vec<Pattern>,
    product_of: Vec<Pattern>,
    tolerance: BigDecimal,
    unique_by: Option<Pattern>,
    /// Its failures are only notices.
    warns: bool,
}

#[derive(Debug)]
struct WithinDays {
    most: u32,
    of: Anchor,
}

/// The date that another must be near to.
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

    fn is_idle(&self) -> bool {
        !self.needs_source()
            && self.grounded.is_none()
            && self.within_days.is_none()
            && self.sum_of.is_empty()
            && self.product_of.is_empty()
            && self.unique_by.is_none()
    }
}

/// What the checks have found. The two lists are apart, or the warnings could use up the room for
/// failures.
#[derive(Default)]
struct Faults {
    failures: Findings<'static>,
    warnings: Findings<'static>,
}

impl Faults {
    /// The list for a check that only `warns`, or for one that does not.
    fn list(&mut self, warns: bool) -> &mut Findings<'static> {
        if warns { &mut self.warnings } else { &mut self.failures }
    }

    fn into_findings(self) -> Vec<Finding> {
        let warnings = self.warnings.list.into_iter();
        let warnings = warnings.map(|finding| Finding { is_warning: true, ..finding });
        self.failures.list.into_iter().chain(warnings).collect()
    }
}

/// Runs each check, and then looks for the whole value in the source.
pub(crate) fn run(tree: &Tree, verifier: &Verifier) -> Vec<Finding> {
    let source = verifier.source.as_ref();
    let schema = verifier.schema.as_ref();
    let checks: &[Check] = match &verifier.checks {
        Some(checks) => &checks.list,
        None => &[],
    };
    let finder = Finder::new(tree);
    let mut faults = Faults::default();
    let mut overrides = Overrides::new();
    for check in checks {
        let mut matches = check.path.matches(&finder, &[]);
        if let Some(is_required) = check.grounded {
            // A later check overrides an earlier one.
            let grounded = Grounded { is_required, warns: check.warns };
            overrides.extend(matches.iter().map(|found| (found.node.span().start, grounded)));
        }
        let first = matches.first().map_or(finder.root(), |found| found.node);
        matches.retain(|found| found.node.text() != "null");
        let findings = faults.list(check.warns);
        if matches.is_empty() {
            phrases::run_on_absent(check, first, source, findings);
        }
        phrases::run_check(check, &matches, source, findings);
        relations::run_check(check, &matches, &finder, verifier.today, findings);
    }
    // A schema has vouched for the paths.
    if schema.is_none() {
        paths::find_slips(checks, &finder, &mut faults.failures);
    }
    if let Some(source) = source {
        grounding::run(tree, source, schema, &overrides, &mut faults);
    }
    faults.into_findings()
}
