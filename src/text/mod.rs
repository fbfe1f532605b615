//! A stretch of input, and small bounded ways to look around in it.

pub mod backslash;
mod cues;
mod invalid;
mod slice;
pub mod utf8;
mod words;

pub use cues::{Cues, is_unspaced, words_in};
pub use invalid::Invalid;
pub use slice::Slice;
pub use utf8::is_continuation;
pub use words::{ByteSet, Words, is_among, starts_with_ignoring_case};

/// The bytes that the engine can see. Every position in `grammar`, `plan` and `locate` is an
/// index into them.
#[derive(Clone, Copy)]
pub struct Text<'a> {
    pub bytes: &'a [u8],
    invalid: &'a Invalid,
}

/// No token is read in a larger piece, and no cue looks further, so that each step is bounded.
pub const PIECE: usize = 4096;
pub const LONGEST_CHARACTER: usize = 4;

impl<'a> Text<'a> {
    pub fn new(bytes: &'a [u8], invalid: &'a Invalid) -> Self {
        Self { bytes, invalid }
    }

    /// For bytes that are known to be UTF-8.
    pub fn valid(bytes: &'a [u8]) -> Self {
        static NONE: Invalid = Invalid::none();
        Self::new(bytes, &NONE)
    }

    pub fn len(self) -> usize {
        self.bytes.len()
    }

    pub fn until(self, end: usize) -> Self {
        Self { bytes: &self.bytes[..end.min(self.len())], ..self }
    }

    /// The first position at or after `at` that is not valid UTF-8, or the end.
    #[inline]
    pub fn valid_until(self, at: usize) -> usize {
        self.invalid.first_from(at).min(self.len())
    }

    #[inline]
    pub fn get(self, at: usize) -> Option<u8> {
        self.bytes.get(at).copied()
    }

    /// Up to a piece of what follows `at`.
    #[inline]
    pub fn after(self, at: usize) -> &'a [u8] {
        self.ahead(at, PIECE)
    }

    #[inline]
    pub fn ahead(self, at: usize, most: usize) -> &'a [u8] {
        first_bytes(self.bytes.get(at..).unwrap_or_default(), most)
    }

    #[inline]
    pub fn behind(self, at: usize, most: usize) -> &'a [u8] {
        &self.bytes[at.saturating_sub(most)..at]
    }

    /// The position after the white space at `at`, or after a piece of it.
    #[inline]
    pub fn skip_space(self, at: usize) -> usize {
        at + count(self.after(at), is_space)
    }
}

#[inline(always)]
pub fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\n' | b'\t' | b'\r')
}

/// White space that does not end a line.
#[inline]
pub fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\r')
}

#[inline]
pub fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// The length of the run at the start that passes `test`.
#[inline(always)]
pub fn count(bytes: &[u8], test: impl Fn(u8) -> bool) -> usize {
    bytes.iter().position(|&byte| !test(byte)).unwrap_or(bytes.len())
}

/// Like `count`, but rounded down to whole blocks. The compiler vectorises a `test` of plain
/// comparisons.
#[inline(always)]
pub fn count_in_blocks(bytes: &[u8], test: impl Fn(u8) -> bool) -> usize {
    const BLOCK: usize = 16;
    let passes = |block: &[u8; BLOCK]| block.iter().fold(true, |all, &byte| all & test(byte));
    let blocks = bytes.as_chunks().0;
    BLOCK * blocks.iter().position(|block| !passes(block)).unwrap_or(blocks.len())
}

/// The length of the run at the end that passes `test`.
#[inline]
pub fn count_back(bytes: &[u8], test: impl Fn(u8) -> bool) -> usize {
    bytes.iter().rev().position(|&byte| !test(byte)).unwrap_or(bytes.len())
}

#[inline]
pub fn skip(bytes: &[u8], test: impl Fn(u8) -> bool) -> &[u8] {
    &bytes[count(bytes, test)..]
}

