//! The XML-like forms, whose values are raw text. Only a schema says whether `42` is a number.

use super::cursor::Cursor;
use crate::calls::arguments::Arguments;
use crate::json::{brief, quote};
use crate::rule::Rule;
use crate::verify::Schema;

pub struct Tags {
    pub key_opener: &'static str,
    key_closer: &'static str,
    value_opener: &'static str,
    value_closer: &'static str,
    pub end: &'static str,
    /// A line break at each end of a value is layout.
    has_own_lines: bool,
}

pub const QWEN: Tags = Tags {
    key_opener: "<parameter=",
    key_closer: ">",
    value_opener: "",
    value_closer: "</parameter>",
    end: "</function>",
    has_own_lines: true,
};
pub const GLM: Tags = Tags {
    key_opener: "<arg_key>",
    key_closer: "</arg_key>",
    value_opener: "<arg_value>",
    value_closer: "</arg_value>",
    end: "</tool_call>",
    has_own_lines: false,
};
pub const DSML: Tags = Tags {
    key_opener: "<｜DSML｜parameter name=\"",
    key_closer: "\"",
    value_opener: "string=\"",
    value_closer: "</｜DSML｜parameter>",
    end: "</｜DSML｜invoke>",
    has_own_lines: false,
};

impl<'a> Cursor<'a> {
    /// Reads the values of the call that was started. Only its end tag shows that none is missing.
    pub fn raw_values(&mut self, tags: &Tags) -> Option<()> {
        let mut members = Vec::new();
        while self.eat(tags.key_opener).is_some()
            && let Some(member) = self.raw_member(tags)
        {
            members.push(member);
        }
        let is_open = self.eat(tags.end).is_none();
        let draft = self.last();
        (draft.arguments, draft.is_open) =
            (Arguments::of(&format!("{{{}}}", members.join(", "))), is_open);
        Some(())
    }

    fn raw_member(&mut self, tags: &Tags) -> Option<String> {
        let len = self.rest.find(['<', '>', '"', '\n'])?;
        let key = self.rest[..len].trim();
        self.skip(len);
        self.eat(tags.key_closer)?;
        if !tags.value_opener.is_empty() {
            self.eat(tags.value_opener)?;
        }
        let is_string = match tags.value_opener == DSML.value_opener {
            true => Some(
                self.eat("true\">")
                    .map(|()| true)
                    .or_else(|| self.eat("false\">").map(|()| false))?,
            ),
            false => None,
        };
        let value = self.raw_value(tags)?;
        let schema = self.judge.schema(self.drafts.last()?);
        let kind = json_type(value);
        let is_string = is_string
            .or_else(|| kind.map_or(Some(true), |kind| is_meant_as_string(schema?, key, kind)));
        let written = match (is_string, kind) {
            (Some(true), _) => quote(value),
            (Some(false), Some(_)) => value.to_owned(),
            (Some(false), None) if serde_json::from_str::<String>(value).is_ok() => {
                value.to_owned()
            }
            (Some(false), None) => {
                self.last().fault(
                    Rule::MalformedCall,
                    format!("the value of {} is not JSON", brief(&quote(key))),
                );
                quote(value)
            }
            (None, _) => {
                let message = format!(
                    "no schema says whether {} is text or {}",
                    brief(&quote(key)),
                    brief(value)
                );
                self.last().fault(Rule::UntypedValue, message);
                value.to_owned()
            }
        };
        Some(format!("{}: {written}", quote(key)))
    }

    /// A value may hold its own closing tag, so it ends at one that the next tag follows.
    fn raw_value(&mut self, tags: &Tags) -> Option<&'a str> {
        let ends = |&at: &usize| {
            let next = self.rest[at + tags.value_closer.len()..].trim_start();
            [tags.key_opener, tags.end]
                .iter()
                .any(|tag| next.starts_with(tag) || tag.starts_with(next))
        };
        let end = self.rest.match_indices(tags.value_closer).map(|(at, _)| at).find(ends);
        let mut value = &self.rest[..end.unwrap_or(self.rest.len())];
        self.skip(end.map_or(value.len(), |end| end + tags.value_closer.len()));
        if value.contains(tags.key_opener) || value.contains(tags.end) {
            self.last().fault(
                Rule::AmbiguousCall,
                "a value holds tags of the call, so its end is in finding",
            );
        }
        if tags.has_own_lines {
            let line_break = if value.starts_with("\r\n") { "\r\n" } else { "\n" };
            value = value.strip_prefix(line_break).unwrap_or(value);
            value = value.strip_suffix(line_break).unwrap_or(value);
        }
        end.map(|_| value)
    }
}

/// The type of a value that is, all of it, JSON or a Python literal, and not a string.
fn json_type(value: &str) -> Option<&'static str> {
    let outcome = crate::syntax::repair(value.as_bytes()).ok()?;
    let is_spelling =
        |rule| matches!(rule, Rule::PythonConstant | Rule::SingleQuotes | Rule::TrailingComma);
    outcome.records().iter().all(|record| is_spelling(record.rule())).then_some(())?;
    Some(match outcome.json().trim_start().bytes().next()? {
        b'"' => return None,
        b'{' => "object",
        b'[' => "array",
        b't' | b'f' => "boolean",
        b'n' => "null",
        _ => "number",
    })
}

/// `None` if the schema allows both readings, or says nothing.
fn is_meant_as_string(schema: &Schema, key: &str, kind: &str) -> Option<bool> {
    let shapes = schema.outline().root().child(key);
    match (shapes.admits("string"), shapes.admits(kind)) {
        (true, true) => None,
        (false, false) if !shapes.is_typed() => None,
        (is_string, _) => Some(is_string),
    }
}
