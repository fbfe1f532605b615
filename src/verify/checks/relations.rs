//! The checks that compare parts of the value with each other.

use std::collections::{HashMap, HashSet};

use jiff::civil;

use super::arithmetic::{Operation, Terms};
use super::pattern::{Match, Pattern};
use super::{Anchor, Check, WithinDays};
use crate::inspect::{Finding, Findings};
use crate::json::{Finder, Formatter, Kind, Node, brief, decode};
use crate::rule::Rule;
use crate::text::Slice;
use crate::verify::facts::date;
use crate::verify::facts::number::decimal;
use crate::verify::today;

const DATE_LEN: usize = "2026-10-28".len();

/// `within_days`, `sum_of`, `product_of` and `unique_by`, on the values that a check's path led to.
pub fn run_check<'t>(
    check: &'t Check,
    matches: &[Match<'t>],
    finder: &Finder<'t>,
    today: Option<civil::Date>,
    findings: &mut Findings,
) {
    let mut dates = Dates { today, at_paths: HashMap::new() };
    let mut terms = Terms::new();
    for found in matches {
        let mut fail =
            |rule, message| findings.push(Finding::with_message(rule, found.node.span(), message));
        if let Some(within) = &check.within_days
            && let Err(message) = dates.compare(found, within, finder)
        {
            fail(Rule::DateOutOfRange, message);
        }
        for (operation, paths) in
            [(Operation::Sum, &check.sum_of), (Operation::Product, &check.product_of)]
        {
            if !paths.is_empty()
                && let Err(failure) =
                    operation.compare(found, paths, &check.tolerance, finder, &mut terms)
            {
                fail(failure.rule, failure.message);
            }
        }
        if let Some(by) = &check.unique_by {
            find_repeats(check, found.node, by, finder, findings);
        }
    }
}

/// Finds each item of `list` that has the same value at `by` as an earlier one.
fn find_repeats<'t>(
    check: &Check,
    list: Node<'t>,
    by: &'t Pattern,
    finder: &Finder<'t>,
    findings: &mut Findings,
) {
    let mut seen = HashSet::new();
    for Match { node, .. } in list.entries().flat_map(|(_, item)| by.matches_in(finder, item)) {
        if node.text() != "null" && !seen.insert(identity(node)) {
            let message = format!(
                "found {} again, but each item of {} needs its own",
                brief(node.text()),
                check.path.written
            );
            findings.push(Finding::with_message(Rule::RepeatedItem, node.span(), message));
        }
    }
}

/// A text that equal values share: `1` and `1.0` do, but `"1"` does not.
fn identity(node: Node) -> String {
    if node.kind() == Kind::String {
        return format!("\"{}", decode(node.text()));
    }
    match decimal(node.text()) {
        Some(number) => number.to_string(),
        None => Formatter::compact().format(node.text()),
    }
}

/// The dates that a check compares with. Many matches share one, so each is worked out once.
struct Dates {
    today: Option<civil::Date>,
    /// By [`Pattern::fork_from`].
    at_paths: HashMap<usize, Option<civil::Date>>,
}

impl Dates {
    fn compare<'t>(
        &mut self,
        found: &Match<'t>,
        WithinDays { most, of }: &'t WithinDays,
        finder: &Finder<'t>,
    ) -> Result<(), String> {
        let day = day_of(found.node)?;
        let other = match of {
            Anchor::Today => *self.today.insert(today(self.today)),
            Anchor::Date(other) => *other,
            Anchor::Path(path) => self.at_path(path, found, finder)?,
        };
        let apart = (day - other).get_days().unsigned_abs();
        if apart <= *most {
            return Ok(());
        }
        let name = if matches!(of, Anchor::Today) { "today, " } else { "" };
        Err(format!(
            "found {day}, which is {apart} days from {name}{other}; expected at most {most}"
        ))
    }

    fn at_path<'t>(
        &mut self,
        path: &'t Pattern,
        found: &Match<'t>,
        finder: &Finder<'t>,
    ) -> Result<civil::Date, String> {
        let first = || day_of(path.matches(finder, &found.trail).first()?.node).ok();
        let day = *self.at_paths.entry(path.fork_from(&found.trail)).or_insert_with(first);
        day.ok_or_else(|| format!("there is no date at {} to compare it with", path.written))
    }
}

fn day_of(node: Node) -> Result<civil::Date, String> {
    let text = decode(node.text());
    if node.kind() == Kind::String
        && let [day] = date::days(&text)[..]
    {
        return Ok(day);
    }
    day_of_timestamp(&text)
        .ok_or_else(|| format!("found {}, expected a date as YYYY-MM-DD", brief(node.text())))
}

/// The day of `2026-01-31T09:00:00Z`.
fn day_of_timestamp(text: &str) -> Option<civil::Date> {
    let day = text.get(..DATE_LEN)?;
    let has_time = text.part(DATE_LEN..).starts_with(['T', ' ']);
    if has_time { day.parse().ok() } else { None }
}
