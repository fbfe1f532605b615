//! One JSON array, an element at a time.

use std::cell::Cell;
use std::fmt;
use std::io::{self, Read};

use jmend::__private::Formatter;
use serde::Deserializer;
use serde::de::{Error, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::{Sink, too_long, unusable};
use crate::input::Input;
use crate::status::Trouble;

const MARK: &[u8] = "\u{FEFF}".as_bytes();

pub fn starts(start: &[u8]) -> bool {
    start.strip_prefix(MARK).unwrap_or(start).trim_ascii_start().starts_with(b"[")
}

pub fn read(mut input: Input, limit: u64, sink: Sink) -> Result<(), Trouble> {
    if input.peek(MARK.len() as u64)?.starts_with(MARK) {
        input.read_all(MARK.len() as u64 - 1)?;
    }
    let (name, len) = (input.name.clone(), &Cell::new(0));
    let mut json =
        serde_json::Deserializer::from_reader(Bounded { input: input.reader(), len, limit });
    let read = json.deserialize_seq(Elements(sink, len)).and_then(|()| json.end());
    read.map_err(|error| match len.get() > limit {
        true => too_long(&name, &format!("an element is longer than {limit} bytes")),
        false => unusable(&name, &format!("it is not one JSON array: {error}")),
    })
}

struct Bounded<'a, R> {
    input: R,
    /// Of the current element.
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

struct Elements<'s>(Sink<'s>, &'s Cell<u64>);

impl<'de> Visitor<'de> for Elements<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an array")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut elements: A) -> Result<(), A::Error> {
        for number in 1.. {
            let Some(element) = elements.next_element::<Box<RawValue>>()? else { break };
            self.1.set(0);
            if !self.0(number, Formatter::compact().format(element.get()).as_bytes(), true) {
                return Err(A::Error::custom("the batch has stopped"));
            }
        }
        Ok(())
    }
}
