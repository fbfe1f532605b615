//! Counts the brackets and quotes that a string has held, which tell whether it has lost its end.

use crate::text::{Text, count, count_in_blocks};

/// What the current string has held so far. Most strings are never asked, so it counts on demand.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub start: usize,
    counted_until: usize,
    /// Openers less closers.
    pub brackets: i8,
    /// The last closer was a `}` or a `]` with no opener.
    pub is_overclosed: bool,
    pub has_inner_quotes: bool,
    /// An inner quote is waiting for its partner.
    pub quote_open: bool,
    pub escaped_quote_open: bool,
    pub fence_open: bool,
}

impl Tally {
    pub fn starting_at(start: usize) -> Self {
        Self { start, counted_until: start, ..Self::default() }
    }

    pub fn is_overclosed_at(mut self, text: Text, end: usize) -> bool {
        self.count_until(text, end);
        self.is_overclosed
    }

    pub fn count_until(&mut self, text: Text, end: usize) {
        let mut at = self.counted_until;
        while at < end {
            at += count_in_blocks(&text.bytes[at..end], is_plain);
            at += count(&text.bytes[at..end], is_plain);
            match text.bytes[at..end] {
                [] => break,
                [b'\\', next @ (b'"' | b'\\'), ..] => {
                    self.escaped_quote_open ^= next == b'"';
                    at += 1;
                }
                [b'\\' | b'|', ..] => {}
                [b'{' | b'[' | b'(', ..] => self.brackets = self.brackets.saturating_add(1),
                [closer, ..] => {
                    self.is_overclosed = self.brackets == 0 && closer != b')';
                    self.brackets = (self.brackets - 1).max(0);
                }
            }
            at += 1;
        }
        self.counted_until = at;
    }
}

/// Whether `byte` is none of `[\]`, `{|}` and `()`, in a form that the compiler vectorises.
#[inline(always)]
fn is_plain(byte: u8) -> bool {
    // Each group is of neighbours, and the first two differ in one bit.
    ((byte & !0x20).wrapping_sub(b'[') > 2) & (byte & !1 != b'(')
}
