//! Calls with no marker, as servers leave them when they strip special tokens.
//!
//! Such a call is only a value. It is read if it stands on its own lines or in its own fence, and
//! `around_unmarked` then holds the rest of the text to the gate. Anywhere else it may be only JSON or
//! code in a reply, so it is neither run nor passed over.

use std::collections::BTreeMap;

use super::cursor::Cursor;
use super::envelope::{is_call_shaped, may_start_call, past_openers};
use super::scan::{Bare, Scan, is_over};
use crate::gate::Options;
use crate::markup::{Language, Place, Surroundings, Voice};
use crate::outcome::Report;
use crate::rule::Rule;
use crate::text::*;

/// Phi-4-mini writes this before its list of calls.
const FUNCTOOLS: &str = "functools";

/// Gemini calls its tools as methods of this.
const GEMINI: &str = "default_api.";
/// Gemma's and Gemini's own notations.
const CALL_PREFIXES: [&str; 2] = ["call:", "default_api:"];
/// The words of a history that was flattened into text, before a call's arguments.
const ARGUMENT_LABELS: &str = "input arguments args parameters params with";
const CALL_LABELS: &str = "tool called calling";
/// So far before those words is the tool's name looked for.
const LABEL_REACH: usize = 160;

pub enum Unmarked {
    Calls,
    /// This much is no call.
    Value(usize),
    /// This much is a whole call, where none is read.
    Misplaced(usize),
    /// This much is shaped like a call.
    Unread(usize),
    /// Code or a link that is written as a call would be.
    Code,
}

