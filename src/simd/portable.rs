//! The back end for any CPU: eight bytes at a time in ordinary integers.

use super::{Block, Cpu};

const ONES: u64 = u64::from_ne_bytes([0x01; 8]);
const TOPS: u64 = u64::from_ne_bytes([0x80; 8]);

#[derive(Clone, Copy)]
pub struct Portable;

#[derive(Clone, Copy)]
pub struct Words([u64; 8]);

impl Cpu for Portable {
    type Block = Words;

    #[inline(always)]
    fn load(self, bytes: &[u8; 64]) -> Words {
        let (words, _) = bytes.as_chunks::<8>();
        Words(std::array::from_fn(|i| u64::from_le_bytes(words[i])))
    }

    #[inline(always)]
    fn prefix_xor(self, mask: u64) -> u64 {
        [1, 2, 4, 8, 16, 32].iter().fold(mask, |mask, shift| mask ^ mask << shift)
    }
}

impl Words {
    /// Packs the top bit of each byte that `test` returns.
    #[inline(always)]
    fn mask(self, test: impl Fn(u64) -> u64) -> u64 {
        let pack = |word: u64| (test(word) & TOPS).wrapping_mul(0x0002_0408_1020_4081) >> 56;
        self.0.iter().rev().fold(0, |mask, &word| mask << 8 | pack(word))
    }
}

/// Sets the top bit of each byte in `low..=high`, both ASCII. No sum carries out of its byte.
#[inline(always)]
fn in_range(word: u64, low: u8, high: u8) -> u64 {
    let seven = word & !TOPS;
    let reaches = |bound: u8| seven + ONES * u64::from(0x80 - bound);
    reaches(low) & !reaches(high + 1) & !word
}

impl Block for Words {
    #[inline(always)]
    fn equal(self, byte: u8) -> u64 {
        self.between(byte, byte)
    }

    #[inline(always)]
    fn between(self, low: u8, high: u8) -> u64 {
        self.mask(|word| in_range(word, low, high))
    }

    #[inline(always)]
    fn folded(self, lower: u8) -> u64 {
        self.mask(|word| in_range(word | (ONES * 0x20), lower, lower))
    }

    #[inline(always)]
    fn whitespace(self) -> u64 {
        self.mask(|w| in_range(w, b'\t', b'\n') | in_range(w, b'\r', b'\r') | in_range(w, 32, 32))
    }
}
