//! Skips over strict JSON a block at a time, checking the whole grammar with mask arithmetic.
//!
//! Only brackets and literals are visited one by one. The scan never repairs and never says what
//! is wrong: it stops at the last bracket or comma before a fault, and `grammar` takes over. Every
//! position that it returns is exact, so none depends on how wide the CPU's blocks are.

mod numbers;
mod outline;
mod sieve;
mod strings;
mod tokens;

pub use outline::{Visitor, outline};
pub use sieve::{Job, Sifter, sift};

use crate::grammar::{Container, Expect, Frames};
use crate::simd::{self, Backend, Block, Cpu, Kernel, Mask};
use crate::text::{count, is_space, skip_back};

/// Checkpoints are at least this far apart.
pub const CHECKPOINT_GAP: usize = 2048;
/// Every block length divides this. Checkpoints are taken, and long strings skipped, by strides.
const STRIDE: usize = 512;

/// A place between tokens where no comma, key or colon is waiting for its value.
#[derive(Clone, Copy, Debug)]
pub struct Bookmark {
    pub pos: usize,
    pub frames: Frames,
    /// `FirstKey`, `FirstElement` or `Comma`.
    pub expect: Expect,
}

pub struct Scanned {
    pub reached: Bookmark,
    /// The last two checkpoints, the older first. Each is the start, if the scan took fewer.
    pub checkpoints: [Bookmark; 2],
    /// The first fault, or where the scan ended without one.
    pub stopped_at: usize,
}

/// `bytes` must be UTF-8 from the bookmark on. `room` is how many frames may be open.
#[inline]
pub fn scan(backend: Backend, bytes: &[u8], from: Bookmark, room: usize) -> Scanned {
    backend.run(bytes.len().saturating_sub(from.pos), Scan { bytes, from, room })
}

/// `bytes` as text, if they are one strict array or object. `None` may also mean that it nests deeply.
#[inline]
pub fn strict(backend: Backend, bytes: &[u8], max_depth: usize) -> Option<&str> {
    backend.run(bytes.len(), Strict { bytes, max_depth })
}

struct Strict<'a> {
    bytes: &'a [u8],
    max_depth: usize,
}

impl<'a> Kernel for Strict<'a> {
    type Output = Option<&'a str>;

    #[inline(always)]
    fn run<C: Cpu>(self, cpu: C) -> Option<&'a str> {
        let (bytes, from) = enter(self.bytes, self.max_depth)?;
        let mut scanner = Scanner::new(cpu, from, self.max_depth);
        while scanner.at < bytes.len() {
            let (seen, fault) = scanner.next(cpu, bytes);
            if fault.is_some_and(|at| at < bytes.len()) {
                break;
            }
            if let Some(exit) = seen.exit {
                return if exit + 1 == bytes.len() { simd::as_text(cpu, self.bytes) } else { None };
            }
        }
        None
    }
}

/// The bytes up to the last closer, and the place after the first opener.
#[inline(always)]
fn enter(bytes: &[u8], max_depth: usize) -> Option<(&[u8], Bookmark)> {
    let bytes = skip_back(bytes, is_space);
    let start = count(bytes, is_space);
    let (container, expect) = match bytes[start..] {
        [b'{', .., b'}'] if max_depth > 0 => (Container::Object, Expect::FirstKey),
        [b'[', .., b']'] if max_depth > 0 => (Container::Array, Expect::FirstElement),
        _ => return None,
    };
    Some((bytes, Bookmark { pos: start + 1, frames: Frames::EMPTY.push(container), expect }))
}

struct Scan<'a> {
    bytes: &'a [u8],
    from: Bookmark,
    room: usize,
}

/// A bracket or a comma, and the frames after it.
type Landmark = Option<(usize, Frames)>;

