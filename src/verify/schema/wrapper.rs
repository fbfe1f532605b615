//! Takes a value out of the key, or the call's envelope, that it was wrapped in.

use super::undeclared::describes_keys;
use super::{Outline, Shapes, names};
use crate::json::{Kind, Node, Tree, decode};
use crate::record::Edit;
use crate::rule::Rule;
use crate::text::is_among;

/// The keys under which an envelope names its tool.
const NAME_KEYS: &str = "name tool tool_name toolName function recipient_name";
const CALL_TYPES: &str = "function function_call tool_use tool_call";
/// OpenAI's envelope has another in it.
const MOST_LEVELS: usize = 2;

/// `tool` is the one that the value is for, if that is known.
pub fn unwrap(outline: &Outline, root: Node, tool: Option<&str>) -> Vec<Edit> {
    let shapes = outline.root();
    let levels =
        std::iter::successors(content(root, &shapes, tool), |&outer| content(outer, &shapes, tool));
    for inner in levels.take(MOST_LEVELS) {
        if is_value(inner, &shapes) {
            let around = [root.span().start..inner.span().start, inner.span().end..root.span().end];
            return around.map(|span| Edit::new(Rule::UnwrapKey, span, "")).into();
        }
        if let Some(json) = quoted_value(inner, &shapes) {
            return vec![Edit::new(Rule::UnwrapKey, root.span(), json)];
        }
    }
    Vec::new()
}

/// The one member that is no label of a call, if its key is not declared: `arguments` in
/// `{"name": "search", "arguments": {}}`.
fn content<'t>(object: Node<'t>, shapes: &Shapes, tool: Option<&str>) -> Option<Node<'t>> {
    if object.kind() != Kind::Object {
        return None;
    }
    let has_type = object.entries().any(|(key, value)| is_call_type(&key, &decode(value.text())));
    let is_label = |key: &str, value: Node| {
        if value.kind() != Kind::String {
            return false;
        }
        let text = decode(value.text());
        let is_call_id = has_type && key == "id";
        names_tool(key, &text, shapes, tool) || is_call_type(key, &text) || is_call_id
    };
    let mut rest = object.entries().filter(|(key, value)| !is_label(key, *value));
    let (key, inner) = rest.next()?;
    (rest.next().is_none() && !shapes.declares(&key)).then_some(inner)
}

/// If the tool is not known, any name counts, unless its key is one of the schema's own.
fn names_tool(key: &str, name: &str, shapes: &Shapes, tool: Option<&str>) -> bool {
    if !is_among(key.as_bytes(), NAME_KEYS) {
        return false;
    }
    let name = name.strip_prefix("functions.").unwrap_or(name);
    match tool {
        Some(tool) => names::Index::of([tool]).spellings(name).next().is_some(),
        None => !shapes.declares(key),
    }
}

fn is_call_type(key: &str, text: &str) -> bool {
    key == "type" && is_among(text.as_bytes(), CALL_TYPES)
}

/// The value that was meant, on one line, if `inner` is a string that holds it as strict JSON.
fn quoted_value(inner: Node, shapes: &Shapes) -> Option<String> {
    if inner.kind() != Kind::String {
        return None;
    }
    let text = decode(inner.text());
    let is_strict = crate::engine::syntax::gate(text.as_bytes()).ok()?.records().next().is_none();
    (is_strict && is_value(Tree::new(&text).root(), shapes))
        .then(|| text.replace(['\n', '\r'], " "))
}

/// Whether `inner` is the value that was meant, and neither a further envelope nor an echo of the
/// schema.
fn is_value(inner: Node, shapes: &Shapes) -> bool {
    let is_envelope =
        || inner.entries().any(|(key, _)| key == "arguments" && !shapes.declares(&key));
    inner.kind() == Kind::Object
        && inner.entries().any(|(key, _)| shapes.declares(&key))
        && !is_envelope()
        && !describes_keys(inner, shapes)
}
