//! The other readings of one value, given what the schema found wrong with it.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;
use std::sync::Arc;

use bigdecimal::{BigDecimal, RoundingMode};
use jsonschema::JsonType;
use jsonschema::error::{TypeKind, ValidationErrorKind};
use serde_json::Value;

use crate::json::{Kind, Node, decode, quote};
use crate::rule::Rule;
use crate::verify::Source;
use crate::verify::facts::number::{self, decimal, written_number};
use crate::verify::facts::{Habits, Measure, date};
use crate::verify::schema::{Subject, names};

/// A rule, and the JSON that it would put in place of the value.
type Reading = (Rule, String);

/// The lists of values that errors have named, each indexed once. The validator owns them, so an
/// address tells one from another.
#[derive(Default)]
pub struct Listings(RefCell<HashMap<*const Value, Indexed>>);

type Indexed = (Arc<Value>, Rc<Listing>);

struct Listing {
    names: names::Index<String>,
    others: HashSet<String>,
    len: usize,
}

impl Listings {
    fn of(&self, owner: &Arc<Value>, listed: &[Value]) -> Rc<Listing> {
        let index = || Listing {
            names: names::Index::of(
                listed.iter().filter_map(|value| Some(value.as_str()?.to_owned())),
            ),
            others: listed
                .iter()
                .filter(|value| !value.is_string())
                .map(|value| normal(&value.to_string()))
                .collect(),
            len: listed.len(),
        };
        let mut known = self.0.borrow_mut();
        known
            .entry(Arc::as_ptr(owner))
            .or_insert_with(|| (owner.clone(), Rc::new(index())))
            .1
            .clone()
    }
}

fn normal(json: &str) -> String {
    decimal(json).map_or_else(|| json.to_owned(), |number| number.to_string())
}

pub fn readings(subject: &Subject, node: Node, error: &ValidationErrorKind) -> Vec<Reading> {
    use ValidationErrorKind::*;
    let string = (node.kind() == Kind::String).then(|| decode(node.text()));
    let string = string.as_deref();
    if let Some((string, habits)) = string.zip(subject.enabled.habits())
        && let Some(json) = as_written_locally(string, subject.enabled.source, &habits, error)
    {
        return vec![(Rule::LocalSpelling, json)];
    }
    match error {
        Type { kind: TypeKind::Single(wanted) } => {
            as_type(node, string, *wanted).into_iter().collect()
        }
        Type { kind: TypeKind::Multiple(wanted) } => {
            wanted.iter().filter_map(|wanted| as_type(node, string, wanted)).collect()
        }
        Enum { options } => string
            .zip(options.as_array())
            .map(|(string, listed)| {
                as_listed(subject, string, &subject.listings.of(options, listed))
            })
            .unwrap_or_default(),
        Constant { expected_value } => string
            .map(|string| {
                as_listed(
                    subject,
                    string,
                    &subject.listings.of(expected_value, std::slice::from_ref(expected_value)),
                )
            })
            .unwrap_or_default(),
        Format { format } if format == "date" => string.map(as_date).unwrap_or_default(),
        Format { format } if format == "date-time" => {
            string.and_then(as_timestamp).into_iter().collect()
        }
        Minimum { limit } | Maximum { limit } => vec![(Rule::ClipToRange, limit.to_string())],
        _ => Vec::new(),
    }
}

/// What only the locale or the source can tell: `2.450,10`, `$1,200.50` or `05/06/2026`.
fn as_written_locally(
    string: &str,
    source: Option<&Source>,
    habits: &Habits,
    error: &ValidationErrorKind,
) -> Option<String> {
    const LONGEST: usize = 64;
    let wants = |wanted| match error {
        ValidationErrorKind::Type { kind: TypeKind::Single(kind) } => *kind == wanted,
        ValidationErrorKind::Type { kind: TypeKind::Multiple(kinds) } => kinds.contains(wanted),
        _ => false,
    };
    match error {
        _ if string.len() > LONGEST => None,
        ValidationErrorKind::Format { format }
            if format == "date" && date::days(string).len() != 1 =>
        {
            let in_source = source.and_then(|source| source.day_written_as(string));
            let in_source = in_source.filter(|day| date::days(string).contains(day));
            Some(format!("\"{}\"", in_source.or_else(|| date::local_day(string, habits))?))
        }
        _ if wants(JsonType::Number) || wants(JsonType::Integer) => {
            let read = number::whole(string, Some(habits.marks?.0))?;
            let [only] = &read.readings[..] else { return None };
            let is_money =
                read.measures.iter().all(|measure| matches!(measure, Measure::Currency(_)));
            let is_as_in_json =
                is_strict_number(string.trim()) && decimal(string.trim()).as_ref() == Some(only);
            let fits = only.is_integer() || wants(JsonType::Number);
            (is_money && fits && !is_as_in_json).then(|| only.to_plain_string())
        }
        _ => None,
    }
}

