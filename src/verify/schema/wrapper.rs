//! Takes a value out of the key, or the call's envelope, that it was wrapped in.

use super::undeclared::describes_keys;
use super::{Outline, Shapes, names};
use crate::json::{Kind, Node, Tree, decode};
use crate::record::Edit;
use crate::rule::Rule;
use crate::text::is_among;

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
        let text = decode(inner.text());
        if inner.kind() == Kind::String
            && let Ok(quoted) = crate::engine::syntax::gate(text.as_bytes())
            && quoted.records().next().is_none()
            && is_value(Tree::new(&text).root(), &shapes)
        {
            return vec![Edit::new(Rule::UnwrapKey, root.span(), text.replace(['\n', '\r'], " "))];
        }
    }
    Vec::new()
}

/// The one member that is no label of a call, if its key is not declared.
fn content<'t>(object: Node<'t>, shapes: &Shapes, tool: Option<&str>) -> Option<Node<'t>> {
    let names_tool = |key: &str, name: &str| {
        let name = name.strip_prefix("functions.").unwrap_or(name);
        is_among(key.as_bytes(), NAME_KEYS)
            && tool.map_or(!shapes.declares(key), |tool| {
                names::Index::of([tool]).spellings(name).next().is_some()
            })
    };
    let is_typed = |key: &str, kind: &str| key == "type" && is_among(kind.as_bytes(), CALL_TYPES);
    let has_type = object.entries().any(|(key, value)| is_typed(&key, &decode(value.text())));
    let is_label = |key: &str, value: Node| {
        let text = decode(value.text());
        value.kind() == Kind::String
            && (names_tool(key, &text) || is_typed(key, &text) || has_type && key == "id")
    };
    let mut rest = object.entries().filter(|(key, value)| !is_label(key, *value));
    let (key, inner) = rest.next().filter(|_| object.kind() == Kind::Object)?;
    (rest.next().is_none() && !shapes.declares(&key)).then_some(inner)
}

fn is_value(inner: Node, shapes: &Shapes) -> bool {
    let is_envelope =
        || inner.entries().any(|(key, _)| key == "arguments" && !shapes.declares(&key));
    inner.kind() == Kind::Object
        && inner.entries().any(|(key, _)| shapes.declares(&key))
        && !is_envelope()
        && !describes_keys(inner, shapes)
}
