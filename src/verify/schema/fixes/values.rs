//! The other readings of one value, given what the schema found wrong with it.

use bigdecimal::{BigDecimal, RoundingMode};
use jsonschema::JsonType;
use jsonschema::error::TypeKind;
use jsonschema::error::ValidationErrorKind::{
    self, Constant, Enum, Format, Maximum, Minimum, Type,
};

use super::listings::Listing;
use crate::json::{Kind, Node, decode, quote};
use crate::rule::Rule;
use crate::verify::Source;
use crate::verify::facts::number::{self, decimal, written_number};
use crate::verify::facts::{Habits, Measure, date};
use crate::verify::schema::Subject;

/// A longer string is not read as a local number or date.
const LONGEST_LOCAL: usize = 64;
/// An integer of up to so many digits is taken as it stands, with no parsing.
const MOST_PLAIN_DIGITS: usize = 15;

/// The JSON that a rule would put in place of the value.
pub struct Reading {
    pub rule: Rule,
    pub json: String,
}

impl Reading {
    fn new(rule: Rule, json: impl Into<String>) -> Self {
        Self { rule, json: json.into() }
    }
}

pub fn readings(subject: &Subject, node: Node, error: &ValidationErrorKind) -> Vec<Reading> {
    let string = (node.kind() == Kind::String).then(|| decode(node.text()));
    let string = string.as_deref();
    if let Some(string) = string
        && let Some(json) = as_written_locally(subject, string, error)
    {
        return vec![Reading::new(Rule::LocalSpelling, json)];
    }
    match (error, string) {
        (Type { kind: TypeKind::Single(wanted) }, _) => {
            Vec::from_iter(as_type(node, string, *wanted))
        }
        (Type { kind: TypeKind::Multiple(wanted) }, _) => {
            wanted.iter().filter_map(|wanted| as_type(node, string, wanted)).collect()
        }
        (Enum { options }, Some(string)) => match options.as_array() {
            Some(listed) => as_listed(subject, string, &subject.listings.of(options, listed)),
            None => Vec::new(),
        },
        (Constant { expected_value: only }, Some(string)) => {
            as_listed(subject, string, &subject.listings.of(only, std::slice::from_ref(only)))
        }
        (Format { format }, Some(string)) if format == "date" => as_date(string),
        (Format { format }, Some(string)) if format == "date-time" => {
            Vec::from_iter(as_timestamp(string))
        }
        (Minimum { limit } | Maximum { limit }, _) => {
            vec![Reading::new(Rule::ClipToRange, limit.to_string())]
        }
        _ => Vec::new(),
    }
}

/// The value with one container more or less: `"Oslo"` where `{"city": "Oslo"}` is wanted, or
/// `["Oslo"]` where `"Oslo"` is.
pub fn regrouped(
    subject: &Subject,
    path: &str,
    node: Node,
    error: &ValidationErrorKind,
) -> Option<Reading> {
    let may_apply =
        subject.enabled.somewhere(Rule::WrapInArray) || subject.enabled.somewhere(Rule::UnwrapKey);
    if !may_apply || !matches!(error, Type { .. } | Enum { .. } | Constant { .. }) {
        return None;
    }
    let shapes = subject.outline.at(path);
    let may_go_under = |key: &str| match node.kind() {
        Kind::Object => false,
        Kind::Array => shapes.child(key).admits("array"),
        _ => node.text() != "null",
    };
    if let [key] = shapes.keys()[..]
        && may_go_under(key)
    {
        return Some(Reading::new(Rule::UnwrapKey, format!("{{{}: {}}}", quote(key), node.text())));
    }
    if node.kind() != Kind::Array || shapes.admits("array") {
        return None;
    }
    let mut items = node.children();
    let first = items.next()?;
    items.next().is_none().then(|| Reading::new(Rule::WrapInArray, first.text()))
}

/// What only the locale or the source can tell: `2.450,10`, `$1,200.50` or `05/06/2026`.
fn as_written_locally(
    subject: &Subject,
    string: &str,
    error: &ValidationErrorKind,
) -> Option<String> {
    if string.len() > LONGEST_LOCAL {
        return None;
    }
    let habits = subject.enabled.habits()?;
    match error {
        Format { format } if format == "date" => {
            as_local_date(string, subject.enabled.source, &habits)
        }
        Type { kind } => as_local_number(string, &habits, kind),
        _ => None,
    }
}

fn as_local_date(string: &str, source: Option<&Source>, habits: &Habits) -> Option<String> {
    let days = date::days(string);
    if days.len() == 1 {
        return None;
    }
    let day = match source.and_then(|source| source.day_written_as(string)) {
        Some(day) if days.contains(&day) => day,
        _ => date::local_day(string, habits)?,
    };
    Some(format!("\"{day}\""))
}

fn as_local_number(string: &str, habits: &Habits, wanted: &TypeKind) -> Option<String> {
    let wants = |one| match wanted {
        TypeKind::Single(kind) => *kind == one,
        TypeKind::Multiple(kinds) => kinds.contains(one),
    };
    if !wants(JsonType::Number) && !wants(JsonType::Integer) {
        return None;
    }
    let (decimal_mark, _) = habits.marks?;
    let read = number::whole(string, Some(decimal_mark))?;
    let [only] = &read.readings[..] else { return None };
    let has_no_unit = read.measures.iter().all(|measure| matches!(measure, Measure::Currency(_)));
    let is_as_in_json =
        is_strict_number(string.trim()) && decimal(string.trim()).as_ref() == Some(only);
    let fits = only.is_integer() || wants(JsonType::Number);
    (has_no_unit && fits && !is_as_in_json).then(|| only.to_plain_string())
}

