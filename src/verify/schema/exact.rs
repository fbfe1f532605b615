//! Exact comparison of numbers that a double cannot hold.
//!
//! The validator reads numbers as doubles. Where a value or a schema has a longer one, a second
//! validator runs instead, whose numeric keywords read the digits as they are written.

use std::collections::HashSet;

use bigdecimal::{BigDecimal, Zero};
use jsonschema::json::{JsonText, JsonTextNode, Node as _};
use jsonschema::{Keyword, ValidationError};
use jsonschema_value::LazyInstance;
use serde_json::{Map, Value};

use crate::json::{Kind, Node, Tree, brief, decode, quote};
use crate::record::Edit;
use crate::record::emit;
use crate::rule::Rule;
use crate::verify::facts::number::decimal;

/// A parsed schema has only doubles, so a keyword's own text is kept beside it under this prefix.
pub const AS_WRITTEN: &str = "x-jmend-exact-";
pub const KEYWORDS: [&str; 9] = [
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "multipleOf",
    "enum",
    "const",
    "uniqueItems",
    "type",
];
/// The keywords whose values are data, and those whose keys are names.
const DATA: [&str; 4] = ["enum", "const", "default", "examples"];
const NAMED: [&str; 5] =
    ["properties", "patternProperties", "dependentSchemas", "$defs", "definitions"];

/// Whether `json` may have a number with more than 15 digits, or one that is too small for a double.
#[inline]
pub fn may_have_long_number(json: &str) -> bool {
    let (bytes, in_number) = (json.as_bytes(), |byte: &u8| byte.wrapping_sub(b'.') < 12);
    // Any run of 16 covers one of these whole.
    let mut eights = bytes.as_chunks::<8>().0.iter().enumerate();
    let is_long = |at: usize| {
        let before = bytes[..at].iter().rev().take(8).take_while(|byte| in_number(byte));
        before.count() + bytes[at..].iter().take(16).take_while(|byte| in_number(byte)).count()
            >= 16
    };
    eights.any(|(index, eight)| eight.iter().all(in_number) && is_long(8 * index))
        || memchr::memchr_iter(b'-', bytes).any(|at| {
            matches!(
                bytes[at.saturating_sub(1)..],
                [b'e' | b'E', _, b'0'..=b'9', b'0'..=b'9', b'0'..=b'9', ..]
            )
        })
}

/// The schemas in `json`, with the text of each keyword that has a long number kept beside it.
pub fn keep_long_numbers(json: &str) -> std::borrow::Cow<'_, str> {
    let tree = Tree::new(if may_have_long_number(json) { json } else { "" });
    let (mut pending, mut edits) = (vec![(tree.root(), false)], Vec::new());
    while let Some((node, has_names)) = pending.pop() {
        for (key, value) in node.entries() {
            let is_long =
                |number: Node| number.kind() == Kind::Scalar && may_have_long_number(number.text());
            if !has_names && KEYWORDS.contains(&&*key) && value.descendants().any(is_long) {
                let (end, kept) = (value.span().end, quote(value.text()));
                edits.push(Edit::new(
                    Rule::Schema,
                    end..end,
                    format!(",\"{AS_WRITTEN}{key}\":{kept}"),
                ));
            } else if has_names || !DATA.contains(&&*key) {
                pending.push((value, !has_names && NAMED.contains(&&*key)));
            }
        }
    }
    edits.sort_by_key(|edit| edit.span.start);
    emit::apply(json.as_bytes(), 0..json.len(), &edits)
}

/// One keyword: what a value must be, in words, and the test for that.
pub struct Exact {
    expected: String,
    accepts: Box<dyn Fn(&str) -> bool + Send + Sync>,
}

