//! Finds the strings in a block and checks what is in them.

use super::bits;
use crate::grammar::strict_escape;
use crate::simd::{Block, Cpu};

#[derive(Default)]
pub struct Strings {
    /// 1 if the block's first byte follows an escaping backslash.
    escaped: u64,
    /// All ones if the block starts inside a string.
    inside: u64,
    /// Escapes before here are checked, such as the second half of a surrogate pair.
    checked_until: usize,
}

#[derive(Clone, Copy, Default)]
pub struct Quoted {
    /// The quotes that open and close strings.
    pub quotes: u64,
    /// Each string with its opening quote and without its closing one.
    pub inside: u64,
    pub faults: u64,
}

impl Strings {
    #[inline(always)]
    pub fn next<C: Cpu>(&mut self, cpu: C, block: C::Block, bytes: &[u8], at: usize) -> Quoted {
        let backslashes = block.equal(b'\\');
        let mut quotes = block.equal(b'"');
        let mut faults = 0;
        if backslashes | self.escaped != 0 {
            let escaped = self.escaped(backslashes);
            let common = quotes | backslashes | block.equal(b'n') | block.equal(b't');
            for bit in bits(escaped & !common) {
                let backslash = at + bit - 1;
                if backslash >= self.checked_until {
                    match strict_escape(&bytes[backslash..]) {
                        Some(len) => self.checked_until = backslash + len,
                        None => faults |= 1 << bit,
                    }
                }
            }
            quotes &= !escaped;
        }
        let inside = cpu.prefix_xor(quotes) ^ self.inside;
        self.inside = 0u64.wrapping_sub(inside >> 63);
        Quoted { quotes, inside, faults: faults | block.between(0, 0x1F) & inside }
    }

    /// The bytes that follow an escaping backslash. In a run of backslashes, those that escape
    /// stand at the same parity as the first; an addition finds the runs that start on even bits.
    ///
    /// ```text
    /// text       \\\"a\\"
    /// even runs  111.....
    /// escaping   1.1..1..
    /// escaped    .1.1..1.
    /// ```
    #[inline(always)]
    fn escaped(&mut self, backslashes: u64) -> u64 {
        const EVEN: u64 = 0x5555_5555_5555_5555;
        let runs = backslashes & !self.escaped;
        let starts = runs & !(runs << 1);
        let even_runs = runs & !runs.wrapping_add(starts & EVEN);
        let escaping = runs & (even_runs ^ !EVEN);
        super::shift(escaping, &mut self.escaped)
    }
}
