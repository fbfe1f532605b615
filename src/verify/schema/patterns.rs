//! Turns away a string that a pattern would take too long over.
//!
//! A look-ahead such as `(?=.*\d)` reads to the end of the string from every start that it is tried at.

use std::collections::HashMap;

use fancy_regex::{Regex, RegexBuilder};
use serde_json::Value;

use super::{Outline, Shapes};
use crate::inspect::Finding;
use crate::json::{Kind, Node, Tree, brief, decode, quote};
use crate::rule::Rule;

/// How many bytes slow patterns may read in one value.
const MOST_STEPS: usize = 1 << 28;
/// A pattern may be tried at so many starts, however long the value is.
const LEAST_STARTS: usize = 64;

/// The slow patterns of one subschema.
pub struct SlowPatterns {
    pub of_value: Vec<String>,
    pub of_keys: Vec<String>,
}

impl SlowPatterns {
    pub fn of(schema: &Value) -> Self {
        let of_value = [schema, &schema["not"], &schema["if"]].map(|own| own["pattern"].as_str());
        let by_pattern = schema["patternProperties"].as_object().into_iter().flatten();
        let of_keys = by_pattern.map(|(pattern, _)| pattern.as_str());
        Self {
            of_value: slow_ones(of_value.into_iter().flatten()),
            of_keys: slow_ones(of_keys.chain(schema["propertyNames"]["pattern"].as_str())),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.of_value.is_empty() && self.of_keys.is_empty()
    }
}

fn slow_ones<'a>(patterns: impl Iterator<Item = &'a str>) -> Vec<String> {
    patterns.filter(|pattern| is_slow(pattern)).map(str::to_owned).collect()
}

fn is_slow(pattern: &str) -> bool {
    let backtracks =
        ["(?=", "(?!", "(?<=", "(?<!", "\\1"].iter().any(|mark| pattern.contains(mark));
    let repeats = pattern.contains(['*', '+', '{']);
    let is_anchored = pattern.starts_with('^');
    backtracks && repeats && !is_anchored
}

/// The first string in `json` for which a slow pattern finds no answer in time.
pub fn undecided(outline: &Outline, json: &str) -> Option<Finding> {
    let most_starts = LEAST_STARTS.max(MOST_STEPS / json.len().max(1));
    if json.len() <= most_starts {
        return None;
    }
    let tree = Tree::new(json);
    let mut trial = Trial { most_starts, compiled: HashMap::new() };
    let mut pending = vec![(tree.root(), outline.root())];
    while let Some((node, shapes)) = pending.pop() {
        if let Some(finding) = trial.undecided_at(node, &shapes) {
            return Some(finding);
        }
        let long = node.entries().filter(|&(_, child)| trial.is_long(child));
        pending.extend(long.map(|(segment, child)| (child, shapes.child(&segment))));
    }
    None
}

/// Runs patterns with a limit, to see whether they come to an answer.
struct Trial {
    most_starts: usize,
    compiled: HashMap<String, Option<Regex>>,
}

impl Trial {
    fn is_long(&self, node: Node) -> bool {
        node.text().len() > self.most_starts
    }

    /// Tries a string, or the keys of an object.
    fn undecided_at(&mut self, node: Node, shapes: &Shapes) -> Option<Finding> {
        match node.kind() {
            Kind::String => self.try_each(shapes.slow_value_patterns(), node),
            Kind::Object => {
                node.members().find_map(|(key, _)| self.try_each(shapes.slow_key_patterns(), key))
            }
            _ => None,
        }
    }

    fn try_each<'p>(
        &mut self,
        mut patterns: impl Iterator<Item = &'p String>,
        string: Node,
    ) -> Option<Finding> {
        if !self.is_long(string) {
            return None;
        }
        let pattern = patterns.find(|pattern| self.gives_up(pattern, string))?;
        let found = brief(string.text());
        let pattern = brief(&quote(pattern));
        let message = format!(
            "found {found}, which has no match for {pattern} near its start, and is too long to search"
        );
        Some(Finding::with_message(Rule::Schema, string.span(), message))
    }

    fn gives_up(&mut self, pattern: &str, string: Node) -> bool {
        let regex = self.compiled.entry(pattern.to_owned()).or_insert_with(|| {
            let translated = jsonschema_regex::to_rust_regex(pattern).ok()?;
            RegexBuilder::new(&translated).backtrack_limit(self.most_starts).build().ok()
        });
        regex.as_ref().is_some_and(|regex| regex.is_match(&*decode(string.text())).is_err())
    }
}
