//! What the start of a document says about the rest.

use crate::text::{Text, count, is_blank, is_space, last_line, skip};

/// How far from a document's opener its style is looked for, on either side.
const REACH: usize = 96;
const LONGEST_OPENING: usize = 32;

pub(super) struct Style {
    pub setting: Setting,
    /// The document's bytes up to the first colon, without white space; a restart repeats them.
    opening: [u8; LONGEST_OPENING],
    opening_len: usize,
    pub start: usize,
    pub is_list: bool,
    /// The indentation of one level, or 0 if it shows none.
    pub indent: usize,
}

/// Whether a document stands in a code fence.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Setting {
    Fenced,
    Open,
}

impl Style {
    pub fn of(text: Text, start: usize, setting: Setting) -> Self {
        let head = text.ahead(start, REACH);
        let through_colon = &head[..memchr::memchr(b':', head).map_or(0, |colon| colon + 1)];
        let mut opening = [0; LONGEST_OPENING];
        let mut opening_len = 0;
        for &byte in without_space(through_colon).take(LONGEST_OPENING) {
            opening[opening_len] = byte;
            opening_len += 1;
        }
        let indent = match skip(head.get(1..).unwrap_or_default(), is_blank) {
            [b'\n', line @ ..] => {
                let own = count(last_line(text.behind(start, REACH)), is_blank);
                // A lone space before the opener is common, and is not a margin.
                let margin = if own == 1 { 0 } else { own };
                count(line, is_blank).saturating_sub(margin)
            }
            _ => 0,
        };
        Self { setting, opening, opening_len, start, is_list: head.starts_with(b"["), indent }
    }

    pub fn has_bare_keys(&self) -> bool {
        !self.opening.contains(&b'"')
    }

    /// Whether the document starts again at `at`.
    #[inline]
    pub fn restarts(&self, text: Text, at: usize) -> bool {
        let may_match = |next| next == self.opening[1] || next == self.opening[0] || is_space(next);
        text.get(at + 1).is_some_and(may_match) && self.has_opening_at(text, at)
    }

    fn has_opening_at(&self, text: Text, at: usize) -> bool {
        let opening = &self.opening[..self.opening_len];
        at > self.start
            && matches!(opening, [b'{' | b'[', ..])
            && without_space(text.ahead(at, REACH)).take(opening.len()).eq(opening)
    }
}

#[inline]
fn without_space(bytes: &[u8]) -> impl Iterator<Item = &u8> {
    bytes.iter().filter(|&&byte| !is_space(byte))
}
