//! Passes over words, and notes the code spans and the struck-out text among them.

use memchr::memmem::Finder;

use super::{Piece, Reader};
use crate::lazy::Lazy;
use crate::markup::fence::Language;
use crate::markup::harmony;
use crate::markup::table::Role;
use crate::text::utf8::{FULL_WIDTH_START, PUNCTUATION_START, TERMINAL_CODE_START};
use crate::text::{ByteSet, Text, at_line_end, count, first_line};

pub const LONGEST_CODE_SPAN: usize = 1024;

/// The bytes that markup or a value can start with, in the middle of prose.
#[rustfmt::skip]
static STOPS: ByteSet = ByteSet::of(&[
    b'\n', b'`', b'~', b'<', b'{', b'}', b'[', b']', b'"', b'\'', b'#', b'-',
    TERMINAL_CODE_START, PUNCTUATION_START, FULL_WIDTH_START,
]);
static AUTHOR: Lazy<Finder> = Lazy::new(|| Finder::new(harmony::AUTHOR));

impl Reader {
    pub(super) fn skip_words(&mut self, text: Text, stop: usize) {
        let ahead = &text.bytes[self.pos..stop];
        let mut len = words_len(ahead);
        // The last letters may be the start of a header's author.
        if self.is_growing && len == ahead.len() {
            len = len.saturating_sub(harmony::AUTHOR.len());
        }
        if ahead[..len].trim_ascii().is_empty() {
            self.pos += len;
        } else {
            self.pass_prose(len);
        }
    }

    /// Takes what is no marker and no fence: as prose, unless a value could start with it.
    pub(super) fn take_text<'a>(&mut self, rest: &[u8]) -> Option<Piece<'a>> {
        let is_prose = self.code_span(self.pos).is_none() && !self.in_code_block();
        let first = rest[0];
        let marks = if b"`~".contains(&first) { count(rest, |byte| byte == first) } else { 1 };
        if is_prose && first == b'`' {
            self.code_span_end = code_span_len(rest, marks).map_or(0, |len| self.pos + len);
        } else if is_prose && first == b'~' && marks == 2 {
            // Struck-out text is no longer the writer's.
            let opens = self.scope.label != Some(Role::Speaker) && !at_line_end(&rest[marks..]);
            self.scope.label = opens.then_some(Role::Speaker);
        } else if may_be_bracket_or_quote(first) || self.is_fresh() {
            return Some(Piece::Text);
        }
        self.pass_prose(marks);
        None
    }

    /// Whether a block is open in another language than JSON.
    pub(super) fn in_code_block(&self) -> bool {
        self.language() == Some(Language::Other)
    }
}

fn may_be_bracket_or_quote(byte: u8) -> bool {
    matches!(byte, b'{' | b'}' | b'[' | b']' | b'"' | b'\'')
        || matches!(byte, PUNCTUATION_START | FULL_WIDTH_START)
}

/// The length of the code span that starts `rest` with so many backticks, if it ends on its line.
fn code_span_len(rest: &[u8], marks: usize) -> Option<usize> {
    let line = first_line(&rest[marks..rest.len().min(LONGEST_CODE_SPAN).max(marks)]);
    Some(memchr::memmem::find(line, &rest[..marks])? + 2 * marks)
}

/// The length before the first of the [`STOPS`], or before the author of a header. It looks a
/// stretch at a time, since either may come again and again while the other is far off.
fn words_len(ahead: &[u8]) -> usize {
    const STRETCH: usize = 512;
    for start in (0..ahead.len()).step_by(STRETCH) {
        let rest = &ahead[start..];
        let len = count(&rest[..rest.len().min(STRETCH)], |byte| !STOPS.contains(byte));
        let with_overlap = &rest[..rest.len().min(len + harmony::AUTHOR.len() - 1)];
        if let Some(at) = AUTHOR.find(with_overlap) {
            return start + at;
        }
        if len < STRETCH {
            return start + len;
        }
    }
    ahead.len()
}
