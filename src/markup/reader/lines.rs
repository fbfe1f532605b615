//! The markup that goes by lines: block quotes, labels, fences and delimiters.

use super::{NEARBY, Piece, Reader};
use crate::markup::fence::{FEWEST_MARKS, FenceLine, Language, fence_line};
use crate::markup::label;
use crate::markup::marker::Marker;
use crate::text::{Text, at_line_end, at_line_start, count, is_blank, is_space, skip, skip_back};

/// A code block that is open.
#[derive(Clone, Copy)]
pub struct Fence {
    marks: usize,
    pub language: Language,
    /// It was opened in a block quote.
    is_quoted: bool,
}

impl Reader {
    pub(super) fn take_line_break<'a>(&mut self, text: Text) -> Option<Piece<'a>> {
        let was_empty = !self.is_in_line;
        self.pos += 1;
        self.is_in_line = false;
        self.in_quote = false;
        // A label lasts to the end of its paragraph, unless that announces the next one.
        let may_end_label = was_empty && self.scope.label.is_some() && self.fence.is_none();
        if may_end_label && !ends_in_colon(text.behind(self.pos, NEARBY)) {
            self.scope.label = None;
        }
        (was_empty && self.is_stale).then_some(Piece::EmptyLine)
    }

    /// Takes the `>` of a block quote, or a label.
    pub(super) fn take_line_start<'a>(&mut self, rest: &[u8]) -> Option<Piece<'a>> {
        if rest[0] == b'>' && self.fence.is_none_or(|fence| fence.is_quoted) {
            self.in_quote = true;
            let len = count(rest, |byte| byte == b'>' || is_blank(byte));
            return Some(Piece::Quote(self.pass_markup(len)));
        }
        if self.fence.is_some() {
            return None;
        }
        let start = self.pos;
        let (role, len) = label::starting(rest)?;
        self.scope.label = Some(role);
        self.pass_prose(len);
        Some(Piece::Label(start..self.pos, role))
    }

    pub(super) fn take_fence<'a>(&mut self, text: Text, rest: &[u8]) -> Option<Piece<'a>> {
        let FenceLine { marks, language, len } = fence_line(rest)?;
        let starts_line =
            at_line_start(text.behind(self.pos, NEARBY)) || self.starts_quoted_line(self.pos);
        let ends_line = at_line_end(&rest[len..]);

        // "{}```Done" closes its block, though a word is glued to the marks.
        let follows_value = self.is_fresh() && !self.is_promised && language != Language::Json;
        let is_bare = len == marks && (starts_line || ends_line);
        let has_enough_marks = self.fence.is_some_and(|open| marks >= open.marks);
        if has_enough_marks && (follows_value || is_bare) {
            self.fence = None;
            self.is_stale = true;
            self.is_promised = false;
            return Some(Piece::Fence(self.pass_markup(marks)));
        }

        let precedes_block = ends_line || starts_container(skip(&rest[len..], is_blank));
        // Prose has runs of tildes too, so those need both signs.
        let opens = match rest[0] {
            b'~' => starts_line && precedes_block,
            _ => starts_line || precedes_block,
        };
        if !opens {
            return None;
        }
        self.fence = Some(Fence { marks, language, is_quoted: self.in_quote });
        self.is_stale = false;
        self.is_promised = true;
        Some(Piece::Fence(self.pass_markup(len)))
    }

    /// Notes a `###` or `"""` directly before a value, or the same after it.
    pub(super) fn follow_delimiter<'a>(
        &mut self,
        rest: &[u8],
        starts_line: bool,
    ) -> Option<Marker<'a>> {
        let mark = rest[0];
        if !b"#\"'".contains(&mark) || !starts_line && self.delimiter.is_none() {
            return None;
        }
        let len = count(rest, |byte| byte == mark);
        if len < FEWEST_MARKS {
            return None;
        }
        let next = skip(&rest[len..], is_space);
        if self.ends_delimited(rest) {
            self.delimiter = None;
        } else if starts_line && (starts_container(next) || next.starts_with(b"```")) {
            self.delimiter = Some(mark);
        } else {
            return None;
        }
        Some(Marker::padding(len))
    }

    /// Whether `rest` starts with the delimiter that stood before the value.
    pub fn ends_delimited(&self, rest: &[u8]) -> bool {
        self.delimiter.is_some_and(|mark| {
            let len = count(rest, |byte| byte == mark);
            len >= FEWEST_MARKS && at_line_end(&rest[len..])
        })
    }
}

fn ends_in_colon(before: &[u8]) -> bool {
    let words = skip_back(before, |byte| is_space(byte) || byte == b'*');
    words.ends_with(b":") || words.ends_with("：".as_bytes())
}

pub fn starts_container(rest: &[u8]) -> bool {
    matches!(rest, [b'{' | b'[', ..])
        || rest.starts_with("｛".as_bytes())
        || rest.starts_with("［".as_bytes())
}
