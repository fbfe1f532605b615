//! Where data goes: standard output, or a file that is replaced all at once or not at all.

use std::fs::File;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};

use jmend::__private::Formatter;

use crate::diagnostics::json_for_terminal;
use crate::paths;
use crate::replace::Replacement;
use crate::status::Trouble;

const BUFFER: usize = 64 << 10;
/// Linux follows no longer chain of symbolic links either.
const MOST_LINKS: usize = 40;

pub struct Output {
    name: String,
    writer: BufWriter<Box<dyn Write>>,
    replacing: Option<Replacement>,
    is_at_line_start: bool,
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
        match paths::unless_dash(path) {
            Some(path) => Self::file(path),
            None => Ok(Self::stdout()),
        }
    }

    fn file(path: &Path) -> Result<Self, Trouble> {
        let name = path.display().to_string();
        let open = || -> io::Result<(Box<dyn Write>, _)> {
            Ok(match descriptor(path).as_deref() {
                Some("1") => (Box::new(io::stdout()), None),
                Some("2") => (Box::new(io::stderr()), None),
                None if path.is_file() || !path.exists() => {
                    let replacement = Replacement::of(path)?;
                    (Box::new(replacement.file().try_clone()?), Some(replacement))
                }
                // A device, a pipe or a file that is open already can only be written to.
                _ => (Box::new(File::options().append(true).open(path)?), None),
            })
        };
        match open() {
            Ok((writer, replacing)) => Ok(Self::new(name, writer, replacing)),
            Err(source) => Err(Trouble::Write { name, source }),
        }
    }

    fn new(name: String, writer: Box<dyn Write>, replacing: Option<Replacement>) -> Self {
        Self {
            name,
            writer: BufWriter::with_capacity(BUFFER, writer),
            replacing,
            is_at_line_start: true,
            is_terminal: false,
        }
    }

    pub fn write(&mut self, text: &str) -> Result<(), Trouble> {
        self.write_bytes(text.as_bytes())
    }

    fn write_bytes(&mut self, bytes: &[u8]) -> Result<(), Trouble> {
        if let Some(&last) = bytes.last() {
            self.is_at_line_start = last == b'\n';
        }
        self.writer.write_all(bytes).map_err(|source| self.trouble(source))
    }

    pub fn pieces(&mut self, formatter: Option<Formatter>) -> Pieces<'_> {
        Pieces { output: self, formatter, failure: None }
    }

    pub fn write_line(&mut self, text: &str) -> Result<(), Trouble> {
        self.write(text)?;
        self.write("\n")
    }

    pub fn write_json(&mut self, value: &impl serde::Serialize) -> Result<(), Trouble> {
        let json = serde_json::to_string(value).map_err(|error| self.trouble(error.into()))?;
        self.write_line(&json_for_terminal(&json))
    }

    /// Ends the last line, if it is not ended.
    pub fn end_line(&mut self) -> Result<(), Trouble> {
        if self.is_at_line_start { Ok(()) } else { self.write("\n") }
    }

    pub fn flush(&mut self) -> Result<(), Trouble> {
        self.writer.flush().map_err(|source| self.trouble(source))
    }

    /// Does all that can fail for want of space, and leaves the old file as it is.
    pub fn prepare(&mut self) -> Result<(), Trouble> {
        self.flush()?;
        if let Some(replacement) = &self.replacing {
            replacement.file().sync_all().map_err(|source| self.trouble(source))?;
        }
        Ok(())
    }

    /// Puts the file in place. If this is never called, the old file stays.
    pub fn commit(mut self) -> Result<(), Trouble> {
        self.prepare()?;
        if let Some(replacement) = self.replacing.take() {
            replacement.put_in_place(&self.name).map_err(|source| self.trouble(source))?;
        }
        Ok(())
    }

    /// Like `commit`, but a file that would not change is not touched.
    pub fn commit_if_changed(mut self) -> Result<(), Trouble> {
        self.flush()?;
        if let Some(replacement) = &self.replacing
            && replacement.changes_nothing().map_err(|source| self.trouble(source))?
        {
            return Ok(());
        }
        self.commit()
    }

    pub fn replaces_file(&self) -> bool {
        self.replacing.is_some()
    }

    pub fn trouble(&self, source: io::Error) -> Trouble {
        Trouble::Write { name: self.name.clone(), source }
    }
}

/// The number of the open descriptor that `path` names, as `/dev/stdout` and `/dev/fd/3` do.
fn descriptor(path: &Path) -> Option<String> {
    let follow = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
    let descriptors = Path::new("/dev/fd").canonicalize().ok()?;
    let mut links = std::iter::successors(std::path::absolute(path).ok(), follow).take(MOST_LINKS);
    let open = links.find(|link| {
        link.parent().and_then(|folder| folder.canonicalize().ok()).as_ref() == Some(&descriptors)
    })?;
    Some(open.file_name()?.to_str()?.to_owned())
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
        match self.failure {
            Some(failure) => Err(failure),
            None => Ok(()),
        }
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
