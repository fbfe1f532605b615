//! The ways that rows come. Each becomes one line of JSON, so the rest of a batch knows only those.

mod array;
mod folder;
mod lines;
mod sheet;

use std::io;
use std::path::{Path, PathBuf};

use encoding_rs::Encoding;
use flate2::read::MultiGzDecoder;
use jmend::Options;

use crate::args::{Batch, RowFormat};
use crate::input::{Bytes, Input};
use crate::status::Trouble;
use lines::Doubt;
use sheet::Columns;

/// Takes a row's number and its line. Gives whether to go on.
pub type Sink<'s> = &'s mut dyn FnMut(u64, &[u8], Next) -> bool;

/// Whether the row after this one can be had at once.
#[derive(Clone, Copy, PartialEq)]
pub enum Next {
    Ready,
    MayWait,
}

/// A row of a sheet or an array has no end to skip to. One that passes `--max-bytes` by less than this
/// is a dead letter, and a longer one stops the batch.
const PAST_THE_LIMIT: u64 = 8 << 20;
/// So many bytes of a `.json` file are searched for the bracket of an array.
const ARRAY_STARTS_WITHIN: u64 = 4096;

pub struct Rows {
    pub name: String,
    limit: u64,
    format: Opened,
}

enum Opened {
    Lines(Input, Doubt),
    Array(Input),
    Sheet(Input, Columns),
    Workbook(Input, Columns),
    Folder(PathBuf, Option<&'static Encoding>),
}

impl Rows {
    pub fn open(args: &Batch) -> Result<Self, Trouble> {
        let file = args.file.as_deref();
        let limit = args.gate.held_limit();
        if let Some(folder) = file.filter(|path| path.is_dir()) {
            return Ok(Self {
                name: folder.display().to_string(),
                limit,
                format: Opened::Folder(folder.to_owned(), args.gate.encoding),
            });
        }
        let format = args.format.unwrap_or_else(|| format_by_name(file));
        let encoding = if format == RowFormat::Xlsx { None } else { args.gate.encoding };
        let unpack =
            |raw| if is_gzipped(file) { Box::new(MultiGzDecoder::new(raw)) as Bytes } else { raw };
        let mut input = Input::unpacking(file, limit, encoding, unpack)?;
        let name = input.name.clone();
        let format = match format {
            RowFormat::Json if array::starts(&input.peek(ARRAY_STARTS_WITHIN)?) => {
                Opened::Array(input)
            }
            RowFormat::Json | RowFormat::Jsonl => Opened::Lines(input, Doubt::about(file)),
            RowFormat::Csv => Opened::Sheet(input, Columns::of(args)),
            RowFormat::Xlsx => Opened::Workbook(input, Columns::of(args)),
        };
        Ok(Self { name, limit, format })
    }

    /// Whether dead letters could stand in the input's place, and be read from there again.
    pub fn are_plain_lines(&self, args: &Batch) -> bool {
        matches!(self.format, Opened::Lines(..))
            && !is_gzipped(args.file.as_deref())
            && args.gate.encoding.is_none()
    }

    pub fn read(self, sink: Sink) -> Result<(), Trouble> {
        let longest_held = self.limit.saturating_add(PAST_THE_LIMIT);
        match self.format {
            Opened::Lines(input, doubt) => lines::read(input, self.limit, doubt, sink),
            Opened::Array(input) => array::read(input, longest_held, sink),
            Opened::Sheet(input, columns) => sheet::read(input, &columns, longest_held, sink),
            Opened::Workbook(input, columns) => {
                let file_limit = self.limit.max(Options::DEFAULT_MAX_BYTES);
                sheet::read_workbook(input, &columns, file_limit, sink)
            }
            Opened::Folder(folder, encoding) => folder::read(&folder, self.limit, encoding, sink),
        }
    }
}

fn format_by_name(file: Option<&Path>) -> RowFormat {
    match lowercase_name(file).trim_end_matches(".gz").rsplit_once('.') {
        Some((_, "csv" | "tsv")) => RowFormat::Csv,
        Some((_, "xlsx")) => RowFormat::Xlsx,
        Some((_, "json")) => RowFormat::Json,
        _ => RowFormat::Jsonl,
    }
}

fn is_gzipped(file: Option<&Path>) -> bool {
    lowercase_name(file).ends_with(".gz")
}

fn lowercase_name(file: Option<&Path>) -> String {
    file.map(|path| path.to_string_lossy().to_lowercase()).unwrap_or_default()
}

fn unusable(file: &str, cause: &str) -> Trouble {
    Trouble::Usage(format!("cannot read {file}: {cause}"))
}

fn too_long(file: &str, cause: &str) -> Trouble {
    let source = io::Error::new(
        io::ErrorKind::FileTooLarge,
        format!("{cause}; raise the limit with --max-bytes"),
    );
    Trouble::Read { name: file.to_owned(), source }
}
