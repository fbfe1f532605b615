//! Lines and columns in the input, and the way between input and output offsets.

use std::ops::Range;

use super::records::Cursor;
use crate::record::Record;
use crate::rule::Stage;
use crate::text::last_line;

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
        let characters = last_line(passed).iter().filter(|&&byte| !is_continuation(byte));
        let first_column = if line == self.line { self.column } else { 1 };
        Self { offset, line, column: first_column + characters.count() }
    }
}

/// Whether a byte of UTF-8 goes on with a character, and starts none.
pub fn is_continuation(byte: u8) -> bool {
    byte & 0xC0 == 0x80
}

/// How many records lie between two bookmarks. Those are read again when one of them is needed.
const STRIDE: usize = 64;

/// One stage's records, as a map between offsets in its input and in its output.
pub struct Offsets<'a> {
    bookmarks: Vec<Bookmark<'a>>,
    /// How many records the stage has.
    pub len: usize,
}

#[derive(Clone)]
struct Bookmark<'a> {
    /// The records from here on.
    records: Cursor<'a>,
    /// The spans of the record just before.
    before: Spans,
}

/// A record's span in the input, and that of its replacement in the output.
#[derive(Clone)]
struct Spans {
    input: Range<usize>,
    output: Range<usize>,
}

impl Spans {
    /// The spans of the `record` that comes next.
    fn of_next(&self, record: &Record) -> Self {
        let input = record.held_span();
        let start = self.output.end + (input.start - self.input.end);
        Self { input, output: start..start + record.replacement().len() }
    }
}

impl<'a> Offsets<'a> {
    /// Takes the records of `stage` off the front of `records`. Its output starts at `origin` in its input.
    pub fn take(records: &mut Cursor<'a>, stage: Stage, origin: usize) -> Self {
        let mut offsets = Self { bookmarks: Vec::new(), len: 0 };
        let mut spans = Spans { input: origin..origin, output: 0..0 };
        loop {
            if offsets.len.is_multiple_of(STRIDE) {
                offsets
                    .bookmarks
                    .push(Bookmark { records: records.clone(), before: spans.clone() });
            }
            let mut later = records.clone();
            match later.next() {
                Some(record) if record.rule().stage() == Some(stage) => {
                    spans = spans.of_next(&record);
                    offsets.len += 1;
                    *records = later;
                }
                _ => return offsets,
            }
        }
    }

    /// The records from the bookmark with this number on, each with its spans.
    fn read_from(&self, bookmark: usize) -> impl Iterator<Item = (Record, Spans)> {
        let Bookmark { records, before: mut spans } = self.bookmarks[bookmark].clone();
        records.take(self.len - bookmark * STRIDE).map(move |record| {
            spans = spans.of_next(&record);
            (record, spans.clone())
        })
    }

    /// The record at `index`, and where its replacement starts in the output.
    pub fn record(&self, index: usize) -> Option<(Record, usize)> {
        if index >= self.len {
            return None;
        }
        let (record, spans) = self.read_from(index / STRIDE).nth(index % STRIDE)?;
        Some((record, spans.output.start))
    }

    /// An offset inside a record's span maps to the start of its replacement.
    pub fn to_output(&self, offset: usize) -> usize {
        let Spans { input, output } = self.last_passed(|spans| spans.input.start <= offset);
        carry_over(offset, input, output)
    }

    /// An offset inside a replacement maps to the start of its record's span.
    pub fn to_input(&self, offset: usize) -> usize {
        let Spans { input, output } = self.last_passed(|spans| spans.output.start <= offset);
        carry_over(offset, output, input)
    }

    /// The spans of the last record that `is_passed`, or else the empty ones at the origin.
    fn last_passed(&self, is_passed: impl Fn(&Spans) -> bool) -> Spans {
        let passed = self.bookmarks.partition_point(|bookmark| is_passed(&bookmark.before));
        let bookmark = passed.saturating_sub(1);
        let last = self.read_from(bookmark).map(|(_, spans)| spans).take_while(is_passed).last();
        last.unwrap_or_else(|| self.bookmarks[bookmark].before.clone())
    }
}

/// Maps an offset in or after the span `from` to the text in which `to` stands for that span.
fn carry_over(offset: usize, from: Range<usize>, to: Range<usize>) -> usize {
    if offset < from.end { to.start } else { to.end + (offset - from.end) }
}
