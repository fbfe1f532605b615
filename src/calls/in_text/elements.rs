//! The XML-like forms, whose values are raw text. Unless its tag says what a value is, only a schema
//! says whether `42` is a number.

use super::cursor::Cursor;
use crate::calls::arguments::Arguments;
use crate::json::{brief, quote};
use crate::markup::{MINIMAX, Marker, Role, Side, ends_in_half_tag, marker};
use crate::rule::Rule;
use crate::text::Slice;
use crate::verify::Shapes;

/// The values of MiniMax M3 nest, and this is far more than a schema can check.
const DEEPEST: usize = 128;

const XML_ESCAPES: [&str; 7] = ["<![CDATA[", "&amp;", "&lt;", "&gt;", "&quot;", "&apos;", "&#"];

/// An element of MiniMax M3 that is open.
struct Nested<'s> {
    name: String,
    shapes: Option<Shapes<'s>>,
    /// The name and the JSON of each element in it.
    children: Vec<(String, String)>,
}

impl<'a> Cursor<'a> {
    /// Reads the values of the call that `opener` started. Only its end tag shows that none is missing.
    pub fn elements(&mut self, opener: &Marker) -> Option<()> {
        let options = self.options;
        let shapes = options.schema_for(self.drafts.last()?).map(|schema| schema.outline().root());
        let members = match self.sees(MINIMAX) {
            true => self.nested_members(opener, shapes),
            false => std::iter::from_fn(|| self.member(opener, shapes.as_ref())).collect(),
        };
        let is_open = self.eat_marker(|next| next.closes(opener)).is_none();
        (self.last().arguments, self.last().is_open) = (Arguments::of(&object(&members)), is_open);
        Some(())
    }

    fn member(&mut self, call: &Marker, shapes: Option<&Shapes>) -> Option<(String, String)> {
        let mut tag = self.eat_marker(|next| next.is(Role::Argument, Side::Opens))?;
        let key = match ["", "name", "key"].into_iter().find_map(|key| tag.attribute(key)) {
            Some(key) => key,
            // GLM has an element for the key, and one for the value.
            None => {
                let key = self.rest.part(..self.rest.find(['<', '\n'])?).to_owned();
                self.skip(key.len());
                self.eat_marker(|next| next.closes(&tag))?;
                tag = self.eat_marker(|next| {
                    next.is(Role::Argument, Side::Opens) && next.name != tag.name
                })?;
                key.trim().to_owned()
            }
        };
        let value = if tag.is_empty_tag() { "" } else { self.raw_value(&tag, call)? };
        let is_string = tag.attribute("string").map(|flag| flag == "true");
        let is_string = is_string
            .or(tag.attribute("type").filter(|_| tag.is_token).map(|kind| kind == "string"));
        let json = self.typed(&key, value, is_string, shapes.map(|shapes| shapes.child(&key)));
        Some((key, json))
    }

    /// A value may hold its own closing tag, so it ends at one that the next tag follows.
    fn raw_value(&mut self, tag: &Marker, call: &Marker) -> Option<&'a str> {
        let rest = self.rest;
        let is_alike = |other: &Marker| other.is_token == tag.is_token;
        let starts_next = |other: &Marker| {
            is_alike(other) && (other.is(Role::Argument, Side::Opens) || other.closes(call))
        };
        let (mut end, mut holds_tags) = (None, false);
        for (at, _) in rest.match_indices('<') {
            let Some(found) = marker(&rest.as_bytes()[at..]).filter(is_alike) else { continue };
            let next = rest.part(at + found.len..).trim_start();
            let is_last = || {
                next.is_empty()
                    || next.len() < 64 && next.starts_with('<') && ends_in_half_tag(next.as_bytes())
            };
            if found.closes(tag)
                && (marker(next.as_bytes()).is_some_and(|next| starts_next(&next)) || is_last())
            {
                end = Some((at, found.len));
                break;
            }
            // Only another value could own the closing tag that ends this one.
            holds_tags |= found.is(Role::Argument, Side::Opens)
                && found.name == tag.name
                && found.attributes.is_empty() == tag.attributes.is_empty();
        }
        self.skip(end.map_or(rest.len(), |(at, len)| at + len));
        if holds_tags {
            self.last().fault(
                Rule::AmbiguousCall,
                "a value holds tags of the call, so its end is in doubt",
            );
        }
        let value = rest.part(..end?.0);
        if tag.name == "param" {
            return Some(self.xml_text(value));
        }
        // In Qwen's form, a line break at each end of a value is layout.
        if !tag.attributes.starts_with(b"=") {
            return Some(value);
        }
        let line_break = if value.starts_with("\r\n") { "\r\n" } else { "\n" };
        let value = value.strip_prefix(line_break).unwrap_or(value);
        Some(value.strip_suffix(line_break).unwrap_or(value))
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

