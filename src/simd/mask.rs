//! A mask as one long integer. Each back end supplies operations on its 64-bit words, and the
//! carries between words are worked out here.

use std::ops::{BitAnd, BitOr, BitXor, Not};

/// Holding a mask proves that the CPU has its instructions, so new ones come only from old ones.
pub trait Mask:
    Copy + BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self> + Not<Output = Self>
{
    const WORDS: usize;
    /// How many bytes it describes.
    const LEN: usize = 64 * Self::WORDS;
    type Words: AsRef<[u64]> + AsMut<[u64]> + Default + Copy;

    fn words(self) -> Self::Words;
    fn with_words(self, words: Self::Words) -> Self;
    fn with_each_word(self, word: u64) -> Self;
    /// All ones in the words whose bits are set in `chosen`.
    fn with_full_words(self, chosen: u32) -> Self;

    fn words_left(self, by: i32) -> Self;
    fn words_right(self, by: i32) -> Self;
    fn words_plus(self, other: Self) -> Self;
    /// Each word moves one place on, and the first is the last of `before`.
    fn words_after(self, before: Self) -> Self;

    /// A bit for each word: its highest.
    fn tops(self) -> u32;
    /// A bit for each word that is not zero.
    fn busy_words(self) -> u32;

    #[inline(always)]
    fn is_empty(self) -> bool {
        self.busy_words() == 0
    }

    /// Moves every bit one byte on. `before` keeps the mask of the block before.
    #[inline(always)]
    fn shift(self, before: &mut Self) -> Self {
        self.words_left(1) | self.words_after(std::mem::replace(before, self)).words_right(63)
    }

    /// Adds the two and the highest bit of `carry`, which then keeps this sum's own carry.
    #[inline(always)]
    fn plus(self, other: Self, carry: &mut Self) -> Self {
        let sum = self.words_plus(other);
        let mut overflowed = self & other | (self | other) & !sum;
        // A carry seldom meets a word of all ones, so one round is nearly always enough.
        loop {
            let total = sum.words_plus(overflowed.words_after(*carry).words_right(63));
            let passed_on = sum & !total & !overflowed;
            if passed_on.tops() == 0 {
                *carry = overflowed;
                return total;
            }
            overflowed = overflowed | passed_on;
        }
    }

    /// Moves each bit to the next byte that is not in `run`. The two share no bit.
    ///
    /// ```text
    /// text     {   "a":  1}
    /// self     1......1....
    /// run      .111....11..
    /// result   ....1.....1.
    /// ```
    #[inline(always)]
    fn next_past(self, run: Self, carry: &mut Self) -> Self {
        self.plus(self | run, carry) & !run
    }

    #[inline(always)]
    fn prefix_xor(mut self, carry: &mut bool) -> Self {
        for by in [1, 2, 4, 8, 16, 32] {
            self = self ^ self.words_left(by);
        }
        self.join_parities(carry)
    }

    /// Finishes a `prefix_xor` that was taken within each word.
    #[inline(always)]
    fn join_parities(self, carry: &mut bool) -> Self {
        let mut odd = self.tops() << 1 | u32::from(*carry);
        for by in [1, 2, 4, 8] {
            odd ^= if by <= Self::WORDS { odd << by } else { 0 };
        }
        *carry = odd >> Self::WORDS & 1 == 1;
        self ^ self.with_full_words(odd)
    }

    #[inline(always)]
    fn bits(self) -> Bits<Self> {
        Bits { words: self.words(), busy: self.busy_words(), word: 0, base: 0 }
    }

    /// The same as `bits`, for a dense mask. A loop over a list is easier to predict.
    #[inline(always)]
    fn list_bits(self, list: &mut BitList) -> &[u16] {
        let len = list.iter_mut().zip(self.bits()).map(|(slot, bit)| *slot = bit as u16).count();
        &list[..len]
    }

    #[inline(always)]
    fn last_before(self, bit: usize) -> Option<usize> {
        let words = self.words();
        let index = bit / 64 % Self::WORDS;
        match words.as_ref()[index] & ((1 << (bit % 64)) - 1) {
            0 => (self & self.with_full_words((1 << index) - 1)).last_bit(),
            word => Some(64 * index + word.ilog2() as usize),
        }
    }

    #[inline(always)]
    fn last_bit(self) -> Option<usize> {
        let index = self.busy_words().checked_ilog2()? as usize % Self::WORDS;
        Some(64 * index + (self.words().as_ref()[index] | 1).ilog2() as usize)
    }
}

