//! Where data goes: standard output, or a file that is replaced all at once or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};

use jmend::Formatter;
use tempfile::{Builder, NamedTempFile};

use crate::status::Trouble;

pub struct Output {
    name: String,
    writer: BufWriter<Box<dyn Write>>,
    /// The temporary file being written, and the path it will take.
    replacing: Option<(NamedTempFile, PathBuf)>,
    ends_line: bool,
    pub is_terminal: bool,
}

impl Output {
    pub fn stdout() -> Self {
        let is_terminal = io::stdout().is_terminal();
        Self {
            is_terminal,
            ..Self::new("standard output".to_owned(), Box::new(io::stdout().lock()), None)
        }
    }

    /// Standard output if there is no path, or it is `-`.
    pub fn to(path: Option<&Path>) -> Result<Self, Trouble> {
        path.filter(|path| path.as_os_str() != "-").map_or_else(|| Ok(Self::stdout()), Self::file)
    }

    fn file(path: &Path) -> Result<Self, Trouble> {
        let name = path.display().to_string();
        let open = || -> io::Result<Self> {
            let existing = fs::metadata(path).ok();
            // A device or a pipe cannot be replaced, only written to.
            if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
                return Ok(Self::new(
                    name.clone(),
                    Box::new(File::options().write(true).open(path)?),
                    None,
                ));
            }
            // Replace what a link points to, not the link.
            let target = if existing.is_some() {
                fs::canonicalize(path)?
            } else {
                std::path::absolute(path)?
            };
            let create = |path: &Path| File::create_new(path);
            let temporary = Builder::new()
                .prefix(".jmend-")
                .make_in(target.parent().unwrap_or(&target), create)?;
            if let Some(existing) = existing {
                temporary.as_file().set_permissions(existing.permissions())?;
            }
            Ok(Self::new(
                name.clone(),
                Box::new(temporary.as_file().try_clone()?),
                Some((temporary, target)),
            ))
        };
        open().map_err(|source| Trouble::Write { name, source })
    }

    fn new(
        name: String,
        writer: Box<dyn Write>,
        replacing: Option<(NamedTempFile, PathBuf)>,
    ) -> Self {
        Self {
            name,
            writer: BufWriter::with_capacity(64 << 10, writer),
            replacing,
            ends_line: true,
            is_terminal: false,
        }
    }

    pub fn write(&mut self, text: &str) -> Result<(), Trouble> {
        self.write_bytes(text.as_bytes())
    }

    fn write_bytes(&mut self, bytes: &[u8]) -> Result<(), Trouble> {
        self.ends_line = bytes.last().map_or(self.ends_line, |&last| last == b'\n');
        self.writer.write_all(bytes).map_err(|source| self.trouble(source))
    }

    pub fn pieces(&mut self, formatter: Option<Formatter>) -> Pieces<'_> {
        Pieces { output: self, formatter, failure: None }
    }

    pub fn write_line(&mut self, text: &str) -> Result<(), Trouble> {
        self.write(text).and_then(|()| self.write("\n"))
    }

    pub fn write_json(&mut self, value: &impl serde::Serialize) -> Result<(), Trouble> {
        serde_json::to_writer(&mut self.writer, value)
            .map_err(|error| self.trouble(error.into()))?;
        self.write("\n")
    }

    /// Ends the last line, if it is not ended.
    pub fn end_line(&mut self) -> Result<(), Trouble> {
        self.write(if self.ends_line { "" } else { "\n" })
    }

    pub fn flush(&mut self) -> Result<(), Trouble> {
        self.writer.flush().map_err(|source| self.trouble(source))
    }

    /// Puts the file in place. If this is never called, the old file stays.
    pub fn commit(mut self) -> Result<(), Trouble> {
        self.flush()?;
        let Some((temporary, target)) = self.replacing.take() else { return Ok(()) };
        let persisted =
            temporary.as_file().sync_all().and_then(|()| Ok(temporary.persist(target)?));
        persisted.map(drop).map_err(|source| self.trouble(source))
    }

    fn trouble(&self, source: io::Error) -> Trouble {
        Trouble::Write { name: self.name.clone(), source }
    }
}

/// Takes a value from a stream, in pieces that are each whole characters.
pub struct Pieces<'a> {
    output: &'a mut Output,
    formatter: Option<Formatter>,
    /// Kept here, since the stream cannot say whether reading or writing failed.
    failure: Option<Trouble>,
}

impl Pieces<'_> {
    pub fn finish(self) -> Result<(), Trouble> {
        self.failure.map_or(Ok(()), Err)
    }
}

impl Write for Pieces<'_> {
    fn write(&mut self, piece: &[u8]) -> io::Result<usize> {
        let written = match &mut self.formatter {
            Some(formatter) => {
                self.output.write(&formatter.format(&String::from_utf8_lossy(piece)))
            }
            None => self.output.write_bytes(piece),
        };
        self.failure = written.err();
        if self.failure.is_some() { Err(io::ErrorKind::Other.into()) } else { Ok(piece.len()) }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
