//! The sieve for blocks of one word, where each class of bytes costs a comparison of its own. It
//! flags every string that holds an unusual byte, which few strings of a short call do.

use super::Flags;
use crate::scan::strings::Quoted;
use crate::simd::{Block, Few, Mask};
use crate::text::utf8::{PUNCTUATION_START, REPLACEMENT_END, TAG_CHARACTER_START};

/// These bytes may start a tag, a note or a link, or end the `to=` of a routing header.
const MARKS: Few = Few::of(b"<(=");
/// What else a blank, or a string that stands for the rest, starts with. `y` does too, but cannot
/// share a [`Few`] with `Y`.
const STARTS: Few = Few::of(b".$+_XY");

/// What each pattern carries from one block into the next.
pub struct Coarse<M> {
    after_open: M,
    after_dot: M,
    after_space: M,
    after_capital: M,
    after_low_line: M,
    past_string: M,
}

impl<M: Mask> Coarse<M> {
    #[inline(always)]
    pub fn new(empty: M) -> Self {
        Self {
            after_open: empty,
            after_dot: empty,
            after_space: empty,
            after_capital: empty,
            after_low_line: empty,
            past_string: empty,
        }
    }

    /// Each oddity is flagged at its first byte, and every escape is one.
    #[inline(always)]
    pub fn next(&mut self, block: impl Block<M>, quoted: Quoted<M>) -> Flags<M> {
        let Quoted { quotes, inside, .. } = quoted;
        let (escaping, _) = quoted.escapes_or_none();
        let marks = block.among(MARKS) | escaping;

        let first = (quotes & inside).shift(&mut self.after_open);
        let starts = first & (block.among(STARTS) | block.equal(b'y'));
        let dot = block.equal(b'.');
        let ellipses = dot.shift(&mut self.after_dot) & dot;
        // `and 5 more`
        let more = block.equal(b' ').shift(&mut self.after_space) & block.equal(b'm');
        // `YOUR_KEY`
        let capital = block.bit(6) & !block.bit(5);
        let low_line = block.equal(b'_');
        let shouts = capital.shift(&mut self.after_capital) & low_line
            | low_line.shift(&mut self.after_low_line) & capital;
        let unusual = marks | block.non_ascii() | block.folded(b'{');
        let flagged = (unusual | starts | ellipses | more | shouts) & inside;

        let ends = inside.plus(flagged, &mut self.past_string) & quotes & !inside;
        let mut flags = Flags { ends, ..Flags::none(inside) };
        if !flagged.is_empty() {
            let rare_letters = block.equal(PUNCTUATION_START)
                | block.equal(TAG_CHARACTER_START)
                | block.equal(REPLACEMENT_END);
            flags.oddities = (marks | rare_letters) & inside;
        }
        flags
    }
}
