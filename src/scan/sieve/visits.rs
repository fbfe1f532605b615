//! Shows a sifter the places that the masks have marked.

use super::{Flags, Marked, Sifter, fine};
use crate::simd::{BitList, Mask};

pub struct Visits<'a> {
    bytes: &'a [u8],
    /// Where the key opened that the last block ended in.
    key_start: Option<usize>,
    /// The last opening quote of the earlier blocks.
    string_start: usize,
}

impl<'a> Visits<'a> {
    #[inline(always)]
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, key_start: None, string_start: 0 }
    }

    /// `None` if a key fills the block, since nobody has then looked for its escapes.
    #[inline(always)]
    pub fn show<M: Mask>(
        &mut self,
        sifter: &mut impl Sifter,
        marked: &Marked<M>,
        list: &mut BitList,
    ) -> Option<()> {
        let at = marked.at;
        let Flags { oddities, word_escapes, notes, ends } = marked.flags;
        for bit in word_escapes.bits() {
            sifter.word_escape(at + bit - 2);
        }
        for bit in notes.bits() {
            sifter.note(at + bit);
        }
        let Some(structure) = &marked.structure else {
            for bit in oddities.bits() {
                self.show_oddity::<M>(sifter, at + bit);
            }
            return self.key_start.is_none().then_some(());
        };

        if M::WORDS == 1 {
            self.show_members(sifter, structure.members.bits().map(|bit| at + bit));
        } else if !structure.members.is_empty() {
            let bits = structure.members.list_bits(list).iter();
            self.show_members(sifter, bits.map(|&bit| at + usize::from(bit)));
        }
        for bit in structure.joined_numbers.bits() {
            sifter.joined_numbers(at + bit - 1);
        }
        let opens = structure.opening_quotes;
        for bit in (oddities | ends).bits() {
            if self.bytes[at + bit] == b'"' {
                let start = opens.last_before(bit).map_or(self.string_start, |bit| at + bit);
                sifter.suspect(start..at + bit + 1);
            } else {
                self.show_oddity::<M>(sifter, at + bit);
            }
        }
        self.string_start = opens.last_bit().map_or(self.string_start, |bit| at + bit);
        Some(())
    }

    #[inline(always)]
    fn show_oddity<M: Mask>(&self, sifter: &mut impl Sifter, flagged: usize) {
        let is_coarse = M::WORDS == 1;
        sifter.oddity(if is_coarse { flagged } else { fine::oddity_start(self.bytes, flagged) });
    }

    #[inline(always)]
    fn show_members(&mut self, sifter: &mut impl Sifter, mut marks: impl Iterator<Item = usize>) {
        while let Some(opening) = self.key_start.take().or_else(|| marks.next()) {
            if self.bytes[opening] != b'"' {
                sifter.bracket(opening);
            } else if let Some(closing) = marks.next() {
                sifter.key(opening..closing + 1);
            } else {
                self.key_start = Some(opening);
                break;
            }
        }
    }
}
