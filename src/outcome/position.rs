//! Lines and columns in the input, and the way between input and output offsets.

use std::ops::Range;

use super::records::Cursor;
use crate::record::Record;
use crate::rule::Stage;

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

/// A place is kept after this many records, and the rest are read again from there.
const STRIDE: usize = 64;

/// One stage's records, as a map between offsets in its input and in its output.
pub struct Offsets<'a> {
    /// The records after each place, and the record just before it.
    places: Vec<(Cursor<'a>, Pair)>,
    pub len: usize,
}

/// A record's span in the input, and that of its replacement in the output.
type Pair = (Range<usize>, Range<usize>);

fn after((input, output): &Pair, record: &Record) -> Pair {
    let span = record.span().start as usize..record.span().end as usize;
    let start = output.end + (span.start - input.end);
    (span, start..start + record.replacement().len())
}

impl<'a> Offsets<'a> {
    /// Takes the records of `stage` off the front of `records`. Its output starts at `origin` in its input.
    pub fn take(records: &mut Cursor<'a>, stage: Stage, origin: usize) -> Self {
        let (mut places, mut len, mut pair) = (Vec::new(), 0, (origin..origin, 0..0));
        loop {
            if len % STRIDE == 0 {
                places.push((records.clone(), pair.clone()));
            }
            let before = records.clone();
            let Some(record) = records.next().filter(|record| record.rule().stage() == Some(stage))
            else {
                *records = before;
                return Self { places, len };
            };
            (pair, len) = (after(&pair, &record), len + 1);
        }
    }

    /// The records from a place on, each with its spans.
    fn from(&self, place: usize) -> impl Iterator<Item = (Record, Pair)> {
        let (records, pair) = self.places[place].clone();
        records.take(self.len - place * STRIDE).scan(pair, |pair, record| {
            *pair = after(pair, &record);
            Some((record, pair.clone()))
        })
    }

    /// The record at `index`, and where its replacement starts in the output.
    pub fn record(&self, index: usize) -> Option<(Record, usize)> {
        let found = (index < self.len).then(|| self.from(index / STRIDE).nth(index % STRIDE))?;
        found.map(|(record, (_, output))| (record, output.start))
    }

    /// An offset inside a record's span maps to the start of its replacement.
    pub fn to_output(&self, offset: usize) -> usize {
        self.map(offset, |(input, output)| (input, output))
    }

    pub fn to_input(&self, offset: usize) -> usize {
        self.map(offset, |(input, output)| (output, input))
    }

    fn map(&self, offset: usize, sides: impl Fn(Pair) -> Pair) -> usize {
        let is_passed = |pair: &Pair| sides(pair.clone()).0.start <= offset;
        let place = self.places.partition_point(|(_, pair)| is_passed(pair)).saturating_sub(1);
        let passed = self.from(place).map(|(_, pair)| pair).take_while(is_passed).last();
        let (from, to) = sides(passed.unwrap_or_else(|| self.places[place].1.clone()));
        offset.checked_sub(from.end).map_or(to.start, |beyond| to.end + beyond)
    }
}
