//! A stretch of input, and small bounded ways to look around in it.

use std::ops::Range;

/// The bytes that the engine can see. Every position in `grammar`, `plan` and `locate` is an
/// index into them.
#[derive(Clone, Copy)]
pub struct Text<'a> {
    pub bytes: &'a [u8],
    /// Where each run of bytes that is not UTF-8 lies, in order.
    invalid: &'a [Range<usize>],
}

/// No token is read in a larger piece, and no cue looks further, so that each step is bounded.
pub const PIECE: usize = 4096;

/// The runs that `Text::new` needs.
pub fn invalid_utf8(bytes: &[u8]) -> Vec<Range<usize>> {
    let mut runs: Vec<Range<usize>> = Vec::new();
    let Err(error) = simdutf8::compat::from_utf8(bytes) else { return runs };
    let mut at = error.valid_up_to();
    for chunk in bytes[at..].utf8_chunks() {
        let start = at + chunk.valid().len();
        at = start + chunk.invalid().len();
        match runs.last_mut() {
            Some(run) if run.end == start => run.end = at,
            _ if start < at => runs.push(start..at),
            _ => {}
        }
    }
    runs
}

impl<'a> Text<'a> {
    pub fn new(bytes: &'a [u8], invalid: &'a [Range<usize>]) -> Self {
        Self { bytes, invalid }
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
        let next = self.invalid.get(self.invalid.partition_point(|run| run.end <= at));
        next.map_or(self.len(), |run| run.start.max(at).min(self.len()))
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
        let rest = self.bytes.get(at..).unwrap_or_default();
        &rest[..rest.len().min(most)]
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

/// A table, for sets that are asked about byte after byte.
pub struct ByteSet([bool; 256]);

impl ByteSet {
    pub const fn of(mut bytes: &[u8]) -> Self {
        let mut set = [false; 256];
        while let [byte, rest @ ..] = bytes {
            (set[*byte as usize], bytes) = (true, rest);
        }
        Self(set)
    }

    #[inline(always)]
    pub fn contains(&self, byte: u8) -> bool {
        self.0[usize::from(byte)]
    }
}

#[inline(always)]
pub fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\n' | b'\t' | b'\r')
}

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
    match bytes.first()? {
        &byte @ ..0x80 => Some(byte.into()),
        _ => bytes[..bytes.len().min(4)].utf8_chunks().next()?.valid().chars().next(),
    }
}

pub fn starts_with_ignoring_case(bytes: &[u8], prefix: &str) -> bool {
    bytes.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix.as_bytes()))
}

/// Whether `word` is in the space-separated `list`, in any letter case.
pub fn is_among(word: &[u8], list: &str) -> bool {
    list.as_bytes().split(|&byte| byte == b' ').any(|entry| entry.eq_ignore_ascii_case(word))
}

/// Whether `bytes` starts with `phrase` as whole words, in any letter case.
pub fn starts_with_phrase(bytes: &[u8], phrase: &str) -> bool {
    let ends_in_word = phrase.bytes().last().is_some_and(is_word_byte);
    starts_with_ignoring_case(bytes, phrase)
        && !(ends_in_word && bytes.get(phrase.len()).is_some_and(|&byte| is_word_byte(byte)))
}

/// Where one of the lower-case `phrases` first stands as whole words.
pub fn find_phrase(bytes: &[u8], phrases: &[&str]) -> Option<usize> {
    (0..bytes.len()).find(|&at| {
        let first = bytes[at].to_ascii_lowercase();
        let starts = |phrase: &&str| {
            phrase.as_bytes()[0] == first && starts_with_phrase(&bytes[at..], phrase)
        };
        first > b' ' && (at == 0 || !is_word_byte(bytes[at - 1])) && phrases.iter().any(starts)
    })
}
