//! A folder in which each file is one reply.

use std::path::Path;

use encoding_rs::Encoding;
use serde_json::json;
use walkdir::{DirEntry, WalkDir};

use super::{Next, Sink};
use crate::input::{Input, NAME_THE_ENCODING};
use crate::status::Trouble;

pub fn read(
    folder: &Path,
    limit: u64,
    encoding: Option<&'static Encoding>,
    sink: Sink,
) -> Result<(), Trouble> {
    let is_shown = |entry: &DirEntry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let mut number = 0;
    for entry in WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(is_shown) {
        let entry = entry.map_err(|error| Trouble::Read {
            name: folder.display().to_string(),
            source: error.into(),
        })?;
        if !entry.path().is_file() {
            continue;
        }
        let id = entry.path().strip_prefix(folder).unwrap_or(entry.path()).to_string_lossy();
        let row = match Input::read_text(entry.path(), limit, encoding, NAME_THE_ENCODING) {
            Ok(text) => json!({"id": id, "text": text}),
            // A row in the form of a dead letter stays one, with this cause.
            Err(trouble) => {
                json!({"id": id, "raw": "", "outcome": {"verdict": "reject", "error": trouble.to_string()}})
            }
        };
        number += 1;
        if !sink(number, row.to_string().as_bytes(), Next::Ready) {
            break;
        }
    }
    Ok(())
}
