//! Where the accepted rows go. Those of a pass over dead letters are added to the earlier output.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Seek, Write};
use std::path::Path;

use super::judge::Judged;
use super::row::Row;
use crate::input::BOM;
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
    Adding {
        waiting: BufWriter<File>,
        ids: HashSet<String>,
    },
}

impl<'a> Accepted<'a> {
    pub fn to(path: Option<&'a Path>) -> Result<Self, Trouble> {
        let output = Output::to(path)?;
        let earlier = path.filter(|path| output.replaces_file() && path.is_file());
        Ok(Self { output, earlier, mode: Mode::Unknown })
    }

    /// The first row tells whether the input is dead letters.
    pub fn begin(&mut self, row: &Judged) -> Result<(), Trouble> {
        if !matches!(self.mode, Mode::Unknown) {
            return Ok(());
        }
        self.mode = if row.was_dead && self.earlier.is_some() {
            let file = tempfile::tempfile().map_err(|error| self.output.trouble(error))?;
            Mode::Adding { waiting: BufWriter::new(file), ids: HashSet::new() }
        } else {
            Mode::Replacing
        };
        Ok(())
    }

    pub fn add(&mut self, row: &str) -> Result<(), Trouble> {
        let Mode::Adding { waiting, ids } = &mut self.mode else {
            return self.output.write_line(row);
        };
        ids.extend(id_of(row));
        writeln!(waiting, "{row}").map_err(|error| self.output.trouble(error))
    }

    pub fn finish(self) -> Result<Output, Trouble> {
        let Self { mut output, earlier, mode } = self;
        let Some(earlier) = earlier else { return Ok(output) };
        match mode {
            Mode::Replacing => {}
            Mode::Unknown => copy(File::open(earlier), &mut output, |_| true)?,
            Mode::Adding { waiting, ids } => {
                let is_replaced = |row: &str| id_of(row).is_some_and(|id| ids.contains(&id));
                copy(File::open(earlier), &mut output, |row| !is_replaced(row))?;
                copy(rewound(waiting), &mut output, |_| true)?;
            }
        }
        Ok(output)
    }
}

fn rewound(writer: BufWriter<File>) -> io::Result<File> {
    let mut file = writer.into_inner()?;
    file.rewind()?;
    Ok(file)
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
    let row = Row::parse(row.trim_start_matches(BOM).as_bytes()).ok()?;
    row.get("id").ok()?.map(str::to_owned)
}
