//! Turns a block of bytes into bit masks, on whichever CPU this is. All `unsafe` in jmend is here.
//!
//! Bit `i` of a mask describes byte `i`. A mask is as wide as the CPU's vectors, so one operation
//! on it covers up to 512 bytes. What the masks mean is safe code in `scan`.

#![allow(unsafe_code)]

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod mask;
#[cfg(all(target_arch = "aarch64", target_endian = "little", target_feature = "neon"))]
mod neon;
mod planes;
mod portable;
#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
mod simd128;

use crate::lazy::Lazy;

pub use mask::{BitList, Mask};

/// Up to this length, one-word masks finish sooner than a wide block can be transposed.
const SHORT: usize = 128;

/// A set of vector instructions. Holding a value proves that the CPU has them.
pub trait Cpu: Copy {
    type Mask: Mask;
    type Block: Block<Self::Mask>;
    /// The same CPU with the blocks that are quickest when only a few classes are needed.
    type Narrow: Cpu;

    fn narrow(self) -> Self::Narrow;

    /// The first `Mask::LEN` of `bytes`, with spaces in place of those that are missing.
    fn load(self, bytes: &[u8]) -> Self::Block;

    fn empty(self) -> Self::Mask;

    /// Each bit becomes the parity of the bits up to and including it, and of `carry`.
    #[inline(always)]
    fn prefix_xor(self, mask: Self::Mask, carry: &mut bool) -> Self::Mask {
        mask.prefix_xor(carry)
    }
}

pub trait Block<M>: Copy {
    fn equal(self, byte: u8) -> M;

    /// The bytes equal to `lower` once bit 5 is set, which also folds `[` into `{`.
    fn folded(self, lower: u8) -> M;

    fn digits(self) -> M;

    fn controls(self) -> M;

    fn among(self, few: Few) -> M;

    fn non_ascii(self) -> M;

    /// The bytes in which this bit is set.
    fn bit(self, index: usize) -> M;
}

/// ASCII bytes that differ in their low four bits, so that each can look itself up in one shuffle.
#[derive(Clone, Copy)]
pub struct Few([u8; 16]);

impl Few {
    pub const fn of(mut bytes: &[u8]) -> Self {
        // A byte that is not ASCII marks a free slot.
        let mut table = [0x80; 16];
        while let [byte, rest @ ..] = bytes {
            assert!(byte.is_ascii() && table[*byte as usize % 16] == 0x80);
            table[*byte as usize % 16] = *byte;
            bytes = rest;
        }
        Self(table)
    }
}

/// Work that is written once and compiled for each CPU. `run` and all that it calls with a mask
/// must be `#[inline(always)]`, or they are compiled without the CPU's instructions.
pub trait Kernel {
    type Output;

    fn run<C: Cpu>(self, cpu: C) -> Self::Output;
}

#[derive(Clone, Copy, Debug)]
pub struct Backend(Choice);

#[derive(Clone, Copy, Debug)]
enum Choice {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2(avx2::Avx2),
    #[cfg(target_arch = "x86_64")]
    Avx512(avx512::Avx512),
    #[cfg(all(target_arch = "aarch64", target_endian = "little", target_feature = "neon"))]
    Neon,
}

impl Backend {
    /// The back ends that this CPU can run, from the portable reference to the fastest.
    pub fn available() -> impl Iterator<Item = Self> {
        let choices = [
            Some(Choice::Portable),
            #[cfg(target_arch = "x86_64")]
            avx2::Avx2::detect().map(Choice::Avx2),
            #[cfg(target_arch = "x86_64")]
            avx512::Avx512::detect().map(Choice::Avx512),
            #[cfg(all(
                target_arch = "aarch64",
                target_endian = "little",
                target_feature = "neon"
            ))]
            Some(Choice::Neon),
        ];
        choices.into_iter().flatten().map(Self)
    }

    #[inline]
    pub fn fastest() -> Self {
        // Unoptimised, a wide kernel needs up to 3 MiB of stack, and a thread has only 2.
        if cfg!(unoptimised) {
            return Self(Choice::Portable);
        }
        static FASTEST: Lazy<Backend> =
            Lazy::new(|| Backend::available().last().unwrap_or(Backend(Choice::Portable)));
        *FASTEST
    }

    /// `len` is how many bytes the kernel may read, which decides only how wide its masks are.
    #[inline]
    pub fn run<K: Kernel>(self, len: usize, kernel: K) -> K::Output {
        let is_short = len <= SHORT;
        match (self.0, is_short) {
            // SIMD128 stands in for the portable one, since each back end adds to the module's size.
            #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
            (Choice::Portable, _) => simd128::run(kernel),
            #[cfg(not(all(target_arch = "wasm32", target_feature = "simd128")))]
            (Choice::Portable, _) => portable::run(kernel),
            #[cfg(target_arch = "x86_64")]
            (Choice::Avx2(cpu), true) => avx2::run(cpu.narrow(), kernel),
            #[cfg(target_arch = "x86_64")]
            (Choice::Avx2(cpu), false) => avx2::run(cpu, kernel),
            #[cfg(target_arch = "x86_64")]
            (Choice::Avx512(cpu), true) => avx512::run(cpu.narrow(), kernel),
            #[cfg(target_arch = "x86_64")]
            (Choice::Avx512(cpu), false) => avx512::run(cpu, kernel),
            #[cfg(all(target_arch = "aarch64", target_endian = "little", target_feature = "neon"))]
            (Choice::Neon, _) => neon::run(kernel),
        }
    }
}

