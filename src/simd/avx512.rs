//! The AVX-512 back end, for Ice Lake, Zen 4 and later: 512 bytes at a time, or 64 for a short input.
//!
//! Every intrinsic here needs one of the features that `Avx512::detect` checks. An `Avx512` comes
//! only from there, and the other types only from an `Avx512`.

use std::arch::x86_64::*;
use std::mem::transmute;

use super::avx2::Avx2;
use super::mask::{BitList, inlined, intrinsics, operators};
use super::planes::Planes;
use super::{Block, Cpu, Few, Kernel, Mask};

#[derive(Clone, Copy, Debug)]
pub struct Avx512(Avx2);

#[derive(Clone, Copy)]
pub struct Narrow(Avx512);

impl Avx512 {
    pub fn detect() -> Option<Self> {
        let present = is_x86_feature_detected!("avx512f")
            && is_x86_feature_detected!("avx512bw")
            && is_x86_feature_detected!("avx512dq")
            && is_x86_feature_detected!("avx512vl")
            && is_x86_feature_detected!("avx512vbmi")
            && is_x86_feature_detected!("avx512vbmi2")
            && is_x86_feature_detected!("vpclmulqdq")
            && is_x86_feature_detected!("gfni");
        Avx2::detect().filter(|_| present).map(Self)
    }

    /// The 64 bytes from `at`, with spaces in place of those past the end.
    #[inline(always)]
    fn vector(self, bytes: &[u8], at: usize) -> __m512i {
        let rest = &bytes[at.min(bytes.len())..];
        // SAFETY: `self` proves AVX-512 and BMI2. The load reads only the bytes in `present`,
        // which are in `rest`.
        unsafe {
            let present = _bzhi_u64(u64::MAX, rest.len().min(64) as u32);
            _mm512_mask_loadu_epi8(_mm512_set1_epi8(b' ' as i8), present, rest.as_ptr().cast())
        }
    }
}

/// The CPUs of this back end, each of which holds an `Avx512`.
pub trait HasAvx512: Cpu {}
impl HasAvx512 for Avx512 {}
impl HasAvx512 for Narrow {}

#[inline]
pub fn run<K: Kernel>(cpu: impl HasAvx512, kernel: K) -> K::Output {
    #[target_feature(enable = "avx512f,avx512bw,avx512dq,avx512vl,avx512vbmi,avx512vbmi2")]
    #[target_feature(enable = "vpclmulqdq,gfni,bmi1,bmi2,lzcnt,popcnt")]
    fn compiled<K: Kernel>(cpu: impl Cpu, kernel: K) -> K::Output {
        kernel.run(cpu)
    }
    // SAFETY: `cpu` proves the features enabled above.
    unsafe { compiled(cpu, kernel) }
}

#[derive(Clone, Copy)]
pub struct Wide(__m512i);

/// The bytes `first`, `first + step` and so on, for use as indexes.
const fn indexes(first: i8, step: i8) -> __m512i {
    let mut indexes = [0; 64];
    let mut at = 0;
    while at < 64 {
        indexes[at] = first + step * at as i8;
        at += 1;
    }
    // SAFETY: any 64 bytes are a vector.
    unsafe { transmute::<[i8; 64], __m512i>(indexes) }
}

impl Cpu for Avx512 {
    type Mask = Wide;
    type Block = Planes<Wide>;
    type Narrow = Narrow;

    inlined! { fn narrow(self) -> Narrow = Narrow(self); }

    /// The affine instruction transposes the bits of each eight bytes, which it reads in reverse.
    /// Three rounds of parting even bytes from odd ones then gather each plane.
    #[inline(always)]
    fn load(self, bytes: &[u8]) -> Planes<Wide> {
        let mut rows = [self.empty(); 8];
        // SAFETY: `self` proves every feature used, and the plain loads lie in `block`.
        unsafe {
            if let Some(block) = bytes.first_chunk::<512>() {
                for (index, row) in rows.iter_mut().enumerate() {
                    *row = Wide(_mm512_loadu_si512(block.as_ptr().add(64 * index).cast()));
                }
            } else {
                for (index, row) in rows.iter_mut().enumerate() {
                    *row = Wide(self.vector(bytes, 64 * index));
                }
            }
            let reverse = _mm512_xor_si512(const { indexes(0, 1) }, _mm512_set1_epi8(7));
            let each_bit = _mm512_set1_epi64(0x8040_2010_0804_0201_u64 as i64);
            for row in &mut rows {
                let reversed = _mm512_shuffle_epi8(row.0, reverse);
                *row = Wide(_mm512_gf2p8affine_epi64_epi8(each_bit, reversed, 0));
            }
            let (even, odd) = const { (indexes(0, 2), indexes(1, 2)) };
            for _ in 0..3 {
                let old = rows;
                for index in 0..4 {
                    let (first, second) = (old[2 * index].0, old[2 * index + 1].0);
                    rows[index] = Wide(_mm512_permutex2var_epi8(first, even, second));
                    rows[index + 4] = Wide(_mm512_permutex2var_epi8(first, odd, second));
                }
            }
        }
        Planes(rows)
    }

