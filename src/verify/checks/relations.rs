//! The checks that compare parts of the value with each other.

use std::collections::HashSet;

use bigdecimal::BigDecimal;
use jiff::{ZonedDateTime, civil};

use super::pattern::{Match, Pattern};
use super::{Anchor, Check};
use crate::inspect::Finding;
use crate::json::{Finder, Formatter, Kind, Node, brief, decode, plain_text};
use crate::rule::Rule;
use crate::verify::dates;
use crate::verify::source::decimal;

pub fn run_check<'t>(
    check: &'t Check,
    found: &Match<'t>,
    finder: &Finder<'t>,
    findings: &mut Vec<Finding>,
) {
    let mut fail =
        |rule, message| findings.push(Finding::with_message(rule, found.node.span(), message));
    if let Some((days, anchor)) = &check.within_days
        && let Err(message) = within_days(found, *days, anchor, finder)
    {
        fail(Rule::DateOutOfRange, message);
    }
    if !check.sum_of.is_empty()
        && let Err(message) = sum_of(found, &check.sum_of, finder)
    {
        fail(Rule::WrongSum, message);
    }
    if let Some(by) = &check.unique_by {
        let mut seen = HashSet::new();
        let keys = found
            .node
            .entries()
            .flat_map(|(_, item)| by.matches_in(finder, item))
            .map(|key| key.node);
        for key in keys.filter(|key| key.text() != "null" && !seen.insert(identity(*key))) {
            let message = format!(
                "found {} again, but each item of {} needs its own",
                brief(key.text()),
                check.path.written
            );
            findings.push(Finding::with_message(Rule::RepeatedItem, key.span(), message));
        }
    }
}

fn identity(node: Node) -> String {
    match node.kind() {
        Kind::String => format!("\"{}", decode(node.text())),
        _ => decimal(node.text())
            .map_or_else(|| Formatter::compact().format(node.text()), |number| number.to_string()),
    }
}

fn day_of(node: Node) -> Result<civil::Date, String> {
    let text = decode(node.text());
    match dates::read(&text)[..] {
        [day] if node.kind() == Kind::String => Ok(day),
        _ => text
            .get(..10)
            .filter(|_| text[10..].starts_with(['T', ' ']))
            .and_then(|day| day.parse().ok())
            .ok_or_else(|| format!("found {}, expected a date as YYYY-MM-DD", brief(node.text()))),
    }
}

fn within_days<'t>(
    found: &Match<'t>,
    most: u32,
    anchor: &'t Anchor,
    finder: &Finder<'t>,
) -> Result<(), String> {
    let day = day_of(found.node)?;
    let (other, name) = match anchor {
        Anchor::Today => (ZonedDateTime::now().date(), "today, "),
        Anchor::Date(other) => (*other, ""),
        Anchor::Path(path) => {
            let other = path
                .matches(finder, &found.trail)
                .first()
                .and_then(|other| day_of(other.node).ok());
            (
                other.ok_or_else(|| {
                    format!("there is no date at {} to compare it with", path.written)
                })?,
                "",
            )
        }
    };
    match (day - other).get_days().unsigned_abs() {
        apart if apart <= most => Ok(()),
        apart => Err(format!(
            "found {day}, which is {apart} days from {name}{other}; expected at most {most}"
        )),
    }
}

fn amount_of(node: Node) -> Result<BigDecimal, String> {
    decimal(&plain_text(node.text()))
        .ok_or_else(|| format!("{} is not a number that can be added", brief(node.text())))
}

fn sum_of<'t>(found: &Match<'t>, paths: &'t [Pattern], finder: &Finder<'t>) -> Result<(), String> {
    let terms = paths
        .iter()
        .flat_map(|path| path.matches(finder, &found.trail))
        .filter(|term| term.node.text() != "null");
    let sum = terms.map(|term| amount_of(term.node)).sum::<Result<BigDecimal, _>>()?;
    if sum == amount_of(found.node)? {
        return Ok(());
    }
    let paths: Vec<_> = paths.iter().map(|path| &*path.written).collect();
    Err(format!(
        "found {}, but {} comes to {}",
        brief(found.node.text()),
        paths.join(" plus "),
        brief(&sum.to_plain_string())
    ))
}
