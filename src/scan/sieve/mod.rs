//! Checks strict JSON and shows a visitor its keys in the same pass. Of the other strings, it shows
//! only those in which the masks find something that could be a finding.

mod coarse;
mod fine;
mod visits;

use std::ops::Range;

use super::{Scanner, Visitor, enter};
use crate::simd::{self, Backend, Block, Cpu, Kernel, Mask};
use coarse::Coarse;
use fine::Fine;
use visits::Visits;

pub trait Sifter: Visitor {
    /// Every key, in order with the brackets of objects. None holds an escape or a tag.
    fn key(&mut self, span: Range<usize>);

    /// A string or a key that may be a finding. It comes after its oddities.
    fn suspect(&mut self, span: Range<usize>);

    /// An escape that may be the start of a word, as in `C:\new`.
    fn word_escape(&mut self, at: usize);

    /// A later line of a string whose words, at or just before `at`, may say that something is left out.
    fn note(&mut self, at: usize);

    /// A comma with a whole number directly before it, and a digit after it.
    fn joined_numbers(&mut self, at: usize);
}

/// `bytes` as text, if they may be one strict array or object.
#[inline]
pub fn sift<'a, S: Sifter>(
    backend: Backend,
    bytes: &'a [u8],
    max_depth: usize,
    job: impl Job<'a, Sifter = S>,
) -> Option<&'a str> {
    backend.run(bytes.len(), Sift { bytes, max_depth, job })
}

/// Makes the visitor once the bytes are known to be text, and asks it at the end.
pub trait Job<'a> {
    type Sifter: Sifter;

    fn start(self, json: &'a str) -> Self::Sifter;

    fn is_clear(sifter: &mut Self::Sifter) -> bool;
}

struct Sift<'a, J> {
    bytes: &'a [u8],
    max_depth: usize,
    job: J,
}

impl<'a, J: Job<'a>> Kernel for Sift<'a, J> {
    type Output = Option<&'a str>;

    #[inline(always)]
    fn run<C: Cpu>(self, cpu: C) -> Option<&'a str> {
        let (bytes, from) = enter(self.bytes, self.max_depth)?;
        let json = simd::as_text(cpu, self.bytes)?;
        let mut sifter = self.job.start(json);
        let mut sieve = Sieve::new(cpu, Scanner::new(cpu, from, self.max_depth));
        let mut visits = Visits::new(bytes);
        let mut list = [0; _];
        sifter.bracket(from.pos - 1);
        loop {
            let marked = sieve.next(cpu, bytes)?;
            visits.show(&mut sifter, &marked, &mut list)?;
            if marked.is_last {
                return J::is_clear(&mut sifter).then_some(json);
            }
        }
    }
}

/// All that one block's masks carry into the next.
struct Sieve<M> {
    scanner: Scanner<M>,
    coarse: Coarse<M>,
    fine: Fine<M>,
    numbers: JoinedNumbers<M>,
}

/// A block that is strict JSON, with the places in it that call for a visit.
struct Marked<M> {
    at: usize,
    is_last: bool,
    /// `None` for a block that lies within one string.
    structure: Option<Structure<M>>,
    flags: Flags<M>,
}

struct Structure<M> {
    /// The quotes of keys, and the brackets of objects.
    members: M,
    joined_numbers: M,
    opening_quotes: M,
}

impl<M: Mask> Sieve<M> {
    #[inline(always)]
    fn new(cpu: impl Cpu<Mask = M>, scanner: Scanner<M>) -> Self {
        let empty = cpu.empty();
        let numbers = JoinedNumbers([empty; _]);
        Self { scanner, coarse: Coarse::new(empty), fine: Fine::new(empty), numbers }
    }

    /// `None` at a fault, or at a key with an escape or a tag.
    #[inline(always)]
    fn next<C: Cpu<Mask = M>>(&mut self, cpu: C, bytes: &[u8]) -> Option<Marked<M>> {
        let at = self.scanner.at;
        if at >= bytes.len() {
            return None;
        }
        let block = cpu.load(&bytes[at..]);
        let (quoted, seen, fault) = self.scanner.check::<C, false>(cpu, block, bytes);
        if fault.is_some_and(|at| at < bytes.len())
            || seen.exit.is_some_and(|exit| exit + 1 < bytes.len())
        {
            return None;
        }
        let mut structure = None;
        if !quoted.is_within_one_string() {
            if !(seen.keys & (block.equal(b'\\') | block.equal(b'<'))).is_empty() {
                return None;
            }
            structure = Some(Structure {
                // Braces have bit 5, and square brackets do not.
                members: seen.key_quotes | seen.brackets & block.bit(5),
                joined_numbers: self.numbers.next(block, seen.commas),
                opening_quotes: quoted.quotes & quoted.inside,
            });
        }
        let flags = if M::WORDS == 1 {
            self.coarse.next(block, quoted)
        } else {
            self.fine.next(block, quoted)
        };
        Some(Marked { at, is_last: seen.exit.is_some(), structure, flags })
    }
}

/// What a sieve has found in one block. Each is for the method of [`Sifter`] with its name.
#[derive(Clone, Copy)]
struct Flags<M> {
    oddities: M,
    /// The byte after each such escape.
    word_escapes: M,
    notes: M,
    /// The closing quotes of the suspects.
    ends: M,
}

impl<M: Mask> Flags<M> {
    /// It takes `any` mask, since a new one can come only from another.
    #[inline(always)]
    fn none(any: M) -> Self {
        let empty = any.with_each_word(0);
        Self { oddities: empty, word_escapes: empty, notes: empty, ends: empty }
    }
}

/// What the pattern carries from one block into the next.
struct JoinedNumbers<M>([M; 4]);

impl<M: Mask> JoinedNumbers<M> {
    /// The digit after each comma that follows a digit. One after a fraction splits no number.
    #[inline(always)]
    fn next(&mut self, block: impl Block<M>, commas: M) -> M {
        let [after_dot, past_fraction, after_digit, after_comma] = &mut self.0;
        let digits = block.digits();
        let fraction_ends = digits.plus(block.equal(b'.').shift(after_dot) & digits, past_fraction);
        (commas & digits.shift(after_digit) & !fraction_ends).shift(after_comma) & digits
    }
}
