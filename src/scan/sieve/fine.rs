//! The sieve for wide blocks, where the classes of bytes share most of their cost. It can afford
//! longer patterns, and so passes most lines of a file unvisited.

use super::Flags;
use crate::scan::outline::{self, PAIRS};
use crate::scan::strings::Quoted;
use crate::simd::{Block, Few, Mask};

/// What a blank to fill in, or a string that stands for the rest, starts with.
const STARTS: [Few; 2] = [Few::of(b".([<$_"), Few::of(b"{y")];
/// What follows the `<` of a call's markup.
const TAG_STARTS: Few = Few::of(b"pa|/");
/// A string with one of these is not shouted, as `YOUR_KEY` is.
const COMMON_SMALL_LETTERS: Few = Few::of(b"aeiorst");
const CLOSERS: Few = Few::of(b"])>");
/// The escapes that may be the start of a word, as in `C:\new` and `\frac`.
const LETTER_ESCAPES: Few = Few::of(b"ntrf");

pub struct Fine<M> {
    marks: Marks<M>,
    lines: Lines<M>,
    shapes: Shapes<M>,
    past_string: M,
    /// A line may have begun in an earlier block, and not yet come to its words.
    is_in_lines: bool,
}

impl<M: Mask> Fine<M> {
    #[inline(always)]
    pub fn new(empty: M) -> Self {
        Self {
            marks: Marks { shifts: [empty; _], pairs: [empty; _] },
            lines: Lines { shifts: [empty; _], sums: [empty; _] },
            shapes: Shapes { shifts: [empty; _], sums: [empty; _] },
            past_string: empty,
            is_in_lines: false,
        }
    }

    /// A pattern that is skipped keeps an old carry, which can only flag too much.
    #[inline(always)]
    pub fn next(&mut self, block: impl Block<M>, quoted: Quoted<M>) -> Flags<M> {
        let Quoted { quotes, inside, escapes } = quoted;
        let closes = quotes & !inside;
        let mut flags = Flags::none(inside);
        let may_have_lines = escapes.is_some() || quotes.is_empty();
        if std::mem::replace(&mut self.is_in_lines, may_have_lines) || may_have_lines {
            flags = self.lines.next(block, quoted);
        }
        flags.oddities = flags.oddities | self.marks.next(block) & inside;

        // A string that fills a block is a suspect anyway, which spares the patterns for short ones.
        if quotes.is_empty() {
            flags.ends = inside.plus(inside, &mut self.past_string) & closes;
            return flags;
        }
        let (escaping, _) = quoted.escapes_or_none();
        let (within, at_end) = self.shapes.next(block, quoted);
        let flagged = (flags.oddities | escaping | within) & inside;
        flags.ends = (inside.plus(flagged, &mut self.past_string) | at_end) & closes;
        flags
    }
}

/// Masks look only backwards, so an oddity is flagged up to two bytes after its start.
#[inline(always)]
pub fn oddity_start(bytes: &[u8], flagged: usize) -> usize {
    match bytes[..=flagged] {
        [.., 0xF3 | b'=' | b'(' | 0xBD] => flagged,
        [.., b'\\', b'u' | b'b'] | [.., b'<', _] => flagged - 1,
        _ => flagged - 2,
    }
}

/// Finds tags, hidden characters and the [`PAIRS`]. Like the others, it holds what each of its
/// patterns carries from one block into the next.
struct Marks<M> {
    shifts: [M; 3],
    pairs: [M; PAIRS.len()],
}

impl<M: Mask> Marks<M> {
    #[inline(always)]
    fn next(&mut self, block: impl Block<M>) -> M {
        let [after_angle, after_e2, after_e2_80] = &mut self.shifts;
        let tags =
            block.equal(b'<').shift(after_angle) & (block.among(TAG_STARTS) | block.equal(0xEF));
        let overrides = (block.equal(0xE2).shift(after_e2) & block.equal(0x80)).shift(after_e2_80)
            & (block.equal(0xAD) | block.equal(0xAE));
        tags | overrides | block.equal(0xF3) | outline::pair_ends(block, &mut self.pairs)
    }
}

/// Finds what only a string with escapes can hold.
struct Lines<M> {
    shifts: [M; 6],
    sums: [M; 2],
}

