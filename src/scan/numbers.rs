//! Checks the numbers and literals in a block.

use super::Faults;
use crate::simd::{Block, Mask};
use crate::text::is_space;

/// What a number that crosses the edge of a block carries into the next.
pub struct Scalars<M> {
    minus: M,
    signs_and_points: M,
    leading_zeros: M,
    number_open: M,
    fraction_open: M,
}

impl<M: Mask> Scalars<M> {
    #[inline(always)]
    pub fn new(empty: M) -> Self {
        Self {
            minus: empty,
            signs_and_points: empty,
            leading_zeros: empty,
            number_open: empty,
            fraction_open: empty,
        }
    }

    /// `scalars` are the bytes outside strings that are neither space nor punctuation, and `starts`
    /// the first of each run of them. The block is at `at` in `bytes`.
    #[inline(always)]
    pub fn check(
        &mut self,
        block: impl Block<M>,
        scalars: M,
        starts: M,
        bytes: &[u8],
        at: usize,
        faults: &mut Faults<M>,
    ) {
        let digits = block.digits() & scalars;
        let minus = block.equal(b'-') & starts;
        let number_starts = starts & (digits | minus);
        let numbers = scalars & !scalars.plus(number_starts, &mut self.number_open);
        let points = block.equal(b'.') & numbers;

        // `-x` or `1.x`
        faults.add((minus | points).shift(&mut self.signs_and_points) & !digits);
        // `01` or `-01`
        let leading_zeros = block.equal(b'0') & (number_starts | minus.shift(&mut self.minus));
        faults.add(leading_zeros.shift(&mut self.leading_zeros) & digits);
        // `1.2.3`
        faults.add(points.next_past(digits, &mut self.fraction_open) & points);

        let mut exponents = (numbers & !(digits | points | minus)).bits().map(|bit| at + bit);
        faults.add_at(exponents.find(|&at| !is_in_exponent(bytes, at)));
        for bit in (starts & !number_starts).bits() {
            if !is_literal(&bytes[at + bit..]) {
                return faults.add_at(Some(at + bit));
            }
        }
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

/// Which literal comes next is hard to predict, so this does not branch on it.
#[inline(always)]
fn is_literal(rest: &[u8]) -> bool {
    let is_false = rest.first() == Some(&b'f');
    let Some((word, after)) = rest[usize::from(is_false)..].split_first_chunk() else {
        return false;
    };
    let is_short = (word == b"true") | (word == b"null");
    (is_false & (word == b"alse") | !is_false & is_short) && ends_scalar(after)
}

/// Setting bit 5 folds `]` into `}`.
#[inline(always)]
fn ends_scalar(rest: &[u8]) -> bool {
    rest.first().is_some_and(|&byte| byte == b',' || is_space(byte) || byte | 0x20 == b'}')
}
