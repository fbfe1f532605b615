//! Structured output as a text that goes out before its verdict, for a client that cannot take text back.
//!
//! The client joins all text and parses that. So the last closer waits for the gate, and a value that
//! changes is mended by writing a member again: of a repeated key, the last counts.

use std::collections::HashMap;

use serde::de::IgnoredAny;

use crate::gate::Options;
use crate::json::{Kind, Node, Tree, decode, segments};
use crate::live::{self, Event, Live};
use crate::text::Slice;
use crate::verify::Schema;

/// How the AI SDK wraps a list. It hands on each item once, so those are never written again.
const LIST_KEY: &str = "elements";
const LIST_START: &str = r#"{"elements":["#;

/// Takes the model's text, and gives the pieces of a JSON text that only the gate's value can close.
pub struct Preview {
    options: Options,
    /// `None` once nothing more can go out before the verdict.
    live: Option<Live>,
    /// The schema is the AI SDK's wrapper around a list.
    is_list: bool,
    /// What has gone out.
    sent: String,
    /// The start of the live value that `sent` stands for.
    read: String,
}

impl std::fmt::Debug for Preview {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Preview").finish_non_exhaustive()
    }
}

impl Preview {
    pub(super) fn new(options: &Options) -> Self {
        let root = options.verifier.schema.as_ref().map(|schema| schema.outline().root());
        Self {
            options: options.clone(),
            live: Some(Live::new(options.syntax_only())),
            is_list: root.is_some_and(|root| root.keys() == [LIST_KEY]),
            sent: String::new(),
            read: String::new(),
        }
    }

    /// Takes more of the model's text, and gives what may go out now.
    pub fn push(&mut self, text: &[u8]) -> &str {
        let Some(mut live) = self.live.take() else { return "" };
        let sent_before = self.sent.len();
        let schema = self.options.verifier.schema.as_ref();
        let mut has_stray_key = false;
        let mut is_closed = false;
        let fed = live.feed(text, |event| match event {
            Event::Set { path, .. } => has_stray_key |= is_stray_key(path, schema),
            Event::Close { path } => is_closed |= path.is_empty(),
            _ => {}
        });
        let shown = live.shown();
        let was_revised = !shown.starts_with(&self.read);
        if fed.is_err() || has_stray_key || was_revised {
            return "";
        }
        if shown.starts_with('{') && self.is_list {
            while self.send_item(shown).is_some() {}
        } else if shown.starts_with('{') {
            let last_closer = if is_closed { shown.rfind('}') } else { None };
            let end = last_closer.unwrap_or(shown.len());
            self.read += shown.part(self.read.len()..end);
            self.sent += shown.part(sent_before..end);
        }
        if !is_closed {
            self.live = Some(live);
        }
        self.sent.part(sent_before..)
    }

    /// What makes the text that has gone out read as `json`. `None` if nothing can.
    pub fn rest(&self, json: &str) -> Option<String> {
        if live::extends(json.trim_start().as_bytes(), self.sent.as_bytes()) {
            return Some(json.trim_start().part(self.sent.len()..).to_owned());
        }
        let closed = live::closed(&self.sent);
        let gated = crate::calls::field::parse(json.as_bytes())?;
        let sent = Tree::new(&closed);
        if self.is_list {
            return later_items(sent.root(), gated.root());
        }
        let members = changed_members(sent.root(), gated.root())?;
        let inner_closers = closed.part(self.sent.len()..closed.len() - 1);
        Some([inner_closers, &members, "}"].concat())
    }

    /// Sends the next item if it is whole, as the schema repairs it.
    fn send_item(&mut self, shown: &str) -> Option<()> {
        let start = if self.read.is_empty() { shown.find('[')? + 1 } else { self.read.len() };
        let rest = shown.part(start..).trim_start().trim_start_matches(',');
        let mut values = serde_json::Deserializer::from_str(rest).into_iter::<IgnoredAny>();
        values.next()?.ok()?;
        let (item, after) = rest.halves(values.byte_offset());
        let alone = [LIST_START, item, "]}"].concat();
        let repaired = self.options.repair(&alone).ok()?;
        // An objection at `/elements`, such as too few items, says nothing about this item.
        let is_of_item = |path: &str| segments(path).count() > 1;
        if repaired.report().objections.iter().any(|each| is_of_item(&each.path)) {
            return None;
        }
        let tree = Tree::new(repaired.json());
        let item = items(tree.root()).next()?.text();
        self.sent.extend([if self.sent.is_empty() { LIST_START } else { "," }, item]);
        self.read += shown.part(self.read.len()..shown.len() - after.len());
        Some(())
    }
}

/// Whether `path` is an undeclared key of the root. The schema may yet rename it, and a key that has
/// gone out cannot be taken back.
fn is_stray_key(path: &str, schema: Option<&Schema>) -> bool {
    let mut steps = segments(path);
    let (Some(key), None, Some(schema)) = (steps.next(), steps.next(), schema) else {
        return false;
    };
    let root = schema.outline().root();
    !root.declares(&key) && !root.keys().is_empty()
}

/// The members to write after those of `old`, so that the object reads as `new`. `None` if `new` has
/// lost a key, or is no object.
fn changed_members(old: Node, new: Node) -> Option<String> {
    let mut unmatched: HashMap<_, _> =
        old.members().map(|(key, value)| (decode(key.text()), value)).collect();
    let mut separator = if unmatched.is_empty() { "" } else { "," };
    let mut members = String::new();
    for (key, value) in new.members() {
        let sent = unmatched.remove(&decode(key.text()));
        if sent.is_none_or(|sent| sent.text() != value.text()) {
            members.extend([separator, key.text(), ":", value.text()]);
            separator = ",";
        }
    }
    (unmatched.is_empty() && new.kind() == Kind::Object).then_some(members)
}

/// The items of `{"elements": [...]}`.
fn items(wrapper: Node) -> impl Iterator<Item = Node> {
    wrapper.members().take(1).flat_map(|(_, list)| list.children())
}

/// The rest of the list `new`, if it starts with the items of `old`.
fn later_items(old: Node, new: Node) -> Option<String> {
    let mut later = items(new);
    let is_same = |sent: Node, item: Node| Tree::new(sent.text()).equals(&Tree::new(item.text()));
    let agrees = items(old).all(|sent| later.next().is_some_and(|item| is_same(sent, item)));
    let rest = later.flat_map(|item| [",", item.text()]).chain(["]}"]);
    (agrees && new.members().count() == 1).then(|| rest.collect())
}
