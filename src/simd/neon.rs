//! The NEON back end: 128 bytes at a time. It is compiled only for targets that always have NEON.

use std::arch::aarch64::*;

use super::mask::{inlined, intrinsics, operators};
use super::planes::Planes;
use super::{Cpu, Kernel, Mask, padded};

#[derive(Clone, Copy)]
struct Neon;

#[derive(Clone, Copy)]
struct Wide(uint64x2_t);

#[inline(never)]
pub fn run<K: Kernel>(kernel: K) -> K::Output {
    kernel.run(Neon)
}

impl Cpu for Neon {
    type Mask = Wide;
    type Block = Planes<Wide>;
    type Narrow = Self;

    inlined! { fn narrow(self) -> Self = self; }

    /// Each load deals 64 bytes into four vectors, and parting even from odd makes that eight.
    #[inline(always)]
    fn load(self, bytes: &[u8]) -> Planes<Wide> {
        let mut spare = None;
        let mut columns = [self.empty(); 8];
        let start = padded::<128>(bytes, &mut spare).as_ptr();
        // SAFETY: the target has NEON, and the two loads cover exactly the 128 bytes.
        unsafe {
            let (a, b) = (vld4q_u8(start), vld4q_u8(start.add(64)));
            let pairs = [(a.0, b.0), (a.1, b.1), (a.2, b.2), (a.3, b.3)];
            for (index, (first, second)) in pairs.into_iter().enumerate() {
                columns[index] = Wide(vreinterpretq_u64_u8(vuzp1q_u8(first, second)));
                columns[index + 4] = Wide(vreinterpretq_u64_u8(vuzp2q_u8(first, second)));
            }
        }
        Planes::of_columns(columns)
    }

    intrinsics! { fn empty(self) -> Wide = Wide(vdupq_n_u64(0)); }
}

operators!(Wide, vandq_u64, vorrq_u64, veorq_u64);

impl Mask for Wide {
    const WORDS: usize = 2;
    type Words = [u64; 2];

    intrinsics! {
        fn words(self) -> [u64; 2] = [vgetq_lane_u64(self.0, 0), vgetq_lane_u64(self.0, 1)];
        fn with_words(self, words: [u64; 2]) -> Self =
            Self(vcombine_u64(vcreate_u64(words[0]), vcreate_u64(words[1])));
        fn with_each_word(self, word: u64) -> Self = Self(vdupq_n_u64(word));
        fn with_full_words(self, chosen: u32) -> Self =
            Self(vtstq_u64(vdupq_n_u64(chosen.into()), self.with_words([1, 2]).0));
        fn words_left(self, by: i32) -> Self = Self(vshlq_u64(self.0, vdupq_n_s64(by.into())));
        fn words_right(self, by: i32) -> Self = Self(vshlq_u64(self.0, vdupq_n_s64((-by).into())));
        fn words_plus(self, other: Self) -> Self = Self(vaddq_u64(self.0, other.0));
        fn words_after(self, before: Self) -> Self = Self(vextq_u64(before.0, self.0, 1));
        fn tops(self) -> u32 =
            vaddvq_u64(vandq_u64(vcltzq_s64(vreinterpretq_s64_u64(self.0)), self.with_words([1, 2]).0)) as u32;
        fn busy_words(self) -> u32 =
            vaddvq_u64(vandq_u64(vtstq_u64(self.0, self.0), self.with_words([1, 2]).0)) as u32;
    }
}
