//! The checks that read the source.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::Check;
use super::pattern::Match;
use crate::inspect::Finding;
use crate::json::{Kind, Node, Tokens, Tree, brief, decode, quote};
use crate::rule::Rule;
use crate::verify::source::{Atom, AtomKind, atoms_of, decimal, fold, tokens};
use crate::verify::{Schema, Source};

/// So many words in a row are wording rather than coincidence.
const ECHO_WORDS: usize = 5;

/// Looks for every part of the value in the source. `grounded` has the overrides, by where each
/// value starts; they hold for what is inside it too.
pub fn run_on_all(
    tree: &Tree,
    source: &Source,
    schema: Option<&Schema>,
    grounded: &HashMap<usize, bool>,
    findings: &mut Vec<Finding>,
) {
    let json = tree.root().text();
    let keys: HashSet<_> = Tokens::new(json)
        .filter(|token| token.kind == Kind::Key)
        .map(|token| decode(&json[token.span]))
        .collect();
    let mut is_echoed = false;
    let mut pending = vec![(tree.root(), schema.map(|schema| schema.outline().root()), None)];
    while let Some((node, shapes, inherited)) = pending.pop() {
        let must_be_grounded = grounded.get(&node.span().start).copied().or(inherited);
        pending.extend(node.entries().map(|(segment, child)| {
            (child, shapes.as_ref().map(|shapes| shapes.child(&segment)), must_be_grounded)
        }));

        let string = (node.kind() == Kind::String).then(|| decode(node.text()));
        if echoes_instruction(node, string.as_deref(), source) {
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
        if must_be_grounded.unwrap_or_else(|| !is_exempt()) {
            let written = string.as_deref().unwrap_or_default();
            let atoms = atoms_of(node)
                .into_iter()
                .filter(|atom| atom.kind != AtomKind::Word || must_be_grounded.is_some());
            let missing: Vec<_> = atoms
                .filter(|atom| {
                    source.find(atom).is_empty() || has_other_case(atom, written, source)
                })
                .take(3)
                .collect();
            let shown: Vec<_> = missing
                .iter()
                .map(|atom| {
                    format!("the {} {}", atom.kind.name(), brief(&quote(atom.as_written(written))))
                })
                .collect();
            if !shown.is_empty() {
                let message = format!(
                    "found {}, but the source does not have {}",
                    brief(node.text()),
                    shown.join(" or ")
                );
                findings.push(Finding::with_message(Rule::NotInSource, node.span(), message));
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

/// Case is folded everywhere but in the path of a URL, where it can name another page.
fn has_other_case(atom: &Atom, string: &str, source: &Source) -> bool {
    let url = (atom.kind == AtomKind::Address).then(|| atom.as_written(string));
    let path =
        url.and_then(|url| url.split_once("://").map_or(url, |(_, rest)| rest).split_once('/'));
    path.is_some_and(|(_, path)| {
        !source.original().contains(path.trim_end_matches(|last: char| !last.is_alphanumeric()))
    })
}

/// Whether the value, an address or number in it, or a run of its words is found only there.
fn echoes_instruction(node: Node, string: Option<&str>, source: &Source) -> bool {
    let instructions = source.instructions();
    if instructions.first.is_none() {
        return false;
    }
    let text = fold(string.unwrap_or_default());
    let words: Vec<_> = tokens(&text).collect();
    let mut runs = words
        .windows(words.len().clamp(1, ECHO_WORDS))
        .map(|run| &text[run[0].start..run[run.len() - 1].end]);
    let atoms = atoms_of(node);
    let mut facts = atoms.iter().filter(|atom| atom.kind != AtomKind::Word);
    facts.any(|atom| instructions.are_only_source_of(&source.find(atom)))
        || runs.any(|run| instructions.are_only_source_of(&source.find_phrase(run)))
}

/// `near`, `cues` and `only_one`, on the values that a check's path led to.
pub fn run_check(
    check: &Check,
    matches: &[Match],
    source: Option<&Source>,
    findings: &mut Vec<Finding>,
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
    let near: HashSet<_> =
        places(&check.near).into_iter().map(|place| source.sentence_at(place)).collect();
    let absent: HashMap<_, _> = check
        .cues
        .iter()
        .filter(|(value, cues)| {
            places(cues).into_iter().all(|place| *value == "true" && source.is_denied_at(place))
        })
        .collect();

    for node in matches.iter().flat_map(|found| scalars_in(found.node)) {
        if !check.near.is_empty() && !stands_in(node, &near, source) {
            let message = format!(
                "found {}, but the source does not have it in a sentence with {}",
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
        if let Some(cues) = absent.get(&written) {
            fail(
                Rule::MissingCue,
                node,
                format!(
                    "found {}, but the source does not say {}",
                    brief(node.text()),
                    any_of(cues)
                ),
            );
        }
    }
    let mut found = check
        .only_one
        .iter()
        .flat_map(|pattern| pattern.find_iter(source.original()))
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
pub fn run_on_absent(
    check: &Check,
    at: Node,
    source: Option<&Source>,
    findings: &mut Vec<Finding>,
) {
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

/// Whether one of `sentences` holds every part of the value.
fn stands_in(node: Node, sentences: &HashSet<usize>, source: &Source) -> bool {
    let holding = |atom| {
        source
            .find(atom)
            .into_iter()
            .map(|place| source.sentence_at(place))
            .filter(|index| sentences.contains(index))
            .collect::<HashSet<_>>()
    };
    let atoms = atoms_of(node);
    atoms
        .iter()
        .map(holding)
        .reduce(|so_far, next| &so_far & &next)
        .map_or(!sentences.is_empty(), |all| !all.is_empty())
}