    intrinsics! {
        fn empty(self) -> Wide = Wide(_mm512_setzero_si512());
        fn prefix_xor(self, mask: Wide, carry: &mut bool) -> Wide = {
            let ones = _mm512_set1_epi8(-1);
            let even = _mm512_clmulepi64_epi128(mask.0, ones, 0);
            let odd = _mm512_clmulepi64_epi128(mask.0, ones, 1);
            Wide(_mm512_unpacklo_epi64(even, odd)).join_parities(carry)
        };
    }
}

operators!(Wide, _mm512_and_si512, _mm512_or_si512, _mm512_xor_si512);

impl Mask for Wide {
    const WORDS: usize = 8;
    type Words = [u64; 8];

    intrinsics! {
        fn words(self) -> [u64; 8] = transmute::<__m512i, [u64; 8]>(self.0);
        fn with_words(self, words: [u64; 8]) -> Self = Self(transmute::<[u64; 8], __m512i>(words));
        fn with_each_word(self, word: u64) -> Self = Self(_mm512_set1_epi64(word as i64));
        fn with_full_words(self, chosen: u32) -> Self = Self(_mm512_movm_epi64(chosen as u8));
        fn words_left(self, by: i32) -> Self = Self(_mm512_sll_epi64(self.0, _mm_cvtsi32_si128(by)));
        fn words_right(self, by: i32) -> Self = Self(_mm512_srl_epi64(self.0, _mm_cvtsi32_si128(by)));
        fn words_plus(self, other: Self) -> Self = Self(_mm512_add_epi64(self.0, other.0));
        fn words_after(self, before: Self) -> Self = Self(_mm512_alignr_epi64(self.0, before.0, 7));
        fn tops(self) -> u32 = _mm512_movepi64_mask(self.0).into();
        fn busy_words(self) -> u32 = _mm512_test_epi64_mask(self.0, self.0).into();
    }

    #[inline(always)]
    fn list_bits(self, list: &mut BitList) -> &[u16] {
        let mut len = 0;
        // SAFETY: `self` proves VBMI2, and each store covers exactly the 32 slots that it is given.
        unsafe {
            let mut offsets = _mm512_cvtepu8_epi16(_mm512_castsi512_si256(const { indexes(0, 1) }));
            for half in transmute::<__m512i, [u32; 16]>(self.0) {
                let slots = list[len..len + 32].as_mut_ptr();
                _mm512_storeu_si512(slots.cast(), _mm512_maskz_compress_epi16(half, offsets));
                offsets = _mm512_add_epi16(offsets, _mm512_set1_epi16(32));
                len += half.count_ones() as usize;
            }
        }
        &list[..len]
    }
}

#[derive(Clone, Copy)]
pub struct Bytes(__m512i);

impl Cpu for Narrow {
    type Mask = u64;
    type Block = Bytes;
    type Narrow = Self;

    inlined! {
        fn load(self, bytes: &[u8]) -> Bytes = Bytes(self.0.vector(bytes, 0));
        fn narrow(self) -> Self = self;
        fn empty(self) -> u64 = 0;
        fn prefix_xor(self, mask: u64, carry: &mut bool) -> u64 = self.0.0.prefix_xor_word(mask, carry);
    }
}

impl Block<u64> for Bytes {
    intrinsics! {
        fn equal(self, byte: u8) -> u64 = _mm512_cmpeq_epi8_mask(self.0, _mm512_set1_epi8(byte as i8));
        fn folded(self, lower: u8) -> u64 =
            Self(_mm512_or_si512(self.0, _mm512_set1_epi8(0x20))).equal(lower);
        fn digits(self) -> u64 = {
            let value = _mm512_sub_epi8(self.0, _mm512_set1_epi8(b'0' as i8));
            _mm512_cmplt_epu8_mask(value, _mm512_set1_epi8(10))
        };
        fn controls(self) -> u64 = _mm512_cmplt_epu8_mask(self.0, _mm512_set1_epi8(0x20));
        fn non_ascii(self) -> u64 = _mm512_movepi8_mask(self.0);
        fn bit(self, index: usize) -> u64 = _mm512_test_epi8_mask(self.0, _mm512_set1_epi8(1 << index));
        fn among(self, few: Few) -> u64 = {
            let table = _mm512_broadcast_i32x4(transmute::<[u8; 16], __m128i>(few.0));
            _mm512_cmpeq_epi8_mask(_mm512_shuffle_epi8(table, self.0), self.0)
        };
    }
}
