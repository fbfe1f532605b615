//! Finds the strings in a block and checks their escapes.

use super::STRIDE;
use crate::grammar::strict_escape;
use crate::simd::{Block, Cpu, Few, Mask};

const USUAL_ESCAPES: Few = Few::of(b"\"\\/nt");

/// What a string that crosses the edge of a block carries into the next.
pub struct Strings<M> {
    escaping: M,
    inside: bool,
    /// Escapes before here are checked, such as the second half of a surrogate pair.
    checked_until: usize,
}

#[derive(Clone, Copy)]
pub struct Quoted<M> {
    /// The quotes that open and close strings.
    pub quotes: M,
    /// Each string with its opening quote and without its closing one.
    pub inside: M,
    /// The backslashes that escape and the bytes that they escape, if there are any.
    pub escapes: Option<(M, M)>,
}

impl<M: Mask> Quoted<M> {
    #[inline(always)]
    pub fn is_within_one_string(self) -> bool {
        (!self.inside | self.quotes).is_empty()
    }

    #[inline(always)]
    pub fn escapes_or_none(self) -> (M, M) {
        let none = self.quotes.with_each_word(0);
        self.escapes.unwrap_or((none, none))
    }
}

impl<M: Mask> Strings<M> {
    #[inline(always)]
    pub fn new(empty: M) -> Self {
        Self { escaping: empty, inside: false, checked_until: 0 }
    }

    #[inline(always)]
    pub fn next<C: Cpu<Mask = M>>(&mut self, cpu: C, block: C::Block) -> Quoted<M> {
        let escapes = self.escapes(cpu, block.equal(b'\\'));
        let mut quotes = block.equal(b'"');
        if let Some((_, escaped)) = escapes {
            quotes = quotes & !escaped;
        }
        Quoted { quotes, inside: cpu.prefix_xor(quotes, &mut self.inside), escapes }
    }

    #[inline(always)]
    fn escapes(&mut self, cpu: impl Cpu<Mask = M>, backslashes: M) -> Option<(M, M)> {
        let first = cpu.empty().shift(&mut { self.escaping });
        if (backslashes | first).is_empty() {
            return None;
        }
        Some(escapes(cpu, backslashes, &mut self.escaping))
    }

    /// From `at`, inside a string, passes whole strides that hold only text and usual escapes.
    /// Returns where the first other one starts.
    #[inline(always)]
    pub fn skip_text(&mut self, cpu: impl Cpu, bytes: &[u8], mut at: usize) -> usize {
        let mut is_escaping = self.escaping.tops() >> (M::WORDS - 1) == 1;
        while let Some(stride) = bytes[at..].first_chunk()
            && let Some(ends_escaping) = pass_plain_text(cpu, stride, is_escaping)
        {
            at += STRIDE;
            is_escaping = ends_escaping;
        }
        self.escaping = self.escaping.with_each_word(u64::from(is_escaping) << 63);
        at
    }

    /// The position of the first `escaped` byte that makes no JSON escape.
    #[inline(always)]
    pub fn wrong_escape(
        &mut self,
        block: impl Block<M>,
        escaped: M,
        bytes: &[u8],
        at: usize,
    ) -> Option<usize> {
        for bit in (escaped & !block.among(USUAL_ESCAPES)).bits() {
            let backslash = at + bit - 1;
            if backslash >= self.checked_until {
                let Some(len) = strict_escape(&bytes[backslash..]) else { return Some(at + bit) };
                self.checked_until = backslash + len;
            }
        }
        None
    }
}

/// The backslashes that escape, and the bytes that they escape. In a run, the former stand at the
/// same parity as the first; an addition finds the runs that start on even bits.
///
/// ```text
/// text       \\\"a\\"
/// even runs  111.....
/// escaping   1.1..1..
/// escaped    .1.1..1.
/// ```
#[inline(always)]
fn escapes<M: Mask>(cpu: impl Cpu<Mask = M>, backslashes: M, before: &mut M) -> (M, M) {
    let even = backslashes.with_each_word(0x5555_5555_5555_5555);
    let runs = backslashes & !cpu.empty().shift(&mut { *before });
    let starts = runs & !runs.shift(&mut cpu.empty());
    let even_runs = runs & !runs.plus(starts & even, &mut cpu.empty());
    let escaping = runs & (even_runs ^ !even);
    (escaping, escaping.shift(before))
}

/// If a string goes on through all of `stride` with no fault, whether that ends in half an escape.
#[inline(always)]
fn pass_plain_text<C: Cpu>(cpu: C, stride: &[u8; STRIDE], is_escaping: bool) -> Option<bool> {
    let mut before = cpu.empty().with_each_word(u64::from(is_escaping) << 63);
    let mut others = cpu.empty();
    for at in (0..STRIDE).step_by(C::Mask::LEN) {
        let block = cpu.load(&stride[at..at + C::Mask::LEN]);
        let (_, escaped) = escapes(cpu, block.equal(b'\\'), &mut before);
        others = others
            | escaped & !block.among(USUAL_ESCAPES)
            | block.equal(b'"') & !escaped
            | block.controls();
    }
    others.is_empty().then_some(before.tops() >> (C::Mask::WORDS - 1) == 1)
}
