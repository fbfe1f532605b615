//! The sieve for wide blocks, where the classes of bytes share most of their cost. It can afford
//! longer patterns, and so passes most lines of a file unvisited.

use super::Flags;
use crate::scan::outline::{self, PAIRS};
use crate::scan::strings::Quoted;
use crate::simd::{Block, Few, Mask};
use crate::text::utf8::{
    CYRILLIC_START, ELLIPSIS, FULL_WIDTH_PAREN_END, FULL_WIDTH_START, LEFT_TO_RIGHT_OVERRIDE,
    LENTICULAR_END, PUNCTUATION_START, REPLACEMENT_END, RIGHT_TO_LEFT_OVERRIDE,
    TAG_CHARACTER_START,
};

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
        let was_in_lines = std::mem::replace(&mut self.is_in_lines, may_have_lines);
        if was_in_lines || may_have_lines {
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
        [.., TAG_CHARACTER_START | b'=' | b'(' | REPLACEMENT_END] => flagged,
        [.., b'\\', b'u' | b'b'] | [.., b'<', _] => flagged - 1,
        _ => flagged - 2,
    }
}

/// Finds tags, hidden characters and the [`PAIRS`]. Like `Lines` and `Shapes`, it holds what
/// each of its patterns carries from one block into the next.
struct Marks<M> {
    shifts: [M; 3],
    pairs: [M; PAIRS.len()],
}

impl<M: Mask> Marks<M> {
    #[inline(always)]
    fn next(&mut self, block: impl Block<M>) -> M {
        let [after_angle, after_first_byte, after_second_byte] = &mut self.shifts;
        let tags = block.equal(b'<').shift(after_angle)
            & (block.among(TAG_STARTS) | block.equal(FULL_WIDTH_START));
        let first_byte = block.equal(LEFT_TO_RIGHT_OVERRIDE[0]);
        let second_byte =
            first_byte.shift(after_first_byte) & block.equal(LEFT_TO_RIGHT_OVERRIDE[1]);
        let overrides = second_byte.shift(after_second_byte)
            & (block.equal(LEFT_TO_RIGHT_OVERRIDE[2]) | block.equal(RIGHT_TO_LEFT_OVERRIDE[2]));
        let hidden = overrides | block.equal(TAG_CHARACTER_START);
        tags | hidden | outline::pair_ends(block, &mut self.pairs)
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
        let dot = block.equal(b'.');
        let slash = block.equal(b'/');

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
        let unframed_starts =
            block.equal(b'[') | block.equal(PUNCTUATION_START) | escaped & block.equal(b'u');
        let notes = framed & (letters | block.non_ascii() | block.digits())
            | line & unframed_starts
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
        let space = block.equal(b' ');
        let punctuation = block.equal(PUNCTUATION_START);

        let first = (quoted.quotes & quoted.inside).shift(after_open) & text;
        let others = block.equal(b'+') | block.equal(b'Y') | punctuation;
        let starts = first & (block.among(STARTS[0]) | block.among(STARTS[1]) | others);
        // `and 5 more`
        let more =
            (space.shift(after_space) & block.equal(b'm')).shift(after_m) & block.equal(b'o');
        // `<tool_call|>`
        let tokens = block.equal(b'|').shift(after_bar) & block.equal(b'>');

        let capital =
            block.bit(6) & !block.bit(5) & !block.non_ascii() | block.equal(CYRILLIC_START);
        let loud = text & !first & !block.among(COMMON_SMALL_LETTERS);
        let shouted = (first & capital).next_past(loud, past_shout);

        // A note ends in a bracket, such as `）` or `】`, or in "truncated".
        let closers = block.among(CLOSERS)
            | block.equal(FULL_WIDTH_PAREN_END)
            | block.equal(LENTICULAR_END)
            | block.folded(b'e').shift(after_e) & block.folded(b'd');
        let ellipsis = punctuation | block.equal(ELLIPSIS[1]) | block.equal(ELLIPSIS[2]);
        let trail = space | block.equal(b'.') | escaping | escaped & block.equal(b'n') | ellipsis;
        let noted = (closers & text).next_past(trail & text, past_trail);

        (starts | more | tokens, shouted | noted)
    }
}