/// `string` is the text of `node`, if that is a string.
fn as_type(node: Node, string: Option<&str>, wanted: JsonType) -> Option<Reading> {
    let written = node.text();
    match (wanted, string) {
        (JsonType::Integer | JsonType::Number, Some(string)) => as_number(string.trim(), wanted),
        (JsonType::Boolean | JsonType::Null, Some(string)) => {
            let literal = as_literal(string)?;
            let its_type = if literal == "null" { JsonType::Null } else { JsonType::Boolean };
            (its_type == wanted).then(|| Reading::new(Rule::QuotedLiteral, literal))
        }
        (JsonType::Object, Some(string)) => as_container(string.trim(), '{', '}'),
        (JsonType::Array, Some(string)) if string.trim_start().starts_with('[') => {
            as_container(string.trim(), '[', ']')
        }
        (JsonType::Array, _) if written != "null" => {
            Some(Reading::new(Rule::WrapInArray, format!("[{written}]")))
        }
        (JsonType::Integer, None) => Some(rounded(&decimal(written)?)),
        (JsonType::String, None) if written != "null" => {
            let is_scalar = node.kind() == Kind::Scalar;
            let rule = if is_scalar { Rule::ScalarToString } else { Rule::ContainerToString };
            Some(Reading::new(rule, quote(written)))
        }
        _ => None,
    }
}

fn as_number(text: &str, wanted: JsonType) -> Option<Reading> {
    if is_plain_integer(text) {
        return Some(Reading::new(Rule::QuotedNumber, text));
    }
    if !is_strict_number(text) {
        return Some(Reading::new(Rule::LooseNumber, written_number(text)?.to_plain_string()));
    }
    let number = decimal(text)?;
    if wanted == JsonType::Integer && !number.is_integer() {
        return Some(rounded(&number));
    }
    if may_be_thousands(text) {
        return None;
    }
    Some(Reading::new(Rule::QuotedNumber, text))
}

fn is_plain_integer(text: &str) -> bool {
    text.len() <= MOST_PLAIN_DIGITS
        && matches!(text.as_bytes(), [b'1'..=b'9', rest @ ..] if rest.iter().all(u8::is_ascii_digit))
}

fn is_strict_number(text: &str) -> bool {
    text.starts_with(|first: char| first == '-' || first.is_ascii_digit())
        && serde_json::from_str::<f64>(text).is_ok()
}

/// To much of the world `1.200` is twelve hundred, and few would write 1.2 that way.
fn may_be_thousands(number: &str) -> bool {
    let Some((whole, decimals)) = number.split_once('.') else { return false };
    !matches!(whole, "0" | "-0") && matches!(decimals.as_bytes(), [_, b'0', b'0'])
}

fn rounded(number: &BigDecimal) -> Reading {
    let integer = number.with_scale_round(0, RoundingMode::HalfUp);
    Reading::new(Rule::RoundToInteger, integer.to_plain_string())
}

fn as_literal(string: &str) -> Option<&'static str> {
    ["true", "false", "null"]
        .into_iter()
        .find(|literal| string.trim().eq_ignore_ascii_case(literal))
}

/// The string must be the container and nothing else, and pass the gate by itself.
fn as_container(text: &str, opener: char, closer: char) -> Option<Reading> {
    if !text.starts_with(opener) || !text.ends_with(closer) {
        return None;
    }
    let inner = crate::engine::syntax::gate(text.as_bytes()).ok()?;
    let is_whole = !inner.records().any(|record| record.rule().is_around());
    is_whole.then(|| Reading::new(Rule::QuotedContainer, inner.json().replace(['\n', '\r'], " ")))
}

fn as_listed(subject: &Subject, string: &str, listed: &Listing) -> Vec<Reading> {
    let trimmed = string.trim();
    let inside = |mark| trimmed.strip_prefix(mark)?.strip_suffix(mark);
    let unquoted = ['"', '\''].into_iter().find_map(inside);
    let spellings =
        [string].into_iter().chain(unquoted).flat_map(|name| listed.names.spellings(name));
    let mut readings =
        Vec::from_iter(spellings.map(|name| Reading::new(Rule::EnumSpelling, quote(name))));
    if let Some(literal) = as_literal(string)
        && listed.has_scalar(literal)
    {
        readings.push(Reading::new(Rule::QuotedLiteral, literal));
    }
    if is_strict_number(trimmed) && listed.has_scalar(trimmed) {
        readings.push(Reading::new(Rule::QuotedNumber, trimmed));
    }
    // One constant is a tag or one branch of a union; the nearest of one is no choice at all.
    if listed.len > 1
        && subject.enabled.somewhere(Rule::NearestEnum)
        && let Some(name) = listed.names.nearest(string)
    {
        readings.push(Reading::new(Rule::NearestEnum, quote(name)));
    }
    readings
}

fn as_date(string: &str) -> Vec<Reading> {
    let days = date::days(string);
    let rules: &[Rule] = if days.len() == 1 {
        &[Rule::DateSpelling]
    } else {
        &[Rule::DayFirstDate, Rule::MonthFirstDate]
    };
    rules.iter().zip(days).map(|(&rule, day)| Reading::new(rule, format!("\"{day}\""))).collect()
}

/// Mends only a space in place of the `T`: a missing time or zone would have to be invented.
fn as_timestamp(string: &str) -> Option<Reading> {
    let joined = string.replacen(' ', "T", 1);
    let is_mended = joined != string && joined.parse::<jiff::Timestamp>().is_ok();
    is_mended.then(|| Reading::new(Rule::DateSpelling, quote(&joined)))
}
