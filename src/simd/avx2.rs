//! The AVX2 back end: 256 bytes at a time, or 64 for a short input.
//!
//! Every intrinsic here needs one of the features that `Avx2::detect` checks. An `Avx2` comes
//! only from there, and the other types only from an `Avx2`.

use std::arch::x86_64::*;
use std::mem::transmute;

use super::mask::{inlined, intrinsics, operators};
use super::planes::Planes;
use super::{Block, Cpu, Few, Kernel, Mask, padded};

#[derive(Clone, Copy, Debug)]
pub struct Avx2(());

#[derive(Clone, Copy)]
pub struct Narrow(Avx2);

impl Avx2 {
    pub fn detect() -> Option<Self> {
        let present = is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("lzcnt")
            && is_x86_feature_detected!("popcnt")
            && is_x86_feature_detected!("pclmulqdq");
        present.then_some(Self(()))
    }

    /// Multiplying by all ones, without carries, adds each bit to all that follow it.
    #[inline(always)]
    pub fn prefix_xor_word(self, word: u64, carry: &mut bool) -> u64 {
        // SAFETY: `self` proves PCLMULQDQ.
        let product = unsafe {
            let word = _mm_cvtsi64_si128(word as i64);
            _mm_cvtsi128_si64(_mm_clmulepi64_si128(word, _mm_set1_epi8(-1), 0))
        };
        (product as u64).join_parities(carry)
    }
}

/// The CPUs of this back end, each of which holds an `Avx2`.
pub trait HasAvx2: Cpu {}
impl HasAvx2 for Avx2 {}
impl HasAvx2 for Narrow {}

#[inline]
pub fn run<K: Kernel>(cpu: impl HasAvx2, kernel: K) -> K::Output {
    #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt,pclmulqdq")]
    fn compiled<K: Kernel>(cpu: impl Cpu, kernel: K) -> K::Output {
        kernel.run(cpu)
    }
    // SAFETY: `cpu` proves the features enabled above.
    unsafe { compiled(cpu, kernel) }
}

#[derive(Clone, Copy)]
pub struct Wide(__m256i);

impl Cpu for Avx2 {
    type Mask = Wide;
    type Block = Planes<Wide>;
    type Narrow = Narrow;

    inlined! { fn narrow(self) -> Narrow = Narrow(self); }

    /// Each half of the eight vectors takes 128 bytes. Interleaving them rotates the bits of every
    /// byte's index left by one, so four rounds bring its lowest three to the top.
    #[inline(always)]
    fn load(self, bytes: &[u8]) -> Planes<Wide> {
        let mut spare = None;
        let mut rows = [self.empty(); 8];
        let start = padded::<256>(bytes, &mut spare).as_ptr().cast::<__m128i>();
        // SAFETY: `self` proves AVX2, and the 16 unaligned loads cover exactly the 256 bytes.
        unsafe {
            for (index, row) in rows.iter_mut().enumerate() {
                *row = Wide(_mm256_loadu2_m128i(start.add(index + 8), start.add(index)));
            }
            for _ in 0..4 {
                let old = rows;
                for index in 0..4 {
                    let (first, second) = (old[index].0, old[index + 4].0);
                    rows[2 * index] = Wide(_mm256_unpacklo_epi8(first, second));
                    rows[2 * index + 1] = Wide(_mm256_unpackhi_epi8(first, second));
                }
            }
        }
        Planes::of_columns(rows)
    }

    intrinsics! { fn empty(self) -> Wide = Wide(_mm256_setzero_si256()); }
}

operators!(Wide, _mm256_and_si256, _mm256_or_si256, _mm256_xor_si256);

impl Mask for Wide {
    const WORDS: usize = 4;
    type Words = [u64; 4];

