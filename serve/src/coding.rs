//! Compressed bodies.

use std::io::{self, Write};

use flate2::write::{MultiGzDecoder, ZlibDecoder};
use hyper::HeaderMap;
use hyper::header::{ACCEPT_ENCODING, CONTENT_ENCODING, HeaderValue};

/// A byte may stand for a thousand, so the output is looked at after each of this many.
const STEP: usize = 1024;

pub enum Decoder {
    Identity,
    Gzip(Box<MultiGzDecoder<Vec<u8>>>),
    Deflate(Box<ZlibDecoder<Vec<u8>>>),
}

impl Decoder {
    /// Fails with the name of an encoding that it cannot read.
    pub fn of(headers: &HeaderMap) -> Result<Self, String> {
        let names = headers
            .get_all(CONTENT_ENCODING)
            .iter()
            .map(|name| String::from_utf8_lossy(name.as_bytes()));
        match Vec::from_iter(names).join(", ").to_lowercase().as_str() {
            "" | "identity" => Ok(Self::Identity),
            "gzip" | "x-gzip" => Ok(Self::Gzip(Box::new(MultiGzDecoder::new(Vec::new())))),
            "deflate" => Ok(Self::Deflate(Box::new(ZlibDecoder::new(Vec::new())))),
            other => Err(other.to_owned()),
        }
    }

    /// The decoded pieces of the next part of the body.
    pub fn decode(&mut self, part: &[u8]) -> impl Iterator<Item = io::Result<Vec<u8>>> {
        let step = if matches!(self, Self::Identity) { part.len().max(1) } else { STEP };
        part.chunks(step).map(|piece| match self {
            Self::Identity => Ok(piece.to_vec()),
            Self::Gzip(decoder) => {
                write(decoder, piece).map(|()| std::mem::take(decoder.get_mut()))
            }
            Self::Deflate(decoder) => {
                write(decoder, piece).map(|()| std::mem::take(decoder.get_mut()))
            }
        })
    }
}

fn write(decoder: &mut impl Write, piece: &[u8]) -> io::Result<()> {
    decoder.write_all(piece)?;
    decoder.flush()
}

/// Asks for gzip only if the client can read it too, since an error goes through as it is.
pub fn accept_what_is_read(headers: &mut HeaderMap) {
    let lists = headers.get_all(ACCEPT_ENCODING).iter().filter_map(|list| list.to_str().ok());
    let has_gzip =
        lists.flat_map(|list| list.split(',')).any(|name| name.trim().eq_ignore_ascii_case("gzip"));
    headers.insert(
        ACCEPT_ENCODING,
        HeaderValue::from_static(if has_gzip { "gzip" } else { "identity" }),
    );
}
