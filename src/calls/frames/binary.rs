//! Bedrock's binary frames (`application/vnd.amazon.eventstream`).

use nom::bytes::complete::take;
use nom::combinator::{all_consuming, fail};
use nom::multi::{length_data, many0};
use nom::number::complete::{be_u8, be_u16};
use nom::{IResult, Parser};

use super::{Frame, Sink, deliver};
use crate::json::quote;

/// Two lengths and their checksum.
const PRELUDE: usize = 12;
const CHECKSUM: usize = 4;

/// Delivers the frame that starts `rest` as an SDK would, and returns its length.
pub fn frame(rest: &[u8], sink: Sink) -> Option<usize> {
    let number = |at: usize| Some(u32::from_be_bytes(*rest.get(at..)?.first_chunk()?));
    let holds = |end: usize| Some(number(end)? == crc32fast::hash(&rest[..end]));
    let (len, headers_len) = (number(0)? as usize, number(4)? as usize);
    let is_sound =
        holds(PRELUDE - CHECKSUM)? && len.saturating_sub(headers_len) >= PRELUDE + CHECKSUM;
    let event = match is_sound && holds(len - CHECKSUM)? {
        true => named_payload(&rest[PRELUDE..len - CHECKSUM], headers_len),
        false => None,
    };
    match event {
        Some((payload, is_error)) => deliver(&payload, is_error, sink),
        None => sink(Frame::Stray(b"a binary frame that fails its checks")),
    }
    Some(if is_sound { len } else { PRELUDE })
}

fn named_payload(body: &[u8], headers_len: usize) -> Option<(Vec<u8>, bool)> {
    let (headers, payload) = body.split_at(headers_len);
    let (_, headers) = all_consuming(many0(header)).parse(headers).ok()?;
    let named = |name: &[u8]| headers.iter().find(|header| header.0 == name).map(|header| header.1);
    Some(match named(b":event-type") {
        Some(name) => {
            let name = quote(&String::from_utf8_lossy(name));
            ([b"{", name.as_bytes(), b":", payload, b"}"].concat(), false)
        }
        None => (named(b":error-message").unwrap_or(payload).to_vec(), true),
    })
}

fn header(bytes: &[u8]) -> IResult<&[u8], (&[u8], &[u8])> {
    let (bytes, (name, kind)) = (length_data(be_u8), be_u8).parse(bytes)?;
    let (bytes, value) = match kind {
        0 | 1 => take(0usize)(bytes)?,
        2..=5 => take(1usize << (kind - 2))(bytes)?,
        6 | 7 => length_data(be_u16).parse(bytes)?,
        8 => take(8usize)(bytes)?,
        9 => take(16usize)(bytes)?,
        _ => fail().parse(bytes)?,
    };
    Ok((bytes, (name, value)))
}
