//! One JSON array, an element at a time.

use std::fmt;

use jmend::__private::Formatter;
use serde::Deserializer;
use serde::de::{Error, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::{Sink, unusable};
use crate::input::Input;
use crate::status::Trouble;

const MARK: &[u8] = "\u{FEFF}".as_bytes();

pub fn starts(start: &[u8]) -> bool {
    start.strip_prefix(MARK).unwrap_or(start).trim_ascii_start().starts_with(b"[")
}

pub fn read(mut input: Input, sink: Sink) -> Result<(), Trouble> {
    if input.peek(MARK.len() as u64)?.starts_with(MARK) {
        input.read_all(MARK.len() as u64 - 1)?;
    }
    let mut json = serde_json::Deserializer::from_reader(input.reader());
    let read = json.deserialize_seq(Elements(sink)).and_then(|()| json.end());
    drop(json);
    read.map_err(|error| unusable(&input, &format!("it is not one JSON array: {error}")))
}

struct Elements<'s>(Sink<'s>);

impl<'de> Visitor<'de> for Elements<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an array")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut elements: A) -> Result<(), A::Error> {
        for number in 1.. {
            let Some(element) = elements.next_element::<Box<RawValue>>()? else { break };
            if !self.0(number, Formatter::compact().format(element.get()).as_bytes(), true) {
                return Err(A::Error::custom("the batch has stopped"));
            }
        }
        Ok(())
    }
}
