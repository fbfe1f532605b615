//! Looks for bytes and words from fixed lists.

use super::is_continuation;

/// A table, for sets that are asked about byte after byte.
pub struct ByteSet([bool; 256]);

impl ByteSet {
    pub const fn of(mut bytes: &[u8]) -> Self {
        let mut set = [false; 256];
        while let [byte, rest @ ..] = bytes {
            set[*byte as usize] = true;
            bytes = rest;
        }
        Self(set)
    }

    /// The first byte of each character in `marks`. Outside ASCII, many characters share one.
    pub const fn of_first_bytes(marks: &str) -> Self {
        let mut set = [false; 256];
        let mut bytes = marks.as_bytes();
        while let [byte, rest @ ..] = bytes {
            set[*byte as usize] = !is_continuation(*byte);
            bytes = rest;
        }
        Self(set)
    }

    #[inline(always)]
    pub const fn contains(&self, byte: u8) -> bool {
        self.0[byte as usize]
    }
}

/// A long list of words with spaces between them. A filter turns most other words away at once.
pub struct Words {
    list: &'static str,
    filter: Filter<32>,
    /// A second filter, by a word's first three letters.
    starts: Filter<16>,
}

/// Puts the three letters of a sample in lower case.
const LOWER_CASE: u32 = 0x0020_2020;

impl Words {
    pub const fn of(list: &'static str) -> Self {
        let mut filter = Filter::EMPTY;
        let mut starts = Filter::EMPTY;
        let mut rest = list.as_bytes();
        while !rest.is_empty() {
            let mut len = 0;
            while len < rest.len() && rest[len] != b' ' {
                len += 1;
            }
            filter.insert(Self::sample(rest.split_at(len).0));
            starts.insert(Self::sample_of_start(rest));
            rest = rest.split_at(if len < rest.len() { len + 1 } else { len }).1;
        }
        Self { list, filter, starts }
    }

    /// The first, middle and last letters of `word`, and its length.
    const fn sample(word: &[u8]) -> u32 {
        let [first, .., last] = *word else { return 0 };
        u32::from_le_bytes([first, word[word.len() / 2], last, word.len() as u8]) | LOWER_CASE
    }

    #[inline(always)]
    const fn sample_of_start(text: &[u8]) -> u32 {
        let (first, second, third) = match *text {
            [first, second, third, ..] => (first, second, third),
            [first, second] => (first, second, 0),
            _ => return 0,
        };
        // What follows a word of two letters must not count.
        let third = third * third.is_ascii_alphabetic() as u8;
        u32::from_le_bytes([first, second, third, 0]) | LOWER_CASE
    }

    /// Whether the letters that start `text` may be one of the words, in any case. It needs no
    /// search for their end.
    #[inline(always)]
    pub fn may_start(&self, text: &[u8]) -> bool {
        self.starts.may_have(Self::sample_of_start(text))
    }

    #[inline]
    pub fn may_have(&self, word: &[u8]) -> bool {
        self.filter.may_have(Self::sample(word))
    }

    #[inline]
    pub fn has(&self, word: &[u8]) -> bool {
        self.may_have(word)
            && self.list.as_bytes().split(|&byte| byte == b' ').any(|entry| entry == word)
    }

    pub fn iter(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.list.split(' ')
    }

    pub fn position(&self, word: &str) -> Option<u64> {
        if !self.may_have(word.as_bytes()) {
            return None;
        }
        self.iter().position(|entry| entry == word).map(|index| index as u64)
    }

    #[inline]
    pub fn has_in_any_case(&self, word: &[u8]) -> bool {
        self.may_have(word) && is_among(word, self.list)
    }
}

/// A bit for the hash of each sample that was inserted. `LEN` is a power of two.
#[derive(Clone, Copy)]
pub(super) struct Filter<const LEN: usize>([u64; LEN]);

impl<const LEN: usize> Filter<LEN> {
    pub const EMPTY: Self = Self([0; LEN]);
    const HASH_BITS: u32 = (64 * LEN).ilog2();

    pub const fn insert(&mut self, sample: u32) {
        let bit = Self::bit(sample);
        self.0[bit / 64] |= 1 << (bit % 64);
    }

    #[inline(always)]
    pub fn may_have(&self, sample: u32) -> bool {
        let bit = Self::bit(sample);
        self.0[bit / 64] >> (bit % 64) & 1 == 1
    }

    #[inline(always)]
    const fn bit(sample: u32) -> usize {
        (sample.wrapping_mul(0x9E37_79B1) >> (u32::BITS - Self::HASH_BITS)) as usize
    }
}

pub fn starts_with_ignoring_case(bytes: &[u8], prefix: &str) -> bool {
    bytes.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix.as_bytes()))
}

/// Whether `word` is in the space-separated `list`, in any letter case.
#[inline]
pub fn is_among(word: &[u8], list: &str) -> bool {
    !word.is_empty()
        && list.as_bytes().split(|&byte| byte == b' ').any(|entry| entry.eq_ignore_ascii_case(word))
}
