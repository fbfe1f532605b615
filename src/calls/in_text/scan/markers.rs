//! What a tag or a special token means for the calls: it may start one, end one, or only look like it.

use std::ops::Range;

use super::seen::{Doubt, Section};
use super::{Scan, is_over};
use crate::calls::in_text::envelope::{may_start_call, past_openers};
use crate::calls::in_text::half_marker;
use crate::markup::{Marker, Role, Side, marker};
use crate::rule::Rule;
use crate::text::{Slice, at_line_start};

/// The name that the reader of markup gives `<!--`.
const COMMENT: &str = "!__";
/// So far before a marker is the start of its line looked for.
const LINE_START_REACH: usize = 64;

/// Whether the text has had the opener of a closer.
#[derive(Clone, Copy, PartialEq)]
pub enum Pairing {
    Opened,
    Unopened,
}

impl<'a> Scan<'a> {
    pub(super) fn take_opener(&mut self, span: Range<usize>, opener: &Marker<'a>) {
        // A fence that never closes hides no call. Those in it are read, and refused for the doubt.
        let is_in_open_fence = self.reader.language().is_some() && self.seen.doubt.is_some();
        if self.is_quoted(span.start) && !is_in_open_fence {
            if opener.role == Some(Role::Speaker) && opener.name != COMMENT {
                self.heed_other_voice(span.end);
            }
            return self.pause_prose(span);
        }
        match opener.role {
            Some(Role::Call) => return self.take_call(span, opener),
            Some(Role::Answer) => {
                self.seen.is_answering |= opener.is_token && !opener.names_speaker();
            }
            Some(Role::Argument) => {
                // `the <parameter> tag`
                let is_mention = !opener.is_token
                    && opener.attributes.is_empty()
                    && !self.stands_apart(span.start);
                if !is_mention {
                    self.unread();
                }
            }
            Some(Role::Reasoning | Role::Speaker | Role::Padding) => {}
            None if opener.is_token => self.take_unknown_token(span.end, opener),
            None => self.take_unknown_tag(opener),
        }
        self.pause_prose(span);
    }

    fn take_unknown_token(&mut self, end: usize, token: &Marker) {
        let ends_text = || token.suggests_end() && is_over(self.text.part(end..));
        if token.suggests_call() {
            self.unread();
        } else if !ends_text() {
            self.seen.doubt.get_or_insert(Doubt::UNKNOWN_TOKEN);
        }
    }

    fn take_unknown_tag(&mut self, tag: &Marker) {
        // `<api_call>`, or `<ls>` where that is a tool
        let is_call = tag.suggests_call() && tag.name.contains("call")
            || self.cursor.options.lists_tool(&tag.name);
        // `<use_mcp_tool>`
        let may_be_call = tag.name.split('_').any(|part| part == "tool");
        if is_call {
            self.unread();
        } else if may_be_call {
            self.unread_or_shown();
        }
    }

    fn take_call(&mut self, span: Range<usize>, opener: &Marker<'a>) {
        let first = self.cursor.drafts.len();
        let is_read = self.read_at(span.start, |cursor| {
            cursor.skip(span.len());
            cursor.call(opener)
        });
        if !is_read {
            return self.take_opener_without_call(span, opener);
        }
        self.reader.pass_call(opener, self.reader.pos);
        // `<tool_call>` says what it holds. `<call>` and `<function=f>` may be ordinary tags.
        let names_kind = opener.name.contains("call") && opener.name != "call";
        let says_call = opener.is_token || names_kind || opener.recipient().is_some();
        if !says_call && !self.reader.scope().is_in_call() {
            self.doubt_unlisted(first);
        }
        if self.may_be_example(span.start, opener) {
            let Doubt { rule, message } = Doubt::ONLY_AN_EXAMPLE;
            for draft in &mut self.cursor.drafts[first..] {
                draft.fault(rule, message);
                draft.may_be_shown = true;
            }
        }
    }