    intrinsics! {
        fn words(self) -> [u64; 4] = transmute::<__m256i, [u64; 4]>(self.0);
        fn with_words(self, words: [u64; 4]) -> Self = Self(transmute::<[u64; 4], __m256i>(words));
        fn with_each_word(self, word: u64) -> Self = Self(_mm256_set1_epi64x(word as i64));
        fn words_left(self, by: i32) -> Self = Self(_mm256_sll_epi64(self.0, _mm_cvtsi32_si128(by)));
        fn words_right(self, by: i32) -> Self = Self(_mm256_srl_epi64(self.0, _mm_cvtsi32_si128(by)));
        fn words_plus(self, other: Self) -> Self = Self(_mm256_add_epi64(self.0, other.0));
        fn words_after(self, before: Self) -> Self =
            Self(_mm256_alignr_epi8(self.0, _mm256_permute2x128_si256(before.0, self.0, 0x21), 8));
        fn tops(self) -> u32 = _mm256_movemask_pd(_mm256_castsi256_pd(self.0)) as u32;
        fn busy_words(self) -> u32 =
            Self(_mm256_cmpeq_epi64(self.0, _mm256_setzero_si256())).tops() ^ 0b1111;
        fn is_empty(self) -> bool = _mm256_testz_si256(self.0, self.0) == 1;
    }

    /// A table is quicker than moving the bits into a vector and spreading them.
    #[inline(always)]
    fn with_full_words(self, chosen: u32) -> Self {
        static FULL: [[u64; 4]; 16] = {
            let mut table = [[0; 4]; 16];
            let mut cell = 0;
            while cell < 64 {
                table[cell / 4][cell % 4] = (((cell / 4) >> (cell % 4)) as u64 & 1).wrapping_neg();
                cell += 1;
            }
            table
        };
        self.with_words(FULL[chosen as usize % 16])
    }
}

#[derive(Clone, Copy)]
pub struct Bytes([__m256i; 2]);

impl Cpu for Narrow {
    type Mask = u64;
    type Block = Bytes;
    type Narrow = Self;

    #[inline(always)]
    fn load(self, bytes: &[u8]) -> Bytes {
        let mut spare = None;
        let start = padded::<64>(bytes, &mut spare).as_ptr().cast::<__m256i>();
        // SAFETY: `self` proves AVX2, and the two unaligned loads cover exactly the 64 bytes.
        unsafe { Bytes([_mm256_loadu_si256(start), _mm256_loadu_si256(start.add(1))]) }
    }

    inlined! {
        fn narrow(self) -> Self = self;
        fn empty(self) -> u64 = 0;
        fn prefix_xor(self, mask: u64, carry: &mut bool) -> u64 = self.0.prefix_xor_word(mask, carry);
    }
}

/// Applies a comparison to both vectors and packs the results. A closure would not inherit the
/// target features.
macro_rules! mask {
    ($block:expr, |$bytes:ident| $test:expr) => {{
        let $bytes = $block.0[0];
        let low = _mm256_movemask_epi8($test) as u32;
        let $bytes = $block.0[1];
        u64::from(low) | u64::from(_mm256_movemask_epi8($test) as u32) << 32
    }};
}

impl Bytes {
    intrinsics! {
        // Moves `low` to the least signed byte, so that one signed comparison tests both ends.
        fn between(self, low: u8, high: u8) -> u64 = {
            let shift = _mm256_set1_epi8(0x80u8.wrapping_sub(low) as i8);
            let bound = _mm256_set1_epi8(0x81u8.wrapping_add(high - low) as i8);
            mask!(self, |bytes| _mm256_cmpgt_epi8(bound, _mm256_add_epi8(bytes, shift)))
        };
    }
}

impl Block<u64> for Bytes {
    inlined! {
        fn digits(self) -> u64 = self.between(b'0', b'9');
        fn controls(self) -> u64 = self.between(0, 0x1F);
    }

    intrinsics! {
        fn equal(self, byte: u8) -> u64 =
            mask!(self, |bytes| _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8(byte as i8)));
        fn bit(self, index: usize) -> u64 =
            mask!(self, |bytes| _mm256_sll_epi16(bytes, _mm_cvtsi32_si128(7 - index as i32)));
        fn folded(self, lower: u8) -> u64 = {
            let fold = _mm256_set1_epi8(0x20);
            let lower = _mm256_set1_epi8(lower as i8);
            mask!(self, |bytes| _mm256_cmpeq_epi8(_mm256_or_si256(bytes, fold), lower))
        };
        fn non_ascii(self) -> u64 = mask!(self, |bytes| bytes);
        fn among(self, few: Few) -> u64 = {
            let table = _mm256_broadcastsi128_si256(transmute::<[u8; 16], __m128i>(few.0));
            mask!(self, |bytes| _mm256_cmpeq_epi8(_mm256_shuffle_epi8(table, bytes), bytes))
        };
    }
}
