//! Opens the input as UTF-8 bytes.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, IsTerminal, Read};
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};

use crate::decoding::{self, Decoding};
use crate::paths;
use crate::status::Trouble;

const BUFFER: usize = 64 << 10;
/// The byte-order mark, in UTF-8.
pub const BOM: &str = "\u{FEFF}";
pub const NAME_THE_ENCODING: &str = "; name its encoding with --encoding, such as windows-1252";

pub struct Input {
    pub name: String,
    reader: BufReader<Bytes>,
}

pub type Bytes = Box<dyn Read + Send>;

impl Input {
    /// Standard input if there is no file, or it is `-`.
    pub fn open(
        file: Option<&Path>,
        limit: u64,
        encoding: Option<&'static Encoding>,
    ) -> Result<Self, Trouble> {
        Self::unpacking(file, limit, encoding, |raw| raw)
    }

    /// Like `open`, but the bytes go through `unpack` before they are decoded.
    pub fn unpacking(
        file: Option<&Path>,
        limit: u64,
        encoding: Option<&'static Encoding>,
        unpack: impl FnOnce(Bytes) -> Bytes,
    ) -> Result<Self, Trouble> {
        if file.is_none() && io::stdin().is_terminal() {
            let usage = "no input; give a file or pipe text in, as in `jmend reply.txt`. See `jmend --help`";
            return Err(Trouble::Usage(usage.to_owned()));
        }
        let path = paths::unless_dash(file);
        let name = match path {
            Some(path) => path.display().to_string(),
            None => "standard input".to_owned(),
        };
        match open_raw(path).and_then(|raw| decode(unpack(raw), encoding, limit)) {
            Ok(reader) => Ok(Self { name, reader: BufReader::with_capacity(BUFFER, reader) }),
            Err(source) => Err(Trouble::Read { name, source }),
        }
    }

    pub fn read_bytes(
        path: &Path,
        limit: u64,
        encoding: Option<&'static Encoding>,
    ) -> Result<Vec<u8>, Trouble> {
        Self::open(Some(path), limit, encoding)?.read_within(limit)
    }

    /// A whole file of text, without its byte-order mark. If it is not UTF-8, `advice` ends the
    /// message.
    pub fn read_text(
        path: &Path,
        limit: u64,
        encoding: Option<&'static Encoding>,
        advice: &str,
    ) -> Result<String, Trouble> {
        let not_text = |error| Trouble::Read {
            name: path.display().to_string(),
            source: io::Error::new(
                io::ErrorKind::InvalidData,
                format!("it is not UTF-8 text ({error}){advice}"),
            ),
        };
        let text = String::from_utf8(Self::read_bytes(path, limit, encoding)?).map_err(not_text)?;
        Ok(text.trim_start_matches(BOM).to_owned())
    }

    /// What `read_all` gives for `len`, but those bytes are then read again.
    pub fn peek(&mut self, len: u64) -> Result<Vec<u8>, Trouble> {
        let start = self.read_all(len)?;
        let rest = std::mem::replace(&mut self.reader, BufReader::new(Box::new(io::empty())));
        self.reader = BufReader::with_capacity(
            rest.capacity(),
            Box::new(Cursor::new(start.clone()).chain(rest)),
        );
        Ok(start)
    }

    /// Up to one byte more than `limit`, which is enough to see that the limit is passed.
    pub fn read_all(&mut self, limit: u64) -> Result<Vec<u8>, Trouble> {
        let mut bytes = Vec::new();
        let read = self.reader.by_ref().take(limit.saturating_add(1)).read_to_end(&mut bytes);
        read.map_err(|source| self.trouble(source))?;
        Ok(bytes)
    }

    /// All of the input. It fails if that is longer than `limit`.
    pub fn read_within(&mut self, limit: u64) -> Result<Vec<u8>, Trouble> {
        let bytes = self.read_all(limit)?;
        if bytes.len() as u64 > limit {
            return Err(self.trouble(too_large(limit)));
        }
        Ok(bytes)
    }

