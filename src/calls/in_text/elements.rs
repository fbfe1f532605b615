//! The XML-like forms, whose values are raw text. Unless its tag says what a value is, only a schema
//! says whether `42` is a number.

use std::ops::Range;

use super::cursor::{Cursor, is_cut_in_tag};
use crate::json::{brief, quote};
use crate::markup::{
    KIMI_CLOSER, KIMI_OPENER, KIMI_SEPARATOR, MINIMAX, Marker, Role, Side, is_mentioned, marker,
};
use crate::rule::Rule;
use crate::text::{Slice, Text};
use crate::verify::Shapes;

const XML_ESCAPES: [&str; 8] =
    ["<![CDATA[", "]]>", "&amp;", "&lt;", "&gt;", "&quot;", "&apos;", "&#"];

/// An element that has been read.
pub struct Member {
    pub key: String,
    pub json: String,
}

/// What the raw text of a value stands for.
#[derive(Clone, Copy)]
enum Meaning {
    Text,
    Json,
}

impl<'a> Cursor<'a> {
    /// Reads the values of the call that `opener` started. Only its end tag shows that none is missing.
    pub fn elements(&mut self, opener: &Marker) -> Option<()> {
        let options = self.options;
        let shapes = options.schema_for(self.drafts.last()?).map(|schema| schema.outline().root());
        let members = if self.sees(MINIMAX) {
            self.nested_members(opener, shapes)
        } else {
            std::iter::from_fn(|| self.member(opener, shapes.as_ref())).collect()
        };
        let is_open = self.eat_marker(|next| next.closes(opener)).is_none();
        self.set_arguments(&object(&members), is_open);
        Some(())
    }

    fn member(&mut self, call: &Marker, shapes: Option<&Shapes>) -> Option<Member> {
        let first_tag = self.eat_marker(opens_argument)?;
        let Some((key, tag)) = self.key_and_tag(first_tag) else {
            if self.peek_marker().is_some_and(|next| next.closes(call)) {
                self.last().fault(Rule::MalformedCall, "an argument lacks its name or its value");
            }
            return None;
        };
        let value = if tag.is_empty_tag() { "" } else { self.raw_value(&tag, call)? };
        let json = match declared_meaning(&tag) {
            Some(Meaning::Text) => quote(value),
            Some(Meaning::Json) => self.declared_json(&key, value),
            None => self.typed(&key, value, shapes.map(|shapes| shapes.child(&key)).as_ref()),
        };
        Some(Member { key, json })
    }

    /// Reads the key that `tag` has started, and the tag that opens its value.
    fn key_and_tag(&mut self, tag: Marker<'a>) -> Option<(String, Marker<'a>)> {
        if let Some(key) = ["", "name", "key"].into_iter().find_map(|key| tag.attribute(key)) {
            return Some((key, tag));
        }
        // GLM has an element for the key, and one for the value.
        let key = self.rest.part(..self.rest.find(['<', '\n'])?);
        self.skip(key.len());
        self.eat_marker(|next| next.closes(&tag))?;
        let value_tag = self.eat_marker(|next| opens_argument(next) && next.name != tag.name)?;
        Some((key.trim().to_owned(), value_tag))
    }

    /// The text of the value that `tag` has opened. `None` if it never ends.
    fn raw_value(&mut self, tag: &Marker, call: &Marker) -> Option<&'a str> {
        let value = self.up_to_closer(tag, call)?;
        if tag.name == "param" {
            return Some(self.xml_text(value));
        }
        // In Qwen's `<parameter=path>`, a line break at each end of a value is layout.
        if !tag.attributes.starts_with(b"=") {
            return Some(value);
        }
        let line_break = if value.starts_with("\r\n") { "\r\n" } else { "\n" };
        let value = value.strip_prefix(line_break).unwrap_or(value);
        Some(value.strip_suffix(line_break).unwrap_or(value))
    }

    /// Passes a value and its closing tag, or else all the rest.
    fn up_to_closer(&mut self, tag: &Marker, call: &Marker) -> Option<&'a str> {
        let rest = self.rest;
        let ends_value = |(span, found): &(Range<usize>, Marker)| {
            found.closes(tag) && may_follow_value(rest.part(span.end..).trim_start(), tag, call)
        };
        let closer = markers_like(tag, rest).find(ends_value).map(|(span, _)| span);
        let span = closer.clone().unwrap_or(rest.len()..rest.len());
        let value = rest.part(..span.start);
        let holds_half_of_tag =
            is_spelt_by_kimi(rest.part(span.clone())) && is_spelt_by_kimi(value);
        if holds_half_of_tag || may_end_earlier(rest, span.start, tag) {
            let message = "a value holds tags of the call, so its end is in doubt";
            self.last().fault(Rule::AmbiguousCall, message);
        }
        self.skip(span.end);
        closer.map(|_| value)
    }

    /// MiniCPM wraps a value that holds markup in CDATA. Servers differ on what else is XML.
    fn xml_text(&mut self, value: &'a str) -> &'a str {
        let data = value.trim().strip_prefix("<![CDATA[").and_then(|data| data.strip_suffix("]]>"));
        let marks: &[_] = if data.is_some() { &["]]>"] } else { &XML_ESCAPES };
        let text = data.unwrap_or(value);
        if marks.iter().any(|mark| text.contains(mark)) {
            let message = "a value holds escapes of XML; put all of it in one CDATA section";
            self.last().fault(Rule::AmbiguousCall, message);
        }
        text
    }

    /// The JSON for a raw `value` whose tag says that it is JSON.
    fn declared_json(&mut self, key: &str, value: &str) -> String {
        if json_type(value).is_some() || serde_json::from_str::<String>(value).is_ok() {
            return value.to_owned();
        }
        let message = format!("the value of {} is not JSON", brief(&quote(key)));
        self.last().fault(Rule::MalformedCall, message);
        quote(value)
    }

    /// The JSON for a raw `value` whose tag does not say what it is.
    pub fn typed(&mut self, key: &str, value: &str, shapes: Option<&Shapes>) -> String {
        let Some(kind) = json_type(value) else { return quote(value) };
        match shapes.and_then(|shapes| meaning_by_schema(shapes, value, kind)) {
            Some(Meaning::Text) => quote(value),
            Some(Meaning::Json) => value.to_owned(),
            None => {
                let key = brief(&quote(key));
                let message = format!("no schema says whether {key} is text or {}", brief(value));
                self.last().fault(Rule::UntypedValue, message);
                value.to_owned()
            }
        }
    }
}