impl Kernel for Scan<'_> {
    type Output = Scanned;

    #[inline(always)]
    fn run<C: Cpu>(self, cpu: C) -> Scanned {
        let Self { bytes, from, room } = self;
        let mut scanner = Scanner::new(cpu, from, room);
        let mut last: Landmark = None;
        let mut checkpoints: [Landmark; 2] = [None; 2];
        let mut next_checkpoint = from.pos + CHECKPOINT_GAP;
        let mut stopped_at = bytes.len();
        while scanner.at < bytes.len() {
            let at = scanner.at;
            if let Some((pos, _)) = last
                && pos >= next_checkpoint
                && (at - from.pos).is_multiple_of(STRIDE)
            {
                checkpoints = [checkpoints[1], last];
                next_checkpoint = pos + CHECKPOINT_GAP;
            }
            let mut frames = scanner.tokens.frames;
            let (seen, fault) = scanner.next(cpu, bytes);
            let landmarks = seen.brackets | seen.commas;
            if seen.exit.is_none() && fault.is_none() {
                if let Some(bit) = landmarks.last_bit() {
                    last = Some((at + bit, scanner.tokens.frames));
                }
                continue;
            }
            // The scan ends in this block, so its landmarks are gone through again up to that place.
            let after_exit = seen.exit.map_or(stopped_at, |exit| exit + 1);
            stopped_at = fault.map_or(after_exit, |fault| fault.min(after_exit));
            for pos in landmarks.bits().map(|bit| at + bit).take_while(|&pos| pos < stopped_at) {
                if bytes[pos] != b',' {
                    frames = tokens::after_bracket(frames, bytes[pos]);
                }
                last = Some((pos, frames));
            }
            break;
        }

        let bookmark = |landmark: Landmark| {
            let Some((pos, frames)) = landmark else { return from };
            let (pos, expect) = match bytes[pos] {
                b'{' => (pos + 1, Expect::FirstKey),
                b'[' => (pos + 1, Expect::FirstElement),
                b',' => (pos, Expect::Comma),
                _ => (pos + 1, Expect::Comma),
            };
            Bookmark { pos, frames, expect }
        };
        Scanned {
            reached: bookmark(last),
            checkpoints: [bookmark(checkpoints[0]), bookmark(checkpoints[1])],
            stopped_at,
        }
    }
}

/// All that one block carries into the next.
struct Scanner<M> {
    start: usize,
    at: usize,
    strings: strings::Strings<M>,
    tokens: tokens::Tokens<M>,
}

impl<M: Mask> Scanner<M> {
    #[inline(always)]
    fn new(cpu: impl Cpu<Mask = M>, from: Bookmark, room: usize) -> Self {
        let strings = strings::Strings::new(cpu.empty());
        let tokens = tokens::Tokens::new(cpu.empty(), from, room);
        Self { start: from.pos, at: from.pos, strings, tokens }
    }

    /// Checks the next block, and also returns the position of its first fault.
    #[inline(always)]
    fn next(&mut self, cpu: impl Cpu<Mask = M>, bytes: &[u8]) -> (tokens::Seen<M>, Option<usize>) {
        let (_, seen, fault) = self.check::<_, true>(cpu, cpu.load(&bytes[self.at..]), bytes);
        (seen, fault)
    }

    /// Like `next`, for a block that is loaded. With `SKIPS`, the plain middle of a long string is passed.
    #[inline(always)]
    fn check<C: Cpu<Mask = M>, const SKIPS: bool>(
        &mut self,
        cpu: C,
        block: C::Block,
        bytes: &[u8],
    ) -> (strings::Quoted<M>, tokens::Seen<M>, Option<usize>) {
        let at = self.at;
        self.at += M::LEN;
        let quoted = self.strings.next(cpu, block);
        let mut faults = Faults { mask: block.controls() & quoted.inside, first: usize::MAX };
        if let Some((_, escaped)) = quoted.escapes {
            faults.add_at(self.strings.wrong_escape(block, escaped, bytes, at));
        }
        let seen = if quoted.is_within_one_string() {
            if SKIPS && (self.at - self.start).is_multiple_of(STRIDE) && self.at < bytes.len() {
                // A block is always left, so that every width comes to the last checkpoint.
                let most = &bytes[..bytes.len() - 1];
                self.at = self.strings.skip_text(cpu.narrow(), most, self.at);
            }
            let none = cpu.empty();
            tokens::Seen { brackets: none, commas: none, keys: none, key_quotes: none, exit: None }
        } else {
            self.tokens.next(cpu, block, quoted, bytes, at, &mut faults)
        };
        if !faults.mask.is_empty() {
            faults.add_at(faults.mask.bits().next().map(|bit| at + bit));
        }
        (quoted, seen, (faults.first != usize::MAX).then_some(faults.first))
    }
}

/// The faults in a block. Only the first is sure to be real.
struct Faults<M> {
    mask: M,
    first: usize,
}

impl<M: Mask> Faults<M> {
    #[inline(always)]
    fn add(&mut self, mask: M) {
        self.mask = self.mask | mask;
    }

    #[inline(always)]
    fn add_at(&mut self, pos: Option<usize>) {
        self.first = self.first.min(pos.unwrap_or(usize::MAX));
    }
}