#[inline]
pub fn skip_back(bytes: &[u8], test: impl Fn(u8) -> bool) -> &[u8] {
    &bytes[..bytes.len() - count_back(bytes, test)]
}

/// The run at the start that passes `test`.
#[inline]
pub fn leading(bytes: &[u8], test: impl Fn(u8) -> bool) -> &[u8] {
    &bytes[..count(bytes, test)]
}

/// The run at the end that passes `test`.
#[inline]
pub fn trailing(bytes: &[u8], test: impl Fn(u8) -> bool) -> &[u8] {
    &bytes[bytes.len() - count_back(bytes, test)..]
}

#[inline(always)]
pub fn first_bytes(bytes: &[u8], most: usize) -> &[u8] {
    &bytes[..bytes.len().min(most)]
}

#[inline(always)]
pub fn last_bytes(bytes: &[u8], most: usize) -> &[u8] {
    &bytes[bytes.len().saturating_sub(most)..]
}

#[inline(always)]
pub fn starts_with_any<const N: usize>(bytes: &[u8], marks: [&str; N]) -> bool {
    marks.iter().any(|mark| bytes.starts_with(mark.as_bytes()))
}

pub fn first_line(bytes: &[u8]) -> &[u8] {
    &bytes[..memchr::memchr(b'\n', bytes).unwrap_or(bytes.len())]
}

pub fn last_line(bytes: &[u8]) -> &[u8] {
    &bytes[memchr::memrchr(b'\n', bytes).map_or(0, |at| at + 1)..]
}

/// Whether only blanks stand between the start of a line and the end of `before`.
pub fn at_line_start(before: &[u8]) -> bool {
    matches!(skip_back(before, is_blank), [] | [.., b'\n'])
}

/// Whether only blanks stand between the start of `after` and the end of a line.
pub fn at_line_end(after: &[u8]) -> bool {
    matches!(skip(after, is_blank), [] | [b'\n', ..])
}

#[inline]
pub fn first_char(bytes: &[u8]) -> Option<char> {
    let first = *bytes.first()?;
    if first.is_ascii() {
        return Some(first.into());
    }
    first_bytes(bytes, LONGEST_CHARACTER).utf8_chunks().next()?.valid().chars().next()
}

/// At most `most` bytes of the start, which do not end inside a character.
#[inline]
pub fn whole_characters(bytes: &[u8], most: usize) -> &[u8] {
    let is_boundary = |&at: &usize| bytes.get(at).is_none_or(|&byte| !is_continuation(byte));
    let end = most.min(bytes.len());
    &bytes[..(0..=end).rev().take(LONGEST_CHARACTER).find(is_boundary).unwrap_or(end)]
}

/// The length before the first `stop`, double quote, backslash or control character.
#[inline(always)]
pub fn plain_len(bytes: &[u8], stop: u8) -> usize {
    const ONES: u64 = u64::from_ne_bytes([1; 8]);
    /// Most strings end within so many bytes, where blocks would not pay.
    const SHORT: usize = 16;
    // These set the top bit of each byte of `word` that is a hit.
    let below = |word: u64, bound: u8| word.wrapping_sub(ONES * u64::from(bound)) & !word;
    let equal = |word: u64, byte: u8| below(word ^ (ONES * u64::from(byte)), 1);
    let is_plain = |byte: u8| (byte >= b' ') & (byte != b'"') & (byte != b'\\') & (byte != stop);
    let mut at = 0;
    while let Some(word) = bytes[at..].first_chunk() {
        let word = u64::from_le_bytes(*word);
        let hits = below(word, b' ') | equal(word, b'"') | equal(word, b'\\') | equal(word, stop);
        let flags = hits & (ONES << 7);
        if flags != 0 {
            // A borrow can flag bytes above a true hit, so only the lowest flag is used.
            return at + flags.trailing_zeros() as usize / 8;
        }
        at += 8;
        if at == SHORT {
            at += count_in_blocks(&bytes[at..], is_plain);
        }
    }
    at + count(&bytes[at..], is_plain)
}
