//! The checks that compare parts of the value with each other.

use std::collections::{HashMap, HashSet};

use jiff::civil;

use super::arithmetic::{PRODUCT, SUM, Terms};
use super::pattern::Match;
use super::{Anchor, Check};
use crate::inspect::{Finding, Findings};
use crate::json::{Finder, Formatter, Kind, Node, brief, decode};
use crate::rule::Rule;
use crate::text::Slice;
use crate::verify::facts::date;
use crate::verify::facts::number::decimal;
use crate::verify::today;

pub fn run_check<'t>(
    check: &'t Check,
    matches: &[Match<'t>],
    (finder, today): (&Finder<'t>, Option<civil::Date>),
    findings: &mut Findings,
) {
    let mut memo = Memo { today, ..Memo::default() };
    matches.iter().for_each(|found| run_on(check, found, finder, &mut memo, findings));
}

/// What other paths led to, by the value that they went on from. Many matches share that.
#[derive(Default)]
struct Memo {
    today: Option<civil::Date>,
    days: HashMap<usize, Option<civil::Date>>,
    terms: Terms,
}

fn run_on<'t>(
    check: &'t Check,
    found: &Match<'t>,
    finder: &Finder<'t>,
    memo: &mut Memo,
    findings: &mut Findings,
) {
    let mut fail =
        |rule, message| findings.push(Finding::with_message(rule, found.node.span(), message));
    if let Some((days, anchor)) = &check.within_days
        && let Err(message) = within_days(found, *days, anchor, finder, memo)
    {
        fail(Rule::DateOutOfRange, message);
    }
    for (operation, paths) in [(&SUM, &check.sum_of), (&PRODUCT, &check.product_of)] {
        if !paths.is_empty()
            && let Err((rule, message)) =
                operation.compare(found, paths, &check.tolerance, finder, &mut memo.terms)
        {
            fail(rule, message);
        }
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
    match date::days(&text)[..] {
        [day] if node.kind() == Kind::String => Ok(day),
        _ => text
            .get(..10)
            .filter(|_| text.part(10..).starts_with(['T', ' ']))
            .and_then(|day| day.parse().ok())
            .ok_or_else(|| format!("found {}, expected a date as YYYY-MM-DD", brief(node.text()))),
    }
}

fn within_days<'t>(
    found: &Match<'t>,
    most: u32,
    anchor: &'t Anchor,
    finder: &Finder<'t>,
    memo: &mut Memo,
) -> Result<(), String> {
    let day = day_of(found.node)?;
    let (other, name) = match anchor {
        Anchor::Today => (*memo.today.insert(today(memo.today)), "today, "),
        Anchor::Date(other) => (*other, ""),
        Anchor::Path(path) => {
            let first = || day_of(path.matches(finder, &found.trail).first()?.node).ok();
            let other = *memo.days.entry(path.parts_from(&found.trail)).or_insert_with(first);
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
