//! Checks the numbers and literals in a block.

use super::{bits, shift, skip};
use crate::simd::Block;
use crate::text::is_space;

/// What a number that crosses the edge of a block carries into the next.
#[derive(Default)]
pub struct Scalars {
    number_open: u64,
    after_minus: u64,
    after_zero: u64,
    after_point: u64,
    fraction_open: u64,
}

impl Scalars {
    /// `scalars` are the bytes outside strings that are neither space nor punctuation.
    #[inline(always)]
    pub fn faults(
        &mut self,
        block: impl Block,
        scalars: u64,
        starts: u64,
        bytes: &[u8],
        at: usize,
    ) -> u64 {
        let digits = block.between(b'0', b'9') & scalars;
        let minus = block.equal(b'-') & starts;
        let number_starts = starts & (digits | minus);
        let (sum, overflow) = scalars.overflowing_add(number_starts | self.number_open);
        self.number_open = overflow.into();
        let numbers = scalars & !sum;
        let points = block.equal(b'.') & numbers;

        let after_minus = shift(minus, &mut self.after_minus);
        let after_point = shift(points, &mut self.after_point);
        let mut faults = (after_minus | after_point) & !digits;
        let leading_zeros = block.equal(b'0') & (number_starts | after_minus);
        faults |= shift(leading_zeros, &mut self.after_zero) & digits;
        let fractions = after_point | std::mem::take(&mut self.fraction_open);
        faults |= skip(fractions, digits, &mut self.fraction_open) & points;

        for bit in bits(numbers & !(digits | points | minus)) {
            faults |= u64::from(!is_in_exponent(bytes, at + bit)) << bit;
        }
        for bit in bits(starts & !number_starts) {
            faults |= u64::from(!is_literal(&bytes[at + bit..])) << bit;
        }
        faults
    }
}

/// Whether the byte at `at` is the `e` of a sound exponent, or its sign.
fn is_in_exponent(bytes: &[u8], at: usize) -> bool {
    match &bytes[at..] {
        [b'e' | b'E', b'+' | b'-', rest @ ..] | [b'e' | b'E', rest @ ..] => {
            let digits = rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
            digits > 0 && ends_scalar(&rest[digits..])
        }
        [b'+' | b'-', ..] => matches!(bytes[..at], [.., b'e' | b'E']),
        _ => false,
    }
}

#[inline(always)]
fn is_literal(rest: &[u8]) -> bool {
    match rest.first_chunk() {
        Some(b"true" | b"null") => ends_scalar(&rest[4..]),
        Some(b"fals") => rest.get(4) == Some(&b'e') && ends_scalar(&rest[5..]),
        _ => false,
    }
}

#[inline(always)]
fn ends_scalar(rest: &[u8]) -> bool {
    rest.first().is_some_and(|&byte| matches!(byte, b',' | b'}' | b']') || is_space(byte))
}
