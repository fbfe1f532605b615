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

/// Takes a row's number, its line, and whether the next can be had at once. Gives whether to go on.
pub type Sink<'s> = &'s mut dyn FnMut(u64, &[u8], bool) -> bool;

/// A row of a sheet or an array has no end to skip to. One that passes `--max-bytes` by less than this
/// is a dead letter, and a longer one stops the batch.
const PAST_THE_LIMIT: u64 = 8 << 20;

pub struct Rows {
    pub name: String,
    limit: u64,
    format: Opened,
}

enum Opened {
    /// With whether it is a file that must prove to be JSON Lines.
    Lines(Input, bool),
    Array(Input),
    /// With the fields that are wanted. The first is the text's.
    Sheet(Input, Vec<String>),
    Workbook(Input, Vec<String>),
    Folder(PathBuf, Option<&'static Encoding>),
}

impl Rows {
    pub fn open(args: &Batch) -> Result<Self, Trouble> {
        let (file, limit, encoding) =
            (args.file.as_deref(), args.gate.held_limit(), args.gate.encoding);
        if let Some(folder) = file.filter(|path| path.is_dir()) {
            return Ok(Self {
                name: folder.display().to_string(),
                limit,
                format: Opened::Folder(folder.to_owned(), encoding),
            });
        }
        let (named, is_packed) = by_name(file);
        let format = args.format.unwrap_or(named);
        let encoding = encoding.filter(|_| !matches!(format, RowFormat::Xlsx));
        let unpack =
            |raw| if is_packed { Box::new(MultiGzDecoder::new(raw)) as Bytes } else { raw };
        let mut input = Input::unpacking(file, limit, encoding, unpack)?;
        let name = input.name.clone();
        let id = args.id.as_deref().unwrap_or("id");
        let usual = [&*args.text, id, args.source_field(), "locale", "prompt"];
        let fields = usual.into_iter().map(str::to_owned).chain(args.keep.clone()).collect();
        let format = match format {
            RowFormat::Json if array::starts(&input.peek(4096)?) => Opened::Array(input),
            RowFormat::Csv => Opened::Sheet(input, fields),
            RowFormat::Xlsx => Opened::Workbook(input, fields),
            _ => Opened::Lines(input, file.is_some_and(Path::is_file)),
        };
        Ok(Self { name, limit, format })
    }

    /// Whether dead letters could stand in the input's place, and be read from there again.
    pub fn are_plain_lines(&self, args: &Batch) -> bool {
        matches!(self.format, Opened::Lines(..))
            && !by_name(args.file.as_deref()).1
            && args.gate.encoding.is_none()
    }

    pub fn read(self, sink: Sink) -> Result<(), Trouble> {
        let longest_held = self.limit.saturating_add(PAST_THE_LIMIT);
        match self.format {
            Opened::Lines(input, is_doubted) => lines::read(input, self.limit, is_doubted, sink),
            Opened::Array(input) => array::read(input, longest_held, sink),
            Opened::Sheet(input, fields) => sheet::read(input, &fields, longest_held, sink),
            Opened::Workbook(input, fields) => sheet::read_workbook(
                input,
                &fields,
                self.limit.max(Options::DEFAULT_MAX_BYTES),
                sink,
            ),
            Opened::Folder(folder, encoding) => folder::read(&folder, self.limit, encoding, sink),
        }
    }
}

/// With whether it is gzipped.
fn by_name(file: Option<&Path>) -> (RowFormat, bool) {
    let name = file.map(|path| path.to_string_lossy().to_lowercase()).unwrap_or_default();
    let format = match name.trim_end_matches(".gz").rsplit_once('.') {
        Some((_, "csv" | "tsv")) => RowFormat::Csv,
        Some((_, "xlsx")) => RowFormat::Xlsx,
        Some((_, "json")) => RowFormat::Json,
        _ => RowFormat::Jsonl,
    };
    (format, name.ends_with(".gz"))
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
