//! Calls with no marker, as servers leave them when they strip special tokens.
//!
//! They must be all that the answer holds. Anywhere else they may be only JSON or code in a reply,
//! so they are neither run nor passed over.

use std::collections::BTreeMap;

use super::cursor::{Cursor, bracketed_len};
use super::envelope::is_call_shaped;
use super::scan::{Scan, is_over};
use crate::markup::Voice;
use crate::rule::Rule;
use crate::text::*;

/// Phi-4-mini writes this before its list of calls.
const FUNCTOOLS: &str = "functools";

pub enum Unmarked {
    Calls,
    /// This much is no call.
    Value(usize),
    /// This much is shaped like a call.
    Unread(usize),
}

impl Scan<'_> {
    pub(super) fn unmarked(&mut self, at: usize) -> Unmarked {
        let (before, rest) = self.text.split_at(at);
        let is_shown = self.reader.code_span(at).is_some()
            || self.reader.in_quote()
            || self.voice(at) <= Voice::Thought;
        let is_alone = self.reader.prose_end().is_none() && self.reader.language().is_none()
            || self.fence.is_some() && self.reader.is_fresh();
        let is_alone = is_alone && !self.is_answering;
        let starts_line = self.reader.starts_line(Text::valid(self.text.as_bytes()), at);
        if !rest.starts_with(['{', '[']) {
            let is_call = !is_shown && is_alone && self.is_bare_call(rest);
            return if is_call { Unmarked::Unread(1) } else { Unmarked::Value(1) };
        }
        let word = &before[before.len()
            - count_back(before.as_bytes(), |byte| is_word_byte(byte) || b".:-".contains(&byte))..];
        let has_prefix = word == FUNCTOOLS && !self.is_quoted(at);
        let fills = |cursor: &mut Cursor| {
            cursor.bare_calls()?;
            let closer = cursor.rest.trim_start().trim_start_matches(['`', '~']);
            (has_prefix || is_over(closer)).then_some(())
        };
        if !is_shown
            && (is_alone || has_prefix)
            && self.read_at(at - if has_prefix { word.len() } else { 0 }, |cursor| {
                cursor.eat(FUNCTOOLS);
                fills(cursor)
            })
        {
            return Unmarked::Calls;
        }
        let inside = rest[1..].trim_start().trim_start_matches(['{', ' ', '\n']);
        let is_json = inside.starts_with(['"', '\'']);
        let is_named = !word.is_empty()
            && rest.starts_with('{')
            && (word.starts_with("call:") || self.cursor.options.lists_tool(word));
        let is_python = rest.starts_with('[')
            && (starts_line || self.cursor.options.lists_tool(name_of(inside)))
            && self.is_bare_call(inside);
        let is_live = !is_shown && (self.reader.language().is_none() || self.fence.is_some());
        if !is_json {
            return if is_live && (is_named || is_python || has_prefix || self.in_section()) {
                Unmarked::Unread(1)
            } else {
                Unmarked::Value(1)
            };
        }
        let len = bracketed_len(rest);
        if len.is_none() {
            self.seen_until = self.text.len();
            // It never closes, so what follows may be its contents.
            if rest.starts_with('{') && !is_shown {
                self.doubt.get_or_insert((
                    Rule::AmbiguousCall,
                    "the call may be only a part of the JSON before it",
                ));
            }
        }
        let is_call = !is_shown
            && (is_named
                || has_prefix
                || self.in_section()
                || is_call_shaped(&rest[..len.unwrap_or(rest.len())])
                || starts_line && len.is_some_and(|len| self.only_names_tool(&rest[..len])));
        if is_call { Unmarked::Unread(len.unwrap_or(1)) } else { Unmarked::Value(len.unwrap_or(1)) }
    }

    fn only_names_tool(&self, written: &str) -> bool {
        let object = serde_json::from_str::<BTreeMap<String, String>>(written).unwrap_or_default();
        object.len() == 1
            && object.get("name").is_some_and(|name| self.cursor.options.lists_tool(name))
    }

    /// `name(key=`, or any call to a listed tool.
    fn is_bare_call(&self, rest: &str) -> bool {
        let name = name_of(rest);
        let Some(arguments) = rest[name.len()..].strip_prefix('(').filter(|_| !name.is_empty())
        else {
            return false;
        };
        let key = name_of(arguments.trim_start());
        self.cursor.options.lists_tool(name)
            || !key.is_empty()
                && arguments.trim_start()[key.len()..].starts_with('=')
                && self.reader.language().is_none()
    }
}

fn name_of(rest: &str) -> &str {
    &rest[..count(rest.as_bytes(), |byte| is_word_byte(byte) || byte == b'.')]
}