    /// The JSON for a raw `value`.
    fn typed(
        &mut self,
        key: &str,
        value: &str,
        is_string: Option<bool>,
        shapes: Option<Shapes>,
    ) -> String {
        let kind = (is_string != Some(true)).then(|| json_type(value)).flatten();
        let is_string = is_string
            .or_else(|| kind.map_or(Some(true), |kind| is_meant_as_string(&shapes?, value, kind)));
        let key = brief(&quote(key));
        match (is_string, kind) {
            (Some(true), _) => return quote(value),
            (Some(false), Some(_)) => {}
            (Some(false), None) if serde_json::from_str::<String>(value).is_ok() => {}
            (Some(false), None) => {
                self.last().fault(Rule::MalformedCall, format!("the value of {key} is not JSON"));
                return quote(value);
            }
            (None, _) => {
                self.last().fault(
                    Rule::UntypedValue,
                    format!("no schema says whether {key} is text or {}", brief(value)),
                );
            }
        }
        value.to_owned()
    }

    /// MiniMax M3 names each element after its key, and the elements of a list `item`.
    fn nested_members(
        &mut self,
        call: &Marker,
        shapes: Option<Shapes<'a>>,
    ) -> Vec<(String, String)> {
        let mut open = vec![Nested { name: String::new(), shapes, children: Vec::new() }];
        while let Some((text, rest)) = self.rest.split_once(MINIMAX)
            && let Some((tag, rest)) =
                rest.trim_start().strip_prefix('<').and_then(|tag| tag.split_once('>'))
            && let Some(parent) = open.last()
        {
            let closes = tag.strip_prefix('/') == Some(&parent.name) && open.len() > 1;
            let is_leaf = closes && parent.children.is_empty();
            if !closes && (tag.starts_with('/') || open.len() > DEEPEST)
                || !is_leaf && !text.trim().is_empty()
            {
                break;
            }
            self.rest = rest;
            if !closes {
                let index = parent.children.len().to_string();
                let shapes = parent.shapes.as_ref().map(|shapes| {
                    shapes.child(if tag == "item" && shapes.admits("array") { &index } else { tag })
                });
                open.push(Nested { name: tag.to_owned(), shapes, children: Vec::new() });
            } else if let Some(element) = open.pop() {
                let json = self.nested_value(&element, text);
                open.last_mut()
                    .into_iter()
                    .for_each(|parent| parent.children.push((element.name.clone(), json.clone())));
            }
        }
        if open.len() > 1 && self.peek_marker().is_some_and(|next| next.closes(call)) {
            self.last().fault(Rule::MalformedCall, "an element of the arguments is not closed");
        }
        open.swap_remove(0).children
    }

    fn nested_value(&mut self, Nested { name, shapes, children }: &Nested, text: &str) -> String {
        let admits = |kind| shapes.as_ref().is_some_and(|shapes| shapes.admits(kind));
        if children.is_empty() && !text.is_empty() {
            return self.typed(name, text, None, shapes.clone());
        }
        let is_list = children.iter().all(|(name, _)| name == "item");
        let list =
            || format!("[{}]", Vec::from_iter(children.iter().map(|(_, json)| &**json)).join(", "));
        let readings = [
            ("array", is_list.then(list)),
            ("object", Some(object(children))),
            ("string", children.is_empty().then(|| quote(""))),
        ];
        let readings =
            Vec::from_iter(readings.into_iter().filter_map(|(kind, json)| Some((kind, json?))));
        let mut fitting = readings.iter().filter(|(kind, _)| readings.len() == 1 || admits(kind));
        match (fitting.next(), fitting.next()) {
            (Some((_, json)), None) => json.clone(),
            // Only a list has two items.
            _ if is_list && children.len() > 1 => list(),
            _ => {
                let message = format!(
                    "no schema says whether {} is a list, an object or text",
                    brief(&quote(name))
                );
                self.last().fault(Rule::UntypedValue, message);
                readings[0].1.clone()
            }
        }
    }
}

fn object(members: &[(String, String)]) -> String {
    let members = members.iter().map(|(key, json)| format!("{}: {json}", quote(key)));
    format!("{{{}}}", Vec::from_iter(members).join(", "))
}

/// The type of a value that is, all of it, JSON or a Python literal, and not a string.
fn json_type(value: &str) -> Option<&'static str> {
    let outcome = crate::engine::syntax::repair(value.as_bytes()).ok()?;
    let is_spelling =
        |rule| matches!(rule, Rule::PythonConstant | Rule::SingleQuotes | Rule::TrailingComma);
    outcome.records().all(|record| is_spelling(record.rule())).then_some(())?;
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
fn is_meant_as_string(shapes: &Shapes, value: &str, kind: &str) -> Option<bool> {
    match (shapes.admits("string"), shapes.admits(kind)) {
        (true, true) if !shapes.may_be_text(value.trim()) => Some(false),
        (true, true) => None,
        (false, false) if !shapes.is_typed() => None,
        (is_string, _) => Some(is_string),
    }
}