/// The offsets of the bits of the widest mask, with room for a vector to be written past the last.
pub type BitList = [u16; 512 + 32];

/// The offsets of the set bits, lowest first.
pub struct Bits<M: Mask> {
    words: M::Words,
    busy: u32,
    word: u64,
    base: usize,
}

impl<M: Mask> Iterator for Bits<M> {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        if self.word == 0 {
            if self.busy == 0 {
                return None;
            }
            let index = self.busy.trailing_zeros() as usize % M::WORDS;
            self.busy &= self.busy - 1;
            self.word = self.words.as_ref()[index];
            self.base = 64 * index;
        }
        let bit = self.word.trailing_zeros() as usize;
        self.word &= self.word.wrapping_sub(1);
        Some(self.base + bit)
    }
}

/// Defines methods that are always inlined, each as one expression.
macro_rules! inlined {
    ($(fn $name:ident($($parameters:tt)*) -> $output:ty = $body:expr;)*) => {
        $(#[inline(always)] fn $name($($parameters)*) -> $output { $body })*
    };
}
pub(super) use inlined;

impl Mask for u64 {
    const WORDS: usize = 1;
    type Words = [u64; 1];

    inlined! {
        fn words(self) -> [u64; 1] = [self];
        fn with_words(self, words: [u64; 1]) -> u64 = words[0];
        fn with_each_word(self, word: u64) -> u64 = word;
        fn with_full_words(self, chosen: u32) -> u64 = u64::from(chosen & 1).wrapping_neg();
        fn words_left(self, by: i32) -> u64 = self << by;
        fn words_right(self, by: i32) -> u64 = self >> by;
        fn words_plus(self, other: u64) -> u64 = self.wrapping_add(other);
        fn words_after(self, before: u64) -> u64 = before;
        fn tops(self) -> u32 = (self >> 63) as u32;
        fn busy_words(self) -> u32 = (self != 0).into();
    }

    #[inline(always)]
    fn plus(self, other: u64, carry: &mut u64) -> u64 {
        let (sum, overflowed) = self.overflowing_add(other);
        let (total, passed_on) = sum.overflowing_add(*carry >> 63);
        *carry = u64::from(overflowed | passed_on) << 63;
        total
    }
}

/// Like `inlined`, for intrinsics. `self` must prove that the CPU has them.
#[allow(unused_macros)]
macro_rules! intrinsics {
    ($(fn $name:ident($($parameters:tt)*) -> $output:ty = $body:expr;)*) => {
        // SAFETY: each method takes a `self` that exists only where its instructions do.
        $(#[inline(always)] fn $name($($parameters)*) -> $output { unsafe { $body } })*
    };
}
#[allow(unused_imports)]
pub(super) use intrinsics;

/// Gives a vector's wrapper the bit operators, from the intrinsics for and, or and xor.
#[allow(unused_macros)]
macro_rules! operators {
    ($mask:ident, $and:ident, $or:ident, $xor:ident) => {
        operators!($mask: BitAnd bitand $and, BitOr bitor $or, BitXor bitxor $xor);

        impl std::ops::Not for $mask {
            type Output = Self;

            #[inline(always)]
            fn not(self) -> Self {
                self ^ self.with_each_word(u64::MAX)
            }
        }
    };
    ($mask:ident: $($operator:ident $method:ident $intrinsic:ident),*) => {
        $(impl std::ops::$operator for $mask {
            type Output = Self;

            intrinsics! { fn $method(self, other: Self) -> Self = Self($intrinsic(self.0, other.0)); }
        })*
    };
}
#[allow(unused_imports)]
pub(super) use operators;
