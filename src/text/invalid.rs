//! Which bytes of a text are not UTF-8.

/// It has a block for every 64 bytes up to the last invalid one, so valid text costs nothing.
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

    pub fn of(bytes: &[u8]) -> Self {
        let mut invalid = Self::none();
        let Err(error) = simdutf8::compat::from_utf8(bytes) else { return invalid };
        let mut end = error.valid_up_to();
        for chunk in bytes[end..].utf8_chunks() {
            let start = end + chunk.valid().len();
            end = start + chunk.invalid().len();
            invalid.mark(start..end);
        }
        invalid
    }

    /// `span` lies after all that was marked before.
    pub fn mark(&mut self, span: std::ops::Range<usize>) {
        span.for_each(|pos| self.mark_byte(pos));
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

    /// The first at or after `at`, or `usize::MAX`.
    #[inline]
    pub fn first_from(&self, at: usize) -> usize {
        self.0.get(at / 64).map_or(usize::MAX, |block| match block.bits >> (at % 64) {
            0 => block.next,
            ahead => at + ahead.trailing_zeros() as usize,
        })
    }
}
