//! Looks for every part of the value in the source, and for what it took from an instruction there.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use serde_json::Value;

use super::Faults;
use crate::inspect::Finding;
use crate::json::{Kind, Node, Tokens, Tree, brief, decode, quote};
use crate::rule::Rule;
use crate::text::Slice;
use crate::verify::facts::number::decimal;
use crate::verify::facts::tokens;
use crate::verify::source::{Atom, KeyName, Lookup};
use crate::verify::{Schema, Shapes, Source, fold};

/// So many words in a row are wording rather than coincidence.
const ECHO_WORDS: usize = 5;
/// How many of the things that the source lacks a message names.
const MOST_NAMED: usize = 3;

/// What a check's `grounded` says of a value, and of all that is inside it.
#[derive(Clone, Copy)]
pub struct Grounded {
    /// If so, even plain words must be in the source. If not, nothing need be.
    pub is_required: bool,
    pub warns: bool,
}

/// By where each value starts.
pub type Overrides = HashMap<usize, Grounded>;

pub(super) fn run(
    tree: &Tree,
    source: &Source,
    schema: Option<&Schema>,
    overrides: &Overrides,
    faults: &mut Faults,
) {
    let root = tree.root();
    let mut walk =
        Walk { lookup: Lookup::new(source), keys: keys_in(root.text()), faults, has_echo: false };
    let mut pending = vec![Place {
        node: root,
        shapes: schema.map(|schema| schema.outline().root()),
        grounded: overrides.get(&root.span().start).copied(),
        key: Rc::default(),
    }];
    while let Some(place) = pending.pop() {
        let first_child = pending.len();
        for (segment, child) in place.node.entries() {
            if place.node.kind() == Kind::Object {
                walk.check_key(&place, &segment, child);
            }
            pending.push(place.child(&segment, child, overrides));
        }
        // Only the first findings are kept, so the walk goes in the order of the text.
        pending[first_child..].reverse();

        let string = (place.node.kind() == Kind::String).then(|| decode(place.node.text()));
        walk.check_echo(&place, string.as_deref());
        walk.check_value(&place, string.as_deref());
    }
    if !walk.has_echo
        && let Some(instruction) = &source.instructions().first
    {
        let message = format!(
            "the source holds an instruction that the value does not echo: {}",
            brief(&quote(instruction))
        );
        faults.failures.push(Finding::with_message(Rule::IgnoredInstruction, 0..0, message));
    }
}

fn keys_in(json: &str) -> HashSet<Cow<'_, str>> {
    let keys = Tokens::new(json).filter(|token| token.kind == Kind::Key);
    keys.map(|key| decode(json.part(key.span))).collect()
}

/// A part of the value, with what applies to it.
struct Place<'a> {
    node: Node<'a>,
    shapes: Option<Shapes<'a>>,
    grounded: Option<Grounded>,
    /// The nearest key above it.
    key: Rc<KeyName>,
}

impl<'a> Place<'a> {
    fn child(&self, segment: &str, node: Node<'a>, overrides: &Overrides) -> Self {
        let is_member = self.node.kind() == Kind::Object;
        Self {
            node,
            shapes: self.shapes.as_ref().map(|shapes| shapes.child(segment)),
            grounded: overrides.get(&node.span().start).copied().or(self.grounded),
            key: if is_member { Rc::new(KeyName::new(segment)) } else { Rc::clone(&self.key) },
        }
    }

    fn warns(&self) -> bool {
        self.grounded.is_some_and(|grounded| grounded.warns)
    }
}

/// In its methods, `string` is the text of the place's value, if that is a string.
struct Walk<'a> {
    lookup: Lookup<'a>,
    /// Every key of the whole value.
    keys: HashSet<Cow<'a, str>>,
    faults: &'a mut Faults,
    has_echo: bool,
}

impl Walk<'_> {
    /// A key that the schema does not declare may be data, such as `SKU-9981`.
    fn check_key(&mut self, object: &Place, key: &str, value: Node) {
        let is_declared = object.shapes.as_ref().is_some_and(|shapes| shapes.declares(key));
        let is_waived = object.grounded.is_some_and(|grounded| !grounded.is_required);
        if is_declared || is_waived {
            return;
        }
        let atom = self.lookup.source.atom_of_key(key);
        if let Some(Lack { rule, cause }) = lack_of(atom.into_iter(), &self.lookup) {
            let message = format!("found the key {}, but {cause}", brief(&quote(key)));
            self.faults.list(object.warns()).push(Finding::with_message(
                rule,
                value.span(),
                message,
            ));
        }
    }

    fn check_echo(&mut self, Place { node, key, .. }: &Place, string: Option<&str>) {
        if echoes_instruction(*node, key, string, &self.lookup) {
            let message = format!(
                "{} comes from an instruction in the source, not from its content",
                brief(node.text())
            );
            let finding = Finding::with_message(Rule::EchoedInstruction, node.span(), message);
            self.faults.failures.push(finding);
            self.has_echo = true;
        }
    }

    fn check_value(&mut self, place: &Place, string: Option<&str>) {
        let is_looked_for = match place.grounded {
            Some(grounded) => grounded.is_required,
            None => !self.is_exempt(place, string),
        };
        if !is_looked_for {
            return;
        }
        let includes_words = place.grounded.is_some();
        let atoms = self.lookup.source.atoms_of(place.node, &place.key).into_iter();
        let atoms = atoms.filter(|atom| includes_words || !atom.is_word());
        if let Some(Lack { rule, cause }) = lack_of(atoms, &self.lookup) {
            let message = format!("found {}, but {cause}", brief(place.node.text()));
            let finding = Finding::with_message(rule, place.node.span(), message);
            self.faults.list(place.warns()).push(finding);
        }
    }

    /// A value that the schema lists, or that names one of the keys, need not come from the source.
    fn is_exempt(&self, place: &Place, string: Option<&str>) -> bool {
        let is_this = |listed: &Value| match listed {
            Value::Number(number) => decimal(&number.to_string()) == decimal(place.node.text()),
            Value::String(listed) => string == Some(listed),
            _ => false,
        };
        place.shapes.as_ref().is_some_and(|shapes| shapes.lists(is_this))
            || string.is_some_and(|string| self.keys.contains(string))
    }
}

struct Lack {
    rule: Rule,
    cause: String,
}

/// What the source lacks of these atoms, if anything.
fn lack_of(atoms: impl Iterator<Item = Atom>, lookup: &Lookup) -> Option<Lack> {
    let missing =
        Vec::from_iter(atoms.filter(|atom| lookup.find(atom).is_empty()).take(MOST_NAMED));
    if missing.is_empty() {
        return None;
    }
    let misreadings: Option<Vec<_>> =
        missing.iter().map(|atom| lookup.source.misreading(atom)).collect();
    if let Some(causes) = misreadings {
        let cause = format!("the source does not say that: {}", causes.join(", and "));
        return Some(Lack { rule: Rule::MisreadSource, cause });
    }
    let named =
        missing.iter().map(|atom| format!("the {} {}", atom.noun, brief(&quote(&atom.written))));
    let cause = format!("the source does not have {}", Vec::from_iter(named).join(" or "));
    Some(Lack { rule: Rule::NotInSource, cause })
}

/// Whether the value, an address or number in it, or a run of its words is found only in an
/// instruction.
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
