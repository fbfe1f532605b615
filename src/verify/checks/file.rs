//! Reads a checks file. Every mistake is reported with its line.

use std::collections::HashMap;
use std::ops::Range;

use bigdecimal::BigDecimal;
use regex::Regex;
use serde::Deserialize;
use serde_json::Value;
use toml::Spanned;

use super::pattern::Pattern;
use super::{Anchor, Check, WithinDays};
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

struct Mistake {
    /// Where in the file it starts.
    at: usize,
    message: String,
}

impl Mistake {
    fn new(span: Range<usize>, message: impl Into<String>) -> Self {
        Self { at: span.start, message: message.into() }
    }
}

pub fn parse(toml: &str, schema: Option<&Schema>) -> Result<Vec<Check>, SetupError> {
    match checks(toml, schema) {
        Ok(checks) if checks.is_empty() => Err(SetupError("it has no [[check]]".to_owned())),
        Ok(checks) => Ok(checks),
        Err(Mistake { at, message }) => Err(SetupError::on_line(toml, at, &message)),
    }
}

/// Each entry has the keys of a `[[check]]`. A null stands for a key that is left out.
pub fn of_list(entries: &[Value], schema: Option<&Schema>) -> Result<Vec<Check>, SetupError> {
    let mut all = Vec::new();
    for (number, entry) in (1..).zip(entries) {
        let checks = of_entry(entry, schema);
        all.extend(checks.map_err(|message| SetupError(format!("check {number}: {message}")))?);
    }
    Ok(all)
}

/// Reads an entry by writing it as a file of one check.
fn of_entry(entry: &Value, schema: Option<&Schema>) -> Result<Vec<Check>, String> {
    let mut members = entry.as_object().cloned().ok_or("it is not an object")?;
    members.retain(|_, value| !value.is_null());
    let mut toml = "[[check]]\n".to_owned();
    for (key, value) in &members {
        toml += &format!("{} = {}\n", quote(key), in_toml(value));
    }
    checks(&toml, schema).map_err(|mistake| mistake.message)
}

/// JSON on one line is TOML as well, apart from an object.
fn in_toml(value: &Value) -> String {
    let Value::Object(members) = value else { return value.to_string() };
    let pairs = members.iter().map(|(key, inner)| format!("{} = {inner}", quote(key)));
    format!("{{{}}}", Vec::from_iter(pairs).join(", "))
}

fn checks(toml: &str, schema: Option<&Schema>) -> Result<Vec<Check>, Mistake> {
    let file = toml::from_str::<File>(toml)
        .map_err(|error| Mistake::new(error.span().unwrap_or_default(), error.message()))?;
    file.check.into_iter().map(|entry| check(entry, schema)).collect()
}

fn check(entry: Spanned<Entry>, schema: Option<&Schema>) -> Result<Check, Mistake> {
    let span = entry.span();
    let entry = entry.into_inner();
    let paths = Paths { schema };
    let check = Check {
        tolerance: entry.tolerance()?,
        product_of: entry
            .product_of
            .iter()
            .map(|path| paths.absolute(path))
            .collect::<Result<_, _>>()?,
        warns: entry.warn,
        path: paths.absolute(&entry.path)?,
        grounded: entry.grounded,
        near: entry.near,
        required_if: entry.required_if,
        cues: entry.cues.into_iter().map(|(value, cues)| (fold(&value), cues)).collect(),
        only_one: entry.only_one.as_ref().map(regex).transpose()?,
        within_days: match (entry.within_days, &entry.of) {
            (Some(most), Some(of)) => Some(WithinDays { most, of: anchor(of, &paths)? }),
            (None, None) => None,
            _ => return Err(Mistake::new(span, "`within_days` and `of` go together")),
        },
        sum_of: entry.sum_of.iter().map(|path| paths.term(path)).collect::<Result<_, _>>()?,
        unique_by: entry.unique_by.map(|by| paths.in_items_of(&entry.path, &by)).transpose()?,
    };
    if check.is_idle() {
        let message = format!("the check on {:?} checks nothing", check.path.written);
        return Err(Mistake::new(span, message));
    }
    Ok(check)
}

impl Entry {
    fn tolerance(&self) -> Result<BigDecimal, Mistake> {
        let Some(given) = &self.tolerance else { return Ok(BigDecimal::default()) };
        let mistake = |message| Err(Mistake::new(given.span(), message));
        if self.sum_of.is_empty() && self.product_of.is_empty() {
            return mistake("`tolerance` goes with `sum_of` or `product_of`");
        }
        match decimal(given.get_ref().to_string().trim_matches('"')) {
            Some(amount) if amount >= 0 => Ok(amount),
            _ => mistake("`tolerance` must be a number that is not negative, such as 0.01"),
        }
    }
}

/// Reads paths, and holds them to the schema if there is one.
struct Paths<'a> {
    schema: Option<&'a Schema>,
}

impl Paths<'_> {
    fn absolute(&self, path: &Spanned<String>) -> Result<Pattern, Mistake> {
        self.read("", path.get_ref(), path.span())
    }

    /// A term of a sum, which may have a minus before it: `-/discount`.
    fn term(&self, path: &Spanned<String>) -> Result<Pattern, Mistake> {
        let Some(rest) = path.get_ref().strip_prefix('-') else { return self.absolute(path) };
        let mut term = self.read("", rest.trim_start(), path.span())?;
        term.is_subtracted = true;
        Ok(term)
    }

    /// A path that starts at each item of `list`.
    fn in_items_of(
        &self,
        list: &Spanned<String>,
        path: &Spanned<String>,
    ) -> Result<Pattern, Mistake> {
        self.read(&format!("{}/*", list.get_ref()), path.get_ref(), path.span())
    }

    /// `base` is the path that `written` goes on from.
    fn read(&self, base: &str, written: &str, span: Range<usize>) -> Result<Pattern, Mistake> {
        let mistake = |message| Mistake::new(span.clone(), message);
        let pattern = Pattern::new(written).map_err(mistake)?;
        if let Some(schema) = self.schema {
            let whole = Pattern::new(&format!("{base}{written}")).map_err(mistake)?;
            whole.ensure_in(schema.outline().root()).map_err(mistake)?;
        }
        Ok(pattern)
    }
}

fn anchor(of: &Spanned<toml::Value>, paths: &Paths) -> Result<Anchor, Mistake> {
    let text = match of.get_ref() {
        toml::Value::String(text) => text.clone(),
        // TOML has dates of its own.
        other => other.to_string(),
    };
    if text.eq_ignore_ascii_case("today") {
        return Ok(Anchor::Today);
    }
    if text.starts_with('/') {
        return paths.read("", &text, of.span()).map(Anchor::Path);
    }
    let message = match date::days(&text)[..] {
        [day] => return Ok(Anchor::Date(day)),
        [] => format!("`of` must be a path, a date or \"today\", not {text:?}"),
        _ => format!("the date {text:?} has two readings; write it as YYYY-MM-DD"),
    };
    Err(Mistake::new(of.span(), message))
}

fn regex(text: &Spanned<String>) -> Result<Regex, Mistake> {
    Regex::new(text.get_ref()).map_err(|error| {
        // The library draws the pattern first, and gives the cause on the last line.
        let drawing = error.to_string();
        let cause = drawing.lines().last().unwrap_or_default();
        Mistake::new(text.span(), cause.replace("error:", "in the pattern:"))
    })
}
