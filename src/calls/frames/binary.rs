//! Bedrock's binary frames (`application/vnd.amazon.eventstream`).

use nom::bytes::complete::take;
use nom::combinator::{all_consuming, fail};
use nom::multi::{length_data, many0};
use nom::number::complete::{be_u8, be_u16};
use nom::{IResult, Parser};

use super::{Frame, Sink, deliver_error, deliver_event};
use crate::json::quote;

/// The length of the frame, that of its headers, and the checksum of those two.
const PRELUDE: usize = 3 * NUMBER;
const NUMBER: usize = size_of::<u32>();
const CHECKSUM: usize = NUMBER;

const DAMAGED: Frame = Frame::Stray(b"a binary frame that fails its checks");

struct Header<'a> {
    name: &'a [u8],
    value: &'a [u8],
}

/// Delivers the frame that starts `rest` and returns its length, unless it is still arriving.
pub fn frame(rest: &[u8], sink: Sink) -> Option<usize> {
    let number = |at: usize| Some(u32::from_be_bytes(*rest.get(at..)?.first_chunk()?));
    let checksum_holds = |at: usize| Some(number(at)? == crc32fast::hash(&rest[..at]));
    let len = number(0)? as usize;
    let headers_len = number(NUMBER)? as usize;
    let headers_fit = len.saturating_sub(headers_len) >= PRELUDE + CHECKSUM;
    if !checksum_holds(PRELUDE - CHECKSUM)? || !headers_fit {
        sink(DAMAGED);
        return Some(PRELUDE);
    }
    if checksum_holds(len - CHECKSUM)? {
        let (headers, payload) = rest[PRELUDE..len - CHECKSUM].split_at(headers_len);
        deliver_payload(headers, payload, sink);
    } else {
        sink(DAMAGED);
    }
    Some(len)
}

/// Delivers an event as an SDK would, under the name of its type. A frame with no type is an error.
fn deliver_payload(headers: &[u8], payload: &[u8], sink: Sink) {
    let Ok((_, headers)) = all_consuming(many0(header)).parse(headers) else {
        return sink(DAMAGED);
    };
    let value_of = |name: &[u8]| Some(headers.iter().find(|header| header.name == name)?.value);
    match value_of(b":event-type") {
        Some(kind) => {
            let kind = quote(&String::from_utf8_lossy(kind));
            deliver_event(&[b"{", kind.as_bytes(), b":", payload, b"}"].concat(), sink);
        }
        None => deliver_error(value_of(b":error-message").unwrap_or(payload), sink),
    }
}

fn header(bytes: &[u8]) -> IResult<&[u8], Header<'_>> {
    let (bytes, (name, kind)) = (length_data(be_u8), be_u8).parse(bytes)?;
    let (bytes, value) = match kind {
        // True or false.
        0 | 1 => take(0usize)(bytes)?,
        // An integer of 1, 2, 4 or 8 bytes.
        2..=5 => take(1usize << (kind - 2))(bytes)?,
        // Bytes or a string.
        6 | 7 => length_data(be_u16).parse(bytes)?,
        // A timestamp.
        8 => take(8usize)(bytes)?,
        // A UUID.
        9 => take(16usize)(bytes)?,
        _ => fail().parse(bytes)?,
    };
    Ok((bytes, Header { name, value }))
}
