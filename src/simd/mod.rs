//! Turns 64 bytes into bit masks, on whichever CPU this is. All `unsafe` in jmend is here.
//!
//! Bit `i` of a mask describes byte `i`. The arithmetic on masks is safe code in `scan`.

#![allow(unsafe_code)]

#[cfg(target_arch = "x86_64")]
mod avx2;
mod portable;

/// A set of vector instructions. Holding a value proves that the CPU has them.
pub trait Cpu: Copy {
    type Block: Block;

    fn load(self, bytes: &[u8; 64]) -> Self::Block;

    /// Each bit becomes the parity of the bits up to and including it.
    fn prefix_xor(self, mask: u64) -> u64;
}

pub trait Block: Copy {
    fn equal(self, byte: u8) -> u64;

    /// The bytes in `low..=high`.
    fn between(self, low: u8, high: u8) -> u64;

    /// The bytes equal to `lower` once bit 5 is set, which also folds `[` into `{`.
    fn folded(self, lower: u8) -> u64;

    fn whitespace(self) -> u64;
}

/// Work that is written once and compiled for each CPU. `run` must be `#[inline(always)]`, or
/// it is compiled without the CPU's instructions.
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
}

impl Backend {
    /// The reference that the others are tested against.
    pub const PORTABLE: Self = Self(Choice::Portable);

    #[inline]
    pub fn fastest() -> Self {
        #[cfg(target_arch = "x86_64")]
        if let Some(cpu) = avx2::Avx2::detect() {
            return Self(Choice::Avx2(cpu));
        }
        Self::PORTABLE
    }

    #[inline]
    pub fn run<K: Kernel>(self, kernel: K) -> K::Output {
        match self.0 {
            Choice::Portable => kernel.run(portable::Portable),
            #[cfg(target_arch = "x86_64")]
            Choice::Avx2(cpu) => cpu.run(kernel),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Masks([u8; 64]);

    impl Kernel for Masks {
        type Output = [u64; 5];

        #[inline(always)]
        fn run<C: Cpu>(self, cpu: C) -> [u64; 5] {
            let block = cpu.load(&self.0);
            let digits = block.between(b'0', b'9');
            let parity = cpu.prefix_xor(digits);
            [block.equal(b'"'), digits, block.folded(b'{'), block.whitespace(), parity]
        }
    }

    #[test]
    fn every_backend_classifies_every_byte_at_every_position() {
        for first in 0..=255u8 {
            let bytes: [u8; 64] = std::array::from_fn(|i| first.wrapping_add(i as u8));
            let mask = |test: &dyn Fn(usize) -> bool| {
                (0..64).fold(0, |mask, i| mask | u64::from(test(i)) << i)
            };
            let expected = [
                mask(&|i| bytes[i] == b'"'),
                mask(&|i| bytes[i].is_ascii_digit()),
                mask(&|i| b"[{".contains(&bytes[i])),
                mask(&|i| b" \t\r\n".contains(&bytes[i])),
                mask(&|i| bytes[..=i].iter().filter(|b| b.is_ascii_digit()).count() % 2 == 1),
            ];
            for backend in [Backend::PORTABLE, Backend::fastest()] {
                assert_eq!(backend.run(Masks(bytes)), expected, "{backend:?} from {first}");
            }
        }
    }
}
