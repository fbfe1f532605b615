//! Skips over strict JSON 64 bytes at a time, checking the whole grammar with mask arithmetic.
//!
//! Only brackets and literals are visited one by one. The scan never repairs and never says what
//! is wrong: it stops at the last block it could vouch for, and `grammar` takes over from there.
//! UTF-8 is not checked here; the caller passes only text that is valid.

mod numbers;
mod strings;
mod tokens;

use crate::grammar::{Container, Expect, Frames};
use crate::simd::{Backend, Cpu, Kernel};
use crate::text::is_space;
use tokens::Marks;

/// How many blocks are classified at a time.
const BATCH: usize = 8;

/// A place between tokens where no comma, key or colon is waiting for its value.
#[derive(Clone, Copy, Debug)]
pub struct Bookmark {
    pub pos: usize,
    pub frames: Frames,
    /// `FirstKey`, `FirstElement` or `Comma`.
    pub expect: Expect,
}

pub struct Scan<'a> {
    pub bytes: &'a [u8],
    pub from: Bookmark,
    /// The scan returns at its first bookmark past here.
    pub pause: usize,
    /// How many frames may be open.
    pub room: usize,
}

pub struct Scanned {
    pub reached: Bookmark,
    /// Scanning again before this position would only stop at the same place.
    pub stalled_until: usize,
}

/// Whether `bytes` is one strict array or object. `false` may also mean that it nests deeply.
#[inline]
pub fn is_strict(backend: Backend, bytes: &[u8], max_depth: usize) -> bool {
    let start = bytes.iter().position(|&byte| !is_space(byte)).unwrap_or(0);
    let (container, expect) = match bytes.get(start) {
        Some(b'{') if max_depth > 0 => (Container::Object, Expect::FirstKey),
        Some(b'[') if max_depth > 0 => (Container::Array, Expect::FirstElement),
        _ => return false,
    };
    let from = Bookmark { pos: start + 1, frames: Frames::EMPTY.push(container), expect };
    let end = backend.run(Scan { bytes, from, pause: usize::MAX, room: max_depth }).reached;
    end.frames.is_empty() && bytes[end.pos..].iter().all(|&byte| is_space(byte))
}

impl Kernel for Scan<'_> {
    type Output = Scanned;

    #[inline(always)]
    fn run<C: Cpu>(self, cpu: C) -> Scanned {
        let Self { bytes, from, pause, room } = self;
        let mut strings = strings::Strings::default();
        let mut tokens = tokens::Tokens::new(from, room);
        let mut frames = from.frames;
        // The last bracket or comma in a sound block, as the block's start and a mask.
        let mut landmark = (0, 0u64);
        let mut at = from.pos;
        let mut padded = [b' '; 64];

        let mut batch = [Marks::default(); BATCH];

        let stalled_until = 'scan: loop {
            let rest = bytes.get(at..).unwrap_or_default();
            let chunks = match rest.as_chunks() {
                ([], []) => break at,
                ([], tail) => {
                    padded[..tail.len()].copy_from_slice(tail);
                    std::slice::from_ref(&padded)
                }
                (chunks, _) => &chunks[..chunks.len().min(BATCH)],
            };
            // Classifying a batch first means that a mispredicted branch below finds its masks
            // ready, instead of waiting for the vector unit again.
            for (index, (chunk, marks)) in chunks.iter().zip(&mut batch).enumerate() {
                let block = cpu.load(chunk);
                *marks = Marks::of(block, strings.next(cpu, block, bytes, at + 64 * index));
            }
            for (chunk, marks) in chunks.iter().zip(&batch) {
                let mut faults = marks.quoted.faults;
                if marks.quoted.inside & !marks.quoted.quotes != u64::MAX {
                    let seen = tokens.next(cpu, chunk, marks, bytes, at);
                    faults |= seen.faults;
                    if seen.exit != 0 {
                        if faults & (seen.exit ^ (seen.exit - 1)) != 0 {
                            break 'scan at + 64;
                        }
                        (landmark, frames) = ((at, seen.exit), tokens.frames);
                        break 'scan at;
                    }
                    if faults == 0 && seen.landmarks != 0 {
                        (landmark, frames) = ((at, seen.landmarks), tokens.frames);
                    }
                }
                at += 64;
                if faults != 0 {
                    break 'scan at;
                }
            }
            if landmark.0 >= pause {
                break landmark.0;
            }
        };

        let Some(bit) = landmark.1.checked_ilog2() else {
            return Scanned { reached: from, stalled_until };
        };
        let last = landmark.0 + bit as usize;
        let (pos, expect) = match bytes[last] {
            b'{' => (last + 1, Expect::FirstKey),
            b'[' => (last + 1, Expect::FirstElement),
            b',' => (last, Expect::Comma),
            _ => (last + 1, Expect::Comma),
        };
        Scanned { reached: Bookmark { pos, frames, expect }, stalled_until }
    }
}

/// Moves every bit one byte on, taking the first from the block before.
#[inline(always)]
fn shift(mask: u64, carry: &mut u64) -> u64 {
    mask << 1 | std::mem::replace(carry, mask >> 63)
}

/// Moves each bit of `starts` to the first byte at or after it that is not in `run`.
/// A bit that leaves the block is added to `carry`.
///
/// ```text
/// text     {   "a":  1}
/// run      .111....11..
/// starts   .1......1...
/// result   ....1.....1.
/// ```
#[inline(always)]
fn skip(starts: u64, run: u64, carry: &mut u64) -> u64 {
    let (sum, overflow) = starts.overflowing_add(run);
    *carry |= u64::from(overflow);
    sum & !run
}

/// The offsets of the set bits, lowest first.
#[inline(always)]
pub fn bits(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        bit
    })
}
