//! Checks that each token in a block may follow the one before it.

use super::numbers::Scalars;
use super::strings::Quoted;
use super::{Bookmark, bits, shift, skip};
use crate::grammar::{Container, Expect, Frames};
use crate::simd::{Block, Cpu};

/// What each byte of a block is. Only `quoted` has bits inside strings.
#[derive(Clone, Copy, Default)]
pub struct Marks {
    pub quoted: Quoted,
    space: u64,
    openers: u64,
    closers: u64,
    commas: u64,
    colons: u64,
    scalars: u64,
}

impl Marks {
    #[inline(always)]
    pub fn of(block: impl Block, quoted: Quoted) -> Self {
        let outside = !(quoted.inside | quoted.quotes);
        let space = block.whitespace() & outside;
        let openers = block.folded(b'{') & outside;
        let closers = block.folded(b'}') & outside;
        let commas = block.equal(b',') & outside;
        let colons = block.equal(b':') & outside;
        let scalars = outside & !(space | openers | closers | commas | colons);
        Self { quoted, space, openers, closers, commas, colons, scalars }
    }
}

pub struct Tokens {
    pub frames: Frames,
    full: Frames,
    scalars: Scalars,
    // Each carry is 1 while the token that it waits for lies in a later block.
    item_due: u64,
    value_due: u64,
    key_open: u64,
    colon_due: u64,
    comma_due: u64,
    scalar_open: u64,
}

pub struct Seen {
    pub faults: u64,
    /// Brackets and commas.
    pub landmarks: u64,
    /// The closer after which no JSON container is on top of the frames, if there is one.
    pub exit: u64,
}

impl Tokens {
    #[inline(always)]
    pub fn new(from: Bookmark, room: usize) -> Self {
        let after_value = u64::from(from.expect == Expect::Comma);
        Self {
            frames: from.frames,
            full: Frames::least_with(room),
            scalars: Scalars::default(),
            item_due: 1 - after_value,
            value_due: 0,
            key_open: 0,
            colon_due: 0,
            comma_due: after_value,
            scalar_open: 0,
        }
    }

    #[inline(always)]
    pub fn next(
        &mut self,
        cpu: impl Cpu,
        chunk: &[u8; 64],
        marks: &Marks,
        bytes: &[u8],
        at: usize,
    ) -> Seen {
        let Marks { quoted, space, openers, closers, commas, colons, scalars } = *marks;
        let (in_object, mut faults, exit) = self.match_brackets(chunk, openers, closers);

        let after_scalar_byte = shift(scalars, &mut self.scalar_open);
        if scalars | after_scalar_byte != 0 {
            faults |= self.scalars.faults(
                cpu.load(chunk),
                scalars,
                scalars & !after_scalar_byte,
                bytes,
                at,
            );
        }

        let next_token = |ends: u64, carry: &mut u64| skip(shift(ends, carry), space, carry);
        let items = next_token(openers | commas, &mut self.item_due);
        let values = next_token(colons | commas, &mut self.value_due);
        faults |= (items | values) & (commas | colons) | values & closers;

        let keys = items & in_object & !closers;
        faults |= keys & !(quoted.quotes & quoted.inside);
        let key_starts = keys | std::mem::take(&mut self.key_open);
        let key_ends = skip(key_starts, quoted.inside, &mut self.key_open);
        faults |= next_token(key_ends, &mut self.colon_due) ^ colons;

        let value_ends = quoted.quotes & !quoted.inside & !key_ends | closers;
        let after_values = shift(value_ends, &mut self.comma_due) | after_scalar_byte & !scalars;
        faults |= skip(after_values, space, &mut self.comma_due) & !(commas | closers);

        Seen { faults, landmarks: openers | closers | commas, exit }
    }

    /// Returns the bytes that lie directly in an object, the faulty brackets, and the exit.
    #[inline(always)]
    fn match_brackets(&mut self, chunk: &[u8; 64], openers: u64, closers: u64) -> (u64, u64, u64) {
        let object_mask = |frames: Frames| 0u64.wrapping_sub(frames.in_object().into());
        let mut in_object = object_mask(self.frames);
        for bit in bits(openers | closers) {
            let before = self.frames;
            let container = Container::of_bracket(chunk[bit % 64]);
            let (frames, sound) = if openers >> bit & 1 == 1 {
                (before.push(container), before < self.full)
            } else {
                (before.pop(), before.is_in(container))
            };
            if !sound {
                return (in_object, 1 << bit, 0);
            }
            self.frames = frames;
            if !frames.in_json() {
                return (in_object, 0, 1 << bit);
            }
            in_object ^= (object_mask(before) ^ object_mask(frames)) << bit << 1;
        }
        (in_object, 0, 0)
    }
}
