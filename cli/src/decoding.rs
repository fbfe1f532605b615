//! Text in a named encoding, as UTF-8.

use std::io::{self, BufRead, BufReader, Cursor, Read};

use encoding_rs::{Decoder, DecoderResult, Encoding};

/// A byte becomes at most three in UTF-8.
const MOST_GROWTH: usize = 3;
/// Room for a character that began in the bytes before.
const CARRIED_OVER: usize = 16;

/// A reader that fails on a byte that the encoding lacks. `encoding_rs_io` would replace that, and
/// the replacement would pass the gate unrecorded.
pub struct Decoding<R> {
    raw: BufReader<R>,
    /// `None` after the end.
    decoder: Option<Decoder>,
    decoded: Cursor<String>,
}

impl<R: Read> Decoding<R> {
    pub fn new(raw: R, encoding: &'static Encoding) -> Self {
        Self {
            raw: BufReader::new(raw),
            decoder: Some(encoding.new_decoder()),
            decoded: Cursor::default(),
        }
    }
}

impl<R: Read> Read for Decoding<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.decoded.fill_buf()?.is_empty()
            && let Some(decoder) = &mut self.decoder
        {
            let arrived = self.raw.fill_buf()?;
            let is_last = arrived.is_empty();
            let mut text = String::with_capacity(MOST_GROWTH * arrived.len() + CARRIED_OVER);
            let (result, len) =
                decoder.decode_to_string_without_replacement(arrived, &mut text, is_last);
            if let DecoderResult::Malformed(..) = result {
                return Err(invalid(decoder.encoding()));
            }
            self.raw.consume(len);
            self.decoded = Cursor::new(text);
            if is_last {
                self.decoder = None;
            }
        }
        self.decoded.read(buffer)
    }
}

pub fn invalid(encoding: &'static Encoding) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, format!("it is not valid {}", encoding.name()))
}
