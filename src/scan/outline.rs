//! Lists the strings and brackets of JSON that is known to be strict.

use std::ops::Range;

use super::strings::{Quoted, Strings};
use crate::simd::{Backend, Block, Cpu, Kernel, Mask};
use crate::text::utf8::{PUNCTUATION_START, REPLACEMENT, TAG_CHARACTER_START};

/// The ends of `to=`, which starts a routing header, of a Markdown link's text, and of U+FFFD.
pub const PAIRS: [[u8; 2]; 3] = [*b"o=", *b"](", [REPLACEMENT[1], REPLACEMENT[2]]];

/// Its methods are compiled into the kernel, so the usual path through each should be inlined.
pub trait Visitor {
    /// `span` includes the quotes.
    fn string(&mut self, span: Range<usize>);

    /// Comes before `string`, for a byte that starts an escape, a tag, or a character in the blocks
    /// U+2000 to U+2FFF and U+C0000 to U+FFFFF, where the invisible ones are. Also for the last
    /// byte of each of the [`PAIRS`].
    fn oddity(&mut self, at: usize);

    fn bracket(&mut self, at: usize);
}

#[inline]
pub fn outline(backend: Backend, json: &str, visitor: &mut impl Visitor) {
    backend.run(json.len(), Outline { bytes: json.as_bytes(), visitor });
}

struct Outline<'a, V> {
    bytes: &'a [u8],
    visitor: &'a mut V,
}

impl<V: Visitor> Kernel for Outline<'_, V> {
    type Output = ();

    #[inline(always)]
    fn run<C: Cpu>(self, cpu: C) {
        let Self { bytes, visitor } = self;
        let mut strings = Strings::new(cpu.empty());
        let mut start = None;
        let mut list = [0; _];
        for at in (0..bytes.len()).step_by(C::Mask::LEN) {
            let block = cpu.load(&bytes[at..]);
            let quoted = strings.next(cpu, block);
            let marks = marks(block, quoted);
            if C::Mask::WORDS == 1 {
                for bit in marks.bits() {
                    visit(visitor, bytes[at + bit], at + bit, &mut start);
                }
            } else {
                let mut rest = marks.list_bits(&mut list);
                while let [bit, later @ ..] = rest {
                    let pos = at + usize::from(*bit);
                    // Most strings are two quotes with no mark between them.
                    if let ([next, after @ ..], None) = (later, start)
                        && (bytes[pos], bytes[at + usize::from(*next)]) == (b'"', b'"')
                    {
                        visitor.string(pos..at + usize::from(*next) + 1);
                        rest = after;
                    } else {
                        visit(visitor, bytes[pos], pos, &mut start);
                        rest = later;
                    }
                }
            }
        }
    }
}

/// Every quote, bracket and oddity.
#[inline(always)]
fn marks<M: Mask>(block: impl Block<M>, quoted: Quoted<M>) -> M {
    let brackets = (block.folded(b'{') | block.folded(b'}')) & !quoted.inside;
    let marks = quoted.quotes
        | brackets
        | block.equal(b'<')
        | block.equal(PUNCTUATION_START)
        | block.equal(TAG_CHARACTER_START);
    // Nothing is carried between blocks, so any byte may have stood before the first.
    let everywhere = brackets | !brackets;
    let marks = marks | pair_ends(block, &mut [everywhere; _]);
    match quoted.escapes {
        Some((escaping, _)) => marks | escaping,
        None => marks,
    }
}

/// `before` has, for each pair, where its first byte stood in the block before.
#[inline(always)]
pub fn pair_ends<M: Mask>(block: impl Block<M>, before: &mut [M; PAIRS.len()]) -> M {
    let [header, link, lost] = before;
    block.equal(PAIRS[0][0]).shift(header) & block.equal(PAIRS[0][1])
        | block.equal(PAIRS[1][0]).shift(link) & block.equal(PAIRS[1][1])
        | block.equal(PAIRS[2][0]).shift(lost) & block.equal(PAIRS[2][1])
}

/// `start` is where the current string opened.
#[inline(always)]
fn visit(visitor: &mut impl Visitor, byte: u8, pos: usize, start: &mut Option<usize>) {
    match (byte, *start) {
        (b'"', None) => *start = Some(pos),
        (b'"', Some(opening)) => {
            visitor.string(opening..pos + 1);
            *start = None;
        }
        (_, None) => visitor.bracket(pos),
        (_, Some(_)) => visitor.oddity(pos),
    }
}
