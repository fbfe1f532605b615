//! The lists of doubt as tables. The build script compiles this file too, and writes the tables out
//! in their `Debug` form.

use std::ops::Range;

use super::fold::stands_alone;

/// The width of a word, for the gaps in patterns. A character that stands alone has half of it.
pub const WORD: u32 = 2;
pub const BUCKETS: usize = 1 << 13;
/// So many of a phrase's first bytes make up its head.
const HEAD_LEN: usize = size_of::<u64>();
/// A phrase is filed under the longest of these starts that it has, or common ones would crowd.
const KEY_LENS: [usize; 3] = [HEAD_LEN, 5, 3];
/// Every character that stands alone has so many bytes.
const LONE_CHARACTER_LEN: usize = '字'.len_utf8();
/// It spreads the keys over the buckets: 2⁶⁴ divided by the golden ratio.
const HASH_FACTOR: u64 = 0x9E37_79B9_7F4A_7C15;

/// A pattern such as `i + cannot|won't` is a row of parts, and any of a part's phrases stands for it.
pub struct Lexicon {
    /// Every phrase, folded.
    pub text: &'static str,
    /// Sorted by bucket.
    pub phrases: &'static [Phrase],
    /// Where each bucket starts in `phrases`, and where the last one ends.
    pub bucket_starts: &'static [u32],
    /// The parts that the phrases stand for.
    pub parts_of_phrases: &'static [u32],
    /// The parts of all patterns, each after the one that must come before it.
    pub parts: &'static [Part],
    /// The first parts of the patterns that units of one byte could make up alone.
    pub wordless: &'static [usize],
    /// As the headings name them.
    pub meanings: &'static [&'static str],
}

#[derive(Debug)]
pub struct Phrase {
    /// Its first eight bytes, to turn most texts away at once.
    pub head: u64,
    /// In the lexicon's `text`.
    pub text: Range<u32>,
    /// In `parts_of_phrases`.
    pub parts: Range<u32>,
    pub zones: Zones,
    pub width: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct Part {
    /// How far it may stand from the part before it. The first part has none.
    pub gap: Option<u32>,
    pub is_last: bool,
    /// The first part of its pattern.
    pub first: usize,
    /// Its phrases of one byte, a bit for each. They are in no bucket.
    pub singles: u128,
    pub section: Section,
}

/// What a pattern's heading says of it.
#[derive(Clone, Copy, Debug)]
pub struct Section {
    pub language: u8,
    /// In `meanings`. `None` for exceptions to every section of the language.
    pub meaning: Option<u8>,
    pub zones: Zones,
    pub is_exception: bool,
}

/// Where words stand, as a set.
#[derive(Clone, Copy, Debug, Default)]
pub struct Zones(pub(super) u16);

impl Zones {
    pub const LEAD: Self = Self(1);
    pub const BEFORE: Self = Self(1 << 1);
    pub const NEXT: Self = Self(1 << 2);
    pub const LAST: Self = Self(1 << 3);
    pub const AFTER: Self = Self(1 << 4);
    pub const COMMENT: Self = Self(1 << 5);
    /// A comment that stands where further items could.
    pub const GAP: Self = Self::COMMENT.with(Self(1 << 6));
    /// A short remark inside a string.
    pub const NOTE: Self = Self(1 << 7);
    /// Such a remark with an ellipsis beside it.
    pub const ELISION: Self = Self::NOTE.with(Self(1 << 8));

    pub const fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn when(self, holds: bool) -> Self {
        Self(if holds { self.0 } else { 0 })
    }

    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl Lexicon {
    /// Shows `visit` the phrases for `zones` that the folded text `rest` starts with.
    #[inline]
    pub fn starting(&self, rest: &[u8], zones: Zones, mut visit: impl FnMut(&Phrase)) {
        let head = head_of(rest);
        for key_len in KEY_LENS {
            let bucket = bucket_of(head, key_len);
            let filed = self.bucket_starts[bucket]..self.bucket_starts[bucket + 1];
            for phrase in within(self.phrases, filed) {
                let len = phrase.text.len();
                let text = || within(self.text.as_bytes(), phrase.text.clone());
                // Keys of other lengths share the bucket, and a head is all of a short phrase.
                if first_bytes(head, len.min(HEAD_LEN)) == phrase.head
                    && phrase.zones.meets(zones)
                    && key_len_of(len) == Some(key_len)
                    && (key_len < HEAD_LEN || rest.starts_with(text()))
                {
                    visit(phrase);
                }
            }
        }
    }

    #[inline]
    pub fn parts_of(&self, phrase: &Phrase) -> impl Iterator<Item = usize> + use<> {
        within(self.parts_of_phrases, phrase.parts.clone()).iter().map(|&part| part as usize)
    }
}

#[inline]
fn within<T>(all: &[T], range: Range<u32>) -> &[T] {
    &all[range.start as usize..range.end as usize]
}

#[inline]
pub fn width_of(unit: &str) -> u32 {
    if unit.len() == LONE_CHARACTER_LEN && unit.starts_with(stands_alone) { WORD / 2 } else { WORD }
}

#[inline]
pub fn head_of(text: &[u8]) -> u64 {
    match text.first_chunk() {
        Some(&head) => u64::from_le_bytes(head),
        None => text.iter().rev().fold(0, |head, &byte| (head << 8) | u64::from(byte)),
    }
}

#[inline]
fn first_bytes(head: u64, len: usize) -> u64 {
    head & (u64::MAX >> (8 * (HEAD_LEN - len)))
}

#[inline]
pub fn key_len_of(len: usize) -> Option<usize> {
    KEY_LENS.into_iter().find(|&key_len| key_len <= len)
}

#[inline]
pub fn bucket_of(head: u64, key_len: usize) -> usize {
    let hash = first_bytes(head, key_len).wrapping_mul(HASH_FACTOR);
    (hash >> (u64::BITS - BUCKETS.ilog2())) as usize
}