impl Scan<'_> {
    pub(super) fn unmarked(&mut self, at: usize) -> Unmarked {
        let (before, rest) = self.text.halves(at);
        let around = self.surroundings(at);
        let is_shown = around.is_quoted() || around.voice == Voice::Thought;
        let is_first = !around.follows_prose && !around.is_fenced();
        let is_alone =
            (is_first || self.seen.fence.is_some() && around.is_fresh) && !self.seen.is_answering;
        let starts_line = around.starts_line;
        let unread = match self.reader.language() {
            Some(Language::Other) => Unmarked::Code,
            _ => Unmarked::Unread(1),
        };
        if !rest.starts_with(['{', '[']) {
            let is_call = !is_shown && is_alone && self.is_bare_call(rest);
            return match is_call {
                true if starts_sentence(rest) => Unmarked::Code,
                true => unread,
                false => Unmarked::Value(1),
            };
        }
        let word = before.part(
            before.len()
                - count_back(before.as_bytes(), |byte| {
                    is_word_byte(byte) || b".:-".contains(&byte)
                })..,
        );
        let has_prefix = word == FUNCTOOLS && !self.is_quoted(at);
        let is_read = if is_shown {
            false
        } else if has_prefix {
            self.read_at(at - word.len(), |cursor| {
                cursor.eat(FUNCTOOLS).and_then(|()| cursor.bare_calls())
            })
        } else {
            self.read_unmarked(at, around, is_alone)
        };
        if is_read {
            return Unmarked::Calls;
        }
        let may_become_call = has_prefix || starts_line && !is_shown && may_start_call(rest);
        if self.seen.is_growing && may_become_call && self.cursor.bracketed_len(rest).is_none() {
            self.seen.open_value.get_or_insert(if has_prefix { at - word.len() } else { at });
        }
        let inside = past_openers(rest.part(1..), &['{']);
        let is_json = inside.starts_with(['"', '\'']);
        let is_named = !word.is_empty()
            && rest.starts_with('{')
            && (CALL_PREFIXES.iter().any(|prefix| word.starts_with(prefix))
                || self.cursor.options.lists_tool(word));
        let is_python = rest.starts_with('[')
            && (starts_line || self.cursor.options.lists_tool(name_of(inside)))
            && self.is_bare_call(inside);
        let is_live = !is_shown && (!around.is_fenced() || self.seen.fence.is_some());
        if is_live && (is_python && is_link(rest) || has_prefix && !starts_call_list(rest)) {
            return Unmarked::Code;
        }
        if !is_json {
            return if is_live && (is_named || is_python || has_prefix || self.in_section()) {
                unread
            } else {
                Unmarked::Value(1)
            };
        }
        let len = self.cursor.bracketed_len(rest);
        if len.is_none() {
            self.seen.skips_until = self.text.len();
            // It never closes, so what follows may be its contents.
            if rest.starts_with('{') && !is_shown {
                self.seen.doubt.get_or_insert((
                    Rule::AmbiguousCall,
                    "the call may be only a part of the JSON before it",
                ));
            }
        }
        let is_call = !is_shown
            && (is_named
                || has_prefix
                || self.in_section()
                || is_call_shaped(rest.part(..len.unwrap_or(rest.len())))
                || starts_line && len.is_some_and(|len| self.only_names_tool(rest.part(..len))));
        // `Tool:` reads as the start of another voice.
        let is_imitated = len.is_some_and(|len| self.imitates_history(at, len));
        let (is_call, is_named) = (is_call || is_imitated, is_named || is_imitated);
        let has_marker = is_named || has_prefix || self.in_section();
        match len {
            _ if !is_call => Unmarked::Value(len.unwrap_or(1)),
            Some(len) if !has_marker => Unmarked::Misplaced(len),
            _ => Unmarked::Unread(len.unwrap_or(1)),
        }
    }

    /// `is_alone` says that only a lead-in and a fence stand before it.
    fn read_unmarked(&mut self, at: usize, around: Surroundings, is_alone: bool) -> bool {
        let (first, floor) = (self.cursor.drafts.len(), self.seen.calls_end);
        let inside = past_openers(self.text.part(at..), &['[']);
        let may_stand_amid_words = (inside.starts_with('{') || self.is_bare_call(inside))
            && first == 0
            && around.place >= Place::Line
            && !self.seen.is_answering
            && !self.in_section();
        let read = |cursor: &mut Cursor| {
            cursor.bare_calls()?;
            let is_last = is_over(cursor.rest.trim_start().trim_start_matches(['`', '~']));
            // Amid words, JSON that names none of the tools is only JSON.
            let is_tool = |name: &str| {
                cursor
                    .options
                    .calls
                    .tools
                    .as_ref()
                    .is_none_or(|tools| tools.find(None, name).is_some())
            };
            let is_call =
                cursor.drafts[first..].iter().all(|draft| !draft.is_open && is_tool(&draft.name));
            let ends_line = at_line_end(cursor.rest.as_bytes());
            (is_alone && is_last || may_stand_amid_words && is_call && ends_line).then_some(())
        };
        let is_read = (is_alone || may_stand_amid_words) && self.read_at(at, read);
        if is_read {
            self.note_unmarked(first, Bare { floor, span: at..self.seen.calls_end });
            self.doubt_unlisted(first);
        }
        is_read
    }

    /// Whether the text ends in a call as agents write earlier ones into a history:
    /// `Tool: ls`, and then `Input: {...}`.
    fn imitates_history(&self, at: usize, len: usize) -> bool {
        let near =
            String::from_utf8_lossy(&self.text.as_bytes()[at.saturating_sub(LABEL_REACH)..at]);
        let lead = near.trim_end().trim_end_matches("```json").trim_end_matches("```");
        let mut words = lead.split(|mark: char| !mark.is_alphanumeric() && !"_-.".contains(mark));
        let words = Vec::from_iter(words.by_ref().filter(|word| !word.is_empty()));
        let is_tool = |word: &&str| self.cursor.options.lists_tool(word.trim_end_matches('.'));
        let is_in = |list| move |word: &&str| is_among(word.as_bytes(), list);
        let is_labelled =
            words.last().is_some_and(is_in(ARGUMENT_LABELS)) && words.iter().any(is_tool);
        let is_applied = lead.ends_with('(')
            && words.last().is_some_and(is_tool)
            && words.iter().any(is_in(CALL_LABELS));
        let after = self
            .text
            .part(at + len..)
            .trim_start_matches(|mark: char| mark.is_whitespace() || "])`".contains(mark));
        is_over(after) && (is_labelled || is_applied)
    }

    fn only_names_tool(&self, written: &str) -> bool {
        let object = serde_json::from_str::<BTreeMap<String, String>>(written).unwrap_or_default();
        object.len() == 1
            && object.get("name").is_some_and(|name| self.cursor.options.lists_tool(name))
    }

    /// `name(key=`, or any call to a listed tool.
    fn is_bare_call(&self, rest: &str) -> bool {
        let name = name_of(
            rest.strip_prefix("print(").filter(|call| call.starts_with(GEMINI)).unwrap_or(rest),
        );
        if name.starts_with(GEMINI) {
            return true;
        }
        let Some(arguments) =
            rest.part(name.len()..).strip_prefix('(').filter(|_| !name.is_empty())
        else {
            return false;
        };
        let key = name_of(arguments.trim_start());
        self.cursor.options.lists_tool(name)
            || !key.is_empty()
                && arguments.trim_start().part(key.len()..).starts_with('=')
                && self.reader.language().is_none()
    }
}

/// What the gate has against the text around such a call, as it would around any value.
pub fn around_unmarked(
    text: &str,
    Bare { floor, span }: &Bare,
    options: &Options,
) -> Option<Report> {
    const STAND_IN: &str = r#"{"name": "tool", "arguments": {}}"#;
    let text = [text.part(*floor..span.start), STAND_IN, text.part(span.end..)].concat();
    options.syntax_only().gate(&text).err()?.report().cloned()
}

/// `[search(query)](https://example.com)`
fn is_link(rest: &str) -> bool {
    let near = &rest.as_bytes()[..rest.len().min(LABEL_REACH)];
    memchr::memmem::find(first_line(near), b")](").is_some()
}

/// `bash(1) is the page of the manual.`
fn starts_sentence(rest: &str) -> bool {
    let line = first_line(&rest.as_bytes()[..rest.len().min(LABEL_REACH)]);
    memchr::memrchr(b')', line).is_some_and(|at| matches!(line[at + 1..], [b' ', b'a'..=b'z', ..]))
}

/// It is not `functools[1]`.
fn starts_call_list(rest: &str) -> bool {
    !past_openers(rest.part(1..), &[]).starts_with(|first: char| first.is_ascii_digit())
}

fn name_of(rest: &str) -> &str {
    rest.part(..count(rest.as_bytes(), |byte| is_word_byte(byte) || byte == b'.'))
}
