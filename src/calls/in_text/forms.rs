//! What may follow the marker of a call. A form gives `None` if what follows is no call.

use super::cursor::Cursor;
use crate::markup::{Marker, Role, Side};
use crate::rule::Rule;

type Form = fn(&mut Cursor, &Marker) -> Option<()>;

/// The first that fits is taken.
const FORMS: [Form; 6] = [addressed, named_in_tag, json, python, gemma, named_before_arguments];
/// What may stand between a tool's name and its arguments.
const SEPARATORS: [&str; 3] = ["tool_sep", "tool_call_argument_begin", "args"];
/// gpt-oss has these built in, and its server runs them.
const BUILT_IN: [&str; 3] = ["python", "browser", "container"];

impl Cursor<'_> {
    /// Reads the call, or calls, that `opener` began, and what closes them.
    pub fn call(&mut self, opener: &Marker) -> Option<()> {
        // InternLM writes `<|action_start|><|plugin|>`.
        self.eat_marker(|next| next.name == "plugin");
        let rest = self.rest;
        let count = self.drafts.len();
        FORMS.iter().find_map(|form| {
            self.rest = rest;
            self.drafts.truncate(count);
            form(self, opener)
        })
    }

    /// Reads the calls that are next, where no marker shows that a value is a call.
    pub fn bare_calls(&mut self) -> Option<()> {
        let rest = self.rest;
        self.bare_envelopes().or_else(|| {
            self.rest = rest;
            self.python_list()
        })
    }
}

/// A message of gpt-oss: `commentary to=functions.ls<|message|>{...}`
fn addressed(cursor: &mut Cursor, header: &Marker) -> Option<()> {
    let recipient = header.recipient()?;
    let is_built_in =
        BUILT_IN.contains(&recipient.split('.').next()?) && !cursor.options.lists_tool(recipient);
    let draft = cursor.start(recipient.strip_prefix("functions.").unwrap_or(recipient));
    if is_built_in {
        let message = "the call is to a built-in tool, which the server should have run";
        draft.fault(Rule::UnreadCall, message);
    }
    cursor.arguments(header)
}

/// `<function=f>` or `<invoke name="f">`, with JSON or with an element for each argument.
fn named_in_tag(cursor: &mut Cursor, opener: &Marker) -> Option<()> {
    let name = ["", "name", "tool"].into_iter().find_map(|key| opener.attribute(key))?;
    cursor.start(&name).is_open = !opener.is_empty_tag();
    if opener.is_empty_tag() {
        return Some(());
    }
    // Kimi K3 may give them all as JSON.
    if let Some(json) = cursor.eat_marker(|next| next.name == "json" && next.side == Side::Opens) {
        cursor.arguments(&json)?;
        return cursor.close(opener);
    }
    if cursor.sees("{") { cursor.arguments(opener) } else { cursor.elements(opener) }
}

/// `{"name": "ls", "arguments": {...}}`, or a list of those.
fn json(cursor: &mut Cursor, opener: &Marker) -> Option<()> {
    let is_fenced = cursor.eat_fence();
    if holds_only_calls(opener) {
        cursor.envelopes()?
    } else {
        cursor.bare_envelopes()?
    }
    if is_fenced {
        cursor.eat("```");
    }
    cursor.close(opener)
}

/// `[ls(path="src")]`, or one such call to a line.
fn python(cursor: &mut Cursor, opener: &Marker) -> Option<()> {
    if !holds_only_calls(opener) {
        return None;
    }
    if cursor.sees("[") {
        cursor.python_list()?
    } else {
        cursor.python_lines()?
    }
    cursor.close(opener)
}

/// `call:ls{path:<|"|>src<|"|>}`
fn gemma(cursor: &mut Cursor, opener: &Marker) -> Option<()> {
    cursor.eat("call:")?;
    let name = cursor.word()?;
    if !cursor.sees("{") && !cursor.is_at_end() {
        return None;
    }
    cursor.start(name);
    cursor.gemma_arguments();
    cursor.close(opener)
}

/// `ls[ARGS]{...}` or `ls<arg_key>...`, as Mistral, DeepSeek, Kimi K2 and GLM write it.
fn named_before_arguments(cursor: &mut Cursor, opener: &Marker) -> Option<()> {
    let is_separator = |next: &Marker| SEPARATORS.contains(&&*next.name);
    let first = cursor.word()?;
    let id = cursor.eat_marker(|next| next.name == "call_id").and_then(|_| cursor.word());
    let separator = cursor.eat_marker(is_separator);
    let (name, id) = match separator.as_ref().map(|separator| &*separator.name) {
        // Each of DeepSeek's calls has a marker of its own.
        Some("tool_sep") if opener.holds_several() => return None,
        Some("tool_sep") if first == "function" && !cursor.sees("{") => (cursor.word()?, id),
        Some("tool_call_argument_begin") => (name_in_id(first), Some(first)),
        _ => (first, id),
    };
    let is_element = |next: &Marker| next.role == Some(Role::Argument) || next.closes(opener);
    let has_elements =
        cursor.peek_marker().is_some_and(|next| is_element(&next)) || cursor.ends_in_half_marker();
    let is_tag_of_call = !opener.is_token && opener.name.contains("call");
    if is_tag_of_call && (has_elements || cursor.is_at_end()) {
        cursor.start(name);
        return cursor.elements(opener);
    }
    let has_json = separator.is_some() || opener.is_token && cursor.sees("{");
    if !has_json {
        return None;
    }
    cursor.start(name).id = id.map(str::to_owned);
    cursor.arguments(opener)
}

/// Kimi's id holds the name: `functions.read:0`
fn name_in_id(id: &str) -> &str {
    let numbered = id.strip_prefix("functions.").or(id.strip_prefix("functions:")).unwrap_or(id);
    numbered.rsplit_once(':').map_or(numbered, |(name, _)| name)
}

/// `<action>` and the like hold other things too.
fn holds_only_calls(opener: &Marker) -> bool {
    opener.is_token || opener.name.contains("call")
}
