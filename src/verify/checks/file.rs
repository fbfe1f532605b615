//! Reads a checks file. Every mistake is reported with its line.

use std::collections::HashMap;
use std::ops::Range;

use regex::Regex;
use serde::Deserialize;
use serde_json::Value;
use toml::Spanned;

use super::pattern::Pattern;
use super::{Anchor, Check};
use crate::json::quote;
use crate::verify::facts::date;
use crate::verify::facts::number::decimal;
use crate::verify::{Schema, SetupError, fold};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(default)]
    check: Vec<Spanned<Entry>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    path: Spanned<String>,
    grounded: Option<bool>,
    #[serde(default)]
    near: Vec<String>,
    #[serde(default)]
    cues: HashMap<String, Vec<String>>,
    only_one: Option<Spanned<String>>,
    #[serde(default)]
    required_if: Vec<String>,
    within_days: Option<u32>,
    of: Option<Spanned<toml::Value>>,
    #[serde(default)]
    sum_of: Vec<Spanned<String>>,
    #[serde(default)]
    product_of: Vec<Spanned<String>>,
    tolerance: Option<Spanned<toml::Value>>,
    unique_by: Option<Spanned<String>>,
    #[serde(default)]
    warn: bool,
}

type Mistake = (Range<usize>, String);

pub fn parse(toml: &str, schema: Option<&Schema>) -> Result<Vec<Check>, SetupError> {
    match checks(toml, schema) {
        Ok(checks) if checks.is_empty() => Err(SetupError("it has no [[check]]".to_owned())),
        Ok(checks) => Ok(checks),
        Err((span, message)) => Err(SetupError::on_line(toml, span.start, &message)),
    }
}

/// Each entry has the keys of a `[[check]]`. A null stands for a key that is left out.
pub fn of_list(entries: &[Value], schema: Option<&Schema>) -> Result<Vec<Check>, SetupError> {
    let one = |entry: &Value| {
        let mut keys = entry.as_object().cloned().ok_or("it is not an object")?;
        keys.retain(|_, value| !value.is_null());
        let line =
            |(key, value): (&String, &Value)| format!("{} = {}\n", quote(key), in_toml(value));
        let toml =
            String::from_iter(["[[check]]\n".to_owned()].into_iter().chain(keys.iter().map(line)));
        checks(&toml, schema).map_err(|(_, message)| message)
    };
    let mut all = Vec::new();
    for (number, entry) in (1..).zip(entries) {
        all.extend(one(entry).map_err(|message| SetupError(format!("check {number}: {message}")))?);
    }
    Ok(all)
}

/// Of JSON on one line, TOML spells only an object otherwise.
fn in_toml(value: &Value) -> String {
    let Value::Object(members) = value else { return value.to_string() };
    let pairs = members.iter().map(|(key, inner)| format!("{} = {inner}", quote(key)));
    format!("{{{}}}", Vec::from_iter(pairs).join(", "))
}

fn checks(toml: &str, schema: Option<&Schema>) -> Result<Vec<Check>, Mistake> {
    let file = toml::from_str::<File>(toml)
        .map_err(|error| (error.span().unwrap_or_default(), error.message().to_owned()))?;
    file.check.into_iter().map(|entry| check(entry, schema)).collect()
}

fn check(entry: Spanned<Entry>, schema: Option<&Schema>) -> Result<Check, Mistake> {
    let (span, entry) = (entry.span(), entry.into_inner());
    // `base` is the path that this one goes on from.
    let pattern = |base: &str, written: &str, span: Range<usize>| {
        let in_schema = |pattern| match schema {
            Some(schema) => Pattern::new(&format!("{base}{written}"))?
                .follow(schema.outline().root())
                .map(|_| pattern),
            None => Ok(pattern),
        };
        Pattern::new(written).and_then(in_schema).map_err(|message| (span, message))
    };
    let absolute = |path: &Spanned<String>| pattern("", path.get_ref(), path.span());
    let term = |path: &Spanned<String>| match path.get_ref().strip_prefix('-') {
        Some(rest) => pattern("", rest.trim_start(), path.span()).map(|mut own| {
            own.is_subtracted = true;
            own
        }),
        None => absolute(path),
    };
    let anchor = |of: &Spanned<toml::Value>| match of
        .get_ref()
        .as_str()
        .map_or_else(|| of.get_ref().to_string(), str::to_owned)
    {
        text if text.eq_ignore_ascii_case("today") => Ok(Anchor::Today),
        text if text.starts_with('/') => pattern("", &text, of.span()).map(Anchor::Path),
        text => match date::days(&text)[..] {
            [day] => Ok(Anchor::Date(day)),
            [] => {
                Err((of.span(), format!("`of` must be a path, a date or \"today\", not {text:?}")))
            }
            _ => Err((
                of.span(),
                format!("the date {text:?} has two readings; write it as YYYY-MM-DD"),
            )),
        },
    };
    let regex = |text: &Spanned<String>| {
        Regex::new(text.get_ref()).map_err(|error| {
            (
                text.span(),
                error
                    .to_string()
                    .lines()
                    .last()
                    .unwrap_or_default()
                    .replace("error:", "in the pattern:"),
            )
        })
    };

    let tolerance = |given: &Spanned<toml::Value>| {
        let amount =
            decimal(given.get_ref().to_string().trim_matches('"')).filter(|amount| *amount >= 0);
        match amount {
            _ if entry.sum_of.is_empty() && entry.product_of.is_empty() => {
                Err("`tolerance` goes with `sum_of` or `product_of`")
            }
            amount => {
                amount.ok_or("`tolerance` must be a number that is not negative, such as 0.01")
            }
        }
        .map_err(|message| (given.span(), message.to_owned()))
    };

    let check = Check {
        tolerance: entry.tolerance.as_ref().map(tolerance).transpose()?.unwrap_or_default(),
        product_of: entry.product_of.iter().map(absolute).collect::<Result<_, _>>()?,
        warns: entry.warn,
        path: absolute(&entry.path)?,
        grounded: entry.grounded,
        near: entry.near,
        required_if: entry.required_if,
        cues: entry.cues.into_iter().map(|(value, cues)| (fold(&value), cues)).collect(),
        only_one: entry.only_one.as_ref().map(regex).transpose()?,
        within_days: match (entry.within_days, &entry.of) {
            (Some(days), Some(of)) => Some((days, anchor(of)?)),
            (None, None) => None,
            _ => return Err((span, "`within_days` and `of` go together".to_owned())),
        },
        sum_of: entry.sum_of.iter().map(term).collect::<Result<_, _>>()?,
        unique_by: entry
            .unique_by
            .as_ref()
            .map(|by| pattern(&format!("{}/*", entry.path.get_ref()), by.get_ref(), by.span()))
            .transpose()?,
    };
    let is_idle = !check.needs_source()
        && check.grounded.is_none()
        && check.within_days.is_none()
        && check.sum_of.is_empty()
        && check.product_of.is_empty()
        && check.unique_by.is_none();
    if is_idle {
        Err((span, format!("the check on {:?} checks nothing", check.path.written)))
    } else {
        Ok(check)
    }
}