impl Exact {
    pub fn of(keyword: &str, schema: &Map<String, Value>, value: &Value) -> Self {
        let kept = schema.get(&format!("{AS_WRITTEN}{keyword}")).and_then(Value::as_str);
        let written = kept.map_or_else(|| value.to_string(), str::to_owned);
        // Draft 4 has a flag beside the bound.
        let is_strict =
            |flag: &str| keyword == flag || schema.get(flag) == Some(&Value::Bool(true));
        let bound = |words: &str, holds: fn(&BigDecimal, &BigDecimal) -> bool| {
            let limit = decimal(&written);
            let compares = move |json: &str| {
                decimal(json)
                    .zip(limit.as_ref())
                    .is_some_and(|(number, limit)| holds(&number, limit))
            };
            Self::new(format!("{words} {}", brief(&written)), move |json| {
                !is_number(json) || compares(json)
            })
        };
        match keyword {
            "uniqueItems" if *value == true => Self::new("no item twice".to_owned(), |json| {
                let (tree, mut seen) = (Tree::new(json), HashSet::new());
                !json.starts_with('[')
                    || tree.root().children().all(|item| seen.insert(canonical(item)))
            }),
            "const" => {
                Self::listing(brief(&written), [canonical(Tree::new(&written).root())].into())
            }
            "enum" => {
                // Reading OpenAPI may have added to the list.
                let (tree, parsed) =
                    (Tree::new(&written), value.as_array().map_or(&[][..], Vec::as_slice));
                let added = parsed.iter().skip(tree.root().children().count());
                let added = added.map(|item| canonical(Tree::new(&item.to_string()).root()));
                Self::listing(
                    format!("one of {}", brief(&written)),
                    tree.root().children().map(canonical).chain(added).collect(),
                )
            }
            "type" => {
                let names = Vec::from_iter(
                    value
                        .as_array()
                        .into_iter()
                        .flatten()
                        .chain([value])
                        .filter_map(|name| name.as_str().map(str::to_owned)),
                );
                Self::new(format!("the type {}", names.join(" or ")), move |json| {
                    names.iter().any(|name| has_type(json, name))
                })
            }
            _ if !value.is_number() => Self::new(String::new(), |_| true),
            "multipleOf" => {
                bound("a multiple of", |number, step| !step.is_zero() && (number % step).is_zero())
            }
            "minimum" if !is_strict("exclusiveMinimum") => {
                bound("at least", |number, limit| number >= limit)
            }
            "maximum" if !is_strict("exclusiveMaximum") => {
                bound("at most", |number, limit| number <= limit)
            }
            "minimum" | "exclusiveMinimum" => bound("more than", |number, limit| number > limit),
            _ => bound("less than", |number, limit| number < limit),
        }
    }

    fn new(expected: String, accepts: impl Fn(&str) -> bool + Send + Sync + 'static) -> Self {
        Self { expected, accepts: Box::new(accepts) }
    }

    fn listing(expected: String, listed: HashSet<String>) -> Self {
        Self::new(expected, move |json| listed.contains(&canonical(Tree::new(json).root())))
    }
}

impl<'i> Keyword<'i, JsonText> for Exact {
    fn validate(&self, instance: JsonTextNode<'i>) -> Result<(), ValidationError<'i>> {
        let fault = || ValidationError::custom(format!("expected {}", self.expected));
        self.is_valid(instance).then_some(()).ok_or_else(fault)
    }

    fn is_valid(&self, instance: JsonTextNode<'i>) -> bool {
        match instance.lazy_value() {
            LazyInstance::Deferred { bytes, .. } => {
                simdutf8::basic::from_utf8(bytes).is_ok_and(&self.accepts)
            }
            LazyInstance::Ready(value) => (self.accepts)(&value.to_string()),
        }
    }
}

fn is_number(json: &str) -> bool {
    matches!(json.as_bytes(), [b'-' | b'0'..=b'9', ..])
}

fn has_type(json: &str, name: &str) -> bool {
    match (name, json.as_bytes()) {
        ("integer", _) => {
            !json.contains(['.', 'e', 'E']) && is_number(json)
                || is_number(json) && decimal(json).is_some_and(|number| number.is_integer())
        }
        ("number", _) => is_number(json),
        ("string", [b'"', ..]) | ("array", [b'[', ..]) | ("object", [b'{', ..]) => true,
        ("boolean", [b't' | b'f', ..]) | ("null", [b'n', ..]) => true,
        _ => false,
    }
}

/// One spelling for all values that are equal. The validator has limited their depth.
fn canonical(node: Node) -> String {
    match node.kind() {
        Kind::Array => format!("[{}]", Vec::from_iter(node.children().map(canonical)).join(",")),
        Kind::Object => {
            let members = node.entries().map(|(key, value)| (key, canonical(value)));
            format!("{:?}", std::collections::BTreeMap::from_iter(members))
        }
        Kind::Scalar => {
            decimal(node.text()).map_or_else(|| node.text().to_owned(), |number| number.to_string())
        }
        _ => quote(&decode(node.text())),
    }
}
