//! Exact comparison of numbers that a double cannot hold.
//!
//! The validator reads numbers as doubles. Where a value or a schema has a longer one, a second
//! validator runs instead, whose numeric keywords read the digits as they are written.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashSet};

use bigdecimal::{BigDecimal, Zero};
use jsonschema::json::{JsonText, JsonTextNode, Node as _};
use jsonschema::{Keyword, ValidationError};
use jsonschema_value::LazyInstance;
use serde_json::{Map, Value};

use crate::json::{Kind, Node, Tree, brief, decode, quote};
use crate::record::{Edit, emit};
use crate::rule::Rule;
use crate::verify::facts::number::decimal;

/// A parsed schema has only doubles, so a keyword's own text is kept beside it under this prefix.
pub const AS_WRITTEN: &str = "x-jmend-exact-";
/// The keywords that compare numbers.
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
/// The keywords whose values are data, and hold no schema.
const DATA: [&str; 4] = ["enum", "const", "default", "examples"];
/// The keywords whose values are schemas by name. A name is no keyword, even if it is `type`.
const NAMED: [&str; 5] =
    ["properties", "patternProperties", "dependentSchemas", "$defs", "definitions"];
/// A double holds any number with fewer digits.
const LONG_RUN: usize = 16;
/// Any long run covers a whole aligned chunk of this size.
const CHUNK: usize = LONG_RUN / 2;

/// Whether `json` may have a number with more than 15 digits, or one that is too small for a double.
#[inline]
pub fn may_have_long_number(json: &str) -> bool {
    has_long_run(json.as_bytes()) || has_tiny_exponent(json.as_bytes())
}

#[inline]
fn has_long_run(bytes: &[u8]) -> bool {
    // The range takes in `/`, so that it is one comparison.
    let in_number = |byte: &u8| matches!(byte, b'.'..=b'9');
    let is_long = |at: usize| {
        let before = bytes[..at].iter().rev().take(CHUNK).take_while(|byte| in_number(byte));
        let after = bytes[at..].iter().take(LONG_RUN).take_while(|byte| in_number(byte));
        before.count() + after.count() >= LONG_RUN
    };
    let mut chunks = bytes.as_chunks::<CHUNK>().0.iter().enumerate();
    chunks.any(|(index, chunk)| chunk.iter().all(in_number) && is_long(CHUNK * index))
}

/// A negative exponent of three digits or more, as in `1e-400`.
#[inline]
fn has_tiny_exponent(bytes: &[u8]) -> bool {
    memchr::memchr_iter(b'-', bytes).any(|minus| {
        matches!(
            bytes[minus.saturating_sub(1)..],
            [b'e' | b'E', _, b'0'..=b'9', b'0'..=b'9', b'0'..=b'9', ..]
        )
    })
}

