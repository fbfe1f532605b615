//! The AVX2 back end: a block is two 32-byte vectors.
//!
//! Every intrinsic here needs one of the features that `Avx2::detect` checks. An `Avx2` comes
//! only from there, and `Vectors` only from an `Avx2`.

use std::arch::x86_64::*;

use super::{Block, Cpu, Kernel};

#[derive(Clone, Copy, Debug)]
pub struct Avx2(());

#[derive(Clone, Copy)]
pub struct Vectors([__m256i; 2]);

impl Avx2 {
    #[inline]
    pub fn detect() -> Option<Self> {
        let present = is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("lzcnt")
            && is_x86_feature_detected!("pclmulqdq");
        present.then_some(Self(()))
    }

    #[inline]
    pub fn run<K: Kernel>(self, kernel: K) -> K::Output {
        #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,pclmulqdq")]
        fn compiled<K: Kernel>(cpu: Avx2, kernel: K) -> K::Output {
            kernel.run(cpu)
        }
        // SAFETY: `self` proves that the CPU has the features enabled above.
        unsafe { compiled(self, kernel) }
    }
}

impl Cpu for Avx2 {
    type Block = Vectors;

    #[inline(always)]
    fn load(self, bytes: &[u8; 64]) -> Vectors {
        let start = bytes.as_ptr().cast::<__m256i>();
        // SAFETY: `self` proves AVX2, and the two unaligned loads cover exactly `bytes`.
        unsafe { Vectors([_mm256_loadu_si256(start), _mm256_loadu_si256(start.add(1))]) }
    }

    #[inline(always)]
    fn prefix_xor(self, mask: u64) -> u64 {
        // SAFETY: `self` proves PCLMULQDQ.
        unsafe {
            let product =
                _mm_clmulepi64_si128(_mm_cvtsi64_si128(mask as i64), _mm_set1_epi8(-1), 0);
            _mm_cvtsi128_si64(product) as u64
        }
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

impl Block for Vectors {
    #[inline(always)]
    fn equal(self, byte: u8) -> u64 {
        // SAFETY: `self` proves AVX2.
        unsafe { mask!(self, |bytes| _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8(byte as i8))) }
    }

    #[inline(always)]
    fn between(self, low: u8, high: u8) -> u64 {
        // SAFETY: `self` proves AVX2.
        unsafe {
            // Moves `low` to the least signed byte, so that one signed comparison tests both ends.
            let shift = _mm256_set1_epi8(0x80u8.wrapping_sub(low) as i8);
            let bound = _mm256_set1_epi8(0x81u8.wrapping_add(high - low) as i8);
            mask!(self, |bytes| _mm256_cmpgt_epi8(bound, _mm256_add_epi8(bytes, shift)))
        }
    }

    #[inline(always)]
    fn folded(self, lower: u8) -> u64 {
        // SAFETY: `self` proves AVX2.
        unsafe {
            let (fold, lower) = (_mm256_set1_epi8(0x20), _mm256_set1_epi8(lower as i8));
            mask!(self, |bytes| _mm256_cmpeq_epi8(_mm256_or_si256(bytes, fold), lower))
        }
    }

    #[inline(always)]
    fn whitespace(self) -> u64 {
        // SAFETY: `self` proves AVX2.
        unsafe {
            // The four spaces differ in their low four bits, so each looks itself up.
            let table = _mm_setr_epi8(32, 0, 0, 0, 0, 0, 0, 0, 0, 9, 10, 0, 0, 13, 0, 0);
            let table = _mm256_broadcastsi128_si256(table);
            mask!(self, |bytes| _mm256_cmpeq_epi8(_mm256_shuffle_epi8(table, bytes), bytes))
        }
    }
}
