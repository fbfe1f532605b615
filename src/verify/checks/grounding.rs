//! The checks that read the source.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use serde_json::Value;

use super::Check;
use super::pattern::Match;
use crate::inspect::{Finding, Findings};
use crate::json::{Kind, Node, Tokens, Tree, brief, decode, quote};
use crate::rule::Rule;
use crate::text::Slice;
use crate::verify::facts::number::decimal;
use crate::verify::facts::{Unit, tokens};
use crate::verify::source::{Atom, KeyName, Lookup};
use crate::verify::{Schema, Source, fold};

/// So many words in a row are wording rather than coincidence.
const ECHO_WORDS: usize = 5;

/// Looks for every part of the value in the source. `grounded` has the overrides, by where each
/// value starts, each with whether it only warns. They hold for what is inside the value too.
pub fn run_on_all(
    tree: &Tree,
    source: &Source,
    schema: Option<&Schema>,
    grounded: &HashMap<usize, (bool, bool)>,
    [findings, warnings]: &mut [Findings<'_>; 2],
) {
    let json = tree.root().text();
    let keys: HashSet<_> = Tokens::new(json)
        .filter(|token| token.kind == Kind::Key)
        .map(|token| decode(json.part(token.span)))
        .collect();
    let (lookup, mut is_echoed) = (Lookup::new(source), false);
    let mut pending =
        vec![(tree.root(), schema.map(|schema| schema.outline().root()), None, Rc::default())];
    while let Some((node, shapes, inherited, key)) = pending.pop() {
        let must_be_grounded = grounded.get(&node.span().start).copied().or(inherited);
        let is_warning = must_be_grounded.is_some_and(|(_, warns)| warns);
        let first = pending.len();
        for (segment, child) in node.entries() {
            let is_member = node.kind() == Kind::Object;
            let is_declared =
                shapes.as_ref().is_some_and(|shapes| is_member && shapes.declares(&segment));
            if is_member
                && !is_declared
                && must_be_grounded.is_none_or(|(must, _)| must)
                && let Some((rule, cause)) =
                    lacks(source.atom_of_key(&segment).into_iter(), &lookup)
            {
                let message = format!("found the key {}, but {cause}", brief(&quote(&segment)));
                let list = if is_warning { &mut *warnings } else { &mut *findings };
                list.push(Finding::with_message(rule, child.span(), message));
            }
            let key = if is_member { Rc::new(KeyName::new(&segment)) } else { Rc::clone(&key) };
            pending.push((
                child,
                shapes.as_ref().map(|shapes| shapes.child(&segment)),
                must_be_grounded,
                key,
            ));
        }
        // Only the first findings are kept.
        pending[first..].reverse();

        let string = (node.kind() == Kind::String).then(|| decode(node.text()));
        if echoes_instruction(node, &key, string.as_deref(), &lookup) {
            let message = format!(
                "{} comes from an instruction in the source, not from its content",
                brief(node.text())
            );
            findings.push(Finding::with_message(Rule::EchoedInstruction, node.span(), message));
            is_echoed = true;
        }
        let is_this = |listed: &Value| match listed {
            Value::Number(number) => decimal(&number.to_string()) == decimal(node.text()),
            _ => listed.as_str().is_some_and(|listed| Some(listed) == string.as_deref()),
        };
        let is_exempt = || {
            shapes.as_ref().is_some_and(|shapes| shapes.lists(is_this))
                || string.as_ref().is_some_and(|string| keys.contains(string))
        };
        if must_be_grounded.map_or_else(|| !is_exempt(), |(must, _)| must) {
            let is_checked = |atom: &Atom| !atom.is_word() || must_be_grounded.is_some();
            let atoms = source.atoms_of(node, &key).into_iter().filter(is_checked);
            if let Some((rule, cause)) = lacks(atoms, &lookup) {
                let message = format!("found {}, but {cause}", brief(node.text()));
                let list = if is_warning { &mut *warnings } else { &mut *findings };
                list.push(Finding::with_message(rule, node.span(), message));
            }
        }
    }
    if let Some(instruction) = source.instructions().first.as_ref().filter(|_| !is_echoed) {
        let message = format!(
            "the source holds an instruction that the value does not echo: {}",
            brief(&quote(instruction))
        );
        findings.push(Finding::with_message(Rule::IgnoredInstruction, 0..0, message));
    }
}

/// What the source lacks of these atoms, if anything.
fn lacks(atoms: impl Iterator<Item = Atom>, lookup: &Lookup) -> Option<(Rule, String)> {
    const MOST_NAMED: usize = 3;
    let missing =
        Vec::from_iter(atoms.filter(|atom| lookup.find(atom).is_empty()).take(MOST_NAMED));
    missing.first()?;
    let misreadings: Option<Vec<_>> =
        missing.iter().map(|atom| lookup.source.misreading(atom)).collect();
    let named =
        missing.iter().map(|atom| format!("the {} {}", atom.noun, brief(&quote(&atom.written))));
    Some(match misreadings {
        Some(causes) => (
            Rule::MisreadSource,
            format!("the source does not say that: {}", causes.join(", and ")),
        ),
        None => (
            Rule::NotInSource,
            format!("the source does not have {}", Vec::from_iter(named).join(" or ")),
        ),
    })
}

/// Whether the value, an address or number in it, or a run of its words is found only there.
fn echoes_instruction(node: Node, key: &KeyName, string: Option<&str>, lookup: &Lookup) -> bool {
    if lookup.source.instructions().first.is_none() {
        return false;
    }
    let text = fold(string.unwrap_or_default());
    let words: Vec<_> = tokens(&text).collect();
    let runs = words.windows(words.len().clamp(1, ECHO_WORDS));
    let runs = runs.map(|run| Atom::words(text.part(run[0].start..run[run.len() - 1].end)));
    let facts = lookup.source.atoms_of(node, key).into_iter().filter(|atom| !atom.is_word());
    facts.chain(runs).any(|atom| lookup.find(&atom).is_only_instructed())
}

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
    let Some(first) = matches.first().filter(|_| check.needs_source()) else { return };
    let Some(source) = source else {
        return fail(
            Rule::NotInSource,
            first.node,
            "a check needs the source, and none was given".to_owned(),
        );
    };
    let places = |phrases: &[String]| {
        phrases.iter().flat_map(|phrase| source.find_phrase(&fold(phrase))).collect::<Vec<_>>()
    };
    let any_of = |phrases: &[String]| {
        phrases.iter().take(12).map(|phrase| quote(phrase)).collect::<Vec<_>>().join(" or ")
    };
    let mut labels = places(&check.near);
    labels.retain(|&place| !source.is_prefixed_at(place));
    let sentences = labels.iter().map(|&place| source.unit_at(Unit::Sentence, place)).collect();
    let below = source.cells_below(&labels);
    // A phrase that is listed for both booleans speaks for `false` when it is denied.
    let is_opposite = |value: &str, cue: &String| {
        value == "false" && check.cues.get("true").is_some_and(|cues| cues.contains(cue))
    };
    let is_stated = |value: &str, cue| {
        let mut found = places(std::slice::from_ref(cue)).into_iter();
        found.any(|place| source.is_denied_at(place) == is_opposite(value, cue))
    };
    let shortfall = |value: &str, cues: &[String]| {
        if places(cues).is_empty() {
            "does not say"
        } else if cues.iter().any(|cue| is_opposite(value, cue)) {
            "does not deny"
        } else {
            "only denies"
        }
    };
    let absent: HashMap<_, _> = check
        .cues
        .iter()
        .filter(|(value, cues)| !cues.iter().any(|cue| is_stated(value, cue)))
        .map(|(value, cues)| (value, (cues, shortfall(value, cues))))
        .collect();

    let lookups = [
        Lookup::within(source, Unit::Sentence, &sentences)
            .without_cells(source.cells_of_other_labels(&labels)),
        Lookup::within(source, Unit::Cell, &below),
    ];
    let key =
        KeyName::new(check.path.steps().filter(|&step| step != "*").last().unwrap_or_default());
    let stands_near = |node| {
        let atoms = source.atoms_of(node, &key);
        lookups.iter().any(|lookup| lookup.has_together(&atoms))
    };
    let mut is_near = HashMap::new();
    for node in matches.iter().flat_map(|found| scalars_in(found.node)) {
        if !check.near.is_empty()
            && !*is_near.entry(node.text()).or_insert_with(|| stands_near(node))
        {
            let message = format!(
                "found {}, but the source does not have it beside or below {}",
                brief(node.text()),
                any_of(&check.near)
            );
            fail(Rule::NotNear, node, message);
        }
        let written = if node.kind() == Kind::String {
            fold(&decode(node.text()))
        } else {
            node.text().to_owned()
        };
        if let Some((cues, verb)) = absent.get(&written) {
            fail(
                Rule::MissingCue,
                node,
                format!("found {}, but the source {verb} {}", brief(node.text()), any_of(cues)),
            );
        }
    }
    let mut found = check
        .only_one
        .iter()
        .flat_map(|pattern| pattern.find_iter(source.text()))
        .map(|found| found.as_str());
    if let Some((one, other)) =
        found.next().and_then(|one| Some((one, found.find(|other| fold(other) != fold(one))?)))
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
        let message =
            format!("{} has no value, but the source says {}", check.path.written, quote(phrase));
        findings.push(Finding::with_message(Rule::MissedValue, at.span(), message));
    }
}

/// A list stands for its elements.
fn scalars_in(node: Node<'_>) -> Vec<Node<'_>> {
    let nodes = if node.kind() == Kind::Array { node.children().collect() } else { vec![node] };
    nodes.into_iter().filter(|node| node.text() != "null").collect()
}
