//! Checks strict JSON and shows a visitor its keys in the same pass. Of the other strings, it shows
//! only those in which the masks find something that could be a finding.

use std::ops::Range;

use super::outline::PAIRS;
use super::strings::Quoted;
use super::{Scanner, Visitor, enter, outline};
use crate::simd::{self, Backend, Block, Cpu, Few, Kernel, Mask};

/// What a blank to fill in, or a string that stands for the rest, starts with.
const STARTS: [Few; 2] = [Few::of(b".([<$_"), Few::of(b"+\\y")];
/// What a comment or a note has before its words.
const FRAMES: [Few; 2] = [Few::of(b"/#<!-;(%* "), Few::of(b"{'")];
/// What follows the `<` of a call's markup.
const TAG_STARTS: Few = Few::of(b"pa|/");
/// After a capital, these may be part of `YOUR_KEY`, `XXX` or `YYYY`.
const SHOUTS: Few = Few::of(b"_XY");
const CLOSERS: Few = Few::of(b"])>");
const NOTE_LETTERS: [Few; 2] = [Few::of(b"repokyt"), Few::of(b"REPOKYT")];

pub trait Sifter: Visitor {
    /// Every key, in order with the brackets of objects. None holds an escape or a tag.
    fn key(&mut self, span: Range<usize>);

    /// A string or a key that may be a finding. It comes after its oddities.
    fn suspect(&mut self, span: Range<usize>);

    /// A line of a string whose words, at or just before `at`, may say that something is left out.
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
        let mut scanner = Scanner::new(cpu, from, self.max_depth);
        let mut sieve = Sieve::new(cpu.empty());
        let (mut key_start, mut string_start) = (None, 0);
        let mut list = [0; _];
        sifter.bracket(from.pos - 1);
        while scanner.at < bytes.len() {
            let at = scanner.at;
            let block = cpu.load(&bytes[at..]);
            let (quoted, seen, fault) = scanner.check::<C, false>(cpu, block, bytes);
            if fault.is_some_and(|at| at < bytes.len())
                || seen.exit.is_some_and(|exit| exit + 1 < bytes.len())
            {
                return None;
            }
            // On a narrow block, the sieve costs more than looking at each string.
            if C::Mask::WORDS == 1 {
                for bit in outline::marks(block, quoted).bits() {
                    outline::visit(&mut sifter, bytes[at + bit], at + bit, &mut key_start);
                }
                match seen.exit {
                    Some(_) => return J::is_clear(&mut sifter).then_some(json),
                    None => continue,
                }
            }
            let is_in_long_key = key_start.is_some() && quoted.quotes.is_empty();
            if is_in_long_key || !(seen.keys & (block.equal(b'\\') | block.equal(b'<'))).is_empty()
            {
                return None;
            }
            let marks = seen.key_quotes | seen.brackets & block.bit(5);
            if !marks.is_empty() {
                show_keys(&mut sifter, marks.list_bits(&mut list), (bytes, at), &mut key_start);
            }

            for bit in sieve.joined_numbers(block, seen.commas).bits() {
                sifter.joined_numbers(at + bit - 1);
            }

            let opens = quoted.quotes & quoted.inside;
            let Flags { oddities, notes, ends } = sieve.next(block, quoted, seen.keys);
            for bit in (oddities | notes | ends).bits() {
                match (ends.has(bit), notes.has(bit)) {
                    (true, _) => {
                        let start = opens.last_before(bit).map_or(string_start, |bit| at + bit);
                        sifter.suspect(start..at + bit + 1);
                    }
                    (false, is_note) => {
                        if is_note {
                            sifter.note(at + bit);
                        }
                        if oddities.has(bit) {
                            sifter.oddity(oddity_start(bytes, at + bit));
                        }
                    }
                }
            }
            if seen.exit.is_some() {
                return J::is_clear(&mut sifter).then_some(json);
            }
            string_start = opens.last_bit().map_or(string_start, |bit| at + bit);
        }
        None
    }
}

/// `start` is where the current key opened.
#[inline(always)]
fn show_keys(
    sifter: &mut impl Sifter,
    marks: &[u16],
    (bytes, at): (&[u8], usize),
    start: &mut Option<usize>,
) {
    let mut marks = marks.iter().map(|&bit| usize::from(bit));
    while let Some(opening) = start.take().or_else(|| marks.next().map(|bit| at + bit)) {
        if bytes[opening] != b'"' {
            sifter.bracket(opening);
        } else if let Some(bit) = marks.next() {
            sifter.key(opening..at + bit + 1);
        } else {
            *start = Some(opening);
            break;
        }
    }
}

/// Masks look only backwards, so an oddity is flagged up to two bytes after its start.
#[inline(always)]
fn oddity_start(bytes: &[u8], flagged: usize) -> usize {
    match bytes[..=flagged] {
        [.., 0xF3 | b'=' | b'(' | 0xBD] => flagged,
        [.., b'\\', b'u' | b'b'] | [.., b'<', _] => flagged - 1,
        _ => flagged - 2,
    }
}

struct Flags<M> {
    oddities: M,
    notes: M,
    /// The closing quotes of the suspects.
    ends: M,
}

