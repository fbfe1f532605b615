//! Shortens chains of definitions that only name another. The validator takes quadratic time to
//! compile a long one.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

const PLACES: [&str; 2] = ["$defs", "definitions"];

/// Points each alias at the end of its chain. One that leads into a circle stays as it is.
pub fn shorten(schema: &mut Value) {
    let mut targets = HashMap::new();
    for_each_alias(schema, |own, target| {
        targets.insert(own, target.clone());
    });
    let ends = ends_of(&targets);
    for_each_alias(schema, |own, target| {
        if let Some(end) = ends.get(own.as_str()) {
            *target = (*end).to_owned();
        }
    });
}

/// Shows `visit` each definition that is only a `$ref`: the reference to it, and its target.
fn for_each_alias(schema: &mut Value, mut visit: impl FnMut(String, &mut String)) {
    for place in PLACES {
        let definitions = schema.get_mut(place).and_then(Value::as_object_mut);
        for (name, definition) in definitions.into_iter().flatten() {
            // In a reference, these would be read as an escape or a step.
            let is_plain = !name.contains(['/', '~', '%']);
            if is_plain
                && let Value::Object(members) = definition
                && members.len() == 1
                && let Some(Value::String(target)) = members.get_mut("$ref")
            {
                visit(format!("#/{place}/{name}"), target);
            }
        }
    }
}

/// The end of each alias's chain. No link is followed twice.
fn ends_of(targets: &HashMap<String, String>) -> HashMap<&str, &str> {
    let mut ends = HashMap::new();
    let mut seen = HashSet::new();
    for start in targets.keys() {
        let mut chain = Vec::new();
        let mut at = start.as_str();
        while let Some(next) = targets.get(at)
            && seen.insert(at)
        {
            chain.push(at);
            at = next;
        }
        // An alias that was seen before has its end already, unless it leads into a circle.
        let end = if targets.contains_key(at) { ends.get(at).copied() } else { Some(at) };
        if let Some(end) = end {
            ends.extend(chain.into_iter().map(|alias| (alias, end)));
        }
    }
    ends
}

#[test]
fn a_chain_is_shortened_and_a_circle_is_not() {
    use serde_json::json;
    let to = |name: &str| json!({"$ref": format!("#/$defs/{name}")});
    let titled = json!({"title": "C", "$ref": "#/$defs/d"});
    let with =
        |a| json!({"$defs": {"a": a, "b": to("c"), "c": titled, "x": to("y"), "y": to("x")}});
    let mut schema = with(to("b"));
    shorten(&mut schema);
    assert_eq!(schema, with(to("c")));
}
