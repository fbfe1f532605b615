//! The back end for any CPU, and the reference for the others: 64 bytes in ordinary integers.

use super::mask::inlined;
use super::planes::{Planes, transpose};
use super::{Cpu, Kernel, padded};

#[derive(Clone, Copy)]
struct Portable;

#[inline(never)]
pub fn run<K: Kernel>(kernel: K) -> K::Output {
    kernel.run(Portable)
}

impl Cpu for Portable {
    type Mask = u64;
    type Block = Planes<u64>;
    type Narrow = Self;

    #[inline(always)]
    fn load(self, bytes: &[u8]) -> Planes<u64> {
        let mut spare = None;
        let (words, _) = padded::<64>(bytes, &mut spare).as_chunks();
        Planes::of_columns(transpose(std::array::from_fn(|i| u64::from_le_bytes(words[i])), 8))
    }

    inlined! {
        fn narrow(self) -> Self = self;
        fn empty(self) -> u64 = 0;
    }
}
