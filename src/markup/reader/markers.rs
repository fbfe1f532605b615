//! Decides whether a tag or a token is markup where it stands, and follows what it opens or closes.

use super::lines::starts_container;
use super::{NEARBY, Piece, Reader};
use crate::markup::harmony;
use crate::markup::marker::{Marker, Side, marker};
use crate::markup::reasoning::{Extent, Reasoning, is_mentioned};
use crate::markup::table::Role;
use crate::text::{
    Text, at_line_end, at_line_start, is_blank, is_space, is_word_byte, skip, skip_back,
};

/// `<!--` and `-->`, as the table spells them.
const HTML_COMMENT: &str = "!__";

impl Reader {
    /// The header, marker or delimiter that starts `rest`.
    pub(super) fn find_marker<'a>(
        &mut self,
        rest: &'a [u8],
        starts_line: bool,
    ) -> Option<Marker<'a>> {
        let may_be_stripped =
            rest.starts_with(harmony::AUTHOR.as_bytes()) || starts_line && self.fence.is_none();
        let starts_reply = self.prose_end.is_none();
        if may_be_stripped && let Some(header) = harmony::stripped(rest, starts_reply) {
            return Some(header);
        }
        marker(rest).or_else(|| self.follow_delimiter(rest, starts_line))
    }

    /// Whether the marker at the position is markup, and not part of a sentence or of code.
    pub(super) fn heeds(&self, text: Text, found: &Marker) -> bool {
        let span = self.pos..self.pos + found.len;
        let before = text.behind(span.start, NEARBY);
        let after = text.after(span.end);
        let in_code = self.in_code_block();
        if found.side == Side::Closes {
            let is_open = self.scope.is_in(&found.name);
            // Outside a comment, `-->` is an arrow.
            if found.name == HTML_COMMENT {
                return is_open;
            }
            if is_open && !in_code {
                return true;
            }
        }
        if is_mentioned(text, span) {
            return false;
        }
        // Reasoning may end without closing a block of code that it began.
        if found.is(Role::Reasoning, Side::Closes) {
            return !self.scope.is_quoting() && (!in_code || stands_apart(before));
        }
        if in_code && self.is_stale {
            return false;
        }
        let changes_voice = matches!(found.role, Some(Role::Reasoning | Role::Speaker));
        changes_voice || !found.opens_plain_tag() || is_placed_as_markup(found, before, after)
    }

    pub(super) fn take_marker<'a>(
        &mut self,
        text: Text<'a>,
        found: Marker<'a>,
        stop: usize,
    ) -> Option<Piece<'a>> {
        let span = self.pass_markup(found.len);
        if found.is(Role::Reasoning, Side::Opens) {
            self.reasoning = Some(Reasoning::new(&found));
            return self.skip_reasoning(text, span.start, stop);
        }
        // All the text so far was reasoning, so the reply starts here.
        if found.is(Role::Reasoning, Side::Closes) {
            *self = Self {
                pos: span.end,
                markup_end: span.end,
                is_growing: self.is_growing,
                ..Self::default()
            };
            return Some(Piece::Unopened(span, found));
        }
        let was_opened = self.scope.follow(&found);
        self.is_promised = self.is_promised_after(&found, &text.bytes[span.clone()]);
        let closes_plain_tag = found.side == Side::Closes && !found.is_token;
        if !closes_plain_tag {
            self.is_stale = false;
        }
        Some(if was_opened { Piece::Marker(span, found) } else { Piece::Unopened(span, found) })
    }

    /// Whether a reply that ended after this marker would be cut.
    fn is_promised_after(&self, found: &Marker, written: &[u8]) -> bool {
        if found.side == Side::Closes {
            false
        } else if found.role == Some(Role::Call) || found.opens_plain_tag() {
            true
        } else if found.name == harmony::NAME {
            written.ends_with(b"|>")
        } else {
            // "```json⏎<|im_end|>": a token does not fill a fence or a tag.
            self.is_promised && (self.fence.is_some() || self.scope.tag().is_some())
        }
    }

    /// Skips to the end of the reasoning that started at `start`, or to the stop.
    pub(super) fn skip_reasoning<'a>(
        &mut self,
        text: Text,
        start: usize,
        stop: usize,
    ) -> Option<Piece<'a>> {
        let mut reasoning = self.reasoning.take()?;
        let end = reasoning.end(text, self.pos..stop.max(self.pos), |at| self.must_wait(text, at));
        match end {
            Extent::Beyond(pos) => {
                self.pos = pos;
                self.reasoning = Some(reasoning);
            }
            Extent::At(pos) | Extent::Perhaps(pos) => {
                self.pos = pos;
                self.markup_end = pos;
                self.is_stale = false;
                self.is_in_line = false;
                self.in_doubt = matches!(end, Extent::Perhaps(_));
            }
        }
        (self.pos > start || !self.in_reasoning()).then_some(Piece::Reasoning(start..self.pos))
    }
}

/// Whether a plain opening tag stands as markup does. The one in `Use <b>bold` does not.
fn is_placed_as_markup(tag: &Marker, before: &[u8], after: &[u8]) -> bool {
    // `List<String>`
    if tag.role.is_none() && before.last().is_some_and(|&byte| is_word_byte(byte)) {
        return false;
    }
    let next = skip(after, is_space);
    let precedes_content = at_line_end(after) || starts_container(next) || next.starts_with(b"<");
    let is_part_of_call = matches!(tag.role, Some(Role::Call | Role::Argument));
    stands_apart(before) || precedes_content || is_part_of_call
}

/// Whether a marker after `before` starts a line, or follows a tag or a value.
fn stands_apart(before: &[u8]) -> bool {
    at_line_start(before) || matches!(skip_back(before, is_blank), [.., b'>' | b'}' | b']'])
}