/// `bytes` as text, if they are UTF-8. Short ASCII is told at once, with no loop to mispredict.
#[inline(always)]
pub fn as_text<C: Cpu>(cpu: C, bytes: &[u8]) -> Option<&str> {
    let (first, rest) = bytes.split_at(bytes.len().min(C::Mask::LEN));
    if C::Mask::WORDS == 1
        && rest.len() <= C::Mask::LEN
        && (cpu.load(first).non_ascii() | cpu.load(rest).non_ascii()).is_empty()
    {
        // SAFETY: the two blocks cover `bytes`, and ASCII is UTF-8.
        return Some(unsafe { std::str::from_utf8_unchecked(bytes) });
    }
    simdutf8::basic::from_utf8(bytes).ok()
}

/// The first `N` bytes. If there are fewer, they are copied over the spaces in `spare`.
#[inline(always)]
fn padded<'a, const N: usize>(bytes: &'a [u8], spare: &'a mut Option<[u8; N]>) -> &'a [u8; N] {
    bytes.first_chunk().unwrap_or_else(|| {
        let block = spare.insert([b' '; N]);
        block[..bytes.len()].copy_from_slice(bytes);
        block
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The positions in each class, and in each kind of arithmetic on the digits.
    struct Positions<'a>(&'a [u8]);

    impl Kernel for Positions<'_> {
        type Output = [Vec<usize>; 10];

        #[inline(always)]
        fn run<C: Cpu>(self, cpu: C) -> Self::Output {
            let mut found = Self::Output::default();
            let mut before = cpu.empty();
            let mut parity = false;
            let mut carry = cpu.empty();
            for at in (0..self.0.len()).step_by(C::Mask::LEN) {
                let block = cpu.load(&self.0[at..]);
                let quotes = block.equal(b'"');
                let digits = block.digits();
                let masks = [
                    quotes,
                    digits,
                    block.folded(b'{'),
                    block.among(Few::of(b" \t\n\r")),
                    block.controls(),
                    block.non_ascii(),
                    block.bit(5),
                    digits.shift(&mut before),
                    cpu.prefix_xor(digits, &mut parity),
                    quotes.next_past(digits, &mut carry),
                ];
                for (mask, found) in masks.into_iter().zip(&mut found) {
                    found.extend(mask.bits().map(|bit| at + bit).filter(|&at| at < self.0.len()));
                }
            }
            found
        }
    }

    fn expected(bytes: &[u8]) -> [Vec<usize>; 10] {
        let all = |test: &dyn Fn(usize) -> bool| (0..bytes.len()).filter(|&at| test(at)).collect();
        let is_digit = |byte: &&u8| byte.is_ascii_digit();
        let follows_quote = |at| bytes[..at].iter().rfind(|byte| !is_digit(byte)) == Some(&b'"');
        [
            all(&|at| bytes[at] == b'"'),
            all(&|at| bytes[at].is_ascii_digit()),
            all(&|at| b"[{".contains(&bytes[at])),
            all(&|at| b" \t\r\n".contains(&bytes[at])),
            all(&|at| bytes[at] < b' '),
            all(&|at| !bytes[at].is_ascii()),
            all(&|at| bytes[at] & 0x20 != 0),
            all(&|at| at > 0 && bytes[at - 1].is_ascii_digit()),
            all(&|at| bytes[..=at].iter().filter(is_digit).count() % 2 == 1),
            all(&|at| !bytes[at].is_ascii_digit() && follows_quote(at)),
        ]
    }

    fn check(bytes: &[u8]) {
        let expected = expected(bytes);
        for backend in Backend::available() {
            for len in [0, usize::MAX] {
                assert_eq!(backend.run(len, Positions(bytes)), expected, "{backend:?}, {len}");
            }
        }
    }

    #[test]
    fn every_backend_classifies_every_byte_at_every_position() {
        for first in 0..256 {
            check(&Vec::from_iter((first..2 * first + 512).map(|byte| byte as u8)));
        }
    }

    #[test]
    fn every_backend_carries_across_words_and_blocks() {
        for len in (0..1100).step_by(7) {
            let digits = "7".repeat(len);
            check(format!("{}\"{digits}\"{digits}x", " ".repeat(len % 67)).as_bytes());
        }
    }
}
