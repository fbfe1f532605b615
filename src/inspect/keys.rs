//! Finds keys that an object repeats with a different value.

use std::ops::Range;

use smallvec::SmallVec;

use super::Findings;
use crate::json::{Tree, decode};
use crate::rule::Rule;
use crate::text::Slice;

/// A larger object is sorted, since too many of its keys would share a bit.
const MOST_FOR_BITS: usize = 128;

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
    key: (usize, usize),
}

impl<'a> Keys<'a> {
    #[inline]
    pub fn new(json: &'a str) -> Self {
        Self { json, members: SmallVec::new(), open: SmallVec::new(), allowance: 4 * json.len() }
    }

    #[inline(always)]
    pub fn open(&mut self) {
        self.open.push(self.members.len());
    }

    /// `text` is the key at `span`, decoded.
    #[inline(always)]
    pub fn add(&mut self, span: Range<usize>, text: &[u8]) {
        self.members.push(Member { hash: hash(text), key: (span.start, span.end) });
    }

    #[inline(always)]
    pub(super) fn close(&mut self, at: usize, findings: &mut Findings) {
        let first = self.open.pop().unwrap_or(0);
        if may_repeat(&self.members[first..]) {
            self.compare(first, at, findings);
        }
        self.members.truncate(first);
    }

    #[cold]
    fn compare(&mut self, first: usize, closer: usize, findings: &mut Findings) {
        let (json, members) = (self.json, &self.members[first..]);
        let key = |index: usize| members[index].key.0..members[index].key.1;
        let value = |index: usize| {
            json.part(key(index).end..members.get(index + 1).map_or(closer, |next| next.key.0))
        };
        let mut order = Vec::from_iter(members.iter().map(|member| member.hash).zip(0..));
        order.sort_unstable();
        for alike in order.chunk_by(|a, b| a.0 == b.0).filter(|alike| alike.len() > 1) {
            let mut keys: Vec<_> =
                alike.iter().map(|&(_, index)| (decode(json.part(key(index))), index)).collect();
            keys.sort_unstable();
            for pair in keys.windows(2).filter(|pair| pair[0].0 == pair[1].0) {
                let (earlier, later) = (value(pair[0].1), value(pair[1].1));
                if findings.has(Rule::DuplicateKey) {
                    self.allowance = self.allowance.saturating_sub(earlier.len() + later.len());
                }
                if self.allowance == 0 || !findings.wants(Rule::DuplicateKey) {
                    return findings.give_up(Rule::DuplicateKey);
                }
                if earlier != later && !Tree::new(earlier).equals(&Tree::new(later)) {
                    findings.add(Rule::DuplicateKey, key(pair[1].1));
                }
            }
        }
    }
}

#[inline(always)]
fn may_repeat(members: &[Member]) -> bool {
    let repeats = |index: usize| members[..index].iter().any(|m| m.hash == members[index].hash);
    match members.len() {
        ..=4 => (1..members.len()).any(repeats),
        5..=MOST_FOR_BITS => {
            let mut seen = [0u64; 32];
            members.iter().enumerate().any(|(index, member)| {
                let (word, bit) =
                    (&mut seen[(member.hash >> 59) as usize], 1 << (member.hash >> 53 & 63));
                std::mem::replace(word, *word | bit) & bit != 0 && repeats(index)
            })
        }
        _ => true,
    }
}

/// Samples a key's ends and middle. Keys that collide are compared in full, so this only has to
/// be quick.
#[inline(always)]
fn hash(key: &[u8]) -> u64 {
    let middle = &key[key.len().saturating_sub(8) / 2..];
    let sample = match (key.first_chunk(), middle.first_chunk(), key.last_chunk()) {
        (Some(&first), Some(&middle), Some(&last)) => {
            let word = u64::from_le_bytes;
            word(first) ^ word(middle).rotate_left(21) ^ word(last).rotate_left(43)
        }
        _ => match (key.first_chunk(), key.last_chunk()) {
            (Some(&first), Some(&last)) => {
                u64::from(u32::from_le_bytes(first)) << 32 | u64::from(u32::from_le_bytes(last))
            }
            _ => key.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)),
        },
    };
    sample.wrapping_add(key.len() as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15)
}
