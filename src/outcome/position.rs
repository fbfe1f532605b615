//! Lines and columns in the input, and the way between input and output offsets.

use std::ops::Range;

use crate::record::Record;

/// A position in the input. Lines and columns count from 1, and columns count characters.
#[derive(Clone, Copy, Debug)]
pub struct Origin {
    pub offset: usize,
    pub line: usize,
    pub column: usize,
}

impl Origin {
    pub const START: Self = Self { offset: 0, line: 1, column: 1 };

    /// The position of `offset`, which is not before this one.
    pub fn advance(self, input: &[u8], offset: usize) -> Self {
        let passed = &input[self.offset..offset];
        let line = self.line + memchr::memchr_iter(b'\n', passed).count();
        let characters = crate::text::last_line(passed).iter().filter(|&&byte| byte & 0xC0 != 0x80);
        let first_column = if line == self.line { self.column } else { 1 };
        Self { offset, line, column: first_column + characters.count() }
    }
}

/// One stage's records, as a map between offsets in its input and in its output.
pub struct Offsets(Vec<Pair>);

impl Offsets {
    /// The stage's output starts at `origin` in its input.
    pub fn new(records: &[Record], origin: usize) -> Self {
        let mut reached = (origin, 0);
        let pairs = records.iter().map(|record| {
            let input = record.span().start as usize..record.span().end as usize;
            let start = reached.1 + (input.start - reached.0);
            reached = (input.end, start + record.replacement().len());
            (input, start..reached.1)
        });
        Self(std::iter::once((origin..origin, 0..0)).chain(pairs).collect())
    }

    /// Where the replacement of the record at `index` starts in the output.
    pub fn of_record(&self, index: usize) -> usize {
        self.0[index + 1].1.start
    }

    /// An offset inside a record's span maps to the start of its replacement.
    pub fn to_output(&self, offset: usize) -> usize {
        self.map(offset, |(input, output)| (input, output))
    }

    pub fn to_input(&self, offset: usize) -> usize {
        self.map(offset, |(input, output)| (output, input))
    }

    fn map(&self, offset: usize, sides: impl Fn(Pair) -> Pair) -> usize {
        let passed = self.0.partition_point(|pair| sides(pair.clone()).0.start <= offset);
        let (from, to) = sides(self.0[passed.saturating_sub(1)].clone());
        offset.checked_sub(from.end).map_or(to.start, |beyond| to.end + beyond)
    }
}

type Pair = (Range<usize>, Range<usize>);
