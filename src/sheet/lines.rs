//! Tells on which line a row starts. The CSV reader's own count is off after a blank line or a CRLF.

use std::collections::VecDeque;
use std::io::{self, Read};

/// The CSV reader reads this far ahead of a row's end, at most.
const READ_AHEAD: u64 = 64 << 10;

/// A reader that notes where lines start, and fails on a row that is too long.
pub struct Lines<R> {
    input: R,
    pub longest_row: u64,
    /// The byte that ends a line. Where rows end with a bare CR, an LF is a break inside a cell.
    line_end: u8,
    offset: u64,
    line: u64,
    is_after_break: bool,
    row_start: u64,
    /// The start of each line that is not empty, from the current row on.
    starts: VecDeque<Start>,
}

struct Start {
    offset: u64,
    line: u64,
}

impl<R> Lines<R> {
    /// `start` is how `input` starts.
    pub fn new(input: R, start: &str, longest_row: u64) -> Self {
        let ends_with_cr = start.matches('\r').count() > 1 && !start.contains("\r\n");
        let line_end = if ends_with_cr { b'\r' } else { b'\n' };
        Self {
            input,
            longest_row,
            line_end,
            offset: 0,
            line: 1,
            is_after_break: true,
            row_start: 0,
            starts: VecDeque::new(),
        }
    }

    pub fn start_row(&mut self, offset: u64) {
        self.row_start = offset;
        self.starts.drain(..self.starts.partition_point(|start| start.offset < offset));
    }

    pub fn row_line(&self) -> u64 {
        self.starts.front().map_or(self.line, |start| start.line)
    }
}

impl<R: Read> Read for Lines<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.offset - self.row_start > self.longest_row.saturating_add(READ_AHEAD) {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        // All that was read before is in the current row, so only its first line is still of use.
        self.starts.truncate(1);
        let len = self.input.read(buffer)?;
        for (offset, &byte) in (self.offset..).zip(&buffer[..len]) {
            let is_break = byte == b'\r' || byte == b'\n';
            if self.is_after_break && !is_break {
                self.starts.push_back(Start { offset, line: self.line });
            }
            self.is_after_break = is_break;
            self.line += u64::from(byte == self.line_end);
        }
        self.offset += len as u64;
        Ok(len)
    }
}