fn as_type(node: Node, string: Option<&str>, wanted: JsonType) -> Option<Reading> {
    let written = node.text();
    match (wanted, string) {
        (JsonType::Integer | JsonType::Number, Some(string)) => as_number(string.trim(), wanted),
        (JsonType::Boolean | JsonType::Null, Some(string)) => {
            let literal = as_literal(string)
                .filter(|&literal| (literal == "null") == (wanted == JsonType::Null))?;
            Some((Rule::QuotedLiteral, literal.to_owned()))
        }
        (JsonType::Object, Some(string)) => as_container(string.trim(), ('{', '}')),
        (JsonType::Array, Some(string)) if string.trim_start().starts_with('[') => {
            as_container(string.trim(), ('[', ']'))
        }
        (JsonType::Array, _) if written != "null" => {
            Some((Rule::WrapInArray, format!("[{written}]")))
        }
        (JsonType::Integer, None) => Some((Rule::RoundToInteger, rounded(&decimal(written)?))),
        (JsonType::String, None) if node.kind() == Kind::Scalar && written != "null" => {
            Some((Rule::ScalarToString, quote(written)))
        }
        (JsonType::String, None) if node.kind() != Kind::Scalar => {
            Some((Rule::ContainerToString, quote(written)))
        }
        _ => None,
    }
}

fn is_strict_number(text: &str) -> bool {
    text.starts_with(|first: char| first == '-' || first.is_ascii_digit())
        && serde_json::from_str::<f64>(text).is_ok()
}

fn as_number(text: &str, wanted: JsonType) -> Option<Reading> {
    if matches!(text.as_bytes(), [b'1'..=b'9', rest @ ..] if rest.len() < 15 && rest.iter().all(u8::is_ascii_digit))
    {
        return Some((Rule::QuotedNumber, text.to_owned()));
    }
    if !is_strict_number(text) {
        return Some((Rule::LooseNumber, written_number(text)?.to_plain_string()));
    }
    let number = decimal(text)?;
    Some(match wanted {
        JsonType::Integer if !number.is_integer() => (Rule::RoundToInteger, rounded(&number)),
        // To much of the world `1.200` is twelve hundred, and few would write 1.2 that way.
        _ if text.split_once('.').is_some_and(|(whole, rest)| {
            whole != "0" && rest.len() == 3 && rest.ends_with("00")
        }) =>
        {
            return None;
        }
        _ => (Rule::QuotedNumber, text.to_owned()),
    })
}

fn rounded(number: &BigDecimal) -> String {
    number.with_scale_round(0, RoundingMode::HalfUp).to_plain_string()
}

fn as_literal(string: &str) -> Option<&'static str> {
    ["true", "false", "null"]
        .into_iter()
        .find(|literal| string.trim().eq_ignore_ascii_case(literal))
}

/// The string must be the container and nothing else, and pass the gate by itself.
fn as_container(text: &str, (opener, closer): (char, char)) -> Option<Reading> {
    let inner = crate::engine::syntax::gate(text.as_bytes())
        .ok()
        .filter(|_| text.starts_with(opener) && text.ends_with(closer))?;
    let is_whole = !inner.records().any(|record| record.rule().is_around());
    is_whole.then(|| (Rule::QuotedContainer, inner.json().replace(['\n', '\r'], " ")))
}

fn as_listed(subject: &Subject, string: &str, listed: &Listing) -> Vec<Reading> {
    let inside = |mark| string.trim().strip_prefix(mark)?.strip_suffix(mark);
    let bare = ['"', '\''].into_iter().find_map(inside);
    let spellings = [string].into_iter().chain(bare).flat_map(|name| listed.names.spellings(name));
    let mut readings = Vec::from_iter(spellings.map(|name| (Rule::EnumSpelling, quote(name))));
    let unquoted = match as_literal(string) {
        Some(literal) => Some((Rule::QuotedLiteral, literal)),
        None => {
            Some((Rule::QuotedNumber, string.trim())).filter(|(_, text)| is_strict_number(text))
        }
    };
    let is_listed = |text: &str| listed.others.contains(&normal(text));
    readings.extend(
        unquoted.filter(|(_, text)| is_listed(text)).map(|(rule, text)| (rule, text.to_owned())),
    );
    // One constant is a tag or one branch of a union; the nearest of one is no choice at all.
    let is_choice = listed.len > 1 && subject.enabled.somewhere(Rule::NearestEnum);
    let nearest = is_choice.then(|| listed.names.nearest(string)).flatten();
    readings.extend(nearest.map(|name| (Rule::NearestEnum, quote(name))));
    readings
}

fn as_date(string: &str) -> Vec<Reading> {
    let days = date::days(string);
    let rules: &[Rule] = if days.len() == 1 {
        &[Rule::DateSpelling]
    } else {
        &[Rule::DayFirstDate, Rule::MonthFirstDate]
    };
    rules.iter().zip(days).map(|(&rule, day)| (rule, format!("\"{day}\""))).collect()
}

/// Only a space in place of the `T`: a missing time or zone would have to be invented.
fn as_timestamp(string: &str) -> Option<Reading> {
    let joined = string.replacen(' ', "T", 1);
    (joined != string && joined.parse::<jiff::Timestamp>().is_ok())
        .then(|| (Rule::DateSpelling, quote(&joined)))
}
