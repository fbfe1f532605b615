//! Finds keys that an object repeats with a different value.

use std::ops::Range;

use smallvec::SmallVec;

use super::Findings;
use crate::json::{Tree, decode};
use crate::rule::Rule;
use crate::text::Slice;

/// In an object of up to this many members, each hash is compared with each other.
const MOST_FOR_PAIRS: usize = 4;
/// A larger object is sorted, since too many of its keys would share a bit.
const MOST_FOR_BITS: usize = 128;
/// The highest this many bits of a key's hash pick its bit in the filter.
const FILTER_BITS: u32 = 11;
/// The allowance for comparing values, in lengths of the document.
const MOST_PASSES: usize = 4;

pub struct Keys<'a> {
    json: &'a str,
    /// The members of all open objects. Most tool calls need no allocation.
    members: SmallVec<[Member; 16]>,
    /// For each open object, where its members start.
    open: SmallVec<[usize; 8]>,
    /// Repeats that nest would compare the same text again and again, so once one is found, only
    /// this much more is compared.
    allowance: usize,
}

#[derive(Clone, Copy)]
struct Member {
    hash: u64,
    key_start: usize,
    key_end: usize,
}

impl<'a> Keys<'a> {
    #[inline]
    pub fn new(json: &'a str) -> Self {
        Self {
            json,
            members: SmallVec::new(),
            open: SmallVec::new(),
            allowance: MOST_PASSES * json.len(),
        }
    }

    #[inline(always)]
    pub fn open(&mut self) {
        self.open.push(self.members.len());
    }

    /// `text` is the key at `span`, decoded.
    #[inline(always)]
    pub fn add(&mut self, span: Range<usize>, text: &[u8]) {
        self.members.push(Member { hash: hash(text), key_start: span.start, key_end: span.end });
    }

    #[inline(always)]
    pub(super) fn close(&mut self, at: usize, findings: &mut Findings) {
        let first = self.open.pop().unwrap_or(0);
        if may_repeat(&self.members[first..]) {
            self.compare(first, at, findings);
        }
        self.members.truncate(first);
    }

    /// Compares the values of equal keys, in the object from the member `first` to its `closer`.
    #[cold]
    fn compare(&mut self, first: usize, closer: usize, findings: &mut Findings) {
        let json = self.json;
        let members = &self.members[first..];
        let key = |index: usize| members[index].key_start..members[index].key_end;
        // With the colon before it and any comma after it, which a tree passes over.
        let value = |index: usize| {
            let end = members.get(index + 1).map_or(closer, |next| next.key_start);
            json.part(members[index].key_end..end)
        };
        let mut by_hash = Vec::from_iter(members.iter().map(|member| member.hash).zip(0..));
        by_hash.sort_unstable();
        let groups = by_hash.chunk_by(|(hash, _), (next_hash, _)| hash == next_hash);
        for alike in groups.filter(|alike| alike.len() > 1) {
            let mut by_key: Vec<_> =
                alike.iter().map(|&(_, index)| (decode(json.part(key(index))), index)).collect();
            by_key.sort_unstable();
            for ((name, index), (next_name, next_index)) in by_key.iter().zip(&by_key[1..]) {
                if name != next_name {
                    continue;
                }
                let earlier = value(*index);
                let later = value(*next_index);
                if findings.has(Rule::DuplicateKey) {
                    self.allowance = self.allowance.saturating_sub(earlier.len() + later.len());
                }
                if self.allowance == 0 || !findings.wants(Rule::DuplicateKey) {
                    return findings.give_up(Rule::DuplicateKey);
                }
                if earlier != later && !Tree::new(earlier).equals(&Tree::new(later)) {
                    findings.add(Rule::DuplicateKey, key(*next_index));
                }
            }
        }
    }
}

/// Whether two members may have the same hash.
#[inline(always)]
fn may_repeat(members: &[Member]) -> bool {
    let repeats =
        |index: usize| members[..index].iter().any(|earlier| earlier.hash == members[index].hash);
    if members.len() <= MOST_FOR_PAIRS {
        return (1..members.len()).any(repeats);
    }
    if members.len() > MOST_FOR_BITS {
        return true;
    }
    let mut filter = [0u64; (1 << FILTER_BITS) / 64];
    for (index, member) in members.iter().enumerate() {
        let slot = (member.hash >> (u64::BITS - FILTER_BITS)) as usize;
        let bit = 1 << (slot % 64);
        if filter[slot / 64] & bit != 0 && repeats(index) {
            return true;
        }
        filter[slot / 64] |= bit;
    }
    false
}

/// Samples a key's ends and middle. Keys that collide are compared in full, so this only has to
/// be quick.
#[inline(always)]
fn hash(key: &[u8]) -> u64 {
    let middle = &key[key.len().saturating_sub(8) / 2..];
    let sample = if let (Some(&first), Some(&middle), Some(&last)) =
        (key.first_chunk::<8>(), middle.first_chunk::<8>(), key.last_chunk::<8>())
    {
        let word = u64::from_le_bytes;
        word(first) ^ word(middle).rotate_left(21) ^ word(last).rotate_left(43)
    } else if let (Some(&first), Some(&last)) = (key.first_chunk::<4>(), key.last_chunk::<4>()) {
        u64::from(u32::from_le_bytes(first)) << 32 | u64::from(u32::from_le_bytes(last))
    } else {
        key.iter().fold(0, |word, &byte| word << 8 | u64::from(byte))
    };
    sample.wrapping_add(key.len() as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15)
}
