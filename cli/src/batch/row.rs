//! One line of a batch: its fields, and its form as a dead letter.

use std::borrow::Cow;
use std::fmt;

use jmend::__private::Formatter;
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::json;
use serde_json::value::RawValue;

use crate::input::NAME_THE_ENCODING;

/// The fields that a dead letter adds.
const ADDED: [&str; 2] = ["line", "outcome"];
/// What names a row in the batch output of OpenAI and Anthropic, of Gemini, and of Bedrock.
const BATCH_IDS: [&str; 3] = ["custom_id", "key", "recordId"];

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

    /// A field that is present and not null. Where no key has its very name, it may be a JSON Pointer.
    pub fn get(&self, name: &str) -> Result<Option<&'a str>, String> {
        if !name.starts_with('/') || self.has_field(name) {
            return self.member(name);
        }
        let mut steps = jmend::__private::segments(name);
        let first = self.member(&self.own_name(&steps.next().unwrap_or_default()))?;
        steps.try_fold(first, |holder, step| match holder {
            Some(object) if object.starts_with('{') => {
                Self::parse(object.as_bytes())?.member(&step)
            }
            Some(other) => {
                let items: Vec<&RawValue> = serde_json::from_str(other).unwrap_or_default();
                let item = step.parse().ok().and_then(|index: usize| items.get(index).copied());
                Ok(item.map(RawValue::get).filter(|&json| json != "null"))
            }
            None => Ok(None),
        })
    }

    pub fn has_field(&self, name: &str) -> bool {
        self.0.iter().any(|(key, _)| key.0 == name)
    }

    fn member(&self, name: &str) -> Result<Option<&'a str>, String> {
        let mut found =
            self.0.iter().filter(|(key, _)| key.0 == name).map(|(_, value)| value.get());
        match (found.next(), found.next()) {
            (first, None) => Ok(first.filter(|&json| json != "null")),
            _ => Err(format!("the row has the field {} twice", json!(name))),
        }
    }

    /// The field that a row had under this name before it became a dead letter.
    pub fn own_name<'n>(&self, name: &'n str) -> Cow<'n, str> {
        if ADDED.contains(&name) && self.is_dead_letter() {
            format!("original_{name}").into()
        } else {
            name.into()
        }
    }

    /// Why the line that this dead letter holds was no row.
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

    /// The field that names a line of a provider's batch output, if this is one.
    pub fn batch_id(&self) -> Option<&'static str> {
        let has = |name: &str| self.get(name) != Ok(None);
        BATCH_IDS
            .into_iter()
            .find(|&id| has(id) && (id != "key" || has("response") || has("error")))
    }

    /// The response in such a line, or an error that stands for it.
    pub fn response(&self) -> Result<Option<Cow<'a, str>>, String> {
        let error = |json: &str| Some(format!(r#"{{"error":{json}}}"#).into());
        let is_vertex = self.get("request")?.is_some() && self.get("response")?.is_some();
        if self.batch_id() != Some("custom_id") {
            let failure = self
                .get("error")?
                .or(self.get("status")?.filter(|status| is_vertex && status.len() > 2));
            return Ok(match failure {
                _ if self.batch_id().is_none() && !is_vertex => None,
                Some(own) => error(own),
                None => self.get("response")?.or(self.get("modelOutput")?).map(Cow::from),
            });
        }
        let (response, result) =
            (self.inner("response").unwrap_or_default(), self.inner("result").unwrap_or_default());
        let status = response.get("status_code")?.filter(|&status| status != "200");
        Ok(match (self.get("error")?, status, result.string("type")?.as_deref()) {
            (Some(own), ..) => error(own),
            (_, Some(status), _) => {
                match response.inner("body").unwrap_or_default().get("error")? {
                    Some(own) => error(own),
                    None => error(&json!(format!("HTTP status {status}")).to_string()),
                }
            }
            (.., None) => response.get("body")?.map(Cow::from),
            (.., Some("succeeded")) => result.get("message")?.map(Cow::from),
            (.., Some(kind)) => match result.inner("error")?.get("error")?.or(result.get("error")?)
            {
                Some(own) => error(own),
                None => error(&json!(format!("the request has the result {kind}")).to_string()),
            },
        })
    }

    /// A row that is a dead letter already gets a new line and outcome. Any other keeps its own
    /// fields of those names under longer ones.
    pub fn dead_letter(&self, number: u64, outcome: &str) -> String {
        let is_dead_letter = self.is_dead_letter();
        let mut letter = String::from("{");
        for (Text(key), value) in &self.0 {
            let key = match ADDED.contains(&&**key) {
                true if is_dead_letter => continue,
                true => json!(format!("original_{key}")),
                false => json!(key),
            };
            letter += &format!("{key}:{},", Formatter::compact().format(value.get()));
        }
        letter + &format!(r#""line":{number},"outcome":{outcome}}}"#)
    }
}

/// The dead letter of a line that is not even an object.
pub fn unreadable(line: &[u8], number: u64, outcome: &str) -> String {
    let raw =
        std::str::from_utf8(line).map_or_else(|_| line.escape_ascii().to_string(), str::to_owned);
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
