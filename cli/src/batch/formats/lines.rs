//! JSON Lines.

use std::path::Path;

use serde::de::IgnoredAny;

use super::{Next, Sink, unusable};
use crate::diagnostics::clip;
use crate::input::{BOM, Input, NAME_THE_ENCODING};
use crate::status::Trouble;

/// A file with no row among this many lines, or this many bytes, is not JSON Lines.
const MOST_DOUBTED: usize = 1000;
const MOST_DOUBTED_BYTES: usize = 16 << 20;
/// In characters, where a message shows how such a file starts.
const LONGEST_QUOTE: usize = 60;
const GZIP_MAGIC: &[u8] = b"\x1f\x8b";

/// Whether the input has still to show that it is JSON Lines.
#[derive(Clone, Copy, PartialEq)]
pub enum Doubt {
    /// Its lines wait, since in another format each would be a dead letter.
    UntilFirstRow,
    Settled,
}

impl Doubt {
    /// The lines of a pipe are answered as they come, so they cannot wait.
    pub fn about(file: Option<&Path>) -> Self {
        if file.is_some_and(Path::is_file) { Self::UntilFirstRow } else { Self::Settled }
    }
}

pub fn read(mut input: Input, limit: u64, mut doubt: Doubt, sink: Sink) -> Result<(), Trouble> {
    let mut line = Vec::new();
    let mut number = 0;
    // The doubted lines, with their numbers.
    let mut waiting: Vec<(u64, Vec<u8>)> = Vec::new();
    let mut doubted_bytes = 0;
    while waiting.len() < MOST_DOUBTED
        && doubted_bytes < MOST_DOUBTED_BYTES
        && input.read_line(limit, &mut line)?
    {
        number += 1;
        let text = line.strip_prefix(BOM.as_bytes()).unwrap_or(&line);
        if doubt == Doubt::UntilFirstRow {
            let is_in_array = waiting.first().is_some_and(|(_, first)| first.trim_ascii() == b"[");
            if is_in_array || !looks_like_row(text, limit) {
                doubted_bytes += text.len();
                if !text.trim_ascii().is_empty() {
                    waiting.push((number, text.to_vec()));
                }
                continue;
            }
            doubt = Doubt::Settled;
            for (number, line) in waiting.drain(..) {
                if !sink(number, &line, Next::Ready) {
                    return Ok(());
                }
            }
        }
        let next = if input.has_line() { Next::Ready } else { Next::MayWait };
        if !sink(number, text, next) {
            return Ok(());
        }
    }
    match waiting.first() {
        Some((_, first_line)) => Err(not_json_lines(&input.name, first_line)),
        None => Ok(()),
    }
}

/// A row that is cut or too long counts. A line of an object that is spread over many does not.
fn looks_like_row(line: &[u8], limit: u64) -> bool {
    let is_too_long = line.len() as u64 > limit;
    // `{"id": 1, "te`, but not `{"id": 1,`
    let may_be_cut = line.starts_with(b"{\"") && !line.ends_with(b",") && !line.contains(&b'\r');
    is_too_long || may_be_cut || is_object(line)
}

fn is_object(line: &[u8]) -> bool {
    line.trim_ascii_start().starts_with(b"{") && serde_json::from_slice::<IgnoredAny>(line).is_ok()
}

fn not_json_lines(file: &str, first_line: &[u8]) -> Trouble {
    let advice = if first_line.starts_with(GZIP_MAGIC) {
        "; it is gzipped, so give it a name that ends in .gz".to_owned()
    } else if let Ok(text) = std::str::from_utf8(first_line) {
        format!(". It starts: {}. Name its format with --format", clip(text, LONGEST_QUOTE))
    } else {
        NAME_THE_ENCODING.to_owned()
    };
    unusable(file, &format!("it is not JSON Lines, with an object on each line{advice}"))
}
