//! Opens the input as UTF-8 bytes.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, IsTerminal, Read};
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};

use crate::decoding::Decoding;
use crate::status::Trouble;

pub struct Input {
    pub name: String,
    reader: BufReader<Bytes>,
}

pub type Bytes = Box<dyn Read + Send>;

pub const NAME_THE_ENCODING: &str = "; name its encoding with --encoding, such as windows-1252";

impl Input {
    /// Standard input if there is no file, or it is `-`.
    pub fn open(
        file: Option<&Path>,
        limit: u64,
        encoding: Option<&'static Encoding>,
    ) -> Result<Self, Trouble> {
        Self::unpacking(file, limit, encoding, |raw| raw)
    }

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
        let path = file.filter(|path| path.as_os_str() != "-");
        let name = path.map_or("standard input".into(), |path| path.display().to_string());
        let raw: io::Result<Bytes> = match path {
            Some(path) => File::open(path).map(|file| Box::new(file) as _),
            None => Ok(Box::new(io::stdin())),
        };
        let decoded =
            raw.map(unpack).and_then(|raw| match encoding.filter(|&encoding| encoding != UTF_8) {
                Some(encoding) => Ok(Box::new(Decoding::new(raw, encoding)) as _),
                None => as_utf8(raw, limit),
            });
        match decoded {
            Ok(reader) => Ok(Self { name, reader: BufReader::with_capacity(64 << 10, reader) }),
            Err(source) => Err(Trouble::Read { name, source }),
        }
    }

    pub fn read_bytes(
        path: &Path,
        limit: u64,
        encoding: Option<&'static Encoding>,
    ) -> Result<Vec<u8>, Trouble> {
        let mut input = Self::open(Some(path), limit, encoding)?;
        let bytes = input.read_all(limit)?;
        if bytes.len() as u64 > limit { Err(input.trouble(too_large(limit))) } else { Ok(bytes) }
    }

    /// A whole file of text, without its byte-order mark. `advice` ends the message if it is none.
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
        Ok(text.trim_start_matches('\u{FEFF}').to_owned())
    }

    /// Up to `len` bytes, which are then read again.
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
        read.map(|_| bytes).map_err(|source| self.trouble(source))
    }

    /// What has arrived, which is empty only at the end.
    pub fn read_chunk(&mut self, chunk: &mut Vec<u8>) -> Result<bool, Trouble> {
        chunk.clear();
        let read = self.reader.fill_buf().map(|arrived| chunk.extend_from_slice(arrived));
        self.reader.consume(chunk.len());
        read.map(|()| !chunk.is_empty()).map_err(|source| self.trouble(source))
    }

    /// The next line without its ending, cut short just past `limit`. Returns `false` at the end.
    pub fn read_line(&mut self, limit: u64, line: &mut Vec<u8>) -> Result<bool, Trouble> {
        line.clear();
        let mut read = self.reader.by_ref().take(limit.saturating_add(2)).read_until(b'\n', line);
        if line.pop_if(|last| *last == b'\n').is_some() {
            line.pop_if(|last| *last == b'\r');
        } else if line.len() as u64 > limit {
            read = read.and_then(|len| self.reader.skip_until(b'\n').map(|_| len));
        }
        read.map(|len| len > 0).map_err(|source| self.trouble(source))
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

/// Decodes UTF-16 strictly, since a replacement character would pass the gate unrecorded. UTF-8
/// goes through as it is: the engine records its mark and any damage, at the file's own offsets.
fn as_utf8(mut raw: Bytes, limit: u64) -> io::Result<Bytes> {
    let mut bytes = Vec::new();
    raw.by_ref().take(1).read_to_end(&mut bytes)?;
    // Live input must not wait for a second byte unless the first may start a mark.
    if matches!(bytes[..], [0xFE | 0xFF]) {
        raw.by_ref().take(1).read_to_end(&mut bytes)?;
    }
    let Some((encoding, mark)) =
        Encoding::for_bom(&bytes).filter(|(encoding, _)| *encoding != UTF_8)
    else {
        return Ok(Box::new(Cursor::new(bytes).chain(raw)));
    };
    raw.take(limit.saturating_mul(2).saturating_add(2)).read_to_end(&mut bytes)?;
    if (bytes.len() - mark) as u64 / 2 > limit {
        return Err(too_large(limit));
    }
    let text = encoding.decode_without_bom_handling_and_without_replacement(&bytes[mark..]);
    let invalid = || {
        io::Error::new(io::ErrorKind::InvalidData, format!("it is not valid {}", encoding.name()))
    };
    Ok(Box::new(Cursor::new(text.ok_or_else(invalid)?.into_owned())))
}

pub fn too_large(limit: u64) -> io::Error {
    let message =
        format!("it is longer than the limit of {limit} bytes; raise it with --max-bytes");
    io::Error::new(io::ErrorKind::FileTooLarge, message)
}