impl<M: Mask> Lines<M> {
    #[inline(always)]
    fn next(&mut self, block: impl Block<M>, quoted: Quoted<M>) -> Flags<M> {
        let [after_letter, after_newline, after_slash, after_slashes, after_dot, after_backslash] =
            &mut self.shifts;
        let [past_indent, past_frame] = &mut self.sums;
        let text = quoted.inside & !quoted.quotes;
        let (escaping, escaped) = quoted.escapes_or_none();
        let (dot, slash) = (block.equal(b'.'), block.equal(b'/'));

        let small = block.bit(6) & block.bit(5) & !block.non_ascii();
        let word_escapes = (escaped & block.among(LETTER_ESCAPES)).shift(after_letter)
            & (small | block.digits() | block.equal(b'_'));

        // The backslash of an escape is passed as if it were indentation.
        let indent =
            text & (block.equal(b' ') | block.equal(b'+') | escaping | escaped & block.equal(b't'));
        let newline = escaped & block.equal(b'n');
        let line = indent.plus(newline.shift(after_newline), past_indent) & !indent & text;
        let is_doc =
            (slash.shift(after_slash) & slash).shift(after_slashes) & (slash | block.equal(b'!'));
        // A comment or a note has marks before its words. These classes hold them, and a few more.
        let low_marks = block.bit(5) & !(block.bit(4) | block.bit(6) | block.non_ascii()) & !dot;
        let high_marks = block.folded(b'{') | block.equal(b'<') | block.equal(b';');
        let frame = (low_marks | high_marks) & text & !is_doc;
        let framed = frame.plus(line & frame, past_frame) & !frame & text;
        // A note that code is left out starts with "rest", "existing", "the" or the like.
        let letters = block.folded(b'r')
            | block.folded(b'e')
            | block.folded(b'p')
            | block.folded(b'o')
            | block.folded(b'k')
            | block.folded(b'y')
            | block.folded(b't');
        let notes = framed & (letters | block.non_ascii() | block.digits())
            | line & (block.equal(b'[') | block.equal(0xE2) | escaped & block.equal(b'u'))
            | ((line | framed) & dot).shift(after_dot) & dot
            | (framed & escaping).shift(after_backslash) & block.equal(b'u');

        Flags {
            oddities: escaped & (block.equal(b'u') | block.equal(b'b')) & text,
            word_escapes: word_escapes & text,
            notes: notes & text,
            ..Flags::none(text)
        }
    }
}

/// Finds strings by how they start and end.
struct Shapes<M> {
    shifts: [M; 5],
    sums: [M; 2],
}

impl<M: Mask> Shapes<M> {
    /// Gives bytes within the suspects, and the closing quotes of some more.
    #[inline(always)]
    fn next(&mut self, block: impl Block<M>, quoted: Quoted<M>) -> (M, M) {
        let [after_open, after_space, after_m, after_bar, after_e] = &mut self.shifts;
        let [past_shout, past_trail] = &mut self.sums;
        let text = quoted.inside & !quoted.quotes;
        let (escaping, escaped) = quoted.escapes_or_none();
        let (space, e2) = (block.equal(b' '), block.equal(0xE2));

        let first = (quoted.quotes & quoted.inside).shift(after_open) & text;
        let others = block.equal(b'+') | block.equal(b'Y') | e2;
        let starts = first & (block.among(STARTS[0]) | block.among(STARTS[1]) | others);
        let more =
            (space.shift(after_space) & block.equal(b'm')).shift(after_m) & block.equal(b'o');
        // `<tool_call|>`
        let tokens = block.equal(b'|').shift(after_bar) & block.equal(b'>');

        let capital = block.bit(6) & !block.bit(5) & !block.non_ascii() | block.equal(0xD0);
        let loud = text & !first & !block.among(COMMON_SMALL_LETTERS);
        let shouted = (first & capital).next_past(loud, past_shout);

        // A note ends in a bracket, such as `）` or `】`, or in "truncated".
        let closers = block.among(CLOSERS)
            | block.equal(0x89)
            | block.equal(0x91)
            | block.folded(b'e').shift(after_e) & block.folded(b'd');
        let ellipsis = e2 | block.equal(0x80) | block.equal(0xA6);
        let trail = space | block.equal(b'.') | escaping | escaped & block.equal(b'n') | ellipsis;
        let noted = (closers & text).next_past(trail & text, past_trail);

        (starts | more | tokens, shouted | noted)
    }
}