    /// What has arrived. Returns `false` at the end.
    pub fn read_chunk(&mut self, chunk: &mut Vec<u8>) -> Result<bool, Trouble> {
        chunk.clear();
        match self.reader.fill_buf() {
            Ok(arrived) => chunk.extend_from_slice(arrived),
            Err(source) => return Err(self.trouble(source)),
        }
        self.reader.consume(chunk.len());
        Ok(!chunk.is_empty())
    }

    /// The next line without its ending, cut short just past `limit`. Returns `false` at the end.
    pub fn read_line(&mut self, limit: u64, line: &mut Vec<u8>) -> Result<bool, Trouble> {
        line.clear();
        let with_ending = limit.saturating_add("\r\n".len() as u64);
        let read = self.reader.by_ref().take(with_ending).read_until(b'\n', line);
        let len = read.map_err(|source| self.trouble(source))?;
        if line.pop_if(|last| *last == b'\n').is_some() {
            line.pop_if(|last| *last == b'\r');
        } else if line.len() as u64 > limit {
            self.reader.skip_until(b'\n').map_err(|source| self.trouble(source))?;
        }
        Ok(len > 0)
    }

    /// Whether the next line can be read without waiting.
    pub fn has_line(&self) -> bool {
        self.reader.buffer().contains(&b'\n')
    }

    pub fn reader(&mut self) -> impl Read {
        &mut self.reader
    }

    pub fn trouble(&self, source: io::Error) -> Trouble {
        Trouble::Read { name: self.name.clone(), source }
    }
}

fn open_raw(path: Option<&Path>) -> io::Result<Bytes> {
    match path {
        Some(path) => Ok(Box::new(File::open(path)?)),
        None => Ok(Box::new(io::stdin())),
    }
}

fn decode(raw: Bytes, encoding: Option<&'static Encoding>, limit: u64) -> io::Result<Bytes> {
    match encoding {
        Some(encoding) if encoding != UTF_8 => Ok(Box::new(Decoding::new(raw, encoding))),
        _ => decode_by_mark(raw, limit),
    }
}

/// Decodes UTF-16 strictly, since a replacement character would pass the gate unrecorded. UTF-8
/// goes through as it is: the engine records its mark and any damage, at the file's own offsets.
fn decode_by_mark(mut raw: Bytes, limit: u64) -> io::Result<Bytes> {
    const UTF_16_MARK: [u8; 2] = 0xFEFF_u16.to_be_bytes();
    const UTF_16_UNIT: u64 = 2;
    let mut bytes = Vec::new();
    raw.by_ref().take(1).read_to_end(&mut bytes)?;
    // Live input must not wait for a second byte unless the first may start a mark.
    if bytes.first().is_some_and(|first| UTF_16_MARK.contains(first)) {
        raw.by_ref().take(1).read_to_end(&mut bytes)?;
    }
    let (encoding, mark_len) = match Encoding::for_bom(&bytes) {
        Some((encoding, mark_len)) if encoding != UTF_8 => (encoding, mark_len),
        _ => return Ok(Box::new(Cursor::new(bytes).chain(raw))),
    };
    // Each unit becomes at least one byte, so one more shows that the limit is passed.
    raw.take(limit.saturating_add(1).saturating_mul(UTF_16_UNIT)).read_to_end(&mut bytes)?;
    let units = &bytes[mark_len..];
    if units.len() as u64 / UTF_16_UNIT > limit {
        return Err(too_large(limit));
    }
    match encoding.decode_without_bom_handling_and_without_replacement(units) {
        Some(text) => Ok(Box::new(Cursor::new(text.into_owned()))),
        None => Err(decoding::invalid(encoding)),
    }
}

pub fn too_large(limit: u64) -> io::Error {
    let message =
        format!("it is longer than the limit of {limit} bytes; raise it with --max-bytes");
    io::Error::new(io::ErrorKind::FileTooLarge, message)
}