/// The schemas in `json`, with the text of each keyword that has a long number kept beside it.
pub fn keep_long_numbers(json: &str) -> Cow<'_, str> {
    if !may_have_long_number(json) {
        return json.into();
    }
    let is_long = |node: Node| node.kind() == Kind::Scalar && may_have_long_number(node.text());
    let tree = Tree::new(json);
    let mut edits = Vec::new();
    let mut schemas = vec![tree.root()];
    while let Some(schema) = schemas.pop() {
        for (key, value) in schema.entries() {
            if KEYWORDS.contains(&&*key) && value.descendants().any(is_long) {
                let end = value.span().end;
                let member = format!(",\"{AS_WRITTEN}{key}\":{}", quote(value.text()));
                edits.push(Edit::new(Rule::Schema, end..end, member));
            } else if NAMED.contains(&&*key) {
                schemas.extend(value.entries().map(|(_, named)| named));
            } else if !DATA.contains(&&*key) {
                schemas.push(value);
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

/// How a number must stand to a keyword's own number.
type Relation = fn(&BigDecimal, &BigDecimal) -> bool;

impl Exact {
    /// `value` is that of `keyword` in `schema`.
    pub fn of(keyword: &str, schema: &Map<String, Value>, value: &Value) -> Self {
        let written = match schema.get(&format!("{AS_WRITTEN}{keyword}")) {
            Some(Value::String(kept)) => kept.clone(),
            _ => value.to_string(),
        };
        match keyword {
            "uniqueItems" if *value == true => Self::unique_items(),
            "const" => Self::listing(brief(&written), [canonical_json(&written)].into()),
            "enum" => Self::one_of(&written, value),
            "type" => Self::of_type(value),
            _ if value.is_number() => Self::numeric(keyword, schema, &written),
            // Such as `"uniqueItems": false`, or draft 4's `"exclusiveMinimum": true`.
            _ => Self::new(String::new(), |_| true),
        }
    }

    fn unique_items() -> Self {
        Self::new("no item twice".to_owned(), |json| {
            let mut seen = HashSet::new();
            !json.starts_with('[')
                || Tree::new(json).root().children().all(|item| seen.insert(canonical(item)))
        })
    }

    fn one_of(written: &str, parsed: &Value) -> Self {
        let tree = Tree::new(written);
        let own = || tree.root().children();
        // Reading OpenAPI may have added to the list.
        let added = parsed.as_array().into_iter().flatten().skip(own().count());
        let added = added.map(|item| canonical_json(&item.to_string()));
        let listed = own().map(canonical).chain(added).collect();
        Self::listing(format!("one of {}", brief(written)), listed)
    }

    fn of_type(value: &Value) -> Self {
        let names = value.as_array().into_iter().flatten().chain([value]);
        let names = Vec::from_iter(names.filter_map(Value::as_str).map(str::to_owned));
        let expected = format!("the type {}", names.join(" or "));
        Self::new(expected, move |json| names.iter().any(|name| has_type(json, name)))
    }

    fn numeric(keyword: &str, schema: &Map<String, Value>, written: &str) -> Self {
        // Draft 4 has a flag beside the bound.
        let has_flag = |flag: &str| schema.get(flag) == Some(&Value::Bool(true));
        let bound = |words, holds: Relation| Self::bound(words, written, holds);
        match keyword {
            "multipleOf" => bound("a multiple of", is_multiple),
            "minimum" if !has_flag("exclusiveMinimum") => bound("at least", BigDecimal::ge),
            "maximum" if !has_flag("exclusiveMaximum") => bound("at most", BigDecimal::le),
            "minimum" | "exclusiveMinimum" => bound("more than", BigDecimal::gt),
            _ => bound("less than", BigDecimal::lt),
        }
    }

    /// A value that is no number passes.
    fn bound(words: &str, written: &str, holds: Relation) -> Self {
        let limit = decimal(written);
        Self::new(format!("{words} {}", brief(written)), move |json| {
            if !is_number(json) {
                return true;
            }
            let (Some(number), Some(limit)) = (decimal(json), &limit) else { return false };
            holds(&number, limit)
        })
    }

    fn new(expected: String, accepts: impl Fn(&str) -> bool + Send + Sync + 'static) -> Self {
        Self { expected, accepts: Box::new(accepts) }
    }

    fn listing(expected: String, listed: HashSet<String>) -> Self {
        Self::new(expected, move |json| listed.contains(&canonical_json(json)))
    }
}

impl<'i> Keyword<'i, JsonText> for Exact {
    fn validate(&self, instance: JsonTextNode<'i>) -> Result<(), ValidationError<'i>> {
        if self.is_valid(instance) {
            return Ok(());
        }
        Err(ValidationError::custom(format!("expected {}", self.expected)))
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

fn is_whole(number: &str) -> bool {
    !number.contains(['.', 'e', 'E']) || decimal(number).is_some_and(|number| number.is_integer())
}

fn is_multiple(number: &BigDecimal, step: &BigDecimal) -> bool {
    !step.is_zero() && (number % step).is_zero()
}

fn has_type(json: &str, name: &str) -> bool {
    match (name, json.as_bytes()) {
        ("integer", _) => is_number(json) && is_whole(json),
        ("number", _) => is_number(json),
        ("string", [b'"', ..]) | ("array", [b'[', ..]) | ("object", [b'{', ..]) => true,
        ("boolean", [b't' | b'f', ..]) | ("null", [b'n', ..]) => true,
        _ => false,
    }
}

fn canonical_json(json: &str) -> String {
    canonical(Tree::new(json).root())
}

/// One spelling for all values that are equal. The validator has limited their depth.
fn canonical(node: Node) -> String {
    match node.kind() {
        Kind::Array => format!("[{}]", Vec::from_iter(node.children().map(canonical)).join(",")),
        Kind::Object => {
            let members = node.entries().map(|(key, value)| (key, canonical(value)));
            format!("{:?}", BTreeMap::from_iter(members))
        }
        Kind::Scalar => canonical_scalar(node.text()),
        _ => quote(&decode(node.text())),
    }
}

/// One spelling for all numbers that are equal. Any other JSON stays as it is.
pub fn canonical_scalar(json: &str) -> String {
    match decimal(json) {
        Some(number) => number.to_string(),
        None => json.to_owned(),
    }
}