/// What each pattern carries from one block into the next.
struct Sieve<M> {
    shifts: [M; 15],
    sums: [M; 4],
    pairs: [M; PAIRS.len()],
    numbers: [M; 4],
}

impl<M: Mask> Sieve<M> {
    #[inline(always)]
    fn new(empty: M) -> Self {
        Self { shifts: [empty; _], sums: [empty; _], pairs: [empty; _], numbers: [empty; _] }
    }

    /// The digit after each such comma. One after a fraction splits no number.
    #[inline(always)]
    fn joined_numbers(&mut self, block: impl Block<M>, commas: M) -> M {
        let [after_dot, past_fraction, after_digit, after_comma] = &mut self.numbers;
        let digits = block.digits();
        let fraction_ends = digits.plus(block.equal(b'.').shift(after_dot) & digits, past_fraction);
        (commas & digits.shift(after_digit) & !fraction_ends).shift(after_comma) & digits
    }

    #[inline(always)]
    fn next(&mut self, block: impl Block<M>, quoted: Quoted<M>, keys: M) -> Flags<M> {
        let Quoted { quotes, inside, escapes } = quoted;
        let (opens, closes, text) = (quotes & inside, quotes & !inside, inside & !quotes);
        let (escaping, escaped) = escapes.unwrap_or((quotes & !quotes, quotes & !quotes));
        let [
            after_open,
            after_angle,
            after_e2,
            after_e2_80,
            after_space,
            after_m,
            after_e,
            after_capital,
            after_low_line,
            after_letter,
            after_n,
            after_slash,
            after_slashes,
            after_note_escape,
            after_note_dot,
        ] = &mut self.shifts;
        let [past_trail, past_indent, past_frame, past_string] = &mut self.sums;
        let (space, dot, e2, slash) =
            (block.equal(b' '), block.equal(b'.'), block.equal(0xE2), block.equal(b'/'));
        let ascii_high = block.bit(6) & !block.non_ascii();
        let (lower, upper) = (ascii_high & block.bit(5), ascii_high & !block.bit(5));
        let newline = escaped & block.equal(b'n');

        let tags = (block.equal(b'<') & text).shift(after_angle)
            & (block.among(TAG_STARTS) | block.equal(0xEF));
        let hidden = (e2.shift(after_e2) & block.equal(0x80)).shift(after_e2_80)
            & (block.equal(0xAD) | block.equal(0xAE));
        let controls = escaped
            & (block.equal(b'n') | block.equal(b't') | block.equal(b'r') | block.equal(b'f'));
        let oddities = text
            & (tags
                | hidden
                | block.equal(0xF3)
                | outline::pair_ends(block, &mut self.pairs)
                | escaped & (block.equal(b'u') | block.equal(b'b'))
                | controls.shift(after_letter) & (lower | block.digits() | block.equal(b'_')));

        let indent = text & (space | block.equal(b'+') | escaping | escaped & block.equal(b't'));
        // The backslash of an escape is passed as if it were indentation.
        let line =
            indent.plus((newline | opens & !keys).shift(after_n), past_indent) & !indent & text;
        let is_doc =
            (slash.shift(after_slash) & slash).shift(after_slashes) & (slash | block.equal(b'!'));
        let frame =
            (block.among(FRAMES[0]) | block.among(FRAMES[1]) | block.equal(b'[')) & text & !is_doc;
        let framed = frame.plus(line & frame, past_frame) & !frame & text;
        // A note that code is left out starts with "rest", "existing", "the" or the like.
        let letters = block.among(NOTE_LETTERS[0]) | block.among(NOTE_LETTERS[1]);
        let notes = text
            & (framed & (letters | block.non_ascii() | block.digits())
                | line & (block.equal(b'[') | e2 | escaped & block.equal(b'u'))
                | ((line | framed) & dot).shift(after_note_dot) & dot
                | (framed & escaping).shift(after_note_escape) & block.equal(b'u'));

        // A string that fills a block is a suspect anyway, which spares the patterns for short ones.
        if quotes.is_empty() {
            return Flags { oddities, notes, ends: inside.plus(inside, past_string) & closes };
        }
        let first = opens.shift(after_open) & text;
        let starts = first
            & (block.among(STARTS[0])
                | block.among(STARTS[1])
                | block.equal(b'{')
                | block.equal(b'Y')
                | e2);
        let more =
            (space.shift(after_space) & block.equal(b'm')).shift(after_m) & block.equal(b'o');
        let shouts = (upper & !escaping | block.non_ascii()).shift(after_capital)
            & block.among(SHOUTS)
            | block.equal(b'_').shift(after_low_line) & upper;
        let closers = block.among(CLOSERS)
            | block.equal(0x89)
            | block.equal(0x91)
            | block.folded(b'e').shift(after_e) & block.folded(b'd');
        let trail =
            (space | dot | escaping | newline | e2 | block.equal(0x80) | block.equal(0xA6)) & text;
        let closing = (closers & text).next_past(trail, past_trail) & closes;

        let flagged = (oddities | starts | more | shouts) & inside;
        Flags { oddities, notes, ends: inside.plus(flagged, past_string) & closes | closing }
    }
}