    /// Whether the call that has just been read, from `start` on, stands where an example would.
    fn may_be_example(&self, start: usize, opener: &Marker) -> bool {
        let before = self.text.part(..start);
        let after = self.cursor.rest.trim_start_matches([' ', '\t']);
        // `Write <tool_call>{...}</tool_call> to list them.`
        let words_follow = !after.is_empty() && !after.starts_with(['\r', '\n', '<', '[']);
        let is_in_sentence = !opener.is_token && words_follow && !self.stands_apart(start);
        // Four spaces after an empty line make a block of code.
        let is_indented = before.ends_with("    ")
            && before.trim_end_matches(' ').ends_with("\n\n")
            && !self.in_section();
        // `<tool_call>` or `<minimax:tool_call>`, after a special token has opened the answer
        let is_tag = !opener.is_token || opener.name.contains(':');
        let is_tag_in_answer = is_tag && self.seen.is_answering;
        let follows_quote = before.ends_with(['"', '\'', '`']);
        is_in_sentence || is_indented || is_tag_in_answer || follows_quote
    }

    /// No form fits what follows. The marker opens a section or a damaged call, or is only mentioned.
    fn take_opener_without_call(&mut self, span: Range<usize>, opener: &Marker) {
        let body = self.text.part(span.end..);
        if self.may_become_call(body) {
            self.seen.open_value.get_or_insert(span.start);
        }
        self.pause_prose(span.clone());
        let names_call = opener.name.contains("call");
        if opener.holds_several() || starts_with_opener_of_call(body) {
            let calls_before = self.cursor.drafts.len();
            self.seen.section.get_or_insert(Section { start: span.end, calls_before });
            self.seen.markup.add_unread(span.start);
        } else if self.announces_call(&span, opener) {
            self.cursor.rest = body;
            self.cursor.unreadable();
            self.seen.markup.add_unread(span.start);
        } else if names_call && body.trim_start().starts_with(['<', '{', '[']) {
            self.seen.markup.add_unread(span.start);
        }
    }

    /// Whether more text could make a call of the `body` after a marker.
    fn may_become_call(&self, body: &str) -> bool {
        let next = past_openers(body, &[]);
        let is_open_value = self.cursor.unclosed.is_some() && next.starts_with(['{', '[']);
        half_marker::is_all_of(next) || is_open_value && may_start_call(next)
    }

    /// Whether a marker is more than the mention in `Use the <tool_call> tag`.
    fn announces_call(&self, span: &Range<usize>, opener: &Marker) -> bool {
        if opener.is_token || !opener.attributes.is_empty() {
            return true;
        }
        let ends_text = || self.text.part(span.end..).trim().is_empty();
        opener.name.contains("call") && (self.stands_apart(span.start) || ends_text())
    }

    /// Takes a closer that no call has used.
    pub(super) fn take_closer(&mut self, span: Range<usize>, closer: &Marker, pairing: Pairing) {
        self.pause_prose(span.clone());
        let is_of_call = matches!(closer.role, Some(Role::Call | Role::Argument))
            || closer.suggests_call() && closer.is_token;
        if self.is_quoted(span.start) || !is_of_call {
            return;
        }
        if let Some(section) = self.seen.section.take() {
            // `<function_calls>list the files</function_calls>`
            let holds_only_words = self.has_no_call(section)
                && !self.text.part(section.start..span.start).trim().is_empty();
            if holds_only_words && closer.name.contains("call") {
                self.unread();
            }
            return;
        }
        // Qwen leaves out the opener before a call that is whole all the same.
        let ends_last_call = || self.follows_call(span.start) && closer.role == Some(Role::Call);
        if pairing == Pairing::Opened || ends_last_call() {
            return;
        }
        // `ls(path="src")</function_calls>`
        let follows_arguments = self.text.part(..span.start).ends_with(')');
        if self.stands_apart(span.start) || follows_arguments || closer.is_token {
            let draft = self.cursor.start("");
            draft.is_open = false;
            draft.fault(Rule::MalformedCall, "a call ends here that never began");
        }
    }

    /// Whether no call has come since `section` opened.
    pub(super) fn has_no_call(&self, section: Section) -> bool {
        section.calls_before == self.cursor.drafts.len()
    }

    /// Whether a marker at `at` starts its line, or directly follows a tag or a value.
    fn stands_apart(&self, at: usize) -> bool {
        let before = &self.text.as_bytes()[at.saturating_sub(LINE_START_REACH)..at];
        at_line_start(before) || matches!(before.last(), Some(b'>' | b'}' | b']'))
    }
}

fn starts_with_opener_of_call(body: &str) -> bool {
    marker(body.trim_start().as_bytes())
        .is_some_and(|next| next.role == Some(Role::Call) && next.side != Side::Closes)
}
