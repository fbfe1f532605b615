//! The WebAssembly back end: 64 bytes in four vectors, compared directly. A module that has these
//! instructions does not load where they are missing, so there is nothing to detect.

use std::arch::wasm32::*;

use super::mask::inlined;
use super::{Block, Cpu, Few, Kernel, padded};

#[derive(Clone, Copy)]
struct Simd128;

#[derive(Clone, Copy)]
struct Vectors([v128; 4]);

#[inline(never)]
pub fn run<K: Kernel>(kernel: K) -> K::Output {
    kernel.run(Simd128)
}

impl Cpu for Simd128 {
    type Mask = u64;
    type Block = Vectors;
    type Narrow = Self;

    #[inline(always)]
    fn load(self, bytes: &[u8]) -> Vectors {
        let mut spare = None;
        let start = padded::<64>(bytes, &mut spare).as_ptr().cast::<[v128; 4]>();
        // SAFETY: the read covers exactly the 64 bytes, and any bits are a `v128`.
        Vectors(unsafe { start.read_unaligned() })
    }

    inlined! {
        fn narrow(self) -> Self = self;
        fn empty(self) -> u64 = 0;
    }
}

impl Vectors {
    /// The highest bit of each byte, after `test`.
    #[inline(always)]
    fn mask(self, test: impl Fn(v128) -> v128) -> u64 {
        let part = |index: usize| u64::from(u8x16_bitmask(test(self.0[index]))) << (16 * index);
        part(0) | part(1) | part(2) | part(3)
    }
}

impl Block<u64> for Vectors {
    inlined! {
        fn equal(self, byte: u8) -> u64 = self.mask(|bytes| u8x16_eq(bytes, u8x16_splat(byte)));
        fn folded(self, lower: u8) -> u64 =
            self.mask(|bytes| u8x16_eq(v128_or(bytes, u8x16_splat(0x20)), u8x16_splat(lower)));
        fn digits(self) -> u64 =
            self.mask(|bytes| u8x16_lt(u8x16_sub(bytes, u8x16_splat(b'0')), u8x16_splat(10)));
        fn controls(self) -> u64 = self.mask(|bytes| u8x16_lt(bytes, u8x16_splat(b' ')));
        fn non_ascii(self) -> u64 = self.mask(|bytes| bytes);
        fn bit(self, index: usize) -> u64 = self.mask(|bytes| u8x16_shl(bytes, 7 - index as u32));
    }

    #[inline(always)]
    fn among(self, Few(table): Few) -> u64 {
        let table = u128::from_le_bytes(table);
        let table = u64x2(table as u64, (table >> 64) as u64);
        // A byte that is not ASCII keeps its highest bit, and so looks up zero.
        self.mask(|bytes| u8x16_eq(u8x16_swizzle(table, v128_and(bytes, u8x16_splat(0x8F))), bytes))
    }
}
