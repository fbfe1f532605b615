//! Text in a named encoding, as UTF-8.

use std::io::{self, BufRead, BufReader, Cursor, Read};

use encoding_rs::{Decoder, DecoderResult, Encoding};

/// It fails on a byte that the encoding lacks. `encoding_rs_io` would replace that, and the
/// replacement would pass the gate unrecorded.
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
        while let (true, Some(decoder)) = (self.decoded.fill_buf()?.is_empty(), &mut self.decoder) {
            let arrived = self.raw.fill_buf()?;
            let (mut text, is_last) =
                (String::with_capacity(3 * arrived.len() + 16), arrived.is_empty());
            let (result, len) =
                decoder.decode_to_string_without_replacement(arrived, &mut text, is_last);
            if let DecoderResult::Malformed(..) = result {
                return Err(io::Error::new(
                    io::ErrorKind::InvalidData,
                    format!("it is not valid {}", decoder.encoding().name()),
                ));
            }
            self.raw.consume(len);
            self.decoded = Cursor::new(text);
            self.decoder.take_if(|_| is_last);
        }
        self.decoded.read(buffer)
    }
}
