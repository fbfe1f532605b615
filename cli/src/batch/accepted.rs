//! Where the accepted rows go. Those of a pass over dead letters are added to the earlier output.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Seek, Write};
use std::path::Path;

use super::row::Row;
use crate::output::Output;
use crate::status::Trouble;

pub struct Accepted<'a> {
    pub output: Output,
    /// The output, if it is a file that is there already.
    earlier: Option<&'a Path>,
    mode: Mode,
}

enum Mode {
    /// Before the first row. Dead letters may be an empty file, so that too leaves the output whole.
    Unknown,
    Replacing,
    /// The new rows wait, with their ids, since each replaces an earlier one with its id.
    Adding(BufWriter<File>, HashSet<String>),
}

impl<'a> Accepted<'a> {
    pub fn to(path: Option<&'a Path>) -> Result<Self, Trouble> {
        let output = Output::to(path)?;
        let earlier = path.filter(|path| output.replaces_file() && path.is_file());
        Ok(Self { output, earlier, mode: Mode::Unknown })
    }

    /// The first row tells whether the input is dead letters.
    pub fn begin(&mut self, is_dead_letter: bool) -> Result<(), Trouble> {
        if matches!(self.mode, Mode::Unknown) {
            self.mode = match self.earlier.filter(|_| is_dead_letter) {
                Some(_) => {
                    let waiting =
                        tempfile::tempfile().map_err(|error| self.output.trouble(error))?;
                    Mode::Adding(BufWriter::new(waiting), HashSet::new())
                }
                None => Mode::Replacing,
            };
        }
        Ok(())
    }

    pub fn add(&mut self, row: &str) -> Result<(), Trouble> {
        let Mode::Adding(waiting, ids) = &mut self.mode else { return self.output.write_line(row) };
        ids.extend(id_of(row));
        writeln!(waiting, "{row}").map_err(|error| self.output.trouble(error))
    }

    pub fn finish(self) -> Result<Output, Trouble> {
        let Self { mut output, earlier, mode } = self;
        let (waiting, ids) = match mode {
            Mode::Replacing => return Ok(output),
            Mode::Unknown => (None, HashSet::new()),
            Mode::Adding(waiting, ids) => (Some(waiting), ids),
        };
        if let Some(path) = earlier {
            copy(File::open(path), &mut output, |row| {
                id_of(row).is_none_or(|id| !ids.contains(&id))
            })?;
        }
        if let Some(waiting) = waiting {
            let file = waiting.into_inner().map_err(io::Error::from);
            copy(file.and_then(|mut file| file.rewind().map(|()| file)), &mut output, |_| true)?;
        }
        Ok(output)
    }
}

fn copy(
    rows: io::Result<File>,
    output: &mut Output,
    is_kept: impl Fn(&str) -> bool,
) -> Result<(), Trouble> {
    for row in BufReader::new(rows.map_err(|error| output.trouble(error))?).lines() {
        let row = row.map_err(|error| output.trouble(error))?;
        if is_kept(&row) {
            output.write_line(&row)?;
        }
    }
    Ok(())
}

fn id_of(row: &str) -> Option<String> {
    Some(
        Row::parse(row.trim_start_matches('\u{FEFF}').as_bytes()).ok()?.get("id").ok()??.to_owned(),
    )
}
