//! One JSON array, an element at a time.

use std::cell::Cell;
use std::fmt;
use std::io::{self, Read};

use jmend::__private::Formatter;
use serde::Deserializer;
use serde::de::{Error, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::{Next, Sink, too_long, unusable};
use crate::input::{BOM, Input};
use crate::status::Trouble;

pub fn starts(start: &[u8]) -> bool {
    start.strip_prefix(BOM.as_bytes()).unwrap_or(start).trim_ascii_start().starts_with(b"[")
}

pub fn read(mut input: Input, limit: u64, sink: Sink) -> Result<(), Trouble> {
    if input.peek(BOM.len() as u64)?.starts_with(BOM.as_bytes()) {
        // This skips the mark, since it reads one byte past its limit.
        input.read_all(BOM.len() as u64 - 1)?;
    }
    let name = input.name.clone();
    let len = &Cell::new(0);
    let mut json =
        serde_json::Deserializer::from_reader(Bounded { input: input.reader(), len, limit });
    let read = json.deserialize_seq(Elements { sink, len }).and_then(|()| json.end());
    read.map_err(|error| {
        if len.get() > limit {
            too_long(&name, &format!("an element is longer than {limit} bytes"))
        } else {
            unusable(&name, &format!("it is not one JSON array: {error}"))
        }
    })
}

/// A reader that fails once an element passes the limit.
struct Bounded<'a, R> {
    input: R,
    /// How much of the current element has been read.
    len: &'a Cell<u64>,
    limit: u64,
}

impl<R: Read> Read for Bounded<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.input.read(buffer)?;
        self.len.set(self.len.get() + len as u64);
        if self.len.get() > self.limit { Err(io::ErrorKind::FileTooLarge.into()) } else { Ok(len) }
    }
}

/// Gives each element to the sink, and starts the count of `Bounded` again.
struct Elements<'s> {
    sink: Sink<'s>,
    len: &'s Cell<u64>,
}

impl<'de> Visitor<'de> for Elements<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an array")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut elements: A) -> Result<(), A::Error> {
        for number in 1.. {
            let Some(element) = elements.next_element::<Box<RawValue>>()? else { break };
            self.len.set(0);
            let row = Formatter::compact().format(element.get());
            if !(self.sink)(number, row.as_bytes(), Next::Ready) {
                return Err(A::Error::custom("the batch has stopped"));
            }
        }
        Ok(())
    }
}
