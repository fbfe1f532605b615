//! Compressed bodies.

use std::borrow::Cow;
use std::io::{self, Read, Write};

use flate2::write::{MultiGzDecoder, ZlibDecoder};
use hyper::HeaderMap;
use hyper::header::{ACCEPT_ENCODING, CONTENT_ENCODING, HeaderValue};
use jmend::__private::relay::Fault;
use ruzstd::decoding::{FrameDecoder, StreamingDecoder};

use crate::headers::items;
use crate::status::UNSUPPORTED_MEDIA_TYPE;

/// The encodings in which a request can be read.
pub const OF_REQUESTS: &str = "gzip, deflate, zstd";
/// A compressed byte may stand for a thousand, so only this many are decoded at a time.
const STEP: usize = 1024;

/// Decodes a response, as it arrives.
pub enum Decoder {
    Identity,
    Gzip(Box<MultiGzDecoder<Vec<u8>>>),
    Deflate(Box<ZlibDecoder<Vec<u8>>>),
}

impl Decoder {
    /// Fails with the name of an encoding that it cannot read.
    pub fn of(headers: &HeaderMap) -> Result<Self, String> {
        match encoding(headers).as_str() {
            "" | "identity" => Ok(Self::Identity),
            "gzip" | "x-gzip" => Ok(Self::Gzip(Box::new(MultiGzDecoder::new(Vec::new())))),
            "deflate" => Ok(Self::Deflate(Box::new(ZlibDecoder::new(Vec::new())))),
            other => Err(other.to_owned()),
        }
    }

    /// The decoded pieces of the next part of the body.
    pub fn decode<'a>(
        &mut self,
        part: &'a [u8],
    ) -> impl Iterator<Item = io::Result<Cow<'a, [u8]>>> {
        let step = if matches!(self, Self::Identity) { part.len().max(1) } else { STEP };
        part.chunks(step).map(|piece| match self {
            Self::Identity => Ok(piece.into()),
            Self::Gzip(decoder) => {
                write(decoder, piece)?;
                Ok(std::mem::take(decoder.get_mut()).into())
            }
            Self::Deflate(decoder) => {
                write(decoder, piece)?;
                Ok(std::mem::take(decoder.get_mut()).into())
            }
        })
    }
}

fn encoding(headers: &HeaderMap) -> String {
    let names = headers.get_all(CONTENT_ENCODING).iter();
    let names = names.map(|name| String::from_utf8_lossy(name.as_bytes()));
    Vec::from_iter(names).join(", ").to_lowercase()
}

/// What reads a request's `body`. `None` if it is not compressed.
pub fn request_reader<'a>(
    headers: &HeaderMap,
    body: &'a [u8],
) -> Result<Option<Box<dyn Read + 'a>>, Fault> {
    Ok(Some(match encoding(headers).as_str() {
        "" | "identity" => return Ok(None),
        "gzip" | "x-gzip" => Box::new(flate2::bufread::MultiGzDecoder::new(body)),
        "deflate" => Box::new(flate2::bufread::ZlibDecoder::new(body)),
        "zstd" => Box::new(ZstdFrames { rest: body, frame: None }),
        name => {
            let cause = format!(
                "cannot read a request in the encoding {name:?}; use {OF_REQUESTS} or none"
            );
            return Err(Fault::new(UNSUPPORTED_MEDIA_TYPE, cause));
        }
    }))
}

/// A body may have several frames, and the library reads one.
struct ZstdFrames<'a> {
    rest: &'a [u8],
    frame: Option<StreamingDecoder<&'a [u8], FrameDecoder>>,
}

impl Read for ZstdFrames<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            if let Some(frame) = &mut self.frame {
                let len = frame.read(buffer)?;
                if len > 0 || buffer.is_empty() {
                    return Ok(len);
                }
            }
            if let Some(ended) = self.frame.take() {
                self.rest = ended.into_inner();
            }
            if self.rest.is_empty() {
                return Ok(0);
            }
            self.frame = Some(StreamingDecoder::new(self.rest).map_err(io::Error::other)?);
        }
    }
}

fn write(decoder: &mut impl Write, piece: &[u8]) -> io::Result<()> {
    decoder.write_all(piece)?;
    decoder.flush()
}

/// Asks for gzip only if the client can read it too, since an error goes through as it is.
pub fn accept_what_is_read(headers: &mut HeaderMap) {
    let has_gzip = items(headers, ACCEPT_ENCODING).any(|name| name.eq_ignore_ascii_case("gzip"));
    let accepted = if has_gzip { "gzip" } else { "identity" };
    headers.insert(ACCEPT_ENCODING, HeaderValue::from_static(accepted));
}
