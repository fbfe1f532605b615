//! Lines and columns in an input that is streamed, and so never held whole.

use std::cell::RefCell;
use std::io::{self, Read};

use jmend::__private::Tuning;

/// A stream gives out each record before it has read more than this past the record's start.
const MOST_READ_AHEAD: usize = Tuning::DEFAULT.horizon + 1;

/// Lines and columns count from 1, and columns count characters, as in a report.
#[derive(Clone, Copy)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

impl Position {
    const START: Self = Self { line: 1, column: 1 };

    /// Where `text` ends, if it starts here.
    fn after(self, text: &[u8]) -> Self {
        let breaks = count(text, |byte| byte == b'\n');
        if breaks == 0 {
            return Self { line: self.line, column: self.column + characters(text) };
        }
        let last_line = text.rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
        Self { line: self.line + breaks, column: 1 + characters(last_line) }
    }
}

/// The latest part of a stream's input: enough to place any record that is still to come.
pub struct Trail {
    /// Where `older` starts in the input.
    offset: u64,
    start: Position,
    older: Vec<u8>,
    newer: Vec<u8>,
}

impl Trail {
    pub fn new() -> Self {
        Self { offset: 0, start: Position::START, older: Vec::new(), newer: Vec::new() }
    }

    fn push(&mut self, bytes: &[u8]) {
        if self.newer.len() >= MOST_READ_AHEAD {
            self.offset += self.older.len() as u64;
            self.start = self.start.after(&self.older);
            self.older.clear();
            std::mem::swap(&mut self.older, &mut self.newer);
        }
        self.newer.extend_from_slice(bytes);
    }

    /// `offset` is the start of a record that the stream has just given out.
    pub fn position_of(&self, offset: u64) -> Position {
        let len = (offset - self.offset) as usize;
        match len.checked_sub(self.older.len()) {
            Some(in_newer) => self.start.after(&self.older).after(&self.newer[..in_newer]),
            None => self.start.after(&self.older[..len]),
        }
    }
}

/// A reader that adds all that it reads to a trail.
pub struct Trailed<'a, R> {
    pub input: R,
    pub trail: &'a RefCell<Trail>,
}

impl<R: Read> Read for Trailed<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.input.read(buffer)?;
        self.trail.borrow_mut().push(&buffer[..len]);
        Ok(len)
    }
}

/// Whether `byte` is a later byte of a character in UTF-8.
pub fn is_continuation(byte: u8) -> bool {
    byte & 0xC0 == 0x80
}

fn characters(text: &[u8]) -> usize {
    count(text, |byte| !is_continuation(byte))
}

fn count(text: &[u8], is_counted: impl Fn(u8) -> bool) -> usize {
    /// So many add up within a byte, which the compiler turns into vectors.
    const CHUNK: usize = 128;
    let in_chunk = |chunk: &[u8]| chunk.iter().map(|&byte| u8::from(is_counted(byte))).sum::<u8>();
    text.chunks(CHUNK).map(in_chunk).map(usize::from).sum()
}
