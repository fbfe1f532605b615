//! One line of a batch: its fields, and its form as a dead letter.

use std::borrow::Cow;
use std::fmt;

use jmend::__private::{Formatter, segments};
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::json;
use serde_json::value::RawValue;

use crate::input::NAME_THE_ENCODING;

/// The fields that a dead letter adds.
const ADDED: [&str; 2] = ["line", "outcome"];

/// An object's members as they were written, in order.
#[derive(Default)]
pub struct Row<'a>(Vec<(Text<'a>, &'a RawValue)>);

#[derive(Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'a> Row<'a> {
    pub fn parse(line: &'a [u8]) -> Result<Self, String> {
        let text = std::str::from_utf8(line)
            .map_err(|error| format!("the line is not UTF-8: {error}{NAME_THE_ENCODING}"))?;
        serde_json::from_str(text).map_err(|error| {
            format!("the line is not a JSON object: {}", error.to_string().replace("line 1 ", ""))
        })
    }

    /// The JSON of a field that is present and not null. Unless a key has that very name, `name` may
    /// be a JSON Pointer.
    pub fn get(&self, name: &str) -> Result<Option<&'a str>, String> {
        if !name.starts_with('/') || self.has_field(name) {
            return self.member(name);
        }
        let mut steps = segments(name);
        let mut value = self.member(&self.own_name(&steps.next().unwrap_or_default()))?;
        for step in steps {
            let Some(holder) = value else { break };
            value = if holder.starts_with('{') {
                Self::parse(holder.as_bytes())?.member(&step)?
            } else {
                element(holder, &step)
            };
        }
        Ok(value)
    }

    pub fn has_field(&self, name: &str) -> bool {
        self.0.iter().any(|(key, _)| key.0 == name)
    }

    fn member(&self, name: &str) -> Result<Option<&'a str>, String> {
        let mut found =
            self.0.iter().filter(|(key, _)| key.0 == name).map(|(_, value)| value.get());
        let first = found.next();
        if found.next().is_some() {
            return Err(format!("the row has the field {} twice", json!(name)));
        }
        Ok(first.filter(|&json| json != "null"))
    }

    /// What a field is called now: a row's own `line` is `original_line` in its dead letter.
    pub fn own_name<'n>(&self, name: &'n str) -> Cow<'n, str> {
        if ADDED.contains(&name) && self.is_dead_letter() {
            format!("original_{name}").into()
        } else {
            name.into()
        }
    }

    /// For a dead letter with a `raw` line, why that line was no row.
    pub fn earlier_error(&self) -> Option<String> {
        self.get("raw").ok()??;
        Some(self.inner("outcome").ok()?.string("error").ok()??.into_owned())
    }

    pub fn is_dead_letter(&self) -> bool {
        self.inner("outcome")
            .is_ok_and(|outcome| outcome.get("verdict").is_ok_and(|verdict| verdict.is_some()))
    }

    pub fn string(&self, name: &str) -> Result<Option<Cow<'a, str>>, String> {
        let decode = |json: &'a str| {
            serde_json::from_str::<Text>(json).map(|text| text.0).map_err(|_| {
                let cause = if json.starts_with('"') {
                    "has half of a surrogate pair"
                } else {
                    "is not a string"
                };
                format!("the field {} {cause}", json!(name))
            })
        };
        self.get(name)?.map(decode).transpose()
    }

    /// An object in a field, or an empty one.
    pub fn inner(&self, name: &str) -> Result<Self, String> {
        self.get(name)?.map_or_else(|| Ok(Self::default()), |json| Self::parse(json.as_bytes()))
    }

    /// A row that is a dead letter already gets a new line and outcome. Any other keeps its own
    /// fields of those names under longer ones.
    pub fn dead_letter(&self, number: u64, outcome: &str) -> String {
        let is_dead_letter = self.is_dead_letter();
        let mut letter = String::from("{");
        for (Text(key), value) in &self.0 {
            let is_added = ADDED.contains(&&**key);
            if is_added && is_dead_letter {
                continue;
            }
            let key = if is_added { json!(format!("original_{key}")) } else { json!(key) };
            letter += &format!("{key}:{},", Formatter::compact().format(value.get()));
        }
        letter + &format!(r#""line":{number},"outcome":{outcome}}}"#)
    }
}

/// The element of `array` at the index `step`, unless that is null.
fn element<'a>(array: &'a str, step: &str) -> Option<&'a str> {
    let elements: Vec<&RawValue> = serde_json::from_str(array).ok()?;
    let json = elements.get(step.parse::<usize>().ok()?)?.get();
    (json != "null").then_some(json)
}

/// The dead letter of a line that is not even an object.
pub fn unreadable(line: &[u8], number: u64, outcome: &str) -> String {
    let raw = match std::str::from_utf8(line) {
        Ok(text) => text.to_owned(),
        Err(_) => line.escape_ascii().to_string(),
    };
    format!(r#"{{"raw":{},"line":{number},"outcome":{outcome}}}"#, json!(raw))
}

impl<'de> Deserialize<'de> for Row<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Row::default())
    }
}

impl<'de> Visitor<'de> for Row<'de> {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut members: A) -> Result<Self, A::Error> {
        while let Some(member) = members.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}