pub fn object(members: &[Member]) -> String {
    let members = members.iter().map(|Member { key, json }| format!("{}: {json}", quote(key)));
    format!("{{{}}}", Vec::from_iter(members).join(", "))
}

fn opens_argument(marker: &Marker) -> bool {
    marker.is(Role::Argument, Side::Opens)
}

/// The tokens in `text` if `tag` is one, and else the tags.
fn markers_like<'t>(
    tag: &Marker,
    text: &'t str,
) -> impl Iterator<Item = (Range<usize>, Marker<'t>)> {
    text.match_indices('<').filter_map(move |(at, _)| {
        let found =
            marker(&text.as_bytes()[at..]).filter(|found| found.is_token == tag.is_token)?;
        Some((at..at + found.len, found))
    })
}

/// Whether the tags in a value, which is the first `len` bytes of `text`, suggest that it took in the
/// next one.
fn may_end_earlier(text: &str, len: usize, tag: &Marker) -> bool {
    let mut open_inside = 0_usize;
    for (span, found) in markers_like(tag, text).take_while(|(span, _)| span.start < len) {
        if opens_argument(&found) && found.name == tag.name {
            // `a⏎<parameter=b>`: only another value could own the closing tag that ends this one.
            if found.attributes.is_empty() == tag.attributes.is_empty() {
                return true;
            }
            open_inside += 1;
        } else if found.closes(tag) && open_inside > 0 {
            open_inside -= 1;
        } else if found.closes(tag) && !is_mentioned(Text::valid(text.as_bytes()), span) {
            // `a</parameter>⏎<paramter=b>`: the value may end here, before a damaged tag.
            return true;
        }
    }
    false
}

/// Whether `text` has one of the tokens that Kimi K3 spells its tags with.
fn is_spelt_by_kimi(text: &str) -> bool {
    [KIMI_OPENER, KIMI_CLOSER, KIMI_SEPARATOR].iter().any(|token| text.contains(token))
}

/// A value may hold its own closing tag. So it ends only at one that is followed by the next value,
/// the end of the `call`, or the end of the text.
fn may_follow_value(next: &str, tag: &Marker, call: &Marker) -> bool {
    let goes_on = |next: Marker| {
        next.is_token == tag.is_token && (opens_argument(&next) || next.closes(call))
    };
    // Only a tag that is spelt as several tokens has a `>` before its end.
    let is_cut = || is_cut_in_tag(next) && (tag.is_token || !next.contains('>'));
    marker(next.as_bytes()).is_some_and(goes_on) || next.is_empty() || is_cut()
}

/// DeepSeek writes `string="true"`, and Kimi K3 `type="string"`. Any other word declares nothing.
fn declared_meaning(tag: &Marker) -> Option<Meaning> {
    let declared = match tag.attribute("string") {
        Some(flag) => flag,
        None if tag.is_token => tag.attribute("type")?,
        None => return None,
    };
    match declared.as_str() {
        "true" | "string" => Some(Meaning::Text),
        "false" | "number" | "integer" | "boolean" | "null" | "array" | "object" => {
            Some(Meaning::Json)
        }
        _ => None,
    }
}

/// For a `value` that is JSON of this `kind`. `None` if the schema allows both readings, or says
/// nothing.
fn meaning_by_schema(shapes: &Shapes, value: &str, kind: &str) -> Option<Meaning> {
    let admits_json = shapes.admits(kind);
    if !shapes.admits("string") {
        return (admits_json || shapes.is_typed()).then_some(Meaning::Json);
    }
    if !admits_json {
        return Some(Meaning::Text);
    }
    // A schema that takes any number, and of strings only "auto", means 42 as a number.
    if shapes.may_be_text(value.trim()) { None } else { Some(Meaning::Json) }
}

/// The type of a value that is, all of it, JSON or a Python literal, and not a string.
fn json_type(value: &str) -> Option<&'static str> {
    let outcome = crate::engine::syntax::repair(value.as_bytes()).ok()?;
    let is_spelling =
        |rule| matches!(rule, Rule::PythonConstant | Rule::SingleQuotes | Rule::TrailingComma);
    if !outcome.records().all(|record| is_spelling(record.rule())) {
        return None;
    }
    Some(match outcome.json().trim_start().bytes().next()? {
        b'"' => return None,
        b'{' => "object",
        b'[' => "array",
        b't' | b'f' => "boolean",
        b'n' => "null",
        _ => "number",
    })
}
