//! The checks that look for given phrases or patterns in the source.

use std::collections::{HashMap, HashSet};

use regex::Regex;

use super::Check;
use super::pattern::Match;
use crate::inspect::{Finding, Findings};
use crate::json::{Kind, Node, brief, decode, quote};
use crate::rule::Rule;
use crate::verify::facts::Unit;
use crate::verify::source::{KeyName, Lookup};
use crate::verify::{Source, fold};

/// How many of a check's phrases a message names.
const MOST_NAMED: usize = 12;

/// `near`, `cues` and `only_one`, on the values that a check's path led to.
pub fn run_check(
    check: &Check,
    matches: &[Match],
    source: Option<&Source>,
    findings: &mut Findings,
) {
    let mut fail = |rule, node: Node, message| {
        findings.push(Finding::with_message(rule, node.span(), message))
    };
    let Some(first) = matches.first() else { return };
    if !check.needs_source() {
        return;
    }
    let Some(source) = source else {
        let message = "a check needs the source, and none was given";
        return fail(Rule::NotInSource, first.node, message.to_owned());
    };
    let labels = Labels::find(&check.near, source);
    let mut near = Near::new(check, &labels, source);
    let unsupported = unsupported_values(check, source);
    for node in matches.iter().flat_map(|found| scalars_in(found.node)) {
        let shown = || brief(node.text());
        if !check.near.is_empty() && !near.has(node) {
            let labels = any_of(&check.near);
            let message = format!(
                "found {}, but the source does not have it beside or below {labels}",
                shown()
            );
            fail(Rule::NotNear, node, message);
        }
        if let Some(Shortfall { cues, verb }) = unsupported.get(&*cue_key(node)) {
            let message = format!("found {}, but the source {verb} {}", shown(), any_of(cues));
            fail(Rule::MissingCue, node, message);
        }
    }
    if let Some(pattern) = &check.only_one
        && let Some([one, other]) = two_different_matches(pattern, source)
    {
        let message = format!(
            "the source has both {} and {}, so it is unclear which is meant",
            brief(&quote(one)),
            brief(&quote(other))
        );
        fail(Rule::SeveralMatches, first.node, message);
    }
}

/// `required_if`, for a check whose path led to no value.
pub fn run_on_absent(check: &Check, at: Node, source: Option<&Source>, findings: &mut Findings) {
    let is_stated = |phrase: &&String| {
        source.is_none_or(|source| {
            source.find_phrase(&fold(phrase)).into_iter().any(|place| !source.is_denied_at(place))
        })
    };
    if let Some(phrase) = check.required_if.iter().find(is_stated) {
        let path = &check.path.written;
        let message = match source {
            Some(_) => format!("{path} has no value, but the source says {}", quote(phrase)),
            None => {
                format!("{path} has no value, and there is no source to show that it needs none")
            }
        };
        findings.push(Finding::with_message(Rule::MissedValue, at.span(), message));
    }
}

/// A list stands for its elements.
fn scalars_in(node: Node<'_>) -> Vec<Node<'_>> {
    let nodes = if node.kind() == Kind::Array { node.children().collect() } else { vec![node] };
    nodes.into_iter().filter(|node| node.text() != "null").collect()
}

fn places_of(phrases: &[String], source: &Source) -> Vec<usize> {
    phrases.iter().flat_map(|phrase| source.find_phrase(&fold(phrase))).collect()
}

fn any_of(phrases: &[String]) -> String {
    Vec::from_iter(phrases.iter().take(MOST_NAMED).map(|phrase| quote(phrase))).join(" or ")
}

/// Where the source has the phrases of `near`.
struct Labels {
    places: Vec<usize>,
    sentences: HashSet<usize>,
    cells_below: HashSet<usize>,
}

impl Labels {
    fn find(phrases: &[String], source: &Source) -> Self {
        let mut places = places_of(phrases, source);
        // `Sub-total` is no label for `total`.
        places.retain(|&place| !source.is_prefixed_at(place));
        let sentences = places.iter().map(|&place| source.unit_at(Unit::Sentence, place)).collect();
        Self { sentences, cells_below: source.cells_below(&places), places }
    }
}

/// Tells which values stand beside or below the labels.
struct Near<'a> {
    source: &'a Source,
    beside: Lookup<'a>,
    below: Lookup<'a>,
    key: KeyName,
    /// The answers so far, by each value's JSON.
    known: HashMap<&'a str, bool>,
}

impl<'a> Near<'a> {
    fn new(check: &Check, labels: &'a Labels, source: &'a Source) -> Self {
        let last_key = check.path.segments().filter(|&segment| segment != "*").last();
        Self {
            source,
            beside: Lookup::within(source, Unit::Sentence, &labels.sentences)
                .without_cells(source.cells_of_other_labels(&labels.places)),
            below: Lookup::within(source, Unit::Cell, &labels.cells_below),
            key: KeyName::new(last_key.unwrap_or_default()),
            known: HashMap::new(),
        }
    }

    fn has(&mut self, node: Node<'a>) -> bool {
        *self.known.entry(node.text()).or_insert_with(|| {
            let atoms = self.source.atoms_of(node, &self.key);
            self.beside.has_together(&atoms) || self.below.has_together(&atoms)
        })
    }
}

/// How the source fails to support a value: it "does not say" any of the `cues`, for example.
struct Shortfall<'c> {
    verb: &'static str,
    cues: &'c [String],
}

/// The values in `cues` for which no phrase of the source speaks.
fn unsupported_values<'c>(check: &'c Check, source: &Source) -> HashMap<&'c str, Shortfall<'c>> {
    let mut unsupported = HashMap::new();
    for (value, cues) in &check.cues {
        // A phrase that is listed for both booleans speaks for `false` when it is denied.
        let must_be_denied = |cue: &String| {
            value == "false" && check.cues.get("true").is_some_and(|of_true| of_true.contains(cue))
        };
        let speaks_for_value = |cue: &String| {
            let mut places = source.find_phrase(&fold(cue)).into_iter();
            places.any(|place| source.is_denied_at(place) == must_be_denied(cue))
        };
        if cues.iter().any(speaks_for_value) {
            continue;
        }
        let verb = if places_of(cues, source).is_empty() {
            "does not say"
        } else if cues.iter().any(must_be_denied) {
            "does not deny"
        } else {
            "only denies"
        };
        unsupported.insert(value.as_str(), Shortfall { verb, cues });
    }
    unsupported
}

/// The key of `cues` that is for this value.
fn cue_key(node: Node) -> String {
    if node.kind() == Kind::String { fold(&decode(node.text())) } else { node.text().to_owned() }
}

fn two_different_matches<'s>(pattern: &Regex, source: &'s Source) -> Option<[&'s str; 2]> {
    let mut found = pattern.find_iter(source.text()).map(|found| found.as_str());
    let one = found.next()?;
    let other = found.find(|other| fold(other) != fold(one))?;
    Some([one, other])
}
