//! Which bytes of a text are not UTF-8.

/// A bit for each byte, in blocks of 64. The blocks end at the last invalid byte, so valid text
/// costs nothing.
#[derive(Default)]
pub struct Invalid(Vec<Block>);

#[derive(Clone, Copy)]
struct Block {
    bits: u64,
    /// The first invalid byte after this block.
    next: usize,
}

impl Invalid {
    pub const fn none() -> Self {
        Self(Vec::new())
    }

    /// Marks the invalid bytes from `from` on, which is the start of a character. Returns where to
    /// go on once there is more text.
    pub fn check(&mut self, bytes: &[u8], from: usize) -> usize {
        self.forget_from(from);
        let Err(error) = simdutf8::compat::from_utf8(&bytes[from..]) else { return bytes.len() };
        let mut start = 0;
        let mut end = from + error.valid_up_to();
        for chunk in bytes[end..].utf8_chunks() {
            start = end + chunk.valid().len();
            end = start + chunk.invalid().len();
            self.mark(start..end);
        }
        // More text may turn the last invalid bytes into a character.
        start
    }

    /// Moves on to a text that starts `by` bytes later.
    pub fn rebase(&mut self, by: usize) {
        let word = |index: usize| self.0.get(index).map_or(0, |block| u128::from(block.bits));
        let shifted = |index| ((word(index + 1) << 64 | word(index)) >> (by % 64)) as u64;
        *self = Self::of_words((by / 64..self.0.len()).map(shifted).collect());
    }

    fn forget_from(&mut self, from: usize) {
        if self.first_from(from) != usize::MAX {
            let mut words = Vec::from_iter(self.0[..=from / 64].iter().map(|block| block.bits));
            words[from / 64] &= (1 << (from % 64)) - 1;
            *self = Self::of_words(words);
        }
    }

    fn of_words(words: Vec<u64>) -> Self {
        let mut blocks = Vec::new();
        let mut next = usize::MAX;
        let last_first = words.into_iter().enumerate().rev();
        for (index, bits) in last_first.skip_while(|&(_, bits)| bits == 0) {
            blocks.push(Block { bits, next });
            if bits != 0 {
                next = 64 * index + bits.trailing_zeros() as usize;
            }
        }
        blocks.reverse();
        Self(blocks)
    }

    /// `span` lies after all that was marked before.
    pub fn mark(&mut self, span: std::ops::Range<usize>) {
        for pos in span {
            self.mark_byte(pos);
        }
    }

    fn mark_byte(&mut self, pos: usize) {
        if pos / 64 >= self.0.len() {
            if let Some(last) = self.0.last_mut() {
                last.next = pos;
            }
            self.0.resize(pos / 64, Block { bits: 0, next: pos });
            self.0.push(Block { bits: 0, next: usize::MAX });
        }
        self.0[pos / 64].bits |= 1 << (pos % 64);
    }

    /// The first invalid byte at or after `at`, or `usize::MAX`.
    #[inline]
    pub fn first_from(&self, at: usize) -> usize {
        let Some(block) = self.0.get(at / 64) else { return usize::MAX };
        match block.bits >> (at % 64) {
            0 => block.next,
            ahead => at + ahead.trailing_zeros() as usize,
        }
    }
}

#[test]
fn a_moving_window_finds_what_a_fresh_look_does() {
    let text = [&b"a\xFF"[..], "你".repeat(50).as_bytes(), b"\xE4\xBD b"].concat().repeat(9);
    let mut whole = Invalid::none();
    whole.check(&text, 0);
    let mut moving = Invalid::none();
    let mut checked = 0;
    for start in (0..text.len() - 200).step_by(37) {
        checked = moving.check(&text[start..start + 200], checked);
        for at in 0..checked {
            let expected = whole.first_from(start + at).saturating_sub(start);
            assert_eq!(moving.first_from(at).min(checked), expected.min(checked));
        }
        moving.rebase(37);
        checked -= 37;
    }
}
